//! Assignments that come again, as in the body of a macro, and are parsed only once.

use foldhash::HashMap;
use gcnls_encode::Value;
use gcnls_expand::symbols::{Scope, Table, Term, binary, unary};
use gcnls_syntax::{Expr, ExprKind, Span};

use super::clean::{is_plain_name, may_be_built_in};

const MAX_LINES: usize = 1 << 16;

/// By the text up to the comment.
#[derive(Default)]
pub struct Assignments(HashMap<Box<str>, (Assignment, Term)>);

#[derive(Clone, Copy)]
pub struct Assignment {
    /// Empty for `name = value`.
    pub directive: Span,
    pub name: Span,
    pub tokens: usize,
}

impl Assignments {
    pub fn keep(&mut self, code: &str, assignment: Assignment, value: &Expr) -> Option<()> {
        let is_early = |span: Span| span.end as usize <= code.len();
        let name = assignment.name.of(code);
        let is_plain = !may_be_built_in(name) && !name.starts_with('"') && is_arithmetic(value);
        if !is_plain || !is_early(value.span) || self.0.len() >= MAX_LINES {
            return None;
        }
        // With no symbols at all, every name stays a name.
        let term = Term::of(value, &Table::default().scope(0, None)).ok()?;
        self.0.insert(code.into(), (assignment, term));
        Some(())
    }

    /// With its value, if that is a number.
    pub fn find(&self, code: &str, scope: &Scope) -> Option<(Assignment, i64)> {
        let (assignment, term) = self.0.get(code)?;
        Some((*assignment, number(term, scope)?))
    }
}

/// Whether it holds only plain names, numbers and operators.
fn is_arithmetic(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Integer(_) | ExprKind::Float(_) => true,
        ExprKind::Group(inner) | ExprKind::Unary(_, inner) => is_arithmetic(inner),
        ExprKind::Binary(_, left, right) => is_arithmetic(left) && is_arithmetic(right),
        _ => is_plain_name(expr),
    }
}

fn number(term: &Term, scope: &Scope) -> Option<i64> {
    match term {
        Term::Constant(value) => Some(*value),
        Term::Later(name, _) => match scope.value(name) {
            Value::Absolute(value) => Some(value),
            _ => None,
        },
        Term::Unary(op, inner) => Some(unary(*op, number(inner, scope)?)),
        Term::Binary(op, left, right) => binary(*op, number(left, scope)?, number(right, scope)?),
        _ => None,
    }
}
