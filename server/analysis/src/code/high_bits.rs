//! What `s_set_vgpr_msb` has set on the ways into each block.

use gcnls_isa::{Effect, Feature, Role, Target};

use super::{Cfg, Instruction};

/// The first two different settings that arrive, each with its instruction. A function starts with zero.
#[derive(Clone, Default)]
pub struct HighBits(pub Vec<(u8, Option<usize>)>);

impl HighBits {
    fn add(&mut self, setting: (u8, Option<usize>)) -> bool {
        let is_new = self.0.len() < 2 && self.0.iter().all(|it| it.0 != setting.0);
        self.0.extend(is_new.then_some(setting));
        is_new
    }
}

const MODE_REGISTER: u16 = 1;

impl Instruction<'_> {
    /// The high bits of VGPR numbers that it sets, in the order of `s_set_vgpr_msb`.
    pub fn sets_high_bits(&self, target: Target) -> Option<u8> {
        if self.form.has(Effect::SetsVgprHighBits) {
            return Some(self.simm16() as u8);
        }
        let sets_mode = target.has(Feature::Gfx1250)
            && self.form.has(Effect::WritesHardwareRegister)
            && self.simm16() & 63 == MODE_REGISTER;
        if !sets_mode {
            return None;
        }
        // Whichever field is named, a constant's bits 12 to 19 go there too, with the destination's first.
        let value = self.setreg_constant()?;
        Some(((value >> 12) as u8).rotate_right(2))
    }

    /// The value of `s_setreg_imm32_b32`.
    pub fn setreg_constant(&self) -> Option<u64> {
        let immediate = self.inst.integer(Role::Imm).map(|it| it as u64);
        self.inst.constant(Role::Imm).or(immediate)
    }
}

impl Cfg<'_> {
    /// For each block. Empty if nothing sets them.
    pub fn high_bits(&self) -> Vec<HighBits> {
        let setting = |it: &Instruction| it.sets_high_bits(self.target);
        if self.samples().all(|it| setting(it).is_none()) {
            return Vec::new();
        }
        let mut is_start = vec![false; self.blocks.len()];
        for function in &self.functions {
            is_start[self.instructions[function.range.start].block] = true;
        }
        let run = |block: usize, bits: &mut HighBits| {
            if is_start[block] {
                bits.add((0, None));
            }
            let mut own = self.instructions_of(block).rev();
            if let Some(last) = own.find_map(|(at, it)| Some((setting(it)?, Some(at)))) {
                bits.0 = vec![last];
            }
            true
        };
        let join = |into: &mut HighBits, bits: &HighBits, _| {
            bits.0.iter().fold(false, |any, it| any | into.add(*it))
        };
        let mut all = Vec::from_iter(self.forward(run, join).into_iter().map(|it| it.1));
        for (bits, _) in all.iter_mut().zip(is_start).filter(|it| it.1) {
            bits.add((0, None));
        }
        all
    }

    /// The setting at the start of each block that has a single one. `None` if the order of the text
    /// gives the same, as it does in a compiler's output.
    pub(super) fn high_bits_by_flow(&self) -> Option<Vec<(usize, u8)>> {
        let (mut starts, mut by_text, mut differs) = (Vec::new(), 0, false);
        for (block, bits) in self.high_bits().iter().enumerate() {
            if let [(only, _)] = bits.0[..] {
                differs |= only != by_text;
                starts.push((self.blocks[block].range.start, only));
            }
            let mut own = self.instructions_of(block).rev();
            by_text = own
                .find_map(|it| it.1.sets_high_bits(self.target))
                .unwrap_or(by_text);
        }
        differs.then_some(starts)
    }
}
