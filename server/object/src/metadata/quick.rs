//! A short cut through the YAML scanner, for blocks as compilers and generators write them: indented
//! maps and lists, brackets that close on their line, and plain words.
//!
//! It gives up at the first surprise. A property test holds it to the scanner's trees.

use super::collect::Collected;
use super::value::{Content, Node, Pair, Scalar, Tag};

const MAX_DEPTH: usize = 16;
/// The scanner looks only so far for a key's colon.
const MAX_KEY_BYTES: usize = 256;
/// Each new key is compared with those before it.
const MAX_KEYS: usize = 64;

pub fn document(source: &Collected) -> Option<Node> {
    let mut reader = Reader {
        source,
        at: 0,
        line_start: 0,
    };
    reader.skip_empty_lines();
    if reader.column() == 0 && reader.eat("---") {
        reader.end_line()?;
    }
    let root = reader.block(0)?;
    reader.is_over().then_some(root)
}

struct Reader<'a> {
    source: &'a Collected,
    at: usize,
    line_start: usize,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b' ' | b'-' | b'*' | b'$')
}

impl Reader<'_> {
    fn rest(&self) -> &str {
        self.source.text.get(self.at..).unwrap_or_default()
    }

    fn column(&self) -> usize {
        self.at - self.line_start
    }

    fn is_over(&self) -> bool {
        let rest = self.rest();
        rest.is_empty() || (self.column() == 0 && rest.trim_end_matches([' ', '\t', '\n']) == "...")
    }

    /// Takes a sign, and the spaces after it.
    fn eat(&mut self, sign: &str) -> bool {
        let Some(after) = self.rest().strip_prefix(sign) else {
            return false;
        };
        self.at += sign.len() + after.bytes().take_while(|it| *it == b' ').count();
        true
    }

    fn skip_empty_lines(&mut self) {
        self.eat("");
        while self.rest().starts_with('\n') {
            self.line_start = self.at + 1;
            self.eat("\n");
        }
    }

    fn end_line(&mut self) -> Option<()> {
        (self.rest().starts_with('\n')).then(|| self.skip_empty_lines())
    }

    fn block(&mut self, depth: usize) -> Option<Node> {
        if depth > MAX_DEPTH {
            return None;
        }
        let (span, column) = (self.source.word(self.at), self.column());
        let content = match self.rest().starts_with("- ") {
            true => self.block_list(column, depth)?,
            false => self.block_map(column, depth)?,
        };
        Some(Node { span, content })
    }

    fn block_list(&mut self, column: usize, depth: usize) -> Option<Content> {
        let mut items = Vec::new();
        while self.column() == column && self.eat("- ") {
            let after_word = self.rest().bytes().find(|it| !is_in_word(*it));
            items.push(match after_word {
                Some(b':') => self.block(depth + 1)?,
                _ => self.rest_of_line(depth)?,
            });
        }
        Some(Content::List(items))
    }

    fn block_map(&mut self, column: usize, depth: usize) -> Option<Content> {
        let mut pairs = Vec::new();
        while self.column() == column && !self.is_over() {
            self.add_pair(&mut pairs, |reader| {
                if reader.end_line().is_none() {
                    return reader.rest_of_line(depth);
                }
                if reader.column() > column {
                    return reader.block(depth + 1);
                }
                // Where the dashes stand under the key, the scanner starts a list at its first item.
                let item = reader
                    .rest()
                    .strip_prefix("- ")
                    .filter(|_| reader.column() == column)?;
                let span = reader
                    .source
                    .word(reader.source.text.len() - item.trim_start_matches(' ').len());
                Some(Node {
                    span,
                    ..reader.block(depth + 1)?
                })
            })?;
        }
        (!pairs.is_empty()).then_some(Content::Map(pairs))
    }

    fn add_pair(
        &mut self,
        pairs: &mut Vec<Pair>,
        value: impl FnOnce(&mut Self) -> Option<Node>,
    ) -> Option<()> {
        let start = self.at;
        let key = self.word()?;
        let has_colon = matches!(self.rest().as_bytes(), [b':', b' ' | b'\n', ..]);
        let is_new = pairs.len() < MAX_KEYS && pairs.iter().all(|it| it.key != key);
        if !has_colon || !is_new || self.at - start > MAX_KEY_BYTES {
            return None;
        }
        self.eat(":");
        pairs.push(Pair {
            span: self.source.span(start..start + key.len()),
            key,
            value: value(self)?,
        });
        Some(())
    }

    fn rest_of_line(&mut self, depth: usize) -> Option<Node> {
        let node = self.flow(depth + 1)?;
        self.end_line().map(|()| node)
    }

    fn flow(&mut self, depth: usize) -> Option<Node> {
        if depth > MAX_DEPTH {
            return None;
        }
        let start = self.at;
        let (content, length) = if self.eat("[") {
            let mut items = Vec::new();
            self.items("]", |it| it.flow(depth + 1).map(|item| items.push(item)))?;
            (Content::List(items), 1)
        } else if self.eat("{") {
            let mut pairs = Vec::new();
            self.items("}", |it| it.add_pair(&mut pairs, |it| it.flow(depth + 1)))?;
            (Content::Map(pairs), 1)
        } else {
            let (text, length) = self.scalar()?;
            let tag = Tag::None;
            (Content::Scalar(Scalar { text, tag }), length)
        };
        let span = self.source.span(start..start + length);
        Some(Node { span, content })
    }

    fn items(&mut self, closer: &str, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if self.eat(closer) {
            return Some(());
        }
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        self.eat(closer).then_some(())
    }

    /// With its length as written.
    fn scalar(&mut self) -> Option<(String, usize)> {
        if !self.rest().starts_with('\'') {
            let word = self.word()?;
            let length = word.len();
            return Some((word, length));
        }
        self.at += 1;
        let length = self.rest().bytes().position(|it| !is_in_word(it))?;
        let text = self.rest().get(..length)?.to_owned();
        self.at += length;
        self.eat("'").then_some((text, length + 2))
    }

    /// It may hold spaces. Those after it are passed over.
    fn word(&mut self) -> Option<String> {
        let rest = self.rest();
        let length = rest.bytes().position(|it| !is_in_word(it))?;
        let word = rest.get(..length)?.trim_ascii_end();
        if word.is_empty() || word.starts_with(['-', '*']) || word.starts_with("...") {
            return None;
        }
        let word = word.to_owned();
        self.at += length;
        Some(word)
    }
}

#[cfg(test)]
mod tests {
    use gcnls_syntax::Span;

    use super::super::tokens::Tokens;
    use super::{Collected, document};

    const BLOCK: &str = "---\namdhsa.kernels:\n  - .args:\n      - .offset:  0\n        .type_name: 'float*'\n      \
        - { .name: p in , .size : 8 }\n    .language: OpenCL C\n    .sizes: [256, [1], {}]\n\n\
        amdhsa.target: amdgcn-amd-amdhsa--gfx942\namdhsa.version:\n- 1\n- 2\n...\n\n\t";

    /// Whether the short cut reads it.
    fn compare(text: &str) -> bool {
        let Ok(source) = Collected::new(text, Span::new(0, text.len() as u32)) else {
            return false;
        };
        let Some(quick) = document(&source) else {
            return false;
        };
        let spaced = source.text.replace('\t', " ");
        let scanned = Tokens::new(&spaced, &source).document().ok().flatten();
        assert_eq!(
            format!("{:?}", Some(quick)),
            format!("{scanned:?}"),
            "{text}"
        );
        true
    }

    #[test]
    fn the_trees_are_the_scanners() {
        assert!(compare(BLOCK) && compare(&BLOCK.replace('\n', "   ; é\r\n")));
        let pieces = "- |: |:|\n|\n  | |  |\t|[|]|{|}|,|'|-|*|a|...|---|.a: 1\n|#|; c|/* c */|$";
        let pieces = Vec::from_iter(pieces.split('|').chain([""; 8]));
        let (mut rng, mut read) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let mut text = BLOCK.to_owned();
            for _ in 0..rng.usize(1..4) {
                let start = rng.usize(..text.len());
                let end = text.len().min(start + [0, 0, 1, 2, 20][rng.usize(..5)]);
                text.replace_range(start..end, pieces[rng.usize(..pieces.len())]);
            }
            read += usize::from(compare(&text));
        }
        assert!(read > 2000, "{read}");
    }
}
