//! `ctxdex mcp`: the protocol, the process, and what may be served.

mod tools;

use ctxdex::base::tokens::Tokenizer;
use serde_json::json;

use crate::mcp_client::Client;
use crate::support::{Sandbox, assert_has, column};

fn tidewatch() -> (Sandbox, Client) {
    let sandbox = Sandbox::fixture("tidewatch");
    let client = Client::start(&sandbox, &[]);
    (sandbox, client)
}

#[test]
fn speaks_each_revision_that_has_a_handshake() {
    let sandbox = Sandbox::fixture("tidewatch");
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::spawn(&mut sandbox.command(&["mcp"]));
        let hello = client.initialize(version);
        assert_eq!(hello["protocolVersion"], version);
        assert_eq!(hello["serverInfo"]["name"], "ctxdex");
        assert!(
            hello["instructions"].as_str().unwrap().len() <= 512,
            "Codex may show no more"
        );
        assert_has(
            &client.text("get_entity", json!({"id": "WarmOak"})),
            "an hour off",
        );
    }
}

#[test]
fn serves_a_client_without_a_handshake() {
    let sandbox = Sandbox::fixture("tidewatch");
    let mut client = Client::without_handshake(&sandbox, &[]);
    assert_has(
        &client.request("server/discover", json!({}))["result"].to_string(),
        "2026-07-28",
    );
    assert!(column(&client.tools(), "name").contains(&"search_entities".into()));
    assert_has(
        &client.text("search_entities", json!({"text": "jitter"})),
        "BoldHeron",
    );
    assert!(client.close().success());
}

#[test]
fn outlives_what_it_does_not_understand() {
    let sandbox = Sandbox::fixture("tidewatch");
    let mut client = Client::spawn(&mut sandbox.command(&["mcp"]));
    assert!(client.request("server/discover", json!({}))["error"].is_object());
    client.initialize("2025-06-18");
    client.send("not JSON");
    assert_eq!(
        client.request("no/such", json!({}))["error"]["code"],
        -32601
    );
    let unknown = client.request("tools/call", json!({"name": "find"}));
    assert_has(
        unknown["error"]["message"].as_str().unwrap(),
        "search_entities",
    );
    assert_has(&client.text("query_entities", json!({})), "CalmOtter");
}

#[test]
fn tool_lists_are_flat_read_only_and_cheap() {
    let sandbox = Sandbox::with(&[]);
    for (flags, most) in [(&[][..], 900), (&["--processkit"], 1500)] {
        let tools = Client::start(&sandbox, flags).tools();
        let cost = Tokenizer::default().count(&json!({"tools": tools}).to_string());
        assert!(
            cost <= most,
            "the tool list of {flags:?} costs {cost} tokens"
        );
        for tool in tools.as_array().unwrap() {
            let writes = tool["name"] == "build_packet" || tool["name"] == "accept_work";
            assert_eq!(tool["annotations"]["readOnlyHint"], !writes);
            for property in tool["inputSchema"]["properties"]
                .as_object()
                .unwrap()
                .values()
            {
                assert!(
                    ["string", "integer", "boolean"].contains(&property["type"].as_str().unwrap())
                );
            }
        }
    }
}

#[test]
fn each_answer_sees_the_files_as_they_are() {
    let sandbox = Sandbox::with(&[("context/a.md", "amber"), ("context/b.md", "amber")]);
    let mut client = Client::start(&sandbox, &[]);
    assert_has(
        &client.text("search_entities", json!({"text": "amber"})),
        "b.md",
    );
    sandbox.write("context/a.md", "coral");
    std::fs::remove_file(sandbox.path("context/b.md")).unwrap();
    assert_eq!(
        client.text("search_entities", json!({"text": "amber"})),
        "No documents match.\n"
    );
    assert_has(
        &client.text("search_entities", json!({"text": "coral"})),
        "a.md",
    );

    sandbox.write(
        "ctxdex.toml",
        "[context.budget]\ntarget_tokens = \"lots\"\n",
    );
    assert_has(&client.error("context_budget", json!({})), "ctxdex.toml:2");
    sandbox.write("ctxdex.toml", "[context.budget]\ntarget_tokens = 123\n");
    assert_has(&client.text("context_budget", json!({})), "target of 123");
}

#[test]
fn unreadable_files_are_named_always_and_flawed_ones_once() {
    let sandbox = Sandbox::with(&[("context/flawed.md", "---\ntitle: Plan: two\n---\nkiln\n")]);
    sandbox.write("context/latin.md", b"caf\xe9 kiln");
    let mut client = Client::start(&sandbox, &[]);
    let first = client.text("search_entities", json!({"text": "kiln"}));
    assert_has(&first, "warning: context/flawed.md:2");
    assert_has(&first, "warning: context/latin.md:1");
    assert_has(
        &client.text("query_entities", json!({})),
        "warning: context/latin.md:1",
    );
    assert_has(
        &client.error("get_entity", json!({"id": "cafe"})),
        "warning: context/latin.md:1",
    );
}

#[test]
fn private_documents_need_the_flag() {
    let sandbox = Sandbox::with(&[
        ("context/private/pay.md", "salary"),
        (
            "context/marked.md",
            "---\nprivacy: user-private\n---\nsalary",
        ),
    ]);
    let mut client = Client::start(&sandbox, &[]);
    assert_eq!(
        client.text("search_entities", json!({"text": "salary"})),
        "No documents match.\n"
    );
    assert_eq!(
        client.text("query_entities", json!({})),
        "No documents match.\n"
    );
    for id in ["context/private/pay.md", "marked"] {
        assert_has(
            &client.error("get_entity", json!({"id": id})),
            "no document",
        );
        assert_has(
            &client.error("get_entity", json!({"id": id, "private": true})),
            "is no argument",
        );
        assert_has(
            &Client::start(&sandbox, &["--private"]).text("get_entity", json!({"id": id})),
            "salary",
        );
    }
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_project_is_served() {
    let sandbox = Sandbox::with(&[("context/a.md", "kiln")]);
    let outside = sandbox.home().join("diary.md");
    std::fs::write(&outside, "treasure").unwrap();
    std::os::unix::fs::symlink(&outside, sandbox.path("context/link.md")).unwrap();
    let mut client = Client::start(&sandbox, &["--private"]);
    for id in [
        "../home/diary.md",
        outside.to_str().unwrap(),
        "context/link.md",
    ] {
        assert!(
            !client
                .error("get_entity", json!({"id": id}))
                .contains("treasure")
        );
    }
    assert_has(
        &client.text("search_entities", json!({"text": "treasure"})),
        "No documents match.",
    );
}

#[test]
fn finds_the_project_from_any_folder() {
    let (one, other) = (
        Sandbox::with(&[("one.md", "x")]),
        Sandbox::with(&[("other.md", "x")]),
    );
    let listed = |arguments: &[&str]| {
        let mut command = one.command(arguments);
        Client::of(command.env("CLAUDE_PROJECT_DIR", other.root()))
            .text("query_entities", json!({}))
    };
    assert_has(&listed(&["mcp"]), "other.md");
    assert_has(&listed(&["mcp", "-C", "."]), "one.md");
}

#[test]
fn ends_when_its_input_closes() {
    let (sandbox, client) = tidewatch();
    assert!(client.close().success());
    let unspoken = sandbox.run(&["mcp"]);
    assert_eq!(
        (
            unspoken.code,
            unspoken.stdout.as_str(),
            unspoken.stderr.as_str()
        ),
        (0, "", "")
    );
}

#[cfg(unix)]
#[test]
fn ends_when_its_parent_does() {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::process::Stdio;

    let sandbox = Sandbox::with(&[]);
    let mut shell = sandbox.program("sh");
    shell.args(["-c", "\"$0\" mcp; true", env!("CARGO_BIN_EXE_ctxdex")]);
    let mut parent = shell
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) = (
        parent.stdin.take().unwrap(),
        BufReader::new(parent.stdout.take().unwrap()),
    );
    writeln!(
        input,
        "{}",
        json!({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    )
    .unwrap();
    assert!(output.read_line(&mut String::new()).unwrap() > 0);
    parent.kill().unwrap();
    parent.wait().unwrap();
    // The input is still open, so only the server's own exit ends this read.
    assert_eq!(output.read_to_end(&mut Vec::new()).unwrap(), 0);
}

#[test]
fn lists_its_tools_and_ends_while_the_index_is_not_built() {
    let sandbox = Sandbox::fixture("tidewatch");
    sandbox.text(&["list"]);
    sandbox.write("context/new.md", "kiln");
    let writers = std::fs::File::open(sandbox.path(".ctxdex/lock")).unwrap();
    writers.lock().unwrap();
    let (mut leaving, mut staying) = (Client::start(&sandbox, &[]), Client::start(&sandbox, &[]));
    assert_eq!(leaving.tools(), staying.tools());
    assert!(leaving.close().success());
    drop(writers);
    assert_has(
        &staying.text("search_entities", json!({"text": "kiln"})),
        "new.md",
    );
}

#[test]
fn servers_and_commands_that_start_at_once_agree() {
    let sandbox = Sandbox::fixture("tidewatch");
    let over_mcp =
        || Client::start(&sandbox, &[]).text("search_entities", json!({"text": "jitter"}));
    let by_command = || sandbox.text(&["search", "jitter"]);
    let answers = std::thread::scope(|scope| {
        let pairs = [(); 4].map(|()| [scope.spawn(over_mcp), scope.spawn(by_command)]);
        Vec::from_iter(
            pairs
                .into_iter()
                .flatten()
                .map(|thread| thread.join().unwrap()),
        )
    });
    assert_has(&answers[0], "BoldHeron");
    assert_eq!(answers, vec![answers[0].clone(); 8]);
}
