//! `groom apply` and `groom restore`.

use std::fs;
use std::process::Stdio;

use proptest::prelude::*;

use crate::groom::{NOW, task};
use crate::support::{Sandbox, assert_has, column, seeded};

const APPLY_ALL: [&str; 4] = ["groom", "apply", "--all", NOW];
const RESTORE_ALL: [&str; 3] = ["groom", "restore", "--all"];
const LEDGER: &str = "context/archive/ctxdex-ledger.jsonl";

fn done(body: &str) -> String {
    task("done", "2026-01-01", "") + body
}

fn drop_cache(project: &Sandbox) {
    fs::remove_dir_all(project.path(".ctxdex")).unwrap();
}

/// Each file's text, so that a failure is readable.
fn texts(project: &Sandbox) -> Vec<(String, String)> {
    project
        .files()
        .into_iter()
        .map(|(path, bytes)| (path, bytes.escape_ascii().to_string()))
        .collect()
}

#[test]
fn archived_documents_leave_the_results_and_come_back() {
    let project = Sandbox::fixture("tidewatch");
    let before = texts(&project);
    assert_has(
        &project.text(&["groom", "apply", "--all", "--dry-run", NOW]),
        "Would archive",
    );
    assert_eq!(texts(&project), before);

    let archived = "context/archive/workitems/BACK-20260901_1000-WarmOak-daylight-saving-shift.md";
    assert_eq!(
        column(
            &project.json(&["groom", "apply", "--rule", "finished", NOW])["moved"],
            "to"
        ),
        [archived]
    );
    project.text(&["index", "--check"]);
    assert!(!project.search("daylight saving").contains(&archived.into()));
    assert_has(
        &project.text(&["search", "--archived", "daylight saving"]),
        archived,
    );
    assert_eq!(
        column(&project.json(&["get", "WarmOak"])["documents"], "path"),
        [archived]
    );

    project.text(&["groom", "restore", "WarmOak"]);
    assert_eq!(texts(&project), before);
    assert!(!project.path("context/archive").exists());
}

#[test]
fn a_move_clears_away_drafts_but_no_file_of_the_users() {
    let project = Sandbox::with(&[
        ("context/tasks/a.md", &done("")),
        ("README.md", "[a](context/tasks/a.md)"),
        (".ctxdex-notes.txt", "Mine."),
    ]);
    let draft = tempfile::Builder::new()
        .prefix(".ctxdex-draft-")
        .tempfile_in(project.root())
        .unwrap();
    project.text(&APPLY_ALL);
    assert_eq!(project.read(".ctxdex-notes.txt"), "Mine.");
    assert!(!draft.path().exists());
}

#[test]
fn links_of_every_form_follow_a_move_and_code_is_left_alone() {
    let links = |to: &str| {
        format!(
            "[a]({to}#top \"t\") ![b](<{to}>) <a href='{to}'>c</a> [![d](x.png)]({to})\n\n> [e](\n> {to})\n\n\
             [f]: {to}\n\n`[g](tasks/a.md)` [h](https://example.org/tasks/a.md)\n\n```\n[i](tasks/a.md)\n```\n"
        )
    };
    let project = Sandbox::with(&[
        (
            "context/tasks/a.md",
            &done("[n](../note.md) [i](../../../../issues/7) [d](img/) [s](#top) [r](/README.md)"),
        ),
        ("context/note.md", &links("./tasks/a.md")),
        (
            "context/fields.md",
            "---\ndescription: See [a](tasks/a.md), and f[0](x)\n---\n",
        ),
        (
            "README.md",
            "[a](/context/tasks/a.md) [[context/tasks/a|b]] [[a]]",
        ),
    ]);
    let before = texts(&project);
    project.text(&APPLY_ALL);
    assert_eq!(
        project.read("context/note.md"),
        links("./archive/tasks/a.md")
    );
    assert_has(
        &project.read("context/fields.md"),
        "[a](archive/tasks/a.md), and f[0](x)",
    );
    assert_eq!(
        project.read("README.md"),
        "[a](/context/archive/tasks/a.md) [[context/archive/tasks/a|b]] [[a]]"
    );
    let moved = "[n](../../note.md) [i](../../../../../issues/7) [d](../../tasks/img/) [s](#top) [r](/README.md)";
    assert_eq!(project.read("context/archive/tasks/a.md"), done(moved));
    assert!(
        !project.path("context/INDEX.md").exists(),
        "a project without pages gets none"
    );
    project.text(&RESTORE_ALL);
    assert_eq!(texts(&project), before);
}

#[test]
fn edits_made_in_between_are_kept() {
    let project = Sandbox::with(&[
        ("context/a.md", &done("")),
        ("context/private/secret.md", "[a](./../a.md)\n"),
    ]);
    assert!(!project.text(&APPLY_ALL).contains("secret"));
    assert!(!project.read(LEDGER).contains("secret"));
    project.write(
        "context/private/secret.md",
        project.read("context/private/secret.md") + "[b](../archive/a.md)",
    );
    project.write("context/archive/a.md", done("More."));
    project.text(&["groom", "restore", "context/a.md"]);
    assert_eq!(
        project.read("context/private/secret.md"),
        "[a](./../a.md)\n[b](../a.md)"
    );
    assert_eq!(project.read("context/a.md"), done("More."));
}

#[test]
fn a_page_keeps_the_place_of_its_block_while_its_folder_is_empty() {
    let page = "# Tasks\n<!-- ctxdex:begin -->\n<!-- ctxdex:end -->\nOur own words.\n";
    let project = Sandbox::with(&[
        ("context/tasks/a.md", &done("")),
        ("context/tasks/INDEX.md", page),
    ]);
    project.text(&["index"]);
    let before = texts(&project);
    project.text(&APPLY_ALL);
    assert_eq!(project.read("context/tasks/INDEX.md"), page);
    project.text(&RESTORE_ALL);
    assert_eq!(texts(&project), before);
}

#[test]
fn no_file_is_overwritten() {
    let project = Sandbox::with(&[
        ("context/a.md", &done("A")),
        ("context/b.md", &done("B")),
        ("context/archive/a.md", "Older."),
    ]);
    let run = project.run(&APPLY_ALL);
    assert_eq!(run.code, 1);
    assert_has(
        &run.stdout,
        "context/a.md: context/archive/a.md exists already",
    );
    project.write("context/b.md", "Newer.");
    let before = texts(&project);
    assert_eq!(project.run(&RESTORE_ALL).code, 1);
    assert_eq!(texts(&project), before);
    assert_eq!(project.read("context/archive/a.md"), "Older.");
    assert_eq!(project.read("context/archive/b.md"), done("B"));
}

#[test]
fn only_archive_candidates_are_moved() {
    let project = Sandbox::with(&[
        (
            "context/open.md",
            &task("open", "2026-01-01", "parent: needed"),
        ),
        ("context/needed.md", &done("")),
        ("context/_handoff.md", "Notes."),
    ]);
    let before = texts(&project);
    let refusals = [
        ("context/needed.md", 1, "context/open.md points to it"),
        ("context/_handoff.md", 1, "proposes to delete"),
        ("--rule=scratch", 2, "only archives"),
        ("nothing", 1, "no document is named"),
        ("--dry-run", 2, "required"),
    ];
    for (argument, code, cause) in refusals {
        let run = project.run(&["groom", "apply", argument, NOW]);
        assert_eq!(run.code, code, "{run:?}");
        assert_has(&(run.stdout + &run.stderr), cause);
    }
    assert_eq!(texts(&project), before);
}

#[test]
fn outside_the_tree_the_config_must_name_the_destination() {
    let project = Sandbox::with(&[("backlog/tasks/a.md", &done(""))]);
    let run = project.run(&APPLY_ALL);
    assert_eq!(run.code, 2);
    assert_has(&run.stderr, "archive = \"backlog/archive\"");

    project.write(
        "ctxdex.toml",
        "[context.index]\narchive = \"backlog/archive\"\n",
    );
    project.write(".gitignore", "archive/\n");
    assert_has(&project.run(&APPLY_ALL).stdout, "would be lost there");
    project.write(".gitignore", "");
    assert_eq!(
        column(&project.json(&APPLY_ALL)["moved"], "to"),
        ["backlog/archive/tasks/a.md"]
    );
}

#[cfg(unix)]
#[test]
fn symbolic_links_neither_break_nor_lead_a_file_out() {
    let project = Sandbox::with(&[("context/a.md", &done(""))]);
    std::os::unix::fs::symlink("context/a.md", project.path("alias.md")).unwrap();
    assert_has(
        &project.run(&APPLY_ALL).stdout,
        "a symbolic link would break",
    );
    fs::remove_file(project.path("alias.md")).unwrap();
    std::os::unix::fs::symlink(project.home(), project.path("context/archive")).unwrap();
    assert_has(&project.run(&APPLY_ALL).stdout, "leads outside the project");
    assert_eq!(fs::read_dir(project.home()).unwrap().count(), 0);
}

#[test]
fn a_bad_ledger_moves_nothing() {
    let project = Sandbox::with(&[("context/a.md", &done("")), (".env", "KEY=1")]);
    let ledgers = [
        (
            r#"{"from":"../a.md","to":"context/archive/../a.md"}"#,
            "jsonl:1: not a move",
        ),
        (
            r#"{"from":".env","to":"context/archive/.env","pending":"archive"}"#,
            "not indexed",
        ),
        ("{\"version\":1}\n<<<<<<< HEAD", "jsonl:2: not a line"),
        (r#"{"version":2}"#, "newer ctxdex"),
    ];
    for (ledger, cause) in ledgers {
        project.write(LEDGER, ledger);
        let (before, run) = (texts(&project), project.run(&APPLY_ALL));
        assert_eq!(run.code, 2);
        assert_has(&run.stderr, cause);
        assert_eq!(texts(&project), before);
    }
}

/// Kills the command as soon as `moment` holds, and says whether it had work left.
fn kill_when(project: &Sandbox, arguments: &[&str], moment: impl Fn() -> bool) -> bool {
    let mut child = project
        .command(arguments)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while !moment() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    fs::read_to_string(project.path(LEDGER)).is_ok_and(|ledger| ledger.contains("pending"))
}

#[test]
fn a_killed_run_loses_nothing_and_the_next_one_finishes_it() {
    const TASKS: usize = 24;
    let project = Sandbox::with(&[]);
    let places = |n: usize| {
        ["context", "context/archive"].map(|top| format!("{top}/tasks/{}/{n:02}.md", n % 3))
    };
    for n in 0..TASKS {
        project.write(
            &places(n)[0],
            done(&format!("Task {n}. [note](./../../notes/{n:02}.md)")),
        );
        project.write(
            &format!("context/notes/{n:02}.md"),
            format!("[task](../tasks/./{}/{n:02}.md)", n % 3),
        );
    }
    project.text(&["index"]);
    let before = texts(&project);
    project.text(&APPLY_ALL);
    let after = texts(&project);
    project.text(&RESTORE_ALL);

    let mut interrupted = 0;
    for (n, step) in [0, 11, TASKS - 1]
        .into_iter()
        .flat_map(|n| (0..5).map(move |step| (n, step)))
    {
        for (arguments, old, expected) in
            [(&APPLY_ALL[..], 0, &after), (&RESTORE_ALL[..], 1, &before)]
        {
            let watched = [
                LEDGER,
                &places(n)[1 - old],
                &format!("context/notes/{n:02}.md"),
                &places(n)[old],
                "context/INDEX.md",
            ];
            let state = || fs::read(project.path(watched[step])).ok();
            let at_start = state();
            interrupted += usize::from(kill_when(&project, arguments, || state() != at_start));
            for n in 0..TASKS {
                let copies = places(n)
                    .map(|path| fs::read_to_string(project.path(&path)).unwrap_or_default());
                assert_has(&copies.concat(), &format!("Task {n}."));
            }
            project.text(arguments);
            assert_eq!(
                texts(&project),
                *expected,
                "{arguments:?}, killed when {} changed",
                watched[step]
            );
        }
    }
    assert!(interrupted > 0);
}

const FOLDERS: [&str; 4] = ["", "tasks/", "tasks/2026/", "my notes (é)/"];

#[derive(Clone, Debug)]
struct Page {
    folder: usize,
    is_done: bool,
    saved_as: usize,
    /// The number of the target, and how the link is written.
    links: Vec<(usize, usize)>,
}

fn pages() -> impl Strategy<Value = Vec<Page>> {
    let page = (
        0..FOLDERS.len(),
        any::<bool>(),
        0..4usize,
        prop::collection::vec((0..8usize, 0..10usize), 0..6),
    );
    let page = page.prop_map(|(folder, is_done, saved_as, links)| Page {
        folder,
        is_done,
        saved_as,
        links,
    });
    prop::collection::vec(page, 2..8)
}

fn write_page(project: &Sandbox, pages: &[Page], number: usize) {
    let path_of = |number: usize| format!("{}p{number}.md", FOLDERS[pages[number].folder]);
    let Page {
        folder,
        is_done,
        saved_as,
        links,
    } = &pages[number];
    let mut text = task(
        if *is_done { "done" } else { "accepted" },
        "2026-01-01",
        &format!("title: p{number}"),
    );
    for (at, (target, form)) in links.iter().enumerate() {
        let target = path_of(target % pages.len());
        let relative = "../".repeat(FOLDERS[*folder].matches('/').count()) + &target;
        let encoded = relative.replace(' ', "%20");
        text += &match form {
            0 => format!("[a]({encoded})\n\n"),
            1 => format!("- [a](<./{relative}#x> 'title')\n\n"),
            2 => format!(
                "[a](/context/{})\n\n",
                target.replace(' ', "%20").replace('é', "%C3%A9")
            ),
            3 => format!(
                "[a][{at}]\n\n[{at}]: {}\n\n",
                encoded.replace('(', "\\(").replace(')', "\\)")
            ),
            4 => format!("| a |\n|---|\n| [`]`](x/../{encoded}) |\n\n"),
            5 => format!("!!! note\n\n    [a]({encoded})\n\n"),
            6 => format!("<A HREF = {encoded}>a</A>\n\n"),
            7 => format!("[a](mdc:context/{}:3)\n\n", target.replace(' ', "%20")),
            8 => format!("[[Context/{}|a]]\n\n", target.trim_end_matches(".md")),
            _ => format!("![a](gone.png) [b](<{relative}>)\n\n"),
        };
    }
    let bytes = match saved_as {
        0 => text.into_bytes(),
        1 => text.trim_end().into(),
        2 => format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        _ => format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
    };
    project.write(&format!("context/{}", path_of(number)), bytes);
}

/// Which documents link to which, by title, wherever they lie.
fn working_links(project: &Sandbox) -> Vec<(String, String)> {
    let snapshot = ctxdex::index::Project::open(project.root())
        .unwrap()
        .snapshot()
        .unwrap();
    let mut pairs = Vec::new();
    for from in snapshot
        .view()
        .with_archived(true)
        .entries()
        .filter(|entry| entry.role() == ctxdex::document::FileRole::Document)
    {
        let targets = from
            .links()
            .filter_map(|link| snapshot.view().with_archived(true).entry(link.target));
        pairs.extend(targets.map(|to| (from.title().to_owned(), to.title().to_owned())));
    }
    pairs.sort();
    pairs
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn apply_then_restore_gives_back_the_same_bytes(pages in pages(), has_pages: bool, one in 0..8usize, other in 0..8usize) {
        let project = Sandbox::with(&[]);
        (0..pages.len()).for_each(|number| write_page(&project, &pages, number));
        project.text(if has_pages { &["index"] } else { &["list"] });
        let (before, links) = (texts(&project), working_links(&project));

        // One by one in any order, or all at once. A page that is no candidate is refused.
        let [one, other] = [one, other].map(|number| format!("p{}", number % pages.len()));
        let steps = [&["groom", "apply", &one, NOW][..], &APPLY_ALL, &["groom", "restore", &other], &RESTORE_ALL];
        for step in steps {
            drop_cache(&project);
            prop_assert!(project.run(step).code < 2);
            prop_assert_eq!(&working_links(&project), &links, "after {:?}", step);
            let archived = project.files().iter().filter(|(path, _)| path.contains("archive/") && path.ends_with(".md")).count();
            prop_assert!(step != APPLY_ALL || archived == pages.iter().filter(|page| page.is_done).count());
        }
        prop_assert_eq!(texts(&project), before);
    }
}

#[test]
fn links_without_an_extension_follow_a_move_and_come_back() {
    let project = Sandbox::with(&[
        (
            "context/guide.md",
            "[x](w/x) [x](./w/x#top) [x](./w/x.md) [folder](w/y)",
        ),
        ("context/w/x.md", &done("[guide](../guide) [z](./z)")),
        ("context/w/y.md", &done("Y")),
        ("context/w/y/page.md", "Page"),
        ("context/w/z.md", &done("[x](./x)")),
    ]);
    let before = texts(&project);
    project.text(&["groom", "apply", "context/w/z.md", NOW]);
    project.text(&APPLY_ALL);
    assert_eq!(
        project.read("context/guide.md"),
        "[x](archive/w/x) [x](./archive/w/x#top) [x](./archive/w/x.md) [folder](w/y)"
    );
    project.text(&RESTORE_ALL);
    assert_eq!(texts(&project), before);
}

#[test]
fn links_in_fields_boxes_and_other_encodings_follow_a_move_and_come_back() {
    let project = Sandbox::with(&[
        (
            "context/café.md",
            &done("!!! note\n\n    [guide](guide.md)\n"),
        ),
        (
            "context/guide.md",
            "---\nrelated: café.md\n---\n??? tip\n\n    [a](mdc:context/café.md) <a href=café.md>a</a>",
        ),
    ]);
    project.write("context/latin.md", b"Na\xefve [a](caf\xe9.md)");
    let before = texts(&project);
    project.text(&APPLY_ALL);
    assert_eq!(
        project.read("context/guide.md"),
        "---\nrelated: archive/café.md\n---\n??? tip\n\n    [a](mdc:context/archive/café.md) <a href=archive/café.md>a</a>"
    );
    assert_eq!(
        project.read("context/archive/café.md"),
        done("!!! note\n\n    [guide](../guide.md)\n")
    );
    assert_eq!(
        fs::read(project.path("context/latin.md")).unwrap(),
        b"Na\xefve [a](archive/caf\xe9.md)"
    );
    project.text(&RESTORE_ALL);
    assert_eq!(texts(&project), before);
}

#[test]
fn a_document_stays_if_a_link_to_it_cannot_be_rewritten() {
    let project = Sandbox::with(&[
        ("context/a.md", &done("")),
        ("context/b.md", &done("[a](a.md)")),
    ]);
    let unmarked_utf16: Vec<u8> = "[a](a.md)"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    project.write("context/note.md", unmarked_utf16);
    let run = project.run(&APPLY_ALL);
    assert_eq!(run.code, 1);
    assert_has(
        &run.stdout,
        "context/a.md: the link at context/note.md:1 cannot be rewritten",
    );
    assert_eq!(project.read("context/archive/b.md"), done("[a](../a.md)"));
}

#[test]
fn a_link_that_was_archived_unchanged_is_restored_unchanged() {
    let text = done("!!! note\n\n    [guide](guide.md)\n");
    let ledger = "{\"version\":1}\n{\"from\":\"context/a.md\",\"to\":\"context/archive/a.md\"}\n";
    let project = Sandbox::with(&[
        ("context/archive/a.md", &text),
        ("context/guide.md", "Guide"),
        (LEDGER, ledger),
    ]);
    project.text(&RESTORE_ALL);
    assert_eq!(project.read("context/a.md"), text);
}

#[test]
fn links_in_frontmatter_and_in_cursor_rules_keep_their_targets() {
    let project = Sandbox::with(&[
        (
            "context/open.md",
            &task(
                "open",
                "2026-01-01",
                "parent: \"[[a]]\"\nrelated: [\"[[Old Plan]]\"]",
            ),
        ),
        (
            ".cursor/rules/rule.mdc",
            "---\nalwaysApply: true\n---\n[it](mdc:context/c.md)",
        ),
        ("context/a.md", &done("A")),
        ("context/Old Plan.md", &done("B")),
        ("context/c.md", &done("C")),
        ("context/unused.md", &done("D")),
    ]);
    assert_eq!(
        column(&project.json(&APPLY_ALL)["moved"], "from"),
        ["context/unused.md"]
    );
}

#[test]
fn neither_a_rename_nor_a_shallow_clone_makes_a_fresh_file_old() {
    let text = |body: &str| format!("---\nstatus: done\ncreated: 2025-01-01\n---\n{body}\n");
    let project = Sandbox::with(&[]);
    project.git(&["init", "-q"]);
    let paths = [
        "context/old.md",
        "context/a.md",
        "context/b.md",
        "notes/c.md",
        "context/d.md",
    ];
    paths
        .iter()
        .for_each(|path| project.write(path, text(path)));
    project.commit_on("2025-01-01");
    paths[1..]
        .iter()
        .for_each(|path| project.write(path, text(&format!("{path}, edited"))));
    project.commit_on("2026-12-27");
    let rename = |from: &str, to: &str| fs::rename(project.path(from), project.path(to)).unwrap();
    rename("context/old.md", "context/still-old.md");
    rename("context/a.md", "context/renamed.md");
    rename("notes/c.md", "context/brought-in.md");
    rename("context/b.md", "context/rewritten.md");
    project.write("context/rewritten.md", text("Other words"));
    project.commit_on("2026-12-28");
    rename("context/d.md", "context/uncommitted.md");

    let finished = |folder: &str| {
        column(
            &project.json(&["-C", folder, "groom", "--rule=finished", NOW])["candidates"],
            "path",
        )
    };
    assert_eq!(finished("."), ["context/still-old.md"]);
    project.git(&[
        "clone",
        "-q",
        "--depth=1",
        &format!("file://{}", project.root().display()),
        "../shallow",
    ]);
    assert_eq!(finished("../shallow"), [""; 0]);
}

#[test]
fn git_dates_a_document_of_any_format() {
    let text = |body: &str| format!("---\nstatus: done\ncreated: 2025-01-01\n---\n{body}\n");
    let project = Sandbox::with(&[]);
    project.git(&["init", "-q"]);
    let edited = ["context/a.md", "context/b.rst", "context/c.adoc"];
    for path in edited.iter().chain(&["context/old.rst"]) {
        project.write(path, text(path));
    }
    project.commit_on("2025-01-01");
    for path in edited {
        project.write(path, text(&format!("{path}, edited")));
    }
    project.commit_on("2026-12-27");
    let report = project.json(&["groom", "--now", "2027-01-01"]);
    assert_eq!(column(&report["candidates"], "path"), ["context/old.rst"]);
}

#[test]
fn work_in_another_encoding_keeps_what_it_links_to() {
    let project = Sandbox::with(&[("context/a.md", &done("A")), ("context/b.md", &done("B"))]);
    project.write(
        "context/open.md",
        b"---\nstatus: open\n---\nCaf\xe9 [a](a.md)",
    );
    assert_eq!(
        column(&project.json(&APPLY_ALL)["moved"], "from"),
        ["context/b.md"]
    );
}
