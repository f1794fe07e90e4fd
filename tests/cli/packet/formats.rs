//! The field tables, in both shapes.

use serde_json::{Value, json};

use super::artifact;
use crate::support::{Sandbox, assert_has};

/// A packet, an order and a result of the earlier shape, as that format's own tools lay them out.
fn earlier_run() -> Sandbox {
    let packet = json!({
        "schema_version": 1, "context_packet_id": "CP-1", "workflow_id": "WF-1", "role": "spec_writer",
        "purpose": "Write the spec", "artifact_refs": [artifact("docs/idea.md", "analysis")],
        "allowed_paths": ["docs/"], "forbidden_paths": [], "instructions": ["Be brief"], "omissions": [],
        "created_from": { "workflow_manifest": "workflow_manifest.json", "manifest_revision": 3 },
    });
    let order = json!({
        "schema_version": 1, "work_order_id": "WO-1", "workflow_id": "WF-1", "stage_id": "spec",
        "role": "spec_writer", "objective": "Write the spec", "status": "queued", "context_packet_ref": "CP-1",
        "input_artifacts": ["ART-1"], "forbidden_actions": [], "dependencies": [],
        "output_contract": { "artifact_type": "spec", "schema_ref": "", "path": "docs/spec.md" },
        "expected_result_schema": "work-result.schema.json",
    });
    let result = json!({
        "schema_version": 1, "work_order_id": "WO-1", "workflow_id": "WF-1", "role": "spec_writer",
        "status": "completed", "produced_artifacts": [artifact("docs/spec.md", "spec"), artifact("docs/idea.md", "analysis")],
        "discovered_facts": { "anything": [1] }, "evidence_refs": [], "claim_requests": [],
        "next_work_order_requests": [], "handoff_notes": "", "error": null,
    });
    Sandbox::with(&[
        ("docs/idea.md", "An idea.\n"),
        ("docs/spec.md", "A spec.\n"),
        ("run/packets/1.json", &format!("{packet:#}")),
        ("run/work_orders/1.json", &format!("{order:#}")),
        ("run/results/1.json", &format!("{result:#}")),
    ])
}

const ACCEPT: [&str; 5] = [
    "packet",
    "accept",
    "run/results/1.json",
    "--order",
    "run/work_orders/1.json",
];

#[test]
fn reads_the_earlier_shape() {
    let project = earlier_run();
    assert_has(
        &project.text(&["packet", "verify", "run/packets/1.json"]),
        "an edited file would go unnoticed",
    );
    assert_has(
        &project.text(&["packet", "show", "run/packets/1.json", "--inline"]),
        "==> docs/idea.md\nAn idea.\n",
    );
    assert_has(&project.text(&ACCEPT), "Accepted");
    assert_has(
        &project.text(&["packet", "status", "run"]),
        "1 order: 1 done.",
    );
}

#[test]
fn writes_exactly_the_fields_of_the_later_shape() {
    let project = Sandbox::with(&[("a.md", "# A\n")]);
    project.text(&["packet", "roster", "--output", "run/agent_roster.json"]);
    project.build_packet("a", "reviewer", &["--target", "a.md"]);
    project.order_and_answer("a", &[]);
    let keys = |path| {
        Vec::from_iter(project.read_json(path).as_object().unwrap().keys().cloned()).join(" ")
    };
    assert_eq!(
        keys("run/agent_roster.json"),
        "schema_version coordination_id agents"
    );
    assert_eq!(
        keys("run/a.packet.json"),
        "schema_version context_packet_id coordination_id packet_kind role purpose artifact_refs allowed_paths \
         forbidden_paths instructions omissions review_contract created_from"
    );
    assert_eq!(
        keys("run/a.order.json"),
        "schema_version work_order_id coordination_id stage_id role assigned_agent_id objective status \
         context_packet_ref execution_carrier context_isolation workspace_policy input_artifacts output_contract \
         forbidden_actions expected_result_schema dependencies"
    );
}

#[test]
fn a_packet_that_breaks_the_tables_is_told_where() {
    let cases = [
        ("/tokens", json!(5), "`tokens` is no field of this format"),
        (
            "/schema_version",
            json!(true),
            "`schema_version` must be an integer, not true",
        ),
        ("/schema_version", json!(2), "`schema_version` must be 1"),
        (
            "/context_packet_id",
            json!("run/CP"),
            "`context_packet_id` must be 1 to 121 of",
        ),
        (
            "/context_packet_id",
            json!("x".repeat(122)),
            "`context_packet_id` must be 1 to 121 of",
        ),
        (
            "/purpose",
            json!(" "),
            "`purpose` must be a string that is not blank",
        ),
        (
            "/instructions",
            json!([]),
            "`instructions` needs at least one entry",
        ),
        (
            "/omissions",
            json!(["No Full Chat"]),
            "`omissions[0]` has the words \"full chat\"",
        ),
        ("/omissions", Value::Null, ":1: the file lacks `omissions`"),
        (
            "/packet_kind",
            json!("story"),
            "`packet_kind` must be `task` or `review` or `verification`",
        ),
        ("/packet_kind", json!("review"), "needs a `review_contract`"),
        (
            "/artifact_refs/0/path",
            json!("../a.md"),
            ":12: `artifact_refs[0].path` must be a relative path",
        ),
    ];
    for (pointer, value, cause) in cases {
        let project = Sandbox::with(&[("a.md", "# A\n")]);
        project.build_packet("a", "planner", &["--include", "a.md"]);
        project.edit_json("run/a.packet.json", &[(pointer, value)]);
        let run = project.run(&["packet", "verify", "run/a.packet.json"]);
        assert_eq!(run.code, 1);
        assert_has(&run.stdout, cause);
    }
    let project = Sandbox::with(&[("run/a.packet.json", "{\n  \"role\": oops\n}")]);
    assert_has(
        &project
            .run(&["packet", "verify", "run/a.packet.json"])
            .stdout,
        "run/a.packet.json:2: invalid JSON",
    );
    assert_has(
        &project
            .try_packet("b", "planner", &["--instruction", "Skip the full chat"])
            .stderr,
        "was not written",
    );
}

#[test]
fn an_order_or_result_that_breaks_the_tables_is_rejected() {
    let (order, result) = (ACCEPT[4], ACCEPT[2]);
    let cases = [
        (
            result,
            "/status",
            json!("failed"),
            "`error` must have a `code` and a `message`",
        ),
        (
            result,
            "/error",
            json!({ "code": "A", "message": "" }),
            "`error` must be null",
        ),
        (
            result,
            "/claim_requests",
            json!(["done"]),
            "`claim_requests[0]` must be `dev_done`",
        ),
        (
            result,
            "/discovered_facts/log_path",
            json!("/tmp/log"),
            "must be a relative path",
        ),
        (
            order,
            "/expected_result_schema",
            json!("other"),
            "must be `work-result.schema.json`",
        ),
        (
            order,
            "/workspace_policy",
            json!("isolated_worktree"),
            "needs a `worktree_ref`",
        ),
        (
            order,
            "/workspace_policy",
            json!("isolated_worktree"),
            "needs a `merge_owner`",
        ),
    ];
    for (file, pointer, value, cause) in cases {
        let project = earlier_run();
        project.edit_json(file, &[(pointer, value)]);
        let run = project.run(&ACCEPT);
        assert_eq!(run.code, 1);
        assert_has(&run.stdout, cause);
    }
}
