//! Signature help, semantic tokens and inlay hints, in the protocol's terms.

pub mod hints;
pub mod signature;
pub mod tokens;

use std::ops::Range as Bytes;

use tower_lsp_server::ls_types::Range;

use super::snapshot::Snapshot;

/// The program's offsets of the whole lines that a range touches.
fn lines_of(snapshot: &Snapshot, range: Range) -> Bytes<usize> {
    let subject = snapshot.analysis.subject();
    let start = subject.text.line_range(range.start.line as usize).start;
    let end = subject.text.line_range(range.end.line as usize).end;
    subject.start + start..subject.start + end.max(start)
}
