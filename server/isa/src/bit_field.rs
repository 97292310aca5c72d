//! Divides an instruction's bits into named fields.
//!
//! An operand's bits are the runs by which the encoder fills them. The format's layout names the
//! rest.

use std::ops::Range;

use crate::{Feature, Form, Format, Layout, Mark, Role, Run, Slot, Syntax, Target};

pub const RESERVED: &str = "reserved";
/// The value of src0 that announces a DPP or SDWA word.
pub const MARKER: &str = "marker";
pub const LITERAL: &str = "literal";

/// Adjacent bits of one word.
#[derive(Clone, Debug)]
pub struct BitField {
    pub name: String,
    pub bits: Range<u32>,
    /// The operands that can fill it. Several if, say, `neg_lo` and `-v0` set the same bit.
    pub slots: Vec<&'static Slot>,
    /// Whether it holds a fact about an operand, such as its sign, and not the operand itself.
    pub is_mark: bool,
}

impl BitField {
    pub fn value(&self, words: &[u32]) -> u32 {
        let word = words.get(self.bits.start as usize / 32).unwrap_or(&0);
        word >> (self.bits.start % 32) & u32::MAX >> (32 - self.bits.len())
    }

    /// `30:25`, or `31` for one bit.
    pub fn place(&self) -> String {
        match self.bits.len() {
            1 => self.bits.start.to_string(),
            _ => format!("{}:{}", self.bits.end - 1, self.bits.start),
        }
    }

    pub fn is_filled_by(&self, slot: &Slot) -> bool {
        self.slots.contains(&slot)
    }
}

/// What a run says about its operand, if it is not the operand's number.
fn mark(form: &Form, slot: &Slot, run: &Run) -> Option<&'static str> {
    let vector = if form.format == Format::Exp {
        "en"
    } else {
        "sgpr"
    };
    let names = [
        (Mark::Vector, vector),
        (Mark::Acc, "acc"),
        (Mark::High, "high"),
        (Mark::Neg, "neg"),
        (Mark::Abs, "abs"),
        (Mark::Sext, "sext"),
        (Mark::NotVcc, "used"),
    ];
    match slot.syntax {
        Syntax::Attribute if run.from >= 8 => Some("chan"),
        Syntax::Value(_) => {
            let found = names.iter().find(|(mark, _)| *mark as u8 == run.from);
            found.map(|(_, name)| *name)
        }
        _ => None,
    }
}

/// One field for each bit.
struct Bits(Vec<BitField>);

impl Bits {
    fn within(&mut self, bits: Range<u32>) -> impl Iterator<Item = &mut BitField> {
        self.0.iter_mut().skip(bits.start as usize).take(bits.len())
    }

    fn name(&mut self, bits: Range<u32>, name: &str) {
        self.within(bits)
            .for_each(|bit| name.clone_into(&mut bit.name));
    }

    fn fill(&mut self, form: &Form, slot: &'static Slot, run: &Run, target: Target) {
        let mark = mark(form, slot, run);
        // Older processors share these signatures, but give the bit another meaning or none.
        if mark == Some("acc") && !form.format.is_vector_alu() && !target.has(Feature::Gfx90a) {
            return;
        }
        let name = match (mark, slot.role) {
            (Some(mark), _) => format!("{}.{mark}", slot.name),
            (_, Role::Imm) => LITERAL.to_owned(),
            _ => slot.name.to_owned(),
        };
        let start = u32::from(run.to);
        for bit in self.within(start..start + u32::from(run.length)) {
            // The layout tells the bits of a cache policy apart, and `fi` only varies the marker.
            let keeps_name = slot.role == Role::Cpol || bit.name == MARKER;
            if keeps_name && bit.name == RESERVED {
                continue;
            }
            if !keeps_name && (bit.slots.is_empty() || slot.is_modifier()) {
                (bit.name, bit.is_mark) = (name.clone(), mark.is_some());
            }
            bit.slots.push(slot);
        }
    }
}

/// The fields of `words` words, lowest bit first. Words past the form's own are its literal.
pub fn divide(form: &Form, target: Target, words: usize) -> Vec<BitField> {
    let end = 32 * words as u32;
    let reserved = (0..end).map(|at| BitField {
        name: RESERVED.to_owned(),
        bits: at..at + 1,
        slots: Vec::new(),
        is_mark: false,
    });
    let mut bits = Bits(reserved.collect());
    for (start, layout) in Layout::of(form, target.processor) {
        for (name, own) in layout.fields(target.processor) {
            bits.name(start + own.start..start + own.end, name);
        }
    }
    if form.is_dpp() || form.is_sdwa() {
        bits.name(if form.format.is_vop3() { 32..41 } else { 0..9 }, MARKER);
    }
    // The FP8 conversions have these without the modifiers.
    if form.is_sdwa() && form.format != Format::Vopc {
        bits.name(40..43, "dst_sel");
        bits.name(43..45, "dst_unused");
    }
    bits.name(8 * form.size() as u32..end, LITERAL);
    for slot in form.slots {
        for run in slot.field.runs() {
            bits.fill(form, slot, run, target);
        }
    }

    let mut fields: Vec<BitField> = Vec::new();
    for bit in bits.0 {
        match fields.last_mut() {
            Some(last) if last.name == bit.name && bit.bits.start % 32 != 0 => {
                last.bits.end = bit.bits.end;
                for slot in bit.slots {
                    if !last.is_filled_by(slot) {
                        last.slots.push(slot);
                    }
                }
            }
            _ => fields.push(bit),
        }
    }
    fields
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::Mnemonic;

    /// Each form on one processor for each way in which it can be laid out.
    fn every_form() -> impl Iterator<Item = (&'static Form, Target, Vec<BitField>)> {
        let forms = Mnemonic::all().iter().flat_map(Mnemonic::forms);
        forms.flat_map(|form| {
            let mut seen = BTreeSet::new();
            let targets = Target::representatives().iter().filter(move |target| {
                let features = [Feature::Gfx90a, Feature::Gfx940, Feature::Gfx1250];
                // An alias can hide a form that LLVM's tables still allow.
                let meaning = || Mnemonic::resolve(form.mnemonic, target.processor).unwrap();
                form.availability.includes(**target)
                    && meaning().name() == form.mnemonic
                    && seen.insert((target.generation(), features.map(|it| target.has(it))))
            });
            targets.map(move |&target| (form, target, divide(form, target, form.size() / 4)))
        })
    }

    #[test]
    fn the_layouts_fit_the_whole_table() {
        let mut faults = BTreeSet::new();
        let mut encodings = BTreeMap::new();
        let mut opcodes = BTreeMap::new();
        for (form, target, fields) in every_form() {
            let (base, generation) = (form.base.as_slice(), target.generation());
            let mut fault = |what: String| {
                faults.insert(format!(
                    "{} {:?} GFX{generation}: {what}",
                    form.mnemonic, form.format
                ));
            };
            if !fields
                .iter()
                .flat_map(|it| it.bits.clone())
                .eq(0..8 * form.size() as u32)
            {
                fault("the fields do not cover each bit once".to_owned());
            }
            for field in &fields {
                if field.name == RESERVED && field.value(base) != 0 {
                    fault(format!("bits {} are set and have no name", field.place()));
                }
            }
            let Some(&(0, layout)) = Layout::of(form, target.processor).first() else {
                fault("no layout".to_owned());
                continue;
            };
            let declared = layout.fields(target.processor);
            let mut opcode = Vec::new();
            for (name, bits) in declared.filter(|(name, _)| is_fixed(name)) {
                match fields.iter().find(|it| it.name == name && it.bits == bits) {
                    Some(field) => opcode.push(field.value(base)),
                    None => fault(format!("an operand overlaps {name}")),
                }
            }
            let first = *encodings
                .entry((layout.name, generation))
                .or_insert(opcode[0]);
            if first != opcode[0] {
                fault("its encoding differs from the format's".to_owned());
            }
            if layout.name.starts_with("SOP") {
                let key = (target.processor.name(), layout.name, opcode);
                let first = *opcodes.entry(key).or_insert(form.mnemonic);
                if first != form.mnemonic {
                    fault(format!("its op is that of {first}"));
                }
            }
        }
        assert!(encodings.len() > 100);
        assert!(
            faults.is_empty(),
            "{} faults: {:#?}",
            faults.len(),
            Vec::from_iter(faults.iter().take(30))
        );
    }

    fn is_fixed(name: &str) -> bool {
        matches!(name, "encoding" | "op" | "op.high" | "opX" | "opY")
    }

    #[test]
    fn opcodes_are_those_of_the_manuals() {
        for (processor, mnemonic, format, op) in [
            ("gfx600", "s_load_dwordx4", Format::Smem, 2),
            ("gfx600", "v_mad_f32", Format::Vop3, 0x141),
            ("gfx700", "flat_load_dword", Format::Flat, 12),
            ("gfx700", "ds_read_b32", Format::Ds, 54),
            ("gfx803", "v_interp_p2_f32", Format::Vintrp, 1),
            ("gfx803", "tbuffer_store_format_x", Format::Mtbuf, 4),
            ("gfx900", "image_sample", Format::Mimg, 32),
            ("gfx900", "v_pk_fma_f16", Format::Vop3p, 14),
            ("gfx942", "s_and_b32", Format::Sop2, 12),
            ("gfx942", "s_mov_b64", Format::Sop1, 1),
            ("gfx942", "s_getreg_b32", Format::Sopk, 17),
            ("gfx942", "s_cmp_eq_u32", Format::Sopc, 6),
            ("gfx942", "s_waitcnt", Format::Sopp, 12),
            ("gfx942", "v_fmac_f32", Format::Vop2, 59),
            ("gfx942", "v_cmp_eq_u32", Format::Vopc, 0xca),
            ("gfx942", "v_fma_f32", Format::Vop3, 0x1cb),
            ("gfx942", "ds_read_b32", Format::Ds, 54),
            ("gfx942", "global_load_dword", Format::Global, 20),
            ("gfx942", "buffer_store_dword", Format::Mubuf, 28),
            ("gfx1030", "v_rcp_f32", Format::Vop1, 42),
            ("gfx1030", "v_fma_f32", Format::Vop3, 0x14b),
            ("gfx1100", "v_fma_f32", Format::Vop3, 0x213),
            ("gfx1100", "v_wmma_f32_16x16x16_f16", Format::Vop3p, 64),
            ("gfx1100", "image_sample", Format::Mimg, 27),
            ("gfx1200", "s_load_b128", Format::Smem, 2),
            ("gfx1200", "global_store_b32", Format::Global, 26),
            ("gfx1200", "buffer_load_b32", Format::Mubuf, 20),
            ("gfx1200", "image_sample", Format::Vsample, 27),
        ] {
            let target: Target = processor.parse().unwrap();
            let mut forms = Mnemonic::find(mnemonic).unwrap().forms_on(target);
            let form = forms.find(|form| form.format == format).unwrap();
            let fields = divide(form, target, form.size() / 4);
            let field = fields.iter().find(|field| field.name == "op").unwrap();
            assert_eq!(
                field.value(form.base.as_slice()),
                op,
                "{mnemonic} on {processor}"
            );
        }
    }
}
