//! `.S` files. The expected bytes are clang 22's.

use serde_json::json;

use crate::support::Project;

#[test]
fn macros_come_from_headers_and_the_command_line() {
    let source = "#include <wait.h>\n#ifdef __gfx942__\nWAIT(CYCLES)\n#endif\n";
    let project = Project::new(&[
        ("k.S", source),
        ("headers/wait.h", "#define WAIT(n) s_nop n - 1\n"),
    ]);
    let run = project.run("asm --target gfx942 -I headers -D CYCLES=(2+2) k.S -o k.bin");
    assert_eq!(run.code, 0);
    assert_eq!(project.read("k.bin"), [0x03, 0x00, 0x80, 0xbf]);

    let run = project.run("check --target gfx942 --format json k.S");
    assert_eq!(run.errors("code"), [json!("missing-include")]);
}

#[test]
fn the_file_is_named_as_on_the_command_line() {
    let project = Project::new(&[("src/k.S", ".ascii __FILE__, __FILE_NAME__\n")]);
    assert_eq!(project.run("asm --target gfx942 src/k.S -o k.bin").code, 0);
    assert_eq!(project.read("k.bin"), b"src/k.Sk.S");
}
