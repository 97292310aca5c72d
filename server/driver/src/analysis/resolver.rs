//! Finds and reads the files that one program includes.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use bytestring::ByteString;
use gcnls_object::{IncludeError, IncludeKind, Includes, Request};

use super::{Environment, Subject};
use crate::config::{Configuration, Folder, FolderKind};
use crate::encoding::{self, Decoded};
use crate::fs::FileSystem;

/// The limit for the included texts of one program together.
const MAX_TOTAL_MEBIBYTES: usize = 256;

type Found<T> = Result<T, IncludeError>;

pub struct IncludeResolver<'a> {
    main: &'a Subject,
    search: Vec<Folder>,
    project_folder: Option<PathBuf>,
    /// The folders to search could not be read from the configuration.
    lacks_folders: bool,
    env: Environment<'a>,
    /// The texts by their files' identities, each with the name under which it was first found.
    texts: RefCell<HashMap<PathBuf, (PathBuf, Decoded)>>,
    included: RefCell<Vec<PathBuf>>,
    total_bytes: Cell<usize>,
}

impl<'a> IncludeResolver<'a> {
    /// The texts of `main` and `known` are never read again: an editor may have newer ones by now.
    pub fn new(
        main: &'a Subject,
        known: Option<&Subject>,
        config: &Configuration,
        env: Environment<'a>,
    ) -> IncludeResolver<'a> {
        let texts = known.into_iter().chain([main]).filter_map(|subject| {
            let (path, text) = (subject.path.clone()?, subject.text.clone());
            Some((
                env.workspace.fs().identity(&path),
                (path, Decoded { text, lossy: false }),
            ))
        });
        IncludeResolver {
            main,
            search: config.inputs.search.clone(),
            project_folder: config.project_folder.clone(),
            lacks_folders: config.is_broken(),
            env,
            texts: RefCell::new(texts.collect()),
            included: RefCell::default(),
            total_bytes: Cell::new(0),
        }
    }

    fn fs(&self) -> &dyn FileSystem {
        self.env.workspace.fs()
    }

    pub(super) fn included(&self) -> Vec<PathBuf> {
        self.included.take()
    }

    pub(super) fn is_lossy(&self, path: &Path) -> bool {
        let texts = self.texts.borrow();
        (texts.get(&self.fs().identity(path))).is_some_and(|(_, it)| it.lossy)
    }

    /// Where the assembler or the preprocessor would look, then where a build might well run.
    fn folders<'b>(&'b self, request: &Request<'b>) -> Vec<&'b Path> {
        let main = self.main.path.as_deref().and_then(Path::parent);
        let including = request.from.parent().or(main);
        // Standard input counts as a file in the working folder.
        let is_beside_main = |it: &Folder| {
            request.kind == IncludeKind::Quoted
                && including.is_none()
                && it.kind == FolderKind::Working
        };
        let search = self.search.iter();
        let search = search.filter(|it| it.serves(request.kind) || is_beside_main(it));
        let search = search.map(|it| it.path.as_path());
        match request.kind {
            IncludeKind::Assembler => {
                let guesses = [including, main, self.project_folder.as_deref()];
                search.chain(guesses.into_iter().flatten()).collect()
            }
            IncludeKind::Quoted => including.into_iter().chain(search).chain(main).collect(),
            IncludeKind::Angled | IncludeKind::Forced => search.collect(),
        }
    }

    /// As in llvm-mc, what cannot be read does not hide a file in a later folder.
    fn search<T>(
        &self,
        request: &Request,
        read: impl Fn(&Path, &Path) -> io::Result<T>,
    ) -> Found<T> {
        let name = Path::new(request.name);
        let paths: Vec<_> = if name.is_absolute() {
            vec![name.to_owned()]
        } else {
            (self.folders(request).iter().map(|it| it.join(name))).collect()
        };
        let mut obstacle = None;
        for path in &paths {
            let real = self.fs().identity(path);
            match read(path, &real) {
                Ok(found) => {
                    tracing::trace!(?name, ?path, "included");
                    let mut included = self.included.borrow_mut();
                    if !included.contains(&real) {
                        included.push(real);
                    }
                    return Ok(found);
                }
                Err(error) if is_absent(&error) => {}
                // The assembler would take this file, so no other of its name may stand in for it.
                Err(error) if self.fs().is_file(&real) => {
                    return Err(IncludeError::Unreadable(error.to_string()));
                }
                Err(error) => drop(obstacle.get_or_insert(error)),
            }
        }
        tracing::debug!(?name, tried = ?paths, "include not found");
        let has_nowhere_to_look = paths.is_empty() && self.main.path.is_none();
        Err(match obstacle {
            Some(error) => IncludeError::Unreadable(error.to_string()),
            None if has_nowhere_to_look || self.lacks_folders => IncludeError::Unavailable,
            None => IncludeError::NotFound,
        })
    }

    fn load(&self, path: &Path, real: &Path) -> io::Result<PathBuf> {
        if self.texts.borrow().contains_key(real) {
            return Ok(real.to_owned());
        }
        if self.total_bytes.get() > MAX_TOTAL_MEBIBYTES << 20 && self.fs().is_file(real) {
            let message = format!("a program includes at most {MAX_TOTAL_MEBIBYTES} MiB of text");
            return Err(io::Error::other(message));
        }
        let decoded = self.env.workspace.files.read(real, self.env.dependencies)?;
        self.total_bytes.update(|it| it + decoded.text.len());
        encoding::require_text(&decoded.text)?;
        let entry = (self.fs().normalize(path), decoded);
        self.texts.borrow_mut().insert(real.to_owned(), entry);
        Ok(real.to_owned())
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

impl Includes for IncludeResolver<'_> {
    fn main_path(&self) -> Option<&Path> {
        self.main.path.as_deref()
    }

    fn text(&self, request: &Request) -> Found<(PathBuf, ByteString)> {
        let real = self.search(request, |path, real| self.load(path, real))?;
        let texts = self.texts.borrow();
        let (path, decoded) = texts.get(&real).ok_or(IncludeError::NotFound)?;
        Ok((path.clone(), decoded.text.clone()))
    }

    fn bytes(&self, request: &Request) -> Found<Vec<u8>> {
        self.search(request, |_, real| {
            self.env.dependencies.add(real);
            self.fs().read(real)
        })
    }
}
