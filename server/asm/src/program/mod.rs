//! Whole source texts: targets, symbols, directives and layout, around the work on each
//! instruction. No I/O; every range is in bytes from the start of the source.

mod builtin;
mod diagnostic;
mod directives;
mod fixups;
mod inspect;
mod instructions;
mod matching;
mod pass;
mod resolve;
mod sections;
mod skip;
mod suggest;
mod symbols;
mod target;
mod term;
#[cfg(test)]
mod tests;

use std::ops::Range;

use gcnls_isa::Target;

use crate::{Rule, Severity};

pub use diagnostic::{Diagnostic, SourceEdit, SourceFix, merge};
pub use directives::directive_names;
pub use fixups::UNDEFINED_SYMBOL;
pub use inspect::Inspection;
pub use matching::{NO_TARGET, is_about_mnemonic};
pub use pass::check_syntax;
pub use skip::NOT_EVALUATED;
pub use symbols::{Scope, SymbolInfo, SymbolKind};
pub use target::{TargetChoice, TargetSettings, TargetSource, choose_targets};

pub static RULES: &[&Rule] = &[
    &pass::SYNTAX,
    &directives::UNKNOWN_DIRECTIVE,
    &directives::INVALID_DIRECTIVE,
    &symbols::DUPLICATE_SYMBOL,
    &term::INVALID_EXPRESSION,
    &fixups::UNDEFINED_SYMBOL,
    &fixups::BRANCH_RANGE,
    &target::INVALID_TARGET,
    &matching::NO_TARGET,
    &skip::NOT_EVALUATED,
];

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// From the command line. Overrides what the file says.
    pub forced: TargetSettings,
    /// From the project or the editor. Applies where the file says nothing.
    pub fallback: TargetSettings,
    /// Symbols that are set before the first line.
    pub defines: Vec<(String, i64)>,
}

/// With several targets, the diagnostics are for all and the rest is for the first.
#[derive(Debug)]
pub struct Program {
    pub choice: TargetChoice,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    /// Those that assembled, in source order, whatever their section.
    pub instructions: Vec<PlacedInstruction>,
    /// The `.text` section, as in an object file. It lacks the statements that have errors.
    pub text: Vec<u8>,
    /// False if `text` and the offsets cannot be trusted even without errors: part of the source
    /// was not evaluated, or the processor is not known.
    pub complete: bool,
    symbols: symbols::Table,
    /// Where the lines that were evaluated start, if they hold a label or a statement.
    lines: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct PlacedInstruction {
    /// From the mnemonic to the last operand.
    pub range: Range<usize>,
    /// From the start of its section.
    pub offset: u64,
    /// What it was assembled for; an assumption if the program has no target.
    pub target: Target,
    bytes: smallvec::SmallVec<[u8; 16]>,
}

impl PlacedInstruction {
    /// With branch offsets and literals filled in.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl Program {
    pub fn has_errors(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

pub fn assemble(source: &str, options: &Options) -> Program {
    let choice = choose_targets(source, options);
    let run = |target| pass::run(source, options, &choice, target);
    let mut program = run(choice.targets.first().copied());
    if let [first, others @ ..] = &choice.targets[..]
        && !others.is_empty()
    {
        let first = (*first, std::mem::take(&mut program.diagnostics));
        let others = others
            .iter()
            .map(|&target| (target, run(Some(target)).diagnostics));
        program.diagnostics = diagnostic::merge(std::iter::once(first).chain(others));
    }
    program.diagnostics.extend_from_slice(&choice.diagnostics);
    program
        .diagnostics
        .sort_by_key(|diagnostic| diagnostic.range.start);
    program
}
