//! Hover, definition and completion in the asm statements of a host file. Outside them, and in
//! those for another architecture, there is never an answer.

mod compiled;
mod completion;
mod constraints;

use std::ops::Range;

use gcnls_inline::{AsmStatement, HostOperand, Instance};
use gcnls_object::{Inspection, TargetChoice};

pub use compiled::{compiled_hover, kernel_titles};

use crate::hover::hover_on;
use crate::markdown::code;
use crate::views::layout::{self, Layout};
use crate::views::selection::{self, Selection};
use crate::{Completions, Hover, Item};

/// How the engine's names for unknown text begin.
const UNKNOWN: &str = "__gcnls_";

pub struct HostFile<'a> {
    pub source: &'a str,
    pub statements: &'a [AsmStatement],
    pub choice: &'a TargetChoice,
}

impl HostFile<'_> {
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let statement = self
            .statement_at(offset)
            .filter(|it| it.is_amdgpu(self.source))?;
        let mut operands = statement.operands.iter().enumerate();
        if let Some((index, operand)) =
            operands.find(|(_, it)| it.constraint_range.contains(&offset))
        {
            return Some(Hover::new(
                self.describe(&completion::reference(statement, index), operand),
                operand.constraint_range.clone(),
            ));
        }
        let Some((index, range)) = statement.reference_at(offset) else {
            return self.hover_on_line(statement, offset, false);
        };
        let mut markdown = self.describe(
            self.source.get(range.clone())?,
            statement.operands.get(index)?,
        );
        // The role of an operand in a line with an error is a guess, and may contradict the error.
        let on_line = self.hover_on_line(statement, offset, true);
        markdown.extend(on_line.map(|it| format!("\n\n{}", it.markdown)));
        Some(Hover::new(markdown, range))
    }

    /// The expression that the reference at `offset` stands for.
    pub fn definition(&self, offset: usize) -> Option<Range<usize>> {
        let statement = self
            .statement_at(offset)
            .filter(|it| it.is_amdgpu(self.source))?;
        let (index, _) = statement.reference_at(offset)?;
        Some(statement.operands.get(index)?.expression.clone())
    }

    pub fn complete(&self, offset: usize) -> Option<Completions> {
        let statement = self.statement_at(offset)?;
        let found = match statement.template.offset_of(offset) {
            Some(at) => completion::in_template(self, statement, offset, at),
            None if statement.is_amdgpu(self.source) => {
                constraints::complete(self, statement, offset)
            }
            None => None,
        };
        found.filter(|it| !it.items.is_empty())
    }

    pub fn layout(&self, offset: usize) -> Option<Layout> {
        let instance = Instance::at(self.source, self.statement_at(offset)?, self.choice, offset)?;
        layout::of_line(&inspect(&instance)?, &instance.stand_ins)
    }

    /// The statement at an offset, with a register of its own for each operand.
    pub fn selection(&self, offset: usize) -> Result<Selection, &'static str> {
        let statement = self
            .statement_at(offset)
            .filter(|it| it.is_amdgpu(self.source));
        let instance = statement
            .and_then(|it| Instance::whole(self.source, it, self.choice))
            .ok_or(selection::NONE)?;
        if instance.is_assumed {
            return Err("The processor of this file is not known. Select one first.");
        }
        let is_guessed = |it: &gcnls_inline::StandIn| {
            it.is_chosen && !instance.text[it.range.clone()].starts_with(['v', 's', 'a'])
        };
        if instance.program.has_errors()
            || instance.text.contains(UNKNOWN)
            || instance.stand_ins.iter().any(is_guessed)
        {
            return Err("This statement has an error, or a part that only the compiler knows.");
        }
        selection::of(
            &instance.program,
            instance.program.instructions.iter(),
            &instance.stand_ins,
        )
    }

    /// The text of a template may lie outside its statement, in a macro.
    fn statement_at(&self, offset: usize) -> Option<&AsmStatement> {
        let all = || self.statements.iter();
        let around = all().rfind(|it| it.range.contains(&offset));
        around.or_else(|| all().find(|it| it.template.offset_of(offset).is_some()))
    }

    fn hover_on_line(
        &self,
        statement: &AsmStatement,
        offset: usize,
        needs_bits: bool,
    ) -> Option<Hover> {
        let instance = Instance::at(self.source, statement, self.choice, offset)?;
        let mut inspection = inspect(&instance)?;
        // Text that is not known may be anything, so the line has no bits to show.
        inspection
            .outcome
            .take_if(|_| instance.text.contains(UNKNOWN));
        if needs_bits && inspection.bytes.is_none() {
            return None;
        }
        let found = hover_on(
            &inspection,
            &instance.text,
            instance.offset,
            &instance.stand_ins,
        )?;
        if found.markdown.contains(UNKNOWN) {
            return None;
        }
        Some(Hover {
            range: instance.source_range(found.range),
            ..found
        })
    }

    fn describe(&self, reference: &str, operand: &HostOperand) -> String {
        let expression = self
            .source
            .get(operand.expression.clone())
            .unwrap_or_default();
        let mut facts = constraints::meaning(&operand.constraint);
        facts.extend(operand.bits.map(|bits| format!("{bits} bits")));
        facts.extend(operand.value.map(|value| format!("value {value}")));
        let facts: String = facts.iter().map(|fact| format!(" · {fact}")).collect();
        let (reference, constraint) = (code(reference), code(&operand.constraint));
        format!(
            "{reference} is {}\n\nConstraint {constraint}{facts}",
            code(expression)
        )
    }
}

fn inspect<'a>(instance: &'a Instance) -> Option<Inspection<'a>> {
    let mut inspection = instance.program.inspect(instance.offset)?;
    inspection.assumed = instance.is_assumed;
    Some(inspection)
}

/// Items that replace what was typed just before the cursor.
fn replacing(typed: &str, offset: usize, items: Vec<Item>) -> Completions {
    Completions {
        range: offset.saturating_sub(typed.len())..offset,
        items,
        is_partial: false,
    }
}
