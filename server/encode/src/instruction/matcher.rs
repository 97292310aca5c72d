//! Finds the forms whose slots take an instruction's operands.

use std::borrow::Cow;

use gcnls_diagnostics::Finding;
use gcnls_isa::{
    Accepts, Form, Format, Mnemonic, Register, Role, Slot, Suffix, Syntax, Target, Trait, Wrapper,
};
use gcnls_syntax::{Name, OperandKind, Span};

use super::argument::{Argument, Atom, Context, Source};
use super::{Bound, Content, Modifiers, constant, dual, syntax};

#[derive(Clone)]
pub struct Statement<'a> {
    pub context: Context<'a>,
    /// The mnemonic as written.
    pub name: Name<'a>,
    pub mnemonic: &'static Mnemonic,
    pub suffix: Option<Suffix>,
    pub arguments: Vec<Argument<'a>>,
}

/// A form with the operands that it took, not yet judged by the rules.
pub struct Matched<'a> {
    pub statement: &'a Statement<'a>,
    pub target: Target,
    pub form: &'static Form,
    pub operands: Cow<'a, [Bound]>,
}

/// What a slot makes of the next arguments.
pub enum SlotMatch {
    /// It takes this many.
    Took(Bound, usize),
    /// They are not for this slot.
    Passed,
    /// They are for this slot, and wrong.
    Refused(Box<Finding>),
}

impl<'a> Statement<'a> {
    pub fn target(&self) -> Target {
        self.context.target
    }

    pub fn text(&self, span: Span) -> &'a str {
        span.of(self.context.text)
    }

    /// The forms that the suffix leaves open.
    pub fn forms(&self) -> impl Iterator<Item = &'static Form> + use<> {
        let suffix = self.suffix;
        let forms = self.mnemonic.forms_on(self.target());
        forms.filter(move |form| suffix.is_none() || form.suffix == suffix)
    }

    pub fn matches(&self) -> impl Iterator<Item = Matched<'_>> {
        self.fitting()
            .filter(|matched| !self.prefers_other_dual(matched))
    }

    fn fitting(&self) -> impl Iterator<Item = Matched<'_>> {
        let mut operands = Vec::with_capacity(self.arguments.len());
        self.forms().filter_map(move |form| {
            self.bind(form, &mut operands)?;
            Some(Matched {
                statement: self,
                target: self.target(),
                form,
                operands: std::mem::take(&mut operands).into(),
            })
        })
    }

    /// Where both dual formats exist, the short one is used unless its register rules fail.
    fn prefers_other_dual(&self, matched: &Matched) -> bool {
        let other = |format| self.fitting().find(|other| other.form.format == format);
        let needs_long =
            || dual::clash(matched, false).is_some() && dual::clash(matched, true).is_none();
        match matched.form.format {
            Format::Vopd => {
                needs_long()
                    && other(Format::Vopd3).is_some_and(|long| !self.prefers_other_dual(&long))
            }
            Format::Vopd3 if !matched.form.is(Trait::PrefersLong) => {
                let has_modifiers = matched
                    .operands
                    .iter()
                    .any(|operand| operand.modifiers.any());
                !has_modifiers && !needs_long() && other(Format::Vopd).is_some()
            }
            _ => false,
        }
    }

    fn bind(&self, form: &'static Form, operands: &mut Vec<Bound>) -> Option<()> {
        operands.clear();
        let mut next = 0;
        for slot in form.slots {
            match self.read(form, slot, next) {
                SlotMatch::Took(bound, count) => {
                    operands.push(bound);
                    next += count;
                }
                SlotMatch::Passed if slot.optional => {}
                _ => return None,
            }
        }
        (next == self.arguments.len()).then_some(())
    }

    /// Offers a slot the arguments from position `at`.
    pub fn read(&self, form: &Form, slot: &'static Slot, at: usize) -> SlotMatch {
        let rest = self.arguments.get(at..).unwrap_or_default();
        let Some(argument) = rest.first() else {
            return SlotMatch::Passed;
        };
        let bound = |content, modifiers, count: usize| {
            let span = rest
                .iter()
                .take(count)
                .fold(argument.span, |span, next| span.to(next.span));
            let bound = Bound {
                slot,
                span,
                content,
                modifiers,
            };
            SlotMatch::Took(bound, count)
        };
        let Syntax::Value(class) = slot.syntax else {
            return match syntax::read(&self.context, form, slot, rest) {
                Ok(Some((content, count))) => bound(content, Modifiers::default(), count),
                Ok(None) => SlotMatch::Passed,
                Err(finding) => SlotMatch::Refused(Box::new(finding)),
            };
        };
        let accepts = class.on(self.target());
        if accepts.off && argument.word == Some("off") {
            return bound(Content::Word, Modifiers::default(), 1);
        }
        if let OperandKind::Expr(_) = argument.operand.kind
            && slot.allows(Wrapper::NegConstant)
            && let Err(finding) = self
                .context
                .check_parentheses(argument.span, &["abs", "neg"])
        {
            return SlotMatch::Refused(Box::new(finding));
        }
        match argument
            .source
            .and_then(|source| Some((self.value(&source, accepts, slot, form)?, source)))
        {
            Some((content, source)) if !self.is_modifier_at(at) => {
                bound(content, source.modifiers, 1)
            }
            _ => SlotMatch::Passed,
        }
    }

    /// A word such as `scc` or `clamp` is a modifier wherever some form could have it as one.
    fn is_modifier_at(&self, at: usize) -> bool {
        let word = self.arguments.get(at).and_then(|argument| argument.word);
        let could_read = |form: &'static Form| {
            let mut required = 0;
            form.slots.iter().enumerate().any(|(place, slot)| {
                let is_in_reach = (required..=place).contains(&at);
                required += usize::from(!slot.optional || slot.role == Role::Format);
                is_in_reach
                    && slot.is_modifier()
                    && syntax::claims(&self.context, form, slot, self.arguments.get(at..))
            })
        };
        word.is_some_and(|word| word == "scc" || syntax::is_keyword(word))
            && self.mnemonic.forms_on(self.target()).any(could_read)
    }

    pub fn value(
        &self,
        source: &Source,
        accepts: &Accepts,
        slot: &Slot,
        form: &Form,
    ) -> Option<Content> {
        let Source {
            atom, modifiers, ..
        } = *source;
        let holds_modifiers = accepts.modifiers.is_some();
        match atom {
            _ if !source.wrappers().all(|wrapper| slot.allows(wrapper)) => None,
            Atom::Register(_) | Atom::SomeRegister(_) if modifiers.any() && !holds_modifiers => {
                None
            }
            Atom::Register(register) => accepts
                .takes(register)
                .then_some(Content::Register(register)),
            Atom::SomeRegister(bank) => {
                let takes_bank =
                    accepts.width(bank).is_some() || (accepts.halves && bank.is_vector());
                takes_bank.then_some(Content::Unknown)
            }
            Atom::Number(number) if !constant::fits(accepts, number, modifiers, self.target()) => {
                None
            }
            // The class lets a number into a field that is only for registers.
            Atom::Number(number) if slot.value_type.is_none() && holds_modifiers => {
                Some(Content::Integer(number.bits()))
            }
            Atom::Number(number) => {
                let unheld = Modifiers {
                    lit: modifiers.lit,
                    ..Modifiers::default()
                };
                let folded = if holds_modifiers { unheld } else { modifiers };
                Some(Content::Constant(constant::convert(
                    number,
                    folded,
                    slot,
                    form,
                    self.target(),
                )))
            }
            Atom::Symbol => accepts.symbol.then_some(Content::Symbol),
            Atom::Unknown => accepts.takes_constants().then_some(Content::Unknown),
        }
    }
}

impl<'a> Matched<'a> {
    pub fn is_vector_alu(&self) -> bool {
        self.form.format.is_vector_alu() || self.form.format == Format::Vinterp
    }

    /// The first written operand with this role.
    #[inline]
    pub fn get(&self, role: Role) -> Option<&Bound> {
        if !self.form.has_slot(role) {
            return None;
        }
        self.operands
            .iter()
            .find(|operand| operand.slot.role == role)
    }

    pub fn register(&self, role: Role) -> Option<(Register, &Bound)> {
        let operand = self.get(role)?;
        Some((operand.register()?, operand))
    }

    /// A modifier's value, or its default. `None` if the value is unknown.
    pub fn integer(&self, role: Role) -> Option<i64> {
        match self.get(role) {
            Some(operand) => operand.integer(),
            None => Some(self.form.slot(role).map_or(0, |slot| slot.default as i64)),
        }
    }

    /// A modifier that is written and is not zero.
    pub fn set(&self, role: Role) -> Option<(i64, &Bound)> {
        let operand = self.get(role)?;
        Some((operand.integer().filter(|value| *value != 0)?, operand))
    }

    pub fn registers(&self) -> impl Iterator<Item = (Register, &Bound)> {
        self.operands
            .iter()
            .filter_map(|operand| Some((operand.register()?, operand)))
    }

    /// src0, src1 and src2, of both halves of a dual instruction.
    pub fn sources(&self) -> impl Iterator<Item = &Bound> {
        let is_source = |role| matches!(role, Role::Src0 | Role::Src1 | Role::Src2);
        self.operands
            .iter()
            .filter(move |operand| is_source(operand.slot.role) && operand.slot.class().is_some())
    }

    pub fn text(&self, operand: &Bound) -> &'a str {
        self.statement.text(operand.span)
    }

    /// Where a modifier is written, or else the mnemonic.
    pub fn span_of(&self, role: Role) -> Span {
        self.get(role)
            .map_or(self.statement.name.span, |operand| operand.span)
    }

    /// A register or constant as it was written.
    pub fn source(&self, operand: &Bound) -> Option<Source> {
        let mut arguments = self.statement.arguments.iter();
        arguments
            .find(|argument| argument.span == operand.span)?
            .source
    }

    /// The text of an operand without the source modifiers around it.
    pub fn atom_span(&self, operand: &Bound) -> Span {
        self.source(operand)
            .map_or(operand.span, |source| source.span)
    }
}
