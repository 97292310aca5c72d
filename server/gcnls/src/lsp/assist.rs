//! Hover, definition and completion, in the protocol's terms.

use gcnls_ide::reference::Named;
use gcnls_ide::{Completions, Item, ItemKind};
use tower_lsp_server::ls_types::{
    CompletionItem, CompletionItemKind, CompletionItemLabelDetails, CompletionList, Documentation,
    Hover, HoverContents, InsertTextFormat, InsertTextMode, Location, MarkupContent, MarkupKind,
    Position, Range, TextEdit,
};

use super::client::ClientSupport;
use super::live::{Draft, Place};
use super::snapshot::Snapshot;

/// What the client can make of a completion item.
#[derive(Clone, Copy, Default)]
pub struct ItemSupport {
    snippets: bool,
    label_details: bool,
}

impl ItemSupport {
    pub fn of(client: &ClientSupport) -> ItemSupport {
        ItemSupport {
            snippets: client.takes_snippets(),
            label_details: client.takes_label_details(),
        }
    }
}

pub fn definition(snapshot: &Snapshot, position: Position) -> Option<Location> {
    let expression = snapshot
        .host_file()?
        .definition(snapshot.offset(position))?;
    Some(Location::new(
        snapshot.uri.clone(),
        snapshot.range(expression),
    ))
}

/// Requests about a line give ranges on that line.
fn on_line(mut range: Range, line: u32) -> Range {
    (range.start.line, range.end.line) = (line, line);
    range
}

/// A hover, with its instruction if the cursor is on a mnemonic.
type Hovered = (Hover, Option<Named>);

pub fn hover(snapshot: &Snapshot, position: Position) -> Option<Hovered> {
    let offset = snapshot.offset(position);
    let hover = match snapshot.host_file() {
        Some(file) => host_hover(snapshot, file.hover(offset), offset)?,
        None => gcnls_ide::hover(snapshot.analysis.program()?, offset)?,
    };
    Some(markdown_hover(snapshot.range(hover.range.clone()), hover))
}

/// Puts what the compiled code has for the place before the hover from the source alone.
fn host_hover(
    snapshot: &Snapshot,
    plain: Option<gcnls_ide::Hover>,
    offset: usize,
) -> Option<gcnls_ide::Hover> {
    let mut views = snapshot.analysis.inline()?.views.iter();
    let compiled = views.find_map(|view| {
        let (at, copies) = (view.to_compiled(offset)?, view.instantiations_at(offset));
        let mut hover = gcnls_ide::inline::compiled_hover(&copies, at)?;
        hover.range = view.to_present(&hover.range)?;
        Some(hover)
    });
    match (compiled, plain) {
        (Some(compiled), Some(mut plain)) => {
            plain.markdown = format!("{}\n\n{}", compiled.markdown, plain.markdown);
            Some(plain)
        }
        (compiled, plain) => compiled.or(plain),
    }
}

/// Hovers without waiting for an assembly. `None` if one is needed: for the distance of a branch, or
/// new text that is no instruction.
pub fn early_hover(draft: &Draft, position: Position) -> Option<Option<Hovered>> {
    draft.at(position, |place| match place {
        Place::Known(snapshot, old) => Some(moved_hover(draft, snapshot, old, position)),
        Place::New(inspection, range) => match &inspection.outcome {
            Some(outcome) => {
                let found = || {
                    let mut found = gcnls_ide::hover_in_program(inspection)?;
                    found.move_cited_line(|it| draft.line_now(it));
                    Some(markdown_hover(range(found.range.clone()), found))
                };
                (outcome.assembled.as_ref())
                    .is_none_or(|it| it.fixup.is_none())
                    .then(found)
            }
            None => Some(moved_hover(
                draft,
                &draft.base,
                draft.before(position)?,
                position,
            )),
        },
    })
}

/// The hover at `old`, for text that is now at `new`. An edit anywhere may have changed what a register holds.
fn moved_hover(
    draft: &Draft,
    snapshot: &Snapshot,
    old: Position,
    new: Position,
) -> Option<Hovered> {
    let mut found = match snapshot.analysis.program() {
        Some(program) => {
            let mut found = gcnls_ide::hover_without_values(program, snapshot.offset(old))?;
            found.move_cited_line(|it| draft.line_now(it));
            markdown_hover(snapshot.range(found.range.clone()), found)
        }
        None => hover(snapshot, old)?,
    };
    if let Some(range) = &mut found.0.range {
        *range = on_line(*range, new.line);
        for end in [&mut range.start, &mut range.end] {
            end.character = (end.character).wrapping_add(new.character.wrapping_sub(old.character));
        }
    }
    Some(found)
}

fn markdown_hover(range: Range, hover: gcnls_ide::Hover) -> Hovered {
    let reply = Hover {
        contents: HoverContents::Markup(MarkupContent {
            kind: MarkupKind::Markdown,
            value: hover.markdown,
        }),
        range: Some(range),
    };
    (reply, hover.mnemonic)
}

/// Leaves what fits the editor's box of a hover that draws bits, and `link` for the rest.
pub fn abridge(hover: &mut Hover, link: &str, layout_link: Option<&str>) {
    if let HoverContents::Markup(markup) = &mut hover.contents
        && let Some(brief) = gcnls_ide::brief(&markup.value, link, layout_link)
    {
        markup.value = brief;
    }
}

pub fn complete(
    snapshot: &Snapshot,
    position: Position,
    support: ItemSupport,
) -> Option<CompletionList> {
    let found = completions(snapshot, position)?;
    Some(list(snapshot.range(found.range.clone()), found, support))
}

/// Completes without waiting for an assembly. `None` if one is needed.
pub fn early_completion(
    draft: &Draft,
    position: Position,
    support: ItemSupport,
) -> Option<Option<CompletionList>> {
    draft.at(position, |place| {
        Some(match place {
            Place::Known(snapshot, old) => completions(snapshot, old).map(|it| {
                list(
                    on_line(snapshot.range(it.range.clone()), position.line),
                    it,
                    support,
                )
            }),
            Place::New(inspection, range) => gcnls_ide::complete_in_new_line(inspection)
                .map(|it| list(range(it.range.clone()), it, support)),
        })
    })
}

fn completions(snapshot: &Snapshot, position: Position) -> Option<Completions> {
    let offset = snapshot.offset(position);
    match snapshot.host_file() {
        Some(file) => file.complete(offset),
        None => gcnls_ide::complete(snapshot.analysis.program()?, offset),
    }
}

fn list(range: Range, found: Completions, support: ItemSupport) -> CompletionList {
    let items = found.items.into_iter().enumerate();
    CompletionList {
        is_incomplete: found.is_partial,
        items: items
            .map(|(rank, it)| item(it, rank, range, support))
            .collect(),
    }
}

fn item(item: Item, rank: usize, range: Range, support: ItemSupport) -> CompletionItem {
    let kind = match item.kind {
        ItemKind::Instruction => CompletionItemKind::FUNCTION,
        ItemKind::Macro => CompletionItemKind::METHOD,
        ItemKind::Directive => CompletionItemKind::KEYWORD,
        ItemKind::Register | ItemKind::SpecialRegister => CompletionItemKind::VARIABLE,
        ItemKind::Modifier => CompletionItemKind::PROPERTY,
        ItemKind::Value => CompletionItemKind::ENUM_MEMBER,
        ItemKind::Symbol => CompletionItemKind::CONSTANT,
        ItemKind::Snippet => CompletionItemKind::SNIPPET,
    };
    let snippet = item.snippet.filter(|_| support.snippets);
    let detail = Some(item.detail).filter(|detail| !detail.is_empty());
    // Label details show on every row of the list, `detail` only on the selected one.
    let (beside, detail) = if support.label_details {
        (detail, None)
    } else {
        (None, detail)
    };
    CompletionItem {
        label: item.label,
        kind: Some(kind),
        detail,
        documentation: item.documentation.map(|value| {
            Documentation::MarkupContent(MarkupContent {
                kind: MarkupKind::Markdown,
                value,
            })
        }),
        label_details: beside.map(|text| CompletionItemLabelDetails {
            detail: None,
            description: Some(text),
        }),
        filter_text: item.filter,
        // An editor that indents with tabs would put them into the metadata, where YAML forbids them.
        insert_text_mode: (item.kind == ItemKind::Snippet).then_some(InsertTextMode::AS_IS),
        sort_text: Some(format!("{rank:04}")),
        insert_text_format: snippet.is_some().then_some(InsertTextFormat::SNIPPET),
        text_edit: Some(TextEdit::new(range, snippet.unwrap_or(item.text)).into()),
        ..CompletionItem::default()
    }
}
