//! An instruction as written. Every mnemonic shares one operand grammar; what an operand means
//! is for the assembler to say.

use crate::{Expr, ExprKind, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction<'a> {
    pub mnemonic: Name<'a>,
    /// Operands and modifiers alike, in order.
    pub operands: Vec<Operand<'a>>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operand<'a> {
    pub kind: OperandKind<'a>,
    pub span: Span,
    /// Whether a comma follows. Commas are optional, but they end a run of cache modifiers.
    pub comma: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OperandKind<'a> {
    /// `v0`, `s[4:7]`, `v[base+1].h`
    Register(Register<'a>),
    /// A register that has a name and no number: `vcc`, `m0`, `null`, `src_scc`.
    SpecialRegister(&'a str),
    /// `1.5`, `-4.0`
    Float(f64),
    Expr(Expr<'a>),
    /// `-v0`, `-vcc_lo`, `-|x|`, `-abs(x)`. A minus before a number is part of the number.
    Negate(Box<Operand<'a>>),
    /// `|x|`
    Bars(Box<Operand<'a>>),
    /// `[s0, s1]`, `[0,1,1]`, `[BUF_FMT_32_FLOAT]`
    List(Vec<Operand<'a>>),
    /// `neg(x)`, `lit(1)`, `vmcnt(0)`, `hwreg(HW_REG_MODE, 0, 4)`, `gpr_idx()`
    Call(Name<'a>, Vec<Operand<'a>>),
    /// `offset:16`, `op_sel:[0,1]`, `dim:2D` (whose value is the word `2D`)
    Named(Name<'a>, Box<Operand<'a>>),
    /// `{id: 1, size: 8}`; each item is `Named`.
    Fields(Vec<Operand<'a>>),
    /// The text between the quotes of `"01pi0"`.
    String(&'a str),
    /// The `&` of `vmcnt(0) & lgkmcnt(0)`, or the `|` of `instid0(A) | instskip(B)`.
    Joiner(char),
    /// The `::` between the halves of a dual instruction.
    DoubleColon,
    /// Text that is no operand. The parser has reported it.
    Error,
}

impl<'a> Operand<'a> {
    /// The operands within this one.
    pub fn inner(&self) -> &[Operand<'a>] {
        match &self.kind {
            OperandKind::Negate(inner)
            | OperandKind::Bars(inner)
            | OperandKind::Named(_, inner) => std::slice::from_ref(inner),
            OperandKind::List(items) | OperandKind::Call(_, items) | OperandKind::Fields(items) => {
                items
            }
            _ => &[],
        }
    }

    /// The word, if this operand is a bare word and nothing else.
    pub fn word(&self) -> Option<&'a str> {
        match self.kind {
            OperandKind::Expr(Expr {
                kind: ExprKind::Symbol(word),
                ..
            }) => Some(word),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Register<'a> {
    pub prefix: RegisterPrefix,
    pub index: RegisterIndex<'a>,
    pub half: Option<Half>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterPrefix {
    V,
    S,
    /// `a` or `acc`
    A,
    Ttmp,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RegisterIndex<'a> {
    /// `v7`
    Number(u32),
    /// `v[first]` or `v[first:last]`
    Range(Box<Expr<'a>>, Option<Box<Expr<'a>>>),
    /// The same, worked out as it was read. Only `Scanner::instruction` gives it.
    Known(u16, u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
}

/// The user's name for the nth register of an operand that is written with a symbol, as `v[acc+1]` is of `v[acc:acc+3]`.
pub fn symbolic_register(written: &str, index: usize) -> Option<String> {
    let (before, inner) = written.split_once('[')?;
    let prefix = before
        .rsplit(|it: char| !it.is_ascii_alphabetic())
        .next()
        .filter(|it| !it.is_empty())?;
    let first = inner.split([':', ']']).next()?.trim();
    if !first.starts_with(|it: char| it.is_alphabetic() || "_.$(".contains(it)) {
        return None;
    }
    let numbered = first
        .rsplit_once('+')
        .and_then(|(stem, it)| Some((stem.trim(), it.trim().parse::<u16>().ok()?)));
    let (stem, start) = numbered.unwrap_or((first, 0));
    Some(match usize::from(start) + index {
        0 => format!("{prefix}[{stem}]"),
        offset => format!("{prefix}[{stem}+{offset}]"),
    })
}
