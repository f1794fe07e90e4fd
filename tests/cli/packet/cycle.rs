//! `packet assign`, and `packet accept` with the changes from git.

use serde_json::json;

use crate::mcp_client::Client;
use crate::support::{Sandbox, assert_has};

const ASSIGN: &str =
    "ctxdex packet assign --id code --objective 'Add jitter to uploads' --allow src/retry.py";
const ACCEPT: &str = "ctxdex packet accept code";

fn assigned() -> Sandbox {
    let project = Sandbox::repository();
    project.shell(ASSIGN);
    project
}

#[test]
fn leaves_git_clean_and_writes_valid_files() {
    let project = assigned();
    project.work("code", "src/retry.py", "wait = jitter\n");
    project.shell(ACCEPT);
    assert_eq!(project.shell("git status --porcelain"), "");
    project.shell("ctxdex packet verify .delegation/code.packet.json");
    let check =
        "ctxdex packet accept .delegation/code.result.json --order .delegation/code.order.json";
    project.assert_says(check, 0, "Accepted: completed.");
}

#[test]
fn refuses_an_implementation_that_changed_nothing() {
    let project = assigned();
    project.write("src/retry.py", "wait = jitter # in the wrong checkout\n");
    project.assert_says(
        ACCEPT,
        1,
        "git shows no change in .delegation/worktrees/code [no-change]",
    );
}

#[test]
fn takes_every_kind_of_change_from_git() {
    let project = Sandbox::repository();
    project.shell("ctxdex packet assign --id code --objective Tidy");
    project.work("code", "src/retry.py", "wait = jitter\n");
    project.shell("cd .delegation/worktrees/code; git commit -qam Jitter; rm src/alerts.py");
    project.work("code", "src/-new é.py", "fresh = True\n");

    let changed = json!(["src/-new é.py", "src/alerts.py", "src/retry.py"]);
    assert_eq!(
        project.json(&["packet", "accept", "code"])["changed_files"],
        changed
    );
    project.git(&["apply", ".delegation/code.diff"]);
    assert_eq!(
        project.read("src/retry.py") + &project.read("src/-new é.py"),
        "wait = jitter\nfresh = True\n"
    );
    assert!(!project.path("src/alerts.py").exists());
}

#[test]
fn a_second_prompt_says_what_went_wrong() {
    let project = assigned();
    project.work("code", "src/alerts.py", "quiet = True\n");
    project.assert_says(ACCEPT, 1, "ctxdex packet assign --id code");
    let prompt = project.shell("ctxdex packet assign --id code");
    assert_has(
        &prompt,
        "- src/alerts.py is outside the allowed paths (src/retry.py)\n",
    );
}

#[test]
fn an_agent_that_reports_failure_is_not_done() {
    let project = assigned();
    project.assert_says(
        &format!("{ACCEPT} --reply '**VERDICT:** FAIL - no test runner'"),
        1,
        "no test runner",
    );
    assert_eq!(project.state("code"), "blocked");

    project.work("code", "src/retry.py", "wait = jitter\n");
    project.assert_says(
        &format!("{ACCEPT} --reply 'VERDICT: partly'"),
        1,
        "must end in a line",
    );
    project.shell(&format!(
        "echo 'VERDICT: PASS — found it' | {ACCEPT} --reply -"
    ));
    assert_eq!(project.state("code"), "unreviewed");
}

#[test]
fn a_plan_reaches_the_order_that_depends_on_it() {
    let project = Sandbox::repository();
    project.shell("ctxdex packet assign --id plan --role planner --objective 'Plan the jitter'");
    project.assert_says(
        "ctxdex packet accept plan",
        1,
        ".delegation/plan.md does not exist",
    );
    project.shell("ctxdex packet accept plan --reply 'Use full jitter.'");

    let prompt = project.shell(&format!("{ASSIGN} --depends-on plan"));
    assert_has(
        &prompt,
        &format!("- {} (", project.path(".delegation/plan.md").display()),
    );
    project.work("code", "src/retry.py", "wait = jitter\n");
    project.shell(&format!("{ACCEPT} --reply 'Trust me.'"));
    let review = project.shell("ctxdex packet assign --review code --inline");
    assert!(
        review.contains("+wait = jitter") && review.contains("Use full jitter."),
        "{review}"
    );
    assert!(!review.contains("Trust me"), "{review}");
}

#[test]
fn the_diff_shows_nothing_private() {
    let project = Sandbox::repository();
    project.write("context/was-private.md", "---\nprivate: true\n---\notter\n");
    project.commit_all();
    project.shell("ctxdex packet assign --id code --objective Tidy");
    project.work("code", "context/private/keys.md", "otter\n");
    project.work(
        "code",
        "context/marked.md",
        "---\nprivate: true\n---\notter\n",
    );
    project.work("code", "context/was-private.md", "Emptied.\n");
    project.work("code", "src/retry.py", "wait = jitter\n");
    project.shell(ACCEPT);
    let review = project.shell("ctxdex packet assign --review code --inline");
    assert!(
        review.contains("3 private or forbidden files") && !review.contains("otter"),
        "{review}"
    );
}

#[test]
fn the_main_session_is_charged_only_with_its_own_changes() {
    let project = Sandbox::repository();
    project.write("src/alerts.py", "quiet = 'edited before'\n");
    project.shell(&format!("{ASSIGN} --carrier main_session"));
    project.assert_says(ACCEPT, 1, "[no-change]");
    project.write("src/retry.py", "wait = jitter\n");
    assert_eq!(
        project.json(&["packet", "accept", "code"])["changed_files"],
        json!(["src/retry.py"])
    );
    assert_eq!(project.state("code"), "unreviewed");
}

#[test]
fn works_where_the_project_is_part_of_a_repository() {
    let project = Sandbox::with(&[
        ("app/ctxdex.toml", ""),
        ("app/src/retry.py", "\n"),
        ("other.py", "\n"),
    ]);
    project.commit_all();
    assert_has(
        &project.shell(&format!("cd app; {ASSIGN}")),
        "/app/.delegation/worktrees/code/app, a git worktree",
    );
    project.write(
        "app/.delegation/worktrees/code/app/src/retry.py",
        "wait = jitter\n",
    );
    project.assert_says(
        &format!("cd app; {ACCEPT}"),
        0,
        "changed 1 file: src/retry.py",
    );
    project.write(
        "app/.delegation/worktrees/code/other.py",
        "meddled = True\n",
    );
    project.assert_says(
        &format!("cd app; {ACCEPT}"),
        1,
        "../other.py lies outside the project",
    );
}

#[test]
fn runs_no_program_that_the_repository_names() {
    let project = Sandbox::repository();
    project.write(
        ".git/hooks/post-checkout",
        "#!/bin/sh\ntouch \"$HOME/ran\"\n",
    );
    project.shell("chmod +x .git/hooks/post-checkout");
    project.shell(ASSIGN);
    project.git(&["config", "filter.spy.smudge", "touch \"$HOME/ran\""]);
    project.write(".git/info/attributes", "* filter=spy\n");
    let prompt =
        project.shell("ctxdex packet assign --id more --objective Hush --allow src/alerts.py");
    assert!(!project.home().join("ran").exists());

    project.shell(
        prompt
            .lines()
            .next()
            .unwrap()
            .strip_prefix("First run: ")
            .unwrap(),
    );
    assert!(
        project
            .path(".delegation/worktrees/more/src/alerts.py")
            .exists()
    );
}

#[test]
fn keeps_to_a_roster_that_was_drawn_up() {
    let project = Sandbox::repository();
    project.shell("ctxdex packet roster --role implementer=worker --output run/agent_roster.json");
    project.assert_says(
        &format!("{ASSIGN} --run run"),
        0,
        "to worker. When it has finished: ctxdex packet accept code --run run",
    );
    project.assert_says(
        "ctxdex packet assign --run run --role planner --objective Plan",
        2,
        "no active agent with the role planner",
    );
    assert!(
        !project
            .shell("git status --porcelain -uall")
            .contains("worktrees")
    );
}

#[test]
fn says_why_it_cannot_assign() {
    let project = Sandbox::with(&[("a.md", "# A\n")]);
    project.assert_says(ASSIGN, 2, "needs a git repository with a commit");
    project.assert_says(
        "ctxdex packet assign --id ../up --objective Plan",
        2,
        "only letters, digits",
    );
    project.assert_says(
        "ctxdex packet assign --review nothing",
        1,
        ".delegation has no order nothing",
    );
    project.assert_says(
        "ctxdex packet assign --id code --criterion More",
        2,
        "new terms need an objective",
    );
    assert!(!project.path(".delegation").exists());
}

#[test]
fn the_cycle_runs_over_mcp() {
    let project = Sandbox::repository();
    let mut client = Client::start(&project, &[]);
    let order = json!({"id": "code", "objective": "Add jitter", "allow": "src/{retry,wait}.py"});
    let reply = client.call("build_packet", order).unwrap();
    assert_has(&reply[0], "Change only: src/{retry,wait}.py\n");
    assert_has(&reply[1], r#"accept_work(id="code")"#);

    project.work("code", "src/retry.py", "wait = jitter\n");
    assert_has(
        &client.text("accept_work", json!({"id": "code"})),
        r#"build_packet(review="code")"#,
    );
    client
        .call("build_packet", json!({"review": "code"}))
        .unwrap();
    let review = json!({"id": "code-review-1", "reply": "VERDICT: PASS — sound"});
    assert_has(&client.text("accept_work", review), "To merge it: ");
}
