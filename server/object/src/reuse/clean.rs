//! An instruction that has no finding, and what its bits depend on.

use std::sync::Arc;

use gcnls_encode::{Assembled, Fixup, SpannedInst, Value};
use gcnls_expand::symbols::{Scope, Variables};
use gcnls_isa::Target;
use gcnls_syntax::{
    Expr, ExprKind, Instruction, Line, Operand, OperandKind, Register, RegisterIndex, Span,
    Statement,
};
use smallvec::SmallVec;

/// Stands among the values for a label or an undefined word.
const RELOCATABLE: i64 = i64::MIN;

/// An instruction without its place.
#[derive(Clone)]
pub struct Encoded {
    pub span: Span,
    pub mnemonic: Span,
    pub inst: Arc<SpannedInst>,
    pub bytes: SmallVec<[u8; 16]>,
    pub fixup: Option<Fixup>,
}

impl Encoded {
    pub fn of(instruction: &Instruction, assembled: Assembled) -> Encoded {
        Encoded {
            span: instruction.span,
            mnemonic: instruction.mnemonic.span,
            bytes: SmallVec::from_slice(assembled.bytes()),
            fixup: assembled.fixup,
            inst: assembled.inst,
        }
    }
}

/// The names in a line, each once, with their values.
#[derive(Clone, Default)]
pub struct Names(pub SmallVec<[(Span, i64); 2]>);

impl Names {
    /// `None` if the instruction depends on more than they say.
    pub fn of(line: &Line, encoded: &Encoded, scope: &Scope) -> Option<Names> {
        let (Some(Statement::Instruction(instruction)), []) = (&line.statement, &line.labels[..])
        else {
            return None;
        };
        let mut names = Names::default();
        let mut note = |name: &Expr| {
            plain_name(name)?;
            names
                .read(name.span, line.text, |it| scope.value(it))
                .map(drop)
        };
        each_name_in_operands(&instruction.operands, &mut note)?;
        names.cover(encoded, line.text).then_some(names)
    }

    /// Notes a symbol of the line `text`. `None` if a number cannot stand for it.
    pub fn read(
        &mut self,
        symbol: Span,
        text: &str,
        look_up: impl FnOnce(&str) -> Value,
    ) -> Option<Value> {
        let name = Some(symbol.of(text)).filter(|it| !may_be_built_in(it))?;
        let number = match self.0.iter().find(|(span, _)| span.of(text) == name) {
            Some(&(_, number)) => number,
            None => {
                let number = number_for(look_up(name))?;
                self.0.push((symbol, number));
                number
            }
        };
        Some(match number {
            RELOCATABLE => Value::Relocatable,
            number => Value::Absolute(number),
        })
    }

    /// A value that waits for the layout is found again by its name alone.
    pub fn cover(&self, encoded: &Encoded, text: &str) -> bool {
        let is_name = |span: Span| self.0.iter().any(|it| it.0.of(text) == span.of(text));
        encoded.fixup.is_none_or(|it| is_name(it.span))
    }
}

pub fn number_for(value: Value) -> Option<i64> {
    match value {
        Value::Absolute(RELOCATABLE) | Value::Unknown => None,
        Value::Absolute(value) => Some(value),
        Value::Relocatable => Some(RELOCATABLE),
    }
}

#[derive(Clone)]
pub struct Clean {
    pub target: Target,
    pub names: Names,
    pub encoded: Encoded,
}

/// A line of the main text.
#[derive(Clone)]
pub struct CleanLine {
    /// Up to its comment.
    pub code: Span,
    /// With these, its names are known to have their values.
    pub variables: Option<Variables>,
    pub clean: Clean,
}

impl CleanLine {
    /// Whether it is right for a line of the same text.
    pub fn holds(&self, code: &str, target: Target, scope: &Scope) -> bool {
        let is_kept =
            |&(name, old): &(Span, i64)| number_for(scope.value(name.of(code))) == Some(old);
        self.clean.target == target
            && (self.variables.is_some() && self.variables == scope.table.variables()
                || self.clean.names.0.iter().all(is_kept))
    }
}

/// Reading one of the assembler's own symbols has effects.
pub fn may_be_built_in(name: &str) -> bool {
    name.starts_with('.') && !name.starts_with(".L")
}

pub fn plain_name<'a>(symbol: &Expr<'a>) -> Option<&'a str> {
    let ExprKind::Symbol(name) = symbol.kind else {
        return None;
    };
    let is_quoted = name.len() != symbol.span.range().len();
    (!is_quoted && !may_be_built_in(name)).then_some(name)
}

type Visit<'v> = &'v mut dyn FnMut(&Expr) -> Option<()>;

fn each_name_in_operands(operands: &[Operand], visit: Visit) -> Option<()> {
    operands.iter().try_for_each(|operand| match &operand.kind {
        OperandKind::Expr(expr) => each_name(expr, visit),
        OperandKind::Register(Register {
            index: RegisterIndex::Range(first, last),
            ..
        }) => {
            each_name(first, visit)?;
            last.iter().try_for_each(|last| each_name(last, visit))
        }
        _ => each_name_in_operands(operand.inner(), visit),
    })
}

/// `None` if it holds more than names, numbers and operators.
pub fn each_name(expr: &Expr, visit: Visit) -> Option<()> {
    match &expr.kind {
        ExprKind::Integer(_) | ExprKind::Float(_) => Some(()),
        ExprKind::Symbol(_) => visit(expr),
        ExprKind::Group(inner) | ExprKind::Unary(_, inner) => each_name(inner, visit),
        ExprKind::Binary(_, left, right) => each_name(left, visit).and(each_name(right, visit)),
        _ => None,
    }
}
