//! gfx1170, which LLVM 22 lacks: it is measured as gfx1150, then edited as `overlay.txt` says.

use anyhow::{Context, Result, bail, ensure};

use super::aliases::Aliases;
use super::rows::{self, Instructions};
use super::targets::{Availability, Targets};

pub const PROCESSOR: &str = "gfx1170";
const BASE: &str = "gfx1150";
const LENDER: &str = "gfx1200";

/// The processor that LLVM is asked about.
pub fn measured_as(name: &str) -> &str {
    if name == PROCESSOR { BASE } else { name }
}

struct Editor<'a> {
    features: &'a mut Vec<String>,
    instructions: &'a mut Instructions,
    aliases: &'a mut Aliases,
    /// The processor's bit, which is the only one that an edit changes.
    own: u64,
    lender: u64,
}

pub fn apply(
    targets: &mut Targets,
    instructions: &mut Instructions,
    aliases: &mut Aliases,
) -> Result<()> {
    let index = targets.index(PROCESSOR)?;
    let mut editor = Editor {
        own: 1 << index,
        lender: 1 << targets.index(LENDER)?,
        features: &mut targets.processors[index].features,
        instructions,
        aliases,
    };
    for line in include_str!("overlay.txt").lines() {
        editor
            .edit(line)
            .with_context(|| format!("overlay.txt: {line}"))?;
    }
    for forms in instructions.forms.values_mut() {
        forms.retain(|(place, _)| place.processors != 0);
    }
    aliases.retain(|_, set| *set != 0);
    Ok(())
}

fn matches(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(beginning) => name.starts_with(beginning),
        None => name == pattern,
    }
}

impl Editor<'_> {
    fn edit(&mut self, line: &str) -> Result<()> {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["#", ..] => Ok(()),
            ["features", ref changes @ ..] => changes.iter().try_for_each(|one| self.feature(one)),
            ["remove", ref names @ ..] => names.iter().try_for_each(|name| self.follow(name, 0)),
            ["borrow", ref names @ ..] => names
                .iter()
                .try_for_each(|name| self.follow(name, self.lender)),
            ["rename", old, new] => self.rename(old, new),
            _ => bail!("not an edit"),
        }
    }

    fn feature(&mut self, change: &str) -> Result<()> {
        let (sign, name) = change.split_at(1);
        let place = self.features.binary_search(&name.to_owned());
        match (sign, place) {
            ("+", Err(at)) => self.features.insert(at, name.to_owned()),
            ("-", Ok(at)) => drop(self.features.remove(at)),
            _ => bail!("{change} changes nothing"),
        }
        Ok(())
    }

    /// Gives the processor just those forms of `pattern`, and aliases for it, that `model` has.
    fn follow(&mut self, pattern: &str, model: u64) -> Result<()> {
        let mnemonics = self.instructions.forms.iter_mut();
        let forms = mnemonics
            .filter(|(name, _)| matches(pattern, name))
            .flat_map(|(_, forms)| forms)
            .map(|(place, _)| &mut place.processors);
        let mut changed = false;
        for set in forms {
            let differs = (*set & self.own == 0) != (*set & model == 0);
            *set ^= if differs { self.own } else { 0 };
            changed |= differs;
        }
        ensure!(changed, "{pattern} changes nothing");
        for ((_, meaning), set) in self.aliases.iter_mut() {
            if matches(pattern, meaning) {
                *set = *set & !self.own | if *set & model == 0 { 0 } else { self.own };
            }
        }
        Ok(())
    }

    fn rename(&mut self, old: &str, new: &str) -> Result<()> {
        let forms = &mut self.instructions.forms;
        let moved = forms.get(old).cloned().unwrap_or_default();
        let renamed = forms.entry(new.to_owned()).or_default();
        for (place, form) in moved {
            let processors = place.processors & self.own;
            rows::add(
                renamed,
                Availability {
                    processors,
                    ..place
                },
                form,
            );
        }
        let inherited = self
            .aliases
            .iter()
            .filter(|((_, meaning), set)| meaning == old && *set & self.own != 0);
        let inherited: Vec<_> = inherited.map(|((name, _), _)| name.clone()).collect();
        for name in inherited.into_iter().chain([old.to_owned()]) {
            *self.aliases.entry((name, new.to_owned())).or_default() |= self.own;
        }
        self.follow(old, 0)
    }
}
