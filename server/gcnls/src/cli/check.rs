//! `gcnls check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gcnls_asm::Severity;
use ignore::WalkBuilder;
use rayon::prelude::*;

use super::args::{Format, Options};
use super::terminal::{Output, complain};
use super::{Outcome, Status, counted, input, render};
use crate::analysis::Context;
use crate::config::ConfigFiles;
use crate::dialect::{self, Dialect};
use crate::host::Host;

/// Of the assembly files to consider in a folder, in either case.
const EXTENSIONS: [&str; 2] = ["s", "asm"];

/// Files in work at once, which bounds memory and lets results appear as they come.
const BATCH: usize = 256;

struct Candidate {
    path: PathBuf,
    /// Given by name, not found in a folder.
    named: bool,
}

type Rendered = Vec<(Severity, String)>;

pub fn run(paths: &[PathBuf], options: &Options, output: &mut Output) -> Outcome {
    let context = options.context()?;
    let config = ConfigFiles::default();
    let (mut files, mut errors, mut warnings) = (0, 0, 0);
    let mut failures = HashSet::new();
    for batch in candidates(paths).chunks(BATCH) {
        let results: Vec<_> = batch
            .par_iter()
            .map(|candidate| check(candidate.as_ref()?, options.format, &context, &config))
            .collect();
        for result in results {
            match result {
                Ok(None) => {}
                Ok(Some(diagnostics)) => {
                    files += 1;
                    for (severity, rendered) in diagnostics {
                        errors += usize::from(severity == Severity::Error);
                        warnings += usize::from(severity == Severity::Warning);
                        output.line(rendered);
                    }
                }
                // A mistake in gcnls.toml stops every file below it, and is said once.
                Err(failure) if failures.contains(&failure) => {}
                Err(failure) => {
                    output.flush();
                    complain(&failure);
                    failures.insert(failure);
                }
            }
        }
        output.flush();
    }
    if options.format == Format::Human && (files > 0 || failures.is_empty()) {
        output.line(summary(files, errors, warnings));
    }
    Ok(match (failures.len(), errors) {
        (0, 0) => Status::Clean,
        (0, _) => Status::ErrorsFound,
        _ => Status::Failed,
    })
}

/// Each file once, in the order of the arguments and then by name.
fn candidates(paths: &[PathBuf]) -> Vec<Result<Candidate, String>> {
    let mut found = Vec::new();
    for path in paths {
        if input::is_stdin(path) || !path.is_dir() {
            found.push(Ok(Candidate {
                path: path.clone(),
                named: true,
            }));
            continue;
        }
        for entry in WalkBuilder::new(path).sort_by_file_name(Ord::cmp).build() {
            match entry {
                Ok(entry) if is_source_file(entry.path()) => {
                    found.push(Ok(Candidate {
                        path: entry.into_path(),
                        named: false,
                    }));
                }
                Err(error) if error.is_io() => found.push(Err(format!("cannot read {error}"))),
                // A bad pattern in some .gitignore is not this command's business.
                _ => {}
            }
        }
    }
    let named: HashSet<_> = paths.iter().collect();
    let mut seen = HashSet::new();
    found.retain(|candidate| match candidate {
        Ok(it) => (it.named || !named.contains(&it.path)) && seen.insert(it.path.clone()),
        Err(_) => true,
    });
    found
}

fn is_source_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_assembly = EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known));
    (is_assembly || Host::of_path(path).is_some()) && path.is_file()
}

/// `None` for a file in a folder that has no AMDGPU assembly.
fn check(
    Candidate { path, named }: &Candidate,
    format: Format,
    context: &Context,
    config: &ConfigFiles,
) -> Result<Option<Rendered>, String> {
    let name = input::name(path);
    let text = input::read(path)?.text;
    match Host::of_path(path).is_none().then(|| dialect::of(&text)) {
        Some(Dialect::Foreign | Dialect::Unclear) if !named => return Ok(None),
        Some(Dialect::Foreign) => return Err(format!("{name}: not AMDGPU assembly")),
        _ => {}
    }
    let analysis = input::analyse(path, text, context, config)?;
    if !named && analysis.inline.as_ref().is_some_and(|it| !it.has_ours) {
        return Ok(None);
    }
    let diagnostics = analysis.program.diagnostics.iter();
    let rendered = diagnostics.map(|it| (it.severity, render(format, &name, &analysis, it)));
    Ok(Some(rendered.collect()))
}

fn summary(files: usize, errors: usize, warnings: usize) -> String {
    if files == 0 {
        return "Found no AMDGPU assembly to check.".to_owned();
    }
    let found = match (errors, warnings) {
        (0, 0) => "no errors or warnings".to_owned(),
        _ => format!(
            "{}, {}",
            counted(errors, "error"),
            counted(warnings, "warning")
        ),
    };
    format!("Checked {}: {found}.", counted(files, "file"))
}
