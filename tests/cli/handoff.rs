//! The files that agents leave for each other: a sound one of each form, then ways to spoil it.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::check::findings;
use crate::support::{Run, Sandbox, assert_has};

const BLOCK: &str = "## Handoff: Coder -> Reviewer\n\n**Status:** complete\n**Changes:** `src/a.rs`, src/old.rs (deleted)\n\
                     **Verified:** `cargo test` passes, e.g. on Node.js\n**Blockers:** none\n**Next:** Review the retry\n";
const REPORT: &str =
    "## RESULT\nThe retry works.\n\n## EVIDENCE\n- src/a.rs:wait sleeps\n\n## RISKS\nNone known.\n";
const RESUME: &str = r#"{
  "current_objective": "Add jitter", "phase": "build", "resume_hint": "Open the retry module",
  "todo_snapshot": ["done: queue", "pending: docs", "in-progress: randomise the wait"],
  "uncommitted_changes": ["src/a.rs"], "extra": 1
}"#;
const STATE: &str = r#"{
  "goal": "Add jitter", "decisions": [], "risks": [], "open": ["Pick the ceiling"],
  "changed": ["src/a.rs"],
  "verified": ["cargo test passes"]
}"#;
const STATE_FILE: &str = ".ai-session/state.json";

fn project_with(path: &str, text: &str) -> Sandbox {
    let project = Sandbox::with(&[
        ("src/a.rs", "fn wait() {}\n"),
        ("src/b.rs", "\n"),
        ("AGENTS.md", "# Testing\n"),
    ]);
    project.write(path, text);
    project
}

/// Gives a file a modification time some hours from now.
fn saved_in(project: &Sandbox, path: &str, hours: i64) {
    let (now, span) = (
        SystemTime::now(),
        Duration::from_secs(hours.unsigned_abs() * 3600),
    );
    let time = if hours < 0 { now - span } else { now + span };
    File::options()
        .write(true)
        .open(project.path(path))
        .unwrap()
        .set_modified(time)
        .unwrap();
}

/// `sound` has no finding, however it is saved. Each replacement in it gives an error that says so much.
#[track_caller]
fn assert_form(path: &str, arguments: &[&str], sound: &str, spoilers: &[(&str, &str, &str)]) {
    let project = project_with(path, sound);
    let check = |text: &str| {
        project.write(path, text);
        project.run(&[&["check"], arguments].concat())
    };
    assert_eq!(check(sound).stdout, "No findings.\n");
    assert_eq!(
        check(&format!("\u{feff}\n{sound}\n\n").replace('\n', "\r\n")).stdout,
        "No findings.\n"
    );
    for (old, new, message) in spoilers {
        assert_has(sound, old);
        let run = check(&sound.replacen(old, new, 1));
        assert_has(&run.stdout, message);
        assert_eq!(run.code, 1);
    }
}

#[test]
fn a_handoff_block() {
    let spoilers = [
        (
            "**Blockers:** none\n",
            "",
            "HANDOFF.md:1: the handoff lacks **Blockers:**",
        ),
        (" Review the retry", "", "lacks **Next:**"),
        (
            "complete",
            "done",
            "HANDOFF.md:3: Status must be `complete` or `partial` or `blocked`, not `done`",
        ),
        (
            "src/a.rs",
            "src/c.rs",
            "HANDOFF.md:4: src/c.rs does not exist",
        ),
        (
            "`src/a.rs`, src/old.rs (deleted)",
            "many things",
            "Changes must list file paths",
        ),
        (
            "## Handoff",
            "## Notes",
            "there is no `## Handoff: From -> To` block",
        ),
    ];
    assert_form("HANDOFF.md", &[], BLOCK, &spoilers);
    let dressed = "# Log\n### handoff: A → B\n- status: Partial\n- **Changes**:\n  - src/a.rs: jitter\n#### Verified\nno\n- Blockers: -\n- NEXT: b\n";
    assert_form(
        "notes/any.md",
        &["notes/any.md"],
        dressed,
        &[("- NEXT: b\n", "", "lacks **Next:**")],
    );
}

#[test]
fn prose_about_handoffs_and_examples_of_them_are_left_alone() {
    let page = "# Work\n\n## Handoff\n\nTell the next person.\n\n## Result\n\nGood.\n\n```\n## Handoff: A -> B\n**Status:** x\nVERDICT: x\n```\n";
    for path in ["HANDOVER.md", "docs/handoff.md", "guide.md"] {
        assert!(findings(&project_with(path, page), &[path]).is_empty());
    }
    assert!(findings(&project_with("resume.json", r#"{ "basics": {} }"#), &[]).is_empty());
    assert_eq!(
        findings(&project_with("a.md", page), &["a.md", "--form", "handoff"]),
        ["handoff-form a.md:3"]
    );
}

#[test]
fn a_report() {
    let spoilers = [
        ("## EVIDENCE", "## Why", "the report lacks its EVIDENCE"),
        ("The retry works.\n", "", "the report lacks its RESULT"),
        (
            "The retry works.",
            "- One\n- Two",
            "RESULT must be one conclusion",
        ),
        ("src/a.rs:wait sleeps", "I am sure", "EVIDENCE cites no"),
        ("src/a.rs", "src/c.rs", "out.md:5: src/c.rs does not exist"),
        ("None known.", "", "RISKS is empty; leave it out"),
    ];
    assert_form("out.md", &["out.md"], REPORT, &spoilers);
    assert_form(
        "_findings.md",
        &[],
        "RESULT: It works.\nEVIDENCE: `make` exits 0\n",
        &[("`make` exits 0", "", "lacks its EVIDENCE")],
    );
}

#[test]
fn a_verdict() {
    let spoilers = [
        ("PASS", "MAYBE", "out.txt:3: the verdict must read"),
        (" — all green", "", "the verdict must read"),
        (
            "green\n",
            "green\nThanks!\n",
            "the VERDICT must be the last line",
        ),
    ];
    let sound = "Looked.\n\nVERDICT: PASS — all green\n";
    assert_form("out.txt", &["out.txt"], sound, &spoilers);
    assert_form(
        "out.txt",
        &["out.txt", "--form", "verdict"],
        sound,
        &[("VERDICT:", "", "the last line must be")],
    );
}

#[test]
fn a_resume_file() {
    let spoilers = [
        (r#""phase": "build","#, "", "the file lacks `phase`"),
        (
            "pending: docs",
            "docs",
            "RESUME.json:3: `todo_snapshot[1]` must start with",
        ),
        (
            r#"["src/a.rs"]"#,
            r#""src/a.rs""#,
            "`uncommitted_changes` must be a list",
        ),
        ("src/a.rs", "c.rs", "RESUME.json:4: c.rs does not exist"),
        (": 1", ": 1,", "RESUME.json:5: invalid JSON"),
    ];
    assert_form("RESUME.json", &[], RESUME, &spoilers);
}

#[test]
fn a_state_file() {
    let spoilers = [
        (
            r#""decisions": [], "risks": [],"#,
            "",
            "the file lacks `decisions`, `risks`",
        ),
        (
            "src/a.rs",
            "src/c.rs",
            "state.json:3: src/c.rs does not exist",
        ),
        (
            r#""risks""#,
            r#""transcript": "Hello", "risks""#,
            "`transcript` holds a transcript",
        ),
    ];
    assert_form(STATE_FILE, &[], STATE, &spoilers);
    let project = project_with(STATE_FILE, STATE);
    project.git(&["init", "-q"]);
    project.git(&["add", "-A"]);
    assert_eq!(
        findings(&project, &[]),
        ["scratch-file .ai-session/state.json:1"]
    );
}

#[test]
fn a_pulse_log() {
    let sound = "[2026-11-03T08:40:00Z] [coder] [handoff]: ingest — ready\n[2026-11-03T09:00+01:00] [lead] [note]: all - seen\n";
    let spoilers = [
        (
            "2026-11-03T08:40:00Z",
            "today",
            "PULSE.log:1: `today` is no ISO time",
        ),
        (" [note]", "", "PULSE.log:2: the event is missing"),
        ("ingest — ", "", "the scope or the text is missing"),
    ];
    assert_form("PULSE.log", &[], sound, &spoilers);
}

#[test]
fn a_drop() {
    let sound = "title: Fix the retry\nbody: It never waits.\nseverity: High\nhuman_gate: false\nrebuild_required: true\n";
    let spoilers = [
        (
            "High",
            "urgent",
            "1.drop.yaml:3: `severity` must be `critical` or",
        ),
        ("false", "later", "`human_gate` must be true or false"),
        ("waits", "waits && fails", "`body` must not hold &&"),
        ("retry", "$(retry)", "`title` must not hold $("),
        ("retry", "`retry`", "`title` must not hold `"),
        ("title: Fix the retry\n", "", "the file lacks `title`"),
    ];
    assert_form(".agents/drops/1.drop.yaml", &[], sound, &spoilers);
}

#[test]
fn a_slice() {
    let spoilers = [
        ("constraints", "wishes", "the file lacks `constraints`"),
        ("src/a.rs", "src/c.rs", "src/c.rs does not exist"),
        ("#testing", "", "cites all of AGENTS.md"),
    ];
    let yaml = "slice_objective: Add jitter\nrelevant_files: [src/a.rs, AGENTS.md#testing]\n\
                acceptance_criteria: [Tests pass]\nconstraints: []\nreference_skills: [retries]\n";
    assert_form("task.yaml", &["task.yaml"], yaml, &spoilers);
    assert_form(
        "task.yaml",
        &["task.yaml"],
        yaml,
        &[("[retries]", r#"["Step 1\nStep 2"]"#, "not its content")],
    );
    let markdown = "## Slice objective\nAdd jitter\n## Relevant files\n- src/a.rs\n- AGENTS.md#testing\n\
                    ## Acceptance criteria\nTests pass\n## constraints\nNone\n## Reference skills\n- retries\n";
    assert_form("task.md", &["task.md"], markdown, &spoilers);
}

#[test]
fn a_roster() {
    let project = Sandbox::with(&[]);
    project.text(&["packet", "roster"]);
    let spoilers = [
        (
            "implementer-1",
            "planner-1",
            "`agents[1].agent_id` repeats planner-1",
        ),
        (
            r#"orders": 1"#,
            r#"orders": 0"#,
            "must be an integer of 1 or more",
        ),
        (
            "capabilities",
            "capabilites",
            "did you mean `capabilities`?",
        ),
        (
            r#""active""#,
            r#""busy""#,
            "agent_roster.json:8: `agents[0].status` must be `active` or `unavailable`",
        ),
    ];
    assert_form(
        "run/agent_roster.json",
        &[],
        &project.read("agent_roster.json"),
        &spoilers,
    );
}

#[test]
fn evidence_goes_stale_when_its_file_is_edited() {
    for (path, text, line) in [
        ("HANDOFF.md", BLOCK, 5),
        ("_findings.md", REPORT, 4),
        (STATE_FILE, STATE, 4),
    ] {
        let project = project_with(path, text);
        saved_in(&project, "src/b.rs", 1);
        assert!(findings(&project, &[]).is_empty());
        saved_in(&project, "src/a.rs", 1);
        assert_eq!(
            findings(&project, &[]),
            [format!("stale-evidence {path}:{line}")]
        );
    }
    let dated = STATE.replace(
        r#""cargo test passes""#,
        r#"{ "file": "src/b.rs", "at": "2001-01-01T10:00:00Z" }"#,
    );
    assert_has(
        &project_with(STATE_FILE, &dated).text(&["check"]),
        "older than the last edit of src/b.rs",
    );
}

#[test]
fn git_dates_a_committed_handoff_and_excuses_a_pending_deletion() {
    let project = project_with("HANDOFF.md", BLOCK);
    project.git(&["init", "-q"]);
    project.git(&["add", "-A"]);
    project.git(&["commit", "-qm", "Hand over"]);
    saved_in(&project, "src/a.rs", 1);
    assert!(findings(&project, &[]).is_empty());

    project.write("src/a.rs", "fn wait() { jitter() }\n");
    project.git(&["commit", "-qam", "Add jitter"]);
    saved_in(&project, "src/a.rs", -1);
    assert_eq!(findings(&project, &[]), ["stale-evidence HANDOFF.md:5"]);

    project.git(&["rm", "-q", "src/a.rs"]);
    assert!(findings(&project, &[]).is_empty());
}

#[test]
fn start_points_to_task_state_without_vouching_for_it_or_writing_it() {
    let list = "## Agent Workflow: Retries\n- [x] Queue in src/b.rs, src/lost.rs\n- [ ] Create src/new.rs\n- [ ] Review\n";
    let project = project_with("RESUME.json", RESUME);
    project.write(STATE_FILE, STATE);
    project.write("plans/retries.md", list);
    project.write("plans/finished.md", list.replace("[ ]", "[x]"));
    project.write("plans/private/own.md", list);
    project.write(
        "_hidden_notes.md",
        format!("---\nprivate: true\n---\n{list}"),
    );
    for (path, hours) in [
        ("RESUME.json", -1),
        (STATE_FILE, -5),
        ("plans/retries.md", -72),
        ("src/a.rs", -3),
        ("src/b.rs", -80),
    ] {
        saved_in(&project, path, hours);
    }
    let before = project.files();
    let expected = "Task state, as an agent last wrote it; nothing in it has been verified:\n\
                    RESUME.json  (60 minutes old)\n  goal: Add jitter\n  next: Open the retry module\n\
                    .ai-session/state.json  (5 hours old)\n  goal: Add jitter\n  next: Pick the ceiling\n  changed since: src/a.rs\n\
                    plans/retries.md  (3 days old)\n  goal: Retries\n  next: Create src/new.rs\n  gone: src/lost.rs\n\n";
    assert_has(&project.text(&["start"]), expected);
    for source in ["compact", "resume"] {
        let input = project.home().join("input");
        std::fs::write(
            &input,
            json!({ "cwd": project.root(), "source": source }).to_string(),
        )
        .unwrap();
        let reply = Run::of(
            project
                .command(&["start", "--hook", "claude"])
                .stdin(File::open(input).unwrap()),
        );
        assert_has(&reply.stdout, json!(expected).to_string().trim_matches('"'));
    }
    assert_eq!(project.files(), before);
}

#[test]
fn start_names_a_state_file_that_it_cannot_read() {
    let project = project_with("RESUME.json", "{ oops");
    assert_has(
        &project.text(&["start"]),
        "no goal can be read; `ctxdex check RESUME.json` says why",
    );
    project.write("RESUME.json", RESUME.replace("Open the retry module", ""));
    assert_eq!(
        project.json(&["start"])["task_state"][0]["next"],
        "randomise the wait"
    );
}

#[test]
fn the_letter_case_of_keys_does_not_matter() {
    let state = STATE.replace(r#"["src/a.rs"]"#, r#"[{"path": "src/Gone.rs"}]"#);
    for (path, clean) in [("RESUME.json", RESUME), (STATE_FILE, &state)] {
        let keys = [
            "current_objective",
            "resume_hint",
            "goal",
            "open",
            "changed",
            "path",
        ];
        let shouted = keys.iter().fold(clean.to_owned(), |text, key| {
            text.replace(key, &key.to_uppercase())
        });
        let (clean, shouted) = (project_with(path, clean), project_with(path, &shouted));
        assert_eq!(shouted.run(&["check"]).stdout, clean.run(&["check"]).stdout);
        assert_has(&shouted.text(&["start"]), "goal: Add jitter");
    }
}
