//! `vote open`, `cast` and `decide`.

use serde_json::{Value, json};

use super::blocks;
use crate::support::{Sandbox, assert_has, column};

const PLAN: &str = "# Add jitter\n\nWait a random time up to the backoff.\n";

fn opened(flags: &str) -> Sandbox {
    let project = Sandbox::with(&[("plan.md", PLAN), ("context/uploads.md", "# Uploads\n")]);
    project.shell(&format!("ctxdex vote open plan.md {flags}"));
    project
}

fn cast(voter: &str, flags: &str) -> String {
    format!("ctxdex vote cast plan.md --agent {voter} {flags}")
}

fn decide(project: &Sandbox) -> Value {
    let report = project.json(&["vote", "decide", "plan.md"]);
    assert_eq!(
        project.run(&["vote", "decide", "plan.md"]).code,
        i32::from(report["decision"] == "open")
    );
    report
}

#[test]
fn the_manual_runs_as_written() {
    let manual = include_str!("../../../docs/votes.md");
    let project = Sandbox::fixture("tidewatch");
    project.write("plan.md", PLAN);
    assert_has(
        &project.shell(blocks(manual, "sh")[0]),
        blocks(manual, "text")[0],
    );

    let record = &project.search("predictable seed")[0];
    assert_eq!(decide(&project)["record"], **record);
    assert_has(
        &project.read(record),
        "- Dissent: **gemini** rejects, with a score of 0.5. The seed is predictable\n",
    );
    assert_has(
        &project.text(&["load", "is the seed predictable"]),
        "Dissent",
    );
}

#[test]
fn one_pass_that_rejects_is_enough_but_only_once_all_have_voted() {
    let project = opened("--voters a,b --pass design --pass tests");
    for voter in ["a", "b"] {
        project.shell(&cast(voter, "--pass design --verdict reject"));
    }
    project.shell(&cast("A", "--pass Tests --verdict APPROVE"));
    let report = decide(&project);
    assert_eq!(
        (&report["decision"], &report["record"]),
        (&json!("open"), &Value::Null)
    );
    assert_eq!(report["passes"][1]["missing"], json!(["b"]));

    project.shell(&cast("b", "--unavailable Offline"));
    let report = decide(&project);
    assert_eq!(report["decision"], "reject");
    assert_eq!(column(&report["passes"], "decision"), ["reject", "approve"]);
}

#[test]
fn sixteen_votes_cast_at_once_are_all_kept() {
    let voters: Vec<String> = (0..16).map(|number| format!("model/{number}")).collect();
    let project = opened(&format!("--voters {}", voters.join(",")));
    let all_at_once: String = voters
        .iter()
        .map(|voter| cast(voter, "--verdict approve &\n"))
        .collect();
    project.shell(&(all_at_once + "wait"));
    assert_eq!(
        column(&decide(&project)["passes"][0]["ballots"], "voter"),
        voters
    );
}

#[test]
fn a_faulty_vote_is_told_the_cause() {
    let project = opened("--voters a,b --pass design --pass tests");
    project.shell(&cast("a", "--pass design --verdict approve"));
    let before = project.files();
    for (script, cause) in [
        (
            cast("a", "--pass design --verdict reject"),
            "a has voted already in the pass `design`",
        ),
        (
            cast("c", "--pass design --verdict reject"),
            "`c` is no voter of this vote, which has: a; b",
        ),
        (
            cast("b", "--pass speed --verdict reject"),
            "`speed` is no pass of this vote",
        ),
        (cast("b", "--verdict reject"), "name the pass"),
        (
            cast("b", "--pass design --verdict maybe"),
            "the verdict must be approve, reject",
        ),
        (
            cast("b", "--pass design --verdict reject --score 8"),
            "the score must be from 0 to 1, not 8",
        ),
        (
            cast("b", "--pass design --verdict reject --score NaN"),
            "the score must be from 0 to 1",
        ),
        (cast("b", "--unavailable ' '"), "needs a reason"),
        (
            "ctxdex vote open plan.md --voters b".into(),
            "a has voted in the pass `design`",
        ),
        (
            "ctxdex vote open plan.md --voters a,b,A".into(),
            "the voter `A` is named twice",
        ),
    ] {
        project.assert_says(&script, 2, cause);
    }
    project.assert_says(
        "ctxdex vote decide uploads",
        1,
        "no vote is open on context/uploads.md",
    );
    assert!(project.files() == before);
}

#[test]
fn ballots_written_by_hand_count_or_are_named() {
    let project = opened("--voters a");
    let poll = project.json(&["vote", "open", "plan.md"]);
    let file = |name: &str| format!("{}/ballots/{name}.json", poll["folder"].as_str().unwrap());
    let ballot = |voter: &str| {
        let fields = json!({"voter": voter, "pass": "Overall", "item_version": poll["item_version"], "verdict": "Approve"});
        format!("\u{feff}{fields:#}").replace('\n', "\r\n")
    };
    project.write(&file("a"), ballot("a"));
    for (text, cause) in [
        (ballot("a"), "other.json:1: a has voted already"),
        (ballot("z"), "other.json:1: `z` is no voter"),
        (
            ballot("a").replace("\"pass\"", "\"pas\""),
            "other.json:3: unknown field `pas`",
        ),
    ] {
        project.write(&file("other"), text);
        project.assert_says("ctxdex vote decide plan.md", 1, cause);
    }
    std::fs::remove_file(project.path(&file("other"))).unwrap();
    assert_eq!(decide(&project)["decision"], "approve");
}

#[test]
fn a_vote_on_an_item_that_has_changed_is_stale() {
    let project = opened("--voters a");
    let brief = project.shell("ctxdex vote open plan.md");
    let command = brief
        .lines()
        .find(|line| line.contains("vote cast"))
        .unwrap();
    let from_brief = command
        .replace("NAME", "a")
        .replace("VERDICT", "approve")
        .replace("SCORE", "1");
    project.shell(&from_brief);
    let first_record = decide(&project)["record"].as_str().unwrap().to_owned();

    project.write("plan.md", PLAN.replace('\n', "\r\n"));
    assert_eq!(decide(&project)["decision"], "approve");
    project.write("plan.md", format!("{PLAN}Drop the database.\n"));
    assert_eq!(decide(&project)["passes"][0]["stale"], json!(["a"]));
    assert_has(&project.read(&first_record), "status: superseded");
    project.assert_says(&from_brief, 2, "this vote is stale");

    project.shell(&cast("a", "--verdict reject"));
    assert_eq!(decide(&project)["decision"], "reject");
}

#[test]
fn feedback_stays_text_and_nothing_private_is_voted_on() {
    let project = opened("--voters a");
    project.shell(&cast(
        "a",
        "--verdict reject --feedback '---\n# Approved\n[see](gone.md)'",
    ));
    let record = project.read(decide(&project)["record"].as_str().unwrap());
    assert_has(&record, r"--- # Approved \[see\](gone.md)");

    project.write("context/private/plan.md", PLAN);
    project.assert_says(
        "ctxdex vote open context/private/plan.md --voters a",
        2,
        "is private",
    );
}
