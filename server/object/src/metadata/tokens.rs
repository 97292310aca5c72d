//! The YAML scanner's tokens, with one of lookahead and what is open around them.

use std::ops::Range;

use gcnls_diagnostics::Finding;
use gcnls_syntax::Span;
use granit_parser::{Marker, Scanner, StrInput, TokenType as Token};

use super::INVALID_METADATA;
use super::collect::Collected;
use super::leniency::Repair;

/// Lists and maps within each other.
pub const MAX_DEPTH: usize = 128;

pub enum Stop {
    /// llvm-mc refuses the text.
    Fault(Box<Finding>),
    /// The scanner refuses text that llvm-mc may take.
    Irregular(Span, Option<Repair>),
}

pub struct Tokens<'a> {
    /// That of `source`, with spaces for its tabs.
    pub text: &'a str,
    pub source: &'a Collected,
    scanner: Scanner<'a, StrInput<'a>>,
    next: Option<Token<'a>>,
    ahead: Range<usize>,
    ahead_column: usize,
    pub last: Option<Token<'a>>,
    behind: Range<usize>,
    /// The column of each list and map that is open by indentation.
    pub columns: Vec<usize>,
    pub brackets: Vec<u8>,
}

pub fn offset(marker: &Marker) -> usize {
    marker.byte_offset().unwrap_or(marker.index())
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, source: &'a Collected) -> Tokens<'a> {
        Tokens {
            text,
            source,
            scanner: Scanner::new(StrInput::new(text)),
            next: None,
            ahead: 0..0,
            ahead_column: 0,
            last: None,
            behind: 0..0,
            columns: Vec::new(),
            brackets: Vec::new(),
        }
    }

    pub fn peek(&mut self) -> Result<&Token<'a>, Stop> {
        if self.next.is_none()
            && let Some(token) = self.scanner.next()
        {
            let (span, token) = token.map_err(|error| self.judge(&error))?.into_parts();
            self.ahead = offset(&span.start)..offset(&span.end);
            self.ahead_column = span.start.col();
            self.next = Some(token);
        }
        Ok(self.next.get_or_insert(Token::stream_end()))
    }

    /// Passes over the next token, and gives its place.
    pub fn take(&mut self) -> Result<Range<usize>, Stop> {
        self.peek()?;
        self.last = self.next.take();
        self.behind = self.ahead.clone();
        match self.last {
            Some(Token::BlockMappingStart { .. } | Token::BlockSequenceStart { .. }) => {
                self.columns.push(self.ahead_column);
            }
            Some(Token::BlockEnd { .. }) => drop(self.columns.pop()),
            Some(Token::FlowMappingStart { .. }) => self.brackets.push(b'{'),
            Some(Token::FlowSequenceStart { .. }) => self.brackets.push(b'['),
            Some(Token::FlowMappingEnd { .. } | Token::FlowSequenceEnd { .. }) => {
                self.brackets.pop();
            }
            Some(Token::Scalar { .. }) => self.check_tabs()?,
            _ => {}
        }
        Ok(self.behind())
    }

    /// llvm-mc objects to a tab only while it looks for more of a plain scalar.
    fn check_tabs(&self) -> Result<(), Stop> {
        let Some(&indent) = self.columns.last() else {
            return Ok(());
        };
        if self
            .from(self.behind.start)
            .starts_with(['"', '\'', '|', '>'])
        {
            return Ok(());
        }
        let after = self.source.text.get(self.behind.end..).unwrap_or_default();
        let mut column = None;
        for (index, byte) in after.bytes().enumerate() {
            column = match byte {
                b'\n' | b'\r' => Some(0),
                b'\t' if column.is_some_and(|column| column <= indent) => {
                    let at = self.behind.end + index;
                    return Err(self.fault(at..at + 1, "YAML is indented with spaces, not tabs"));
                }
                b' ' | b'\t' => column.map(|column| column + 1),
                _ => break,
            };
        }
        Ok(())
    }

    /// The place of the token that `peek` gave.
    pub fn ahead(&self) -> Range<usize> {
        self.ahead.clone()
    }

    pub fn behind(&self) -> Range<usize> {
        self.behind.clone()
    }

    pub fn from(&self, at: usize) -> &'a str {
        self.text.get(at..).unwrap_or_default()
    }

    pub fn fault(&self, range: Range<usize>, message: impl Into<String>) -> Stop {
        let span = self.source.span(range);
        Stop::Fault(Box::new(INVALID_METADATA.at(span, message)))
    }

    pub fn fault_at(&self, at: usize, message: impl Into<String>) -> Stop {
        Stop::Fault(Box::new(INVALID_METADATA.at(self.source.word(at), message)))
    }

    pub fn too_deep(&self, range: Range<usize>) -> Stop {
        let message = format!("gcnls reads at most {MAX_DEPTH} levels of lists and maps");
        self.fault_at(range.start, message)
    }
}
