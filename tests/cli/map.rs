//! The map of all documents.

use serde_json::json;
use tiktoken_rs::o200k_base_singleton;

use crate::check::findings;
use crate::support::{Sandbox, assert_has};

fn studio() -> Sandbox {
    Sandbox::with(&[
        ("README.md", "# Studio\n"),
        (
            "docs/README.md",
            "# Docs\n\nGuides for people who run a kiln. Read them all.\n",
        ),
        ("docs/firing.md", "# Firing\n"),
        ("docs/reference/cones.md", "# Cones\n"),
        ("docs/archive/2019/old.md", "# Old\n"),
        ("docs/private/pay.md", "# Pay\n"),
        (
            "src/controller/AGENTS.md",
            "This directory contains the firing schedules.\n",
        ),
        ("tasks/one.md", "---\nid: TASK-1\nstatus: todo\n---\n"),
    ])
}

#[test]
fn names_every_area_with_its_purpose() {
    let project = studio();
    insta::assert_snapshot!(project.text(&["map"]), @r"
    Each line gives a folder, what it is for, and its main documents and subfolders.

    - ./: README
    - docs/ (Guides for people who run a kiln): archive/, firing
    - docs/reference/: cones
    - src/: controller/
    - tasks/
    ");
    assert!(!project.text(&["map", "docs"]).contains("src"));
    assert_has(
        &project.run(&["map", "dosc"]).stderr,
        "there is no folder dosc",
    );
}

#[test]
fn keeps_to_any_cap_and_names_the_top_folders_first() {
    let project = studio();
    for number in 0..400 {
        project.write(&format!("docs/api-ref/module-{number}.md"), "# Module\n");
        project.write(
            &format!("docs/topic-{}/page-{number}.md", number % 20),
            "# Page\n",
        );
    }
    for cap in [40, 100, 300, 1000] {
        let map = project.text(&["map", "--tokens", &cap.to_string()]);
        assert!(
            (cap * 3 / 4..=cap).contains(&o200k_base_singleton().count_ordinary(&map)),
            "{cap}: {map}"
        );
        assert!(
            ["docs/", "src/", "tasks/"]
                .iter()
                .all(|top| map.contains(top)),
            "{map}"
        );
        assert!(
            map.matches("module-").count() <= map.matches("page-").count(),
            "{map}"
        );
    }
}

#[test]
fn is_kept_current_in_the_file_that_the_config_names() {
    for file in ["docs/MAP.md", "AGENTS.md"] {
        let project = studio();
        project.write("AGENTS.md", "# Rules\r\n\r\nBe kind.\r\n");
        project.write("ctxdex.toml", format!("[context.index]\nmap = '{file}'\n"));
        assert_eq!(project.json(&["index"])["written"], json!([file]));
        assert!(findings(&project, &[]).is_empty());
        assert!(
            project
                .read("AGENTS.md")
                .starts_with("# Rules\r\n\r\nBe kind.\r\n")
        );
        assert_eq!(project.search("cones"), ["docs/reference/cones.md"]);

        project.write("tasks/two.md", "---\nid: TASK-2\nstatus: doing\n---\n");
        assert!(findings(&project, &[]).is_empty());
        project.write("docs/glazes.md", "# Glazes\n");
        assert_has(&findings(&project, &[])[0], &format!("stale-index {file}"));
        project.text(&["mv", "docs/firing.md", "docs/baking.md"]);
        assert_has(&project.read(file), "baking, glazes");
    }
}

#[test]
fn goes_into_no_file_that_it_would_damage() {
    for file in ["Cargo.toml", "docs/INDEX.md", "../MAP.md"] {
        let project =
            Sandbox::with(&[("ctxdex.toml", &format!("[context.index]\nmap = '{file}'\n"))]);
        assert_has(
            &project.run(&["index"]).stderr,
            "ctxdex.toml:2: context.index.map",
        );
    }
}
