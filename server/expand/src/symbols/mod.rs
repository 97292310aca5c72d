//! Every definition of every symbol, so that any line can be seen again as it was.
//!
//! The table only grows. Its version counts the definitions and skips so far, so a version is a snapshot.

pub mod builtin;
mod defined;
mod place;
mod resolve;
mod scope;
mod term;
mod undefined;

use std::hash::BuildHasher;
use std::num::NonZeroU64;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;

use foldhash::HashMap;
use foldhash::quality::{FixedState, RandomState};
use gcnls_diagnostics::{Code, Example, Rule, Severity};
use gcnls_encode::Value;
use gcnls_isa::Processor;
use gcnls_syntax::Span;

use crate::PushAmply;
use crate::source::Origin;

pub use place::{Address, Place, Stretch};
pub use resolve::{Base, MAX_DEPTH, Resolved, Unresolved};
pub use scope::{Scope, SymbolInfo, SymbolKind};
pub use term::{INVALID_EXPRESSION, Specifier, Term, binary, unary};
pub use undefined::{UNDEFINED_SYMBOL, how_to_supply};

pub static DUPLICATE_SYMBOL: Rule = Rule {
    code: Code::DuplicateSymbol,
    severity: Severity::Error,
    summary: "A label, a macro, or a symbol from `.equiv`, is defined a second time.",
    reason: "Only a symbol from `.set`, `.equ` or `=` can be given a new value. Rename one of the \
        two, or use a numeric label such as `1:`, which can be repeated: `1b` is the last one before \
        a line, and `1f` the next one after it. Within a macro, `\\@` makes a name \
        differ from call to call, as in `loop\\@:`.",
    example: Example {
        target: "gfx942",
        wrong: "loop: s_cbranch_scc1 loop\nloop: s_cbranch_vccz loop",
        right: "1: s_cbranch_scc1 1b\n1: s_cbranch_vccz 1b",
    },
};

#[derive(Clone, Copy, Debug)]
pub struct Label<'a> {
    pub name: &'a str,
    pub address: Address,
    pub origin: Origin,
    pub span: Span,
    /// `.type` has said so.
    pub is_function: bool,
    pub is_global: bool,
}

/// Of one definition. They are ordered as in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(usize);

#[derive(Debug)]
pub struct Definition {
    pub meaning: Meaning,
    /// The first version of the table that has it.
    pub version: usize,
    /// Whether it rules out another definition.
    pub permanent: bool,
    /// Whether the linker sees it, which matters for a label.
    pub global: bool,
    /// Whether a later definition follows.
    pub replaced: bool,
    /// Of the name, unless the assembler or the options made it.
    pub place: Option<(Origin, Span)>,
}

#[derive(Debug)]
pub enum Meaning {
    Label(Place),
    Constant(i64),
    Formula(Box<Formula>),
}

#[derive(Debug)]
pub struct Formula {
    pub term: Term,
    pub value: OnceLock<Resolved>,
    /// The table's `epoch` in which it was last found to wait for a definition.
    pub waited_in: AtomicUsize,
    /// Why it has no value, before and after the table is closed. A counter that starts from a fault
    /// would otherwise be followed back from each of its steps.
    pub failures: [OnceLock<Unresolved>; 2],
    /// For the same reason, once the table is closed.
    first_undefined: OnceLock<Option<Box<str>>>,
}

impl Definition {
    fn is_forgotten(&self) -> bool {
        let is_unknown =
            matches!(&self.meaning, Meaning::Formula(it) if matches!(it.term, Term::Unknown));
        is_unknown && self.place.is_none()
    }
}

impl From<Term> for Meaning {
    fn from(term: Term) -> Meaning {
        match term {
            Term::Constant(value) => Meaning::Constant(value),
            term => Meaning::Formula(Box::new(Formula {
                term,
                value: OnceLock::new(),
                waited_in: AtomicUsize::new(usize::MAX),
                failures: Default::default(),
                first_undefined: OnceLock::new(),
            })),
        }
    }
}

#[derive(Debug, Default)]
struct Symbol {
    /// In source order.
    definitions: smallvec::SmallVec<[SymbolId; 2]>,
    /// Named by `.globl`, `.extern` or their like, so it may be defined elsewhere.
    declared: bool,
    is_function: bool,
    global: bool,
}

/// A hash of every assignment so far. Where two are equal, in whichever assembly, each name is the
/// same number in both or a number in neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variables(NonZeroU64);

#[derive(Debug, Default)]
pub struct Table {
    pub processor: Option<&'static Processor>,
    names: HashMap<Box<str>, Symbol>,
    definitions: Vec<Definition>,
    /// The versions in which each numeric label was defined.
    numeric: HashMap<u64, Vec<usize>>,
    /// The versions of text that was not evaluated, and so may have defined anything.
    skips: Vec<usize>,
    /// Whether there is text that may or may not be assembled.
    has_undecided: bool,
    /// Rises whenever a name that had no definition may have come to mean something.
    pub epoch: usize,
    pub version: usize,
    /// Whether the whole source has been read.
    pub closed: bool,
    assignments: u64,
}

impl Table {
    pub fn new(processor: Option<&'static Processor>, defines: &[(String, i64)]) -> Table {
        let mut table = Table {
            processor,
            ..Table::default()
        };
        for (name, value) in builtin::symbols(processor) {
            table.assume(name, value.map_or(Term::Unknown, Term::Constant));
        }
        for name in [builtin::NEXT_FREE_VGPR, builtin::NEXT_FREE_SGPR] {
            table.assume(name, Term::Constant(0));
        }
        for (name, value) in defines {
            table.assume(name, Term::Constant(*value));
        }
        table
    }

    /// Sets a variable that no line of the source sets.
    pub fn assume(&mut self, name: &str, value: Term) {
        self.add(name, value.into(), false, None);
    }

    /// Makes it unknown whether a symbol is defined, and what it is.
    pub fn forget(&mut self, name: &str) {
        if !self.last(name).is_some_and(|last| last.permanent) {
            self.assume(name, Term::Unknown);
        }
    }

    fn last(&self, name: &str) -> Option<&Definition> {
        self.definition(*self.names.get(name)?.definitions.last()?)
    }

    /// Fails with the place of the definition that rules this one out, if the source has it.
    pub fn define(
        &mut self,
        name: &str,
        place: (Origin, Span),
        meaning: Meaning,
        permanent: bool,
    ) -> Result<SymbolId, Option<(Origin, Span)>> {
        let is_first_only = permanent && !matches!(meaning, Meaning::Label(_));
        match self.last(name) {
            Some(last) if last.permanent || (is_first_only && !last.is_forgotten()) => {
                Err(last.place)
            }
            _ => Ok(self.add(name, meaning, permanent, Some(place))),
        }
    }

    pub fn define_numeric(&mut self, number: u64, here: Place, place: (Origin, Span)) {
        let versions = self.numeric.entry(number).or_default();
        let name = numeric_name(number, versions.len());
        versions.push(self.version + 1);
        self.add(&name, Meaning::Label(here), true, Some(place));
    }

    fn add(
        &mut self,
        name: &str,
        meaning: Meaning,
        permanent: bool,
        place: Option<(Origin, Span)>,
    ) -> SymbolId {
        let id = SymbolId(self.definitions.len());
        let is_label = matches!(meaning, Meaning::Label(_));
        let number = match meaning {
            Meaning::Constant(number) => Some(number),
            _ => None,
        };
        self.version += 1;
        self.definitions.push_amply(Definition {
            meaning,
            version: self.version,
            permanent,
            global: false,
            replaced: false,
            place,
        });
        let earlier = match self.names.get_mut(name) {
            Some(symbol) => &mut symbol.definitions,
            None => &mut self.names.entry(name.into()).or_default().definitions,
        };
        if let Some(last) = earlier
            .last()
            .and_then(|last| self.definitions.get_mut(last.0))
        {
            last.replaced = true;
        }
        match number {
            Some(it) => {
                self.assignments = FixedState::default().hash_one((self.assignments, name, it))
            }
            None if is_label && earlier.is_empty() => {}
            // A formula is not compared, so it matches no other.
            None => self.assignments = RandomState::default().hash_one(self.assignments),
        }
        self.epoch += usize::from(earlier.is_empty());
        earlier.push(id);
        id
    }

    /// `None` after a skip, when even a label makes a name known.
    pub fn variables(&self) -> Option<Variables> {
        let hash = NonZeroU64::new(self.assignments).filter(|_| self.skips.is_empty());
        hash.map(Variables)
    }

    /// The variables as they are now. One that is not a number may yet become one, so it is unknown.
    pub fn values(&self) -> impl Iterator<Item = (&str, Value)> {
        self.names.iter().filter_map(|(name, symbol)| {
            let value = match self.definition(*symbol.definitions.last()?)?.meaning {
                Meaning::Label(_) => return None,
                _ => self.scope(self.version, None).value(name),
            };
            let number = Some(value).filter(|it| matches!(it, Value::Absolute(_)));
            Some((&**name, number.unwrap_or(Value::Unknown)))
        })
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }

    pub fn declare(&mut self, name: &str, global: Option<bool>) {
        let symbol = self.names.entry(name.into()).or_default();
        symbol.declared = true;
        symbol.global = global.unwrap_or(symbol.global);
    }

    pub fn declare_function(&mut self, name: &str) {
        self.names.entry(name.into()).or_default().is_function = true;
    }

    pub fn labels(&self) -> impl Iterator<Item = Label<'_>> {
        self.names.iter().filter_map(|(name, symbol)| {
            let definition = self.definition(*symbol.definitions.last()?)?;
            let (Meaning::Label(place), Some((origin, span)), None) = (
                &definition.meaning,
                definition.place,
                numeric_label_of(name),
            ) else {
                return None;
            };
            Some(Label {
                name,
                address: place.address(),
                origin,
                span,
                is_function: symbol.is_function,
                is_global: symbol.global,
            })
        })
    }

    /// Notes text that may have defined anything.
    pub fn note_skip(&mut self) {
        self.skips.push(self.version);
        self.epoch += 1;
        self.version += 1;
    }

    pub fn note_undecided(&mut self) {
        self.has_undecided = true;
    }

    /// Whether any text has been passed over.
    pub fn has_skips(&self) -> bool {
        self.has_undecided || !self.skips.is_empty()
    }

    pub fn close(&mut self) {
        self.closed = true;
        self.epoch += 1;
        for symbol in self.names.values().filter(|symbol| symbol.global) {
            if let Some(last) = symbol
                .definitions
                .last()
                .and_then(|id| self.definitions.get_mut(id.0))
            {
                last.global = true;
            }
        }
    }

    pub fn definition(&self, id: SymbolId) -> Option<&Definition> {
        self.definitions.get(id.0)
    }

    /// `None` if the file never defines it.
    pub fn first_definition(&self, name: &str) -> Result<Option<SymbolId>, Unresolved> {
        let first = self
            .names
            .get(name)
            .and_then(|symbol| symbol.definitions.first().copied());
        let is_label = |id| {
            matches!(
                self.definition(id).map(|d| &d.meaning),
                Some(Meaning::Label(_))
            )
        };
        match first {
            Some(id) if self.skips.is_empty() || is_label(id) => Ok(first),
            _ if !self.skips.is_empty() => Err(Unresolved::Unknown),
            _ if self.closed => Ok(None),
            _ => Err(Unresolved::NotYet),
        }
    }

    /// The first definition that the source has.
    pub fn first_written(&self, name: &str) -> Option<(Origin, Span)> {
        let mut all = self.names.get(name)?.definitions.iter();
        all.find_map(|&id| self.definition(id)?.place)
    }

    /// The version of the table before the first definition that the source has.
    pub fn version_before_written(&self, name: &str) -> Option<usize> {
        let all = self.names.get(name)?.definitions.iter();
        let mut definitions = all.filter_map(|&id| self.definition(id));
        Some(definitions.find(|it| it.place.is_some())?.version - 1)
    }

    pub fn label_place(&self, name: &str) -> Option<(Origin, Span)> {
        self.last(name)
            .filter(|it| matches!(it.meaning, Meaning::Label(_)))?
            .place
    }

    pub fn is_predefined(&self, name: &str) -> bool {
        let first = self.names.get(name).and_then(|it| it.definitions.first());
        let first = first.and_then(|&id| self.definition(id));
        first.is_some_and(|it| it.place.is_none() && !it.is_forgotten())
    }

    /// In the order of their versions.
    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    /// Each name with its last definition, in no order.
    pub fn last_definitions(&self) -> impl Iterator<Item = (&str, SymbolId)> {
        let all = self.names.iter();
        all.filter_map(|(name, symbol)| Some((&**name, *symbol.definitions.last()?)))
    }

    /// The symbols that other files can see, or have to define. In no order.
    pub fn linked_names(&self) -> impl Iterator<Item = &str> {
        let is_linked = |it: &Symbol| it.global || (it.declared && it.definitions.is_empty());
        let linked = self.names.iter().filter(move |(_, it)| is_linked(it));
        linked.map(|(name, _)| &**name)
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.names.get(name).is_some_and(|symbol| symbol.declared)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let real = self
            .names
            .iter()
            .filter(|(name, symbol)| self.is_real(name, symbol));
        real.map(|(name, _)| &**name)
    }

    fn is_real(&self, name: &str, symbol: &Symbol) -> bool {
        let is_forgotten =
            |id: &SymbolId| self.definition(*id).is_none_or(Definition::is_forgotten);
        (symbol.declared || !symbol.definitions.iter().all(is_forgotten))
            && numeric_label_of(name).is_none()
    }

    pub fn scope(&self, version: usize, here: Option<Place>) -> Scope<'_> {
        Scope {
            table: self,
            version,
            here: here.unwrap_or_default(),
        }
    }
}

/// The name of one occurrence of a numeric label. No symbol in a source can have a line break.
fn numeric_name(number: u64, occurrence: usize) -> String {
    format!("{number}\n{occurrence}")
}

pub fn numeric_label_of(name: &str) -> Option<&str> {
    let may_be = name.starts_with(|it: char| it.is_ascii_digit());
    may_be
        .then(|| name.split_once('\n'))?
        .map(|(number, _)| number)
}
