//! Expressions, with llvm-mc's precedence, which is not C's.

use chumsky::pratt::{infix, left};
use chumsky::prelude::*;
use chumsky::primitive::select_ref;

use super::{Rule, closing, extent, kind, missing, sound, split_specifier, token};
use crate::error::Expected;
use crate::token::{Kind, Token};
use crate::{BinaryOp, Expr, ExprKind, Name, UnaryOp};

/// The names that make `name(` an expression.
pub const FUNCTIONS: [&str; 6] = [
    "alignto",
    "extrasgprs",
    "max",
    "occupancy",
    "or",
    "totalnumvgprs",
];

/// A whole expression, and one without binary operators.
pub fn expressions<'t, 'a: 't>() -> (impl Rule<'t, 'a, Expr<'a>>, impl Rule<'t, 'a, Expr<'a>>) {
    let expr = recursive(|expr| {
        let level = |level: u16| {
            let operator = select_ref(move |t: &Token, _| {
                binary_operator(t.kind)
                    .filter(|(_, own)| *own == level)
                    .map(|(op, _)| op)
            });
            infix(
                left(level),
                operator,
                |left: Expr<'a>, op, right: Expr<'a>, _| Expr {
                    span: left.span.to(right.span),
                    kind: ExprKind::Binary(op, Box::new(left), Box::new(right)),
                },
            )
        };
        let primary = primary(expr).boxed();
        // Most expressions are one token, and need not try each operator.
        let alone = select_ref(|t: &Token<'a>, _| match t.next {
            Kind::End | Kind::Comma | Kind::Colon | Kind::CloseBracket | Kind::CloseParen => {
                atom(t)
            }
            _ => None,
        });
        let compound = token(|t| starts_expression(t.kind))
            .rewind()
            .ignore_then(required(primary).pratt((
                level(1),
                level(2),
                level(3),
                level(4),
                level(5),
                level(6),
            )))
            .then(specifier().or_not())
            .map(with_specifier);
        alone.or(compound)
    });
    (expr.clone(), primary(expr))
}

pub fn required<'t, 'a: 't>(expr: impl Rule<'t, 'a, Expr<'a>>) -> impl Rule<'t, 'a, Expr<'a>> {
    expr.or(missing(Expected::Value).map(|span| Expr {
        kind: ExprKind::Error,
        span,
    }))
}

fn primary<'t, 'a: 't>(expr: impl Rule<'t, 'a, Expr<'a>>) -> impl Rule<'t, 'a, Expr<'a>> {
    // After a fault, closing brackets no longer pair up, and the lexer's limit on nesting is void.
    let inner = required(sound().ignore_then(expr));

    let group = |open, close, text| {
        kind(open)
            .ignore_then(inner.clone())
            .then_ignore(closing(close, Expected::Closer(text)))
            .map(|inner| ExprKind::Group(Box::new(inner)))
    };
    let function_name = token(|t| t.next == Kind::OpenParen && FUNCTIONS.contains(&t.text));
    let function = function_name
        .clone()
        .then_ignore(kind(Kind::OpenParen))
        .then(inner.clone().separated_by(kind(Kind::Comma)).collect())
        .then_ignore(closing(Kind::CloseParen, Expected::CommaOr(")")))
        .map(|(name, arguments)| ExprKind::Function(name.name(), arguments));
    let numeric_label = token(|t| t.kind == Kind::Integer && t.next == Kind::Word)
        .then(token(|t| matches!(t.text, "b" | "f")))
        .map(|(number, direction)| match direction.text {
            "b" => ExprKind::Backward(number.value),
            _ => ExprKind::Forward(number.value),
        });
    let several_tokens = choice((
        function,
        numeric_label,
        group(Kind::OpenParen, Kind::CloseParen, ")"),
        group(Kind::OpenBracket, Kind::CloseBracket, "]"),
    ))
    .map_with(|kind, e| Expr {
        kind,
        span: extent(e.slice()),
    });
    let quoted = kind(Kind::String)
        .map(|t| symbol(t.name()))
        .then(specifier())
        .map(|(symbol, name)| with_specifier((symbol, Some(name))));
    let unsigned = choice((
        several_tokens,
        quoted,
        select_ref(|t: &Token<'a>, _| atom(t)),
    ));

    let sign = select_ref(|t: &Token, _| Some((unary_operator(t.kind)?, t.span))).then_ignore(
        function_name
            .rewind()
            .then(missing(Expected::GroupedFunction))
            .or_not(),
    );
    token(|t| starts_expression(t.kind))
        .rewind()
        .ignore_then(
            sign.repeated()
                .foldr(required(unsigned), |(op, span), inner: Expr<'a>| Expr {
                    span: inner.span.to(span),
                    kind: ExprKind::Unary(op, Box::new(inner)),
                }),
        )
}

#[inline]
pub fn atom<'a>(token: &Token<'a>) -> Option<Expr<'a>> {
    let kind = match token.kind {
        Kind::Integer => ExprKind::Integer(token.value as i64),
        Kind::Float => ExprKind::Float(f64::from_bits(token.value)),
        Kind::Word if token.text == "." => ExprKind::Here,
        Kind::Word => match split_specifier(token) {
            Some((name, specifier)) => ExprKind::Relocation(Box::new(symbol(name)), specifier),
            None => ExprKind::Symbol(token.text),
        },
        other if other.is_name() => ExprKind::Symbol(token.name().text),
        _ => return None,
    };
    Some(Expr {
        kind,
        span: token.span,
    })
}

fn symbol(name: Name) -> Expr {
    Expr {
        kind: ExprKind::Symbol(name.text),
        span: name.span,
    }
}

/// The `@rel32@lo` of `(a + 4)@rel32@lo`.
fn specifier<'t, 'a: 't>() -> impl Rule<'t, 'a, Name<'a>> {
    kind(Kind::At)
        .ignore_then(token(|t| t.kind.is_word()))
        .map(Token::name)
}

fn with_specifier<'a>((expr, specifier): (Expr<'a>, Option<Name<'a>>)) -> Expr<'a> {
    match specifier {
        Some(name) => Expr {
            span: expr.span.to(name.span),
            kind: ExprKind::Relocation(Box::new(expr), name),
        },
        None => expr,
    }
}

fn starts_expression(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Integer | Kind::Float | Kind::OpenParen | Kind::OpenBracket
    ) || kind.is_name()
        || unary_operator(kind).is_some()
}

pub fn unary_operator(kind: Kind) -> Option<UnaryOp> {
    Some(match kind {
        Kind::Plus => UnaryOp::Plus,
        Kind::Minus => UnaryOp::Minus,
        Kind::Tilde => UnaryOp::Not,
        Kind::Bang => UnaryOp::LogicalNot,
        _ => return None,
    })
}

/// With its level: the higher, the tighter it binds.
pub fn binary_operator(kind: Kind) -> Option<(BinaryOp, u16)> {
    Some(match kind {
        Kind::DoubleBar => (BinaryOp::LogicalOr, 1),
        Kind::DoubleAmpersand => (BinaryOp::LogicalAnd, 2),
        Kind::Equal => (BinaryOp::Equal, 3),
        Kind::NotEqual => (BinaryOp::NotEqual, 3),
        Kind::Less => (BinaryOp::Less, 3),
        Kind::LessOrEqual => (BinaryOp::LessOrEqual, 3),
        Kind::Greater => (BinaryOp::Greater, 3),
        Kind::GreaterOrEqual => (BinaryOp::GreaterOrEqual, 3),
        Kind::Plus => (BinaryOp::Add, 4),
        Kind::Minus => (BinaryOp::Subtract, 4),
        Kind::Bar => (BinaryOp::Or, 5),
        Kind::Bang => (BinaryOp::OrNot, 5),
        Kind::Caret => (BinaryOp::Xor, 5),
        Kind::Ampersand => (BinaryOp::And, 5),
        Kind::Star => (BinaryOp::Multiply, 6),
        Kind::Slash => (BinaryOp::Divide, 6),
        Kind::Percent => (BinaryOp::Remainder, 6),
        Kind::ShiftLeft => (BinaryOp::ShiftLeft, 6),
        Kind::ShiftRight => (BinaryOp::ShiftRight, 6),
        _ => return None,
    })
}
