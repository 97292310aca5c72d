//! The protocol's handlers.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use serde::Serialize;
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::assembly_only::AssemblyOnly;
use super::assist::{self, ItemSupport};
use super::documents::Shared;
use super::snapshot::{Snapshot, path_of};
use super::{actions, formatting, navigation, project_files, resources, settings, watchers};
use crate::analysis::Context;
use crate::config::{self, Source};
use crate::workspace::lock;

pub struct Backend {
    shared: Arc<Shared>,
    state: Mutex<State>,
    shut_down: Arc<AtomicBool>,
}

#[derive(Default)]
struct State {
    folders: Vec<Uri>,
    client_versions_edits: bool,
    item_support: ItemSupport,
    shows_live_registers: bool,
    assembly_only: AssemblyOnly,
}

#[derive(Default, Serialize)]
pub struct DocumentTarget {
    targets: Vec<String>,
    wave: Option<u32>,
    source: Source,
}

impl Backend {
    pub fn new(client: Client, shut_down: Arc<AtomicBool>) -> Backend {
        Backend {
            shared: Arc::new(Shared::new(client)),
            state: Mutex::default(),
            shut_down,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Answers a request from the analysis of the document's present text, off the runtime. A
    /// panic becomes an error reply. `None` if there is no such analysis.
    pub(super) async fn with_snapshot<T: Send + 'static>(
        &self,
        uri: &Uri,
        answer: impl FnOnce(&Snapshot) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(pending) = self.shared.snapshot(uri) else {
            return Ok(None);
        };
        let Some(snapshot) = pending.await else {
            return Ok(None);
        };
        let job = tokio::task::spawn_blocking(move || answer(&snapshot));
        job.await.map_err(|_| Error::internal_error())
    }

    pub async fn document_target(
        &self,
        document: TextDocumentIdentifier,
    ) -> Result<DocumentTarget> {
        let answer = self.with_snapshot(&document.uri, |snapshot| {
            let analysis = &snapshot.analysis;
            Some(DocumentTarget {
                targets: analysis.target_names(),
                wave: analysis.program.choice.wave.map(|wave| wave.lanes()),
                source: analysis.source,
            })
        });
        Ok(answer.await?.unwrap_or_default())
    }

    fn configure(&self, values: &Value) {
        self.state().shows_live_registers = values["liveRegisters"] == true;
        let settings = settings::parse(values);
        let context = Context {
            settings_mistake: settings.as_ref().err().map(config::Mistake::new),
            settings: settings.unwrap_or_default(),
            ..Context::default()
        };
        self.shared.configure(context);
    }

    fn change_folders(&self, added: impl IntoIterator<Item = Uri>, removed: &[WorkspaceFolder]) {
        let folders = &mut self.state().folders;
        folders.retain(|uri| removed.iter().all(|it| it.uri != *uri));
        folders.extend(added);
        let paths = || folders.iter().filter_map(path_of);
        self.shared.workspace.set_folders(paths());
        for folder in paths() {
            let project_file = folder.join(config::PROJECT_FILE_NAME);
            self.shared.project_files.follow(&project_file);
        }
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.configure(&params.initialization_options.unwrap_or_default());
        let workspace = params.capabilities.workspace.unwrap_or_default();
        #[expect(deprecated, reason = "some clients send nothing else")]
        let folders = match params.workspace_folders {
            Some(folders) => folders.into_iter().map(|it| it.uri).collect(),
            None => Vec::from_iter(params.root_uri),
        };
        self.change_folders(folders, &[]);
        self.shared.refresh.set_support(&workspace);
        (self.shared.watchers).set_support(workspace.did_change_watched_files);
        let versions = workspace.workspace_edit.and_then(|it| it.document_changes);
        let mut state = self.state();
        state.assembly_only = AssemblyOnly::of(params.capabilities.text_document.as_ref());
        state.item_support = ItemSupport::of(params.capabilities.text_document);
        state.client_versions_edits = versions.unwrap_or_default();

        let later = &state.assembly_only;
        let capabilities = ServerCapabilities {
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
            inlay_hint_provider: Some(OneOf::Left(true)),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(gcnls_ide::TRIGGER_CHARACTERS.map(String::from).into()),
                ..CompletionOptions::default()
            }),
            code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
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
        };
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        let server_info = Some(ServerInfo {
            name: "gcnls".to_owned(),
            version,
        });
        Ok(InitializeResult {
            capabilities,
            server_info,
            ..InitializeResult::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        watchers::watch_workspace(&self.shared);
        self.state().assembly_only.register(&self.shared);
        project_files::publish(&self.shared);
    }

    async fn shutdown(&self) -> Result<()> {
        self.shut_down.store(true, Ordering::Relaxed);
        self.shared.close_all();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.shared.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.shared.edit(&uri, version, &params.content_changes);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        if !self.shared.close(&uri) {
            return;
        }
        let project_file = path_of(&uri).filter(|it| project_files::is_one(it));
        self.shared
            .client
            .publish_diagnostics(uri, Vec::new(), None)
            .await;
        if let Some(path) = project_file {
            self.shared.project_files.note_closed(&path);
            project_files::publish(&self.shared);
        }
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        // Some clients send this with nothing in it, which must not undo `initializationOptions`.
        if let Some(values) = params.settings.get("gcnls") {
            self.configure(values);
        }
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|it| path_of(&it.uri));
        self.shared.disk_changed(&Vec::from_iter(paths));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let WorkspaceFoldersChangeEvent { added, removed } = params.event;
        self.change_folders(added.into_iter().map(|it| it.uri), &removed);
        self.shared.disk_changed(&[]);
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams {
            text_document,
            position,
        } = params.text_document_position_params;
        let answer = move |snapshot: &Snapshot| assist::hover(snapshot, position);
        self.with_snapshot(&text_document.uri, answer).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams {
            text_document,
            position,
        } = params.text_document_position_params;
        let answer = move |snapshot: &Snapshot| match navigation::definitions(snapshot, position) {
            Some(found) => Some(found.into()),
            None => assist::definition(snapshot, position).map(Into::into),
        };
        self.with_snapshot(&text_document.uri, answer).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let (at, with_definitions) = (
            params.text_document_position,
            params.context.include_declaration,
        );
        let answer = move |it: &Snapshot| navigation::references(it, at.position, with_definitions);
        self.with_snapshot(&at.text_document.uri, answer).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        let at = params.text_document_position_params;
        let answer = move |it: &Snapshot| navigation::highlights(it, at.position);
        self.with_snapshot(&at.text_document.uri, answer).await
    }

    async fn prepare_rename(
        &self,
        at: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        let answer = move |it: &Snapshot| navigation::renamable(it, at.position);
        let range = self.with_snapshot(&at.text_document.uri, answer).await?;
        Ok(range
            .transpose()
            .map_err(Error::invalid_params)?
            .map(PrepareRenameResponse::Range))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let (at, new) = (params.text_document_position, params.new_name);
        let answer = move |it: &Snapshot| navigation::rename(it, at.position, &new);
        let edit = self.with_snapshot(&at.text_document.uri, answer).await?;
        edit.transpose().map_err(Error::invalid_params)
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        let symbols = self
            .with_snapshot(&params.text_document.uri, navigation::outline)
            .await?;
        Ok(symbols.map(DocumentSymbolResponse::Nested))
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.with_snapshot(&params.text_document.uri, navigation::folds)
            .await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.with_snapshot(&params.text_document.uri, navigation::links)
            .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams {
            text_document,
            position,
        } = params.text_document_position;
        let support = self.state().item_support;
        let answer = move |snapshot: &Snapshot| {
            assist::complete(snapshot, position, support).map(CompletionResponse::List)
        };
        self.with_snapshot(&text_document.uri, answer).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let answer = |snapshot: &Snapshot| Some(resources::lenses(snapshot));
        self.with_snapshot(&params.text_document.uri, answer).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        if !self.state().shows_live_registers {
            return Ok(None);
        }
        let answer = move |snapshot: &Snapshot| Some(resources::hints(snapshot, params.range));
        self.with_snapshot(&params.text_document.uri, answer).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        let (options, shared) = (params.options, self.shared.clone());
        let answer = move |snapshot: &Snapshot| formatting::edits(snapshot, &options, &shared);
        let edits = self.with_snapshot(&params.text_document.uri, answer).await;
        edits?.transpose()
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let is_wanted = |kind: &CodeActionKind| {
            [CodeActionKind::EMPTY, CodeActionKind::QUICKFIX].contains(kind)
        };
        if params
            .context
            .only
            .is_some_and(|kinds| !kinds.iter().any(is_wanted))
        {
            return Ok(None);
        }
        let (versioned, shared) = (self.state().client_versions_edits, self.shared.clone());
        self.with_snapshot(&params.text_document.uri, move |snapshot| {
            Some(actions::fixes(
                snapshot,
                params.range,
                versioned,
                &shared.pages,
            ))
        })
        .await
    }
}
