//! Samples carry their expected diagnostics, as marks under the line concerned:
//!
//! ```text
//! .byte 256
//!       ^^^ error[invalid-directive]: some words of the message or its help
//! ```

mod cache;
mod descriptors;
mod diagnostics;
mod dialects;
mod expansion;
mod expansion_faults;
mod instructions;
mod layout;
mod metadata;
mod preprocessor;
mod preview;
mod robustness;
mod targets;

use std::path::PathBuf;

use bytestring::ByteString;
use gcnls_diagnostics::Code;

use super::*;

fn options(targets: &str) -> Options {
    let targets = targets
        .split_whitespace()
        .map(|id| id.parse().unwrap())
        .collect();
    Options {
        forced: TargetSettings {
            targets,
            ..TargetSettings::default()
        },
        ..Options::default()
    }
}

fn run(targets: &str, source: &str) -> Program {
    run_with(targets, source, &[])
}

fn run_with(targets: &str, source: &str, files: &[(&str, &str)]) -> Program {
    assemble_file(source, &options(targets), &Folder(files))
}

/// Files by name, for `.include`.
struct Folder<'a>(&'a [(&'a str, &'a str)]);

impl Includes for Folder<'_> {
    fn text(&self, request: &Request) -> Result<(PathBuf, ByteString), IncludeError> {
        let found = self.0.iter().find(|(name, _)| *name == request.name);
        let (name, text) = found.ok_or(IncludeError::NotFound)?;
        Ok((name.into(), (*text).into()))
    }

    fn bytes(&self, request: &Request) -> Result<Vec<u8>, IncludeError> {
        Ok(self.text(request)?.1.as_bytes().to_vec())
    }
}

/// The sample must give its marked diagnostics and no other.
#[track_caller]
fn check(targets: &str, sample: &str) {
    check_with(sample, |source| run(targets, source));
}

#[track_caller]
fn check_with(sample: &str, run: impl Fn(&str) -> Program) {
    let (mut source, mut line_start, mut marks) = (String::new(), 0, Vec::new());
    for line in sample.lines() {
        let Some(column) = line
            .find('^')
            .filter(|&column| line[..column].trim().is_empty())
        else {
            line_start = source.len();
            source.extend([line, "\n"]);
            continue;
        };
        let (carets, note) = line.trim().split_once(' ').unwrap();
        let (kind, words) = note.split_once(": ").unwrap_or((note, ""));
        marks.push((
            line_start + column..line_start + column + carets.len(),
            kind,
            words,
        ));
    }
    let found = run(&source).diagnostics;
    let shown: Vec<_> = (found.iter())
        .map(|d| {
            (
                &source[d.range.clone()],
                d.severity,
                d.rule.code.name(),
                &d.message,
                &d.help,
            )
        })
        .collect();
    assert_eq!(found.len(), marks.len(), "{source}{shown:#?}");
    for (found, (range, kind, words)) in found.iter().zip(marks) {
        let found_kind = format!("{:?}[{}]", found.severity, found.rule.code.name()).to_lowercase();
        let text = format!(
            "{} {}",
            found.message,
            found.help.as_deref().unwrap_or_default()
        );
        assert!(
            found.range == range && found_kind == kind && text.contains(words),
            "{source}{shown:#?}"
        );
    }
}

/// A marked sample, and the change of text that must leave it without any diagnostic.
#[track_caller]
fn twins(targets: &str, sample: &str, (wrong, right): (&str, &str)) {
    check(targets, sample);
    let lines: Vec<_> = sample
        .lines()
        .filter(|line| !line.trim_start().starts_with('^'))
        .collect();
    check(targets, &lines.join("\n").replacen(wrong, right, 1));
}

#[test]
fn each_rule_has_a_true_example() {
    for rule in crate::rules() {
        let options = Options {
            preprocess: (rule.code == Code::Preprocessor).then(Vec::new),
            accepts_older_releases: rule.code == Code::OlderRelease,
            ..options(rule.example.target)
        };
        let codes = |source| -> Vec<_> {
            assemble_file(source, &options, &Folder(&[]))
                .diagnostics
                .iter()
                .map(|d| d.rule.code.name())
                .collect()
        };
        assert_eq!(codes(rule.example.wrong), [rule.code.name()]);
        assert_eq!(codes(rule.example.right), [""; 0], "{}", rule.code.name());
    }
}
