//! Malformed messages, and clients that go away.

use std::io::Write;

use serde_json::{Value, json};

use super::{assert_hovers, on_gfx90a};
use crate::support::{Client, ODD_PAIR, Project, Run, framed, range};

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;

fn message(id: Option<u32>, method: &str, params: Value) -> Vec<u8> {
    let mut message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
    id.inspect(|id| message["id"] = json!(id));
    framed(message.to_string())
}

#[test]
fn a_malformed_message_has_an_error_reply_and_the_next_is_served() {
    let project = Project::new(&[]);
    let mut client = on_gfx90a(&project);
    client.open("k.s", ODD_PAIR);
    let raw = |text: &str| text.as_bytes().to_vec();
    let long = format!("Content-Type: x\r\n\r\n{}", "x".repeat(100_000));
    let cases = [
        (framed("{\"jsonrpc\": \"2.0\", "), None, PARSE_ERROR),
        (framed(""), None, PARSE_ERROR),
        (framed(b"\xff\xfe{}"), None, PARSE_ERROR),
        (framed("[".repeat(100_000)), None, PARSE_ERROR),
        (raw("Content-Type: x\r\n\r\n{}"), None, PARSE_ERROR),
        (raw(&long), None, PARSE_ERROR),
        (raw("Content-Length: many\r\n\r\n{}"), None, PARSE_ERROR),
        (raw("Content-Length: -2\r\n\r\n{}"), None, PARSE_ERROR),
        (
            raw("Content-Length: 99999999999\r\n\r\n{}"),
            None,
            PARSE_ERROR,
        ),
        (
            raw("Content-Length: 3\r\n\r\n{\"id\": 1}"),
            None,
            PARSE_ERROR,
        ),
        (framed("[]"), None, INVALID_REQUEST),
        (framed("7"), None, INVALID_REQUEST),
        (
            framed(r#"{"jsonrpc":"2.0","id":[],"method":"x"}"#),
            None,
            INVALID_REQUEST,
        ),
        (
            framed(r#"{"jsonrpc":"2.0","id":900}"#),
            Some(900),
            INVALID_REQUEST,
        ),
        (
            framed(r#"{"id":901,"method":"x"}"#),
            Some(901),
            INVALID_REQUEST,
        ),
        (
            message(Some(902), "initialize", json!({})),
            Some(902),
            INVALID_REQUEST,
        ),
        (
            message(Some(903), "no/such", json!({})),
            Some(903),
            METHOD_NOT_FOUND,
        ),
        (
            message(Some(904), "$/noSuch", json!({})),
            Some(904),
            METHOD_NOT_FOUND,
        ),
        (
            message(Some(905), "textDocument/hover", json!([1])),
            Some(905),
            INVALID_PARAMS,
        ),
        (
            message(Some(906), "textDocument/hover", Value::Null),
            Some(906),
            INVALID_PARAMS,
        ),
    ];
    for (number, (bytes, id, code)) in cases.into_iter().enumerate() {
        client.send_bytes(&bytes);
        let reply = client.wait_for(|it| it["error"].is_object());
        let found = (&reply["id"], &reply["error"]["code"]);
        assert_eq!(found, (&json!(id), &json!(code)), "case {number}");
        assert_hovers(&mut client, "k.s", "global_load_dwordx2");
    }
}

#[test]
fn what_can_have_no_reply_is_passed_over() {
    let project = Project::new(&[]);
    let mut client = on_gfx90a(&project);
    client.open("k.s", ODD_PAIR);
    client.notify("no/such", json!({}));
    client.notify("textDocument/didChange", json!({ "textDocument": 7 }));
    client.notify("textDocument/didOpen", Value::Null);
    client.notify("textDocument/hover", json!({}));
    client.send_bytes(&framed(r#"{"jsonrpc":"2.0","id":77,"result":null}"#));
    client.send_bytes(b"\r\n\r\n");
    let body = r#"{"jsonrpc":"2.0","id":"last","method":"no/such"}"#;
    let headers = format!("A: 1\ncontent-length:{}\nB: 2\n\n", body.len());
    client.send_bytes((headers + body).as_bytes());
    assert_eq!(client.wait_for(|it| it["error"].is_object())["id"], "last");
    assert_hovers(&mut client, "k.s", "global_load_dwordx2");
}

#[test]
fn text_that_is_not_unicode_keeps_its_columns() {
    let project = Project::new(&[]);
    let mut client = on_gfx90a(&project);
    client.open("k.s", "");
    let cases: [(&[u8], u32); 4] = [
        (b"\xe9", 1),
        (br"\ud83d", 1),
        (br"\ude00\ud83d\ude00", 3),
        (br"\\ud83d\ud83d", 7),
    ];
    for (version, (character, columns)) in (2..).zip(cases) {
        let document = json!({ "uri": client.uri("k.s"), "version": version });
        let changes = json!([{ "text": format!("/*§*/{ODD_PAIR}") }]);
        let params = json!({ "textDocument": document, "contentChanges": changes });
        let body =
            json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": params });
        let body = body.to_string();
        let (before, after) = body.split_once('§').unwrap();
        client.send_bytes(&framed(
            [before.as_bytes(), character, after.as_bytes()].concat(),
        ));
        let found = client.diagnostics("k.s", version);
        assert_eq!(
            found[0]["range"],
            range((0, 24 + columns), (0, 30 + columns))
        );
    }
}

#[test]
fn a_request_before_initialize_is_refused() {
    let project = Project::new(&[]);
    let mut client = Client::connect(&project, project.command("--stdio"));
    let reply = client.reply("workspace/symbol", json!({ "query": "" }));
    assert_eq!(reply["error"]["code"], -32002);
    assert_eq!(
        client.reply("initialize", json!(7))["error"]["code"],
        INVALID_PARAMS
    );
    client.initialize(json!({ "capabilities": {} }));
    assert!(client.request("shutdown", json!({})).is_null());
    client.notify("exit", json!({}));
    assert_eq!(client.exit_code(), Some(0));
}

#[test]
fn a_script_that_never_waits_gets_its_replies() {
    let document =
        json!({ "uri": "untitled:k", "languageId": "amdgpu-asm", "version": 1, "text": ODD_PAIR });
    let script = [
        message(Some(1), "initialize", json!({ "capabilities": {} })),
        message(
            None,
            "textDocument/didOpen",
            json!({ "textDocument": document }),
        ),
        message(
            Some(2),
            "textDocument/hover",
            super::about("untitled:k", &range((0, 2), (0, 2))),
        ),
        b"Content-Length: 100\r\n\r\n{".to_vec(),
    ];
    let run = Run::of(&mut Project::new(&[]).command("--stdio"), script.concat());
    assert!(run.stdout.contains("global_load_dwordx2"), "{}", run.stdout);
    assert_eq!((run.code, run.stderr.as_str()), (1, ""));
}

#[test]
fn the_server_exits_when_its_output_closes() {
    let project = Project::new(&[]);
    let mut server = project.command("--stdio").spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    drop(server.stdout.take());
    let _ = input.write_all(&message(
        Some(1),
        "initialize",
        json!({ "capabilities": {} }),
    ));
    let output = server.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn an_idle_server_notices_that_its_output_has_closed() {
    let project = Project::new(&[]);
    let mut server = project.command("--stdio").spawn().unwrap();
    let _input = server.stdin.take();
    drop(server.stdout.take());
    assert_eq!(server.wait().unwrap().code(), Some(1));
}

#[test]
#[cfg(unix)]
fn the_server_exits_when_the_clients_process_has_gone() {
    let project = Project::new(&[]);
    let mut editor = project.command("--stdio").spawn().unwrap();
    // As from a container, where the editor's process cannot be seen.
    let mut unseen = Client::connect(&project, project.command("--stdio"));
    unseen.initialize(json!({ "capabilities": {}, "processId": i32::MAX }));
    let mut client = Client::connect(&project, project.command("--stdio"));
    client.initialize(json!({ "capabilities": {}, "processId": editor.id() }));
    client.open("k.s", ODD_PAIR);
    editor.kill().unwrap();
    editor.wait().unwrap();
    assert_eq!(client.exit_code(), Some(1));
    unseen.open("k.s", ODD_PAIR);
    assert_hovers(&mut unseen, "k.s", "global_load_dwordx2");
}
