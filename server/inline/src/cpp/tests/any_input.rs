use super::{Language, only, read};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "asm(", "asm volatile(\"a\" : \"=v\"(", "asm(\"a\" :: \"n\"(", "\"", "\"a\\n\"", "\"v\"(x)", "R\"(", ")\"", "R\"é",
    "\\", "\\\n", "\\x", "\\é", "'", "é", "\n", "\r\n", " ", "(", ")", ")", "{", "}", "[", "]", "<", ">", ">>", "<<",
    ":", "::", ";", ",", "*", "&", "-", "/", "=", "#", "##", "/*", "*/", "//", "...", "?", "x", "x", "M", "M(", "F(x)",
    "0", "64", "0xffffffffffffffff", "1e+", "\n#if ", "\n#ifndef M", "\n#else\n", "\n#elif ", "\n#endif\n",
    "\n#define M ", "\n#define F(x) #x ", "\n#define M(", "\n#undef M\n", "\n#include ", "defined", "__GFX9__",
    "int ", "const long ", "auto ", "typedef ", "using ", "struct ", "enum ", "namespace ", "template<", "if ", "else ",
    "for(", "float4 ", "__attribute__((", "vector_size(", "static_cast<", "__builtin_bit_cast(", "std", "bit_cast",
];

#[test]
fn random_text_gives_sound_ranges() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut count = 0;
    for _ in 0..20_000 {
        let length = random.usize(..48);
        let mut source: String = (0..length)
            .map(|_| FRAGMENTS[random.usize(..FRAGMENTS.len())])
            .collect();
        let middle = (source.len() / 2..).find(|&at| source.is_char_boundary(at));
        source.insert_str(middle.unwrap(), " asm(\"a\" ");
        for statement in read(&source, Language::Hip) {
            count += 1;
            let mut ranges = vec![statement.range];
            let mut covered = 0;
            for piece in statement.template.pieces {
                assert_eq!(piece.text.start, covered, "{source:?}");
                covered = piece.text.end;
                ranges.push(piece.source);
            }
            assert_eq!(covered, statement.template.text.len(), "{source:?}");
            for operand in statement.operands {
                ranges.extend([operand.constraint_range, operand.expression]);
            }
            ranges.extend(
                statement
                    .clobbers
                    .clobbers
                    .into_iter()
                    .map(|clobber| clobber.range),
            );
            assert!(
                ranges.into_iter().all(|range| source.get(range).is_some()),
                "{source:?}"
            );
        }
    }
    assert!(count > 5_000);
}

#[test]
fn deep_nesting_does_not_hide_a_later_statement() {
    for (head, repeated) in [
        ("", "("),
        ("", "{"),
        ("", "#if X\n"),
        ("", "template <"),
        ("", "__attribute__((vector_size((int "),
        ("", "R\"x(\n"),
        ("typedef int T;", "typedef T *T;"),
        ("#if ", "(!"),
        ("asm(\"b\" :: \"v\"(", "(-"),
        ("#define F(x) x\nasm(", "F("),
    ] {
        let source = format!("{head}{}\n;asm(\"a\");", repeated.repeat(5_000));
        assert_eq!(
            read(&source, Language::Hip).pop().unwrap().template.text,
            "a"
        );
    }
}

#[test]
fn a_macro_that_grows_past_the_limit_is_unknown() {
    let mut source = "#define M0 \"a\"\n#define N0 1\n".to_owned();
    for level in 1..30 {
        let inner = level - 1;
        source += &format!(
            "#define M{level} M{inner} M{inner}\n#define N{level} (N{inner} + N{inner})\n"
        );
    }
    let statement = only(&format!("{source}#if N29\nasm(M2 M29 M1);"));
    assert_eq!(statement.template.text, "aaaa?aa");
    assert!(statement.reach.is_conditional);
}
