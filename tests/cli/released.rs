//! What a release has stored opens whole. `fixtures/released-v1` holds format version 1.

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::{Sandbox, assert_has, column};

const BEGIN: &str = "<!-- ctxdex:begin -->";
const END: &str = "<!-- ctxdex:end -->";
const LEDGER: &str = "context/attic/ctxdex-ledger.jsonl";
const WORK_ITEM: &str = "workitems/BACK-20260901_1000-WarmOak-daylight-saving-shift.md";

fn before() -> Sandbox {
    Sandbox::fixture("released-v1/before")
}

fn after() -> Sandbox {
    Sandbox::fixture("released-v1/after")
}

/// The text of each file whose path is `wanted`.
fn texts(project: &Sandbox, wanted: impl Fn(&str) -> bool) -> BTreeMap<String, String> {
    let files = project.files().into_iter().filter(|(path, _)| wanted(path));
    files
        .map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()))
        .collect()
}

/// The files that grooming moves or relinks. Pages are written afresh, since their wording may change.
fn groomed_files(project: &Sandbox) -> BTreeMap<String, String> {
    project.text(&["index"]);
    texts(project, is_groomed)
}

fn is_groomed(path: &str) -> bool {
    path.starts_with("context/") || path == "PAST.md"
}

/// The instruction files and the hosts' settings.
fn host_files(project: &Sandbox) -> BTreeMap<String, String> {
    texts(project, |path| {
        !is_groomed(path) && !path.starts_with("run/")
    })
}

#[test]
fn the_config_is_accepted_and_applied() {
    let project = after();
    let run = project.run(&["budget"]);
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));

    let budget = project.json(&["budget"]);
    assert_eq!(
        [&budget["target_tokens"], &budget["max_tokens"]],
        [1500, 3000]
    );
    assert_eq!(budget["tokenizer"], "cl100k_base");

    project.write("context/walrus.draft.md", "# Walrus\n");
    assert!(project.search("walrus").is_empty());

    let output = "migrate.packet.json";
    project.text(&[
        "packet",
        "build",
        "--role",
        "migrator",
        "--objective",
        "Add a column",
        "-o",
        output,
    ]);
    let packet: serde_json::Value = serde_json::from_str(&project.read(output)).unwrap();
    assert_eq!(packet["allowed_paths"], json!(["migrations"]));
}

#[test]
fn pages_are_recognised_and_updated_in_place() {
    let project = after();
    assert!(
        project.search("Fetch").is_empty(),
        "generated text is not indexed"
    );

    project.write("context/notes/walrus.md", "# Walrus\n");
    project.text(&["index"]);
    for (path, page) in texts(&project, |path| path.ends_with("INDEX.md")) {
        assert_eq!(
            [page.matches(BEGIN).count(), page.matches(END).count()],
            [1, 1],
            "{path}"
        );
    }
    let (old, new) = (
        after().read("context/notes/INDEX.md"),
        project.read("context/notes/INDEX.md"),
    );
    assert_has(&new, "walrus.md");
    assert_eq!(new.split(BEGIN).next(), old.split(BEGIN).next());
    assert_eq!(new.split(END).last(), old.split(END).last());
}

#[test]
fn what_init_installed_is_removed_to_the_byte() {
    let project = after();
    assert_ne!(host_files(&project), host_files(&before()));
    let report = project.text(&["init", "--remove"]);
    assert!(!report.contains("not as init wrote it"), "{report}");
    assert_eq!(host_files(&project), host_files(&before()));
}

#[test]
fn what_init_installed_is_upgraded_without_a_second_copy() {
    let (upgraded, fresh) = (after(), before());
    let mentions = |project: &Sandbox| -> Vec<(String, usize)> {
        project.text(&["init", "--agent", "all"]);
        host_files(project)
            .into_iter()
            .map(|(path, text)| (path, text.matches("ctxdex").count()))
            .collect()
    };
    assert_eq!(mentions(&upgraded), mentions(&fresh));

    upgraded.text(&["init", "--remove"]);
    assert_eq!(host_files(&upgraded), host_files(&before()));
}

#[test]
fn the_installed_hooks_still_answer() {
    let project = after();
    let installed: String = host_files(&project).into_values().collect();
    for host in ["claude", "codex", "copilot", "cursor", "gemini"] {
        assert_has(&installed, &format!("ctxdex start --hook {host}"));
        assert_has(
            &project.json(&["start", "--hook", host]).to_string(),
            "It still lacks jitter",
        );
    }
}

#[test]
fn archived_documents_are_hidden_but_can_be_had() {
    let project = after();
    let archived = format!("context/attic/{WORK_ITEM}");
    assert!(!column(&project.json(&["list"])["items"], "path").contains(&archived));
    assert!(column(&project.json(&["list", "--archived"])["items"], "path").contains(&archived));
    assert_eq!(
        project.json(&["get", "WarmOak"])["documents"][0]["text"],
        project.read(&archived)
    );
}

#[test]
fn the_archive_is_restored_to_the_byte() {
    let project = after();
    project.text(&["groom", "restore", "--all"]);
    assert_eq!(groomed_files(&project), groomed_files(&before()));
}

#[test]
fn a_move_that_was_interrupted_is_finished() {
    // The state just after the copy: the ledger marks the move, and the old file is still there.
    let project = after();
    let source = format!("context/{WORK_ITEM}");
    let finished = format!(r#""to":"context/attic/{WORK_ITEM}""#);
    let ledger = project.read(LEDGER);
    assert_has(&ledger, &finished);
    project.write(
        LEDGER,
        ledger.replace(&finished, &format!(r#"{finished},"pending":"archive""#)),
    );
    project.write(&source, before().read(&source));

    project.text(&["groom", "restore", "--all"]);
    assert_eq!(groomed_files(&project), groomed_files(&before()));
}

#[test]
fn packets_are_verified_by_their_hashes_and_shown_whole() {
    let project = after();
    for packet in ["run/code.packet.json", "run/review.packet.json"] {
        project.text(&["packet", "verify", packet]);
    }
    let prompt = project.text(&["packet", "show", "run/code.packet.json", "--inline"]);
    for part in [
        "Gauges reconnect at different times",
        "Add no dependency",
        "src/alerts",
        "Run `make test`",
    ] {
        assert_has(&prompt, part);
    }
    assert!(
        !prompt.contains("chart datum"),
        "only one section of AGENTS.md is in the packet:\n{prompt}"
    );

    project.write("run/code.md", "# Another change\n");
    assert_eq!(
        project
            .run(&["packet", "verify", "run/review.packet.json"])
            .code,
        1
    );
}

#[test]
fn results_are_accepted_against_their_orders_and_the_roster() {
    let project = after();
    let accept = |name: &str| {
        let (result, order) = (
            format!("run/{name}.result.json"),
            format!("run/{name}.order.json"),
        );
        column(
            &project.json(&["packet", "accept", &result, "--order", &order])["breaches"],
            "rule",
        )
    };
    assert!(accept("code").is_empty() && accept("review").is_empty());
    assert_has(
        &project.text(&["packet", "status", "run"]),
        "2 orders: 2 done",
    );
    project.text(&["check", "run"]);

    let roster = "run/agent_roster.json";
    project.write(
        roster,
        project
            .read(roster)
            .replace("\"active\"", "\"unavailable\""),
    );
    assert_eq!(accept("code"), ["roster"]);
}

/// The fixture is `fixtures/slim` after `slim --move Billing --apply`. Never edit it.
#[test]
fn a_record_of_slim_in_version_1_is_taken_back() {
    let project = Sandbox::fixture("released-slim-v1");
    project.text(&["slim", "--undo"]);
    assert_eq!(project.files(), Sandbox::fixture("slim").files());
}
