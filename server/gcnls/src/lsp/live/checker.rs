//! The task that keeps one document's diagnostics current.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use gcnls_driver::dialect::{self, Dialect};
use gcnls_driver::sync::lock;
use gcnls_driver::{Analysis, Caches, Content, Environment, SourceText, Subject};
use tokio::sync::watch;
use tokio::task::{JoinError, JoinHandle, spawn_blocking};
use tower_lsp_server::ls_types::{Diagnostic, DiagnosticSeverity, MessageType, Range};

use super::document::{Assembled, Input, Progress};
use super::documents::Shared;
use super::hunks::Hunks;
use super::worker::{ANALYSES, ASSEMBLIES};
use crate::lsp::snapshot::{Skipped, Snapshot, path_of};
use crate::lsp::{diagnostics, project_files};

/// For a program up to this size, all steps together take about a millisecond, and are published as one.
const SMALL_INSTRUCTIONS: usize = 2000;
const SMALL_HOST_BYTES: usize = 32 << 10;

/// A snapshot, or what to show for want of one.
type Outcome = Result<Arc<Snapshot>, Vec<Diagnostic>>;

struct Checker {
    inputs: watch::Receiver<Input>,
    progress: Arc<Mutex<Progress>>,
    results: watch::Sender<Assembled>,
    shared: Arc<Shared>,
    /// `None` while an assembly has them.
    caches: Option<Caches>,
    assembly: Option<JoinHandle<(u64, Option<Outcome>, Caches)>>,
    cancelled: Arc<AtomicBool>,
    analyses: Option<JoinHandle<(u64, Option<Vec<Diagnostic>>)>>,
    analyses_cancelled: Arc<AtomicBool>,
    /// The last revision whose analyses were started.
    analysed: u64,
    /// The last diagnostics, and the revision that they were for.
    published: (u64, Vec<Diagnostic>),
    included: Vec<PathBuf>,
    has_been_large: bool,
    /// In the last assembly.
    errors: Vec<Range>,
}

/// Runs one assembly at a time, always of the newest input, so a burst of edits costs at most two.
pub async fn keep_current(
    mut inputs: watch::Receiver<Input>,
    progress: Arc<Mutex<Progress>>,
    results: watch::Sender<Assembled>,
    shared: Arc<Shared>,
) {
    inputs.mark_changed();
    let caches = Caches::default();
    let mut checker = Checker {
        inputs,
        progress,
        results,
        shared,
        cancelled: caches.lines.cancelled.clone(),
        caches: Some(caches),
        assembly: None,
        analyses: None,
        analyses_cancelled: Arc::default(),
        analysed: 0,
        published: Default::default(),
        included: Vec::new(),
        has_been_large: false,
        errors: Vec::new(),
    };
    loop {
        tokio::select! {
            biased;
            changed = checker.inputs.changed() => match changed {
                Ok(()) => checker.on_change().await,
                Err(_) => return,
            },
            done = finish(&mut checker.assembly) => checker.on_assembled(done).await,
            done = finish(&mut checker.analyses) => checker.on_analysed(done).await,
        }
        checker.start_next();
    }
}

/// Waits for the job, and for ever if there is none.
async fn finish<T>(job: &mut Option<JoinHandle<T>>) -> Result<T, JoinError> {
    let Some(running) = job else {
        return std::future::pending().await;
    };
    let done = running.await;
    *job = None;
    done
}

impl Checker {
    fn input(&self) -> Input {
        self.inputs.borrow().clone()
    }

    async fn on_change(&mut self) {
        self.analyses_cancelled.store(true, Ordering::Relaxed);
        self.cancelled.store(true, Ordering::Relaxed);
        let input = self.input();
        let revision = input.revision;
        let draft = lock(&self.progress).draft(input, self.shared.clone());
        if let Some(draft) = draft
            && let Ok(Some(found)) = spawn_blocking(move || draft.diagnostics()).await
        {
            self.publish(revision, found).await;
        }
    }

    fn start_next(&mut self) {
        if self.inputs.has_changed().unwrap_or(true) {
            return;
        }
        let input = self.input();
        let Assembled { revision, snapshot } = self.results.borrow().clone();
        if revision < input.revision {
            self.start_assembly(input);
        } else if let Some(snapshot) = snapshot
            && self.analysed < revision
            && self.analyses.is_none()
        {
            self.start_analyses(revision, snapshot);
        }
    }

    /// Does nothing while another assembly is under way.
    fn start_assembly(&mut self, input: Input) {
        let Some(mut caches) = self.caches.take() else {
            return;
        };
        // No request wants the outdated snapshot, and its memory is of use.
        let mut outdated = None;
        if self.has_been_large {
            (self.results).send_if_modified(|it| {
                outdated = it.snapshot.take();
                false
            });
        }
        self.cancelled = caches.lines.cancelled.clone();
        self.cancelled.store(false, Ordering::Relaxed);
        let shared = self.shared.clone();
        let job = move || {
            drop(outdated);
            let outcome = assemble(&input, &shared, &mut caches);
            (input.revision, outcome, caches)
        };
        self.assembly = Some(if self.has_been_large {
            ASSEMBLIES.spawn(job)
        } else {
            spawn_blocking(job)
        });
    }

    fn start_analyses(&mut self, revision: u64, snapshot: Arc<Snapshot>) {
        self.analysed = revision;
        self.analyses_cancelled = Arc::default();
        let cancelled = self.analyses_cancelled.clone();
        let shared = self.shared.clone();
        self.analyses = Some(ANALYSES.spawn(move || {
            let found = snapshot.analysis.try_late_diagnostics(&cancelled);
            let late = found.map(|_| diagnostics::late(&snapshot, &shared.pages));
            (revision, late)
        }));
    }

    async fn on_assembled(&mut self, done: Result<(u64, Option<Outcome>, Caches), JoinError>) {
        let panicked = || Some(Err(diagnostics::of_skipped(Skipped::Panicked)));
        let (revision, outcome, caches) =
            done.unwrap_or_else(|_| (self.input().revision, panicked(), Caches::default()));
        self.caches = Some(caches);
        let Some(outcome) = outcome else {
            return;
        };
        let snapshot = outcome.as_ref().ok().cloned();
        let large = snapshot.clone().filter(|it| !is_small(it));
        self.has_been_large |= large.is_some();
        let former = {
            let progress = &mut *lock(&self.progress);
            let is_current = revision == self.input().revision;
            if is_current && large.is_none() {
                let late = snapshot
                    .as_ref()
                    .map(|it| diagnostics::late(it, &self.shared.pages));
                (progress.late, self.analysed) = (late.unwrap_or_default(), revision);
            }
            let found = snapshot.as_deref().map(errors).unwrap_or_default();
            let is_spoilt = progress.base.as_ref().is_some_and(|(base, hunks)| {
                let are_left = hunks.0.len() > 1 && found.iter().all(|it| self.errors.contains(it));
                found.len() > errors(base).len() && !are_left
            });
            self.errors = found;
            let base = large.clone().map(|it| (it, Hunks::default()));
            (is_current && !is_spoilt).then(|| std::mem::replace(&mut progress.base, base))
        };
        let now_included = snapshot.as_ref().map(|it| it.included());
        let before = std::mem::replace(&mut self.included, now_included.unwrap_or_default());
        let new = self.included.iter().filter(|it| !before.contains(it));
        self.shared
            .newly_included(&Vec::from_iter(new.map(PathBuf::as_path)));

        let missing = (snapshot.as_ref()).and_then(|it| diagnostics::missing_target(&it.analysis));
        if let Some(message) = missing
            && !self.shared.knows_of_no_target.swap(true, Ordering::Relaxed)
        {
            (self.shared.client.show_message(MessageType::INFO, message)).await;
        }

        let found = outcome.map_or_else(|found| found, |it| it.early.clone());
        // A clean file that has just been opened is not called clean before its analyses.
        if large.is_none() || !found.is_empty() || self.published.0 > 0 {
            self.publish(revision, found).await;
        }
        let former = (
            former,
            self.results.send_replace(Assembled { revision, snapshot }),
        );
        if large.is_some() {
            ANALYSES.spawn(|| drop(former));
        }
        self.shared.project_files.publish();
        self.shared.refresh.renew_tokens(&self.shared.client);
    }

    async fn on_analysed(&mut self, done: Result<(u64, Option<Vec<Diagnostic>>), JoinError>) {
        let panicked = |_| {
            (
                self.analysed,
                Some(diagnostics::of_skipped(Skipped::Panicked)),
            )
        };
        let (revision, late) = done.unwrap_or_else(panicked);
        let snapshot = self.results.borrow().snapshot.clone();
        if let Some((snapshot, late)) = snapshot
            .zip(late)
            .filter(|_| revision == self.input().revision)
        {
            lock(&self.progress).late = late;
            self.publish(revision, snapshot.early.clone()).await;
        }
    }

    /// Adds the last findings of the analyses. Says nothing that is outdated, or has been said.
    async fn publish(&mut self, revision: u64, early: Vec<Diagnostic>) {
        let input = self.input();
        if revision != input.revision {
            return;
        }
        let all = (
            revision,
            diagnostics::joined(early, &lock(&self.progress).late),
        );
        if all != self.published {
            self.published = all.clone();
            self.shared
                .client
                .publish_diagnostics(input.uri, all.1, Some(input.version))
                .await;
        }
    }
}

impl Drop for Checker {
    fn drop(&mut self) {
        self.analyses_cancelled.store(true, Ordering::Relaxed);
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

fn is_small(snapshot: &Snapshot) -> bool {
    let bytes = snapshot.analysis.subject().text.as_str().len();
    match &snapshot.analysis.content {
        Content::Assembly(program) => program.instructions.len() <= SMALL_INSTRUCTIONS,
        // What a compilation has found is placed by comparing whole texts.
        Content::Inline(it) => bytes <= SMALL_HOST_BYTES || !it.has_amdgpu || !it.views.is_empty(),
    }
}

/// A half-typed line can hide much of a program. So an assembly with more of these does not become the
/// base until the user has left them, and gone on elsewhere.
fn errors(snapshot: &Snapshot) -> Vec<Range> {
    let all = snapshot.early.iter();
    let errors = all.filter(|it| it.severity == Some(DiagnosticSeverity::ERROR));
    errors.map(|it| it.range).collect()
}

/// Does what the first edit or request would otherwise have to wait for.
fn prepare_as_base(snapshot: &mut Snapshot, input: &Input) {
    let text = &snapshot.analysis.subject().text;
    text.prepare();
    if let Some(program) = snapshot.analysis.program() {
        program.prepare_inspection();
    }
    if let Some(host) = input.host {
        snapshot.separate_functions = host.separate_functions(text);
    }
}

/// Gives `None` if the assembly was cancelled.
fn assemble(input: &Input, shared: &Shared, caches: &mut Caches) -> Option<Outcome> {
    input.dependencies.clear();
    match path_of(&input.uri) {
        Some(path) if project_files::is_project_file(&path) => {
            return Some(Err(shared.project_files.diagnostics_of(&path)));
        }
        Some(path) => shared.project_files.follow_project_of(&path),
        None => {}
    }
    caches.lines.shared.get_or_insert_default();
    let snapshot = analyse(input, shared, caches);
    if caches.lines.is_cancelled() {
        return None;
    }
    caches.lines.prune();
    let outcome = snapshot.map(|mut snapshot| {
        let folders = shared.workspace.files.folders();
        shared
            .watchers
            .watch_included(&input.dependencies.paths(), &folders);
        if is_small(&snapshot) {
            snapshot.analysis.late_diagnostics();
        } else {
            prepare_as_base(&mut snapshot, input);
        }
        Arc::new(snapshot)
    });
    Some(outcome.map_err(diagnostics::of_skipped))
}

pub(super) fn analyse(
    input: &Input,
    shared: &Shared,
    caches: &mut Caches,
) -> Result<Snapshot, Skipped> {
    let Input { uri, host, .. } = input.clone();
    let text = match input.buffer.text() {
        Ok(text) => text,
        // So large a host file is most likely none of our business.
        Err(_) if host.is_some() => return Err(Skipped::Foreign),
        Err(_) => return Err(Skipped::TooLarge),
    };
    if host.is_none() && dialect::of(&text) == Dialect::Foreign {
        tracing::debug!(uri = uri.as_str(), "passed over: another architecture");
        return Err(Skipped::Foreign);
    }
    let env = Environment {
        context: &shared.context(),
        workspace: &shared.workspace,
        dependencies: &input.dependencies,
    };
    let path = path_of(&uri);
    let analysis = Analysis::new(&Subject { text, path, host }, env, caches);
    let subject = analysis.subject();
    let uri_of = |source: &SourceText| {
        if source.real == subject.real {
            return Some(uri.clone());
        }
        shared.address(source.real.as_ref()?, &subject.path)
    };
    let uris = analysis.sources.all().iter().map(uri_of).collect();
    let mut snapshot = Snapshot::new(uri, input.version, analysis, uris);
    snapshot.early = diagnostics::early(&snapshot, &shared.pages);
    Ok(snapshot)
}
