//! A bounded search for the files that may include a given one.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ignore::WalkBuilder;

use super::{Names, is_assembly_file, is_include_file};
use crate::config;
use crate::files::{self, Stamp};
use crate::workspace::{Workspace, lock};

/// For each folder that is searched.
const MAX_ENTRIES: usize = 20_000;
const MAX_BYTES_READ: u64 = 128 << 20;
/// Of the files that lead to the given one.
const MAX_ANCESTORS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// For a file that is most likely included by none.
    Near,
    Wide,
}

/// A folder, and how many levels of it are searched.
type Scope = (PathBuf, Option<usize>);

/// The files that include each name.
type Index = HashMap<String, Vec<PathBuf>>;

#[derive(Default)]
pub struct Includers {
    indexes: Mutex<HashMap<Scope, Arc<Index>>>,
    /// Kept when the indexes are dropped, so that a new search reads only what has changed.
    names: Mutex<HashMap<PathBuf, (Stamp, Names)>>,
    /// Rises with each `forget`, which outdates a search that is under way too.
    generation: Mutex<u64>,
}

impl Includers {
    /// The files that may include `real`, directly or through others, likeliest to be assembled
    /// first: those that nothing includes, then the open ones, then the nearest.
    pub fn of(&self, real: &Path, reach: Reach, workspace: &Workspace) -> Vec<PathBuf> {
        let open = workspace.buffers();
        let mut unsaved = Index::new();
        for (path, buffer) in open.iter().filter(|(path, _)| is_assembly_file(path)) {
            add(&mut unsaved, path, buffer.included_names());
        }
        let scopes = scopes(real, reach, workspace).into_iter();
        let indexes: Vec<_> = scopes.map(|scope| self.index(scope)).collect();
        let includers_of = |path: &Path| {
            let key = Names::key(path);
            let saved = indexes.iter().filter_map(|index| index.get(&key)).flatten();
            let saved = saved.filter(|it| !open.contains_key(*it));
            let all = unsaved.get(&key).into_iter().flatten().chain(saved);
            Vec::from_iter(all.filter(|it| *it != path).cloned())
        };

        let mut seen = HashSet::from([real.to_owned()]);
        let (mut pending, mut found) = (vec![real.to_owned()], Vec::new());
        while let Some(path) = pending.pop().filter(|_| found.len() < MAX_ANCESTORS) {
            let includers = includers_of(&path);
            if path != real {
                found.push((path, !includers.is_empty()));
            }
            pending.extend(includers.into_iter().filter(|it| seen.insert(it.clone())));
        }
        found.sort_by_cached_key(|(path, is_included)| {
            let shared = path.components().zip(real.components());
            let nearness = Reverse(shared.take_while(|(a, b)| a == b).count());
            let is_closed = !open.contains_key(path);
            let kind = (is_include_file(path), *is_included);
            (kind, is_closed, nearness, path.clone())
        });
        found.into_iter().map(|(path, _)| path).collect()
    }

    /// The next search looks at the disk again.
    pub fn forget(&self) {
        *lock(&self.generation) += 1;
        lock(&self.indexes).clear();
    }

    fn index(&self, scope: Scope) -> Arc<Index> {
        let mut names = lock(&self.names);
        if let Some(index) = lock(&self.indexes).get(&scope) {
            return index.clone();
        }
        let generation = *lock(&self.generation);
        let (mut index, mut budget) = (Index::new(), MAX_BYTES_READ);
        let walk = WalkBuilder::new(&scope.0).max_depth(scope.1).build();
        for entry in walk.take(MAX_ENTRIES).flatten() {
            let path = entry.path();
            let stamp = is_assembly_file(path).then(|| files::stamp(path)).flatten();
            let Some((length, _)) = stamp else {
                continue;
            };
            if names.get(path).is_none_or(|(known, _)| *known != stamp) {
                let Some(left) = budget.checked_sub(length) else {
                    continue;
                };
                budget = left;
                let read = files::stream_regular(path).and_then(Names::scan);
                names.insert(path.to_owned(), (stamp, read.unwrap_or_default()));
            }
            if let Some((_, names)) = names.get(path).filter(|(_, names)| !names.is_empty()) {
                add(&mut index, &files::identity(path), names);
            }
        }
        let index = Arc::new(index);
        let current = lock(&self.generation);
        if *current == generation {
            lock(&self.indexes).insert(scope, index.clone());
        }
        index
    }
}

fn add(index: &mut Index, path: &Path, names: &Names) {
    for name in names.iter() {
        let includers = index.entry(name.to_owned()).or_default();
        includers.push(path.to_owned());
    }
}

/// Small scopes come on top of the large ones, whose limits a huge tree may exhaust.
fn scopes(real: &Path, reach: Reach, workspace: &Workspace) -> Vec<Scope> {
    let is_wide = reach == Reach::Wide;
    let mut scopes = Vec::new();
    let folders = real.ancestors().skip(1).take(if is_wide { 3 } else { 2 });
    for (height, folder) in folders.enumerate() {
        let is_shared = is_shared(folder);
        if height == 0 || !is_shared {
            scopes.push((folder.to_owned(), Some(1)));
        }
        if is_wide && !is_shared {
            scopes.push((folder.to_owned(), Some(height + 3)));
        }
        if is_shared || folder.join(".git").exists() {
            break;
        }
    }
    let project = config::project_file(real).filter(|_| is_wide);
    let mut whole = workspace.folders();
    whole.extend(project.and_then(|it| Some(it.parent()?.to_owned())));
    scopes.extend(whole.into_iter().map(|folder| (folder, None)));
    scopes
}

/// Whether the things in it have nothing to do with each other.
fn is_shared(folder: &Path) -> bool {
    let mut shared = dirs::home_dir().into_iter().chain([std::env::temp_dir()]);
    folder.parent().is_none() || shared.any(|it| files::identity(&it) == folder)
}
