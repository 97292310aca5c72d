//! Puts the operands' values into their fields.

use gcnls_isa::inst::Value;
use gcnls_isa::{
    Encoding, Feature, Group, Inst, Mark, Quirk, Register, Role, Special, Syntax, Words,
};

use super::matcher::Matched;
use super::{Bound, Content, Fixup, FixupKind, constant};

impl Matched<'_> {
    fn encoding(&self, operand: &Bound) -> Option<Encoding> {
        let is_wide = constant::size(operand.slot) == 8 && self.target.has(Feature::Literal64);
        match (operand.content, operand.slot.syntax) {
            (Content::Constant(constant), _) => Some(constant.encoding),
            (Content::Symbol, Syntax::Value(_)) if is_wide => Some(Encoding::Literal64),
            (Content::Symbol, Syntax::Value(_)) => Some(Encoding::Literal32),
            _ => None,
        }
    }

    /// The first operand that asks for literal words after the instruction.
    pub fn trailing_literal(&self) -> Option<&Bound> {
        let needs_one = |operand: &&Bound| {
            matches!(
                self.encoding(operand),
                Some(Encoding::Literal32 | Encoding::Literal64)
            )
        };
        self.operands
            .iter()
            .find(needs_one)
            .filter(|_| self.form.slot(Role::Imm).is_none())
    }

    pub fn is_taken_for_number(&self, operand: &Bound) -> bool {
        let class = operand
            .slot
            .class()
            .filter(|_| operand.register().is_some());
        class.is_some_and(|class| class.on(self.target).is_inline_only())
    }

    /// The value from which an operand's field is filled.
    pub fn field_value(&self, operand: &Bound) -> u64 {
        let code = match (operand.content, self.encoding(operand)) {
            (Content::Integer(value), _) if operand.slot.class().is_some() => value as u64 & 0x1ff,
            (Content::Integer(value), _) => return value as u64,
            (Content::Constant(constant), _) if operand.slot.role == Role::Imm => {
                return constant.literal;
            }
            (Content::Register(Register::Special(special)), _)
                if self.is_taken_for_number(operand) =>
            {
                let code = Group::RegisterAsNumber.value(special.name(), self.target.processor);
                code.unwrap_or_default().into()
            }
            (Content::Register(register), _) => {
                let code = register.code(self.target.processor);
                let is_vcc = matches!(register, Register::Special(Special::Vcc | Special::VccLo));
                match operand.slot.field.value_mask() & Mark::NotVcc.bit() {
                    0 => code,
                    _ if is_vcc => 0,
                    not_vcc => code | not_vcc,
                }
            }
            (_, Some(encoding)) => encoding.code().into(),
            _ => 0,
        };
        let modifiers = operand.modifiers;
        let marks = [
            (modifiers.neg, Mark::Neg),
            (modifiers.abs, Mark::Abs),
            (modifiers.sext, Mark::Sext),
        ];
        marks
            .iter()
            .filter(|(on, _)| *on)
            .fold(code, |code, (_, mark)| code | mark.bit())
    }

    /// A compressed export packs its first and third sources into two fields, each of which has
    /// two enable bits.
    fn compressed_export_value(&self, role: Role) -> Option<u64> {
        let value = |role| {
            self.get(role)
                .map_or(0, |operand| self.field_value(operand))
        };
        let (first, third, enable) = (value(Role::Src0), value(Role::Src2), Mark::Vector.bit());
        match role {
            Role::Src1 => Some(third & !enable | first & enable),
            Role::Src2 | Role::Src3 => Some(third & enable),
            _ => None,
        }
    }

    /// Their bits of `op_sel`.
    fn sources_with_halves(&self) -> u64 {
        let has_half = |role| {
            self.get(role)
                .and_then(|it| it.register()?.half())
                .is_some()
        };
        let sources = [Role::Src0, Role::Src1, Role::Src2].into_iter().zip(0..);
        sources
            .map(|(role, bit)| u64::from(has_half(role)) << bit)
            .sum()
    }

    /// With any literal. A place that a fixup fills is zero.
    pub fn words(&self) -> Words {
        let is_compressed = self.get(Role::Compr).is_some();
        let mut flips = Words::default();
        let mut written = self.operands.iter().peekable();
        for slot in self.form.slots {
            let operand = written.next_if(|operand| operand.slot == slot);
            let mut value = operand.map_or(slot.default, |operand| self.field_value(operand));
            if is_compressed && let Some(moved) = self.compressed_export_value(slot.role) {
                value = moved;
            }
            if slot.role == Role::OpSel && self.target.has_quirk(Quirk::HalvesAreUnchecked) {
                value &= !self.sources_with_halves();
            }
            slot.field.place(value, &mut flips);
        }
        let mut words = self.form.base;
        words.flip(&flips);

        if let Some(operand) = self.trailing_literal()
            && self.form.has_room_for_literal(self.target)
        {
            let literal = operand.constant().map_or(0, |constant| constant.literal);
            words.push(literal as u32);
            if self.encoding(operand) == Some(Encoding::Literal64) {
                words.push((literal >> 32) as u32);
            }
        }
        words
    }

    /// `size` is the instruction's, in bytes.
    pub fn fixup(&self, size: u8) -> Option<Fixup> {
        let operand = self
            .operands
            .iter()
            .find(|it| it.content == Content::Symbol)?;
        let (kind, offset) = match self.encoding(operand) {
            None => (FixupKind::Branch, 0),
            Some(Encoding::Literal64) => (FixupKind::Literal64, size.saturating_sub(8)),
            Some(_) => (FixupKind::Literal32, size.saturating_sub(4)),
        };
        Some(Fixup {
            kind,
            offset,
            span: operand.span,
        })
    }

    pub fn inst(&self, words: Words) -> Inst {
        Inst::new(self.form, words, self.target, |slot| {
            let operand = self.operands.iter().find(|it| it.slot == slot)?;
            match operand.content {
                Content::Register(register) => Some(Value::Register(register)),
                Content::Constant(it) => {
                    Some(Value::constant(it.encoding, it.literal, slot, self.target))
                }
                Content::Word => Some(Value::Off),
                Content::Symbol | Content::Unknown => Some(Value::Unresolved),
                Content::Integer(_) => None,
            }
        })
    }
}
