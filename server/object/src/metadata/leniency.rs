//! What llvm-mc makes of text that the YAML scanner refuses. Where it reads on, the text is
//! rewritten as the standard YAML that means the same to it.

use std::ops::Range;

use granit_parser::{ErrorKind, ScanError, TokenType as Token};

use super::tokens::{Stop, Tokens, offset};

pub enum Repair {
    Insert(usize, String),
    /// Puts these lines on one.
    Join(Range<usize>),
}

impl Tokens<'_> {
    pub fn judge(&self, error: &ScanError) -> Stop {
        let (at, column) = (offset(error.marker()), error.marker().col());
        let repair = match error.kind() {
            ErrorKind::SimpleKeyExpected => return self.without_colon(at, column),
            ErrorKind::MappingValueNotAllowed => return self.second_colon(at),
            ErrorKind::InvalidTrailingSingleQuotedScalar
            | ErrorKind::InvalidTrailingDoubleQuotedScalar
            | ErrorKind::CommentInterceptedScalar => return self.after_value(at),
            ErrorKind::BlockSequenceEntryNotAllowed => Some(new_line(at, column)),
            ErrorKind::CommentNotSeparated => Some(Repair::Insert(at, " ".to_owned())),
            ErrorKind::FlowMappingValueAdjacentCollection => {
                Some(Repair::Insert(at + 1, " ".to_owned()))
            }
            ErrorKind::InvalidIndentation if self.awaits_value(at) => {
                Some(Repair::Insert(at, " ".to_owned()))
            }
            ErrorKind::RecursionLimitExceeded => return self.too_deep(at..at),
            ErrorKind::UnclosedFlowCollection { .. }
            | ErrorKind::MismatchedFlowCollectionEnd { .. } => {
                return self.fault_at(at, "this bracket is not closed");
            }
            ErrorKind::MisplacedFlowCollectionEnd => {
                return self.fault_at(at, "this bracket closes nothing");
            }
            ErrorKind::BlockEntryInFlowCollection if !self.may_start_list(at) => {
                return self.fault_at(at, "a bracket before this entry is still open");
            }
            ErrorKind::UnclosedQuotedScalar => {
                return self.fault_at(at, "this quote is not closed");
            }
            ErrorKind::InvalidQuotedScalarIndent
            | ErrorKind::DocumentIndicatorInQuotedScalar
            | ErrorKind::InvalidIndentation
                if self.from(at).starts_with(['"', '\'']) && quoted_length(self.from(at)) == 0 =>
            {
                return self.fault_at(at, "this quote is not closed");
            }
            ErrorKind::UnknownQuotedScalarEscape => {
                return self.fault_at(
                    at,
                    r"this string has a `\` that starts no escape; write `\\`",
                );
            }
            ErrorKind::UnexpectedCharacter { character } if character.is_ascii() => {
                let shown = character.escape_debug();
                return self.fault_at(
                    at,
                    format!("YAML takes `{shown}` here only in double quotes"),
                );
            }
            ErrorKind::MissingAnchorOrAliasName | ErrorKind::InvalidBlockScalarHeader => {
                return self.fault_at(
                    at,
                    "put a value that starts with `&`, `*`, `|` or `>` in quotes",
                );
            }
            _ => None,
        };
        self.irregular(at, repair)
    }

    fn irregular(&self, at: usize, repair: Option<Repair>) -> Stop {
        Stop::Irregular(self.source.word(at), repair)
    }

    fn awaits_value(&self, at: usize) -> bool {
        let between = self.text.get(self.behind().end..at).unwrap_or_default();
        let mut lines = between.trim_start_matches(':').lines().map(str::trim_start);
        matches!(
            self.last,
            Some(Token::Value { .. } | Token::BlockEntry { .. })
        ) && lines.all(|line| line.is_empty() || line.starts_with('#'))
    }

    fn before(&self, at: usize) -> &str {
        self.text.get(..at).unwrap_or_default()
    }

    /// A dash may start a list between brackets, wherever a value is due.
    fn may_start_list(&self, at: usize) -> bool {
        let is_due = match self.before(at).trim_end().chars().last() {
            Some(',') => self.open_bracket(at) == Some(b'['),
            last => matches!(last, Some('[' | ':')),
        };
        is_due && self.open_bracket(self.text.len()).is_none()
    }

    /// Text that stands where a key should is a value if one is due, and else a key without one.
    fn without_colon(&self, at: usize, column: usize) -> Stop {
        let rest = self.from(at);
        let (length, has_colon) = match rest.chars().next() {
            Some('"' | '\'' | '[' | '{' | '&' | '!' | '*') => (quoted_length(rest), false),
            _ => plain_length(rest, column),
        };
        let repair = if has_colon {
            Repair::Join(at..at + length)
        } else if self.awaits_value(at) {
            Repair::Insert(at, " ".to_owned())
        } else if length == 0 {
            return self.fault_at(at, "expected a key in line with the map's others");
        } else {
            Repair::Insert(at, "? ".to_owned())
        };
        self.irregular(at, Some(repair))
    }

    /// A key may run over several lines, if it starts where a key can.
    fn second_colon(&self, at: usize) -> Stop {
        let scalar = self.behind();
        let text = self.text.get(scalar.start..at).unwrap_or_default();
        if !matches!(self.last, Some(Token::Scalar { .. })) || !text.contains('\n') {
            let message = "a second `: ` cannot follow on this line; \
                start a new line for a key, or put the value in quotes";
            return self.fault_at(at, message);
        }
        if self.starts_line(scalar.start) {
            return self.irregular(at, Some(Repair::Join(scalar.start..at)));
        }
        let key = text.rsplit('\n').next().unwrap_or_default().trim_start();
        let message = "this is indented more than the key before it, which has a value already";
        self.fault(at - key.len()..at, message)
    }

    /// The colon of such a key may even start a line.
    pub fn colon_on_later_line(&self) -> Result<(), Stop> {
        let scalar = self.behind();
        let rest = self.from(scalar.end).trim_start();
        if !self.brackets.is_empty() || !(rest.starts_with(": ") || rest.starts_with(":\n")) {
            return Ok(());
        }
        let at = self.text.len() - rest.len();
        let column = self.before(at).rsplit('\n').next().map_or(0, str::len);
        let continues = self.columns.last().is_none_or(|&indent| column > indent);
        match continues && self.starts_line(scalar.start) {
            true => Err(self.irregular(at, Some(Repair::Join(scalar.start..at)))),
            false => Ok(()),
        }
    }

    fn starts_line(&self, at: usize) -> bool {
        let before = self.before(at).trim_end_matches([' ', '-']);
        before.is_empty() || before.ends_with('\n')
    }

    /// Text after a finished value is the next key.
    fn after_value(&self, at: usize) -> Stop {
        let at = self.text.len() - self.from(at).trim_start().len();
        let rest = self.from(at);
        let repair = match (self.open_bracket(at), self.columns.last()) {
            _ if rest.starts_with('#') => Repair::Insert(at, " ".to_owned()),
            (Some(b'{'), _) => Repair::Insert(at, ",".to_owned()),
            (Some(_), _) => return self.fault_at(at, "expected `,` or `]`"),
            (None, Some(&column)) if !plain_length(rest, column).1 => new_line(at, column),
            (None, _) => return self.fault_at(at, "expected a key in line with the map's others"),
        };
        self.irregular(at, Some(repair))
    }

    /// The scanner holds tokens back while they may turn out to be a key, so their text is read.
    fn open_bracket(&self, at: usize) -> Option<u8> {
        let mut open = self.brackets.clone();
        let mut rest = self.text.get(self.behind().end..at).unwrap_or_default();
        while let Some(index) = rest.find(['[', '{', ']', '}', '"', '\'']) {
            rest = rest.get(index..)?;
            match *rest.as_bytes().first()? {
                bracket @ (b'[' | b'{') => open.push(bracket),
                b']' | b'}' => drop(open.pop()),
                _ => {}
            }
            rest = rest.get(quoted_length(rest).max(1)..)?;
        }
        open.pop()
    }
}

fn new_line(at: usize, column: usize) -> Repair {
    Repair::Insert(at, format!("\n{}", " ".repeat(column)))
}

/// Zero if `text` does not start with a quoted string.
fn quoted_length(text: &str) -> usize {
    let quote = text.chars().next().filter(|it| matches!(it, '"' | '\''));
    let length = quote.and_then(|quote| text.get(1..)?.find(quote));
    length.map_or(0, |length| length + 2)
}

/// How far a plain scalar runs in a map at `column`, and whether a colon ends it.
fn plain_length(text: &str, column: usize) -> (usize, bool) {
    let (mut start, mut end) = (0, 0);
    for line in text.split_inclusive('\n') {
        let code = line.split(" #").next().unwrap_or_default();
        let indent = code.len() - code.trim_start().len();
        if !code.trim().is_empty() {
            if start > 0 && indent <= column {
                break;
            }
            if let Some(colon) = code.find(": ").or_else(|| code.find(":\n")) {
                return (start + colon, true);
            }
            end = start + code.trim_end().len();
        }
        if code.len() < line.len() {
            break;
        }
        start += line.len();
    }
    (end, false)
}
