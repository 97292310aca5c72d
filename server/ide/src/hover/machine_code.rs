//! The instruction that the number under the cursor is part of.

use gcnls_isa::Target;
use gcnls_object::{Datum, Inspection, Options, Program};
use gcnls_syntax::Statement;

use super::target_name;
use crate::machine_code::run::{Item, Run};
use crate::{Hover, markdown};

const ORDINALS: [&str; 6] = ["second", "third", "fourth", "fifth", "sixth", "seventh"];

/// Its range is in the inspection's source.
pub fn hover(inspection: &Inspection) -> Option<Hover> {
    let (program, line) = (inspection.program(), &inspection.line);
    let Some(Statement::Directive(directive)) = &line.statement else {
        return None;
    };
    let at = inspection.offset.checked_sub(line.start)? as u32;
    if at < directive.span.start || at > directive.span.end {
        return None;
    }
    let argument = (directive.arguments.iter())
        .find(|it| at <= it.span.end)?
        .span;
    let range = line.start + argument.start as usize..line.start + argument.end as usize;
    let written = inspection.written(range.clone());
    let index = program
        .data_within(written.start..written.start + 1)
        .next()?;
    let mut run = Run::around(program.data_in_code(), index..index + 1);
    run.bytes.extend(bytes_after(program, run.data.last()?));
    let own = run.bytes_of(index..index + 1);
    let is_own = |it: &Item| it.bytes.start < own.end && own.start < it.bytes.end;

    let (target, items) = likeliest(inspection, &run, &is_own)?;
    let items = Vec::from_iter(items.iter().filter(|it| is_own(it)));
    let mut paragraphs = Vec::new();
    for item in &items {
        paragraphs.extend(describe(item, own.start, target));
    }
    if inspection.assumed && !paragraphs.is_empty() {
        paragraphs.push(format!(
            "*No processor is set, so this assumes {}.*",
            target_name(target)
        ));
    }
    if let [Item { decoded, .. }] = items[..]
        && let Some(reference) = reference(&decoded.text, target)
    {
        if decoded.note.is_some() {
            paragraphs.push("What the assembler makes of that text:".to_owned());
        }
        paragraphs.push(reference);
    }
    (!paragraphs.is_empty()).then(|| Hover::new(paragraphs.join("\n\n"), range))
}

/// Those of the instructions that adjoin a number. A disassembler that gives up on a word prints
/// the next ones as instructions of their own.
fn bytes_after(program: &Program, last: &Datum) -> Vec<u8> {
    const MOST_INSTRUCTIONS: usize = 4;
    let start = last.offset + last.bytes().len() as u64;
    let later = (program.instructions.iter()).filter(|it| it.stretch == last.stretch.next());
    let mut bytes = Vec::new();
    for placed in later.take(MOST_INSTRUCTIONS) {
        if placed.offset == start + bytes.len() as u64 {
            bytes.extend_from_slice(placed.bytes());
        }
    }
    bytes
}

/// With no processor set, the first on which the fewest of the numbers around are no instruction.
fn likeliest(
    inspection: &Inspection,
    run: &Run,
    is_own: &dyn Fn(&Item) -> bool,
) -> Option<(Target, Vec<Item>)> {
    let others = &inspection.program().choice.candidates;
    let others = others
        .iter()
        .filter(|it| inspection.assumed && **it == Target::new(it.processor));
    let mut best: Option<(usize, Target, Vec<Item>)> = None;
    for &target in std::iter::once(&inspection.target).chain(others) {
        let items = run.decode(target);
        // The last may be cut short by the end of the run.
        let judged = (items.iter()).filter(|it| is_own(it) || it.bytes.end + 8 < run.bytes.len());
        // Unused bits count for less than words that are no instruction.
        let weight = |it: &Item| match (&it.decoded.note, it.decoded.form) {
            (None, _) => 0,
            (Some(_), Some(_)) => 1,
            (Some(_), None) => 4,
        };
        let faults = judged.map(weight).sum();
        if best.as_ref().is_none_or(|it| faults < it.0) {
            best = Some((faults, target, items));
        }
        if faults == 0 {
            break;
        }
    }
    best.map(|(_, target, items)| (target, items))
}

fn describe(item: &Item, own_start: usize, target: Target) -> Vec<String> {
    let (decoded, words) = (&item.decoded, item.bytes.len() / 4);
    let name = target_name(target);
    if decoded.text.is_empty() {
        let reason = decoded.note.as_deref().unwrap_or_default();
        return vec![format!("This is no instruction on {name}: {reason}.")];
    }
    let place = (own_start.saturating_sub(item.bytes.start) / 4).checked_sub(1);
    let lead = match place.and_then(|it| ORDINALS.get(it)) {
        Some(ordinal) => format!("The {ordinal} word of this instruction on {name}:"),
        None if words > 1 => format!("The start of this instruction of {words} words on {name}:"),
        None => format!("This instruction on {name}:"),
    };
    let mut paragraphs = vec![lead, markdown::block(std::slice::from_ref(&decoded.text))];
    let note = decoded.note.iter();
    paragraphs.extend(note.map(|it| format!("No text assembles to these very bits: {it}.")));
    paragraphs
}

/// The hover that the instruction would have if it were written out.
fn reference(text: &str, target: Target) -> Option<String> {
    let mut options = Options::default();
    options.forced.targets.push(target);
    Some(crate::hover(&gcnls_object::assemble(text, &options), 0)?.markdown)
}
