//! Distances that the source gives as numbers, so that the assembler does not adjust them.

use std::ops::Range;

use gcnls_isa::{Effect, inst::Operand};
use gcnls_isa::{Format, Trait};
use gcnls_object::Address;

use crate::code::{Cfg, Instruction, Units, Use};

/// The instructions after `s_getpc_b64` that hold the offsets of `name@rel32@lo+4` and its like.
pub const ADDRESS_STEPS: u32 = 6;
/// How far the result of `s_getpc_b64` is followed.
const FOLLOWED_STEPS: usize = 16;

/// As in `1f` and `2b`.
pub fn is_local_label(text: &str) -> bool {
    let number = text.strip_suffix(['f', 'b']);
    number.is_some_and(|it| it.parse::<u64>().is_ok())
}

fn names_symbol(instruction: &Instruction) -> bool {
    instruction.inst.unresolved_operand().is_some()
}

/// The number that an addition or a subtraction adds.
fn addend(instruction: &Instruction) -> Option<i64> {
    let name = instruction.form.mnemonic;
    let value = match instruction.inst.operands.iter().find_map(Operand::constant) {
        Some(bits) => i64::from(bits as i32),
        None if name.starts_with("s_addk") => i64::from(instruction.simm16() as i16),
        None => return None,
    };
    if name.starts_with("s_add") {
        Some(value)
    } else if name.starts_with("s_sub") {
        Some(-value)
    } else {
        None
    }
}

impl Cfg<'_> {
    /// For each instruction, whether one put before it would upset such a distance.
    pub(super) fn within_distances(&self) -> Vec<bool> {
        let mut changes = vec![0i32; self.instructions.len() + 1];
        for index in 0..self.instructions.len() {
            if let Some(span) = self.counted_span(index) {
                changes[span.start] += 1;
                changes[span.end] -= 1;
            }
        }
        let depths = changes.iter().scan(0, |depth, change| {
            *depth += change;
            Some(*depth > 0)
        });
        depths.collect()
    }

    fn counted_span(&self, index: usize) -> Option<Range<usize>> {
        let instruction = &self.instructions[index];
        if instruction.reads_pc() {
            self.span_of_address(index)
        } else if instruction.form.has(Effect::AddsToPc) && !names_symbol(instruction) {
            Some(self.span_of_offset(index, addend(instruction)))
        } else if instruction.form.has_branch_offset() {
            self.span_of_branch(index)
        } else {
            None
        }
    }

    /// `None` for a branch to a label.
    fn span_of_branch(&self, index: usize) -> Option<Range<usize>> {
        let branch = &self.instructions[index];
        if branch.inst.branch_operand()?.immediate().is_some() {
            return Some(self.span_to(index, self.target_of(branch)));
        }
        let text = self
            .program
            .text_at(branch.placed.origin, branch.inst.branch_span()?);
        if is_local_label(text) || self.program.extent(text.trim_matches('"')).is_some() {
            return None;
        }
        // A symbol such as `done + 8` may count from any label.
        branch.placed.jump.map(|_| self.span_of_offset(index, None))
    }

    /// What an address that starts from `s_getpc_b64` counts across.
    fn span_of_address(&self, index: usize) -> Option<Range<usize>> {
        let pair = self.instructions[index].writes().next()?.units;
        let low = Units {
            end: pair.start + 1,
            ..pair
        };
        let is_low = |it: &Use| it.units.overlaps(low);
        let later = &self.instructions[index + 1..];
        let later = &later[..later.len().min(FOLLOWED_STEPS)];
        let jump = later.iter().position(Instruction::is_jump);
        let steps = &later[..jump.unwrap_or(later.len())];
        let Some(first) = steps.iter().position(|it| it.uses.iter().any(is_low)) else {
            return Some(self.span_of_offset(index, None));
        };
        if !steps[first].reads().any(is_low) {
            // Only the high half is kept.
            return None;
        }
        let sum = steps[first].writes().next().map_or(low, |it| it.units);
        let adds_more = |it: &Instruction| {
            matches!(it.form.format, Format::Sop2 | Format::Sopk)
                && it.reads().any(|it| it.units.start == sum.start)
                && it.writes().any(|it| it.units.start == sum.start)
        };
        let is_indexed = steps[first + 1..].iter().any(adds_more);
        let is_labelled = steps[..=first].iter().any(names_symbol);
        if is_indexed && (jump.is_some() || !is_labelled) {
            return Some(self.span_of_offset(index, None));
        }
        if !is_labelled {
            return Some(self.span_of_offset(index, addend(&steps[first])));
        }
        let held = steps.iter().take((first + 2).max(ADDRESS_STEPS as usize));
        let held = held.take_while(|it| !it.form.is(Trait::Branch));
        Some(index + 1..index + 1 + held.count())
    }

    /// From the end of an instruction across a number of bytes. If that is computed, as for a table
    /// of jumps, it can lead anywhere in the section.
    fn span_of_offset(&self, index: usize, bytes: Option<i64>) -> Range<usize> {
        let instruction = &self.instructions[index];
        let Some(bytes) = bytes else {
            let section = instruction.placed.stretch.section;
            let start = (self.addresses).partition_point(|it| it.stretch.section < section);
            let end = (self.addresses).partition_point(|it| it.stretch.section <= section);
            return start..end;
        };
        let target = Address {
            offset: instruction.end().saturating_add_signed(bytes),
            ..instruction.address()
        };
        self.span_to(index, Some(target))
    }

    /// No target stands for one before the start of the section.
    fn span_to(&self, index: usize, target: Option<Address>) -> Range<usize> {
        match target.map(|it| self.first_from(it)) {
            Some(target) if target > index => index + 1..target,
            target => target.unwrap_or(0)..index + 1,
        }
    }
}
