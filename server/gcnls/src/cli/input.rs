//! A source named on the command line.

use std::io;
use std::path::Path;

use crate::analysis::{Analysis, Context};
use crate::config::ConfigFiles;
use crate::files::{self, Decoded};
use crate::host::Host;

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn name(path: &Path) -> String {
    if is_stdin(path) {
        "<stdin>".to_owned()
    } else {
        path.display().to_string()
    }
}

pub fn read(path: &Path) -> Result<Decoded, String> {
    let source = if is_stdin(path) {
        files::read_from(io::stdin())
    } else {
        files::read(path)
    };
    source.map_err(|error| format!("cannot read {}: {error}", name(path)))
}

pub fn analyse(
    path: &Path,
    text: String,
    context: &Context,
    config: &ConfigFiles,
) -> Result<Analysis, String> {
    let host = Host::of_path(path);
    if host.is_none() && text.contains('\0') {
        return Err(format!(
            "{}: holds NUL bytes; source must be UTF-8 text",
            name(path)
        ));
    }
    let mut analysis = Analysis::new(
        text,
        Some(path).filter(|it| !is_stdin(it)),
        host,
        context,
        config,
        &mut Default::default(),
    );
    analysis
        .mistake
        .take()
        .map_or(Ok(analysis), |mistake| Err(mistake.to_string()))
}
