//! The language server.
//!
//! Handlers run on one thread and apply an edit before their first `await`, so edits keep their
//! order. Everything slow works on an immutable `Snapshot`, off that thread.

mod actions;
mod assembly_only;
mod assist;
mod diagnostics;
mod documents;
mod formatting;
mod isa_specs;
mod live;
mod navigation;
mod pages;
mod project_files;
mod resources;
mod server;
mod settings;
mod snapshot;
mod views;
mod watchers;
mod writing;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use server::Backend;
use tower_lsp_server::{LspService, Server};

/// Requests that wait for an analysis must not keep edits waiting behind them.
const CONCURRENT_MESSAGES: usize = 64;

/// Serves until `exit` or the end of input. As the protocol asks, the exit code is 0 only after
/// `shutdown`.
pub fn serve() -> ExitCode {
    let say = |message: &str| drop(writeln!(std::io::stderr(), "gcnls: {message}"));
    if std::io::stdin().is_terminal() {
        say("the language server is waiting for an editor; `gcnls --help` lists the commands");
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .thread_stack_size(crate::STACK_BYTES)
        .build();
    let Ok(runtime) = runtime.inspect_err(|error| say(&format!("cannot start: {error}"))) else {
        return ExitCode::FAILURE;
    };
    let shut_down = Arc::new(AtomicBool::new(false));
    let (service, socket) = LspService::build(|client| Backend::new(client, shut_down.clone()))
        .custom_method("gcnls/documentTarget", Backend::document_target)
        .custom_method("gcnls/expansion", Backend::expansion)
        .custom_method("gcnls/listing", Backend::listing)
        .custom_method("gcnls/registerPressure", Backend::register_pressure)
        .custom_method("gcnls/instructions", Backend::instructions)
        .custom_method("gcnls/instructionPage", Backend::instruction_page)
        .finish();
    let server = Server::new(tokio::io::stdin(), tokio::io::stdout(), socket);
    runtime.block_on(server.concurrency_level(CONCURRENT_MESSAGES).serve(service));
    // An analysis, or a read of standard input, may still be under way.
    runtime.shutdown_background();
    if shut_down.load(Ordering::Relaxed) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
