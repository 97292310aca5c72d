//! `gcnls.toml`: its sections, and the files that each is for.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use toml::Spanned;

use super::Mistake;
use super::section::{Fault, Section, Written, fault, fault_at};
use crate::files;

pub const FILE_NAME: &str = "gcnls.toml";

pub struct Project {
    folder: PathBuf,
    defaults: Section,
    overrides: Vec<(Gitignore, Section)>,
}

impl Project {
    pub fn load(path: &Path) -> Result<Project, Mistake> {
        let bytes = files::read_regular(path);
        Project::of_text(path, bytes.map(|it| files::decode(&it).text))
    }

    pub fn of_text(path: &Path, text: io::Result<Arc<str>>) -> Result<Project, Mistake> {
        let text = text.and_then(|text| match files::why_not_text(&text) {
            Some(cause) => Err(io::Error::other(cause)),
            None => Ok(text),
        });
        let text = text.map_err(|error| Mistake::at(path, "".into(), *fault_at(0..0, error)))?;
        Project::parse(&text, path.parent().unwrap_or(path))
            .map_err(|fault| Mistake::at(path, text, *fault))
    }

    fn parse(text: &str, folder: &Path) -> Result<Project, Fault> {
        let top: Written = toml::from_str(text).map_err(|error| {
            let message = (error.message())
                .replace("a sequence", "a list in square brackets")
                .replace("a map", "a table such as `{ name = value }`")
                .replace("i64", "32 or 64");
            fault_at(error.span().unwrap_or_default(), message)
        })?;
        if let Some(files) = &top.files {
            return Err(fault(
                files,
                "`files` belongs in a section headed `[[override]]`",
            ));
        }
        let defaults = top.read()?;
        let overrides = top
            .overrides
            .iter()
            .map(|it| Ok((patterns(it)?, it.get_ref().read()?)));
        let overrides = overrides.collect::<Result<_, Fault>>()?;
        Ok(Project {
            folder: folder.to_owned(),
            defaults,
            overrides,
        })
    }

    /// What applies to any of `sources`, strongest first: later sections, earlier ones, the top.
    pub fn sections(&self, sources: &[&Path]) -> Vec<&Section> {
        let matches = |files: &Gitignore| {
            let mut relative = (sources.iter()).filter_map(|it| it.strip_prefix(&self.folder).ok());
            relative.any(|it| files.matched_path_or_any_parents(it, false).is_ignore())
        };
        let overrides = self.overrides.iter().rev();
        let matching = overrides.filter(|(files, _)| matches(files));
        let sections = matching.map(|(_, section)| section);
        sections.chain([&self.defaults]).collect()
    }
}

fn patterns(section: &Spanned<Written>) -> Result<Gitignore, Fault> {
    if let Some(nested) = section.get_ref().overrides.first() {
        return Err(fault(nested, "an `[[override]]` cannot hold another"));
    }
    let Some(files) = &section.get_ref().files else {
        return Err(fault(
            section,
            "an `[[override]]` needs `files`, such as `files = [\"rdna/\"]`",
        ));
    };
    let mut builder = GitignoreBuilder::new(".");
    for pattern in files.get_ref() {
        // In a .gitignore, `./a` would match nothing, in silence.
        let written = pattern.get_ref();
        let line = if written.starts_with("./") {
            &written[1..]
        } else {
            written
        };
        builder
            .add_line(None, line)
            .map_err(|error| fault(pattern, error))?;
    }
    builder.build().map_err(|error| fault(files, error))
}
