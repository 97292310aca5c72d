//! What the server declares at the start.

use gcnls_ide::writing::SIGNATURE_TRIGGERS;
use tower_lsp_server::ls_types::*;

use crate::lsp::assembly_only::AssemblyOnly;
use crate::lsp::writing::tokens;

pub fn of(later: &AssemblyOnly) -> ServerCapabilities {
    ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: later.or_declare("references", OneOf::Left(true)),
        document_highlight_provider: later.or_declare("documentHighlight", OneOf::Left(true)),
        document_symbol_provider: later.or_declare("documentSymbol", OneOf::Left(true)),
        folding_range_provider: later.or_declare("foldingRange", true.into()),
        document_link_provider: later.or_declare(
            "documentLink",
            DocumentLinkOptions {
                resolve_provider: None,
                work_done_progress_options: Default::default(),
            },
        ),
        rename_provider: later.or_declare(
            "rename",
            OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: Default::default(),
            }),
        ),
        code_lens_provider: Some(CodeLensOptions {
            resolve_provider: None,
        }),
        document_formatting_provider: later.or_declare("formatting", OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: Some(SIGNATURE_TRIGGERS.map(String::from).into()),
            retrigger_characters: Some(vec![")".to_owned()]),
            ..SignatureHelpOptions::default()
        }),
        semantic_tokens_provider: later.or_declare("semanticTokens", tokens::options().into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(gcnls_ide::TRIGGER_CHARACTERS.map(String::from).into()),
            ..CompletionOptions::default()
        }),
        code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
            code_action_kinds: Some(vec![
                CodeActionKind::QUICKFIX,
                CodeActionKind::REFACTOR_REWRITE,
            ]),
            ..CodeActionOptions::default()
        })),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(OneOf::Left(true)),
            }),
            ..WorkspaceServerCapabilities::default()
        }),
        ..ServerCapabilities::default()
    }
}
