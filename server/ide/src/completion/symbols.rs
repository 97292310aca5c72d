//! Completion of labels and symbols.

use gcnls_object::{Inspection, SymbolKind};

use super::{Item, ItemKind};
use crate::cursor::is_name_character;
use crate::rank::{Fit, fit, resembles};

/// The most symbols in one list. Typing brings others.
const MAX_SYMBOLS: usize = 64;
/// How far from the cursor labels are looked for in the text.
const MAX_LINES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Labels,
    Numbers,
    Any,
}

/// The symbols that match `typed`, the best fit first and then the nearest.
pub fn named(inspection: &Inspection, typed: &str, wanted: Wanted) -> Vec<Item> {
    let here = inspection
        .written(inspection.offset..inspection.offset)
        .start;
    // One letter is within most names, and in an operand it is most likely the start of a register.
    let answering = inspection.symbols.symbols(|name| match typed.as_bytes() {
        [letter] if wanted == Wanted::Any => {
            (name.bytes().next()).is_some_and(|it| it.eq_ignore_ascii_case(letter))
        }
        _ => resembles(typed, name),
    });
    let fitting = answering.filter_map(|symbol| {
        let is_wanted = match symbol.kind {
            SymbolKind::Variable(_) => wanted != Wanted::Labels,
            _ => wanted != Wanted::Numbers,
        };
        // The assembler's own symbols would crowd out the user's.
        let is_built_in = symbol.definition.is_none()
            && (symbol.name.starts_with('.') || symbol.name.starts_with("UC_VERSION_"));
        let is_hidden = is_built_in && (typed.is_empty() || !symbol.name.starts_with(typed));
        if !is_wanted || is_hidden || !symbol.name.chars().all(is_name_character) {
            return None;
        }
        let fit = fit(typed, symbol.name)?;
        let written = symbol
            .definition
            .map(|(origin, span)| inspection.program().written(origin, span));
        let distance = written.map_or(usize::MAX, |it| it.start.abs_diff(here));
        Some(((fit, distance, symbol.name), symbol.kind))
    });
    let mut fitting: Vec<_> = fitting.collect();
    if fitting.len() > MAX_SYMBOLS {
        fitting.select_nth_unstable_by_key(MAX_SYMBOLS, |(rank, _)| *rank);
        fitting.truncate(MAX_SYMBOLS);
    }
    fitting.sort_unstable_by_key(|(rank, _)| *rank);
    let nearest = fitting.into_iter().map(|((.., name), kind)| {
        let detail = match kind {
            SymbolKind::Variable(Some(value)) => format!("= {value}"),
            SymbolKind::Variable(None) => "a symbol".to_owned(),
            SymbolKind::Label(_) => "a label".to_owned(),
            SymbolKind::External => "defined elsewhere".to_owned(),
        };
        Item::plain(name, ItemKind::Symbol, &detail)
    });
    nearest.collect()
}

/// The labels in the text around the cursor, nearest first. Numeric ones are among them, as `1b`
/// and `1f`, and so are those of a macro that is never called.
pub fn nearby_labels(inspection: &Inspection, typed: &str) -> Vec<Item> {
    let Some((before, after)) = inspection.source.split_at_checked(inspection.offset) else {
        return Vec::new();
    };
    let above = before
        .rsplit('\n')
        .zip(0..MAX_LINES)
        .map(|(line, away)| (away, 'b', line));
    let below = after
        .split('\n')
        .zip(0..MAX_LINES)
        .skip(1)
        .map(|(line, away)| (away, 'f', line));
    let mut lines: Vec<_> = above.chain(below).collect();
    lines.sort_by_key(|(away, ..)| *away);
    let mut items: Vec<Item> = Vec::new();
    for (away, direction, line) in lines {
        let line = line.trim_start_matches([' ', '\t']);
        let Some((name, _)) = line.split_once(':') else {
            continue;
        };
        let is_numeric = name.parse::<u64>().is_ok();
        let label = if is_numeric {
            format!("{name}{direction}")
        } else {
            name.to_owned()
        };
        // What only looks like a label may be in a comment, or a key of the metadata.
        let is_label = is_numeric
            || inspection.symbols.symbol(name).is_some()
            || !inspection.evaluated
                && line.trim_end().ends_with(':')
                && !name.starts_with("amdhsa.")
                && name != ".args";
        let is_name = !name.is_empty() && name.chars().all(is_name_character);
        let is_new = || items.iter().all(|it| it.label != label);
        if is_name && is_label && fit(typed, &label).is_some() && is_new() {
            let side = if direction == 'b' { "up" } else { "down" };
            let detail = match away {
                0 => "this line".to_owned(),
                1 => format!("1 line {side}"),
                _ => format!("{away} lines {side}"),
            };
            items.push(Item::plain(&label, ItemKind::Symbol, &detail));
        }
        if items.len() == MAX_SYMBOLS {
            break;
        }
    }
    items
}

/// The symbols for an expression outside any instruction. A number has nothing to complete.
pub fn in_expression(inspection: &Inspection, typed: &str, wanted: Wanted) -> Vec<Item> {
    if typed.starts_with(|it: char| it.is_ascii_digit()) {
        Vec::new()
    } else {
        named(inspection, typed, wanted)
    }
}

/// Whether a name is close enough to be listed among registers and keywords.
pub fn is_close(typed: &str, item: &Item) -> bool {
    fit(typed, &item.label).is_some_and(|fit| fit < Fit::Scattered)
}
