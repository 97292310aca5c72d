//! The words of a command, with its response files put in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::encoding;
use crate::fs::{FileSystem, Stamp};

/// The limit for one command, which also ends a cycle.
const MAX_RESPONSE_FILES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Quoting {
    Posix,
    /// A backslash is a path's separator, and a single quote is a plain character.
    Windows,
}

impl Quoting {
    /// The system that wrote a command shows in the path of its program.
    pub fn of(command: &str) -> Quoting {
        let program = match command.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => command.split(' ').next(),
        };
        let program = program.unwrap_or_default().to_ascii_lowercase();
        let has_drive = matches!(program.as_bytes(), [_, b':', b'\\' | b'/', ..]);
        if cfg!(windows) || has_drive || program.ends_with(".exe") {
            Quoting::Windows
        } else {
            Quoting::Posix
        }
    }

    pub fn split(self, text: &str) -> Vec<String> {
        match self {
            Quoting::Posix => shlex::Shlex::new(text).collect(),
            Quoting::Windows => text.lines().flat_map(winsplit::split).collect(),
        }
    }

    pub fn path(self, text: &str) -> PathBuf {
        match self {
            Quoting::Posix => text.into(),
            Quoting::Windows => text.replace('\\', "/").into(),
        }
    }
}

/// Many commands share one response file, so each is read once.
pub struct ResponseFiles<'a> {
    pub fs: &'a dyn FileSystem,
    read: HashMap<(PathBuf, Quoting), (Option<Stamp>, Words)>,
}

type Words = Arc<[String]>;

impl<'a> ResponseFiles<'a> {
    pub fn new(fs: &'a dyn FileSystem) -> Self {
        let read = HashMap::new();
        ResponseFiles { fs, read }
    }

    /// Replaces each `@file`, and gives the files. As in clang, they count from `directory`, even
    /// within one another.
    pub fn expand(
        &mut self,
        words: &mut Vec<String>,
        directory: &Path,
        quoting: Quoting,
    ) -> Vec<(PathBuf, Option<Stamp>)> {
        let (mut read, mut at) = (Vec::new(), 0);
        while at < words.len() && read.len() < MAX_RESPONSE_FILES {
            let Some(name) = words[at].strip_prefix('@') else {
                at += 1;
                continue;
            };
            let path = directory.join(quoting.path(name));
            let (stamp, content) = self.read.entry((path.clone(), quoting)).or_insert_with(|| {
                let stamp = self.fs.stamp(&path);
                let bytes = self.fs.read(&path).unwrap_or_default();
                (stamp, quoting.split(&encoding::decode(bytes).text).into())
            });
            words.splice(at..=at, content.iter().cloned());
            read.push((path, *stamp));
        }
        read
    }
}
