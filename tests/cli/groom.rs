//! `groom`: what it proposes, and what it must not.

use crate::support::{Run, Sandbox, assert_has, column};

pub const NOW: &str = "--now=2027-01-01";

pub fn task(status: &str, updated: &str, rest: &str) -> String {
    format!("---\nstatus: {status}\nupdated: {updated}\n{rest}\n---\n")
}

/// Each candidate as `rule action path`, sorted.
fn candidates(project: &Sandbox) -> Vec<String> {
    let report = project.json(&["groom", NOW]);
    let line = |it: &serde_json::Value| {
        ["rule", "action", "path"]
            .map(|key| it[key].as_str().unwrap())
            .join(" ")
    };
    let mut lines: Vec<String> = report["candidates"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect();
    lines.sort();
    lines
}

fn entity(kind: &str, id: &str, created: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: processkit.projectious.work/v2\nkind: {kind}\nmetadata:\n  id: {id}\n  created: {created}\nspec: {{{spec}}}\n---\n"
    )
}

fn prose(topic: &str, words: usize) -> String {
    (0..words)
        .map(|number| format!("{topic}{number} "))
        .collect()
}

#[test]
fn status_words_of_plain_trees_count_as_finished() {
    let project = Sandbox::with(&[
        ("tasks/a.md", &task("Done", "2026-12-02", "")),
        (
            "tasks/b.md",
            &format!(
                "\u{feff}{}",
                task("won't fix", "March 3, 2026", "").replace('\n', "\r\n")
            ),
        ),
        ("tasks/recent.md", &task("completed", "2026-12-03", "")),
        (
            "tasks/ended-lately.md",
            &task("done", "2026-01-01", "completed_at: 2026-12-20"),
        ),
        ("tasks/open.md", &task("To Do", "2020-01-01", "")),
        (
            "tasks/completed/put-away.md",
            &task("Done", "2020-01-01", ""),
        ),
    ]);
    assert_eq!(
        candidates(&project),
        ["finished archive tasks/a.md", "finished archive tasks/b.md"]
    );
}

#[test]
fn what_is_needed_pinned_loaded_or_private_stays() {
    let done = |rest| task("done", "2026-01-01", rest);
    let project = Sandbox::with(&[
        (
            "ctxdex.toml",
            "[context.grooming]\npinned = [\"context/keep\"]\n",
        ),
        (
            "AGENTS.md",
            "Read [this](context/cited.md).\n\n@context/imported.md\n",
        ),
        ("CLAUDE.md", "@context/for-claude.md\n"),
        (
            "context/active.md",
            &(task("in-progress", "2026-01-01", "blocked_by: [T-1, by-path.md]")
                + "[x](linked.md)"),
        ),
        (
            "context/private/plan.md",
            &task("blocked", "2026-01-01", "parent: T-2"),
        ),
        ("context/private/done.md", &done("title: a")),
        ("context/by-path.md", &done("title: i")),
        ("context/blocker.md", &done("id: T-1")),
        ("context/parent.md", &done("id: T-2")),
        ("context/linked.md", &done("title: b")),
        ("context/cited.md", &done("title: c")),
        ("context/imported.md", &done("title: d")),
        ("context/for-claude.md", &done("title: e")),
        ("context/HANDOVER.md", &done("title: f")),
        ("context/owner/goals.md", &done("title: g")),
        ("context/keep/old.md", &done("title: h")),
        ("context/pinned.md", &done("pinned: true")),
        ("context/tagged.md", &done("tags: [Pinned]")),
        ("context/free.md", &done("pinned: false")),
    ]);
    assert_eq!(
        candidates(&project),
        [
            "finished archive context/free.md",
            "stalled review context/active.md"
        ]
    );
    let review = project.text(&["groom", NOW, "--format", "markdown"]);
    assert_has(
        &review,
        "| context/blocker.md | finished | context/active.md points to it |",
    );
    assert_has(&review, "a private document points to it");
    assert!(!review.contains("private/"), "{review}");
}

#[test]
fn processkits_rules_apply_with_the_cautious_reading() {
    let decision = |id, created, spec| entity("DecisionRecord", id, created, spec);
    let log = |id, created, spec| entity("LogEntry", id, created, spec);
    let project = Sandbox::with(&[
        (
            "context/d/1.md",
            &decision(
                "DEC-1",
                "2026-01-01",
                "state: superseded, superseded_by: DEC-2",
            ),
        ),
        (
            "context/d/2.md",
            &decision("DEC-2", "2026-02-01", "state: accepted, context: see LOG-2"),
        ),
        (
            "context/d/3.md",
            &decision("DEC-3", "2026-01-01", "state: superseded"),
        ),
        (
            "context/d/4.md",
            &decision("DEC-4", "2026-11-01", "state: accepted, supersedes: DEC-3"),
        ),
        (
            "context/d/5.md",
            &decision("DEC-5", "2025-01-01", "state: rejected"),
        ),
        ("context/l/1.md", &log("LOG-1", "2026-01-01", "summary: a")),
        ("context/l/2.md", &log("LOG-2", "2026-01-01", "summary: b")),
        ("context/l/3.md", &log("LOG-3", "2026-11-01", "summary: c")),
        (
            "context/l/4.md",
            &log("LOG-4", "2026-05-01", "event_type: session.standup"),
        ),
        (
            "context/migrations/applied/1.md",
            &entity("Migration", "MIG-1", "2025-06-01", "state: applied"),
        ),
        (
            "context/migrations/applied/2.md",
            &entity("Migration", "MIG-2", "2026-06-01", "state: applied"),
        ),
        (
            "context/b/1.md",
            &entity("Binding", "BIND-1", "2026-01-01", "valid_until: 2026-12-31"),
        ),
        (
            "context/b/2.md",
            &entity("Binding", "BIND-2", "2026-01-01", "valid_until: 2027-01-01"),
        ),
    ]);
    let expected = [
        "expired archive context/b/1.md",
        "old-log archive context/l/1.md",
        "old-migration review context/migrations/applied/1.md",
        "old-standup summarise context/l/4.md",
        "superseded archive context/d/1.md",
    ];
    assert_eq!(candidates(&project), expected);

    project.write(
        "processkit.toml",
        "[context.grooming]\ncadence = \"weekly\"\nrules.log_archive_age_days = 30\n",
    );
    project.write(
        "ctxdex.toml",
        "[context.grooming.actions]\nexpired = \"off\"\nold-migration = \"archive\"\n",
    );
    let expected = [
        "old-log archive context/l/1.md",
        "old-log archive context/l/3.md",
        expected[3],
        expected[4],
    ];
    assert_eq!(candidates(&project), expected);
}

#[test]
fn a_mistake_in_the_config_is_named_with_its_line() {
    let project = Sandbox::with(&[(
        "ctxdex.toml",
        "[context.grooming.actions]\nunlinkd = \"off\"\n",
    )]);
    let run = project.run(&["groom"]);
    assert_eq!(run.code, 2);
    assert_has(&run.stderr, "ctxdex.toml:2");
    assert_has(&run.stderr, "did you mean `unlinked`?");
}

#[test]
fn age_comes_from_git_and_never_from_the_files_time() {
    let done = |title: &str| format!("---\nstatus: done\ntitle: {title}\n---\n");
    let created = |title: &str| format!("---\nstatus: done\ncreated: 2026-01-01\n---\n{title}\n");
    let project = Sandbox::with(&[
        ("@ old é.md", &done("a")),
        ("edited.md", &done("b")),
        ("dirty.md", &done("c")),
        ("reworked.md", &created("d")),
    ]);
    assert_has(
        &project.text(&["groom", NOW]),
        "Age unknown for 3 documents",
    );

    project.git(&["init", "-q"]);
    project.commit_on("2026-03-01");
    project.write("edited.md", done("b, again"));
    project.write("reworked.md", created("d, again"));
    project.write("imported.md", created("e"));
    project.commit_on("2026-12-20");
    project.write("dirty.md", done("x"));
    project.write("untracked.md", done("f"));
    assert_eq!(
        candidates(&project),
        [
            "finished archive @ old é.md",
            "finished archive imported.md"
        ]
    );
    assert_has(
        &project.text(&["groom", NOW]),
        "done since 2026-03-01 (305 days, by git)",
    );
}

#[test]
fn git_runs_no_filter_of_the_checkout() {
    let project = Sandbox::with(&[
        ("a.md", "# A\n"),
        ("b.md", "# B\n"),
        (".gitattributes", "*.md filter=mark\n"),
    ]);
    project.git(&["init", "-q"]);
    project.commit_on("2026-01-01");
    project.git(&["config", "filter.mark.clean", "touch filtered; cat"]);
    project.git(&["config", "filter.mark.required", "true"]);
    project.write("a.md", "# Z\n");
    assert_eq!(candidates(&project), ["unlinked review b.md"]);
    assert!(!project.path("filtered").exists());
}

#[test]
fn copies_are_found_and_the_linked_one_is_kept() {
    let project = Sandbox::with(&[
        ("README.md", "[Guide](z-guide.md)"),
        ("z-guide.md", &prose("kiln", 300)),
        ("copy.md", &prose("kiln", 300)),
        (
            "reworded.md",
            &prose("kiln", 300).replace("kiln150", "oven"),
        ),
        ("half.md", &(prose("kiln", 150) + &prose("glaze", 150))),
        ("a/README.md", "Same words.\n"),
        ("b/README.md", "Same words.\n"),
    ]);
    assert_eq!(
        candidates(&project),
        [
            "duplicate delete copy.md",
            "near-duplicate review reworded.md"
        ]
    );
    assert_has(
        &project.text(&["groom", NOW]),
        "shares 98% of its wording with z-guide.md",
    );
}

#[test]
fn long_unlinked_and_scratch_files_are_found() {
    let dated = |body: &str| format!("---\nupdated: 2026-01-01\n---\n{body}\n");
    let project = Sandbox::with(&[
        (
            "README.md",
            "See `context/named.md`, and [this](context/with%20space.md).",
        ),
        ("src/_blackboard.md", "x"),
        ("context/_Review_Notes.md", "y"),
        (
            "context/long.md",
            &dated(&"[a line](linked.md)\n".repeat(600)),
        ),
        ("context/linked.md", &dated("a")),
        ("context/named.md", &dated("b")),
        ("context/with space.md", &dated("c")),
        ("context/lost.md", &dated("d")),
    ]);
    project.text(&["index"]);
    let expected = [
        "long-file summarise context/long.md",
        "scratch delete context/_Review_Notes.md",
        "scratch delete src/_blackboard.md",
        "unlinked review context/lost.md",
    ];
    assert_eq!(candidates(&project), expected);
}

#[test]
fn what_every_session_loads_is_checked_for_size_and_repeats() {
    let rule = "Run the whole test suite before you push anything to the main branch.";
    let project = Sandbox::with(&[
        (
            "AGENTS.md",
            &format!(
                "# Rules\n\n{rule}\n\n## History\n\n{}\n",
                prose("year", 2000)
            ),
        ),
        (
            "context/HANDOVER.md",
            &format!("# Handover\n\n- {}\n", rule.to_uppercase()),
        ),
        // No session loads both this and AGENTS.md.
        ("GEMINI.md", rule),
    ]);
    let expected = [
        "oversized-file summarise AGENTS.md",
        "oversized-section move-to-on-demand AGENTS.md",
        "repeated-paragraph delete context/HANDOVER.md",
    ];
    assert_eq!(candidates(&project), expected);
    let Run { stdout, .. } = project.run(&["groom", NOW]);
    assert_has(&stdout, "context/HANDOVER.md:3  repeats AGENTS.md:3");
    assert!(
        stdout.starts_with("[oversized-section]"),
        "the largest gain is first:\n{stdout}"
    );
}

#[test]
fn budget_and_groom_list_the_moves_that_slim_makes() {
    let section =
        |heading: &str, words: usize| format!("{heading}\n\n{}\n\n", "word ".repeat(words));
    let parts = [
        ("# Rules", 50),
        ("## Small", 100),
        ("## Middle", 500),
        ("## Large", 900),
    ];
    let project = Sandbox::with(&[(
        "AGENTS.md",
        &parts
            .map(|(heading, words)| section(heading, words))
            .concat(),
    )]);
    assert!(project.json(&["budget"])["way_back"].is_null());

    project.write("ctxdex.toml", "[context.budget]\ntarget_tokens = 10\n");
    assert_has(&project.text(&["budget"]), "does not meet the target of 10");

    project.write("ctxdex.toml", "[context.budget]\ntarget_tokens = 550\n");
    let way = &project.json(&["budget"])["way_back"];
    assert_eq!(*way, project.json(&["groom"])["way_back"]);
    assert_eq!(column(&way["moves"], "heading"), ["Large", "Middle"]);
    assert_has(
        &project.text(&["groom"]),
        "`ctxdex slim` gets back within the target of 550 in 2 moves",
    );
    assert_has(&project.text(&["check"]), "run `ctxdex slim`");

    project.text(&["slim", "--apply"]);
    assert_eq!(project.json(&["budget"])["total"], way["moves"][1]["total"]);
}

#[test]
fn what_is_named_by_path_or_by_a_nested_instruction_file_stays() {
    let active = task("in-progress", "2026-01-01", "supersedes: free.md")
        + "See context/prose.md. <a href=\"html.md#top\">It</a>, `context/two words.md`, [x](bare).";
    let done = task("done", "2020-01-01", "");
    let names = [
        "code",
        "imported",
        "deep",
        "linked",
        "prose",
        "html",
        "two words",
        "bare",
        "free",
    ];
    let paths = names.map(|name| format!("context/{name}.md"));
    let mut files = vec![
        ("AGENTS.md", "Follow the spec in `context/code.md:12`."),
        ("sub/CLAUDE.md", "@../context/imported.md\n@more.md\n"),
        ("sub/more.md", "@../context/deep.md\n@CLAUDE.md\n"),
        ("sub/AGENTS.md", "[It](../context/linked.md)"),
        ("sub/notes.md", "[It](../context/free.md)"),
        ("context/active.md", &active),
    ];
    files.extend(paths.iter().map(|path| (path.as_str(), done.as_str())));
    assert_eq!(
        candidates(&Sandbox::with(&files)),
        [
            "finished archive context/free.md",
            "stalled review context/active.md"
        ]
    );
}

#[test]
fn the_newest_handover_stays() {
    let handover = |id, day| entity("LogEntry", id, day, "event_type: session.handover");
    let project = Sandbox::with(&[
        ("context/logs/a.md", &handover("LOG-1", "2020-02-01")),
        ("context/logs/b.md", &handover("LOG-2", "2020-01-01")),
    ]);
    assert_eq!(candidates(&project), ["old-log archive context/logs/b.md"]);
}

#[test]
fn records_manuals_and_specifications_are_never_too_long() {
    let long = |line: &str| {
        format!(
            "---\nupdated: 2020-01-01\n---\n{}",
            format!("{line}\n").repeat(600)
        )
    };
    let project = Sandbox::with(&[
        (
            "README.md",
            "See [the manual](docs/manual.md), `api.md` and `0042-cones.md`.",
        ),
        ("CHANGELOG.md", &long("- A change")),
        ("docs/manual.md", &long("Turn the dial.")),
        ("docs/api.md", &long("A kiln MUST cool.")),
        ("docs/0042-cones.md", &long("Cones bend.")),
        ("docs/research.md", &long("A thought.")),
    ]);
    assert_eq!(
        candidates(&project),
        ["long-file summarise docs/research.md"]
    );
}
