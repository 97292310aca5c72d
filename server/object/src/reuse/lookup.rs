//! Where the builder gets an instruction that has no finding.
//!
//! The lines of a large main text are read once each and in order, so they are assembled ahead and found
//! by their place. All others go by their text.

use bytestring::ByteString;
use gcnls_expand::{Context, ExpandedLine};
use gcnls_isa::Target;
use gcnls_syntax::{ArgumentKind, Span, Statement};

use super::ahead::Ahead;
use super::assignments::Assignment;
use super::cache::Cache;
use super::clean::{Encoded, may_be_clean};
use crate::directive_table::{Kind, kind_of};

/// The cache, during one reading.
pub struct Reuse<'c> {
    pub cache: &'c mut Cache,
    /// For a large main text.
    ahead: Option<Ahead>,
}

impl<'c> Reuse<'c> {
    pub fn new(cache: &'c mut Cache) -> Reuse<'c> {
        Reuse { cache, ahead: None }
    }

    pub fn begin_main_text(&mut self, text: ByteString) {
        if text.len() >= self.cache.thresholds.main_text_bytes && !self.cache.keeps_main_text {
            self.ahead = Some(Ahead::new(text, self.cache.workers.clone()));
        }
    }

    /// The current line, up to its comment. It comes with the number of its tokens, if they are paid for.
    pub fn find_instruction(
        &mut self,
        cx: &Context,
        code: &str,
        target: Target,
    ) -> Option<(Encoded, usize)> {
        let scope = cx.symbols.scope(cx.symbols.version, None);
        if !may_be_clean(code) {
            return None;
        }
        let Some(ahead) = self.ahead.as_mut().filter(|_| cx.origin.is_main()) else {
            return self.cache.instruction(code, target, &scope);
        };
        let line = ahead.line(cx.origin.start as usize, target, &cx.symbols);
        let line = line.filter(|it| it.holds(code, target, &scope));
        ahead.failures += usize::from(line.is_none());
        let mut encoded = line?.clean.encoded;
        if let Some(shared) = &mut self.cache.shared {
            shared.share(code, &mut encoded);
        }
        Some((encoded, 0))
    }

    /// Whether an assignment may be met again.
    pub fn keeps_assignments(&self, is_in_body: bool) -> bool {
        is_in_body || self.cache.keeps_main_text
    }

    /// For any statement that has been carried out.
    pub fn keep_assignment(&mut self, expanded: &ExpandedLine) -> Option<()> {
        let line = expanded.line;
        let is_wanted = self.keeps_assignments(expanded.is_in_body) && line.labels.is_empty();
        let (length, tokens) = expanded.plain.filter(|_| is_wanted)?;
        let (directive, name, value) = match line.statement.as_ref()? {
            Statement::Assignment(it) => (Span::default(), it.name.span, &it.value),
            Statement::Directive(it) => match (kind_of(it.name.text)?, &it.arguments[..]) {
                (Kind::Set { permanent: false }, [name, value]) => match &value.kind {
                    ArgumentKind::Expr(value) => (it.name.span, name.span, value),
                    _ => return None,
                },
                _ => return None,
            },
            Statement::Instruction(_) => return None,
        };
        let assignment = Assignment {
            directive,
            name,
            tokens,
        };
        (self.cache.assignments).keep(line.text.get(..length)?, assignment, value)
    }
}
