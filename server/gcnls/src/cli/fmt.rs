//! `gcnls fmt`.

use std::io;
use std::path::{Path, PathBuf};

use gcnls_driver::config::Folder;
use gcnls_driver::fs::Stamp;
use gcnls_driver::language::is_assembly_file;
use gcnls_driver::select::{self, Refusal};
use gcnls_driver::{Context, Dependencies, Environment, Workspace, encoding};
use gcnls_ide::format::{self, Style};

use super::check::{Candidate, candidates};
use super::terminal::{Output, complain, visible};
use super::{Outcome, Status, counted, diff, input};
use crate::disk::{self, DISK};
use crate::{formatter, save};

struct Formatted {
    old: Vec<u8>,
    text: String,
    is_changed: bool,
}

pub fn run(
    paths: &[PathBuf],
    only_checks: bool,
    prints_diff: bool,
    output: &mut Output,
) -> Outcome {
    let prints_text = !only_checks && paths.iter().any(|it| input::is_stdin(it));
    if prints_text && paths.len() > 1 {
        return Err("`-` writes to standard output, so it must be the only path".to_owned());
    }
    let mut context = Context::default();
    context.inputs.search.push(Folder::working(PathBuf::new()));
    let workspace = disk::workspace();
    workspace
        .files
        .set_folders(paths.iter().filter(|it| it.is_dir()).cloned());
    let (mut status, mut seen, mut changed) = (Status::Clean, 0, 0);
    for candidate in candidates(paths) {
        let result = candidate.and_then(|candidate| {
            let path = &candidate.path;
            let stamp = DISK.stamp(path);
            let Some(result) = formatted(&candidate, &context, &workspace)? else {
                return Ok(());
            };
            if prints_text {
                output.text(&result.text);
            } else if result.is_changed {
                if !only_checks {
                    write(path, &result.text, stamp)?;
                }
                match prints_diff {
                    true => output.text(&diff::unified(
                        path,
                        &String::from_utf8_lossy(&result.old),
                        &result.text,
                    )),
                    false => output.line(visible(&input::name(path))),
                }
                changed += 1;
            }
            seen += 1;
            Ok(())
        });
        output.flush();
        if let Err(message) = result {
            complain(message);
            status = Status::Failed;
        }
    }
    if !prints_text && !prints_diff && (seen > 0 || status == Status::Clean) {
        output.line(summary(seen, changed, only_checks));
    }
    if only_checks && changed > 0 {
        status = status.max(Status::ErrorsFound);
    }
    Ok(status)
}

/// The file's new content. `None` for a file in a folder that is not AMDGPU assembly.
fn formatted(
    Candidate { path, named }: &Candidate,
    context: &Context,
    workspace: &Workspace,
) -> Result<Option<Formatted>, String> {
    let name = input::name(path);
    let refusal = |cause: &str| format!("{name}: not formatted: {cause}");
    let pass_over = |cause: &str| {
        if *named {
            Err(refusal(cause))
        } else {
            Ok(None)
        }
    };
    if !input::is_stdin(path) && !is_assembly_file(path) && path.exists() {
        return pass_over("its name does not end in .s, .S, .asm or .inc");
    }
    let bytes = read(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let text = encoding::decode(&bytes[..]).text;
    let env = Environment {
        context,
        workspace,
        dependencies: &Dependencies::default(),
    };
    let analysis = match select::analyse(
        &input::subject(path, text.clone()),
        *named,
        env,
        &mut Default::default(),
    ) {
        Ok(Some(analysis)) => analysis,
        Ok(None) => return Ok(None),
        Err(Refusal::OtherArchitecture) => return pass_over("it is not AMDGPU assembly"),
        Err(cause) => return Err(format!("{name}: {cause}")),
    };
    if let Some(error) = &analysis.config_error {
        return Err(error.to_string());
    }
    let Some(edits) = formatter::edits(&analysis, Style::default(), env) else {
        return pass_over("it is written for another assembler");
    };
    let edits = edits.map_err(|cause| refusal(&cause))?;
    let content = encoding::encode_like(&bytes, &format::apply(&text, &edits));
    Ok(Some(Formatted {
        text: content.ok_or_else(|| refusal("it is not plain UTF-8"))?,
        is_changed: !edits.is_empty(),
        old: bytes,
    }))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    if input::is_stdin(path) {
        input::read_source(io::stdin(), 0)
    } else {
        DISK.read(path)
    }
}

/// `stamp` is from before the file was read.
fn write(path: &Path, text: &str, stamp: Option<Stamp>) -> Result<(), String> {
    let written = if DISK.stamp(path) == stamp {
        save::whole(path, text.as_bytes())
    } else {
        Err(io::Error::other("it changed while it was being formatted"))
    };
    written.map_err(|error| format!("cannot write {}: {error}", input::name(path)))
}

fn summary(seen: usize, changed: usize, only_checks: bool) -> String {
    let files = counted(seen, "file");
    match (seen, only_checks) {
        (0, _) => "Found no AMDGPU assembly to format.".to_owned(),
        (_, true) => format!("Formatting would change {changed} of {files}."),
        (_, false) => format!("Formatting changed {changed} of {files}."),
    }
}
