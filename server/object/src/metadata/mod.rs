//! The YAML of `.amdgpu_metadata` and `.amdgpu_pal_metadata`.

mod ahead;
mod collect;
mod leniency;
mod packed;
mod pal;
mod quick;
pub mod schema;
mod tokens;
mod value;
mod verify;
mod yaml;

use std::sync::Arc;

use bytestring::ByteString;
use gcnls_diagnostics::{Checked, Code, Example, Rule, Severity};
use gcnls_expand::Context;
use gcnls_expand::source::Origin;
use gcnls_syntax::{Directive, Line, Span};

use schema::Section;
use value::{Node, Type};

pub(crate) use packed::Notes;

pub static INVALID_METADATA: Rule = Rule {
    code: Code::InvalidMetadata,
    severity: Severity::Error,
    summary: "A metadata block is not valid YAML, lacks a key, or has a value of the wrong type.",
    reason: "The runtime learns a kernel's arguments and resources from this block, so the assembler \
        checks it. Symbols and expressions are not evaluated within it; only a macro's arguments are \
        substituted. A key may stand once in a map, and aliases are not read.",
    example: Example {
        target: "gfx942",
        wrong: ".amdgpu_metadata\namdhsa.version: [1]\namdhsa.kernels: []\n.end_amdgpu_metadata",
        right: ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels: []\n.end_amdgpu_metadata",
    },
};

pub static IGNORED_METADATA: Rule = Rule {
    code: Code::IgnoredMetadata,
    severity: Severity::Warning,
    summary: "Part of a metadata block will probably not be read as it was meant.",
    reason: "The assembler passes on any key that it does not know, and the runtime ignores it. So a \
        key that is misspelt, lacks its colon or stands at the wrong depth is lost without a word. \
        Keys that resemble no known one, such as `custom.config`, are not reported.",
    example: Example {
        target: "gfx942",
        wrong: ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels: []\namdhsa.prinft: []\n.end_amdgpu_metadata",
        right: ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels: []\namdhsa.printf: []\n.end_amdgpu_metadata",
    },
};

/// What one reading gathers from its blocks.
#[derive(Default)]
pub(crate) struct Blocks {
    pub kernels: Vec<KernelMetadata>,
    pub notes: Notes,
    /// Bytes of irregular YAML that had to be read again.
    rescanned: usize,
    ahead: Option<Arc<ahead::Job>>,
}

/// All that comes of the text of one block.
pub(crate) struct CheckedBlock {
    text: ByteString,
    findings: Vec<gcnls_diagnostics::Finding>,
    kernels: Vec<KernelMetadata>,
}

/// What `.amdgpu_metadata` says of one kernel. Values of the wrong type are left out.
#[derive(Clone, Debug)]
pub struct KernelMetadata {
    /// Of the block. Every span counts from its line.
    pub origin: Origin,
    /// The start of the kernel's entry.
    pub span: Span,
    pub name: Option<(String, Span)>,
    pub symbol: Option<(String, Span)>,
    /// Each known key that holds one integer, such as `.vgpr_count`.
    pub integers: Vec<(&'static str, i128, Span)>,
    /// The work-items of `.reqd_workgroup_size`, unless it allows any size.
    pub required_workgroup: Option<u64>,
    /// The `.args` that have an offset and a size, hidden ones included.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<String>,
    pub offset: u32,
    pub size: u32,
    /// The `.value_kind`, such as `global_buffer`.
    pub kind: String,
    pub type_name: Option<String>,
    pub span: Span,
}

impl Argument {
    fn of(entry: &Node) -> Option<Argument> {
        let text = |key| Some(entry.get(key)?.scalar()?.text.clone());
        let integer = |key| match entry.get(key)?.scalar()?.as_type(false) {
            Type::Integer(value) => value.try_into().ok(),
            _ => None,
        };
        Some(Argument {
            name: text(".name"),
            offset: integer(".offset")?,
            size: integer(".size")?,
            kind: text(".value_kind").unwrap_or_default(),
            type_name: text(".type_name").or_else(|| text(".value_type")),
            span: entry.span,
        })
    }

    pub fn holds(&self, offset: u32) -> bool {
        offset
            .checked_sub(self.offset)
            .is_some_and(|it| it < self.size)
    }

    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with("hidden_")
    }
}

impl KernelMetadata {
    fn of(kernel: &Node) -> KernelMetadata {
        let text = |key| {
            let node = kernel.get(key)?;
            let scalar = node
                .scalar()
                .filter(|it| it.as_type(true) == Type::String)?;
            Some((scalar.text.clone(), node.span))
        };
        let integers = kernel.pairs().iter().filter_map(|pair| {
            let Type::Integer(value) = pair.value.scalar()?.as_type(false) else {
                return None;
            };
            let entry = Section::KERNEL.find(&pair.key)?;
            (entry.shape == schema::Shape::Integer).then_some((entry.name, value, pair.value.span))
        });
        KernelMetadata {
            origin: Origin::default(),
            span: kernel.span,
            name: text(".name"),
            symbol: text(".symbol"),
            integers: integers.collect(),
            required_workgroup: kernel.get(".reqd_workgroup_size").and_then(volume),
            arguments: (kernel.get(".args").into_iter())
                .flat_map(Node::items)
                .filter_map(Argument::of)
                .collect(),
        }
    }

    pub fn integer(&self, key: &str) -> Option<(i128, Span)> {
        let (_, value, span) = self.integers.iter().find(|(name, ..)| *name == key)?;
        Some((*value, *span))
    }
}

fn volume(sizes: &Node) -> Option<u64> {
    let sizes: &[Node; 3] = sizes.items().try_into().ok()?;
    sizes
        .iter()
        .try_fold(1u64, |volume, size| match size.scalar()?.as_type(false) {
            Type::Integer(size @ 1..) => volume.checked_mul(size.try_into().ok()?),
            _ => None,
        })
}

impl CheckedBlock {
    pub fn of(
        line: &Line,
        directive: &Directive,
        pal: bool,
        rescanned: &mut usize,
    ) -> Checked<CheckedBlock> {
        let root = yaml::read(line.text, directive.body.unwrap_or_default(), rescanned)?;
        let findings = match pal {
            true => pal::verify(root.as_ref()),
            false => verify::verify(line.text, directive.name.span, root.as_ref()),
        };
        let kernels = root.as_ref().and_then(|root| root.get("amdhsa.kernels"));
        let kernels = kernels.filter(|_| !pal).into_iter().flat_map(Node::items);
        Ok(CheckedBlock {
            text: line.text.into(),
            findings,
            kernels: kernels.map(KernelMetadata::of).collect(),
        })
    }
}

impl Blocks {
    /// `last` is the block that was checked last, perhaps in an earlier assembly.
    pub fn read(
        &mut self,
        cx: &mut Context,
        (line, directive): (&Line, &Directive),
        pal: bool,
        last: &mut Option<Arc<CheckedBlock>>,
    ) -> Checked {
        let Some(body) = directive.body else {
            return Ok(());
        };
        if let Some(job) = self.ahead.take() {
            *last = job.result().cloned();
        }
        let rescanned = self.rescanned;
        let block = match last.take().filter(|it| *it.text == *line.text) {
            Some(block) => block,
            None => Arc::new(CheckedBlock::of(line, directive, pal, &mut self.rescanned)?),
        };
        // A header that was not read may define any name as a C macro.
        let has_unseen = cx.frames.preprocessed.is_some() && cx.macros.has_unseen();
        for finding in &block.findings {
            let text = finding.span.of(line.text);
            let is_name = text.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
                && !text.contains('.');
            if !(has_unseen && is_name) {
                cx.report(finding.clone());
            }
        }
        self.notes.add_block(block.text.clone(), body, pal);
        let placed = |it: &KernelMetadata| KernelMetadata {
            origin: cx.origin,
            ..it.clone()
        };
        self.kernels.extend(block.kernels.iter().map(placed));
        // Irregular YAML draws on an allowance, which a hit would not.
        *last = (rescanned == self.rescanned).then_some(block);
        Ok(())
    }
}
