//! Tokens, cut as llvm-mc cuts them.

use logos::{Lexer, Logos};

use crate::{Label, Name, Span};

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// The kind of the next token, which spares the grammar any backtracking.
    pub next: Kind,
    pub text: &'a str,
    pub span: Span,
    /// An integer's value, a float's bits or a register's number.
    pub value: u64,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x00]+")]
pub enum Kind {
    /// A line break, or the end of the text.
    #[regex(r"\r\n|\r|\n")]
    End,
    #[token(";", rest_of_line)]
    #[token("//", rest_of_line)]
    Comment,
    #[token("/*", rest_of_comment)]
    BlockComment,

    #[regex(r"[A-Za-z_.][A-Za-z0-9_.$@?]*", priority = 1)]
    #[regex(r"\$[A-Za-z0-9_.][A-Za-z0-9_.$@?]*")]
    Word,
    #[regex(r"(v|s|a|acc|ttmp)[0-9]+(\.[lh])?", priority = 5)]
    Register,
    /// The start of a register, if `[` follows.
    #[regex(r"v|s|a|acc|ttmp", priority = 5)]
    RegisterPrefix,
    #[regex(r"(exec|vcc|flat_scratch|xnack_mask|tba|tma)(_lo|_hi)?", priority = 5)]
    #[regex(r"m0|null|pc|src_flat_scratch_base_(lo|hi)", priority = 5)]
    #[regex(r"(src_)?(shared|private)_(base|limit)", priority = 5)]
    #[regex(
        r"(src_)?(pops_exiting_wave_id|lds_direct|vccz|execz|scc)",
        priority = 5
    )]
    SpecialRegister,
    /// The value in `dim:2D_ARRAY`.
    #[regex(r"[0-9]+D[A-Za-z0-9_]*")]
    Dimension,

    #[regex(r"([0-9]+|0[xX][0-9a-fA-F]*|0[bB][01]+)[uU]?[lL]?[lL]?")]
    #[regex(r"'([^\\\r\n]|\\[^\r\n])'")]
    Integer,
    #[regex(r"((0|[1-9][0-9]*)\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]*)?", priority = 5)]
    #[regex(r"[1-9][0-9]*[eE][+-]?[0-9]*")]
    #[regex(r"0[xX]([0-9a-fA-F]+\.?[0-9a-fA-F]*|\.[0-9a-fA-F]+)[pP][+-]?[0-9]+")]
    Float,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)]
    String,

    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token("::")]
    DoubleColon,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("=")]
    Assign,
    #[token("@")]
    At,
    #[token("#")]
    Hash,
    #[token("~")]
    Tilde,
    #[token("!")]
    Bang,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
    #[token("<<")]
    ShiftLeft,
    #[token(">>")]
    ShiftRight,
    #[token("&")]
    Ampersand,
    #[token("|")]
    Bar,
    #[token("^")]
    Caret,
    #[token("&&")]
    DoubleAmpersand,
    #[token("||")]
    DoubleBar,
    #[token("==")]
    Equal,
    #[token("!=")]
    #[token("<>")]
    NotEqual,
    #[token("<")]
    Less,
    #[token("<=")]
    LessOrEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterOrEqual,

    /// `v[base+1:base+2]`, from the short cut. Its value holds the first number, and from bit 16 the last.
    KnownRegister,
    /// An integer of 65 to 128 bits.
    WideInteger,
    /// Text that can be part of no statement.
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*\\?"#)]
    Invalid,
}

/// Whether it can be part of the name of a symbol or a parameter.
pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '$')
}

/// Tabs count as printable.
pub fn is_printable_ascii(text: &str) -> bool {
    // Without an early end, this is done many bytes at a time.
    let is_plain = |all: bool, byte: u8| all & ((b' '..=b'~').contains(&byte) | (byte == b'\t'));
    text.bytes().fold(true, is_plain)
}

pub fn rest_of_line(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder().as_bytes();
    lexer.bump(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
}

fn rest_of_comment(lexer: &mut Lexer<Kind>) -> bool {
    let rest = lexer.remainder();
    let end = rest.find("*/");
    lexer.bump(end.map_or(rest.len(), |end| end + 2));
    end.is_some()
}

impl Kind {
    /// Registers count: within an expression their names are ordinary symbols.
    pub fn is_word(self) -> bool {
        use Kind::*;
        matches!(self, Word | Register | RegisterPrefix | SpecialRegister)
    }

    pub fn is_name(self) -> bool {
        self.is_word() || self == Kind::String
    }

    pub fn is_operator(self) -> bool {
        (Kind::Tilde as u8..=Kind::GreaterOrEqual as u8).contains(&(self as u8))
    }
}

impl<'a> Token<'a> {
    /// `after` is the text that follows the token.
    #[inline]
    pub fn new(kind: Kind, text: &'a str, span: Span, after: &str) -> Token<'a> {
        let digits = match kind {
            Kind::Integer => short_decimal(text.as_bytes()),
            Kind::Register => text.as_bytes().get(1..).and_then(short_decimal),
            _ => None,
        };
        let (kind, value) = match kind {
            _ if digits.is_some() => (kind, digits.unwrap_or_default()),
            Kind::Integer => match integer(text).map(u64::try_from) {
                Some(Ok(value)) => (kind, value),
                Some(Err(_)) => (Kind::WideInteger, 0),
                None => (Kind::Invalid, 0),
            },
            // llvm-mc takes the sign in `1.5+2` for a malformed exponent.
            Kind::Float
                if after.starts_with(['+', '-']) && !text.contains(['e', 'E', 'p', 'P']) =>
            {
                (Kind::Invalid, 0)
            }
            Kind::Float => float(text).map_or((Kind::Invalid, 0), |x| (kind, x.to_bits())),
            Kind::Register => match text
                .trim_matches(|c: char| !c.is_ascii_digit())
                .parse::<u32>()
            {
                Ok(number) => (kind, number.into()),
                Err(_) => (Kind::Word, 0),
            },
            _ => (kind, 0),
        };
        Token {
            kind,
            next: Kind::End,
            text,
            span,
            value,
        }
    }

    pub fn label(&self) -> Option<Label<'a>> {
        let is_number = self.kind == Kind::Integer;
        (self.next == Kind::Colon && (is_number || self.kind.is_name())).then(|| Label {
            name: self.name(),
            number: is_number.then_some(self.value),
        })
    }

    /// The word, or what a string holds between its quotes.
    pub fn name(&self) -> Name<'a> {
        let text = match self.kind {
            Kind::String => self.text.get(1..self.text.len() - 1).unwrap_or_default(),
            _ => self.text,
        };
        Name {
            text,
            span: self.span,
        }
    }
}

/// The common case of `integer`.
pub fn short_decimal(digits: &[u8]) -> Option<u64> {
    let add = |value: u64, digit: &u8| {
        digit
            .is_ascii_digit()
            .then(|| 10 * value + u64::from(digit - b'0'))
    };
    let is_decimal = matches!(digits, [_] | [b'1'..=b'9', ..]) && digits.len() < 10;
    is_decimal.then(|| digits.iter().try_fold(0, add))?
}

pub fn integer(text: &str) -> Option<u128> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let (radix, prefix) = match *digits.as_bytes() {
        [b'\'', b'\\', escaped, b'\''] => {
            return Some(match escaped {
                b'b' => 8,
                b'f' => 12,
                b'n' => 10,
                b'r' => 13,
                b't' => 9,
                other => other.into(),
            });
        }
        [b'\'', character, b'\''] => return Some(character.into()),
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    u128::from_str_radix(digits.get(prefix..)?, radix).ok()
}

fn float(text: &str) -> Option<f64> {
    match text.get(..2) {
        Some("0x" | "0X") => hex_float(text.get(2..)?),
        // An exponent with no digits counts as none.
        _ => text.trim_end_matches(['e', 'E', '+', '-']).parse().ok(),
    }
}

fn hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let fraction = digits.split_once('.').map_or(0, |(_, after)| after.len());
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction as i64;
    let mut mantissa = 0u64;
    for digit in digits.chars().filter_map(|c| c.to_digit(16)) {
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | u64::from(digit);
        } else {
            // Digits past the precision can still break a tie in rounding.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    // In two steps, because the power alone may be out of range where the product is not.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}
