//! Hover and completion for directives, descriptor fields and the keys of `.amd_kernel_code_t`.

mod block;
mod descriptor;
mod manual;
#[cfg(test)]
mod tests;

use gcnls_object::descriptor::{DROPPED_DIRECTIVES, Field, Key, Unset};
use gcnls_object::{Inspection, directive_named, directive_names};
use gcnls_syntax::Statement;

use crate::cursor::{self, is_name_character, without_labels};
use crate::rank::{fit, resembles};
use crate::{Completions, Hover, Item, ItemKind};
use block::{Block, Kind};

/// The directives that are offered before the rest.
const COMMON: &str = ".set .macro .endm .if .else .endif .rept .endr .include .text .globl .p2align \
    .type .size .rodata .amdhsa_kernel .amdgcn_target .amdgpu_metadata .amdhsa_code_object_version \
    .section .long .byte .irp .ifdef .ifndef .elseif .error";

/// What is typed of a statement's first word, if the cursor is in that word.
fn typed_word<'a>(inspection: &Inspection, source: &'a str, offset: usize) -> Option<&'a str> {
    let before = source.get(..offset)?;
    let typed = before.strip_prefix(before.trim_end_matches(is_name_character))?;
    let code = match cursor::code_before(inspection, source, offset) {
        Some(code) => code,
        // The parser takes a whole block, with its last line, for one statement.
        None => {
            let Some(Statement::Directive(directive)) = &inspection.line.statement else {
                return None;
            };
            let (body, at) = (directive.body?, offset.checked_sub(inspection.line.start)?);
            let is_closed = inspection.line.error.is_none();
            let at_closer = is_closed && at >= body.end as usize;
            if !at_closer && directive.name.text != ".amd_kernel_code_t" {
                return None;
            }
            before.rsplit(['\n', '\r']).next()?.to_owned()
        }
    };
    (without_labels(&code) == typed).then_some(typed)
}

pub fn hover(inspection: &Inspection, source: &str, offset: usize) -> Option<Hover> {
    let start = offset - typed_word(inspection, source, offset)?.len();
    let rest = source.get(offset..)?.trim_start_matches(is_name_character);
    let range = start..source.len() - rest.len();
    let word = source.get(range.clone())?;
    let markdown = if let Some(key) = Key::find(word) {
        block::around(source, offset).filter(|block| block.kind == Kind::KernelCode)?;
        descriptor::key_markdown(key, inspection.target)
    } else if rest.trim_start_matches([' ', '\t']).starts_with([':', '=']) {
        return None;
    } else if let Some((field, target)) = descriptor::field_on(word, inspection) {
        descriptor::field_markdown(field, target, inspection)
    } else if let Some((name, successor)) = DROPPED_DIRECTIVES.iter().find(|it| it.0 == word) {
        format!(
            "`{name}` belongs to code object version 2, which LLVM has dropped. `{successor}` replaced it."
        )
    } else {
        let name = directive_named(word)?;
        manual::entry(name)?.markdown(name)
    };
    Some(Hover::new(markdown, range))
}

/// `None` if the cursor is at no directive and in no descriptor.
pub fn complete(inspection: &Inspection, source: &str, offset: usize) -> Option<Completions> {
    let typed = typed_word(inspection, source, offset)?;
    let after = source.get(offset..)?.trim_start_matches([' ', '\t']);
    let ends_line = after.is_empty() || after.starts_with(['\r', '\n', ';', '/']);
    let mut items = match block::around(source, offset) {
        Some(block) => within(&block, inspection),
        None if typed.starts_with('.') => directives(inspection),
        None => return None,
    };
    items.retain(|item| resembles(typed, &item.label));
    items.sort_by_key(|item| fit(typed, &item.label));
    for item in &mut items {
        item.snippet.take_if(|_| !ends_line);
    }
    Some(Completions {
        range: offset - typed.len()..offset,
        items,
        is_partial: false,
    })
}

/// Whether a name or an expression may be among a directive's arguments.
pub fn takes_symbols(name: &str) -> bool {
    manual::entry(name).is_some_and(|entry| {
        let mut arguments = entry.arguments.split([',', '[']).map(str::trim);
        arguments.any(|it| !it.is_empty() && !it.starts_with(['"', '.']))
    })
}

fn directive(name: &str) -> Option<Item> {
    let entry = manual::entry(name)?;
    Some(Item {
        documentation: Some(entry.about.to_owned()),
        ..Item::plain(name, ItemKind::Directive, entry.arguments)
    })
}

/// Fields are not among them, since the manual has none.
fn directives(inspection: &Inspection) -> Vec<Item> {
    let mut items: Vec<_> = directive_names().filter_map(directive).collect();
    let place = |name: &str| COMMON.split_ascii_whitespace().position(|it| it == name);
    items.sort_by_cached_key(|item| (place(&item.label).unwrap_or(usize::MAX), item.label.clone()));
    if let Some(item) = items.iter_mut().find(|item| item.label == ".amdhsa_kernel") {
        let required = Field::all_on(inspection.target.processor).filter(|field| {
            field.default == Unset::Required && (!inspection.assumed || field.bits.is_none())
        });
        let lines = required
            .zip(2..)
            .map(|(field, stop)| format!("\t{} ${{{stop}:4}}\n", field.name));
        item.snippet = Some(format!(
            ".amdhsa_kernel ${{1:name}}\n{}.end_amdhsa_kernel",
            lines.collect::<String>()
        ));
    }
    items
}

/// What the block can still take.
fn within(block: &Block, inspection: &Inspection) -> Vec<Item> {
    let is_set = |name: &str| !name.is_empty() && block.words.contains(&name);
    let target = inspection.target;
    let mut items: Vec<_> = match block.kind {
        Kind::Kernel => (Field::all().filter(|field| !is_set(field.name)))
            .filter_map(|field| descriptor::field_on(field.name, inspection))
            .filter(|(_, home)| inspection.assumed || *home == target)
            .map(|(field, home)| Item {
                documentation: Some(descriptor::field_markdown(field, home, inspection)),
                ..Item::plain(
                    field.name,
                    ItemKind::Directive,
                    &descriptor::field_summary(field, home),
                )
            })
            .collect(),
        Kind::KernelCode => (Key::all()
            .iter()
            .filter(|key| !is_set(key.name) && !is_set(key.alias)))
        .map(|key| Item {
            documentation: Some(descriptor::key_markdown(key, target)),
            snippet: Some(format!("{} = $0", key.name)),
            ..Item::plain(
                key.name,
                ItemKind::Modifier,
                &descriptor::key_summary(key, target),
            )
        })
        .collect(),
    };
    items.extend(directive(block.kind.closer()).filter(|_| !block.is_closed));
    items
}
