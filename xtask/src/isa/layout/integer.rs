//! Measures a slot whose text stands for an integer: an immediate or a modifier.

use anyhow::{Context, Result, bail};

use super::{Experiment, Slot, changed};
use crate::isa::field::Field;
use crate::isa::kinds::{Kind, Syntax};
use crate::isa::probe::Encoded;

impl Experiment<'_> {
    pub(super) fn integer(&mut self, at: usize, syntax: &Syntax, sample: &Encoded) -> Result<Slot> {
        let mut slot = Slot {
            role: syntax.keyword.to_owned(),
            ..Slot::default()
        };
        slot.details
            .extend(syntax.optional.then(|| "optional".to_owned()));
        slot.details
            .extend(syntax.maximum.map(|maximum| format!("maximum={maximum}")));
        let mut pair = None;
        for texts in syntax.samples.chunks_exact(2) {
            if let (Some(zero), Some(one)) =
                (self.encode(at, &texts[0])?, self.encode(at, &texts[1])?)
            {
                pair = Some((zero, one, self.line(Some((at, &texts[1])))));
                break;
            }
        }
        let Some((zero, one, line)) = pair else {
            bail!("no way was found to write {}", syntax.keyword);
        };
        // Where another row has a source in this place, a word without a colon is read as a symbol.
        if syntax.name == "dpp-control" && self.encode(at, "row_mirror")?.is_none() {
            slot.details.push("needs-colon".to_owned());
        }

        let zero = if syntax.name == "bits" {
            self.bit_list(at, syntax, &mut slot.field)?;
            zero.bytes
        } else if matches!(syntax.name, "flag" | "r128") || syntax.keyword == "fi" {
            slot.field.learn(0, &zero.bytes, &one.bytes);
            zero.bytes
        } else if let Some(&index) = changed(&zero, &one).first() {
            if syntax.keyword.is_empty() {
                slot.role = self.role(at, &[index]);
            }
            if syntax.name == "attribute" {
                self.integer_bits(&line, index + 1, 2, 8, &mut slot.field)?;
            }
            let bits = if syntax.name == "attribute" { 8 } else { 32 };
            self.integer_bits(&line, index, bits, 0, &mut slot.field)?
        } else {
            zero.bytes
        };
        slot.value = slot.field.read(&zero, &sample.bytes);
        if syntax.optional && slot.value != 0 {
            slot.details.push(format!("default={}", slot.value));
        }
        // A flag that rearranges other operands has no more than its own bit.
        if syntax.keyword == "compr" {
            slot.field = self.compression_bit(at)?;
        }
        Ok(slot)
    }

    /// `op_sel` does nothing for a register half, so the list is also tried with scalar sources.
    fn bit_list(&mut self, at: usize, syntax: &Syntax, field: &mut Field) -> Result<()> {
        let original = self.samples.clone();
        let mut with_scalars = original.clone();
        for (sample, kind) in with_scalars.iter_mut().zip(self.subject.kinds) {
            if matches!(kind, Kind::Value(class) if self.subject.classes[*class].ever(|word| word == "s1"))
                && sample.text.ends_with(".l")
            {
                sample.text = "s0".to_owned();
            }
        }
        for samples in [with_scalars, original] {
            self.samples = samples;
            let zero = self
                .encode(at, &syntax.samples[0])?
                .context("a list was refused")?;
            for (bit, text) in (0..).zip(&syntax.samples[1..]) {
                let one = self.encode(at, text)?.context("a list was refused")?;
                field.learn(bit, &zero.bytes, &one.bytes);
            }
        }
        Ok(())
    }

    fn compression_bit(&mut self, at: usize) -> Result<Field> {
        let original = self.samples.clone();
        for sample in self
            .samples
            .iter_mut()
            .filter(|sample| !sample.llvm.is_empty())
        {
            sample.text = "off".to_owned();
        }
        let mut field = Field::default();
        if let (Some(zero), Some(one)) = (self.encode(at, "")?, self.encode(at, "compr")?) {
            field.learn(0, &zero.bytes, &one.bytes);
        }
        self.samples = original;
        Ok(field)
    }
}
