//! Which words an instruction really reads, and whether a value ever comes to matter.

use foldhash::HashMap;
use gcnls_isa::{Access, Bank, Effect, Format, Role, Trait, ValueType};

use super::Values;
use crate::code::{Instruction, UnitSet, Units, Use};

/// How many instructions a value is followed through.
const MAX_STEPS: usize = 20_000;

/// Where LLVM's calling convention passes arguments and results.
pub fn call_registers() -> [Units; 2] {
    [Bank::Sgpr, Bank::Vgpr].map(|bank| Units::numbered(bank, 0, 32))
}

impl Instruction<'_> {
    /// The part of an operand whose old value the result depends on.
    pub fn needed(&self, used: &Use) -> Option<Units> {
        let form = self.form;
        let is_data = form.is(Trait::Store) || form.is(Trait::AtomicReturn);
        let is_read = match used.access {
            Access::Reads => used.slot.is_none_or(|it| form.access(it) == Access::Reads),
            Access::Writes => false,
            // Any other destination is read only so that some of it can stay as it is.
            Access::Updates => {
                form.is(Trait::Accumulates)
                    || form.format == Format::Sopk
                    || form.is(Trait::Swmmac)
                    || (is_data && !self.is_load_to_lds())
            }
        };
        if !is_read
            || self.is_constant()
            || (self.is_load_to_lds() && used.role() == Some(Role::Vdata))
        {
            return None;
        }
        let source = [Role::Src0, Role::Src1, Role::Src2]
            .iter()
            .position(|it| Some(*it) == used.role());
        let Some(source) = source.filter(|_| self.selects_words() && used.units.count() == 2)
        else {
            return Some(used.units);
        };
        let select = |role| (self.inst.integer(role).unwrap_or(0) >> source & 1) as u16;
        let (low, mut high) = (select(Role::OpSel), select(Role::OpSelHi));
        if form.has(Effect::PicksWords) || !used.units.is_vector() {
            high = low;
        }
        let start = used.units.start;
        Some(Units::one(start + low).hull(Units::one(start + high)))
    }

    /// Whether `op_sel` picks whole words of its sources.
    fn selects_words(&self) -> bool {
        let source = self.form.slot(Role::Src0).and_then(|it| it.value_type);
        self.form.format == Format::Vop3p
            && (source == Some(ValueType::V2F32) || self.form.has(Effect::PicksWords))
    }

    /// Whether its result is the same whatever its sources hold, as that of `x ^ x` is.
    fn is_constant(&self) -> bool {
        let value = |role| self.inst.operand(role).map(|it| it.value);
        let is_zero = |role| self.inst.constant(role) == Some(0);
        (self.form.has(Effect::CancelsEqualSources)
            && value(Role::Src0) == value(Role::Src1)
            && !self.form.is_dpp())
            || (self.form.has(Effect::AbsorbsZero) && (is_zero(Role::Src0) || is_zero(Role::Src1)))
    }

    fn is_arithmetic(&self) -> bool {
        use Format::*;
        let format = self.form.format;
        let is_alu = format.is_vector_alu() || matches!(format, Sop1 | Sop2 | Sopc | Sopk);
        is_alu && !self.is_jump() && self.writes().next().is_some()
    }

    /// The part of a destination that depends on the marked units. The low word of a 64-bit integer
    /// result mostly does not depend on a high word.
    fn tainted(&self, written: &Use, marked: &UnitSet) -> Option<Units> {
        let is_paired = written.units.count() == 2 && self.form.has(Effect::KeepsLowWordApart);
        let mut result: Option<Units> = None;
        for used in self.uses.iter() {
            let is_half = self.form.format.is_dual()
                && used.slot.map(|it| it.name.ends_with('X'))
                    != written.slot.map(|it| it.name.ends_with('X'));
            let Some(needed) = self
                .needed(used)
                .filter(|it| marked.overlaps(*it) && !is_half)
            else {
                continue;
            };
            let is_wide = used.units.count() == 2
                && used.slot.is_some_and(|it| {
                    it.value_type != Some(ValueType::F64) || self.form.has(Effect::Copies)
                });
            let part = match marked.overlaps(Units::one(needed.start)) {
                false if is_paired && is_wide => Units::one(written.units.start + 1),
                _ => written.units,
            };
            result = Some(result.map_or(part, |it| it.hull(part)));
        }
        result
    }
}

impl Values<'_> {
    /// The first instruction that stores, addresses or branches by what these units hold at `at`.
    pub fn first_sink(&self, at: usize, units: &UnitSet) -> Option<usize> {
        let code = self.code;
        let mut open = vec![(at, units.clone())];
        let (mut entered, mut steps) = (HashMap::<usize, UnitSet>::default(), 0);
        while let Some((start, mut marked)) = open.pop() {
            let block = code.instructions[start].block;
            for index in start..code.blocks[block].range.end {
                let instruction = &code.instructions[index];
                steps += 1;
                if marked.is_empty() || steps > MAX_STEPS || !self.spend() {
                    break;
                }
                if instruction.form.is(Trait::Call)
                    && call_registers().iter().any(|it| marked.overlaps(*it))
                {
                    return Some(index);
                }
                if !instruction.uses.iter().any(|it| marked.overlaps(it.units)) {
                    continue;
                }
                let mut needed = instruction
                    .uses
                    .iter()
                    .filter_map(|it| instruction.needed(it));
                let is_used = needed.any(|it| marked.overlaps(it));
                let steers = instruction
                    .writes()
                    .any(|it| it.units.overlaps(Units::EXEC));
                if is_used && (steers || !instruction.is_arithmetic()) {
                    return Some(index);
                }
                let before = marked.clone();
                for written in instruction.writes() {
                    if !instruction.form.has(Effect::WritesLane) {
                        marked.remove(written.units);
                    }
                    if let Some(part) = instruction.tainted(written, &before) {
                        marked.add(part);
                    }
                }
            }
            if !marked.is_empty() && steps <= MAX_STEPS {
                let new = self.successors[block]
                    .iter()
                    .filter(|it| entered.entry(**it).or_default().join(&marked));
                open.extend(new.map(|it| (code.blocks[*it].range.start, marked.clone())));
            }
        }
        None
    }
}
