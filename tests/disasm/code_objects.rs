//! `gcnls disasm` on ELF files and bundles.

use gcnls_disasm::{Choice, Listing, Options};

use super::elf::*;
use crate::support::{Project, pipe};

const GFX1030: u32 = 0x36;
const GFX90A_XNACK_OFF: u32 = 0x63f;
/// `v_cmp_eq_u32 vcc, v0, v1` on GFX10.
const COMPARE: u32 = 0x7d84_0300;
const END: u32 = 0xbf81_0000;

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn assembled(source: &str) -> Vec<u8> {
    let project = Project::new(&[("back.s", source)]);
    let run = project.run("asm back.s -o back.bin");
    assert_eq!(run.code, 0, "{}{}{source}", run.stdout, run.stderr);
    project.read("back.bin")
}

fn descriptor(target: &str, fields: &str) -> Vec<u8> {
    let counts = ".amdhsa_next_free_vgpr 21\n.amdhsa_next_free_sgpr 30";
    assembled(&format!(
        "; gcnls: target={target}\n.amdhsa_kernel k\n{counts}\n{fields}\n.end_amdhsa_kernel\nk:\n"
    ))
}

/// Also checks that the text gives the same `.text`.
#[track_caller]
fn source_of(object: &Object) -> String {
    let run = pipe("disasm -", object.bytes());
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    assert_eq!(assembled(&run.stdout), object.text, "{}", run.stdout);
    run.stdout
}

#[track_caller]
fn assert_has(source: &str, lines: &[&str]) {
    for line in lines {
        assert!(
            source.lines().any(|it| it.trim() == *line),
            "no `{line}` in\n{source}"
        );
    }
}

fn kernel(flags: u32, rodata: Vec<u8>) -> Object {
    Object {
        flags,
        text: words(&[COMPARE, END]),
        rodata,
        symbols: vec![("k", FUNCTION, TEXT, 0, 8), ("k.kd", OBJECT, RODATA, 0, 64)],
        ..Object::default()
    }
}

#[test]
fn a_descriptor_becomes_a_block_with_the_same_bytes() {
    let fields = ".amdhsa_accum_offset 12\n.amdhsa_kernarg_size 40\n.amdhsa_user_sgpr_queue_ptr 1";
    let bytes = descriptor("gfx90a:xnack-", fields);
    let source = source_of(&kernel(GFX90A_XNACK_OFF, bytes.clone()));
    let target = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack-\"";
    assert_has(
        &source,
        &[
            target,
            ".globl k",
            "k:",
            ".amdhsa_kernel k",
            ".amdhsa_accum_offset 12",
        ],
    );
    let in_text = source.replace(".section .rodata,\"a\",@progbits", ".text");
    assert_eq!(assembled(&in_text)[64..], bytes);
}

#[test]
fn a_descriptor_with_a_reserved_bit_stays_data() {
    let mut bytes = descriptor("gfx1030", "");
    bytes[60] = 1;
    let source = source_of(&kernel(GFX1030, bytes));
    assert_has(
        &source,
        &["k.kd:", ";   .amdhsa_wavefront_size32 1", ".quad k-k.kd"],
    );
}

#[test]
fn each_kernel_is_read_in_its_own_wave_size() {
    let [narrow, wide] =
        [1, 0].map(|it| descriptor("gfx1030", &format!(".amdhsa_wavefront_size32 {it}")));
    let source = source_of(&kernel(GFX1030, wide.clone()));
    assert_has(
        &source,
        &[
            "v_cmp_eq_u32_e32 vcc, v0, v1",
            "; gcnls: target=gfx1030 wave=64",
        ],
    );

    let mut both = kernel(GFX1030, [narrow, wide].concat());
    both.text.extend(words(&[COMPARE, END]));
    (both.symbols).extend([
        ("wide", FUNCTION, TEXT, 8, 8),
        ("wide.kd", OBJECT, RODATA, 64, 64),
    ]);
    assert!(source_of(&both).contains("vcc, v0, v1 ; this kernel is wave64"));
    let records = pipe("disasm --format json -", both.bytes()).records();
    assert_eq!(records[0]["text"], "v_cmp_eq_u32_e32 vcc_lo, v0, v1");
    assert_eq!(records[2]["text"], "v_cmp_eq_u32_e32 vcc, v0, v1");
    assert_eq!(records[2]["label"], "wide");
}

#[test]
fn relocations_labels_data_and_padding_are_kept() {
    let (add, back, pad) = (0x8000_ff00, 0xbf82_fffb, 0xbf9f_0000);
    let source = source_of(&Object {
        flags: GFX1030,
        text: words(&[add, 0, add, 0, back, pad, pad, pad, END, END]),
        symbols: vec![
            ("top", LOCAL_LABEL, TEXT, 0, 0),
            ("f", FUNCTION, TEXT, 0, 20),
            ("table", OBJECT, TEXT, 32, 8),
            ("elsewhere", 0x10, 0, 0, 0),
        ],
        relocations: vec![(4, 10, 4, 4), (12, 6, 3, -8)],
        ..Object::default()
    });
    let lines = [
        "s_add_u32 s0, s0, elsewhere@rel32@lo+4",
        ".reloc .+4, R_AMDGPU_ABS32, table-8",
        "s_branch top",
        ".fill 3, 4, 0xbf9f0000 ; s_code_end",
        ".long 0xbf810000, 0xbf810000",
    ];
    assert_has(&source, &lines);
}

#[test]
fn names_from_the_file_add_no_lines() {
    let names = [
        "a\ns_trap 2\n\u{1b}[2J",
        "q\"; x",
        "twin",
        "twin",
        "v0",
        ".if",
        "größe<1>",
    ];
    let places = (0..).step_by(4).zip(names);
    let source = source_of(&Object {
        flags: GFX1030,
        text: words(&[END; 7]),
        symbols: places
            .map(|(at, name)| (name, FUNCTION, TEXT, at, 4))
            .collect(),
        ..Object::default()
    });
    assert!(!source.contains('\u{1b}'));
    assert_has(
        &source,
        &[
            "\"a_s_trap 2__[2J\":",
            "twin:",
            "twin.1:",
            "\"v0\":",
            "\"größe<1>\":",
        ],
    );
}

#[test]
fn the_metadata_note_becomes_a_block() {
    let mut object = kernel(GFX1030, descriptor("gfx1030", ""));
    object.metadata = [
        &b"\x83\xaeamdhsa.kernels\x90\xaeamdhsa.version\x92\x01\x02"[..],
        b"\xadamdhsa.printf\x92\xa212\xb7a\n.end_amdgpu_metadata\"",
    ]
    .concat();
    let lines = [
        "amdhsa.kernels: []",
        "- !str \"12\"",
        r#"- "a\U0000000a.end_amdgpu_metadata\"""#,
    ];
    assert_has(&source_of(&object), &lines);
}

#[test]
fn a_bundle_is_chosen_from_by_target() {
    let [old, new] = [GFX90A_XNACK_OFF, GFX1030].map(|flags| kernel(flags, vec![0; 64]).bytes());
    let both = bundle(&[("gfx90a:xnack-", &old), ("gfx1030", &new)]);
    pipe("disasm -", &both).assert_refused("gfx1030 and gfx90a:xnack-; choose one with --target");
    pipe("disasm --target gfx90a:xnack+ -", &both).assert_refused("no code for gfx90a:xnack+");
    let alone = pipe("disasm -", &old).stdout;
    assert!(alone.contains("s_endpgm"));
    assert_eq!(pipe("disasm --target gfx90a -", &both).stdout, alone);
    assert_eq!(
        pipe("disasm -", bundle(&[("gfx90a:xnack-", &old)])).stdout,
        alone
    );

    let program = [&both[..], &[0; 100], &compressed(&both)].concat();
    pipe("disasm --target gfx90a -", &program).assert_refused("--entry, from 1 to 2");
    assert_eq!(
        pipe("disasm --target gfx90a --entry 2 -", &program).stdout,
        alone
    );
    pipe("disasm -", &both[..both.len() - 1]).assert_refused("truncated");
}

#[test]
fn a_truncated_or_foreign_object_is_refused() {
    let mut bytes = kernel(GFX1030, vec![0; 64]).bytes();
    for length in [4, 40, 100, bytes.len() - 1] {
        pipe("disasm -", &bytes[..length]).assert_refused("truncated");
    }
    bytes[18] = 62;
    pipe("disasm -", &bytes).assert_refused("an ELF file for x86-64");
    pipe("disasm -", kernel(0xfe, vec![0; 64]).bytes()).assert_refused("--target");
}

#[test]
fn a_damaged_object_never_panics() {
    let mut object = kernel(GFX1030, descriptor("gfx1030", ""));
    object.text = words(&[0x8000_ff00, 0, 0xbf82_fffd, END, END, END]);
    object.relocations = vec![(4, 10, 2, 4)];
    object.metadata = b"\x81\xa1a\x92\x01\xc3".to_vec();
    let whole = bundle(&[("gfx1030", &object.bytes())]);
    let mut read = 0;
    for (at, value) in (0..whole.len()).flat_map(|at| [1, 3, 0x7f, 0xff].map(|value| (at, value))) {
        let mut bytes = whole.clone();
        bytes[at] = value;
        let Ok(code) = gcnls_disasm::load(&bytes, Choice::default()) else {
            continue;
        };
        let Ok(image) = code.image() else { continue };
        let Ok(listing) = Listing::new(&image, Options::default()) else {
            continue;
        };
        listing.write_source(&mut |_| {});
        listing.for_each_record(&mut |_| {});
        read += 1;
    }
    assert!(read > whole.len());
}
