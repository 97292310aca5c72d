//! An instruction's bits, and the names of its fields.

use std::ops::Range;

use gcnls_isa::{Field, Form, Layout, Processor};

/// Five words of instruction and two of literal, and one more so that any field is within a pair.
const WORDS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bits(pub [u32; WORDS]);

impl Bits {
    /// The words that the bytes start with; those that are missing are zero.
    pub fn read(bytes: &[u8]) -> Bits {
        let words = bytes.as_chunks().0.iter();
        words.map(|word| u32::from_le_bytes(*word)).collect()
    }

    pub fn base(form: &Form) -> Bits {
        form.base.as_slice().iter().copied().collect()
    }

    pub fn range(bits: Range<u32>) -> Bits {
        let below = |bit: u32, word: u32| (1u64 << bit.saturating_sub(32 * word).min(32)) - 1;
        let words = (0..).map(|word| (below(bits.end, word) & !below(bits.start, word)) as u32);
        words.collect()
    }

    /// The places of the bits of a field's value that are below `limit`.
    pub fn of_field(field: &Field, limit: u8) -> Bits {
        field.runs().iter().fold(Bits::default(), |all, run| {
            let length = run.length.min(limit.saturating_sub(run.from));
            all | Bits::range(run.to.into()..u32::from(run.to) + u32::from(length))
        })
    }

    /// At least 32 bits from this one up, and 64 from the start of a word.
    pub fn from(&self, bit: usize) -> u64 {
        let word = |at: usize| u64::from(self.0.get(at).copied().unwrap_or(0));
        (word(bit / 32) | word(bit / 32 + 1) << 32) >> (bit % 32)
    }

    /// The inverse of `Field::place`.
    pub fn value(&self, field: &Field) -> u64 {
        field.runs().iter().fold(0, |value, run| {
            let mask = u64::MAX >> (64 - run.length.max(1));
            value | (self.from(run.to.into()) & mask) << run.from
        })
    }

    pub fn is_empty(self) -> bool {
        self == Bits::default()
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn places(self) -> impl Iterator<Item = u32> {
        (0..32 * WORDS as u32).filter(move |bit| self.from(*bit as usize) & 1 == 1)
    }
}

impl FromIterator<u32> for Bits {
    fn from_iter<I: IntoIterator<Item = u32>>(words: I) -> Bits {
        let mut bits = Bits::default();
        for (place, word) in bits.0.iter_mut().zip(words) {
            *place = word;
        }
        bits
    }
}

macro_rules! by_word {
    ($operation:ident, $method:ident) => {
        impl std::ops::$operation for Bits {
            type Output = Bits;

            fn $method(self, other: Bits) -> Bits {
                Bits(std::array::from_fn(|at| self.0[at].$method(other.0[at])))
            }
        }
    };
}
by_word!(BitAnd, bitand);
by_word!(BitOr, bitor);
by_word!(BitXor, bitxor);

impl std::ops::Not for Bits {
    type Output = Bits;

    fn not(self) -> Bits {
        Bits(self.0.map(|word| !word))
    }
}

/// The fields that a form's format has. Where two overlap, the later one holds.
pub fn layout_fields(form: &Form, processor: &Processor) -> Vec<(&'static str, Range<u32>)> {
    let layouts = Layout::of(form, processor).into_iter();
    let fields = layouts.flat_map(|(start, layout)| {
        let own = layout.fields(processor);
        own.map(move |(name, bits)| (name, start + bits.start..start + bits.end))
    });
    fields.collect()
}

/// The fields in which two encodings of a form differ, each once, such as `src2` or `bit 13`.
pub fn field_names(form: &Form, processor: &Processor, one: &[u8], other: &[u8]) -> Vec<String> {
    let fields = fields_at(form, processor, Bits::read(one) ^ Bits::read(other));
    fields.into_iter().map(|(name, _)| name).collect()
}

/// The fields that hold these bits, each with the run of bits in which it does.
pub fn fields_at(form: &Form, processor: &Processor, bits: Bits) -> Vec<(String, Range<u32>)> {
    let mut known = layout_fields(form, processor);
    for slot in form.slots.iter().rev() {
        let runs = slot.field.runs().iter();
        known.extend(runs.map(|run| (slot.name, run.to.into()..u32::from(run.to + run.length))));
    }
    let end = 8 * form.size() as u32;
    known.push(("the literal", end..end + 64));
    let mut found: Vec<(String, Range<u32>)> = Vec::new();
    for bit in bits.places() {
        let field = known.iter().rfind(|(_, bits)| bits.contains(&bit));
        let field = field.map_or_else(
            || (format!("bit {bit}"), bit..bit + 1),
            |(name, bits)| ((*name).to_owned(), bits.clone()),
        );
        if found.iter().all(|(name, _)| *name != field.0) {
            found.push(field);
        }
    }
    found
}
