//! The language server with a client that is hasty or confused.

#[path = "stress/transport.rs"]
mod transport;

use serde_json::{Value, json};

use crate::support::{Client, ODD_PAIR, Project, range};

const KERNEL: &str = include_str!("../examples/saxpy-gfx942.s");
const HIP: &str = include_str!("../examples/blend.hip");

const CONTENT_MODIFIED: i64 = -32801;
const REQUEST_CANCELLED: i64 = -32800;
const INTERNAL_ERROR: i64 = -32603;

/// Every request that is about a document.
const REQUESTS: &str = "hover definition references documentHighlight prepareRename rename \
    documentSymbol foldingRange documentLink signatureHelp semanticTokens/full semanticTokens/range \
    completion codeLens inlayHint formatting codeAction gcnls/documentTarget gcnls/expansion \
    gcnls/listing gcnls/registerPressure gcnls/instructions gcnls/instructionPage";

fn on_gfx90a(project: &Project) -> Client<'_> {
    Client::start(project, json!({ "target": "gfx90a" }))
}

/// Parameters that suit each of the requests.
fn about(uri: &str, range: &Value) -> Value {
    json!({
        "textDocument": { "uri": uri }, "uri": uri, "position": range["start"], "range": range,
        "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
        "options": { "tabSize": 4, "insertSpaces": true }, "newName": "other", "mnemonic": "s_nop",
    })
}

fn ask_everything(client: &mut Client, name: &str, range: &Value) -> Vec<(&'static str, u64)> {
    let params = about(&client.uri(name), range);
    let ask = |method: &'static str| match method.starts_with("gcnls/") {
        true => (method, client.ask(method, params.clone())),
        false => (
            method,
            client.ask(&format!("textDocument/{method}"), params.clone()),
        ),
    };
    REQUESTS.split_whitespace().map(ask).collect()
}

/// Only a rename and the server's own views may decline, each with a message for the user.
#[track_caller]
fn assert_answered(client: &mut Client, asked: Vec<(&str, u64)>) {
    for (method, id) in asked {
        let reply = client.reply_to(id);
        let may_decline = method.starts_with("gcnls/") || method.ends_with("ename");
        match reply["error"]["code"].as_i64() {
            None | Some(CONTENT_MODIFIED) => {}
            Some(code) => assert!(may_decline && code != INTERNAL_ERROR, "{method}: {reply}"),
        }
    }
}

fn hover(client: &mut Client, name: &str, line: u32) -> u64 {
    let params = about(&client.uri(name), &range((line, 2), (line, 2)));
    client.ask("textDocument/hover", params)
}

#[track_caller]
fn assert_hovers(client: &mut Client, name: &str, mnemonic: &str) {
    let id = hover(client, name, 0);
    let reply = client.reply_to(id);
    let text = reply["result"]["contents"]["value"].as_str();
    assert!(text.is_some_and(|it| it.contains(mnemonic)), "{reply}");
}

fn insert(client: &mut Client, version: i32, text: &str) {
    let change = json!([{ "range": range((0, 0), (0, 0)), "text": text }]);
    client.edit("k.s", version, change);
}

fn open_without_waiting(client: &mut Client, name: &str, language: &str, text: &str) {
    let uri = client.uri(name);
    let document = json!({ "uri": uri, "languageId": language, "version": 1, "text": text });
    client.notify("textDocument/didOpen", json!({ "textDocument": document }));
}

#[test]
fn a_request_within_a_burst_of_edits_is_about_the_text_that_it_follows() {
    const MNEMONICS: [&str; 3] = ["s_barrier", "v_nop", "s_wakeup"];
    // A large document is edited line by line, and a small one is assembled anew.
    for lines in [1, 2500] {
        let project = Project::new(&[]);
        let mut client = on_gfx90a(&project);
        client.open("k.s", &(ODD_PAIR.to_owned() + &"s_nop 0\n".repeat(lines)));
        let (mut hovers, mut others) = (Vec::new(), Vec::new());
        for version in 2..=150 {
            let mnemonic = MNEMONICS[version as usize % MNEMONICS.len()];
            insert(&mut client, version, &format!("{mnemonic}\n"));
            hovers.push((hover(&mut client, "k.s", 0), mnemonic));
            if version % 40 == 0 {
                others.extend(ask_everything(&mut client, "k.s", &range((0, 2), (3, 0))));
            }
        }
        for (id, mnemonic) in &hovers {
            let reply = client.reply_to(*id);
            assert!(reply["error"].is_null(), "{reply}");
            match reply["result"]["contents"]["value"].as_str() {
                Some(text) => assert!(text.contains(mnemonic), "{mnemonic}: {text}"),
                None => assert_ne!(*id, hovers.last().unwrap().0, "no edit overtook the last"),
            }
        }
        assert_answered(&mut client, others);
        let last = client.wait_for(|it| it["params"]["version"] == 150);
        assert_eq!(
            last["params"]["diagnostics"][0]["range"]["start"]["line"],
            149
        );
    }
}

#[test]
fn a_cancelled_request_has_its_reply_and_does_not_stop_the_next() {
    let project = Project::new(&[]);
    let mut client = on_gfx90a(&project);
    let slow = "s_barrier\n.set i, 0\n.rept 20000\ns_mov_b32 s0, i\n.set i, i + 1\n.endr\n";
    open_without_waiting(&mut client, "k.s", "amdgpu-asm", slow);
    // Many, as a cancellation must not queue behind the requests that it is for.
    let ids: Vec<_> = (0..200).map(|_| hover(&mut client, "k.s", 0)).collect();
    for id in &ids {
        client.notify("$/cancelRequest", json!({ "id": id }));
    }
    let replies = ids.iter().map(|id| client.reply_to(*id));
    let (cancelled, too_late): (Vec<_>, Vec<_>) =
        replies.partition(|it| it["error"]["code"] == REQUEST_CANCELLED);
    assert!(!cancelled.is_empty());
    assert!(too_late.iter().all(|it| it["result"].is_object()));

    for id in [json!(ids[0]), json!(9999), json!("word"), Value::Null] {
        client.notify("$/cancelRequest", json!({ "id": id }));
    }
    assert_hovers(&mut client, "k.s", "s_barrier");
}

#[test]
fn every_request_takes_positions_out_of_range() {
    let project = Project::new(&[]);
    let mut client = on_gfx90a(&project);
    let most = u32::MAX;
    let ranges = [
        range((most, most), (most, most)),
        range((0, most), (most, 0)),
        range((9999, 0), (0, 0)),
        range((12, 20), (12, 3)),
        // Within a surrogate pair.
        range((0, 4), (0, 4)),
    ];
    let large = "s_nop 0\n".repeat(2100);
    let documents = [
        ("k.s", "amdgpu-asm", format!("// 😀\r\n{KERNEL}")),
        ("large.s", "amdgpu-asm", large),
        ("empty.s", "amdgpu-asm", String::new()),
        ("k.hip", "hip", format!("// 😀\n{HIP}")),
        ("gcnls.toml", "toml", "wave = 64".to_owned()),
    ];
    for (name, language, text) in documents {
        open_without_waiting(&mut client, name, language, &text);
        for (version, range) in (2..).zip(&ranges) {
            let asked = ask_everything(&mut client, name, range);
            assert_answered(&mut client, asked);
            client.edit(
                name,
                version,
                json!([{ "range": { "start": range["end"], "end": range["end"] }, "text": " " }]),
            );
            let asked = ask_everything(&mut client, name, range);
            assert_answered(&mut client, asked);
        }
    }
}

#[test]
fn every_request_takes_a_document_that_is_not_open() {
    let project = Project::new(&[("closed.s", KERNEL)]);
    let mut client = on_gfx90a(&project);
    for name in ["closed.s", "missing.s", "untitled:Untitled-9", "file:"] {
        client.edit(name, 2, json!([{ "text": "s_nop 0" }]));
        client.close(name);
        let asked = ask_everything(&mut client, name, &range((0, 0), (1, 0)));
        assert_answered(&mut client, asked);
        let id = hover(&mut client, name, 0);
        assert_eq!(client.reply_to(id).get("result"), Some(&Value::Null));
    }
}

#[test]
fn a_document_is_served_under_its_own_uri_however_that_is_spelled() {
    let project = Project::new(&[]);
    let mut client = on_gfx90a(&project);
    for uri in [
        "untitled:Untitled-1",
        "git:/k.s?%7B%22ref%22%3A%22HEAD%22%7D",
        "file:///c%3A/My%20Kernels/k.s",
        "file:///C:/kernels/k.s",
        "file:///nowhere/caf%C3%A9%20100%25.s",
        "file:///nowhere/caf%E9.s",
        "file:///nowhere/my kernels/[1] café.s",
    ] {
        assert_eq!(client.open(uri, ODD_PAIR)[0]["code"], "register-alignment");
        assert_hovers(&mut client, uri, "global_load_dwordx2");
        let asked = ask_everything(&mut client, uri, &range((0, 2), (1, 0)));
        assert_answered(&mut client, asked);
        client.close(uri);
        assert_eq!(client.published(uri)["diagnostics"], json!([]));
    }
}

#[test]
fn includes_and_configuration_are_found_in_a_folder_with_an_awkward_name() {
    let project = Project::new(&[
        ("my é 100%/gcnls.toml", "targets = [\"gfx942\"]"),
        ("my é 100%/a b.inc", ".set pair, 1\n"),
    ]);
    let mut client = Client::start(&project, Value::Null);
    let text = ".include \"a b.inc\"\nglobal_load_dwordx2 v[pair:pair+1], v[4:5], off\n";
    let unescaped = format!("{}/my é 100%25/raw.s", client.uri("").trim_end_matches('/'));
    for name in ["my é 100%/k.s", &unescaped] {
        assert_eq!(client.open(name, text)[0]["code"], "register-alignment");
        let params = about(&client.uri(name), &range((1, 23), (1, 23)));
        let found = client.request("textDocument/definition", params);
        assert_eq!(found[0]["uri"], client.uri("my é 100%/a b.inc"));
    }
}

#[test]
fn open_files_may_be_deleted_or_renamed() {
    let text = format!("{ODD_PAIR}.include \"x.inc\"\n");
    let project = Project::new(&[("old/k.s", &text), ("old/x.inc", "s_nop 0\n")]);
    let mut client = on_gfx90a(&project);
    assert_eq!(client.open("old/k.s", &text).len(), 1);

    std::fs::rename(project.path("old"), project.path("new")).unwrap();
    let changes = ["old/k.s", "old/x.inc"].map(|it| json!({ "uri": client.uri(it), "type": 3 }));
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": changes }),
    );
    client.until("old/k.s", &["register-alignment", "missing-include"]);
    assert_hovers(&mut client, "old/k.s", "global_load_dwordx2");
    let asked = ask_everything(&mut client, "old/k.s", &range((1, 11), (1, 11)));
    assert_answered(&mut client, asked);

    client.close("old/k.s");
    client.until("old/k.s", &[]);
    assert_eq!(client.open("new/k.s", &text).len(), 1);

    // Editors report a deleted folder, and not each file in it.
    std::fs::remove_dir_all(project.path("new")).unwrap();
    let changes = json!([{ "uri": client.uri("new"), "type": 3 }]);
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": changes }),
    );
    client.edit("new/k.s", 2, json!([{ "text": format!("{text}\n") }]));
    client.until("new/k.s", &["register-alignment", "missing-include"]);
}

#[test]
fn the_cap_on_diagnostics_counts_the_rest_as_a_large_file_is_edited() {
    let project = Project::new(&[]);
    let mut client = on_gfx90a(&project);
    client.open("k.s", &("s_nop 0\n".repeat(2100) + &ODD_PAIR.repeat(600)));
    insert(&mut client, 2, ODD_PAIR);
    let published = client.wait_for(|it| it["params"]["version"] == 2);
    let found = published["params"]["diagnostics"].as_array().unwrap();
    assert_eq!(found.len(), 500);
    let notice = found[0]["message"].as_str().unwrap();
    assert!(notice.starts_with("102 more diagnostics"), "{notice}");
}
