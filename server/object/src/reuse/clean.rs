//! An instruction that has no finding, and what its bits depend on.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use gcnls_diagnostics::Finding;
use gcnls_encode::{Assembled, Fixup, SpannedInst, Symbols, Value, assemble_clean};
use gcnls_expand::symbols::{binary, unary};
use gcnls_isa::Target;
use gcnls_syntax::{Expr, ExprKind, Instruction, PlainLine, Scanner, Span};
use smallvec::SmallVec;

/// A longer line might need a deeper stack than a pool's threads have.
const MAX_CODE_BYTES: usize = 300;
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
pub type Names = SmallVec<[(Span, i64); 2]>;

pub fn number_for(value: Value) -> Option<i64> {
    match value {
        Value::Absolute(RELOCATABLE) | Value::Unknown => None,
        Value::Absolute(value) => Some(value),
        Value::Relocatable => Some(RELOCATABLE),
    }
}

#[derive(Clone)]
pub struct Clean {
    pub names: Names,
    pub encoded: Encoded,
}

pub fn may_be_clean(code: &str) -> bool {
    let words = code.as_bytes().trim_ascii();
    words.first().is_some_and(u8::is_ascii_alphabetic)
        && !words.ends_with(b":")
        && code.len() <= MAX_CODE_BYTES
}

impl Clean {
    /// Reads the `line` that the scanner is at. `None` if it is anything else, or depends on more than
    /// the values of its names.
    pub fn read<'t>(
        scanner: &mut Scanner<'t>,
        line: &PlainLine<'t>,
        target: Target,
        look_up: impl Fn(&str) -> Value,
    ) -> Option<Clean> {
        let code = line.code;
        let symbols = NotedSymbols {
            code,
            look_up,
            names: RefCell::default(),
            has_given_up: Cell::new(false),
        };
        let instruction = &scanner.instruction(line, |name| symbols.number_of(name))?;
        // A comment's sign in quotes cuts the line short.
        code.get(..instruction.span.end as usize)?;
        let assembled = assemble_clean(code, instruction, target, &symbols)?;
        let (encoded, names) = (Encoded::of(instruction, assembled), symbols.names.take());
        // A value that waits for the layout is found again by its name alone.
        let is_name = |span: Span| names.iter().any(|it| it.0.of(code) == span.of(code));
        let is_covered =
            !symbols.has_given_up.get() && encoded.fixup.is_none_or(|it| is_name(it.span));
        is_covered.then_some(Clean { names, encoded })
    }
}

/// Works out a lone name, and arithmetic on numbers, and notes the names that it reads.
struct NotedSymbols<'a, F> {
    code: &'a str,
    look_up: F,
    names: RefCell<Names>,
    has_given_up: Cell<bool>,
}

impl<F: Fn(&str) -> Value> NotedSymbols<'_, F> {
    /// `None` if a number cannot stand for it.
    fn value_of(&self, symbol: Span) -> Option<Value> {
        let name = Some(symbol.of(self.code)).filter(|it| !may_be_built_in(it))?;
        let mut names = self.names.borrow_mut();
        let number = match names.iter().find(|(span, _)| span.of(self.code) == name) {
            Some(&(_, number)) => number,
            None => {
                let number = number_for((self.look_up)(name))?;
                names.push((symbol, number));
                number
            }
        };
        Some(match number {
            RELOCATABLE => Value::Relocatable,
            number => Value::Absolute(number),
        })
    }

    fn number_of(&self, symbol: Span) -> Option<i64> {
        match self.value_of(symbol)? {
            Value::Absolute(value) => Some(value),
            _ => None,
        }
    }

    fn number(&self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            ExprKind::Integer(value) => Some(*value),
            ExprKind::Group(inner) => self.number(inner),
            ExprKind::Unary(op, inner) => Some(unary(*op, self.number(inner)?)),
            ExprKind::Binary(op, left, right) => {
                binary(*op, self.number(left)?, self.number(right)?)
            }
            _ if is_plain_name(expr) => self.number_of(expr.span),
            _ => None,
        }
    }
}

impl<F: Fn(&str) -> Value> Symbols for NotedSymbols<'_, F> {
    fn evaluate(&self, expr: &Expr) -> Result<Value, Finding> {
        let value = match is_plain_name(expr) {
            true => self.value_of(expr.span),
            false => self.number(expr).map(Value::Absolute),
        };
        self.has_given_up.update(|it| it || value.is_none());
        Ok(value.unwrap_or(Value::Unknown))
    }
}

/// Reading one of the assembler's own symbols has effects.
pub fn may_be_built_in(name: &str) -> bool {
    name.starts_with('.') && !name.starts_with(".L")
}

pub fn is_plain_name(expr: &Expr) -> bool {
    let is_unquoted = |name: &str| name.len() == expr.span.range().len();
    matches!(expr.kind, ExprKind::Symbol(name) if is_unquoted(name) && !may_be_built_in(name))
}
