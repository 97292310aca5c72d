//! Running LLVM's tools.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The release that the tables and vectors come from.
pub const VERSION: u32 = 22;

/// A tool under Debian's name for it, such as `llvm-mc-22`.
pub fn tool(name: &str) -> Command {
    Command::new(format!("{name}-{VERSION}"))
}

/// Runs a command that must succeed, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let done = command.output().with_context(|| {
        format!("cannot run {name}; install llvm-{VERSION}, llvm-{VERSION}-dev and clang-{VERSION}")
    })?;
    let errors = String::from_utf8_lossy(&done.stderr);
    ensure!(done.status.success(), "{name} failed: {errors}");
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}
