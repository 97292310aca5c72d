use gcnls_asm::program::Diagnostic;
use gcnls_asm::{Example, Rule, Severity};

use crate::check::frame::Neighbours;
use crate::check::is_name_character;
use crate::check::subject::Subject;

pub static FOREIGN_ASM: Rule = Rule {
    code: "foreign-asm",
    severity: Severity::Error,
    summary: "PTX stands in code that is compiled only for AMD GPUs.",
    reason: "PTX is NVIDIA's language, and tools that port CUDA to HIP leave asm statements as they \
are. Write the statement with AMD instructions or a builtin, or keep it for NVIDIA under \
`#ifdef __CUDA_ARCH__`.\n\n\
In a template, a macro or under a condition that is not known, the statement may never be compiled, and \
this is only a note.",
    example: Example {
        target: "gfx1030",
        wrong: r#"asm("mul.hi.u32 %0, %1, %1;" : "=r"(hi) : "r"(x));"#,
        right: r#"asm("v_mul_hi_u32 %0, %1, %1" : "=v"(hi) : "v"(x));"#,
    },
};

/// The parts after a dot that mark a mnemonic as PTX.
const QUALIFIERS: &str = "b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 \
    f32 f64 pred sync async global shared cta gl gpu sys arrive aligned";

pub fn check(subject: &Subject, neighbours: &Neighbours) -> Option<Diagnostic> {
    let (statement, text) = (subject.statement, &subject.statement.template.text);
    if !statement.reach.is_only_amdgpu || neighbours.has_unseen_macros {
        return None;
    }
    let is_ptx = |word: &str| {
        let mut parts = word.split('.');
        parts
            .next()
            .is_some_and(|it| it.starts_with(char::is_alphabetic))
            && parts.any(|part| QUALIFIERS.split(' ').any(|known| known == part))
            && !neighbours.is_macro(word)
    };
    let mut mnemonics = subject.lines.iter().filter_map(|line| line.mnemonic());
    let mut range = mnemonics
        .find(|it| is_ptx(&it.text))
        .map(|it| it.range.clone());
    // A block with its own registers, as in `{ .reg .pred p; setp...; }`.
    if range.is_none()
        && text
            .trim_start_matches(['{', ' ', '\t', '\n'])
            .starts_with(".reg")
    {
        range = text.find(".reg").map(|at| at..at + ".reg".len());
    }
    let range = range?;
    let name = subject
        .text(range.clone())
        .trim_matches(|it| !is_name_character(it));
    let message = format!("`{name}` is PTX, but this code is compiled for AMD GPUs");
    let mut diagnostic = subject.report(&FOREIGN_ASM, range, message);
    let help =
        "use AMD instructions or a builtin, or keep it for NVIDIA under `#ifdef __CUDA_ARCH__`";
    diagnostic.help = Some(help.to_owned());
    if statement.reach.is_conditional {
        super::lower(&mut diagnostic);
    }
    Some(diagnostic)
}
