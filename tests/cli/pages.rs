//! INDEX.md pages.

use serde_json::json;
use tiktoken_rs::o200k_base_singleton;

use crate::support::{Sandbox, assert_has, column};

fn item(number: usize, state: &str) -> String {
    format!(
        "---\nid: TASK-{number}\ntitle: Look into matter number {number}\nstatus: {state}\n---\n{}",
        "Some words. ".repeat(100)
    )
}

#[test]
fn the_sample_projects_pages_are_current() {
    let project = Sandbox::fixture("tidewatch");
    let before = project.files();
    assert_eq!(project.json(&["index"])["written"], json!([]));
    assert_eq!(project.files(), before);
    assert_eq!(project.search("Fetch"), Vec::<String>::new());
}

#[test]
fn a_large_folder_stays_within_the_cap_with_active_items_first() {
    let project = Sandbox::with(&[(
        "context/tasks/2026/05/urgent.md",
        &item(9000, "In Progress"),
    )]);
    for number in 0..300 {
        project.write(
            &format!("context/tasks/2026/04/{number}.md"),
            item(number, ["done", "todo"][number % 2]),
        );
        project.write(&format!("context/area-{}/note.md", number % 60), "A note.");
    }
    project.text(&["index"]);
    for (page, cap) in [("context/INDEX.md", 400), ("context/tasks/INDEX.md", 800)] {
        let text = project.read(page);
        assert!(
            (cap * 3 / 4..=cap).contains(&o200k_base_singleton().count_ordinary(&text)),
            "{text}"
        );
        assert_has(
            &text,
            "Active:\n\n- TASK-9000: Look into matter number 9000 (In Progress, ~300)",
        );
    }
    assert_has(
        &project.read("context/tasks/INDEX.md"),
        "150+ done. See `ctxdex list --under context/tasks --state STATE`.",
    );
    assert!(!project.path("context/tasks/2026/INDEX.md").exists());
    let top = project.read("context/INDEX.md");
    assert!(
        (0..60).all(|area| [",", ".", "]"]
            .iter()
            .any(|end| top.contains(&format!("area-{area}{end}")))),
        "{top}"
    );

    project.write(
        "context/tasks/2026/04/1.md",
        item(1, "todo") + "A small edit.",
    );
    assert_eq!(project.json(&["index"])["written"], json!([]));
}

#[test]
fn every_byte_outside_the_markers_is_kept() {
    let (top, bottom) = (
        "\u{feff}# Ours\r\n\r\n```\r\n<!-- ctxdex:end -->\r\n```\r\nwalrus  ",
        "Below, with no line end",
    );
    let project = Sandbox::with(&[("context/INDEX.md", top), ("context/a.md", "# First")]);
    project.text(&["index"]);
    project.write(
        "context/INDEX.md",
        project.read("context/INDEX.md") + bottom,
    );
    project.write("context/b.md", "# Second");

    let check = project.run(&["index", "--check"]);
    assert_eq!(check.code, 1);
    assert_has(&check.stdout, "+- [Second](b.md)");
    project.text(&["index"]);
    let page = project.read("context/INDEX.md");
    assert!(page.starts_with(top) && page.ends_with(bottom), "{page}");
    assert_eq!(page.matches('\n').count(), page.matches("\r\n").count());
    assert_eq!(project.run(&["index", "--check"]).code, 0);
    assert_eq!(project.search("walrus"), ["context/INDEX.md"]);
}

#[test]
fn damaged_markers_never_cost_a_persons_text() {
    let (begin, end) = ("<!-- ctxdex:begin -->\n", "<!-- ctxdex:end -->\n");
    for (page, cause) in [
        (
            format!("{begin}old\nMine\n"),
            "INDEX.md:1: a ctxdex:begin marker with no ctxdex:end",
        ),
        (
            format!("Mine\n{end}"),
            "INDEX.md:2: a ctxdex:end marker with no ctxdex:begin",
        ),
        (
            format!("{begin}Mine\n{begin}{end}"),
            "INDEX.md:3: a second ctxdex:begin",
        ),
        (
            format!("{begin}<<<<<<< HEAD\nMine\n=======\n>>>>>>> main\n{end}"),
            "INDEX.md:2: an unresolved merge conflict",
        ),
    ] {
        let project = Sandbox::with(&[
            ("context/INDEX.md", &page),
            ("context/sub/a.md", "a"),
            ("context/sub/b.md", "b"),
        ]);
        let run = project.run(&["index"]);
        assert_eq!(run.code, 1);
        assert_has(&run.stderr, cause);
        assert_eq!(project.read("context/INDEX.md"), page);
        assert!(project.path("context/sub/INDEX.md").exists());
    }
}

#[test]
fn pages_keep_clear_of_processkits_tools() {
    let project = Sandbox::with(&[
        (
            "context/skills/processkit/skill-gate/SKILL.md",
            "---\nname: skill-gate\n---",
        ),
        ("context/skills/processkit/skill-gate/references/a.md", "a"),
        ("context/workitems/done/a.md", "a"),
        ("context/workitems/b.md", "b"),
        ("context/notes/a.md", "a"),
        ("context/notes/b.md", "b"),
        ("context/migrations/INDEX.md", "Theirs"),
        ("context/migrations/a.md", "a"),
    ]);
    let indexed = project.json(&["index"]);
    let written = ["INDEX.md", "notes/INDEX.md", "workitems/INDEX.markdown"];
    assert_eq!(
        indexed["written"],
        json!(written.map(|page| format!("context/{page}")))
    );
    assert_has(&indexed["notes"].to_string(), "reject an INDEX.md");
    assert_eq!(project.json(&["index"])["notes"], json!([]));
    assert_eq!(project.read("context/migrations/INDEX.md"), "Theirs");
    assert_has(
        &project.read("context/INDEX.md"),
        "[workitems](workitems/INDEX.markdown)",
    );
}

#[test]
fn a_folder_that_is_down_to_one_document_loses_its_block() {
    let project = Sandbox::with(&[
        ("context/keep.md", "k"),
        ("context/a/x.md", "x"),
        ("context/a/y.md", "y"),
        ("context/b/x.md", "x"),
        ("context/b/y.md", "y"),
        ("context/b/INDEX.md", "Mine\n "),
    ]);
    project.text(&["index"]);
    ["context/a/x.md", "context/b/x.md"]
        .iter()
        .for_each(|path| std::fs::remove_file(project.path(path)).unwrap());
    project.text(&["index"]);
    assert!(!project.path("context/a/INDEX.md").exists());
    assert_eq!(project.read("context/b/INDEX.md"), "Mine\n \n\n");
}

#[test]
fn titles_stay_text() {
    let title = "\"<!-- ctxdex:end --> <b>[x](y)</b> \\e[31m *a*\"";
    let project = Sandbox::with(&[("context/a.md", &format!("---\ntitle: {title}\n---\n"))]);
    project.text(&["index"]);
    assert_has(
        &project.read("context/INDEX.md"),
        r"[\<!-- ctxdex:end --\> \<b\>\[x\](y)\</b\> \[31m \*a\*](a.md)",
    );
    assert!(!column(&project.json(&["list"])["items"], "title")[0].contains('\u{1b}'));
}

#[test]
fn a_formatter_and_index_do_not_undo_each_other() {
    let project = Sandbox::with(&[
        ("context/a_b.md", "# A & B\n\nHow to *fire* them.\n"),
        (".markdownlint.json", "{}"),
    ]);
    project.text(&["index"]);
    let page = project.read("context/INDEX.md");
    assert_has(&page, "<!-- markdownlint-disable MD013 -->\n\n# Index of");
    assert_has(&page, "- [A \\& B](a_b.md) (~50): How to fire them\n");

    project.write(
        "context/INDEX.md",
        page.replace("- [", "*   [")
            .replace("\\&", "&")
            .replace("to fire", "to\n    fire"),
    );
    assert_eq!(project.json(&["index"])["written"], json!([]));
    project.write("context/a_b.md", "# A & B\n\nHow to glaze them.\n");
    assert_eq!(project.run(&["index", "--check"]).code, 1);
}

#[test]
fn pages_of_format_version_1_pass_while_they_are_true() {
    let project = Sandbox::fixture("released-v1/after");
    assert_has(
        &project.text(&["index", "--check"]),
        "An earlier release laid out",
    );
    project.write("context/notes/walrus.md", "# Walrus\n");
    assert_eq!(project.run(&["index", "--check"]).code, 1);
}
