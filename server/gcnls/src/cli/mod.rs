//! The command line.

mod args;
mod asm;
mod baseline;
mod check;
mod compile;
mod completions;
mod diff;
mod disasm;
mod emit;
mod explain;
mod fix;
mod fmt;
mod github;
mod human;
mod input;
mod isa;
mod json;
mod layout;
mod progress;
mod report;
mod resources;
mod run;
mod sarif;
mod targets;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use gcnls_diagnostics::Diagnostic;
use gcnls_driver::{Failure, Sources};

use args::{Args, Command, Format};
use terminal::{Output, complain};

/// The exit code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    ErrorsFound = 1,
    Failed = 2,
}

/// The error is the one line that says why the command could not do its job.
type Outcome = Result<Status, String>;

pub fn run() -> ExitCode {
    if let Err(error) = crate::log::start() {
        complain(error);
    }
    let outcome = match Args::parse().command {
        None => return crate::lsp::serve(),
        Some(command) => on_pool(command),
    };
    let status = outcome.unwrap_or_else(|message| {
        complain(message);
        Status::Failed
    });
    ExitCode::from(status as u8)
}

fn on_pool(command: Command) -> Outcome {
    let pool = crate::threads::command_pool();
    pool.map_err(|error| format!("cannot start threads: {error}"))?
        .install(|| {
            if matches!(command, Command::Check(_) | Command::Asm { .. }) {
                rayon::spawn(gcnls_isa::prepare_forms);
            }
            let mut output = Output::new();
            let outcome = match command {
                Command::Check(options) => check::run(&options, &mut output),
                Command::Asm {
                    file,
                    out,
                    emit,
                    options,
                } => asm::run(&file, out.as_deref(), emit, &options, &mut output),
                Command::Disasm { file, options } => disasm::run(&file, &options, &mut output),
                Command::Fmt { paths, check, diff } => {
                    fmt::run(&paths, check || diff, diff, &mut output)
                }
                Command::Explain { what, options } => explain::run(&what, &options, &mut output),
                Command::Resources { file, options } => {
                    resources::run(&file, &options, &mut output)
                }
                Command::Run(options) => run::run(&options, &mut output),
                Command::Layout { what, options } => layout::run(&what, &options, &mut output),
                Command::Isa(options) => isa::run(&options, &mut output),
                Command::Targets { format } => targets::run(format, &mut output),
                Command::Dap => crate::dap::serve().map(|()| Status::Clean),
                Command::Completions { shell } => completions::run(shell, &mut output),
            };
            output
                .finish()
                .map_err(|error| format!("cannot write the output: {error}"))?;
            outcome
        })
}

fn render(format: Format, sources: &Sources, diagnostic: &Diagnostic) -> String {
    match format {
        Format::Human => human::diagnostic(sources, diagnostic),
        Format::Json => json::diagnostic(sources, diagnostic),
    }
}

/// Shows a failure that has a place as a diagnostic, and gives the line for standard error.
fn show_failure(failure: &Failure, format: Format, output: &mut Output) -> String {
    if let Some((sources, diagnostic)) = failure.located() {
        output.line(render(format, &sources, diagnostic));
    }
    output.flush();
    failure.to_string()
}

/// `1 error`, `2 errors`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
