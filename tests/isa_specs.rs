//! The setting `isaSpecs`. The files here follow AMD's schema, but none of their text is AMD's.

use serde_json::{Value, json};

use crate::support::{Client, Project};

const INSTRUCTIONS: &str = "
    <Instruction>
      <InstructionFlags><IsBranch>FALSE</IsBranch></InstructionFlags>
      <InstructionName>S_LOAD_B32</InstructionName>
      <AliasedInstructionNames><InstructionName>S_LOAD_DWORD</InstructionName></AliasedInstructionNames>
      <Description>Fetches one word,
          à la carte.</Description>
      <InstructionEncodings><InstructionEncoding>
        <Description>Not this.</Description><Operands><Operand Order=\"1\"/></Operands>
      </InstructionEncoding></InstructionEncodings>
    </Instruction>
    <Instruction>
      <InstructionName>V_DUAL_AND_B32</InstructionName><Description>The other half.</Description>
    </Instruction>
    <Instruction>
      <InstructionName>S_NOP</InstructionName>
      <Description>&lt;img&gt; &#x5b;a](https://www.b) <![CDATA[`*c*` &amp;]]>\n\n# d &e;</Description>
    </Instruction>";

fn spec(architecture: &str) -> String {
    format!(
        "\u{feff}<?xml version=\"1.0\"?>\n<Spec><Document/><ISA>
          <Architecture><ArchitectureName>{architecture}</ArchitectureName></Architecture>
          <Encodings><Encoding><Description>Nor this.</Description></Encoding></Encodings>
          <Instructions>{INSTRUCTIONS}</Instructions>
        </ISA></Spec>"
    )
    .replace('\n', "\r\n")
}

fn message(client: &mut Client, method: &str) -> String {
    let found = client.wait_for(|it| it["method"] == method);
    found["params"]["message"].as_str().unwrap().to_owned()
}

fn configure(client: &mut Client, paths: Value) {
    let settings = json!({ "settings": { "gcnls": { "target": "gfx1100", "isaSpecs": paths } } });
    client.notify("workspace/didChangeConfiguration", settings);
}

/// What the hover quotes, at the first `word` of a new one-line document.
fn quoted(client: &mut Client, name: &str, text: &str, word: &str) -> Option<String> {
    // With no language from the editor, the file's name decides.
    let document = json!({ "uri": client.uri(name), "languageId": "", "version": 1, "text": text });
    client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    let position = json!({ "line": 0, "character": text.find(word).unwrap() + 1 });
    let place = json!({ "textDocument": { "uri": client.uri(name) }, "position": position });
    let hover = client.request("textDocument/hover", place);
    let markdown = hover["contents"]["value"].as_str().unwrap();
    let (_, quoted) = markdown.split_once("\n\n**AMD's description ")?;
    Some(quoted.to_owned())
}

#[test]
fn a_hover_ends_with_the_description_for_its_architecture() {
    let project = Project::new(&[
        ("amd/a.xml", &spec("AMD RDNA 3")),
        ("amd/b.XML", &spec("AMD CDNA 3")),
        ("amd/c.xml", &spec("AMD CDNA 5")),
        ("amd/other.xml", "<project/>"),
    ]);
    let options = json!({ "target": "gfx1100", "isaSpecs": ["amd"] });
    let mut client = Client::start(&project, options);
    assert_eq!(
        message(&mut client, "window/logMessage"),
        "Read the descriptions of AMD RDNA 3, AMD CDNA 3, AMD CDNA 5"
    );
    let load = "S_LOAD_DWORD s0, s[2:3], 0";
    for (name, text, architecture) in [
        ("a.s", load.to_owned(), Some("RDNA 3")),
        (
            "b.s",
            format!("{load} ; gcnls: target=gfx942"),
            Some("CDNA 3"),
        ),
        (
            "c.s",
            format!("{load} ; gcnls: target=gfx1250"),
            Some("CDNA 5"),
        ),
        ("d.s", format!("{load} ; gcnls: target=gfx1150"), None),
        ("wrong.s", "S_LOAD_B32 v0".to_owned(), Some("RDNA 3")),
        (
            "e.hip",
            format!("void f() {{ asm(\"{load}\"); }}"),
            Some("RDNA 3"),
        ),
    ] {
        let expected = architecture.map(|it| format!("({it}):** Fetches one word, à la carte."));
        assert_eq!(
            quoted(&mut client, name, &text, "S_LOAD"),
            expected,
            "{name}"
        );
    }
    assert_eq!(quoted(&mut client, "operand.s", load, "s0"), None);
    let dual = "v_dual_mov_b32 v0, v1 :: v_dual_and_b32 v3, v2, v5";
    let half = quoted(&mut client, "dual.s", dual, "v_dual_and");
    assert_eq!(half.unwrap(), "(RDNA 3):** The other half.");
    assert_eq!(
        quoted(&mut client, "markup.s", "s_nop 0", "s_nop").unwrap(),
        r"(RDNA 3):** \<img\> \[a\](https\://www\.b) \`\*c\*\` \&amp; # d \&e;"
    );

    configure(&mut client, json!([]));
    assert_eq!(quoted(&mut client, "off.s", load, "S_LOAD"), None);
}

#[test]
fn a_path_that_is_of_no_use_gives_one_message() {
    let good = spec("AMD RDNA 3");
    let project = Project::new(&[
        ("good.xml", &good),
        ("page.xml", "<html><body></html>"),
        ("archive.zip", "PK\u{3}\u{4}<<\0"),
        ("short.xml", &good[..good.find("</Instructions>").unwrap()]),
        ("crossed.xml", &good.replace("</Encoding>", "</Other>")),
        ("deep.xml", &format!("<Spec>{}", "<a>".repeat(9999))),
        ("future.xml", &spec("AMD RDNA 99")),
        ("empty/notes.txt", ""),
    ]);
    let huge = std::fs::File::create(project.path("huge.xml")).unwrap();
    huge.set_len(65 << 20).unwrap();
    let mut client = Client::start(&project, json!({}));
    for (path, reason) in [
        ("missing.xml", "os error 2"),
        ("page.xml", "not one of AMD's"),
        ("archive.zip", "unpack an archive first"),
        ("short.xml", "cut short"),
        ("crossed.xml", "malformed at byte"),
        ("deep.xml", "nested more than"),
        (
            "future.xml",
            "\"AMD RDNA 99\", of which gcnls knows no processor",
        ),
        ("empty", "holds none"),
        ("huge.xml", "limit of 64 MiB"),
    ] {
        // A second message about one path would be taken for that about the next.
        configure(&mut client, json!([path, "good.xml"]));
        let text = message(&mut client, "window/showMessage");
        assert!(text.contains(path) && text.contains(reason), "{text}");
        configure(&mut client, json!([path, "good.xml"]));
    }
    assert!(quoted(&mut client, "a.s", "s_nop 0", "s_nop").is_some());
    configure(&mut client, json!([7]));
    assert!(message(&mut client, "window/showMessage").contains("a list of files or folders"));
}
