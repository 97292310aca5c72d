//! Registers, and the codes that stand for them in operand fields.

use std::fmt;
use std::sync::LazyLock;

use strum::{EnumCount, EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use crate::{Group, Mark, Processor};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    Vgpr,
    Agpr,
    Sgpr,
    /// The trap handler's scalar registers.
    Ttmp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Low,
    High,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, EnumCount, EnumIter, EnumString, IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Special {
    Vcc,
    VccLo,
    VccHi,
    Exec,
    ExecLo,
    ExecHi,
    M0,
    Null,
    FlatScratch,
    FlatScratchLo,
    FlatScratchHi,
    XnackMask,
    XnackMaskLo,
    XnackMaskHi,
    Tba,
    TbaLo,
    TbaHi,
    Tma,
    TmaLo,
    TmaHi,
    SrcScc,
    SrcVccz,
    SrcExecz,
    SrcSharedBase,
    SrcSharedLimit,
    SrcPrivateBase,
    SrcPrivateLimit,
    SrcPopsExitingWaveId,
    SrcFlatScratchBaseLo,
    SrcFlatScratchBaseHi,
    SrcLdsDirect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    Numbered {
        bank: Bank,
        first: u16,
        count: u8,
        half: Option<Half>,
    },
    Special(Special),
}

struct Codes {
    specials: [Option<u32>; Special::COUNT],
    first_ttmp: u32,
    sgprs: u32,
    ttmps: u32,
}

fn codes(processor: &Processor) -> &'static Codes {
    static ALL: LazyLock<Vec<Codes>> = LazyLock::new(|| {
        let of = |processor| {
            let mut specials = [None; Special::COUNT];
            for row in Group::Register.on(processor) {
                if let Ok(special) = row.name.parse::<Special>() {
                    specials[special as usize] = Some(row.value);
                }
            }
            let value = |group: Group, name| group.value(name, processor).unwrap_or_default();
            Codes {
                specials,
                first_ttmp: value(Group::Register, "ttmp0"),
                sgprs: value(Group::RegisterCount, "s"),
                ttmps: value(Group::RegisterCount, "ttmp"),
            }
        };
        Processor::all().iter().map(of).collect()
    });
    &ALL[processor.index()]
}

impl Bank {
    pub fn prefix(self) -> &'static str {
        match self {
            Bank::Vgpr => "v",
            Bank::Agpr => "a",
            Bank::Sgpr => "s",
            Bank::Ttmp => "ttmp",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Bank::Vgpr => "VGPR",
            Bank::Agpr => "AGPR",
            Bank::Sgpr => "SGPR",
            Bank::Ttmp => "TTMP",
        }
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Bank::Vgpr | Bank::Agpr)
    }

    /// How many registers an instruction can name.
    pub fn size(self, processor: &Processor) -> u32 {
        match self {
            Bank::Vgpr | Bank::Agpr => 256,
            Bank::Sgpr => codes(processor).sgprs,
            Bank::Ttmp => codes(processor).ttmps,
        }
    }

    /// The numbers of registers that a range may have.
    pub fn widths(self) -> &'static [u8] {
        match self {
            Bank::Vgpr | Bank::Agpr => &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32],
            Bank::Sgpr => &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16],
            Bank::Ttmp => &[1, 2, 4, 8, 16],
        }
    }
}

impl Special {
    pub fn all() -> impl Iterator<Item = Special> {
        Special::iter()
    }

    /// The read-only sources may be written without their `src_`.
    pub fn find(name: &str) -> Option<Special> {
        let short =
            || Special::all().find(|special| special.name().strip_prefix("src_") == Some(name));
        name.parse().ok().or_else(short)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The low and high halves of a 64-bit register.
    pub fn halves(self) -> Option<(Special, Special)> {
        use Special::*;
        match self {
            Vcc => Some((VccLo, VccHi)),
            Exec => Some((ExecLo, ExecHi)),
            FlatScratch => Some((FlatScratchLo, FlatScratchHi)),
            XnackMask => Some((XnackMaskLo, XnackMaskHi)),
            Tba => Some((TbaLo, TbaHi)),
            Tma => Some((TmaLo, TmaHi)),
            _ => None,
        }
    }

    pub fn exists_on(self, processor: &Processor) -> bool {
        codes(processor).specials[self as usize].is_some()
    }
}

impl Register {
    pub fn new(bank: Bank, first: u16, count: u8) -> Register {
        Register::Numbered {
            bank,
            first,
            count,
            half: None,
        }
    }

    pub fn bank(self) -> Option<Bank> {
        match self {
            Register::Numbered { bank, .. } => Some(bank),
            Register::Special(_) => None,
        }
    }

    pub fn half(self) -> Option<Half> {
        match self {
            Register::Numbered { half, .. } => half,
            Register::Special(_) => None,
        }
    }

    /// The numbers of its 32-bit registers; empty for a special register.
    pub fn indices(self) -> std::ops::Range<u32> {
        match self {
            Register::Numbered { first, count, .. } => {
                first.into()..u32::from(first) + u32::from(count)
            }
            Register::Special(_) => 0..0,
        }
    }

    /// Its size in 32-bit registers.
    pub fn count(self) -> u8 {
        match self {
            Register::Numbered { count, .. } => count,
            Register::Special(special) => 1 + u8::from(special.halves().is_some()),
        }
    }

    pub fn is_vector(self) -> bool {
        self.bank().is_some_and(Bank::is_vector)
    }

    pub fn overlaps(self, other: Register) -> bool {
        let (own, theirs) = (self.indices(), other.indices());
        self == other
            || (self.bank() == other.bank() && own.start < theirs.end && theirs.start < own.end)
    }

    /// The value that an operand's field is filled from: a nine-bit code, and marks above it.
    pub fn code(self, processor: &Processor) -> u64 {
        let codes = codes(processor);
        match self {
            Register::Special(special) => {
                codes.specials[special as usize].unwrap_or_default().into()
            }
            Register::Numbered {
                bank, first, half, ..
            } => {
                let first = u64::from(first);
                let high = if half == Some(Half::High) {
                    Mark::High.bit()
                } else {
                    0
                };
                match bank {
                    Bank::Sgpr => first,
                    Bank::Ttmp => u64::from(codes.first_ttmp) + first,
                    Bank::Vgpr => first | Mark::Vector.bit() | high,
                    Bank::Agpr => first | Mark::Vector.bit() | Mark::Acc.bit(),
                }
            }
        }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Register::Special(special) => formatter.write_str(special.name()),
            Register::Numbered {
                bank,
                first,
                count: 1,
                half,
            } => {
                let suffix = half.map_or("", |half| if half == Half::Low { ".l" } else { ".h" });
                write!(formatter, "{}{first}{suffix}", bank.prefix())
            }
            Register::Numbered { bank, first, .. } => {
                let last = self.indices().end.saturating_sub(1);
                write!(formatter, "{}[{first}:{last}]", bank.prefix())
            }
        }
    }
}
