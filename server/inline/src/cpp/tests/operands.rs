//! `@(expression)` is a statement with that operand.

use super::{Language, read};
use crate::HostOperand;

fn operands(source: &str, language: Language) -> Vec<HostOperand> {
    let mut parts = source.split('@');
    let mut code = parts.next().unwrap().to_owned();
    for part in parts {
        code += &format!("asm(\"a\" :: \"v\"{}", part.replacen(';', ");", 1));
    }
    read(&code, language)
        .into_iter()
        .flat_map(|statement| statement.operands)
        .collect()
}

/// 0 stands for unknown.
#[track_caller]
fn widths(source: &str, expected: &[u32]) {
    let found = operands(source, Language::Hip)
        .into_iter()
        .map(|operand| operand.bits.unwrap_or(0));
    assert_eq!(found.collect::<Vec<_>>(), expected, "{source}");
}

#[test]
fn declarations_give_widths() {
    for (declaration, bits) in [
        ("unsigned x", 32),
        ("const unsigned long long int x = 1", 64),
        ("short a, *b = f(1, 2), x", 16),
        ("std::uint8_t x", 8),
        ("_Float16 x{}", 16),
        ("double &x = y", 64),
        ("float3 x", 96),
        ("half2 x", 32),
        ("ulonglong2 x", 128),
        ("const float *__restrict__ x", 64),
        ("__attribute__((address_space(3))) int *x", 32),
        ("int [[clang::address_space(5)]] *x", 32),
        ("int __attribute__((address_space(3))) **x", 64),
        ("typedef __attribute__((address_space(3))) int *P; P x", 32),
        (
            "typedef float V __attribute__((ext_vector_type(2 * 8))); V x",
            512,
        ),
        (
            "using V = short __attribute__((__vector_size__(16))); using W = V; W x",
            128,
        ),
        (
            "using V = __attribute__((ext_vector_type(4))) int; V x",
            128,
        ),
        ("long y; auto x = y", 64),
        ("auto x = static_cast<short>(g())", 16),
        ("bool x", 0),
        ("long double x", 0),
        ("int8 x", 0),
        ("T x", 0),
        ("T *x", 0),
        ("LDS int *x", 0),
        ("int LDS *x", 0),
        ("int x ATTRIBUTE", 0),
        ("other::float4 x", 0),
        ("struct float4 { int a; }; float4 x", 0),
        ("typedef int V __attribute__((ext_vector_type(N))); V x", 0),
        ("__attribute__((address_space(7))) int *x", 0),
        ("int a = g<1, x, 2>()", 0),
        ("\n#define half float\nhalf x", 0),
    ] {
        widths(&format!("void f() {{ {declaration}; @(x); }}"), &[bits]);
    }
}

#[test]
fn expressions_give_widths() {
    for (expression, bits) in [
        ("p[i + 1]", 16),
        ("*p", 16),
        ("p + g()", 64),
        ("&p[1]", 64),
        ("&lds[1]", 32),
        ("table[1][2]", 64),
        ("v.x", 32),
        ("v[1]", 32),
        ("*p + *p", 32),
        ("i * 2ull", 64),
        ("i << 2ull", 32),
        ("1.0f", 32),
        ("0.5", 64),
        ("(uint64_t)g(i)", 64),
        ("uint32_t(p - p)", 32),
        ("*reinterpret_cast<const float4 *>(s.data)", 128),
        ("*(float2 *)&s", 64),
        ("__builtin_bit_cast(double, s)", 64),
        ("std::bit_cast<int>(s)", 32),
        ("v.xy", 0),
        ("s.i", 0),
        ("i::x", 0),
        ("(int)s + g()", 0),
        ("(T)i", 0),
        ("i ? i : 1ll", 0),
        ("i < 2", 0),
        ("p - p", 0),
    ] {
        let head =
            "void f(short p[], int i, float4 v, S s, __attribute__((address_space(3))) int *lds)";
        widths(
            &format!("{head} {{ long table[2][3]; @({expression}); }}"),
            &[bits],
        );
    }
}

#[test]
fn the_nearest_declaration_counts() {
    widths(
        "int x; void f(long x) { @(x); { short x; @(x); } @(x); } void g() { @(x); }",
        &[64, 16, 64, 32],
    );
    widths("void f(long x); void g() { @(x); long x; }", &[0]);
    widths(
        "void f(int x) { for (long i = 0, x = 0; i < 2; i++) @(x); @(x); }",
        &[64, 32],
    );
    widths(
        "void f(int x) { if (long x = g()) { } else @(x); @(x); }",
        &[64, 32],
    );
    widths(
        "void f(int x) { g([](long x) { @(x); }, [&] { @(x); }); }",
        &[64, 32],
    );
    widths("struct S { S(long x) : a{x}, b(x) { @(x); } };", &[64]);
    widths(
        "void f(int x) { switch (x) { case 1: long x; @(x); } }",
        &[64],
    );
    widths("void f(int x, int y) { g(x * y); y = x & y; @(y); }", &[32]);
}

#[test]
fn a_declaration_that_is_not_plain_still_hides() {
    for inner in [
        "{ Tile<4, A<B>> x; @(x); }",
        "{ typename T::template U<1>::V const &x = y; @(x); }",
        "{ decltype(y) x; @(x); }",
        "{ auto &[x, y] = g(); @(x); }",
        "{ T a, x; @(x); }",
        "{ T (&x)[2] = y; @(x); }",
        "{ struct { long a; } x; @(x); }",
        "{ enum { x = 1ll << 40 }; @(x); }",
        "{ using other::x; @(x); }",
        "{ _Pragma(\"a\") T x; @(x); }",
        "{ UNROLL for (T x : y) @(x); }",
        "for (auto x : y) @(x);",
        "g([x = y] { @(x); });",
        "g([]<long x>() { @(x); });",
        "g([](auto x) { @(x); });",
    ] {
        widths(&format!("void f(int x) {{ {inner} @(x); }}"), &[0, 32]);
    }
    widths(
        "typedef int T; template <class T> void f(T x) { @(x); } void g(T x) { @(x); }",
        &[0, 32],
    );
    widths(
        "int x; struct S { void f() { @(x); } long x; }; void S::g() { @(x); }",
        &[0, 0],
    );
    widths(
        "namespace a { using T = long; } void f(T x) { @(x); } namespace a { void g(T x) { @(x); } }",
        &[0, 64],
    );
    widths(
        "namespace a { using T = long; } using T = int; namespace a { void g(T x) { @(x); } }",
        &[0],
    );
}

#[test]
fn declarations_follow_conditionals() {
    let both = "#if A\nusing T = int;\n#else\nusing T = long;\n#endif\nvoid f(T x) { @(x); }";
    widths(both, &[0]);
    let by_processor = both
        .replace("#if A", "#if __GFX11__")
        .replace("void", "#ifdef __gfx942__\nvoid");
    widths(&by_processor, &[64]);
    widths(
        "void f() {\n#if A\nint x; @(x);\n#else\nlong x; @(x);\n#endif\n}",
        &[32, 64],
    );
    widths(
        "#if A\nvoid f(int x) {\n#else\nvoid f(long x) {\n#endif\n@(x); }\nvoid g() { @(x); }",
        &[0, 0],
    );
}

#[test]
fn opencl_has_its_own_address_spaces_and_vectors() {
    let source =
        "kernel void f(global int *a, __local int *b, int *c, int8 d) { @(a); @(b); @(c); @(d); }";
    let found = operands(source, Language::OpenCl)
        .into_iter()
        .map(|operand| operand.bits);
    assert_eq!(
        found.collect::<Vec<_>>(),
        [Some(64), Some(32), None, Some(256)]
    );
}

#[test]
fn constants_have_values() {
    for (expression, value) in [
        ("0x10 + 010 + 0b11 + 1'000", Some(1027)),
        ("-(1 << 4) | 1", Some(-15)),
        ("0xffffffffu", Some(-1)),
        ("0xffffffffull", Some(0xffff_ffff)),
        ("(uint8_t)257", Some(1)),
        ("SIZE * stride", Some(128)),
        ("1 / 0", None),
        ("variable", None),
        ("defaulted", None),
        ("N", None),
        ("SETTING", None),
    ] {
        let source = format!(
            "#define SIZE (4 * 4)\n#ifndef SETTING\n#define SETTING 1\n#endif\nconstexpr int stride = 8;\n\
             template <int N = 1> void f(const int defaulted = 1) {{ int variable = 1; @({expression}); }}"
        );
        assert_eq!(
            operands(&source, Language::Hip)[0].value,
            value,
            "{expression}"
        );
    }
}
