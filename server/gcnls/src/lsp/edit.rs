//! Applies the client's edits to a rope.

use ropey::Rope;
use tower_lsp_server::ls_types::{Position, TextDocumentContentChangeEvent};

pub fn apply(rope: &mut Rope, change: &TextDocumentContentChangeEvent) {
    let Some(range) = change.range else {
        *rope = Rope::from_str(&change.text);
        return;
    };
    let (start, end) = (char_index(rope, range.start), char_index(rope, range.end));
    rope.remove(start.min(end)..start.max(end));
    rope.insert(start.min(end), &change.text);
}

/// A position past the end of its line, or of the text, means that end.
fn char_index(rope: &Rope, position: Position) -> usize {
    let Some(line) = rope.get_line(position.line as usize) else {
        return rope.len_chars();
    };
    let backwards = line.chars_at(line.len_chars()).reversed();
    let ending = backwards.take_while(|it| matches!(it, '\r' | '\n')).count();
    let column = (position.character as usize).min(line.len_utf16_cu() - ending);
    rope.line_to_char(position.line as usize) + line.utf16_cu_to_char(column)
}

#[cfg(test)]
mod tests {
    use tower_lsp_server::ls_types::Range;

    use super::*;

    fn edited(text: &str, start: (u32, u32), end: (u32, u32)) -> String {
        let range = Range::new(Position::new(start.0, start.1), Position::new(end.0, end.1));
        let change = TextDocumentContentChangeEvent {
            range: Some(range),
            range_length: None,
            text: "X".into(),
        };
        let mut rope = Rope::from_str(text);
        apply(&mut rope, &change);
        rope.to_string()
    }

    #[test]
    fn columns_are_utf16() {
        assert_eq!(edited("é😀ab", (0, 3), (0, 4)), "é😀Xb");
        assert_eq!(edited("😀a", (0, 1), (0, 1)), "X😀a");
    }

    #[test]
    fn only_the_protocols_line_ends_count() {
        assert_eq!(edited("a\u{c}b\rc\r\nd", (1, 0), (2, 0)), "a\u{c}b\rXd");
    }

    #[test]
    fn wild_positions_are_clamped() {
        assert_eq!(edited("a\r\nb", (0, 9), (0, 9)), "aX\r\nb");
        assert_eq!(edited("a\nb", (u32::MAX, 0), (1, 0)), "a\nX");
        assert_eq!(edited("", (0, 5), (3, 0)), "X");
    }
}
