//! The ways into the parser.

use std::collections::VecDeque;

use chumsky::Parser;
use chumsky::extra::SimpleState;

use crate::lexer::Lexer;
use crate::token::Token;
use crate::{Instruction, Line, Operand, OperandKind, Span, Statement, SyntaxError, grammar};

/// A chumsky parser is tied to the lifetime of its tokens, so one is built for each batch of
/// lines. A batch is large enough to hide that cost, and small enough to stay in the cache.
const BATCH_LINES: usize = 256;

/// Parses each line of `source`, empty ones included, as the iterator advances.
pub fn parse_lines(source: &str) -> Lines<'_> {
    Lines {
        lexer: Lexer::new(source),
        batch: BATCH_LINES,
        tokens: Vec::new(),
        parsed: VecDeque::new(),
    }
}

/// Parses the first line of `text`.
pub fn parse_line(text: &str) -> Line<'_> {
    Lines {
        batch: 1,
        ..parse_lines(text)
    }
    .next()
    .unwrap_or(Line {
        start: 0,
        text: "",
        labels: Vec::new(),
        statement: None,
        comment: None,
        error: None,
    })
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

pub struct Lines<'a> {
    lexer: Lexer<'a>,
    batch: usize,
    tokens: Vec<Token<'a>>,
    parsed: VecDeque<Line<'a>>,
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        if self.parsed.is_empty() {
            self.parse_batch();
        }
        self.parsed.pop_front()
    }
}

impl Lines<'_> {
    fn parse_batch(&mut self) {
        self.tokens.clear();
        let lexed = std::iter::from_fn(|| self.lexer.next_line(&mut self.tokens));
        let lexed: Vec<_> = lexed.take(self.batch).collect();
        let parser = grammar::line();
        for line in lexed {
            let tokens = self.tokens.get(line.tokens).unwrap_or_default();
            let mut fault = SimpleState(None);
            let (labels, mut statement) = match tokens {
                [] => Default::default(),
                _ => parser
                    .parse_with_state(tokens, &mut fault)
                    .into_output()
                    .unwrap_or_default(),
            };
            let error = line
                .error
                .or_else(|| Some(Box::new(fault.0?.describe(tokens))));
            match (&mut statement, &error) {
                (Some(Statement::Directive(directive)), _) => directive.body = line.body,
                (Some(Statement::Instruction(instruction)), Some(error)) => {
                    mark_incomplete(instruction, error.span);
                }
                _ => {}
            }
            self.parsed.push_back(Line {
                start: line.start,
                text: line.text,
                labels,
                statement,
                comment: line.comment,
                error,
            });
        }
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
