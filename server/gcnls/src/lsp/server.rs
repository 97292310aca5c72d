//! The protocol's handlers.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::assist::{self, ItemSupport};
use super::document::{Document, Shared};
use super::snapshot::Snapshot;
use super::{actions, settings};
use crate::analysis::Context;
use crate::config::{self, Source};

pub struct Backend {
    shared: Arc<Shared>,
    state: Mutex<State>,
    shut_down: Arc<AtomicBool>,
}

#[derive(Default)]
struct State {
    documents: HashMap<Uri, Document>,
    context: Arc<Context>,
    client_watches_files: bool,
    client_versions_edits: bool,
    item_support: ItemSupport,
}

#[derive(Default, Serialize)]
pub struct DocumentTarget {
    targets: Vec<String>,
    wave: Option<u32>,
    source: Source,
}

impl Backend {
    pub fn new(client: Client, shut_down: Arc<AtomicBool>) -> Backend {
        let shared = Shared {
            client,
            config: Default::default(),
            pages: Default::default(),
        };
        Backend {
            shared: Arc::new(shared),
            state: Mutex::default(),
            shut_down,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Answers a request from the analysis of the document's present text, off the runtime. A
    /// panic becomes an error reply. `None` if there is no such analysis.
    async fn with_snapshot<T: Send + 'static>(
        &self,
        uri: &Uri,
        answer: impl FnOnce(&Snapshot) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let pending = self.state().documents.get(uri).map(Document::snapshot);
        let Some(pending) = pending else {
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
        let settings = settings::parse(values);
        let context = Context {
            settings_mistake: settings.as_ref().err().map(config::Mistake::new),
            settings: settings.unwrap_or_default(),
            ..Context::default()
        };
        self.state().context = Arc::new(context);
        self.recheck_all();
    }

    fn recheck_all(&self) {
        let state = self.state();
        state
            .documents
            .values()
            .for_each(|document| document.recheck(state.context.clone()));
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.configure(&params.initialization_options.unwrap_or_default());
        let workspace = params.capabilities.workspace.unwrap_or_default();
        let watches = workspace
            .did_change_watched_files
            .and_then(|it| it.dynamic_registration);
        let versions = workspace.workspace_edit.and_then(|it| it.document_changes);
        let mut state = self.state();
        state.client_watches_files = watches.unwrap_or_default();
        state.item_support = ItemSupport::of(params.capabilities.text_document);
        state.client_versions_edits = versions.unwrap_or_default();

        let capabilities = ServerCapabilities {
            text_document_sync: Some(TextDocumentSyncKind::INCREMENTAL.into()),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(gcnls_ide::TRIGGER_CHARACTERS.map(String::from).into()),
                ..CompletionOptions::default()
            }),
            code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
                ..CodeActionOptions::default()
            })),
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
        if !self.state().client_watches_files {
            return;
        }
        let watchers =
            config::FILE_NAMES.map(|name| json!({ "globPattern": format!("**/{name}") }));
        let registration = Registration {
            id: "configuration-files".to_owned(),
            method: "workspace/didChangeWatchedFiles".to_owned(),
            register_options: Some(json!({ "watchers": watchers })),
        };
        // Not awaited here: a client that never replies must not keep the server from exiting.
        let client = self.shared.client.clone();
        tokio::spawn(async move { client.register_capability(vec![registration]).await });
    }

    async fn shutdown(&self) -> Result<()> {
        self.shut_down.store(true, Ordering::Relaxed);
        self.state().documents.clear();
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let mut state = self.state();
        let uri = params.text_document.uri.clone();
        let document = Document::open(
            params.text_document,
            state.context.clone(),
            self.shared.clone(),
        );
        state.documents.insert(uri, document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        if let Some(document) = self.state().documents.get(&params.text_document.uri) {
            document.edit(params.text_document.version, &params.content_changes);
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        if self.state().documents.remove(&uri).is_some() {
            self.shared
                .client
                .publish_diagnostics(uri, Vec::new(), None)
                .await;
        }
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        // Some clients send this with nothing in it, which must not undo `initializationOptions`.
        if let Some(values) = params.settings.get("gcnls") {
            self.configure(values);
        }
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.shared.config.forget();
        self.recheck_all();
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
        let answer =
            move |snapshot: &Snapshot| assist::definition(snapshot, position).map(Into::into);
        self.with_snapshot(&text_document.uri, answer).await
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
