//! A body with its holes filled.

use std::borrow::Cow;
use std::fmt::Write;

use gcnls_syntax::macros::{Actual, Filler, Hole, Value};
use gcnls_syntax::{Name, Span};

use super::{Expander, Flow, Stop};
use crate::budget::{BYTES_PER_STEP, FRAME_COST};
use crate::sink::Sink;
use crate::source::{BufferSpan, Entry, Piece};
use crate::symbols::Term;

/// What stands for a parameter.
pub struct Filling<'a> {
    text: Cow<'a, str>,
    /// Where the caller wrote it, or left it out. `None` for a default.
    argument: Option<BufferSpan>,
    pub is_given: bool,
}

impl Filling<'_> {
    pub fn default_of(text: &str) -> Filling<'_> {
        Filling {
            text: text.into(),
            argument: None,
            is_given: false,
        }
    }
}

pub struct Substitution<'a> {
    pub body: BufferSpan,
    pub holes: &'a [Hole],
    pub fillings: &'a [Filling<'a>],
    /// `None` in a `.rept`, which leaves `\@` as it is.
    pub all_calls: Option<usize>,
    pub own_calls: usize,
}

impl Substitution<'_> {
    fn filling(&self, hole: &Hole) -> Option<&Filling<'_>> {
        match hole.filler {
            Filler::Parameter(index) => self.fillings.get(index),
            _ => None,
        }
    }
}

impl<S: Sink> Expander<'_, '_, S> {
    /// The text of the arguments of `name`. `None` if the value of one is not known.
    pub(super) fn fillings<'t>(
        &mut self,
        name: Name,
        actuals: Vec<Option<Actual<'t>>>,
    ) -> Option<Vec<Filling<'t>>> {
        let mut fillings = Vec::with_capacity(actuals.len());
        for actual in actuals {
            let span = actual.as_ref().map_or(name.span, |it| it.span);
            let is_given = actual.is_some();
            let text = match actual.map(|it| it.value) {
                None => Cow::Borrowed(""),
                Some(Value::Text(text)) => text,
                Some(Value::Number(expr)) => {
                    let term = Term::of(&expr, &self.cx.scope(self.sink.here(self.cx)));
                    let number = term.and_then(|term| match self.is_undecided() {
                        true => Ok(term.constant()),
                        false => self.cx.known_number(&term, expr.span),
                    });
                    let Ok(Some(number)) = number else {
                        let _ = self.report_if_decided(number.map(drop));
                        self.cx.skip(name);
                        return None;
                    };
                    number.to_string().into()
                }
            };
            fillings.push(Filling {
                text,
                argument: Some(self.cx.frames.spot(self.cx.origin, span)),
                is_given,
            });
        }
        Some(fillings)
    }

    pub(super) fn read_substituted(&mut self, substitution: &Substitution, entry: Entry) -> Flow {
        let Substitution { body, holes, .. } = *substitution;
        self.charge(FRAME_COST + holes.len(), entry.name)?;
        let filling = |hole| substitution.filling(hole);
        let added: usize = holes
            .iter()
            .filter_map(filling)
            .map(|it| it.text.len())
            .sum();
        let size = body.span.range().len() + added;
        self.check_budget(size / BYTES_PER_STEP, entry.name)?;

        let text = match holes.is_empty() {
            true => body,
            false => self.substitute(substitution, size),
        };
        // All of the text has been made or lexed, even if `.exitm` leaves most of it unread.
        let (left, name) = (self.state.budget.left, entry.name);
        let flow = self.read(text, Some(entry));
        let read = left.saturating_sub(self.state.budget.left);
        if !matches!(flow, Flow::Break(Stop::Refused(_))) {
            self.charge((size / BYTES_PER_STEP).saturating_sub(read), name)?;
        }
        flow
    }

    fn substitute(&mut self, substitution: &Substitution, size: usize) -> BufferSpan {
        let Substitution { body, holes, .. } = *substitution;
        let filling = |hole| substitution.filling(hole);
        let written = self.cx.frames.text(body);
        let mut text = String::with_capacity(size);
        let mut pieces = Vec::with_capacity(holes.len());
        let mut copied = 0;
        for hole in holes {
            text += written.get(copied..hole.range.start).unwrap_or_default();
            copied = hole.range.end;
            let start = text.len() as u32;
            let _ = match (hole.filler, substitution.all_calls) {
                (Filler::AllCalls, Some(calls)) => write!(text, "{calls}"),
                (Filler::AllCalls, None) => text.write_str("\\@"),
                (Filler::OwnCalls, _) => write!(text, "{}", substitution.own_calls),
                _ => text.write_str(filling(hole).map_or("", |it| &it.text)),
            };
            let in_body = |offset: usize| body.span.start + offset as u32;
            let span = Span::new(in_body(hole.range.start), in_body(hole.range.end));
            pieces.push(Piece {
                span: Span::new(start, text.len() as u32),
                written: BufferSpan { span, ..body },
                argument: filling(hole).and_then(|it| it.argument),
            });
        }
        text += written.get(copied..).unwrap_or_default();
        self.cx.frames.add_text(text, body, pieces)
    }
}
