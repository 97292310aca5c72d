//! `gcnls completions`.

use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory};
use gcnls_isa::Processor;

use super::args::Args;
use super::terminal::Output;
use super::{Outcome, Status};

pub fn run(shell: clap_complete::Shell, output: &mut Output) -> Outcome {
    let mut command = Args::command().mut_subcommands(|it| it.mut_args(with_values));
    // Written to memory, because the generator panics at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "gcnls", &mut script);
    output.line(String::from_utf8_lossy(&script).trim_end());
    Ok(Status::Clean)
}

/// The real arguments list no values: they take more, such as `gfx90a:xnack-`, and word their
/// own errors.
fn with_values(argument: Arg) -> Arg {
    let values = match argument.get_long() {
        Some("target") => Processor::all().iter().map(Processor::name).collect(),
        Some("wave") => vec!["32", "64"],
        _ => return argument,
    };
    argument.value_parser(PossibleValuesParser::new(values))
}
