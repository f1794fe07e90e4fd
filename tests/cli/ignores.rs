//! "Ignored" means what git means.

use std::collections::BTreeSet;
use std::time::Duration;

use ctxdex::index::{Hidden, Project};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Run, Sandbox, assert_has, column, seeded};

const FOLDERS: [&str; 9] = [
    "",
    "a/",
    "a/b/",
    "B/",
    "context/",
    "context/a/",
    "pkg/",
    "pkg/a/",
    "pkg/a/b/",
];
const NAMES: [&str; 7] = [
    "x.md",
    "Y.md",
    "x.local.md",
    "{x,y}.md",
    "a-x.md",
    "é 1.md",
    ".env",
];
const PATTERN_STARTS: [&str; 9] = ["", "", "", "/", "**/", "a/", "*/", "/context/", "pkg/"];
#[rustfmt::skip]
const PATTERN_ENDS: [&str; 27] = [
    "a", "a/", "b", "B/", "context", "pkg", "*", "*/", "**", "***/x.md", "a/**", "a/**/x.md", "x.md", "X.MD", "y.md ",
    "*.md", "*.local.md", "{x,y}.md", "[xY].md", "[!x].md", "a[!b]x.md", "[[:alpha:]].md", "[x.md", "?.md", "é\\ ?.md",
    ".env", "# x.md",
];
const RULE_FILES: [&str; 8] = [
    ".gitignore",
    ".gitignore",
    "a/.gitignore",
    "context/.gitignore",
    "pkg/.gitignore",
    "pkg/a/.gitignore",
    ".git/info/exclude",
    ".git/users-ignore",
];

fn repository(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::with(files);
    project.git(&["init", "-q"]);
    project
}

fn commit(project: &Sandbox) {
    project.git(&["add", "-A"]);
    project.git(&["commit", "-qm", "files"]);
}

fn listed(project: &Sandbox, options: &[&str]) -> Vec<String> {
    let mut paths = column(
        &project.json(&[options, &["list", "--limit", "0"]].concat())["items"],
        "path",
    );
    paths.sort();
    paths
}

fn ignored_by_git(project: &Sandbox, paths: &[String]) -> BTreeSet<String> {
    let run = Run::of(
        project
            .program("git")
            .args(["-c", "core.quotePath=false", "check-ignore", "--"])
            .args(paths),
    );
    assert!(run.code < 2, "{run:#?}");
    run.stdout.lines().map(String::from).collect()
}

fn rule() -> impl Strategy<Value = (&'static str, String)> {
    let pattern = (
        select(&["", "", "!"][..]),
        select(&PATTERN_STARTS[..]),
        select(&PATTERN_ENDS[..]),
    );
    (
        select(&RULE_FILES[..]),
        pattern.prop_map(|(sign, start, end)| format!("{sign}{start}{end}\n")),
    )
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_index_and_the_view_agree_with_git_on_every_file(
        rules in vec(rule(), 1..10),
        tracked in vec((select(&FOLDERS[..]), select(&NAMES[..])), 0..4),
        ignores_case in any::<bool>(),
        top in select(&["", "", "pkg/"][..]),
    ) {
        let files: Vec<String> = FOLDERS.iter().flat_map(|folder| NAMES.map(|name| format!("{folder}{name}"))).collect();
        let project = repository(&files.iter().map(|path| (path.as_str(), "text")).collect::<Vec<_>>());
        let settings = format!("[core]\nignoreCase = {ignores_case}\nexcludesFile = .git/users-ignore\n");
        project.write(".git/config", project.read(".git/config") + &settings);
        for (file, pattern) in &rules {
            project.write(file, std::fs::read_to_string(project.path(file)).unwrap_or_default() + pattern);
        }
        // A project of which git tracks nothing may be no part of the repository around it.
        let mut tracked: Vec<String> = tracked.iter().map(|(folder, name)| format!("{folder}{name}")).collect();
        tracked.push("pkg/x.md".into());
        project.git(&[vec!["add", "-f"], tracked.iter().map(String::as_str).collect()].concat());

        let ignored = ignored_by_git(&project, &files);
        let is_context_document = |path: &&String| path.starts_with("context/") && path.ends_with(".md");
        let is_context_kept_out =
            files.iter().filter(is_context_document).all(|path| ignored.contains(path) || tracked.contains(path));
        let snapshot = Project::open(project.path(top)).unwrap().snapshot().unwrap();
        let view = snapshot.view();
        for file in files.iter().filter(|file| !(is_context_kept_out && is_context_document(file))) {
            let Some(path) = file.strip_prefix(top) else { continue };
            let is_ignored = ignored.contains(file);
            prop_assert_eq!(view.hides_path(path), is_ignored.then_some(Hidden::Ignored), "{}", file);
            prop_assert_eq!(view.is_indexed(path), !is_ignored && path.ends_with(".md"), "{}", file);
        }
    }
}

#[test]
fn a_tree_that_is_kept_out_of_git_is_indexed_without_its_secrets() {
    for rule in [
        "context",
        "/context/*\n!/context/.gitkeep",
        "context/**",
        "*.md",
        "*",
    ] {
        let rules = format!("{rule}\n*.secret.md\n");
        let project = repository(&[
            (".gitignore", &rules),
            ("context/a/x.md", "x"),
            ("context/pay.secret.md", "y"),
        ]);
        assert_eq!(listed(&project, &[]), ["context/a/x.md"], "{rule}");
    }
}

#[test]
fn a_tracked_page_lists_only_what_git_has() {
    let project = repository(&[
        (".gitignore", "context/"),
        ("context/shared.md", "x"),
        ("context/mine.md", "y"),
    ]);
    project.write("context/INDEX.md", "");
    project.git(&["add", "-f", "context/INDEX.md", "context/shared.md"]);
    assert_eq!(listed(&project, &[]), ["context/shared.md"]);
}

#[test]
fn a_dot_ignore_file_hides_more_and_publishes_nothing() {
    let project = repository(&[
        (".gitignore", "mine.md"),
        (".ignore", "!mine.md\nnoise.md\ncontext/"),
        ("mine.md", "x"),
        ("noise.md", "x"),
        ("context/a.md", "x"),
    ]);
    commit(&project);
    assert_eq!(listed(&project, &[]), ["context/a.md"]);
}

#[test]
fn the_users_own_ignore_file_counts() {
    let project = repository(&[
        ("a.md", "x"),
        ("a.local.md", "x"),
        ("../home/.config/git/ignore", "*.local.md"),
    ]);
    assert_eq!(listed(&project, &[]), ["a.md"]);
}

#[test]
fn a_project_in_an_ignored_folder_of_another_repository_is_indexed() {
    let project = repository(&[
        (".gitignore", "*\nmine.md"),
        ("work/a.md", "x"),
        ("work/mine.md", "x"),
    ]);
    assert_eq!(listed(&project, &["-C", "work"]), ["a.md"]);
}

#[test]
fn git_is_run_only_when_its_index_has_changed() {
    let project = repository(&[
        (".gitignore", "logs"),
        ("logs/kept.md", "x"),
        ("logs/other.md", "x"),
    ]);
    project.git(&["add", "-f", "logs/kept.md"]);
    project.git(&["update-index", "--index-version", "4", "--split-index"]);
    // A stamp vouches for a file only once the clock has ticked.
    std::thread::sleep(Duration::from_millis(30));
    assert_eq!(listed(&project, &[]), ["logs/kept.md"]);
    assert_has(
        &Run::of(project.command(&["list"]).env("PATH", "")).stdout,
        "logs/kept.md",
    );
    project.git(&["add", "-f", "logs/other.md"]);
    assert_eq!(listed(&project, &[]), ["logs/kept.md", "logs/other.md"]);
}

#[test]
fn a_submodule_has_its_own_rules_in_any_worktree() {
    let library = repository(&[
        (".gitignore", "logs"),
        ("notes.md", "x"),
        ("logs/kept.md", "x"),
    ]);
    library.git(&["add", "-f", "."]);
    commit(&library);
    let project = repository(&[(".gitignore", "notes.md"), ("context/a.md", "x")]);
    let submodule = ["-c", "protocol.file.allow=always", "submodule", "-q"];
    project.git(
        &[
            &submodule[..],
            &["add", library.root().to_str().unwrap(), "context/shared"],
        ]
        .concat(),
    );
    commit(&project);
    project.git(&["worktree", "add", "-q", "other"]);
    project.git(&[&["-C", "other"], &submodule[..], &["update", "--init"]].concat());

    let expected = [
        "context/a.md",
        "context/shared/logs/kept.md",
        "context/shared/notes.md",
    ];
    assert_eq!(listed(&project, &[]), expected);
    assert_eq!(listed(&project, &["-C", "other"]), expected);
}

#[test]
fn a_clone_that_is_no_submodule_keeps_the_rules_around_it() {
    let project = repository(&[
        (".gitignore", "mine.md"),
        ("lib/a.md", "x"),
        ("lib/mine.md", "x"),
        ("app/mine.md", "x"),
    ]);
    project.git(&["init", "-q", "lib"]);
    project.write("app/.git/junk", "");
    assert_eq!(listed(&project, &[]), ["lib/a.md"]);
    assert_eq!(listed(&project, &["-C", "app"]), [""; 0]);
}

#[test]
fn what_a_sparse_checkout_lacks_is_neither_broken_nor_dropped() {
    let project = repository(&[
        ("context/a/x.md", "[y](../b/y.md)"),
        ("context/b/y.md", "# Y"),
    ]);
    project.text(&["index"]);
    commit(&project);
    project.git(&["sparse-checkout", "set", "context/a"]);
    project.text(&["check"]);
    project.text(&["index"]);
    project.git(&["diff", "--quiet"]);
}

#[test]
fn a_hooks_environment_does_not_move_the_repository() {
    let project = repository(&[("pkg/context/a.md", "x"), ("pkg/_findings.md", "x")]);
    commit(&project);
    let other = repository(&[]);
    for git_folder in [project.path(".git"), other.path(".git")] {
        let mut check = project.command(&["-C", "pkg", "check"]);
        check
            .env("GIT_DIR", &git_folder)
            .env("GIT_INDEX_FILE", git_folder.join("index"));
        assert_has(&Run::of(&mut check).stdout, "git tracks this file");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_as_hidden_as_its_target() {
    let project = repository(&[
        (".gitignore", "/mine.md\n/scratch/\n/docs/draft.md"),
        ("mine.md", "x"),
        ("scratch/a.md", "x"),
        ("docs/draft.md", "x"),
        ("docs/guide.md", "x"),
        ("private/a.md", "x"),
        ("skills/pay/SKILL.md", "---\nprivate: true\n---\n"),
        ("skills/pay/rates.md", "x"),
        ("context/a.md", "x"),
    ]);
    let targets = [
        "mine.md",
        "scratch",
        "docs",
        "private/a.md",
        "skills/pay/rates.md",
    ];
    for (link, target) in ["1.md", "2", "3", "4.md", "5.md"].into_iter().zip(targets) {
        std::os::unix::fs::symlink(project.path(target), project.path("context").join(link))
            .unwrap();
    }
    assert_eq!(
        listed(&project, &[]),
        ["context/3/guide.md", "context/a.md"]
    );
}

#[test]
fn a_private_skill_inside_a_public_one_keeps_its_files_private() {
    let project = Sandbox::with(&[
        ("kit/SKILL.md", "x"),
        (
            "kit/pay/SKILL.md",
            "--- # settings\nprivate: true\n--- # end\n",
        ),
        ("kit/pay/rates.md", "x"),
    ]);
    assert_eq!(listed(&project, &[]), ["kit/SKILL.md"]);
    project.write("kit/pay/SKILL.md", "x");
    assert_eq!(listed(&project, &[]).len(), 3);
}

#[cfg(unix)]
#[test]
fn a_name_with_a_control_character_is_refused_and_shown_escaped() {
    let project = Sandbox::with(&[("a.md", "x")]);
    project.text(&["list"]);
    project.write("two\nlines\u{1b}.md", "x");
    let run = project.run(&["list"]);
    assert_has(
        &run.stderr,
        r"two\nlines\u{1b}.md:1: the name is not valid UTF-8, or holds a backslash or a control",
    );
    assert!(!run.stdout.contains("lines"));
}
