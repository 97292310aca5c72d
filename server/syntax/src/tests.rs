use crate::*;

fn show_expr(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Integer(value) => value.to_string(),
        ExprKind::Symbol(name) => format!("'{name}"),
        ExprKind::Unary(op, inner) => format!("({op:?} {})", show_expr(inner)),
        ExprKind::Binary(op, a, b) => format!("({op:?} {} {})", show_expr(a), show_expr(b)),
        ExprKind::Function(name, arguments) => {
            let arguments: Vec<_> = arguments.iter().map(show_expr).collect();
            format!("({} {})", name.text, arguments.join(" "))
        }
        ExprKind::Relocation(inner, name) => format!("(@{} {})", name.text, show_expr(inner)),
        ExprKind::Group(inner) => show_expr(inner),
        other => format!("{other:?}"),
    }
}

fn show(operands: &[Operand]) -> String {
    let one = |operand: &Operand| show(std::slice::from_ref(operand));
    let shown = operands.iter().map(|operand| match &operand.kind {
        OperandKind::Register(Register {
            prefix,
            index,
            half,
        }) => {
            let index = match index {
                RegisterIndex::Number(number) => number.to_string(),
                RegisterIndex::Known(first, last) => format!("[{first}:{last}]"),
                RegisterIndex::Range(first, None) => format!("[{}]", show_expr(first)),
                RegisterIndex::Range(first, Some(last)) => {
                    format!("[{}:{}]", show_expr(first), show_expr(last))
                }
            };
            let half = half.map(|half| format!(".{half:?}")).unwrap_or_default();
            format!("{prefix:?}{index}{half}")
        }
        OperandKind::SpecialRegister(name) => format!("%{name}"),
        OperandKind::Float(value) => format!("{value:?}"),
        OperandKind::Expr(expr) => show_expr(expr),
        OperandKind::Negate(inner) => format!("-{}", one(inner)),
        OperandKind::Bars(inner) => format!("|{}|", one(inner)),
        OperandKind::List(items) => format!("[{}]", show(items)),
        OperandKind::Call(name, items) => format!("{}<{}>", name.text, show(items)),
        OperandKind::Named(name, value) => format!("{}={}", name.text, one(value)),
        OperandKind::Fields(items) => format!("{{{}}}", show(items)),
        OperandKind::String(text) => format!("{text:?}"),
        OperandKind::Joiner(joiner) => joiner.to_string(),
        OperandKind::DoubleColon => "::".to_owned(),
        OperandKind::Error => "?".to_owned(),
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn operands(text: &str, tree: &str) {
    let line = format!("op {text}");
    assert_eq!(show(&parse_instruction(&line).expect(text).operands), tree);
}

#[test]
fn registers() {
    operands("v0, s[4:7] a1 acc[2] ttmp3,", "V0 S[4:7] A1 A[2] Ttmp3");
    operands(
        "v1.l, v [x+1].h, [s2,s3]",
        "V1.Low V[(Add 'x 1)].High [S2 S3]",
    );
    operands("vcc_lo m0 src_scc null", "%vcc_lo %m0 %src_scc %null");
    operands(
        "V0, v, v1.x, v4294967296, vcc2",
        "'V0 'v 'v1.x 'v4294967296 'vcc2",
    );
    operands("v0 -v1, 0+v1, v[v1]", "V0 -V1 (Add 0 'v1) V['v1]");
}

#[test]
fn source_modifiers() {
    operands("-|v1|, -abs(s0), -vcc, -[v1]", "-|V1| -abs<S0> -%vcc -[V1]");
    operands(
        "-1, - 1.0, --1, -x",
        "(Minus 1) -1.0 (Minus (Minus 1)) (Minus 'x)",
    );
    operands(
        "|-1| |lit(1.0)| neg(|v0|)",
        "|(Minus 1)| |lit<1.0>| neg<|V0|>",
    );
    operands("abs(v0) |v1|", "abs<V0> |V1|");
}

#[test]
fn modifiers() {
    operands(
        "offset : 2*4 glc op_sel:[0,1]",
        "offset=(Multiply 2 4) 'glc op_sel=[0 1]",
    );
    operands("dim:2D_MSAA_ARRAY attr0.x", "dim='2D_MSAA_ARRAY 'attr0.x");
    operands(
        "vmcnt(s1) & lgkmcnt(0) | x()",
        "vmcnt<'s1> & lgkmcnt<0> | x<>",
    );
    operands(
        "offset:swizzle(P,\"01pi0\")",
        "offset=swizzle<'P \"01pi0\">",
    );
    operands("{id: 1, size: 8}", "{id=1 size=8}");
    operands("x::op v1", "'x :: 'op V1");
}

#[test]
fn numbers() {
    operands(
        "0x1F, 0b11, 010, 7ULL, 'a', '\\n', ';'",
        "31 3 8 7 97 10 59",
    );
    operands("18446744073709551615", "-1");
    operands(
        ".5, 1e3, 1.e, 0x1.8p1, 0x1p-1074",
        "0.5 1000.0 1.0 3.0 5e-324",
    );
    operands(
        "1b, 0b, 2f, ., .5x",
        "Backward(1) Backward(0) Forward(2) Here '.5x",
    );
}

#[test]
fn expressions() {
    operands("1+1<<2", "(Add 1 (ShiftLeft 1 2))");
    operands("1|2+1-3", "(Subtract (Add (Or 1 2) 1) 3)");
    operands(
        "1||2&&3<>4!5",
        "(LogicalOr 1 (LogicalAnd 2 (NotEqual 3 (OrNot 4 5))))",
    );
    operands("max(1, or(a, 2))+1", "(Add (max 1 (or 'a 2)) 1)");
    operands("a@rel32@lo+4", "(Add (@rel32@lo 'a) 4)");
    operands(
        "(a+4)@abs64, \"a b\"@abs64+1",
        "(@abs64 (Add 'a 4)) (Add (@abs64 'a b) 1)",
    );
}

#[test]
fn half_typed_lines_keep_their_shape() {
    for (text, tree) in [
        ("op v0, v[1:", "V0 V[1:Error] ?"),
        ("op s0, hwreg(A, ", "S0 hwreg<'A ?> ?"),
        ("op v0 offset:", "V0 offset=? ?"),
        ("op v0, -|", "V0 -|?| ?"),
        ("op v0,, v1", "V0 ?"),
    ] {
        let Some(Statement::Instruction(instruction)) = parse_line(text).statement else {
            panic!("{text}");
        };
        assert_eq!(show(&instruction.operands), tree);
    }
}

#[test]
fn errors_say_what_is_missing() {
    for (text, place, words) in [
        ("op v[0:1", "1", "expected a closing `]` after `1`"),
        ("op 1 +", "+", "expected a number or a symbol after `+`"),
        ("op , v0", ",", "expected an operand before this comma"),
        ("op x:[0 1]", "1", "expected `,` or a closing `]`"),
        ("op |1+1|", "+", "closing `|`"),
        ("op |-v1|", "-", "inside the bars"),
        ("op v0)", ")", "closes nothing"),
        ("op v0 # note", "#", "only at the start of a line"),
        ("op\u{a0}v0", "\u{a0}", "no-break space"),
        ("op \u{2013}1", "\u{2013}", "typographic dash"),
        ("op caf\u{e9}", "\u{e9}", "U+00E9"),
        ("op 08", "08", "octal"),
        ("op 0x", "0x", "hexadecimal digits"),
        ("op 1.5+2", "1.5", "sign"),
        ("op 18446744073709551616", "18446744073709551616", "64 bits"),
        (".ascii \"a;b", "\"a;b", "no closing"),
        ("op /* a\nb", "/*", "no closing `*/`"),
        ("x = 1 2", "2", "the end of the line"),
        ("12", "12", "an instruction, a directive or a label"),
        (
            ".amdgpu_metadata\n---",
            ".amdgpu_metadata",
            "`.end_amdgpu_metadata`",
        ),
    ] {
        let error = parse_line(text).error.expect(text);
        assert_eq!(error.span.of(text), place, "{text}");
        assert!(error.message.contains(words), "{text}: {}", error.message);
    }
}

#[test]
fn lines_labels_and_comments() {
    let source = "a: 1: \"b c\": # x\r\n # y\rop 1 /* p\nq */ + 2 // z\n)\nx = 1 ; \u{e9}";
    let lines: Vec<_> = parse_lines(source).collect();
    let labels: Vec<_> = lines[0]
        .labels
        .iter()
        .map(|l| (l.name.text, l.number))
        .collect();
    assert_eq!(labels, [("a", None), ("1", Some(1)), ("b c", None)]);
    let comments: Vec<_> = lines
        .iter()
        .map(|l| l.comment.unwrap_or_default().of(l.text))
        .collect();
    assert_eq!(comments, ["# x", "# y", "// z", "", "; \u{e9}"]);
    let errors: Vec<_> = lines.iter().map(|l| l.error.is_some()).collect();
    assert_eq!(errors, [false, false, false, true, false]);
    assert!(lines.iter().all(|l| source[l.start..].starts_with(l.text)));
    assert!(matches!(lines[4].statement, Some(Statement::Assignment(_))));
}

#[test]
fn directives_and_blocks() {
    let source =
        ".section .a,\"\",@progbits,,#alloc\n.amdgpu_metadata\n- [ '\n .end_amdgpu_metadata\nop";
    let statements: Vec<_> = parse_lines(source)
        .map(|l| (l.text, l.statement, l.error))
        .collect();
    let [
        (_, Some(Statement::Directive(section)), None),
        (text, Some(Statement::Directive(block)), None),
        ("op", Some(Statement::Instruction(_)), None),
    ] = &statements[..]
    else {
        panic!("{statements:?}");
    };
    let kinds: Vec<_> = section
        .arguments
        .iter()
        .skip(1)
        .map(|a| a.kind.clone())
        .collect();
    use ArgumentKind::*;
    assert_eq!(kinds, [String(""), Tag("progbits"), Empty, Tag("alloc")]);
    assert_eq!(block.body.map(|body| body.of(text)), Some("- [ '\n "));
}

#[test]
fn escapes() {
    assert_eq!(
        unescape(r#"a\n\0\1011\x141\"\\"#),
        Ok(b"a\n\0A1A\"\\".to_vec())
    );
    assert_eq!(unescape(r"ab\q"), Err(2));
    assert_eq!(unescape(r"\400"), Err(0));
    assert_eq!(unescape(r"\xg"), Err(0));
}

#[test]
fn limits_are_exact() {
    let fits = |text: String| parse_line(&text).error.is_none();
    for (open, close) in [
        ("(", ")"),
        ("max(", ")"),
        ("[", "]"),
        ("-|abs(", ")|"),
        ("1||2&&3<4+5|6*(", ")"),
    ] {
        let nested = |n| format!("op {}1{}", open.repeat(n), close.repeat(n));
        assert!(fits(nested(MAX_NESTING)), "{open}");
        assert!(!fits(nested(MAX_NESTING + 1)), "{open}");
    }
    for link in ["-", "1+"] {
        assert!(fits(format!("op {}1", link.repeat(MAX_OPERATORS))));
        assert!(!fits(format!("op {}1", link.repeat(MAX_OPERATORS + 1))));
    }
    assert!(fits(format!(".byte{}", " 1".repeat(MAX_TOKENS - 1))));
    assert!(!fits(format!(".byte{}", " 1".repeat(MAX_TOKENS))));
    for unpaired in ["(]", "[)", "max(1],", "abs(},", "(1]+"] {
        assert!(!fits(format!("op {}", unpaired.repeat(10_000))));
        assert!(!fits(format!(".op {}", unpaired.repeat(10_000))));
    }
}

#[test]
fn the_short_cut_gives_the_tree_that_the_grammar_gives() {
    const PIECES: &str = r#"v0 s1.l v[ s[ a[ v ttmp3 vcc m0 ] ] [ ( ) ) , , , , : :: - - | | & + * ! << == @ % = 0 1 7 1b 0x1f
        1.5 x y x@lo . .h offset: dim: 2D abs( neg( lit( max( vmcnt( vmcnt(0) v[0:1] v[x+1] |v1| "s" { } ~ #"#;
    let pieces: Vec<_> = PIECES.split_whitespace().collect();
    let (mut rng, mut taken) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..150_000 {
        let mut text = rng
            .choice(["op ", "op ", ".d ", "x = ", "l: op ", ""])
            .unwrap()
            .to_owned();
        for _ in 0..rng.usize(..8) {
            text += rng.choice(&pieces).unwrap();
            text += rng.choice(["", " "]).unwrap();
        }
        let mut tokens = Vec::new();
        lexer::Lexer::new(&text).next_line(&mut tokens);
        if let Some(tree) = grammar::quick::line(&tokens) {
            let (expected, fault) = grammar::parse(&tokens);
            assert!(
                fault.is_none() && tree == expected,
                "{text}\n{tree:?}\n{expected:?}"
            );
            taken += 1;
        }
    }
    assert!(taken > 20_000, "{taken}");
}
