//! `.amdgcn.next_free_vgpr` and `.amdgcn.next_free_sgpr`, which rise with each register named.

use gcnls_diagnostics::Finding;
use gcnls_encode::{Symbols, Value};
use gcnls_expand::symbols::builtin::{NEXT_FREE_SGPR, NEXT_FREE_VGPR};
use gcnls_expand::symbols::{Scope, Term};
use gcnls_isa::{Bank, Inst, Register};
use gcnls_syntax::{Expr, Operand, OperandKind, RegisterIndex, RegisterPrefix};

use crate::layout::Emitter;

/// How the names of both begin. A source without it is spared the counting.
pub const COUNTERS: &str = ".amdgcn.next_free_";

/// The end of a register that raised a counter, and the version after that.
pub type Rise = (u32, usize);

/// The symbols within an instruction: an operand sees the registers to its left counted.
pub struct Counted<'a> {
    pub before: Scope<'a>,
    pub rises: &'a [Rise],
}

impl Symbols for Counted<'_> {
    fn evaluate(&self, expr: &Expr) -> Result<Value, Finding> {
        let rise = self.rises.iter().rfind(|(end, _)| *end <= expr.span.start);
        let version = rise.map_or(self.before.version, |&(_, version)| version);
        Scope {
            version,
            ..self.before
        }
        .evaluate(expr)
    }
}

pub fn count_registers(out: &mut Emitter, operands: &[Operand], rises: &mut Vec<Rise>) {
    for operand in operands {
        let OperandKind::Register(register) = &operand.kind else {
            count_registers(out, operand.inner(), rises);
            continue;
        };
        let counter = match register.prefix {
            RegisterPrefix::V => NEXT_FREE_VGPR,
            RegisterPrefix::S => NEXT_FREE_SGPR,
            RegisterPrefix::A | RegisterPrefix::Ttmp => continue,
        };
        let scope = out.scope();
        let last = match &register.index {
            RegisterIndex::Number(number) => Some(i64::from(*number)),
            RegisterIndex::Known(_, last) => Some(i64::from(*last)),
            RegisterIndex::Range(first, last) => {
                let term = Term::of(last.as_ref().unwrap_or(first), &scope);
                term.ok().and_then(|term| term.constant())
            }
        };
        let raised = match (scope.term(counter, operand.span).constant(), last) {
            (Some(count), Some(last)) if last >= count => Term::Constant(last.saturating_add(1)),
            (Some(_), None) => Term::Unknown,
            _ => continue,
        };
        out.cx.symbols.assume(counter, raised);
        rises.push((operand.span.end, out.cx.symbols.version));
    }
}

/// The same for an instruction that does not read them.
pub fn count_bound_registers(out: &mut Emitter, inst: &Inst) {
    for (counted, counter) in [(Bank::Vgpr, NEXT_FREE_VGPR), (Bank::Sgpr, NEXT_FREE_SGPR)] {
        let ends = inst.registers().filter_map(|it| match it {
            Register::Numbered {
                bank, first, count, ..
            } if bank == counted => Some(i64::from(first) + i64::from(count)),
            _ => None,
        });
        if let Some(end) = ends.max()
            && matches!(out.scope().value(counter), Value::Absolute(count) if count < end)
        {
            out.cx.symbols.assume(counter, Term::Constant(end));
        }
    }
}

pub fn forget_register_counts(out: &mut Emitter) {
    for counter in [NEXT_FREE_VGPR, NEXT_FREE_SGPR] {
        if out.cx.symbols.is_defined(counter).is_some() {
            out.cx.symbols.forget(counter);
        }
    }
}
