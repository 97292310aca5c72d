//! The forms of a half-typed instruction, as signatures.

use gcnls_encode::{Partial, describe, find_mnemonic, match_partial, syntax};
use gcnls_isa::{Access, Form, Inst, Role, Slot, Syntax, Target};
use gcnls_object::Inspection;
use gcnls_syntax::{Operand, OperandKind, Statement, parse_line};

use super::signature::{Parameter, Signature};
use crate::cursor::{self, is_name_character};

/// An image or dual instruction has scores of forms.
const MAX_SIGNATURES: usize = 24;

/// A form, with the slot that the cursor is in.
type Placed = (&'static Form, Option<&'static Slot>);

/// A slot, and how it looks in a label.
type Part = (&'static Slot, String);

/// Forms that differ only in what their operands take, and so share a signature.
struct Alike {
    label: String,
    forms: Vec<(&'static Form, Vec<Part>)>,
    active: Option<usize>,
}

/// `text` is the statement up to `cursor`, and whatever closes the operand there.
pub fn signatures(inspection: &Inspection, text: &str, cursor: usize) -> Option<Vec<Signature>> {
    let Statement::Instruction(mut instruction) = parse_line(text).statement? else {
        return None;
    };
    let operands = &mut instruction.operands;
    let is_finished = |it: &Operand| it.kind != OperandKind::Error && it.span.end < cursor as u32;
    let count = operands.iter().take_while(|it| is_finished(it)).count();
    let start = operands.get(count).map(|it| it.span.start as usize);
    let typed = start.and_then(|it| text.get(it..cursor));
    let typed = typed.unwrap_or_default();
    operands.truncate(count);
    operands.pop_if(|it| matches!(it.kind, OperandKind::Joiner(_)));

    let name = instruction.mnemonic.text;
    let target = cursor::targets_with(name, inspection).next()?;
    let partials = match_partial(text, &instruction, target, &inspection.symbols);
    let of_partial = |it: &Partial| (it.form, next_slot(it, typed, target));
    let mut forms: Vec<Placed> = partials.iter().map(of_partial).collect();
    if forms.is_empty() {
        forms = by_count(name, &instruction.operands, typed, target)?;
    }
    let whole = as_assembled(inspection, &forms);
    let chosen = whole.or_else(|| forms.iter().copied().find(|(_, slot)| slot.is_some()));
    let chosen = chosen.or(forms.first().copied())?;

    let mut all = Vec::<Alike>::new();
    for (form, active) in std::iter::once(chosen).chain(forms) {
        let slots = form.slots.iter();
        let parts = Vec::from_iter(slots.filter_map(|it| Some((it, text_of(form, it, target)?))));
        let label = describe::line(form.mnemonic, parts.iter().cloned());
        match all.iter().position(|it| it.label == label) {
            Some(known) => all[known].forms.push((form, parts)),
            None if all.len() < MAX_SIGNATURES => {
                let active = active.and_then(|it| parts.iter().position(|(own, _)| *own == it));
                let forms = vec![(form, parts)];
                all.push(Alike {
                    label,
                    forms,
                    active,
                });
            }
            None => {}
        }
    }
    let all: Vec<_> = all
        .into_iter()
        .filter_map(|it| signature(it, target))
        .collect();
    // An instruction with no operands needs no help.
    all.iter()
        .any(|it| !it.parameters.is_empty())
        .then_some(all)
}

/// If the whole line assembles, the operands after the cursor have a say too.
fn as_assembled(inspection: &Inspection, forms: &[Placed]) -> Option<Placed> {
    let assembled = inspection.outcome.as_ref()?.assembled.as_ref()?;
    let at = inspection.offset.checked_sub(inspection.line.start)? as u32;
    let mut operands = assembled.written.iter();
    let bound = operands.find(|it| it.span.start <= at && at <= it.span.end);
    let own = forms.iter().find(|(form, _)| *form == assembled.inst.form);
    let slot = bound.map(|it| it.slot).or(own.and_then(|(_, slot)| *slot));
    Some((assembled.inst.form, Some(slot?)))
}

/// When an earlier operand fits no form, only the number of operands is left to go by.
fn by_count(name: &str, before: &[Operand], typed: &str, target: Target) -> Option<Vec<Placed>> {
    let (mnemonic, suffix) = find_mnemonic(name, target);
    let forms = mnemonic?.forms_on(target);
    let suffix = suffix.filter(|_| forms.clone().any(|form| form.suffix == suffix));
    let forms = forms.filter(|form| suffix.is_none() || form.suffix == suffix);
    let placed = forms.map(|form| {
        let slots = form.slots.iter().enumerate();
        let mut positional = slots.filter(|(_, it)| !it.is_modifier() && !is_punctuation(it));
        let next = positional.nth(before.len()).map(|(index, _)| index);
        let partial = Partial {
            form,
            operands: Vec::new(),
            inst: Inst::without_operands(form),
            rest: next.map_or(&[], |it| &form.slots[it..]),
        };
        (form, next_slot(&partial, typed, target))
    });
    Some(placed.collect())
}

/// The slot of an operand that begins with `typed`.
fn next_slot(partial: &Partial, typed: &str, target: Target) -> Option<&'static Slot> {
    let Partial { form, rest, .. } = *partial;
    let word = typed.split(|it| !is_name_character(it)).next()?;
    let named = |is_match: &dyn Fn(&str) -> bool| {
        let mut slots = rest.iter().chain(form.slots).filter(|_| !word.is_empty());
        slots.find(|slot| keywords(form, slot, target).iter().any(|it| is_match(it)))
    };
    let exact = named(&|it| it.trim_end_matches(":…") == word);
    let mut shown = rest.iter().filter(|it| text_of(form, it, target).is_some());
    let positional = shown.clone().find(|it| !it.is_modifier());
    let last = partial.operands.last().map(|it| it.slot);
    let takes_several =
        |it: &&Slot| matches!(it.syntax, Syntax::Waitcnt | Syntax::Depctr | Syntax::Delay);
    (positional.filter(|it| !it.optional))
        .or(exact)
        .or(positional)
        .or_else(|| named(&|it| it.starts_with(word)))
        .or(last.filter(takes_several))
        .or_else(|| shown.next().filter(|_| typed.is_empty()))
}

fn is_punctuation(slot: &Slot) -> bool {
    matches!(slot.syntax, Syntax::Word("[" | "]"))
}

/// `glc`, or `offset:…`
fn keywords(form: &Form, slot: &Slot, target: Target) -> Vec<String> {
    let examples = syntax::keywords(form, slot, target).into_iter();
    let keywords = examples.map(|it| match it.split_once(':') {
        Some((name, _)) => format!("{name}:…"),
        None => it,
    });
    keywords.collect()
}

/// `None` for a modifier that the target lacks.
fn text_of(form: &Form, slot: &Slot, target: Target) -> Option<String> {
    let text = match slot.syntax {
        Syntax::DppControl => "pattern".to_owned(),
        _ if slot.is_modifier() => keywords(form, slot, target).join("|"),
        _ => describe::placeholder(slot, target),
    };
    let text = Some(text).filter(|it| !it.is_empty())?;
    let is_optional = slot.optional && slot.syntax != Syntax::SmemOffset;
    Some(if is_optional {
        format!("[{text}]")
    } else {
        text
    })
}

fn signature(alike: Alike, target: Target) -> Option<Signature> {
    let Alike {
        label,
        forms,
        active,
    } = alike;
    let (form, parts) = forms.first()?;
    let mut end = form.mnemonic.len();
    let parameters = parts.iter().enumerate().map(|(index, (slot, text))| {
        let start = end + label.get(end..)?.find(text)?;
        end = start + text.len();
        let twins = forms
            .iter()
            .filter_map(|(_, parts)| Some(parts.get(index)?.0));
        Some(Parameter {
            range: start..end,
            documentation: documentation(form, slot, twins, target),
        })
    });
    let encodings = forms
        .iter()
        .map(|(form, _)| describe::encoding(form, target));
    Some(Signature {
        parameters: parameters.collect::<Option<_>>()?,
        documentation: Some(describe::list(encodings, "or")),
        label,
        active,
    })
}

fn documentation(
    form: &Form,
    slot: &Slot,
    twins: impl Iterator<Item = &'static Slot>,
    target: Target,
) -> Option<String> {
    if slot.is_modifier() {
        let examples = describe::code_list(syntax::keywords(form, slot, target), "or");
        let is_told = examples.contains(':') || slot.role == Role::Cpol;
        return is_told.then(|| format!("Such as {examples}."));
    }
    let verb = match slot.access {
        _ if matches!(slot.syntax, Syntax::Word(_)) => return None,
        Access::Reads => "Takes",
        Access::Writes => "Writes",
        Access::Updates => "Reads and writes",
    };
    let kinds = describe::any_of(twins, target);
    (!kinds.is_empty()).then(|| format!("{verb} {kinds}."))
}
