use super::{CODE, COMPILES, HELPERS, KERNEL, Setup};

#[test]
fn a_fault_between_statements_is_shown_in_the_template_with_its_calls() {
    let run = Setup::new(COMPILES).check("k.hip");
    assert_eq!(run.findings(), ["helpers.h:9 warning missing-wait"]);
    let found = &run.records()[0];
    let line = HELPERS.lines().nth(8).unwrap();
    assert_eq!(found["column"], line.find("%1").unwrap() + 1);
    let related = found["related"].as_array().unwrap().iter();
    let related = related.map(|it| {
        format!(
            "{}:{} {}",
            it["file"].as_str().unwrap(),
            it["line"],
            it["message"]
        )
    });
    let related = Vec::from_iter(related);
    assert!(
        related[0].starts_with("k.hip:5") && related[0].contains("`load`"),
        "{related:?}"
    );
    assert!(related[2].starts_with("k.hip:6") && related[2].contains("`wait`"));
    assert!(related[3].starts_with("helpers.h:6"));
    assert_eq!(
        [&related[1], &related[4]],
        ["helpers.h:3 \"issued here\"", "k.hip:8 \"in this `STORE`\""]
    );
}

#[test]
fn a_header_is_compiled_through_its_includer_and_a_fault_is_reported_once() {
    let setup = Setup::new(COMPILES);
    for paths in ["helpers.h", "."] {
        let found = setup.check(paths).findings();
        assert!(
            matches!(&found[..], [one] if one.ends_with("helpers.h:9 warning missing-wait")),
            "{found:?}"
        );
    }
    setup.project.write("alone.h", HELPERS);
    assert!(
        setup
            .check("alone.h")
            .stderr
            .contains("no source was found that includes")
    );
}

#[test]
fn the_compiled_code_settles_what_was_a_hint() {
    let setup = Setup::new(COMPILES);
    let without = setup.project.run("check --format json helpers.h");
    assert_eq!(without.findings(), ["helpers.h:3 hint missing-wait"]);
    setup
        .tools
        .write("k.s", CODE.replace("vmcnt(1)", "vmcnt(0)"));
    assert_eq!(setup.check(".").findings(), [""; 0]);
}

#[test]
fn real_values_are_judged_and_the_instantiation_is_named() {
    let setup = Setup::new(COMPILES);
    setup
        .tools
        .write("k.s", CODE.replace("offset:8", "offset:0x2000"));
    let run = setup.check("k.hip");
    assert_eq!(run.findings(), ["helpers.h:3 error offset-range"]);
    assert!(run.stdout.contains("(in `load<8, "), "{}", run.stdout);
}

#[test]
fn a_write_in_flight_at_the_compilers_barrier_asks_for_a_wait_in_asm() {
    let setup = Setup::new(COMPILES);
    let helpers = HELPERS.replace("global_store_dwordx2 %0, %1, off", "ds_write_b64 v0, %1");
    assert_ne!(helpers, HELPERS);
    setup.project.write("helpers.h", helpers);
    let code = CODE
        .replace("vmcnt(1)", "vmcnt(0)")
        .replace("s_endpgm", "s_barrier\n\tds_read_b32 v9, v0\n\ts_endpgm");
    let code = code
        .lines()
        .map(|line| match line.contains("global_store_dwordx2") {
            true => "\tds_write_b64 v0, v[2:3]\n".to_owned(),
            false => format!("{line}\n"),
        });
    setup.tools.write("k.s", String::from_iter(code));
    let run = setup.check("k.hip");
    let records = run.records();
    let found = records
        .iter()
        .find(|it| it["code"] == "missing-wait")
        .unwrap();
    assert!(
        found["message"]
            .as_str()
            .unwrap()
            .ends_with("what it writes"),
        "{found}"
    );
    assert!(
        found["help"]
            .as_str()
            .unwrap()
            .ends_with("wait in asm first"),
        "{found}"
    );
}

#[test]
fn a_fault_of_the_compilers_own_is_not_reported() {
    let setup = Setup::new(COMPILES);
    let code = CODE
        .replace("vmcnt(1)", "vmcnt(0)")
        .replace("s_waitcnt lgkmcnt(0)", "");
    setup.tools.write("k.s", code);
    assert_eq!(setup.check("k.hip").findings(), [""; 0]);
}

#[test]
fn a_comment_at_the_template_or_at_a_call_silences_it() {
    let allow = " // gcnls: allow(missing-wait)\n";
    for (name, text, end) in [
        ("k.hip", KERNEL, "(out, b);"),
        ("helpers.h", HELPERS, "\"v\"(value) : \"memory\")"),
    ] {
        let setup = Setup::new(COMPILES);
        setup.project.write(
            name,
            text.replace(&format!("{end}\n"), &format!("{end}{allow}")),
        );
        assert_eq!(setup.check("k.hip").findings(), [""; 0], "{name}");
    }
}

#[test]
fn files_as_users_save_them_give_the_same_places() {
    let setup = Setup::new(COMPILES);
    let clean = setup.check("k.hip").stdout;
    for (name, text) in [("k.hip", KERNEL), ("helpers.h", HELPERS)] {
        setup.project.write(
            name,
            format!("\u{feff}{}// é\r\n", text.replace('\n', "\r\n")),
        );
    }
    assert_eq!(setup.check("k.hip").stdout, clean);
}

#[test]
fn clangs_errors_about_asm_stand_there_and_others_are_one_message() {
    let fails =
        |messages: &str| Setup::new(&format!("printf '{messages}' >&2; exit 1")).check("k.hip");
    let run = fails(
        "./helpers.h:6:3: error: illegal VGPR to SGPR copy\\nk.hip:6:3: note: in instantiation\\n",
    );
    assert_eq!(run.findings(), ["helpers.h:6 error compiler-error"]);
    assert_eq!(run.records()[0]["related"][0]["line"], 6);

    let run = fails("k.hip:3:3: error: first\\nk.hip:4:3: error: second\\n");
    assert_eq!(run.findings(), ["k.hip:3 warning compile-failed"]);
    assert!(run.stdout.contains(": first") && !run.stdout.contains("second"));
}

#[test]
fn a_second_run_compiles_only_if_a_file_or_an_option_has_changed() {
    let setup = Setup::new(COMPILES);
    let count = || {
        (
            setup.check("k.hip").records().len(),
            setup.runs("clang").len(),
        )
    };
    assert_eq!([count(), count()], [(1, 1), (1, 1)]);
    setup
        .project
        .write("helpers.h", format!("{HELPERS}// more\n"));
    assert_eq!([count(), count()], [(1, 2), (1, 2)]);
    setup.project.write("gcnls.toml", "flags = ['-O1']");
    assert_eq!([count(), count()], [(1, 3), (1, 3)]);
}

#[test]
fn with_no_database_the_project_file_gives_the_options() {
    let setup = Setup::new(COMPILES);
    std::fs::remove_file(setup.project.path("compile_commands.json")).unwrap();
    let project = "targets = ['gfx942', 'gfx1100']\nwave = 64\ninclude = ['inc']\ndefines = { N = 4 }\nflags = ['-std=c++20']";
    setup.project.write("gcnls.toml", project);
    setup.check(&format!("--compiler {} k.hip", setup.clang().display()));
    let runs = setup.runs("clang");
    assert!(
        runs[0].contains(
            "/inc/. -D N=4 -std=c++20 -x hip --cuda-device-only --offload-arch=gfx942 -S"
        ),
        "{runs:?}"
    );
    assert!(
        runs[1].contains("--offload-arch=gfx1100 -mwavefrontsize64"),
        "{runs:?}"
    );
}

#[test]
fn headers_give_types_constants_and_conditions_with_no_compiler() {
    let header = "#ifndef TYPES_H\n#define TYPES_H\n#include <deep/base.h>\n\
        #if defined(__gfx1200__) || defined(__gfx1201__)\n#define __gfx12__\n#endif\n\
        struct Fragment { quad sum; float scale; };\ntypedef struct { ck::index_t at; } Place;\n\
        #define NOP \"s_nop 0, 1\"\nvoid f() { asm(\"v_nopp\"); }\n#endif\n";
    let base = "#pragma once\n#include \"../../types.h\"\ntypedef float quad __attribute__((ext_vector_type(4)));\n\
        namespace ck { using index_t = long; constexpr int FAR = 70000; }\n";
    let kernel = r#"#include "types.h"
        __device__ void f(quad q, Fragment *fragment, Place place) {
          asm("v_mov_b32 %0, 0" : "=v"(q));
          asm("v_mov_b32 %0, 0" : "=v"(fragment->sum));
          asm("v_mov_b32 %0, 0" : "=v"(fragment->scale));
          asm("v_mov_b32 %0, 0" : "=v"(place.at));
          asm("ds_write_b32 v0, v0 offset:%0" :: "n"(ck::FAR) : "memory");
          asm(NOP);
        #ifdef __gfx12__
          asm("s_wait_loadcnt 0");
        #else
          asm("s_wait_dscnt 0");
        #endif
        }"#;
    let project = crate::support::Project::new(&[
        ("k.hip", kernel),
        ("types.h", header),
        ("inc/deep/base.h", base),
    ]);
    let run = project.run("check --format json --target gfx942 -I inc k.hip");
    assert_eq!(run.errors("line"), [3, 4, 6, 7, 8, 12], "{}", run.stdout);
    assert_eq!(run.records().len(), 6, "{}", run.stdout);
}

#[test]
fn a_triton_template_may_be_held_in_a_variable() {
    let call =
        |name| format!("tl.inline_asm_elementwise({name}, \"=v,v\", [x], tl.int32, True, 1)");
    let source = format!(
        "SHARED = tl.constexpr(\"v_movv_b32 $0, $1\")\ndef f(x):\n    text: tl.constexpr = \"v_nott_b32 $0, $1\"\n    {}\n    {}\n\
         def g(x):\n    text = \"v_nott_b32 $0,\"\n    text += \" $1\"\n    {}\ndef h(x, SHARED):\n    {}\n",
        call("SHARED"),
        call("text"),
        call("text"),
        call("SHARED")
    );
    let run = crate::support::Project::new(&[("k.py", &source)])
        .run("check --format json --target gfx942 k.py");
    assert_eq!(run.errors("line"), [1, 3], "{}", run.stdout);
}
