//! `ctxdex mcp --processkit`. `tools/parity.py` compares it with recordings of processkit's server.

use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::support::{Sandbox, assert_has, column};

const WARM_OAK: &str = "BACK-20260901_1000-WarmOak-daylight-saving-shift";

fn entity(kind: &str, id: &str, created: &str, spec: &str, body: &str) -> String {
    let envelope =
        format!("apiVersion: processkit.projectious.work/v2\nkind: {kind}\nmetadata:\n  id: {id}");
    format!("---\n{envelope}\n  created: {created}\nspec: {spec}\n---\n{body}")
}

/// Adds a note whose ID is `name`.
fn note(sandbox: &Sandbox, name: &str, spec: &str, body: &str) {
    sandbox.write(
        &format!("context/notes/{name}.md"),
        entity("Note", name, "2026-01-01", spec, body),
    );
}

fn start(sandbox: &Sandbox) -> Client {
    Client::start(sandbox, &["--processkit"])
}

/// The JSON in a reply's first block.
#[track_caller]
fn value(client: &mut Client, tool: &str, arguments: Value) -> Value {
    serde_json::from_str(&client.call(tool, arguments).unwrap()[0]).unwrap()
}

#[track_caller]
fn ids(client: &mut Client, tool: &str, arguments: Value) -> Vec<String> {
    column(&value(client, tool, arguments), "id")
}

#[test]
fn a_list_is_one_compact_array_of_upstreams_rows() {
    let sandbox = Sandbox::fixture("tidewatch");
    let mut client = Client::without_handshake(&sandbox, &["--processkit"]);
    let reply = client
        .call(
            "query_entities",
            json!({"kind": "WorkItem", "state": "done"}),
        )
        .unwrap();
    let tokens = &sandbox.json(&["get", WARM_OAK])["documents"][0]["tokens"];
    let row = json!({
        "id": WARM_OAK,
        "kind": "WorkItem",
        "title": "Forecast is an hour off after the clocks change",
        "state": "done",
        "created": "2026-09-01T10:00:00+00:00",
        "updated": null,
        "path": format!("context/workitems/{WARM_OAK}.md"),
        "storage_location": "live",
        "api_version": "processkit.projectious.work/v2",
        "v1_penalty_applied": false,
        "v1_successor_hint": null,
        "tokens": tokens,
    });
    assert_eq!(reply, [json!([row]).to_string()]);
}

#[test]
fn limits_are_clamped_and_a_cut_list_says_so() {
    let sandbox = Sandbox::with(&[]);
    for number in 0..510 {
        let log = entity(
            "LogEntry",
            &format!("LOG-{number}"),
            "2026-01-01",
            "{event_type: fired}",
            "kiln",
        );
        sandbox.write(&format!("context/logs/{number}.md"), log);
    }
    let mut client = start(&sandbox);
    for (tool, arguments, rows) in [
        ("query_entities", json!({"kind": "", "state": null}), 50),
        ("list_entities", json!({"limit": -5}), 1),
        ("query_entities", json!({"limit": "1000"}), 500),
        (
            "search_entities",
            json!({"text": "kiln", "limit": 1000}),
            100,
        ),
        ("search_entities", json!({"text": "", "limit": 3}), 3),
        ("query_events", json!({"limit": 1000}), 100),
        (
            "query_events",
            json!({"event_type": "fired", "limit": 1000}),
            200,
        ),
    ] {
        assert_eq!(
            ids(&mut client, tool, arguments.clone()).len(),
            rows,
            "{tool} {arguments}"
        );
        assert_has(
            &client.call(tool, arguments).unwrap()[1],
            &format!("{rows} of 510;"),
        );
    }
}

#[test]
fn skills_are_found_but_not_counted_as_entities() {
    let sandbox = Sandbox::fixture("tidewatch");
    let mut client = start(&sandbox);
    let listed = ids(
        &mut client,
        "query_entities",
        json!({"kind": "Skill", "category": "process"}),
    );
    assert_eq!(listed.len(), 2);
    for id in [
        listed[0].as_str(),
        "release-checklist",
        "SKILL-release-checklist",
    ] {
        assert_has(
            value(&mut client, "get_entity", json!({"id": id}))["body"]
                .as_str()
                .unwrap(),
            "## Overview",
        );
    }
    assert_has(
        &client.text("search_entities", json!({"text": "\"spring tide\""})),
        "SKILL-release-checklist",
    );
    assert!(!client.text("list_entities", json!({})).contains("SKILL-"));
    let counts = json!({"entities": 9, "events": 2, "errors": 0, "skills": 4});
    assert_eq!(value(&mut client, "stats", json!({})), counts);
}

#[test]
fn an_id_may_be_shortened_and_a_file_may_have_moved() {
    let sandbox = Sandbox::fixture("tidewatch");
    note(
        &sandbox,
        "NOTE-20260902_1000-ColdAsh-warmoak-index-follow-up",
        "{title: a}",
        "",
    );
    note(
        &sandbox,
        "NOTE-20260903_1000-ColdAsh-again",
        "{title: b}",
        "",
    );
    let mut client = start(&sandbox);
    for id in [
        WARM_OAK,
        "BACK-20260901_1000-WarmOak",
        "20260901_1000-WarmOak",
        "warmoak",
        "BACK-WarmOak",
        "daylight-saving",
    ] {
        assert_eq!(
            value(&mut client, "get_entity", json!({"id": id}))["id"],
            WARM_OAK,
            "{id}"
        );
    }
    let absolute = sandbox.path(&format!("context/workitems/{WARM_OAK}.md"));
    for path in [
        json!(absolute),
        json!(format!("context/workitems/done/{WARM_OAK}.md")),
    ] {
        assert_eq!(
            value(&mut client, "get_entity_by_path", json!({"path": path}))["id"],
            WARM_OAK
        );
    }
    for (tool, arguments, error) in [
        ("get_entity", json!({"id": "WarmOa"}), "entity not found"),
        ("get_entity", json!({"id": ""}), "entity not found"),
        (
            "get_entity",
            json!({"id": "ColdAsh"}),
            "-follow-up', 'NOTE-20260903_1000-ColdAsh-again']",
        ),
        (
            "get_entity_by_path",
            json!({"path": "context/INDEX.md"}),
            "no entity found",
        ),
        (
            "get_entity_by_path",
            json!({"path": "nowhere/INDEX.md"}),
            "no entity found",
        ),
        (
            "get_entity_by_path",
            json!({"path": format!("../{WARM_OAK}.md")}),
            "outside the project",
        ),
    ] {
        assert_has(
            value(&mut client, tool, arguments)["error"]
                .as_str()
                .unwrap(),
            error,
        );
    }
}

#[test]
fn a_spec_is_typed_as_python_would_and_a_long_body_comes_in_parts() {
    let sandbox = Sandbox::with(&[]);
    let body = "A line about the kiln.\n".repeat(2000);
    note(
        &sandbox,
        "N",
        "{at: 2026-04-22T08:00:00Z, quoted: '2026-04-22T08:00:00Z', hot: yes, cone: 6}",
        &body,
    );
    let mut client = start(&sandbox);
    let first = value(&mut client, "get_entity", json!({"id": "N"}));
    let spec = json!({"at": "2026-04-22 08:00:00+00:00", "quoted": "2026-04-22T08:00:00Z", "hot": true, "cone": 6});
    assert_eq!(first["spec"], spec);
    let start = first["body"].as_str().unwrap();
    assert_has(
        &client.call("get_entity", json!({"id": "N"})).unwrap()[1],
        &format!("offset={}", start.len()),
    );
    let rest = value(
        &mut client,
        "get_entity",
        json!({"id": "N", "offset": start.len()}),
    );
    assert_eq!([start, rest["body"].as_str().unwrap()].concat(), body);
}

#[test]
fn search_reads_fts5_syntax() {
    let sandbox = Sandbox::with(&[]);
    note(
        &sandbox,
        "A",
        "{title: Firing schedule, peak_heat: high}",
        "Let the kiln cool very slowly overnight.",
    );
    note(
        &sandbox,
        "B",
        "{title: Glaze, due: '2026-04-22T08:00:00Z'}",
        "Kiln wash: see firing.toml. Café",
    );
    note(
        &sandbox,
        "C",
        "{title: Second firing, state: kiln}",
        "Cool the glazes.",
    );
    let mut client = start(&sandbox);
    for (text, expected) in [
        ("kiln cool", "AC"),
        ("kiln AND wash", "B"),
        ("wash OR overnight", "AB"),
        ("kiln NOT cool", "B"),
        ("wash OR cool NOT slowly", "BC"),
        ("kiln NOT cool slowly", "BC"),
        ("(wash OR cool) AND second", "C"),
        ("wash or overnight", ""),
        ("glaze", "B"),
        ("glaz*", "BC"),
        ("\"kiln cool\"", "A"),
        ("\"kiln co\" *", "A"),
        ("kil* + cool", "A"),
        ("kiln_cool", "A"),
        ("cafe \"...\"", "B"),
        ("title:firing", "AC"),
        ("title:^firing", "A"),
        ("-title:firing AND body:firing", "B"),
        ("body:kiln", "AB"),
        ("body:^kiln", "B"),
        ("spec_json:kiln", "C"),
        ("{title body}:(glaze OR slowly)", "AB"),
        ("state:kiln", "C"),
        ("NEAR(overnight kiln, 3)", "A"),
        ("NEAR(overnight kiln, 2)", ""),
        ("NEAR(\"kiln cool\" overnight, 2)", "A"),
        ("NEAR(kiln cool)", "A"),
        // The names of keys, alone or with their values.
        ("heat", "A"),
        ("\"peak heat high\"", "A"),
        // What FTS5 rejects is looked for as it stands, and failing that word by word.
        ("firing.to", "B"),
        ("2026-04-22", "B"),
        ("\"kiln wash", "B"),
        ("what happens overnight?", "A"),
        ("zzqx?", ""),
        ("?", ""),
        (&"(".repeat(5000), ""),
    ] {
        let mut found = ids(&mut client, "search_entities", json!({"text": text}));
        found.sort();
        assert_eq!(found.concat(), expected, "{text:.40}");
    }
    assert_has(
        &client.error("search_entities", json!({"text": "k* ".repeat(33)})),
        "limit of 32 prefixes",
    );
}

#[test]
fn searches_rank_a_superseded_v1_entity_down() {
    let sandbox = Sandbox::with(&[]);
    note(
        &sandbox,
        "N",
        "{title: Other things}",
        "Some words, and at last the kiln.",
    );
    let old =
        entity("Process", "PROC-kiln", "2026-01-01", "{name: kiln}", "kiln").replace("/v2", "/v1");
    sandbox.write("context/processes/PROC-kiln.md", old);
    let mut client = start(&sandbox);
    let rows = value(&mut client, "search_entities", json!({"text": "kiln"}));
    assert_eq!(column(&rows, "id"), ["N", "PROC-kiln"]);
    assert_eq!(rows[1]["v1_successor_hint"], "Scope + Gate");
    for tool in ["semantic_search_entities", "hybrid_search_entities"] {
        assert_eq!(
            ids(
                &mut client,
                tool,
                json!({"text": "which things are kilns?"})
            ),
            ["N", "PROC-kiln"]
        );
        assert!(ids(&mut client, tool, json!({"text": "zzqxnothing"})).is_empty());
    }
}

#[test]
fn events_go_by_their_own_timestamps() {
    let sandbox = Sandbox::with(&[]);
    let long = "word ".repeat(200);
    for (id, created, spec) in [
        (
            "late",
            "2026-01-01",
            "{event_type: a.b, timestamp: '2026-03-01 09:00:00Z', actor: Kim}".into(),
        ),
        (
            "early",
            "2026-02-01",
            format!(
                "{{event_type: a.b, timestamp: '2026-03-01T10:00:00+02:00', actor: kim, summary: {long}}}"
            ),
        ),
    ] {
        sandbox.write(
            &format!("context/logs/{id}.md"),
            entity("LogEntry", id, created, &spec, ""),
        );
    }
    let mut client = start(&sandbox);
    let events = value(&mut client, "query_events", json!({"event_type": "a.b"}));
    assert_eq!(column(&events, "id"), ["late", "early"]);
    assert_eq!(events[1]["timestamp"], "2026-03-01T08:00:00+00:00");
    assert_eq!(events[1]["summary"], format!("{}...", &long[..497]));
    assert_eq!(
        ids(&mut client, "query_events", json!({"actor": "kim"})),
        ["early"]
    );
}

#[test]
fn files_that_upstream_loses_are_served_or_reported() {
    let twin = entity("Note", "NOTE-twin", "2026-01-01", "{title: twin}", "");
    let saved_on_windows =
        entity("Note", "NOTE-bom", "2026-01-01", "{title: t}", "").replace('\n', "\r\n");
    let sandbox = Sandbox::with(&[
        ("context/NOTE-twin.md", &twin),
        ("context/copy.md", &twin),
        ("context/bom.md", &format!("\u{feff}{saved_on_windows}")),
        (
            "context/flat.md",
            "---\nid: NOTE-flat\nstatus: captured\n---\n",
        ),
        (
            "context/nameless.md",
            "---\napiVersion: v2\nkind: Note\n---\n",
        ),
        (
            "context/yaml.md",
            &entity("Note", "NOTE-yaml", "2026-01-01", "\n  title: `x", ""),
        ),
    ]);
    let mut client = start(&sandbox);
    for id in ["NOTE-twin", "NOTE-bom", "NOTE-flat", "NOTE-yaml"] {
        assert_eq!(
            value(&mut client, "get_entity", json!({"id": id}))["id"],
            id
        );
    }
    let errors = column(&value(&mut client, "list_errors", json!({})), "path");
    assert_eq!(
        errors,
        ["context/copy.md", "context/nameless.md", "context/yaml.md"]
    );
}

#[test]
fn private_entities_need_the_flag() {
    let secret = entity(
        "LogEntry",
        "LOG-20260101_0900-DarkElm-pay",
        "2026-01-01",
        "{event_type: paid}",
        "salary",
    );
    let sandbox = Sandbox::with(&[("context/private/pay.md", &secret), ("context/a.md", "x")]);
    let (mut plain, mut trusted) = (
        start(&sandbox),
        Client::start(&sandbox, &["--processkit", "--private"]),
    );
    for (tool, arguments) in [
        ("query_entities", json!({})),
        ("query_events", json!({})),
        ("get_entity", json!({"id": "DarkElm"})),
        ("get_entity", json!({"id": "pay"})),
        (
            "get_entity_by_path",
            json!({"path": "context/private/pay.md"}),
        ),
        ("search_entities", json!({"text": "salary"})),
        ("search_entities", json!({"text": "event_type"})),
        ("hybrid_search_entities", json!({"text": "salary"})),
    ] {
        assert!(
            !plain.text(tool, arguments.clone()).contains("LOG-2026"),
            "{tool}"
        );
        assert_has(&trusted.text(tool, arguments), "LOG-2026");
    }
}

#[test]
fn edits_show_without_a_reindex_and_upstreams_database_is_left_alone() {
    let sandbox = Sandbox::with(&[("context/.cache/processkit/index.sqlite", "theirs")]);
    note(&sandbox, "N", "{title: amber}", "");
    let mut client = start(&sandbox);
    assert_eq!(
        ids(&mut client, "search_entities", json!({"text": "amber"})),
        ["N"]
    );
    note(&sandbox, "N", "{title: coral}", "");
    let files = sandbox.files();
    assert_eq!(
        ids(
            &mut client,
            "search_entities",
            json!({"text": "coral NOT amber"})
        ),
        ["N"]
    );
    assert!(ids(&mut client, "search_entities", json!({"text": "amber"})).is_empty());
    assert_eq!(
        value(&mut client, "reindex", json!({}))["project_root"],
        json!(sandbox.root())
    );
    assert_eq!(sandbox.files(), files);
}
