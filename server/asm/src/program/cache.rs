//! Instructions that have been assembled before, in this program or in its last version.
//!
//! An instruction's bits depend only on its text, the target and the values of the names in it.
//! Only lines without a finding are kept, so a hit has nothing to report.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::fast::RandomState;
use gcnls_isa::{Form, Target};
use gcnls_syntax::{
    Expr, ExprKind, Instruction, Line, Operand, OperandKind, Register, RegisterIndex, Span,
    Statement,
};
use indexmap::IndexMap;
use indexmap::map::Entry;
use smallvec::SmallVec;

use super::metadata::CheckedBlock;
use super::symbols::Scope;
use crate::{Assembled, Bound, Fixup, Value};

/// Stands among the values for a label or an undefined word.
const RELOCATABLE: i64 = i64::MIN;

/// For each target. Past this, lines hardly repeat, and keeping them would double the memory.
const MAX_LINES: usize = 1 << 18;

/// What one assembly of a text hands on to the next.
#[derive(Default)]
pub struct Cache {
    by_target: Vec<(Target, Lines)>,
    pub(super) metadata: Option<CheckedBlock>,
    round: u32,
    /// Whether a large text may be read on several threads.
    pub uses_other_cores: bool,
    #[cfg(test)]
    pub(super) is_off: bool,
    /// Once this is set, the assembly stops soon, and its program means nothing.
    pub cancelled: Arc<AtomicBool>,
}

#[derive(Default)]
struct Lines {
    /// By the text up to the comment. In the order of the text, which keeps a reading in the
    /// processor's cache.
    shapes: IndexMap<Box<str>, Shape, RandomState>,
    /// For a text that has been seen with several sets of values.
    variants: IndexMap<(u64, Values), Variant, RandomState>,
    next_id: u64,
}

type Values = SmallVec<[i64; 2]>;

struct Shape {
    id: u64,
    tokens: u16,
    names: SmallVec<[Span; 2]>,
    values: Values,
    first: Variant,
}

struct Variant {
    encoded: Encoded,
    used_in: u32,
}

/// An instruction without its place.
#[derive(Clone)]
pub struct Encoded {
    pub form: &'static Form,
    pub span: Span,
    pub mnemonic: Span,
    pub operands: Arc<[Bound]>,
    pub bytes: SmallVec<[u8; 16]>,
    pub fixup: Option<Fixup>,
}

impl Encoded {
    pub fn of(instruction: &Instruction, assembled: Assembled) -> Encoded {
        Encoded {
            span: instruction.span,
            mnemonic: instruction.mnemonic.span,
            bytes: SmallVec::from_slice(assembled.bytes()),
            form: assembled.form,
            fixup: assembled.fixup,
            operands: assembled.operands.into(),
        }
    }
}

impl Cache {
    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Drops what the last few assemblies did not use. Half-typed lines can hide most of a program
    /// for a while, so nothing goes at once.
    pub fn prune(&mut self) {
        const KEPT_ROUNDS: u32 = 16;
        self.round += 1;
        if !self.round.is_multiple_of(KEPT_ROUNDS) {
            return;
        }
        let is_fresh = |it: &Variant| it.used_in + KEPT_ROUNDS >= self.round;
        for (_, lines) in &mut self.by_target {
            lines.shapes.retain(|_, it| is_fresh(&it.first));
            lines.variants.retain(|_, it| is_fresh(it));
        }
        self.by_target.retain(|(_, it)| !it.shapes.is_empty());
    }

    fn lines(&mut self, target: Target) -> &mut Lines {
        let index = self.by_target.iter().position(|it| it.0 == target);
        let index = index.unwrap_or_else(|| {
            self.by_target.push((target, Lines::default()));
            self.by_target.len() - 1
        });
        &mut self.by_target[index].1
    }

    /// With the number of its tokens.
    pub(super) fn find(
        &mut self,
        code: &str,
        target: Target,
        scope: &Scope,
    ) -> Option<(Encoded, usize)> {
        #[cfg(test)]
        if self.is_off {
            return None;
        }
        let round = self.round;
        let lines = self.lines(target);
        let shape = lines.shapes.get_mut(code)?;
        shape.first.used_in = round;
        let values = values(&shape.names, code, scope)?;
        let variant = match values == shape.values {
            true => &mut shape.first,
            false => lines.variants.get_mut(&(shape.id, values))?,
        };
        variant.used_in = round;
        Some((variant.encoded.clone(), shape.tokens.into()))
    }

    pub(super) fn has_text(&mut self, code: &str, target: Target) -> bool {
        self.lines(target).shapes.contains_key(code)
    }

    /// Takes over the lines of one that has seen each text with one set of values.
    pub(super) fn adopt(&mut self, other: Cache) {
        let round = self.round;
        for (target, theirs) in other.by_target {
            let lines = self.lines(target);
            let room = MAX_LINES.saturating_sub(lines.shapes.len());
            lines.shapes.reserve(theirs.shapes.len().min(room));
            for (code, mut shape) in theirs.shapes.into_iter().take(room) {
                lines.next_id += 1;
                (shape.id, shape.first.used_in) = (lines.next_id, round);
                lines.shapes.entry(code).or_insert(shape);
            }
        }
    }

    /// For a line without a finding, which has `length` bytes before its comment.
    pub(super) fn keep(
        &mut self,
        (length, tokens): (usize, usize),
        line: &Line,
        target: Target,
        scope: &Scope,
        encoded: &Encoded,
    ) -> Option<()> {
        let (Some(Statement::Instruction(instruction)), []) = (&line.statement, &line.labels[..])
        else {
            return None;
        };
        let code = line
            .text
            .get(..length)
            .filter(|_| length >= instruction.span.end as usize)?;
        let mut names = SmallVec::new();
        names_in_operands(&instruction.operands, &mut names)?;
        // A value that waits for the layout is found again by its name alone.
        if encoded.fixup.is_some_and(|it| !names.contains(&it.span)) {
            return None;
        }
        let values = values(&names, code, scope)?;
        let variant = Variant {
            encoded: encoded.clone(),
            used_in: self.round,
        };
        let lines = Some(self.lines(target))
            .filter(|it| it.shapes.len() + it.variants.len() < MAX_LINES)?;
        match lines.shapes.entry(code.into()) {
            Entry::Occupied(shape) => {
                drop(lines.variants.insert((shape.get().id, values), variant))
            }
            Entry::Vacant(place) => {
                lines.next_id += 1;
                let (id, tokens) = (lines.next_id, tokens.try_into().ok()?);
                place.insert(Shape {
                    id,
                    tokens,
                    names,
                    values,
                    first: variant,
                });
            }
        }
        Some(())
    }
}

fn values(names: &[Span], code: &str, scope: &Scope) -> Option<Values> {
    let mut values = Values::new();
    for name in names {
        values.push(match scope.value(name.of(code)) {
            Value::Absolute(RELOCATABLE) | Value::Unknown => return None,
            Value::Absolute(value) => value,
            Value::Relocatable => RELOCATABLE,
        });
    }
    Some(values)
}

/// `None` if they depend on more than the values of their names.
fn names_in_operands(operands: &[Operand], names: &mut SmallVec<[Span; 2]>) -> Option<()> {
    operands.iter().try_for_each(|operand| match &operand.kind {
        OperandKind::Expr(expr) => names_in(expr, names),
        OperandKind::Register(Register {
            index: RegisterIndex::Range(first, last),
            ..
        }) => {
            names_in(first, names)?;
            last.iter().try_for_each(|last| names_in(last, names))
        }
        _ => names_in_operands(operand.inner(), names),
    })
}

fn names_in(expr: &Expr, names: &mut SmallVec<[Span; 2]>) -> Option<()> {
    match &expr.kind {
        ExprKind::Integer(_) | ExprKind::Float(_) => Some(()),
        ExprKind::Symbol(name) => {
            let is_quoted = name.len() != expr.span.range().len();
            // Reading one of the assembler's own symbols has effects.
            let may_be_built_in = name.starts_with('.') && !name.starts_with(".L");
            (!is_quoted && !may_be_built_in).then(|| names.push(expr.span))
        }
        ExprKind::Group(inner) | ExprKind::Unary(_, inner) => names_in(inner, names),
        ExprKind::Binary(_, left, right) => names_in(left, names).and(names_in(right, names)),
        _ => None,
    }
}
