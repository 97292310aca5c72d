//! Random programs of macros, conditions and a shared include, through `check --fix`.

use std::path::PathBuf;

use bytestring::ByteString;
use fastrand::Rng;
use gcnls_isa::Wave;
use gcnls_object::{IncludeError, Includes, Options, Program, Request};

use crate::support::Project;

const TARGETS: [&str; 6] = [
    "gfx803", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200",
];

/// A line that is wrong somewhere, and the only other text that says the same, if there is one.
const LINES: [(&str, Option<&str>); 12] = [
    (
        "s_load_b32 s8, s[2:3], 0",
        Some("s_load_dword s8, s[2:3], 0"),
    ),
    ("v_mul_f32 v0, v1, 3.5", Some("v_mul_f32 v0, 3.5, v1")),
    (
        "v_sub_f32_e32 v0, v1, s0",
        Some("v_subrev_f32_e32 v0, s0, v1"),
    ),
    ("s_mov_b32 s0, \u{2212}1", Some("s_mov_b32 s0, -1")),
    ("s_and_not1_b32 s0, s1, s2", Some("s_andn2_b32 s0, s1, s2")),
    (
        "buffer_store_dword v0, off, s[4:7], 0",
        Some("buffer_store_dword v0, off, s[4:7], null"),
    ),
    ("flat_store_dword v[2:3], v0 glc", None),
    ("flat_store_dword v[2:3], v0 sc0", None),
    ("v_cmp_gt_u32 vcc, s9, v0", None),
    ("v_max_num_f32 v0, v1, v2", None),
    ("v_mov_b32 v4, s8", None),
    ("s_and_b64 exec, exec, vcc", None),
];

fn block(random: &mut Rng, depth: usize, name: &str) -> String {
    let mut text = String::new();
    for index in 0..random.usize(1..4) {
        let name = format!("{name}_{index}");
        let kind = if depth == 0 { 9 } else { random.u8(..10) };
        let mut inner = |part| block(random, depth - 1, &format!("{name}{part}"));
        text += &match kind {
            0 | 1 => format!(
                ".macro {name}\n{}.endm\n{name}\n.purgem {name}\n",
                inner("m")
            ),
            2 | 3 => format!(".if DEBUG\n{}.else\n{}.endif\n", inner("a"), inner("b")),
            4 => format!(".rept 2\n{}.endr\n", inner("r")),
            _ => format!("{}\n", random.choice(LINES).unwrap().0),
        };
        if random.u8(..16) == 0 {
            text += ".if DEBUG\n.macro s_andn2_b32 a:vararg\n.endm\n.purgem s_andn2_b32\n.endif\n";
        }
    }
    text
}

struct Shared<'a>(&'a str);

impl Includes for Shared<'_> {
    fn text(&self, request: &Request) -> Result<(PathBuf, ByteString), IncludeError> {
        Ok((request.name.into(), self.0.into()))
    }

    fn bytes(&self, _: &Request) -> Result<Vec<u8>, IncludeError> {
        Err(IncludeError::NotFound)
    }
}

fn build(main: &str, shared: &str, debug: i64, wave: Wave) -> Program {
    let mut options = Options::default();
    options.defines.push(("DEBUG".to_owned(), debug));
    options.fallback.wave = Some(wave);
    gcnls_object::assemble_file(main, &options, &Shared(shared))
}

/// How many lines were rewritten, each in the one way that is right. Waits may have been added.
fn rewritten_lines(before: &str, after: &str) -> usize {
    let is_wait = |line: &&str| line.starts_with("s_wait") || line.starts_with("s_nop");
    let after: Vec<_> = after.lines().filter(|it| !is_wait(it)).collect();
    assert_eq!(before.lines().count(), after.len(), "{before}");
    let changed = before.lines().zip(after).filter(|(old, new)| old != new);
    let checked = changed
        .inspect(|&(old, new)| assert!(LINES.contains(&(old, Some(new))), "{old} became {new}"));
    checked.count()
}

#[test]
fn fixes_keep_the_meaning_of_each_line_and_the_bytes_of_each_build() {
    let mut random = Rng::with_seed(1);
    let (project, mut programs) = (Project::new(&[]), Vec::new());
    for index in 0..40 {
        let shared = (
            format!("{index}/shared{index}.inc"),
            block(&mut random, 2, "shared"),
        );
        let mains = ["a", "b"].map(|name| {
            let target = random.choice(TARGETS).unwrap();
            let own = block(&mut random, 3, "own");
            let text = format!("; gcnls: target={target}\n.include \"shared{index}.inc\"\n{own}");
            (format!("{index}/{name}.s"), text)
        });
        for (name, text) in mains.iter().chain([&shared]) {
            project.write(name, text);
        }
        programs.push((shared, mains));
    }
    let includes: Vec<_> = programs
        .iter()
        .map(|((name, _), _)| name.as_str())
        .collect();
    let run = project.run(&format!("check --fix -DDEBUG=0 . {}", includes.join(" ")));
    assert_eq!(run.stderr, "");

    let read = |name: &str| String::from_utf8(project.read(name)).unwrap();
    let (mut in_shared, mut in_mains) = (0, 0);
    for ((shared_name, shared), mains) in &programs {
        in_shared += rewritten_lines(shared, &read(shared_name));
        for (name, main) in mains {
            in_mains += rewritten_lines(main, &read(name));
            for (debug, wave) in [
                (0, Wave::W32),
                (0, Wave::W64),
                (1, Wave::W32),
                (1, Wave::W64),
            ] {
                let before = build(main, shared, debug, wave);
                let after = build(&read(name), &read(shared_name), debug, wave);
                let mut later = after.instructions.iter();
                for kept in &before.instructions {
                    let is_kept = later.any(|it| it.bytes() == kept.bytes());
                    assert!(is_kept, "{name} lost `{}`", before.text_of(kept));
                }
                assert!(
                    after.diagnostics.len() <= before.diagnostics.len(),
                    "{name}"
                );
            }
        }
    }
    assert!(in_shared >= 3 && in_mains >= 10, "{in_shared}, {in_mains}");
}
