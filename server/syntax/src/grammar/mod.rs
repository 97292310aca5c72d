//! The grammar of a line.
//!
//! Each alternative is chosen by its first tokens and cannot fail after them: where something is
//! missing it notes a [`Fault`], leaves a hole in the tree and goes on. So a half-typed line keeps
//! its shape, and a sound one pays nothing for errors.

mod expr;
mod operand;
pub mod quick;

use chumsky::extra::{Full, SimpleState};
use chumsky::input::InputRef;
use chumsky::prelude::*;
use chumsky::primitive::select_ref;

use crate::error::{Expected, Fault};
use crate::token::{Kind, Token, integer};
use crate::{
    Argument, ArgumentKind, Assignment, Directive, Instruction, Label, Name, Span, Statement,
};

pub use expr::FUNCTIONS;

type Tokens<'t, 'a> = &'t [Token<'a>];
type Extra = Full<EmptyErr, SimpleState<Option<Fault>>, ()>;
type Input<'t, 'a, 'p> = InputRef<'t, 'p, Tokens<'t, 'a>, Extra>;

/// A parser of tokens that live for `'t`, cut from text that lives for `'a`.
pub trait Rule<'t, 'a: 't, O>: Parser<'t, Tokens<'t, 'a>, O, Extra> + Clone + 't {}
impl<'t, 'a: 't, O, P: Parser<'t, Tokens<'t, 'a>, O, Extra> + Clone + 't> Rule<'t, 'a, O> for P {}

pub type Tree<'a> = (Vec<Label<'a>>, Option<Statement<'a>>);

/// A line's tree and its first fault. The parser is tied to the lifetime of its tokens, so it is
/// built for each line that needs it.
#[inline(never)]
pub fn parse<'a>(tokens: &[Token<'a>]) -> (Tree<'a>, Option<Fault>) {
    let mut fault = SimpleState(None);
    let tree = line().parse_with_state(tokens, &mut fault).into_output();
    (tree.unwrap_or_default(), fault.0)
}

fn line<'t, 'a: 't>() -> impl Rule<'t, 'a, Tree<'a>> {
    let (expr, primary) = expr::expressions();

    let label = select_ref(|t: &Token<'a>, _| t.label()).then_ignore(kind(Kind::Colon));

    let assignment = token(|t| t.next == Kind::Assign && t.kind.is_name())
        .then_ignore(kind(Kind::Assign))
        .then(expr::required(expr.clone()))
        .map(|(name, value)| {
            Statement::Assignment(Assignment {
                name: name.name(),
                value,
            })
        });

    let directive = token(|t| t.kind.is_name() && t.name().text.starts_with('.'))
        .then(arguments(expr.clone()))
        .map_with(|(name, arguments), e| {
            let span = extent(e.slice());
            Statement::Directive(Directive {
                name: name.name(),
                arguments,
                body: None,
                span,
            })
        });

    let instruction = token(|t| t.kind.is_name())
        .then(operand::operands(expr, primary))
        .map_with(|(name, operands), e| {
            let span = extent(e.slice());
            Statement::Instruction(Instruction {
                mnemonic: name.name(),
                operands,
                span,
            })
        });

    let statement = choice((
        assignment.then_ignore(end_of_line(Expected::EndOfLine)),
        directive.then_ignore(end_of_line(Expected::Value)),
        instruction.then_ignore(end_of_line(Expected::Operand)),
    ));
    label
        .repeated()
        .collect()
        .then(statement.or_not())
        .then_ignore(end_of_line(Expected::Statement))
}

/// One token, then an expression, then anything.
pub fn value_after_token<'t, 'a: 't>() -> impl Rule<'t, 'a, crate::Expr<'a>> {
    let (expr, _) = expr::expressions();
    token(|_| true).ignore_then(expr::required(expr)).lazy()
}

fn arguments<'t, 'a: 't>(
    expr: impl Rule<'t, 'a, crate::Expr<'a>>,
) -> impl Rule<'t, 'a, Vec<Argument<'a>>> {
    let string = token(|t| t.kind == Kind::String && !t.next.is_operator() && t.next != Kind::At)
        .map(|t| ArgumentKind::String(t.name().text));
    let tag = token(|t| matches!(t.kind, Kind::At | Kind::Percent | Kind::Hash))
        .ignore_then(token(|t| t.kind.is_word()))
        .map(|t| ArgumentKind::Tag(t.text));
    let wide = kind(Kind::WideInteger).map(|t| ArgumentKind::Wide(integer(t.text).unwrap_or(0)));
    let present = choice((string, tag, wide, expr.map(ArgumentKind::Expr)))
        .map_with(|kind, e| (kind, extent(e.slice())))
        .then(comma())
        .map(|((kind, span), comma)| Argument { kind, span, comma });
    let empty = kind(Kind::Comma).map(|t| Argument {
        kind: ArgumentKind::Empty,
        span: t.span,
        comma: true,
    });
    present.or(empty).repeated().collect()
}

fn token<'t, 'a: 't>(
    wanted: impl Fn(&Token<'a>) -> bool + Clone + 't,
) -> impl Rule<'t, 'a, &'t Token<'a>> {
    select_ref(move |token: &'t Token<'a>, _| wanted(token).then_some(token))
}

fn kind<'t, 'a: 't>(kind: Kind) -> impl Rule<'t, 'a, &'t Token<'a>> {
    token(move |t| t.kind == kind)
}

/// Whether a comma follows.
fn comma<'t, 'a: 't>() -> impl Rule<'t, 'a, bool> {
    kind(Kind::Comma).or_not().map(|comma| comma.is_some())
}

/// Notes that something is missing here, and gives the empty span where it belongs.
fn missing<'t, 'a: 't>(expected: Expected) -> impl Rule<'t, 'a, Span> {
    custom(move |input| Ok(note(input, expected)))
}

fn note(input: &mut Input, expected: Expected) -> Span {
    let token = *input.cursor().inner();
    input.state().get_or_insert(Fault { token, expected });
    extent(input.full_slice().get(..token).unwrap_or_default()).after()
}

fn closing<'t, 'a: 't>(closer: Kind, expected: Expected) -> impl Rule<'t, 'a, ()> {
    kind(closer).ignored().or(missing(expected).ignored())
}

/// Passes over what is left of the line, which is a fault unless it is nothing.
fn end_of_line<'t, 'a: 't>(expected: Expected) -> impl Rule<'t, 'a, ()> {
    custom(move |input| {
        if input.peek_ref().is_some() {
            note(input, expected);
            while input.next_ref().is_some() {}
        }
        Ok(())
    })
}

/// Succeeds, taking nothing, until the line's first fault.
fn sound<'t, 'a: 't>() -> impl Rule<'t, 'a, ()> {
    custom(|input: &mut Input| match input.state().0 {
        None => Ok(()),
        Some(_) => Err(EmptyErr::default()),
    })
}

fn extent(tokens: &[Token]) -> Span {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => Span::new(first.span.start, last.span.end),
        _ => Span::default(),
    }
}

/// Splits a word at its first `@`.
fn split_specifier<'a>(word: &Token<'a>) -> Option<(Name<'a>, Name<'a>)> {
    let (symbol, specifier) = word.text.split_once('@')?;
    let at = word.span.start.saturating_add(symbol.len() as u32);
    Some((
        Name {
            text: symbol,
            span: Span::new(word.span.start, at),
        },
        Name {
            text: specifier,
            span: Span::new(at.saturating_add(1), word.span.end),
        },
    ))
}
