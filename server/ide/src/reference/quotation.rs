//! AMD's text within a hover.

/// One line of plain `text`, labelled, such that none of it is taken for markup or a link.
pub fn quotation(architecture: &str, text: &str) -> String {
    format!(
        "**AMD's description ({}):** {}",
        escaped(architecture),
        escaped(text)
    )
}

/// Marks that mean nothing within a line are left alone, as some editors show the backslashes.
fn escaped(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        let is_markup = match character {
            '\\' | '`' | '*' | '_' | '~' | '[' | ']' | '<' | '>' | '&' | '$' | '@' | '|' => true,
            ':' => !rest.starts_with(": "),
            '.' => before.ends_with(['w', 'W']) && rest.len() > 1 && !rest.starts_with(". "),
            _ => false,
        };
        markdown.extend(is_markup.then_some('\\'));
        markdown.push(character);
    }
    markdown
}
