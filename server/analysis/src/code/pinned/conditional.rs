//! The lines that a count would cover if other arms of `.if` or `#if` were taken.
//!
//! The assembled code shows one choice of arms. This walks the text instead, along the shortest way
//! through each condition, and once for each unit and direction that a count can have.

use std::ops::Range;

use foldhash::HashMap;
use gcnls_isa::Target;
use gcnls_object::{PlacedInstruction, Program};

use super::outline::{Body, Kind, Line, Outline, Statement};
use super::reach::Reach;

/// A count passes out of one more level of calls in each round, and llvm-mc allows this many.
const MAX_ROUNDS: usize = 20;
const MNEMONIC_PREFIXES: [&str; 9] = [
    "s_", "v_", "ds_", "buffer_", "tbuffer_", "flat_", "global_", "scratch_", "image_",
];

/// Ranges of source lines, in order.
#[derive(Default)]
pub struct ConditionalSpans {
    closed_to_all: Vec<Range<usize>>,
    closed_to_valus: Vec<Range<usize>>,
}

impl ConditionalSpans {
    pub fn new(program: &Program, target: Target) -> ConditionalSpans {
        if program.is_straight {
            return ConditionalSpans::default();
        }
        let outline = Outline::new(program, target);
        let lines = |measures: &[Measure]| {
            let walks = measures.iter();
            let mut lines: Vec<_> = walks
                .flat_map(|&it| covered_lines(program, &outline, it))
                .collect();
            lines.sort_by_key(|it| it.start);
            lines.dedup_by(|next, kept| {
                let overlaps = next.start < kept.end;
                if overlaps {
                    kept.end = kept.end.max(next.end);
                }
                overlaps
            });
            lines
        };
        ConditionalSpans {
            closed_to_all: lines(&[
                Measure::WordsAhead,
                Measure::WordsBack,
                Measure::InstructionsAhead,
            ]),
            closed_to_valus: lines(&[Measure::ValusBack]),
        }
    }

    /// Whether nothing, or no VALU instruction, can go before the line at an offset.
    pub fn covers(&self, offset: usize, is_valu: bool) -> bool {
        let holds = |lines: &[Range<usize>]| {
            let next = lines.partition_point(|it| it.end <= offset);
            lines.get(next).is_some_and(|it| it.start <= offset)
        };
        holds(&self.closed_to_all) || (is_valu && holds(&self.closed_to_valus))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    WordsAhead,
    WordsBack,
    InstructionsAhead,
    ValusBack,
}

impl Measure {
    fn is_backward(self) -> bool {
        matches!(self, Measure::WordsBack | Measure::ValusBack)
    }

    fn of_reach(self, reach: Reach) -> u32 {
        match self {
            Measure::WordsAhead => reach.words_ahead,
            Measure::WordsBack => reach.words_back,
            Measure::InstructionsAhead => reach.instructions_ahead,
            Measure::ValusBack => reach.valus_back,
        }
    }

    fn of_instructions(self, instructions: &[PlacedInstruction]) -> u32 {
        let size = |it: &PlacedInstruction| match self {
            Measure::WordsAhead | Measure::WordsBack => it.bytes().len() as u32 / 4,
            Measure::InstructionsAhead => 1,
            Measure::ValusBack => it.inst.form.format.is_vector_alu().into(),
        };
        instructions.iter().map(size).sum()
    }

    /// The least that a statement which was never assembled adds.
    fn of_mnemonic(self, name: &str) -> u32 {
        match self {
            Measure::ValusBack => name.starts_with("v_").into(),
            _ => (MNEMONIC_PREFIXES.iter().any(|it| name.starts_with(it))).into(),
        }
    }
}

/// What is left of the furthest counts at one place.
#[derive(Clone, Copy, Default, PartialEq)]
struct Remaining {
    /// Of those that have met no condition, for which the assembled code tells all.
    assembled: u32,
    conditional: u32,
}

impl Remaining {
    fn max(self, other: Remaining) -> Remaining {
        Remaining {
            assembled: self.assembled.max(other.assembled),
            conditional: self.conditional.max(other.conditional),
        }
    }

    fn after(self, size: u32) -> Remaining {
        Remaining {
            assembled: self.assembled.saturating_sub(size),
            conditional: self.conditional.saturating_sub(size),
        }
    }

    fn in_condition(self) -> Remaining {
        Remaining {
            assembled: 0,
            conditional: self.assembled.max(self.conditional),
        }
    }
}

/// A condition that a walk is inside.
struct Condition {
    at_entry: Remaining,
    after_arms: Remaining,
    has_else: bool,
}

struct Walk<'a> {
    program: &'a Program,
    measure: Measure,
    /// What is left at the end of each macro and file, by its name.
    overhangs: HashMap<&'a str, Remaining>,
    covered: Vec<Range<usize>>,
}

fn covered_lines(program: &Program, outline: &Outline, measure: Measure) -> Vec<Range<usize>> {
    let mut lines = outline.bodies.iter().flat_map(|it| &it.lines);
    if lines.all(|it| measure.of_reach(it.reach) == 0) {
        return Vec::new();
    }
    let names = outline.bodies.iter().map(|it| it.name);
    let mut walk = Walk {
        program,
        measure,
        overhangs: names.map(|it| (it, Remaining::default())).collect(),
        covered: Vec::new(),
    };
    for _ in 0..MAX_ROUNDS {
        walk.covered.clear();
        let mut has_grown = false;
        for body in &outline.bodies {
            let at_end = walk.through(body);
            let overhang = walk.overhangs.entry(body.name).or_default();
            has_grown |= overhang.max(at_end) != *overhang;
            *overhang = overhang.max(at_end);
        }
        if !has_grown {
            break;
        }
    }
    walk.covered
}

impl Walk<'_> {
    /// Gives what is left on the way out.
    fn through(&mut self, body: &Body) -> Remaining {
        let is_backward = self.measure.is_backward();
        let mut remaining = Remaining::default();
        let (mut conditions, mut repetitions) = (Vec::<Condition>::new(), Vec::new());
        let count = body.lines.len();
        for step in 0..count {
            let index = if is_backward { count - 1 - step } else { step };
            let line = &body.lines[index];
            match (&line.kind, is_backward) {
                (Kind::Statement(statement), _) => {
                    remaining = self.past_statement(line, statement, remaining);
                }
                (Kind::If, false) | (Kind::EndIf, true) => {
                    remaining = remaining.in_condition();
                    conditions.push(Condition {
                        at_entry: remaining,
                        after_arms: Remaining::default(),
                        has_else: false,
                    });
                }
                (Kind::ElseIf | Kind::Else, _) => {
                    if let Some(condition) = conditions.last_mut() {
                        condition.has_else |= matches!(line.kind, Kind::Else);
                        condition.after_arms = condition.after_arms.max(remaining);
                        remaining = condition.at_entry;
                    }
                }
                (Kind::EndIf, false) | (Kind::If, true) => {
                    if let Some(condition) = conditions.pop() {
                        remaining = remaining.max(condition.after_arms).in_condition();
                        if !condition.has_else {
                            remaining = remaining.max(condition.at_entry);
                        }
                    }
                }
                (Kind::Repeat, false) | (Kind::EndRepeat, true) => repetitions.push(index),
                (Kind::EndRepeat, false) | (Kind::Repeat, true) => {
                    // The count goes on into the next round.
                    let entry = repetitions.pop().unwrap_or(index);
                    if remaining.conditional > 0 {
                        let first = &body.lines[entry.min(index)];
                        let last = &body.lines[entry.max(index)];
                        self.covered.push(first.range.start..last.range.end);
                    }
                }
            }
        }
        remaining
    }

    fn past_statement(
        &mut self,
        line: &Line,
        statement: &Statement,
        remaining: Remaining,
    ) -> Remaining {
        let overhang = self.overhangs.get(statement.head).copied();
        let mut started = overhang.unwrap_or_default().max(Remaining {
            assembled: self.measure.of_reach(line.reach),
            conditional: 0,
        });
        if remaining.max(started) == Remaining::default() {
            return remaining;
        }
        if remaining.conditional > 0 {
            self.covered.push(line.range.clone());
        }
        let evaluations = self.program.yields(line.range.clone());
        let sizes = evaluations.map(|it| self.measure.of_instructions(it.instructions));
        let size = match sizes.min() {
            Some(size) => size,
            None => {
                started = started.in_condition();
                match overhang {
                    Some(_) => 0,
                    None => self.measure.of_mnemonic(statement.head),
                }
            }
        };
        remaining.after(size).max(started)
    }
}
