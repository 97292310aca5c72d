//! What navigation needs to know of the way in which names and files came into a program.

use std::ops::Range;

use gcnls_syntax::{Span, is_name_character};
use memchr::memmem::find_iter;

use super::origin::{Cause, Origin, Spot};
use super::{Program, SourceFile};

impl Program {
    /// Where the text of a span was typed: in the outermost argument, or else on its line.
    pub fn typed(&self, origin: Origin, span: Span) -> Range<usize> {
        self.frames.typed(self.frames.spot(origin, span))
    }

    /// The name in each `.include` that was followed, with its file.
    pub fn inclusions(&self) -> impl Iterator<Item = (Range<usize>, &SourceFile)> {
        self.frames.all().filter_map(|frame| {
            let entry = frame
                .entry
                .as_ref()
                .filter(|it| it.cause == Cause::Include)?;
            let start = Spot {
                buffer: frame.buffer,
                span: Span::default(),
            };
            let file = self.file_at(self.frames.written(start).start);
            Some((self.typed(entry.origin, entry.name), file))
        })
    }

    /// In no order.
    pub fn symbol_names(&self) -> impl Iterator<Item = &str> {
        self.symbols.names()
    }

    /// Whether the assembler or the build sets the symbol before the source can.
    pub fn is_predefined(&self, name: &str) -> bool {
        let first = self.symbols.first_definition(name).ok().flatten();
        first
            .and_then(|id| self.symbols.definition(id))
            .is_some_and(|it| it.place.is_none())
    }

    /// Whether substitution puts `name` in the code from anywhere but a place that `is_known`, or
    /// makes one of those a part of a longer word. With `heads_only`, only where a statement starts.
    pub fn is_pasted(
        &self,
        name: &str,
        heads_only: bool,
        is_known: impl Fn(Range<usize>) -> bool,
    ) -> bool {
        self.frames.substituted().any(|buffer| {
            let text = self.frames.buffer_text(buffer);
            find_iter(text.as_bytes(), name).any(|at| {
                let spot = Spot {
                    buffer,
                    span: Span::new(at as u32, (at + name.len()) as u32),
                };
                if self.frames.pieces(spot).next().is_none() {
                    return false;
                }
                let (before, after) = (&text[..at], &text[at + name.len()..]);
                let is_whole =
                    !before.ends_with(is_name_character) && !after.starts_with(is_name_character);
                let lead = before.trim_end_matches([' ', '\t']);
                let is_head = lead.is_empty() || lead.ends_with(['\n', '\r', ':']);
                match is_known(self.frames.typed(spot)) {
                    true => !is_whole,
                    false => is_whole && (is_head || !heads_only),
                }
            })
        })
    }
}
