//! The gcnls binary: the command line and the language server, over one analysis.

mod analysis;
mod cli;
mod config;
mod dialect;
mod files;
mod host;
mod lsp;
mod text;

/// For threads that analyse: what a main thread usually has, on every platform.
const STACK_BYTES: usize = 8 << 20;

fn main() -> std::process::ExitCode {
    cli::run()
}
