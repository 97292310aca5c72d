//! `cargo xtask bench-analysis`: how the time of a check grows with one function's size.

use std::fmt::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::binary::Binary;
use crate::llvm;

const LOOPS: usize = 1000;
const RUNS: usize = 7;

/// How the loops of a function lie to each other.
#[derive(Clone, Copy, Debug)]
enum Shape {
    OneAfterAnother,
    /// As deep as a branch can reach.
    Nested,
    /// Each also branches back into the one before.
    Chained,
}

const GFX942: &str = "global_load_dwordx4 v[A:A+3], v0, s[0:1]
ds_read_b128 v[A+4:A+7], v1
s_waitcnt vmcnt(1) lgkmcnt(0)
v_mfma_f32_16x16x16_f16 a[0:3], v[A+4:A+5], v[A+6:A+7], a[0:3]
v_add_f32 v2, v2, v[A+4]
v_readfirstlane_b32 s6, v1";

const GFX1100: &str = "global_load_b128 v[A:A+3], v0, s[0:1]
ds_load_b128 v[A+4:A+7], v1
s_waitcnt vmcnt(1) lgkmcnt(0)
v_exp_f32 v3, v[A+5]
v_add_f32 v2, v2, v[A+4]
v_cmp_lt_f32 vcc_lo, v2, v1";

fn kernel(body: &str, shape: Shape, loops: usize) -> String {
    const DEPTH: usize = 1000;
    let mut text = ".p2align 8\nrun:\n".to_owned();
    for index in 0..loops {
        let body = body.replace('A', &(8 + index % 28 * 8).to_string());
        let _ = writeln!(
            text,
            "top{index}:\n{body}\ns_cmp_eq_u32 s{}, {index}",
            8 + index % 4
        );
        let _ = writeln!(
            text,
            "s_cbranch_scc1 skip{index}\nv_mov_b32 v4, 0\nskip{index}:"
        );
        let backward: Vec<_> = match shape {
            Shape::OneAfterAnother => vec![index],
            Shape::Chained => vec![index.saturating_sub(1)],
            Shape::Nested if (index + 1) % DEPTH > 0 && index + 1 < loops => Vec::new(),
            Shape::Nested => (index - index % DEPTH..=index).rev().collect(),
        };
        text.extend(
            backward
                .iter()
                .map(|it| format!("s_cbranch_vccz top{it}\n")),
        );
    }
    text + "s_endpgm\n.rodata\n.amdhsa_kernel run\n.amdhsa_next_free_vgpr 256\n.amdhsa_next_free_sgpr 16\n"
}

fn fastest(command: &mut Command) -> Result<Duration> {
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        llvm::output(command)?;
        best = best.min(start.elapsed());
    }
    Ok(best)
}

pub fn run(binary: Binary) -> Result<()> {
    let binary = binary.path()?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("kernel.s");
    println!(
        "the fastest of {RUNS} runs of `gcnls check`, and its ratio to llvm-mc on the same file\n"
    );
    println!(
        "processor  loops            {:^26}  {:^26}  growth",
        "small", "ten times as large"
    );
    for (processor, body, extra) in [
        ("gfx942", GFX942, ".amdhsa_accum_offset 240\n"),
        ("gfx1100", GFX1100, ""),
    ] {
        let mut own = Command::new(&binary);
        own.args(["check", "--target", processor]).arg(&path);
        let mut theirs = llvm::tool("llvm-mc");
        theirs.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "-o"]);
        theirs
            .arg(path.with_extension("o"))
            .arg(format!("-mcpu={processor}"))
            .arg(&path);
        for shape in [Shape::OneAfterAnother, Shape::Nested, Shape::Chained] {
            let mut measure = |loops| -> Result<(Duration, String)> {
                let source = kernel(body, shape, loops) + extra + ".end_amdhsa_kernel\n";
                std::fs::write(&path, &source)?;
                let time = fastest(&mut own)?;
                let (lines, ratio) = (
                    source.lines().count(),
                    time.div_duration_f64(fastest(&mut theirs)?),
                );
                Ok((
                    time,
                    format!("{lines:6} lines {:4} ms {ratio:5.2}", time.as_millis()),
                ))
            };
            let (small, large) = (measure(LOOPS)?, measure(10 * LOOPS)?);
            let (shape, growth) = (format!("{shape:?}"), large.0.div_duration_f64(small.0));
            println!(
                "{processor:10} {shape:16} {}  {}  {growth:5.1}x",
                small.1, large.1
            );
        }
    }
    Ok(())
}
