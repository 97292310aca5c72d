//! An open document, and the task that keeps its diagnostics current.

use std::path::Path;
use std::sync::Arc;

use gcnls_inline::Memo;
use ropey::Rope;
use tokio::sync::watch;
use tokio::task::{AbortHandle, spawn_blocking};
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{
    Diagnostic, TextDocumentContentChangeEvent, TextDocumentItem, Uri,
};

use super::pages::Pages;
use super::snapshot::{Skipped, Snapshot};
use super::{diagnostics, edit};
use crate::analysis::Context;
use crate::config::ConfigFiles;
use crate::host::Host;

/// What all documents use.
pub struct Shared {
    pub client: Client,
    pub config: ConfigFiles,
    pub pages: Pages,
}

/// What an analysis is made from. It is cheap to clone.
#[derive(Clone)]
struct Input {
    /// Rises with every edit and every change of configuration.
    revision: u64,
    version: i32,
    rope: Rope,
    host: Option<Host>,
    context: Arc<Context>,
}

#[derive(Clone)]
struct Analysed {
    revision: u64,
    snapshot: Option<Arc<Snapshot>>,
}

pub struct Document {
    input: watch::Sender<Input>,
    analysed: watch::Receiver<Analysed>,
    task: AbortHandle,
}

impl Document {
    pub fn open(item: TextDocumentItem, context: Arc<Context>, shared: Arc<Shared>) -> Document {
        let rope = Rope::from_str(&item.text);
        let (input, inputs) = watch::channel(Input {
            revision: 1,
            version: item.version,
            rope,
            host: Host::of_document(&item.language_id, Path::new(item.uri.path().as_str())),
            context,
        });
        let (results, analysed) = watch::channel(Analysed {
            revision: 0,
            snapshot: None,
        });
        let task = tokio::spawn(keep_current(item.uri, inputs, results, shared)).abort_handle();
        Document {
            input,
            analysed,
            task,
        }
    }

    pub fn edit(&self, version: i32, changes: &[TextDocumentContentChangeEvent]) {
        self.input.send_modify(|input| {
            changes
                .iter()
                .for_each(|change| edit::apply(&mut input.rope, change));
            input.version = version;
            input.revision += 1;
        });
    }

    pub fn recheck(&self, context: Arc<Context>) {
        self.input.send_modify(|input| {
            input.context = context;
            input.revision += 1;
        });
    }

    /// The analysis of the text as it is now, once that is ready. `None` if the document is not
    /// analysed, or if an edit or its closing overtakes the analysis.
    pub fn snapshot(&self) -> impl Future<Output = Option<Arc<Snapshot>>> + use<> {
        let Input {
            revision, version, ..
        } = *self.input.borrow();
        let mut analysed = self.analysed.clone();
        async move {
            let ready = analysed.wait_for(|it| it.revision >= revision).await.ok()?;
            ready
                .snapshot
                .clone()
                .filter(|snapshot| snapshot.version == version)
        }
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Runs one analysis at a time, always of the newest input, so a burst of edits costs at most two.
async fn keep_current(
    uri: Uri,
    mut inputs: watch::Receiver<Input>,
    results: watch::Sender<Analysed>,
    shared: Arc<Shared>,
) {
    let mut memo = Memo::default();
    loop {
        let input = inputs.borrow_and_update().clone();
        let Input {
            revision, version, ..
        } = input;
        let (job_uri, job_shared) = (uri.clone(), shared.clone());
        let job = spawn_blocking(move || (analyse(job_uri, &input, &job_shared, &mut memo), memo));
        let (snapshot, diagnostics);
        ((snapshot, diagnostics), memo) = job.await.unwrap_or_else(|_| {
            (
                (None, diagnostics::of_skipped(Skipped::Panicked)),
                Memo::default(),
            )
        });
        if inputs.borrow().revision == revision {
            shared
                .client
                .publish_diagnostics(uri.clone(), diagnostics, Some(version))
                .await;
        }
        results.send_replace(Analysed { revision, snapshot });
        if inputs.changed().await.is_err() {
            return;
        }
    }
}

fn analyse(
    uri: Uri,
    input: &Input,
    shared: &Shared,
    memo: &mut Memo,
) -> (Option<Arc<Snapshot>>, Vec<Diagnostic>) {
    match Snapshot::new(
        uri,
        input.version,
        &input.rope,
        input.host,
        &input.context,
        &shared.config,
        memo,
    ) {
        Ok(snapshot) => {
            let diagnostics = diagnostics::of_snapshot(&snapshot, &shared.pages);
            (Some(Arc::new(snapshot)), diagnostics)
        }
        Err(reason) => (None, diagnostics::of_skipped(reason)),
    }
}
