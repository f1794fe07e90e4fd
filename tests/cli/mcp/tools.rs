//! The default tools: their arguments and their replies.

use ctxdex::base::tokens::Tokenizer;
use serde_json::{Value, json};

use super::tidewatch;
use crate::mcp_client::Client;
use crate::support::{Sandbox, assert_has};

const CAP: usize = 8000;

/// The number after `offset=` in a reply that was cut.
fn next_offset(reply: &str) -> Option<usize> {
    let (_, rest) = reply.rsplit_once("offset=")?;
    rest.split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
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
            &[
                "list",
                "--where",
                "priority=critical",
                "--where",
                "type=bug",
                "--since",
                "2026-09-01",
            ],
        ),
        (
            "query_entities",
            json!({"links_to": "WarmOak"}),
            &["list", "--links-to", "WarmOak"],
        ),
        (
            "search_entities",
            json!({"text": "jitter", "limit": 10}),
            &["search", "jitter"],
        ),
        (
            "get_entity",
            json!({"id": "release-checklist", "level": 2}),
            &["get", "release-checklist", "--level", "2"],
        ),
        (
            "get_entity",
            json!({"id": "AGENTS.md", "lines": "1-3"}),
            &["get", "AGENTS.md", "--lines", "1-3"],
        ),
        (
            "load_context",
            json!({"task": "jitter", "tokens": 3000}),
            &["load", "jitter", "--tokens", "3000"],
        ),
    ];
    for (tool, arguments, command) in same {
        let reply = client.text(tool, arguments);
        assert_has(&reply, ".md");
        assert_eq!(reply, sandbox.text(command));
    }
}

#[test]
fn arguments_of_the_wrong_type_are_read_as_meant() {
    let (_sandbox, mut client) = tidewatch();
    let clean = client.text(
        "query_entities",
        json!({"kind": "WorkItem,Skill", "limit": 2, "archived": true}),
    );
    for sloppy in [
        json!({"kind": ["WorkItem", "Skill"], "limit": "2", "archived": "true", "state": null}),
        json!({"kind": "workitem, skill", "limit": 2.0, "archived": 1, "since": "", "offset": "", "x": null}),
    ] {
        assert_eq!(client.text("query_entities", sloppy), clean);
    }
    assert_has(
        &client.text("search_entities", json!({"text": 20260901})),
        "WarmOak",
    );
}

#[test]
fn a_blank_argument_counts_as_missing() {
    let (_sandbox, mut client) = tidewatch();
    assert_has(
        &client.error("search_entities", json!({"text": " "})),
        "`text` is missing",
    );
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
    assert_has(
        &client.error("get_entity", json!({"id": "glaze"})),
        "try search_entities for `glaze`",
    );
}

#[test]
fn long_lists_are_cut_and_can_be_paged_through() {
    let sandbox = Sandbox::with(&[]);
    for number in 0..120 {
        sandbox.write(
            &format!("context/note-{number}.md"),
            "The user asks for a longer page. ".repeat(150),
        );
    }
    let mut client = Client::start(&sandbox, &[]);
    let (mut seen, mut offset) = (Vec::new(), Some(0));
    while offset.is_some() {
        let reply = client.text(
            "search_entities",
            json!({"text": "user", "limit": 100, "offset": offset}),
        );
        assert!(reply.chars().count() < CAP, "{} characters", reply.len());
        seen.extend(
            reply
                .lines()
                .filter(|line| line.starts_with("context/"))
                .map(String::from),
        );
        offset = next_offset(&reply);
    }
    let all = client.text(
        "search_entities",
        json!({"text": "user", "limit": 0, "max_chars": 100_000}),
    );
    assert_eq!(seen.len(), 120);
    assert_eq!(
        seen,
        all.lines()
            .filter(|line| line.starts_with("context/"))
            .collect::<Vec<_>>()
    );
    assert_has(
        &client.text("query_entities", json!({"offset": 500})),
        "Only 120 match",
    );
}

#[test]
fn a_long_document_is_cut_and_can_be_read_to_its_end() {
    let lines: String = (0..1500)
        .map(|number| format!("Zeile {number} läuft.\n"))
        .collect();
    let sandbox = Sandbox::with(&[(
        "context/long.md",
        &format!("{lines}{}\n", "é".repeat(20_000)),
    )]);
    let mut client = Client::start(&sandbox, &[]);
    let (mut text, mut offset) = (String::new(), Some(0));
    while offset.is_some() {
        let reply = client.text("get_entity", json!({"id": "long", "offset": offset}));
        assert!(reply.chars().count() < CAP);
        text += reply.split("\n[Cut at ").next().unwrap();
        offset = next_offset(&reply);
    }
    assert_eq!(text, sandbox.text(&["get", "long"]));
    assert_eq!(
        client.text("get_entity", json!({"id": "long", "max_chars": 0})),
        text
    );
}

#[test]
fn load_keeps_to_the_cap_unless_tokens_are_named() {
    let sandbox = Sandbox::with(&[]);
    for number in 0..30 {
        let prose = format!("kiln internationalization {number} responsibilities understanding ")
            .repeat(25);
        sandbox.write(
            &format!("context/{number}.md"),
            format!("{prose}\n  ctxdex get this\n"),
        );
    }
    let long: String = (0..400)
        .map(|number| format!("Internationalization responsibilities {number}.\n\n"))
        .collect();
    sandbox.write("context/long.md", format!("  ctxdex get this\n\n{long}"));
    assert!(sandbox.text(&["load", "context/long.md"]).len() > CAP);
    for flags in [&[][..], &["--processkit"]] {
        let mut client = Client::start(&sandbox, flags);
        let reply = client.text("load_context", json!({"task": "context/long.md"}));
        assert!(
            (CAP / 2..CAP).contains(&reply.len()),
            "{} characters",
            reply.len()
        );
        assert_has(&reply, "\n  ctxdex get this\n");
        assert_has(&reply, ":\n  get_entity ");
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
        (
            "groom_candidates",
            json!({"now": "2029-01-01", "limit": 1}),
            "limit=0",
        ),
        (
            "groom_candidates",
            json!({"now": "2029-01-01", "rule": "old-log", "full": true}),
            "## old-log",
        ),
        (
            "load_context",
            json!({"task": "retry uploads", "tokens": 12}),
            "raise tokens",
        ),
    ] {
        let reply = client.text(tool, arguments);
        assert_has(&reply, part);
        let mut prose = reply.split('`').step_by(2);
        assert!(
            !prose.any(|text| text.contains(" --") || text.contains("(--")),
            "{reply}"
        );
    }
    assert_has(
        &client.error("context_budget", json!({"agent": "eliza"})),
        "use one of",
    );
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
    for part in [
        "- Tests pass, all of them\n- No new crate\n",
        "AGENTS.md",
        "WarmOak",
        "BoldHeron",
    ] {
        assert_has(&prompt, part);
    }
    for refused in [
        "../packet.json",
        sandbox.home().join("packet.json").to_str().unwrap(),
        "AGENTS.md",
    ] {
        arguments["output"] = refused.into();
        assert!(
            !client
                .error("build_packet", arguments.clone())
                .contains("--")
        );
    }
    assert_eq!(sandbox.files(), files);

    arguments["output"] = "run/code.packet.json".into();
    assert_has(
        &client.text("build_packet", arguments.clone()),
        "Wrote run/code.packet.json",
    );
    assert_eq!(
        sandbox
            .run(&["packet", "verify", "run/code.packet.json"])
            .code,
        0
    );
    arguments["tokens"] = 50.into();
    assert_has(&client.error("build_packet", arguments), "raise tokens");
}
