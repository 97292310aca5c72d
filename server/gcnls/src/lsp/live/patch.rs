//! The last assembly of a document, seen through the edits since.

use std::ops::Range as Bytes;
use std::sync::Arc;

use gcnls_asm::program::{Inspection, Retyping, is_same_code};
use tower_lsp_server::ls_types::{Diagnostic, Location, Position, Range, Uri};

use super::edit::narrowed;
use super::hunks::{Hunk, Hunks};
use crate::analysis::SourceText;
use crate::lsp::diagnostics;
use crate::lsp::pages::Pages;
use crate::lsp::snapshot::{Snapshot, range_in};
use crate::text::{self, Text, Unit};
use crate::workspace::Buffer;

/// For more, a whole assembly is as quick.
const MAX_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 4096;
/// Lines on each side of the cursor that completion may look at.
const CONTEXT_LINES: usize = 100;

pub struct Patch {
    base: Arc<Snapshot>,
    hunks: Hunks,
    buffer: Arc<Buffer>,
}

/// The cursor of a request, in terms of the last assembly.
pub enum Place<'a> {
    /// On a line that says the same as it did, at this position then.
    Kept(&'a Snapshot, Position),
    /// On a new line, with a way from ranges in the inspection's source to the document.
    Retyped(&'a Inspection<'a>, &'a dyn Fn(Bytes<usize>) -> Range),
}

impl Patch {
    pub fn new(base: Arc<Snapshot>, hunks: Hunks, buffer: Arc<Buffer>) -> Patch {
        Patch {
            base,
            hunks,
            buffer,
        }
    }

    fn old_line(&self, line: usize) -> &str {
        self.base.analysis.subject().text.line(line)
    }

    fn new_line(&self, line: usize) -> Option<String> {
        let line = self
            .buffer
            .rope
            .get_line(line)
            .filter(|it| it.len_bytes() <= MAX_LINE_BYTES)?;
        Some(String::from(line).trim_end_matches(['\r', '\n']).to_owned())
    }

    /// The hunks whose code has changed, each with its place. `None` unless all can be judged alone.
    fn changes(&self) -> Option<(Hunks, Vec<Retyping<'_>>)> {
        let (program, subject) = (&self.base.analysis.program, self.base.analysis.subject());
        let lines = self.hunks.0.iter().map(|it| it.old.len().max(it.new.len()));
        if lines.sum::<usize>() > MAX_LINES || program.is_listing() {
            return None;
        }
        let is_same = |old, new| {
            let old = self.old_line(old);
            self.new_line(new)
                .is_some_and(|new| old == new || is_same_code(old, &new))
        };
        let hunks = self.hunks.0.iter().map(|it| narrowed(it.clone(), is_same));
        let hunks: Vec<_> = hunks
            .filter(|it| !it.old.is_empty() || !it.new.is_empty())
            .collect();
        let place = |hunk: &Hunk| {
            let offset = |line| subject.start + subject.text.line_start(line);
            let place = program.retyping(offset(hunk.old.start)..offset(hunk.old.end))?;
            let mut lines = hunk.new.clone().map(|it| self.new_line(it));
            lines
                .all(|it| it.is_some_and(|it| place.takes(&it)))
                .then_some(place)
        };
        let places = hunks.iter().map(place).collect::<Option<_>>()?;
        Some((Hunks(hunks), places))
    }

    /// The assembler's findings in the present text.
    pub fn diagnostics(&self, pages: &Pages) -> Option<Vec<Diagnostic>> {
        let (hunks, places) = self.changes()?;
        let (analysis, uri) = (&self.base.analysis, &self.base.uri);
        let mut found = self.base.early.clone();
        found.retain_mut(|it| {
            let is_replaced = hunks.forward(it.range.start.line as usize).is_err();
            (!is_replaced || !diagnostics::is_about_its_line(it)) && carry(it, uri, &hunks)
        });
        for (hunk, place) in hunks.0.iter().zip(places) {
            for line in hunk.new.clone() {
                let text = SourceText::unnamed(self.new_line(line)?);
                let locate = |bytes: &Bytes<usize>| lowered(range_in(&text, bytes), line);
                let source = analysis.sources.index_at(analysis.subject().start);
                for mut finding in place.check(text.text.as_str())? {
                    if analysis.severities.configure(source, &mut finding) {
                        let related = |bytes: &_| Some(Location::new(uri.clone(), locate(bytes)));
                        found.push(diagnostics::located(
                            &finding,
                            locate(&finding.range),
                            related,
                            pages,
                        ));
                    }
                }
            }
        }
        Some(found)
    }

    /// Whether every line has the number that it had.
    pub fn keeps_line_numbers(&self) -> bool {
        self.hunks.0.iter().all(|it| it.old == it.new)
    }

    /// `None` if the answer has to wait for an assembly.
    pub fn at<T>(&self, position: Position, answer: impl FnOnce(Place) -> Option<T>) -> Option<T> {
        let (hunks, places) = self.changes()?;
        let line = position.line as usize;
        let index = match hunks.backward(line) {
            Ok(old) if Some(self.old_line(old)) == self.new_line(line).as_deref() => {
                return answer(Place::Kept(
                    &self.base,
                    Position::new(old as u32, position.character),
                ));
            }
            // Only its comment or its last blanks differ.
            Ok(old) => {
                let subject = self.base.analysis.subject();
                let [start, end] =
                    [old, old + 1].map(|it| subject.start + subject.text.line_start(it));
                return self.on_new_line(
                    &self.base.analysis.program.retyping(start..end)?,
                    position,
                    answer,
                );
            }
            Err(index) => index,
        };
        self.on_new_line(places.get(index)?, position, answer)
    }

    fn on_new_line<T>(
        &self,
        place: &Retyping,
        position: Position,
        answer: impl FnOnce(Place) -> Option<T>,
    ) -> Option<T> {
        let (rope, line) = (&self.buffer.rope, position.line as usize);
        let first = line.saturating_sub(CONTEXT_LINES);
        let end = rope.len_lines().min(line + CONTEXT_LINES);
        let window = rope.get_slice(rope.try_line_to_char(first).ok()?..rope.line_to_char(end))?;
        let window = SourceText::unnamed(String::from(window));
        let text: &Text = &window.text;
        let cursor = text::Place {
            line: line - first,
            column: position.character as usize,
        };
        let inspection = place.inspect(
            text.as_str(),
            text.line_start(cursor.line),
            text.offset(cursor, Unit::Utf16),
        )?;
        answer(Place::Retyped(&inspection, &|bytes| {
            lowered(range_in(&window, &bytes), first)
        }))
    }
}

fn lowered(mut range: Range, lines: usize) -> Range {
    range.start.line += lines as u32;
    range.end.line += lines as u32;
    range
}

/// Moves a diagnostic with its lines. It stays on a line that is being typed, and is false if its
/// line has gone.
pub fn carry(diagnostic: &mut Diagnostic, uri: &Uri, hunks: &Hunks) -> bool {
    let line = |at: &mut Position| {
        let old = at.line as usize;
        let new = hunks
            .forward(old)
            .or_else(|hunk| hunk.new.clone().nth(old - hunk.old.start).ok_or(()));
        new.map(|new| at.line = new as u32).is_ok()
    };
    let follow = |range: &mut Range| line(&mut range.start) && line(&mut range.end);
    if let Some(related) = &mut diagnostic.related_information {
        related.retain_mut(|it| it.location.uri != *uri || follow(&mut it.location.range));
    }
    follow(&mut diagnostic.range)
}
