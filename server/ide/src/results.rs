//! What hover and completion give.

use std::ops::Range;

use crate::reference::Named;

#[derive(Debug)]
pub struct Hover {
    pub markdown: String,
    pub range: Range<usize>,
    /// The instruction, if the hover is on its mnemonic.
    pub mnemonic: Option<Named>,
    /// A line of the same file that it names, from 0, and where its number stands in the Markdown.
    pub(crate) cited: Option<(usize, Range<usize>)>,
}

impl Hover {
    pub fn new(markdown: String, range: Range<usize>) -> Hover {
        Hover {
            markdown,
            range,
            mnemonic: None,
            cited: None,
        }
    }

    /// For a hover on an older text: `moved` says where each of its lines is now.
    pub fn move_cited_line(&mut self, moved: impl FnOnce(usize) -> usize) {
        if let Some((line, number)) = self.cited.take() {
            self.markdown
                .replace_range(number, &(moved(line) + 1).to_string());
        }
    }
}

#[derive(Debug, Default)]
pub struct Completions {
    /// The text that an item replaces. It holds the cursor.
    pub range: Range<usize>,
    /// The items, best first.
    pub items: Vec<Item>,
    /// Whether typing on can bring items that are not among these.
    pub is_partial: bool,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub label: String,
    pub kind: ItemKind,
    /// A few words to show beside the label.
    pub detail: String,
    /// The description, in Markdown.
    pub documentation: Option<String>,
    /// What to insert if the editor has no snippets, or the item none.
    pub text: String,
    pub snippet: Option<String>,
    /// What the editor should match the replaced text against, if not the label.
    pub filter: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ItemKind {
    Instruction,
    Macro,
    Directive,
    Register,
    SpecialRegister,
    Modifier,
    /// A name within an operand, such as `HW_REG_MODE`.
    Value,
    Symbol,
    /// Several lines, which are laid out already.
    Snippet,
}

impl Item {
    pub(crate) fn plain(label: &str, kind: ItemKind, detail: &str) -> Item {
        Item {
            label: label.to_owned(),
            kind,
            detail: detail.to_owned(),
            documentation: None,
            text: label.to_owned(),
            snippet: None,
            filter: None,
        }
    }
}
