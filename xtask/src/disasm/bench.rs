//! `cargo xtask bench-disasm`: times `gcnls disasm` and llvm-objdump on the same code objects.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fastrand::Rng;
use gcnls_isa::Target;

use super::{assemble, section};
use crate::binary::Binary;
use crate::compiled::corpus::{self, RECIPES};
use crate::llvm;

const RUNS: usize = 3;
const CODE_BYTES: usize = 4 << 20;

pub fn run(binary: Binary) -> Result<()> {
    let binary = binary.path()?;
    let folder = tempfile::tempdir()?;
    let (object, output) = (folder.path().join("large.o"), folder.path().join("out"));
    println!("the fastest of {RUNS} runs; both print addresses and words to a file\n");
    println!("processor  distinct  instructions  llvm-objdump   gcnls  ratio");
    for processor in ["gfx942", "gfx1100", "gfx1250"] {
        let target = corpus::targets(processor)?[0];
        let distinct = write_object(folder.path(), target)?;
        let mut theirs = llvm::tool("llvm-objdump");
        let theirs = fastest(theirs.arg("-d").arg(&object), &output)?;
        let mut own = Command::new(&binary);
        own.env("RAYON_NUM_THREADS", "1");
        let own = fastest(own.args(["disasm", "--words"]).arg(&object), &output)?;
        let text = fs::read_to_string(&output)?;
        ensure!(!text.contains(".long"), "some of the code was not decoded");
        println!(
            "{processor:9} {:5} KiB {:13} {:10} ms {:4} ms {:6.1}",
            distinct >> 10,
            text.matches(" // ").count(),
            theirs.as_millis(),
            own.as_millis(),
            theirs.div_duration_f64(own)
        );
    }
    Ok(())
}

/// Compiler output, repeated until it is large. Gives the size of what is repeated.
fn write_object(folder: &Path, target: Target) -> Result<usize> {
    let (mut rng, mut parts, mut size) = (Rng::with_seed(1), Vec::new(), 0);
    for recipe in RECIPES.iter().filter(|it| it.theme != "graphics") {
        if let Some(source) = corpus::compile(recipe, target, &mut rng)? {
            let object = assemble(folder, "part", &source, target)?;
            let (code, path) = (section(&object, ".text")?, folder.join(recipe.name));
            fs::write(&path, code)?;
            size += code.len();
            parts.push(path);
        }
    }
    let mut source = String::new();
    let copies = parts.len() * CODE_BYTES.div_ceil(size);
    for (number, path) in parts.iter().cycle().take(copies).enumerate() {
        let path = path.display();
        writeln!(
            source,
            ".type f{number},@function\nf{number}:\n.incbin \"{path}\""
        )?;
    }
    assemble(folder, "large", &source, target)?;
    Ok(size)
}

fn fastest(command: &mut Command, output: &Path) -> Result<Duration> {
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        command.stdout(File::create(output)?);
        let start = Instant::now();
        ensure!(command.status()?.success(), "{command:?} failed");
        best = best.min(start.elapsed());
    }
    Ok(best)
}
