//! `budget`.

use super::projects::{commit, over_budget, pottery, tidewatch};
use super::transcript::Transcript;
use crate::support::Sandbox;

#[test]
fn within_target() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("budget");
    transcript.run_both("budget --agent all");
    transcript.run("budget --tokenizer claude");
    transcript.run("budget --tokenizer cl100k_base");
    transcript.assert_matches("budget-within_target");
}

#[test]
fn over_target() {
    let project = over_budget("");
    let mut transcript = Transcript::of(&project);
    transcript.run_both("budget");
    transcript.run("budget --agent codex");
    transcript.assert_matches("budget-over_target");
}

#[test]
fn over_max() {
    let project = over_budget("max_tokens = 150");
    project.write(
        "ctxdex.toml",
        project.read("ctxdex.toml") + "always_load.files = ['AGENTS.md', 'GONE.md']\n",
    );
    let mut transcript = Transcript::of(&project);
    transcript.run("budget");
    transcript.run("budget --agent all");
    transcript.assert_matches("budget-over_max");
}

#[test]
fn claude() {
    let project = Sandbox::fixture("hosts/claude");
    std::fs::create_dir(project.home().join(".claude")).unwrap();
    std::fs::write(
        project.home().join(".claude/CLAUDE.md"),
        "Answer briefly.\n",
    )
    .unwrap();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("budget --agent claude");
    transcript.run("budget --agent claude --user");
    transcript.run("budget --agent all");
    transcript.assert_matches("budget-claude");
}

#[test]
fn codex() {
    let project = Sandbox::fixture("hosts/codex");
    let mut transcript = Transcript::of(&project);
    transcript.run("budget --agent codex");
    transcript.assert_matches("budget-codex");
}

#[test]
fn copilot() {
    let project = Sandbox::fixture("hosts/copilot");
    let mut transcript = Transcript::of(&project);
    transcript.run("budget --agent copilot");
    transcript.assert_matches("budget-copilot");
}

#[test]
fn cursor() {
    let project = Sandbox::fixture("hosts/cursor");
    let mut transcript = Transcript::of(&project);
    transcript.run("budget --agent cursor");
    transcript.assert_matches("budget-cursor");
}

#[test]
fn gemini() {
    let project = Sandbox::fixture("hosts/gemini");
    let mut transcript = Transcript::of(&project);
    transcript.run("budget --agent gemini");
    transcript.assert_matches("budget-gemini");
}

#[test]
fn opencode() {
    let project = Sandbox::fixture("hosts/opencode");
    let mut transcript = Transcript::of(&project);
    transcript.run("budget --agent opencode");
    transcript.assert_matches("budget-opencode");
}

#[test]
fn cut_by_the_host() {
    let project = Sandbox::with(&[("AGENTS.md", &("kiln\n".repeat(7000) + "# Safety\n"))]);
    let mut transcript = Transcript::of(&project);
    transcript.run("budget --agent codex");
    transcript.assert_matches("budget-cut_by_the_host");
}

#[test]
fn diff() {
    let project = over_budget("");
    commit(&project, "2026-06-01");
    let mut transcript = Transcript::of(&project);
    transcript.filter(r"\b[0-9a-f]{7}\b", "[COMMIT]");
    transcript.run("budget --diff main");
    transcript.note("A section is added to AGENTS.md, and the handover is removed.");
    project.write(
        "AGENTS.md",
        project.read("AGENTS.md") + "\n## Safety\n\nNever open a hot kiln.\n",
    );
    std::fs::remove_file(project.path("context/HANDOVER.md")).unwrap();
    transcript.run_both("budget --diff main");
    transcript.run("budget --diff main --format markdown");
    transcript.run("budget --diff main --agent all");
    transcript.run("budget --diff no-such-branch");
    transcript.assert_matches("budget-diff");
}

#[test]
fn html_page() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.note(
        "The page is written outside the project, which keeps its markup out of this record.",
    );
    transcript.run("budget --html ../home/budget.html");
    transcript.run("budget --html AGENTS.md");
    transcript.run("budget --html - --json");
    transcript.assert_matches("budget-html_page");
}
