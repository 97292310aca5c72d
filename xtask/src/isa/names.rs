//! Measures the names that stand for numbers in operands, and where each exists.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;

use super::probe::{Build, Probe};
use super::targets::Targets;

pub const SPECIAL_REGISTERS: &str = "vcc vcc_lo vcc_hi exec exec_lo exec_hi m0 null flat_scratch \
    flat_scratch_lo flat_scratch_hi xnack_mask xnack_mask_lo xnack_mask_hi tba tba_lo tba_hi tma \
    tma_lo tma_hi src_scc src_vccz src_execz src_shared_base src_shared_limit src_private_base \
    src_private_limit src_pops_exiting_wave_id src_flat_scratch_base_lo src_flat_scratch_base_hi \
    src_lds_direct";

/// For each group, name and value: the processors.
#[derive(Default)]
pub struct Names(pub BTreeMap<(&'static str, String, u32), u64>);

struct Survey<'a> {
    probe: &'a mut Probe,
    names: &'a mut Names,
    processor: usize,
}

impl Names {
    pub fn measure(build: &Build, probe: &mut Probe, targets: &Targets) -> Result<Names> {
        let strings = build.strings("AMDGPUAsmUtils.cpp.o")?;
        let starting = |prefixes: &[&str]| -> Vec<&str> {
            let all = strings.iter().map(String::as_str);
            all.filter(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
                .collect()
        };
        let mut names = Names::default();
        for mode in targets.plain_modes() {
            probe.select(&mode.selector)?;
            let mut survey = Survey {
                probe,
                names: &mut names,
                processor: mode.processor,
            };
            survey.registers()?;
            for name in starting(&["HW_REG_"]) {
                let value = survey.last_operand(&format!("s_getreg_b32 s0, hwreg({name})"))?;
                survey.record("hwreg", name, value.map(|value| value & 63));
            }
            survey.messages(&starting(&["MSG_"]), &starting(&["GS_OP_", "SYSMSG_OP_"]))?;
            survey.counters("counter", "s_waitcnt", &["vmcnt", "expcnt", "lgkmcnt"])?;
            survey.counters("depctr", "s_waitcnt_depctr", &starting(&["depctr_"]))?;
            let (data, number) = (
                starting(&["BUF_DATA_FORMAT_"]),
                starting(&["BUF_NUM_FORMAT_"]),
            );
            let pairs = data
                .iter()
                .flat_map(|data| number.iter().map(move |number| format!("{data},{number}")));
            for name in pairs.chain(starting(&["BUF_FMT_"]).into_iter().map(str::to_owned)) {
                survey.format(&name)?;
            }
            survey.export_targets()?;
        }
        Ok(names)
    }

    pub fn has(&self, group: &'static str, name: &str, processor: usize) -> bool {
        let mut rows = self
            .0
            .range((group, name.to_owned(), 0)..=(group, name.to_owned(), u32::MAX));
        rows.any(|(_, set)| set >> processor & 1 == 1)
    }

    pub fn text(&self, targets: &Targets) -> String {
        let mut text = String::new();
        let mut rows: Vec<_> = self.0.iter().collect();
        rows.sort_by_key(|((group, name, value), _)| (group, value, name));
        for rows in rows.chunk_by(|a, b| a.0.0 == b.0.0) {
            let _ = writeln!(text, "{}", rows[0].0.0);
            for ((_, name, value), set) in rows {
                let _ = writeln!(text, "  {name} {value} {}", targets.set_text(**set));
            }
        }
        text
    }
}

impl Survey<'_> {
    fn record(&mut self, group: &'static str, name: &str, value: Option<u32>) {
        if let Some(value) = value {
            *self
                .names
                .0
                .entry((group, name.to_owned(), value))
                .or_default() |= 1 << self.processor;
        }
    }

    fn last_operand(&mut self, line: &str) -> Result<Option<u32>> {
        let encoded = self.probe.assemble(line)?;
        Ok(encoded.and_then(|encoded| encoded.operands.last()?.parse().ok()))
    }

    fn source_code(&mut self, register: &str) -> Result<Option<u32>> {
        for line in ["v_mov_b32 v0,", "s_mov_b64 s[0:1],"] {
            if let Some(encoded) = self.probe.assemble(&format!("{line} {register}"))? {
                return Ok(Some(encoded.bytes[0].into()));
            }
        }
        Ok(None)
    }

    fn registers(&mut self) -> Result<()> {
        for name in SPECIAL_REGISTERS.split_whitespace().chain(["ttmp0"]) {
            let code = self.source_code(name)?;
            self.record("register", name, code);
        }
        for name in SPECIAL_REGISTERS.split_whitespace() {
            let encoded = self.probe.assemble(&format!("s_barrier_signal {name}"))?;
            let code = encoded
                .filter(|_| name != "m0")
                .map(|encoded| encoded.bytes[0].into());
            self.record("register-as-number", name, code);
        }
        for bank in ["s", "ttmp"] {
            let mut count = 0;
            while self.source_code(&format!("{bank}{count}"))?.is_some() {
                count += 1;
            }
            self.record("register-count", bank, Some(count));
        }
        Ok(())
    }

    /// A message's row in `message-form` lists a way to call it: `NAME`, `NAME,OPERATION` or
    /// `NAME,OPERATION,stream`, with the operation as a number.
    fn messages(&mut self, messages: &[&str], operations: &[&str]) -> Result<()> {
        for name in messages {
            let with_operation = (0..8).flat_map(|op| [format!(",{op}"), format!(",{op},1")]);
            for rest in [String::new()].into_iter().chain(with_operation) {
                let value = self.last_operand(&format!("s_sendmsg sendmsg({name}{rest})"))?;
                let id = value.map(|value| if rest.is_empty() { value } else { value & 15 });
                self.record("message", name, id);
                let rest = if rest.len() > 2 {
                    format!("{},stream", &rest[..2])
                } else {
                    rest
                };
                self.record("message-form", &format!("{name}{rest}"), id);
            }
        }
        for id in 0..16 {
            for name in operations {
                let value = self.last_operand(&format!("s_sendmsg sendmsg({id}, {name})"))?;
                self.record(
                    "message-operation",
                    &format!("{id},{name}"),
                    value.map(|value| value >> 4),
                );
            }
        }
        Ok(())
    }

    /// A counter's value is the mask of its bits.
    fn counters(&mut self, group: &'static str, mnemonic: &str, names: &[&str]) -> Result<()> {
        for name in names {
            let zero = self.last_operand(&format!("{mnemonic} {name}(0)"))?;
            for largest in [63, 31, 15, 7, 3, 1] {
                if let Some(full) = self.last_operand(&format!("{mnemonic} {name}({largest})"))? {
                    self.record(group, name, zero.map(|zero| zero ^ full));
                    break;
                }
            }
        }
        Ok(())
    }

    fn format(&mut self, name: &str) -> Result<()> {
        let line = format!("tbuffer_load_format_x v0, off, s[0:3], s0 format:[{name}]");
        let encoded = self.probe.assemble(&line)?;
        let value = encoded.and_then(|encoded| encoded.operands.get(4)?.parse().ok());
        self.record("format", name, value);
        Ok(())
    }

    fn export_targets(&mut self) -> Result<()> {
        let numbered = ["mrt", "pos", "param", "dual_src_blend"]
            .map(|stem| (0..32).map(move |number| format!("{stem}{number}")));
        for name in numbered
            .into_iter()
            .flatten()
            .chain(["mrtz", "null", "prim"].map(String::from))
        {
            let encoded = self
                .probe
                .assemble(&format!("exp {name} off, off, off, off"))?;
            self.record(
                "export-target",
                &name,
                encoded.and_then(|e| e.operands.first()?.parse().ok()),
            );
        }
        Ok(())
    }
}
