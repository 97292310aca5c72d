//! Lines that need not be lexed: empty ones, those passed over, and instructions seen before.

use gcnls_syntax::{PlainLine, Span};

use super::Flow;
use crate::program::pass::Pass;

impl Pass<'_> {
    /// `None` if the line has to be read.
    pub(super) fn known_line(&mut self, line: &PlainLine, is_in_block: bool) -> Option<Flow> {
        let code = line.code.trim_start_matches([' ', '\t']);
        if code.is_empty() {
            return Some(self.charge_text(0, line.length, Span::default()));
        } else if code.starts_with('.') {
            return None;
        } else if is_in_block || self.expander.conditions.is_skipping() {
            return (!may_hide_lines(code))
                .then(|| self.charge_text(1, line.length, Span::default()));
        }
        let is_ordinary = self.seen_instruction
            && !self.is_doubtful()
            && !self.descriptors.is_open()
            && !self.sections.current().zeros
            && !self.report.has_given_up(&self.frames, self.origin);
        let target = self.matcher.as_ref().filter(|_| is_ordinary)?.target;
        let scope = self.symbols.scope(self.symbols.now, None);
        let (encoded, tokens) = self.cache.find(line.code, target, &scope)?;
        if self
            .expander
            .macros
            .callable(encoded.mnemonic.of(line.code))
            .is_some()
        {
            return None;
        }
        let flow = self.charge_text(tokens, line.length, encoded.mnemonic);
        if flow.is_continue() {
            self.note_visit();
            self.known_instruction(encoded, line.code, target);
        }
        Some(flow)
    }
}

/// Whether a quote may hide the start of a block comment, or a label a block of metadata.
fn may_hide_lines(code: &str) -> bool {
    let is_quote = |byte: &u8| matches!(byte, b'"' | b'\'');
    code.as_bytes().iter().any(is_quote) || code.as_bytes().windows(2).any(|it| it == b".a")
}
