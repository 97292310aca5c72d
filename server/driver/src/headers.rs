//! The project's own headers behind a C or C++ file, as far as its `#include` lines tell.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use bytestring::ByteString;
use gcnls_inline::cpp::Header;

use crate::config::{Folder, FolderKind};
use crate::files::{Dependencies, Files};

/// What is read again at each keystroke. The nearest headers come first.
const MAX_BYTES: usize = 1 << 20;
const MAX_FILES: usize = 200;

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub files: &'a Files,
    pub folders: &'a [Folder],
    pub dependencies: &'a Dependencies,
}

impl Search<'_> {
    /// The file itself, and then what it includes, within the limits.
    pub fn load(self, path: &Path, text: ByteString) -> Vec<Header> {
        let mut paths = vec![self.files.fs.identity(path)];
        let mut indices = HashMap::from([(paths[0].clone(), 0)]);
        let includes = Vec::new();
        let (mut headers, mut bytes) = (vec![Header { text, includes }], 0);
        let mut at = 0;
        while at < headers.len() {
            for (name, real) in self.included_by(&paths[at], &headers[at].text.clone()) {
                let has_room = bytes < MAX_BYTES && headers.len() < MAX_FILES;
                if !indices.contains_key(&real)
                    && has_room
                    && let Some(text) = self.text(&real).filter(|it| it.len() <= MAX_BYTES)
                {
                    bytes += text.len();
                    indices.insert(real.clone(), headers.len());
                    paths.push(real.clone());
                    let includes = Vec::new();
                    headers.push(Header { text, includes });
                }
                headers[at]
                    .includes
                    .extend(indices.get(&real).map(|it| (name, *it)));
            }
            at += 1;
        }
        headers
    }

    /// Whether a file, or one that it includes, passes a test. Files in `failed` are passed over,
    /// and those that are found to fail are added.
    pub fn reaches(
        self,
        real: &Path,
        failed: &mut HashSet<PathBuf>,
        test: impl Fn(&Path, &str) -> bool,
    ) -> bool {
        let (mut open, mut seen) = (vec![real.to_owned()], HashSet::new());
        while let Some(path) = open.pop() {
            if failed.contains(&path) || !seen.insert(path.clone()) {
                continue;
            }
            let Some(text) = self.text(&path) else {
                continue;
            };
            if test(&path, &text) {
                return true;
            }
            open.extend(self.included_by(&path, &text).into_iter().map(|it| it.1));
        }
        failed.extend(seen);
        false
    }

    fn text(self, real: &Path) -> Option<ByteString> {
        Some(self.files.read(real, self.dependencies).ok()?.text)
    }

    /// Each name that is found, and its file.
    fn included_by(self, path: &Path, text: &str) -> Vec<(String, PathBuf)> {
        let fs = &*self.files.fs;
        let find = |(name, is_quoted): (&str, bool)| {
            let serves = |it: &&Folder| {
                it.kind == FolderKind::Given || (is_quoted && it.kind == FolderKind::Quoted)
            };
            let beside = path.parent().filter(|_| is_quoted);
            let given = self.folders.iter().filter(serves).map(|it| &*it.path);
            let mut places = beside.into_iter().chain(given).map(|it| it.join(name));
            let found = places.find(|it| fs.is_file(it));
            if let Some(beside) = beside.filter(|_| found.is_none()) {
                self.dependencies.add(&fs.real_path(&beside.join(name)));
            }
            Some((name.to_owned(), fs.identity(&found?)))
        };
        // HIP's own types are known, and its headers are large.
        let names = included_names(text).filter(|it| !it.0.starts_with("hip/"));
        names.filter_map(find).collect()
    }
}

/// Each name, and whether it is in quotes.
fn included_names(text: &str) -> impl Iterator<Item = (&str, bool)> {
    memchr::memmem::find_iter(text.as_bytes(), "include").filter_map(|at| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        let rest = text[at + "include".len()..].trim_start_matches([' ', '\t']);
        let is_quoted = rest.starts_with('"');
        let name = rest
            .strip_prefix(['"', '<'])
            .filter(|_| before.ends_with('#'))?;
        Some((name.split(['"', '>', '\n']).next()?, is_quoted))
    })
}
