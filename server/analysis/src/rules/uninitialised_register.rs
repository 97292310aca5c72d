use gcnls_diagnostics::{Code, Example, Rule, Severity};
use gcnls_isa::{Bank, Effect, Role, Trait, Wave};
use gcnls_object::descriptor::fields::WORKITEM_ID;

use crate::Found;
use crate::code::{Instruction, UnitSet, Units, Use};
use crate::values::entry::{
    AXES, Input, PACKED_ID_BITS, UserSgpr, WORKGROUP_IDS, has_ids_in_ttmps, has_packed_ids,
};
use crate::values::{Kernel, Source, Values, call_registers};

pub static UNINITIALISED_REGISTER: Rule = Rule {
    code: Code::UninitialisedRegister,
    severity: Severity::Warning,
    summary: "A register is read that nothing has written, on any path from the kernel's start.",
    reason: "When a kernel starts, only the registers that its descriptor enables hold anything: the user \
        SGPRs in a fixed order, then the workgroup's ids, and the work-item's ids in the first VGPRs. On \
        gfx90a, gfx942, gfx950 and from GFX11, all three work-item ids are packed into v0. From GFX12 the \
        workgroup's ids are in ttmp9 and ttmp7. Any other register holds what an earlier wave left.\n\n\
        It is a warning if the value goes on to memory, an address or a branch, and else a hint. A \
        write of some lanes or bits counts as a write, and a call in your own code may write anything.",
    example: Example {
        target: "gfx900",
        wrong: ".p2align 8\nrun:\nds_write_b32 v0, v1\ns_endpgm\n.rodata\n.amdhsa_kernel run\n  .amdhsa_next_free_vgpr 8\n  .amdhsa_next_free_sgpr 16\n.end_amdhsa_kernel",
        right: ".p2align 8\nrun:\nv_mov_b32 v1, 0\nds_write_b32 v0, v1\ns_endpgm\n.rodata\n.amdhsa_kernel run\n  .amdhsa_next_free_vgpr 8\n  .amdhsa_next_free_sgpr 16\n.end_amdhsa_kernel",
    },
};

/// The most findings in one kernel.
const MAX_FINDINGS: usize = 20;
/// LLVM's comment where it lets a register count as written.
const IMPLICIT_DEFINITION: &str = "; implicit-def: $";

/// M0 has a rule of its own, and the rest of the named registers are set up.
fn is_tracked(units: Units) -> bool {
    units.bank().is_some() || units.overlaps(Units::VCC) || units == Units::SCC
}

fn at_entry(kernel: &Kernel, values: &Values) -> UnitSet {
    let mut written = UnitSet::default();
    written.add(Units::numbered(Bank::Ttmp, 0, 16));
    if has_ids_in_ttmps(values.code.target) {
        written.remove(Units::numbered(Bank::Ttmp, 7, 1));
        written.remove(Units::numbered(Bank::Ttmp, 9, 1));
    }
    kernel
        .entry
        .inputs
        .iter()
        .for_each(|it| written.add(Units::one(it.0)));
    written
}

fn add_writes(written: &mut UnitSet, instruction: &Instruction) {
    let form = instruction.form;
    if form.has(Effect::IndexesSgprs)
        || form.has(Effect::IndexesVgprs)
        || form.has(Effect::SetsIndexMode)
    {
        *written = UnitSet::all();
    }
    if form.is(Trait::Call) {
        call_registers().into_iter().for_each(|it| written.add(it));
    }
    instruction.writes().for_each(|it| written.add(it.units));
}

/// For each block, what may have been written on entry. `None` if no kernel reaches it.
fn may_be_written(values: &Values) -> Vec<(usize, Option<UnitSet>)> {
    let code = values.code;
    let mut own = vec![None; code.blocks.len()];
    let run = |block: usize, state: &mut Option<UnitSet>| {
        enter(values, block, state);
        if let Some(written) = state {
            written.join(own[block].get_or_insert_with(|| {
                let mut own = UnitSet::default();
                code.instructions_of(block)
                    .for_each(|it| add_writes(&mut own, it.1));
                own
            }));
        }
        true
    };
    let join = |into: &mut Option<UnitSet>, state: &Option<UnitSet>, _| {
        state
            .as_ref()
            .is_some_and(|it| into.get_or_insert_default().join(it))
    };
    code.forward_along(|block| &values.successors[block][..], run, join)
}

fn enter(values: &Values, block: usize, state: &mut Option<UnitSet>) {
    let start = values.code.blocks[block].range.start;
    // A compiler's call, which is never direct, keeps to the convention; any other may write anything.
    let is_resumed = start.checked_sub(1).is_some_and(|at| {
        let form = values.code.instructions[at].form;
        form.is(Trait::Call) && !form.has_branch_offset() && !values.code.is_handwritten(at)
    });
    if values.is_open(block) && !is_resumed {
        *state = Some(UnitSet::all());
    } else if let Some(kernel) = values.kernel_at(start).filter(|_| values.is_entry(block)) {
        state
            .get_or_insert_default()
            .join(&at_entry(kernel, values));
    }
}

pub fn check(values: &Values, found: &mut Vec<Found>) {
    let code = values.code;
    if values.kernels.is_empty() {
        return;
    }
    let (mut current, mut reported, mut count, mut has_hint) = (None, UnitSet::default(), 0, false);
    for (block, mut state) in may_be_written(values) {
        enter(values, block, &mut state);
        let kernel = values.kernel_at(code.blocks[block].range.start);
        let Some((kernel, mut written)) = kernel.zip(state) else {
            continue;
        };
        if current.replace(kernel.function.range.start) != Some(kernel.function.range.start) {
            (reported, count, has_hint) = (UnitSet::default(), 0, false);
            found.extend(disabled_id(values, kernel));
        }
        for (at, instruction) in code.instructions_of(block) {
            for used in instruction
                .uses
                .iter()
                .filter(|it| it.reads() && !written.covers(it.units))
            {
                let Some(needed) = instruction
                    .needed(used)
                    .filter(|it| is_tracked(*it) && count < MAX_FINDINGS)
                else {
                    continue;
                };
                // In wave32, what a 64-bit mask takes from `vcc_hi` belongs to no lane.
                let is_idle = |it: &Units| {
                    needed == Units::VCC && it.start > needed.start && code.target.wave == Wave::W32
                };
                let units = (needed.start..needed.end)
                    .map(Units::one)
                    .filter(|it| !is_idle(it));
                let unset = Vec::from_iter(
                    units.filter(|it| !written.covers(*it) && !reported.covers(*it)),
                );
                let Some(one) = judge(values, kernel, at, used, &unset) else {
                    continue;
                };
                let is_hint = one.finding.severity == Severity::Hint;
                if !is_hint {
                    unset.iter().for_each(|it| reported.add(*it));
                    count += 1;
                }
                found.extend((!is_hint || !std::mem::replace(&mut has_hint, true)).then_some(one));
            }
            add_writes(&mut written, instruction);
        }
    }
}

fn judge(
    values: &Values,
    kernel: &Kernel,
    at: usize,
    used: &Use,
    unset: &[Units],
) -> Option<Found> {
    let code = values.code;
    let (instruction, first) = (&code.instructions[at], *unset.first()?);
    let is_partial = unset.len() < used.units.count().into();
    let form = instruction.form;
    // An image's address is padded, and an index may lead anywhere.
    let is_indexed = form.has(Effect::IndexesSgprs) || form.has(Effect::IndexesVgprs);
    if is_indexed || (is_partial && form.format.is_image() && used.role() == Some(Role::Vaddr)) {
        return None;
    }
    let mut marked = UnitSet::default();
    unset.iter().for_each(|it| marked.add(*it));
    let is_own = code.is_handwritten(at);
    // Before a call, a compiler adds the wave's scratch offset to the descriptor even if there is no scratch
    // memory, and so no such offset. It would be in the SGPR after the last input.
    let inputs = kernel.entry.inputs.iter().map(|it| Units::one(it.0));
    let sgprs = inputs.filter(|it| it.bank() == Some(Bank::Sgpr)).count();
    let is_scratch_offset = !is_own && first == Units::numbered(Bank::Sgpr, sgprs as u16, 1);
    let is_use =
        |sink: &usize| !(is_scratch_offset && code.instructions[*sink].form.is(Trait::Call));
    let sink = values.first_sink(at, &marked).filter(is_use);
    if (sink.is_none() && (is_partial || !is_own))
        || (!is_own && is_left_undefined(values, kernel, first))
    {
        return None;
    }
    let message = match used.role() {
        Some(Role::Srsrc | Role::Ssamp) if is_partial => {
            let word = first.start - used.units.start;
            format!("word {word} of the descriptor, `{first}`, is never written before this")
        }
        _ => format!("`{first}` is read, but nothing has written it on any path here"),
    };
    let mut finding = UNINITIALISED_REGISTER
        .at(used.span, message)
        .help(advice(values, kernel, first));
    if sink.is_none() {
        finding.severity = Severity::Hint;
    }
    let sink = sink.filter(|it| *it != at);
    let related = sink.map(|it| {
        (
            it,
            code.instructions[it].mnemonic_span(),
            "the value is used here".to_owned(),
        )
    });
    Some(Found {
        at,
        finding,
        related: Vec::from_iter(related),
        insert: None,
    })
}

/// Whether the compiler leaves a register undefined on purpose. Mostly a comment says so.
fn is_left_undefined(values: &Values, kernel: &Kernel, unit: Units) -> bool {
    let (code, Some((bank, number))) = (values.code, unit.numbering()) else {
        return false;
    };
    // LLVM adds the wave's offset to the scratch base even in a kernel that has no scratch.
    if bank == Bank::Sgpr && number == sgprs_at_entry(kernel) && is_scratch_base_given(kernel) {
        return true;
    }
    let own = &code.instructions[kernel.function.range.clone()];
    let start = kernel
        .function
        .label
        .map_or(0, |it| code.program.written(it.origin, it.span).start);
    let text = code.program.files[0]
        .text
        .get(start..own[own.len() - 1].placed.range.end);
    let name = format!("{}gpr{number}", bank.prefix());
    let comments = text.unwrap_or_default().split(IMPLICIT_DEFINITION).skip(1);
    let mut registers = comments
        .take_while(|_| values.spend())
        .flat_map(|it| it.lines().next().unwrap_or_default().split(['_', ' ']));
    registers.any(|it| it == name)
}

fn sgprs_at_entry(kernel: &Kernel) -> u16 {
    let registers = kernel
        .entry
        .inputs
        .iter()
        .filter_map(|it| Units::one(it.0).numbering());
    let scalars = registers.filter(|it| it.0 == Bank::Sgpr);
    scalars.map(|it| it.1 + 1).max().unwrap_or(0)
}

fn is_scratch_base_given(kernel: &Kernel) -> bool {
    let base = Input::User(UserSgpr::FlatScratchInit, 0);
    kernel.entry.register_of(base).is_some()
}

/// What the user may have expected the register to hold.
fn advice(values: &Values, kernel: &Kernel, unit: Units) -> String {
    let (target, entry) = (values.code.target, &kernel.entry);
    let count = sgprs_at_entry(kernel);
    let disabled = (0..3).find(|it| entry.register_of(Input::WorkgroupId(*it)).is_none());
    match (unit.numbering(), disabled) {
        (Some((Bank::Vgpr, axis @ 1..=2)), _) if has_packed_ids(target) => {
            let (name, first) = (AXES[usize::from(axis)], PACKED_ID_BITS * u32::from(axis));
            format!(
                "on this processor, work-item id {name} is the 10 bits of `v0` from bit {first}"
            )
        }
        (Some((Bank::Vgpr, axis @ 1..=2)), _) => {
            format!(
                "for work-item id {}, set `{WORKITEM_ID} {axis}`",
                AXES[usize::from(axis)]
            )
        }
        (Some((Bank::Ttmp, 7)), _) => format!("for workgroup id y, set `{} 1`", WORKGROUP_IDS[1]),
        (Some((Bank::Ttmp, _)), _) => format!("for workgroup id x, set `{} 1`", WORKGROUP_IDS[0]),
        (Some((Bank::Sgpr, number)), _) if has_ids_in_ttmps(target) && number < count + 3 => {
            "from GFX12, workgroup id x is in `ttmp9`, and y and z are the halves of `ttmp7`"
                .to_owned()
        }
        (Some((Bank::Sgpr, number)), Some(axis)) if number < count + 2 => {
            format!(
                "for workgroup id {}, set `{} 1`",
                AXES[axis], WORKGROUP_IDS[axis]
            )
        }
        _ => "write it first; it holds whatever an earlier wave left".to_owned(),
    }
}

/// A use of the bits of v0 that would hold a work-item id, if that were enabled.
fn disabled_id(values: &Values, kernel: &Kernel) -> Option<Found> {
    let (code, dimensions) = (values.code, kernel.entry.dimensions as u32);
    let ids = Units::numbered(Bank::Vgpr, 0, 1);
    if !has_packed_ids(code.target) || dimensions == 3 {
        return None;
    }
    let first = code.instructions[kernel.function.range.start].block;
    code.instructions_of(first).find_map(|(at, instruction)| {
        let used = instruction.reads().find(|it| it.units == ids)?;
        let shifts = [Role::Src0, Role::Src1].map(|it| instruction.inst.constant(it));
        let axis =
            (dimensions..3).find(|axis| shifts.contains(&Some((axis * PACKED_ID_BITS).into())))?;
        if !instruction.form.has(Effect::ExtractsBits)
            || values.reaching(at, ids.start)[..] != [Source::Entry]
        {
            return None;
        }
        let mut result = UnitSet::default();
        result.add(instruction.writes().next()?.units);
        let next = Some(at + 1).filter(|it| kernel.function.range.contains(it))?;
        let sink = values.first_sink(next, &result)?;
        let message = format!(
            "this takes work-item id {}, which the descriptor does not enable",
            AXES[axis as usize]
        );
        Some(Found {
            at,
            finding: UNINITIALISED_REGISTER
                .at(used.span, message)
                .help(format!("set `{WORKITEM_ID} {axis}`")),
            related: vec![(
                sink,
                code.instructions[sink].mnemonic_span(),
                "the value is used here".to_owned(),
            )],
            insert: None,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::UNINITIALISED_REGISTER;
    use crate::testing::lines;

    #[test]
    fn a_read_needs_a_write_on_some_path() {
        let cases = [
            ("v_add_u32 v1, s2, v0; ds_write_b32 v0, v1", ""),
            (
                "v_add_u32 v1, s3, v0; ds_write_b32 v0, v1; ds_write_b32 v0, v1",
                "1",
            ),
            ("v_add_u32 v1, s3, v0", "1?"),
            (
                "s_cmp_eq_u32 s2, 0; s_cbranch_scc1 l; v_mov_b32 v1, 0; l: ds_write_b32 v0, v1",
                "",
            ),
            (
                "l: ds_write_b32 v0, v1; v_mov_b32 v1, 0; s_cbranch_execz l",
                "",
            ),
            ("s_cbranch_vccz l; l:", "1"),
            ("v_fmac_f32 v1, v0, v0; ds_write_b32 v0, v1", "1"),
            (
                "s_mov_b64 s[4:5], s[0:1]; s_mov_b32 s6, -1; buffer_store_dword v0, off, s[4:7], 0",
                "3",
            ),
            ("s_swappc_b64 s[30:31], s[0:1]; ds_write_b32 v0, v1", ""),
            ("v_bfe_u32 v1, v0, 10, 10; ds_write_b32 v0, v1", "1"),
        ];
        lines(&UNINITIALISED_REGISTER, "gfx942", "", &cases);
        lines(
            &UNINITIALISED_REGISTER,
            "gfx942",
            "system_vgpr_workitem_id 1",
            &[(cases[9].0, "")],
        );
        let in_ttmps = [(
            "v_mov_b32 v1, ttmp9; v_mov_b32 v2, ttmp7; ds_store_b32 v1, v2",
            "2",
        )];
        lines(&UNINITIALISED_REGISTER, "gfx1200", "", &in_ttmps);
        let wide_mask = [("v_cmp_eq_u32 0, v0; s_and_saveexec_b64 s[4:5], vcc", "")];
        lines(&UNINITIALISED_REGISTER, "gfx1030", "", &wide_mask);
        // `s_mov_b32 s9, 0` and a branch, or the same move where preloading starts, as numbers.
        let preloaded = [(
            ".long 0xbe890080, 0xbf82003f; .rept 62; .long 0xbf800000; .endr; .long 0xbe890080; s_setprio 0; s_mov_b32 exec_lo, s9",
            "",
        )];
        lines(
            &UNINITIALISED_REGISTER,
            "gfx942",
            "user_sgpr_kernarg_preload_length 2",
            &preloaded,
        );
    }

    #[test]
    fn a_compiler_may_pass_an_unset_scratch_offset_to_a_call() {
        let call = "s_add_u32 s0, s0, s3; s_swappc_b64 s[30:31], s[0:1]";
        let compiled = format!("{call}; .Lfunc_end0:");
        lines(
            &UNINITIALISED_REGISTER,
            "gfx900",
            "",
            &[
                (call, "1"),
                (&compiled, ""),
                (&compiled.replace("s3;", "s9;"), "1"),
            ],
        );
    }

    #[test]
    fn only_a_compilers_call_is_held_to_the_convention() {
        let after = "ds_write_b32 v0, v40; .Lfunc_end0:";
        let indirect = format!("s_swappc_b64 s[30:31], s[0:1]; {after}");
        lines(
            &UNINITIALISED_REGISTER,
            "gfx900",
            "",
            &[
                (&indirect, "2"),
                (&format!("s_call_b64 s[30:31], 9; {after}"), ""),
                (&format!(".if 1; {indirect}; .endif"), ""),
            ],
        );
    }

    #[test]
    fn partial_writes_and_ignored_words_make_no_noise() {
        let codes = [
            "v_writelane_b32 v1, s2, 0; v_readlane_b32 s4, v1, 0; v_mov_b32 v1, s4",
            "ds_read_u16_d16 v1, v0",
            "v_mov_b32_dpp v1, v0 row_shr:1",
            "v_xor_b32 v1, v1, v1",
            "v_pk_mul_f32 v[2:3], v[0:1], v[0:1] op_sel_hi:[0,0]; v_mov_b32 v1, v3",
            "v_mad_u64_u32 v[2:3], vcc, v0, v0, v[0:1]; v_mov_b32 v1, v2",
            "s_set_gpr_idx_on s2, gpr_idx(DST); v_mov_b32 v8, 0; s_set_gpr_idx_off; v_mov_b32 v1, v9",
        ];
        for code in codes {
            lines(
                &UNINITIALISED_REGISTER,
                "gfx942",
                "",
                &[(&format!("{code}; ds_write_b32 v0, v1"), "")],
            );
        }
    }
}
