//! The places where no instruction can be put in.

use gcnls_isa::{Syntax, Trait};

use super::Code;

impl Code<'_> {
    /// For each instruction, whether one put before it would upset a distance that is written as a
    /// number: a branch's, or that from `s_getpc_b64` to the `name@rel32@lo+4` after it.
    pub fn pinned(&self) -> Vec<bool> {
        const ADDRESS_STEPS: usize = 6;
        let has_distance = self.by_class(|instruction| {
            let mut operands = instruction.operands.iter();
            operands.any(|it| it.slot.syntax == Syntax::Branch && it.integer().is_some())
        });
        let mut changes = vec![0i32; self.instructions.len() + 1];
        for (index, instruction) in self.instructions.iter().enumerate() {
            let span = if instruction.reads_pc() {
                let steps = self.instructions.iter().skip(index + 1).take(ADDRESS_STEPS);
                let steps =
                    steps.take_while(|it| !it.form.is(Trait::Branch) && !it.form.is(Trait::Call));
                index + 1..index + 1 + steps.count()
            } else if has_distance[instruction] {
                match self.target_of(instruction).map(|it| self.first_from(it)) {
                    Some(target) if target > index => index + 1..target,
                    target => target.unwrap_or(0)..index + 1,
                }
            } else {
                continue;
            };
            changes[span.start] += 1;
            changes[span.end] -= 1;
        }
        let depths = changes.iter().scan(0, |depth, change| {
            *depth += change;
            Some(*depth > 0)
        });
        depths.collect()
    }
}
