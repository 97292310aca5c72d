//! Builds a template from literals, and maps between its text and the host file.

use std::ops::Range;

use crate::{Template, TemplatePiece};

/// What stands in the text for something that is not known.
const OPAQUE: &str = "0";

/// A stretch of a literal that does not stand for itself.
pub(crate) enum Escape {
    Character(char),
    /// A line continuation.
    Nothing,
    /// An interpolated expression.
    Opaque,
}

impl Template {
    pub(crate) fn push_text(
        &mut self,
        text: &str,
        source: Range<usize>,
        line_break: Option<&'static str>,
    ) {
        let start = self.text.len();
        self.text += text;
        self.pieces.push(TemplatePiece {
            text: start..self.text.len(),
            source,
            is_opaque: false,
            line_break,
        });
    }

    pub(crate) fn push_unknown(&mut self, source: Range<usize>) {
        self.push_text(OPAQUE, source, None);
        if let Some(piece) = self.pieces.last_mut() {
            piece.is_opaque = true;
        }
    }

    /// Adds what stands between a literal's quotes. `escape` is asked at each character whether an
    /// escape starts there, and how long it is.
    pub(crate) fn push_literal(
        &mut self,
        source: &str,
        content: Range<usize>,
        line_break: Option<&'static str>,
        escape: impl Fn(&str) -> Option<(usize, Escape)>,
    ) {
        let (mut plain, mut at) = (content.start, content.start);
        let text = |range| source.get(range).unwrap_or_default();
        while let Some(character) = text(at..content.end).chars().next() {
            let Some((length, meaning)) = escape(text(at..content.end)) else {
                at += character.len_utf8();
                continue;
            };
            if plain < at {
                self.push_text(text(plain..at), plain..at, line_break);
            }
            let written = at..at + length;
            match meaning {
                Escape::Character(it) => self.push_text(&it.to_string(), written, line_break),
                Escape::Nothing => {}
                Escape::Opaque => self.push_unknown(written),
            }
            at += length;
            plain = at;
        }
        // An empty literal keeps a piece, so that a cursor in it has a place in the text.
        if plain < at || content.is_empty() {
            self.push_text(text(plain..at), plain..at, line_break);
        }
    }

    /// Where a stretch of the text was written.
    pub fn written_at(&self, text: Range<usize>) -> Option<Range<usize>> {
        let place = |piece: &TemplatePiece, at: usize, otherwise: usize| match piece.is_verbatim() {
            true => piece.source.start + at.saturating_sub(piece.text.start),
            false => otherwise,
        };
        let ending_after = |at| self.pieces.iter().find(|piece| at < piece.text.end);
        let Some(first) = ending_after(text.start) else {
            return self.pieces.last().map(|it| it.source.end..it.source.end);
        };
        let start = place(first, text.start, first.source.start);
        if text.is_empty() {
            return Some(start..start);
        }
        let last = ending_after(text.end - 1)?;
        Some(start..place(last, text.end, last.source.end)).filter(|it| it.start <= it.end)
    }

    /// The place in the text of a cursor in the host file, if it is within a literal.
    pub fn cursor(&self, offset: usize) -> Option<usize> {
        let mut pieces = self.pieces.iter().filter(|piece| !piece.is_opaque);
        pieces.find_map(|piece| match piece.is_verbatim() {
            true if (piece.source.start..=piece.source.end).contains(&offset) => {
                Some(piece.text.start + (offset - piece.source.start))
            }
            _ if piece.line_break.is_none() => None,
            _ if offset == piece.source.start => Some(piece.text.start),
            _ => (offset == piece.source.end).then_some(piece.text.end),
        })
    }
}

impl TemplatePiece {
    /// Whether text and source correspond byte for byte.
    pub fn is_verbatim(&self) -> bool {
        !self.is_opaque && self.text.len() == self.source.len()
    }
}

/// The character that exactly `count` digits after the first `skip` bytes stand for.
pub(crate) fn numeric_escape(
    text: &str,
    skip: usize,
    count: usize,
    radix: u32,
) -> Option<(usize, Escape)> {
    let code = u32::from_str_radix(text.get(skip..skip + count)?, radix).ok()?;
    Some((skip + count, Escape::Character(char::from_u32(code)?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_and_source_map_to_each_other() {
        let source = r#""é\nb" X "cd""#;
        let escape = |rest: &str| {
            rest.starts_with("\\n")
                .then_some((2, Escape::Character('\n')))
        };
        let mut template = Template::default();
        template.push_literal(source, 1..6, Some("\\n"), escape);
        template.push_unknown(8..9);
        template.push_literal(source, 11..13, Some("\\n"), escape);
        assert_eq!(template.text, "é\nb0cd");
        let written = |range| &source[template.written_at(range).unwrap()];
        assert_eq!(
            [written(0..3), written(4..5), written(6..7)],
            ["é\\n", "X", "d"]
        );
        let cursors = [0, 1, 4, 5, 8, 13].map(|offset| template.cursor(offset));
        assert_eq!(cursors, [None, Some(0), None, Some(3), None, Some(7)]);
    }
}
