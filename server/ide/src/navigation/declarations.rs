//! What a text defines, found without assembling it.

use std::collections::HashSet;
use std::ops::ControlFlow;

use gcnls_syntax::scan_lines;

use super::EntryKind;
use super::index::{Role, Space};
use super::words::{self, Word};

pub struct Declaration<'a> {
    pub name: &'a str,
    pub start: usize,
    pub kind: EntryKind,
}

/// Each name once, at its first definition. Labels that start with `.L` mean nothing outside
/// their file, and are left out.
pub fn declarations(text: &str) -> Vec<Declaration<'_>> {
    let (mut found, mut seen, mut functions) = (Vec::new(), HashSet::new(), HashSet::new());
    let _: ControlFlow<()> = scan_lines(text, |line| {
        words::leading(line, &mut |at, word| {
            let (name, kind) = match word {
                Word::Name(name, Space::Macro, Role::Definition) => (name, EntryKind::Macro),
                Word::Name(name, _, Role::Definition) => (name, EntryKind::Variable),
                Word::Name(name, _, Role::Label) if !name.starts_with(".L") => {
                    (name, EntryKind::Label)
                }
                _ => return,
            };
            if !["", "."].contains(&name.trim()) && seen.insert((name, kind == EntryKind::Macro)) {
                let start = line.start + at;
                found.push(Declaration { name, start, kind });
            }
        });
        functions.extend(words::declared_function(line));
        ControlFlow::Continue(())
    });
    for declaration in &mut found {
        if declaration.kind == EntryKind::Label && functions.contains(declaration.name) {
            declaration.kind = EntryKind::Function;
        }
    }
    found
}
