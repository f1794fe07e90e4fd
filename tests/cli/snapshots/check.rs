//! `check`.

use super::projects::{commit, over_budget, tidewatch};
use super::transcript::Transcript;
use crate::support::Sandbox;

#[test]
fn healthy() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("check");
    transcript.run("check --format github");
    transcript.assert_matches("check-healthy");
}

#[test]
fn documents() {
    let project = tidewatch();
    let links = "---\nparent: BACK-GoneElm\n---\n[a](gone.md)\n\n[[glossary]] [[lost]]\n";
    project.write("context/links.md", links);
    project.write("context/colon.md", "---\ntitle: Plan: two\n---\n");
    project.write("context/date.md", "---\ncreated: 03/04/2026\n---\n");
    project.write("context/binary.md", "one\n\0");
    for path in ["context/one.md", "context/two.md", "context/done/three.md"] {
        project.write(path, "---\nid: ADR-1\n---\n");
    }
    project.write(
        "context/skills/kiln/SKILL.md",
        format!("---\nname: Oven\n---\n{}", "Line.\n".repeat(501)),
    );
    let mut transcript = Transcript::of(&project);
    transcript.run_both("check");
    transcript.run("check context/links.md --format github");
    transcript.run("check context/notes");
    transcript.run("check contxt");
    transcript.assert_matches("check-documents");
}

#[test]
fn instructions() {
    let project =
        over_budget("always_load.files = ['AGENTS.md', 'GONE.md', 'context/skills/kiln/SKILL.md']");
    project.write(
        "context/skills/kiln/SKILL.md",
        "---\nname: kiln\ndescription: Fires pots.\n---\n",
    );
    project.write("CLAUDE.md", "@docs/gone.md\n@../shared.md\n");
    project.write("_coder_notes.md", "Thoughts.\n");
    commit(&project, "2026-06-01");
    let mut transcript = Transcript::of(&project);
    transcript.run("check");
    transcript.note("AGENTS.md grows past the maximum, and past what Codex reads.");
    project.write("AGENTS.md", "kiln\n".repeat(7000));
    transcript.run("check AGENTS.md");
    transcript.assert_matches("check-instructions");
}

#[test]
fn repeats() {
    let project = Sandbox::with(&[]);
    for number in 0..7 {
        project.write(
            &format!("{number}.md"),
            format!("[a](gone.md) [b](lost-{number}.md)\n"),
        );
    }
    let mut transcript = Transcript::of(&project);
    transcript.run("check");
    transcript.run("check --limit 0");
    transcript.assert_matches("check-repeats");
}

#[test]
fn handoffs() {
    let block = "## Handoff: Coder -> Reviewer\n\n**Status:** done\n**Changes:** src/gone.rs\n**Verified:** yes\n";
    let project = Sandbox::with(&[
        ("HANDOFF.md", block),
        (
            "_findings.md",
            "## RESULT\n- One\n- Two\n\n## EVIDENCE\nI am sure\n\n## RISKS\n",
        ),
        (
            "RESUME.json",
            r#"{"current_objective": "Add jitter", "todo_snapshot": ["docs"]}"#,
        ),
        (".ai-session/state.json", "{ oops"),
        ("PULSE.log", "[today] [coder] [handoff]: ingest - ready\n"),
        (
            ".agents/drops/1.drop.yaml",
            "title: Fix it\nbody: a && b\nseverity: urgent\n",
        ),
        ("out.txt", "VERDICT: MAYBE\n"),
    ]);
    let mut transcript = Transcript::of(&project);
    transcript.run("check --limit 0");
    transcript.run_both("check out.txt --form verdict");
    transcript.run("check out.txt --form essay");
    transcript.assert_matches("check-handoffs");
}
