//! What is no file, and what is past a limit.

use serde_json::{Value, json};

use super::{ASSEMBLY, CHECK, assert_message};
use crate::support::{Client, Project, Run};

/// With the words that name each.
fn obstacles(project: &Project, name: &str) -> Vec<(String, &'static str)> {
    let at = |folder: &str| format!("{folder}/{name}");
    project.write(&format!("{}/inside", at("folder")), "");
    #[allow(unused_mut)]
    let mut all = vec![(at("folder"), "a folder")];
    #[cfg(unix)]
    {
        project.write("pipe/inside", "");
        project.write("device/inside", "");
        project.make_pipe(&at("pipe"));
        std::os::unix::fs::symlink("/dev/zero", project.path(&at("device"))).unwrap();
        all.extend([(at("pipe"), "a pipe"), (at("device"), "a device")]);
    }
    all
}

#[test]
fn no_kind_of_include_waits_for_what_is_no_file() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project, json!({ "target": "gfx90a" }));
    for (number, (path, cause)) in obstacles(&project, "x.inc").into_iter().enumerate() {
        for directive in [".include", ".incbin", "#include"] {
            let name = format!("{number}{}.S", directive.replace('#', "-"));
            let text = format!("{directive} \"{path}\"\ns_endpgm\n");
            project.write(&name, &text);
            assert_message(&project.run(&format!("{CHECK} {name}")), cause);
            let found = client.open(&name, &text);
            assert!(found[0]["message"].as_str().unwrap().contains(cause));
        }
    }
    assert_eq!(
        client.request("workspace/symbol", json!({ "query": "x" })),
        json!([])
    );
}

#[test]
fn nor_does_any_command() {
    let project = Project::new(&[]);
    for (path, cause) in obstacles(&project, "k.s") {
        let commands = ["asm", "disasm", "resources", "check", "fmt"];
        let takes_folders = if cause == "a folder" { 2 } else { 0 };
        for command in &commands[..commands.len() - takes_folders] {
            project
                .run(&format!("{command} {path}"))
                .assert_refused(cause);
        }
    }
    assert_eq!(project.run("check --fix .").code, 0);
    assert_eq!(project.run("fmt .").code, 0);
}

#[test]
#[cfg(unix)]
fn a_stream_that_the_shell_hands_over_is_read() {
    let project = Project::new(&[]);
    let run = Run::of(
        &mut project.command(&format!("{CHECK} /dev/fd/0")),
        ASSEMBLY,
    );
    assert_eq!(run.errors("line"), [3]);
}

#[test]
fn a_project_file_that_is_no_file_is_a_mistake() {
    let project = Project::new(&[]);
    let mut client = Client::start(&project, Value::Null);
    for (path, cause) in obstacles(&project, "gcnls.toml") {
        let source = path.replace("gcnls.toml", "k.s");
        project.write(&source, "s_nop 0\n");
        let run = project.run(&format!("{CHECK} {source}"));
        assert_eq!(run.code, 2);
        assert_message(&run, cause);
        let found = client.open(&source, "s_nop 0\n");
        assert!(found[0]["message"].as_str().unwrap().contains(cause));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn limits_refuse_and_the_rest_works_under_a_memory_cap() {
    let project = Project::new(&[("k.s", ASSEMBLY)]);
    let huge = std::fs::File::create(project.path("huge.s")).unwrap();
    huge.set_len(8 << 30).unwrap();
    let past_limits = [
        (
            format!(".byte {}0", "0,".repeat(100_000)),
            "tokens on a line",
        ),
        (
            format!("s_nop {}", "(".repeat(100_000)),
            "levels of brackets",
        ),
        (format!("s_nop {}0", "-".repeat(100_000)), "operators"),
        (".include \"huge.s\"".to_owned(), "64 MiB"),
        (".incbin \"huge.s\"".to_owned(), "64 MiB"),
        (".fill 4000000000, 8, 0".to_owned(), "64 MiB"),
    ];
    for cap in [512, 1024] {
        let run = |arguments: &str| {
            let mut command = project.capped_command(cap, arguments);
            // As on a machine with many cores.
            Run::of(command.env("RAYON_NUM_THREADS", "256"), "")
        };
        assert_eq!(run(&format!("{CHECK} k.s")).errors("line"), [3]);
        for command in ["check", "asm", "disasm", "resources", "fmt"] {
            run(&format!("{command} huge.s")).assert_refused("the limit of");
        }
        for (text, limit) in &past_limits {
            project.write("past.s", text);
            assert_message(&run(&format!("{CHECK} past.s")), limit);
        }

        let mut client = Client::connect(&project, project.capped_command(cap, "--stdio"));
        client.initialize(
            json!({ "capabilities": {}, "initializationOptions": { "target": "gfx90a" } }),
        );
        assert_eq!(
            client.open("k.s", ASSEMBLY)[0]["code"],
            "register-alignment"
        );
        let search = |_| client.ask("workspace/symbol", json!({ "query": "n" }));
        for id in Vec::from_iter((0..100).map(search)) {
            assert_eq!(client.reply_to(id)["result"][0]["name"], "n");
        }
    }
}
