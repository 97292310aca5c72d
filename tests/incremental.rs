//! A large document under random edits gives what a fresh check of its text gives.

use serde_json::{Value, json};

use crate::support::{Client, Project, range};

const NAME: &str = "big.s";
/// Enough instructions for the server to take its three steps.
const PADDING: &str = ".rept 2100\ns_nop 0\n.endr";
const START: &str = r#".include "sizes.inc"
.set acc, 4
.macro clear r
v_mov_b32 v\r, 0
.endm
top:
ds_read_b32 v1, v0 offset:SIZE
; a comment, é😀
v_add_u32 v[acc], v1, v1
clear 3

global_load_dwordx2 v[2:3], v[acc:acc+1], off
s_cbranch_scc1 top
v_mov_b32 v9, v2
s_endpgm"#;
const INSTRUCTIONS: [&str; 9] = [
    "s_waitcnt vmcnt(0) lgkmcnt(0)",
    "v_add_f32 v0, s0, s1 ; é😀",
    "v_mov_b32 v[acc+1], SIZE",
    "global_load_dwordx2 v[1:2], v[4:5], off glc",
    "s_branch top",
    "v_mvo_b32 v0, v1",
    "ds_read_b32 v9, v0",
    "; 😀",
    "",
];
const OTHERS: [&str; 9] = [
    ".set acc, 5",
    ".set acc, 999",
    "clear 300",
    ".macro v_mov_b32 a, b",
    ".endm",
    "top:",
    "/*",
    "*/",
    ".include \"sizes.inc\"",
];

struct Editor<'a> {
    project: &'a Project,
    client: Client<'a>,
    lines: Vec<String>,
    ending: &'static str,
    version: i32,
}

fn start_of(diagnostic: &Value) -> (u64, String) {
    (
        diagnostic["range"]["start"]["line"].as_u64().unwrap(),
        diagnostic["code"].as_str().unwrap().to_owned(),
    )
}

impl<'a> Editor<'a> {
    fn open(project: &'a Project, ending: &'static str) -> Editor<'a> {
        let client = Client::start(project, json!({ "target": "gfx942" }));
        let lines = PADDING
            .lines()
            .chain(START.lines())
            .map(String::from)
            .collect();
        let mut editor = Editor {
            project,
            client,
            lines,
            ending,
            version: 1,
        };
        editor.client.open(NAME, &editor.text());
        editor
    }

    fn text(&self) -> String {
        self.lines
            .iter()
            .map(|it| it.clone() + self.ending)
            .collect()
    }

    /// Puts `new` in place of `count` lines.
    fn splice(&mut self, at: usize, count: usize, new: &[&str], as_whole: bool) {
        self.lines
            .splice(at..at + count, new.iter().map(|it| it.to_string()));
        let text: String = new
            .iter()
            .map(|it| format!("{it}{}", self.ending))
            .collect();
        let change = match as_whole {
            true => json!({ "text": self.text() }),
            false => {
                json!({ "range": range((at as u32, 0), ((at + count) as u32, 0)), "text": text })
            }
        };
        self.version += 1;
        self.client.edit(NAME, self.version, json!([change]));
    }

    /// The findings of `gcnls check` in the present text: line, code and message.
    fn fresh(&self) -> Vec<((u64, String), String)> {
        self.project.write("fresh.s", self.text());
        let records = self
            .project
            .run("check --target gfx942 --format json fresh.s")
            .records();
        let shown = |it: &Value| {
            let start = (
                it["line"].as_u64().unwrap() - 1,
                it["code"].as_str().unwrap().to_owned(),
            );
            (start, it["message"].as_str().unwrap().to_owned())
        };
        let mut found: Vec<_> = records.iter().map(shown).collect();
        found.sort();
        found
    }

    /// Every list that is published for this version, up to the one that equals a fresh check.
    fn settle(&mut self) -> Vec<Vec<Value>> {
        let (expected, mut lists) = (self.fresh(), Vec::new());
        loop {
            let published = self.client.published(NAME);
            let list = published["diagnostics"].as_array().unwrap();
            let message = |it: &Value| {
                it["message"]
                    .as_str()
                    .unwrap()
                    .lines()
                    .next()
                    .unwrap()
                    .to_owned()
            };
            let mut found: Vec<_> = list.iter().map(|it| (start_of(it), message(it))).collect();
            found.sort();
            if published["version"] == self.version {
                lists.push(list.clone());
                if found == expected {
                    return lists;
                }
                println!(
                    "{}\nis {found:?}\nand should become {expected:?}",
                    self.text()
                );
            }
        }
    }

    fn answers(&mut self, line: usize, character: usize) -> [Value; 2] {
        let at = json!({ "textDocument": { "uri": self.client.uri(NAME) }, "position": { "line": line, "character": character } });
        ["hover", "completion"].map(|it| {
            self.client
                .request(&format!("textDocument/{it}"), at.clone())
        })
    }

    /// A request for the outline waits for the present text to be assembled.
    fn wait_for_assembly(&mut self) {
        let params = json!({ "textDocument": { "uri": self.client.uri(NAME) } });
        self.client.request("textDocument/documentSymbol", params);
    }
}

#[test]
fn random_edits_settle_on_what_a_fresh_check_finds() {
    let project = Project::new(&[("sizes.inc", ".set SIZE, 16")]);
    let mut rng = fastrand::Rng::with_seed(5);
    for ending in ["\n", "\r\n"] {
        let mut editor = Editor::open(&project, ending);
        for _ in 0..25 {
            let mut at = 0;
            for _ in 0..rng.usize(1..4) {
                let pool = if rng.u8(..5) == 0 {
                    OTHERS
                } else {
                    INSTRUCTIONS
                };
                let line = rng.choice(pool).unwrap();
                let typed: String = line
                    .chars()
                    .take(if rng.bool() { rng.usize(..30) } else { 99 })
                    .collect();
                at = rng.usize(4..editor.lines.len());
                editor.splice(at, rng.usize(..2), &[&typed], rng.u8(..6) == 0);
            }
            // These must not fail, though they come from a state that may be out of date.
            editor.answers(at, rng.usize(..=editor.lines[at].len()));
            editor.settle();
        }
    }
}

#[test]
fn hover_and_completion_on_a_new_instruction_are_at_once_what_they_are_later() {
    let project = Project::new(&[("sizes.inc", ".set SIZE, 16")]);
    let mut rng = fastrand::Rng::with_seed(5);
    let mut editor = Editor::open(&project, "\r\n");
    for _ in 0..40 {
        let line = rng.choice(INSTRUCTIONS).unwrap();
        let length = if rng.bool() { rng.usize(..30) } else { 99 };
        let typed = String::from_iter(line.chars().take(length));
        let (at, column) = (rng.usize(10..editor.lines.len()), rng.usize(..=typed.len()));
        editor.wait_for_assembly();
        editor.splice(at, rng.usize(..2), &[&typed], rng.u8(..6) == 0);
        let at_once = editor.answers(at, column);
        editor.wait_for_assembly();
        let later = editor.answers(at, column);
        // What a register holds comes only later.
        let text = |it: &Value| it["contents"]["value"].as_str().map(str::to_owned);
        let [first, last] = [&at_once[0], &later[0]].map(text);
        assert_eq!(first.is_some(), last.is_some(), "{typed}:{column}");
        assert!(
            last.unwrap_or_default()
                .starts_with(&first.unwrap_or_default()),
            "{typed}:{column}"
        );
        // The order of completions follows the instructions nearby, of which this is one.
        let range = |it: &Value| it["items"][0]["textEdit"]["range"].clone();
        assert_eq!(range(&at_once[1]), range(&later[1]), "{typed}:{column}");
    }
}

#[test]
fn a_hover_names_the_line_that_a_definition_has_moved_to() {
    let project = Project::new(&[("sizes.inc", ".set SIZE, 16")]);
    let mut editor = Editor::open(&project, "\n");
    for (used, column, defined) in [
        ("v_add_u32", 13, ".set acc"),
        ("clear 3", 1, ".macro clear"),
    ] {
        editor.wait_for_assembly();
        editor.splice(3, 0, &[""; 7], false);
        let line_of = |start| editor.lines.iter().position(|it| it.starts_with(start));
        let (used, defined) = (line_of(used).unwrap(), line_of(defined).unwrap());
        let hover = editor.answers(used, column)[0].to_string();
        assert!(
            hover.contains(&format!("Defined on line {}.", defined + 1)),
            "{hover}"
        );
    }
}

#[test]
fn a_large_header_gets_at_once_what_it_gets_later() {
    let function = |index| {
        format!(
            "// é\n__device__ Wide f{index}(int n) {{\n  Wide r;\n  \
            asm(\"v_mov_b64 %0, {index}\" : \"=v\"(r));\n  return r;\n}}\n"
        )
    };
    let body = String::from_iter((0..400).map(function)).replace("%0, 7\"", "%0, v0\"");
    let project = Project::new(&[]);
    let mut client = Client::start(&project, json!({ "target": "gfx942" }));
    let (uri, text) = (client.uri("big.hip"), format!("using Wide = long;\n{body}"));
    let document = json!({ "uri": uri, "languageId": "hip", "version": 1, "text": text });
    client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    let line = 4 + 6 * 200;
    for (version, (range, text), lines) in [
        (2, (range((line, 15), (line, 16)), "2"), vec![46, line]),
        (3, (range((1, 0), (1, 0)), "\n"), vec![47, line + 1]),
        (4, (range((line + 1, 15), (line + 1, 16)), "4"), vec![47]),
    ] {
        client.request(
            "textDocument/documentSymbol",
            json!({ "textDocument": { "uri": uri } }),
        );
        client.edit(
            "big.hip",
            version,
            json!([{ "range": range, "text": text }]),
        );
        let published = std::iter::repeat_with(|| client.published("big.hip"));
        let first = published
            .into_iter()
            .find(|it| it["version"] == version)
            .unwrap();
        let found = first["diagnostics"].as_array().unwrap().iter();
        assert_eq!(Vec::from_iter(found.map(|it| start_of(it).0 as u32)), lines);
    }
}

#[test]
fn typing_a_line_shows_its_errors_at_once_and_leaves_other_findings_in_place() {
    let project = Project::new(&[("sizes.inc", ".set SIZE, 16")]);
    let mut editor = Editor::open(&project, "\n");
    editor.splice(9, 0, &[""], false);
    let errors = |list: &[Value]| {
        Vec::from_iter(
            list.iter()
                .filter(|it| it["severity"] == 1)
                .map(|it| (it["range"].clone(), it["code"].clone())),
        )
    };
    let waits = |list: &[Value]| {
        Vec::from_iter(
            list.iter()
                .map(start_of)
                .filter(|it| it.1 == "missing-wait")
                .map(|it| it.0),
        )
    };
    let mut before = waits(editor.settle().last().unwrap());
    assert_eq!(before, [12, 13, 17]);
    let line = "v_add_f32 v[acc+2], s0, s1";
    for length in 1..=line.len() {
        editor.wait_for_assembly();
        editor.splice(9, 1, &[&line[..length]], false);
        let lists = editor.settle();
        let after = waits(lists.last().unwrap());
        for list in &lists {
            assert_eq!(
                errors(list),
                errors(lists.last().unwrap()),
                "{}",
                &line[..length]
            );
            assert!(waits(list) == before || waits(list) == after);
        }
        assert!(after.contains(&12) && after.contains(&17));
        before = after;
    }
}

#[test]
fn the_errors_of_a_slip_go_with_its_undoing_however_much_it_hid() {
    let project = Project::new(&[("sizes.inc", ".set SIZE, 16")]);
    let mut editor = Editor::open(&project, "\n");
    for (at, wrong) in [(2, ".end r"), (4, ".set acc, 999"), (5, ".macro other r")] {
        let right = editor.lines[at].clone();
        editor.splice(at, 1, &[wrong], false);
        editor.settle();
        editor.wait_for_assembly();
        editor.splice(at, 1, &[&right], false);
        assert!(
            editor
                .settle()
                .concat()
                .iter()
                .all(|it| it["severity"] != 1),
            "{wrong}"
        );
    }
}

#[test]
fn a_change_to_an_included_file_outdates_the_last_assembly() {
    let project = Project::new(&[("sizes.inc", ".set SIZE, 16")]);
    let mut editor = Editor::open(&project, "\n");
    editor.client.save("sizes.inc", ".set SIZE, 1 << 20");
    editor.splice(10, 1, &["; other words"], false);
    let first = editor.settle().remove(0);
    assert!(
        first
            .iter()
            .any(|it| it["severity"] == 1 && start_of(it).0 == 9),
        "{first:?}"
    );
}

#[test]
fn a_slip_in_a_descriptor_or_in_metadata_is_judged_at_once_as_it_is_later() {
    let blocks = include_str!("../examples/gemm-gfx942.s");
    let blocks = &blocks[blocks.find(".amdhsa_kernel").unwrap()..];
    let name = blocks.split_whitespace().nth(1).unwrap();
    let symbols = include_str!("../examples/gemm-gfx942.s").lines();
    let symbols = symbols.filter(|it| it.starts_with(".set"));
    let label = format!("{name}: s_endpgm");
    let added: Vec<_> = (symbols.chain([&*label, ".rodata"]).chain(blocks.lines())).collect();

    let project = Project::new(&[("sizes.inc", ".set SIZE, 16")]);
    let mut editor = Editor::open(&project, "\r\n");
    editor.splice(editor.lines.len(), 0, &added, false);
    let inside = editor.lines.len() + 1 - blocks.lines().count()..editor.lines.len() - 1;
    let (mut rng, mut spoilt) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..40 {
        let at = rng.usize(inside.clone());
        let (right, mut wrong) = (editor.lines[at].clone(), editor.lines[at].clone());
        wrong.insert_str(
            rng.usize(..=right.len()),
            ["q", "1", " ", ","][rng.usize(..4)],
        );
        for line in [wrong, right] {
            editor.wait_for_assembly();
            editor.splice(at, 1, &[&line], false);
            let lists = editor.settle();
            let errors = |list: &[Value]| {
                let errors = list.iter().filter(|it| it["severity"] == 1);
                Vec::from_iter(errors.map(|it| (it["range"].clone(), it["code"].clone())))
            };
            assert_eq!(errors(&lists[0]), errors(lists.last().unwrap()), "{line}");
            spoilt += errors(&lists[0]).len();
        }
    }
    assert!(spoilt > 10, "{spoilt}");
}

#[test]
fn what_rests_on_the_layout_or_on_counted_registers_gets_no_false_error() {
    let project = Project::new(&[("sizes.inc", ".set SIZE, 16")]);
    let mut editor = Editor::open(&project, "\n");
    let kernel = "k: v_mov_b32 v20, 0\nafter:\ns_nop 0\n.rodata\n.amdhsa_kernel k\n\
        .amdhsa_next_free_vgpr 24\n.amdhsa_next_free_sgpr 8\n.amdhsa_accum_offset 24\n.end_amdhsa_kernel";
    let first = editor.lines.len();
    editor.splice(first, 0, &Vec::from_iter(kernel.lines()), false);
    for (at, line) in [
        (2, "s_mov_b32 s0, 64 / (after - k)"),
        (5, ".amdhsa_next_free_vgpr .amdgcn.next_free_vgpr"),
    ] {
        editor.wait_for_assembly();
        editor.splice(first + at, 1, &[line], false);
        let published = editor.settle().concat();
        assert!(published.iter().all(|it| it["severity"] != 1), "{line}");
    }
}
