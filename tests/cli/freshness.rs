//! No answer is stale, whatever happened to the files or the cache.

use std::fs;
use std::process::Stdio;

use ctxdex::find::filter::Filter;
use ctxdex::find::list;
use ctxdex::find::search::SearchRequest;
use ctxdex::serve::pages;
use ctxdex::{Project, Snapshot};
use proptest::prelude::*;

use crate::support::{Run, Sandbox, seeded};

const FOLDERS: [&str; 6] = [
    "docs",
    "context",
    "context/a",
    "context/a/deep",
    "context/b",
    "context/b/private",
];
const NAMES: [&str; 6] = [
    "one.md",
    "two.md",
    "three.md",
    "SKILL.md",
    "data.yaml",
    ".gitignore",
];
const WORDS: [&str; 8] = [
    "amber",
    "coral",
    "corals",
    "otter",
    "WarmOak",
    "数据库",
    "t*.md",
    "\n\n## Part\n\n",
];

#[derive(Clone, Debug)]
enum Step {
    Write(String, String),
    Delete(String),
    Rename(String, String),
    DeleteCache,
}

fn step() -> impl Strategy<Value = Step> {
    let folder = || prop::sample::select(&FOLDERS[..]).prop_map(String::from);
    let file = move || {
        (folder(), prop::sample::select(&NAMES[..]))
            .prop_map(|(folder, name)| format!("{folder}/{name}"))
    };
    let text = prop::collection::vec(prop::sample::select(&WORDS[..]), 1..30)
        .prop_map(|words| words.join("\n"));
    prop_oneof![
        12 => (file(), text).prop_map(|(path, text)| Step::Write(path, text)),
        2 => file().prop_map(Step::Delete),
        1 => folder().prop_map(Step::Delete),
        3 => (file(), file()).prop_map(|(from, to)| Step::Rename(from, to)),
        2 => (folder(), folder()).prop_map(|(from, to)| Step::Rename(from, to)),
        1 => Just(Step::DeleteCache),
    ]
}

/// A step that the tree does not allow, such as deleting what is not there, does nothing.
fn take(project: &Sandbox, step: &Step) {
    let _ = match step {
        Step::Write(path, text) => return project.write(path, text),
        Step::Delete(path) => {
            fs::remove_file(project.path(path)).or_else(|_| fs::remove_dir_all(project.path(path)))
        }
        Step::Rename(from, to) => fs::rename(project.path(from), project.path(to)),
        Step::DeleteCache => fs::remove_dir_all(project.path(".ctxdex")),
    };
}

/// Lists, rankings with their scores and snippets, and pages.
fn answers(snapshot: &Snapshot) -> String {
    let search = |text| {
        snapshot
            .search(&SearchRequest {
                limit: 0,
                explain: true,
                ..SearchRequest::new(text)
            })
            .unwrap()
            .to_string()
    };
    let pages: Vec<_> = pages::stale_pages(snapshot.view())
        .0
        .into_iter()
        .map(|page| page.wanted)
        .collect();
    format!(
        "{}{:?}{pages:?}",
        list::run(snapshot.view().with_private(true), &Filter::default(), 0).unwrap(),
        ["amber coral", "\"otter amber\" oak", "ottre 数据"].map(search)
    )
}

fn answers_from_nothing(project: &Sandbox) -> String {
    let copy = Sandbox::with(&[]);
    project
        .files()
        .iter()
        .for_each(|(path, bytes)| copy.write(path, bytes));
    answers(&Project::open(copy.root()).unwrap().snapshot().unwrap())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_series_of_changes_answers_like_a_fresh_index(rounds in prop::collection::vec(prop::collection::vec(step(), 1..4), 12), watch in any::<bool>()) {
        let sandbox = Sandbox::with(&[("README.md", "amber outside the tree")]);
        let project = Project::open(sandbox.root()).unwrap();
        let project = if watch { project.watch() } else { project };
        for steps in &rounds {
            steps.iter().for_each(|step| take(&sandbox, step));
            prop_assert_eq!(answers(&project.snapshot().unwrap()), answers_from_nothing(&sandbox));
        }
    }
}

#[test]
fn an_edit_that_keeps_size_and_mtime_is_seen() {
    let project = Sandbox::with(&[("context/a.md", "amber")]);
    let modified = fs::metadata(project.path("context/a.md"))
        .unwrap()
        .modified()
        .unwrap();
    for word in ["coral", "amber", "ivory"] {
        project.text(&["list"]);
        project.write("context/a.md", word);
        fs::File::options()
            .write(true)
            .open(project.path("context/a.md"))
            .unwrap()
            .set_modified(modified)
            .unwrap();
        assert_eq!(project.search(word), ["context/a.md"]);
    }
}

#[test]
fn index_counts_what_changed() {
    let project = Sandbox::with(&[
        ("context/a.md", "a"),
        ("context/b.md", "b"),
        ("context/c.md", "c"),
    ]);
    let counts = || {
        ["documents", "added", "updated", "removed"].map({
            let indexed = project.json(&["index"]);
            move |key| indexed[key].as_u64().unwrap()
        })
    };
    assert_eq!(counts(), [3, 3, 0, 0]);
    project.write("context/a.md", "a");
    project.write("context/b.md", "changed");
    fs::rename(project.path("context/c.md"), project.path("context/d.md")).unwrap();
    assert_eq!(counts(), [3, 1, 1, 1]);
    assert_eq!(counts(), [3, 0, 0, 0]);
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let project = Sandbox::fixture("tidewatch");
    let expected = project.text(&["search", "retry jitter"]);
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| {
            bytes
                .iter()
                .enumerate()
                .map(|(at, byte)| if at % 97 == 3 { !byte } else { *byte })
                .collect()
        },
        |_| Vec::new(),
    ];
    for (damage, ending) in damages
        .iter()
        .flat_map(|damage| [(damage, "manifest"), (damage, ".layer")])
    {
        let files = fs::read_dir(project.path(".ctxdex"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let files: Vec<_> = files
            .filter(|path| path.to_string_lossy().ends_with(ending))
            .collect();
        assert!(!files.is_empty());
        // Within one tick of the clock, a write would leave the file's times as they were.
        std::thread::sleep(std::time::Duration::from_millis(20));
        files
            .iter()
            .for_each(|path| fs::write(path, damage(fs::read(path).unwrap())).unwrap());
        assert_eq!(project.text(&["search", "retry jitter"]), expected);
    }
}

#[test]
fn a_changed_config_takes_effect() {
    let project = Sandbox::with(&[("context/a.md", "请先运行测试。"), ("context/b.md", "b")]);
    let tokens = || project.json(&["get", "a"])["documents"][0]["tokens"].clone();
    assert_eq!(tokens(), 5);
    project.write(
        "ctxdex.toml",
        "[context.budget]\ntokenizer = \"cl100k_base\"\n[context.index]\nexclude = \"b.md\"",
    );
    assert_eq!(
        tokens(),
        tiktoken_rs::cl100k_base_singleton().count_ordinary("请先运行测试。")
    );
    assert_eq!(project.json(&["list"])["total"], 1);
}

#[test]
fn queries_answer_where_no_cache_can_be_written() {
    let project = Sandbox::with(&[("context/a.md", "amber"), (".ctxdex", "a file in the way")]);
    assert_eq!(project.search("amber"), ["context/a.md"]);
    project.write("context/a.md", "coral");
    assert_eq!(project.search("coral"), ["context/a.md"]);
}

#[test]
fn one_cache_folder_serves_several_projects() {
    let [apple, quince] =
        ["apple", "quince"].map(|word| Sandbox::with(&[("context/plan.md", word)]));
    for (project, word) in [(&apple, "apple"), (&quince, "quince"), (&apple, "apple")] {
        let run = Run::of(
            project
                .command(&["get", "plan"])
                .env("CTXDEX_CACHE_DIR", apple.home()),
        );
        assert!(run.stdout.ends_with(&format!("\n{word}\n")) && !project.path(".ctxdex").exists());
    }
}

#[test]
fn a_worktree_and_its_checkout_keep_apart() {
    let project = Sandbox::with(&[("plan.md", "apple")]);
    for command in [
        &["init", "-q"][..],
        &["add", "."],
        &["commit", "-qm", "plan"],
        &["worktree", "add", "-q", "trees/other"],
    ] {
        project.git(command);
    }
    project.write("trees/other/plan.md", "quince");
    let inside = Run::of(
        project
            .command(&["search", "apple quince"])
            .current_dir(project.path("trees/other")),
    );
    assert_eq!(inside.stdout, "plan.md:1  (2 tok)\n    quince\n");
    assert!(!project.path(".ctxdex").exists());
    assert_eq!(project.search("apple quince"), ["plan.md"]);
}

#[test]
fn processes_that_start_together_all_succeed() {
    let project = Sandbox::fixture("tidewatch");
    let expected = Sandbox::fixture("tidewatch").text(&["search", "gauge"]);
    let start = |arguments: &[&str]| {
        project
            .command(arguments)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let indexers = [start(&["index"]), start(&["index"])];
    let searches: Vec<_> = (0..20).map(|_| start(&["search", "gauge"])).collect();
    for search in searches {
        assert_eq!(
            String::from_utf8(search.wait_with_output().unwrap().stdout).unwrap(),
            expected
        );
    }
    assert!(
        indexers
            .into_iter()
            .all(|mut indexer| indexer.wait().unwrap().success())
    );
}

#[test]
fn a_build_killed_at_any_point_leaves_no_harm() {
    let project = Sandbox::with(&[]);
    for round in 0..12 {
        for number in 0..60 {
            project.write(
                &format!("context/{}/note-{number}.md", ["a", "b"][number % 2]),
                format!("round{round} ").repeat(50),
            );
        }
        let mut build = project
            .command(&["index"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(round * 5));
        build.kill().and_then(|()| build.wait()).unwrap();
        assert_eq!(
            project.json(&["search", &format!("round{round}")])["total"],
            60
        );
    }
    assert_eq!(project.json(&["index"])["problems"], serde_json::json!([]));
}

#[cfg(unix)]
#[test]
fn a_watcher_sees_what_raises_no_event_in_the_project() {
    let sandbox = Sandbox::with(&[
        ("context/a.md", "amber"),
        ("context/b.md", "b"),
        (".gitignore", "logs"),
    ]);
    sandbox.write("logs/c.md", "c");
    sandbox.git(&["init", "-q"]);
    let project = Project::open(sandbox.root()).unwrap().watch();
    let lines_of = |path| {
        // Once the clock has ticked, no file is read again merely for being new.
        std::thread::sleep(std::time::Duration::from_millis(30));
        project
            .snapshot()
            .unwrap()
            .view()
            .entry(path)
            .map(|entry| entry.lines())
    };
    assert_eq!(
        [lines_of("context/a.md"), lines_of("logs/c.md")],
        [Some(1), None]
    );

    let other_name = sandbox.home().join("a.md");
    fs::hard_link(sandbox.path("context/a.md"), &other_name).unwrap();
    for lines in 2..4 {
        fs::write(&other_name, "coral\n".repeat(lines)).unwrap();
        assert_eq!(lines_of("context/a.md"), Some(lines));
    }
    // The same goes for a file that has taken the place of a watched one.
    fs::rename(
        sandbox.path("context/b.md"),
        sandbox.home().join("backup.md"),
    )
    .unwrap();
    sandbox.write("context/b.md", "b");
    assert_eq!(lines_of("context/b.md"), Some(1));
    fs::hard_link(sandbox.path("context/b.md"), sandbox.home().join("b.md")).unwrap();
    fs::write(sandbox.home().join("b.md"), "b\nb\n").unwrap();
    assert_eq!(lines_of("context/b.md"), Some(2));

    sandbox.write(".git/info/exclude", "b.md");
    assert_eq!(lines_of("context/b.md"), None);
    sandbox.git(&["add", "-f", "logs/c.md"]);
    assert_eq!(lines_of("logs/c.md"), Some(1));
}

#[test]
fn a_kind_that_is_gone_or_private_does_not_change_what_a_filter_means() {
    let project = Sandbox::with(&[
        (
            "context/record.md",
            &format!("---\nkind: DecisionRecord\n---\n{}", "text ".repeat(500)),
        ),
        ("context/gone.md", "---\nkind: decision\n---\n"),
        ("context/private/mine.md", "---\nkind: decision\n---\n"),
    ]);
    std::thread::sleep(std::time::Duration::from_millis(30));
    let decisions = || {
        crate::support::column(
            &project.json(&["list", "--kind", "decision"])["items"],
            "path",
        )
    };
    assert_eq!(decisions(), ["context/gone.md"]);
    fs::remove_file(project.path("context/gone.md")).unwrap();
    assert_eq!(decisions(), ["context/record.md"]);
}

#[cfg(unix)]
#[test]
fn a_watcher_sees_a_link_lose_and_regain_its_target() {
    let sandbox = Sandbox::with(&[("AGENTS.md", "amber")]);
    std::os::unix::fs::symlink("AGENTS.md", sandbox.path("CLAUDE.md")).unwrap();
    let project = Project::open(sandbox.root()).unwrap().watch();
    let warnings = || project.snapshot().unwrap().warnings().len();
    assert_eq!(warnings(), 0);
    fs::remove_file(sandbox.path("AGENTS.md")).unwrap();
    assert_eq!(warnings(), 1);
    sandbox.write("AGENTS.md", "coral");
    assert_eq!(warnings(), 0);
}
