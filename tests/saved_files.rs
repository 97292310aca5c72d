//! Files as people save them, on the command line, in includes and in the server.

#[path = "saved_files/limits.rs"]
mod limits;

use serde_json::{Value, json};

use crate::support::{Client, Project, Run};

const CHECK: &str = "check --target gfx90a --format json";

/// Each has one error, on its last line.
const ASSEMBLY: &str = "s_nop 0 ; café\n.set n, 1\nglobal_load_dwordx2 v[n:2], v[4:5], off\n";
const PREPROCESSED: &str = "// café\n#define N \\\n 1\nglobal_load_dwordx2 v[N:2], v[4:5], off\n";
const HIP: &str = "// café\n#define NOP \\\n \"s_nop 0\"\n__device__ void f() { asm(NOP);\nasm(\"s_mov_b32 s0, v1\"); }\n";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

/// What an editor may send.
fn as_typed(text: &str) -> [String; 5] {
    [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{text}"),
        text.replace(' ', "\t"),
        text.trim_end().to_owned(),
    ]
}

fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let mut all = Vec::from(as_typed(text).map(String::into_bytes));
    all.push(text.chars().map(|it| it as u8).collect());
    all.extend([u16::to_le_bytes, u16::to_be_bytes].map(|order| utf16(&marked, order)));
    all
}

/// `name` is checked by way of `main`, and must give the same records in each form.
#[track_caller]
fn assert_read_alike(project: &Project, main: &str, name: &str, text: &str) {
    project.write(name, text);
    let expected = project.run(&format!("{CHECK} {main}"));
    assert_eq!(
        expected.errors("line"),
        [text.lines().count()],
        "{}",
        expected.stdout
    );
    for bytes in as_saved(text) {
        project.write(name, &bytes);
        let run = project.run(&format!("{CHECK} {main}"));
        let shown = bytes.escape_ascii();
        assert_eq!(run.findings(), expected.findings(), "{shown}");
        assert_eq!(run.errors("column"), expected.errors("column"), "{shown}");
    }
}

#[test]
fn each_kind_of_source_is_read_however_it_was_saved() {
    for (name, text) in [("k.s", ASSEMBLY), ("k.S", PREPROCESSED), ("k.hip", HIP)] {
        assert_read_alike(&Project::new(&[]), ".", name, text);
    }
}

#[test]
fn so_is_an_included_file() {
    let project = Project::new(&[
        ("a.s", ".include \"x.inc\"\r"),
        ("b.S", "#include \"x.h\"\r"),
    ]);
    assert_read_alike(&project, "a.s", "x.inc", ASSEMBLY);
    assert_read_alike(&project, "b.S", "x.h", PREPROCESSED);
}

#[test]
fn so_is_a_listing() {
    let listing = "k.o:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n\
        0000000000000000 <k>:\n\
        \ts_nop 0 // 000000000000: BF800000\n\
        \tglobal_load_dwordx2 v[1:2], v[4:5], off // 000000000004: DC548000 017F0004\n";
    assert_read_alike(&Project::new(&[]), ".", "k.lst", listing);
}

#[test]
fn so_is_a_compilation_database() {
    let project = Project::new(&[("k.s", ASSEMBLY)]);
    let database = "[{\"directory\": \".\", \"file\": \"k.s\",\n\"command\": \"café\",\n\"arguments\": [\"-mcpu=gfx90a\"]}]\n";
    for bytes in as_saved(database) {
        project.write("compile_commands.json", bytes);
        let run = project.run("check --format json k.s");
        assert_eq!(run.errors("line"), [3], "{}", run.stderr);
    }
}

#[test]
fn the_server_reads_documents_and_their_includes_alike() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project, json!({ "target": "gfx90a" }));
    let expected = client.open("k.s", ASSEMBLY);
    assert_eq!(expected[0]["code"], "register-alignment");
    for (version, text) in (2..).zip(as_typed(ASSEMBLY)) {
        client.edit("k.s", version, json!([{ "text": text }]));
        assert_eq!(client.diagnostics("k.s", version), expected, "{text:?}");
    }
    for (number, bytes) in as_saved(ASSEMBLY).iter().enumerate() {
        project.write(&format!("{number}.inc"), bytes);
        let found = client.open(
            &format!("{number}.s"),
            &format!(".include \"{number}.inc\"\n"),
        );
        assert_eq!(found.len(), 1);
        let related = found[0]["relatedInformation"].as_array().unwrap();
        assert!(
            related
                .iter()
                .any(|it| it["location"]["range"] == expected[0]["range"])
        );
    }
}

#[test]
fn upper_case_names_mnemonics_and_directives_are_read() {
    let project = Project::new(&[
        ("K.ASM", ".INCLUDE \"X.INC\"\nS_ENDPGM\n"),
        (
            "X.INC",
            ".SET N, 1\nGLOBAL_LOAD_DWORDX2 v[N:0X2], v[4:5], off\n",
        ),
    ]);
    let found = project.run(&format!("{CHECK} .")).findings();
    assert_eq!(found, ["X.INC:2 error register-alignment"]);
}

#[test]
fn utf16_without_a_mark_is_named_as_the_cause() {
    const CAUSE: &str = "UTF-16 without a byte order mark";
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        for (name, text) in [("k.s", ASSEMBLY), ("k.hip", HIP)] {
            let project = Project::new(&[]);
            project.write(name, utf16(text, order));
            project.run(&format!("check {name}")).assert_refused(CAUSE);
            project.run("check .").assert_refused(CAUSE);
        }
        let project = Project::new(&[("k.s", ".include \"x.inc\"\ns_nop 0\n")]);
        project.write("x.inc", utf16(ASSEMBLY, order));
        project.write("no-asm.h", utf16("int unrelated;\n", order));
        let run = project.run(&format!("{CHECK} ."));
        assert_eq!(run.stderr, "");
        assert_message(&run, CAUSE);
        project.write("gcnls.toml", utf16("wave = 64\n", order));
        assert_message(&project.run(&format!("{CHECK} k.s")), CAUSE);
    }
}

#[test]
fn a_character_pasted_from_a_manual_is_named() {
    let project = Project::new(&[("includer.s", ".include \"k.s\"\n")]);
    let mut client = Client::start(&project, Value::Null);
    for (line, name) in [
        ("s_nop\u{a0}0", "no-break space (U+00A0)"),
        ("s_mov_b32 s0, \u{2013}1", "typographic dash (U+2013)"),
    ] {
        project.write("k.s", line);
        project.write("k.S", line);
        project.write(
            "k.hip",
            format!("__device__ void f() {{ asm(\"{line}\"); }}"),
        );
        for file in ["k.s", "k.S", "k.hip", "includer.s"] {
            assert_message(&project.run(&format!("{CHECK} {file}")), name);
        }
        let found = client.open(&format!("untitled:{}", line.len()), line);
        assert!(
            found
                .iter()
                .any(|it| it["message"].as_str().unwrap().contains(name))
        );
    }
}

/// There is one error, and it says this.
#[track_caller]
fn assert_message(run: &Run, words: &str) {
    let messages = run.errors("message");
    let is_said = messages.len() == 1 && messages[0].as_str().unwrap().contains(words);
    assert!(is_said, "no `{words}` in {messages:?} {}", run.stderr);
}
