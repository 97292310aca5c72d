//! The lens over each kernel, and the live registers after each line.

use std::sync::atomic::{AtomicBool, Ordering};

use gcnls_analysis::Cfg;
use gcnls_analysis::liveness;
use gcnls_analysis::resources::{self, Gaps};
use gcnls_emulator::probe::supports;
use gcnls_ide::writing::Hint;
use serde_json::json;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{CodeLens, Command, Range, WorkspaceClientCapabilities};

use super::snapshot::{LiveLine, LiveLines, Snapshot};

/// Clients ask again by themselves only after an edit to the document.
#[derive(Default)]
pub struct Refresh {
    lenses: AtomicBool,
    hints: AtomicBool,
    tokens: AtomicBool,
    has_draft_tokens: AtomicBool,
}

impl Refresh {
    pub fn set_support(&self, workspace: &WorkspaceClientCapabilities) {
        let lenses = (workspace.code_lens.as_ref()).and_then(|it| it.refresh_support);
        let hints = (workspace.inlay_hint.as_ref()).and_then(|it| it.refresh_support);
        let tokens = (workspace.semantic_tokens.as_ref()).and_then(|it| it.refresh_support);
        self.tokens.store(tokens == Some(true), Ordering::Relaxed);
        self.lenses.store(lenses == Some(true), Ordering::Relaxed);
        self.hints.store(hints == Some(true), Ordering::Relaxed);
    }

    /// Whether tokens may be given from a draft, since the client can be told to ask again.
    pub fn allow_draft_tokens(&self) -> bool {
        let is_allowed = self.tokens.load(Ordering::Relaxed);
        self.has_draft_tokens.store(is_allowed, Ordering::Relaxed);
        is_allowed
    }

    /// After an assembly.
    pub fn renew_tokens(&self, client: &Client) {
        if self.has_draft_tokens.swap(false, Ordering::Relaxed) {
            refresh_tokens(client);
        }
    }

    pub fn request(&self, client: &Client) {
        if self.lenses.load(Ordering::Relaxed) {
            let client = client.clone();
            tokio::spawn(async move { client.code_lens_refresh().await });
        }
        if self.hints.load(Ordering::Relaxed) {
            let client = client.clone();
            tokio::spawn(async move { client.inlay_hint_refresh().await });
        }
        if self.tokens.load(Ordering::Relaxed) {
            refresh_tokens(client);
        }
    }
}

fn refresh_tokens(client: &Client) {
    let client = client.clone();
    tokio::spawn(async move { client.semantic_tokens_refresh().await });
}

pub fn lenses(snapshot: &Snapshot) -> Vec<CodeLens> {
    snapshot.lenses.get_or_init(|| of_kernels(snapshot)).clone()
}

/// "Run" and "Debug" over each kernel that the emulator can take.
pub fn run_lenses(snapshot: &Snapshot) -> Vec<CodeLens> {
    let analysis = &snapshot.analysis;
    let mut kernels = Vec::new();
    if let Some(program) = analysis
        .program()
        .filter(|it| it.target.is_some_and(supports))
    {
        kernels.extend(program.kernels.iter().filter_map(|kernel| {
            let label = program.extent(&kernel.name)?;
            let place = program
                .places(label.origin, label.span)
                .into_iter()
                .find(|it| analysis.is_in_subject(it))?;
            Some((place, &kernel.name))
        }));
    }
    let compiled = analysis
        .inline()
        .into_iter()
        .flat_map(|it| &it.views)
        .filter(|it| it.is_of_source())
        .flat_map(|it| it.kernels());
    kernels.extend(
        compiled
            .filter(|it| supports(it.1))
            .map(|(place, _, kernel)| (place, &kernel.resources.name)),
    );
    // Of several that one line makes, the first.
    kernels.sort_by_key(|it| it.0.start);
    kernels.dedup_by_key(|it| it.0.start);
    let program = snapshot.analysis.sources.main().path.to_string_lossy();
    let lenses = kernels
        .into_iter()
        .filter(|_| !program.is_empty())
        .flat_map(|(place, name)| {
            [("Run", "gcnls.run"), ("Debug", "gcnls.debug")].map(|(title, command)| CodeLens {
                range: snapshot.range(place.clone()),
                command: Some(Command::new(
                    title.to_owned(),
                    command.to_owned(),
                    Some(vec![json!({ "program": program, "kernel": name })]),
                )),
                data: None,
            })
        });
    lenses.collect()
}

fn of_kernels(snapshot: &Snapshot) -> Vec<CodeLens> {
    let analysis = &snapshot.analysis;
    let Some(program) = analysis.program() else {
        return of_compiled_kernels(snapshot);
    };
    let subject = analysis.subject();
    let kernels = resources::of(program).into_iter();
    let lenses = kernels.filter_map(|kernel| {
        let places = kernel
            .label
            .map(|(origin, span)| program.places(origin, span));
        let place = places?.into_iter().find(|it| analysis.is_in_subject(it))?;
        let mut title = kernel.to_string();
        // One call of a macro may make several kernels.
        if subject.text.as_str().get(subject.local(&place)) != Some(&kernel.name) {
            title = format!("{}: {title}", kernel.name);
        }
        if let [first, _, ..] = &program.choice.targets[..] {
            title += &format!(" · on {first}");
        }
        Some(CodeLens {
            range: snapshot.range(place),
            // With no command to run, it is shown as plain text.
            command: Some(Command::new(title, String::new(), None)),
            data: None,
        })
    });
    lenses.collect()
}

fn of_compiled_kernels(snapshot: &Snapshot) -> Vec<CodeLens> {
    let views = snapshot
        .analysis
        .inline()
        .into_iter()
        .flat_map(|it| &it.views);
    let mut kernels = Vec::from_iter(views.flat_map(|it| it.kernels()));
    kernels.sort_by_key(|it| it.0.start);
    let mut lenses = Vec::new();
    for same in kernels.chunk_by(|a, b| a.0 == b.0) {
        let titles = gcnls_ide::inline::kernel_titles(same.iter().map(|it| (it.1, it.2)));
        lenses.extend(titles.into_iter().map(|title| CodeLens {
            range: snapshot.range(same[0].0.clone()),
            command: Some(Command::new(title, String::new(), None)),
            data: None,
        }));
    }
    lenses
}

fn live_lines(snapshot: &Snapshot) -> LiveLines {
    let analysis = &snapshot.analysis;
    let Some(program) = analysis.program() else {
        return LiveLines::new();
    };
    let subject = analysis.subject();
    let mut lines = LiveLines::new();
    let Some(code) = Cfg::new(program, false) else {
        return lines;
    };
    let (counts, gaps) = (liveness::of(&code), Gaps::of(&code));
    for function in &code.functions {
        let is_partial = !gaps.among(function.range.clone()).is_empty();
        for index in function.range.clone() {
            let placed = code.instructions[index].placed;
            let places = program.places(placed.origin, placed.span);
            if let Some(place) = places.iter().find(|it| analysis.is_in_subject(it)) {
                let number = subject.text.line_at(subject.local(place).start);
                let line = lines.entry(number).or_default();
                line.live = line.live.max_of_each(counts[index]);
                line.is_partial |= is_partial;
            }
        }
    }
    lines
}

pub fn hints(snapshot: &Snapshot, range: Range) -> Vec<Hint> {
    let subject = snapshot.analysis.subject();
    let lines = snapshot.live_lines.get_or_init(|| live_lines(snapshot));
    let shown = lines.range(range.start.line as usize..);
    let shown = shown.take_while(|(line, _)| **line <= range.end.line as usize);
    let hints = shown.map(|(&line, LiveLine { live, is_partial })| {
        let agprs = match live.agprs {
            0 => String::new(),
            count => format!(" a:{count}"),
        };
        let mut label = format!("v:{}{agprs} s:{}", live.vgprs, live.sgprs);
        let mut tooltip = "The registers whose values may still be read after this line".to_owned();
        if *is_partial {
            label += " (partial)";
            tooltip += ". The counts leave out unread code in this function.";
        }
        Hint {
            offset: subject.start + subject.text.line_range(line).end,
            label,
            tooltip: Some(tooltip),
        }
    });
    hints.collect()
}
