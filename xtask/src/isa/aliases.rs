//! Finds the mnemonics that stand for another on some processors.
//!
//! LLVM compiles its aliases into code, so they cannot be listed, only tried. Most are mnemonics
//! of other processors; `alias-names.txt` has the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Result;

use super::probe::Probe;
use super::rows::Instructions;
use super::targets::Targets;

/// For each alias and what it stands for: the processors.
pub type Aliases = BTreeMap<(String, String), u64>;

pub fn measure(
    probe: &mut Probe,
    targets: &Targets,
    instructions: &Instructions,
) -> Result<Aliases> {
    let extra = include_str!("alias-names.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    let names: BTreeSet<_> = instructions
        .forms
        .keys()
        .map(String::as_str)
        .chain(extra)
        .collect();
    let mut aliases = Aliases::new();
    for mode in targets.plain_modes() {
        probe.select(&mode.selector)?;
        let mut resolve = |name: &str| -> Result<String> {
            Ok(probe
                .ask(&format!("alias\t{name}"))?
                .concat()
                .replace('\'', ""))
        };
        for name in &names {
            let mut meaning = resolve(name)?;
            if meaning != *name {
                // The parser resolves an alias, and then the matcher does so again.
                meaning = resolve(&meaning)?;
                *aliases.entry(((*name).to_owned(), meaning)).or_default() |= 1 << mode.processor;
            }
        }
    }
    for ((name, meaning), set) in &mut aliases {
        let forms = instructions.forms.get(meaning).into_iter().flatten();
        let exists = forms.fold(0, |set, (place, _)| set | place.processors);
        let own = instructions.forms.get(name).into_iter().flatten();
        *set &= own.fold(exists, |set, (place, _)| set | place.processors);
    }
    aliases.retain(|(name, meaning), set| *set != 0 && name != meaning);
    Ok(aliases)
}

pub fn text(aliases: &Aliases, targets: &Targets) -> String {
    let mut text = String::new();
    for ((name, meaning), set) in aliases {
        let _ = writeln!(text, "{name} {meaning} {}", targets.set_text(*set));
    }
    text
}
