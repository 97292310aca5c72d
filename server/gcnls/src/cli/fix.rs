//! `gcnls check --fix`: which files are fixed, and how the result reaches them.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use gcnls_driver::{Context, Failure, Workspace, encoding};
use rayon::prelude::*;

use super::check::{self, Candidate};
use super::progress::Progress;
use super::report::Report;
use super::{diff, input};
use crate::disk::DISK;
use crate::save;

struct Fixed {
    old: String,
    new: String,
    count: usize,
}

pub fn all(
    candidates: &[Result<Candidate, String>],
    context: &Context,
    workspace: &Workspace,
    only_shows: bool,
    progress: &Progress,
    report: &mut Report,
) {
    let files = names_of_each_file(candidates.iter().flatten());
    progress.begin("Fixing", files.len());
    let results = files.par_iter().map(|it| fix(it, context, workspace));
    // Nothing is written until all are done, since one file may include another.
    let results: Vec<_> = results.inspect(|_| progress.advance()).collect();
    progress.hide_for(|| {
        for (names, result) in files.iter().zip(results) {
            let (path, name) = (&names[0].path, input::name(&names[0].path));
            let count = result.and_then(|fixed| match fixed {
                Some(fixed) if only_shows => {
                    let (old, new) = contents(path, &fixed)?;
                    report.diff(&diff::unified(path, &String::from_utf8_lossy(&old), &new));
                    Ok(0)
                }
                Some(fixed) => {
                    save::whole(path, contents(path, &fixed)?.1.as_bytes()).map(|()| fixed.count)
                }
                None => Ok(0),
            });
            match count {
                Ok(count) => report.fixed(&name, count),
                Err(cause) => report.failure(&Failure::new(format!("cannot fix {name}: {cause}"))),
            }
        }
        report.flush();
    });
}

/// Links give one file several names, and each name may be built for another processor.
fn names_of_each_file<'a>(
    candidates: impl Iterator<Item = &'a Candidate>,
) -> Vec<Vec<&'a Candidate>> {
    let (mut files, mut indexes) = (Vec::<Vec<_>>::new(), HashMap::new());
    for candidate in candidates {
        let inode = DISK.stamp(&candidate.path).and_then(|it| it.inode);
        let key = inode.ok_or_else(|| DISK.identity(&candidate.path));
        let index = *indexes.entry(key).or_insert(files.len());
        match files.get_mut(index) {
            Some(names) => names.push(candidate),
            None => files.push(vec![candidate]),
        }
    }
    files
}

fn fix(
    names: &[&Candidate],
    context: &Context,
    workspace: &Workspace,
) -> io::Result<Option<Fixed>> {
    let path = &names[0].path;
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is a device or a pipe, not a file"));
    }
    // The check that follows says why a file cannot be analysed.
    let Ok(Some(analysis)) = check::analyse(names[0], context, workspace, &mut Default::default())
    else {
        return Ok(None);
    };
    let paths: Vec<_> = names.iter().map(|it| it.path.as_path()).collect();
    let fixed = gcnls_driver::fix::apply(&analysis, &paths, context, workspace);
    Ok(fixed.map(|fixed| Fixed {
        old: analysis.subject().text.as_str().to_owned(),
        new: fixed.text,
        count: fixed.count,
    }))
}

/// What the file holds now, and what it should hold.
fn contents(path: &Path, fixed: &Fixed) -> io::Result<(Vec<u8>, String)> {
    let bytes = DISK.read(path)?;
    let Some(content) = encoding::encode_like(&bytes, &fixed.new) else {
        return Err(io::Error::other(
            "it is not UTF-8 throughout, so it is left as it is",
        ));
    };
    if *encoding::decode(&bytes[..]).text != fixed.old {
        return Err(io::Error::other("it changed while it was checked"));
    }
    Ok((bytes, content))
}
