//! Every definition of every symbol, with its moment, so that any line can be seen again as it
//! was. A moment is an offset in the source.

mod scope;

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use gcnls_isa::Processor;
use gcnls_syntax::{Line, Name};

use super::builtin;
use super::diagnostic::{Diagnostic, Origin};
use super::resolve::{Resolved, Unresolved};
use super::sections::Place;
use super::term::Term;
use crate::{Example, Rule, Severity};

pub use scope::{Scope, SymbolInfo, SymbolKind};

pub static DUPLICATE_SYMBOL: Rule = Rule {
    code: "duplicate-symbol",
    severity: Severity::Error,
    summary: "A label, or a symbol from `.equiv`, is defined a second time.",
    reason: "Only a symbol from `.set`, `.equ` or `=` can be given a new value. Rename one of the \
        two, or use a numeric label such as `1:`, which can be repeated: `1b` is the last one before \
        a line, and `1f` the next one after it.",
    example: Example {
        target: "gfx942",
        wrong: "loop: s_cbranch_scc1 loop\nloop: s_cbranch_vccz loop",
        right: "1: s_cbranch_scc1 1b\n1: s_cbranch_vccz 1b",
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SymbolId(usize);

#[derive(Debug)]
pub struct Definition {
    pub meaning: Meaning,
    /// It is in force from here on.
    pub moment: usize,
    /// Whether it rules out another definition.
    permanent: bool,
    /// Whether the linker sees it, which matters for a label.
    pub global: bool,
    /// Whether a later definition follows.
    pub replaced: bool,
    /// Of the name, unless the assembler or the options made it.
    pub range: Option<Range<usize>>,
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
}

impl Definition {
    fn new(
        meaning: Meaning,
        moment: usize,
        permanent: bool,
        range: Option<Range<usize>>,
    ) -> Definition {
        Definition {
            meaning,
            moment,
            permanent,
            global: false,
            replaced: false,
            range,
        }
    }
}

impl From<Term> for Meaning {
    fn from(term: Term) -> Meaning {
        match term {
            Term::Constant(value) => Meaning::Constant(value),
            term => Meaning::Formula(Box::new(Formula {
                term,
                value: OnceLock::new(),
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
    global: bool,
}

#[derive(Debug, Default)]
pub struct Table {
    pub processor: Option<&'static Processor>,
    names: HashMap<Box<str>, Symbol>,
    definitions: Vec<Definition>,
    /// The moments at which each numeric label was defined.
    numeric: HashMap<u64, Vec<usize>>,
    /// The moments of text that was not evaluated, and so may have defined anything.
    skips: Vec<usize>,
    /// Whether the whole source has been read.
    closed: bool,
}

impl Table {
    pub fn new(processor: Option<&'static Processor>, defines: &[(String, i64)]) -> Table {
        let mut table = Table {
            processor,
            ..Table::default()
        };
        for (name, value) in builtin::symbols(processor) {
            table.assume(name, value.map_or(Term::Unknown, Term::Constant), 0);
        }
        for name in [builtin::NEXT_FREE_VGPR, builtin::NEXT_FREE_SGPR] {
            table.assume(name, Term::Constant(0), 0);
        }
        for (name, value) in defines {
            table.assume(name, Term::Constant(*value), 0);
        }
        table
    }

    /// Sets a variable that no line of the source sets.
    pub fn assume(&mut self, name: &str, value: Term, moment: usize) {
        let meaning = value.into();
        self.add(name, Definition::new(meaning, moment, false, None));
    }

    pub fn define(
        &mut self,
        name: Name,
        origin: Origin,
        meaning: Meaning,
        permanent: bool,
        moment: usize,
    ) -> Result<SymbolId, Box<Diagnostic>> {
        let is_label = matches!(meaning, Meaning::Label(_));
        let last = self
            .names
            .get(name.text)
            .and_then(|symbol| symbol.definitions.last());
        if let Some(last) = last.and_then(|&id| self.definition(id))
            && (last.permanent || (permanent && !is_label))
        {
            let message = format!("`{}` is already defined", name.text);
            let mut diagnostic = origin.diagnostic(DUPLICATE_SYMBOL.at(name.span, message));
            let first = last
                .range
                .clone()
                .map(|range| (range, "defined here".to_owned()));
            diagnostic.related.extend(first);
            return Err(Box::new(diagnostic));
        }
        let range = Some(origin.range(name.span));
        Ok(self.add(
            name.text,
            Definition::new(meaning, moment, permanent, range),
        ))
    }

    pub fn define_numeric(&mut self, number: u64, place: Place, range: Range<usize>) {
        let moments = self.numeric.entry(number).or_default();
        let name = numeric_name(number, moments.len());
        moments.push(range.start);
        let (meaning, moment) = (Meaning::Label(place), range.start);
        self.add(&name, Definition::new(meaning, moment, true, Some(range)));
    }

    fn add(&mut self, name: &str, definition: Definition) -> SymbolId {
        let id = SymbolId(self.definitions.len());
        self.definitions.push(definition);
        let earlier = &mut self.names.entry(name.into()).or_default().definitions;
        if let Some(last) = earlier
            .last()
            .and_then(|last| self.definitions.get_mut(last.0))
        {
            last.replaced = true;
        }
        earlier.push(id);
        id
    }

    pub fn declare(&mut self, name: &str, global: Option<bool>) {
        let symbol = self.names.entry(name.into()).or_default();
        symbol.declared = true;
        symbol.global = global.unwrap_or(symbol.global);
    }

    pub fn note_skip(&mut self, moment: usize) {
        self.skips.push(moment);
    }

    pub fn has_skips(&self) -> bool {
        !self.skips.is_empty()
    }

    pub fn close(&mut self) {
        self.closed = true;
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
            Some(id) if !self.has_skips() || is_label(id) => Ok(first),
            _ if self.has_skips() => Err(Unresolved::Unknown),
            _ if self.closed => Ok(None),
            _ => Err(Unresolved::NotYet),
        }
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.names.get(name).is_some_and(|symbol| symbol.declared)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names
            .keys()
            .map(|name| &**name)
            .filter(|name| numeric_label_of(name).is_none())
    }

    /// The symbols as the statement on `line` sees them.
    pub fn scope(&self, line: &Line, here: Option<Place>) -> Scope<'_> {
        let after_labels = line
            .labels
            .last()
            .map_or(0, |label| label.name.span.end as usize);
        Scope {
            table: self,
            moment: line.start + after_labels,
            here: here.unwrap_or_default(),
        }
    }
}

/// The name of one occurrence of a numeric label. No symbol in a source can have a line break.
fn numeric_name(number: u64, occurrence: usize) -> String {
    format!("{number}\n{occurrence}")
}

pub fn numeric_label_of(name: &str) -> Option<&str> {
    name.split_once('\n').map(|(number, _)| number)
}
