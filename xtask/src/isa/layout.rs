//! Measures one row of LLVM's matcher: writes a sample line for it, changes one operand at a
//! time, and sees which bits move.

use anyhow::{Context, Result, bail};

use super::classes::{self, Class};
use super::field::{self, Field, VECTOR, mark};
use super::kinds::{Kind, Syntax};
use super::opcodes::{Opcode, Vocabulary};
use super::probe::{Encoded, Probe};
use super::targets::Mode;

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

/// An operand of the sample line.
#[derive(Clone, Default)]
struct Sample {
    text: String,
    /// LLVM's name for it, or for its first register.
    llvm: String,
    value: u64,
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

fn register_sample(bank: char, first: u32, width: u32) -> Sample {
    let (name, marks) = match bank {
        'v' => ("VGPR", 1 << VECTOR),
        'a' => ("AGPR", 1 << VECTOR | 1 << mark("acc")),
        _ => ("SGPR", 0),
    };
    Sample {
        text: classes::register_text(bank, first, width),
        llvm: format!("{name}{first}"),
        value: u64::from(first) | marks,
    }
}

/// Each operand gets registers of its own, by which it is found among LLVM's operands.
fn value_sample(accepts: &[String], position: usize) -> Option<Sample> {
    let first = 4 * (position as u32 + 1);
    let has = |wanted: &str| accepts.iter().any(|word| word == wanted);
    let other = |text: &str, llvm: &str, value| Sample {
        text: text.to_owned(),
        llvm: llvm.to_owned(),
        value,
    };
    Some(match accepts.iter().find_map(|word| classes::tuple(word)) {
        _ if has("halves") => Sample {
            text: format!("v{first}.l"),
            ..register_sample('v', first, 1)
        },
        Some((bank, width)) => register_sample(bank, first, width),
        None if has("src_scc") => other("7", "7", 128 + 7),
        None if accepts.first()?.starts_with("literal") => other("0x1234", "", 0),
        None => other(accepts.first()?, "", 0),
    })
}

/// `None` if the row cannot be reached in this mode.
pub fn measure(subject: &Subject, probe: &mut Probe) -> Result<Option<Layout>> {
    let samples = subject.kinds.iter().enumerate().map(|(position, kind)| {
        let text = match kind {
            Kind::Value(class) => {
                return value_sample(subject.classes[*class].on(subject.mode), position);
            }
            Kind::Word(word) => word.clone(),
            Kind::Other(syntax) if !syntax.optional || syntax.keyword.is_empty() => {
                syntax.samples[0].clone()
            }
            _ => String::new(),
        };
        Some(Sample {
            text,
            ..Sample::default()
        })
    });
    let Some(samples) = samples.collect() else {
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
                experiment.other(at, syntax, &sample)?,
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

    fn value(&mut self, at: usize, class: &Class, sample: &Encoded) -> Result<Slot> {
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

    fn other(&mut self, at: usize, syntax: &Syntax, sample: &Encoded) -> Result<Slot> {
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

/// The indices of LLVM's operands that differ.
fn changed(a: &Encoded, b: &Encoded) -> Vec<usize> {
    let pairs = a.operands.iter().zip(&b.operands).enumerate();
    pairs
        .filter(|(_, (a, b))| a != b)
        .map(|(index, _)| index)
        .collect()
}
