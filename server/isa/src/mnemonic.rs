//! Looking instructions up by name.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use crate::effect::Effects;
use crate::{Form, Processor, ProcessorSet, Release, Target, older, table};

#[derive(Debug)]
pub struct Mnemonic {
    name: &'static str,
    processors: &'static str,
    rows: &'static str,
    /// For each release.
    forms: [OnceLock<Vec<Form>>; Release::COUNT],
}

/// A name that stands for another mnemonic on some processors.
#[derive(Debug)]
pub struct Alias {
    pub name: &'static str,
    pub meaning: &'static str,
    processors: &'static str,
    parsed: OnceLock<ProcessorSet>,
}

static MNEMONICS: LazyLock<Vec<Mnemonic>> = LazyLock::new(|| {
    let blocks = table::blocks(include_str!("../data/instructions.txt"));
    let mnemonics = blocks.filter_map(|(heading, rows)| {
        let (name, processors) = heading.split_once(' ')?;
        Some(Mnemonic {
            name,
            processors,
            rows,
            forms: Default::default(),
        })
    });
    mnemonics.collect()
});

/// Those that only older releases have.
static WITHDRAWN: LazyLock<Vec<Mnemonic>> = LazyLock::new(|| {
    let changes = Release::older().flat_map(|it| older::INSTRUCTIONS.of(it));
    let names = BTreeSet::from_iter(
        changes
            .map(|it| it.key)
            .filter(|it| Mnemonic::find(it).is_none()),
    );
    let mnemonic = |name| Mnemonic {
        name,
        processors: "",
        rows: "",
        forms: Default::default(),
    };
    names.into_iter().map(mnemonic).collect()
});

static ALIASES: LazyLock<Vec<Alias>> = LazyLock::new(|| {
    let aliases = table::blocks(include_str!("../data/aliases.txt")).filter_map(|(row, _)| {
        let mut words = row.split(' ');
        Some(Alias {
            name: words.next()?,
            meaning: words.next()?,
            processors: words.next()?,
            parsed: OnceLock::new(),
        })
    });
    aliases.collect()
});

/// For each name: the mnemonic that has it, and the aliases that have it.
type Index = FxHashMap<&'static str, (Option<&'static Mnemonic>, &'static [Alias])>;

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mnemonics = MNEMONICS
        .iter()
        .map(|mnemonic| (mnemonic.name, (Some(mnemonic), &[][..])));
    let mut index: Index = mnemonics.collect();
    for same_name in ALIASES.chunk_by(|a, b| a.name == b.name) {
        if let Some(first) = same_name.first() {
            index.entry(first.name).or_default().1 = same_name;
        }
    }
    index
});

impl Mnemonic {
    /// In alphabetical order.
    pub fn all() -> &'static [Mnemonic] {
        &MNEMONICS
    }

    /// Those that have a form on the processor, in its release.
    pub fn all_on(processor: &Processor) -> impl Iterator<Item = &'static Mnemonic> {
        let withdrawn = if processor.release() == Release::LATEST {
            &[]
        } else {
            &WITHDRAWN[..]
        };
        MNEMONICS
            .iter()
            .chain(withdrawn)
            .filter(|it| it.is_on(processor))
    }

    pub fn is_on(&self, processor: &Processor) -> bool {
        match self.change_on(processor) {
            Some(change) => change.words().any(|it| it.0.contains(processor)),
            None => self.processors().contains(processor),
        }
    }

    fn change_on(&self, processor: &Processor) -> Option<&'static older::Change> {
        older::INSTRUCTIONS
            .find(self.name, processor.release())
            .filter(|it| it.processors().contains(processor))
    }

    /// The mnemonic with exactly this name: lower case, and with no suffix.
    pub fn find(name: &str) -> Option<&'static Mnemonic> {
        INDEX.get(name)?.0
    }

    /// What the name means on a processor, which may still lack it.
    pub fn resolve(name: &str, processor: &Processor) -> Option<&'static Mnemonic> {
        let (own, aliases) = INDEX.get(name).copied().unwrap_or_default();
        let release = processor.release();
        let meaning = match older::ALIASES
            .find(name, release)
            .filter(|it| it.processors().contains(processor))
        {
            Some(change) => change
                .words()
                .find(|it| it.0.contains(processor))
                .map(|it| it.1),
            None => aliases
                .iter()
                .find(|it| it.processors().contains(processor))
                .map(|it| it.meaning),
        };
        meaning.map_or(own, Mnemonic::find).or_else(|| {
            let name = older::INSTRUCTIONS
                .find(meaning.unwrap_or(name), release)?
                .key;
            WITHDRAWN.iter().find(|it| it.name == name)
        })
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn processors(&self) -> ProcessorSet {
        ProcessorSet::parse(self.processors).unwrap_or_default()
    }

    /// Its forms on all targets of the latest release, in the order in which the assembler tries them.
    pub fn forms(&self) -> &[Form] {
        self.forms_in(Release::LATEST)
    }

    #[inline]
    pub fn forms_in(&self, release: Release) -> &[Form] {
        self.forms[release.index()].get_or_init(|| {
            let effects = Effects::of(self.name);
            let parse = |rows| {
                table::rows(rows).filter_map(move |words| Form::parse(self.name, effects, words))
            };
            let mut forms = Vec::from_iter(parse(self.rows));
            if let Some(change) = older::INSTRUCTIONS.find(self.name, release) {
                forms.retain_mut(|it| change.narrow(&mut it.availability.processors));
                forms.extend(parse(change.rows));
            }
            forms
        })
    }

    /// The first word of each form that the processor may have. It is far cheaper than `forms`.
    pub fn first_words(&self, processor: &Processor) -> impl Iterator<Item = u32> + use<> {
        table::rows(self.change_on(processor).map_or(self.rows, |it| it.rows))
            .filter_map(|mut words| u32::from_str_radix(words.nth(3)?.get(..8)?, 16).ok())
    }

    #[inline]
    pub fn forms_on(&self, target: Target) -> impl Iterator<Item = &Form> + Clone {
        self.forms_in(target.release())
            .iter()
            .filter(move |form| form.availability.includes(target))
    }
}

impl Alias {
    pub fn all() -> &'static [Alias] {
        &ALIASES
    }

    pub fn named(name: &str) -> &'static [Alias] {
        INDEX.get(name).map_or(&[], |(_, aliases)| aliases)
    }

    pub fn processors(&self) -> ProcessorSet {
        *self
            .parsed
            .get_or_init(|| ProcessorSet::parse(self.processors).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_read() {
        for mnemonic in Mnemonic::all() {
            assert_eq!(
                mnemonic.forms().len(),
                mnemonic.rows.lines().count(),
                "{}",
                mnemonic.name
            );
            assert!(!mnemonic.processors().is_empty(), "{}", mnemonic.name);
        }
        assert!(
            Alias::all()
                .iter()
                .all(|alias| !alias.processors().is_empty())
        );
    }

    #[test]
    fn every_row_of_an_older_release_is_read() {
        for change in Release::older().flat_map(|it| older::INSTRUCTIONS.of(it)) {
            for words in table::rows(change.rows) {
                assert!(
                    Form::parse(change.key, Effects::default(), words).is_some(),
                    "{}",
                    change.key
                );
            }
        }
    }

    #[test]
    fn an_alias_holds_only_on_its_processors() {
        let meaning =
            |processor| Mnemonic::resolve("s_load_dword", Processor::find(processor).unwrap());
        assert_eq!(meaning("gfx1100").unwrap().name(), "s_load_b32");
        assert_eq!(meaning("gfx942").unwrap().name(), "s_load_dword");
    }

    #[test]
    fn the_representatives_cover_every_form() {
        for form in Mnemonic::all().iter().flat_map(Mnemonic::forms) {
            let mut targets = Target::representatives().iter();
            assert!(
                targets.any(|target| form.availability.includes(*target)),
                "{}",
                form.mnemonic
            );
        }
    }
}
