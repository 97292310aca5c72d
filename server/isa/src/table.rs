//! The layout that the data files share: a heading at the margin, then its indented rows.

/// Each heading with the text of its rows.
pub fn blocks(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut rest = text;
    let all = std::iter::from_fn(move || {
        let (heading, after) = rest.split_once('\n')?;
        let bytes = after.as_bytes();
        let row_ends = memchr::memchr_iter(b'\n', bytes).map(|at| at + 1);
        let end = (std::iter::once(0).chain(row_ends)).find(|&at| bytes.get(at) != Some(&b' '));
        let (rows, next) = after.split_at(end.unwrap_or(after.len()));
        rest = next;
        Some((heading, rows))
    });
    all.filter(|(heading, _)| !heading.starts_with('#'))
}

/// The words of each row.
pub fn rows(text: &'static str) -> impl Iterator<Item = std::str::SplitAsciiWhitespace<'static>> {
    text.lines().map(str::split_ascii_whitespace)
}
