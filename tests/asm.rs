//! `gcnls asm`. The expected bytes are llvm-mc 22's.

use serde_json::json;

use crate::support::{ODD_PAIR, Project, Run, pipe};

const ENDPGM: [u8; 4] = [0x00, 0x00, 0x81, 0xbf];

#[test]
fn each_instruction_has_a_record_and_an_error_stops_nothing() {
    let source = format!("; start\nv_mov_b32 v0, 0x12345678\n{ODD_PAIR}s_endpgm\n");
    let run = pipe("asm --target gfx90a --format json -", source);
    let [first, error, last] = run.records().try_into().unwrap();
    assert_eq!(
        first,
        json!({ "line": 2, "offset": 0, "bytes": "ff02007e78563412" })
    );
    assert_eq!(
        (&error["line"], &error["code"]),
        (&json!(3), &json!("register-alignment"))
    );
    assert_eq!(last, json!({ "line": 4, "offset": 8, "bytes": "000081bf" }));
    assert_eq!(run.code, 1);
}

#[test]
fn no_line_goes_without_a_record_among_thousands_of_errors() {
    let run = pipe(
        "asm --target gfx90a --format json -",
        format!("s_nop 0\n{ODD_PAIR}").repeat(3000),
    );
    let lines: Vec<_> = run
        .records()
        .iter()
        .map(|it| it["line"].as_u64().unwrap())
        .collect();
    assert_eq!(lines, Vec::from_iter(1..=6000));
}

#[test]
fn the_listing_shows_words_beside_the_source() {
    let run = pipe(
        "asm --target gfx90a -",
        "\tv_mov_b32 v0, 0x12345678 ; note\r\ns_endpgm\r\n",
    );
    let lines: Vec<Vec<_>> = run
        .stdout
        .lines()
        .map(|it| it.split_whitespace().collect())
        .collect();
    let first = [
        "000000",
        "7e0002ff",
        "12345678",
        "v_mov_b32",
        "v0,",
        "0x12345678",
    ];
    assert_eq!(lines, [&first[..], &["000008", "bf810000", "s_endpgm"]]);
}

#[test]
fn options_reach_the_assembler() {
    let bytes = |options: &str, source: &str| {
        pipe(&format!("asm --format json {options} -"), source).records()[0]["bytes"].clone()
    };
    assert_eq!(bytes("--target gfx900 -D N=0x3", "s_nop N"), "030080bf");
    let compare = "v_cmp_eq_u32 s[0:1], v0, v1";
    assert_eq!(
        bytes("--target gfx1100 --wave 64", compare),
        "00004ad400030200"
    );
    assert_eq!(bytes("--target gfx1100", compare), json!(null));
    let half = "v_mov_b16 v0.h, v1.l";
    assert_eq!(
        bytes("--target gfx1100 --mattr +real-true16", half),
        "0139007f"
    );
}

#[test]
fn it_needs_exactly_one_processor() {
    pipe("asm -", "s_endpgm").assert_refused("--target");
    pipe("asm -", "; gcnls: target=gfx9999").assert_refused(":1: unknown processor `gfx9999`");
    pipe("asm --target gfx900 --target gfx1100 -", "s_endpgm").assert_refused("gfx900, gfx1100");
}

#[test]
fn the_output_is_the_text_section() {
    let source = "s_branch end\n.p2align 3\n.long 0x11223344\nend: s_endpgm\n.rodata\n.long 5\n";
    let project = Project::new(&[("k.s", source), ("k.bin", "an older and longer result")]);
    assert_eq!(project.run("asm --target gfx900 k.s -o k.bin").code, 0);
    let words = [
        [2, 0, 0x82, 0xbf],
        [0, 0, 0x80, 0xbf],
        [0x44, 0x33, 0x22, 0x11],
        ENDPGM,
    ];
    assert_eq!(project.read("k.bin"), words.concat());
}

#[test]
fn after_an_error_nothing_is_written() {
    let project = Project::new(&[("k.s", ODD_PAIR), ("old.bin", "old")]);
    for out in ["old.bin", "new.bin"] {
        let run = project.run(&format!("asm --target gfx90a k.s -o {out}"));
        assert_eq!(run.code, 1);
        assert!(
            run.stderr.contains(&format!("{out} was not written")),
            "{}",
            run.stderr
        );
    }
    assert_eq!(project.read("old.bin"), b"old");
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 2);
}

#[test]
fn bytes_that_are_not_all_known_are_not_written() {
    let project = Project::new(&[("include.s", ".include \"missing.inc\"\ns_endpgm\n")]);
    project.write("latin1.s", b".ascii \"caf\xe9\"\n");
    project.write("comment.s", b"s_endpgm ; \"caf\xe9\"\n");
    for name in ["include.s", "latin1.s"] {
        assert_ne!(
            project
                .run(&format!("asm --target gfx900 {name} -o k.bin"))
                .code,
            0
        );
        assert!(!project.path("k.bin").exists(), "{name}");
    }
    assert_eq!(
        project.run("asm --target gfx900 comment.s -o k.bin").code,
        0
    );
}

#[test]
fn the_input_is_never_overwritten() {
    let project = Project::new(&[("k.s", "s_endpgm\n")]);
    std::fs::hard_link(project.path("k.s"), project.path("link.s")).unwrap();
    project
        .run("asm --target gfx900 k.s -o ./k.s")
        .assert_refused("is the input");
    project
        .run("asm --target gfx900 k.s -o link.s")
        .assert_refused("is the input");
    let stdin = std::fs::File::open(project.path("k.s")).unwrap();
    Run::of(
        project.command("asm --target gfx900 - -o k.s").stdin(stdin),
        "",
    )
    .assert_refused("is the input");
    assert_eq!(project.read("k.s"), b"s_endpgm\n");
}

#[test]
fn an_output_that_cannot_be_written_is_one_line() {
    let project = Project::new(&[("k.s", "s_endpgm\n")]);
    project
        .run("asm --target gfx900 k.s -o missing/k.bin")
        .assert_refused("cannot write missing/k.bin");
}

#[cfg(unix)]
#[test]
fn a_link_as_output_stays_a_link() {
    let project = Project::new(&[("k.s", "s_endpgm\n"), ("real.bin", "")]);
    std::os::unix::fs::symlink("real.bin", project.path("link.bin")).unwrap();
    assert_eq!(project.run("asm --target gfx900 k.s -o link.bin").code, 0);
    assert!(project.path("link.bin").is_symlink());
    assert_eq!(project.read("real.bin"), ENDPGM);
}
