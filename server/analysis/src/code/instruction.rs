//! An instruction, with the registers that it reads and writes.

use std::sync::Arc;

use foldhash::HashMap;
use gcnls_encode::SpannedInst;
use gcnls_isa::{Access, Bank, Form, Format, Half, Role, Slot, Target, Trait};
use gcnls_object::{PlacedInstruction, Stretch};
use gcnls_syntax::Span;

use super::{Cfg, Units};

pub struct Instruction<'a> {
    pub placed: &'a PlacedInstruction,
    pub form: &'static Form,
    pub inst: &'a SpannedInst,
    /// The operands in their order, then the implicit registers.
    pub uses: Arc<[Use]>,
    pub block: usize,
    /// Unlike the assembler's, it goes on through instructions that are written as numbers.
    pub stretch: Stretch,
    /// The `s_nop 0` words of alignment just before it, which a branch to it does not run.
    pub padding: u32,
    pub(super) class: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub units: Units,
    pub access: Access,
    /// `None` if the instruction does not name the register.
    pub slot: Option<&'static Slot>,
    /// The operand, or else the whole instruction.
    pub span: Span,
    /// If only 16 bits are named.
    pub half: Option<Half>,
}

impl Use {
    pub fn reads(&self) -> bool {
        self.access != Access::Writes
    }

    pub fn writes(&self) -> bool {
        self.access != Access::Reads
    }

    pub fn role(&self) -> Option<Role> {
        self.slot.map(|slot| slot.role)
    }
}

impl Instruction<'_> {
    pub fn reads(&self) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(|it| it.reads())
    }

    pub fn writes(&self) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(|it| it.writes())
    }

    pub fn mnemonic_span(&self) -> Span {
        self.placed.mnemonic
    }

    /// The constant of a SOPP or SOPK instruction, or else zero.
    pub fn simm16(&self) -> u16 {
        self.inst.integer(Role::Simm16).unwrap_or(0) as u16
    }

    /// The first VGPR operand that some of these bits of `s_set_vgpr_msb` apply to.
    pub fn operand_with_high_bits(&self, bits: u8) -> Option<Span> {
        let is_affected =
            |slot| msb_position(self.form, slot).is_some_and(|at| bits >> at & 3 != 0);
        let mut vgprs = self
            .uses
            .iter()
            .filter(|it| it.units.bank() == Some(Bank::Vgpr));
        Some(vgprs.find(|it| it.slot.is_some_and(is_affected))?.span)
    }

    /// The address after it.
    pub fn end(&self) -> u64 {
        self.placed.offset + self.placed.bytes().len() as u64
    }
}

impl<'a> Cfg<'a> {
    /// `placed` is in the order of addresses. `starts` are the instructions at which the high bits of
    /// VGPR numbers are not those of the instruction before, in order.
    pub(super) fn decode(
        &mut self,
        placed: &[&'a PlacedInstruction],
        mut starts: &[(usize, u8)],
    ) -> Option<()> {
        let mut classes = HashMap::default();
        let (mut high_bits, mut buffer) = (0, Vec::new());
        for &placed in placed {
            if self.is_cancelled() {
                return None;
            }
            if let [(at, bits), later @ ..] = starts
                && *at == self.instructions.len()
            {
                (high_bits, starts) = (*bits, later);
            }
            let stretch = self.joined(placed.stretch);
            let before = (self.instructions.last()).filter(|it| it.stretch == stretch);
            let padding = before.map_or(0, |it| placed.offset.saturating_sub(it.end()) / 4);
            // Lines share an `Inst` only if their text is the same. A branch's offset, and the
            // `s_nop` that may follow it, are added later.
            let (inst, bytes) = (Arc::as_ptr(&placed.inst).addr(), placed.bytes());
            let word = bytes.first_chunk().copied().map_or(0, u32::from_le_bytes);
            let key = (inst, word, bytes.len() as u8, high_bits);
            let mut new_class = || {
                self.samples.push(self.instructions.len());
                self.samples.len() as u32 - 1
            };
            let class = match Arc::strong_count(&placed.inst) {
                1 => new_class(),
                _ => *classes.entry(key).or_insert_with(new_class),
            };
            let uses = match self.instructions.get(self.samples[class as usize]) {
                Some(sample) => sample.uses.clone(),
                None => {
                    find_uses(placed, self.target, high_bits, &mut buffer);
                    Arc::from(&buffer[..])
                }
            };
            let instruction = Instruction {
                placed,
                form: placed.inst.form,
                inst: &placed.inst,
                uses,
                block: 0,
                stretch,
                padding: padding.try_into().unwrap_or(u32::MAX),
                class,
            };
            high_bits = instruction.sets_high_bits(self.target).unwrap_or(high_bits);
            self.addresses.push(instruction.address());
            self.instructions.push(instruction);
        }
        Some(())
    }
}

fn find_uses(placed: &PlacedInstruction, target: Target, high_bits: u8, uses: &mut Vec<Use>) {
    let form = placed.inst.form;
    uses.clear();
    for (register, slot, span) in placed.inst.spanned_registers() {
        let Some(mut units) = Units::of(register, target.wave) else {
            continue;
        };
        if high_bits != 0 && register.bank() == Some(Bank::Vgpr) {
            let base = msb_position(form, slot).map_or(0, |at| u16::from(high_bits >> at & 3) << 8);
            (units.start, units.end) = (units.start + base, units.end + base);
        }
        let access = match slot.access {
            Access::Writes if slot.role == Role::Vdst && form.is(Trait::Accumulates) => {
                Access::Updates
            }
            Access::Reads if form.is_spelled_vcc_result(slot) => Access::Writes,
            access => access,
        };
        uses.push(Use {
            units,
            access,
            slot: Some(slot),
            span,
            half: register.half(),
        });
    }
    let reads = placed.inst.implicit_reads(target);
    let implicit = (reads.map(|it| (it, Access::Reads)))
        .chain(form.implicit_writes().map(|it| (it, Access::Writes)));
    for (state, access) in implicit {
        let Some(units) = Units::implicit(state, target.wave) else {
            continue;
        };
        if !uses
            .iter()
            .any(|it| it.units == units && it.access == access)
        {
            let (slot, span, half) = (None, placed.span, None);
            uses.push(Use {
                units,
                access,
                slot,
                span,
                half,
            });
        }
    }
}

/// Where `s_set_vgpr_msb` has the two high bits of an operand's register number.
fn msb_position(form: &Form, slot: &Slot) -> Option<u8> {
    const SOURCES: [u8; 3] = [0, 2, 4];
    const DESTINATION: u8 = 6;
    let is_fmamk = || form.mnemonic.contains("fmamk") && form.format == Format::Vop2;
    match slot.role {
        Role::Vdst => Some(DESTINATION),
        Role::Vdata if form.format.is_flat() => Some(SOURCES[1]),
        Role::Vdata => Some(DESTINATION),
        Role::Src1 if is_fmamk() => Some(SOURCES[2]),
        Role::Vaddr if form.format.is_image() => {
            let number = slot.name.trim_start_matches("vaddr").parse().unwrap_or(0);
            SOURCES.get::<usize>(number).copied()
        }
        Role::Src0 | Role::Addr | Role::Vaddr => Some(SOURCES[0]),
        Role::Src1 | Role::Data0 => Some(SOURCES[1]),
        Role::Src2 | Role::Data1 => Some(SOURCES[2]),
        _ => None,
    }
}
