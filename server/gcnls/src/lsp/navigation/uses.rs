//! The uses of one name, followed through every program that shares a file with them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use bytestring::ByteString;
use gcnls_driver::language::is_include_file;
use gcnls_driver::{
    Analysis, Caches, Environment, IncludeResolver, IncludedNames, SearchScope, SourceText, Subject,
};
use gcnls_ide::navigation::{Expansion, Rename, Space};
use gcnls_object::Options;
use tower_lsp_server::ls_types::{Range, Uri};

use crate::disk::DISK;
use crate::lsp::live::Shared;
use crate::lsp::snapshot::{Snapshot, range_in};

/// The most programs that a search follows, since each is read while the user waits.
const MAX_OTHER_PROGRAMS: usize = 64;

/// Files are known by `files::identity`, and a document that is no file by an empty path.
pub struct Uses {
    pub by_file: BTreeMap<PathBuf, FileUses>,
    /// Each program that has a file with a use.
    pub programs: Vec<Unit>,
    /// Files that name one of those, each with the one that it names, but are not seen to include it.
    pub unconfirmed: Vec<(Unit, PathBuf)>,
    /// Why there may be more.
    pub incomplete: Option<String>,
}

pub struct FileUses {
    pub text: ByteString,
    /// Whether the name is defined there, by offset.
    pub places: BTreeMap<usize, bool>,
}

/// A file that is given to the assembler, with all that it may include.
pub struct Unit {
    pub main: Subject,
    pub expansion: Expansion,
    /// The identity of each file of the expansion.
    pub files: Vec<PathBuf>,
    /// The kinds of thing with this name whose uses are among those found.
    pub spaces: Vec<Space>,
}

impl Unit {
    pub fn new(main: Subject, names: Rename, env: Environment) -> Unit {
        let path = main.path.as_deref();
        let mut config = env.configuration(path);
        config.add_build(env.dependencies);
        // Assembling blanks out a listing's addresses and words.
        let text = match gcnls_object::is_listing(&main.text) {
            true => (gcnls_object::assemble(&main.text, &Options::default())
                .file_at(0)
                .text)
                .clone(),
            false => main.text.clone(),
        };
        let resolver = IncludeResolver::new(&main, None, &config, env);
        let expansion = Expansion::new(text, &resolver, names.old, names.new);
        let included = expansion.files.iter().skip(1);
        let mut files = vec![path.map(|it| DISK.identity(it)).unwrap_or_default()];
        files.extend(included.map(|it| DISK.identity(&it.path)));
        Unit {
            main,
            expansion,
            files,
            spaces: Vec::new(),
        }
    }

    fn text_of(&self, index: usize) -> &ByteString {
        match index {
            0 => &self.main.text,
            _ => &self.expansion.files[index].text,
        }
    }
}

impl Uses {
    /// `start` is where the name is in the document.
    pub fn find(snapshot: &Snapshot, start: usize, names: Rename, env: Environment) -> Uses {
        let document = snapshot.analysis.subject();
        let file = document.real.clone().unwrap_or_default();
        let mut search = Search {
            uses: Uses {
                by_file: BTreeMap::new(),
                programs: Vec::new(),
                unconfirmed: Vec::new(),
                incomplete: None,
            },
            document,
            names,
            env,
            origin: (file.clone(), start),
            tried: HashSet::new(),
        };
        // Not every editor reports what has changed on the disk.
        env.workspace.invalidate_includers();
        let (mut next, mut followed) = (Some(file), HashSet::new());
        while let Some(file) = next.filter(|_| search.uses.incomplete.is_none()) {
            search.add_programs_with(&file);
            while search.spread() {}
            followed.insert(file);
            let mut changed = search.uses.by_file.keys();
            next = changed.find(|it| !followed.contains(*it)).cloned();
        }
        search.uses
    }
}

impl FileUses {
    /// The range of each use, in the order of `places`.
    pub fn ranges(&self, length: usize) -> Vec<Range> {
        let source = SourceText::unnamed(self.text.to_string());
        let range = |&start: &usize| range_in(&source, &(start..start + length));
        self.places.keys().map(range).collect()
    }
}

pub fn address(file: &Path, snapshot: &Snapshot, shared: &Shared) -> Option<Uri> {
    let document = snapshot.analysis.subject();
    if file == document.real.as_deref().unwrap_or(Path::new("")) {
        Some(snapshot.uri.clone())
    } else {
        shared.address(file, &document.path)
    }
}

pub fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

struct Search<'a> {
    uses: Uses,
    document: &'a SourceText,
    names: Rename<'a>,
    env: Environment<'a>,
    /// The place that was asked about.
    origin: (PathBuf, usize),
    /// The files that have been considered as programs.
    tried: HashSet<PathBuf>,
}

impl Search<'_> {
    fn add_programs_with(&mut self, file: &Path) {
        let workspace = self.env.workspace;
        let mut candidates = Vec::new();
        if !file.as_os_str().is_empty() {
            candidates = workspace.includers_of(file, SearchScope::Project);
        }
        for candidate in candidates.iter().map(PathBuf::as_path).chain([file]) {
            if self.uses.incomplete.is_none() && !self.tried.contains(candidate) {
                self.uses.incomplete = self.consider(candidate, file).err();
            }
        }
    }

    /// Adds `candidate` to the programs, if it is one and has `file`.
    fn consider(&mut self, candidate: &Path, file: &Path) -> Result<(), String> {
        let main = self.read(candidate)?;
        let mut programs = self.uses.programs.iter();
        let is_included = programs.any(|it| it.files.iter().any(|it| it == candidate));
        if is_included && (is_include_file(candidate) || !self.stands_alone(&main)) {
            return Ok(());
        }
        let unit = Unit::new(main, self.names, self.env);
        if !unit.files.iter().any(|it| it == file) {
            let has_same_name =
                (unit.files.iter()).any(|it| IncludedNames::key(it) == IncludedNames::key(file));
            if !has_same_name {
                self.uses.unconfirmed.push((unit, file.to_owned()));
            }
            return Ok(());
        }
        if self.uses.programs.len() > MAX_OTHER_PROGRAMS {
            return Err(format!(
                "many other files include {}; a rename follows at most {MAX_OTHER_PROGRAMS}",
                name_of(file)
            ));
        }
        self.tried.insert(candidate.to_owned());
        self.uses.programs.push(unit);
        Ok(())
    }

    fn read(&self, file: &Path) -> Result<Subject, String> {
        if file.as_os_str().is_empty() {
            return Ok(Subject {
                text: self.document.text.as_str().into(),
                path: None,
                host: None,
            });
        }
        match self.env.workspace.files.read(file, self.env.dependencies) {
            Ok(decoded) => Ok(Subject {
                text: decoded.text,
                path: Some(DISK.spelled_like(file, &self.document.path)),
                host: None,
            }),
            Err(error) => Err(format!("cannot read {}: {error}", name_of(file))),
        }
    }

    fn stands_alone(&self, subject: &Subject) -> bool {
        let analysis = Analysis::new(subject, self.env, &mut Caches::default());
        analysis.subject().start == 0
    }

    /// A program in which one use is known brings all its others. False if none did.
    fn spread(&mut self) -> bool {
        let (by_file, mut has_grown) = (&mut self.uses.by_file, false);
        for unit in &mut self.uses.programs {
            for (&space, mentions) in &unit.expansion.mentions {
                let is_known = |&offset: &usize| {
                    let (index, start) = unit.expansion.locate(offset);
                    let file = &unit.files[index];
                    (file, start) == (&self.origin.0, self.origin.1)
                        || (by_file.get(file)).is_some_and(|it| it.places.contains_key(&start))
                };
                if unit.spaces.contains(&space) || !mentions.keys().any(is_known) {
                    continue;
                }
                unit.spaces.push(space);
                has_grown = true;
                for (&offset, &is_definition) in mentions {
                    let (index, start) = unit.expansion.locate(offset);
                    let file = by_file.entry(unit.files[index].clone());
                    let file = file.or_insert_with(|| FileUses {
                        text: unit.text_of(index).clone(),
                        places: BTreeMap::new(),
                    });
                    *file.places.entry(start).or_default() |= is_definition;
                }
            }
        }
        has_grown
    }
}
