//! The operands of a form: how each is written, and which bits it fills.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;
use strum::{EnumString, IntoStaticStr};

use crate::{Class, Field, table};

/// What an operand or modifier is for. Numbered addresses share a role, as do the two halves of a
/// dual instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Vdst,
    Sdst,
    Src0,
    Src1,
    Src2,
    Src3,
    /// The constant of `v_fmaak` and its like, which is always a literal.
    Imm,
    /// A register that must be spelled out although no field holds it.
    Implied,
    Index,
    Scale0,
    Scale1,
    Simm16,
    Vdata,
    Sdata,
    Vaddr,
    Saddr,
    Sbase,
    Srsrc,
    Ssamp,
    Soffset,
    Addr,
    Data0,
    Data1,
    Attr,
    Tgt,
    A16,
    Abid,
    BankMask,
    Bitop3,
    Blgp,
    BoundCtrl,
    ByteSel,
    Cbsz,
    Clamp,
    Compr,
    Cpol,
    D16,
    Da,
    Dim,
    Dmask,
    Dpp8,
    DppCtrl,
    DstSel,
    DstUnused,
    Fi,
    Format,
    Gds,
    High,
    IndexKey,
    Lwe,
    MatrixAFmt,
    MatrixAReuse,
    MatrixAScale,
    MatrixAScaleFmt,
    MatrixBFmt,
    MatrixBReuse,
    MatrixBScale,
    MatrixBScaleFmt,
    NegHi,
    NegLo,
    Offset,
    Offset0,
    Offset1,
    Omod,
    OpSel,
    OpSelHi,
    R128,
    RowMask,
    ScaleSel,
    Src0Sel,
    Src1Sel,
    Tfe,
    Unorm,
    Vm,
    WaitExp,
    WaitVaVdst,
    WaitVdst,
    WaitVmVsrc,
    /// Fixed text.
    #[strum(serialize = "-")]
    Word,
}

/// How an operand is written.
#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Syntax {
    /// A register or constant.
    #[strum(disabled)]
    Value(&'static Class),
    /// Fixed text, such as `off`, `offen` or `::`.
    #[strum(disabled)]
    Word(&'static str),
    /// Any integer; it is cut to the field.
    Integer,
    /// A 16-bit integer, signed or not.
    Integer16,
    Unsigned16,
    Branch,
    Endpgm,
    /// An eight-bit offset of GFX6 and GFX7.
    SmrdOffset,
    /// An offset of GFX7 that needs more than eight bits.
    SmrdLiteral,
    SmemOffset,
    Hwreg,
    Sendmsg,
    Waitcnt,
    Depctr,
    Delay,
    GprIdx,
    InterpSlot,
    /// `attr3.x`; the value is the number, with the channel from bit 8.
    Attribute,
    ExportTarget,
    /// `name`, or `noname` for the opposite.
    Flag,
    /// `name:4`
    Number,
    /// `name:[0,1,1]`
    Bits,
    FlatOffset,
    Swizzle,
    Format,
    Cache,
    /// Cache bits that must ask for an atomic's old value.
    CacheReturn,
    CacheNoReturn,
    Omod,
    Dim,
    /// `r128`, or `a16` where that has taken its bit.
    R128,
    Dpp8,
    DppControl,
    BoundControl,
    Blgp,
}

/// The type as which a source's constant is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ValueType {
    I16,
    I32,
    I64,
    F16,
    Bf16,
    F32,
    F64,
    V2I16,
    V2F16,
    V2Bf16,
    V2I32,
    V2F32,
    /// Two halves, where from GFX11 an inline constant fills both.
    #[strum(serialize = "v2f16-splat")]
    V2F16Splat,
    /// Two halves, where every constant is a literal.
    #[strum(serialize = "v2f16-literal")]
    V2F16Literal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Reads,
    Writes,
    /// Reads and writes.
    Updates,
}

/// A source modifier around a register or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Wrapper {
    /// Negation or absolute value.
    Neg,
    Sext,
    NegConstant,
    SextConstant,
    Lit,
}

#[derive(Debug)]
pub struct Slot {
    /// `src0`, `vaddr3` or `vdstX`; for a modifier, its keyword.
    pub name: &'static str,
    pub role: Role,
    pub syntax: Syntax,
    pub access: Access,
    pub value_type: Option<ValueType>,
    pub optional: bool,
    /// The value of an optional operand that is left out.
    pub default: u64,
    pub maximum: Option<u32>,
    pub field: Field,
    /// A DPP pattern that has no value would be read as a symbol here.
    pub needs_colon: bool,
    wrappers: u8,
}

/// Forms with the same signature share their slots.
impl PartialEq for Slot {
    fn eq(&self, other: &Slot) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Slot {
    fn parse(mut words: impl Iterator<Item = &'static str>) -> Option<Slot> {
        let (name, written) = (words.next()?, words.next()?);
        let between = |open, close| written.strip_prefix(open)?.strip_suffix(close);
        let syntax = match (between('"', '"'), between('<', '>')) {
            (Some(word), _) => Syntax::Word(word),
            (_, Some(class)) => Syntax::Value(Class::find(class)?),
            _ => written.parse().ok()?,
        };
        let stem = if name.starts_with("vaddr") {
            "vaddr"
        } else {
            name.trim_end_matches(['X', 'Y'])
        };
        let mut slot = Slot {
            name: if let Syntax::Word(word) = syntax {
                word
            } else {
                name
            },
            role: stem.parse().ok()?,
            syntax,
            access: Access::Reads,
            value_type: None,
            optional: false,
            default: 0,
            maximum: None,
            field: Field::default(),
            needs_colon: false,
            wrappers: 0,
        };
        for word in words {
            match word.split_once('=').unwrap_or((word, "")) {
                ("writes", _) => slot.access = Access::Writes,
                ("updates", _) => slot.access = Access::Updates,
                ("optional", _) => slot.optional = true,
                ("needs-colon", _) => slot.needs_colon = true,
                ("within", names) => {
                    for name in names.split(',') {
                        slot.wrappers |= 1 << name.parse::<Wrapper>().ok()? as u8;
                    }
                }
                ("type", name) => slot.value_type = Some(name.parse().ok()?),
                ("default", value) => slot.default = value.parse().ok()?,
                ("maximum", value) => slot.maximum = Some(value.parse().ok()?),
                ("bits", runs) => slot.field = Field::parse(runs)?,
                _ => return None,
            }
        }
        Some(slot)
    }

    pub fn allows(&self, wrapper: Wrapper) -> bool {
        self.wrappers >> wrapper as u8 & 1 == 1
    }

    pub fn class(&self) -> Option<&'static Class> {
        match self.syntax {
            Syntax::Value(class) => Some(class),
            _ => None,
        }
    }

    /// Whether it is found by its keyword, and not by its place among the commas.
    #[inline]
    pub fn is_modifier(&self) -> bool {
        use Syntax::*;
        match self.syntax {
            Word(word) => {
                !(matches!(word, "off" | "[" | "]" | "::") || word.starts_with("v_dual_"))
            }
            Value(_) | Integer | Integer16 | Unsigned16 | Branch | Endpgm | SmrdOffset
            | SmrdLiteral | SmemOffset | Hwreg | Sendmsg | Waitcnt | Depctr | Delay | GprIdx
            | InterpSlot | Attribute | ExportTarget => false,
            _ => true,
        }
    }
}

type Signature = (&'static str, OnceLock<Option<Vec<Slot>>>);

type Signatures = LazyLock<FxHashMap<&'static str, Signature>>;

static LATEST: Signatures = LazyLock::new(|| index(include_str!("../data/signatures.txt")));
static OLDER: Signatures = LazyLock::new(|| index(include_str!("../data/older/signatures.txt")));

fn index(text: &'static str) -> FxHashMap<&'static str, Signature> {
    let blocks = Vec::from_iter(table::blocks(text)).into_iter();
    FxHashMap::from_iter(blocks.map(|(name, rows)| (name, (rows, OnceLock::new()))))
}

/// Does what the first use of any form would otherwise have to wait for.
pub fn prepare_forms() {
    LazyLock::force(&LATEST);
}

pub(crate) fn find(name: &str) -> Option<&'static [Slot]> {
    let (rows, slots) = LATEST.get(name).or_else(|| OLDER.get(name))?;
    slots
        .get_or_init(|| table::rows(rows).map(Slot::parse).collect())
        .as_deref()
}
