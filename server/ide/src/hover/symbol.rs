//! The value of a symbol or of a computed register, at one place.

use std::ops::Range;

use gcnls_object::{Inspection, SymbolInfo, SymbolKind};
use gcnls_syntax::{OperandKind, Span, Statement};

use super::Hover;
use crate::cursor;
use crate::markdown::code;

/// Of a line that is read many times.
const MAX_EVALUATIONS: usize = 512;
const MAX_VALUES: usize = 8;

pub fn hover(inspection: &Inspection) -> Option<Hover> {
    let (span, symbol) = symbol_at(inspection)?;
    let name = code(symbol.name);
    let mut paragraphs = vec![match symbol.kind {
        SymbolKind::Variable(Some(value @ ..10)) => format!("{name} = **{value}**"),
        SymbolKind::Variable(Some(value)) => format!("{name} = **{value}** (`{value:#x}`)"),
        SymbolKind::Variable(None) => format!("{name} has no value that is known here."),
        SymbolKind::Label(offset) => format!("{name} is a label, at offset `{offset:#x}`."),
        SymbolKind::External => format!("{name} is declared here, and defined in another file."),
    }];
    paragraphs.extend(other_values(inspection, |it| match symbol_at(it)?.1.kind {
        SymbolKind::Variable(value) => Some(value?.to_string()),
        _ => None,
    }));
    let range =
        inspection.line.start + span.start as usize..inspection.line.start + span.end as usize;
    let mut hover = Hover::new(paragraphs.join("\n\n"), range.clone());
    match symbol.definition {
        Some((origin, span)) => {
            let written = inspection.program().written(origin, span);
            if written != inspection.written(range) {
                add_definition(&mut hover, inspection, written);
            }
        }
        None if matches!(symbol.kind, SymbolKind::Variable(Some(_))) => {
            hover.markdown += "\n\nSet by the assembler or the build.";
        }
        None => {}
    }
    Some(hover)
}

/// What a computed register is each time that its line is read, if that varies.
pub fn other_registers(inspection: &Inspection) -> Option<String> {
    other_values(inspection, |it| {
        let at = it.offset.checked_sub(it.line.start)?;
        let mut operands = it.outcome.as_ref()?.assembled.as_ref()?.written.iter();
        let bound = operands
            .rfind(|bound| (bound.span.start as usize..=bound.span.end as usize).contains(&at))?;
        Some(format!("`{}`", bound.register()?))
    })
}

/// As in "Defined on line 12 of `macros.inc`."
pub fn add_definition(hover: &mut Hover, inspection: &Inspection, written: Range<usize>) {
    let program = inspection.program();
    let file = program.file_at(written.start);
    let before = file
        .text
        .get(..written.start - file.start)
        .unwrap_or_default();
    let line = gcnls_syntax::line_starts(before).count();
    let here = inspection.written(inspection.offset..inspection.offset);
    hover.markdown += "\n\nDefined on line ";
    let start = hover.markdown.len();
    hover.markdown += &line.to_string();
    match file.path.file_name() {
        _ if file.holds(here.start) => hover.cited = Some((line - 1, start..hover.markdown.len())),
        Some(name) => hover.markdown += &format!(" of {}", code(&name.to_string_lossy())),
        None => hover.markdown += " of the including file",
    }
    hover.markdown.push('.');
}

fn other_values(
    inspection: &Inspection,
    value: impl Fn(&Inspection) -> Option<String>,
) -> Option<String> {
    let evaluations = inspection.evaluations();
    let count = Some(evaluations.len()).filter(|&count| count > 1)?;
    let mut values = Vec::new();
    for found in evaluations
        .take(MAX_EVALUATIONS)
        .filter_map(|it| value(&it?))
    {
        if !values.contains(&found) {
            values.push(found);
        }
        if values.len() > MAX_VALUES {
            break;
        }
    }
    if values.len() < 2 {
        return None;
    }
    let has_more = values.len() > MAX_VALUES || count > MAX_EVALUATIONS;
    values.truncate(MAX_VALUES);
    values.extend(has_more.then(|| "…".to_owned()));
    Some(format!(
        "This line is read {count} times, with {}",
        values.join(", ")
    ))
}

/// The span counts from the start of the line.
fn symbol_at<'a>(inspection: &Inspection<'a>) -> Option<(Span, SymbolInfo<'a>)> {
    let line = &inspection.line;
    let span = cursor::word_at(inspection)?;
    let is_set_here = match &line.statement {
        Some(Statement::Instruction(instruction)) if !inspection.is_call => {
            // A symbol may have the name of a register or a modifier, which wins in its own place.
            let is_other = |operand: &gcnls_syntax::Operand| match &operand.kind {
                OperandKind::Named(name, _) | OperandKind::Call(name, _) => name.span == span,
                OperandKind::Register(_) | OperandKind::SpecialRegister(_) => {
                    operand.span.start == span.start
                }
                _ => false,
            };
            if instruction.mnemonic.span == span || instruction.operands.iter().any(is_other) {
                return None;
            }
            false
        }
        Some(Statement::Assignment(assignment)) => assignment.name.span == span,
        Some(Statement::Directive(directive)) => {
            let sets = [".set", ".equ", ".equiv"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(directive.name.text));
            sets && directive
                .arguments
                .first()
                .is_some_and(|it| it.span == span)
        }
        _ => false,
    };
    let symbols = match is_set_here && inspection.evaluated {
        true => inspection.symbols_after(),
        false => inspection.symbols,
    };
    Some((span, symbols.symbol(span.of(line.text))?))
}
