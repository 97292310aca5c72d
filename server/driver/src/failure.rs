//! Why a file cannot be checked, such as configuration that cannot be used.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytestring::ByteString;
use gcnls_diagnostics::{Code, Diagnostic, Example, Rule, Severity};

use crate::sources::{SourceText, Sources};

pub static INVALID_CONFIG: Rule = Rule {
    code: Code::InvalidConfig,
    severity: Severity::Error,
    summary: "`gcnls.toml` has a mistake, so none of it applies.",
    reason: "The keys are `targets`, `wave`, `mattr`, `llvm`, `flags`, `include`, `defines` and `rules`, at the top \
        or in a section headed `[[override]]`, which also has `files`. A `[[launch]]` has keys of its own. Until the file is corrected, \
        the command line checks no source below it, and an editor checks each with what it says \
        itself.",
    example: Example {
        target: "",
        wrong: "targets = \"gfx942\"",
        right: "targets = [\"gfx942\"]",
    },
};

#[derive(Clone)]
pub struct Failure {
    pub file: Option<PathBuf>,
    pub message: String,
    /// The text of `gcnls.toml` and the finding in it, if the error is there.
    pub finding: Option<Arc<(ByteString, Diagnostic)>>,
}

impl Failure {
    pub fn new(message: impl fmt::Display) -> Failure {
        Failure {
            file: None,
            message: message.to_string(),
            finding: None,
        }
    }

    pub(crate) fn in_file(file: &Path, message: impl fmt::Display) -> Failure {
        Failure {
            file: Some(file.to_owned()),
            ..Failure::new(message)
        }
    }

    pub(crate) fn at(file: &Path, text: ByteString, diagnostic: Diagnostic) -> Failure {
        let mut failure = Failure::in_file(file, &diagnostic.message);
        failure.finding = Some(Arc::new((text, diagnostic)));
        failure
    }

    /// The finding, with its file as the only source.
    pub fn located(&self) -> Option<(Sources, &Diagnostic)> {
        let (text, diagnostic) = self.finding.as_deref()?;
        let file = SourceText {
            path: self.file.clone()?,
            ..SourceText::unnamed(text.clone())
        };
        Some((Sources::new(file, []), diagnostic))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}:", file.display())?;
            if let Some((sources, diagnostic)) = self.located() {
                let line = sources.main().text.line_at(diagnostic.range.start);
                write!(f, "{}:", line + 1)?;
            }
            f.write_str(" ")?;
        }
        f.write_str(&self.message)
    }
}
