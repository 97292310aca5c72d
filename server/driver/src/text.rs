//! Source text, and the ways of naming a place in it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytestring::ByteString;
use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};

/// Text with an index of its lines, which end at LF, CRLF or CR.
#[derive(Clone)]
pub struct Text {
    content: ByteString,
    index: Arc<OnceLock<LineIndex>>,
}

/// What a column counts: characters on the command line, UTF-16 code units in the protocol.
#[derive(Clone, Copy)]
pub enum Unit {
    Char,
    Utf16,
}

impl From<Unit> for WideEncoding {
    fn from(unit: Unit) -> WideEncoding {
        match unit {
            Unit::Char => WideEncoding::Utf32,
            Unit::Utf16 => WideEncoding::Utf16,
        }
    }
}

/// A line and a column, both from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

impl Text {
    pub fn new(content: impl Into<ByteString>) -> Text {
        Text {
            content: content.into(),
            index: Arc::default(),
        }
    }

    /// Builds the index now, and not at the first question.
    pub fn prepare(&self) {
        self.index();
    }

    fn index(&self) -> &LineIndex {
        self.index.get_or_init(|| index_of(&self.content))
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The end of the text, past the last line.
    pub fn line_start(&self, line: usize) -> usize {
        let range = u32::try_from(line)
            .ok()
            .and_then(|it| self.index().line(it));
        range.map_or(self.content.len(), |it| it.start().into())
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.index().line_col(self.clamp(offset)).line as usize
    }

    /// The bytes of a line without its ending; empty, at the end of the text, past the last line.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start = self.line_start(line);
        let with_ending = &self.content[start..self.line_start(line.saturating_add(1))];
        start..start + with_ending.trim_end_matches(['\r', '\n']).len()
    }

    pub fn line(&self, line: usize) -> &str {
        &self.content[self.line_range(line)]
    }

    pub fn place(&self, offset: usize, unit: Unit) -> Place {
        let mut place = self.index().line_col(self.clamp(offset));
        let line = place.line as usize;
        place.col = place.col.min(self.line(line).len() as u32);
        let wide = self.index().to_wide(unit.into(), place);
        debug_assert!(wide.is_some(), "a character has no more units than bytes");
        let column = wide.map_or(place.col, |it| it.col) as usize;
        Place { line, column }
    }

    /// A column past the end of its line means that end, and one within a character its start.
    pub fn offset(&self, place: Place, unit: Unit) -> usize {
        let range = self.line_range(place.line);
        if place.column >= range.len() {
            return range.end;
        }
        let wide = WideLineCol {
            line: place.line as u32,
            col: place.column as u32,
        };
        match self.index().to_utf8(unit.into(), wide) {
            Some(found) => self
                .clamp(range.end.min(range.start + found.col as usize))
                .into(),
            None => range.end,
        }
    }

    /// The start of the character at `offset`, or the end of the text.
    fn clamp(&self, offset: usize) -> TextSize {
        let mut offset = offset.min(self.content.len());
        while !self.content.is_char_boundary(offset) {
            offset -= 1;
        }
        // The limit on a file's size keeps offsets within u32.
        TextSize::new(offset as u32)
    }
}

/// `LineIndex` ends lines only at LF, so it is shown one in place of each lone CR.
fn index_of(text: &str) -> LineIndex {
    let mut returns = memchr::memchr_iter(b'\r', text.as_bytes());
    if returns.all(|at| text[at + 1..].starts_with('\n')) {
        return LineIndex::new(text);
    }
    LineIndex::new(&text.replace("\r\n", " \n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(line: usize, column: usize) -> Place {
        Place { line, column }
    }

    #[test]
    fn lines_end_at_lf_crlf_and_cr_only() {
        let text = Text::new("a\nb\r\nc\rd\u{c}e\u{2028}f\n");
        let lines: Vec<_> = (0..6).map(|line| text.line(line)).collect();
        assert_eq!(lines, ["a", "b", "c", "d\u{c}e\u{2028}f", "", ""]);
    }

    #[test]
    fn columns_count_the_unit_asked_for() {
        let text = Text::new("\n\té😀x");
        assert_eq!(text.place(8, Unit::Char), place(1, 3));
        assert_eq!(text.place(8, Unit::Utf16), place(1, 4));
        assert_eq!(text.offset(place(1, 3), Unit::Char), 8);
        assert_eq!(text.offset(place(1, 4), Unit::Utf16), 8);
    }

    #[test]
    fn columns_are_right_far_into_a_long_line() {
        let line = "aé€😀".repeat(100);
        let text = Text::new(format!("é\n{line}\nb"));
        for (at, _) in line.char_indices().chain([(line.len(), '\n')]) {
            let before = &line[..at];
            assert_eq!(
                text.place(3 + at, Unit::Char),
                place(1, before.chars().count())
            );
            assert_eq!(
                text.place(3 + at, Unit::Utf16),
                place(1, before.encode_utf16().count())
            );
        }
    }

    #[test]
    fn places_out_of_range_are_clamped() {
        let text = Text::new("😀\r\nb");
        assert_eq!(text.offset(place(0, 1), Unit::Utf16), 0);
        assert_eq!(text.offset(place(0, 99), Unit::Utf16), 4);
        assert_eq!(text.offset(place(usize::MAX, 0), Unit::Utf16), 7);
        assert_eq!(text.place(99, Unit::Char), place(1, 1));
    }
}
