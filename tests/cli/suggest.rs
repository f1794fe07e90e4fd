//! `suggest`, its hooks, the record of sessions, and `usage`.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has, column, files_in};

const SQL_RULE: &str = "Name every column in a query.";
const API_RULE: &str = "Handlers return typed errors.";
const GLAZE_PROMPT: &str = "my celadon glaze is crazing after the reduction firing";
const CELADON: &str = "docs/celadon.md";

pub fn pottery() -> Sandbox {
    let recipe =
        "Weigh the feldspar, silica and whiting. Sieve the slurry twice, and leave it overnight.\n";
    let celadon = format!(
        "---\ndescription: Mixing celadon glaze, and curing crazing after a reduction firing\n---\n\
         # Celadon glaze\n\nCeladon needs a reduction firing. If the glaze is crazing, add silica.\n\n{}",
        recipe.repeat(4)
    );
    Sandbox::with(&[
        // A busy machine must not pass for a cold index.
        ("ctxdex.toml", "[context.suggest]\nwait_ms = 60000\n"),
        (
            "AGENTS.md",
            "# Pottery\n\nKeep `api/orders_query.sql` short, as with every other file.\n",
        ),
        ("api/AGENTS.md", &format!("{API_RULE}\n")),
        ("api/orders_query.sql", "select 1;\n"),
        (
            ".cursor/rules/sql.mdc",
            &format!("---\nglobs: '**/*.sql'\n---\n{SQL_RULE}\n"),
        ),
        (CELADON, &celadon),
        (
            "docs/reports.md",
            "# Reports\n\n- The monthly report runs `api/orders_query.sql`.\n- It is a PDF.\n",
        ),
        (
            "docs/wedging.md",
            "# Wedging clay\n\nWedge each lump forty times before you throw it.\n",
        ),
        (
            "docs/shipping.md",
            "# Shipping\n\nWrap bowls in paper, and use two boxes.\n",
        ),
        (
            "docs/old.md",
            "---\nstatus: superseded\n---\nWe used to run api/orders_query.sql by hand.\n",
        ),
        (
            "docs/private/costs.md",
            "Our margins are computed in api/orders_query.sql every night.\n",
        ),
        (
            ".claude/skills/trim/SKILL.md",
            "---\nname: trim\ndescription: Trim a foot ring\n---\nUse a loop tool.\n",
        ),
    ])
}

fn spawn_hook(project: &Sandbox, command: &str, host: &str, input: &str) -> Child {
    let mut hook = project.command(&[command, "--hook", host]);
    let mut child = hook
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    child
}

/// The context that a hook adds. It must succeed, and print nothing else.
fn context_of(hook: Child) -> String {
    let output = hook.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    reply["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
        .into()
}

/// One session of a host, which calls the hooks.
struct Agent<'a> {
    project: &'a Sandbox,
    host: &'a str,
    /// What every input holds.
    common: Value,
}

impl<'a> Agent<'a> {
    fn new(project: &'a Sandbox, host: &'a str, session: &str) -> Self {
        Self {
            project,
            host,
            common: json!({"session_id": session, "cwd": project.root()}),
        }
    }

    fn spawn(&self, command: &str, mut input: Value) -> Child {
        input
            .as_object_mut()
            .unwrap()
            .extend(self.common.as_object().unwrap().clone());
        spawn_hook(self.project, command, self.host, &input.to_string())
    }

    fn prompt(&self, prompt: &str) -> String {
        context_of(self.spawn(
            "suggest",
            json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}),
        ))
    }

    fn spawn_tool(&self, tool: &str, input: Value, result: &str) -> Child {
        let event = json!({"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": input, "tool_response": result});
        self.spawn("suggest", event)
    }

    fn tool(&self, tool: &str, input: Value, result: &str) -> String {
        context_of(self.spawn_tool(tool, input, result))
    }

    fn write(&self, path: &str) -> String {
        self.tool(
            "Write",
            json!({"file_path": self.project.path(path)}),
            "Done.",
        )
    }

    fn cat(&self, path: &str) -> String {
        self.tool(
            "Bash",
            json!({"command": format!("cat {path}")}),
            &self.project.read(path),
        )
    }

    fn start(&self, event: &str, source: &str) -> String {
        context_of(self.spawn("start", json!({"hook_event_name": event, "source": source})))
    }
}

fn records(project: &Sandbox) -> Vec<PathBuf> {
    let folder = project.home().join(".local/state");
    let names = files_in(&folder).into_iter().map(|(name, _)| name);
    names
        .filter(|name| name.ends_with(".jsonl"))
        .map(|name| folder.join(name))
        .collect()
}

#[test]
fn a_prompt_gets_its_document_and_anything_else_gets_nothing() {
    let project = pottery();
    assert_eq!(
        column(&project.json(&["suggest", GLAZE_PROMPT])["items"], "path"),
        [CELADON]
    );
    for prompt in [
        "thanks, that works",
        "?",
        "add a retry to the websocket client",
        "use two threads",
    ] {
        assert_eq!(project.text(&["suggest", prompt]), "", "{prompt}");
    }
    let with_log = format!("{GLAZE_PROMPT}\n{}", "é 12:00 12:00\n".repeat(5000));
    assert_has(&project.text(&["suggest", &with_log]), CELADON);
}

#[test]
fn a_rule_comes_once_until_it_changes() {
    let project = pottery();
    let codex = Agent::new(&project, "codex", "one");
    let first = codex.cat("api/orders_query.sql");
    assert!(
        first.contains(SQL_RULE) && first.contains(API_RULE),
        "{first}"
    );
    assert_eq!(codex.cat("api/orders_query.sql"), "");
    let patch = "*** Begin Patch\n*** Add File: api/new.sql\n+select 2;\n*** End Patch\n";
    assert_eq!(codex.tool("apply_patch", json!({"command": patch}), ""), "");

    fs::remove_dir_all(project.path(".ctxdex")).unwrap();
    project.write("api/AGENTS.md", "Handlers never panic.\n");
    let changed = codex.write("api/new.sql");
    assert!(
        changed.contains("never panic") && !changed.contains(SQL_RULE),
        "{changed}"
    );
    assert_has(
        &Agent::new(&project, "codex", "two").write("api/new.sql"),
        SQL_RULE,
    );
}

#[test]
fn hooks_that_run_at_once_give_a_rule_once() {
    let project = pottery();
    let codex = Agent::new(&project, "codex", "one");
    let write =
        |number| codex.spawn_tool("Write", json!({"file_path": format!("{number}.sql")}), "");
    let hooks: Vec<Child> = (0..6).map(write).collect();
    assert_eq!(
        hooks
            .into_iter()
            .map(context_of)
            .collect::<String>()
            .matches(SQL_RULE)
            .count(),
        1
    );
}

#[test]
fn what_the_host_loads_by_itself_is_left_out_and_so_are_its_copies() {
    let project = pottery();
    project.write("CLAUDE.md", "@AGENTS.md\n");
    project.write("api/CLAUDE.md", "@AGENTS.md\n");
    project.write(
        ".claude/rules/sql.md",
        format!("---\npaths: ['**/*.sql']\n---\n{SQL_RULE}\n"),
    );
    assert_eq!(
        Agent::new(&project, "claude", "one").write("api/new.sql"),
        ""
    );
    let for_codex = Agent::new(&project, "codex", "two").write("api/new.sql");
    assert_eq!(
        [SQL_RULE, API_RULE, "@AGENTS.md"].map(|text| for_codex.matches(text).count()),
        [1, 1, 0]
    );
}

#[test]
fn claude_code_loads_a_nested_agents_file_after_a_read_but_not_after_a_write() {
    let project = pottery();
    let read = json!({"file_path": project.path("api/orders_query.sql")});
    assert!(
        !Agent::new(&project, "claude", "one")
            .tool("Read", read, "")
            .contains(API_RULE)
    );
    assert_has(
        &Agent::new(&project, "claude", "two").write("api/new.rs"),
        API_RULE,
    );
}

#[test]
fn rules_that_do_not_fit_are_named() {
    let project = pottery();
    for name in ["a", "b", "c"] {
        let rule = format!(
            "---\npaths: ['*.go']\n---\n{}",
            format!("Rule {name} holds, café.\n").repeat(200)
        );
        project.write(&format!("docs/{name}.md"), rule);
    }
    let items = &project.json(&["suggest", "--for", "main.go"])["items"];
    assert_eq!(
        items
            .as_array()
            .unwrap()
            .iter()
            .map(|item| &item["inline"])
            .collect::<Vec<_>>(),
        [true, true, false]
    );
    assert!(project.text(&["suggest", "--for", "main.go"]).len() <= 10_000);
}

#[test]
fn a_document_that_the_agent_has_had_is_not_suggested() {
    let project = pottery();
    let agent = |session| Agent::new(&project, "codex", session);
    assert_has(&agent("offered").prompt(GLAZE_PROMPT), CELADON);
    agent("read").cat(CELADON);
    let got = project.text(&["get", CELADON]);
    agent("shell").tool(
        "Bash",
        json!({"command": format!("ctxdex get {CELADON}")}),
        &got,
    );
    agent("mcp").tool("mcp__ctxdex__get_entity", json!({"id": CELADON}), &got);
    for session in ["offered", "read", "shell", "mcp"] {
        assert_eq!(agent(session).prompt(GLAZE_PROMPT), "", "{session}");
    }
    let start: String = project
        .read(CELADON)
        .split_inclusive('\n')
        .take(3)
        .collect();
    agent("part").tool(
        "Bash",
        json!({"command": format!("head -3 {CELADON}")}),
        &start,
    );
    assert_has(&agent("part").prompt(GLAZE_PROMPT), CELADON);
}

#[test]
fn a_compaction_brings_back_the_rules_and_names_what_was_read() {
    let project = pottery();
    let codex = Agent::new(&project, "codex", "one");
    codex.write("new.sql");
    codex.cat(CELADON);
    assert!(!codex.start("SessionStart", "resume").contains(SQL_RULE));
    for _ in 0..2 {
        assert_has(&codex.start("SessionStart", "compact"), SQL_RULE);
        assert_eq!(codex.write("new.sql"), "");
    }
    codex.cat(CELADON);
    assert_has(&codex.start("SessionStart", "compact"), "docs/celadon.md");
    assert!(!codex.start("SessionStart", "clear").contains(SQL_RULE));
    assert_has(&codex.write("new.sql"), SQL_RULE);
}

#[test]
fn gemini_gets_the_rules_back_at_the_prompt_after_its_transcript_shows_a_loss() {
    let project = pottery();
    let transcript = project.home().join("chat.jsonl");
    let mut gemini = Agent::new(&project, "gemini", "one");
    gemini.common["transcript_path"] = json!(transcript);
    fs::write(&transcript, "{}\n").unwrap();
    gemini.write("new.sql");
    assert_eq!(gemini.prompt("go ahead"), "");
    fs::write(&transcript, "{}\n{\"$patch\":{\"removeIds\":[\"1\"]}}\n").unwrap();
    assert_has(&gemini.prompt("go ahead"), SQL_RULE);
    assert_eq!(gemini.prompt("go ahead"), "");
}

#[test]
fn a_subagent_has_its_own_record_and_a_short_opening() {
    let project = pottery();
    project.write("context/HANDOVER.md", "The kiln is loaded.\n");
    let (parent, mut child) = (
        Agent::new(&project, "codex", "one"),
        Agent::new(&project, "codex", "one"),
    );
    child.common["agent_id"] = json!("helper");
    let opening = child.start("SubagentStart", "");
    assert!(
        opening.contains("context/HANDOVER.md") && !opening.contains("kiln"),
        "{opening}"
    );
    assert_has(&child.write("new.sql"), SQL_RULE);
    assert_has(&parent.write("new.sql"), SQL_RULE);
    assert_eq!(project.json(&["usage"])["sessions"], 1);
}

#[test]
fn a_hook_never_fails_and_each_can_be_turned_off() {
    let project = pottery();
    for input in [
        "",
        "[1",
        "{}",
        r#"{"tool_name": "Read", "tool_input": {"file_path": "/etc/a.sql"}}"#,
    ] {
        assert_eq!(
            context_of(spawn_hook(&project, "suggest", "claude", input)),
            "",
            "{input}"
        );
    }
    let cases = [
        ("prompts = false", (false, true)),
        ("files = false", (true, false)),
        ("files = 7", (false, false)),
    ];
    for (setting, expected) in cases {
        project.write(
            "ctxdex.toml",
            format!("[context.suggest]\nwait_ms = 60000\n{setting}\n"),
        );
        let codex = Agent::new(&project, "codex", setting);
        assert_eq!(
            (
                !codex.prompt(GLAZE_PROMPT).is_empty(),
                !codex.write("a.sql").is_empty()
            ),
            expected
        );
    }
}

#[test]
fn an_event_that_needs_no_search_leaves_the_index_alone() {
    let project = pottery();
    let codex = Agent::new(&project, "codex", "one");
    assert_eq!(
        codex.prompt("ok, thanks!") + &codex.tool("Bash", json!({"command": "cargo test"}), "ok"),
        ""
    );
    assert!(!project.path(".ctxdex").exists());
}

#[test]
fn a_hook_gives_up_while_another_process_is_indexing_and_loses_nothing() {
    let project = pottery();
    project.write("ctxdex.toml", "[context.suggest]\nwait_ms = 20\n");
    project.write(".ctxdex/lock", "");
    let lock = fs::File::open(project.path(".ctxdex/lock")).unwrap();
    lock.lock().unwrap();
    let codex = Agent::new(&project, "codex", "one");
    assert_eq!(codex.write("new.sql"), "");
    drop(lock);
    project.write("ctxdex.toml", "[context.suggest]\nwait_ms = 60000\n");
    assert_has(&codex.write("new.sql"), SQL_RULE);
}

#[test]
fn the_record_is_private_and_holds_no_prompt() {
    let project = pottery();
    let before = project.files();
    Agent::new(&project, "codex", "one").prompt(GLAZE_PROMPT);
    assert_eq!(project.files(), before);
    let [record] = &records(&project)[..] else {
        panic!("one session has one record")
    };
    assert!(!fs::read_to_string(record).unwrap().contains("crazing"));
    #[cfg(unix)]
    for path in [record, record.parent().unwrap()] {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            path.metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{path:?}"
        );
    }
}

#[test]
fn a_record_in_version_1_is_read_and_a_later_one_is_left_alone() {
    let project = pottery();
    let codex = Agent::new(&project, "codex", "one");
    codex.prompt("hello");
    let record = &records(&project)[0];
    let version_1 = r#"{"version":1}
{"at":1780315200,"event":"began"}
{"at":1780315201,"event":"offered","path":"docs/celadon.md","lines":[1,11],"hash":"0123456789abcdef"}
{"at":1780315202,"event":"compacted","offset":12}
{"at":1780315202,"event":"reset"}
{"at":1780315203,"event":"read","path":"docs/celadon.md","lines":[1,11],"hash":"0123456789abcdef"}
{"at":1780315204,"event":"given","path":"api/AGENTS.md","lines":[1,1],"hash":"8f723a4b61d70c76","rule":true}
"#;
    fs::write(record, version_1).unwrap();
    let celadon = &project.json(&["usage"])["documents"][0];
    assert_eq!([&celadon["offered"], &celadon["read"]], [1, 1]);
    assert_eq!(celadon["last_used"], "2026-06-01T12:00:03Z");
    assert_eq!(codex.write("api/new.rs"), "");

    fs::write(record, "{\"version\":2}\n").unwrap();
    assert_has(&codex.write("api/new.rs"), API_RULE);
    assert_eq!(fs::read_to_string(record).unwrap(), "{\"version\":2}\n");
    assert_has(&project.text(&["usage"]), "format version 2");
}

#[test]
fn usage_tells_the_frequent_from_the_unused() {
    let project = pottery();
    for session in ["1", "2", "3", "4"] {
        Agent::new(&project, "claude", session).cat("docs/wedging.md");
    }
    let last = Agent::new(&project, "claude", "5");
    last.prompt(GLAZE_PROMPT);
    last.tool("Skill", json!({"skill": "trim"}), "");
    let usage = project.json(&["usage"]);
    assert_eq!(usage["sessions"], 5);
    assert_eq!(
        column(&usage["documents"], "path"),
        ["docs/wedging.md", ".claude/skills/trim/SKILL.md", CELADON]
    );
    assert_eq!(usage["frequent"], json!(["docs/wedging.md"]));
    let unused = column(&usage["unused"], "path");
    assert!(
        unused.contains(&CELADON.into()) && !unused.iter().any(|path| path.contains("trim")),
        "{unused:?}"
    );
    assert_eq!(
        project.json(&["usage", "--since", "2999-01-01"])["sessions"],
        0
    );
}

#[test]
fn groom_proposes_a_review_of_an_unused_skill_once_the_record_is_long_enough() {
    let project = pottery();
    for name in ["trim", "sign"] {
        let skill = format!(
            "---\nname: {name}\ndescription: To {name} a pot\nupdated: 2026-01-01\n---\nBy hand.\n"
        );
        project.write(&format!(".claude/skills/{name}/SKILL.md"), skill);
    }
    Agent::new(&project, "claude", "one").tool("Skill", json!({"skill": "trim"}), "");
    let groom = || project.json(&["groom", "--rule", "unused-skill"]);
    assert_eq!(column(&groom()["undecided"], "rule"), ["unused-skill"]);

    let folder = records(&project)[0].with_file_name("");
    for days in (0..10).chain([61]) {
        let at = jiff::Timestamp::now().as_second() - days * 24 * 3600;
        let record = format!("{{\"version\":1}}\n{{\"at\":{at},\"event\":\"began\"}}\n");
        fs::write(folder.join(format!("{days}.jsonl")), record).unwrap();
    }
    let report = groom();
    assert_eq!(
        column(&report["candidates"], "path"),
        [".claude/skills/sign/SKILL.md"]
    );
    assert_eq!(
        (&report["candidates"][0]["action"], &report["undecided"]),
        (&json!("review"), &json!([]))
    );

    project.write(
        "ctxdex.toml",
        "[context.grooming]\nactions = { unused-skill = \"archive\" }\n",
    );
    assert_has(&project.run(&["groom"]).stderr, "one machine's sessions");
}
