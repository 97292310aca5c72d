//! One encoding of a mnemonic, with one choice of operand classes.

use std::ops::RangeInclusive;

use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use crate::effect::{Effect, Effects};
use crate::{Access, Availability, Bank, Feature, Role, Slot, Syntax, Target, Words, signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Format {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    /// Also SMRD, its forerunner on GFX6 and GFX7.
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vopd,
    Vopd3,
    Vintrp,
    Vinterp,
    Ldsdir,
    Ds,
    Flat,
    Global,
    Scratch,
    Mubuf,
    Mtbuf,
    Mimg,
    Vimage,
    Vsample,
    Exp,
}

impl Format {
    pub fn is_vector_alu(self) -> bool {
        use Format::*;
        matches!(self, Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vopd | Vopd3)
    }

    pub fn is_vop3(self) -> bool {
        matches!(self, Format::Vop3 | Format::Vop3p)
    }

    pub fn is_dual(self) -> bool {
        matches!(self, Format::Vopd | Format::Vopd3)
    }

    pub fn is_flat(self) -> bool {
        matches!(self, Format::Flat | Format::Global | Format::Scratch)
    }

    pub fn is_buffer(self) -> bool {
        matches!(self, Format::Mubuf | Format::Mtbuf)
    }

    pub fn is_image(self) -> bool {
        matches!(self, Format::Mimg | Format::Vimage | Format::Vsample)
    }
}

/// The ending of a mnemonic that asks for one encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr)]
pub enum Suffix {
    #[strum(serialize = "_e64_dpp")]
    E64Dpp,
    #[strum(serialize = "_e32")]
    E32,
    #[strum(serialize = "_e64")]
    E64,
    #[strum(serialize = "_sdwa")]
    Sdwa,
    #[strum(serialize = "_dpp")]
    Dpp,
}

impl Suffix {
    pub fn text(self) -> &'static str {
        self.into()
    }

    /// Splits a mnemonic as written into its stem and its suffix.
    pub fn split(name: &str) -> (&str, Option<Suffix>) {
        let split = Suffix::iter()
            .find_map(|suffix| Some((name.strip_suffix(suffix.text())?, Some(suffix))));
        split.unwrap_or((name, None))
    }
}

/// A fact about a form that a rule or an analysis needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Trait {
    Load,
    Store,
    Branch,
    Call,
    NoFallthrough,
    Commutes,
    /// Its destination is also its third source.
    Accumulates,
    Transcendental,
    Packed,
    PackedF32,
    Dot,
    Mfma,
    Wmma,
    Swmmac,
    Permlane16,
    /// `clamp` saturates an integer result.
    IntegerClamp,
    /// An atomic that does not return the old value.
    Atomic,
    AtomicReturn,
    /// A scalar load through a buffer descriptor.
    Buffer,
    Gws,
    Tensor,
    /// It takes `scale_offset`.
    ScaleOffset,
    /// Which family of `th:` names it takes, if not those of loads.
    HintStore,
    HintAtomic,
    /// Modifiers give the formats, and so the sizes, of the first two sources.
    SizedByFormat,
    /// It runs on the 64-bit ALU, which has a single DPP pattern.
    DoubleRateDpp,
    Gather,
    Msaa,
    Bvh,
    /// Its ray directions are 16-bit.
    A16,
    /// Its gradients are 16-bit.
    G16,
    /// What an image address is made of.
    Gradients,
    Coordinates,
    Lod,
    ExtraAddress,
    TwoExtraAddresses,
    /// Its sources are swapped, as in `v_subrev`.
    Reversed,
    /// It reads one scalar value where others may read two.
    OneScalar,
    /// M0 as its lane select does not use the constant bus.
    LaneSelectM0,
    NoAbs,
    /// Its source must be a VGPR, whatever its class says.
    VgprSource,
    AccumulatorWrite,
    /// Its data may start at an odd register.
    AnyAlignment,
    /// It has `neg:[..]` in place of `blgp`.
    NegForBlgp,
    /// Its register must be `null`.
    NullOnly,
    /// `dst_sel` must be `DWORD`.
    WholeDestination,
    /// llvm-mc takes this VOPD3 form even where VOPD would do.
    PrefersLong,
}

/// State that an instruction uses without naming it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Implicit {
    Exec,
    Vcc,
    Scc,
    M0,
    Mode,
    #[strum(serialize = "flat_scr", to_string = "flat_scratch")]
    FlatScratch,
    AsyncCnt,
    TensorCnt,
}

impl Implicit {
    pub fn all() -> impl Iterator<Item = Implicit> {
        Implicit::iter()
    }
}

#[derive(Debug)]
pub struct Form {
    pub mnemonic: &'static str,
    pub availability: Availability,
    pub format: Format,
    /// The suffix that selects this form, if any does.
    pub suffix: Option<Suffix>,
    /// The encoding with every operand's value zero.
    pub base: Words,
    pub slots: &'static [Slot],
    /// Of its slots, as a set.
    roles: u128,
    has_branch_offset: bool,
    traits: u64,
    effects: Effects,
    reads: u8,
    writes: u8,
}

/// Each form of a release exists once.
impl PartialEq for Form {
    fn eq(&self, other: &Form) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Form {
    pub(crate) fn parse(
        mnemonic: &'static str,
        effects: Effects,
        mut words: impl Iterator<Item = &'static str>,
    ) -> Option<Form> {
        let mut form = Form {
            mnemonic,
            availability: Availability::parse(words.next()?)?,
            format: words.next()?.parse().ok()?,
            suffix: words.next()?.parse().ok(),
            base: Words::parse(words.next()?)?,
            slots: signature::find(words.next()?)?,
            roles: 0,
            has_branch_offset: false,
            traits: 0,
            effects,
            reads: 0,
            writes: 0,
        };
        for slot in form.slots {
            form.roles |= 1 << slot.role as u8;
            form.has_branch_offset |= slot.syntax == Syntax::Branch;
        }
        let set = |names: &str| {
            names.split(',').try_fold(0, |set, name| {
                Some(set | 1 << name.parse::<Implicit>().ok()? as u8)
            })
        };
        for word in words {
            match word.split_once('=') {
                Some(("reads", names)) => form.reads = set(names)?,
                Some(("writes", names)) => form.writes = set(names)?,
                _ => form.traits |= 1 << word.parse::<Trait>().ok()? as u8,
            }
        }
        Some(form)
    }

    #[inline]
    pub fn is(&self, wanted: Trait) -> bool {
        self.traits >> wanted as u8 & 1 == 1
    }

    #[inline]
    pub fn has(&self, effect: Effect) -> bool {
        self.effects.contains(effect)
    }

    pub fn reads(&self, state: Implicit) -> bool {
        self.reads >> state as u8 & 1 == 1
    }

    pub fn writes(&self, state: Implicit) -> bool {
        self.writes >> state as u8 & 1 == 1
    }

    pub fn implicit_writes(&self) -> impl Iterator<Item = Implicit> {
        Implicit::iter().filter(|state| self.writes(*state))
    }

    #[inline]
    pub fn has_slot(&self, role: Role) -> bool {
        self.roles >> role as u8 & 1 == 1
    }

    /// Whether it is a direct branch or call.
    pub fn has_branch_offset(&self) -> bool {
        self.has_branch_offset
    }

    /// The first operand with this role.
    #[inline]
    pub fn slot(&self, role: Role) -> Option<&'static Slot> {
        if !self.has_slot(role) {
            return None;
        }
        self.slots.iter().find(|slot| slot.role == role)
    }

    /// What it does to an operand. The tables count the base of a relative destination as a
    /// source, since the register written is that one plus M0.
    pub fn access(&self, slot: &Slot) -> Access {
        let is_relative = (self.has(Effect::IndexesSgprs) || self.has(Effect::IndexesVgprs))
            && (self.mnemonic.contains("_movreld") || self.mnemonic.contains("_movrelsd"));
        match is_relative && self.slots.first().is_some_and(|it| it.role == slot.role) {
            true => Access::Writes,
            false => slot.access,
        }
    }

    /// The size of its vector destination.
    pub fn result_registers(&self) -> Option<u32> {
        let target = Target::new(self.availability.processors.iter().next()?);
        let accepts = self.slot(Role::Vdst)?.class()?.on(target);
        let width = accepts.width(Bank::Vgpr).or(accepts.width(Bank::Agpr))?;
        Some(width.into())
    }

    /// The name after the `::` of a dual instruction.
    pub fn second_half(&self) -> Option<&'static str> {
        let mut names = self.slots.iter().map(|slot| slot.name);
        names.find(|name| name.starts_with("v_dual_"))
    }

    pub fn is_dpp(&self) -> bool {
        self.has_slot(Role::DppCtrl) || self.has_slot(Role::Dpp8)
    }

    pub fn is_sdwa(&self) -> bool {
        self.suffix == Some(Suffix::Sdwa)
    }

    /// The offsets that the form can hold, where they are checked at all.
    pub fn offset_range(&self, target: Target) -> Option<RangeInclusive<i64>> {
        let generation = target.generation();
        let has_signed_buffers =
            generation >= 12 && target.has_quirk(crate::Quirk::SignedBufferOffsets);
        let (bits, is_signed) = match self.format {
            format if format.is_flat() => match generation {
                _ if !target.has(Feature::FlatOffsets) => (0, false),
                12.. => (23, true),
                _ => (
                    if generation == 10 { 11 } else { 12 },
                    format != Format::Flat,
                ),
            },
            Format::Smem if generation < 8 => return None,
            Format::Smem => (
                if generation >= 12 { 23 } else { 20 },
                generation > 8 && !self.is(Trait::Buffer) || has_signed_buffers,
            ),
            format if format.is_buffer() => {
                (if generation >= 12 { 23 } else { 12 }, has_signed_buffers)
            }
            _ => (16, false),
        };
        Some(if is_signed { -(1 << bits) } else { 0 }..=(1 << bits) - 1)
    }

    /// Whether a literal may follow its own words.
    pub fn has_room_for_literal(&self, target: Target) -> bool {
        let longest = if target.has(Feature::Vop3Literal) {
            8
        } else {
            4
        };
        self.size() <= longest
    }

    /// Whether the operand spells out a `vcc` that is written. No field holds such an operand, so the
    /// tables count the write as implicit.
    pub fn is_spelled_vcc_result(&self, slot: &Slot) -> bool {
        slot.role == Role::Sdst && slot.field.runs().is_empty() && self.writes(Implicit::Vcc)
    }

    /// The size in bytes, without a trailing literal.
    pub fn size(&self) -> usize {
        4 * self.base.as_slice().len()
    }
}
