use gcnls_asm::program::{Diagnostic, SourceFix};
use gcnls_asm::{Example, Rule, Severity, describe};

use crate::Dialect;
use crate::check::constraint::Location;
use crate::check::marks::{Mark, MarkKind};
use crate::check::subject::Subject;

pub static OPERAND_REFERENCE: Rule = Rule {
    code: "operand-reference",
    severity: Severity::Error,
    summary: "A template refers to an operand that the statement does not have, or in a way that the compiler refuses.",
    reason: "Operands are numbered from 0, the outputs first, and `%[name]` refers to one by the name \
in brackets before its constraint. References count even within an assembler comment. A percent sign \
is written `%%`. The modifiers `%c0` and `%n0` print a constant and its negation; registers take none.",
    example: Example {
        target: "gfx942",
        wrong: r#"asm("v_add_f32 %0, %1, %3" : "=v"(d) : "v"(a), "v"(b));"#,
        right: r#"asm("v_add_f32 %0, %1, %2" : "=v"(d) : "v"(a), "v"(b));"#,
    },
};

/// Each suggestion takes a search of the whole template.
const MAX_REPORTED: usize = 100;

pub fn check(subject: &Subject) -> Vec<Diagnostic> {
    subject
        .marks
        .iter()
        .filter_map(|mark| check_mark(subject, mark))
        .take(MAX_REPORTED)
        .collect()
}

fn check_mark(subject: &Subject, mark: &Mark) -> Option<Diagnostic> {
    let written = subject.text(mark.range.clone());
    let (message, replacement) = match mark.kind {
        MarkKind::Dangling => dangling(subject, written),
        MarkKind::Stray => (
            format!(
                "this `{written}` begins no operand; the character itself is written `{written}{written}`"
            ),
            Some(written.repeat(2)),
        ),
        MarkKind::Operand {
            index,
            modifier: Some(modifier),
        } => {
            let message = match (subject.operands.get(index)?.location, modifier) {
                (Location::Unknown, _) | (_, 'r' | 'a' | 's') => return None,
                (Location::Immediate(_), 'c' | 'n') => return None,
                (_, 'c' | 'n') => format!(
                    "the modifier `{modifier}` is for constants, but this operand is a register"
                ),
                _ => format!("AMD GPUs have no operand modifier `{modifier}`"),
            };
            let plain = written.replace(&format!(":{modifier}"), "");
            (message, Some(plain.replace(&format!("%{modifier}"), "%")))
        }
        _ => return None,
    };
    let mut diagnostic = subject.report(&OPERAND_REFERENCE, mark.range.clone(), message);
    diagnostic.fix = replacement.and_then(|text| {
        Some(SourceFix {
            edits: vec![subject.statement.template.edit(mark.range.clone(), &text)?],
            title: format!("Use `{text}`"),
            is_safe: false,
            alternatives: Vec::new(),
        })
    });
    Some(diagnostic)
}

fn dangling(subject: &Subject, written: &str) -> (String, Option<String>) {
    let operands = &subject.statement.operands;
    let by_number = |index: usize| match subject.statement.dialect {
        Dialect::Llvm => format!("${index}"),
        Dialect::Rust => format!("{{{index}}}"),
        _ => format!("%{index}"),
    };
    let name = written
        .split(['[', '{'])
        .nth(1)
        .map(|it| it.trim_end_matches([']', '}']));
    let name =
        name.filter(|it| it.starts_with(|first: char| first.is_alphabetic() || first == '_'));
    let message = match (name, operands.len()) {
        (Some(name), _) => format!("no operand is named `{name}`"),
        (None, 0) => format!("there is no `{written}`: the statement has no operands"),
        (None, count) => format!(
            "there is no `{written}`: the last operand is `{}`",
            by_number(count - 1)
        ),
    };
    let names = operands.iter().filter_map(|it| it.name.as_deref());
    let respelled = name.and_then(|name| {
        let nearest = *describe::similar(name, names).first()?;
        Some(written.replacen(name, nearest, 1))
    });
    // An operand that nothing refers to is the likeliest to have been meant.
    let is_used = |owner: usize| {
        let all = subject.operands.iter().enumerate();
        all.filter(|(_, it)| it.owner == owner)
            .any(|(it, _)| subject.references(it).next().is_some())
    };
    let owners = subject
        .operands
        .iter()
        .enumerate()
        .filter(|(index, it)| it.owner == *index);
    let mut unused = owners
        .map(|(index, _)| index)
        .filter(|index| !is_used(*index));
    let only_unused = unused.next().filter(|_| unused.next().is_none());
    (message, respelled.or(only_unused.map(by_number)))
}
