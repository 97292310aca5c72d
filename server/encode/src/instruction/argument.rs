//! Evaluates an instruction's operands as far as that can be done without choosing a form.

use gcnls_diagnostics::{Code, Finding, Rule};
use gcnls_isa::{Bank, Format, Half, Mnemonic, Quirk, Register, Special, Target, Wrapper};
use gcnls_syntax::{self as ast, Operand, OperandKind, RegisterIndex, RegisterPrefix, Span};

use super::constant::Number;
use super::{Symbols, Value};

/// A request for a literal even where an inline constant would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lit {
    /// `lit()`
    Word,
    /// `lit64()`
    DoubleWord,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
    pub lit: Option<Lit>,
}

impl Modifiers {
    /// Whether any of them changes the value.
    pub fn any(self) -> bool {
        self.neg || self.abs || self.sext
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Atom {
    Register(Register),
    /// A register of this bank whose number is not known.
    SomeRegister(Bank),
    Number(Number),
    Symbol,
    Unknown,
}

/// A register or a number, with the modifiers around it.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub atom: Atom,
    /// The text of the atom alone.
    pub span: Span,
    pub modifiers: Modifiers,
}

impl Source {
    pub fn wrappers(&self) -> impl Iterator<Item = Wrapper> {
        let (sign, sext) = match self.atom {
            Atom::Register(_) | Atom::SomeRegister(_) => (Wrapper::Neg, Wrapper::Sext),
            _ => (Wrapper::NegConstant, Wrapper::SextConstant),
        };
        let modifiers = self.modifiers;
        let written = [
            (modifiers.neg || modifiers.abs, sign),
            (modifiers.sext, sext),
            (modifiers.lit.is_some(), Wrapper::Lit),
        ];
        written
            .into_iter()
            .filter_map(|(is_written, wrapper)| is_written.then_some(wrapper))
    }
}

/// One operand, with each reading that it has: `glc` is both a word and a symbol.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub span: Span,
    pub operand: &'a Operand<'a>,
    pub word: Option<&'a str>,
    pub source: Option<Source>,
}

impl<'a> Argument<'a> {
    /// The name and value of `name:value`.
    pub fn named(&self) -> Option<(&'a str, &'a Operand<'a>)> {
        match &self.operand.kind {
            OperandKind::Named(name, value) => Some((name.text, value)),
            _ => None,
        }
    }

    /// The name and arguments of `name(...)`.
    pub fn call(&self) -> Option<(ast::Name<'a>, &'a [Operand<'a>])> {
        match &self.operand.kind {
            OperandKind::Call(name, arguments) => Some((*name, arguments)),
            _ => None,
        }
    }

    /// The word, or the name before a colon.
    pub fn keyword(&self) -> Option<&'a str> {
        self.word.or_else(|| Some(self.named()?.0))
    }

    pub fn register(&self) -> Option<Register> {
        match self.source?.atom {
            Atom::Register(register) => Some(register),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub text: &'a str,
    pub target: Target,
    pub symbols: &'a dyn Symbols,
    /// The rules are built on this layer, which therefore knows them only by their codes.
    pub rule_of: fn(Code) -> &'static Rule,
}

fn has_error(operand: &Operand) -> bool {
    match &operand.kind {
        OperandKind::Error => true,
        OperandKind::Negate(inner) | OperandKind::Bars(inner) | OperandKind::Named(_, inner) => {
            has_error(inner)
        }
        OperandKind::List(items) | OperandKind::Call(_, items) | OperandKind::Fields(items) => {
            items.iter().any(has_error)
        }
        _ => false,
    }
}

/// The one operand of `name(operand)`.
fn wrapped<'a>(operand: &'a Operand<'a>, wanted: &str) -> Option<&'a Operand<'a>> {
    match &operand.kind {
        OperandKind::Call(name, inner) if name.text == wanted && inner.len() == 1 => inner.first(),
        _ => None,
    }
}

fn wrapped_in_lit<'a>(operand: &'a Operand<'a>) -> Option<(Lit, &'a Operand<'a>)> {
    let word = wrapped(operand, "lit").map(|inner| (Lit::Word, inner));
    word.or_else(|| Some((Lit::DoubleWord, wrapped(operand, "lit64")?)))
}

impl<'a> Context<'a> {
    /// `None` if the parser has reported one of the operands.
    pub fn arguments(
        &self,
        operands: &'a [Operand<'a>],
        mnemonic: &Mnemonic,
    ) -> Result<Option<Vec<Argument<'a>>>, Finding> {
        if operands.iter().any(has_error) {
            return Ok(None);
        }
        let format = mnemonic.forms().first().map(|form| form.format);
        let has_address_lists =
            mnemonic.name().starts_with("image_") && self.target.generation() >= 10;
        let mut arguments = Vec::with_capacity(operands.len());
        for operand in operands {
            match &operand.kind {
                OperandKind::List(items) if has_address_lists && arguments.len() == 1 => {
                    let bracket = |word, start: u32| Argument {
                        span: Span::new(start, start + 1),
                        operand,
                        word: Some(word),
                        source: None,
                    };
                    let is_list = items.len() != 1;
                    arguments.extend(is_list.then(|| bracket("[", operand.span.start)));
                    for item in items {
                        arguments.push(self.argument(item)?);
                    }
                    arguments
                        .extend(is_list.then(|| bracket("]", operand.span.end.saturating_sub(1))));
                }
                _ => arguments.push(self.argument(operand)?),
            }
        }
        // The tables have a typed buffer's format before soffset, but it may also follow it.
        if format == Some(Format::Mtbuf)
            && let [_, _, _, soffset, format, ..] = &mut arguments[..]
            && format.keyword() == Some("format")
            && soffset.named().is_none()
        {
            std::mem::swap(soffset, format);
        }
        Ok(Some(arguments))
    }

    fn argument(&self, operand: &'a Operand<'a>) -> Result<Argument<'a>, Finding> {
        let word = match operand.kind {
            OperandKind::DoubleColon => Some("::"),
            // `scc`, `null` and `a16` are modifiers or export targets as well as registers.
            OperandKind::SpecialRegister(name) => Some(name),
            OperandKind::Register(_) => {
                Some(operand.span.of(self.text)).filter(|text| *text == "a16")
            }
            _ => operand.word(),
        };
        Ok(Argument {
            span: operand.span,
            operand,
            word,
            source: self.source(operand)?,
        })
    }

    /// Modifiers nest in one order: negation, `abs()`, `lit()`, bars; or else `sext()` alone.
    fn source(&self, operand: &'a Operand<'a>) -> Result<Option<Source>, Finding> {
        let (mut inner, mut modifiers) = (operand, Modifiers::default());
        if let Some(extended) = wrapped(inner, "sext") {
            (inner, modifiers.sext) = (extended, true);
        } else {
            if let OperandKind::Negate(negated) = &inner.kind {
                (inner, modifiers.neg) = (negated, true);
            } else if let Some(negated) = wrapped(inner, "neg") {
                (inner, modifiers.neg) = (negated, true);
            }
            if let Some(absolute) = wrapped(inner, "abs") {
                (inner, modifiers.abs) = (absolute, true);
            }
            if let Some((lit, forced)) = wrapped_in_lit(inner) {
                (inner, modifiers.lit) = (forced, Some(lit));
            }
            if let (OperandKind::Bars(absolute), false) = (&inner.kind, modifiers.abs) {
                (inner, modifiers.abs) = (absolute, true);
            }
        }
        // llvm-mc reads a `lit()` within bars or `sext()`, and then forgets it.
        let forgotten = wrapped_in_lit(inner).filter(|_| modifiers.lit.is_none());
        inner = forgotten.map_or(inner, |(_, forced)| forced);

        let is_plain = modifiers == Modifiers::default();
        let needs_number = modifiers.lit.is_some() || forgotten.is_some();
        if self.target.has_quirk(Quirk::LitIsIgnored) {
            let lit = modifiers.lit.take().or(forgotten.map(|it| it.0));
            if lit == Some(Lit::DoubleWord) && self.target.has_quirk(Quirk::NoLit64) {
                let message = format!("LLVM {} has no `lit64()`", self.target.release());
                return Err(self.error(Code::SourceModifier, operand.span, message));
            }
        }
        if let OperandKind::Expr(_) = inner.kind {
            self.check_parentheses(inner.span, &["lit", "lit64"])?;
        }
        match self.atom(inner)? {
            None if is_plain => Ok(None),
            None => Err(self.badly_nested(operand.span, inner.span)),
            Some(Atom::Symbol) if !is_plain => Err(self.not_absolute(inner.span)),
            Some(Atom::Register(_) | Atom::SomeRegister(_)) if needs_number => {
                Err(self.lit_of_register(operand.span, inner.span))
            }
            Some(atom) => Ok(Some(Source {
                atom,
                span: inner.span,
                modifiers,
            })),
        }
    }

    fn atom(&self, operand: &Operand) -> Result<Option<Atom>, Finding> {
        Ok(Some(match &operand.kind {
            OperandKind::Register(written) => self.numbered_register(written, operand.span)?,
            OperandKind::SpecialRegister(name) => match Special::find(name) {
                Some(special) => Atom::Register(Register::Special(special)),
                None => return Err(self.never_an_operand(operand.span, name)),
            },
            OperandKind::List(items) => self.register_list(items, operand.span)?,
            OperandKind::Float(value) => Atom::Number(Number::Float(*value)),
            OperandKind::Expr(expr) => match self.symbols.evaluate(expr)? {
                Value::Absolute(value) => Atom::Number(Number::Integer(value)),
                Value::Relocatable => Atom::Symbol,
                Value::Unknown => Atom::Unknown,
            },
            _ => return Ok(None),
        }))
    }

    /// The value of an expression that must be known when the line is assembled.
    fn absolute(&self, expr: &ast::Expr) -> Result<Option<i64>, Finding> {
        match self.symbols.evaluate(expr)? {
            Value::Absolute(value) => Ok(Some(value)),
            Value::Relocatable => Err(self.not_absolute(expr.span)),
            Value::Unknown => Ok(None),
        }
    }

    /// The value of an operand that must be an integer; `None` if it is not known.
    pub fn integer(&self, operand: &Operand) -> Result<Option<i64>, Finding> {
        match &operand.kind {
            OperandKind::Expr(expr) => self.absolute(expr),
            // In an expression a float is its bits, and a minus sign negates those.
            OperandKind::Float(value) if value.is_sign_negative() => {
                Ok(Some(-(value.abs().to_bits() as i64)))
            }
            OperandKind::Float(value) => Ok(Some(value.to_bits() as i64)),
            _ => Err(self.not_a_number(operand.span)),
        }
    }

    fn numbered_register(&self, written: &ast::Register, span: Span) -> Result<Atom, Finding> {
        let bank = match written.prefix {
            RegisterPrefix::V => Bank::Vgpr,
            RegisterPrefix::S => Bank::Sgpr,
            RegisterPrefix::A => Bank::Agpr,
            RegisterPrefix::Ttmp => Bank::Ttmp,
        };
        let (first, last) = match &written.index {
            RegisterIndex::Number(number) => (Some(i64::from(*number)), Some(i64::from(*number))),
            RegisterIndex::Known(first, last) => (Some(i64::from(*first)), Some(i64::from(*last))),
            RegisterIndex::Range(first, last) => {
                let first = self.absolute(first)?;
                (
                    first,
                    last.as_ref()
                        .map_or(Ok(first), |last| self.absolute(last))?,
                )
            }
        };
        let (Some(first), Some(last)) = (first, last) else {
            return Ok(Atom::SomeRegister(bank));
        };
        let half = written.half.map(|half| match half {
            ast::Half::Low => Half::Low,
            ast::Half::High => Half::High,
        });
        self.register_range(bank, first, last, half, span)
            .map(Atom::Register)
    }

    /// `[s0, s1]` or `[exec_lo, exec_hi]`
    fn register_list(&self, items: &[Operand], span: Span) -> Result<Atom, Finding> {
        let mut registers = Vec::new();
        for item in items {
            match self.atom(item)? {
                Some(Atom::Register(register)) => registers.push((register, item.span)),
                Some(Atom::SomeRegister(bank)) => return Ok(Atom::SomeRegister(bank)),
                _ => return Err(self.not_in_list(item.span)),
            }
        }
        self.joined_registers(&registers, span).map(Atom::Register)
    }
}
