//! Hover and completion within `.amdgpu_metadata` and `.amdgpu_pal_metadata`.

mod outline;
#[cfg(test)]
mod tests;

use std::ops::Range;

use gcnls_object::metadata::schema::{Count, Entry, Need, Section, Shape};

use crate::{Completions, Hover, Item, ItemKind};
use outline::Spot;

const BLOCKS: [(&str, &str, Section); 2] = [
    (".amdgpu_metadata", ".end_amdgpu_metadata", Section::HSA),
    (
        ".amdgpu_pal_metadata",
        ".end_amdgpu_pal_metadata",
        Section::PAL,
    ),
];

/// Hover names the values of an enumeration that has no more than these.
const MAX_LISTED: usize = 8;

/// The cursor, within a block.
pub struct Place<'a> {
    body: &'a str,
    start: usize,
    cursor: usize,
    root: Section,
    /// The directive that ends the block, if it is yet to be written.
    missing_end: Option<&'static str>,
}

/// Each directive that opens or ends a block at the start of a line, with its place.
fn directives(
    source: &str,
    marks: impl Iterator<Item = usize>,
) -> impl Iterator<Item = (usize, &str)> {
    let is_name = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '.');
    marks.filter_map(move |mark| {
        let (before, after) = source.split_at_checked(mark)?;
        let whole = |name: &&str| {
            source
                .get(..mark + SUFFIX.len())
                .is_some_and(|it| it.ends_with(*name))
        };
        let mut names = BLOCKS.iter().flat_map(|(opener, end, _)| [*opener, *end]);
        let name = names.find(whole)?;
        let start = mark + SUFFIX.len() - name.len();
        let earlier = before.get(..start)?.trim_end_matches([' ', '\t']);
        let starts_line = earlier.is_empty() || earlier.ends_with(['\n', '\r']);
        (starts_line && !after.get(SUFFIX.len()..)?.starts_with(is_name)).then_some((start, name))
    })
}

const SUFFIX: &str = "_metadata";

impl<'a> Place<'a> {
    /// Goes by the text, since a block in a macro's body is no statement of the program.
    pub fn at(source: &'a str, offset: usize) -> Option<Place<'a>> {
        let earlier = memchr::memmem::find_iter(source.get(..offset)?.as_bytes(), SUFFIX);
        let (opened, name) = directives(source, earlier).last()?;
        let (_, closer, root) = BLOCKS.into_iter().find(|(opener, ..)| *opener == name)?;
        let start = opened + name.len();
        let later = memchr::memmem::find_iter(source.get(start..)?.as_bytes(), SUFFIX);
        let next = directives(source, later.map(|at| start + at)).next();
        let body = source.get(start..next.map_or(source.len(), |(at, _)| at))?;
        let cursor = offset - start;
        let on_closer = next.is_some_and(|(at, _)| offset >= at);
        if on_closer || !body.get(..cursor)?.contains(['\n', '\r']) {
            return None;
        }
        Some(Place {
            body,
            start,
            cursor,
            root,
            missing_end: next
                .is_none_or(|(_, name)| name != closer)
                .then_some(closer),
        })
    }

    /// The entry of the last key in the path; `Some(None)` at the top level.
    fn parent(&self, spot: &Spot) -> Option<Option<&'static Entry>> {
        spot.path.iter().try_fold(None, |parent, key| {
            self.keys_under(parent)?.find(key).map(Some)
        })
    }

    fn keys_under(&self, parent: Option<&Entry>) -> Option<Section> {
        match parent.map(|entry| entry.shape) {
            None => Some(self.root),
            Some(Shape::Map(section)) => Some(section),
            Some(_) => None,
        }
    }

    fn range(&self, range: Range<usize>) -> Range<usize> {
        self.start + range.start..self.start + range.end
    }

    pub fn hover(&self) -> Option<Hover> {
        let spot = outline::spot(self.body, self.cursor)?;
        let parent = self.parent(&spot)?;
        let word = outline::unquoted(self.body.get(spot.word.clone())?.trim_end());
        let markdown = match self.keys_under(parent) {
            _ if word.is_empty() => return None,
            Some(keys) if !spot.is_value => self.describe(keys.find(word)?),
            _ => {
                let key = parent?;
                match key.shape {
                    Shape::OneOf(values) => {
                        let value = values.find(word)?;
                        format!("`{}: {}`\n\n{}", key.name, value.name, value.about)
                    }
                    _ => self.describe(key),
                }
            }
        };
        Some(Hover::new(markdown, self.range(spot.word)))
    }

    fn describe(&self, entry: &Entry) -> String {
        let name = match entry.name {
            "*" => "Holds".to_owned(),
            name => format!("`{name}`:"),
        };
        let need = match entry.need {
            Need::Required => ", required",
            Need::Optional => ", optional",
            Need::Unchecked => ", which the assembler does not check",
        };
        let mut text = format!("{name} {}{need}\n\n{}", entry.takes(), entry.about);
        if let Shape::OneOf(values) = entry.shape {
            let all = values.entries();
            let names = all
                .iter()
                .take(MAX_LISTED)
                .map(|it| format!("`{}`", it.name));
            text += &format!("\n\nOne of {}", names.collect::<Vec<_>>().join(", "));
            text += &match all.len().saturating_sub(MAX_LISTED) {
                0 => ".".to_owned(),
                more => format!(" and {more} more."),
            };
        }
        text
    }

    pub fn complete(&self) -> Option<Completions> {
        let spot = outline::spot(self.body, self.cursor)?;
        let typed = self.body.get(spot.word.start..self.cursor)?;
        let after_colon = self.body.get(..spot.word.start)?.ends_with(':');
        let parent = self.parent(&spot);
        let keys = parent.and_then(|parent| self.keys_under(parent));
        let mut items: Vec<_> = match (keys, parent.flatten()) {
            // The list would open on `:`, and take the Enter that follows it.
            _ if after_colon => return None,
            (Some(keys), parent) if !spot.is_value => {
                let needs_dash = parent.is_some_and(|it| it.count != Count::One) && !spot.in_list;
                let entries = keys.entries().iter();
                entries
                    .filter(|it| it.name != "*" && !spot.siblings.contains(&it.name))
                    .map(|it| key_item(it, spot.has_colon, needs_dash))
                    .collect()
            }
            (_, Some(key)) => {
                let values = key.shape.choices().map_or(&[][..], Section::entries);
                let item = |it: &Entry| Item::plain(it.name, ItemKind::Value, it.about);
                values.iter().map(item).collect()
            }
            _ => Vec::new(),
        };
        if let Some(end) = self.missing_end.filter(|_| !spot.is_value) {
            items.push(Item::plain(end, ItemKind::Directive, "ends the block"));
        }
        // Quotes are left as they are.
        let word = self.body.get(spot.word.clone())?;
        let opened = usize::from(typed.starts_with(['"', '\'']));
        let end = spot.word.start + word.trim_end_matches(['"', '\'']).len();
        let typed = typed.get(opened..)?;
        items.retain(|item| crate::rank::resembles(typed, &item.label));
        if items.is_empty() {
            return None;
        }
        Some(Completions {
            range: self.range(spot.word.start + opened..end.max(self.cursor)),
            items,
            is_partial: true,
        })
    }
}

fn key_item(entry: &Entry, has_colon: bool, needs_dash: bool) -> Item {
    let takes = entry.takes().replace('`', "");
    let detail = match entry.need {
        Need::Required => format!("{takes}, required"),
        _ => takes,
    };
    let colon = match entry.shape {
        _ if has_colon => "",
        Shape::Map(_) => ":",
        _ => ": ",
    };
    let dash = if needs_dash { "- " } else { "" };
    Item {
        text: format!("{dash}{}{colon}", entry.name),
        ..Item::plain(entry.name, ItemKind::Modifier, &detail)
    }
}
