//! `mv`.

use std::fs;
use std::process::Stdio;

use crate::support::{Run, Sandbox, assert_has, column};

fn manual() -> Sandbox {
    Sandbox::with(&[
        (
            "ctxdex.toml",
            "[context.index]\nroots = [\"docs\"] # the manual\n\n[context.budget.always_load]\nfiles = ['AGENTS.md', \"docs/setup.md\"]\n",
        ),
        (
            "AGENTS.md",
            "Read `docs/setup.md` first.\n\n@docs/setup.md\n\n```sh\ncat docs/setup.md\n```\n",
        ),
        (
            "docs/setup.md",
            "# Setup\n\n![kiln](img/kiln.png) [Home](../AGENTS.md) [Use](use.md#firing)\n",
        ),
        (
            "docs/use.md",
            "# Use\r\n\r\nAfter [setup](./setup.md#power), see [[Setup|that page]].\r\n",
        ),
        ("docs/img/kiln.png", "\0"),
        ("docs/private/pay.md", "[setup](../setup.md)\n"),
        (
            "opencode.json",
            "{ \"instructions\": [\"docs/setup.md\"] }\n",
        ),
        ("mkdocs.yml", "nav:\n  - Setup: setup.md\n"),
        (
            "src/main.rs",
            "// See docs/setup.md.\n// Not other/docs/setup.md.\n",
        ),
    ])
}

#[test]
fn every_kind_of_reference_follows_a_document() {
    let project = manual();
    project.git(&["init", "-q"]);
    project.text(&["index"]);
    insta::assert_snapshot!(project.text(&["mv", "docs/setup.md", "docs/start/install.md"]), @"
    Moved docs/setup.md -> docs/start/install.md
    Rewrote links in 4 other files.
      AGENTS.md
      ctxdex.toml
      docs/use.md
      opencode.json
    Refreshed 1 index page.
    The old path stays on 3 lines, for you to check:
      AGENTS.md:6
      mkdocs.yml:2
      src/main.rs:1
    ");
    assert_has(
        &project.read("AGENTS.md"),
        "Read `docs/start/install.md` first.\n\n@docs/start/install.md\n",
    );
    assert_has(
        &project.read("ctxdex.toml"),
        "files = ['AGENTS.md', \"docs/start/install.md\"]",
    );
    assert_has(
        &project.read("opencode.json"),
        "[\"docs/start/install.md\"]",
    );
    assert_eq!(
        project.read("docs/start/install.md"),
        "# Setup\n\n![kiln](../img/kiln.png) [Home](../../AGENTS.md) [Use](../use.md#firing)\n"
    );
    assert_eq!(
        project.read("docs/use.md"),
        "# Use\r\n\r\nAfter [setup](./start/install.md#power), see [[install|that page]].\r\n"
    );
    assert_eq!(
        project.read("docs/private/pay.md"),
        "[setup](../start/install.md)\n"
    );
    project.text(&["index", "--check"]);
}

#[test]
fn a_dry_run_shows_each_line_and_nothing_private() {
    let project = manual();
    let before = project.files();
    let shown = project.text(&["mv", "docs", "manual", "--dry-run"]);
    assert_has(&shown, "Would move docs -> manual (3 files)");
    assert_has(&shown, "-@docs/setup.md\n+@manual/setup.md\n");
    let json = project
        .json(&["mv", "docs", "manual", "--dry-run"])
        .to_string();
    assert!(
        !shown.contains("pay") && !json.contains("pay"),
        "{shown}{json}"
    );
    assert_eq!(project.files(), before);
}

#[test]
fn a_folder_moves_whole_and_comes_back() {
    let project = manual();
    fs::create_dir(project.path("docs/empty")).unwrap();
    project.text(&["index"]);
    let before = project.files();
    let report = project.json(&["mv", "docs", "site/manual"]);
    assert_eq!(
        column(&report["moves"], "to")[1],
        "site/manual/img/kiln.png"
    );
    assert!(project.path("site/manual/empty").is_dir() && !project.path("docs").exists());
    assert_has(
        &project.read("ctxdex.toml"),
        "roots = [\"site/manual\"] # the manual",
    );
    assert_has(
        &project.read("site/manual/setup.md"),
        "![kiln](img/kiln.png) [Home](../../AGENTS.md)",
    );
    project.text(&["index", "--check"]);
    project.text(&["mv", "site/manual", "docs"]);
    assert_eq!(project.files(), before);
}

#[test]
fn paths_start_at_the_current_folder_and_a_folder_takes_what_is_moved_to_it() {
    let project = manual();
    let run = Run::of(
        project
            .command(&["mv", "use.md", "img"])
            .current_dir(project.path("docs")),
    );
    assert_has(&run.stdout, "Moved docs/use.md -> docs/img/use.md");
    assert_has(
        &project.text(&["mv", "Use", "docs/new/"]),
        "Moved docs/img/use.md -> docs/new/use.md",
    );
    assert_has(
        &project.text(&["mv", "docs/img", "docs/new"]),
        "Moved docs/img -> docs/new/img",
    );
}

#[test]
fn a_move_that_would_lose_or_break_something_changes_nothing() {
    let project = manual();
    project.write("context/archive/old.md", "Old");
    project.write(
        "context/archive/ctxdex-ledger.jsonl",
        r#"{"from":"context/old.md","to":"context/archive/old.md"}"#,
    );
    let before = project.files();
    let refusals = [
        ("docs/setup.md", "docs/use.md", "docs/use.md exists already"),
        ("docs/setup.md", "docs/USE.md", "docs/USE.md"),
        ("docs/setup.md", "docs/use.md/a.md", "a file is in the way"),
        (
            "docs/setup.md",
            "docs/set up.md",
            "AGENTS.md:3: a reference would break",
        ),
        ("docs/setup.md", "../setup.md", "outside the project"),
        ("docs/setup.md", ".git/setup.md", "outside the project"),
        ("setup.md", "install.md", "no such file"),
        ("docs", "docs/inner", "into itself"),
        (".", "inner", "root cannot move"),
        ("context", "notes", "records what was archived"),
    ];
    for (from, to, cause) in refusals {
        let run = project.run(&["mv", from, to]);
        assert_ne!(run.code, 0, "{run:?}");
        assert_has(&run.stderr, cause);
        assert_eq!(project.files(), before, "{from} -> {to}");
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_moves_only_if_it_stays_whole() {
    use std::os::unix::fs::symlink;
    let project = manual();
    symlink("setup.md", project.path("docs/alias.md")).unwrap();
    assert_has(
        &project.run(&["mv", "docs/setup.md", "setup.md"]).stderr,
        "docs/alias.md would break",
    );
    symlink("../AGENTS.md", project.path("docs/agents.md")).unwrap();
    assert_has(
        &project.run(&["mv", "docs", "site/docs"]).stderr,
        "docs/agents.md would break",
    );
    project.text(&["mv", "docs", "manual"]);
    assert!(project.path("manual/alias.md").is_symlink());
    assert_eq!(
        project.read("manual/alias.md"),
        project.read("manual/setup.md")
    );
}

#[test]
fn the_same_command_finishes_a_move_that_was_killed() {
    const PAGES: usize = 30;
    let project = Sandbox::with(&[("README.md", "# Home\n")]);
    for page in 0..PAGES {
        let link = if page % 2 == 0 {
            "[home](../README.md)"
        } else {
            ""
        };
        project.write(&format!("a/{page:02}.md"), format!("Page {page}. {link}"));
        project.write(
            &format!("notes/{page:02}.md"),
            format!("[page](../a/{page:02}.md)"),
        );
    }
    project.text(&["mv", "a", "x/b"]);
    let expected = project.files();
    for watched in [
        "x/b/00.md",
        "x/b/15.md",
        "notes/00.md",
        "notes/15.md",
        "a/00.md",
    ] {
        project.text(&["mv", "x/b", "a"]);
        let state = || fs::read(project.path(watched)).ok();
        let at_start = state();
        let mut child = project
            .command(&["mv", "a", "x/b"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while state() == at_start && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        if project.path("a").exists() {
            project.text(&["mv", "a", "x/b"]);
        }
        assert_eq!(project.files(), expected, "killed when {watched} changed");
    }
}

#[test]
fn a_link_from_outside_a_sparse_checkout_keeps_its_target_in_place() {
    let project = Sandbox::with(&[
        ("docs/a.md", "A"),
        ("docs/b.md", "B"),
        ("notes/far.md", "b, [a](../docs/a.md)"),
    ]);
    project.git(&["init", "-q"]);
    project.git(&["add", "-A"]);
    project.git(&["commit", "-qm", "Start"]);
    project.git(&["sparse-checkout", "set", "docs"]);
    assert_has(
        &project.run(&["mv", "docs/a.md", "docs/x.md"]).stderr,
        "notes/far.md:1: a reference would break",
    );
    project.text(&["mv", "docs/b.md", "docs/y.md"]);
}

#[test]
fn slim_is_still_taken_back_after_a_part_has_moved() {
    let project = Sandbox::fixture("slim");
    // A link that `mv` has rewritten comes back in its long form, and leads to the same place.
    let long_form = project
        .read("AGENTS.md")
        .replace("(#numbering)", "(AGENTS.md#numbering)");
    let mut before = project.files();
    let agents_file = before
        .iter_mut()
        .find(|(path, _)| path == "AGENTS.md")
        .unwrap();
    agents_file.1 = long_form.into_bytes();
    project.text(&["slim", "--move", "Billing", "--apply"]);
    project.text(&[
        "mv",
        ".claude/rules/billing.md",
        ".claude/rules/invoices.md",
    ]);
    project.text(&["slim", "--undo"]);
    let texts = |files: Vec<(String, Vec<u8>)>| -> Vec<(String, String)> {
        files
            .into_iter()
            .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into()))
            .collect()
    };
    assert_eq!(texts(project.files()), texts(before));
}
