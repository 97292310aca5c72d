//! An assembled program, and what can be asked of it.

mod data_in_code;
mod difference;
mod extent;
mod findings;
mod inspect;
mod labels;
mod listing;
mod names;
mod object_file;
mod preview;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use gcnls_diagnostics::{Diagnostic, Finding, Severity};
use gcnls_expand::preprocess::MacroUse;
use gcnls_expand::source::{self, Cause, Frames, Origin, Places, SourceFile};
use gcnls_expand::symbols::{Stretch, Table};
use gcnls_expand::{Context, Expansion, MacroInfo};
use gcnls_isa::Target;
use gcnls_syntax::Span;

use crate::builder::{Built, Visit};
use crate::layout::{Bounds, Reference};
use crate::listing::Listing;
use crate::{PlacedInstruction, TargetChoice, descriptor, elf, merge, metadata};

pub use data_in_code::DecodedData;
pub use extent::Extent;
pub use findings::Findings;
pub use inspect::{Inspection, Yield};
pub use preview::{Change, Preview};

/// With several targets, the diagnostics are for all and the rest is for the first.
#[derive(Debug)]
pub struct Program {
    pub choice: TargetChoice,
    /// What the instructions and bytes are for, if that is known.
    pub target: Option<Target>,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    /// Those that assembled, in the order of evaluation, whatever their section.
    pub instructions: Vec<PlacedInstruction>,
    /// False if `text()` and the offsets cannot be trusted even without errors: part of the source
    /// was not evaluated, or the processor is not known.
    pub complete: bool,
    /// The main text, then the files that it includes.
    pub files: Vec<SourceFile>,
    /// The kernels of `.amdgpu_metadata`, in source order.
    pub metadata: Vec<metadata::KernelMetadata>,
    /// The `.amdhsa_kernel` blocks, in source order.
    pub kernels: Vec<descriptor::Kernel>,
    /// Each use of a label, other than as the target of a branch.
    pub references: Vec<Reference>,
    /// The lines in the arms of `.if` and `#if` that no target ever takes, in order.
    pub inactive: Vec<Range<usize>>,
    /// Whether each line was read once, where it stands.
    pub is_straight: bool,
    /// Without their diagnostics.
    pub(crate) for_other_targets: Vec<Program>,
    listing: Option<Arc<Listing>>,
    contents: elf::Contents,
    /// Of each subsection.
    bounds: Vec<Bounds>,
    data: data_in_code::Data,
    symbols: Table,
    frames: Frames,
    macros: Vec<MacroInfo>,
    /// In the order of evaluation.
    visits: Vec<Visit>,
    visits_by_place: OnceLock<Vec<(u32, u32)>>,
    structure: OnceLock<preview::Structure>,
}

impl Program {
    /// Gives the files back, for the next target.
    pub(crate) fn new<'a>(
        cx: Context<'a>,
        expansion: Expansion,
        built: Built,
        choice: TargetChoice,
        listing: Option<Arc<Listing>>,
    ) -> (Program, source::Sources<'a>) {
        let program = Program {
            choice,
            target: built.target,
            diagnostics: cx.report.finish(),
            instructions: built.instructions,
            complete: built.is_text_exact,
            files: cx.sources.files.clone(),
            metadata: built.metadata,
            kernels: built.kernels,
            references: built.references,
            inactive: expansion.inactive,
            is_straight: expansion.is_straight && listing.is_none(),
            for_other_targets: Vec::new(),
            listing,
            contents: built.contents,
            bounds: built.bounds,
            data: data_in_code::Data::new(built.data),
            symbols: cx.symbols,
            frames: cx.frames,
            macros: expansion.definitions,
            visits: built.visits,
            visits_by_place: OnceLock::new(),
            structure: OnceLock::new(),
        };
        (program, cx.sources)
    }

    /// The use of a C macro whose name is at `offset`.
    pub fn c_macro_at(&self, offset: usize) -> Option<&MacroUse> {
        self.frames.c_macro_at(offset)
    }

    /// The arms of `#if` that are never taken.
    pub fn inactive_c_arms(&self) -> &[Range<usize>] {
        self.frames.inactive_c_arms()
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Itself, then the program of each further target.
    pub fn for_each_target(&self) -> impl Iterator<Item = &Program> {
        std::iter::once(self).chain(&self.for_other_targets)
    }

    /// Runs further checks on the program of each target.
    pub fn analyse(&self, analysis: impl Fn(&Program) -> Vec<Diagnostic>) -> Vec<Diagnostic> {
        if self.for_other_targets.is_empty() {
            return self.keep_certain(analysis(self), &analysis);
        }
        merge(
            self.choice
                .targets
                .iter()
                .copied()
                .zip(self.for_each_target().map(analysis)),
        )
    }

    /// The program, with the findings of further checks among its own.
    pub fn with_findings(mut self, analysis: impl Fn(&Program) -> Vec<Diagnostic>) -> Program {
        self.diagnostics.extend(self.analyse(analysis));
        self.diagnostics.sort_by_key(|it| it.range.start);
        self
    }

    /// Each `.macro` that was evaluated.
    pub fn macro_definitions(&self) -> &[MacroInfo] {
        &self.macros
    }

    /// The offset at which the subsection of a stretch ends.
    pub fn end_of_section(&self, stretch: Stretch) -> u64 {
        self.bounds
            .get(stretch.section as usize)
            .map_or(0, |it| it.end)
    }

    pub fn file_at(&self, offset: usize) -> &SourceFile {
        // There is always the main text, and it starts at 0.
        source::file_at(&self.files, offset).unwrap_or(&self.files[0])
    }

    /// After substitution.
    pub fn text_of(&self, placed: &PlacedInstruction) -> &str {
        self.text_at(placed.origin, placed.span)
    }

    /// A span of a line, after substitution.
    pub fn text_at(&self, origin: Origin, span: Span) -> &str {
        self.frames.text(self.frames.spot(origin, span))
    }

    /// Where a span of a line is written.
    pub fn written(&self, origin: Origin, span: Span) -> Range<usize> {
        self.frames.range(origin, span)
    }

    /// Whether a line is part of a macro's expansion.
    pub fn is_in_call(&self, origin: Origin) -> bool {
        self.frames
            .entries(origin)
            .any(|it| it.cause == Cause::Call)
    }

    /// A finding on a line, at the place where the user should look.
    pub fn diagnostic(&self, origin: Origin, finding: Finding) -> Diagnostic {
        let places = Places {
            frames: &self.frames,
            files: &self.files,
        };
        places.diagnostic(origin, finding, &[])
    }
}
