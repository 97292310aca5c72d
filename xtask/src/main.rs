//! Development tasks: `cargo xtask --help`.

mod vsix;

use std::path::Path;

use clap::Parser;

/// Development tasks of gcnls.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Build the VS Code extension for this platform, with the server inside.
    Vsix,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Vsix => vsix::run(),
    }
}

/// The root of the checkout, wherever the task was started.
fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is a folder of the checkout")
}
