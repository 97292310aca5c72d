//! The records of `--format json`.

use gcnls_asm::Severity;
use gcnls_asm::program::Diagnostic;
use serde::Serialize;

use super::terminal::visible_json;
use crate::analysis::Analysis;
use crate::text::Unit;

pub fn record(fields: &impl Serialize) -> String {
    // Records hold only strings, numbers and lists of them, which always serialize.
    visible_json(&serde_json::to_string(fields).unwrap_or_default())
}

#[derive(Serialize)]
struct DiagnosticRecord<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    targets: &'a [String],
}

pub fn diagnostic(file: &str, analysis: &Analysis, diagnostic: &Diagnostic) -> String {
    let (text, range) = (&analysis.text, &diagnostic.range);
    let (start, end) = (
        text.place(range.start, Unit::Char),
        text.place(range.end, Unit::Char),
    );
    record(&DiagnosticRecord {
        file,
        line: start.line + 1,
        column: start.column + 1,
        end_line: end.line + 1,
        end_column: end.column + 1,
        severity: match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
            Severity::Hint => "hint",
        },
        code: diagnostic.rule.code,
        message: &diagnostic.message,
        help: diagnostic.help.as_deref(),
        targets: &diagnostic.targets,
    })
}
