//! Listings: the output of a disassembler or a compiler, whose lines carry their machine words.
//!
//! What is not assembly is blanked out byte for byte, so every offset holds in the user's text and
//! the rest of gcnls reads a listing as it reads any source.

mod fit;
mod line;
mod reading;
mod recognise;
mod replay;
mod tables;
mod words;

use std::borrow::Cow;
use std::ops::Range;

use bytestring::ByteString;
use gcnls_isa::Target;

use super::Options;

pub use fit::encode_line;
pub use recognise::is_listing;
pub(super) use replay::Replay;
pub use words::Words;

#[derive(Debug)]
pub struct Listing {
    pub(super) source: ByteString,
    /// The source, with blanks for what is not assembly.
    pub(super) text: ByteString,
    /// As `text`, and without the descriptors, which a disassembler cannot print exactly.
    pub(super) evaluated: ByteString,
    /// Whether it is no input for an assembler. Labels may then repeat, or be missing.
    pub(super) is_dump: bool,
    rows: Vec<Row>,
    /// By the start of their lines.
    marks: Vec<(usize, Mark)>,
    /// Where each function or shader starts.
    parts: Vec<usize>,
    /// With no processor named, the others that fit the words as well as the one that is assumed.
    pub(super) rivals: Vec<Target>,
}

/// A line that carries its words.
#[derive(Debug)]
pub struct Row {
    /// The line up to its comment, without the blanks around it.
    code: Range<usize>,
    pub words: Words,
    /// As printed, or else counted from the words before it.
    address: u64,
    section: usize,
}

/// What a line that was blanked out means for the code.
#[derive(Clone, Debug)]
enum Mark {
    Section(usize),
    /// With its name.
    Function(Range<usize>),
    /// Code is left out here.
    Break,
    /// As many bytes that are no instruction.
    Data(u64),
    /// The last instruction, so many times more.
    Repeat(u64),
}

/// No preprocessor has a part in a dump, whatever its file is named.
pub(super) fn options_for<'a>(listing: Option<&Listing>, options: &'a Options) -> Cow<'a, Options> {
    match listing.is_some_and(|it| it.is_dump) {
        true => Cow::Owned(Options {
            preprocess: None,
            ..options.clone()
        }),
        false => Cow::Borrowed(options),
    }
}

impl Listing {
    pub fn row_at(&self, offset: usize) -> Option<&Row> {
        let after = self.rows.partition_point(|it| it.code.start <= offset);
        let row = self.rows.get(after.checked_sub(1)?)?;
        row.code.contains(&offset).then_some(row)
    }

    pub fn part_at(&self, offset: usize) -> Range<usize> {
        let after = self.parts.partition_point(|&it| it <= offset);
        let start = after.checked_sub(1).map_or(0, |it| self.parts[it]);
        start..self.parts.get(after).copied().unwrap_or(usize::MAX)
    }
}
