use gcnls_diagnostics::{Code, Example, Rule, Severity};
use gcnls_isa::{Bank, Effect, Role};

use crate::Found;
use crate::code::{Cfg, Instruction, Units, Use};
use crate::values::Values;

pub static LOST_CARRY: Rule = Rule {
    code: Code::LostCarry,
    severity: Severity::Warning,
    summary: "The high half of a 64-bit addition takes its carry from another instruction than the low half.",
    reason: "The carry passes through SCC or VCC, which many instructions write without naming it: every \
        compare, nearly all scalar arithmetic, and an addition to M0. One of those between the two halves \
        replaces the carry. The result is right until the low half overflows, or the other instruction \
        sets the bit, so the fault depends on the addresses of a run.\n\n\
        It is reported if the low half's own carry is never read. Keep the two halves together.",
    example: Example {
        target: "gfx942",
        wrong: "s_add_u32 s4, s4, s6\ns_add_u32 m0, m0, 256\ns_addc_u32 s5, s5, 0",
        right: "s_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0\ns_add_u32 m0, m0, 256",
    },
};

/// How far before the high half its low half is looked for.
const MAX_DISTANCE: usize = 128;

pub fn check(values: &Values, found: &mut Vec<Found>) {
    let code = values.code;
    for (at, instruction) in code.instructions.iter().enumerate() {
        if instruction.form.has(Effect::TakesCarry) {
            found.extend(fault(code, at));
        }
    }
}

fn carry_in<'a>(instruction: &'a Instruction) -> Option<&'a Use> {
    let mut reads = instruction.reads();
    reads.find(|it| {
        it.units == Units::SCC
            || matches!(it.role(), Some(Role::Src2 | Role::Implied))
            || (it.slot.is_none() && it.units.overlaps(Units::VCC))
    })
}

/// Whether the destinations, and whether two sources, are the two halves of a pair.
fn pairing(low: &Instruction, high: &Instruction) -> [bool; 2] {
    let is_numbered = |it: &&Use| it.units.bank().is_some() && it.role() != Some(Role::Src2);
    let follows =
        |low: &Use, high: &Use| low.units.end == high.units.start && low.units.count() == 1;
    let results = low.writes().next().zip(high.writes().next());
    let mut sources = low.reads().filter(is_numbered);
    [
        results.is_some_and(|(low, high)| follows(low, high)),
        sources.any(|own| high.reads().filter(is_numbered).any(|it| follows(own, it))),
    ]
}

/// Whether a result is in a register that can start a pair, and is still there at the high half.
fn stays_half_of_pair(code: &Cfg, low: usize, high: usize) -> bool {
    let Some(result) = code.instructions[low].writes().next() else {
        return false;
    };
    let is_odd_sgpr = matches!(result.units.numbering(), Some((Bank::Sgpr, it)) if it % 2 == 1);
    let mut later = code.instructions[low + 1..high]
        .iter()
        .flat_map(Instruction::writes);
    !is_odd_sgpr && !later.any(|it| it.units.overlaps(result.units))
}

fn fault(code: &Cfg, at: usize) -> Option<Found> {
    let high = &code.instructions[at];
    let carry = carry_in(high)?;
    let writes = |it: &Instruction| it.writes().any(|own| own.units.overlaps(carry.units));
    let reads = |it: &Instruction| it.reads().any(|own| own.units.overlaps(carry.units));
    let start = code.blocks[high.block]
        .range
        .start
        .max(at.saturating_sub(MAX_DISTANCE));
    let mut writers = (start..at)
        .rev()
        .filter(|it| writes(&code.instructions[*it]));
    let feeder = writers.next()?;
    let other = &code.instructions[feeder];
    let is_addition = other.form.has(Effect::MakesCarry) || other.form.has(Effect::TakesCarry);
    if is_addition && pairing(other, high) != [false; 2] {
        return None;
    }
    let mut overwritten_at = feeder;
    let low = writers.find(|&candidate| {
        let is_unread = !code.instructions[candidate + 1..=overwritten_at]
            .iter()
            .any(reads);
        overwritten_at = candidate;
        let low = &code.instructions[candidate];
        let [results, sources] = pairing(low, high);
        // A compiler puts unrelated values side by side, and up to GFX8 every addition has a carry.
        let is_sure =
            (results && sources && (carry.units == Units::SCC || code.target.generation() >= 9))
                || ([candidate, feeder, at]
                    .iter()
                    .any(|it| code.is_handwritten(*it))
                    && results
                    && stays_half_of_pair(code, candidate, at));
        let is_lowest = low.form.has(Effect::MakesCarry) && !low.form.has(Effect::TakesCarry);
        is_lowest && is_unread && is_sure
    })?;
    let (first, second) = (code.instructions[low].form.mnemonic, other.form.mnemonic);
    let message = format!(
        "this takes its carry from `{second}`, and the carry of the low half's `{first}` is never read"
    );
    let help = format!(
        "`{second}` also writes `{}`; move it before the low half or after this",
        carry.units
    );
    let place =
        |index: usize, note: &str| (index, code.instructions[index].placed.span, note.to_owned());
    Some(Found {
        at,
        finding: LOST_CARRY.at(high.mnemonic_span(), message).help(help),
        related: vec![
            place(low, "the low half"),
            place(feeder, "this replaces its carry"),
        ],
        insert: None,
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::lines;

    #[test]
    fn a_carry_must_come_from_the_low_half_if_there_is_one() {
        let cases = [
            (
                "s_add_u32 s4, s0, 8; s_cmp_eq_u32 s2, 0; s_addc_u32 s5, s1, 0",
                "3",
            ),
            (
                "s_sub_u32 s4, s4, 8; s_lshl_b32 s8, s2, 1; s_and_b32 s8, s8, 7; s_subb_u32 s5, s5, 0",
                "4",
            ),
            (
                "s_add_u32 s4, s4, 8; s_add_u32 s8, s8, 8; s_addc_u32 s5, s5, 0",
                "3",
            ),
            (
                "s_add_u32 s4, s4, 8; s_mov_b32 s8, 0; s_addc_u32 s5, s5, 0",
                "",
            ),
            (
                "s_add_u32 s4, s4, 8; s_cselect_b32 s8, 1, 0; s_cmp_lg_u32 s8, 0; s_addc_u32 s5, s5, 0",
                "",
            ),
            (
                "v_subb_co_u32 v2, vcc, v2, v0, vcc; v_mad_u64_u32 v[4:5], vcc, v0, v0, 0; v_subb_co_u32 v3, vcc, v3, v0, vcc",
                "",
            ),
            ("s_cmp_eq_u32 s2, 0; s_addc_u32 s5, s5, 0", ""),
            (
                "s_add_u32 s4, s0, 8; s_bitcmp0_b32 s2, 3; s_addc_u32 s5, s9, 0",
                "3",
            ),
            (
                "s_add_u32 s5, s0, 8; s_bitcmp0_b32 s2, 3; s_addc_u32 s6, s9, 0",
                "",
            ),
            (
                "s_add_u32 s4, s0, 8; s_mov_b32 s4, 0; s_bitcmp0_b32 s2, 3; s_addc_u32 s5, s9, 0",
                "",
            ),
            (
                "v_add_co_u32 v2, vcc, s0, v0; v_cmp_eq_u32 vcc, 0, v0; v_addc_co_u32 v3, vcc, 0, v3, vcc",
                "3",
            ),
            (
                "v_add_co_u32 v2, vcc, s0, v0; v_cmp_eq_u32 s[8:9], 0, v0; v_addc_co_u32 v3, vcc, 0, v3, vcc",
                "",
            ),
        ];
        lines(&super::LOST_CARRY, "gfx900", "", &cases);
    }
}
