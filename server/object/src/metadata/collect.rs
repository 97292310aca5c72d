//! The text that llvm-mc hands to its YAML reader. It cuts the block into assembler statements
//! first, so comments go, and quotes follow the assembler's rules before YAML's.

use std::ops::Range;

use gcnls_diagnostics::Checked;
use gcnls_syntax::Span;

use super::INVALID_METADATA;

#[derive(Default)]
pub struct Collected {
    pub text: String,
    /// Where each piece starts in `text`, and in the line that it was taken from.
    pieces: Vec<(usize, usize)>,
    /// The first single-quoted string that a comment cuts short, up to that comment.
    pub cut_string: Option<Span>,
}

impl Collected {
    pub fn new(line: &str, body: Span) -> Checked<Collected> {
        let mut collected = Collected::default();
        let source = line.get(..body.end as usize).unwrap_or_default();
        collected.text.reserve(body.range().len() + 1);
        let mut at = body.start as usize;
        while at < source.len() {
            // A block comment is dropped only if it follows the indentation.
            loop {
                let blanks = at..skip(source, at, |it| matches!(it, ' ' | '\t' | '\0'));
                at = blanks.end;
                collected.push(source, blanks.clone());
                let indented = at;
                while !blanks.is_empty() && rest(source, at).starts_with("/*") {
                    at = comment_end(source, at)?;
                }
                if at == indented {
                    break;
                }
            }
            if at == source.len() {
                break;
            }
            let end = statement_end(source, at)?;
            if collected.cut_string.is_none() && !rest(source, end).starts_with(['\n', '\r']) {
                let quote = open_quote(source.get(at..end).unwrap_or_default());
                let span = |quote| Span::new((at + quote) as u32, end as u32 + 1);
                collected.cut_string = quote.map(span);
            }
            collected.push(source, at..end);
            collected.text.push('\n');
            at = skip(source, end, |it| !matches!(it, '\n' | '\r'));
            at += 1 + usize::from(rest(source, at).starts_with("\r\n"));
        }
        Ok(collected)
    }

    fn push(&mut self, source: &str, range: Range<usize>) {
        let piece = (self.text.len(), range.start);
        let follows = |last: &(usize, usize)| piece.0 - last.0 == piece.1 - last.1;
        if !self.pieces.last().is_some_and(follows) {
            self.pieces.push(piece);
        }
        self.text += source.get(range).unwrap_or_default();
    }

    pub fn insert(&mut self, at: usize, text: &str) {
        if !self.text.is_char_boundary(at) {
            return;
        }
        let resumed = (at + text.len(), self.place(at));
        let later = self.pieces.partition_point(|piece| piece.0 <= at);
        for piece in self.pieces.iter_mut().skip(later) {
            piece.0 += text.len();
        }
        self.pieces.insert(later, resumed);
        self.text.insert_str(at, text);
    }

    pub fn is_inserted(&self, at: usize) -> bool {
        self.place(at) == self.place(at + 1)
    }

    fn place(&self, at: usize) -> usize {
        let later = self.pieces.partition_point(|piece| piece.0 <= at);
        let Some((start, place)) = later.checked_sub(1).and_then(|it| self.pieces.get(it)) else {
            return 0;
        };
        let next = self.pieces.get(later).map_or(usize::MAX, |next| next.1);
        (place + (at - start)).min(next)
    }

    /// The word at `at`, or the last one if the line ends there.
    pub fn word(&self, at: usize) -> Span {
        let rest = rest(&self.text, at);
        let ends = |it: char| it.is_whitespace() || ":,[]{}".contains(it);
        let range = match rest.chars().next().filter(|it| !it.is_whitespace()) {
            Some(first) if ends(first) => at..at + 1,
            Some(_) => at..at + rest.find(ends).unwrap_or(rest.len()),
            None => {
                let before = self.text.get(..at).unwrap_or_default().trim_end();
                before
                    .trim_end_matches(|it: char| !it.is_whitespace())
                    .len()..before.len()
            }
        };
        self.span(range)
    }

    /// Where a part of `text` stands in the line.
    pub fn span(&self, range: Range<usize>) -> Span {
        let start = self.place(range.start);
        // Inserted text stands for the whole character that follows it.
        let is_end = |end: &usize| self.text.is_char_boundary(*end) && !self.is_inserted(end - 1);
        let end = match range.is_empty() {
            true => start,
            false => {
                self.place(
                    (range.end..=self.text.len())
                        .find(is_end)
                        .unwrap_or(range.end)
                        - 1,
                ) + 1
            }
        };
        Span::new(start as u32, end as u32)
    }
}

fn rest(source: &str, at: usize) -> &str {
    source.get(at..).unwrap_or_default()
}

fn skip(source: &str, at: usize, over: impl Fn(char) -> bool) -> usize {
    source.len() - rest(source, at).trim_start_matches(over).len()
}

fn open_quote(statement: &str) -> Option<usize> {
    let (before, after) = statement.split_once('\'')?;
    let starts_value =
        before.trim_end().ends_with([':', '-', '[', ',']) && !before.contains(['"', '#']);
    (starts_value && after.matches('\'').count() % 2 == 0).then_some(before.len())
}

fn hides_end<T>(at: usize, what: &str, help: &str) -> Checked<T> {
    let span = Span::new(at as u32, at as u32 + 1);
    let message = format!("{what} hides the end of the block from the assembler");
    Err(Box::new(INVALID_METADATA.at(span, message).help(help)))
}

fn comment_end(source: &str, at: usize) -> Checked<usize> {
    match rest(source, at + 2).find("*/") {
        Some(length) => Ok(at + length + 4),
        None => hides_end(at, "this comment", "close it with `*/`"),
    }
}

/// Where the line break or the comment that ends a statement is.
fn statement_end(source: &str, start: usize) -> Checked<usize> {
    let bytes = source.as_bytes();
    let (mut at, mut quote) = (start, start);
    loop {
        at = match bytes.get(at..).unwrap_or_default() {
            [b'\n' | b'\r' | b';', ..] | [b'/', b'/', ..] => return Ok(at),
            [b'#', ..] if at == start => return Ok(at),
            [b'/', b'*', ..] => comment_end(source, at)?,
            [b'"', ..] => string_end(bytes, at)?,
            // Read as a character constant, whatever the characters are.
            [b'\'', after @ ..] => {
                quote = at;
                at + 3 + usize::from(after.first() == Some(&b'\\'))
            }
            [_, ..] => at + 1,
            [] => {
                let help = "it takes the two characters after a `'` with it, even a line break; \
                    use double quotes, or put a line `...` after this one";
                return hides_end(quote, "this quote", help);
            }
        };
    }
}

fn string_end(bytes: &[u8], start: usize) -> Checked<usize> {
    let mut at = start + 1;
    loop {
        at += match bytes.get(at) {
            Some(b'"') => return Ok(at + 1),
            Some(b'\\') => 2,
            Some(_) => 1,
            None => {
                let help = "it is never closed; double quotes must pair up, even after `#`";
                return hides_end(start, "this quote", help);
            }
        };
    }
}
