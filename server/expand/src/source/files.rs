//! The files of a program. They lie one after another in one space of offsets, so a range names
//! its file too.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytestring::ByteString;
use foldhash::HashMap;
use gcnls_diagnostics::{Code, Example, Finding, Rule, Severity, Span};

pub static MISSING_INCLUDE: Rule = Rule {
    code: Code::MissingInclude,
    severity: Severity::Error,
    summary: "An included file cannot be found or read.",
    reason: "gcnls looks beside the source and in the include folders. Give the build's folders with \
        `-I DIR`, or with `include` in `gcnls.toml`. Until the file is found, gcnls reports nothing \
        that its macros and symbols could make right.",
    example: Example {
        target: "gfx942",
        wrong: ".include \"no-such-file.inc\"\nend_kernel",
        right: ".macro end_kernel\ns_endpgm\n.endm\nend_kernel",
    },
};

/// Bytes in all the files of one program.
const MAX_TOTAL_BYTES: usize = 256 << 20;

/// Finds and reads the files that a source names.
pub trait Includes {
    fn text(&self, request: &Request) -> Result<(PathBuf, ByteString), IncludeError>;
    /// For `.incbin`.
    fn bytes(&self, request: &Request) -> Result<Vec<u8>, IncludeError>;
    /// For `__FILE__`.
    fn main_path(&self) -> Option<&Path> {
        None
    }
}

pub struct Request<'a> {
    pub name: &'a str,
    /// The including file; empty for the main text.
    pub from: &'a Path,
    pub kind: IncludeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IncludeKind {
    Assembler,
    /// `#include "name"`
    Quoted,
    /// `#include <name>`
    Angled,
    /// `-include name`
    Forced,
}

#[derive(Clone, Debug, PartialEq)]
pub enum IncludeError {
    NotFound,
    Unreadable(String),
    /// There is nowhere to look, which is no fault of the source.
    Unavailable,
}

/// `None` if the failure is no fault of the source.
pub fn include_failure(error: IncludeError, name: &str, span: Span) -> Option<Finding> {
    match error {
        IncludeError::NotFound => {
            let help =
                "give its folder with `-I DIR`, or with `include = [\"DIR\"]` in `gcnls.toml`";
            Some((MISSING_INCLUDE.at(span, format!("cannot find `{name}`"))).help(help))
        }
        IncludeError::Unreadable(why) => {
            Some(MISSING_INCLUDE.at(span, format!("cannot read `{name}`: {why}")))
        }
        IncludeError::Unavailable => None,
    }
}

pub struct NoFiles;

impl Includes for NoFiles {
    fn text(&self, _: &Request) -> Result<(PathBuf, ByteString), IncludeError> {
        Err(IncludeError::Unavailable)
    }

    fn bytes(&self, _: &Request) -> Result<Vec<u8>, IncludeError> {
        Err(IncludeError::Unavailable)
    }
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Empty for the main text.
    pub path: PathBuf,
    pub start: usize,
    pub text: ByteString,
}

impl SourceFile {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Its very end counts too.
    pub fn holds(&self, offset: usize) -> bool {
        (self.start..=self.range().end).contains(&offset)
    }
}

/// Shared by all readings of a program, so that a file is read once and keeps its offsets.
pub struct Sources<'a> {
    pub includes: &'a dyn Includes,
    pub files: Vec<SourceFile>,
    answers: HashMap<(String, usize, IncludeKind), Result<usize, IncludeError>>,
    binaries: HashMap<(String, usize), Binary>,
    /// Bytes that have been included.
    total: usize,
}

type Binary = Result<Arc<[u8]>, IncludeError>;

impl<'a> Sources<'a> {
    pub fn new(main: ByteString, includes: &'a dyn Includes) -> Sources<'a> {
        let main = SourceFile {
            path: PathBuf::new(),
            start: 0,
            text: main,
        };
        Sources {
            includes,
            files: vec![main],
            answers: HashMap::default(),
            binaries: HashMap::default(),
            total: 0,
        }
    }

    pub fn main(&self) -> &SourceFile {
        &self.files[0]
    }

    /// Whether any file that has been read so far holds `word`, but for the first `skipped`.
    pub fn mention(&self, word: &str, skipped: usize) -> bool {
        let finder = memchr::memmem::Finder::new(word);
        self.files
            .iter()
            .skip(skipped)
            .any(|file| finder.find(file.text.as_bytes()).is_some())
    }

    fn request<'r>(&'r self, name: &'r str, at: usize, kind: IncludeKind) -> Request<'r> {
        let from = file_at(&self.files, at).map_or(Path::new(""), |file| &file.path);
        Request { name, from, kind }
    }

    /// The file that `name` stands for, when it is written at the offset `at`.
    pub fn load(
        &mut self,
        name: &str,
        at: usize,
        kind: IncludeKind,
    ) -> Result<SourceFile, IncludeError> {
        let from = file_at(&self.files, at).map_or(0, |file| file.start);
        let key = (name.to_owned(), from, kind);
        let index = match self.answers.get(&key) {
            Some(answer) => answer.clone(),
            None => {
                let found = self.includes.text(&self.request(name, at, kind));
                let answer = found.and_then(|(path, text)| self.add(path, text));
                self.answers.entry(key).or_insert(answer).clone()
            }
        };
        let file = self.files.get(index?);
        file.cloned().ok_or(IncludeError::NotFound)
    }

    /// As `load`, for `.incbin`.
    pub fn load_bytes(&mut self, name: &str, at: usize) -> Binary {
        let key = (
            name.to_owned(),
            file_at(&self.files, at).map_or(0, |file| file.start),
        );
        if let Some(answer) = self.binaries.get(&key) {
            return answer.clone();
        }
        let answer = self
            .includes
            .bytes(&self.request(name, at, IncludeKind::Assembler));
        let answer = answer.and_then(|bytes| self.count(bytes.len()).map(|()| bytes.into()));
        self.binaries.entry(key).or_insert(answer).clone()
    }

    fn count(&mut self, bytes: usize) -> Result<(), IncludeError> {
        if self.total + bytes > MAX_TOTAL_BYTES {
            return Err(IncludeError::Unreadable(format!(
                "gcnls reads at most {} MiB of files for one program",
                MAX_TOTAL_BYTES >> 20
            )));
        }
        self.total += bytes;
        Ok(())
    }

    fn add(&mut self, path: PathBuf, text: ByteString) -> Result<usize, IncludeError> {
        // The main text has no path to be known by when it includes itself.
        let is_same =
            |file: &SourceFile| file.path == path || (file.start == 0 && file.text == text);
        if let Some(index) = self.files.iter().position(is_same) {
            return Ok(index);
        }
        let start = self.files.last().map_or(0, |last| last.range().end + 1);
        self.count(text.len())?;
        self.files.push(SourceFile { path, start, text });
        Ok(self.files.len() - 1)
    }
}

pub fn file_at(files: &[SourceFile], offset: usize) -> Option<&SourceFile> {
    let after = files.partition_point(|file| file.start <= offset);
    files.get(after.checked_sub(1)?)
}
