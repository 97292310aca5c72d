//! The hover on an operand or a modifier.

use gcnls_asm::program::Inspection;
use gcnls_asm::{Bound, Content, Encoding, describe, syntax};
use gcnls_isa::{
    Accepts, Access, Bank, Feature, Form, Implicit, Mnemonic, Role, Slot, SourceModifiers, Special,
    Syntax, Target, Trait,
};

use super::fields::LITERAL;
use super::{Encoded, instruction, roles};
use crate::markdown::code;
use crate::stand_in::{self, StandIn};

/// Completion lists them all.
const MAX_NAMES: usize = 12;

pub fn describe(
    inspection: &Inspection,
    form: &Form,
    bound: &Bound,
    encoded: Option<&Encoded>,
    target: Target,
    stand_ins: &[StandIn],
) -> Vec<String> {
    let mut paragraphs = vec![heading(form, bound.slot)];
    let branch = encoded.and_then(|encoded| instruction::branch(inspection, encoded, bound));
    let content = branch.or_else(|| content(bound.span.of(inspection.line.text), bound));
    let place = encoded.and_then(|encoded| place(encoded, bound));
    let facts: Vec<_> = [content, place].into_iter().flatten().collect();
    if !facts.is_empty() && !stand_in::is_chosen(stand_ins, bound.span) {
        paragraphs.push(facts.join(" "));
    }
    paragraphs.extend(choices(form, bound.slot, target));
    paragraphs
}

pub fn heading(form: &Form, slot: &Slot) -> String {
    // A spelled-out `vcc` has no field, and the tables count it as implicit.
    let is_result = slot.role == Role::Sdst && slot.field.runs().is_empty();
    let access = match slot.access {
        _ if slot.class().is_none() => "",
        _ if is_result && form.writes(Implicit::Vcc) => " · written",
        Access::Reads => " · read",
        Access::Writes => " · written",
        Access::Updates => " · read and written",
    };
    // A matrix's slot is typed by the inline constants that it takes, not by its elements.
    let value_type = slot.value_type.filter(|_| !form.is_matrix_product());
    let value_type = value_type.map(<&str>::from);
    let value_type = value_type.and_then(|name| name.split('-').next());
    let value_type = value_type
        .map(|name| format!(" as {name}"))
        .unwrap_or_default();
    format!(
        "**{}**: {}{access}{value_type}",
        slot.name,
        roles::purpose(form, slot)
    )
}

fn content(text: &str, bound: &Bound) -> Option<String> {
    let fact = match bound.content {
        Content::Register(register) => {
            let name = register.to_string();
            match text.contains(&name) {
                true => return None,
                false => format!("is `{name}`, {}", describe::register(register)),
            }
        }
        Content::Constant(constant) => match constant.encoding {
            Encoding::Inline(code) => {
                format!("is an **inline constant**, code {code}, so it takes no extra word")
            }
            Encoding::Literal32 => format!(
                "is a **literal**: the word `{:08x}` follows the instruction",
                constant.literal as u32
            ),
            Encoding::Literal64 => format!(
                "is a **literal**: the words `{:08x} {:08x}` follow the instruction",
                constant.literal as u32,
                constant.literal >> 32
            ),
        },
        Content::Symbol if bound.slot.class().is_some() => {
            "is a **literal** that is filled in once the addresses are known".to_owned()
        }
        _ => return None,
    };
    Some(format!("{} {fact}.", code(text)))
}

fn place(encoded: &Encoded, bound: &Bound) -> Option<String> {
    let fields = encoded.fields.iter().rev().filter(|field| {
        let is_own = match bound.slot.role {
            Role::Cpol => field.is_filled_by(bound.slot),
            Role::Word => field.name == bound.slot.name,
            _ => field.is_filled_by(bound.slot) && field.name == bound.slot.name,
        };
        is_own && field.name != LITERAL
    });
    let places = fields.map(|field| {
        let noun = if field.bits.len() == 1 { "bit" } else { "bits" };
        let name = if field.name == bound.slot.name {
            String::new()
        } else {
            format!(" (`{}`)", field.name)
        };
        format!(
            "{} in {noun} {}{name}",
            field.value(&encoded.words),
            field.place()
        )
    });
    let places = describe::list(places, "and");
    (!places.is_empty()).then(|| format!("Encoded as {places}."))
}

/// What may stand in a slot.
pub fn choices(form: &Form, slot: &Slot, target: Target) -> Vec<String> {
    let Some(class) = slot.class() else {
        return other_choices(form, slot, target);
    };
    let accepts = class.on(target);
    let own = describe::alternatives(accepts, target);
    let mut text = format!(
        "On {} it takes {}.",
        target.processor,
        describe::list(&own, "or")
    );
    text.extend(alignment(form, slot, accepts, target));
    text += match accepts.modifiers {
        Some(SourceModifiers::NegAbs) => " It may be written `-x` or `|x|`.",
        Some(SourceModifiers::Sext) => " It may be written `sext(x)`.",
        None => "",
    };
    text.extend(in_longer_form(form, slot, &own, target));
    let mut paragraphs = vec![text];

    let specials = Special::all().filter(|special| {
        let is_common = matches!(special.name().get(..3), None | Some("vcc" | "exe" | "nul"));
        is_common && accepts.takes_special(*special) && special.exists_on(target.processor)
    });
    let specials = describe::code_list(specials.map(Special::name), "and");
    if accepts.width(Bank::Sgpr).is_some() && !specials.is_empty() {
        paragraphs.push(format!("Its special registers include {specials}."));
    }
    if accepts.inline.is_some() {
        // A class that takes any 16-bit number does not show whether its operand is a float.
        let is_half = slot.value_type == Some(gcnls_isa::ValueType::F16);
        let constants = describe::inline_constants(accepts.inline.filter(|_| !is_half), target);
        paragraphs.push(format!("The inline constants are {constants}."));
    }
    paragraphs
}

fn alignment(form: &Form, slot: &Slot, accepts: &Accepts, target: Target) -> Option<&'static str> {
    let is_exempt = form.is(Trait::AnyAlignment) && slot.role != Role::Vaddr;
    let vectors = accepts.width(Bank::Vgpr).or(accepts.width(Bank::Agpr));
    let aligns_vectors = target.has(Feature::AlignedVgprs) && !is_exempt && vectors > Some(1);
    match accepts.width(Bank::Sgpr) {
        Some(3..) => Some(" SGPRs must start at a multiple of four."),
        _ if aligns_vectors => Some(" The range must start at an even register."),
        Some(2) => Some(" SGPRs must start at an even register."),
        _ => None,
    }
}

/// A 32-bit vector instruction has a 64-bit twin that takes more.
fn in_longer_form(form: &Form, slot: &Slot, own: &[String], target: Target) -> Option<String> {
    let mut forms = Mnemonic::find(form.mnemonic)?.forms_on(target);
    let longer = forms.find(|other| other.format.is_vop3() && !other.is_dpp())?;
    let twin = longer.slot(slot.role).filter(|_| !form.format.is_vop3())?;
    let mut more = describe::slot_alternatives(twin, target);
    let takes_any_constant = own.iter().any(|kind| kind == "a constant");
    more.retain(|kind| !(own.contains(kind) || takes_any_constant && kind.ends_with("constant")));
    let more = describe::list(more, "or");
    (!more.is_empty()).then(|| format!(" The VOP3 form also takes {more}."))
}

fn other_choices(form: &Form, slot: &Slot, target: Target) -> Vec<String> {
    let mut paragraphs = Vec::new();
    let processor = target.processor;
    let mut names = syntax::value_names(slot, target);
    let keywords = syntax::keywords(form, slot, target);
    if let Some(hint) = keywords.iter().find_map(|it| it.strip_prefix("th:")) {
        let family = hint.split('_').nth(1).unwrap_or_default();
        names.retain(|name| !name.starts_with("TH_") || name.contains(family));
    }
    match slot.syntax {
        Syntax::Word(_) | Syntax::Flag => {}
        Syntax::Number if slot.maximum.is_some() && names.is_empty() => {
            paragraphs.extend(slot.maximum.map(|most| format!("It may be 0 to {most}.")));
        }
        _ if slot.is_modifier() => {
            let keywords = describe::code_list(keywords, "or");
            paragraphs.push(format!("On {processor} it is written like {keywords}."));
        }
        _ => paragraphs.push(format!(
            "On {processor} it takes {}.",
            syntax::expectation(slot, target)
        )),
    }
    if !names.is_empty() {
        let shown = names.iter().take(MAX_NAMES).map(|name| format!("`{name}`"));
        let hidden = names.len().saturating_sub(MAX_NAMES);
        let all = shown.chain((hidden > 0).then(|| format!("{hidden} more")));
        paragraphs.push(format!("Names: {}.", describe::list(all, "and")));
    }
    paragraphs
}
