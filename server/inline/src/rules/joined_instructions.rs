use gcnls_asm::program::{Diagnostic, SourceFix};
use gcnls_asm::{Example, Rule, Severity};

use super::first_word;
use crate::check::is_name_character;
use crate::check::origin::is_mnemonic;
use crate::check::subject::{Subject, TemplateLine};

pub static JOINED_INSTRUCTIONS: Rule = Rule {
    code: "joined-instructions",
    severity: Severity::Error,
    summary: "Two instructions are on one line, for lack of a `\\n` between them.",
    reason: "Adjacent string literals are joined with nothing between them, and a backslash at the end \
of a line leaves no line break either. End each instruction with `\\n`.\n\n\
It is a warning where the joined text may still assemble, as when a register and the next mnemonic run \
together into the name of a symbol.",
    example: Example {
        target: "gfx942",
        wrong: r#"asm volatile("s_waitcnt lgkmcnt(0)"
             "s_barrier" ::: "memory");"#,
        right: r#"asm volatile("s_waitcnt lgkmcnt(0)\n"
             "s_barrier" ::: "memory");"#,
    },
};

/// `is_refused` if the assembler has an error for the line.
pub fn check(subject: &Subject, line: &TemplateLine, is_refused: bool) -> Option<Diagnostic> {
    let template = &subject.statement.template;
    let code = line.mnemonic()?.range.start..line.code().end;
    let seams: Vec<_> = template.seams(code.clone()).collect();
    let mut starts = seams.clone();
    if is_refused {
        let blanks = subject.text(code.clone()).match_indices([' ', '\t']);
        starts.extend(blanks.map(|(at, _)| code.start + at));
        starts.sort_unstable();
    }
    // A word ends at the next seam if it is a mnemonic there: `"s_barrier" "s_barrier"`.
    let mnemonic_at = |at: usize| {
        let (blanks, word) = first_word(subject.text(at..code.end));
        let start = at + blanks;
        let cuts = seams
            .iter()
            .copied()
            .filter(|seam| (start + 1..start + word.len()).contains(seam));
        let mut ranges = [start + word.len()]
            .into_iter()
            .chain(cuts)
            .map(|end| start..end);
        ranges.find(|it| {
            subject.text(it.clone()).contains('_') && is_mnemonic(subject.text(it.clone()))
        })
    };
    let mut last = mnemonic_at(code.start)?;
    let mut found = Vec::new();
    for at in starts {
        let before = subject.text(code.start..at).trim_end();
        // After `::` comes the second half of a dual instruction, and after a comma an operand.
        let continues = before.ends_with([':', ',']) || at < last.end;
        if !continues && let Some(mnemonic) = mnemonic_at(at) {
            let name = subject.text(mnemonic.clone());
            if name.starts_with("v_dual_") && !subject.text(code.clone()).contains("::") {
                continue;
            }
            last = mnemonic.clone();
            found.push((at, mnemonic));
        }
    }

    let (at, mnemonic) = found.first()?.clone();
    let name = subject.text(mnemonic.clone());
    let message = format!("`{name}` is on the same line as the instruction before it");
    let mut diagnostic = subject.report(&JOINED_INSTRUCTIONS, mnemonic.clone(), message);
    // Glued to a name, it may be no more than a symbol; with operands of its own it is too much.
    let is_glued =
        at == mnemonic.start && subject.text(code.start..at).ends_with(is_name_character);
    let has_operands = subject.text(mnemonic.end..code.end).contains(',');
    if !(is_refused || (is_glued && has_operands && subject.text(code.start..at).contains(','))) {
        diagnostic.severity = Severity::Warning;
    }
    diagnostic.help = Some("end each instruction with a line break".to_owned());
    let edits: Option<_> = found
        .iter()
        .map(|(at, _)| template.edit(*at..*at, "\n"))
        .collect();
    diagnostic.fix = edits.map(|edits| SourceFix {
        title: "Put each instruction on a line of its own".to_owned(),
        edits,
        is_safe: false,
        alternatives: Vec::new(),
    });
    Some(diagnostic)
}
