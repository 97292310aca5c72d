//! A line before it is parsed. How it begins decides whether it is assembly at all: the arguments
//! of a macro, the body of one, and the arms that a condition rules out can be any text.

use crate::lexer::LexedLine;
use crate::token::{Kind, Token};
use crate::{Label, Line, Name, Span};

pub struct Scanned<'s, 'a> {
    /// Where `text` starts in the source.
    pub start: usize,
    pub text: &'a str,
    pub(crate) tokens: &'s [Token<'a>],
    pub(crate) lexed: LexedLine<'a>,
}

impl<'a> Scanned<'_, 'a> {
    pub fn parse(&self) -> Line<'a> {
        crate::lines::parse(&self.lexed, self.tokens)
    }

    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    /// Comments are not tokens.
    pub fn token_spans(&self) -> impl Iterator<Item = Span> {
        self.tokens.iter().map(|token| token.span)
    }

    /// The first token, if it is a name, be it a label's.
    pub fn first_name(&self) -> Option<Name<'a>> {
        let first = self.tokens.first()?;
        first.kind.is_name().then(|| first.name())
    }

    pub fn labels(&self) -> impl Iterator<Item = Label<'a>> {
        self.tokens.iter().step_by(2).map_while(Token::label)
    }

    /// The mnemonic, directive or macro that the statement starts with.
    #[inline]
    pub fn head(&self) -> Option<Name<'a>> {
        let first = self.statement().first()?;
        (first.kind.is_name() && first.next != Kind::Assign).then(|| first.name())
    }

    /// The name before the `=` of an assignment.
    pub fn assigned(&self) -> Option<Name<'a>> {
        let first = self.statement().first()?;
        (first.kind.is_name() && first.next == Kind::Assign).then(|| first.name())
    }

    /// The name that follows the head.
    pub fn subject(&self) -> Option<Name<'a>> {
        let second = self.statement().get(1)?;
        second.kind.is_name().then(|| second.name())
    }

    /// Every name after the one that the statement starts with.
    pub fn names(&self) -> impl Iterator<Item = Name<'a>> {
        let rest = self.statement().iter().skip(1);
        rest.filter(|it| it.kind.is_name()).map(Token::name)
    }

    fn statement(&self) -> &[Token<'a>] {
        let rest = self.tokens.get(2 * self.labels().count()..);
        rest.unwrap_or_default()
    }
}
