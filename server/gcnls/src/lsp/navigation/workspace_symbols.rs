//! The names that the workspace's assembly files define, whether or not they are open.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use gcnls_driver::dialect::{self, Dialect};
use gcnls_driver::fs::{self, Stamp};
use gcnls_driver::language::is_assembly_file;
use gcnls_driver::sync::lock;
use gcnls_driver::text::{Text, Unit};
use gcnls_driver::{Buffer, Workspace, encoding};
use gcnls_ide::navigation::{EntryKind, declarations};
use ignore::WalkBuilder;
use rayon::prelude::*;
use tower_lsp_server::ls_types::{Location, Position, Range, SymbolInformation};

use super::symbol_kind;
use crate::disk::DISK;
use crate::lsp::live::Shared;

/// The most entries that are looked at in one folder.
const MAX_ENTRIES: usize = 100_000;
/// The most that is read from the disk, for all files together.
const MAX_BYTES: u64 = 256 << 20;
const MAX_RESULTS: usize = 256;

/// Each file's symbols, kept so that a request reads only what has changed.
#[derive(Default)]
pub struct WorkspaceSymbols(Mutex<HashMap<PathBuf, (Version, Vec<Symbol>)>>);

enum Version {
    Saved(Stamp),
    Open(Weak<Buffer>),
}

impl PartialEq for Version {
    fn eq(&self, other: &Version) -> bool {
        match (self, other) {
            (Version::Saved(own), Version::Saved(other)) => own == other,
            (Version::Open(own), Version::Open(other)) => own.ptr_eq(other),
            _ => false,
        }
    }
}

struct Symbol {
    name: Box<str>,
    kind: EntryKind,
    start: Position,
}

impl WorkspaceSymbols {
    /// `model` is how the client spells one of its folders.
    pub fn find(&self, query: &str, shared: &Shared, model: &Path) -> Vec<SymbolInformation> {
        let mut known = lock(&self.0);
        let present = present_files(&shared.workspace);
        known.retain(|path, (version, _)| present.get(path) == Some(version));
        let new = Vec::from_iter(
            present
                .into_iter()
                .filter(|(it, _)| !known.contains_key(it)),
        );
        known.par_extend(new.into_par_iter().map(|(path, version)| {
            let symbols = read(&path, &version).unwrap_or_default();
            (path, (version, symbols))
        }));

        let query = query.trim().to_ascii_lowercase();
        let mut best = BTreeSet::new();
        for (path, (_, symbols)) in known.iter() {
            for (index, symbol) in symbols.iter().enumerate() {
                let Some(fit) = fit(&query, &symbol.name) else {
                    continue;
                };
                let is_minor = !matches!(symbol.kind, EntryKind::Function | EntryKind::Macro);
                let key = (fit, is_minor, symbol.name.len(), &symbol.name, path, index);
                if best.len() < MAX_RESULTS || best.last().is_some_and(|last| key < *last) {
                    best.insert(key);
                }
                if best.len() > MAX_RESULTS {
                    best.pop_last();
                }
            }
        }
        let mut uris = HashMap::new();
        let found = best.into_iter().filter_map(|(.., path, index)| {
            let Symbol { name, kind, start } = known.get(path)?.1.get(index)?;
            let uri = uris.entry(path);
            let uri = uri.or_insert_with(|| shared.address(path, &model.join("file")));
            let length = name.encode_utf16().count() as u32;
            let end = Position::new(start.line, start.character + length);
            #[expect(deprecated, reason = "the structure has no default")]
            Some(SymbolInformation {
                name: name.to_string(),
                kind: symbol_kind(*kind),
                tags: None,
                deprecated: None,
                location: Location::new(uri.clone()?, Range::new(*start, end)),
                container_name: None,
            })
        });
        found.collect()
    }
}

fn present_files(workspace: &Workspace) -> HashMap<PathBuf, Version> {
    let (mut present, mut budget) = (HashMap::new(), MAX_BYTES);
    for folder in workspace.files.folders() {
        let walk = WalkBuilder::new(folder).build().take(MAX_ENTRIES);
        for entry in walk.flatten().filter(|it| is_assembly_file(it.path())) {
            let path = if entry.path_is_symlink() {
                DISK.identity(entry.path())
            } else {
                entry.into_path()
            };
            if let Some(stamp) = DISK.stamp(&path)
                && stamp.length <= budget.min(fs::MAX_BYTES as u64)
            {
                budget -= stamp.length;
                present.insert(path, Version::Saved(stamp));
            }
        }
    }
    let open = workspace.files.buffers().into_iter();
    let open = open.filter(|(path, _)| is_assembly_file(path));
    present.extend(open.map(|(path, it)| (path, Version::Open(Arc::downgrade(&it)))));
    present
}

fn read(path: &Path, version: &Version) -> Option<Vec<Symbol>> {
    let text = match version {
        Version::Saved(_) => encoding::decode(DISK.read(path).ok()?).text,
        Version::Open(buffer) => buffer.upgrade()?.text().ok()?,
    };
    let found = declarations(&text);
    if found.is_empty() || dialect::of(&text) == Dialect::Foreign {
        return None;
    }
    let lines = Text::new(text.clone());
    let symbols = found.into_iter().map(|it| {
        let place = lines.place(it.start, Unit::Utf16);
        Symbol {
            name: it.name.into(),
            kind: it.kind,
            start: Position::new(place.line as u32, place.column as u32),
        }
    });
    Some(symbols.collect())
}

/// Lower is better: the name itself, its start, a part of it, or some of its letters in order.
fn fit(query: &str, name: &str) -> Option<u8> {
    let mut letters = name.bytes().map(|it| it.to_ascii_lowercase());
    if !query.bytes().all(|wanted| letters.any(|it| it == wanted)) {
        return None;
    }
    Some(match name.to_ascii_lowercase().find(query) {
        Some(_) if name.len() == query.len() => 0,
        Some(0) => 1,
        Some(_) => 2,
        None => 3,
    })
}
