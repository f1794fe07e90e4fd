//! The rules between the orders of a run.

use serde_json::json;

use crate::support::{Sandbox, assert_has, column};

fn assign(id: &str, flags: &str) -> String {
    format!("ctxdex packet assign --id {id} --objective 'Work on {id}' {flags}")
}

/// A run whose order `code` has been accepted.
fn implemented() -> Sandbox {
    let project = Sandbox::repository();
    project.shell(&assign("code", "--allow src"));
    project.work("code", "src/retry.py", "wait = jitter\n");
    project.shell("ctxdex packet accept code");
    project
}

fn review(id: &str, verdict: &str) -> String {
    format!(
        "ctxdex packet assign --review code --id {id}; ctxdex packet accept {id} --reply 'VERDICT: {verdict}'"
    )
}

#[test]
fn orders_that_run_at_once_do_not_overlap() {
    let project = Sandbox::repository();
    project.shell(&assign("a", "--allow src --forbid src/ui"));
    project.assert_says(
        &assign("b", "--allow 'src/*.py'"),
        2,
        "(src and src/*.py) [overlap]",
    );
    assert!(!project.path(".delegation/b.packet.json").exists());

    project.shell(&assign("carved-out", "--allow src/ui"));
    project.shell(&assign("reader", "--role planner"));
    project.assert_says(
        &assign("later", "--allow src/retry.py --depends-on a"),
        0,
        "[waiting]",
    );
    project.shell(&assign("last", "--allow src/retry.py --depends-on later"));
    project.shell("ctxdex packet status");

    project.edit_json(
        ".delegation/last.order.json",
        &[("/dependencies", json!([]))],
    );
    project.assert_says("ctxdex packet status", 1, "Stopped: a and last run at once");
    project.shell("ctxdex packet cancel last; ctxdex packet status");
}

#[test]
fn of_overlapping_orders_given_at_once_one_gets_through() {
    let project = Sandbox::repository();
    project.text(&["index", "--cache-only"]);
    let all_at_once: String = (0..6)
        .map(|number| assign(&format!("o{number}"), "&\n"))
        .collect();
    project.shell(&(all_at_once + "wait"));
    assert_has(&project.text(&["packet", "status"]), "1 order: 1 missing.");
}

#[test]
fn more_than_four_at_once_draw_a_warning() {
    let project = Sandbox::repository();
    for number in 1..=5 {
        let run = project.try_shell(&assign(
            &format!("o{number}"),
            &format!("--allow part{number}"),
        ));
        assert_eq!(
            (run.code, run.stderr.contains("[parallel]")),
            (0, number == 5),
            "{run:#?}"
        );
    }
    project.assert_says("ctxdex packet status", 0, "Warning: 5 orders run at once");
}

#[test]
fn a_circle_is_refused() {
    let project = Sandbox::repository();
    project.assert_says(
        &assign("a", "--role planner --depends-on a"),
        2,
        "a -> a [circle]",
    );
    project.shell(&assign("a", "--role planner --depends-on b"));
    project.shell(&assign("b", "--role planner --depends-on c"));
    project.assert_says(
        &assign("c", "--role planner --depends-on a"),
        2,
        "c -> a -> b -> c [circle]",
    );

    project.edit_json(
        ".delegation/b.order.json",
        &[("/dependencies", json!(["a"]))],
    );
    assert_eq!(
        column(&project.json(&["packet", "status"])["gates"], "gate"),
        ["circle", "waiting", "waiting"]
    );
}

#[test]
fn an_implementation_is_done_once_another_agent_passes_it_as_it_is() {
    let project = implemented();
    assert_eq!(project.state("code"), "unreviewed");
    project.assert_says(
        "ctxdex packet assign --review code --agent implementer-1",
        2,
        "would review its own work",
    );
    project.assert_says(&review("vague", "hard to say"), 1, "must end in a line");
    project.shell(&review("first", "PASS — sound"));
    project
        .shell("git -C .delegation/worktrees/code commit -qam Jitter; ctxdex packet accept code");
    assert_eq!(project.state("code"), "done");

    project.work("code", "src/retry.py", "wait = 0\n");
    assert_eq!(project.state("code"), "missing");
    project.shell("ctxdex packet accept code");
    assert_eq!(project.state("code"), "unreviewed");
}

#[test]
fn two_failed_reviews_go_to_the_user() {
    let project = implemented();
    project.assert_says(
        &review("first", "FAIL — no cap"),
        1,
        "ctxdex packet assign --id code",
    );
    assert_eq!(project.state("code"), "rejected");
    assert_has(
        &project.shell("ctxdex packet assign --id code"),
        "no cap (see .delegation/first.md)",
    );

    project.work("code", "src/retry.py", "wait = min(jitter, 0)\n");
    project.shell("ctxdex packet accept code");
    let both = "escalate to the user [escalate]\n  1. first: no cap (see .delegation/first.md)\n  2. second: wrong cap";
    project.assert_says(&review("second", "FAIL — wrong cap"), 1, both);
    project.assert_says("ctxdex packet status", 1, both);

    project.work("code", "src/retry.py", "wait = min(jitter, 60)\n");
    project.shell("ctxdex packet accept code");
    project.shell(&review("third", "PASS — sound"));
    project.assert_says("ctxdex packet status", 0, "4 orders: 4 done.");
}

#[test]
fn two_refusals_go_to_the_user() {
    let project = Sandbox::repository();
    project.shell(&assign("code", "--allow src"));
    assert!(
        !project
            .try_shell("ctxdex packet accept code")
            .stdout
            .contains("escalate")
    );
    project.work("code", "stray.py", "\n");
    project.assert_says("ctxdex packet accept code", 1, "failed acceptance 2 times");

    let gate = &project.json(&["packet", "status"])["gates"][0];
    assert_has(gate["failures"][0].as_str().unwrap(), "git shows no change");
    assert_has(
        gate["failures"][1].as_str().unwrap(),
        "stray.py is outside the allowed paths",
    );
}

#[test]
fn work_that_builds_on_other_work_waits_for_its_merge() {
    let project = implemented();
    project.assert_says(
        &assign("early", "--allow docs --depends-on code"),
        0,
        "which has not been reviewed",
    );
    project.shell(&review("first", "PASS — sound"));
    project.assert_says(
        &assign("next", "--allow src --depends-on code"),
        0,
        "Merge the work of code before",
    );
    assert!(!project.path(".delegation/worktrees/next").exists());
}

#[test]
fn what_is_under_way_is_not_overwritten() {
    let project = Sandbox::repository();
    project.shell(&assign("code", "--allow src"));
    project.shell(&assign("code", "--allow src"));
    let before = project.files();
    project.assert_says(
        &assign("code", "--allow docs"),
        2,
        "code is the ID of another order",
    );
    let build =
        "ctxdex packet build --role implementer --objective Other -o .delegation/code.packet.json";
    project.assert_says(
        build,
        2,
        "holds another packet, whose order code is under way",
    );
    let order = "ctxdex packet order .delegation/code.packet.json --id other";
    project.assert_says(order, 2, "holds another order, code, which is under way");
    assert!(project.files() == before);

    project.shell(&format!("ctxdex packet cancel code; {build}; {order}"));
}
