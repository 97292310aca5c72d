use gcnls_isa::{Alias, Mnemonic, Target};
use gcnls_syntax::{Name, Span};

use super::mnemonic::processors_with;
use crate::instruction::describe;
use crate::{Example, Finding, Rule, Severity};

pub static UNKNOWN_INSTRUCTION: Rule = Rule {
    code: "unknown-instruction",
    severity: Severity::Error,
    summary: "No AMD GPU has an instruction of this name.",
    reason: "The first word of a statement must be a mnemonic, a directive, a macro, or a label \
with its colon. Most mnemonics end in the type that they work on, such as `_b32`, `_u32` or `_f32`, \
and the type cannot be left out. Upper and lower case are the same.",
    example: Example {
        target: "gfx942",
        wrong: "v_mvo_b32 v0, v1",
        right: "v_mov_b32 v0, v1",
    },
};

/// The span of a mnemonic without its suffix.
pub fn stem_span(name: Name, stem: &str) -> Span {
    Span::new(name.span.start, name.span.start + stem.len() as u32)
}

pub fn report(name: Name, stem: &str, target: Target) -> Finding {
    let finding =
        UNKNOWN_INSTRUCTION.at(name.span, format!("`{}` is not an instruction", name.text));
    let aliases = Alias::all()
        .iter()
        .map(|alias| alias.name)
        .filter(|name| !name.ends_with("t16") && !name.ends_with("fake16"));
    let names = || {
        Mnemonic::all()
            .iter()
            .map(Mnemonic::name)
            .chain(aliases.clone())
    };
    let is_here = |name: &&str| processors_with(name).contains(target.processor);

    let near = describe::similar(stem, names());
    let mut guesses: Vec<_> = near.iter().copied().filter(is_here).collect();
    if guesses.is_empty() {
        // A name without its type, such as `v_mov`.
        let lacks_type = |name: &&str| {
            name.strip_prefix(stem)
                .is_some_and(|rest| rest.starts_with('_') && rest.len() <= 5)
        };
        guesses = names().filter(lacks_type).filter(is_here).take(6).collect();
    }
    match (&guesses[..], near.first()) {
        ([only], _) => finding
            .help(format!("did you mean `{only}`?"))
            .replace(stem_span(name, stem), *only),
        ([], Some(elsewhere)) => finding.help(format!(
            "`{elsewhere}` is one, but only on {}",
            processors_with(elsewhere)
        )),
        ([], None) => finding,
        _ => finding.help(format!(
            "did you mean {}?",
            describe::code_list(guesses, "or")
        )),
    }
}
