//! Symbolic links: those inside the project count once, and none leads out of it.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Sandbox, assert_has};

#[test]
fn links_inside_the_project_count_once() {
    let project = Sandbox::with(&[
        ("context/real.md", "otter"),
        ("shared/guide.md", "walrus"),
        ("AGENTS.md", "Rules"),
    ]);
    project.write(
        "ctxdex.toml",
        "[context.budget.always_load]\nfiles = [\"AGENTS.md\", \"CLAUDE.md\"]",
    );
    for (target, link) in [
        ("real.md", "context/alias.md"),
        (".", "context/loop"),
        ("..", "context/up"),
        ("../shared", "context/one"),
        ("../shared", "context/two"),
        ("AGENTS.md", "CLAUDE.md"),
    ] {
        symlink(target, project.path(link)).unwrap();
    }
    assert_eq!(project.search("otter"), ["context/real.md"]);
    assert_eq!(project.search("walrus"), ["context/one/guide.md"]);
    assert_has(
        &project.text(&["get", "context/alias.md"]),
        "==> context/real.md",
    );
    assert_eq!(project.json(&["budget"])["total"], 1);
}

#[test]
fn nothing_outside_is_read_or_written() {
    let project = Sandbox::with(&[
        ("context/a.md", "a"),
        ("context/sub/a.md", "a"),
        (".git/config.md", "secret"),
    ]);
    let outside = project.home();
    fs::write(outside.join("secret.md"), "secret").unwrap();
    for (target, link) in [
        (outside.join("secret.md"), "context/file.md"),
        (outside.join("secret.md"), "AGENTS.md"),
        (outside.join("new.md"), "context/sub/INDEX.md"),
        (outside.clone(), "context/folder"),
        (outside.clone(), ".ctxdex"),
        (project.path(".git/config.md"), "context/git.md"),
    ] {
        symlink(target, project.path(link)).unwrap();
    }
    assert_has(
        &project.run(&["index"]).stderr,
        "context/folder:1: the link leads outside the project",
    );
    assert_eq!(project.search("secret"), Vec::<String>::new());
    for reference in [
        "context/file.md",
        "context/folder/secret.md",
        "AGENTS.md",
        "context/git.md",
    ] {
        assert_eq!(project.run(&["get", reference]).stdout, "");
    }
    assert_has(
        &project.text(&["budget"]),
        "AGENTS.md leads outside the project",
    );
    assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
}

#[test]
fn a_committed_cache_is_not_believed() {
    let other = Sandbox::with(&[("context/a.md", "planted")]);
    other.text(&["list"]);
    let project = Sandbox::with(&[("context/a.md", "genuine")]);
    for entry in fs::read_dir(other.path(".ctxdex"))
        .unwrap()
        .map(Result::unwrap)
    {
        project.write(
            &format!(".ctxdex/{}", entry.file_name().display()),
            fs::read(entry.path()).unwrap(),
        );
    }
    fs::remove_file(project.path(".ctxdex/lock")).unwrap();
    symlink(project.home().join("made"), project.path(".ctxdex/lock")).unwrap();
    assert_eq!(project.search("planted"), Vec::<String>::new());
    assert_eq!(project.search("genuine"), ["context/a.md"]);
    assert!(!project.home().join("made").exists());
}
