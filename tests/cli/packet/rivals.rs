//! `--rival-of` and `packet pick`.

use crate::support::{Sandbox, assert_has};

const PICK: &str = "ctxdex packet pick a --because 'Only a caps it' --because 'Both pass'";

fn two_rivals() -> Sandbox {
    let project = Sandbox::repository();
    let first = project.shell(
        "ctxdex packet assign --id a --objective 'Cap the uploads' --criterion Capped --criterion Tested",
    );
    let second = project.shell("ctxdex packet assign --id b --rival-of a");
    assert_eq!(first.replace("/a,", "/b,").replace("/a.", "/b."), second);
    project
}

fn answer(project: &Sandbox, id: &str) -> String {
    project.work(id, "src/retry.py", &format!("wait = '{id}'\n"));
    project.shell(&format!("ctxdex packet accept {id}"))
}

#[test]
fn one_wins_and_the_record_is_found() {
    let project = two_rivals();
    answer(&project, "a");
    assert_has(&answer(&project, "b"), "[rivals]");
    project.assert_says(
        &format!("{PICK} --keep 'The breakwater fixture'"),
        0,
        "ctxdex packet assign --review a",
    );
    assert_eq!(
        [project.state("a"), project.state("b")],
        ["unreviewed", "cancelled"]
    );

    let record = project.read(&project.search("breakwater")[0]);
    assert_has(
        &record,
        "- **Capped**: Only a caps it\n- **Tested**: Both pass\n",
    );
    assert_has(
        &project.text(&["load", "breakwater fixture"]),
        "Worth keeping from b",
    );
    project.assert_says(
        "ctxdex packet pick b --over a --because x --because y",
        2,
        "it cannot win",
    );
}

#[test]
fn says_why_it_cannot_pick() {
    let project = two_rivals();
    project.assert_says(PICK, 2, "a has no accepted result");
    answer(&project, "a");
    project.assert_says(
        "ctxdex packet pick a --because Better",
        2,
        "\n  1. Capped\n  2. Tested",
    );
    project
        .shell("ctxdex packet assign --id plan --role planner --objective 'Plan something else'");
    project.assert_says(
        &format!("{PICK} --over plan"),
        2,
        "rivals answer one objective",
    );
    project.assert_says(
        "ctxdex packet assign --rival-of a --objective Other",
        2,
        "rivals answer one objective",
    );
    assert_eq!(project.state("b"), "missing");
}
