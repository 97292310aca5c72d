//! A form, with all that can be worked out about it before any bits are seen.

use std::cmp::Reverse;

use gcnls_asm::{notation, syntax};
use gcnls_isa::{Accepts, Form, Format, Mnemonic, Role, Slot, Suffix, Syntax, Target};

use super::bits::{Bits, layout_fields};
use super::index::is_opcode;

pub struct Candidate {
    pub form: &'static Form,
    /// The mnemonic, with a suffix where LLVM prints one.
    pub name: String,
    pub base: Bits,
    /// The bits that no operand fills.
    pub fixed: Bits,
    /// The bits whose very value may decide whether the text assembles: all but plain numbers.
    pub decisive: Bits,
    /// In the order in which they are written.
    pub parts: Vec<Part>,
}

pub struct Part {
    pub slot: &'static Slot,
    pub accepts: Option<&'static Accepts>,
    /// The bits of a value that the instruction holds.
    pub mask: u64,
    /// What stands before it.
    pub separator: &'static str,
    /// The names of its values, or the keyword of a flag.
    pub names: Vec<&'static str>,
    pub is_signed: bool,
}

impl Candidate {
    pub fn new(mnemonic: &Mnemonic, form: &'static Form, target: Target) -> Candidate {
        let mut slots: Vec<_> = form.slots.iter().collect();
        // The tables have a typed buffer's format before soffset, where it cannot have a name.
        if let Some(at) = slots.iter().position(|slot| slot.role == Role::Format)
            && at + 1 < slots.len()
        {
            slots.swap(at, at + 1);
        }
        let before = std::iter::once(None).chain(slots.iter().copied().map(Some));
        let parts = before.zip(&slots);
        let whole = Bits::range(0..8 * form.size() as u32);
        let without = |limit: fn(&Slot) -> u8| {
            let fields = slots.iter().map(|it| Bits::of_field(&it.field, limit(it)));
            fields.fold(whole, |rest, field| rest & !field)
        };
        Candidate {
            form,
            name: format!("{}{}", form.mnemonic, suffix(mnemonic, form, target)),
            base: Bits::base(form),
            fixed: without(|_| u8::MAX),
            decisive: without(plain_bits),
            parts: parts
                .map(|(before, slot)| Part::new(form, before, slot, target))
                .collect(),
        }
    }

    /// A form that fixes more bits is the more exact reading, as `off` is for a `null` address.
    /// Among equals, LLVM spells out an implied `vcc`.
    pub fn rank(&self) -> impl Ord + use<> {
        let spelled = self.parts.iter().filter(|part| part.accepts.is_some());
        Reverse((self.fixed.count(), spelled.count()))
    }

    /// The fixed bits without which it would be another instruction, or one of another size.
    pub fn identity(&self, target: Target) -> Bits {
        let is_extended = self.form.is_dpp() || self.form.is_sdwa();
        let fields = layout_fields(self.form, target.processor).into_iter();
        let own = fields.filter(|(name, _)| {
            is_opcode(name) || *name == "nsa" || (is_extended && *name == "src0")
        });
        own.fold(Bits::default(), |all, (_, bits)| all | Bits::range(bits)) & self.fixed
    }
}

/// How many of the low bits of a slot's value the rules do not tell apart, or see only as `shape`
/// sums them up.
fn plain_bits(slot: &Slot) -> u8 {
    match (slot.syntax, slot.role) {
        (_, Role::Imm | Role::Dpp8 | Role::RowMask | Role::BankMask) => u8::MAX,
        (_, Role::Offset0 | Role::Offset1 | Role::Bitop3) => u8::MAX,
        (Syntax::Value(_), _) => 8,
        (Syntax::Swizzle | Syntax::SmrdLiteral, _) => 0,
        (Syntax::Integer16 | Syntax::Unsigned16 | Syntax::Branch, _) => u8::MAX,
        // The top two bits decide whether an offset is in range.
        (_, Role::Offset) => (slot.field.value_mask().count_ones() as u8).saturating_sub(2),
        _ => 0,
    }
}

/// LLVM gives `_e32` and `_e64` only to an instruction that has both.
fn suffix(mnemonic: &Mnemonic, form: &Form, target: Target) -> &'static str {
    let has = |suffix| (mnemonic.forms_on(target)).any(|it| it.suffix == Some(suffix));
    match form.suffix {
        Some(Suffix::E32) if !has(Suffix::E64) || form.slots.is_empty() => "",
        Some(Suffix::E64) if !has(Suffix::E32) => "",
        suffix => suffix.map_or("", Suffix::text),
    }
}

impl Part {
    fn new(form: &Form, before: Option<&Slot>, slot: &'static Slot, target: Target) -> Part {
        let separator = match (before.map(|it| it.syntax), slot.syntax) {
            (_, Syntax::Word("]")) | (Some(Syntax::Word("[")), _) => "",
            (None, _) | (_, Syntax::Word("::")) => " ",
            (Some(Syntax::Word(word)), _) if word == "::" || word.starts_with("v_dual_") => " ",
            _ if slot.is_modifier() => " ",
            _ => ", ",
        };
        let names = match slot.syntax {
            Syntax::R128 if target.has(gcnls_isa::Feature::R128MeansA16) => vec!["a16"],
            Syntax::R128 | Syntax::Flag => vec![slot.name],
            Syntax::Number | Syntax::Dim | Syntax::InterpSlot | Syntax::GprIdx => {
                syntax::value_names(slot, target)
            }
            _ => Vec::new(),
        };
        let may_be_negative = slot.role == Role::Offset
            && (form.format.is_flat() || form.format == Format::Smem)
            && notation::offset_range(form, target).is_some_and(|range| *range.start() < 0);
        Part {
            slot,
            accepts: slot.class().map(|class| class.on(target)),
            mask: slot.field.value_mask(),
            separator,
            names,
            is_signed: may_be_negative,
        }
    }
}
