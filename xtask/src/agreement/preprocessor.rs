//! `cargo xtask preprocessor-differential`: generated `.S` programs through clang and gcnls.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bytestring::ByteString;
use fastrand::Rng;
use gcnls_isa::{Processor, Target};
use gcnls_object::{IncludeError, Includes, Options, Program, Request};
use rayon::prelude::*;

use super::c_macros::{self, HEADER, HEADER_NAME};
use crate::llvm;

#[derive(clap::Args)]
pub struct Arguments {
    /// Processors to try, in turn.
    #[arg(default_values = ["gfx942", "gfx1100", "gfx90a:sramecc-:xnack+"])]
    processors: Vec<Target>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many programs.
    #[arg(long, default_value_t = 120)]
    count: usize,
}

struct OneHeader;

impl Includes for OneHeader {
    fn text(&self, request: &Request) -> Result<(PathBuf, ByteString), IncludeError> {
        let found = (request.name == HEADER_NAME).then(|| (HEADER_NAME.into(), HEADER.into()));
        found.ok_or(IncludeError::NotFound)
    }

    fn bytes(&self, _: &Request) -> Result<Vec<u8>, IncludeError> {
        Err(IncludeError::NotFound)
    }
}

fn clang(folder: &Path, target: Target) -> Command {
    let mut command = llvm::tool("clang");
    command.current_dir(folder).arg(format!("-mcpu={target}"));
    command.args([
        "-x",
        "assembler-with-cpp",
        "--target=amdgcn-amd-amdhsa",
        "-nogpulib",
        "-I.",
    ]);
    command
}

fn assemble(source: &str, target: Target) -> Program {
    let mut options = Options {
        preprocess: Some(Vec::new()),
        ..Options::default()
    };
    options.forced.targets.push(target);
    gcnls_object::assemble_file(source, &options, &OneHeader)
}

/// The `.text` section, or else clang's complaint.
fn build(source: &str, target: Target) -> Result<Result<Vec<u8>, String>> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    std::fs::write(folder.join("k.S"), source)?;
    std::fs::write(folder.join(HEADER_NAME), HEADER)?;
    let done = clang(folder, target).args(["-w", "-c", "k.S"]).output();
    let done =
        done.with_context(|| format!("cannot run clang; install clang-{}", llvm::VERSION))?;
    if !done.status.success() {
        return Ok(Err(String::from_utf8_lossy(&done.stderr).into_owned()));
    }
    let arguments = ["-O", "binary", "--only-section=.text", "k.o", "k.bin"];
    llvm::output(
        llvm::tool("llvm-objcopy")
            .current_dir(folder)
            .args(arguments),
    )?;
    Ok(Ok(std::fs::read(folder.join("k.bin"))?))
}

/// Whether clang builds it, and how gcnls differs.
fn compare(source: &str, target: Target) -> Result<(bool, Option<String>)> {
    let (ours, theirs) = (assemble(source, target), build(source, target)?);
    let agrees = match &theirs {
        Ok(text) => !ours.has_errors() && ours.complete && ours.text() == *text,
        Err(_) => ours.has_errors(),
    };
    let messages: Vec<_> = ours.diagnostics.iter().map(|it| &it.message).collect();
    let shown = theirs
        .as_ref()
        .map_or_else(String::clone, |text| text.escape_ascii().to_string());
    let difference = format!(
        "on {target}:\n{source}clang: {shown}\ngcnls: {} {messages:?}\n",
        ours.text().escape_ascii()
    );
    Ok((theirs.is_ok(), (!agrees).then_some(difference)))
}

/// A program that fails unless each of clang's macros has clang's value, and no other processor's is defined.
fn predefined_macros(target: Target) -> Result<Option<String>> {
    let listed = llvm::output(clang(Path::new("."), target).args(["-dM", "-E", "/dev/null"]))?;
    let mut source = String::new();
    for line in listed.lines() {
        if !["__VERSION__", "__clang_version__", "__clang_patchlevel__"]
            .iter()
            .any(|it| line.contains(it))
        {
            let name = line.split([' ', '(']).nth(1).unwrap_or_default();
            source += &format!("#ifndef {name}\n#error {name}\n#endif\n{line}\n");
        }
    }
    let all = Processor::all()
        .iter()
        .flat_map(gcnls_object::processor_macros);
    for name in all.chain(["FP_FAST_FMAF", "__amdgcn_feature_xnack__"].map(String::from)) {
        if !listed.contains(&format!(" {name} ")) {
            source += &format!("#ifdef {name}\n#error {name}\n#endif\n");
        }
    }
    let found = assemble(&source, target).diagnostics;
    Ok(found
        .first()
        .map(|it| format!("on {target}: {}\n", it.message)))
}

pub fn run(arguments: Arguments) -> Result<()> {
    let mut random = Rng::with_seed(arguments.seed);
    let targets = arguments.processors.iter().cycle().take(arguments.count);
    let programs: Vec<_> = targets
        .map(|&target| (c_macros::program(&mut random), target))
        .collect();
    let results = programs
        .par_iter()
        .map(|(source, target)| compare(source, *target));
    let results = results.collect::<Result<Vec<_>>>()?;
    let built = results.iter().filter(|(builds, _)| *builds).count();

    let known = Processor::all().iter().filter(|it| !it.is_provisional());
    let targets: Vec<_> = known.map(Target::new).chain(arguments.processors).collect();
    let macros = targets.par_iter().map(|&target| predefined_macros(target));
    let macros = macros.collect::<Result<Vec<_>>>()?;

    let differences = results.into_iter().map(|(_, difference)| difference);
    let differences: Vec<_> = differences.chain(macros).flatten().collect();
    differences.iter().take(5).for_each(|it| println!("{it}"));
    println!(
        "{} programs, of which clang builds {built}, and the macros of {} targets: {} differences",
        programs.len(),
        targets.len(),
        differences.len()
    );
    ensure!(differences.is_empty(), "gcnls and clang disagree");
    Ok(())
}
