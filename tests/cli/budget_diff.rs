//! `budget --diff`, on real repositories.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Run, Sandbox, assert_has, column, seeded};

/// Text that costs exactly `tokens` by o200k.
fn words(tokens: usize) -> String {
    " word".repeat(tokens)
}

fn commit(project: &Sandbox) {
    project.git(&["init", "-q", "-b", "main"]);
    project.git(&["add", "-A"]);
    project.git(&["commit", "-qm", "Save the tree"]);
}

fn committed(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::with(files);
    commit(&project);
    project
}

fn diff(project: &Sandbox, more: &[&str]) -> Value {
    project.json(&[&["budget", "--diff", "main"], more].concat())["diff"].take()
}

/// One file grown, one removed, one added and one untouched.
fn edited() -> Sandbox {
    let project = committed(&[
        ("AGENTS.md", &words(100)),
        ("context/gone.md", &words(30)),
        ("context/same.md", &words(7)),
    ]);
    project.write("AGENTS.md", words(1300));
    project.write("context/a|<b>.md", words(50));
    fs::remove_file(project.path("context/gone.md")).unwrap();
    project
}

/// Edits to the sample project, each with the text that is appended. No text means removal.
const EDITS: [(&str, Option<&str>); 9] = [
    ("AGENTS.md", Some("\nSee @src/deep/notes.txt too.\n")),
    ("CLAUDE.md", None),
    ("CLAUDE.md", Some("\n@context/notes/alert-thresholds.md\n")),
    ("context/notes/alert-thresholds.md", Some("\nMore words.\n")),
    (
        "context/notes/new.md",
        Some("---\nstatus: in-progress\n---\n# New\n"),
    ),
    ("context/notes/.gitignore", Some("new.md\n")),
    (
        "context/skills/engineering/database-migrations/SKILL.md",
        None,
    ),
    ("src/deep/notes.txt", Some("More notes.\n")),
    (
        ".claude/rules/style.md",
        Some("Be brief. @../../src/deep/notes.txt\n"),
    ),
];

proptest! {
    #![proptest_config(seeded(10))]

    /// Unchanged files are not copied out of the revision, which must make no difference.
    #[test]
    fn the_revision_costs_what_it_did_when_it_was_checked_out(
        edits in prop::collection::vec(prop::sample::select(EDITS.to_vec()), 2..7),
    ) {
        let project = Sandbox::fixture("tidewatch");
        project.write("src/deep/notes.txt", words(40));
        project.run(&["init", "--agent", "claude"]);
        let edit = |(path, text): &(&str, Option<&str>)| {
            let old = fs::read_to_string(project.path(path)).unwrap_or_default();
            match text {
                Some(text) => project.write(path, old + text),
                None => drop(fs::remove_file(project.path(path))),
            }
        };
        let (before, after) = edits.split_at(edits.len() / 2);
        before.iter().for_each(edit);
        commit(&project);
        let then = diff(&project, &["--agent", "claude"]);
        let budget = project.json(&["budget", "--agent", "claude"]);
        prop_assert_eq!(&then["sessions"][0]["before"], &budget["total"]);

        after.iter().for_each(edit);
        let now = diff(&project, &["--agent", "claude"]);
        prop_assert_eq!(&now["sessions"][0]["before"], &budget["total"]);
        if !after.iter().any(|(path, _)| path.ends_with(".gitignore") || path.ends_with("new.md")) {
            prop_assert_eq!(&now["documents"]["before"], &then["documents"]["after"]);
        }
    }
}

#[test]
fn each_changed_file_has_its_cost_then_and_now() {
    let project = edited();
    let before = project.files();
    let answer = project.json(&["budget", "--diff", "main"]);
    assert_eq!(
        (&answer["total"], &answer["status"]),
        (&json!(1300), &json!("ok"))
    );
    let (session, documents) = (&answer["diff"]["sessions"][0], &answer["diff"]["documents"]);
    assert_eq!(
        session["files"],
        json!([{"path": "AGENTS.md", "before": 100, "after": 1300}])
    );
    assert_eq!(
        (&documents["before"], &documents["after"]),
        (&json!(137), &json!(1357))
    );
    assert_eq!(
        documents["files"],
        json!([
            {"path": "AGENTS.md", "before": 100, "after": 1300},
            {"path": "context/a|<b>.md", "before": null, "after": 50},
            {"path": "context/gone.md", "before": 30, "after": null},
        ])
    );
    assert_eq!(project.files(), before);
}

#[test]
fn text_and_markdown_give_the_same_figures() {
    let project = edited();
    let text = project.text(&["budget", "--diff", "main"]);
    assert_has(
        &text,
        "Always loaded (o200k_base): 100 -> 1,300 (+1,200), within the target of 8,000\n",
    );
    assert_has(&text, "     -30  context/gone.md  (removed)\n");
    let markdown = project.text(&["budget", "--diff", "main", "--format", "markdown"]);
    assert_has(
        &markdown,
        "| Always loaded | 100 | 1,300 | +1,200 | within the target of 8,000 |\n",
    );
    assert_has(&markdown, "| context/a\\|\\<b\\>.md | – | 50 | +50 |\n");
}

#[test]
fn a_long_list_is_summed_up_and_over_the_max_is_a_finding() {
    let project = committed(&[("AGENTS.md", &words(10))]);
    (0..25).for_each(|number| project.write(&format!("context/{number}.md"), words(2)));
    project.write("AGENTS.md", words(16_001));
    let run = project.run(&["budget", "--diff", "main"]);
    assert_eq!(run.code, 1);
    assert_has(&run.stdout, "over the max of 16,000");
    assert_has(&run.stdout, "and +12 in 6 more files (--json lists them)");
}

#[test]
fn an_untouched_project_has_no_change_for_any_host_or_tokenizer() {
    for fixture in ["tidewatch", "hosts/claude", "hosts/codex", "hosts/opencode"] {
        let project = Sandbox::fixture(fixture);
        project.write(".gitattributes", "*.md export-ignore\n");
        commit(&project);
        let diff = diff(&project, &["--agent", "all", "--tokenizer", "claude"]);
        assert_eq!(
            diff["sessions"].as_array().unwrap().len(),
            ctxdex::hosts::Host::all().count()
        );
        for part in diff["sessions"]
            .as_array()
            .unwrap()
            .iter()
            .chain([&diff["documents"]])
        {
            assert_eq!(
                (&part["files"], &part["estimated"]),
                (&json!([]), &json!(true)),
                "{fixture}"
            );
        }
    }
}

#[test]
fn the_revision_keeps_its_own_imports_and_list_but_not_its_tokenizer() {
    let config = "[context.budget]\ntokenizer = 'claude'\nalways_load.files = ['old.md']\n";
    let project = committed(&[
        ("ctxdex.toml", config),
        ("old.md", &words(40)),
        ("CLAUDE.md", "@build.txt\n"),
        ("build.txt", &words(9)),
    ]);
    project.write("ctxdex.toml", "");
    project.write("CLAUDE.md", "");
    let diff = diff(&project, &[]);
    assert_eq!(
        diff["sessions"][0]["files"],
        json!([{"path": "old.md", "before": 40, "after": null}])
    );
    assert_eq!(
        column(&diff["sessions"][1]["files"], "path"),
        ["build.txt", "CLAUDE.md"]
    );
    assert_eq!(column(&diff["documents"]["files"], "path"), ["CLAUDE.md"]);
}

#[test]
fn what_was_broken_at_the_revision_is_named() {
    let project = committed(&[
        ("ctxdex.toml", "[context.budget]\ntarget_tokns = 1\n"),
        ("a.md", "\0"),
    ]);
    project.write("ctxdex.toml", "");
    project.write("a.md", words(3));
    let text = project.text(&["budget", "--diff", "main"]);
    assert_has(
        &text,
        "The revision's config is not valid, so the present one was used: ctxdex.toml:2",
    );
    assert_has(&text, "At the revision, a.md:1: NUL bytes");
}

#[test]
fn private_documents_stay_out_and_ignored_files_are_not_new() {
    let project = committed(&[
        (".gitignore", "CLAUDE.local.md\n"),
        ("CLAUDE.local.md", &words(20)),
        ("context/private/secret-pay.md", &words(5)),
        ("context/secret-plan.md", &words(5)),
    ]);
    project.write("context/private/secret-pay.md", words(9));
    project.write(
        "context/secret-plan.md",
        "---\nprivacy: user-private\n---\nMine.\n",
    );
    let diff = diff(&project, &["--agent", "claude"]);
    assert!(!diff.to_string().contains("secret"), "{diff}");
    assert_eq!(diff["sessions"][0]["files"], json!([]));
    assert_ne!(diff["sessions"][0]["before"], 0);
}

#[cfg(unix)]
#[test]
fn links_count_as_they_do_now_whether_tracked_or_ignored() {
    use std::os::unix::fs::symlink;
    let skill = "---\nname: glaze\ndescription: Mix and dip\n---\n";
    let project = Sandbox::with(&[
        ("AGENTS.md", &words(10)),
        ("context/skills/glaze/SKILL.md", skill),
        (".gitignore", ".claude\n"),
        (".claude/settings.json", "{}"),
    ]);
    symlink("AGENTS.md", project.path("CLAUDE.md")).unwrap();
    symlink("../context/skills", project.path(".claude/skills")).unwrap();
    commit(&project);
    project.write(
        "context/skills/glaze/SKILL.md",
        skill.replace("dip", "dip word word"),
    );
    let files = &diff(
        &project,
        &["--agent", "claude", "--tokenizer", "o200k_base"],
    )["sessions"][0]["files"];
    assert_eq!(column(files, "path"), [".claude/skills/glaze/SKILL.md"]);
    assert_eq!(
        files[0]["after"].as_u64().unwrap() - files[0]["before"].as_u64().unwrap(),
        2
    );
}

#[test]
fn a_project_may_be_one_folder_of_a_repository() {
    let project = committed(&[("AGENTS.md", &words(99)), ("app/AGENTS.md", &words(4))]);
    project.write("app/AGENTS.md", words(6));
    let files = &diff(&project, &["-C", "app"])["sessions"][0]["files"];
    assert_eq!(
        *files,
        json!([{"path": "AGENTS.md", "before": 4, "after": 6}])
    );
}

#[test]
fn the_temporary_copy_is_removed_and_leaves_no_cache() {
    let project = edited();
    let (temporary, cache) = (project.home().join("tmp"), project.home().join("cache"));
    fs::create_dir(&temporary).unwrap();
    let mut command = project.command(&["budget", "--diff", ":/Save the"]);
    assert_eq!(
        Run::of(
            command
                .env("TMPDIR", &temporary)
                .env("CTXDEX_CACHE_DIR", &cache)
        )
        .code,
        0
    );
    assert_eq!(
        [temporary, cache].map(|folder| fs::read_dir(folder).unwrap().count()),
        [0, 1]
    );
}

#[test]
fn anything_but_one_commit_is_refused() {
    let project = edited();
    for revision in [
        "nowhere",
        "--all",
        "--output=x",
        "main..main",
        "^main",
        "main:AGENTS.md",
        "",
    ] {
        let run = project.run(&["budget", &format!("--diff={revision}")]);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{revision}");
        assert_has(&run.stderr, &format!("git knows no commit `{revision}`"));
    }
    let run = Sandbox::with(&[("a.md", "A")]).run(&["budget", "--diff", "main"]);
    assert_eq!(run.code, 2);
    assert_has(&run.stderr, "--diff works in a git repository");
}

#[test]
fn a_repository_among_the_projects_own_files_is_not_asked() {
    let project = Sandbox::with(&[("AGENTS.md", "Fire slowly.\n")]);
    project.git(&["init", "-q", "--bare", "."]);
    project.git(&["--git-dir=.", "--work-tree=.", "add", "AGENTS.md"]);
    project.git(&["--git-dir=.", "--work-tree=.", "commit", "-qm", "Start"]);
    let run = project.run(&["budget", "--diff", "HEAD"]);
    assert_eq!(run.code, 2, "{run:#?}");
    assert_has(&run.stderr, "bare repository");
}

#[test]
fn settings_behind_a_link_count_as_they_were() {
    let project = Sandbox::with(&[
        (
            "settings/opencode.json",
            r#"{"instructions": ["rules/*.md"]}"#,
        ),
        ("rules/a.md", &words(50)),
    ]);
    std::os::unix::fs::symlink("settings/opencode.json", project.path("opencode.json")).unwrap();
    commit(&project);
    project.write("settings/opencode.json", "{}");
    let diff = diff(&project, &["--agent", "opencode"]);
    assert_eq!(diff["sessions"][0]["files"][0]["path"], "rules/a.md");
}
