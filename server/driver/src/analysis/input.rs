//! What an analysis is made from.

use std::path::{Path, PathBuf};

use bytestring::ByteString;
use gcnls_object::TargetSettings;

use crate::config::{Configuration, Inputs};
use crate::failure::Failure;
use crate::files::Dependencies;
use crate::language::Host;
use crate::workspace::Workspace;

/// A text to analyse.
#[derive(Clone)]
pub struct Subject {
    pub text: ByteString,
    pub path: Option<PathBuf>,
    /// The language that holds its asm statements. `None` for assembly.
    pub host: Option<Host>,
}

impl Subject {
    /// A file whose name tells its language.
    pub fn of_file(path: &Path, text: impl Into<ByteString>) -> Subject {
        Subject {
            text: text.into(),
            path: Some(path.to_owned()),
            host: Host::of_path(path),
        }
    }
}

/// What the command line or the editor says, for every file.
#[derive(Clone, Default)]
pub struct Context {
    /// The command line's target, which overrides the file.
    pub options: TargetSettings,
    pub inputs: Inputs,
    /// The editor's target, which applies where nothing else names one.
    pub settings: TargetSettings,
    pub settings_error: Option<Failure>,
    /// The codes that are neither reported nor fixed.
    pub ignored: Vec<gcnls_diagnostics::Code>,
    /// Whether each instruction is to be listed, with its bytes or its error.
    pub is_listing: bool,
    /// Whether waits, hazards and resources are left for `Analysis::late_diagnostics`.
    pub defers_analyses: bool,
}

/// All that an analysis takes from outside its text.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub context: &'a Context,
    pub workspace: &'a Workspace,
    /// Collects the files that the analysis reads.
    pub dependencies: &'a Dependencies,
}

impl<'a> Environment<'a> {
    /// What the command line and `gcnls.toml` say of a source.
    pub fn configuration(self, source: Option<&Path>) -> Configuration<'a> {
        let Workspace { files, config, .. } = self.workspace;
        Configuration::new(source, &self.context.inputs, files, config)
    }
}

/// What one analysis of a text hands on to the next, to make it quicker.
#[derive(Default)]
pub struct Caches {
    pub lines: gcnls_object::Cache,
    pub(super) statements: gcnls_inline::Memo,
}
