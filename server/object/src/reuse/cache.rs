//! What one assembly hands on to the next, and the lines that are found again by their text.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::fast::RandomState;
use gcnls_encode::find_mnemonic;
use gcnls_expand::symbols::Scope;
use gcnls_isa::Target;
use gcnls_syntax::{Scanner, Span};
use indexmap::IndexMap;
use indexmap::map::Entry;
use smallvec::SmallVec;

use super::assignments::Assignments;
use super::clean::{Clean, Encoded, number_for};
use super::shared::SharedInsts;
use crate::metadata::CheckedBlock;
use crate::workers::Workers;

/// For each target. Past this, lines hardly repeat, and keeping them would double the memory.
const MAX_LINES: usize = 1 << 18;
/// Half-typed lines can hide most of a program for a while, so nothing is dropped at once.
const KEPT_ROUNDS: u32 = 16;

#[derive(Default)]
pub struct Cache {
    by_target: Vec<(Target, Lines)>,
    pub(crate) assignments: Assignments,
    pub(crate) metadata: Option<Arc<CheckedBlock>>,
    /// How many instructions and visits the last whole reading had.
    pub(crate) counts: (usize, usize),
    round: u32,
    /// Whether the lines of even a large main text are kept, for similar texts, and not assembled ahead.
    pub keeps_main_text: bool,
    /// If the programs of successive versions of a large text are held at the same time.
    pub shared: Option<SharedInsts>,
    /// A reading stops after so many lines.
    pub(crate) max_visits: Option<usize>,
    /// They assemble the lines of a large text ahead of time.
    pub workers: Option<Arc<dyn Workers>>,
    pub(crate) thresholds: Thresholds,
    /// Once this is set, the assembly stops soon, and its program means nothing.
    pub cancelled: Arc<AtomicBool>,
}

/// When each way of reuse starts. Tests lower them, or turn all of it off.
#[derive(Clone, Copy)]
pub(crate) struct Thresholds {
    pub is_enabled: bool,
    /// For a smaller main text, workers would hardly be awake before the end.
    pub main_text_bytes: usize,
}

impl Default for Thresholds {
    fn default() -> Thresholds {
        Thresholds {
            is_enabled: true,
            main_text_bytes: 32 << 10,
        }
    }
}

#[derive(Default)]
struct Lines {
    /// By the text up to the comment. In the order of the text, which keeps a reading in the
    /// processor's cache.
    shapes: IndexMap<Box<str>, Shape, RandomState>,
    /// For a text that has been seen with several sets of values.
    variants: IndexMap<(u64, Values), Variant, RandomState>,
    next_id: u64,
}

type Values = SmallVec<[i64; 2]>;

struct Shape {
    id: u64,
    tokens: u16,
    names: SmallVec<[Span; 2]>,
    values: Values,
    first: Variant,
}

struct Variant {
    encoded: Encoded,
    used_in: u32,
}

impl Cache {
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Drops what the last few assemblies did not use.
    pub fn prune(&mut self) {
        if let Some(shared) = &mut self.shared {
            shared.prune();
        }
        self.round += 1;
        if !self.round.is_multiple_of(KEPT_ROUNDS) {
            return;
        }
        let is_fresh = |used_in: u32| used_in + KEPT_ROUNDS >= self.round;
        for (_, lines) in &mut self.by_target {
            lines.shapes.retain(|_, it| is_fresh(it.first.used_in));
            lines.variants.retain(|_, it| is_fresh(it.used_in));
        }
        self.by_target.retain(|(_, it)| !it.shapes.is_empty());
        self.assignments = Assignments::default();
    }

    fn lines(&mut self, target: Target) -> &mut Lines {
        let index = self.by_target.iter().position(|it| it.0 == target);
        let index = index.unwrap_or_else(|| {
            self.by_target.push((target, Lines::default()));
            self.by_target.len() - 1
        });
        &mut self.by_target[index].1
    }

    /// Assembles it unless it is known. It comes with the number of its tokens.
    pub(super) fn instruction(
        &mut self,
        code: &str,
        target: Target,
        scope: &Scope,
    ) -> Option<(Encoded, usize)> {
        if let Some(found) = self.find(code, target, scope) {
            return Some(found);
        }
        // Calls and assignments are not worth lexing twice.
        find_mnemonic(code.split_ascii_whitespace().next()?, target).0?;
        let mut scanner = Scanner::new(code);
        let line = scanner.peek()?;
        let clean = Clean::read(&mut scanner, &line, target, |name| scope.value(name))?;
        let (encoded, tokens) = (clean.encoded.clone(), scanner.tokens_read());
        self.keep(code, target, tokens, clean);
        Some((encoded, tokens))
    }

    fn find(&mut self, code: &str, target: Target, scope: &Scope) -> Option<(Encoded, usize)> {
        let round = self.round;
        let lines = self.lines(target);
        let shape = lines.shapes.get_mut(code)?;
        shape.first.used_in = round;
        let mut values = Values::new();
        for name in &shape.names {
            values.push(number_for(scope.value(name.of(code)))?);
        }
        let variant = match values.iter().eq(&shape.values) {
            true => &mut shape.first,
            false => lines.variants.get_mut(&(shape.id, values))?,
        };
        variant.used_in = round;
        Some((variant.encoded.clone(), shape.tokens.into()))
    }

    fn keep(&mut self, code: &str, target: Target, tokens: usize, clean: Clean) -> Option<()> {
        let (names, values) = clean.names.into_iter().unzip();
        let variant = Variant {
            encoded: clean.encoded,
            used_in: self.round,
        };
        let lines = Some(self.lines(target))
            .filter(|it| it.shapes.len() + it.variants.len() < MAX_LINES)?;
        match lines.shapes.entry(code.into()) {
            Entry::Occupied(shape) => {
                drop(lines.variants.insert((shape.get().id, values), variant))
            }
            Entry::Vacant(place) => {
                lines.next_id += 1;
                let (id, tokens) = (lines.next_id, tokens.try_into().ok()?);
                place.insert(Shape {
                    id,
                    tokens,
                    names,
                    values,
                    first: variant,
                });
            }
        }
        Some(())
    }
}
