//! A source named on the command line.

use std::fmt;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::analysis::{Analysis, Context, Memo, SourceText, Subject, Surroundings};
use crate::config::Mistake;
use crate::files::{self, Decoded};
use crate::host::Host;
use crate::workspace::{Reads, Workspace};

const STDIN: &str = "<stdin>";

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn name(path: &Path) -> String {
    if is_stdin(path) {
        STDIN.to_owned()
    } else {
        path.display().to_string()
    }
}

pub fn name_of(source: &SourceText) -> String {
    if source.path.as_os_str().is_empty() {
        STDIN.to_owned()
    } else {
        source.path.display().to_string()
    }
}

/// As a repository names it: with `/`, and no `./` in front.
pub fn portable_name_of(source: &SourceText) -> String {
    let name = name_of(source).replace(std::path::MAIN_SEPARATOR, "/");
    name.trim_start_matches("./").to_owned()
}

pub fn read(path: &Path) -> Result<Decoded, String> {
    let source = if is_stdin(path) {
        files::read_from(io::stdin(), 0)
    } else {
        files::read(path)
    };
    source.map_err(|error| format!("cannot read {}: {error}", name(path)))
}

/// `how` is `Analysis::new` or `Analysis::of_main`.
pub fn analyse(
    path: &Path,
    text: Arc<str>,
    context: &Context,
    workspace: &Workspace,
    how: fn(&Subject, Surroundings, &mut Memo) -> Analysis,
) -> Result<Analysis, Mistake> {
    let refuse = |cause: &dyn fmt::Display| Mistake::new(format!("{}: {cause}", name(path)));
    let host = Host::of_path(path);
    // A compiler passes over a stray NUL.
    if (host.is_none() || files::is_bare_utf16(&text))
        && let Some(cause) = files::why_not_text(&text)
    {
        return Err(refuse(&cause));
    }
    let path = (!is_stdin(path)).then(|| path.to_owned());
    let around = Surroundings {
        context,
        workspace,
        reads: &Reads::default(),
    };
    let mut memo = Memo::default();
    let mut analysis = how(&Subject { text, path, host }, around, &mut memo);
    // A listing is the last thing that the process does.
    if context.is_listing {
        std::mem::forget(memo);
    }
    if host.is_none() && !analysis.is_preprocessed {
        refuse_macros(context).map_err(Mistake::new)?;
    }
    analysis.mistake.take().map_or(Ok(analysis), Err)
}

pub fn require_one_processor(command: &str, name: &str, analysis: &Analysis) -> Result<(), String> {
    match analysis.program.choice.targets.len() {
        0 => Err(why_no_processor(name, analysis)),
        1 => Ok(()),
        _ => Err(format!(
            "{name}: {command} needs one processor; choose with --target among {}",
            analysis.target_names().join(", ")
        )),
    }
}

/// The file may have named one wrongly.
fn why_no_processor(name: &str, analysis: &Analysis) -> String {
    let mut diagnostics = analysis.program.diagnostics.iter();
    match diagnostics.find(|it| it.rule.code == "invalid-target") {
        Some(wrong) => {
            let source = analysis.sources.at(wrong.range.start);
            let line = source.text.line_at(source.local(&wrong.range).start) + 1;
            format!("{}:{line}: {}", name_of(source), wrong.message)
        }
        None => format!("{name}: the processor is not known; give one, as in `--target gfx942`"),
    }
}

/// For a source that no preprocessor reads.
pub fn refuse_macros(context: &Context) -> Result<(), String> {
    let Some(define) = (context.inputs.defines.iter()).find(|it| it.integer().is_none()) else {
        return Ok(());
    };
    let value = define.value.as_ref().map(|value| format!("={value}"));
    Err(format!(
        "-D takes a name and an integer, such as TILE=16, not `{}{}`; only .S and C files take text",
        define.name,
        value.unwrap_or_default()
    ))
}
