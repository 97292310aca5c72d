//! Hover, definition and completion, in the protocol's terms.

use gcnls_ide::inline::HostFile;
use gcnls_ide::{Item, ItemKind};
use tower_lsp_server::ls_types::{
    CompletionItem, CompletionItemKind, CompletionItemLabelDetails, CompletionList, Documentation,
    Hover, HoverContents, InsertTextFormat, InsertTextMode, Location, MarkupContent, MarkupKind,
    Position, Range, TextDocumentClientCapabilities, TextEdit,
};

use super::snapshot::Snapshot;

/// What the client can make of a completion item.
#[derive(Clone, Copy, Default)]
pub struct ItemSupport {
    snippets: bool,
    label_details: bool,
}

impl ItemSupport {
    pub fn of(capabilities: Option<TextDocumentClientCapabilities>) -> ItemSupport {
        let item = capabilities
            .and_then(|it| it.completion?.completion_item)
            .unwrap_or_default();
        ItemSupport {
            snippets: item.snippet_support.unwrap_or_default(),
            label_details: item.label_details_support.unwrap_or_default(),
        }
    }
}

fn host_file(snapshot: &Snapshot) -> Option<HostFile<'_>> {
    let analysis = &snapshot.analysis;
    Some(HostFile {
        source: analysis.subject().text.as_str(),
        statements: &analysis.inline.as_ref()?.statements,
        choice: &analysis.program.choice,
    })
}

pub fn definition(snapshot: &Snapshot, position: Position) -> Option<Location> {
    let expression = host_file(snapshot)?.definition(snapshot.offset(position))?;
    Some(Location::new(
        snapshot.uri.clone(),
        snapshot.range(expression),
    ))
}

pub fn hover(snapshot: &Snapshot, position: Position) -> Option<Hover> {
    let program = &snapshot.analysis.program;
    let offset = snapshot.offset(position);
    let hover = match host_file(snapshot) {
        Some(file) => file.hover(offset)?,
        None => gcnls_ide::hover(program, offset)?,
    };
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent {
            kind: MarkupKind::Markdown,
            value: hover.markdown,
        }),
        range: Some(snapshot.range(hover.range)),
    })
}

pub fn complete(
    snapshot: &Snapshot,
    position: Position,
    support: ItemSupport,
) -> Option<CompletionList> {
    let program = &snapshot.analysis.program;
    let offset = snapshot.offset(position);
    let found = match host_file(snapshot) {
        Some(file) => file.complete(offset)?,
        None => gcnls_ide::complete(program, offset)?,
    };
    let range = snapshot.range(found.range);
    let items = found.items.into_iter().enumerate();
    Some(CompletionList {
        is_incomplete: found.is_partial,
        items: items
            .map(|(rank, it)| item(it, rank, range, support))
            .collect(),
    })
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
