//! Text to statements with spans. Internal to gcnls; knows no instruction set.

mod expr;
mod instruction;
mod span;

pub use expr::{BinaryOp, Expr, ExprKind, UnaryOp};
pub use instruction::{
    Half, Instruction, Name, Operand, OperandKind, Register, RegisterIndex, RegisterPrefix,
};
pub use span::Span;
