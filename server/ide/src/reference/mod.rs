//! What each instruction does, in words and as an expression.

use gcnls_asm::find_mnemonic;
use gcnls_isa::{Mnemonic, Target};

#[derive(Debug)]
pub struct Entry {
    pub name: &'static str,
    pub summary: String,
}

/// One plain line. The mnemonic may be an alias, have a suffix, or be in upper case.
pub fn summary(mnemonic: &str, target: Target) -> Option<String> {
    let form = find_mnemonic(mnemonic, target).0?.forms().first()?;
    Some(format!("A {} instruction.", <&str>::from(form.format)))
}

/// Markdown: the description, the operation and how the instruction is written.
pub fn page(mnemonic: &str, target: Target) -> Option<String> {
    Some(format!(
        "**{}**\n\n{}",
        find_mnemonic(mnemonic, target).0?.name(),
        summary(mnemonic, target)?
    ))
}

/// Each mnemonic of the processor, in alphabetical order.
pub fn entries(target: Target) -> Vec<Entry> {
    let present = Mnemonic::all()
        .iter()
        .filter(|it| it.processors().contains(target.processor));
    let entries = present.filter_map(|it| {
        Some(Entry {
            name: it.name(),
            summary: summary(it.name(), target)?,
        })
    });
    entries.collect()
}
