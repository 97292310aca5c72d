//! The latency that LLVM's scheduling model gives each mnemonic on each processor.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Result;

use super::probe::Probe;
use super::targets::Targets;
use super::{overlay, rows};

/// `v_exp_f32 4=gfx600..gfx950 10=gfx1010..gfx1153`
pub fn measure(probe: &mut Probe, targets: &Targets) -> Result<String> {
    let rows = rows::list(probe, targets)?;
    let mut table: BTreeMap<&str, BTreeMap<u16, u64>> = BTreeMap::new();
    for mode in targets.plain_modes() {
        if targets.processors[mode.processor].name == overlay::PROCESSOR {
            continue;
        }
        let present = rows.iter().filter(|row| mode.meets(row.predicates));
        let opcodes: Vec<_> = present.clone().map(|row| row.opcode.to_string()).collect();
        probe.select(&mode.selector)?;
        let answers = probe.ask(&format!("latencies\t{}", opcodes.join("\t")))?;
        let mut figures: BTreeMap<&str, BTreeSet<u16>> = BTreeMap::new();
        for (row, answer) in present.zip(answers) {
            let own = figures.entry(&row.mnemonic).or_default();
            own.insert(answer.parse()?);
        }
        for (mnemonic, figures) in figures {
            // None is given where it depends on the form or the operands.
            if let [figure @ (1..)] = Vec::from_iter(figures)[..] {
                let processors = table.entry(mnemonic).or_default().entry(figure);
                *processors.or_default() |= 1 << mode.processor;
            }
        }
    }
    let mut text = String::new();
    for (mnemonic, figures) in table {
        text += mnemonic;
        for (figure, processors) in figures {
            write!(text, " {figure}={}", targets.set_text(processors))?;
        }
        text.push('\n');
    }
    Ok(text)
}
