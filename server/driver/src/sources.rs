//! The texts of one program, which share one space of offsets.

use std::ops::Range;
use std::path::PathBuf;

use bytestring::ByteString;

use crate::text::{Place, Text, Unit};

pub struct SourceText {
    /// The path as the user would write it. Empty for a text that is no file.
    pub path: PathBuf,
    /// The path that is the same for every name of the file.
    pub real: Option<PathBuf>,
    pub start: usize,
    pub text: Text,
    /// Some bytes of an included file were not valid text.
    pub lossy: bool,
}

impl SourceText {
    pub fn unnamed(text: impl Into<ByteString>) -> SourceText {
        SourceText {
            path: PathBuf::new(),
            real: None,
            start: 0,
            text: Text::new(text),
            lossy: false,
        }
    }

    /// A range that starts in this text, counted from its start.
    pub fn local(&self, range: &Range<usize>) -> Range<usize> {
        let local = |offset: usize| {
            let within = offset.saturating_sub(self.start);
            within.min(self.text.as_str().len())
        };
        local(range.start)..local(range.end)
    }

    pub fn places(&self, range: &Range<usize>, unit: Unit) -> (Place, Place) {
        let Range { start, end } = self.local(range);
        (self.text.place(start, unit), self.text.place(end, unit))
    }
}

/// The main text, then each included one.
pub struct Sources {
    texts: Vec<SourceText>,
}

impl Sources {
    pub fn new(main: SourceText, included: impl IntoIterator<Item = SourceText>) -> Sources {
        Sources {
            texts: std::iter::once(main).chain(included).collect(),
        }
    }

    pub fn all(&self) -> &[SourceText] {
        &self.texts
    }

    pub fn main(&self) -> &SourceText {
        &self.texts[0]
    }

    pub fn name_main(&mut self, name: &str) {
        self.texts[0].path = name.into();
    }

    pub fn index_at(&self, offset: usize) -> usize {
        let after = self.texts.partition_point(|it| it.start <= offset);
        after.saturating_sub(1)
    }

    pub fn at(&self, offset: usize) -> &SourceText {
        &self.texts[self.index_at(offset)]
    }
}
