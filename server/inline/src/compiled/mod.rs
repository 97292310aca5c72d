//! What a compiler's output shows of the asm statements that went into it.
//!
//! Every range that leaves here is in the one space of offsets that the host files share.

mod debug_sections;
mod findings;
mod listing;
mod origins;
mod scopes;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytestring::ByteString;
use gcnls_analysis::resources::{self, Resources};
use gcnls_diagnostics::Diagnostic;
use gcnls_isa::Target;
use gcnls_object::{Options, Program};

use crate::AsmStatement;
use crate::model::expand::Filler;
use crate::part::Part;
pub use listing::Listing;
use origins::{Block, Origins};

/// The files that the compiler read.
pub trait HostFiles {
    /// The offset of a place, if its file is at hand. Lines and columns count from 1.
    fn offset(&self, path: &Path, line: usize, column: usize) -> Option<usize>;
    fn file_at(&self, offset: usize) -> HostFile<'_>;
    /// The statements of the file that starts at `start`, with offsets from there.
    fn statements(&self, start: usize) -> &[AsmStatement];
    /// The main file first.
    fn all(&self) -> Vec<HostFile<'_>>;
}

#[derive(Clone, Copy)]
pub struct HostFile<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl HostFile<'_> {
    /// The name at an offset, or else the character there.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let rest = self.text.part(offset - self.start..);
        let length = rest.find(|it: char| !it.is_alphanumeric() && it != '_');
        let first = rest.chars().next().map_or(0, char::len_utf8);
        offset..offset + length.unwrap_or(rest.len()).max(first)
    }
}

/// The compiled code for one target.
pub struct Code {
    pub target: Target,
    pub text: ByteString,
    /// For each line of `text`, the places that it came from: the innermost, then each call.
    pub origins: Vec<Arc<[usize]>>,
    pub instantiations: Vec<Instantiation>,
    pub kernels: Vec<Kernel>,
    /// Whether each piece of asm in the code was traced to its statement.
    pub is_fully_traced: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// One copy of a statement in the compiled code.
pub struct Instantiation {
    pub statement: Range<usize>,
    /// The function that holds the statement, with its template arguments.
    pub function: String,
    /// The calls that led to it, from the kernel inward.
    pub calls: Vec<Range<usize>>,
    pub operands: Vec<Operand>,
    pub lines: Vec<Line>,
}

/// What the compiler put in place of an operand.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub index: usize,
    pub text: String,
    pub bits: Option<u32>,
    pub value: Option<i64>,
}

pub struct Line {
    pub written: Range<usize>,
    pub text: String,
    pub bytes: Vec<u8>,
}

pub struct Kernel {
    pub name: String,
    pub declaration: Range<usize>,
    pub resources: Resources,
    pub spilled_vgprs: u64,
    pub spilled_sgprs: u64,
}

impl Code {
    pub fn new(listing: &Listing, target: Target, files: &dyn HostFiles) -> Code {
        let mut options = Options::default();
        options.forced.targets.push(target);
        let program = gcnls_object::assemble(&listing.text, &options);
        let origins = Origins::new(listing, files);
        let blocks = origins.blocks.iter();
        Code {
            target,
            text: program.files[0].text.clone(),
            origins: origins.of_lines(),
            instantiations: (blocks.filter_map(|it| instantiation(it, &origins, &program)))
                .collect(),
            is_fully_traced: origins.blocks.iter().all(|it| it.matched.is_some()),
            kernels: kernels(&program, &origins),
            diagnostics: findings::on_source(&program, &origins),
        }
    }
}

fn instantiation(block: &Block, origins: &Origins, program: &Program) -> Option<Instantiation> {
    let matched = block.matched.as_ref()?;
    let site = origins.site(block.text.start);
    let all = &program.instructions;
    let first = all.partition_point(|it| it.range.start < block.text.start);
    let own = all[first..]
        .iter()
        .take_while(|it| it.range.start < block.text.end);
    let lines = own.map(|placed| Line {
        written: block.written(placed.range.clone()).unwrap_or_default(),
        text: program.text_of(placed).to_owned(),
        bytes: placed.bytes().to_vec(),
    });
    Some(Instantiation {
        statement: matched.place(matched.statement.range.clone()),
        function: site.function.to_owned(),
        calls: site.calls.into_iter().map(|it| it.0).collect(),
        operands: operands(matched),
        lines: lines.collect(),
    })
}

fn operands(matched: &origins::Matched) -> Vec<Operand> {
    let mut operands = Vec::new();
    for substitution in &matched.expansion.substitutions {
        let Some(index) = substitution.operand else {
            continue;
        };
        let text = matched.expansion.slice(substitution.text.clone());
        let bits = match substitution.filler {
            Filler::Chosen(register) if register.half().is_some() => Some(16),
            Filler::Chosen(register) => Some(32 * u32::from(register.count())),
            _ => None,
        };
        let value = match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().map(|it| it as i64),
            None => text.parse().ok(),
        };
        // `%n0` prints the negated value.
        let reference = matched
            .statement
            .template
            .text
            .get(substitution.template.clone());
        let is_negated = reference.is_some_and(|it| it.starts_with("%n") || it.ends_with(":n}"));
        operands.push(Operand {
            index,
            text: text.to_owned(),
            bits,
            value: value.map(|it| if is_negated { it.wrapping_neg() } else { it }),
        });
    }
    operands.sort_by_key(|it| it.index);
    operands.dedup_by_key(|it| it.index);
    operands
}

fn kernels(program: &Program, origins: &Origins) -> Vec<Kernel> {
    let kernel = |resources: Resources| {
        let (origin, span) = resources.label?;
        let mut all = program.metadata.iter();
        let metadata = all.find(|it| it.name.as_ref().is_some_and(|it| it.0 == resources.name))?;
        let count = |key| metadata.integer(key).map_or(0, |it| it.0 as u64);
        let (name, declaration) = origins.declaration_after(program.written(origin, span).end)?;
        Some(Kernel {
            name: name.to_owned(),
            declaration,
            spilled_vgprs: count(".vgpr_spill_count"),
            spilled_sgprs: count(".sgpr_spill_count"),
            resources,
        })
    };
    resources::of(program)
        .into_iter()
        .filter_map(kernel)
        .collect()
}
