//! Faults that assemble: control flow, waits, hazards and resources, over a program's assembled
//! instructions. Internal to gcnls.
//!
//! Whatever is not known, such as the state after a call, is taken to be harmless. Each analysis
//! takes time in step with the number of instructions.

pub mod code;
mod found;
mod hazards;
pub mod liveness;
pub mod resources;
#[cfg(test)]
mod testing;
mod unreachable;
mod waits;
mod words;

use gcnls_asm::Rule;
use gcnls_asm::program::{Diagnostic, Program};

pub use code::Code;
pub use found::{Found, Insert};
pub use hazards::passes_of;
pub use unreachable::UNREACHABLE_CODE;
pub use waits::raised::counters_raised;

pub static RULES: &[&Rule] = &[
    &waits::MISSING_WAIT,
    &hazards::HAZARD,
    &resources::REGISTER_COUNT,
    &resources::ACCUM_OFFSET_RULE,
    &resources::RESOURCE_LIMIT,
    &resources::METADATA_MISMATCH,
    &resources::KERNEL_ALIGNMENT,
    &resources::MISSING_ENDPGM,
    &resources::M0_UNSET,
    &UNREACHABLE_CODE,
    &words::WORDS_MISMATCH,
];

/// Nothing, if the processor is not known.
pub fn check(program: &Program) -> Vec<Diagnostic> {
    let Some(code) = Code::new(program, false) else {
        return Vec::new();
    };
    let mut found = check_instructions(&code);
    let mut diagnostics = resources::check(&code, &mut found);
    diagnostics.extend(found::diagnostics(&code, found));
    diagnostics.extend(unreachable::check(&code));
    diagnostics.extend(words::check(program));
    diagnostics
}

/// The checks that hold in one inline asm statement as in a whole program.
pub fn check_instructions(code: &Code) -> Vec<Found> {
    let mut found = Vec::new();
    waits::check(code, &mut found);
    hazards::check(code, &mut found);
    found::withhold_unsafe_fixes(code, &mut found);
    found
}
