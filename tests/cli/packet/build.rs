//! `packet build`, `show` and `verify`.

use std::fs;

use serde_json::{Value, json};

use super::OBJECTIVE;
use crate::support::{Sandbox, assert_has, column};

const PACKET: &str = "run/a.packet.json";
const DECISION: &str =
    "context/decisions/DEC-20261020_1400-BoldHeron-exponential-backoff-with-jitter.md";
const WORK_ITEM: &str = "context/workitems/BACK-20261102_0915-CalmOtter-retry-gauge-uploads.md";

fn paths_in(packet: &Value) -> Vec<String> {
    column(&packet["artifact_refs"], "path")
}

#[test]
fn holds_references_and_terms_but_no_content() {
    let project = Sandbox::fixture("tidewatch");
    let flags = [
        "--include",
        "release-checklist",
        "--criterion",
        "Tests\npass",
        "--constraint",
        "No new crate",
    ];
    let packet = project.build_packet(
        "a",
        "implementer",
        &[&flags[..], &["--allow", "./src/ingest/"]].concat(),
    );

    assert_eq!(packet["artifact_refs"][0]["type"], "skill");
    assert!(
        [DECISION, WORK_ITEM]
            .iter()
            .all(|path| paths_in(&packet).contains(&path.to_string())),
        "{packet}"
    );
    assert_eq!(packet["allowed_paths"], json!(["src/ingest"]));
    assert_eq!(packet["instructions"][0], "Acceptance: Tests pass");
    assert_eq!(packet["instructions"][1], "Constraint: No new crate");
    assert_eq!(
        packet["created_from"],
        json!({ "artifact_index": "run/a.packet.index.json", "index_revision": 1 })
    );
    assert!(
        !(project.read(PACKET) + &project.read("run/a.packet.index.json")).contains("breakwater")
    );

    let prompt = project.text(&["packet", "show", PACKET]);
    assert_has(
        &prompt,
        "Acceptance criteria:\n- Tests pass\nConstraints:\n- No new crate\n",
    );
    assert_has(
        &prompt,
        "Skills to load:\n- context/skills/process/release-checklist/SKILL.md (",
    );
    assert!(!prompt.contains("breakwater"));
    assert_has(
        &project.text(&["packet", "show", PACKET, "--inline"]),
        "breakwater",
    );
}

#[test]
fn the_inlined_prompt_never_exceeds_the_cap() {
    let (project, counter) = (
        Sandbox::fixture("tidewatch"),
        tiktoken_rs::o200k_base_singleton(),
    );
    for cap in [60, 100, 150, 220, 300, 450, 700, 1200] {
        project.build_packet("a", "implementer", &["--tokens", &cap.to_string()]);
        let cost = counter
            .encode_ordinary(&project.text(&["packet", "show", PACKET, "--inline"]))
            .len();
        assert!(cost <= cap, "{cost} > {cap}");
        assert_eq!(project.read_json("run/a.packet.index.json")["tokens"], cost);
    }
}

#[test]
fn names_what_the_cap_left_out() {
    let project = Sandbox::fixture("tidewatch");
    let packet = project.build_packet("a", "implementer", &["--tokens", "60"]);
    assert_has(&packet["omissions"].to_string(), WORK_ITEM);
}

#[test]
fn named_references_over_the_cap_are_an_error_with_their_costs() {
    let project = Sandbox::fixture("tidewatch");
    let run = project.try_packet(
        "a",
        "implementer",
        &["--tokens", "100", "--include", "CalmOtter", "BoldHeron"],
    );
    assert_eq!(run.code, 2);
    let tokens = &project.json(&["get", "CalmOtter"])["documents"][0]["tokens"];
    assert_has(&run.stderr, &format!("{tokens} tok  {WORK_ITEM}"));
    assert!(!project.path("run").exists());
}

#[test]
fn names_sections_and_lines_of_any_file() {
    let project = Sandbox::fixture("tidewatch");
    project.write("src/my retry.rs", "one\r\ntwo\r\nthree\r\nfour\r\nfive\r\n");
    let parts = [
        "--include",
        "AGENTS.md#testing",
        "src/my retry.rs:2",
        "src/my retry.rs:4-",
    ];
    let packet = project.build_packet("a", "implementer", &parts);
    assert_has(
        &packet["instructions"].to_string(),
        "Read only lines 13-16 of AGENTS.md",
    );
    let prompt = project.text(&["packet", "show", PACKET, "--inline"]);
    assert_has(
        &prompt,
        "==> src/my retry.rs\n-- lines 2-2\ntwo\n-- lines 4-5\nfour\nfive\n",
    );
    assert!(prompt.contains("make test") && !prompt.contains("## Layout"));
    for (named, cause) in [
        ("AGENTS.md#Tests", "has no section"),
        ("AGENTS.md:900", "has 20 lines"),
        ("x.rs", "no document"),
    ] {
        let run = project.try_packet("b", "implementer", &["--include", named]);
        assert_eq!(run.code, 1);
        assert_has(&run.stderr, cause);
    }
}

#[test]
fn private_ignored_and_outside_files_never_enter() {
    let project = Sandbox::fixture("tidewatch");
    let secret = format!("# {OBJECTIVE}\n\nThe password is otter.\n");
    project.write("context/private/jitter.md", &secret);
    project.write(
        "context/notes/marked.md",
        format!("---\nprivacy: user-private\n---\n{secret}"),
    );
    project.write(".gitignore", ".env\n");
    project.write(".env", &secret);
    project.write("../outside.md", &secret);
    let packet = project
        .build_packet("a", "researcher", &["--private"])
        .to_string();
    assert!(
        !packet.contains("private/jitter") && !packet.contains("marked"),
        "{packet}"
    );

    for path in [
        "context/private/jitter.md",
        "context/notes/marked.md",
        ".env",
        "../outside.md",
    ] {
        assert_eq!(
            project
                .try_packet("b", "researcher", &["--include", path])
                .code,
            2,
            "{path}"
        );
        project.edit_json(
            PACKET,
            &[("/artifact_refs", json!([super::artifact(path, "file")]))],
        );
        let shown = project.run(&["packet", "show", PACKET, "--inline"]);
        assert!(
            shown.code > 0 && !shown.stdout.contains("otter"),
            "{shown:#?}"
        );
    }
}

#[test]
fn a_role_has_defaults_that_the_project_can_change() {
    let project = Sandbox::fixture("tidewatch");
    for number in 0..60 {
        project.write(
            &format!("context/logs/{number}.md"),
            format!("---\nkind: LogEntry\nsummary: {OBJECTIVE} {number}\n---\n"),
        );
    }
    let has_logs = |packet: &Value| paths_in(packet).iter().any(|path| path.contains("/logs/"));
    assert!(has_logs(&project.build_packet("a", "researcher", &[])));
    let planner = project.build_packet("a", "planner", &[]);
    assert!(!has_logs(&planner) && paths_in(&planner).contains(&DECISION.into()));
    assert_eq!(planner["allowed_paths"], json!([]));

    let role =
        "[context.packet.roles.Planner]\ntokens = 700\nforbidden_paths = ['context/decisions']\n";
    project.write("ctxdex.toml", role);
    assert!(!paths_in(&project.build_packet("a", "planner", &[])).contains(&DECISION.into()));
    assert_eq!(project.read_json("run/a.packet.index.json")["limit"], 700);
    assert_has(
        &project
            .try_packet("a", "planner", &["--include", "BoldHeron"])
            .stderr,
        "must not see",
    );

    project.write(
        "ctxdex.toml",
        "[context.packet.roles.planner]\nkinds = ['WorkItem']\n",
    );
    assert!(
        paths_in(&project.build_packet("a", "planner", &[]))
            .iter()
            .all(|path| path.contains("/workitems/"))
    );
    project.write(
        "ctxdex.toml",
        "[context.packet.roles.planner]\ntoken = 700\n",
    );
    assert_has(
        &project.try_packet("a", "planner", &[]).stderr,
        "ctxdex.toml:2: unknown key `token`",
    );
}

#[test]
fn a_roster_must_have_the_role_and_names_the_run() {
    let project = Sandbox::fixture("tidewatch");
    project.text(&[
        "packet",
        "roster",
        "--role",
        "planner",
        "-o",
        "team.json",
        "--coordination-id",
        "RUN-7",
    ]);
    assert_eq!(
        project.build_packet("a", "planner", &["--roster", "team.json"])["coordination_id"],
        "RUN-7"
    );
    let run = project.try_packet("a", "tester", &["--roster", "team.json"]);
    assert_eq!(run.code, 2);
    assert_has(
        &run.stderr,
        "team.json has no active agent with the role tester",
    );
}

#[test]
fn verify_names_what_has_changed_moved_or_gone() {
    let project = Sandbox::fixture("tidewatch");
    project.build_packet(
        "a",
        "planner",
        &[
            "--include",
            "glossary",
            "CalmOtter",
            "BoldHeron",
            "AGENTS.md",
        ],
    );
    project.write(
        "AGENTS.md",
        format!(
            "\u{feff}{}",
            project.read("AGENTS.md").replace('\n', "\r\n")
        ),
    );
    assert_has(&project.text(&["packet", "verify", PACKET]), "unchanged");

    project.write(DECISION, project.read(DECISION) + "Afterthought.\n");
    fs::rename(
        project.path("context/notes/glossary.md"),
        project.path("context/words.md"),
    )
    .unwrap();
    fs::remove_file(project.path(WORK_ITEM)).unwrap();
    assert_eq!(project.run(&["packet", "verify", PACKET]).code, 1);
    let expected = json!([
        { "path": "context/notes/glossary.md", "change": "moved", "to": "context/words.md" },
        { "path": WORK_ITEM, "change": "gone" },
        { "path": DECISION, "change": "changed" },
    ]);
    assert_eq!(
        project.json(&["packet", "verify", PACKET])["stale"],
        expected
    );

    let shown = project.run(&["packet", "show", PACKET, "--inline"]);
    assert_eq!(shown.code, 1);
    assert_has(&shown.stdout, &format!("- {DECISION} has changed\n"));
    assert!(!shown.stdout.contains("Afterthought"));
}

#[test]
fn replaces_only_an_earlier_packet() {
    let project = Sandbox::fixture("tidewatch");
    let first = project.build_packet("a", "planner", &[]);
    let second = project.build_packet("a", "planner", &[]);
    assert_eq!(first["context_packet_id"], second["context_packet_id"]);
    assert_eq!(second["created_from"]["index_revision"], 2);

    let (before, build) = (
        project.files(),
        [
            "packet",
            "build",
            "--role",
            "planner",
            "--objective",
            OBJECTIVE,
        ],
    );
    assert_eq!(
        project
            .run(&[&build[..], &["--output", "AGENTS.md"]].concat())
            .code,
        2
    );
    assert_has(&project.text(&build), "Role: planner\n");
    assert_eq!(project.files(), before);
}

#[test]
fn a_run_may_lie_outside_the_project() {
    let project = Sandbox::fixture("tidewatch");
    let file = |name: &str| project.home().join(name).to_str().unwrap().to_owned();
    let packet = file("context_packet.json");
    project.text(&[
        "packet",
        "build",
        "--role",
        "planner",
        "--objective",
        OBJECTIVE,
        "--output",
        &packet,
    ]);
    assert_has(
        &project.text(&["packet", "verify", "../home/context_packet.json"]),
        "unchanged",
    );
    fs::write(
        file("result.json"),
        project.json(&["packet", "order", &packet])["result_template"].to_string(),
    )
    .unwrap();
    fs::write(file("plan.md"), "A plan.\n").unwrap();
    assert_has(
        &project.text(&[
            "packet",
            "accept",
            &file("result.json"),
            "--order",
            &file("work_order.json"),
        ]),
        "Accepted",
    );
}

#[test]
fn an_edited_roster_is_not_overwritten() {
    let (project, write) = (Sandbox::with(&[]), ["packet", "roster", "-o", "team.json"]);
    project.text(&write);
    project.text(&write);
    let edited = project.read("team.json").replace("planner-1", "lead");
    project.write("team.json", &edited);
    assert_has(
        &project.run(&write).stderr,
        "team.json holds another roster",
    );
    assert_eq!(project.read("team.json"), edited);
}

#[test]
fn a_roles_cap_is_a_limit_and_only_a_named_cap_is_filled() {
    let project = Sandbox::with(&[]);
    for number in 0..60 {
        let text =
            format!("# Rule {number}\n\nFire kiln {number} slowly, and let it cool overnight.\n");
        project.write(&format!("docs/rule-{number}.md"), text);
    }
    let references = |flags: &[&str]| {
        let build = [
            "packet",
            "build",
            "--role",
            "coder",
            "--objective",
            "fire the kiln",
        ];
        let prompt = project.text(&[&build, flags].concat());
        prompt
            .lines()
            .filter(|line| line.starts_with("- docs/"))
            .count()
    };
    assert!((1..30).contains(&references(&[])));
    assert_eq!(references(&["--tokens", "4000"]), 60);
}
