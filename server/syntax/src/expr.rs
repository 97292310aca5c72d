//! Integer expressions.

use crate::{Name, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind<'a> {
    Integer(i64),
    /// A symbol, or any bare word: `glc`, `off` and `attr0.x` get their meaning from the
    /// instruction.
    Symbol(&'a str),
    Unary(UnaryOp, Box<Expr<'a>>),
    Binary(BinaryOp, Box<Expr<'a>>, Box<Expr<'a>>),
    /// One of the assembler's own functions, such as `max(a, b)`.
    Function(Name<'a>, Vec<Expr<'a>>),
    /// `symbol@rel32@lo`
    Relocation(Box<Expr<'a>>, Name<'a>),
    /// `(x)` or `[x]`
    Group(Box<Expr<'a>>),
    /// Within an expression, a float stands for the bits of its 64-bit form.
    Float(f64),
    /// `.`, the address of the statement.
    Here,
    /// `1b`, the last label `1:` so far.
    Backward(u64),
    /// `1f`, the next label `1:`.
    Forward(u64),
    /// A value that is missing or malformed. The parser has reported it.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    LogicalNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    OrNot,
    Xor,
    LogicalAnd,
    LogicalOr,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}
