//! A short cut through the lexer, for short lines of words, decimal numbers and common signs.
//!
//! It gives up at anything else. It also works out the sums in `v[base+2:base+3]` as it reads them, since
//! their trees would take a fifth of a generated kernel's time. Property tests hold it to the lexer.

use logos::Logos;

use crate::Span;
use crate::token::{Kind, Token, short_decimal};

/// With no more, a line cannot pass a limit.
const MAX_TOKENS: usize = crate::lexer::MAX_NESTING;
const MAX_TERMS: usize = 4;

static IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'@' | b'?');
        byte += 1;
    }
    table
};

/// Gives the value of the symbol at a place in the line, if that is a number.
type ValueOf<'v> = &'v mut dyn FnMut(Span) -> Option<i64>;

/// `code` has no comment and no line break.
pub fn tokens<'a>(code: &'a str, tokens: &mut Vec<Token<'a>>, value_of: ValueOf) -> Option<()> {
    tokens.clear();
    let (bytes, mut at) = (code.trim_ascii_end().as_bytes(), 0);
    while let Some(&first) = bytes.get(at) {
        let start = at;
        at += 1;
        let sign = match first {
            b' ' | b'\t' => continue,
            b',' => Some(Kind::Comma),
            b':' if bytes.get(at) != Some(&b':') => Some(Kind::Colon),
            b'[' => Some(Kind::OpenBracket),
            b']' => Some(Kind::CloseBracket),
            b'(' => Some(Kind::OpenParen),
            b')' => Some(Kind::CloseParen),
            b'+' => Some(Kind::Plus),
            b'-' => Some(Kind::Minus),
            b'*' => Some(Kind::Star),
            _ if first.is_ascii_alphanumeric() => None,
            _ => return None,
        };
        if sign.is_none() {
            at = end_of_word(bytes, at);
        }
        let text = code.get(start..at)?;
        let kind = sign.or_else(|| kind_of_word(text))?;
        let mut token = Token::new(kind, text, Span::new(start as u32, at as u32), "");
        if kind == Kind::RegisterPrefix
            && let Some((first, last, end)) = known_range(code, at, value_of)
        {
            (token.kind, token.span.end, at) = (Kind::KnownRegister, end as u32, end);
            token.text = code.get(start..end)?;
            token.value = u64::from(first) | u64::from(last) << 16;
        }
        if let Some(last) = tokens.last_mut() {
            last.next = token.kind;
        }
        tokens.push(token);
    }
    let has_only_blanks = code.get(at..)?.bytes().all(|it| matches!(it, b' ' | b'\t'));
    (tokens.len() <= MAX_TOKENS && has_only_blanks).then_some(())
}

/// How many of the lexer's tokens one stands for.
pub fn lexed_count(token: &Token) -> usize {
    match token.kind {
        Kind::KnownRegister => 4 + 2 * token.text.matches(['+', ':']).count(),
        _ => 1,
    }
}

#[inline]
fn end_of_word(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at).is_some_and(|it| IS_IN_WORD[usize::from(*it)]) {
        at += 1;
    }
    at
}

/// The numbers of `[first]` or `[first:last]`, and where that ends.
fn known_range(code: &str, at: usize, value_of: ValueOf) -> Option<(u16, u16, usize)> {
    let is_at = |at: usize, sign| code.as_bytes().get(at) == Some(&sign);
    if !is_at(at, b'[') {
        return None;
    }
    let (first, at) = sum(code, at + 1, value_of)?;
    let (last, at) = match is_at(at, b':') {
        true => sum(code, at + 1, value_of)?,
        false => (first, at),
    };
    is_at(at, b']').then_some((first, last, at + 1))
}

/// Of numbers and names with `+` between them, and where they end.
fn sum(code: &str, mut at: usize, value_of: ValueOf) -> Option<(u16, usize)> {
    let mut total = 0i64;
    for _ in 0..MAX_TERMS {
        let end = end_of_word(code.as_bytes(), at);
        let (word, span) = (code.get(at..end)?, Span::new(at as u32, end as u32));
        total = total.checked_add(match kind_of_word(word)? {
            Kind::Word if !word.contains('@') => value_of(span)?,
            _ => short_decimal(word.as_bytes())? as i64,
        })?;
        if code.as_bytes().get(end) != Some(&b'+') {
            return Some((total.try_into().ok()?, end));
        }
        at = end + 1;
    }
    None
}

#[inline]
fn kind_of_word(word: &str) -> Option<Kind> {
    let are_digits = |bytes: &[u8]| bytes.iter().all(u8::is_ascii_digit);
    match word.as_bytes() {
        digits @ [b'0'..=b'9', ..] if are_digits(digits) => Some(Kind::Integer),
        [b'v' | b's' | b'a'] => Some(Kind::RegisterPrefix),
        [b'v' | b's' | b'a', digits @ ..] if are_digits(digits) => Some(Kind::Register),
        // No register and no number starts so.
        [b'v' | b's', b'_' | b'g', ..] | [b'b' | b'd' | b'g' | b'o' | b'A'..=b'Z', ..] => {
            Some(Kind::Word)
        }
        _ => {
            let mut lexer = Kind::lexer(word);
            let kind = lexer
                .next()?
                .ok()
                .filter(|_| lexer.remainder().is_empty())?;
            // A sign after it may be part of it.
            (kind != Kind::Float).then_some(kind)
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::lexer::Lexer;

    #[test]
    fn the_tokens_are_the_lexers() {
        let pieces = "v s a acc ttmp v1 s_nop vgpr vcc _lo exec m0 off B 0 7 09 0x1f 1e 1. 2D b f .l \
            v[B+1:7] s[ 4294967296 @ $ ? , : [ ] ( ) + - * | = \t \u{c} é";
        let pieces: Vec<_> = pieces.split(' ').chain([" "; 8]).collect();
        let (mut rng, mut read) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let pick = |_| pieces[rng.usize(..pieces.len())];
            let code: String = (0..6).map(pick).collect();
            let (mut quick, mut lexed) = (Vec::new(), Vec::new());
            if super::tokens(&code, &mut quick, &mut |_| Some(1)).is_none() {
                continue;
            }
            Lexer::new(&code).next_line(&mut lexed);
            assert_eq!(
                quick.iter().map(super::lexed_count).sum::<usize>(),
                lexed.len(),
                "{code}"
            );
            if quick.len() == lexed.len() {
                assert_eq!(format!("{quick:?}"), format!("{lexed:?}"), "{code}");
                read += 1;
            }
        }
        assert!(read > 4000, "{read}");
    }
}
