//! What a macro of the C preprocessor becomes where it is used.

use gcnls_object::Program;

use super::Hover;
use crate::markdown::code;

pub fn hover(program: &Program, offset: usize) -> Option<Hover> {
    let used = program.c_macro_at(offset)?;
    let file = program.file_at(used.name.start);
    let name = code(
        file.text
            .get(used.name.start - file.start..used.name.end - file.start)?,
    );
    let kind = match used.definition.is_empty() {
        true => "a macro that the build defines",
        false => "a macro of the C preprocessor",
    };
    let text = used.expansion.replace(char::is_control, " ");
    let longest_run = text.split(|it| it != '`').map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
    let markdown = match text.is_empty() {
        true => format!("{name}, {kind}, expands to nothing here."),
        false => format!("{name}, {kind}, expands to:\n\n{fence}amdgpu-asm\n{text}\n{fence}"),
    };
    Some(Hover::new(markdown, used.name.clone()))
}

#[cfg(test)]
mod tests {
    use gcnls_object::{Options, Program, assemble};

    use crate::{complete, hover};

    const DEFINES: &str =
        "// gcnls: target=gfx942\n#define ACC v4\n#define ADD(a, b) v_add_f32 a, a, b\n";

    /// `$` marks the cursor.
    fn at_cursor(marked: &str) -> (Program, String, usize) {
        let marked = format!("{DEFINES}{marked}");
        let options = Options {
            preprocess: Some(Vec::new()),
            ..Options::default()
        };
        let source = marked.replacen('$', "", 1);
        (
            assemble(&source, &options),
            source,
            marked.find('$').unwrap(),
        )
    }

    #[test]
    fn hover_shows_expansions_and_instructions() {
        for (marked, covered, words) in [
            ("A$DD(ACC, 1.0)", "ADD", "\nv_add_f32 v4, v4, 1.0\n"),
            ("ADD(A$CC, 1.0)", "ACC", "\nv4\n"),
            ("#if __GF$X9__\n#endif", "__GFX9__", "\n1\n"),
            ("#define T ```\n$T", "T", "````amdgpu-asm\n```\n````"),
            ("\tv_mo$v_b32   ACC, v1 // c", "v_mov_b32", "v_mov_b32"),
            ("/* c */ v_mov_b32 \\\n ACC,\t v$1", "v1", "src0"),
            ("ADD(v0, v$1)", "v1", "src1"),
        ] {
            let (program, source, offset) = at_cursor(marked);
            let found = hover(&program, offset).expect(marked);
            assert_eq!(&source[found.range], covered);
            assert!(found.markdown.contains(words), "{}", found.markdown);
        }
    }

    #[test]
    fn completion_replaces_what_was_typed() {
        for (marked, typed, label) in [
            ("\tv_add_f$", "v_add_f", "v_add_f32"),
            ("v_mov_b32   ACC,  vcc_$", "vcc_", "vcc_lo"),
            ("v_mov_b32 v0,  $\ns_nop 0", "", "vcc_lo"),
            ("v_mov_b32 ACC,  $\ns_nop 0", "", "vcc_lo"),
            ("v_mov_b32 ACC,  $ // c", "", "vcc_lo"),
            ("v_add_f32 ACC,  $  , v1", "", "vcc_lo"),
        ] {
            let (program, source, offset) = at_cursor(marked);
            let found = complete(&program, offset).expect(marked);
            assert!(found.items.iter().any(|it| it.label == label), "{marked}");
            assert_eq!(found.range, offset - typed.len()..offset, "{source}");
        }
    }
}
