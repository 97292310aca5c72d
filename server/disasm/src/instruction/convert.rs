//! The operands that were read from the fields, as other crates take them.

use gcnls_encode::notation::{self, Number};
use gcnls_encode::{Bound, Content, Modifiers};
use gcnls_isa::inst::Value;
use gcnls_isa::{Encoding, Inst, Role, Target};
use gcnls_syntax::Span;

use super::bits::Bits;
use super::candidate::Candidate;
use super::modifier::{hint, is_left_out};
use super::operand::{Kind, Operand};

/// `None` if an operand's code means nothing.
pub fn inst(
    candidate: &Candidate,
    bits: &Bits,
    operands: &[Operand],
    target: Target,
) -> Option<Inst> {
    if operands.iter().any(|it| it.kind == Kind::Invalid) {
        return None;
    }
    let words = bits.0.into_iter().collect();
    Some(Inst::new(candidate.form, words, target, |slot| {
        let at = candidate.parts.iter().position(|it| it.slot == slot)?;
        let operand = operands.get(at)?;
        match operand.kind {
            Kind::Register(register) => Some(Value::Register(register)),
            Kind::Small(_) | Kind::Float { .. } => {
                let encoding = Encoding::Inline(operand.value as u8);
                Some(Value::constant(encoding, 0, slot, target))
            }
            Kind::Literal { constant, .. } => Some(Value::constant(
                constant.encoding,
                constant.literal,
                slot,
                target,
            )),
            Kind::Off => Some(Value::Off),
            Kind::Other | Kind::Invalid => None,
        }
    }))
}

/// Fills `written` with what the assembler's rules would see of the instruction's text.
pub fn as_written(
    candidate: &Candidate,
    operands: &[Operand],
    target: Target,
    written: &mut Vec<Bound>,
) {
    let form = candidate.form;
    written.clear();
    for (part, operand) in candidate.parts.iter().zip(operands) {
        let slot = part.slot;
        let content = match operand.kind {
            Kind::Register(register) => Content::Register(register),
            Kind::Small(value) => {
                let number = Number::Integer(value);
                Content::Constant(notation::convert(
                    number,
                    Modifiers::default(),
                    slot,
                    form,
                    target,
                ))
            }
            Kind::Float { constant, .. } | Kind::Literal { constant, .. } => {
                Content::Constant(constant)
            }
            Kind::Other if is_left_out(part, operand.value) => continue,
            Kind::Other if slot.role == Role::Cpol && target.generation() >= 12 => {
                let policy = operand.value as i64;
                Content::Integer(policy | hint(form, policy, target).map_or(0, |(_, bits)| bits))
            }
            Kind::Other if slot.role != Role::Word => Content::Integer(part.signed(operand.value)),
            Kind::Other | Kind::Off => Content::Word,
            Kind::Invalid => Content::Unknown,
        };
        written.push(Bound {
            slot,
            span: Span::default(),
            content,
            modifiers: operand.modifiers,
        });
    }
}
