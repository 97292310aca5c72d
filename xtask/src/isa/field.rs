//! Which bits of an instruction each bit of an operand's value flips.

use std::collections::BTreeSet;

/// Value bits of a register or constant beyond its nine-bit code. `server/isa` has the same list.
pub const MARKS: [&str; 6] = ["acc", "high", "neg", "abs", "sext", "not-vcc"];
pub const FIRST_MARK: u32 = 9;
pub const VECTOR: u32 = 8;

pub fn mark(name: &str) -> u32 {
    FIRST_MARK + MARKS.iter().take_while(|mark| **mark != name).count() as u32
}

/// Pairs of a value bit and an instruction bit.
#[derive(Default)]
pub struct Field(BTreeSet<(u32, u32)>);

fn bit(bytes: &[u8], at: u32) -> bool {
    bytes
        .get(at as usize / 8)
        .is_some_and(|byte| byte >> (at % 8) & 1 == 1)
}

impl Field {
    /// Records that `value_bit` makes the difference between two encodings. A literal that only
    /// one of them has is not part of the instruction.
    pub fn learn(&mut self, value_bit: u32, clear: &[u8], set: &[u8]) {
        let size = 8 * clear.len().min(set.len()) as u32;
        let flipped = (0..size).filter(|at| bit(clear, *at) != bit(set, *at));
        self.0.extend(flipped.map(|at| (value_bit, at)));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn places(&self, value: u64) -> impl Iterator<Item = u32> {
        let set = self
            .0
            .iter()
            .filter(move |(from, _)| value >> from & 1 == 1);
        set.map(|(_, to)| *to)
    }

    /// The value whose bits make the difference between two encodings.
    pub fn read(&self, zero: &[u8], other: &[u8]) -> u64 {
        let flipped = self
            .0
            .iter()
            .filter(|(_, to)| bit(zero, *to) != bit(other, *to));
        flipped.fold(0, |value, (from, _)| value | 1 << from)
    }

    /// `0+9@32,neg@61`: nine bits from bit 0 go to bit 32, and the neg mark goes to bit 61.
    pub fn text(&self, has_marks: bool) -> String {
        let is_mark = |from: u32| has_marks && from >= FIRST_MARK;
        let mut runs: Vec<(u32, u32, u32)> = Vec::new();
        for &(from, to) in &self.0 {
            let run = runs
                .iter_mut()
                .find(|run| (run.0 + run.2, run.1 + run.2) == (from, to));
            match run {
                Some(run) if !is_mark(from) => run.2 += 1,
                _ => runs.push((from, to, 1)),
            }
        }
        let runs = runs
            .into_iter()
            .map(|(from, to, length)| match is_mark(from) {
                true => format!("{}@{to}", MARKS[(from - FIRST_MARK) as usize]),
                false => format!("{from}+{length}@{to}"),
            });
        runs.collect::<Vec<_>>().join(",")
    }
}

/// The encoding with the given bits flipped. A bit that several fields share is flipped once.
pub fn flip(bytes: &[u8], places: impl Iterator<Item = u32>) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for at in places.collect::<BTreeSet<_>>() {
        if let Some(byte) = bytes.get_mut(at as usize / 8) {
            *byte ^= 1 << (at % 8);
        }
    }
    bytes
}
