//! The values of literals, and arithmetic on them.

use std::ops::Range;

use super::lexer::{Kind, Token, splice_length};
use crate::{Template, TemplatePiece};

/// Stands in the template for text that is not known.
const STAND_IN: &str = "?";
const MAX_INTEGER_LENGTH: usize = 96;

pub struct Integer {
    pub value: i64,
    pub bits: u32,
    pub is_signed: bool,
}

pub fn integer(text: &str) -> Option<Integer> {
    if text.len() > MAX_INTEGER_LENGTH {
        return None;
    }
    let text = text.to_ascii_lowercase().replace('\'', "");
    let (number, suffix) = text.split_at(text.trim_end_matches(['u', 'l', 'z']).len());
    let (digits, radix) = match number.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ if number.starts_with('0') => (number, 8),
        _ => (number, 10),
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    let is_unsigned = suffix.contains('u');
    let value_bits = if is_unsigned || radix != 10 { 32 } else { 31 };
    let is_long = suffix.contains(['l', 'z']) || value >> value_bits != 0;
    let bits = if is_long { 64 } else { 32 };
    Some(Integer {
        value: value as i64,
        bits,
        is_signed: !is_unsigned && value >> (bits - 1) == 0,
    })
}

/// How tightly a binary operator binds.
pub fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

/// None where the result overflows, or depends on whether the operands are signed.
pub fn apply(operator: &str, left: i64, right: i64) -> Option<i64> {
    match operator {
        "|" => Some(left | right),
        "^" => Some(left ^ right),
        "&" => Some(left & right),
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "==" => Some((left == right).into()),
        "!=" => Some((left != right).into()),
        _ if left < 0 || right < 0 => None,
        "<" => Some((left < right).into()),
        ">" => Some((left > right).into()),
        "<=" => Some((left <= right).into()),
        ">=" => Some((left >= right).into()),
        "<<" => left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?),
        ">>" => left.checked_shr(right.try_into().ok()?),
        "/" => left.checked_div(right),
        "%" => left.checked_rem(right),
        _ => None,
    }
}

/// What is between a literal's quotes, as a range of its text.
fn body(token: &Token) -> Range<usize> {
    let length = token.text.len();
    let after = |mark| token.text.find(mark).map_or(length, |index| index + 1);
    match token.kind {
        Kind::String => 1..length - 1,
        Kind::RawString => after('(')..token.text.rfind(')').unwrap_or(length),
        Kind::UnclosedString if token.text.starts_with('"') => 1..length,
        Kind::UnclosedString => after('(')..length,
        _ => 0..length,
    }
}

/// Where the text of adjacent literals is, without the outer quotes.
pub fn inner_range(first: &Token, last: &Token) -> Range<usize> {
    if first.is_expanded || last.is_expanded {
        return first.start..last.end.max(first.start);
    }
    first.start + body(first).start..last.start + body(last).end
}

/// Joins adjacent literals. Any other token among them is text that is not known.
pub fn join(tokens: &[Token]) -> Template {
    let mut template = Template::default();
    for token in tokens {
        if !token.is_string() {
            push(&mut template, STAND_IN, token.range(), true, None);
            continue;
        }
        let is_raw = token.kind == Kind::Stringified || !token.text.starts_with('"');
        let line_break = if is_raw { "\n" } else { "\\n" };
        let body = body(token);
        let mut at = token.start + body.start;
        let mut rest = token.text.get(body).unwrap_or_default();
        loop {
            let (text, length) = next_stretch(rest, is_raw);
            let mut buffer = [0; 4];
            let text = match text {
                Stretch::Plain => &rest[..length],
                Stretch::Character(character) => character.encode_utf8(&mut buffer),
                Stretch::Splice => "",
            };
            if token.is_expanded {
                push(&mut template, text, token.range(), false, None);
            } else if !text.is_empty() || template.pieces.is_empty() && length == 0 {
                // An empty template keeps a piece, so that a cursor can be placed in it.
                push(
                    &mut template,
                    text,
                    at..at + length,
                    false,
                    Some(line_break),
                );
            }
            at += length;
            rest = &rest[length..];
            if rest.is_empty() {
                break;
            }
        }
    }
    template
}

fn push(
    template: &mut Template,
    text: &str,
    source: Range<usize>,
    is_opaque: bool,
    line_break: Option<&'static str>,
) {
    let start = template.text.len();
    template.text.push_str(text);
    match template.pieces.last_mut() {
        Some(last) if last.source == source && last.is_opaque == is_opaque => {
            last.text.end = template.text.len();
        }
        _ => template.pieces.push(TemplatePiece {
            text: start..template.text.len(),
            source,
            is_opaque,
            line_break,
        }),
    }
}

enum Stretch {
    Plain,
    Character(char),
    Splice,
}

/// What the start of a literal's text means, and how long that start is.
fn next_stretch(text: &str, is_raw: bool) -> (Stretch, usize) {
    match text.find(if is_raw { '\r' } else { '\\' }) {
        None => (Stretch::Plain, text.len()),
        Some(0) if text.starts_with("\r\n") => (Stretch::Character('\n'), 2),
        Some(0) if is_raw => (Stretch::Character('\n'), 1),
        Some(0) => escape(text),
        Some(length) => (Stretch::Plain, length),
    }
}

fn escape(text: &str) -> (Stretch, usize) {
    if let Some(length) = splice_length(text.as_bytes()) {
        return (Stretch::Splice, length);
    }
    let Some(letter) = text[1..].chars().next() else {
        return (Stretch::Splice, 1);
    };
    let numeric = |start: usize, radix, most| {
        let digits = text[start..].chars().take(most);
        let end = start + digits.take_while(|digit| digit.is_digit(radix)).count();
        let code = u32::from_str_radix(&text[start..end], radix).ok();
        let character = code.and_then(char::from_u32);
        (
            Stretch::Character(character.unwrap_or(char::REPLACEMENT_CHARACTER)),
            end,
        )
    };
    let character = match letter {
        '0'..='7' => return numeric(1, 8, 3),
        'x' => return numeric(2, 16, usize::MAX),
        'u' => return numeric(2, 16, 4),
        'U' => return numeric(2, 16, 8),
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        'a' => '\x07',
        'b' => '\x08',
        'e' => '\x1b',
        'f' => '\x0c',
        'v' => '\x0b',
        other => other,
    };
    (Stretch::Character(character), 1 + letter.len_utf8())
}
