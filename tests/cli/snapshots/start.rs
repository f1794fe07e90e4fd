//! `start`, and the hosts' session-start hooks.

use super::projects::{over_budget, pottery, tidewatch};
use super::transcript::Transcript;

#[test]
fn opening() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("start --now 2027-01-01");
    transcript.run("start --now 2027-01-01 --agent opencode");
    transcript.assert_matches("start-opening");
}

#[test]
fn hooks() {
    let project = pottery();
    project.write(
        "context/HANDOVER.md",
        "---\ndate: 2026-12-20\n---\nGlaze the bowls next.\n",
    );
    let mut transcript = Transcript::of(&project);
    for host in ["claude", "codex", "copilot", "cursor", "gemini", "opencode"] {
        transcript.run_with_input(
            &format!("start --now 2027-01-01 --hook {host}"),
            r#"{"source": "startup"}"#,
        );
    }
    transcript.note("The config gets a typo.");
    project.write("ctxdex.toml", "[context.budget]\ntarget_token = 5\n");
    transcript.run_with_input("start --hook claude", "{not JSON");
    transcript.assert_matches("start-hooks");
}

#[test]
fn over_target() {
    let project = over_budget("");
    let mut transcript = Transcript::of(&project);
    transcript.run("start --now 2027-01-01");
    transcript.run_with_input("start --now 2027-01-01 --hook claude", "{}");
    transcript.assert_matches("start-over_target");
}

#[test]
fn over_max() {
    let project = over_budget("max_tokens = 150");
    let mut transcript = Transcript::of(&project);
    transcript.run_both("start --now 2027-01-01");
    transcript.assert_matches("start-over_max");
}

#[test]
fn task_state_and_private_files() {
    let project = pottery();
    let always_load =
        "[context.budget.always_load]\nfiles = ['context/private/prices.md', 'GONE.md']\n";
    let resume = r#"{"current_objective": "Fire the bowls", "resume_hint": "Load the kiln", "uncommitted_changes": ["gone.md"]}"#;
    project.write("ctxdex.toml", always_load);
    project.write("RESUME.json", resume);
    project.write(".ai-session/state.json", "{ oops");
    for day in 10..22 {
        project.write(
            &format!("context/work/{day}.md"),
            format!("---\nstatus: doing\nupdated: 2026-03-{day}\n---\n"),
        );
    }
    let mut transcript = Transcript::of(&project);
    transcript.run("start --now 2026-06-04");
    transcript.run("start --now 2026-06-04 --private");
    transcript.assert_matches("start-task_state_and_private_files");
}
