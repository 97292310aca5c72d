use std::ops::Range;

use gcnls_asm::program::{Diagnostic, SourceEdit, SourceFix};
use gcnls_asm::{Example, Rule, Severity};

use crate::check::constraint::Direction;
use crate::check::flow::{Flow, Used};
use crate::check::marks::MarkKind;
use crate::check::subject::Subject;
use crate::{Dialect, HostOperand};

pub static INPUT_WRITTEN: Rule = Rule {
    code: "input-written",
    severity: Severity::Warning,
    summary: "An asm statement writes to one of its inputs.",
    reason: "The compiler assumes that an input's register still holds the value afterwards. It may \
use it again, for the same variable or for any other of equal value, such as in the next turn of a \
loop.\n\nMove the operand to the outputs, with `+` before its constraint. If the variable must keep \
its value, pass a copy.",
    example: Example {
        target: "gfx942",
        wrong: r#"asm("v_add_f32 %1, %1, %1\n"
    "v_mov_b32 %0, %1" : "=v"(y) : "v"(x));"#,
        right: r#"asm("v_add_f32 %1, %1, %1\n"
    "v_mov_b32 %0, %1" : "=v"(y), "+v"(x) : );"#,
    },
};

pub fn check(subject: &Subject, flow: &Flow) -> Vec<Diagnostic> {
    let mut seen = Vec::new();
    let mut found = Vec::new();
    for (_, write) in flow.uses().filter(|(_, it)| it.writes()) {
        if let Used::Operand(index) = write.what
            && subject
                .operands
                .get(index)
                .is_some_and(|it| it.direction == Direction::Input)
            && let Some(operand) = subject.statement.operands.get(index)
            && !seen.contains(&index)
        {
            seen.push(index);
            let name = subject.text(write.range.clone());
            let message = format!("`{name}` is an input, but this instruction writes it");
            let mut diagnostic = subject.report(&INPUT_WRITTEN, write.range.clone(), message);
            let note = format!("`{name}` is declared here");
            diagnostic
                .related
                .push((operand.constraint_range.clone(), note));
            let help = "the compiler assumes that it keeps its value; make it an output as well";
            diagnostic.help = Some(help.to_owned());
            diagnostic.fix = move_to_outputs(subject, index);
            found.push(diagnostic);
        }
    }
    found
}

/// All of `[name] "v"(x)`, if it is written in just that way.
fn extent(source: &str, operand: &HostOperand) -> Option<Range<usize>> {
    let mut before = source
        .get(..operand.constraint_range.start)?
        .strip_suffix('"')?;
    if operand.name.is_some() {
        before = before.trim_end().strip_suffix(']')?.rsplit_once('[')?.0;
    }
    let after = source
        .get(operand.expression.end..)?
        .trim_start()
        .strip_prefix(')')?;
    Some(before.len()..source.len() - after.len())
}

/// A variable, or an element or member of one.
fn is_assignable(expression: &str) -> bool {
    let head = expression
        .split('[')
        .next()
        .unwrap_or_default()
        .replace("->", ".");
    head.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && head
            .chars()
            .all(|it| it.is_alphanumeric() || matches!(it, '_' | '.'))
        && (!expression.contains('[')
            || (expression.ends_with(']') && expression.matches('[').count() == 1))
}

/// Makes the input the last output, and renumbers the inputs that it passes.
fn move_to_outputs(subject: &Subject, index: usize) -> Option<SourceFix> {
    let (source, statement) = (subject.source, subject.statement);
    let operands = &statement.operands;
    let operand = operands.get(index)?;
    let expression = source.get(operand.expression.clone())?.trim();
    if statement.dialect != Dialect::Extended
        || operand.value.is_some()
        || !is_assignable(expression)
    {
        return None;
    }
    let outputs = operands
        .iter()
        .position(|it| !it.constraint.starts_with(['=', '+']))?;
    let extent_of = |index: usize| extent(source, operands.get(index)?);
    let own = extent_of(index)?;
    let split = operand.constraint_range.start;
    let moved = format!(
        "{}+{}",
        source.get(own.start..split)?,
        source.get(split..own.end)?
    );

    let (at, text) = match outputs.checked_sub(1) {
        Some(last) => (extent_of(last)?.end, format!(", {moved}")),
        None => {
            let before = source
                .get(..extent_of(0)?.start)?
                .trim_end()
                .strip_suffix(':')?;
            (before.trim_end().len(), format!(" {moved} "))
        }
    };
    let removed = match (index > outputs, index + 1 < operands.len()) {
        (_, true) => own.start..extent_of(index + 1)?.start,
        (true, false) => extent_of(index - 1)?.end..own.end,
        (false, false) => own.clone(),
    };
    // A comment or a preprocessor line between the operands must not be lost.
    let gaps = [removed.start..own.start, own.end..removed.end];
    let is_separator = |gap| {
        source
            .get(gap)
            .is_some_and(|it: &str| matches!(it.trim(), "" | ","))
    };
    gaps.into_iter().all(is_separator).then_some(())?;

    let mut edits = vec![
        SourceEdit {
            range: at..at,
            text,
        },
        SourceEdit {
            range: removed,
            text: String::new(),
        },
    ];
    for mark in &subject.marks {
        let written = subject.text(mark.range.clone());
        let prefix = written.trim_end_matches(|it: char| it.is_ascii_digit());
        let renumbered = match mark.kind {
            MarkKind::Opaque => return None,
            _ if prefix == written => continue,
            MarkKind::Operand { index: it, .. } if it == index && it != outputs => outputs,
            MarkKind::Operand { index: it, .. } if (outputs..index).contains(&it) => it + 1,
            _ => continue,
        };
        let text = format!("{prefix}{renumbered}");
        edits.push(statement.template.edit(mark.range.clone(), &text)?);
    }
    let title = format!("Make `{expression}` an output as well");
    Some(SourceFix {
        title,
        edits,
        is_safe: false,
        alternatives: Vec::new(),
    })
}
