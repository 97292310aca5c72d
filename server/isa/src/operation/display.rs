//! Writes an operation as C would.

use std::fmt;

use super::operator::Notation;
use super::{Expression, Operation, Operator, Type};

impl Operation {
    /// One for each step.
    pub fn lines(&self) -> Vec<String> {
        let text = |expression| text(expression, self.usual_type);
        let steps = self.steps.iter();
        steps
            .map(|step| format!("{} = {}", text(&step.target), text(&step.value)))
            .collect()
    }
}

/// `D = S0 + S1; SCC = D != 0`
impl fmt::Display for Operation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.lines().join("; "))
    }
}

fn text(expression: &Expression, usual: Type) -> String {
    let (operator, arguments) = match expression {
        Expression::Operand(operand, kind) if *kind == operand.implied_type(usual) => {
            return operand.name().to_owned();
        }
        Expression::Operand(operand, kind) => return format!("{}.{}", operand.name(), kind.name()),
        Expression::Integer(value) => return value.to_string(),
        Expression::Float(value) => return format!("{value:?}"),
        Expression::Apply(operator, arguments) => (*operator, arguments),
    };
    let parts = arguments.iter().enumerate().map(|(place, argument)| {
        let part = text(argument, usual);
        match argument {
            Expression::Apply(inner, _) if needs_brackets(operator, *inner, place == 0) => {
                format!("({part})")
            }
            _ => part,
        }
    });
    let parts: Vec<_> = parts.collect();
    match (operator.notation(), parts.as_slice()) {
        (Notation::Infix(sign, _), [left, right]) => format!("{left} {sign} {right}"),
        (Notation::Prefix(sign), [value]) => format!("{sign}{value}"),
        (Notation::Choice, [test, yes, no]) => format!("{test} ? {yes} : {no}"),
        (Notation::Subscript, [whole, index]) => format!("{whole}[{index}]"),
        _ => format!("{}({})", operator.name(), parts.join(", ")),
    }
}

/// Few readers know C's precedence of shifts and bitwise operators, so those always get them.
fn needs_brackets(outer: Operator, inner: Operator, is_first: bool) -> bool {
    use Operator::{And, Or, ShiftLeft, ShiftRight, Xor};
    let is_bitwise = |it| matches!(it, And | Or | Xor | ShiftLeft | ShiftRight);
    match (outer.notation(), inner.notation()) {
        (Notation::Call(_) | Notation::Subscript, _) => false,
        (_, Notation::Choice) | (Notation::Prefix(_), Notation::Infix(..)) => true,
        (Notation::Infix(_, around), Notation::Infix(_, within)) => {
            let is_mixed = outer != inner && (is_bitwise(outer) || is_bitwise(inner));
            is_mixed || within < around || (within == around && !is_first)
        }
        _ => false,
    }
}
