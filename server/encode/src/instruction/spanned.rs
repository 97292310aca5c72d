//! An instruction with the places of its operands in the line.

use std::ops::Deref;

use gcnls_isa::{Inst, Register, Slot};
use gcnls_syntax::Span;
use smallvec::SmallVec;

use super::Bound;

#[derive(Clone, Debug, PartialEq)]
pub struct SpannedInst {
    inst: Inst,
    /// A bit for each slot of the form that is written, defaults and fixed text included.
    written: u64,
    /// Of those slots, in order.
    spans: SmallVec<[Span; 4]>,
}

impl Deref for SpannedInst {
    type Target = Inst;

    fn deref(&self) -> &Inst {
        &self.inst
    }
}

impl SpannedInst {
    pub(crate) fn new(inst: Inst, bounds: &[Bound]) -> SpannedInst {
        let mut bounds = bounds.iter().peekable();
        SpannedInst::with(inst, |_, slot| {
            Some(bounds.next_if(|it| it.slot == slot)?.span)
        })
    }

    /// For an instruction that is written as numbers: `span` stands for each of its parts.
    pub fn at(inst: Inst, span: Span) -> SpannedInst {
        SpannedInst::with(inst, |inst, slot| {
            let is_part = inst.operands.iter().any(|it| it.slot == slot)
                || inst.modifiers.iter().any(|it| it.slot == slot);
            is_part.then_some(span)
        })
    }

    fn with(inst: Inst, mut span_of: impl FnMut(&Inst, &Slot) -> Option<Span>) -> SpannedInst {
        let (mut written, mut spans) = (0, SmallVec::new());
        for (slot, bit) in inst.form.slots.iter().zip(0..u64::BITS) {
            if let Some(span) = span_of(&inst, slot) {
                written |= 1 << bit;
                spans.push(span);
            }
        }
        SpannedInst {
            inst,
            written,
            spans,
        }
    }

    /// All that is written, in the form's order.
    #[inline]
    pub fn spans(&self) -> impl Iterator<Item = (&'static Slot, Span)> {
        let slots = self.inst.form.slots.iter().zip(0..u64::BITS);
        let written = slots.filter(|(_, bit)| self.written >> bit & 1 == 1);
        self.spans
            .iter()
            .zip(written)
            .map(|(span, (slot, _))| (slot, *span))
    }

    /// The text in a slot, source modifiers included. `None` if it is left out.
    #[inline]
    pub fn span(&self, slot: &Slot) -> Option<Span> {
        Some(self.spans().find(|(own, _)| *own == slot)?.1)
    }

    /// The target of a direct branch or call.
    pub fn branch_span(&self) -> Option<Span> {
        self.span(self.branch_operand()?.slot)
    }

    pub fn spanned_registers(&self) -> impl Iterator<Item = (Register, &'static Slot, Span)> {
        let operands = self.inst.operands.iter();
        operands.filter_map(|it| Some((it.register()?, it.slot, self.span(it.slot)?)))
    }
}
