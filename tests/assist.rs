//! Hover and completion through the protocol, and `gcnls explain` on an instruction.

use serde_json::{Value, json};

use crate::support::{Client, Project, Run, range};

fn ask(client: &mut Client, method: &str, (line, character): (u32, u32)) -> Value {
    let position = json!({ "line": line, "character": character });
    let params = json!({ "textDocument": { "uri": client.uri("k.s") }, "position": position });
    client.request(&format!("textDocument/{method}"), params)
}

fn item<'a>(list: &'a Value, label: &str) -> Option<&'a Value> {
    list["items"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["label"] == label)
}

fn explain(line: &str, options: &str) -> Run {
    Run::of(
        Project::new(&[])
            .command(&format!("explain {options}"))
            .arg(line),
        "",
    )
}

#[test]
fn hover_follows_edits_and_counts_utf16() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project, json!({ "target": "gfx942" }));
    assert_eq!(client.capabilities["hoverProvider"], true);
    client.open(
        "k.s",
        "\u{feff}s_nop 0\r\n/*😀*/ V_FMAC_F32 v5, s4, v4 ; é\r\n",
    );
    let hover = ask(&mut client, "hover", (1, 9));
    assert_eq!(hover["range"], range((1, 7), (1, 17)));
    assert_eq!(hover["contents"]["kind"], "markdown");
    assert!(
        hover["contents"]["value"]
            .as_str()
            .unwrap()
            .contains("`760a0804`")
    );
    assert_eq!(ask(&mut client, "hover", (1, 31)), Value::Null);

    client.edit(
        "k.s",
        2,
        json!([{ "range": range((1, 22), (1, 24)), "text": "1.5" }]),
    );
    let hover = ask(&mut client, "hover", (1, 23));
    assert_eq!(hover["range"], range((1, 22), (1, 25)));
    assert!(
        hover["contents"]["value"]
            .as_str()
            .unwrap()
            .contains("`3fc00000`")
    );
}

#[test]
fn snippets_go_only_to_clients_that_have_them() {
    let project = Project::new(&[]);
    for (supported, text, format) in [
        (true, "s_mov_b64 ${1:s[0:1]}, ${2:s[2:3]}", json!(2)),
        (false, "s_mov_b64", Value::Null),
    ] {
        let completion = json!({ "completionItem": { "snippetSupport": supported } });
        let capabilities = json!({ "textDocument": { "completion": completion } });
        let mut client = Client::start_with(&project, json!({ "target": "gfx942" }), capabilities);
        client.open("k.s", "s_nop 0\n\ts_mo\n");
        let list = ask(&mut client, "completion", (1, 5));
        let found = item(&list, "s_mov_b64").unwrap();
        assert_eq!(
            found["textEdit"],
            json!({ "range": range((1, 1), (1, 5)), "newText": text })
        );
        assert_eq!(found["insertTextFormat"], format);
    }
}

#[test]
fn completion_follows_the_files_processor() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project, json!({}));
    assert_eq!(
        client.capabilities["completionProvider"]["triggerCharacters"],
        json!([":", "(", "[", ".", "\\", "_", "%", "$", "\""])
    );
    client.open(
        "k.s",
        "; gcnls: target=gfx942\nglobal_load_dword v0, v[2:3], off \n",
    );
    let list = ask(&mut client, "completion", (1, 34));
    assert!(
        item(&list, "sc0").is_some() && item(&list, "glc").is_none(),
        "{list}"
    );
    assert_eq!(ask(&mut client, "completion", (0, 8)), Value::Null);

    client.edit(
        "k.s",
        2,
        json!([{ "range": range((0, 16), (0, 22)), "text": "gfx1030" }]),
    );
    let list = ask(&mut client, "completion", (1, 34));
    assert!(
        item(&list, "sc0").is_none() && item(&list, "glc").is_some(),
        "{list}"
    );
}

#[test]
fn explain_prints_the_hover() {
    let run = explain("v_add_f32 v0, v1, v2", "--target gfx942");
    assert_eq!(run.code, 0);
    assert!(
        run.stdout.starts_with("**v_add_f32** `02000501`"),
        "{}",
        run.stdout
    );
    assert!(explain("s_endpgm", "").stdout.contains("assumes gfx942"));
}

#[test]
fn explain_answers_a_wrong_line_with_its_diagnostic() {
    let run = explain("s_mov_b64 s[1:2], 0", "--target gfx942");
    assert_eq!(run.code, 1);
    assert!(
        run.stdout.starts_with("error[register-alignment]"),
        "{}",
        run.stdout
    );
    assert!(
        run.stdout.contains("s_mov_b64 sdst, src0"),
        "{}",
        run.stdout
    );
    explain(".text", "").assert_refused("an instruction or a diagnostic code");
    explain("s_endpgm", "--target gfx999").assert_refused("unknown processor");
}

#[test]
fn hover_explains_the_word_and_the_wait() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project, json!({ "target": "gfx942" }));
    client.open(
        "k.s",
        "s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 4)\ns_waitcnt 0xc07f\n",
    );
    let text = |hover: &Value| hover["contents"]["value"].as_str().unwrap().to_owned();
    let hover = ask(&mut client, "hover", (0, 26));
    assert_eq!(hover["range"], range((0, 23), (0, 34)));
    assert!(
        text(&hover).starts_with("**HW_REG_MODE**: the wave's float modes"),
        "{hover}"
    );
    for character in [2, 12] {
        let hover = ask(&mut client, "hover", (1, character));
        assert!(text(&hover).contains("Waits for **all** LDS"), "{hover}");
    }
}

#[test]
fn names_of_the_file_are_completed() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project, json!({ "target": "gfx942" }));
    client.open(
        "k.s",
        "sum = 8\n.macro m dst\ns_nop \\\n.endm\nv_mov_b64 v[]\n",
    );
    assert!(item(&ask(&mut client, "completion", (2, 7)), "dst").is_some());
    let list = ask(&mut client, "completion", (4, 12));
    let found = item(&list, "sum").unwrap();
    assert_eq!(found["filterText"], "v[sum:sum+1]");
    assert_eq!(
        found["textEdit"],
        json!({ "range": range((4, 10), (4, 13)), "newText": "v[sum:sum+1]" })
    );
}

#[test]
fn the_kernel_snippet_assembles_in_an_editor_without_snippets() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project, json!({ "target": "gfx1100" }));
    client.open("k.s", "kern");
    let list = ask(&mut client, "completion", (0, 4));
    let text = item(&list, "kernel").unwrap()["textEdit"]["newText"]
        .as_str()
        .unwrap();
    let run = Run::of(&mut project.command("check --format json -"), text);
    assert_eq!((run.code, run.stdout.as_str()), (0, ""));
    assert!(text.contains("--gfx1100") && !text.contains('$'), "{text}");
}
