//! Measures a slot that takes a register or constant.

use anyhow::{Context, Result, bail};

use super::sample::Sample;
use super::{Experiment, Slot, Subject, changed};
use crate::isa::classes::{self, Class};
use crate::isa::field::{self, VECTOR, mark};
use crate::isa::kinds::Kind;
use crate::isa::probe::Encoded;

impl Experiment<'_> {
    pub(super) fn value(&mut self, at: usize, class: &Class, sample: &Encoded) -> Result<Slot> {
        let Subject {
            opcode, vocabulary, ..
        } = self.subject;
        let Sample { text, llvm, value } = self.samples[at].clone();
        let line = self.line(None);
        let mut slot = Slot {
            value,
            ..Slot::default()
        };
        let indices: Vec<_> = if llvm.is_empty() {
            let other = self.encode(at, "0x1235")?.filter(|_| text == "0x1234");
            other.map_or(Vec::new(), |other| changed(sample, &other))
        } else {
            let holds = |name: &String| name.split('_').next() == Some(&llvm);
            (0..sample.operands.len())
                .filter(|index| holds(&sample.operands[*index]))
                .collect()
        };
        let Some(&first) = indices.first() else {
            // vcc or m0, spelled out in an encoding that has no field for it.
            let sources_precede = self.samples[..at]
                .iter()
                .filter(|s| !s.llvm.is_empty())
                .count()
                > 1;
            let is_output = text.starts_with("vcc") && !sources_precede;
            slot.role = if is_output { "sdst" } else { "implied" }.to_owned();
            slot.details.extend(is_output.then(|| "writes".to_owned()));
            return Ok(slot);
        };

        slot.role = self.role(at, &indices);
        let operands = || {
            indices
                .iter()
                .filter_map(|index| Some((*index, opcode.operands.get(*index)?)))
        };
        let is_read = operands().any(|(index, operand)| {
            index >= opcode.outputs && vocabulary.role(operand) != Some("old")
        });
        if first < opcode.outputs {
            slot.details
                .push(if is_read { "updates" } else { "writes" }.to_owned());
        } else if let Some(name) =
            operands().find_map(|(_, operand)| vocabulary.value_type(operand))
        {
            slot.details.push(format!("type={name}"));
        }
        slot.details.extend(self.wrappers(at)?);
        if llvm.is_empty() {
            let zero = self.integer_bits(&line, first, 64, 0, &mut slot.field)?;
            slot.value = slot.field.read(&zero, &sample.bytes);
            return Ok(slot);
        }

        let powers = (0..8).map(|bit| format!("VGPR{}", 1 << bit));
        let registers: Vec<_> = powers
            .chain(["VGPR0", "SGPR0", "AGPR0", "VCC"].map(String::from))
            .collect();
        let encodings = self.substitute(&line, &indices, &registers)?;
        let [powers @ .., vector, scalar, accumulator, vcc] = &encodings[..] else {
            bail!("no encodings for {line}");
        };
        for (bit, encoding) in (0..).zip(powers) {
            slot.field.learn(bit, vector, encoding);
        }
        slot.field.learn(VECTOR, scalar, vector);
        if class.ever(|word| matches!(classes::tuple(word), Some(('a', _)))) {
            slot.field.learn(mark("acc"), vector, accumulator);
        }
        // An SDWA comparison has a bit that says that its destination field is in use.
        if *vcc != field::flip(scalar, slot.field.places(106)) {
            slot.field.learn(mark("not-vcc"), vcc, scalar);
            slot.value |= 1 << mark("not-vcc");
        }

        let mut marked = Vec::new();
        if class.ever(|word| word == "halves") {
            marked.push(("high", text.replace(".l", ".h")));
        }
        if class.ever(|word| word == "neg-abs" || word == "sext") {
            marked.extend(["neg", "abs", "sext"].map(|name| (name, format!("{name}({text})"))));
        }
        for (name, text) in marked {
            if let Some(other) = self.encode(at, &text)? {
                slot.field.learn(mark(name), &sample.bytes, &other.bytes);
            }
        }
        if class.ever(|word| word == "off") {
            let off = self.encode(at, "off")?.context("off was refused")?;
            let first_register = self.encode(at, "v0")?.context("v0 was refused")?;
            slot.field.learn(VECTOR, &off.bytes, &first_register.bytes);
        }
        Ok(slot)
    }

    /// Which source modifiers get through the parser depends on the mnemonic's other rows, so the
    /// class alone does not tell.
    fn wrappers(&mut self, at: usize) -> Result<Option<String>> {
        let Sample { text, llvm, .. } = self.samples[at].clone();
        let register = if llvm.contains("GPR") { &text } else { "" };
        let trials = [
            ("neg", format!("neg({register})")),
            ("sext", format!("sext({register})")),
            ("neg-constant", "neg(1.0)".to_owned()),
            ("neg-constant", "neg(1)".to_owned()),
            ("sext-constant", "sext(1)".to_owned()),
            ("lit", "lit(1)".to_owned()),
        ];
        let Kind::Value(class) = self.subject.kinds[at] else {
            return Ok(None);
        };
        let class = &self.subject.classes[class];
        let mut names = Vec::new();
        if class.ever(|word| word.contains('=') || word == "neg-abs" || word == "sext") {
            for (name, text) in trials {
                if !names.contains(&name) && self.encode(at, &text)?.is_some() {
                    names.push(name);
                }
            }
        }
        Ok((!names.is_empty()).then(|| format!("within={}", names.join(","))))
    }
}
