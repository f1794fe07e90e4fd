//! The default tools of `ctxdex mcp`.

use serde_json::json;

use super::projects::{damaged, over_budget, pottery, tidewatch};
use super::transcript::Transcript;
use crate::mcp_client::Client;

#[test]
fn declarations() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.filter(r#""version":"[^"]+""#, r#""version":"[VERSION]""#);
    let mut client = Client::spawn(&mut project.command(&["mcp"]));
    transcript.json("initialize", &client.initialize("2025-06-18"));
    transcript.json("tools/list", &client.tools());
    transcript.assert_matches("mcp-declarations");
}

/// `budget` counts the server's tool lists from this file, which is recorded like a transcript.
#[test]
fn the_tool_lists_in_the_config_are_the_servers() {
    let project = pottery();
    let list = |arguments: &[&str]| {
        let mut client = Client::spawn(&mut project.command(arguments));
        let welcome = client.initialize("2025-06-18");
        json!({"instructions": welcome["instructions"], "tools": client.tools()})
    };
    let served = json!({"native": list(&["mcp"]), "processkit": list(&["mcp", "--processkit"])});
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/config/tool-lists.json");
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        std::fs::write(file, format!("{served:#}\n")).unwrap();
    }
    let recorded: serde_json::Value =
        serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert!(
        recorded == served,
        "run this test with INSTA_UPDATE=always, and then the others"
    );
}

#[test]
fn query_and_search() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &[]);
    transcript.call(
        &mut client,
        "query_entities",
        json!({"kind": "WorkItem", "limit": 2}),
    );
    transcript.call(
        &mut client,
        "query_entities",
        json!({"kind": "WorkItem", "offset": 2}),
    );
    transcript.call(&mut client, "query_entities", json!({"max_chars": 500}));
    transcript.call(&mut client, "query_entities", json!({"offset": 500}));
    transcript.call(
        &mut client,
        "query_entities",
        json!({"kind": "Skill", "category": "legal"}),
    );
    transcript.call(
        &mut client,
        "query_entities",
        json!({"where": "priority=critical, type=bug", "since": "2026-09-01"}),
    );
    transcript.call(
        &mut client,
        "query_entities",
        json!({"links_to": "WarmOak"}),
    );
    transcript.call(
        &mut client,
        "search_entities",
        json!({"text": "jitter", "limit": 1}),
    );
    transcript.call(
        &mut client,
        "search_entities",
        json!({"text": "jiter", "limit": 1}),
    );
    transcript.call(
        &mut client,
        "search_entities",
        json!({"text": "jitter", "kind": "Skill"}),
    );
    transcript.call(&mut client, "search_entities", json!({"text": "zzqx"}));
    transcript.assert_matches("mcp-query_and_search");
}

#[test]
fn get() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &[]);
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "database-migrations", "level": 2}),
    );
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "PlainWren", "level": 1}),
    );
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "AGENTS.md", "section": "Testing"}),
    );
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "AGENTS.md", "lines": "1-3"}),
    );
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "CalmOtter", "max_chars": 400}),
    );
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "CalmOtter", "offset": 600}),
    );
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "CalmOtter", "offset": 9000}),
    );
    transcript.call(&mut client, "get_entity", json!({"id": "zzqx"}));
    transcript.call(&mut client, "get_entity", json!({"id": "BACK"}));
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "release-checklist", "section": "Outro"}),
    );
    transcript.assert_matches("mcp-get");
}

#[test]
fn load() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &[]);
    transcript.call(
        &mut client,
        "load_context",
        json!({"task": "add jitter to the upload retries", "tokens": 250}),
    );
    transcript.call(
        &mut client,
        "load_context",
        json!({"for_path": "src/ingest/retry.rs", "skip": "BoldHeron"}),
    );
    transcript.call(
        &mut client,
        "load_context",
        json!({"task": "retry uploads", "tokens": 12}),
    );
    transcript.call(
        &mut client,
        "load_context",
        json!({"task": "retry uploads", "tokens": 1}),
    );
    transcript.call(&mut client, "load_context", json!({"task": "zzqx"}));
    transcript.call(&mut client, "load_context", json!({}));
    transcript.assert_matches("mcp-load");
}

#[test]
fn budget() {
    let project = over_budget("");
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &[]);
    transcript.call(&mut client, "context_budget", json!({}));
    transcript.call(&mut client, "context_budget", json!({"agent": "claude"}));
    transcript.call(&mut client, "context_budget", json!({"agent": "all"}));
    transcript.call(&mut client, "context_budget", json!({"agent": "eliza"}));
    transcript.assert_matches("mcp-budget");
}

#[test]
fn groom() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &[]);
    transcript.call(
        &mut client,
        "groom_candidates",
        json!({"now": "2027-06-01", "limit": 1}),
    );
    transcript.call(
        &mut client,
        "groom_candidates",
        json!({"now": "2027-06-01", "rule": "old-log", "full": true}),
    );
    transcript.call(&mut client, "groom_candidates", json!({"rule": "finishd"}));
    transcript.assert_matches("mcp-groom");
}

#[test]
fn packet() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &[]);
    transcript.call(
        &mut client,
        "build_packet",
        json!({"role": "reviewer", "objective": "Review the cooling"}),
    );
    transcript.call(&mut client, "build_packet", json!({"role": "coder", "objective": "Lift with tongs", "include": "glazes", "allow": "src", "criteria": "No burns\nNo cracks", "output": "run/code.packet.json"}));
    transcript.call(
        &mut client,
        "build_packet",
        json!({"role": "coder", "objective": "Fire", "include": "firing", "tokens": 20}),
    );
    transcript.call(
        &mut client,
        "build_packet",
        json!({"role": "coder", "objective": "Fire", "output": "AGENTS.md"}),
    );
    transcript.call(
        &mut client,
        "build_packet",
        json!({"role": "coder", "objective": "Fire", "output": "../packet.json"}),
    );
    transcript.assert_matches("mcp-packet");
}

#[test]
fn archived_and_private() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &[]);
    transcript.call(&mut client, "query_entities", json!({}));
    transcript.call(&mut client, "search_entities", json!({"text": "tongs"}));
    transcript.call(
        &mut client,
        "search_entities",
        json!({"text": "tongs", "archived": true}),
    );
    transcript.call(&mut client, "load_context", json!({"task": "tongs"}));
    transcript.call(&mut client, "search_entities", json!({"text": "cost"}));
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "context/private/prices.md"}),
    );
    transcript.note("The server is started again with --private.");
    let mut client = Client::start(&project, &["--private"]);
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "context/private/prices.md"}),
    );
    transcript.assert_matches("mcp-archived_and_private");
}

#[test]
fn bad_arguments() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &[]);
    transcript.call(&mut client, "search_entities", json!({"query": "kiln"}));
    transcript.call(&mut client, "get_entity", json!({}));
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "firing", "level": 300}),
    );
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "firing", "lines": "top"}),
    );
    transcript.call(
        &mut client,
        "get_entity",
        json!({"id": "firing", "lines": "1-2", "section": "Bisque"}),
    );
    transcript.call(&mut client, "query_entities", json!({"limit": "many"}));
    transcript.call(&mut client, "query_entities", json!({"limit": -1}));
    transcript.call(&mut client, "query_entities", json!({"since": "last week"}));
    transcript.call(&mut client, "query_entities", json!({"where": "high"}));
    transcript.call(&mut client, "search_entity", json!({"text": "kiln"}));
    transcript.assert_matches("mcp-bad_arguments");
}

#[test]
fn warnings() {
    let project = damaged();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &[]);
    transcript.call(&mut client, "search_entities", json!({"text": "kiln"}));
    transcript.call(&mut client, "get_entity", json!({"id": "zzqx"}));
    transcript.note("The config gets a typo.");
    project.write("ctxdex.toml", "[context.budget]\ntarget_token = 5\n");
    transcript.call(&mut client, "search_entities", json!({"text": "kiln"}));
    transcript.assert_matches("mcp-warnings");
}
