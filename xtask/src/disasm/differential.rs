//! `cargo xtask disasm-differential`: llvm-mc must turn a disassembly back into what it came from.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use fastrand::Rng;
use gcnls_disasm::{Choice, Image, Listing, Options};
use gcnls_isa::{Mnemonic, Target, Words};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};
use rayon::prelude::*;

use super::{assemble, section};
use crate::llvm;

const TARGETS: &str = "gfx600,gfx700,gfx803,gfx906:xnack-,gfx90a:sramecc+,gfx950,gfx1030,gfx1100,\
    gfx1200,gfx1250";

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Random instructions for each target.
    #[arg(long, default_value_t = 2000)]
    count: usize,
    #[arg(long, value_delimiter = ',', default_value = TARGETS)]
    targets: Vec<Target>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let each_wave = |target: &Target| {
        let (waves, target) = (target.processor.waves().iter(), *target);
        waves.map(move |&wave| Target { wave, ..target })
    };
    let targets: Vec<_> = arguments.targets.iter().flat_map(each_wave).collect();
    targets.par_iter().try_for_each(|&target| {
        let folder = tempfile::tempdir()?;
        let mut rng = Rng::with_seed(arguments.seed);
        let outcome = code_objects(folder.path(), target)
            .and_then(|()| random_code(folder.path(), target, arguments.count, &mut rng));
        outcome.with_context(|| format!("{target} wave{}", target.wave.lanes()))
    })?;
    println!(
        "code objects and random code come back for {} targets",
        targets.len()
    );
    Ok(())
}

fn source_of(image: &Image, options: Options) -> Result<String> {
    let mut source = String::new();
    let listing = Listing::new(image, options).map_err(|error| anyhow!(error))?;
    listing.write_source(&mut |piece| source += piece);
    Ok(source)
}

fn disassemble(file: &[u8]) -> Result<String> {
    let code = gcnls_disasm::load(file, Choice::default()).map_err(|error| anyhow!(error))?;
    source_of(
        &code.image().map_err(|error| anyhow!(error))?,
        Options::default(),
    )
}

fn code_objects(folder: &Path, target: Target) -> Result<()> {
    // The HSA runtime needs flat addresses, which came with GFX7.
    if target.generation() == 6 {
        return Ok(());
    }
    let (source, compiled) = (folder.join("kernels.cl"), folder.join("kernels.o"));
    fs::write(&source, include_str!("kernels.cl"))?;
    let mut clang = llvm::tool("clang");
    clang
        .args([
            "-c",
            "-O2",
            "-cl-std=CL2.0",
            "-nogpulib",
            "--target=amdgcn-amd-amdhsa",
        ])
        .arg(format!("-mcpu={target}"))
        .args((target.wave.lanes() == 64).then_some("-mwavefrontsize64"));
    llvm::output(clang.arg(&source).arg("-o").arg(&compiled))?;
    let original = fs::read(&compiled)?;
    let text = disassemble(&original)?;
    ensure!(
        text.matches("\t.amdhsa_kernel").count() == 2,
        "a descriptor is not a block"
    );
    ensure!(!text.contains("\t.reloc"), "a relocation is not an operand");
    let again = assemble(folder, "again", &text, target)?;
    for name in [".text", ".rodata", ".note"] {
        ensure!(
            section(&original, name)? == section(&again, name)?,
            "{name} differs"
        );
    }
    ensure!(
        relocations(&original)? == relocations(&again)?,
        "the relocations differ"
    );

    let linked = folder.join("kernels.hsaco");
    let mut linker = llvm::tool("ld.lld");
    llvm::output(
        linker
            .args(["-shared", "--strip-all"])
            .arg(&compiled)
            .arg("-o")
            .arg(&linked),
    )?;
    let linked = fs::read(linked)?;
    let again = assemble(folder, "again", &disassemble(&linked)?, target)?;
    ensure!(
        section(&linked, ".text")? == section(&again, ".text")?,
        "the linked .text differs"
    );
    Ok(())
}

fn relocations(bytes: &[u8]) -> Result<Vec<String>> {
    let file = object::File::parse(bytes)?;
    let mut all = Vec::new();
    for name in [".text", ".rodata"] {
        for (offset, relocation) in file.section_by_name(name).context(name)?.relocations() {
            let RelocationTarget::Symbol(index) = relocation.target() else {
                continue;
            };
            let symbol = file.symbol_by_index(index)?.name()?;
            let (kind, addend) = (relocation.flags(), relocation.addend());
            all.push(format!("{name} {offset} {kind:?} {symbol} {addend}"));
        }
    }
    Ok(all)
}

/// Every form with random fields, so that most of it decodes, and much of it only just.
fn random_code(folder: &Path, target: Target, count: usize, rng: &mut Rng) -> Result<()> {
    let forms = Mnemonic::all().iter().flat_map(|it| it.forms_on(target));
    let forms: Vec<_> = forms.collect();
    let mut code = Vec::new();
    for _ in 0..count {
        let form = forms[rng.usize(..forms.len())];
        let (mut words, mut flips) = (form.base, Words::default());
        for slot in form.slots {
            let value = match rng.u8(..4) {
                0 if slot.class().is_some() => rng.u64(100..256),
                0 | 1 => rng.u64(..),
                _ if slot.class().is_some() => rng.u64(..128) * 4,
                _ => slot.default,
            };
            slot.field.place(value, &mut flips);
        }
        words.flip(&flips);
        code.extend(words.as_slice().iter().flat_map(|word| word.to_le_bytes()));
        if rng.u8(..8) == 0 {
            code.extend((rng.i32(..) >> rng.u8(..32)).to_le_bytes());
        }
    }
    let options = Options {
        target: Some(target),
        ..Options::default()
    };
    let text = source_of(&Image::raw(&code), options)?;
    let object = assemble(folder, "random", &text, target)?;
    let again = section(&object, ".text")?;
    let same = code.iter().zip(again).take_while(|(a, b)| a == b).count();
    let mut culprit = String::new();
    let image = Image::raw(&code);
    let listing = Listing::new(&image, options).map_err(|error| anyhow!(error))?;
    listing.for_each_record(&mut |record| {
        if record.offset <= same {
            culprit = format!("{} -> {}", hex::encode(record.bytes), record.text);
        }
    });
    ensure!(again == code, "llvm-mc gives other bytes for {culprit}");
    Ok(())
}
