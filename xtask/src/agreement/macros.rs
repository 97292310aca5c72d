//! `cargo xtask macro-differential`: random programs through llvm-mc and gcnls. Both must refuse
//! one, or give it the same `.text`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use bytestring::ByteString;
use fastrand::Rng;
use gcnls_isa::Target;
use gcnls_object::{IncludeError, Includes, Options, Request};
use rayon::prelude::*;

use super::macro_programs::{Generated, generate};
use super::oracle::{self, Answer};

const PROCESSORS: [&str; 4] = ["gfx803", "gfx942", "gfx1030", "gfx1200"];

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The number of programs.
    #[arg(long, default_value_t = 1000)]
    count: usize,
}

impl Includes for Generated {
    fn text(&self, _: &Request) -> Result<(PathBuf, ByteString), IncludeError> {
        Ok(("included.inc".into(), self.included.as_str().into()))
    }

    fn bytes(&self, _: &Request) -> Result<Vec<u8>, IncludeError> {
        Err(IncludeError::NotFound)
    }
}

/// llvm-mc's answer, and a report if gcnls's differs.
fn compare(seed: u64) -> Result<(Answer, Option<String>)> {
    let mut rng = Rng::with_seed(seed);
    let target: Target = PROCESSORS[rng.usize(..PROCESSORS.len())].parse()?;
    let generated = generate(&mut rng);
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("included.inc"), &generated.included)?;
    let (expected, errors) = oracle::llvm_text(folder.path(), &generated.main, target)?;

    let mut options = Options::default();
    options.forced.targets.push(target);
    let program = gcnls_object::assemble_file(&generated.main, &options, &generated);
    let own = match (program.has_errors(), program.complete) {
        (true, _) => Answer::Error,
        (false, true) => Answer::Bytes(hex::encode(program.text())),
        (false, false) => Answer::None,
    };
    let report = (expected != Answer::None && own != expected).then(|| {
        let found: Vec<_> = program.diagnostics.iter().map(|it| &it.message).collect();
        let Generated { main, included } = &generated;
        format!("; {target}\n{included}; main:\n{main}llvm-mc: {expected}\n{errors}gcnls:   {own} {found:?}\n")
    });
    Ok((expected, report))
}

pub fn run(arguments: Arguments) -> Result<()> {
    let mut rng = Rng::with_seed(arguments.seed);
    let seeds: Vec<_> = (0..arguments.count).map(|_| rng.u64(..)).collect();
    let results: Vec<_> = seeds.into_par_iter().map(compare).collect::<Result<_>>()?;
    let reports: Vec<_> = results.iter().filter_map(|it| it.1.as_ref()).collect();
    reports.iter().for_each(|report| println!("{report}"));
    let count = |answer: Answer| results.iter().filter(|it| it.0 == answer).count();
    let (refused, unanswered) = (count(Answer::Error), count(Answer::None));
    let accepted = results.len() - refused - unanswered;
    println!(
        "llvm-mc assembled {accepted} programs, refused {refused} and failed on {unanswered}; gcnls disagrees on {}",
        reports.len()
    );
    ensure!(
        accepted * 3 >= results.len(),
        "too few of the programs are valid to test much"
    );
    ensure!(
        reports.is_empty(),
        "gcnls and llvm-mc disagree (seed {})",
        arguments.seed
    );
    Ok(())
}
