//! Getting documents, at each level.

use crate::support::{Sandbox, assert_has};

fn text_of(project: &Sandbox, arguments: &[&str]) -> String {
    project.json(&[&["get"], arguments].concat())["documents"][0]["text"].as_str().unwrap().into()
}

#[test]
fn levels_go_from_the_index_to_the_whole_file() {
    let project = Sandbox::fixture("tidewatch");
    let level = |level| text_of(&project, &["database-migrations", "--level", level]);
    assert_eq!(level("0"), project.read("context/skills/engineering/INDEX.md"));
    assert_eq!(level("3"), project.read("context/skills/engineering/database-migrations/SKILL.md"));
}

#[test]
fn sections_fields_and_lines_can_be_had_alone() {
    let project = Sandbox::fixture("tidewatch");
    assert!(
        text_of(&project, &["AGENTS.md", "--section", "testing"])
            .starts_with("## Testing\n\nRun `make test`")
    );
    assert!(
        text_of(&project, &["BoldHeron", "--section", "rationale"])
            .starts_with("  rationale: |\n    With a fixed")
    );
    assert_eq!(text_of(&project, &["CalmOtter", "--section", "priority"]), "high\n");
    assert_eq!(text_of(&project, &["glossary", "--lines", "1-2"]), "# Glossary\n\n");
    let run = project.run(&["get", "alert-thresholds", "--section", "nothing"]);
    assert_eq!(run.code, 1);
    assert_has(&run.stderr, "Levels; Repeats");
}

#[test]
fn an_ambiguous_reference_lists_candidates_and_spares_the_others() {
    let project = Sandbox::fixture("tidewatch");
    let run = project.run(&["get", "workitem-transitioned", "glossary", "nothing-like-it"]);
    assert_eq!(run.code, 1);
    assert_has(&run.stderr, "fits 2 documents");
    assert_has(&run.stderr, "LOG-20261103_0840-RedKite");
    assert_has(&run.stderr, "no document is named `nothing-like-it`");
    assert_has(&run.stdout, "Chart datum");
}

#[test]
fn only_the_projects_own_markdown_is_served() {
    let project = Sandbox::with(&[
        ("context/a.md", "a"),
        (".gitignore", "local.md"),
        ("local.md", "secret"),
        (".env", "secret"),
    ]);
    std::fs::write(project.home().join("outside.md"), "secret").unwrap();
    let absolute = project.home().join("outside.md");
    for reference in ["local.md", ".env", "../home/outside.md", absolute.to_str().unwrap()] {
        let run = project.run(&["get", reference]);
        assert_eq!((run.code, run.stdout.as_str()), (1, ""), "{reference}");
    }
}

#[test]
fn level_0_is_never_stale() {
    let project = Sandbox::with(&[("context/a.md", "# Layoffs"), ("context/b.md", "# Lunch")]);
    project.text(&["index"]);
    project.write("context/a.md", "---\nprivate: true\n---\n# Layoffs");
    let page = text_of(&project, &["b", "--level", "0"]);
    assert!(page.contains("Lunch") && !page.contains("Layoffs"), "{page}");
}

#[test]
fn a_trail_tells_sections_of_one_name_apart() {
    let project = Sandbox::with(&[("context/a.md", "## Mac\n### Setup\nbrew\n## Linux\n### Setup\napt\n")]);
    assert_eq!(text_of(&project, &["a", "--section", "Linux > Setup"]), "### Setup\napt\n");
}
