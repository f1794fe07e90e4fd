//! Ways of working: states in a body, a task list or a YAML file, and padded IDs.

use crate::support::{Sandbox, assert_has, column};

const CHANGE: &str = "openspec/changes/add-mixer";

fn in_state(project: &Sandbox, state: &str) -> Vec<String> {
    let mut paths = column(&project.json(&["list", "--state", state])["items"], "path");
    paths.sort();
    paths
}

fn openspec(tasks: &str) -> Sandbox {
    Sandbox::with(&[
        (
            "openspec/specs/mixer/spec.md",
            "# Mixer\n\nThe mixer stirs the glaze.\n",
        ),
        (
            &format!("{CHANGE}/proposal.md"),
            "## Why\n\nGlaze settles.\n",
        ),
        (
            &format!("{CHANGE}/specs/mixer/spec.md"),
            "## ADDED\n\nThe mixer stirs the glaze.\n",
        ),
        (&format!("{CHANGE}/tasks.md"), tasks),
    ])
}

#[test]
fn a_decision_record_gives_its_state_and_successor_in_its_body() {
    let project = Sandbox::with(&[
        (
            "docs/adr/0001-files.md",
            "# Queue in files\n\n## Status\n\nSuperseded by [3](0003-table.md)\n",
        ),
        (
            "docs/adr/0002-memory.md",
            "\u{feff}# Queue in memory\r\n\r\n* STATUS: superseded by 3\r\n",
        ),
        (
            "docs/adr/0003-table.md",
            "# Queue in a table with leases\n\n## Status\n\nActive\n",
        ),
        (
            "docs/adr/0004-disk.md",
            "---\nstatus: superseded by 0003-table.md\n---\n# Queue on disk\n",
        ),
        ("docs/api.md", "# API\n\nStatus: deprecated\n"),
    ]);
    let old = [
        "docs/adr/0001-files.md",
        "docs/adr/0002-memory.md",
        "docs/adr/0004-disk.md",
    ];
    assert_eq!(in_state(&project, "superseded"), old);
    assert!(in_state(&project, "deprecated").is_empty());
    assert_eq!(project.search("queue")[0], "docs/adr/0003-table.md");
    assert!(!project.text(&["start"]).contains("leases"));
    let citing = project.json(&["list", "--links-to", "docs/adr/0003-table.md"]);
    assert_eq!(column(&citing["items"], "path").len(), 3);
}

#[test]
fn a_change_follows_its_task_list() {
    let project = openspec("- [ ] Weigh\n- [ ] Sieve\n");
    let lead = [format!("{CHANGE}/proposal.md")];
    assert_eq!(in_state(&project, "proposed"), lead);

    project.write(&format!("{CHANGE}/tasks.md"), "- [x] Weigh\n- [ ] Sieve\n");
    assert_eq!(in_state(&project, "in-progress"), lead);
    assert_has(&project.text(&["start"]), "add-mixer: proposal");
    assert_has(
        &project.text(&["get", &lead[0], "--level", "1"]),
        "in-progress",
    );
    assert_eq!(
        project.json(&["groom"])["candidates"],
        serde_json::json!([])
    );

    project.write(&format!("{CHANGE}/tasks.md"), "- [x] Weigh\n- [x] Sieve\n");
    assert_eq!(in_state(&project, "done").len(), 3);
    assert_eq!(
        project.search("mixer stirs glaze")[0],
        "openspec/specs/mixer/spec.md"
    );

    std::fs::remove_file(project.path(&format!("{CHANGE}/tasks.md"))).unwrap();
    assert!(in_state(&project, "done").is_empty());
}

#[test]
fn a_finished_change_is_left_to_its_own_tool_to_archive() {
    let project = openspec("- [x] Weigh\n");
    project.write("ctxdex.toml", "[context.index]\narchive = 'openspec/old'\n");
    let report = project.json(&["groom"]);
    assert_eq!(column(&report["candidates"], "path"), [CHANGE]);
    assert_eq!(
        column(&report["candidates"], "command"),
        ["openspec archive add-mixer"]
    );

    let before = project.files();
    let run = project.run(&["groom", "apply", "--all"]);
    assert_has(&(run.stdout + &run.stderr), "openspec archive add-mixer");
    assert_eq!(project.files(), before);
}

#[test]
fn a_finished_feature_of_spec_kit_is_proposed_whole_or_not_at_all() {
    let project = Sandbox::with(&[
        (
            "specs/001-albums/spec.md",
            "# Albums\n\n**Status**: Draft\n",
        ),
        ("specs/001-albums/tasks.md", "- [X] T001 Model\n"),
    ]);
    let candidates = || column(&project.json(&["groom"])["candidates"], "path");
    assert_eq!(candidates().len(), 2);
    project.write("specs/002-tags/spec.md", "# Tags\n");
    project.write(
        "specs/002-tags/tasks.md",
        "- [ ] Extend specs/001-albums/spec.md\n",
    );
    assert!(candidates().is_empty());
}

#[test]
fn a_yaml_file_gives_the_state_of_the_documents_beside_it() {
    let project = Sandbox::with(&[
        ("keps/12-leases/README.md", "# Leases\n"),
        ("keps/12-leases/kep.yaml", "status: withdrawn\n"),
        ("docs/queues.md", "# Queues\n"),
        ("docs/queues.yml", "status: withdrawn\n"),
        ("docs/pod.md", "# Pod\n"),
        ("docs/pod.yaml", "status:\n  phase: withdrawn\n"),
    ]);
    assert_eq!(
        in_state(&project, "withdrawn"),
        ["docs/queues.md", "keps/12-leases/README.md"]
    );
    project.write("docs/queues.yml", "status: draft\n");
    assert_eq!(in_state(&project, "draft"), ["docs/queues.md"]);
}

#[test]
fn an_id_is_found_with_or_without_its_leading_zeros() {
    let project = Sandbox::with(&[]);
    for (id, needs) in [
        ("TASK-007", ""),
        ("TASK-007.01", ""),
        ("TASK-070", ""),
        ("TASK-71", "task-7"),
    ] {
        let text = format!("---\nid: {id}\ndependencies: [{needs}]\n---\n");
        project.write(
            &format!("backlog/tasks/{} - Work.md", id.to_lowercase()),
            text,
        );
    }
    for (typed, id) in [
        ("task-7", "TASK-007"),
        ("task-7.1", "TASK-007.01"),
        ("TASK-071", "TASK-71"),
    ] {
        assert_has(&project.text(&["get", typed]), &format!("id: {id}\n"));
    }
    assert_eq!(
        column(
            &project.json(&["list", "--links-to", "TASK-007"])["items"],
            "id"
        ),
        ["TASK-71"]
    );
    assert_eq!(project.text(&["check"]), "No findings.\n");
}

#[test]
fn an_active_capability_is_in_force_and_no_work_in_progress() {
    let entity = |kind: &str, id: &str, spec: &str| {
        format!(
            "---\napiVersion: processkit.projectious.work/v2\nkind: {kind}\nmetadata:\n  id: {id}\nspec:\n  {spec}\n---\n"
        )
    };
    let project = Sandbox::with(&[
        (
            "context/a.md",
            &entity(
                "Capability",
                "CAP-glaze",
                "state: active\n  name: Glazing\n  related: [CAP-gone]",
            ),
        ),
        (
            "context/b.md",
            &entity(
                "Proposition",
                "PROP-cones",
                "statement: Cones bend with heat",
            ),
        ),
    ]);
    assert!(!project.text(&["start"]).contains("Glazing"));
    assert_has(&project.text(&["list"]), "Cones bend with heat");
    assert_has(&project.run(&["check"]).stdout, "refers to CAP-gone");
}
