//! `m0-unset`.

use gcnls_diagnostics::{Code, Example, Rule, Severity};
use gcnls_isa::{Effect, Format, Register, Role, Special, Target, Trait};

use super::routes::flood;
use crate::code::{Cfg, Instruction, Units};
use crate::{Found, Insert};

pub static M0_UNSET: Rule = Rule {
    code: Code::M0Unset,
    severity: Severity::Warning,
    summary: "An instruction needs M0, which the kernel has not set on any path to it.",
    reason: "M0 holds no defined value when a kernel starts, and several instructions read it without \
        naming it. Up to GFX8 it bounds every address in LDS, so an access may be dropped: \
        `s_mov_b32 m0, -1` lifts the bound. On every processor it gives the address for a load into \
        LDS, the range in GDS, the index of `v_movrel` and `s_movrel`, and the data of some messages.",
    example: Example {
        target: "gfx803",
        wrong: ".p2align 8\nrun:\n  ds_write_b32 v0, v0\n  s_endpgm\n.rodata\n.amdhsa_kernel run\n  .amdhsa_next_free_vgpr 1\n  .amdhsa_next_free_sgpr 0\n.end_amdhsa_kernel",
        right: ".p2align 8\nrun:\n  s_mov_b32 m0, -1\n  ds_write_b32 v0, v0\n  s_endpgm\n.rodata\n.amdhsa_kernel run\n  .amdhsa_next_free_vgpr 1\n  .amdhsa_next_free_sgpr 0\n.end_amdhsa_kernel",
    },
};

const LDS_BOUND: &str = "the bound of its LDS address";
const GDS_RANGE: &str = "its range in GDS";
const MASK: &str = "its mask";

/// What the instruction takes from M0. LLVM lists M0 for some that ignore it.
fn need(instruction: &Instruction, generation: u8) -> Option<&'static str> {
    let (form, name) = (instruction.form, instruction.form.mnemonic);
    let lds_direct = Register::Special(Special::SrcLdsDirect);
    if form.format.is_vector_alu() && instruction.inst.registers().any(|it| it == lds_direct) {
        return Some("its LDS address");
    }
    instruction
        .reads()
        .find(|it| it.units == Units::M0 && it.slot.is_none())?;
    let is_memory = form.is(Trait::Load) || form.is(Trait::Store);
    Some(match form.format {
        Format::Ds if form.is(Trait::Gws) => "the base of its resource",
        Format::Ds if instruction.inst.has_flag("gds") => GDS_RANGE,
        Format::Ds if !is_memory || name.contains("bvh") => return None,
        Format::Ds if form.slot(Role::Addr).is_none() => "its LDS address",
        Format::Ds if generation < 9 => LDS_BOUND,
        Format::Ds | Format::Vinterp => return None,
        _ if form.has(Effect::SetsIndexMode) => return None,
        _ if form.has(Effect::SendsMessage) => {
            let has_data = match generation {
                ..=10 => matches!(instruction.simm16() & 0xf, 1..=3 | 9),
                _ => matches!(instruction.simm16() & 0xff, 1 | 2 | 9),
            };
            has_data.then_some("the data of its message")?
        }
        _ if form.has(Effect::IndexesSgprs) || form.has(Effect::IndexesVgprs) => {
            "its register index"
        }
        _ if name.starts_with("cluster_") || name.ends_with("_block") => MASK,
        _ if is_memory && form.format != Format::Exp => "its LDS address",
        _ => "an operand",
    })
}

pub fn reads_m0(instruction: &Instruction, target: Target) -> bool {
    need(instruction, target.generation()).is_some()
}

fn sets(instruction: &Instruction) -> bool {
    instruction.writes().any(|it| it.units == Units::M0)
}

pub fn check(code: &Cfg, found: &mut Vec<Found>) {
    let generation = code.target.generation();
    if code.samples().all(|it| need(it, generation).is_none()) {
        return;
    }
    let count = code.blocks.len();
    let successors = |block: usize| code.blocks[block].successors.iter().copied();
    // The blocks at which M0 may hold a value, before following any edge.
    let mut is_open = Vec::from_iter(code.blocks.iter().map(|it| it.unknown_before));
    let mut starts = Vec::new();
    for function in code.functions.iter().filter(|it| it.kernel.is_some()) {
        let first = &code.instructions[function.range.start];
        // Data after the label may be instructions.
        is_open[first.block] = function
            .label
            .is_none_or(|it| code.joined(it.address.stretch) != first.stretch);
        starts.push(first.block);
    }
    let taken = code.program.references.iter();
    let taken = taken.filter_map(|it| Some(code.instructions[code.instruction_at(it.to)?].block));
    let setters = code.instructions.iter().filter(|it| sets(it));
    let sources = (0..count).filter(|&block| is_open[block]).chain(taken);
    let sources = sources.chain(setters.flat_map(|it| successors(it.block)));
    let may_be_set = flood(count, sources, successors);

    // A path is followed only to its first fault, as one `s_mov_b32` fixes the rest.
    flood(count, starts, |block| {
        let mut goes_on = !may_be_set[block];
        for (at, instruction) in code.instructions_of(block) {
            if !goes_on {
                break;
            }
            let need = need(instruction, generation);
            found.extend(need.map(|need| finding(at, instruction, need, generation)));
            goes_on = need.is_none() && !sets(instruction);
        }
        successors(block).filter(move |_| goes_on)
    });
}

fn finding(at: usize, instruction: &Instruction, need: &str, generation: u8) -> Found {
    let message = format!("this takes {need} from M0, which the kernel has not set");
    let help = match need {
        LDS_BOUND => "up to GFX8, put `s_mov_b32 m0, -1` before the first access to LDS",
        _ => "write it to `m0` first; M0 is undefined when a kernel starts",
    };
    // The value that limits nothing and adds nothing.
    let value = match need {
        LDS_BOUND | MASK => "-1",
        GDS_RANGE => "0xffff",
        _ => "0",
    };
    let mut lines = vec![format!("s_mov_b32 m0, {value}")];
    // Up to GFX9, most of the others must not read M0 straight after it is written.
    if need != LDS_BOUND && generation <= 9 {
        lines.push("s_nop 0".to_owned());
    }
    Found {
        at,
        finding: M0_UNSET.at(instruction.mnemonic_span(), message).help(help),
        related: Vec::new(),
        insert: Some(Insert::Before(lines)),
    }
}
