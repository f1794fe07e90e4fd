//! What commands that write keep, and what they never write.

use crate::support::{Sandbox, assert_has};

#[test]
fn a_title_never_becomes_an_import() {
    let titles = [
        "Rotate @../.env today",
        "@../.env",
        "See [@../.env] and *@../.env*",
        "`a @../.env b",
    ];
    let project = Sandbox::with(&[("CLAUDE.md", "@context/INDEX.md\n"), (".env", "KEY=1\n")]);
    for (number, title) in titles.iter().enumerate() {
        project.write(
            &format!("context/{number}.md"),
            format!("---\ntitle: \"{title}\"\n---\n"),
        );
    }
    project.text(&["index"]);
    assert_has(
        &project.read("context/INDEX.md"),
        "[Rotate `@../.env` today](0.md)",
    );
    let budget = project.json(&["budget", "--agent", "claude"]).to_string();
    assert!(
        budget.contains("context/INDEX.md") && !budget.contains("\".env\""),
        "{budget}"
    );
}

#[test]
fn a_page_takes_another_name_beside_a_lower_case_index() {
    let project = Sandbox::with(&[
        ("context/guide/index.md", "# Welcome\n"),
        ("context/guide/kiln.md", "# Kiln\n"),
    ]);
    project.text(&["index"]);
    assert_eq!(project.read("context/guide/index.md"), "# Welcome\n");
    assert_has(&project.read("context/INDEX.md"), "(guide/INDEX.markdown)");
    project.text(&["index", "--check"]);
}

#[cfg(unix)]
#[test]
fn a_page_keeps_its_mode_and_its_other_names() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    let project = Sandbox::with(&[("context/a.md", "# A\n"), ("context/INDEX.md", "# Mine\n")]);
    let page = project.path("context/INDEX.md");
    fs::set_permissions(&page, fs::Permissions::from_mode(0o600)).unwrap();
    fs::hard_link(&page, project.home().join("copy.md")).unwrap();
    project.text(&["index"]);
    assert_has(
        &fs::read_to_string(project.home().join("copy.md")).unwrap(),
        "Index of context",
    );
    assert_eq!(
        fs::metadata(&page).unwrap().permissions().mode() & 0o777,
        0o600
    );
}
