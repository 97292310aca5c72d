//! The instruction reference, for one processor or for all.

use gcnls_isa::{Mnemonic, Processor, Target};

use crate::reference::{self, Entry};

/// In alphabetical order.
pub fn instructions(target: Option<Target>) -> Vec<Entry> {
    if let Some(target) = target {
        return reference::entries(target);
    }
    let entries = Mnemonic::all().iter().filter_map(|mnemonic| {
        let name = mnemonic.name();
        let mut having = newest_first().filter(|it| mnemonic.processors().contains(it.processor));
        let summary = reference::summary(name, having.next()?)?;
        Some(Entry { name, summary })
    });
    entries.collect()
}

/// In Markdown. With no processor, it is for one that has the instruction, and says which.
pub fn instruction_page(mnemonic: &str, target: Option<Target>) -> Option<String> {
    if let Some(target) = target {
        return reference::page(mnemonic, target);
    }
    newest_first().find_map(|target| {
        let page = reference::page(mnemonic, target)?;
        Some(format!(
            "{page}\n\nNo processor is selected; this is for {target}."
        ))
    })
}

fn newest_first() -> impl Iterator<Item = Target> {
    Processor::all().iter().rev().map(Target::new)
}
