//! The findings in compiled code, moved to the asm statements that take part in them.

use std::collections::HashMap;
use std::ops::Range;

use gcnls_diagnostics::{Code, Diagnostic, Severity, SourceEdit, SourceFix};
use gcnls_isa::{Bank, Effect};
use gcnls_object::Program;

use super::origins::{Block, Matched, Origins};
use crate::model::constraint::{self, letters};
use crate::model::expand::Filler;
use crate::model::messages;
use crate::model::parsed::ParsedAsm;

/// How many further calls one finding lists.
const MAX_OTHER_CALLS: usize = 8;
const OTHER_CALL: &str = "the same fault comes through this call";

/// A finding in one copy of the code.
struct Occurrence {
    diagnostic: Diagnostic,
    /// The other asm instruction that takes part, if any.
    partner: Option<Range<usize>>,
    outermost_call: Option<Range<usize>>,
}

pub fn on_source(program: &Program, origins: &Origins) -> Vec<Diagnostic> {
    let of_lines = program.diagnostics.iter().map(|it| (it.clone(), true));
    let of_flow = gcnls_analysis::check(program).into_iter();
    // The compiler decides what follows a statement, and what is left to reach it.
    let of_flow =
        of_flow.filter(|it| !matches!(it.rule.code, Code::UnreachableCode | Code::MissingEndpgm));
    let mut merged: Vec<Diagnostic> = Vec::new();
    let mut places = HashMap::new();
    for (found, is_of_line) in of_lines.chain(of_flow.map(|it| (it, false))) {
        let Some(found) = occurrence(found, is_of_line, program, origins) else {
            continue;
        };
        let own = &found.diagnostic;
        let key = (own.rule.code, own.range.clone(), found.partner.clone());
        let place = *places.entry(key).or_insert(merged.len());
        match merged.get_mut(place) {
            Some(first) => merge(first, found),
            None => merged.push(found.diagnostic),
        }
    }
    merged
}

fn merge(first: &mut Diagnostic, other: Occurrence) {
    if other.diagnostic.severity > first.severity {
        return *first = other.diagnostic;
    }
    first.keep_fixes(|fix| other.diagnostic.fixes().any(|it| it.edits == fix.edits));
    let count = first.related.iter().filter(|it| it.1 == OTHER_CALL).count();
    let is_new = |call: &Range<usize>| first.related.iter().all(|it| it.0 != *call);
    if let Some(call) = other
        .outermost_call
        .filter(|it| count < MAX_OTHER_CALLS && is_new(it))
    {
        // The finding's own chain of calls stays last, where an editor looks for it.
        first.related.insert(count, (call, OTHER_CALL.to_owned()));
    }
}

/// `None` if only the compiler's own code takes part.
fn occurrence(
    mut found: Diagnostic,
    is_of_line: bool,
    program: &Program,
    origins: &Origins,
) -> Option<Occurrence> {
    let wait = weak_wait(&found, program).filter(|it| origins.block_at(it.start).is_some());
    if origins.block_at(found.range.start).is_none() {
        blame_the_asm(&mut found, program, origins)?;
    }
    let block = origins.block_at(found.range.start)?;
    let site = origins.site(found.range.start);
    let in_block =
        |it: &mut (Range<usize>, String)| is_of_line && block.local(it.0.clone()).is_some();
    let mut others = std::mem::take(&mut found.related);
    found.related = others.extract_if(.., in_block).collect();
    let mut diagnostic = match &block.matched {
        Some(matched) => in_template(found, is_of_line, block, matched),
        None => Diagnostic {
            range: site.place.clone().unwrap_or_default(),
            related: Vec::new(),
            fix: None,
            ..found
        },
    };
    let mut partner = None;
    for (range, note) in others {
        let other = origins.site(range.start);
        let written = origins
            .block_at(range.start)
            .and_then(|it| it.written(range));
        partner = partner.or(written.clone());
        add_calls(
            &mut diagnostic,
            &other.calls,
            "the other instruction is in this",
        );
        diagnostic
            .related
            .extend(written.or(other.place).map(|it| (it, note)));
    }
    if let Some(wait) = wait {
        let written = origins
            .block_at(wait.start)
            .and_then(|it| it.written(wait.clone()));
        let wait = origins.site(wait.start);
        add_calls(&mut diagnostic, &wait.calls, "the weak wait is in this");
        let note = "this wait lets it stay in flight".to_owned();
        diagnostic.related.extend(written.map(|it| (it, note)));
    }
    add_calls(&mut diagnostic, &site.calls, "in this");
    if site.function.contains('<') {
        diagnostic.message += &format!(" (in `{}`)", site.function);
    }
    Some(Occurrence {
        diagnostic,
        partner,
        outermost_call: site.calls.first().map(|it| it.0.clone()),
    })
}

/// The last wait on the load's counter between it and its use. That is often what needs changing.
fn weak_wait(found: &Diagnostic, program: &Program) -> Option<Range<usize>> {
    let (load, _) = found
        .related
        .first()
        .filter(|_| found.rule.code == Code::MissingWait)?;
    let all = &program.instructions;
    let [first, last] =
        [load, &found.range].map(|at| all.partition_point(|it| it.range.end <= at.start));
    let load = all.get(first)?;
    let counters = gcnls_analysis::counters_raised(&load.inst, load.target);
    let mut waits = all
        .get(first..last)?
        .iter()
        .rev()
        .filter(|it| it.inst.form.has(Effect::Waits));
    let wait = waits.find(|it| {
        counters
            .iter()
            .any(|name| program.text_of(it).contains(name))
    });
    wait.map(|it| it.range.clone())
}

fn add_calls(diagnostic: &mut Diagnostic, calls: &[(Range<usize>, &str)], lead: &str) {
    for (call, function) in calls {
        let function = function.split('<').next().unwrap_or(function);
        diagnostic.related.retain(|it| it.0 != *call);
        diagnostic
            .related
            .push((call.clone(), format!("{lead} `{function}`")));
    }
}

/// Moves a finding on one of the compiler's instructions to the asm that causes it.
fn blame_the_asm(found: &mut Diagnostic, program: &Program, origins: &Origins) -> Option<()> {
    let cause = found
        .related
        .iter()
        .position(|it| origins.block_at(it.0.start).is_some())?;
    let all = &program.instructions;
    let victim = all.get(all.partition_point(|it| it.range.end <= found.range.start));
    let victim = victim.filter(|it| it.range.start <= found.range.start);
    let own = std::mem::replace(&mut found.range, found.related.remove(cause).0);
    found.fix = None;
    let Some(victim) = victim else {
        return Some(());
    };
    let text = program.text_of(victim);
    found
        .related
        .insert(0, (own, format!("the compiler makes `{text}` of this")));
    if victim.inst.form.has(Effect::ArrivesAtBarrier) && found.rule.code == Code::MissingWait {
        found.help = Some(
            "the compiler does not look into asm, so it puts no wait before the barrier; wait in asm first"
                .to_owned(),
        );
        return Some(());
    }
    let name = format!("`{}`", victim.inst.form.mnemonic);
    found.message = match found.message.starts_with(&name) {
        true => format!("the compiler's {}", found.message),
        false => format!("{}; the compiler's own {name} does that", found.message),
    };
    let help = match found.rule.code {
        Code::MissingWait => {
            "the compiler takes a result to be ready when its statement ends, and may use, copy or spill it; \
            wait in this statement, or give the result as a \"+v\" operand to one that waits long enough"
        }
        Code::Hazard => {
            "the compiler does not look into asm; put the `s_nop` at the end of this statement"
        }
        _ => return Some(()),
    };
    found.help = Some(help.to_owned());
    Some(())
}

/// The finding at the template's characters. One about a single line also speaks of `%0` in place
/// of the register; one about the order of lines needs the register, to be understood.
fn in_template(
    found: Diagnostic,
    is_of_line: bool,
    block: &Block,
    matched: &Matched,
) -> Diagnostic {
    let mut statement = matched.statement.clone();
    for operand in super::operands(matched) {
        let own = &mut statement.operands[operand.index];
        own.bits = own.bits.or(operand.bits);
    }
    let (asm, expansion) = (
        ParsedAsm::new(matched.file.text, &statement),
        &matched.expansion,
    );
    let range = block.local(found.range.clone()).unwrap_or_default();
    let local = (found.clone())
        .moved(|it| block.local(it))
        .unwrap_or(Diagnostic {
            range: range.clone(),
            related: Vec::new(),
            fix: None,
            ..found.clone()
        });
    let mut diagnostic;
    if is_of_line {
        diagnostic = messages::translate(&asm, expansion, local);
        explain_per_lane_value(&asm, matched, range, &mut diagnostic);
    } else {
        let fix = local.fix.as_ref().and_then(|it| insertion(it, matched));
        diagnostic = Diagnostic {
            message: name_operand(&asm, matched, range, found.message),
            help: found.help,
            fix,
            ..messages::reworded(&asm, expansion, local)
        };
    }
    // Other instantiations, in other sources, have not been seen.
    diagnostic.fix = SourceFix::any_of(diagnostic.fixes().map(|it| SourceFix {
        is_safe: false,
        alternatives: Vec::new(),
        ..it.clone()
    }));
    let placed = diagnostic.clone().moved(|it| Some(matched.place(it)));
    placed.unwrap_or(diagnostic)
}

/// A fix that adds lines, made on the first word after them so that it stays in that literal.
fn insertion(fix: &SourceFix, matched: &Matched) -> Option<SourceFix> {
    let [SourceEdit { range, text }] = &fix.edits[..] else {
        return None;
    };
    let template = &matched.statement.template;
    let start = matched.expansion.template_range(range.clone()).end;
    let first = template.text.get(start..start + 1)?;
    let lines = String::from_iter(
        text.lines()
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .flat_map(|it| [it, "\n"]),
    );
    let is_before_word = range.is_empty() && first.starts_with(char::is_alphabetic);
    let edit = template.edit(start..start + 1, &(lines + first));
    Some(SourceFix {
        edits: vec![edit.filter(|_| is_before_word)?],
        ..fix.clone()
    })
}

/// Puts the operand's reference before the first mention of its register.
fn name_operand(
    asm: &ParsedAsm,
    matched: &Matched,
    range: Range<usize>,
    message: String,
) -> String {
    let Some(substitution) = messages::blamed_register(&matched.expansion, range) else {
        return message;
    };
    let Filler::Chosen(own) = substitution.filler else {
        return message;
    };
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.find(|it| constraint::register(it).is_some_and(|it| it.overlaps(own))) {
        Some(register) => {
            let reference = asm.text(substitution.template.clone());
            message.replacen(
                &format!("`{register}`"),
                &format!("`{reference}` (`{register}`)"),
                1,
            )
        }
        None => message,
    }
}

/// Asked for an SGPR, the compiler silently gives a VGPR if the lanes may differ.
fn explain_per_lane_value(
    asm: &ParsedAsm,
    matched: &Matched,
    range: Range<usize>,
    diagnostic: &mut Diagnostic,
) {
    let substitutions = matched.expansion.substitutions_in(range);
    let in_vgprs = substitutions.filter(
        |it| matches!(it.filler, Filler::Chosen(register) if register.bank() == Some(Bank::Vgpr)),
    );
    for substitution in in_vgprs.filter(|_| diagnostic.severity == Severity::Error) {
        let operand = substitution
            .operand
            .and_then(|it| asm.statement.operands.get(it));
        if let Some(operand) = operand.filter(|it| letters(&it.constraint) == "s") {
            let name = asm.text(substitution.template.clone());
            let register = matched.expansion.slice(substitution.text.clone());
            diagnostic.message = format!(
                "`{name}` asks for an SGPR, but the compiler has its value in `{register}`, as it may differ between lanes"
            );
            diagnostic.help = Some("if all lanes have the same value, pass it through `__builtin_amdgcn_readfirstlane`".to_owned());
            diagnostic.related = vec![(
                operand.expression.clone(),
                "this may differ between lanes".to_owned(),
            )];
            diagnostic.fix = None;
        }
    }
}
