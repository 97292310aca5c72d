//! What each kernel takes of the processor, and whether its descriptor and its code agree.

mod alignment;
mod end;
mod fix;
mod kernel;
mod limit;
mod m0;
mod metadata;
mod occupancy;
mod register_count;
pub(crate) mod routes;
mod size;
mod steps;
#[cfg(test)]
mod tests;
mod usage;
mod words;

use gcnls_asm::program::descriptor::fields::*;
use gcnls_asm::program::{Diagnostic, Findings, Origin, Program};
use gcnls_syntax::Span;

pub use alignment::KERNEL_ALIGNMENT;
pub use end::MISSING_ENDPGM;
pub use limit::RESOURCE_LIMIT;
pub use m0::M0_UNSET;
pub use metadata::METADATA_MISMATCH;
pub use occupancy::{Limit, Occupancy, Saving, Step};
pub use register_count::{ACCUM_OFFSET_RULE, REGISTER_COUNT};
pub use steps::{KernelSteps, OccupancyStep, steps};

use crate::{Code, Found};
use kernel::Kernel;
use usage::Kind;

#[derive(Clone, Debug)]
pub struct Resources {
    /// Empty for code that has no label.
    pub name: String,
    pub label: Option<(Origin, Span)>,
    pub code_bytes: u64,
    /// The highest that it or a known callee uses, plus one.
    pub vgprs: u64,
    pub agprs: u64,
    /// With VCC and the other reserved ones.
    pub sgprs: u64,
    /// `None` if it is left to the linker, or rests on something unknown.
    pub lds_bytes: Option<u64>,
    pub scratch_bytes: Option<u64>,
    pub occupancy: Occupancy,
    /// What its code needs of the file that VGPRs and AGPRs are counted in.
    vector_registers: u64,
    has_unknown_call: bool,
    /// Whether its code is all written as data, so that the counts are its descriptor's.
    is_data: bool,
}

/// Of each kernel or, if the program has no descriptor, of each function. None if the processor is
/// not known.
pub fn of(program: &Program) -> Vec<Resources> {
    let Some(code) = Code::new(program, false) else {
        return Vec::new();
    };
    let boundaries = size::Boundaries::new(program);
    let kernels = kernel::all(&code).into_iter();
    kernels
        .map(|it| Resources::new(&it, size::code_bytes(&it, &boundaries)))
        .collect()
}

impl Resources {
    fn new(kernel: &Kernel, code_bytes: u64) -> Resources {
        let is_data = kernel.function.is_none() && code_bytes > 0;
        let [vgprs, agprs, sgprs] = match is_data {
            false => [Kind::Vgprs, Kind::Agprs, Kind::Sgprs].map(|it| kernel.usage.count(it)),
            true => {
                let both = kernel.value(NEXT_FREE_VGPR).unwrap_or(0);
                let vgprs = kernel.value(ACCUM_OFFSET).unwrap_or(both).min(both);
                [
                    vgprs,
                    both - vgprs,
                    kernel.value(NEXT_FREE_SGPR).unwrap_or(0),
                ]
            }
        };
        Resources {
            name: kernel.name.to_owned(),
            label: kernel.extent.map(|it| (it.origin, it.span)),
            code_bytes,
            vgprs,
            agprs,
            sgprs: kernel.total_sgprs(sgprs),
            lds_bytes: kernel.lds_bytes(),
            scratch_bytes: kernel.bytes_of(PRIVATE_SEGMENT_SIZE, ".private_segment_fixed_size"),
            occupancy: kernel.unit().occupancy(kernel.demand()),
            vector_registers: if is_data {
                vgprs + agprs
            } else {
                kernel.vector_registers(0)
            },
            has_unknown_call: kernel.usage.has(Kind::UnknownCall),
            is_data,
        }
    }
}

/// Only a kernel with a descriptor is checked. What is found on an instruction goes to `found`.
pub(crate) fn check(code: &Code, found: &mut Vec<Found>) -> Vec<Diagnostic> {
    if code.program.kernels.is_empty() {
        return Vec::new();
    }
    let mut findings = Findings::new(code.program);
    let kernels = kernel::all(code);
    for kernel in &kernels {
        alignment::check(kernel, &mut findings);
        register_count::check(kernel, &mut findings);
        limit::check(kernel, &mut findings);
        metadata::check(kernel, &mut findings);
    }
    metadata::check_symbols(code.program, &mut findings);
    end::check(code, &kernels, found, &mut findings);
    m0::check(code, found);
    findings.finish()
}
