//! Measures one row of LLVM's matcher: writes a sample line for it, changes one operand at a
//! time, and sees which bits move.

mod integer;
mod sample;
mod value;

use anyhow::{Context, Result};

use super::classes::Class;
use super::field::{self, Field};
use super::kinds::Kind;
use super::opcodes::{Opcode, Vocabulary};
use super::probe::{Encoded, Probe};
use super::targets::Mode;
use sample::Sample;

/// A row's bits with every operand zero, and a line of the signature table for each operand.
pub struct Layout {
    pub base: Vec<u8>,
    pub slots: Vec<String>,
}

pub struct Subject<'a> {
    /// With the suffix that selects the row.
    pub mnemonic: &'a str,
    pub number: u32,
    pub opcode: &'a Opcode,
    pub kinds: &'a [Kind],
    pub mode: &'a Mode,
    pub classes: &'a [Class],
    pub vocabulary: &'a Vocabulary,
}

#[derive(Default)]
struct Slot {
    role: String,
    details: Vec<String>,
    field: Field,
    /// The value that it has in the sample line.
    value: u64,
}

struct Experiment<'a> {
    subject: &'a Subject<'a>,
    probe: &'a mut Probe,
    samples: Vec<Sample>,
}

/// `None` if the row cannot be reached in this mode.
pub fn measure(subject: &Subject, probe: &mut Probe) -> Result<Option<Layout>> {
    let Some(samples) = sample::operands(subject) else {
        return Ok(None);
    };
    let mut experiment = Experiment {
        subject,
        probe,
        samples,
    };
    let Some(sample) = experiment.first_sample()? else {
        return Ok(None);
    };

    let mut slots = Vec::new();
    for (at, kind) in subject.kinds.iter().enumerate() {
        let (mut slot, written) = match kind {
            Kind::Channel => continue,
            Kind::Word(word) => (Slot::default(), format!("\"{word}\"")),
            Kind::Value(class) => {
                let class = &subject.classes[*class];
                (
                    experiment.value(at, class, &sample)?,
                    format!("<{}>", class.name),
                )
            }
            Kind::Other(syntax) => (
                experiment.integer(at, syntax, &sample)?,
                syntax.name.to_owned(),
            ),
        };
        slot.details.insert(0, written);
        if !slot.field.is_empty() {
            let has_marks =
                matches!(kind, Kind::Value(_)) && !experiment.samples[at].llvm.is_empty();
            slot.details
                .push(format!("bits={}", slot.field.text(has_marks)));
        }
        slots.push(slot);
    }
    let set = slots.iter().flat_map(|slot| slot.field.places(slot.value));
    let lines = slots.iter().map(|slot| {
        let role = if slot.role.is_empty() {
            "-"
        } else {
            &slot.role
        };
        format!("{role} {}", slot.details.join(" "))
    });
    Ok(Some(Layout {
        base: field::flip(&sample.bytes, set),
        slots: lines.collect(),
    }))
}

impl Experiment<'_> {
    fn line(&self, change: Option<(usize, &str)>) -> String {
        let mut line = self.subject.mnemonic.to_owned();
        let mut separator = " ";
        for (at, sample) in self.samples.iter().enumerate() {
            let text = change
                .filter(|change| change.0 == at)
                .map_or(&*sample.text, |change| change.1);
            if !text.is_empty() {
                line += if matches!(text, "]" | "::") {
                    " "
                } else {
                    separator
                };
                line += text.trim_end_matches(',');
                separator = if matches!(text, "[" | "::") {
                    " "
                } else {
                    ", "
                };
            }
        }
        line
    }

    fn encode(&mut self, at: usize, text: &str) -> Result<Option<Encoded>> {
        let line = self.line(Some((at, text)));
        self.probe.encode(self.subject.number, &line)
    }

    /// Cache bits and buffer formats are spelled by generation: the second spelling is tried too.
    fn first_sample(&mut self) -> Result<Option<Encoded>> {
        let mut sample = self.probe.encode(self.subject.number, &self.line(None))?;
        for (at, kind) in self.subject.kinds.iter().enumerate() {
            let Kind::Other(syntax) = kind else { continue };
            if sample.is_none() && !self.samples[at].text.is_empty() {
                for text in &syntax.samples[2..] {
                    if let Some(encoded) = self.encode(at, text)? {
                        text.clone_into(&mut self.samples[at].text);
                        sample = Some(encoded);
                        break;
                    }
                }
            }
        }
        Ok(sample)
    }

    fn substitute(
        &mut self,
        line: &str,
        indices: &[usize],
        values: &[String],
    ) -> Result<Vec<Vec<u8>>> {
        self.probe
            .substitute(self.subject.number, line, indices, values)
    }

    /// Puts each power of two into one of LLVM's integer operands. Returns the encoding of zero.
    fn integer_bits(
        &mut self,
        line: &str,
        index: usize,
        bits: u32,
        shift: u32,
        field: &mut Field,
    ) -> Result<Vec<u8>> {
        let values = (0..bits).map(|bit| 1u64 << bit).chain([0]);
        let values: Vec<_> = values.map(|value| value.to_string()).collect();
        let mut encodings = self.substitute(line, &[index], &values)?;
        let zero = encodings.pop().context("no encoding")?;
        for (bit, encoding) in (shift..).zip(&encodings) {
            field.learn(bit, &zero, encoding);
        }
        Ok(zero)
    }

    /// The role of the operand at `at`, which LLVM holds at `indices`.
    fn role(&self, at: usize, indices: &[usize]) -> String {
        let Subject {
            opcode, vocabulary, ..
        } = self.subject;
        let roles = indices
            .iter()
            .filter_map(|index| vocabulary.role(opcode.operands.get(*index)?));
        // A returning image atomic is tied to a `vdst`, but is written and checked as `vdata`.
        if let Some(role) = roles
            .filter(|role| *role != "old")
            .min_by_key(|role| *role != "vdata")
        {
            return role.to_owned();
        }
        // LLVM names no operand of the simplest formats.
        match &self.subject.kinds[at] {
            Kind::Other(syntax) if syntax.name == "attribute" => "attr".to_owned(),
            Kind::Other(syntax) if syntax.name == "sendmsg" => "simm16".to_owned(),
            _ if at >= opcode.outputs => format!("src{}", at - opcode.outputs),
            _ if self.samples[at].text.starts_with('s') => "sdst".to_owned(),
            _ => "vdst".to_owned(),
        }
    }
}

/// The indices of LLVM's operands that differ.
fn changed(a: &Encoded, b: &Encoded) -> Vec<usize> {
    let pairs = a.operands.iter().zip(&b.operands).enumerate();
    pairs
        .filter(|(_, (a, b))| a != b)
        .map(|(index, _)| index)
        .collect()
}
