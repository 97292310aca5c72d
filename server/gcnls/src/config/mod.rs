//! What a file is checked for and with, and where that is said.

mod build_flags;
mod cache;
mod choice;
mod compile_commands;
mod inputs;
mod mistake;
mod project;
#[cfg(test)]
mod schema_tests;
mod section;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cache::Cache;
pub use choice::{Fallback, Source, parse_wave, validate};
use compile_commands::CompileCommands;
use gcnls_asm::program::{Options, SourceFile, TargetSettings, TargetSource, choose_targets};
pub use inputs::{Define, Folder, Inputs};
pub use mistake::{INVALID_CONFIG, Mistake};
pub use project::FILE_NAME as PROJECT_FILE_NAME;
use project::Project;
pub use section::Levels;

use crate::files::{self, real_path};
use crate::workspace::Workspace;

/// The names of the files that configuration is read from.
pub const FILE_NAMES: [&str; 2] = [project::FILE_NAME, compile_commands::LOCATIONS[0]];

/// Remembers the configuration files around sources.
#[derive(Default)]
pub struct ConfigFiles {
    projects: Cache<Project>,
    builds: Cache<CompileCommands>,
}

impl ConfigFiles {
    pub fn forget(&self) {
        self.projects.clear();
        self.builds.clear();
    }
}

/// The configuration of one source. It is gathered from the strongest source to the weakest.
#[derive(Default)]
pub struct Configuration {
    pub fallback: Fallback,
    pub inputs: Inputs,
    /// As the user names it, and resolved.
    source: Option<(PathBuf, PathBuf)>,
    project: Option<Arc<Project>>,
    pub project_folder: Option<PathBuf>,
    project_mistake: Option<Mistake>,
    build_mistake: Option<Mistake>,
}

impl Configuration {
    /// Starts with the command line's `inputs` and `gcnls.toml`.
    pub fn new(source: Option<&Path>, inputs: &Inputs, workspace: &Workspace) -> Configuration {
        let mut config = Configuration {
            inputs: inputs.clone(),
            source: source.map(|path| (path.to_owned(), real_path(path))),
            ..Configuration::default()
        };
        let Some((named, real)) = &config.source else {
            return config;
        };
        let Some(path) = project_file(real) else {
            return config;
        };
        match load_project(&path, workspace) {
            Ok(project) => {
                let folder = files::spelled_like(&path, named).with_file_name("");
                for section in project.sections(&[real]) {
                    config.fallback.fill(Source::Config, &section.choice);
                    let search = section.include.iter().map(|it| folder.join(it));
                    config.inputs.search.extend(search.map(Folder::given));
                    config.inputs.defines.extend_from_slice(&section.defines);
                }
                (config.project, config.project_folder) = (Some(project), Some(folder));
            }
            Err(mistake) => config.project_mistake = Some(mistake.spelled_like(named)),
        }
        config
    }

    /// A file that `may_be_included` takes after its neighbours if it is not built itself.
    pub fn add_build(&mut self, may_be_included: bool, workspace: &Workspace) {
        let Some((_, source)) = self.source.as_ref().filter(|_| !self.is_broken()) else {
            return;
        };
        let Some(path) = nearest(source, &compile_commands::LOCATIONS, Path::is_file) else {
            return;
        };
        match workspace.config.builds.get(&path, CompileCommands::load) {
            Ok(build) => {
                let inferred = || may_be_included.then(|| build.choice_for_header(source))?;
                if let Some(choice) = build.choice(source).cloned().or_else(inferred) {
                    self.fallback.fill(Source::CompileCommands, &choice);
                }
                if let Some(inputs) = build.inputs(source) {
                    self.inputs.extend(inputs);
                }
            }
            Err(mistake) => self.build_mistake = Some(mistake),
        }
    }

    pub fn add_setting(&mut self, settings: &TargetSettings) {
        if !self.is_broken() && self.build_mistake.is_none() {
            self.fallback.fill(Source::Setting, settings);
        }
    }

    /// Takes the processor that included files agree on, if only the editor's setting or nothing
    /// names one. Tells whether that changes anything.
    pub fn add_included(&mut self, files: &[SourceFile]) -> bool {
        if !matches!(self.fallback.source, Source::None | Source::Setting) {
            return false;
        }
        let choices = (files.iter()).map(|it| choose_targets(&it.text, &Options::default()));
        let mut named = choices.filter(|it| !it.targets.is_empty());
        let Some(first) = named.next() else {
            return false;
        };
        if named.any(|it| it.targets != first.targets) {
            return false;
        }
        self.fallback.source = match first.source {
            TargetSource::Comment => Source::Comment,
            _ => Source::Directive,
        };
        self.fallback.settings.targets = first.targets;
        true
    }

    /// Whether `gcnls.toml` has a mistake.
    pub fn is_broken(&self) -> bool {
        self.project_mistake.is_some()
    }

    /// The one that is in the way, now that the processor is known to come from `source`.
    pub fn mistake(&self, source: Source) -> Option<Mistake> {
        // compile_commands.json is another tool's file, so it matters only when it is needed.
        let build = self
            .build_mistake
            .as_ref()
            .filter(|_| source == Source::None);
        self.project_mistake.as_ref().or(build).cloned()
    }

    /// The severities for findings in `file`, which is the source or one that it includes.
    pub fn levels(&self, file: &Path) -> Levels {
        let (Some(project), Some((_, source))) = (&self.project, &self.source) else {
            return Levels::new();
        };
        let sections = project.sections(&[source, &real_path(file)]);
        let weakest_first = sections.iter().rev();
        weakest_first.flat_map(|it| it.levels.clone()).collect()
    }
}

/// The `gcnls.toml` that applies to a resolved path.
pub fn project_file(source: &Path) -> Option<PathBuf> {
    // A folder or a pipe of that name is a mistake to report.
    nearest(source, &[project::FILE_NAME], Path::exists)
}

pub fn project_mistake(path: &Path, workspace: &Workspace) -> Option<Mistake> {
    load_project(path, workspace).err()
}

fn load_project(path: &Path, workspace: &Workspace) -> Result<Arc<Project>, Mistake> {
    match workspace.buffer(&files::identity(path)) {
        Some(unsaved) => Project::of_text(path, unsaved.text()).map(Arc::new),
        None => workspace.config.projects.get(path, Project::load),
    }
}

fn nearest(source: &Path, locations: &[&str], counts: fn(&Path) -> bool) -> Option<PathBuf> {
    let folders = source.ancestors().skip(1);
    let mut candidates = folders.flat_map(|folder| locations.iter().map(|it| folder.join(it)));
    candidates.find(|candidate| counts(candidate))
}
