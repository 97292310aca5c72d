//! Quick fixes on lines that are not instructions.

use std::ops::Range;

use gcnls_asm::program::{Origin, Program, SourceEdit};
use gcnls_syntax::Span;

use crate::layout::Layout;

/// Where a span stands, if it is written there as it is, outside any macro.
fn plain(program: &Program, origin: Origin, span: Span) -> Option<Range<usize>> {
    let range = program.written(origin, span);
    let file = program.file_at(range.start);
    let written = (file.text).get(range.start - file.start..range.end - file.start)?;
    (!program.is_in_call(origin) && written == program.text_at(origin, span)).then_some(range)
}

/// Only in place of a number: a symbol or a formula says more than its value.
pub fn number(program: &Program, origin: Origin, span: Span, value: u64) -> Option<SourceEdit> {
    let text = program.text_at(origin, span);
    let is_number = text.starts_with(|it: char| it.is_ascii_digit())
        && text.chars().all(|it| it.is_ascii_alphanumeric());
    Some(SourceEdit {
        range: plain(program, origin, span).filter(|_| is_number)?,
        text: value.to_string(),
    })
}

pub fn before_label(
    program: &Program,
    origin: Origin,
    name: Span,
    line: &str,
) -> Option<SourceEdit> {
    let at = plain(program, origin, name)?.start;
    let layout = Layout::at(program, at)?;
    // The span of a quoted name may leave out its quotes.
    let at = at - usize::from(layout.lead.ends_with('"'));
    Some(SourceEdit {
        range: at..at,
        text: [line, layout.line_break, layout.indent()].concat(),
    })
}

/// Only if no statement follows the label on its line.
pub fn after_label(
    program: &Program,
    origin: Origin,
    name: Span,
    line: &str,
) -> Option<SourceEdit> {
    let end = plain(program, origin, name)?.end;
    let Layout {
        rest, line_break, ..
    } = Layout::at(program, end)?;
    let after = rest.strip_prefix(':')?.trim_start();
    let at = end + rest.len();
    (after.is_empty() || after.starts_with(';') || after.starts_with("//")).then(|| SourceEdit {
        range: at..at,
        text: [line_break, line].concat(),
    })
}
