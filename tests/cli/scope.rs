//! What is searched, apart from where pages go.

use crate::support::{Sandbox, assert_has};

const ENTITY: &str = "---\napiVersion: processkit.projectious.work/v2\nkind: Note\nmetadata:\n  id: NOTE-1\n---\nzebra\n";
const FILES: [(&str, &str); 7] = [
    (".claude/skills/deploy/SKILL.md", "zebra"),
    (".cursor/rules/sql.mdc", "zebra"),
    ("README.md", "zebra"),
    ("api/AGENTS.md", "zebra"),
    ("context/a.md", "zebra"),
    ("docs/guide.md", "zebra"),
    ("web/.github/instructions/css.instructions.md", "zebra"),
];

fn found(project: &Sandbox) -> Vec<String> {
    let mut paths = project.search("zebra");
    paths.sort();
    paths
}

#[test]
fn every_document_is_searched_beside_a_context_folder() {
    assert_eq!(found(&Sandbox::with(&FILES)), FILES.map(|(path, _)| path));
}

#[test]
fn roots_narrow_the_search_but_keep_what_hosts_read() {
    let project = Sandbox::with(&FILES);
    project.write("ctxdex.toml", "[context.index]\nroots = [\"docs\"]");
    let kept = FILES
        .map(|(path, _)| path)
        .into_iter()
        .filter(|path| !matches!(*path, "README.md" | "context/a.md"));
    assert_eq!(found(&project), kept.collect::<Vec<_>>());
    assert_has(&project.text(&["get", "README.md"]), "zebra");
}

#[test]
fn pages_go_where_the_config_says_and_the_search_stays_whole() {
    let project = Sandbox::with(&FILES);
    project.write("docs/other.md", "x");
    project.write("ctxdex.toml", "[context.index]\npages = [\"docs\"]");
    assert_eq!(
        project.json(&["index"])["written"],
        serde_json::json!(["docs/INDEX.md"])
    );
    assert_eq!(found(&project).len(), FILES.len());
}

#[test]
fn the_page_of_an_inner_project_is_left_alone() {
    let project = Sandbox::with(&[
        ("context/a.md", "a"),
        ("app/context/b.md", "b"),
        ("app/context/c.md", "c"),
    ]);
    project.text(&["-C", "app", "index"]);
    let page = project.read("app/context/INDEX.md");
    project.text(&["index"]);
    assert_eq!(project.read("app/context/INDEX.md"), page);
}

#[test]
fn pages_cannot_go_where_nothing_is_searched() {
    let project = Sandbox::with(&FILES);
    project.write(
        "ctxdex.toml",
        "[context.index]\nroots = [\"docs\"]\npages = [\"api\"]",
    );
    assert_has(
        &project.run(&["index"]).stderr,
        "ctxdex.toml:3: context.index.pages: api lies outside the roots",
    );
}

#[test]
fn a_copy_of_an_entity_beside_the_tree_does_not_compete_for_its_id() {
    let project = Sandbox::with(&[
        ("context/notes/NOTE-1.md", ENTITY),
        ("examples/notes/NOTE-1.md", ENTITY),
    ]);
    assert_eq!(project.json(&["index"])["problems"], serde_json::json!([]));
    assert_eq!(
        project.json(&["get", "NOTE-1"])["documents"][0]["path"],
        "context/notes/NOTE-1.md"
    );

    let snapshot = ctxdex::index::Project::open(project.root())
        .unwrap()
        .snapshot()
        .unwrap();
    let served: Vec<&str> = snapshot
        .view()
        .tree_only()
        .entries_within("examples")
        .map(|entry| entry.path())
        .collect();
    assert_eq!(served, [""; 0]);
}

#[test]
fn other_formats_are_searched_by_section_and_the_rest_are_counted() {
    let project = Sandbox::with(&[
        (
            "docs/a.rst",
            "Kiln\n####\n\nFaults\n^^^^^^\n\nA zebra.\n\nOther\n^^^^^\n\nA horse.\n",
        ),
        (
            "docs/b.adoc",
            "= Glaze\n\n== Faults\n\nA zebra.\n\n== Other\n\nA horse.\n",
        ),
        ("docs/c.pdf", "zebra"),
        ("docs/d.PDF", "zebra"),
        ("docs/e.org", "zebra"),
        ("private/f.pdf", "zebra"),
    ]);
    assert_eq!(found(&project), ["docs/a.rst", "docs/b.adoc"]);
    for path in ["docs/a.rst", "docs/b.adoc"] {
        let section = project.text(&["get", path, "--section", "Faults"]);
        assert!(
            section.contains("zebra") && !section.contains("horse"),
            "{section}"
        );
    }
    assert_has(
        &project.text(&["index"]),
        "Skipped 3 documents that ctxdex cannot read: 1 .org, 2 .pdf.",
    );
}

#[test]
fn a_table_of_contents_links_to_its_pages() {
    let project = Sandbox::with(&[
        (
            "docs/index.rst",
            ".. toctree::\n\n   release-1.0\n   gone\n",
        ),
        ("docs/release-1.0.rst", "Notes\n=====\n"),
    ]);
    assert_has(
        &project.text(&["list", "--links-to", "docs/release-1.0.rst"]),
        "docs/index.rst",
    );
    let findings = project.run(&["check"]).stdout;
    assert!(
        findings.contains("gone") && !findings.contains("release"),
        "{findings}"
    );
}
