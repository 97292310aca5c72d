//! What to say about the mnemonic or operand at a place.

mod brief;
mod c_macro;
mod choices;
mod diagram;
mod expansion;
pub mod glossary;
mod held;
mod instruction;
mod machine_code;
mod number;
mod offset;
mod operand;
#[cfg(test)]
mod operand_tests;
mod reading;
mod roles;
mod symbol;
mod term;
#[cfg(test)]
mod tests;
mod waits;

use std::ops::Range;

use gcnls_encode::{Assembled, Bound};
use gcnls_isa::{Syntax, Target, bit_field as fields};
use gcnls_object::{Inspection, Program};
use gcnls_syntax::{OperandKind, Span, Statement};

use crate::stand_in::{self, StandIn};
use crate::{Hover, cursor, directive};
pub use brief::brief;
use fields::BitField;

/// An instruction that assembled, with its final bits.
struct Encoded<'a> {
    assembled: &'a Assembled,
    words: Vec<u32>,
    fields: Vec<BitField>,
    stand_ins: &'a [StandIn],
}

impl<'a> Encoded<'a> {
    fn of(inspection: &'a Inspection, stand_ins: &'a [StandIn]) -> Option<Encoded<'a>> {
        let assembled = inspection.outcome.as_ref()?.assembled.as_ref()?;
        let (words, _) = inspection.bytes.unwrap_or(assembled.bytes()).as_chunks();
        let words: Vec<_> = words.iter().copied().map(u32::from_le_bytes).collect();
        let fields = fields::divide(assembled.inst.form, inspection.target, words.len());
        Some(Encoded {
            assembled,
            words,
            fields,
            stand_ins,
        })
    }

    /// Whether the field's bits depend on what the compiler makes of an inline asm operand.
    fn is_chosen(&self, field: &BitField) -> bool {
        self.assembled.inst.spans().any(|(slot, span)| {
            let holds = field.is_filled_by(slot) && !field.is_mark;
            holds && stand_in::is_chosen(self.stand_ins, span)
        })
    }
}

pub fn hover(program: &Program, offset: usize) -> Option<Hover> {
    let mut found = hover_without_values(program, offset)?;
    if program.c_macro_at(offset).is_none()
        && let Some(held) = held::describe(program, offset)
    {
        found.markdown += &format!("\n\n{held}");
    }
    Some(found)
}

/// Without what a register holds, which takes an analysis of the whole program.
pub fn hover_without_values(program: &Program, offset: usize) -> Option<Hover> {
    if let Some(found) = c_macro::hover(program, offset) {
        return Some(found);
    }
    let inspection = program.inspect(offset)?;
    let found = expansion::hover(&inspection).or_else(|| hover_in_program(&inspection))?;
    Some(Hover {
        range: inspection.written(found.range),
        ..found
    })
}

/// A symbol that is a whole operand has both its value and its role.
pub fn hover_in_program(inspection: &Inspection) -> Option<Hover> {
    let on_line = hover_on(inspection, inspection.source, inspection.offset, &[]);
    let on_line = on_line.filter(|_| !inspection.is_call).map(|mut found| {
        found
            .markdown
            .extend(symbol::other_registers(inspection).map(|it| format!("\n\n{it}")));
        found
    });
    let on_line = joined(machine_code::hover(inspection), on_line);
    let symbol = symbol::hover(inspection).filter(|it| !is_homonym(inspection, &it.range));
    joined(symbol, on_line)
}

/// In a dump, whether the symbol of this name is the label of some other function.
fn is_homonym(inspection: &Inspection, name: &Range<usize>) -> bool {
    let program = inspection.program();
    let Some(scope) = program.label_scope(name.start) else {
        return false;
    };
    let label = (inspection.source.get(name.clone())).and_then(|it| program.extent(it));
    label.is_some_and(|it| !scope.contains(&program.written(it.origin, it.span).start))
}

fn joined(first: Option<Hover>, second: Option<Hover>) -> Option<Hover> {
    let Some(mut found) = first else {
        return second;
    };
    found
        .markdown
        .extend(second.map(|it| format!("\n\n---\n\n{}", it.markdown)));
    Some(found)
}

pub fn hover_on(
    inspection: &Inspection,
    source: &str,
    offset: usize,
    stand_ins: &[StandIn],
) -> Option<Hover> {
    if let Some(hover) = directive::hover(inspection, source, offset) {
        return Some(hover);
    }
    if !inspection.was_read_as_instruction()
        && let Some(place) = crate::metadata::Place::at(source, offset)
    {
        return place.hover();
    }
    let line = &inspection.line;
    let Some(Statement::Instruction(written)) = &line.statement else {
        return None;
    };
    let at = cursor::code_before(inspection, source, offset)?.len();
    let encoded = Encoded::of(inspection, stand_ins);
    let target = cursor::targets_with(written.mnemonic.text, inspection).next();
    let target = target.unwrap_or(inspection.target);

    let second = (written.operands.iter())
        .skip_while(|it| it.kind != OperandKind::DoubleColon)
        .nth(1)
        .filter(|it| touches(it.span, at))
        .and_then(|it| Some((it.span, instruction::usage(it.span.of(line.text), target)?)));

    let (span, mut paragraphs) = match &encoded {
        None if second.is_some() => second?,
        None if touches(written.mnemonic.span, at) => (
            written.mnemonic.span,
            instruction::usage(written.mnemonic.text, target)?,
        ),
        None => operand::describe_unassembled(inspection, written, at, target, stand_ins)?,
        Some(encoded) if touches(written.mnemonic.span, at) => (
            written.mnemonic.span,
            instruction::encoding(inspection, encoded),
        ),
        Some(encoded) => {
            let bound = encoded
                .assembled
                .written
                .iter()
                .rfind(|it| touches(it.span, at))?;
            let subject = operand::Subject {
                inst: &encoded.assembled.inst,
                bound,
                encoded: Some(encoded),
                target,
                at,
            };
            match is_second_mnemonic(bound) {
                true => (bound.span, instruction::encoding(inspection, encoded)),
                false => operand::describe(inspection, written, &subject, stand_ins),
            }
        }
    };
    let mnemonic = instruction::named_at(written, span, line.text, target);
    // The heading above an instruction's bits has the note already.
    if inspection.assumed && !(encoded.is_some() && mnemonic.is_some()) {
        let note = format!(
            "*No processor is set, so this assumes {}.*",
            target_name(target)
        );
        paragraphs.insert(paragraphs.len().min(1), note);
    }
    let range = line.start + span.start as usize..line.start + span.end as usize;
    Some(Hover {
        mnemonic,
        ..Hover::new(paragraphs.join("\n\n"), range)
    })
}

fn is_second_mnemonic(bound: &Bound) -> bool {
    matches!(bound.slot.syntax, Syntax::Word(word) if word == "::" || word.starts_with("v_dual_"))
}

fn touches(span: Span, at: usize) -> bool {
    (span.start as usize..=span.end as usize).contains(&at)
}

/// With the wave size, where there is a choice.
fn target_name(target: Target) -> String {
    match target.processor.waves() {
        [_] => target.processor.to_string(),
        _ => format!("{} wave{}", target.processor, target.wave.lanes()),
    }
}
