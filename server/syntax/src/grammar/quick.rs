//! A short cut through the grammar for well-formed lines, which nearly all are.
//!
//! It gives up at the first surprise, and the grammar then reads the line again and says what is
//! wrong. A property test holds the two to the same trees.

use super::expr::{FUNCTIONS, atom, binary_operator, unary_operator};
use super::operand::{WRAPPERS, half, is_call, operand, prefix, starts_register, takes_joiner};
use super::{Tree, extent};
use crate::token::{Kind, Token};
use crate::{
    Argument, ArgumentKind, Assignment, Directive, Expr, ExprKind, Instruction, Operand,
    OperandKind, Register, RegisterIndex, Span, Statement,
};

pub fn line<'a>(tokens: &[Token<'a>]) -> Option<Tree<'a>> {
    let mut reader = QuickParser { tokens, at: 0 };
    let mut labels = Vec::new();
    while let Some(label) = reader.peek().and_then(Token::label) {
        labels.push(label);
        reader.at += 2;
    }
    let span = extent(tokens.get(reader.at..)?);
    let Some(head) = reader.take() else {
        return Some((labels, None));
    };
    let name = head.kind.is_name().then(|| head.name())?;
    let statement = if reader.eat(Kind::Assign) {
        Statement::Assignment(Assignment {
            name,
            value: reader.expr()?,
        })
    } else if name.text.starts_with('.') {
        Statement::Directive(Directive {
            name,
            arguments: reader.arguments()?,
            body: None,
            span,
        })
    } else {
        Statement::Instruction(Instruction {
            mnemonic: name,
            operands: reader.operands()?,
            span,
        })
    };
    reader.peek().is_none().then_some((labels, Some(statement)))
}

struct QuickParser<'t, 'a> {
    tokens: &'t [Token<'a>],
    at: usize,
}

impl<'t, 'a> QuickParser<'t, 'a> {
    fn peek(&self) -> Option<&'t Token<'a>> {
        self.tokens.get(self.at)
    }

    fn take(&mut self) -> Option<&'t Token<'a>> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let is_there = self.peek().is_some_and(|it| it.kind == kind);
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, kind: Kind) -> Option<()> {
        self.eat(kind).then_some(())
    }

    /// From `first` to the last token taken.
    fn since(&self, first: &Token) -> Span {
        let last = self.tokens.get(self.at.wrapping_sub(1)).unwrap_or(first);
        Span::new(first.span.start, last.span.end)
    }

    fn arguments(&mut self) -> Option<Vec<Argument<'a>>> {
        let mut arguments = Vec::new();
        while let Some(first) = self.peek() {
            let kind = match first.kind {
                Kind::String if !first.next.is_operator() && first.next != Kind::At => {
                    ArgumentKind::String(self.take()?.name().text)
                }
                Kind::At | Kind::Percent | Kind::Hash if first.next.is_word() => {
                    self.at += 1;
                    ArgumentKind::Tag(self.take()?.text)
                }
                _ => ArgumentKind::Expr(self.expr()?),
            };
            arguments.push(Argument {
                kind,
                span: self.since(first),
                comma: self.eat(Kind::Comma),
            });
        }
        Some(arguments)
    }

    fn operands(&mut self) -> Option<Vec<Operand<'a>>> {
        let mut operands = Vec::with_capacity(6);
        while let Some(first) = self.peek() {
            let kind = match first.kind {
                Kind::Register | Kind::SpecialRegister | Kind::KnownRegister => self.register()?,
                Kind::Ampersand | Kind::Bar if operands.last().is_some_and(takes_joiner) => {
                    let joiner = self.take()?.text.chars().next()?;
                    operands.push(operand(OperandKind::Joiner(joiner), first.span));
                    continue;
                }
                Kind::DoubleColon => self.take().map(|_| OperandKind::DoubleColon)?,
                word if word.is_word() && first.next == Kind::Colon => {
                    self.at += 2;
                    OperandKind::Named(first.name(), Box::new(self.spanned(QuickParser::value)?))
                }
                _ => self.source()?,
            };
            operands.push(Operand {
                kind,
                span: self.since(first),
                comma: self.eat(Kind::Comma),
            });
        }
        Some(operands)
    }

    fn spanned(&mut self, read: fn(&mut Self) -> Option<OperandKind<'a>>) -> Option<Operand<'a>> {
        let first = self.peek()?;
        Some(operand(read(self)?, self.since(first)))
    }

    fn items(
        &mut self,
        read: fn(&mut Self) -> Option<OperandKind<'a>>,
        closer: Kind,
    ) -> Option<Vec<Operand<'a>>> {
        let mut items = Vec::new();
        loop {
            let item = self.spanned(read)?;
            let comma = self.eat(Kind::Comma);
            items.push(Operand { comma, ..item });
            if !comma {
                return self.eat(closer).then_some(items);
            }
        }
    }

    fn call(&mut self, read: fn(&mut Self) -> Option<OperandKind<'a>>) -> Option<OperandKind<'a>> {
        let name = self.take()?.name();
        self.at += 1;
        Some(OperandKind::Call(name, self.items(read, Kind::CloseParen)?))
    }

    fn number(&mut self) -> Option<OperandKind<'a>> {
        self.expr().map(OperandKind::Expr)
    }

    /// What follows `name:`.
    fn value(&mut self) -> Option<OperandKind<'a>> {
        if is_call(self.peek()?) {
            self.call(QuickParser::number)
        } else if self.eat(Kind::OpenBracket) {
            self.items(QuickParser::number, Kind::CloseBracket)
                .map(OperandKind::List)
        } else {
            self.number()
        }
    }

    fn source(&mut self) -> Option<OperandKind<'a>> {
        let first = self.peek()?;
        match (first.kind, first.next) {
            _ if starts_register(first) || first.kind == Kind::SpecialRegister => self.register(),
            (Kind::Float, _) | (Kind::Minus, Kind::Float) => {
                let is_negative = self.eat(Kind::Minus);
                let value = f64::from_bits(self.take()?.value);
                Some(OperandKind::Float(if is_negative { -value } else { value }))
            }
            (
                Kind::Minus,
                Kind::Register
                | Kind::KnownRegister
                | Kind::SpecialRegister
                | Kind::Bar
                | Kind::RegisterPrefix,
            ) => {
                self.at += 1;
                let inner = self.spanned(QuickParser::source)?;
                let is_number = matches!(inner.kind, OperandKind::Expr(_));
                (!is_number).then(|| OperandKind::Negate(Box::new(inner)))
            }
            (Kind::Bar, _) => {
                self.at += 1;
                self.peek().filter(|it| starts_register(it))?;
                let inner = self.spanned(QuickParser::register)?;
                self.eat(Kind::Bar)
                    .then(|| OperandKind::Bars(Box::new(inner)))
            }
            (Kind::OpenBracket, _) => {
                self.at += 1;
                self.items(QuickParser::source, Kind::CloseBracket)
                    .map(OperandKind::List)
            }
            _ if is_call(first) && WRAPPERS.contains(&first.text) => self.call(QuickParser::source),
            _ if is_call(first) => self.call(QuickParser::number),
            _ => self.number(),
        }
    }

    fn register(&mut self) -> Option<OperandKind<'a>> {
        let name = self.take()?;
        let (index, suffix) = match name.kind {
            Kind::SpecialRegister => return Some(OperandKind::SpecialRegister(name.text)),
            Kind::KnownRegister => (
                RegisterIndex::Known(name.value as u16, (name.value >> 16) as u16),
                None,
            ),
            Kind::Register => (RegisterIndex::Number(name.value as u32), Some(name)),
            _ => {
                self.expect(Kind::OpenBracket)?;
                let first = Box::new(self.expr()?);
                let last = match self.eat(Kind::Colon) {
                    true => Some(Box::new(self.expr()?)),
                    false => None,
                };
                self.expect(Kind::CloseBracket)?;
                let has_half = self.peek().is_some_and(|it| matches!(it.text, ".l" | ".h"));
                (
                    RegisterIndex::Range(first, last),
                    has_half.then(|| self.take()).flatten(),
                )
            }
        };
        Some(OperandKind::Register(Register {
            prefix: prefix(name),
            index,
            half: suffix.and_then(half),
        }))
    }

    fn expr(&mut self) -> Option<Expr<'a>> {
        self.binding_tighter_than(0)
    }

    fn binding_tighter_than(&mut self, level: u16) -> Option<Expr<'a>> {
        let mut left = self.primary()?;
        while let Some((op, own)) = self.peek().and_then(|it| binary_operator(it.kind))
            && own > level
        {
            self.at += 1;
            let right = self.binding_tighter_than(own)?;
            left = Expr {
                span: left.span.to(right.span),
                kind: ExprKind::Binary(op, Box::new(left), Box::new(right)),
            };
        }
        // A relocation after a space or a bracket is rare.
        self.peek()
            .is_none_or(|it| it.kind != Kind::At)
            .then_some(left)
    }

    fn primary(&mut self) -> Option<Expr<'a>> {
        let first = self.take()?;
        let kind = match (first.kind, first.next) {
            (Kind::Word, Kind::OpenParen) if FUNCTIONS.contains(&first.text) => {
                self.at += 1;
                let mut arguments = vec![self.expr()?];
                while self.eat(Kind::Comma) {
                    arguments.push(self.expr()?);
                }
                self.expect(Kind::CloseParen)?;
                ExprKind::Function(first.name(), arguments)
            }
            (Kind::Integer, Kind::Word) if matches!(self.peek()?.text, "b" | "f") => return None,
            (Kind::Integer | Kind::Word, _) => return atom(first),
            (Kind::OpenParen, _) => {
                let inner = self.expr()?;
                self.expect(Kind::CloseParen)?;
                ExprKind::Group(Box::new(inner))
            }
            (sign, _) => {
                let op = unary_operator(sign)?;
                // Before a call, a sign may be a source modifier or a fault.
                self.peek()
                    .filter(|it| it.kind != Kind::Word || it.next != Kind::OpenParen)?;
                ExprKind::Unary(op, Box::new(self.primary()?))
            }
        };
        Some(Expr {
            kind,
            span: self.since(first),
        })
    }
}
