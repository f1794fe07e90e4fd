//! `ctxdex mcp`: the protocol, and the default tools.

use ctxdex::Tokenizer;
use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::support::{Sandbox, assert_has, column};

const CAP: usize = 8000;

fn tidewatch() -> (Sandbox, Client) {
    let sandbox = Sandbox::fixture("tidewatch");
    let client = Client::start(&sandbox, &[]);
    (sandbox, client)
}

/// The number after `offset=` in a reply that was cut.
fn next_offset(reply: &str) -> Option<usize> {
    let (_, rest) = reply.rsplit_once("offset=")?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[test]
fn speaks_each_revision_that_has_a_handshake() {
    let sandbox = Sandbox::fixture("tidewatch");
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::spawn(&mut sandbox.command(&["mcp"]));
        let hello = client.initialize(version);
        assert_eq!(hello["protocolVersion"], version);
        assert_eq!(hello["serverInfo"]["name"], "ctxdex");
        assert!(hello["instructions"].as_str().unwrap().len() <= 512, "Codex may show no more");
        assert_has(&client.text("get_entity", json!({"id": "WarmOak"})), "an hour off");
    }
}

#[test]
fn serves_a_client_without_a_handshake() {
    let sandbox = Sandbox::fixture("tidewatch");
    let mut client = Client::without_handshake(&sandbox, &[]);
    assert_has(&client.request("server/discover", json!({}))["result"].to_string(), "2026-07-28");
    assert!(column(&client.tools(), "name").contains(&"search_entities".into()));
    assert_has(&client.text("search_entities", json!({"text": "jitter"})), "BoldHeron");
    assert!(client.close().success());
}

#[test]
fn outlives_what_it_does_not_understand() {
    let sandbox = Sandbox::fixture("tidewatch");
    let mut client = Client::spawn(&mut sandbox.command(&["mcp"]));
    assert!(client.request("server/discover", json!({}))["error"].is_object());
    client.initialize("2025-06-18");
    client.send("not JSON");
    assert_eq!(client.request("no/such", json!({}))["error"]["code"], -32601);
    let unknown = client.request("tools/call", json!({"name": "find"}));
    assert_has(unknown["error"]["message"].as_str().unwrap(), "search_entities");
    assert_has(&client.text("query_entities", json!({})), "CalmOtter");
}

#[test]
fn tool_lists_are_flat_read_only_and_cheap() {
    let sandbox = Sandbox::with(&[]);
    for (flags, most) in [(&[][..], 900), (&["--processkit"], 1500)] {
        let tools = Client::start(&sandbox, flags).tools();
        let cost = Tokenizer::default().count(&json!({"tools": tools}).to_string());
        assert!(cost <= most, "the tool list of {flags:?} costs {cost} tokens");
        for tool in tools.as_array().unwrap() {
            assert_eq!(tool["annotations"]["readOnlyHint"], tool["name"] != "build_packet");
            for property in tool["inputSchema"]["properties"].as_object().unwrap().values() {
                assert!(["string", "integer", "boolean"].contains(&property["type"].as_str().unwrap()));
            }
        }
    }
}

#[test]
fn replies_are_those_of_the_cli() {
    let (sandbox, mut client) = tidewatch();
    let same: [(&str, Value, &[&str]); 7] = [
        (
            "query_entities",
            json!({"kind": "Skill", "category": "process"}),
            &["list", "--kind", "Skill", "--where", "category=process"],
        ),
        (
            "query_entities",
            json!({"where": "priority=critical, type=bug", "since": "2026-09-01"}),
            &["list", "--where", "priority=critical", "--where", "type=bug", "--since", "2026-09-01"],
        ),
        ("query_entities", json!({"links_to": "WarmOak"}), &["list", "--links-to", "WarmOak"]),
        ("search_entities", json!({"text": "jitter", "limit": 10}), &["search", "jitter"]),
        (
            "get_entity",
            json!({"id": "release-checklist", "level": 2}),
            &["get", "release-checklist", "--level", "2"],
        ),
        ("get_entity", json!({"id": "AGENTS.md", "lines": "1-3"}), &["get", "AGENTS.md", "--lines", "1-3"]),
        ("load_context", json!({"task": "jitter", "tokens": 3000}), &["load", "jitter", "--tokens", "3000"]),
    ];
    for (tool, arguments, command) in same {
        let reply = client.text(tool, arguments);
        assert_has(&reply, ".md");
        assert_eq!(reply, sandbox.text(command));
    }
}

#[test]
fn a_category_that_matches_nothing_lists_those_that_exist() {
    let (_sandbox, mut client) = tidewatch();
    let reply = client.text("query_entities", json!({"kind": "Skill", "category": "legal"}));
    assert_has(&reply, "In use: engineering (2), process (2).");
}

#[test]
fn arguments_of_the_wrong_type_are_read_as_meant() {
    let (_sandbox, mut client) = tidewatch();
    let clean =
        client.text("query_entities", json!({"kind": "WorkItem,Skill", "limit": 2, "archived": true}));
    for sloppy in [
        json!({"kind": ["WorkItem", "Skill"], "limit": "2", "archived": "true", "state": null}),
        json!({"kind": "workitem, skill", "limit": 2.0, "archived": 1, "since": "", "offset": "", "x": null}),
    ] {
        assert_eq!(client.text("query_entities", sloppy), clean);
    }
    assert_has(&client.text("search_entities", json!({"text": 20260901})), "WarmOak");
}

#[test]
fn a_bad_argument_is_told_how_to_be_right() {
    let (_sandbox, mut client) = tidewatch();
    for (tool, arguments, advice) in [
        ("search_entities", json!({"query": "x"}), "`query` is no argument of search_entities(text, kind?"),
        ("search_entities", json!({"text": " "}), "`text` is missing"),
        ("get_entity", json!({}), "`id` is missing; call get_entity(id, level?"),
        ("get_entity", json!({"id": "WarmOak", "level": 300}), "0, 1, 2 or 3"),
        ("get_entity", json!({"id": "WarmOak", "lines": "top"}), "such as 40-80"),
        ("get_entity", json!({"id": "release-checklist", "section": "Outro"}), "choose from"),
        ("query_entities", json!({"limit": "many"}), "`limit` must be a whole number"),
        ("query_entities", json!({"limit": -1}), "`limit` must be 0 or more"),
        ("query_entities", json!({"since": "last week"}), "YYYY-MM-DD"),
        ("query_entities", json!({"where": "high"}), "field=value"),
    ] {
        assert_has(&client.error(tool, arguments), advice);
    }
}

#[test]
fn advice_names_arguments_and_documents_keep_their_flags() {
    let quoted = "# Kiln (--archived)\n\nOr try `ctxdex search kiln` (--archived).\n";
    let sandbox = Sandbox::with(&[
        ("context/a.md", quoted),
        ("context/b.md", "kiln"),
        ("context/archive/c.md", "kiln"),
    ]);
    let mut client = Client::start(&sandbox, &[]);
    let reply = client.text("search_entities", json!({"text": "kiln", "limit": 1}));
    assert_has(&reply, "Kiln (--archived)");
    assert_has(&reply, "1 more; raise limit, or continue with offset=1.");
    assert_has(&reply, "in the archive (set archived)");
    assert_has(&client.text("get_entity", json!({"id": "a"})), quoted);
    assert_has(&client.error("get_entity", json!({"id": "glaze"})), "try search_entities for `glaze`");
}

#[test]
fn long_lists_are_cut_and_can_be_paged_through() {
    let sandbox = Sandbox::with(&[]);
    for number in 0..120 {
        sandbox.write(&format!("context/note-{number}.md"), "The user asks for a longer page. ".repeat(150));
    }
    let mut client = Client::start(&sandbox, &[]);
    let (mut seen, mut offset) = (Vec::new(), Some(0));
    while offset.is_some() {
        let reply = client.text("search_entities", json!({"text": "user", "limit": 100, "offset": offset}));
        assert!(reply.chars().count() < CAP, "{} characters", reply.len());
        seen.extend(reply.lines().filter(|line| line.starts_with("context/")).map(String::from));
        offset = next_offset(&reply);
    }
    let all = client.text("search_entities", json!({"text": "user", "limit": 0, "max_chars": 100_000}));
    assert_eq!(seen.len(), 120);
    assert_eq!(seen, all.lines().filter(|line| line.starts_with("context/")).collect::<Vec<_>>());
    assert_has(&client.text("query_entities", json!({"offset": 500})), "Only 120 match");
}

#[test]
fn a_long_document_is_cut_and_can_be_read_to_its_end() {
    let lines: String = (0..1500).map(|number| format!("Zeile {number} läuft.\n")).collect();
    let sandbox = Sandbox::with(&[("context/long.md", &format!("{lines}{}\n", "é".repeat(20_000)))]);
    let mut client = Client::start(&sandbox, &[]);
    let (mut text, mut offset) = (String::new(), Some(0));
    while offset.is_some() {
        let reply = client.text("get_entity", json!({"id": "long", "offset": offset}));
        assert!(reply.chars().count() < CAP);
        text += reply.split("\n[Cut at ").next().unwrap();
        offset = next_offset(&reply);
    }
    assert_eq!(text, sandbox.text(&["get", "long"]));
    assert_eq!(client.text("get_entity", json!({"id": "long", "max_chars": 0})), text);
}

#[test]
fn each_answer_sees_the_files_as_they_are() {
    let sandbox = Sandbox::with(&[("context/a.md", "amber"), ("context/b.md", "amber")]);
    let mut client = Client::start(&sandbox, &[]);
    assert_has(&client.text("search_entities", json!({"text": "amber"})), "b.md");
    sandbox.write("context/a.md", "coral");
    std::fs::remove_file(sandbox.path("context/b.md")).unwrap();
    assert_eq!(client.text("search_entities", json!({"text": "amber"})), "No documents match.\n");
    assert_has(&client.text("search_entities", json!({"text": "coral"})), "a.md");

    sandbox.write("ctxdex.toml", "[context.budget]\ntarget_tokens = \"lots\"\n");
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
    assert_has(&client.text("query_entities", json!({})), "warning: context/latin.md:1");
    assert_has(&client.error("get_entity", json!({"id": "cafe"})), "warning: context/latin.md:1");
}

#[test]
fn private_documents_need_the_flag() {
    let sandbox = Sandbox::with(&[
        ("context/private/pay.md", "salary"),
        ("context/marked.md", "---\nprivacy: user-private\n---\nsalary"),
    ]);
    let mut client = Client::start(&sandbox, &[]);
    assert_eq!(client.text("search_entities", json!({"text": "salary"})), "No documents match.\n");
    assert_eq!(client.text("query_entities", json!({})), "No documents match.\n");
    for id in ["context/private/pay.md", "marked"] {
        assert_has(&client.error("get_entity", json!({"id": id})), "no document");
        assert_has(&client.error("get_entity", json!({"id": id, "private": true})), "is no argument");
        assert_has(&Client::start(&sandbox, &["--private"]).text("get_entity", json!({"id": id})), "salary");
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
    for id in ["../home/diary.md", outside.to_str().unwrap(), "context/link.md"] {
        assert!(!client.error("get_entity", json!({"id": id})).contains("treasure"));
    }
    assert_has(&client.text("search_entities", json!({"text": "treasure"})), "No documents match.");
}

#[test]
fn finds_the_project_from_any_folder() {
    let (one, other) = (Sandbox::with(&[("one.md", "x")]), Sandbox::with(&[("other.md", "x")]));
    let listed = |arguments: &[&str]| {
        let mut command = one.command(arguments);
        Client::of(command.env("CLAUDE_PROJECT_DIR", other.root())).text("query_entities", json!({}))
    };
    assert_has(&listed(&["mcp"]), "other.md");
    assert_has(&listed(&["mcp", "-C", "."]), "one.md");
}

#[test]
fn ends_when_its_input_closes() {
    let (sandbox, client) = tidewatch();
    assert!(client.close().success());
    let unspoken = sandbox.run(&["mcp"]);
    assert_eq!((unspoken.code, unspoken.stdout.as_str(), unspoken.stderr.as_str()), (0, "", ""));
}

#[cfg(unix)]
#[test]
fn ends_when_its_parent_does() {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::process::Stdio;

    let sandbox = Sandbox::with(&[]);
    let mut shell = sandbox.program("sh");
    shell.args(["-c", "\"$0\" mcp; true", env!("CARGO_BIN_EXE_ctxdex")]);
    let mut parent = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (parent.stdin.take().unwrap(), BufReader::new(parent.stdout.take().unwrap()));
    writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": "ping"})).unwrap();
    assert!(output.read_line(&mut String::new()).unwrap() > 0);
    parent.kill().unwrap();
    parent.wait().unwrap();
    // The input is still open, so only the server's own exit ends this read.
    assert_eq!(output.read_to_end(&mut Vec::new()).unwrap(), 0);
}

#[test]
fn load_keeps_to_the_cap_unless_tokens_are_named() {
    let sandbox = Sandbox::with(&[]);
    for number in 0..30 {
        let prose = format!("kiln internationalization {number} responsibilities understanding ").repeat(25);
        sandbox.write(&format!("context/{number}.md"), format!("{prose}\n  ctxdex get this\n"));
    }
    assert!(sandbox.text(&["load", "kiln"]).len() > CAP);
    for flags in [&[][..], &["--processkit"]] {
        let mut client = Client::start(&sandbox, flags);
        let reply = client.text("load_context", json!({"task": "kiln"}));
        assert!((CAP / 2..CAP).contains(&reply.len()), "{} characters", reply.len());
        assert_has(&reply, "\n  ctxdex get this\n");
        assert_has(&reply, "Next best:\n  get_entity ");
        let larger = client.text("load_context", json!({"task": "kiln", "tokens": 3000}));
        assert!(larger.len() > CAP && Tokenizer::default().count(&larger) <= 3000);
    }
}

#[test]
fn reports_name_no_flag_outside_a_command() {
    let (_sandbox, mut client) = tidewatch();
    for (tool, arguments, part) in [
        ("context_budget", json!({}), "AGENTS.md"),
        ("context_budget", json!({"agent": "claude"}), "CLAUDE.md"),
        ("context_budget", json!({"agent": "all"}), "agent=NAME"),
        ("groom_candidates", json!({"now": "2029-01-01", "limit": 1}), "limit=0"),
        ("groom_candidates", json!({"now": "2029-01-01", "rule": "old-log", "full": true}), "## old-log"),
        ("load_context", json!({"task": "retry uploads", "tokens": 12}), "raise tokens"),
    ] {
        let reply = client.text(tool, arguments);
        assert_has(&reply, part);
        let mut prose = reply.split('`').step_by(2);
        assert!(!prose.any(|text| text.contains(" --") || text.contains("(--")), "{reply}");
    }
    assert_has(&client.error("context_budget", json!({"agent": "eliza"})), "use one of");
}

#[test]
fn builds_a_packet_and_writes_it_only_where_asked() {
    let (sandbox, mut client) = tidewatch();
    let files = sandbox.files();
    let mut arguments = json!({
        "role": "implementer",
        "objective": "Add jitter to the retries",
        "include": ["AGENTS.md", "WarmOak"],
        "criteria": ["Tests pass, all of them", "No new crate"],
    });
    let prompt = client.text("build_packet", arguments.clone());
    for part in ["- Tests pass, all of them\n- No new crate\n", "AGENTS.md", "WarmOak", "BoldHeron"] {
        assert_has(&prompt, part);
    }
    for refused in ["../packet.json", sandbox.home().join("packet.json").to_str().unwrap(), "AGENTS.md"] {
        arguments["output"] = refused.into();
        assert!(!client.error("build_packet", arguments.clone()).contains("--"));
    }
    assert_eq!(sandbox.files(), files);

    arguments["output"] = "run/code.packet.json".into();
    assert_has(&client.text("build_packet", arguments.clone()), "Wrote run/code.packet.json");
    assert_eq!(sandbox.run(&["packet", "verify", "run/code.packet.json"]).code, 0);
    arguments["tokens"] = 50.into();
    assert_has(&client.error("build_packet", arguments), "raise tokens");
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
    assert_has(&staying.text("search_entities", json!({"text": "kiln"})), "new.md");
}

#[test]
fn servers_and_commands_that_start_at_once_agree() {
    let sandbox = Sandbox::fixture("tidewatch");
    let over_mcp = || Client::start(&sandbox, &[]).text("search_entities", json!({"text": "jitter"}));
    let by_command = || sandbox.text(&["search", "jitter"]);
    let answers = std::thread::scope(|scope| {
        let pairs = [(); 4].map(|()| [scope.spawn(over_mcp), scope.spawn(by_command)]);
        Vec::from_iter(pairs.into_iter().flatten().map(|thread| thread.join().unwrap()))
    });
    assert_has(&answers[0], "BoldHeron");
    assert_eq!(answers, vec![answers[0].clone(); 8]);
}
