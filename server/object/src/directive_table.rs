//! Every directive that llvm-mc knows for AMDGPU, by what it does.

use std::sync::LazyLock;

use foldhash::HashMap;
use gcnls_diagnostics::{Code, Example, Rule, Severity};
use gcnls_expand::Control;
use gcnls_syntax::{Name, Scanned};
use object::elf::{self, SymbolBind, SymbolVisibility};

use crate::descriptor::Field;

pub static UNKNOWN_DIRECTIVE: Rule = Rule {
    code: Code::UnknownDirective,
    severity: Severity::Error,
    summary: "The assembler has no directive of this name.",
    reason: "A statement that starts with a dot is a directive, unless a colon makes it a label. \
        The directives of ELF and of AMDGPU must be in lower case. Those of code object version 2, \
        such as `.hsa_code_object_isa`, are gone from LLVM: use `.amdgcn_target`, `.amdhsa_kernel` and \
        `.amdgpu_metadata`.",
    example: Example {
        target: "gfx942",
        wrong: ".p2algin 8",
        right: ".p2align 8",
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Set {
        permanent: bool,
    },
    /// Gives an attribute to each symbol that it names.
    Declare(Attribute),
    /// A symbol, then its size and alignment.
    Reserve(Storage),
    Type,
    Size,
    Relocation,
    CallFrame,

    /// Switches to the section that has the directive's name.
    NamedSection,
    Section {
        push: bool,
    },
    PopSection,
    PreviousSection,
    Subsection,

    Integers(usize),
    Floats(usize),
    Strings {
        terminated: bool,
    },
    Leb128 {
        signed: bool,
    },
    Fill,
    Space,
    Org,
    Align {
        power: bool,
        fill_size: usize,
    },
    /// A count of elements of this size, and their value unless they are zeros.
    Block(usize, Option<Element>),
    BinaryFile,
    Base64,

    Control(Control),
    Message(Severity),

    Target,
    CodeObjectVersion,
    Kernel,
    KernelField,
    EndKernel,
    KernelCode,
    Metadata {
        pal: bool,
    },
    PalPairs,
    /// Ends a block that the parser has read.
    EndMetadata,
    /// Adds nothing to code or data, and its arguments are not checked.
    Annotation(Annotation),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Attribute {
    Binding(SymbolBind),
    Visibility(SymbolVisibility),
    Extern,
    /// Its address matters, so the linker may not merge it with an equal one.
    Significant,
    HsaKernel,
    WeakReference,
    MemoryTag,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Common,
    Local,
    Lds,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Annotation {
    AddressSignificance,
    File,
    Ident,
    Isa,
    Version,
    Debug,
    /// gcnls cannot put it into an object file.
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    Integer,
    Float,
}

/// llvm-mc takes these in either case.
const GENERAL: &[(Kind, &str)] = &[
    (
        Kind::Set { permanent: false },
        ".set .equ .lto_set_conditional",
    ),
    (Kind::Set { permanent: true }, ".equiv"),
    (
        Kind::Declare(Attribute::Binding(elf::STB_GLOBAL)),
        ".globl .global",
    ),
    (Kind::Declare(Attribute::Extern), ".extern"),
    (Kind::Declare(Attribute::Significant), ".addrsig_sym"),
    (Kind::Declare(Attribute::MemoryTag), ".memtag"),
    (Kind::Reserve(Storage::Common), ".comm .common"),
    (Kind::Reserve(Storage::Local), ".lcomm"),
    (Kind::Integers(1), ".byte .dc.b"),
    (Kind::Integers(2), ".short .value .2byte .dc .dc.w"),
    (Kind::Integers(4), ".long .int .4byte .dc.l"),
    (Kind::Integers(8), ".quad .8byte .dc.a"),
    (Kind::Integers(16), ".octa"),
    (Kind::Floats(4), ".float .single .dc.s"),
    (Kind::Floats(8), ".double .dc.d"),
    (Kind::Strings { terminated: false }, ".ascii"),
    (Kind::Strings { terminated: true }, ".asciz .string"),
    (Kind::Leb128 { signed: false }, ".uleb128"),
    (Kind::Leb128 { signed: true }, ".sleb128"),
    (Kind::Fill, ".fill"),
    (Kind::Space, ".space .skip .zero"),
    (Kind::Org, ".org"),
    (
        Kind::Align {
            power: false,
            fill_size: 1,
        },
        ".align .balign",
    ),
    (
        Kind::Align {
            power: false,
            fill_size: 2,
        },
        ".balignw",
    ),
    (
        Kind::Align {
            power: false,
            fill_size: 4,
        },
        ".balignl .align32",
    ),
    (
        Kind::Align {
            power: true,
            fill_size: 1,
        },
        ".p2align",
    ),
    (
        Kind::Align {
            power: true,
            fill_size: 2,
        },
        ".p2alignw",
    ),
    (
        Kind::Align {
            power: true,
            fill_size: 4,
        },
        ".p2alignl",
    ),
    (Kind::Block(1, None), ".ds.b"),
    (Kind::Block(2, None), ".ds .ds.w"),
    (Kind::Block(4, None), ".ds.l .ds.s"),
    (Kind::Block(8, None), ".ds.d"),
    (Kind::Block(12, None), ".ds.p .ds.x"),
    (Kind::Block(1, Some(Element::Integer)), ".dcb.b"),
    (Kind::Block(2, Some(Element::Integer)), ".dcb .dcb.w"),
    (Kind::Block(4, Some(Element::Integer)), ".dcb.l"),
    (Kind::Block(4, Some(Element::Float)), ".dcb.s"),
    (Kind::Block(8, Some(Element::Float)), ".dcb.d"),
    (Kind::BinaryFile, ".incbin"),
    (Kind::Base64, ".base64"),
    (Kind::Message(Severity::Error), ".error .err .abort"),
    (Kind::Message(Severity::Warning), ".warning"),
    (Kind::Message(Severity::Info), ".print"),
    (
        Kind::Annotation(Annotation::AddressSignificance),
        ".addrsig",
    ),
    (Kind::Annotation(Annotation::File), ".file"),
    (Kind::Annotation(Annotation::Debug), ".line .loc .loc_label"),
    (
        Kind::Annotation(Annotation::Unsupported),
        ".lto_discard .pseudoprobe",
    ),
    (Kind::Relocation, ".reloc"),
    (
        Kind::CallFrame,
        ".cfi_adjust_cfa_offset .cfi_def_cfa .cfi_def_cfa_offset .cfi_def_cfa_register \
        .cfi_endproc .cfi_escape .cfi_label .cfi_llvm_def_aspace_cfa .cfi_lsda .cfi_offset \
        .cfi_personality .cfi_register .cfi_rel_offset .cfi_remember_state .cfi_restore \
        .cfi_restore_state .cfi_return_column .cfi_same_value .cfi_sections \
        .cfi_signal_frame .cfi_startproc .cfi_undefined .cfi_val_offset .cfi_window_save",
    ),
];

/// The directives of ELF and of AMDGPU, which must be in lower case.
const SPECIFIC: &[(Kind, &str)] = &[
    (Kind::Declare(Attribute::Binding(elf::STB_WEAK)), ".weak"),
    (Kind::Declare(Attribute::Binding(elf::STB_LOCAL)), ".local"),
    (
        Kind::Declare(Attribute::Visibility(elf::STV_HIDDEN)),
        ".hidden",
    ),
    (
        Kind::Declare(Attribute::Visibility(elf::STV_INTERNAL)),
        ".internal",
    ),
    (
        Kind::Declare(Attribute::Visibility(elf::STV_PROTECTED)),
        ".protected",
    ),
    (Kind::Declare(Attribute::WeakReference), ".weakref"),
    (Kind::Declare(Attribute::HsaKernel), ".amdgpu_hsa_kernel"),
    (Kind::Reserve(Storage::Lds), ".amdgpu_lds"),
    (Kind::Type, ".type"),
    (Kind::Size, ".size"),
    (Kind::NamedSection, ".text .data .bss .rodata .tdata .tbss"),
    (Kind::Section { push: false }, ".section"),
    (Kind::Section { push: true }, ".pushsection"),
    (Kind::PopSection, ".popsection"),
    (Kind::PreviousSection, ".previous"),
    (Kind::Subsection, ".subsection"),
    (Kind::Target, ".amdgcn_target"),
    (Kind::CodeObjectVersion, ".amdhsa_code_object_version"),
    (Kind::Kernel, ".amdhsa_kernel"),
    (Kind::EndKernel, ".end_amdhsa_kernel"),
    (Kind::KernelCode, ".amd_kernel_code_t"),
    (
        Kind::EndMetadata,
        ".end_amdgpu_metadata .end_amdgpu_pal_metadata .end_amd_kernel_code_t",
    ),
    (Kind::Metadata { pal: false }, ".amdgpu_metadata"),
    (Kind::Metadata { pal: true }, ".amdgpu_pal_metadata"),
    (Kind::PalPairs, ".amd_amdgpu_pal_metadata"),
    (Kind::Annotation(Annotation::Isa), ".amd_amdgpu_isa"),
    (Kind::Annotation(Annotation::Ident), ".ident"),
    (Kind::Annotation(Annotation::Version), ".version"),
    (
        Kind::Annotation(Annotation::Unsupported),
        ".cg_profile .symver",
    ),
];

fn entries(groups: &'static [(Kind, &str)]) -> impl Iterator<Item = (&'static str, Kind)> {
    groups
        .iter()
        .flat_map(|(kind, names)| names.split(' ').map(|name| (name, *kind)))
}

fn general() -> impl Iterator<Item = (&'static str, Kind)> {
    entries(GENERAL).chain(Control::all().map(|(name, control)| (name, Kind::Control(control))))
}

fn specific() -> impl Iterator<Item = (&'static str, Kind)> {
    entries(SPECIFIC).chain(Field::all().map(|field| (field.name, Kind::KernelField)))
}

/// Every directive, with its dot.
pub fn directive_names() -> impl Iterator<Item = &'static str> {
    general().chain(specific()).map(|(name, _)| name)
}

/// The name in lower case, if llvm-mc takes the word for a directive.
pub fn directive_named(word: &str) -> Option<&'static str> {
    kind_of(word)?;
    directive_names().find(|name| name.eq_ignore_ascii_case(word))
}

/// Whether a directive only steers the reading.
pub fn is_control(name: &str) -> bool {
    Control::named(name).is_some()
}

/// The symbol that a line sets, with `=` or a directive.
pub fn assigned_by<'t>(line: &Scanned<'_, 't>) -> Option<Name<'t>> {
    let kind = line.head().and_then(|it| kind_of(it.text));
    let is_set = matches!(kind, Some(Kind::Set { .. }));
    line.assigned().or(line.subject().filter(|_| is_set))
}

pub fn kind_of(name: &str) -> Option<Kind> {
    static KINDS: LazyLock<HashMap<&str, (Kind, bool)>> = LazyLock::new(|| {
        let general = general().map(|(name, kind)| (name, (kind, true)));
        let specific = specific().map(|(name, kind)| (name, (kind, false)));
        general.chain(specific).collect()
    });
    let in_any_case = || {
        KINDS
            .get(&*name.to_ascii_lowercase())
            .filter(|(_, any_case)| *any_case)
    };
    KINDS.get(name).or_else(in_any_case).map(|(kind, _)| *kind)
}
