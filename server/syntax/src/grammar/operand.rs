//! Operands and modifiers.

use chumsky::prelude::*;

use super::expr::{FUNCTIONS, required};
use super::{Input, Rule, closing, comma, extent, kind, missing, sound, token};
use crate::error::Expected;
use crate::token::{Kind, Token};
use crate::{
    Expr, ExprKind, Half, Operand, OperandKind, Register, RegisterIndex, RegisterPrefix, Span,
};

/// Calls that wrap a source operand. The others take numbers and words.
pub const WRAPPERS: [&str; 5] = ["abs", "lit", "lit64", "neg", "sext"];

pub fn operands<'t, 'a: 't>(
    expr: impl Rule<'t, 'a, Expr<'a>>,
    primary: impl Rule<'t, 'a, Expr<'a>>,
) -> impl Rule<'t, 'a, Vec<Operand<'a>>> {
    let source = source(expr.clone(), primary);
    let value = spanned(expr.clone().map(OperandKind::Expr));
    let item = choice((
        spanned(register(expr.clone())),
        spanned(named(expr.clone())),
        spanned(fields(value)),
        spanned(kind(Kind::DoubleColon).to(OperandKind::DoubleColon)),
        source,
    ))
    .then(comma())
    .map(|(operand, comma)| Operand { comma, ..operand });

    // Whether `&` and `|` join depends on the operand before them, which `repeated` cannot see.
    custom(move |input: &mut Input<'t, 'a, '_>| {
        let mut operands: Vec<Operand> = Vec::with_capacity(4);
        while let Some(next) = input.peek_ref()
            && input.state().is_none()
        {
            if matches!(next.kind, Kind::Ampersand | Kind::Bar)
                && operands.last().is_some_and(takes_joiner)
            {
                input.skip();
                let joiner = if next.kind == Kind::Bar { '|' } else { '&' };
                operands.push(operand(OperandKind::Joiner(joiner), next.span));
                continue;
            }
            let before = input.save();
            match input.parse(&item) {
                Ok(operand) => operands.push(operand),
                Err(_) => {
                    input.rewind(before);
                    break;
                }
            }
        }
        Ok(operands)
    })
}

pub fn takes_joiner(operand: &Operand) -> bool {
    !operand.comma
        && matches!(&operand.kind, OperandKind::Call(name, _) if !WRAPPERS.contains(&name.text))
}

/// What may stand where a register may.
fn source<'t, 'a: 't>(
    expr: impl Rule<'t, 'a, Expr<'a>>,
    primary: impl Rule<'t, 'a, Expr<'a>>,
) -> impl Rule<'t, 'a, Operand<'a>> {
    recursive(|source| {
        let inner = sound().ignore_then(source).or(hole(Expected::Operand));
        let wrapper = call(
            token(|t| is_call(t) && WRAPPERS.contains(&t.text)),
            inner.clone(),
        );
        let argument = kind(Kind::String)
            .map(|t| OperandKind::String(t.name().text))
            .or(expr.clone().map(OperandKind::Expr));
        let plain = choice((
            register(expr.clone()),
            float(),
            wrapper,
            call(token(is_call), spanned(argument).or(hole(Expected::Value))),
            list(inner),
        ))
        .boxed();

        let barred = choice((
            negation()
                .rewind()
                .ignore_then(hole(Expected::UnsignedRegister)),
            spanned(plain.clone().or(primary.map(OperandKind::Expr))),
            hole(Expected::Operand),
        ));
        let bars = kind(Kind::Bar)
            .ignore_then(barred)
            .then_ignore(closing(Kind::Bar, Expected::Closer("|")))
            .map(|inner| OperandKind::Bars(Box::new(inner)));
        let unsigned = choice((plain, bars, expr.map(OperandKind::Expr))).boxed();

        let negated = negation()
            .ignore_then(spanned(unsigned.clone()))
            .map(|inner| OperandKind::Negate(Box::new(inner)));
        spanned(negated.or(unsigned))
    })
}

/// A minus that is a source modifier, and no part of a number.
fn negation<'t, 'a: 't>() -> impl Rule<'t, 'a, ()> {
    let register = || token(|t| starts_register(t) || t.kind == Kind::SpecialRegister);
    let negatable = choice((
        register(),
        kind(Kind::OpenBracket).ignore_then(register()),
        token(|t| t.kind == Kind::Bar || (t.text == "abs" && t.next == Kind::OpenParen)),
    ));
    kind(Kind::Minus).then(negatable.rewind()).ignored()
}

pub fn starts_register(token: &Token) -> bool {
    matches!(token.kind, Kind::Register | Kind::KnownRegister)
        || (token.kind == Kind::RegisterPrefix && token.next == Kind::OpenBracket)
}

fn register<'t, 'a: 't>(expr: impl Rule<'t, 'a, Expr<'a>>) -> impl Rule<'t, 'a, OperandKind<'a>> {
    let numbered = kind(Kind::Register).map(|t| {
        let index = RegisterIndex::Number(t.value as u32);
        OperandKind::Register(Register {
            prefix: prefix(t),
            index,
            half: half(t),
        })
    });
    let bound = required(expr).map(Box::new);
    let range = token(starts_register)
        .then_ignore(kind(Kind::OpenBracket))
        .then(bound.clone())
        .then(kind(Kind::Colon).ignore_then(bound).or_not())
        .then_ignore(closing(Kind::CloseBracket, Expected::Closer("]")))
        .then(token(|t| matches!(t.text, ".l" | ".h")).or_not())
        .map(|(((name, first), last), suffix)| {
            let index = RegisterIndex::Range(first, last);
            OperandKind::Register(Register {
                prefix: prefix(name),
                index,
                half: suffix.and_then(half),
            })
        });
    let special = kind(Kind::SpecialRegister).map(|t| OperandKind::SpecialRegister(t.text));
    choice((numbered, range, special))
}

pub fn prefix(register: &Token) -> RegisterPrefix {
    match register.text.as_bytes().first() {
        Some(b'v') => RegisterPrefix::V,
        Some(b's') => RegisterPrefix::S,
        Some(b'a') => RegisterPrefix::A,
        _ => RegisterPrefix::Ttmp,
    }
}

pub fn half(register: &Token) -> Option<Half> {
    match register.text.as_bytes().last() {
        Some(b'l') => Some(Half::Low),
        Some(b'h') => Some(Half::High),
        _ => None,
    }
}

fn float<'t, 'a: 't>() -> impl Rule<'t, 'a, OperandKind<'a>> {
    kind(Kind::Minus)
        .or_not()
        .then(kind(Kind::Float))
        .map(|(minus, float)| {
            let value = f64::from_bits(float.value);
            OperandKind::Float(if minus.is_some() { -value } else { value })
        })
}

fn named<'t, 'a: 't>(expr: impl Rule<'t, 'a, Expr<'a>>) -> impl Rule<'t, 'a, OperandKind<'a>> {
    let number = spanned(expr.map(OperandKind::Expr)).or(hole(Expected::Value));
    let argument =
        spanned(kind(Kind::String).map(|t| OperandKind::String(t.name().text))).or(number.clone());
    let value = spanned(list(number.clone()).or(call(token(is_call), argument))).or(number);
    let word = kind(Kind::Dimension).map(|t| {
        operand(
            OperandKind::Expr(Expr {
                kind: ExprKind::Symbol(t.text),
                span: t.span,
            }),
            t.span,
        )
    });
    field(word.or(value))
}

fn field<'t, 'a: 't>(value: impl Rule<'t, 'a, Operand<'a>>) -> impl Rule<'t, 'a, OperandKind<'a>> {
    token(|t| t.next == Kind::Colon && t.kind.is_word())
        .then_ignore(kind(Kind::Colon))
        .then(value)
        .map(|(name, value)| OperandKind::Named(name.name(), Box::new(value)))
}

fn fields<'t, 'a: 't>(value: impl Rule<'t, 'a, Operand<'a>>) -> impl Rule<'t, 'a, OperandKind<'a>> {
    let field = spanned(field(value.or(hole(Expected::Value)))).or(hole(Expected::Field));
    let none = kind(Kind::CloseBrace).map(|_| Vec::new());
    kind(Kind::OpenBrace)
        .ignore_then(none.or(items(field, Kind::CloseBrace, "}")))
        .map(OperandKind::Fields)
}

fn list<'t, 'a: 't>(item: impl Rule<'t, 'a, Operand<'a>>) -> impl Rule<'t, 'a, OperandKind<'a>> {
    kind(Kind::OpenBracket)
        .ignore_then(items(item, Kind::CloseBracket, "]"))
        .map(OperandKind::List)
}

pub fn is_call(token: &Token) -> bool {
    token.next == Kind::OpenParen && token.kind == Kind::Word && !FUNCTIONS.contains(&token.text)
}

fn call<'t, 'a: 't>(
    name: impl Rule<'t, 'a, &'t Token<'a>>,
    argument: impl Rule<'t, 'a, Operand<'a>>,
) -> impl Rule<'t, 'a, OperandKind<'a>> {
    let none = kind(Kind::CloseParen).map(|_| Vec::new());
    name.then_ignore(kind(Kind::OpenParen))
        .then(none.or(items(argument, Kind::CloseParen, ")")))
        .map(|(name, arguments)| OperandKind::Call(name.name(), arguments))
}

/// One item or more, with commas between them, and the closing bracket.
fn items<'t, 'a: 't>(
    item: impl Rule<'t, 'a, Operand<'a>>,
    closer: Kind,
    text: &'static str,
) -> impl Rule<'t, 'a, Vec<Operand<'a>>> {
    custom(move |input: &mut Input<'t, 'a, '_>| {
        let mut items = Vec::new();
        loop {
            let item = input.parse(&item)?;
            let comma = input.parse(comma())?;
            items.push(Operand { comma, ..item });
            if !comma {
                return Ok(items);
            }
        }
    })
    .then_ignore(closing(closer, Expected::CommaOr(text)))
}

fn hole<'t, 'a: 't>(expected: Expected) -> impl Rule<'t, 'a, Operand<'a>> {
    missing(expected).map(|span| operand(OperandKind::Error, span))
}

fn spanned<'t, 'a: 't>(kind: impl Rule<'t, 'a, OperandKind<'a>>) -> impl Rule<'t, 'a, Operand<'a>> {
    kind.map_with(|kind, e| operand(kind, extent(e.slice())))
}

pub fn operand(kind: OperandKind, span: Span) -> Operand {
    Operand {
        kind,
        span,
        comma: false,
    }
}
