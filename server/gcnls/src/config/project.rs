//! `gcnls.toml`.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gcnls_asm::program::TargetSettings;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::{Mistake, parse_wave, validate};
use crate::files;
use crate::text::Text;

pub const FILE_NAME: &str = "gcnls.toml";

pub struct Project {
    folder: PathBuf,
    defaults: TargetSettings,
    overrides: Vec<(Gitignore, TargetSettings)>,
}

/// The top level and each `[[override]]`, which share their keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a section headed `[[override]]`")]
struct Section {
    #[serde(default)]
    targets: Vec<Spanned<String>>,
    wave: Option<Spanned<i64>>,
    mattr: Option<Spanned<String>>,
    files: Option<Spanned<Vec<Spanned<String>>>>,
    #[serde(default, rename = "override")]
    overrides: Vec<Spanned<Section>>,
}

/// A mistake, with the bytes of the file that it is about.
struct Fault(Range<usize>, String);

fn fault<T>(place: &Spanned<T>, message: impl Display) -> Fault {
    Fault(place.span(), message.to_string())
}

impl Project {
    pub fn load(path: &Path) -> Result<Project, Mistake> {
        let text = files::read(path)
            .map_err(|error| Mistake::in_file(path, None, error))?
            .text;
        Project::parse(&text, path.parent().unwrap_or(path)).map_err(|Fault(span, message)| {
            Mistake::in_file(path, Some(Text::new(text).line_at(span.start)), message)
        })
    }

    fn parse(text: &str, folder: &Path) -> Result<Project, Fault> {
        let top: Section = toml::from_str(text).map_err(|error| {
            let message = error
                .message()
                .replace("a sequence", "a list in square brackets");
            Fault(
                error.span().unwrap_or_default(),
                message.replace("i64", "32 or 64"),
            )
        })?;
        if let Some(files) = &top.files {
            return Err(fault(
                files,
                "`files` belongs in a section headed `[[override]]`",
            ));
        }
        let defaults = top.choice()?;
        let overrides = top
            .overrides
            .iter()
            .map(|it| Ok((patterns(it)?, it.get_ref().choice()?)));
        let overrides = overrides.collect::<Result<_, _>>()?;
        Ok(Project {
            folder: folder.to_owned(),
            defaults,
            overrides,
        })
    }

    /// What applies to `source`, strongest first: later sections, earlier ones, the top level.
    pub fn choices(&self, source: &Path) -> impl Iterator<Item = &TargetSettings> {
        let relative = source.strip_prefix(&self.folder).ok();
        let matches = move |files: &Gitignore| {
            relative.is_some_and(|it| files.matched_path_or_any_parents(it, false).is_ignore())
        };
        let sections = self
            .overrides
            .iter()
            .rev()
            .filter(move |(files, _)| matches(files));
        sections.map(|(_, choice)| choice).chain([&self.defaults])
    }
}

fn patterns(section: &Spanned<Section>) -> Result<Gitignore, Fault> {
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

impl Section {
    fn choice(&self) -> Result<TargetSettings, Fault> {
        let mut choice = TargetSettings::default();
        for name in &self.targets {
            choice
                .targets
                .push(name.get_ref().parse().map_err(|error| fault(name, error))?);
        }
        if let Some(wave) = &self.wave {
            let lanes = wave.get_ref().to_string();
            choice.wave = Some(parse_wave(&lanes).map_err(|error| fault(wave, error))?);
            validate(&choice).map_err(|error| fault(wave, error))?;
        }
        if let Some(mattr) = &self.mattr {
            choice.features = Some(mattr.get_ref().clone());
            validate(&choice).map_err(|error| fault(mattr, error))?;
        }
        Ok(choice)
    }
}
