//! The names that a pattern stands for, and the words that go with each.

use rustc_hash::FxHashMap;

/// Parts of names, each with a word or phrase for each column.
#[derive(Default)]
pub struct Table {
    columns: Vec<&'static str>,
    rows: Vec<(&'static str, Vec<&'static str>)>,
}

pub type Tables = FxHashMap<&'static str, Table>;

/// The row that a placeholder took.
#[derive(Clone, Copy)]
pub struct Binding {
    name: &'static str,
    table: &'static Table,
    row: &'static (&'static str, Vec<&'static str>),
}

impl Table {
    pub fn parse(columns: impl Iterator<Item = &'static str>, text: &'static str) -> Table {
        let mut rows = Vec::new();
        for row in text.lines() {
            let mut cells = row.split(';').map(str::trim);
            let keys = cells.next().unwrap_or_default().split(' ');
            let cells: Vec<_> = cells.collect();
            rows.extend(keys.map(|key| (key.trim_start_matches('-'), cells.clone())));
        }
        let columns = columns.collect();
        Table { columns, rows }
    }
}

/// Those of the sorted `names` that the pattern matches.
pub fn matches(
    pattern: &'static str,
    tables: &'static Tables,
    names: &[&'static str],
) -> Vec<(&'static str, Vec<Binding>)> {
    let mut found = Vec::new();
    let mut open = vec![(String::new(), pattern, Vec::new())];
    while let Some((mut glob, rest, bindings)) = open.pop() {
        let (literal, rest) = rest.split_at(rest.find(['{', '(']).unwrap_or(rest.len()));
        glob += literal;
        let start = glob.split('*').next().unwrap_or_default();
        let candidates = names
            .iter()
            .skip(names.partition_point(|name| *name < start));
        let mut candidates = candidates.take_while(|name| name.starts_with(start));
        let Some((group, rest)) = rest.split_once(['}', ')']) else {
            let matching = candidates.filter(|name| is_match(&glob, name));
            found.extend(matching.map(|name| (*name, bindings.clone())));
            continue;
        };
        if candidates.next().is_none() {
            continue;
        }
        if let Some(choices) = group.strip_prefix('(') {
            open.extend(
                choices
                    .split('|')
                    .map(|it| (glob.clone() + it, rest, bindings.clone())),
            );
            continue;
        }
        let group = group.trim_start_matches('{');
        let (name, table) = group.split_once(':').unwrap_or((group, group));
        let Some(table) = tables.get(table) else {
            continue;
        };
        for row in &table.rows {
            let bindings = [&bindings[..], &[Binding { name, table, row }]].concat();
            open.push((glob.clone() + row.0, rest, bindings));
        }
    }
    found
}

fn is_match(glob: &str, name: &str) -> bool {
    let Some((start, glob)) = glob.split_once('*') else {
        return glob == name;
    };
    name.strip_prefix(start).is_some_and(|rest| {
        let mut ends = (0..=rest.len()).filter_map(|at| rest.get(at..));
        ends.any(|end| is_match(glob, end))
    })
}

/// Replaces `{name}` with a row's key, and `{name.column}` with its cell. `other` knows the rest.
pub fn fill(
    text: &str,
    bindings: &[Binding],
    other: &impl Fn(&str) -> Option<String>,
) -> Option<String> {
    let Some((before, rest)) = text.split_once('{') else {
        return Some(text.to_owned());
    };
    let (placeholder, after) = rest.split_once('}')?;
    let (name, column) = placeholder.split_once('.').unwrap_or((placeholder, ""));
    let word = match bindings.iter().find(|binding| binding.name == name) {
        None => other(placeholder)?,
        Some(binding) if column.is_empty() => binding.row.0.to_owned(),
        Some(Binding { table, row, .. }) => {
            let place = table.columns.iter().position(|it| *it == column)?;
            fill(row.1.get(place)?, bindings, other)?
        }
    };
    Some([before, &word, &fill(after, bindings, other)?].concat())
}
