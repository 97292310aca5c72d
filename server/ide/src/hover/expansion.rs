//! A macro's signature, and what a call of it expands to.

use gcnls_object::{Inspection, MacroInfo};
use gcnls_syntax::Statement;

use super::{Hover, symbol};
use crate::cursor;
use crate::markdown::block;
use crate::views::resolved;

const MAX_SHOWN: usize = 60;
/// Lines of the expansion that are looked at. Most of some macros is arithmetic.
const MAX_READ: usize = 20_000;

pub fn hover(inspection: &Inspection) -> Option<Hover> {
    let line = &inspection.line;
    let span = cursor::word_at(inspection)?;
    let called = inspection
        .macros()
        .find(|it| it.name == span.of(line.text))?;
    let range = line.start + span.start as usize..line.start + span.end as usize;
    let is_definition = inspection.written(range.clone()) == called.definition;
    let is_head = match line.statement.as_ref()? {
        Statement::Instruction(instruction) => instruction.mnemonic.span == span,
        Statement::Directive(directive) => directive.name.span == span,
        Statement::Assignment(_) => false,
    };
    if !(is_definition || is_head && (inspection.is_call || !inspection.evaluated)) {
        return None;
    }
    let mut paragraphs = vec![block(&[signature(called)])];
    if inspection.is_call {
        paragraphs.extend(expansion(inspection));
    }
    let mut hover = Hover::new(paragraphs.join("\n\n"), range);
    if !is_definition {
        symbol::add_definition(&mut hover, inspection, called.definition.clone());
    }
    Some(hover)
}

fn signature(info: &MacroInfo) -> String {
    format!(".macro {} {}", info.name, info.usage())
}

fn expansion(call: &Inspection) -> Vec<String> {
    let placed = call.expanded_instructions();
    let all = call.expansion();
    let is_cut = all.len() > MAX_READ;
    // Assignments would bury the instructions, but are all that some macros do.
    let lines = all
        .take(MAX_READ)
        .filter_map(|it| shown(&it?, placed.is_empty()));
    let mut lines: Vec<_> = lines.take(MAX_SHOWN + 1).collect();
    if lines.is_empty() {
        return Vec::new();
    }
    if is_cut || lines.len() > MAX_SHOWN {
        lines.truncate(MAX_SHOWN);
        lines.push("; ...".to_owned());
    }
    let bytes: usize = placed.iter().map(|it| it.bytes().len()).sum();
    let mut heading = match placed.len() {
        0 => "Expands to".to_owned(),
        1 => format!("Expands to 1 instruction, {bytes} bytes"),
        count => format!("Expands to {count} instructions, {bytes} bytes"),
    };
    if let count @ 2.. = call.evaluations().len() {
        heading += &format!(", on the first of {count} times that this line is read");
    }
    vec![heading + ":", block(&lines)]
}

/// A line as the assembler takes it. `None` for one that only steers the expansion.
fn shown(inspection: &Inspection, with_assignments: bool) -> Option<String> {
    let line = &inspection.line;
    let statement = match &line.statement {
        _ if inspection.is_call => None,
        Some(Statement::Instruction(it)) => {
            let assembled = (inspection.outcome.as_ref()).and_then(|it| it.assembled.as_ref());
            Some(resolved(line.text, it.span, assembled.map(|it| &*it.inst)))
        }
        Some(Statement::Assignment(it)) => {
            with_assignments.then(|| it.name.span.to(it.value.span).of(line.text).to_owned())
        }
        Some(Statement::Directive(it)) if gcnls_object::is_control(it.name.text) => None,
        Some(Statement::Directive(it)) if it.name.text == ".set" && !with_assignments => None,
        Some(Statement::Directive(it)) => Some(it.span.of(line.text).to_owned()),
        None => None,
    };
    let labels = line
        .labels
        .iter()
        .map(|it| format!("{}:", it.name.span.of(line.text)));
    let words: Vec<_> = labels.chain(statement).collect();
    (!words.is_empty()).then(|| words.join(" "))
}
