//! Which processors a file is checked for, and where that is said.

mod cache;
mod choice;
mod compile_commands;
mod project;

use std::fmt;
use std::path::{Path, PathBuf};

use cache::Cache;
pub use choice::{Fallback, Source, parse_wave, validate};
use compile_commands::CompileCommands;
use project::Project;

/// The names of the files that configuration is read from.
pub const FILE_NAMES: [&str; 2] = [project::FILE_NAME, compile_commands::LOCATIONS[0]];

/// Configuration that cannot be used.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub file: Option<PathBuf>,
    /// From 0.
    pub line: Option<usize>,
    pub message: String,
}

impl Mistake {
    pub fn new(message: impl fmt::Display) -> Mistake {
        Mistake {
            file: None,
            line: None,
            message: message.to_string(),
        }
    }

    fn in_file(file: &Path, line: Option<usize>, message: impl fmt::Display) -> Mistake {
        Mistake {
            file: Some(file.to_owned()),
            line,
            message: message.to_string(),
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{}: ", file.display(), line + 1)?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, _) => {}
        }
        f.write_str(&self.message)
    }
}

/// Finds and remembers the configuration files around sources.
#[derive(Default)]
pub struct ConfigFiles {
    projects: Cache<Project>,
    builds: Cache<CompileCommands>,
}

impl ConfigFiles {
    pub fn fill_from_project(&self, source: &Path, fallback: &mut Fallback) -> Result<(), Mistake> {
        let source = real_path(source);
        if let Some(path) = nearest(&source, &[project::FILE_NAME]) {
            let project = self.projects.get(&path, Project::load)?;
            project
                .choices(&source)
                .for_each(|choice| fallback.fill(Source::Config, choice));
        }
        Ok(())
    }

    /// A file that `may_be_included` takes after its neighbours if it is not built itself.
    pub fn fill_from_build(
        &self,
        source: &Path,
        may_be_included: bool,
        fallback: &mut Fallback,
    ) -> Result<(), Mistake> {
        let source = real_path(source);
        if let Some(path) = nearest(&source, &compile_commands::LOCATIONS) {
            let build = self.builds.get(&path, CompileCommands::load)?;
            let inferred = || may_be_included.then(|| build.choice_for_header(&source))?;
            if let Some(choice) = build.choice(&source).cloned().or_else(inferred) {
                fallback.fill(Source::CompileCommands, &choice);
            }
        }
        Ok(())
    }

    pub fn forget(&self) {
        self.projects.clear();
        self.builds.clear();
    }
}

fn nearest(source: &Path, locations: &[&str]) -> Option<PathBuf> {
    let folders = source.ancestors().skip(1);
    let mut candidates = folders.flat_map(|folder| locations.iter().map(|it| folder.join(it)));
    candidates.find(|candidate| candidate.is_file())
}

/// Resolves the folder alone: the file may be unsaved, or a link into another project.
fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    match (path.parent().map(Path::canonicalize), path.file_name()) {
        (Some(Ok(folder)), Some(name)) => folder.join(name),
        _ => path,
    }
}
