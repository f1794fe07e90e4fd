//! `packet order`, `accept` and `status`. Each rule is seen to pass, and then to fail.

use serde_json::{Value, json};

use super::artifact;
use crate::support::{Sandbox, assert_has, column};

const ORDER: &str = "run/code.order.json";
const RESULT: &str = "run/code.result.json";

/// A run in which an implementer has done as it was told.
fn finished_run() -> Sandbox {
    let project = Sandbox::with(&[
        ("src/ingest/retry.rs", "fn wait() {}\n"),
        ("src/alerts.rs", "\n"),
    ]);
    project.build_packet(
        "code",
        "implementer",
        &["--allow", "src/ingest", "--forbid", "**/*.lock"],
    );
    project.order_and_answer("code", &["--agent", "worker-1", "--id", "WO-1"]);
    project.edit_json(
        RESULT,
        &[(
            "/discovered_facts/changed_files",
            json!(["src/ingest/retry.rs"]),
        )],
    );
    assert!(broken_rules(&project, "code", &[]).is_empty());
    project
}

#[track_caller]
fn broken_rules(project: &Sandbox, name: &str, flags: &[&str]) -> Vec<String> {
    let (result, order) = (
        format!("run/{name}.result.json"),
        format!("run/{name}.order.json"),
    );
    let run = project.run(
        &[
            &["--json", "packet", "accept", &result, "--order", &order],
            flags,
        ]
        .concat(),
    );
    let rules = column(
        &serde_json::from_str::<Value>(&run.stdout).expect(&run.stderr)["breaches"],
        "rule",
    );
    assert_eq!(run.code, i32::from(!rules.is_empty()));
    rules
}

#[track_caller]
fn assert_breaks(file: &str, edits: &[(&str, Value)], rules: &[&str]) {
    let project = finished_run();
    project.edit_json(file, edits);
    assert_eq!(broken_rules(&project, "code", &[]), rules, "{edits:?}");
}

#[test]
fn ids_and_role_must_match() {
    for pointer in ["/work_order_id", "/coordination_id", "/role"] {
        assert_breaks(RESULT, &[(pointer, json!("other"))], &["mismatch"]);
    }
    assert_breaks(
        "run/code.packet.json",
        &[("/role", json!("tester"))],
        &["mismatch"],
    );
}

#[test]
fn the_promised_output_must_be_there() {
    assert_breaks(
        RESULT,
        &[("/produced_artifacts/0/type", json!("essay"))],
        &["missing-output"],
    );
    assert_breaks(
        RESULT,
        &[("/produced_artifacts/0/path", json!("src/ingest/new.rs"))],
        &["missing-output"],
    );
    assert_breaks(
        ORDER,
        &[("/output_contract/path", json!("run/other.md"))],
        &["missing-output"],
    );
}

#[test]
fn changes_must_lie_in_the_allowed_paths() {
    for path in [
        "src/alerts.rs",
        "src/ingestion.rs",
        "src/ingest/../alerts.rs",
        "src/ingest/a.lock",
        "../up.rs",
    ] {
        assert_breaks(
            RESULT,
            &[("/discovered_facts/changed_files", json!([path]))],
            &["allowed-paths"],
        );
    }
    assert_breaks(
        RESULT,
        &[(
            "/produced_artifacts",
            json!([artifact("src/alerts.rs", "implementation")]),
        )],
        &["allowed-paths"],
    );
    assert_breaks(
        ORDER,
        &[("/context_packet_ref", json!("lost.json"))],
        &["allowed-paths"],
    );
}

#[test]
fn git_shows_the_changes_that_a_result_leaves_out() {
    let project = finished_run();
    project.git(&["init", "-q"]);
    project.git(&["add", "src"]);
    project.git(&["commit", "-qm", "Start"]);
    project.write("src/ingest/retry.rs", "fn wait() { jitter() }\n");
    assert!(broken_rules(&project, "code", &["--base", "HEAD"]).is_empty());
    project.write("src/alerts.rs", "// meddled\n");
    assert_eq!(
        broken_rules(&project, "code", &["--base", "HEAD"]),
        ["allowed-paths"]
    );
}

#[test]
fn the_main_session_has_no_fresh_context() {
    let main = ("/execution_carrier", json!("main_session"));
    assert_breaks(
        ORDER,
        &[
            main.clone(),
            ("/context_isolation", json!("role_contract_only")),
        ],
        &[],
    );
    assert_breaks(ORDER, &[main], &["fresh-context"]);
}

#[test]
fn only_the_main_session_writes_in_the_shared_workspace() {
    let shared = ("/workspace_policy", json!("shared_writer"));
    let main = [
        shared.clone(),
        ("/execution_carrier", json!("main_session")),
        ("/context_isolation", json!("none")),
    ];
    assert_breaks(ORDER, &main, &[]);
    assert_breaks(ORDER, &[shared], &["shared-workspace"]);
    assert_breaks(
        ORDER,
        &[("/workspace_policy", json!("shared_readonly"))],
        &["shared-workspace"],
    );
}

#[test]
fn nobody_reviews_their_own_work() {
    let reviews: [(&[&str], &[&str]); 3] = [
        (&["--target", "run/code.implementation.md"], &[]),
        (&["--target", "src/ingest/retry.rs"], &[]),
        (&[], &["--depends-on", "WO-1"]),
    ];
    for (packet_flags, order_flags) in reviews {
        let project = finished_run();
        project.build_packet("review", "code_reviewer", packet_flags);
        let refused = project.run(
            &[
                &[
                    "packet",
                    "order",
                    "run/review.packet.json",
                    "--agent",
                    "worker-1",
                ],
                order_flags,
            ]
            .concat(),
        );
        assert_has(
            &refused.stderr,
            "worker-1 would review its own work, from the order WO-1",
        );
        assert!(!project.path("run/review.order.json").exists());

        project.order_and_answer("review", &[order_flags, &["--agent", "worker-2"]].concat());
        assert!(broken_rules(&project, "review", &[]).is_empty());
        project.edit_json(
            "run/review.order.json",
            &[("/assigned_agent_id", json!("worker-1"))],
        );
        assert_eq!(broken_rules(&project, "review", &[]), ["self-review"]);
    }
}

#[test]
fn the_author_of_the_plan_may_review_the_code() {
    let project = finished_run();
    project.build_packet("plan", "planner", &[]);
    project.order_and_answer("plan", &["--agent", "worker-2"]);
    project.build_packet(
        "review",
        "reviewer",
        &[
            "--target",
            "src/ingest/retry.rs",
            "--include",
            "run/plan.plan.md",
        ],
    );
    project.order_and_answer("review", &["--agent", "worker-2"]);
    assert!(broken_rules(&project, "review", &[]).is_empty());
}

#[test]
fn a_reviewer_cannot_write() {
    let project = finished_run();
    project.build_packet("review", "code_reviewer", &[]);
    let run = project.run(&[
        "packet",
        "order",
        "run/review.packet.json",
        "--workspace",
        "isolated-worktree",
    ]);
    assert_eq!(run.code, 2);
    assert_has(
        &run.stderr,
        "a code_reviewer must work in a shared_readonly workspace",
    );
}

#[test]
fn the_agent_must_be_on_the_roster() {
    let project = finished_run();
    project.text(&[
        "packet",
        "roster",
        "--role",
        "implementer=worker-1",
        "--output",
        "run/agent_roster.json",
    ]);
    assert!(broken_rules(&project, "code", &[]).is_empty());
    project.edit_json(
        "run/agent_roster.json",
        &[("/agents/0/status", json!("unavailable"))],
    );
    assert_eq!(broken_rules(&project, "code", &[]), ["roster"]);
}

#[test]
fn status_sums_up_a_run() {
    let project = finished_run();
    project.build_packet("late", "planner", &[]);
    project.text(&["packet", "order", "run/late.packet.json"]);
    assert_has(
        &project.text(&["packet", "status", "run"]),
        "2 orders: 1 unreviewed, 1 missing.\n",
    );

    for name in ["stuck", "wrong"] {
        project.build_packet(name, "planner", &[]);
        project.order_and_answer(name, &[]);
    }
    let error = json!({ "code": "NO_SPEC", "message": "There is no spec" });
    project.edit_json(
        "run/stuck.result.json",
        &[("/status", json!("blocked")), ("/error", error)],
    );
    project.edit_json("run/wrong.result.json", &[("/handoff_notes", Value::Null)]);
    assert!(broken_rules(&project, "stuck", &[]).is_empty());
    let run = project.run(&["packet", "status", "run"]);
    assert_eq!(run.code, 1);
    assert_has(&run.stdout, "blocked (NO_SPEC: There is no spec)");
    assert_has(
        &run.stdout,
        "run/wrong.result.json:1: the file lacks `handoff_notes`",
    );
    assert_has(
        &run.stdout,
        "4 orders: 1 unreviewed, 1 blocked, 1 rejected, 1 missing.\n",
    );
    assert_eq!(project.run(&["packet", "status", "src"]).code, 1);
}

#[test]
fn a_reviewer_may_follow_up_its_own_review() {
    let project = finished_run();
    for (name, before) in [("first", "WO-1"), ("second", "first")] {
        project.build_packet(name, "reviewer", &[]);
        project.order_and_answer(
            name,
            &["--agent", "worker-2", "--id", name, "--depends-on", before],
        );
        assert!(broken_rules(&project, name, &[]).is_empty());
    }
}

#[test]
fn changes_count_however_they_are_listed() {
    let project = finished_run();
    for (path, expected) in [
        ("src/alerts.rs", &["allowed-paths"][..]),
        ("src/ingest/retry.rs", &[]),
    ] {
        for facts in [
            json!({"changed_files": path}),
            json!({"changed_files": format!("src/ingest/a.rs, {path}")}),
            json!({"Changed_Files": [{"File": path, "change": "modified"}]}),
            json!({"changed_files": {path: "modified"}}),
            json!({"changed_files": {"modified": [path]}}),
        ] {
            project.edit_json(RESULT, &[("/discovered_facts", facts.clone())]);
            assert_eq!(broken_rules(&project, "code", &[]), expected, "{facts}");
        }
    }
}

#[test]
fn a_completed_implementation_has_a_change() {
    assert_breaks(
        RESULT,
        &[("/discovered_facts/changed_files", json!([]))],
        &["no-change"],
    );

    let project = finished_run();
    project.commit_all();
    project.git(&["worktree", "add", "-q", ".worktrees/WO-1"]);
    assert_eq!(
        broken_rules(&project, "code", &[]),
        ["no-change"],
        "git's word counts over the result's"
    );

    project.write(
        ".worktrees/WO-1/src/ingest/retry.rs",
        "fn wait() { jitter() }\n",
    );
    project.git(&["-C", ".worktrees/WO-1", "commit", "-qam", "Add jitter"]);
    project.git(&["merge", "-q", "WO-1"]);
    assert!(
        broken_rules(&project, "code", &[]).is_empty(),
        "merged work is still work"
    );
}
