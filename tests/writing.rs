//! Signature help, semantic tokens and inlay hints, through the protocol.

use serde_json::{Value, json};

use crate::support::{Client, Project, range};

fn signature(client: &mut Client, name: &str, line: usize, character: usize) -> Value {
    let params = json!({
        "textDocument": { "uri": client.uri(name) },
        "position": { "line": line, "character": character },
    });
    client.request("textDocument/signatureHelp", params)
}

/// Each as `line:column+length type`, with `!` if it is written.
fn tokens(client: &mut Client, name: &str, within: Option<Value>) -> Vec<String> {
    let method = within.as_ref().map_or("full", |_| "range");
    let params = json!({ "textDocument": { "uri": client.uri(name) }, "range": within });
    let mut found = client.request(&format!("textDocument/semanticTokens/{method}"), params);
    let data: Vec<usize> = serde_json::from_value(found["data"].take()).unwrap();
    let types = &client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let (mut line, mut column) = (0, 0);
    let shown = data.chunks(5).map(|it| {
        (line, column) = (line + it[0], it[1] + if it[0] == 0 { column } else { 0 });
        let (kind, mark) = (types[it[3]].as_str().unwrap(), "!".repeat(it[4]));
        format!("{line}:{column}+{} {kind}{mark}", it[2])
    });
    shown.collect()
}

fn hints(client: &mut Client, within: Value) -> Vec<String> {
    let params = json!({ "textDocument": { "uri": client.uri("k.s") }, "range": within });
    let found = client.request("textDocument/inlayHint", params);
    let show = |it: &Value| {
        let (at, label) = (&it["position"], it["label"].as_str().unwrap());
        format!("{}:{} {label}", at["line"], at["character"])
    };
    found.as_array().unwrap().iter().map(show).collect()
}

#[test]
fn signature_help_marks_the_operand_at_the_cursor() {
    let project = Project::new(&[]);
    let parameters = json!({ "parameterInformation": { "labelOffsetSupport": true } });
    let able =
        json!({ "textDocument": { "signatureHelp": { "signatureInformation": parameters } } });
    let mut client = Client::start_with(&project, json!({ "target": "gfx942" }), able);
    client.open("k.s", "/* é */ v_add_f32 v0, \r\nds_read_b32 v0, v1 \r\n");
    let help = signature(&mut client, "k.s", 0, 22);
    assert_eq!(help["signatures"][0]["label"], "v_add_f32 vdst, src0, src1");
    assert_eq!(help["activeParameter"], 1);
    assert!(help["signatures"].as_array().unwrap().len() > 1);
    let offset = &signature(&mut client, "k.s", 1, 19)["signatures"][0]["parameters"][2];
    assert_eq!(offset["label"], json!([23, 33]));
}

#[test]
fn a_host_file_has_signature_help_within_asm_and_no_tokens() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project, json!({ "target": "gfx942" }));
    let text = "void f(float x) { g(x, 1); asm(\"v_add_f32 %0, %0, \" : \"+v\"(x)); }";
    let uri = client.uri("k.hip");
    let document = json!({ "uri": uri, "languageId": "cpp", "version": 1, "text": text });
    client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    let help = signature(&mut client, "k.hip", 0, text.find("\" :").unwrap());
    assert_eq!(help["activeParameter"], 2);
    assert_eq!(help["signatures"][0]["parameters"][2]["label"], "src1");
    let in_call = text.find("1)").unwrap();
    assert_eq!(signature(&mut client, "k.hip", 0, in_call), Value::Null);
    let params = json!({ "textDocument": { "uri": uri } });
    let found = client.request("textDocument/semanticTokens/full", params);
    assert_eq!(found, Value::Null);
}

#[test]
fn tokens_tell_registers_names_and_inactive_arms() {
    let project = Project::new(&[("h.inc", "on = 0\n.macro m r\n.endm\n")]);
    let able = json!({ "workspace": { "semanticTokens": { "refreshSupport": true } } });
    let mut client = Client::start_with(&project, json!({ "target": "gfx942" }), able);
    let text = ".include \"h.inc\"\r\n.if on\r\n  s_nop 0 ; 😀\r\n.endif\r\n\
        top: /* 😀 */ v_add_co_u32 v0, vcc, s1, v[on]\r\nm r=a[0:3]\r\n";
    client.open("k.s", text);
    let last = ["5:0+1 macro", "5:2+1 parameter", "5:4+6 agpr"];
    let first = [
        "1:4+2 variable",
        "2:2+12 inactive",
        "4:0+3 label",
        "4:27+2 vgpr!",
        "4:31+3 specialRegister!",
        "4:36+2 sgpr",
        "4:40+1 vgpr",
        "4:42+2 variable",
    ];
    assert_eq!(
        tokens(&mut client, "k.s", None),
        [&first[..], &last].concat()
    );
    assert_eq!(
        tokens(&mut client, "k.s", Some(range((5, 0), (9, 0)))),
        last
    );

    client.save("h.inc", "on = 1\n");
    client.wait_for(|it| it["method"] == "workspace/semanticTokens/refresh");
    assert_eq!(
        tokens(&mut client, "k.s", Some(range((2, 0), (3, 0)))),
        [""; 0]
    );

    client.open(
        "c.S",
        "#if 0\nold\n#else\n.if 0 // x\nnew\n.endif\n#endif\n",
    );
    assert_eq!(
        tokens(&mut client, "c.S", None),
        ["1:0+3 inactive", "4:0+3 inactive"]
    );
}

#[test]
fn tokens_are_registered_for_assembly_alone_where_the_client_can() {
    let project = Project::new(&[]);
    let tokens = json!({
        "dynamicRegistration": true,
        "requests": {}, "tokenTypes": [], "tokenModifiers": [], "formats": [],
    });
    let able = json!({ "textDocument": { "semanticTokens": tokens } });
    let mut client = Client::start_with(&project, json!({}), able);
    assert_eq!(client.capabilities["semanticTokensProvider"], Value::Null);
    let request = client.wait_for(|it| it["method"] == "client/registerCapability");
    let options = &request["params"]["registrations"][0]["registerOptions"];
    assert_eq!(
        options["documentSelector"],
        json!([{ "language": "amdgpu-asm" }])
    );
    assert_eq!(options["legend"]["tokenModifiers"], json!(["modification"]));
}

#[test]
fn hints_follow_the_settings() {
    let project = Project::new(&[]);
    let able = json!({ "workspace": { "inlayHint": { "refreshSupport": true } } });
    let mut client = Client::start_with(&project, json!({ "target": "gfx942" }), able);
    let text = "acc = 4\nv_mov_b32 v[acc+1], 100 ; é\n.macro m n\ns_nop \\n\n.endm\nm 1\nm 2\n";
    client.open("k.s", text);
    assert_eq!(hints(&mut client, range((0, 0), (9, 0))), ["1:18 v5"]);
    assert_eq!(hints(&mut client, range((2, 0), (9, 0))), [""; 0]);

    let settings = json!({ "target": "gfx942", "computedRegisters": false, "encodings": true });
    let params = json!({ "settings": { "gcnls": settings } });
    client.notify("workspace/didChangeConfiguration", params);
    client.wait_for(|it| it["method"] == "workspace/inlayHint/refresh");
    assert_eq!(
        hints(&mut client, range((0, 0), (9, 0))),
        ["1:27 7e0a02ff 00000064", "5:3 4 bytes", "6:3 4 bytes"]
    );
}
