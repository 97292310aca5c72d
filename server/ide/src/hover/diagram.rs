//! Draws an instruction's fields: each word as a strip of bits, with a table below it.

use super::fields::{BitField, LITERAL, RESERVED};

/// Two columns for each bit, and the last bar.
const WIDTH: usize = 65;

/// `source` says what fills a field, if anything does, and `is_open` whether its value is unknown.
pub fn draw(
    words: &[u32],
    fields: &[BitField],
    source: impl Fn(&BitField) -> String,
    is_open: impl Fn(&BitField) -> bool,
) -> String {
    let mut blocks = Vec::new();
    for word in fields.chunk_by(|a, b| a.bits.start / 32 == b.bits.start / 32) {
        let rows: Vec<_> = word
            .iter()
            .rev()
            .map(|it| (it, (!is_open(it)).then(|| it.value(words)), source(it)))
            .collect();
        let is_literal = word.iter().all(|field| field.name == LITERAL);
        let mut lines = if is_literal { Vec::new() } else { strip(&rows) };
        lines.extend(table(&rows));
        blocks.push(lines.join("\n"));
    }
    blocks.join("\n\n")
}

type Row<'a> = (&'a BitField, Option<u32>, String);

fn strip(rows: &[Row]) -> Vec<String> {
    let (mut names, mut digits) = (String::from("│"), String::from("│"));
    for (field, value, _) in rows {
        let width = 2 * field.bits.len() - 1;
        let spellings = [field.name.clone(), abbreviation(&field.name)];
        let name = spellings.into_iter().find(|name| name.len() <= width);
        names += &format!("{:^width$}│", name.unwrap_or_default());
        let bits = (0..field.bits.len())
            .rev()
            .map(|at| value.map_or("?".to_owned(), |it| (it >> at & 1).to_string()));
        digits += &(bits.collect::<Vec<_>>().join(" ") + "│");
    }
    vec![names, digits]
}

fn abbreviation(name: &str) -> String {
    match name {
        "encoding" => "enc".to_owned(),
        "omod" => "mod".to_owned(),
        RESERVED => "-".to_owned(),
        _ => name
            .replace('_', "")
            .replace("src", "s")
            .replace("dst", "d"),
    }
}

/// Fields that are zero and that nothing fills share a line, to keep the hover low.
fn table(rows: &[Row]) -> Vec<String> {
    let (idle, used): (Vec<_>, Vec<_>) = rows
        .iter()
        .partition(|(_, value, source)| *value == Some(0) && source.is_empty());
    let longest = used.iter().map(|(field, ..)| field.name.len()).max();
    let width = longest.unwrap_or(0).max(9);
    let number = |field: &BitField, value: Option<u32>| match (field.bits.len(), value) {
        (_, None) => "?".to_owned(),
        (32, Some(value)) => format!("{value:#010x}"),
        (11.., Some(value @ 10..)) => format!("{value:#x}"),
        (_, Some(value)) => value.to_string(),
    };
    let digits = used
        .iter()
        .map(|(field, value, _)| number(field, *value).len());
    let digits = digits.max().unwrap_or(0).max(3);
    let mut lines = Vec::new();
    for (field, value, source) in used {
        let (name, place, value) = (&field.name, field.place(), number(field, *value));
        let line = format!(" {name:width$} {place:>7} = {value:digits$}  {source}");
        lines.push(line.trim_end().to_owned());
    }
    let mut zeros: Vec<String> = Vec::new();
    for (field, ..) in idle.iter().filter(|(field, ..)| field.name != RESERVED) {
        let entry = format!("{} {}", field.name, field.place());
        match zeros.last_mut() {
            Some(line) if line.len() + entry.len() + 3 <= WIDTH => *line += &format!(", {entry}"),
            Some(line) => {
                line.push(',');
                zeros.push(format!("       {entry}"));
            }
            None => zeros.push(format!(" zero: {entry}")),
        }
    }
    lines.extend(zeros);
    lines
}
