//! The cache changes nothing, whatever it has seen before.

use std::sync::Arc;

use super::*;

const LINES: &str = r#"v_mov_b32 v[a], b|v_mov_b32 v[a], b ; é😀|v_add_f32 v1, s[b], v[a+1] // c|s_mov_b32 s0, a|s_mov_b32 s0, top
s_branch top|s_cbranch_scc1 end|top:|end: s_endpgm|s_branch 1b|1:|s_mov_b32 s0, end - top|s_mov_b32 s0, .|.set a, 3|.set a, 300
a = a + 1|.set b, 2|b = top|.set b, 0x8000000000000000|.set off, 1|global_load_dword v0, v[2:3], off|.macro s_nop x|.macro m x|m 4|m a
v_mov_b32 v\x, a|.endm|.purgem s_nop|s_nop 0|s_nop 0 /* a|*/|s_nop "a;b" /*|.rept 3|.endr|.if a > 3|.if unknown|.else|.endif|.bss|.text
.include "a.inc"|.include "lost.inc"|v_mov_b32 v40, s20|v_mov_b32 v0, .amdgcn.next_free_vgpr|.long .amdgcn.next_free_sgpr
.amdhsa_kernel k|.end_amdhsa_kernel|x: .amdgpu_metadata|.amdgpu_metadata|amdhsa.version: [1, 2]|.end_amdgpu_metadata|v_mac_f32 v0, v1, v2
v_add_nc_u32 v0, v1, v2|s_load_b32 s0, s[0:1]|"#;

struct Threads;

impl Workers for Threads {
    fn count(&self) -> usize {
        2
    }

    fn spawn(&self, job: Box<dyn FnOnce() + Send>) {
        std::thread::spawn(job);
    }
}

fn disabled() -> Cache {
    let mut cache = Cache::default();
    cache.thresholds.is_enabled = false;
    cache
}

fn with_cache(source: &str, mut cache: Cache) -> Program {
    reassemble(source.into(), &options("gfx942"), &Folder(&[]), &mut cache)
}

fn results(program: &Program) -> String {
    let placed = program.instructions.iter();
    let placed = placed.map(|it| {
        (
            &it.range,
            it.offset,
            it.bytes(),
            it.jump,
            it.target.to_string(),
            Vec::from_iter(it.inst.spans().map(|(slot, span)| (slot.name, span))),
            Vec::from_iter(it.inst.registers()),
        )
    });
    let found = program
        .diagnostics
        .iter()
        .map(|it| (&it.range, &it.message, &it.help, &it.related, &it.fix));
    format!(
        "{:?}",
        (
            program.text(),
            program.complete,
            Vec::from_iter(placed),
            Vec::from_iter(found),
            &program.inactive
        )
    )
}

#[test]
fn a_program_is_the_same_after_any_edits() {
    let pool: Vec<_> = LINES.split(['|', '\n']).collect();
    let mut rng = fastrand::Rng::with_seed(3);
    for targets in ["gfx942", "gfx1010", "", "gfx900 gfx1100"] {
        let (mut lines, mut cache) = (Vec::<String>::new(), Cache::default());
        cache.thresholds.main_text_bytes = 200;
        for _ in 0..300 {
            let line = pool[rng.usize(..pool.len())];
            let typed = if rng.u8(..8) == 0 {
                rng.usize(..=line.len())
            } else {
                line.len()
            };
            lines.insert(
                rng.usize(..=lines.len()),
                line.chars().take(typed).collect(),
            );
            // A line seen twice is a hit within one assembly.
            lines.insert(rng.usize(..=lines.len()), pool[rng.usize(..7)].to_owned());
            while lines.len() > 20 {
                lines.remove(rng.usize(..lines.len()));
            }
            let source = lines.join(["\n", "\r\n", "\r"][rng.usize(..3)]);
            let included = format!(".set a, {}\nv_mov_b32 v[a], b", rng.u8(..2));
            let run = |cache: &mut Cache| {
                let folder = Folder(&[("a.inc", &included)]);
                results(&reassemble(
                    source.as_str().into(),
                    &options(targets),
                    &folder,
                    cache,
                ))
            };
            cache.workers = rng.bool().then(|| Arc::new(Threads) as _);
            assert_eq!(run(&mut cache), run(&mut disabled()), "{targets}: {source}");
            cache.prune();
        }
    }
}

#[test]
fn sums_that_are_worked_out_early_name_the_same_registers() {
    let terms = [
        "vgprA",
        "b",
        "b",
        "s_c",
        "0",
        "1",
        "2",
        "010",
        "0x2",
        "250",
        "big",
        "less",
        "top",
        "v1",
        "b@abs32@lo",
        "",
        "b ",
        "(1)",
    ];
    let lines = [
        "v_mov_b32 v[X], s[X]",
        "v_add_f32 v[X], -v[X], |v[X]|",
        "s_mov_b64 s[X:X], 0",
        "v_accvgpr_read_b32 v1, a[X]",
        "ds_read_b64 v[X:X], v[X] offset:X",
    ];
    let mut source = "vgprA = 4\nb = 1\ns_c = 2\nbig = 65537\nless = -1\ntop:\n".to_owned();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let mut line = lines[rng.usize(..lines.len())].to_owned();
        while line.contains('X') {
            let known = [7, 7, 7, terms.len()][rng.usize(..4)];
            let sum = Vec::from_iter((0..rng.usize(1..4)).map(|_| terms[rng.usize(..known)]));
            line = line.replacen('X', &sum.join("+"), 1);
        }
        source += &(line + "\n");
    }
    let run = |cache| with_cache(&source, cache);
    let ahead = run(Cache::default());
    assert!(
        ahead.instructions.len() > 500,
        "{}",
        ahead.instructions.len()
    );
    assert_eq!(results(&ahead), results(&run(disabled())));
}

#[test]
fn a_cancelled_assembly_stops() {
    let mut cache = Cache::default();
    cache
        .cancelled
        .store(true, std::sync::atomic::Ordering::Relaxed);
    let program = reassemble(
        "s_nop 0".into(),
        &options("gfx942"),
        &Folder(&[]),
        &mut cache,
    );
    assert!(program.instructions.is_empty());
}

#[test]
fn other_cores_change_nothing_even_where_they_guess_wrong() {
    let mut source = ".set a, 1\n".to_owned();
    for index in 0..3000 {
        source += &format!("v_add_u32 v[a+{}], {index}, v0\n", index % 200);
        source += match index {
            1400 => "/*\n",
            1700 => "*/\n",
            2000 => ".set a, 100\n",
            _ => "",
        };
    }
    let printed: String = (0..2000)
        .map(|it| format!("  - \"line number {it}\"\n"))
        .collect();
    source += &format!(".amdgpu_metadata\namdhsa.printf:\n{printed}.end_amdgpu_metadata\n");
    let threaded = || {
        let mut cache = Cache::default();
        cache.workers = Some(Arc::new(Threads));
        cache
    };
    let run = |cache| with_cache(&source, cache);
    assert!(run(disabled()).diagnostics.len() > 100);
    assert_eq!(results(&run(threaded())), results(&run(disabled())));
}
