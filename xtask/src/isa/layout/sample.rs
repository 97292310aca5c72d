//! The operands of the line on which a row is measured.

use super::Subject;
use crate::isa::classes;
use crate::isa::field::{VECTOR, mark};
use crate::isa::kinds::Kind;

/// An operand of the sample line.
#[derive(Clone, Default)]
pub struct Sample {
    pub text: String,
    /// LLVM's name for it, or for its first register.
    pub llvm: String,
    pub value: u64,
}

fn register_sample(bank: char, first: u32, width: u32) -> Sample {
    let (name, marks) = match bank {
        'v' => ("VGPR", 1 << VECTOR),
        'a' => ("AGPR", 1 << VECTOR | 1 << mark("acc")),
        _ => ("SGPR", 0),
    };
    Sample {
        text: classes::register_text(bank, first, width),
        llvm: format!("{name}{first}"),
        value: u64::from(first) | marks,
    }
}

/// Each operand gets registers of its own, by which it is found among LLVM's operands.
fn value_sample(accepts: &[String], position: usize) -> Option<Sample> {
    let first = 4 * (position as u32 + 1);
    let has = |wanted: &str| accepts.iter().any(|word| word == wanted);
    let other = |text: &str, llvm: &str, value| Sample {
        text: text.to_owned(),
        llvm: llvm.to_owned(),
        value,
    };
    Some(match accepts.iter().find_map(|word| classes::tuple(word)) {
        _ if has("halves") => Sample {
            text: format!("v{first}.l"),
            ..register_sample('v', first, 1)
        },
        Some((bank, width)) => register_sample(bank, first, width),
        None if has("src_scc") => other("7", "7", 128 + 7),
        None if accepts.first()?.starts_with("literal") => other("0x1234", "", 0),
        None => other(accepts.first()?, "", 0),
    })
}

/// One for each slot; empty for a modifier that may be left out. `None` if a class takes nothing
/// in this mode.
pub fn operands(subject: &Subject) -> Option<Vec<Sample>> {
    let samples = subject.kinds.iter().enumerate().map(|(position, kind)| {
        let text = match kind {
            Kind::Value(class) => {
                return value_sample(subject.classes[*class].on(subject.mode), position);
            }
            Kind::Word(word) => word.clone(),
            Kind::Other(syntax) if !syntax.optional || syntax.keyword.is_empty() => {
                syntax.samples[0].clone()
            }
            _ => String::new(),
        };
        Some(Sample {
            text,
            ..Sample::default()
        })
    });
    samples.collect()
}
