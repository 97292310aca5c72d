//! The last good assembly of a document, seen through the edits since.

use std::ops::Range as Bytes;
use std::sync::Arc;

use gcnls_driver::SourceText;
use gcnls_driver::text::{self, Unit};
use gcnls_object::Inspection;
use tower_lsp_server::ls_types::{Position, Range};

use super::document::Input;
use super::documents::Shared;
use super::hunks::Hunks;
use crate::lsp::snapshot::{Snapshot, range_in};

/// Lines on each side of the cursor that completion may look at.
const CONTEXT_LINES: usize = 100;

pub struct Draft {
    pub base: Arc<Snapshot>,
    pub hunks: Hunks,
    pub(super) input: Input,
    pub(super) shared: Arc<Shared>,
}

/// The cursor of a request, in something that can answer it at once.
pub enum Place<'a> {
    /// On a line that a snapshot has, at this position there.
    Known(&'a Snapshot, Position),
    /// On a new line, with a way from ranges in the inspection's source to the document.
    New(&'a Inspection<'a>, &'a dyn Fn(Bytes<usize>) -> Range),
}

impl Draft {
    /// The program's offset of an old line.
    pub(super) fn old_offset(&self, line: usize) -> usize {
        let subject = self.base.analysis.subject();
        subject.start + subject.text.line_start(line)
    }

    pub(super) fn new_lines(&self, lines: Bytes<usize>) -> Option<SourceText> {
        let rope = &self.input.buffer.rope;
        let [start, end] = [lines.start, lines.end].map(|it| rope.try_line_to_char(it).ok());
        let text = String::from(rope.get_slice(start?..end?)?);
        Some(SourceText::unnamed(text))
    }

    /// Where a line of the base is now. For one that has been edited, that is about where.
    pub fn line_now(&self, old: usize) -> usize {
        self.hunks.forward(old).unwrap_or_else(|hunk| {
            hunk.new.start + (old - hunk.old.start).min(hunk.new.len().saturating_sub(1))
        })
    }

    /// The position in the base of what is at a position now, unless that has been typed since.
    pub fn before(&self, position: Position) -> Option<Position> {
        let line = position.line as usize;
        let hunk = match self.hunks.backward(line) {
            Ok(old) => return Some(Position::new(old as u32, position.character)),
            Err(index) => &self.hunks.0[index],
        };
        let old = hunk.old.clone().nth(line - hunk.new.start)?;
        let new = self.new_lines(line..line + 1)?;
        let [then, now] = [
            self.base.analysis.subject().text.line(old),
            new.text.line(0),
        ]
        .map(|it| Vec::from_iter(it.encode_utf16()));
        let column = position.character as usize;
        let from_end = then.len().checked_sub(now.len().checked_sub(column)?);
        let column = match from_end {
            _ if then.get(..=column).is_some_and(|it| now.starts_with(it)) => column,
            Some(at) if at < then.len() && then[at..] == now[column..] => at,
            _ => return None,
        };
        Some(Position::new(old as u32, column as u32))
    }

    /// Answers a request at a position. `None` if the answer has to wait for an assembly.
    pub fn at<T>(&self, position: Position, answer: impl FnOnce(Place) -> Option<T>) -> Option<T> {
        let line = position.line as usize;
        let Some(program) = self.base.analysis.program() else {
            return answer(Place::Known(&self.sparse(Some(line))?.snapshot, position));
        };
        let Err(index) = self.hunks.backward(line) else {
            return answer(Place::Known(&self.base, self.before(position)?));
        };
        let at = self.old_offset(self.hunks.0[index].old.start);
        let subject = self.base.analysis.subject();
        let block = program.start_of_block_at(at);
        let block = block.and_then(|it| {
            self.hunks
                .forward(subject.text.line_at(it - subject.start))
                .ok()
        });
        let first = block
            .unwrap_or(line)
            .min(line.saturating_sub(CONTEXT_LINES));
        let end = self.input.buffer.rope.len_lines().min(line + CONTEXT_LINES);
        let window = self.new_lines(first..end)?;
        let cursor = text::Place {
            line: line - first,
            column: position.character as usize,
        };
        let inspection = program.inspect_new_line(
            at,
            window.text.as_str(),
            window.text.line_start(cursor.line),
            window.text.offset(cursor, Unit::Utf16),
        )?;
        answer(Place::New(&inspection, &|bytes| {
            lowered(range_in(&window, &bytes), first)
        }))
    }
}

pub(super) fn lowered(mut range: Range, lines: usize) -> Range {
    range.start.line += lines as u32;
    range.end.line += lines as u32;
    range
}
