//! The files around a source: on the file system, or unsaved in an editor.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use bytestring::ByteString;
use ropey::Rope;

use crate::encoding::{self, Decoded};
use crate::fs::{self, FileSystem};
use crate::included_names::IncludedNames;
use crate::sync::lock;

/// A path called `real` is one that `FileSystem::identity` has given.
pub struct Files {
    pub(crate) fs: Arc<dyn FileSystem>,
    /// The editor's folders, or those that `check` was given.
    folders: Mutex<Vec<PathBuf>>,
    open: Mutex<HashMap<PathBuf, Arc<Buffer>>>,
}

/// One version of an open document. What is derived from it is made when first needed.
pub struct Buffer {
    pub rope: Rope,
    text: OnceLock<ByteString>,
    names: OnceLock<IncludedNames>,
}

impl Buffer {
    pub fn new(mut rope: Rope) -> Buffer {
        encoding::blank_byte_order_mark(&mut rope);
        Buffer {
            rope,
            text: OnceLock::new(),
            names: OnceLock::new(),
        }
    }

    pub fn text(&self) -> io::Result<ByteString> {
        if self.rope.len_bytes() > fs::MAX_BYTES {
            return Err(fs::too_large());
        }
        let text = self.text.get_or_init(|| String::from(&self.rope).into());
        Ok(text.clone())
    }

    pub(crate) fn included_names(&self) -> &IncludedNames {
        self.names.get_or_init(|| match self.text() {
            Ok(text) => IncludedNames::read(&text),
            Err(_) => IncludedNames::default(),
        })
    }
}

impl Files {
    pub(crate) fn new(fs: Arc<dyn FileSystem>) -> Files {
        Files {
            fs,
            folders: Mutex::default(),
            open: Mutex::default(),
        }
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        lock(&self.folders).clone()
    }

    pub fn set_folders(&self, folders: impl Iterator<Item = PathBuf>) {
        *lock(&self.folders) = folders.map(|it| self.fs.identity(&it)).collect();
    }

    pub fn buffer(&self, real: &Path) -> Option<Arc<Buffer>> {
        lock(&self.open).get(real).cloned()
    }

    pub fn buffers(&self) -> HashMap<PathBuf, Arc<Buffer>> {
        lock(&self.open).clone()
    }

    /// With `None`, the file is read from the file system again.
    pub fn set_buffer(&self, real: &Path, buffer: Option<Arc<Buffer>>) {
        let mut open = lock(&self.open);
        match buffer {
            Some(buffer) => open.insert(real.to_owned(), buffer),
            None => open.remove(real),
        };
    }

    pub fn read(&self, real: &Path, dependencies: &Dependencies) -> io::Result<Decoded> {
        dependencies.add(real);
        match self.buffer(real) {
            Some(buffer) => Ok(Decoded {
                text: buffer.text()?,
                lossy: false,
            }),
            None => Ok(encoding::decode(self.fs.read(real)?)),
        }
    }
}

/// What an analysis depends on. A file is added before it is read, so a change to it is either seen
/// by the analysis or known to outdate it.
#[derive(Default)]
pub struct Dependencies {
    /// The files that were read, and those that were looked for and not found.
    paths: Mutex<HashSet<PathBuf>>,
    has_includer_search: AtomicBool,
}

impl Dependencies {
    pub(crate) fn add(&self, real: &Path) {
        lock(&self.paths).insert(real.to_owned());
    }

    pub(crate) fn add_includer_search(&self) {
        self.has_includer_search.store(true, Ordering::SeqCst);
    }

    pub fn contains(&self, real: &Path) -> bool {
        lock(&self.paths).contains(real)
    }

    /// Whether `real` is one of the files, or a folder that holds one.
    pub fn any_under(&self, real: &Path) -> bool {
        lock(&self.paths).iter().any(|it| it.starts_with(real))
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        lock(&self.paths).iter().cloned().collect()
    }

    pub fn has_includer_search(&self) -> bool {
        self.has_includer_search.load(Ordering::SeqCst)
    }

    pub fn clear(&self) {
        lock(&self.paths).clear();
        self.has_includer_search.store(false, Ordering::SeqCst);
    }
}
