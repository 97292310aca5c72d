//! Preprocessing tokens. A literal that is not closed ends with its line.

use std::ops::Range;

/// Each search for the end of an unclosed raw string reads the rest of the file.
const MAX_UNCLOSED_RAW_STRINGS: u8 = 8;
const MAX_RAW_DELIMITER: usize = 16;
const MAX_CHARACTER_LITERAL: usize = 12;
/// Code pasted from a web page has it, and clang takes it for a space.
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Character,
    String,
    RawString,
    UnclosedString,
    Punctuation,
    /// Part of the string that `#` makes of a macro's argument.
    Stringified,
    /// Stands for any tokens: an `#include`, or a macro whose definition is not known.
    Opaque,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Where it was written or, if `is_expanded`, where the macro was used.
    pub start: usize,
    pub end: usize,
    /// The arm of a conditional that it stands in.
    pub arm: u32,
    pub kind: Kind,
    pub starts_line: bool,
    pub follows_space: bool,
    pub is_expanded: bool,
}

impl<'a> Token<'a> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn is_string(&self) -> bool {
        matches!(
            self.kind,
            Kind::String | Kind::RawString | Kind::UnclosedString | Kind::Stringified
        )
    }

    /// Its text as syntax: what was stringified is no longer a bracket or a name.
    pub fn syntax(&self) -> &'a str {
        match self.kind {
            Kind::Stringified | Kind::Opaque => "\"",
            _ => self.text,
        }
    }
}

/// The syntax of a token, or nothing past the end.
pub fn text_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", Token::syntax)
}

pub fn word_at<'a>(tokens: &[Token<'a>], index: usize) -> Option<&'a str> {
    let token = tokens.get(index)?;
    (token.kind == Kind::Word).then_some(token.text)
}

/// The index of the bracket that closes the one at `open`, if it is within `limit` tokens.
pub fn closing(tokens: &[Token], open: usize, limit: usize) -> Option<usize> {
    let mut depth = 0usize;
    for (index, token) in tokens.iter().enumerate().skip(open).take(limit) {
        match token.syntax() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            return (index > open).then_some(index);
        }
    }
    None
}

/// The length of the backslash and line break at the start of `bytes`.
pub fn splice_length(bytes: &[u8]) -> Option<usize> {
    let rest = bytes.strip_prefix(b"\\")?;
    let blanks = rest
        .iter()
        .take_while(|b| matches!(b, b' ' | b'\t'))
        .count();
    match rest.get(blanks..)? {
        [b'\r', b'\n', ..] => Some(blanks + 3),
        [b'\n' | b'\r', ..] => Some(blanks + 2),
        _ => None,
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

pub struct Lexer<'a> {
    source: &'a str,
    at: usize,
    starts_line: bool,
    unclosed_raw_strings: u8,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Self {
        Lexer {
            source,
            at: source.len() - source.trim_start_matches('\u{feff}').len(),
            starts_line: true,
            unclosed_raw_strings: 0,
        }
    }

    fn rest(&self) -> &'a [u8] {
        self.source.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| test(byte)).count();
    }

    fn is_in_word(&self) -> bool {
        let rest = self.rest();
        rest.first().is_some_and(|&byte| is_word_byte(byte)) && !rest.starts_with(NO_BREAK_SPACE)
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.rest() {
                [b' ' | b'\t' | 0x0b | 0x0c, ..] => self.at += 1,
                rest if rest.starts_with(NO_BREAK_SPACE) => self.at += NO_BREAK_SPACE.len(),
                [b'\n' | b'\r', ..] => {
                    self.starts_line = true;
                    self.at += 1;
                }
                [b'/', b'/', ..] => self.skip_line(),
                [b'/', b'*', ..] => {
                    let body = self.source.get(self.at + 2..).unwrap_or_default();
                    self.at += 2 + body.find("*/").map_or(body.len(), |end| end + 2);
                }
                rest => match splice_length(rest) {
                    Some(length) => self.at += length,
                    None => return,
                },
            }
        }
    }

    fn skip_line(&mut self) {
        loop {
            self.skip_while(|byte| !matches!(byte, b'\n' | b'\r' | b'\\'));
            if !self.rest().starts_with(b"\\") {
                return;
            }
            self.at += splice_length(self.rest()).unwrap_or(1);
        }
    }

    fn string(&mut self) -> Kind {
        self.at += 1;
        loop {
            self.skip_while(|byte| !matches!(byte, b'"' | b'\n' | b'\r' | b'\\'));
            match self.rest() {
                [b'"', ..] => {
                    self.at += 1;
                    return Kind::String;
                }
                [b'\\', b'"' | b'\\', ..] => self.at += 2,
                rest @ [b'\\', ..] => self.at += splice_length(rest).unwrap_or(1),
                _ => return Kind::UnclosedString,
            }
        }
    }

    fn raw_string(&mut self) -> Kind {
        let rest = self.source.get(self.at + 1..).unwrap_or_default();
        let mut head = rest.bytes().take(MAX_RAW_DELIMITER + 1);
        if self.unclosed_raw_strings < MAX_UNCLOSED_RAW_STRINGS
            && let Some(length) = head.position(|byte| matches!(byte, b'(' | b'"' | b'\n'))
            && let Some((delimiter, body)) = rest.split_at_checked(length)
            && body.starts_with('(')
        {
            if let Some(end) = body.find(&format!("){delimiter}\"")) {
                self.at += end + 2 * length + 3;
                return Kind::RawString;
            }
            self.unclosed_raw_strings += 1;
        }
        self.skip_line();
        Kind::UnclosedString
    }

    /// An apostrophe in prose, as under `#if 0`, is punctuation.
    fn character(&mut self) -> Kind {
        let mut length = 1;
        while length < MAX_CHARACTER_LITERAL {
            match self.rest().get(length) {
                Some(b'\'') => {
                    self.at += length + 1;
                    return Kind::Character;
                }
                Some(b'\\') => length += 2,
                Some(b'\n' | b'\r') | None => break,
                Some(_) => length += 1,
            }
        }
        self.at += 1;
        Kind::Punctuation
    }

    fn number(&mut self) -> Kind {
        loop {
            match self.rest() {
                [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => self.at += 2,
                [b'\'', next, ..] if next.is_ascii_alphanumeric() => self.at += 2,
                [byte, ..] if self.is_in_word() || *byte == b'.' => self.at += 1,
                _ => return Kind::Number,
            }
        }
    }

    fn word(&mut self) -> Kind {
        let start = self.at;
        while self.is_in_word() {
            self.at += 1;
        }
        match self.source.get(start..self.at) {
            Some("R" | "LR" | "uR" | "UR" | "u8R") if self.rest().starts_with(b"\"") => {
                self.raw_string()
            }
            _ => Kind::Word,
        }
    }

    fn punctuation(&mut self) -> Kind {
        self.at += match self.rest() {
            [b'.', b'.', b'.', ..] => 3,
            [
                first @ (b':' | b'#' | b'&' | b'|' | b'<' | b'>' | b'+' | b'-'),
                second,
                ..,
            ] if first == second => 2,
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'-', b'>', ..] => 2,
            _ => 1,
        };
        Kind::Punctuation
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let previous_end = self.at;
        self.skip_blanks();
        let start = self.at;
        let kind = match self.rest() {
            [] => return None,
            [b'"', ..] => self.string(),
            [b'\'', ..] => self.character(),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [byte, ..] if is_word_byte(*byte) => self.word(),
            _ => self.punctuation(),
        };
        Some(Token {
            text: self.source.get(start..self.at)?,
            start,
            end: self.at,
            arm: 0,
            kind,
            starts_line: std::mem::take(&mut self.starts_line),
            follows_space: start > previous_end,
            is_expanded: false,
        })
    }
}
