//! `metadata-mismatch`.

use foldhash::HashSet;
use gcnls_asm::program::descriptor::fields::*;
use gcnls_asm::program::{Findings, Program, SourceFix};
use gcnls_asm::{Example, Rule, Severity};

use super::fix;
use super::kernel::Kernel;
use super::usage::Kind;

macro_rules! sample {
    ($lds:literal) => {
        concat!(
            ".p2align 8\nrun:\n  s_endpgm\n.rodata\n.amdhsa_kernel run\n",
            "  .amdhsa_group_segment_fixed_size 4096\n  .amdhsa_next_free_vgpr 1\n",
            "  .amdhsa_next_free_sgpr 0\n.end_amdhsa_kernel\n",
            ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n",
            "  - .name: run\n    .symbol: run.kd\n    .group_segment_fixed_size: ",
            $lds,
            "\n    .private_segment_fixed_size: 0\n    .kernarg_segment_size: 0\n",
            "    .kernarg_segment_align: 4\n    .max_flat_workgroup_size: 256\n",
            "    .wavefront_size: 64\n    .sgpr_count: 6\n    .vgpr_count: 1\n.end_amdgpu_metadata"
        )
    };
}

pub static METADATA_MISMATCH: Rule = Rule {
    code: "metadata-mismatch",
    severity: Severity::Warning,
    summary: "A kernel's metadata says something other than its descriptor or its code.",
    reason: "The sizes of a kernel's LDS, scratch memory and arguments, and its wave size, stand in \
        both places. A runtime may fill in a launch from either, so they must agree. `.symbol` must \
        name the descriptor, which is the kernel's name with `.kd`.\n\n\
        The hardware never sees `.vgpr_count`, `.agpr_count` or `.sgpr_count`, so one that is below \
        what the code uses is a hint: it misleads tools that work out the occupancy.",
    example: Example {
        target: "gfx906",
        wrong: sample!("0"),
        right: sample!("4096"),
    },
};

const SIZES: [(&str, &str, &str); 3] = [
    (".group_segment_fixed_size", GROUP_SEGMENT_SIZE, "LDS"),
    (
        ".private_segment_fixed_size",
        PRIVATE_SEGMENT_SIZE,
        "scratch memory",
    ),
    (".kernarg_segment_size", KERNARG_SIZE, "arguments"),
];

pub fn check(kernel: &Kernel, findings: &mut Findings) {
    for (key, field, what) in SIZES {
        // A descriptor need not state the size of the arguments.
        let bytes = kernel
            .value(field)
            .filter(|&it| it > 0 || field != KERNARG_SIZE);
        if let Some(bytes) = bytes {
            let says = format!("gives the kernel {bytes} bytes of {what}");
            compare(kernel, key, (field, bytes), &says, findings);
        }
    }
    let lanes = kernel.target().wave.lanes().into();
    let says = format!("runs the kernel in wave{lanes}");
    compare(kernel, ".wavefront_size", (WAVE32, lanes), &says, findings);

    let used = |kind| kernel.usage.count(kind);
    for (key, kind, what) in [
        (".vgpr_count", Kind::Vgprs, "VGPRs"),
        (".agpr_count", Kind::Agprs, "AGPRs"),
        (".sgpr_count", Kind::Sgprs, "SGPRs"),
    ] {
        // Zero is how generators leave a count unstated.
        let too_low = (kernel.stated(key)).filter(|(stated, ..)| (1..used(kind)).contains(stated));
        let Some(((stated, origin, span), peak)) = too_low.zip(kernel.usage.peak(kind)) else {
            continue;
        };
        let right = match kind {
            Kind::Vgprs => kernel.vector_registers(0),
            Kind::Sgprs => kernel.total_sgprs(used(kind)),
            _ => used(kind),
        };
        let message = format!("the kernel takes {right} {what}, but `{key}` is {stated}");
        let mut finding = METADATA_MISMATCH.at(span, message);
        finding.severity = Severity::Hint;
        let (use_origin, use_span) = kernel.place_of(peak);
        if let Some(diagnostic) =
            findings.add(origin, finding, &[(use_origin, use_span, "used here")])
        {
            let edit = fix::number(kernel.code.program, origin, span, right);
            diagnostic.fix = edit.map(|edit| SourceFix {
                title: format!("Use `{right}`"),
                edits: vec![edit],
                is_safe: false,
                alternatives: Vec::new(),
            });
        }
    }
}

/// Offers no fix, as either side may be the right one.
fn compare(
    kernel: &Kernel,
    key: &str,
    (field, value): (&str, u64),
    says: &str,
    findings: &mut Findings,
) -> Option<()> {
    let (stated, origin, span) = kernel.stated(key).filter(|(stated, ..)| *stated != value)?;
    let descriptor = kernel.descriptor?;
    let related = match descriptor.setting(field) {
        Some(setting) => {
            setting.value?;
            (setting.origin, setting.span, "set here")
        }
        None => (
            descriptor.origin,
            descriptor.span,
            "this descriptor leaves it at the default",
        ),
    };
    let message = format!("the descriptor {says}, but `{key}` is {stated}");
    let finding = METADATA_MISMATCH
        .at(span, message)
        .help("make the two agree");
    findings.add(origin, finding, &[related]).map(drop)
}

/// The runtime finds a descriptor by `.symbol`.
pub fn check_symbols(program: &Program, findings: &mut Findings) {
    let has_errors = program.has_errors();
    let names: HashSet<_> = program.kernels.iter().map(|it| &*it.name).collect();
    for metadata in &program.metadata {
        let Some((symbol, span)) = &metadata.symbol else {
            continue;
        };
        let finding = if names.contains(&**symbol) {
            let message = format!("`{symbol}` is the kernel's code, and not its descriptor");
            let right = format!("{symbol}.kd");
            let finding = METADATA_MISMATCH
                .at(*span, message)
                .help(format!("use `{right}`"));
            match program.text_at(metadata.origin, *span) == symbol {
                true => finding.replace(*span, right),
                false => finding,
            }
        } else if program.lacks(symbol) && !has_errors {
            let message = format!("this file has no descriptor `{symbol}`");
            let help = "`.amdhsa_kernel name` defines `name.kd`";
            METADATA_MISMATCH.at(*span, message).help(help)
        } else {
            continue;
        };
        findings.add(metadata.origin, finding, &[]);
    }
}
