//! Renaming, in every program that shares a file with the document's.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range as Bytes;
use std::path::{Path, PathBuf};

use gcnls_ide::navigation::{self, Index};
use tower_lsp_server::ls_types::{Position, Range, TextEdit, Uri, WorkspaceEdit};

use crate::analysis::{Analysis, Memo, Subject, Surroundings};
use crate::files;
use crate::includes::{Names, Reach};
use crate::lsp::documents::Shared;
use crate::lsp::snapshot::{Snapshot, range_in};
use crate::workspace::Reads;

/// Each is assembled while the user waits.
const MAX_OTHER_PROGRAMS: usize = 64;

/// Why no name in the program can be renamed.
fn obstacle(analysis: &Analysis) -> Result<(), String> {
    if analysis.is_preprocessed {
        return Err("gcnls does not rename in a file that the C preprocessor reads".to_owned());
    }
    Ok(())
}

pub fn renamable(snapshot: &Snapshot, position: Position) -> Option<Result<Range, String>> {
    let (program, offset) = (snapshot.assembly()?.0, snapshot.offset(position));
    let found = obstacle(&snapshot.analysis)
        .and_then(|()| navigation::renamable(program, snapshot.index(), offset));
    Some(found.map(|it| snapshot.range(it)))
}

pub fn rename(
    snapshot: &Snapshot,
    position: Position,
    new: &str,
    shared: &Shared,
) -> Option<Result<WorkspaceEdit, String>> {
    let (program, offset) = (snapshot.assembly()?.0, snapshot.offset(position));
    let (analysis, index) = (&snapshot.analysis, snapshot.index());
    let edit = || {
        obstacle(analysis)?;
        let subject = analysis.subject();
        let old = subject.local(&navigation::renamable(program, index, offset)?);
        let mut renaming = Renaming {
            snapshot,
            shared,
            old: subject.text.as_str().get(old).unwrap_or_default(),
            new,
            changes: HashMap::new(),
            unfollowed: Vec::new(),
            covered: HashSet::new(),
            assembled: 0,
        };
        renaming.add(analysis, &navigation::rename(program, index, offset, new)?)?;
        renaming.follow_includers()?;
        let changes = renaming.changes.into_iter().map(|(uri, ranges)| {
            let edit = |range| TextEdit::new(range, new.to_owned());
            (uri, ranges.into_values().map(edit).collect())
        });
        Ok(WorkspaceEdit::new(changes.collect()))
    };
    Some(edit())
}

struct Renaming<'a> {
    snapshot: &'a Snapshot,
    shared: &'a Shared,
    old: &'a str,
    new: &'a str,
    /// By the offset in the file.
    changes: HashMap<Uri, BTreeMap<usize, Range>>,
    /// The changed files whose includers are yet to be seen, each with the offset of one change.
    unfollowed: Vec<(PathBuf, usize)>,
    /// The files of the programs that have had their changes.
    covered: HashSet<PathBuf>,
    assembled: usize,
}

impl Renaming<'_> {
    fn add(&mut self, analysis: &Analysis, ranges: &[Bytes<usize>]) -> Result<(), String> {
        let sources = &analysis.sources;
        (self.covered).extend(sources.all().iter().filter_map(|it| it.real.clone()));
        let subject = self.snapshot.analysis.subject();
        for run in ranges.chunk_by(|a, b| sources.index_at(a.start) == sources.index_at(b.start)) {
            let source = sources.at(run[0].start);
            let uri = match &source.real {
                real if *real == subject.real => Some(self.snapshot.uri.clone()),
                real => (real.as_ref()).and_then(|it| self.shared.address(it, &subject.path)),
            };
            let uri = uri.ok_or("a use is in a file that has no address")?;
            let changes = self.changes.entry(uri).or_default();
            if let Some(real) = source.real.clone().filter(|_| changes.is_empty()) {
                self.unfollowed.push((real, source.local(&run[0]).start));
            }
            changes.extend(
                run.iter()
                    .map(|it| (source.local(it).start, range_in(source, it))),
            );
        }
        Ok(())
    }

    fn follow_includers(&mut self) -> Result<(), String> {
        let workspace = &self.shared.workspace;
        // Not every editor reports what has changed on the disk.
        workspace.includers.forget();
        while let Some((changed, offset)) = self.unfollowed.pop() {
            let mut includers = workspace.includers.of(&changed, Reach::Wide, workspace);
            includers.retain(|it| !self.covered.contains(it));
            if self.assembled + includers.len() > MAX_OTHER_PROGRAMS {
                return Err(format!(
                    "this would change {}, which many other files include; a rename follows at most {MAX_OTHER_PROGRAMS}",
                    name_of(&changed)
                ));
            }
            for includer in includers {
                if !self.covered.contains(&includer) {
                    self.rename_in(&includer, &changed, offset).map_err(|why| {
                        let (includer, changed) = (name_of(&includer), name_of(&changed));
                        format!("{includer} includes {changed} too, and there {why}")
                    })?;
                }
            }
        }
        Ok(())
    }

    /// The name is the one at `offset` of `changed`.
    fn rename_in(&mut self, main: &Path, changed: &Path, offset: usize) -> Result<(), String> {
        self.assembled += 1;
        let (workspace, reads) = (&self.shared.workspace, &Reads::default());
        let read = workspace.read(main, reads);
        let subject = Subject {
            text: read.map_err(|it| format!("reading fails: {it}"))?.text,
            path: Some(files::spelled_like(
                main,
                &self.snapshot.analysis.subject().path,
            )),
            host: None,
        };
        let around = Surroundings {
            context: &self.shared.context(),
            workspace,
            reads,
        };
        let analysis = Analysis::of_main(&subject, around, &mut Memo::default());
        let sources = analysis.sources.all();
        let Some(shared) = sources
            .iter()
            .find(|it| it.real.as_deref() == Some(changed))
        else {
            let has_namesake =
                (sources.iter()).any(|it| Names::key(&it.path) == Names::key(changed));
            let has_name = (sources.iter()).any(|it| has_word(it.text.as_str(), self.old));
            return match has_name && !has_namesake {
                true => Err("the `.include` is not reached, or its file is not found".to_owned()),
                false => Ok(()),
            };
        };
        obstacle(&analysis)?;
        let (program, offset) = (&analysis.program, shared.start + offset);
        let ranges = navigation::rename(program, &Index::new(program), offset, self.new)?;
        self.add(&analysis, &ranges)
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let mut words = text.split(|it| !gcnls_syntax::is_name_character(it));
    words.any(|it| it == word)
}

fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
