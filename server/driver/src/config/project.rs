//! `gcnls.toml`: its sections, and the files that each is for.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use bytestring::ByteString;
use toml::Spanned;

use super::LaunchSettings;
use super::patterns::{self, Patterns};
use super::section::{ParseError, RawSection, Section, error_at, error_in};
use crate::encoding;
use crate::failure::Failure;
use crate::fs::FileSystem;

pub const FILE_NAME: &str = "gcnls.toml";

pub struct Project {
    folder: PathBuf,
    defaults: Section,
    overrides: Vec<Section>,
    /// The files that each override is for.
    patterns: Patterns,
    pub launches: Vec<LaunchSettings>,
}

impl Project {
    pub fn load(fs: &dyn FileSystem, path: &Path) -> Result<Project, Failure> {
        let bytes = fs.read(path);
        Project::of_text(path, bytes.map(|it| encoding::decode(it).text))
    }

    pub fn of_text(path: &Path, text: io::Result<ByteString>) -> Result<Project, Failure> {
        let text = text.and_then(|text| encoding::require_text(&text).map(|()| text));
        let text = text.map_err(|error| Failure::at(path, "".into(), *error_at(0..0, error)))?;
        Project::parse(&text, path.parent().unwrap_or(path))
            .map_err(|error| Failure::at(path, text, *error))
    }

    fn parse(text: &str, folder: &Path) -> Result<Project, ParseError> {
        let top: RawSection = toml::from_str(text).map_err(|error| {
            let message = (error.message())
                .replace("a sequence", "a list in square brackets")
                .replace("a map", "a table such as `{ name = value }`")
                .replace("i64", "32 or 64")
                .replace("u32", "a whole number")
                .replace("u64", "a whole number");
            error_at(error.span().unwrap_or_default(), message)
        })?;
        if let Some(files) = &top.files {
            return Err(error_in(
                files,
                "`files` belongs in a section headed `[[override]]`",
            ));
        }
        let defaults = top.read()?;
        let (mut lists, mut overrides) = (Vec::new(), Vec::new());
        for section in &top.overrides {
            let files = files_of(section)?;
            lists.push((files, patterns::compile(files)?));
            overrides.push(section.get_ref().read()?);
        }
        Ok(Project {
            folder: folder.to_owned(),
            defaults,
            overrides,
            patterns: Patterns::new(lists)?,
            launches: top.launch.iter().map(|it| it.get_ref().clone()).collect(),
        })
    }

    /// What applies to any of `sources`, strongest first: later sections, earlier ones, the top.
    pub fn sections(&self, sources: &[&Path]) -> Vec<&Section> {
        let relative = (sources.iter()).filter_map(|it| it.strip_prefix(&self.folder).ok());
        let matching: BTreeSet<_> = relative.flat_map(|it| self.patterns.matching(it)).collect();
        let sections = matching.into_iter().rev().map(|it| &self.overrides[it]);
        sections.chain([&self.defaults]).collect()
    }
}

fn files_of(section: &Spanned<RawSection>) -> Result<&patterns::RawPatterns, ParseError> {
    if let Some(nested) = section.get_ref().overrides.first() {
        return Err(error_in(nested, "an `[[override]]` cannot hold another"));
    }
    if let Some(launch) = section.get_ref().launch.first() {
        return Err(error_in(launch, "a `[[launch]]` belongs at the top level"));
    }
    let message = "an `[[override]]` needs `files`, such as `files = [\"rdna/\"]`";
    (section.get_ref().files.as_ref()).ok_or_else(|| error_in(section, message))
}
