//! Commands and options.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use gcnls_asm::program::TargetSettings;

use crate::analysis::Context;
use crate::config::{parse_wave, validate};

/// A language server and checker for AMD GPU assembly.
///
/// With no command, runs the language server on standard input and output.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit code: 0 no error, 1 errors found, 2 wrong call or unreadable file.")]
pub struct Args {
    /// Run the language server (the default)
    #[arg(long)]
    stdio: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report errors and warnings
    Check {
        /// A file, a folder, or - for standard input
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
    /// List each instruction with its bytes
    Asm {
        /// A file, or - for standard input
        file: PathBuf,
        /// Write the raw .text section to this file
        #[arg(short)]
        out: Option<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
    /// Show the encoding of an instruction, or the page of a diagnostic code
    Explain {
        /// A line such as 'v_add_f32 v0, v1, v2', or a code such as constant-bus
        what: String,
        #[command(flatten)]
        options: Options,
    },
    /// List the processors
    Targets {
        /// Text for people, or one JSON object a line
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
}

#[derive(clap::Args)]
pub struct Options {
    /// The processor, such as gfx942 or gfx90a:xnack-; `check` takes several
    #[arg(long = "target", value_name = "PROCESSOR", value_delimiter = ',')]
    targets: Vec<String>,
    /// The wave size
    #[arg(long, value_name = "32|64")]
    wave: Option<String>,
    /// Features that change the syntax, such as +real-true16
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    mattr: Option<String>,
    /// Define a symbol as an integer
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    symbols: Vec<String>,
    /// Text for people, or one JSON object a line
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

impl Options {
    /// Values are read here, not by clap, so that a wrong one gives a single line.
    pub fn context(&self) -> Result<Context, String> {
        let targets = self
            .targets
            .iter()
            .map(|name| name.parse())
            .collect::<Result<_, _>>();
        let options = TargetSettings {
            targets: targets.map_err(|error: gcnls_isa::TargetError| error.to_string())?,
            wave: self.wave.as_deref().map(parse_wave).transpose()?,
            features: self.mattr.clone(),
        };
        validate(&options)?;
        let symbols = self
            .symbols
            .iter()
            .map(|it| parse_symbol(it))
            .collect::<Result<_, _>>()?;
        Ok(Context {
            options,
            symbols,
            ..Context::default()
        })
    }
}

fn parse_symbol(definition: &str) -> Result<(String, i64), String> {
    let is_name = |name: &str| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "_.$".contains(it))
    };
    let parts = definition.split_once('=').filter(|(name, _)| is_name(name));
    let symbol = parts.and_then(|(name, value)| Some((name.to_owned(), parse_integer(value)?)));
    symbol.ok_or_else(|| {
        format!("-D takes a name and an integer, such as TILE=16, not `{definition}`")
    })
}

/// The forms that llvm-mc takes after `--defsym`.
fn parse_integer(text: &str) -> Option<i64> {
    let (sign, magnitude) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (radix, digits) = match magnitude.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if magnitude.starts_with('0') => (8, magnitude),
        _ => (10, magnitude),
    };
    i64::try_from(sign * i128::from(u64::from_str_radix(digits, radix).ok()?)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_take_the_assemblers_integers() {
        let value = |definition| parse_symbol(definition).ok().map(|(_, value)| value);
        let good = ["a=0", "a=-12", "a=0x1F", "a=0b11", "a=010"];
        assert_eq!(good.map(value), [0, -12, 31, 3, 8].map(Some));
        let bad = [
            "a",
            "=1",
            "1a=1",
            "a=",
            "a=b",
            "a=1.5",
            "a=9223372036854775808",
        ];
        assert_eq!(bad.map(value), [None; 7]);
    }
}
