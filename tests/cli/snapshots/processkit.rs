//! The tools of `ctxdex mcp --processkit`.

use serde_json::json;

use super::projects::{damaged, tidewatch};
use super::transcript::Transcript;
use crate::mcp_client::Client;

#[test]
fn declarations() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.filter(r#""version":"[^"]+""#, r#""version":"[VERSION]""#);
    let mut client = Client::spawn(&mut project.command(&["mcp", "--processkit"]));
    transcript.json("initialize", &client.initialize("2025-06-18"));
    transcript.json("tools/list", &client.tools());
    transcript.assert_matches("processkit-declarations");
}

#[test]
fn lists() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &["--processkit"]);
    transcript.call(&mut client, "stats", json!({}));
    transcript.call(&mut client, "reindex", json!({}));
    transcript.call(
        &mut client,
        "query_entities",
        json!({"kind": "WorkItem", "state": "done"}),
    );
    transcript.call(
        &mut client,
        "query_entities",
        json!({"kind": "Skill", "category": "process", "limit": 1}),
    );
    transcript.call(&mut client, "list_entities", json!({"limit": 1}));
    transcript.call(&mut client, "query_events", json!({"limit": 1}));
    transcript.call(&mut client, "query_entities", json!({"kind": "workitem"}));
    transcript.call(
        &mut client,
        "query_entities",
        json!({"kind": "Skill", "category": "legal"}),
    );
    transcript.call(
        &mut client,
        "query_entities",
        json!({"state": "gone", "status": "x"}),
    );
    transcript.call(
        &mut client,
        "query_events",
        json!({"event_type": "workitem.*"}),
    );
    transcript.assert_matches("processkit-lists");
}

#[test]
fn entities() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &["--processkit"]);
    transcript.call(&mut client, "get_entity", json!({"id": "CalmOtter"}));
    transcript.call(
        &mut client,
        "get_entity_by_path",
        json!({"path": "context/skills/process/incident-review/SKILL.md"}),
    );
    transcript.call(&mut client, "get_entity", json!({"id": "zzqx"}));
    transcript.call(&mut client, "get_entity", json!({"id": "BACK"}));
    transcript.call(&mut client, "get_entity", json!({}));
    transcript.call(
        &mut client,
        "get_entity_by_path",
        json!({"path": "context/INDEX.md"}),
    );
    transcript.call(
        &mut client,
        "get_entity_by_path",
        json!({"path": "../outside.md"}),
    );
    transcript.assert_matches("processkit-entities");
}

#[test]
fn searches() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &["--processkit"]);
    transcript.call(
        &mut client,
        "search_entities",
        json!({"text": "jitter NOT breakwater"}),
    );
    transcript.call(
        &mut client,
        "search_entities",
        json!({"text": "what about jitter?", "limit": 1}),
    );
    transcript.call(&mut client, "search_entities", json!({"text": "zzqx"}));
    transcript.call(
        &mut client,
        "hybrid_search_entities",
        json!({"text": "why do we retry uploads", "limit": 1}),
    );
    transcript.call(
        &mut client,
        "semantic_search_entities",
        json!({"text": "why do we retry uploads", "limit": 1}),
    );
    transcript.call(&mut client, "semantic_status", json!({}));
    transcript.call(
        &mut client,
        "load_context",
        json!({"task": "jitter", "tokens": 150}),
    );
    transcript.assert_matches("processkit-searches");
}

#[test]
fn errors() {
    let project = damaged();
    project.write(
        "context/nameless.md",
        "---\napiVersion: v2\nkind: Note\n---\n",
    );
    let mut transcript = Transcript::of(&project);
    let mut client = Client::start(&project, &["--processkit"]);
    transcript.call(&mut client, "list_errors", json!({"limit": 20}));
    transcript.call(&mut client, "stats", json!({}));
    transcript.assert_matches("processkit-errors");
}
