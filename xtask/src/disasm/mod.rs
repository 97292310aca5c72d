//! Holds the disassembler to LLVM's tools.

pub mod bench;
pub mod differential;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use gcnls_isa::Target;
use object::{Object, ObjectSection};

use crate::llvm;

/// Gives the object file's bytes, and leaves it as `name.o`.
fn assemble(folder: &Path, name: &str, source: &str, target: Target) -> Result<Vec<u8>> {
    let path = folder.join(name).with_extension("s");
    fs::write(&path, source)?;
    let mut command = llvm::tool("llvm-mc");
    command
        .args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj"])
        .arg(format!("-mcpu={}", target.processor))
        .arg(format!("-mattr=+wavefrontsize{}", target.wave.lanes()));
    for (feature, setting) in [("xnack", target.xnack), ("sramecc", target.sramecc)] {
        command.args(setting.map(|on| format!("-mattr={}{feature}", if on { '+' } else { '-' })));
    }
    llvm::output(command.arg(&path).arg("-o").arg(path.with_extension("o")))?;
    Ok(fs::read(path.with_extension("o"))?)
}

fn section<'a>(object: &'a [u8], name: &str) -> Result<&'a [u8]> {
    let found = object::File::parse(object)?
        .section_by_name(name)
        .map(|it| it.data());
    Ok(found.with_context(|| format!("the object has no {name}"))??)
}
