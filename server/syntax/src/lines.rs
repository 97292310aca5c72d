//! The ways into the parser.

use std::ops::ControlFlow;

use chumsky::Parser;
use chumsky::extra::SimpleState;

use crate::lexer::{LexedLine, Lexer, PlainLine};
use crate::plain;
use crate::scanned::Scanned;
use crate::token::Token;
use crate::{Expr, Instruction, Line, Operand, OperandKind, Span, Statement, SyntaxError, grammar};

/// Parses each line of `source`, empty ones included, as the iterator advances.
pub fn parse_lines(source: &str) -> impl Iterator<Item = Line<'_>> {
    let mut scanner = Scanner::new(source);
    std::iter::from_fn(move || Some(scanner.scan()?.parse()))
}

/// Where each line starts. Lines end at LF, CRLF or CR.
pub fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    let ends = ends.filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
    std::iter::once(0).chain(ends.map(|at| at + 1))
}

/// Parses the first line of `text`.
pub fn parse_line(text: &str) -> Line<'_> {
    parse_lines(text).next().unwrap_or_default()
}

/// The instruction on the first line of `text`, which must be whole and well formed.
pub fn parse_instruction(text: &str) -> Result<Instruction<'_>, SyntaxError> {
    let line = parse_line(text);
    match (line.error, line.statement) {
        (Some(error), _) => Err(*error),
        (None, Some(Statement::Instruction(instruction))) => Ok(instruction),
        (None, _) => {
            let span = Span::new(0, line.text.len() as u32);
            Err(SyntaxError::new(span, "expected an instruction"))
        }
    }
}

/// The longest expression that follows the token at `after` in `text`.
pub(crate) fn parse_expression(text: &str, after: Span) -> Result<Expr<'_>, SyntaxError> {
    let mut tokens = Vec::new();
    let rest = text.get(after.start as usize..).unwrap_or_default();
    let error = Lexer::new(rest)
        .next_line(&mut tokens)
        .and_then(|line| line.error);
    for token in &mut tokens {
        token.span = Span::new(after.start + token.span.start, after.start + token.span.end);
    }
    let mut fault = SimpleState(None);
    let parsed = grammar::value_after_token().parse_with_state(&tokens, &mut fault);
    match (error, fault.0, parsed.into_output()) {
        (Some(error), ..) => Err(SyntaxError::new(after, error.message)),
        (_, Some(fault), _) => Err(fault.describe(&tokens)),
        (.., expr) => expr.ok_or_else(|| SyntaxError::new(after, "expected a value after this")),
    }
}

/// Visits each line of `source`, and parses only those that `visit` asks for.
pub fn scan_lines<'a, B>(
    source: &'a str,
    mut visit: impl FnMut(&Scanned<'_, 'a>) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut scanner = Scanner::new(source);
    while let Some(line) = scanner.scan() {
        visit(&line)?;
    }
    ControlFlow::Continue(())
}

/// Goes through a text line by line, and can pass over one that is already known.
pub struct Scanner<'a> {
    lexer: Lexer<'a>,
    tokens: Vec<Token<'a>>,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Scanner<'a> {
        Scanner {
            lexer: Lexer::new(source),
            tokens: Vec::new(),
        }
    }

    /// Where the next line starts, if there is one.
    pub fn position(&self) -> Option<usize> {
        self.lexer.position()
    }

    pub fn scan(&mut self) -> Option<Scanned<'_, 'a>> {
        let lexed = self.lexer.next_line(&mut self.tokens)?;
        Some(Scanned {
            start: lexed.start,
            text: lexed.text,
            tokens: &self.tokens,
            lexed,
        })
    }

    /// The next line, cut at its comment without being lexed. `None` at the end of the text, and
    /// for a line that has a block comment. A cut within quotes leaves text that is no statement.
    pub fn peek(&self) -> Option<PlainLine<'a>> {
        self.lexer.peek()
    }

    /// Reads the line that `peek` gave, if it is one instruction with no label and no error. It may
    /// pass over a rare form too. `value_of` gives the symbol at a place in the line, for the number of a register.
    pub fn instruction(
        &mut self,
        line: &PlainLine<'a>,
        mut value_of: impl FnMut(Span) -> Option<i64>,
    ) -> Option<Instruction<'a>> {
        match plain::tokens(line.code, &mut self.tokens, &mut value_of) {
            Some(()) => self.skip(line),
            None => self.scan()?.lexed.error.is_none().then_some(())?,
        }
        match grammar::quick::line(&self.tokens)? {
            (labels, Some(Statement::Instruction(it))) if labels.is_empty() => Some(it),
            _ => None,
        }
    }

    /// How many tokens the lexer makes of the last line that was read.
    pub fn tokens_read(&self) -> usize {
        self.tokens.iter().map(plain::lexed_count).sum()
    }

    /// Moves on past the line that `peek` gave.
    pub fn skip(&mut self, line: &PlainLine) {
        self.lexer.skip(line);
    }
}

pub(crate) fn parse<'a>(line: &LexedLine<'a>, tokens: &[Token<'a>]) -> Line<'a> {
    let ((labels, mut statement), fault) = match grammar::quick::line(tokens) {
        Some(tree) => (tree, None),
        None => grammar::parse(tokens),
    };
    let error = (line.error.clone()).or_else(|| Some(Box::new(fault?.describe(tokens))));
    match (&mut statement, &error) {
        (Some(Statement::Directive(directive)), _) => directive.body = line.body,
        (Some(Statement::Instruction(instruction)), Some(error)) => {
            mark_incomplete(instruction, error.span);
        }
        _ => {}
    }
    Line {
        start: line.start,
        text: line.text,
        labels,
        statement,
        comment: line.comment,
        error,
    }
}

/// An instruction with a syntax error anywhere in it ends with an `Error` operand.
fn mark_incomplete(instruction: &mut Instruction, error: Span) {
    if !matches!(instruction.operands.last(), Some(last) if last.kind == OperandKind::Error) {
        let span = instruction.span.after().max(error);
        instruction.operands.push(Operand {
            kind: OperandKind::Error,
            span,
            comma: false,
        });
    }
}
