//! `clobbered-state`: inline asm changes M0 or EXEC under the compiler's own code.

use std::collections::BTreeSet;

use gcnls_diagnostics::{Code, Example, Rule, Severity};
use gcnls_isa::{Effect, Role};
use gcnls_syntax::Span;

use crate::Found;
use crate::code::{Cfg, Instruction, Units};
use crate::resources::reads_m0;
use crate::values::Values;

pub static CLOBBERED_STATE: Rule = Rule {
    code: Code::ClobberedState,
    severity: Severity::Warning,
    summary: "Inline asm changes M0 or EXEC, and the compiler's code then relies on the old value.",
    reason: "The compiler keeps M0 and EXEC for itself. It sets M0 once for several instructions, \
        and moves its own instructions across an asm statement. Naming either as a clobber does \
        not stop that. Save the register in the statement that changes it, and restore it there.\n\n\
        A statement that narrows EXEC and does not restore it is reported from the source alone. The rest \
        is found in compiled code, where `;;#ASMSTART` and `;;#ASMEND` enclose each statement. It is a hint if \
        the compiler's value is a null pointer for a load to LDS, as the asm is then meant to give the address.",
    example: Example {
        target: "gfx942",
        wrong: "s_mov_b32 m0, 0\n;;#ASMSTART\ns_mov_b32 m0, 1024\n;;#ASMEND\n\
            s_nop 0\nglobal_load_lds_dword v[0:1], off",
        right: "s_mov_b32 m0, 0\n;;#ASMSTART\ns_mov_b32 s4, m0\ns_mov_b32 m0, 1024\ns_mov_b32 m0, s4\n\
            ;;#ASMEND\ns_nop 0\nglobal_load_lds_dword v[0:1], off",
    },
};

#[derive(Clone, Default, PartialEq)]
struct State {
    /// The compiler's last write.
    set_by: Option<usize>,
    /// The write in asm whose value may still be there.
    changed_by: Option<(usize, Span)>,
    /// The first unit of each register that may hold the compiler's value.
    copies: BTreeSet<u16>,
}

struct Tracker<'a> {
    code: &'a Cfg<'a>,
    register: Units,
    is_inline: &'a [bool],
}

pub fn check(values: &Values, found: &mut Vec<Found>) {
    let code = values.code;
    let is_inline = code.inline_instructions();
    if is_inline.is_empty() {
        return;
    }
    for register in [Units::M0, Units::EXEC] {
        let mut all = code.instructions.iter().zip(is_inline);
        if all.any(|(it, is_inline)| *is_inline && written(it, register).is_some()) {
            let tracker = Tracker {
                code,
                register,
                is_inline,
            };
            tracker.check(found);
        }
    }
}

fn written(instruction: &Instruction, register: Units) -> Option<Span> {
    let mut writes = instruction.writes();
    Some(writes.find(|it| it.units.overlaps(register))?.span)
}

/// The value of a move of a number.
fn constant(instruction: &Instruction) -> Option<u64> {
    match instruction.inst.operand(Role::Src1) {
        None => instruction.inst.constant(Role::Src0),
        Some(_) => None,
    }
}

impl Tracker<'_> {
    fn check(&self, found: &mut Vec<Found>) {
        let run = |block, state: &mut State| {
            let mut has_victim = false;
            self.run(block, state, |_, _, _| has_victim = true);
            has_victim
        };
        let join = |into: &mut State, state: &State, _| {
            let before = into.clone();
            into.set_by = into.set_by.or(state.set_by);
            into.changed_by = into.changed_by.or(state.changed_by);
            into.copies.extend(&state.copies);
            *into != before
        };
        for (block, mut state) in self.code.forward(run, join) {
            self.run(block, &mut state, |set_by, change, victim| {
                found.push(self.describe(set_by, change, victim));
            });
        }
    }

    fn run(
        &self,
        block: usize,
        state: &mut State,
        mut report: impl FnMut(Option<usize>, (usize, Span), usize),
    ) {
        for (index, instruction) in self.code.instructions_of(block) {
            let is_inline = self.is_inline[index];
            let is_expected = self.register == Units::EXEC || state.set_by.is_some();
            if !is_inline
                && self.relies_on_it(instruction)
                && let Some(change) = state.changed_by.take().filter(|_| is_expected)
            {
                report(state.set_by, change, index);
            }
            let is_original = self.has_original_source(instruction, state);
            for write in instruction.writes() {
                match is_original && write.slot.is_some() {
                    true => state.copies.insert(write.units.start),
                    false => state.copies.remove(&write.units.start),
                };
            }
            let Some(span) = written(instruction, self.register) else {
                continue;
            };
            if !is_inline {
                (state.set_by, state.changed_by) = (Some(index), None);
            } else if self.restores(instruction, is_original, state) {
                state.changed_by = None;
            } else {
                state.changed_by = Some((index, span));
            }
        }
    }

    fn relies_on_it(&self, instruction: &Instruction) -> bool {
        match self.register {
            Units::M0 => reads_m0(instruction, self.code.target),
            // A copy of EXEC may be meant for the asm.
            _ => {
                (instruction.uses.iter()).any(|it| it.units.is_vector())
                    && (instruction.reads()).any(|it| it.units.overlaps(Units::EXEC))
                    && !instruction.form.has(Effect::ReadsLane)
                    && !instruction.form.has(Effect::WritesLane)
            }
        }
    }

    /// Whether its result may be the compiler's value. One that comes back from a spill may be.
    fn has_original_source(&self, instruction: &Instruction, state: &State) -> bool {
        let is_vector = instruction.uses.iter().any(|it| it.units.is_vector());
        if is_vector {
            return instruction.form.has(Effect::ReadsLane) && self.register == Units::EXEC;
        }
        instruction
            .reads()
            .any(|it| match it.units.overlaps(self.register) {
                true => state.changed_by.is_none(),
                false => state.copies.contains(&it.units.start),
            })
    }

    fn restores(&self, instruction: &Instruction, is_original: bool, state: &State) -> bool {
        let mut named = instruction.reads().filter(|it| it.slot.is_some());
        let writes_only_it = !instruction.writes().any(|it| it.units.bank().is_some());
        let expected = match self.register {
            Units::M0 => (state.set_by).and_then(|it| constant(&self.code.instructions[it])),
            // Code that turns all lanes on again is for places where all were on.
            _ => constant(instruction).filter(|it| *it as u32 == u32::MAX),
        };
        let is_copy = match state.changed_by {
            Some(_) => named.any(|it| state.copies.contains(&it.units.start)),
            None => is_original && instruction.inst.operand(Role::Src1).is_none(),
        };
        writes_only_it && (is_copy || (expected.is_some() && expected == constant(instruction)))
    }

    /// Whether the compiler was given a null pointer for a load to LDS. That is all ones.
    fn lacks_address(&self, set_by: Option<usize>, victim: &Instruction) -> bool {
        let value = set_by.and_then(|it| constant(&self.code.instructions[it]));
        self.register == Units::M0
            && victim.form.has(Effect::Fetches)
            && value.is_some_and(|it| it as u32 == u32::MAX)
    }

    fn describe(&self, set_by: Option<usize>, (at, span): (usize, Span), victim: usize) -> Found {
        let name = if self.register == Units::M0 {
            "M0"
        } else {
            "EXEC"
        };
        let instruction = &self.code.instructions[victim];
        let mnemonic = instruction.form.mnemonic;
        let finding = if self.lacks_address(set_by, instruction) {
            let message = format!(
                "this gives the compiler's `{mnemonic}` its LDS address, but the compiler is free to write its null pointer to M0 between them"
            );
            let mut finding = CLOBBERED_STATE.at(span, message);
            finding.severity = Severity::Hint;
            finding.help("pass the address to the builtin, or put the load in this statement")
        } else {
            let message = format!(
                "this changes {name}, and the compiler's `{mnemonic}` relies on the old value"
            );
            let help = format!(
                "save {name} in an `=&s` operand, and restore it before the statement ends"
            );
            CLOBBERED_STATE.at(span, message).help(help)
        };
        let note = format!("`{mnemonic}` runs with the changed {name}");
        Found {
            at,
            finding,
            related: vec![(victim, instruction.mnemonic_span(), note)],
            insert: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use gcnls_diagnostics::Severity;

    use crate::testing::assemble;

    /// Brackets stand for the markers of a statement.
    fn count(code: &str) -> usize {
        let source =
            (code.replace("; ", "\n").replace('{', ";;#ASMSTART\n")).replace('}', "\n;;#ASMEND");
        let found = assemble("gfx942", &source).diagnostics.into_iter();
        found
            .filter(|it| it.rule == &super::CLOBBERED_STATE)
            .count()
    }

    #[test]
    fn m0_matters_only_between_the_compilers_write_and_its_read() {
        let read = "global_load_lds_dword v[0:1], off";
        for (code, expected) in [
            ("s_mov_b32 m0, 0; {s_mov_b32 m0, s1}", 1),
            ("s_mov_b32 m0, 0; {s_add_u32 m0, m0, 64}", 1),
            ("s_mov_b32 m0, 0; {s_mov_b32 m0, 0}", 0),
            ("{s_mov_b32 m0, s1}", 0),
            ("{s_mov_b32 m0, s1}; s_mov_b32 m0, 0", 0),
            (
                "s_mov_b32 m0, 0; {s_mov_b32 s2, m0; s_mov_b32 m0, 4}; {s_mov_b32 m0, s2}",
                0,
            ),
            (
                "s_mov_b32 m0, 0; {s_mov_b32 m0, 4; s_mov_b32 s2, m0; s_mov_b32 m0, s2}",
                1,
            ),
        ] {
            assert_eq!(count(&format!("{code}; {read}")), expected, "{code}");
        }
        let round_a_loop =
            format!("s_mov_b32 m0, 0; l: {read}; {{s_mov_b32 m0, 4}}; s_cbranch_scc1 l");
        assert_eq!(count(&round_a_loop), 1);
    }

    #[test]
    fn asm_that_replaces_a_null_pointer_is_a_hint() {
        let load = "buffer_load_dword v0, s[0:3], 0 offen lds";
        for (target, value, reader, expected) in [
            ("gfx942", "-1", load, Severity::Hint),
            ("gfx942", "0", load, Severity::Warning),
            // Here all ones is the limit that LDS instructions need.
            ("gfx803", "-1", "ds_read_b32 v0, v1", Severity::Warning),
        ] {
            let source = format!(
                "s_mov_b32 m0, {value}\n;;#ASMSTART\ns_mov_b32 m0, s4\n;;#ASMEND\ns_nop 0\n{reader}"
            );
            let found = assemble(target, &source).diagnostics;
            let found = found.iter().find(|it| it.rule == &super::CLOBBERED_STATE);
            assert_eq!(found.map(|it| it.severity), Some(expected), "{source}");
        }
    }

    #[test]
    fn exec_must_be_restored_before_the_compilers_vector_code() {
        for (code, expected) in [
            ("{v_cmpx_lt_u32 vcc, v0, v1}", 1),
            ("{s_and_saveexec_b64 s[0:1], vcc}", 1),
            ("{s_and_b64 exec, exec, s[0:1]}", 1),
            (
                "{s_and_saveexec_b64 s[0:1], vcc; s_or_b64 exec, exec, s[0:1]}",
                0,
            ),
            (
                "s_mov_b64 s[0:1], exec; {v_cmpx_lt_u32 vcc, v0, v1; s_mov_b64 exec, s[0:1]}",
                0,
            ),
            ("{v_cmpx_lt_u32 vcc, v0, v1; s_mov_b64 exec, exec}", 1),
            (
                "{s_mov_b64 exec, 1}; s_add_u32 s0, s0, 1; {s_mov_b64 exec, -1}",
                0,
            ),
        ] {
            assert_eq!(
                count(&format!("{code}; v_mov_b32 v2, 0")),
                expected,
                "{code}"
            );
        }
    }
}
