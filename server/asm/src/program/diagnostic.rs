//! Findings, moved from their line to their place in the source.

use std::collections::HashMap;
use std::ops::Range;

use gcnls_isa::Target;
use gcnls_syntax::{Line, Span};

use crate::{Finding, Rule, Severity};

/// Messages are plain text, with code between backticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub range: Range<usize>,
    pub message: String,
    /// Other places that take part in the fault, each with a few words.
    pub related: Vec<(Range<usize>, String)>,
    pub help: Option<String>,
    pub fix: Option<SourceFix>,
    /// The targets that it concerns, if the file is checked for several.
    pub targets: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourceFix {
    pub title: String,
    pub edits: Vec<SourceEdit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourceEdit {
    pub range: Range<usize>,
    pub text: String,
}

/// Where the text of a line came from. Every span reaches the source through one of these, so
/// text that was made by expansion needs only another kind of origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    start: usize,
}

impl Origin {
    pub fn of(line: &Line) -> Origin {
        Origin { start: line.start }
    }

    pub fn range(self, span: Span) -> Range<usize> {
        self.start + span.start as usize..self.start + span.end as usize
    }

    pub fn diagnostic(self, finding: Finding) -> Diagnostic {
        let related = finding
            .related
            .into_iter()
            .map(|(span, note)| (self.range(span), note));
        let fix = finding.fix.map(|fix| SourceFix {
            title: fix.title,
            edits: (fix.edits.into_iter())
                .map(|edit| SourceEdit {
                    range: self.range(edit.span),
                    text: edit.text,
                })
                .collect(),
        });
        Diagnostic {
            rule: finding.rule,
            severity: finding.severity,
            range: self.range(finding.span),
            message: finding.message,
            related: related.collect(),
            help: finding.help,
            fix,
            targets: Vec::new(),
        }
    }
}

/// Joins the diagnostics that differ only in their processor, and names the targets of each.
pub fn merge(runs: impl Iterator<Item = (Target, Vec<Diagnostic>)>) -> Vec<Diagnostic> {
    let mut merged: Vec<(Diagnostic, Vec<String>)> = Vec::new();
    let mut places = HashMap::new();
    for (target, diagnostics) in runs {
        for diagnostic in diagnostics {
            let words = diagnostic.message.replace(target.processor.name(), "");
            let key = (diagnostic.range.clone(), diagnostic.rule.code, words);
            let place = *places.entry(key).or_insert(merged.len());
            match merged.get_mut(place) {
                Some((first, targets)) => {
                    // A fix that suits only some of the targets would trade one fault for another.
                    first
                        .fix
                        .take_if(|fix| Some(&*fix) != diagnostic.fix.as_ref());
                    targets.push(target.to_string());
                }
                None => merged.push((diagnostic, vec![target.to_string()])),
            }
        }
    }
    let named = merged.into_iter().map(|(diagnostic, targets)| Diagnostic {
        message: format!("{} [{}]", diagnostic.message, targets.join(", ")),
        targets,
        ..diagnostic
    });
    named.collect()
}
