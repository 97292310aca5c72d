//! The texts that a compiler read, in one space of offsets.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gcnls_inline::AsmStatement;
use gcnls_inline::compiled::{HostFile, HostFiles};
use gcnls_inline::cpp::Language;

use super::digest;
use crate::encoding;
use crate::fs::FileSystem;
use crate::language::Host;
use crate::sources::{SourceText, Sources};
use crate::text::Text;

pub struct CompiledFiles {
    /// The source, then the files that the compiler names or that may have asm.
    pub sources: Sources,
    /// The index of each file, by the compiler's name for it.
    indices: HashMap<PathBuf, usize>,
    statements: Vec<OnceLock<Vec<AsmStatement>>>,
    host: Host,
    defines: Vec<(String, String)>,
}

impl CompiledFiles {
    /// Also gives the identity of each input. A file that has changed since it was compiled is left
    /// out, since its places would be wrong.
    pub fn load<'a>(
        source: &Path,
        directory: &Path,
        named: impl Iterator<Item = &'a PathBuf>,
        inputs: impl Iterator<Item = &'a (PathBuf, u128)>,
        defines: Vec<(String, String)>,
        fs: &dyn FileSystem,
    ) -> (CompiledFiles, HashSet<PathBuf>) {
        let identity = |path: &Path| fs.identity(&directory.join(path));
        let named: HashSet<_> = named.collect();
        let named = Vec::from_iter(named.into_iter().map(|it| (it.clone(), identity(it))));
        let mut inputs =
            Vec::from_iter(inputs.map(|(path, digest)| (identity(path), Some(*digest))));
        let main = identity(source);
        inputs.extend(
            named
                .iter()
                .filter(|it| fs.is_file(&it.1))
                .map(|it| (it.1.clone(), None)),
        );
        inputs.push((main.clone(), None));
        inputs.sort_by(|a, b| {
            (a.0 != main, &a.0, a.1.is_none()).cmp(&(b.0 != main, &b.0, b.1.is_none()))
        });
        inputs.dedup_by(|a, b| a.0 == b.0);

        let (mut texts, mut start) = (Vec::<SourceText>::new(), 0);
        for (real, expected) in &inputs {
            let bytes = fs.read(real).unwrap_or_default();
            let is_current = expected.is_none_or(|it| it == digest(&bytes));
            let is_wanted = named.iter().any(|it| it.1 == *real)
                || memchr::memmem::find(&bytes, b"asm").is_some();
            if *real != main && !(is_current && is_wanted) {
                continue;
            }
            let decoded = encoding::decode(if is_current { bytes } else { Vec::new() });
            let text = Text::new(decoded.text);
            let end = start + text.as_str().len();
            texts.push(SourceText {
                path: real.clone(),
                real: Some(real.clone()),
                start,
                text,
                lossy: decoded.lossy,
            });
            start = end + 1;
        }
        let index = |(name, real): (PathBuf, PathBuf)| {
            Some((name, texts.iter().position(|it| it.path == real)?))
        };
        let files = CompiledFiles {
            indices: named.into_iter().filter_map(index).collect(),
            statements: texts.iter().map(|_| OnceLock::new()).collect(),
            sources: Sources::new(texts.remove(0), texts),
            host: match Host::of_path(source) {
                Some(host @ (Host::LlvmIr | Host::C(Language::OpenCl))) => host,
                _ => Host::C(Language::Hip),
            },
            defines,
        };
        (files, inputs.into_iter().map(|it| it.0).collect())
    }
}

fn host_file(source: &SourceText) -> HostFile<'_> {
    HostFile {
        start: source.start,
        text: source.text.as_str(),
    }
}

impl HostFiles for CompiledFiles {
    fn offset(&self, path: &Path, line: usize, column: usize) -> Option<usize> {
        let source = &self.sources.all()[*self.indices.get(path)?];
        let (number, text) = (line.checked_sub(1)?, &source.text);
        if number > text.line_at(text.as_str().len()) {
            return None;
        }
        let line = text.line(number);
        let indentation = line.len() - line.trim_start().len();
        // The compiler counts bytes, which decoding may have changed.
        let starts = line.char_indices().map(|it| it.0);
        let column = starts.take_while(|it| *it < column).last().unwrap_or(0);
        Some(source.start + text.line_start(number) + column.max(indentation))
    }

    fn file_at(&self, offset: usize) -> HostFile<'_> {
        host_file(self.sources.at(offset))
    }

    fn statements(&self, start: usize) -> &[AsmStatement] {
        let text = self.sources.at(start).text.as_str();
        self.statements[self.sources.index_at(start)]
            .get_or_init(|| self.host.read(text, &self.defines, &[]))
    }

    fn all(&self) -> Vec<HostFile<'_>> {
        self.sources.all().iter().map(host_file).collect()
    }
}
