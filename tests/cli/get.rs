//! Getting documents, at each level.

use crate::support::{Sandbox, assert_has};

fn text_of(project: &Sandbox, arguments: &[&str]) -> String {
    project.json(&[&["get"], arguments].concat())["documents"][0]["text"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn levels_go_from_the_index_to_the_whole_file() {
    let project = Sandbox::fixture("tidewatch");
    let level = |level| text_of(&project, &["database-migrations", "--level", level]);
    assert_eq!(
        level("0"),
        project.read("context/skills/engineering/INDEX.md")
    );
    assert_eq!(
        level("3"),
        project.read("context/skills/engineering/database-migrations/SKILL.md")
    );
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
    assert_eq!(
        text_of(&project, &["CalmOtter", "--section", "priority"]),
        "high\n"
    );
    assert_eq!(
        text_of(&project, &["glossary", "--lines", "1-2"]),
        "# Glossary\n\n"
    );
    let run = project.run(&["get", "alert-thresholds", "--section", "nothing"]);
    assert_eq!(run.code, 1);
    assert_has(&run.stderr, "Levels; Repeats");
}

#[test]
fn an_ambiguous_reference_lists_candidates_and_spares_the_others() {
    let project = Sandbox::fixture("tidewatch");
    let run = project.run(&[
        "get",
        "workitem-transitioned",
        "glossary",
        "nothing-like-it",
    ]);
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
    for reference in [
        "local.md",
        ".env",
        "../home/outside.md",
        absolute.to_str().unwrap(),
    ] {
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
    assert!(
        page.contains("Lunch") && !page.contains("Layoffs"),
        "{page}"
    );
}

#[test]
fn a_trail_tells_sections_of_one_name_apart() {
    let project = Sandbox::with(&[(
        "context/a.md",
        "## Mac\n### Setup\nbrew\n## Linux\n### Setup\napt\n",
    )]);
    assert_eq!(
        text_of(&project, &["a", "--section", "Linux > Setup"]),
        "### Setup\napt\n"
    );
}

#[test]
fn every_printed_place_is_a_reference() {
    let text = "# Kiln\n\nIntro.\n\n## What's new in v1.2?\n\nA damper.\n\n## Mac\n### Setup\nbrew\n## Linux\n### Setup\napt\n";
    let project = Sandbox::with(&[("docs/kiln.md", text), ("docs/C#.md", "Sharp.\n")]);
    let places = [
        ("docs/kiln.md:7", "## What's new in v1.2?\n\nA damper.\n"),
        ("kiln:3-3,7-7", "Intro.\nA damper.\n"),
        (
            "docs/kiln.md#whats-new-in-v12",
            "## What's new in v1.2?\n\nA damper.\n\n",
        ),
        ("docs/kiln.md#setup-1", "### Setup\napt\n"),
        ("docs/kiln.md#Mac > Setup", "### Setup\nbrew\n"),
        ("docs/C#.md", "Sharp.\n"),
    ];
    for (place, expected) in places {
        assert_eq!(text_of(&project, &[place]), expected, "{place}");
    }
    let header = project
        .text(&["load", "brew"])
        .lines()
        .next()
        .unwrap()
        .to_owned();
    assert_has(&text_of(&project, &[&header]), "brew");
    assert_has(
        &project.text(&["load", "damper", "--skip", "docs/kiln.md:7"]),
        "which you have",
    );
    assert_has(
        &project.run(&["get", "docs/kiln.md:99"]).stderr,
        "has 14 lines",
    );
}

#[test]
fn a_path_outside_is_no_name_for_the_top_skill() {
    let project = Sandbox::with(&[("SKILL.md", "---\nname: top\ndescription: d\n---\n# Top\n")]);
    assert_eq!(project.run(&["get", "../nothing"]).code, 1);
}

#[test]
fn a_path_is_found_in_either_form_of_its_accents() {
    let project = Sandbox::with(&[("cafe\u{301}/me\u{301}nu.md", "Tea.\n")]);
    assert_eq!(text_of(&project, &["caf\u{e9}/m\u{e9}nu.md"]), "Tea.\n");
    assert_eq!(project.json(&["list", "--under", "caf\u{e9}"])["total"], 1);
}
