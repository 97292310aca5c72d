//! Builds the tree from a YAML scanner's tokens, by llvm-mc's grammar, which is looser than the
//! standard's: commas and colons may be missing, and only the first document is read.

use std::ops::Range;

use foldhash::HashMap;
use gcnls_diagnostics::{Checked, Finding};
use gcnls_syntax::Span;
use granit_parser::TokenType as Token;

use super::collect::Collected;
use super::leniency::Repair;
use super::tokens::{MAX_DEPTH, Stop, Tokens};
use super::value::{Content, Node, Pair, Scalar, Tag, Type, is_float};
use super::{IGNORED_METADATA, INVALID_METADATA};

/// Each repair costs another reading. This bounds the bytes that they scan in a program.
const REPAIR_BYTES: usize = 4 << 20;
const MAX_REPAIRS: usize = 256;

/// `None` if there is no document. A warning in place of the tree means that gcnls cannot tell
/// what llvm-mc makes of the text.
pub fn read(line: &str, body: Span, rescanned: &mut usize) -> Checked<Option<Node>> {
    let mut source = Collected::new(line, body)?;
    if let Some(root) = super::quick::document(&source) {
        return Ok(Some(root));
    }
    let mut repairs = MAX_REPAIRS;
    loop {
        // To llvm-mc, a tab is one column of indentation.
        let spaced = source.text.replace('\t', " ");
        let stop = match Tokens::new(&spaced, &source).document() {
            Ok(root) => return Ok(root),
            Err(stop) => stop,
        };
        let may_repair = repairs > 0 && *rescanned < REPAIR_BYTES;
        match stop {
            Stop::Fault(finding) => {
                let cause = source
                    .cut_string
                    .filter(|it| it.start <= finding.span.start);
                return Err(cause.map_or(finding, cut_short));
            }
            Stop::Irregular(_, Some(repair)) if may_repair => match repair {
                Repair::Insert(at, text) => source.insert(at, &text),
                Repair::Join(range) => {
                    let joined = spaced.get(range.clone()).unwrap_or_default();
                    let joined = joined.replace(['\n', '\r'], " ");
                    source.text.replace_range(range, &joined);
                }
            },
            Stop::Irregular(span, _) => {
                let message = "this is not standard YAML, so the block is not checked";
                let finding = IGNORED_METADATA.at(span, message);
                return Err(Box::new(finding.help(
                    "the assembler may refuse it, or read something other than was meant",
                )));
            }
        }
        repairs -= 1;
        *rescanned += source.text.len();
    }
}

fn cut_short(string: Span) -> Box<Finding> {
    let finding = INVALID_METADATA.at(string, "a comment cuts this string short");
    Box::new(finding.help("`;` and `//` start one even between single quotes; use double quotes"))
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Block,
    /// A list whose dashes stand under its key.
    Unindented,
    Flow,
}

impl Tokens<'_> {
    pub(super) fn document(&mut self) -> Result<Option<Node>, Stop> {
        loop {
            match self.peek()? {
                Token::StreamEnd { .. } => return Ok(None),
                Token::StreamStart { .. }
                | Token::DocumentStart { .. }
                | Token::DocumentEnd { .. }
                | Token::VersionDirective { .. }
                | Token::TagDirective { .. } => _ = self.take()?,
                _ => break,
            }
        }
        let root = self.node(0)?;
        // Text may yet turn out to be the first key, and even runs on over a `---`.
        let text = self.behind();
        if root.scalar().is_some()
            && matches!(
                self.peek()?,
                Token::DocumentStart { .. } | Token::DocumentEnd { .. }
            )
            && !self.from(text.start).starts_with(['"', '\'', '|', '>'])
        {
            let repair = Repair::Join(text.start..self.ahead().end);
            return Err(Stop::Irregular(root.span, Some(repair)));
        }
        Ok(Some(root))
    }

    fn node(&mut self, depth: usize) -> Result<Node, Stop> {
        if depth > MAX_DEPTH {
            return Err(self.too_deep(self.ahead()));
        }
        let (mut tag, mut anchored) = (None, false);
        loop {
            match self.peek()? {
                Token::Anchor { .. } if !anchored => anchored = true,
                Token::Tag { handle, suffix, .. } if tag.is_none() => {
                    tag = Some(format!("{handle}{suffix}"));
                }
                _ => break,
            }
            self.take()?;
        }
        let empty = self.empty();
        self.peek()?;
        let start = self.ahead();
        let mut span = self.source.word(start.start);
        let content = match self.peek()? {
            Token::Scalar { value, .. } => {
                let text = value.to_string();
                self.take()?;
                self.colon_on_later_line()?;
                span = self.source.span(start.clone());
                let tag = self.tag(tag.as_deref(), &text, start)?;
                Content::Scalar(Scalar { text, tag })
            }
            Token::BlockEntry { .. } => self.list(Style::Unindented, depth)?,
            Token::BlockSequenceStart { .. } => self.list(Style::Block, depth)?,
            Token::FlowSequenceStart { .. } => self.list(Style::Flow, depth)?,
            Token::BlockMappingStart { .. } => self.map(Style::Block, depth)?,
            Token::FlowMappingStart { .. } => self.map(Style::Flow, depth)?,
            Token::Key { .. } => Content::Map(vec![self.pair(depth)?]),
            Token::Alias { .. } => {
                let message = "the assembler does not read aliases; write the value out, \
                    or put a text that starts with `*` in quotes";
                return Err(self.fault(start, message));
            }
            _ => return Ok(empty),
        };
        Ok(Node { span, content })
    }

    fn empty(&self) -> Node {
        Node {
            span: self.source.span(self.behind()),
            content: Content::List(Vec::new()),
        }
    }

    fn tag(&self, tag: Option<&str>, text: &str, range: Range<usize>) -> Result<Tag, Stop> {
        Ok(match tag.unwrap_or("!") {
            "!" | "!!str" => Tag::None,
            "!nil" => Tag::Nil,
            "!int" if matches!(Type::of(text), Type::Integer(_)) => Tag::None,
            "!bool" if Type::of(text) == Type::Boolean => Tag::None,
            "!float" if is_float(text) => Tag::Float,
            tag @ ("!int" | "!bool" | "!float") => {
                return Err(self.fault(range, format!("this does not suit its tag `{tag}`")));
            }
            _ => Tag::String,
        })
    }

    fn list(&mut self, style: Style, depth: usize) -> Result<Content, Stop> {
        let opener = match style {
            Style::Unindented => self.ahead(),
            _ => self.take()?,
        };
        let (mut items, mut separated) = (Vec::new(), true);
        loop {
            match (style, self.peek()?) {
                (Style::Block | Style::Unindented, Token::BlockEntry { .. }) => {
                    self.take()?;
                    items.push(self.node(depth + 1)?);
                }
                (Style::Unindented, _) => return Ok(Content::List(items)),
                (Style::Block, Token::BlockEnd { .. })
                | (Style::Flow, Token::FlowSequenceEnd { .. }) => {
                    self.take()?;
                    return Ok(Content::List(items));
                }
                (Style::Block, _) => {
                    return Err(self.unexpected(opener, "a `- ` in line with the list's others"));
                }
                (Style::Flow, Token::FlowEntry { .. }) => {
                    self.take()?;
                    separated = true;
                }
                (Style::Flow, _) if separated => {
                    items.push(self.node(depth + 1)?);
                    separated = false;
                }
                (Style::Flow, _) => return Err(self.unexpected(opener, "`,` or `]`")),
            }
        }
    }

    fn map(&mut self, style: Style, depth: usize) -> Result<Content, Stop> {
        let opener = self.take()?;
        let mut pairs = Vec::new();
        loop {
            match (style, self.peek()?) {
                (_, Token::Key { .. } | Token::Scalar { .. }) => pairs.push(self.pair(depth)?),
                (Style::Flow, Token::FlowEntry { .. }) => _ = self.take()?,
                (Style::Block, Token::BlockEnd { .. })
                | (Style::Flow, Token::FlowMappingEnd { .. }) => break,
                (Style::Flow, _) => return Err(self.unexpected(opener, "`,` or `}`")),
                _ => return Err(self.unexpected(opener, "a key in line with the map's others")),
            }
        }
        self.take()?;
        let mut seen = HashMap::default();
        for pair in &pairs {
            if let Some(first) = seen.insert(&pair.key, pair.span) {
                let finding = INVALID_METADATA
                    .at(pair.span, "this key is already in the map")
                    .related(first, "first given here")
                    .help("remove one, or put `- ` before the key that starts a new entry");
                return Err(Stop::Fault(Box::new(finding)));
            }
        }
        Ok(Content::Map(pairs))
    }

    fn pair(&mut self, depth: usize) -> Result<Pair, Stop> {
        if matches!(self.peek()?, Token::Key { .. }) {
            self.take()?;
        }
        while matches!(self.peek()?, Token::Tag { .. } | Token::Anchor { .. }) {
            self.take()?;
        }
        let Token::Scalar { value, .. } = self.peek()? else {
            return Err(self.fault_at(self.ahead().start, "a key must be plain or quoted text"));
        };
        let key = value.to_string();
        let range = self.take()?;
        let span = self.source.span(range.clone());
        self.peek()?;
        let stray_follows = self.source.is_inserted(self.ahead().start);
        let has_value = match self.peek()? {
            Token::Value { .. } => {
                self.take()?;
                !matches!(self.peek()?, Token::Key { .. })
            }
            Token::BlockEnd { .. } | Token::FlowMappingEnd { .. } | Token::FlowEntry { .. } => {
                false
            }
            Token::Key { .. } if !stray_follows => false,
            _ => return Err(self.fault(range, "expected `: ` after this key")),
        };
        let mut value = match has_value {
            true => self.node(depth + 1)?,
            false => self.empty(),
        };
        if value.span.start == value.span.end || !has_value {
            value.span = span;
        }
        Ok(Pair { key, span, value })
    }

    fn unexpected(&self, opener: Range<usize>, expected: &str) -> Stop {
        let finding = INVALID_METADATA
            .at(
                self.source.word(self.ahead().start),
                format!("expected {expected}"),
            )
            .related(self.source.word(opener.start), "it starts here");
        Stop::Fault(Box::new(finding))
    }
}
