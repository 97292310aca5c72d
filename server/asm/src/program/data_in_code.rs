//! The numbers that directives put into sections of code, where they may well be instructions.

use std::ops::Range;
use std::sync::OnceLock;

use gcnls_syntax::Span;

use super::counters::COUNTERS;
use super::origin::Cause;
use super::pass::Pass;
use super::{Origin, Program};

/// One argument of `.long` or its like.
#[derive(Clone, Copy, Debug)]
pub struct Datum {
    pub origin: Origin,
    pub span: Span,
    /// Of its whole directive.
    pub statement: Span,
    pub section: u32,
    pub offset: u64,
    value: [u8; 8],
    size: u8,
}

#[derive(Debug, Default)]
pub struct Data {
    all: Vec<Datum>,
    /// The index of each, after the offset at which it is written.
    by_place: OnceLock<Vec<(usize, usize)>>,
}

impl Datum {
    pub fn bytes(&self) -> &[u8] {
        &self.value[..self.size.into()]
    }

    pub fn is_followed_by(&self, next: &Datum) -> bool {
        self.section == next.section && self.offset.wrapping_add(self.size.into()) == next.offset
    }
}

impl Pass<'_> {
    /// Call it before the bytes are added.
    pub(super) fn note_datum(&mut self, statement: Span, span: Span, value: i64, size: usize) {
        if self.sections.current().code && size <= 8 {
            let here = self.sections.here().address();
            self.data.all.push(Datum {
                origin: self.origin,
                span,
                statement,
                section: here.stretch.section,
                offset: here.offset,
                value: value.to_le_bytes(),
                size: size as u8,
            });
        }
    }
}

impl Program {
    /// Those whose value is known on their line, in the order of evaluation.
    pub fn data_in_code(&self) -> &[Datum] {
        &self.data.all
    }

    /// The indices of those that are written within a range, in the order of the text.
    pub fn data_within(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let index = self.data.by_place.get_or_init(|| {
            let starts = (self.data.all.iter()).map(|it| self.written(it.origin, it.span).start);
            let mut index: Vec<_> = starts.zip(0..).collect();
            index.sort_unstable();
            index
        });
        let later = &index[index.partition_point(|it| it.0 < range.start)..];
        (later.iter().take_while(move |it| it.0 < range.end)).map(|it| it.1)
    }

    /// Whether a line is part of no macro and no repetition.
    pub fn is_read_as_written(&self, origin: Origin) -> bool {
        (self.frames.entries(origin)).all(|it| it.cause == Cause::Include)
    }

    /// Whether the source reads the symbols that count the registers of its instructions.
    pub fn counts_registers(&self) -> bool {
        self.files.iter().any(|it| it.text.contains(COUNTERS))
    }
}
