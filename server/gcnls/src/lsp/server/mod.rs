//! The server's state, and the ways in which a handler comes by an analysis.

mod capabilities;
mod handlers;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};

use serde::Serialize;
use serde_json::Value;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::assembly_only::AssemblyOnly;
use super::assist::ItemSupport;
use super::documents::Shared;
use super::settings;
use super::snapshot::{Snapshot, path_of};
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
    client_takes_label_offsets: bool,
    hints: settings::Hints,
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

    /// As `with_snapshot`, for what stays on the screen. An empty answer would clear it, so one
    /// that an edit has overtaken is an error, upon which the client keeps what it has.
    async fn decorations<T: Send + 'static>(
        &self,
        uri: &Uri,
        answer: impl FnOnce(&Snapshot) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let before = self.shared.buffer(uri);
        let found = self.with_snapshot(uri, answer).await?;
        match before.zip(self.shared.buffer(uri)) {
            Some((before, now)) if found.is_none() && !Arc::ptr_eq(&before, &now) => {
                Err(Error::content_modified())
            }
            _ => Ok(found),
        }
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
        self.state().hints = settings::Hints::of(values);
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
