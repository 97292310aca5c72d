//! `cargo xtask vectors`: records llvm-mc's answers, so that `cargo test` needs no LLVM.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use gcnls_encode::{Symbols, assemble_instruction, match_instruction};
use gcnls_isa::{Form, Mnemonic, Target};

use super::oracle::{self, Answer};
use super::{differential, samples};
use crate::{generated, llvm};

const ATTEMPTS: usize = 600;
const NEAR_MISSES: usize = 200;

/// A seed that changes only when the text does, so that a new row changes no other vector.
fn seed(text: &str) -> Rng {
    Rng::with_seed(text.bytes().fold(0, |seed: u64, byte| {
        seed.wrapping_mul(131).wrapping_add(byte.into())
    }))
}

fn known_to_llvm() -> impl Iterator<Item = Target> {
    Target::representatives()
        .iter()
        .copied()
        .filter(|target| !target.processor.is_provisional())
}

/// A line that selects the form: a valid one if any is found, since some forms have none.
fn line_for(form: &'static Form, symbols: &dyn Symbols) -> Option<(Target, String)> {
    let targets: Vec<_> = known_to_llvm()
        .filter(|target| form.availability.includes(*target))
        .collect();
    let rng = &mut seed(&format!("{}{:?}", form.mnemonic, form.base.as_slice()));
    let mut refused = None;
    for _ in 0..ATTEMPTS {
        let target = *rng.choice(&targets)?;
        let line = samples::line(form, target, rng);
        let Ok(instruction) = gcnls_syntax::parse_instruction(&line) else {
            continue;
        };
        let matched = match_instruction(&line, &instruction, target, symbols);
        if matched.is_some_and(|(matched, _)| matched == form) {
            if assemble_instruction(&line, &instruction, target, symbols)
                .assembled
                .is_some()
            {
                return Some((target, line));
            }
            refused = refused.or(Some((target, line.clone())));
        }
    }
    refused
}

fn record(path: &str, what: &str, lines: Vec<(Target, String)>, check: bool) -> Result<()> {
    let mut groups: BTreeMap<String, (Target, Vec<String>)> = BTreeMap::new();
    for (target, line) in lines {
        let heading = format!("{target} {}", oracle::features(target));
        groups
            .entry(heading)
            .or_insert((target, Vec::new()))
            .1
            .push(line);
    }
    let mut text = format!(
        "# {what}, with the answer of llvm-mc {}. Written by `cargo xtask vectors`.\n",
        llvm::VERSION
    );
    for (heading, (target, lines)) in &groups {
        writeln!(text, "{heading}")?;
        let answers = lines.iter().zip(oracle::llvm_answers(lines, *target)?);
        for (line, answer) in answers.filter(|(_, answer)| *answer != Answer::None) {
            writeln!(text, "  {answer} {line}")?;
        }
    }
    generated::update(path, &text, check)
}

pub fn run(check: bool) -> Result<()> {
    let mut forms: Vec<_> = Mnemonic::all().iter().flat_map(Mnemonic::forms).collect();
    forms.retain(|form| {
        form.availability
            .processors
            .iter()
            .any(|processor| !processor.is_provisional())
    });
    let empty = gcnls_object::assemble("", &gcnls_object::Options::default());
    let symbols = empty
        .inspect(0)
        .context("no scope for an empty file")?
        .symbols;
    let lines: Vec<_> = forms.iter().map(|form| line_for(form, &symbols)).collect();
    let unreached = forms.iter().zip(&lines).filter(|(_, line)| line.is_none());
    let unreached: Vec<_> = unreached
        .map(|(form, _)| format!("{} {:08x?}", form.mnemonic, form.base.as_slice()))
        .collect();
    record(
        "tests/llvm-answers/forms.txt",
        "A line for each row of the instruction table",
        lines.into_iter().flatten().collect(),
        check,
    )?;

    let near_misses = known_to_llvm().flat_map(|target| {
        let rng = &mut seed(&format!("{target}{}", oracle::features(target)));
        differential::lines(target, NEAR_MISSES, rng)
            .into_iter()
            .map(move |line| (target, line))
    });
    record(
        "tests/llvm-answers/slips.txt",
        "Random lines, many with a slip",
        near_misses.collect(),
        check,
    )?;
    ensure!(
        unreached.is_empty(),
        "no line was found for these rows:\n{}",
        unreached.join("\n")
    );
    Ok(())
}
