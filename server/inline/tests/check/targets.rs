use super::*;

const MAC: &str = r#"asm("v_mac_f32 %0, %1, %1" : "+v"(x) : "v"(y));"#;

#[test]
fn each_arm_is_checked_for_the_targets_that_reach_it() {
    let arms = format!("#if defined(__gfx906__)\n{MAC}\n#endif");
    expect("gfx906 gfx1030", &arms, &[]);
    let error = ["Error unsupported-instruction: v_mac_f32"];
    expect("", &arms.replace("gfx906", "gfx1031"), &error);
    let found = diagnostics("gfx906 gfx1030", &kernel(MAC));
    assert_eq!(summary(&kernel(MAC), &found), error);
    assert_eq!(found[0].targets, ["gfx1030"]);
}

#[test]
fn with_no_target_only_what_is_wrong_everywhere_is_reported() {
    expect("", MAC, &[]);
    expect(
        "",
        &MAC.replace("%1, %1", "%1, %1, %1"),
        &["Error operand-count: %1"],
    );
}

#[test]
fn conditional_code_lowers_only_what_depends_on_the_processor() {
    let conditional = |statement: &str| format!("if constexpr (OLD) {{ {statement} }}");
    expect(
        "gfx1030",
        &conditional(MAC),
        &["Info unsupported-instruction: v_mac_f32"],
    );
    expect(
        "gfx1030",
        &conditional(&MAC.replace("mac", "mca")),
        &["Error unknown-instruction: v_mca_f32"],
    );
}

#[test]
fn other_architectures_are_left_alone_and_need_no_target() {
    let source = r#"void f(int x) { asm("movl %1, %0; nop" : "=a"(x)); asm("add.u32 %0, %0, 1;" : "+r"(x));
        asm("" : "+v"(x)); asm("bl do_it"); } // gcnls: target=nonsense"#;
    let statements = cpp::read(source, Language::Cpp);
    let report = check(
        source,
        &statements,
        &choose_targets(source, &Options::default()),
    );
    assert_eq!((report.ours, report.diagnostics), (0, vec![]));
}

#[test]
fn a_comment_names_the_target() {
    for comment in [
        "// gcnls: target=gfx1030",
        "int é; /* gcnls: target=gfx1030 */ int z;\r",
    ] {
        expect(
            "",
            &format!("{comment}\n{MAC}"),
            &["Error unsupported-instruction: v_mac_f32"],
        );
    }
    expect(
        "",
        &format!("// gcnls: target=gfx9999\n{MAC}"),
        &["Warning invalid-target: target=gfx9999"],
    );
}

#[test]
fn a_guard_that_names_the_processor_needs_no_target() {
    let codes = |guard| {
        let source = format!("#ifdef {guard}\nvoid f() {{ asm(\"s_nop 0\"); }}\n#endif");
        let statements = cpp::read(&source, Language::Hip);
        let choice = choose_targets(&source, &Options::default());
        let found = check(&source, &statements, &choice).diagnostics;
        found.iter().map(|it| it.rule.code).collect::<Vec<_>>()
    };
    assert_eq!(codes("__gfx1100__"), [""; 0]);
    assert_eq!(codes("__GFX11__"), ["no-target"]);
}
