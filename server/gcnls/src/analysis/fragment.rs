//! A file that makes sense only where it is included is checked there.

use std::path::Path;

use gcnls_asm::program::TargetSource;

use super::{Analysis, Memo, Role, Subject, Surroundings};
use crate::files;
use crate::includes::{Reach, is_include_file};

/// Each try assembles a whole program.
const MAX_TRIES: usize = 8;

/// With a descriptor and so many instructions that assemble, a file stands alone.
const WHOLE_KERNEL: usize = 2000;

/// The findings that a definition in an includer could take away.
const CODES_OF_MISSING_CONTEXT: [&str; 5] = [
    "undefined-symbol",
    "unknown-instruction",
    "unknown-directive",
    "invalid-expression",
    "source-message",
];

impl Analysis {
    /// The text in its natural place: alone, or within a file that includes it.
    pub fn new(subject: &Subject, around: Surroundings, memo: &mut Memo) -> Analysis {
        let Some(path) = subject.path.as_deref().filter(|_| subject.host.is_none()) else {
            return Analysis::of_main(subject, around, memo);
        };
        if is_include_file(path) {
            let role = Role {
                is_fragment: true,
                for_included: None,
            };
            return through_includer(subject, path, Reach::Wide, around, memo)
                .unwrap_or_else(|| Analysis::build(subject, role, around, memo));
        }
        let alone = Analysis::of_main(subject, around, memo);
        // A cancelled assembly has stopped short, and may only seem to be a fragment.
        let through = (!memo.lines.is_cancelled() && lacks_context(&alone))
            .then(|| through_includer(subject, path, Reach::Near, around, memo))
            .flatten();
        through.unwrap_or(alone)
    }
}

fn lacks_context(alone: &Analysis) -> bool {
    let program = &alone.program;
    let mut codes = program.diagnostics.iter().map(|it| it.rule.code);
    // A slip in a whole kernel is no reason to search its folder at each keystroke.
    let is_whole = !program.kernels.is_empty() && program.instructions.len() > WHOLE_KERNEL;
    program.instructions.is_empty()
        || program.choice.source == TargetSource::None
        || !is_whole && codes.any(|code| CODES_OF_MISSING_CONTEXT.contains(&code))
}

/// A file that names the subject may mean a namesake, or name it in a branch that is not taken, so
/// only assembling it tells.
fn through_includer(
    subject: &Subject,
    path: &Path,
    reach: Reach,
    around: Surroundings,
    memo: &mut Memo,
) -> Option<Analysis> {
    let Surroundings {
        workspace, reads, ..
    } = around;
    reads.note_search();
    let real = files::identity(path);
    let candidates = workspace.includers.of(&real, reach, workspace);
    candidates.iter().take(MAX_TRIES).find_map(|candidate| {
        let includer = Subject {
            text: workspace.read(candidate, reads).ok()?.text,
            path: Some(files::spelled_like(candidate, path)),
            host: None,
        };
        let role = Role {
            is_fragment: is_include_file(candidate),
            for_included: Some(subject),
        };
        let mut analysis = Analysis::build(&includer, role, around, memo);
        let mut sources = analysis.sources.all().iter();
        analysis.subject = sources.position(|it| it.real.as_ref() == Some(&real))?;
        Some(analysis)
    })
}
