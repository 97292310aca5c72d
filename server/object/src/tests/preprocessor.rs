//! `.S` files.

use std::ops::Range;
use std::path::PathBuf;

use bytestring::ByteString;

use super::*;

struct Headers;

impl Includes for Headers {
    fn text(&self, request: &Request) -> Result<(PathBuf, ByteString), IncludeError> {
        let text = match request.name {
            "outer.h" => "#include \"wrong.h\"\n",
            "wrong.h" => "#define PAIR v[1:2]\nv_mov_b64 PAIR, 0\n",
            "cycle.h" => "label: s_nop 1\n#include \"cycle.h\"\n",
            "target.h" => "#define ID \"amdgcn-amd-amdhsa--gfx90a\"\n.amdgcn_target ID\n",
            "plain.inc" => "#define N 1\n.long N\n",
            _ => return Err(IncludeError::NotFound),
        };
        Ok((request.name.into(), text.into()))
    }

    fn bytes(&self, _: &Request) -> Result<Vec<u8>, IncludeError> {
        Err(IncludeError::NotFound)
    }
}

fn build(targets: &str, source: &str) -> Program {
    let options = Options {
        preprocess: Some(vec![("GIVEN".to_owned(), "7".to_owned())]),
        ..options(targets)
    };
    assemble_file(source, &options, &Headers)
}

#[track_caller]
fn twins(sample: &str, (wrong, right): (&str, &str)) {
    check_with(sample, |source| build("gfx942", source));
    let lines = sample
        .lines()
        .filter(|line| !line.trim_start().starts_with('^'));
    let clean = lines
        .collect::<Vec<_>>()
        .join("\n")
        .replacen(wrong, right, 1);
    check_with(&clean, |source| build("gfx942", source));
}

fn written(program: &Program, range: &Range<usize>) -> String {
    let file = program.file_at(range.start);
    file.text[range.start - file.start..range.end - file.start].to_owned()
}

#[test]
fn an_error_lands_on_the_argument_or_the_use() {
    twins(
        "#define CLEAR(r) v_mov_b64 r, 0
CLEAR(  v[1:2])
        ^^^^^^ error[register-alignment]",
        ("1:2", "2:3"),
    );
    twins(
        "#define PAIR v[1:2]
#define CLEAR(r) v_mov_b64 r, 0
CLEAR(PAIR)
      ^^^^ error[register-alignment]",
        ("1:2", "2:3"),
    );
    twins(
        "#define CLEAR(r) v_mov_b64 v[1:2], r
 CLEAR(0)
 ^^^^^^^^ error[register-alignment]",
        ("1:2", "2:3"),
    );
    twins(
        "#define PAIR v[1:2]
.macro clear r
  v_mov_b64 \\r, 0
.endm
/* c */ clear \\
   PAIR
   ^^^^ error[register-alignment]",
        ("1:2", "2:3"),
    );
}

#[test]
fn faults_of_the_preprocessor_are_errors_with_no_cascade() {
    twins(
        "#define CLEAR(r) v_mov_b32 r, 0
start: CLEAR(v0, v1)
       ^^^^^^^^^^^^^ error[preprocessor]: takes 1 argument, and this call has 2
s_branch start",
        (", v1", ""),
    );
    twins(
        "#if GIVEN ; seven
          ^ error[preprocessor]: use `//`
done:
#endif
s_branch done",
        (";", "//"),
    );
    twins(
        "#define F(a, a) s_nop 0
             ^ error[preprocessor]: already a parameter
F(1, 2)",
        ("a)", "b)"),
    );
    twins(
        "#ifdef GIVEN\n^^^^^^ error[preprocessor]: no `#endif`\n// end",
        ("// end", "#endif"),
    );
    twins(
        "#define GIVEN 8\n        ^^^^^ warning[preprocessor]: already defined",
        ("8", "7"),
    );
    twins(
        "#ifndef __gfx90a__\n#error can't run here\n^^^^^^ error[source-message]: can't run here\n#endif",
        ("90a", "942"),
    );
}

#[test]
fn a_missing_header_is_one_error() {
    let sample = "#include \"regs.h\"
         ^^^^^^^^ error[missing-include]: -I DIR
#if WIDE
#error
#endif
LOAD(v0, 4)
v_mov_b32 ACC, lane(3)
prologue v0
v_mov_b64 v[1:2], 0
          ^^^^^^ error[register-alignment]";
    check_with(sample, |source| build("gfx942", source));
}

#[test]
fn a_condition_on_an_unknown_processor_is_passed_over() {
    let source =
        "#ifdef __gfx942__\n#define N 1\ndone:\n#else\n#error\n#endif\n.long N, done - .\n";
    let program = build("", source);
    let codes: Vec<_> = program
        .diagnostics
        .iter()
        .map(|it| it.rule.code.name())
        .collect();
    assert_eq!((codes, program.complete), (vec!["not-evaluated"], false));
    let program = build("", &format!("// gcnls: target=gfx942\n{source}"));
    assert_eq!(program.text(), [1, 0, 0, 0, 0xfc, 0xff, 0xff, 0xff]);
    assert_eq!(written(&program, &program.inactive_c_arms()[0]), "#error");
}

#[test]
fn related_places_lead_through_includes_to_the_definition() {
    let program = build("gfx942", "#include \"outer.h\"\n#include \"outer.h\"\n");
    let [found] = &program.diagnostics[..] else {
        panic!("{:?}", program.diagnostics);
    };
    let related = found
        .related
        .iter()
        .take(3)
        .map(|(range, _)| written(&program, range));
    assert_eq!(written(&program, &found.range), "PAIR");
    assert_eq!(
        related.collect::<Vec<_>>(),
        ["\"outer.h\"", "\"wrong.h\"", "PAIR"]
    );
    assert!(found.seen_in(|at| program.files[0].holds(at)).is_some());
}

#[test]
fn a_cycle_is_one_error_and_the_rest_is_assembled() {
    let program = build("gfx942", "#include \"cycle.h\"\ns_nop GIVEN\n");
    let codes: Vec<_> = program
        .diagnostics
        .iter()
        .map(|it| it.rule.code.name())
        .collect();
    assert_eq!(codes, ["expansion-limit"]);
    let places = program
        .instructions
        .iter()
        .map(|it| written(&program, &it.range));
    assert_eq!(places.collect::<Vec<_>>(), ["\"cycle.h\"", "s_nop GIVEN"]);
}

#[test]
fn a_header_can_name_the_target() {
    let program = build("", "#include \"target.h\"\n.long __gfx90a__\n");
    assert_eq!(
        (program.text(), program.complete),
        (&[1, 0, 0, 0][..], true)
    );
}

#[test]
fn the_assemblers_own_includes_are_not_preprocessed() {
    let program = build(
        "gfx942",
        "#define N 2\n.set plain, N\n#undef N\nN = 3\n#define N 4\n.include \"plain.inc\"\n",
    );
    assert_eq!(program.text().to_vec(), [3, 0, 0, 0]);
}
