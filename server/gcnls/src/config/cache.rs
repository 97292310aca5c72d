//! Configuration files, parsed once and again whenever they change.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use super::Mistake;

/// A file's length and the time of its last change.
type Stamp = Option<(u64, SystemTime)>;
type Loaded<T> = Result<Arc<T>, Mistake>;

pub struct Cache<T> {
    files: Mutex<HashMap<PathBuf, (Stamp, Loaded<T>)>>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Cache {
            files: Mutex::default(),
        }
    }
}

impl<T> Cache<T> {
    /// Looks at the file each time, because not every editor reports changes to files.
    pub fn get(&self, path: &Path, load: fn(&Path) -> Result<T, Mistake>) -> Loaded<T> {
        let stamp = fs::metadata(path)
            .ok()
            .and_then(|it| Some((it.len(), it.modified().ok()?)));
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known, loaded)) = files.get(path)
            && *known == stamp
        {
            return loaded.clone();
        }
        let loaded = load(path).map(Arc::new);
        files.insert(path.to_owned(), (stamp, loaded.clone()));
        loaded
    }

    pub fn clear(&self) {
        self.files
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clear();
    }
}
