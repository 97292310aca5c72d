//! A program expanded as text through every arm of every condition, with the macros that nothing
//! calls as well. No value is worked out, so what it shows of a name holds for every build.

mod calls;
mod expander;
mod macros;
mod operands;
pub(super) mod pattern;
mod statement;
mod traced;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use bytestring::ByteString;
use gcnls_object::{Includes, SourceFile};

use super::index::Space;
pub(super) use macros::is_built_in;

pub struct Expansion {
    /// The main text, then all that any arm includes, in one space of offsets.
    pub files: Vec<SourceFile>,
    /// Why part of the program is missing, if any is.
    pub gap: Option<String>,
    /// Each thing that has the name that was asked for, with the offsets at which it is typed and
    /// whether it is defined there.
    pub mentions: BTreeMap<Space, BTreeMap<usize, bool>>,
    /// The names and statements, in the order of reading.
    pub(super) items: Vec<Item>,
}

/// A name in an expanded statement, or the rest of that statement.
pub(super) struct Item {
    pub kind: Kind,
    /// A [`pattern`].
    pub text: Rc<str>,
    /// Where the statement is typed.
    pub at: u32,
    pub is_in_uncalled_macro: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Symbol(Usage),
    Macro(Usage),
    /// What has to stay as it is for the statement to keep its meaning.
    Fixed,
    /// The answer of `.ifc` or `.ifeqs`, or both its texts if that cannot be told.
    Comparison,
    /// The reason why a call or a definition is not valid.
    Fault,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Read,
    /// Tested by a condition.
    Test,
    Define,
    /// Exported to the linker.
    Export,
    /// The name may be the assembler's own word as well.
    Ambiguous,
}

impl Expansion {
    /// `name` is the one whose mentions are wanted. It and `new` are told apart from the assembler's
    /// own words, such as modifiers; any other word counts as a symbol.
    pub fn new(main: ByteString, includes: &dyn Includes, name: &str, new: &str) -> Expansion {
        let main = SourceFile {
            path: includes.main_path().map(PathBuf::from).unwrap_or_default(),
            start: 0,
            text: main,
        };
        expander::TextExpander::new(main, includes, [name, new]).expand()
    }

    /// The index of the file that holds an offset, and the offset within it.
    pub fn locate(&self, offset: usize) -> (usize, usize) {
        let after = self.files.partition_point(|it| it.start <= offset);
        let index = after.saturating_sub(1);
        (index, offset - self.files[index].start)
    }

    /// A name's usages, in the order of reading.
    pub(super) fn usages(&self, space: Space, name: &str) -> impl Iterator<Item = (Usage, &Item)> {
        self.items.iter().filter_map(move |item| {
            let (own, usage) = item.kind.name()?;
            (own == space && *item.text == *name).then_some((usage, item))
        })
    }

    /// A place, for messages: `line 3 of gemm.s`.
    pub(super) fn line_of(&self, offset: u32) -> String {
        let (index, offset) = self.locate(offset as usize);
        let file = &self.files[index];
        let starts = gcnls_syntax::line_starts(&file.text);
        let line = starts.take_while(|&start| start <= offset).count();
        match file.path.file_name() {
            Some(name) => format!("line {line} of {}", name.to_string_lossy()),
            None => format!("line {line}"),
        }
    }
}

impl Kind {
    /// `None` for what is no name.
    pub fn name(self) -> Option<(Space, Usage)> {
        match self {
            Kind::Symbol(usage) => Some((Space::Symbol, usage)),
            Kind::Macro(usage) => Some((Space::Macro, usage)),
            Kind::Fixed | Kind::Comparison | Kind::Fault => None,
        }
    }
}
