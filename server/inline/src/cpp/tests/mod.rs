mod any_input;
mod operands;
mod reach;
mod statements;

use super::{Language, read};
use crate::AsmStatement;

#[track_caller]
fn only(source: &str) -> AsmStatement {
    let mut statements = read(source, Language::Hip);
    assert_eq!(statements.len(), 1, "{source}");
    statements.remove(0)
}

fn templates(source: &str) -> Vec<String> {
    let statements = read(source, Language::Hip).into_iter();
    statements
        .map(|statement| statement.template.text)
        .collect()
}
