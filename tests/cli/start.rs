//! `start`, and each host's session-start hook.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::support::{Sandbox, assert_has, column};

const NESTED: &str = "/hookSpecificOutput/additionalContext";

/// Calls the hook from outside the project, as some hosts do. It must always succeed.
fn hook(project: &Sandbox, host: &str, input: &str, variables: &[&str]) -> Value {
    let mut command = project.command(&["start", "--hook", host]);
    command
        .current_dir(project.home())
        .envs(variables.iter().map(|name| (name, project.root())));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // The pipe stays open, so a hook that waited for its end would hang.
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    serde_json::from_slice(&output.stdout).unwrap()
}

fn context(project: &Sandbox, host: &str) -> String {
    let reply = hook(
        project,
        host,
        &json!({ "cwd": project.root() }).to_string(),
        &[],
    );
    reply.pointer(NESTED).unwrap().as_str().unwrap().into()
}

fn logged_handover(date: &str, more: &str) -> String {
    format!(
        "---\nkind: LogEntry\nmetadata:\n  created: {date}\nspec:\n  event_type: session.handover\n{more}---\n"
    )
}

fn always_loading(limits: &str, files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::with(files);
    let names: Vec<&str> = files.iter().map(|(path, _)| *path).collect();
    project.write(
        "ctxdex.toml",
        format!("[context.budget]\n{limits}\nalways_load.files = {names:?}\n"),
    );
    project
}

#[test]
fn the_opening_has_the_files_in_order_then_the_work_then_a_way_on() {
    let project = Sandbox::fixture("tidewatch");
    let text = project.text(&["start", "--now", "2026-12-01"]);
    let files = ["AGENTS.md", "context/HANDOVER.md"].map(|path| project.read(path));
    let parts = files.iter().map(|text| text.trim()).chain([
        "=== context/INDEX.md",
        "Work in progress:\ncontext/workitems/",
        "ctxdex load",
    ]);
    let end = parts.fold(0, |from, part| {
        from + text[from..].find(part).unwrap_or_else(|| panic!("{part}")) + part.len()
    });
    assert!(!text[end..].trim_end().contains('\n'));
    for said_once in [
        "It still lacks jitter",
        "Partition the readings table",
        "ctxdex load",
    ] {
        assert_eq!(text.matches(said_once).count(), 1, "{text}");
    }
    assert!(!text.contains("<!--"));
    let active = column(
        &project.json(&["start", "--now", "2026-12-01"])["active"],
        "state",
    );
    assert!(
        active.contains(&"in-progress".into()) && !active.contains(&"done".into()),
        "{active:?}"
    );
}

#[test]
fn the_newest_handover_that_is_not_private_is_given_with_its_age() {
    let project = Sandbox::with(&[
        ("context/logs/b.md", &logged_handover("2026-03-01", "")),
        (
            "context/logs/a.md",
            &logged_handover("2026-03-05", "  summary: 'Glazed'\n"),
        ),
        (
            "context/logs/c.md",
            &logged_handover("2026-03-09", "  privacy: private\n"),
        ),
        ("HANDOVER.md", "---\ndate: 2026-03-02\n---\nGlaze next.\n"),
    ]);
    let text = project.text(&["start", "--now", "2026-03-15"]);
    assert_has(
        &text,
        "=== context/logs/a.md  (handover of 2026-03-05, 10 days old)\nsummary: Glazed\n",
    );
    assert_eq!(text.matches("=== ").count(), 1);
    project.write("HANDOVER.md", "Glaze next.\n");
    assert_eq!(
        column(&project.json(&["start"])["files"], "path"),
        ["HANDOVER.md"]
    );
}

#[cfg(unix)]
#[test]
fn a_handover_that_links_to_a_private_or_ignored_file_is_not_given() {
    for target in ["private/diary.md", ".env"] {
        let project = Sandbox::with(&[
            ("ctxdex.toml", "[context.budget.always_load]\nfiles = []\n"),
            (".gitignore", ".env\n"),
            ("context/kiln.md", "# Kiln\n"),
            (target, "The key is under the mat.\n"),
        ]);
        std::os::unix::fs::symlink(target, project.path("HANDOVER.md")).unwrap();
        assert!(
            !project.text(&["start"]).contains("under the mat"),
            "{target}"
        );
        assert_has(&project.text(&["start", "--private"]), "under the mat");
    }
}

#[test]
fn a_long_list_of_work_ends_in_the_command_for_the_rest() {
    let project = Sandbox::with(&[("context/private/mine.md", "---\nstatus: doing\n---\n")]);
    for day in 10..23 {
        project.write(
            &format!("context/{day}.md"),
            format!("---\nstatus: In Progress\nupdated: 2026-03-{day}\n---\n"),
        );
    }
    let text = project.text(&["start", "--now", "2026-04-01"]);
    assert_has(&text, "Work in progress:\ncontext/22.md");
    assert_has(&text, "\n3 more: `ctxdex list --state 'In Progress'`");
}

#[test]
fn a_logged_handover_is_given_as_its_content() {
    let fields = "  actor: potter\n  details:\n    current_state: 'The kiln''s\n      cooling'\n    open_threads:\n    - Unload\n    - {task: Sand, by: Friday}\n    stash:\n";
    let project = Sandbox::with(&[(
        "context/logs/a.md",
        &(logged_handover("2026-03-05", fields) + "More.\n"),
    )]);
    let content = "old)\ncurrent state: The kiln's cooling\nopen threads:\n- Unload\n- task: Sand; by: Friday\nMore.\n";
    assert_has(&project.text(&["start", "--now", "2026-03-15"]), content);
}

#[test]
fn what_has_long_been_left_alone_is_only_pointed_to() {
    let project = Sandbox::with(&[
        (
            "context/logs/a.md",
            &logged_handover("2026-01-05", "  summary: Glazed\n"),
        ),
        (
            "context/old.md",
            "---\nstatus: doing\nupdated: 2026-01-05\n---\n",
        ),
        (
            "context/new.md",
            "---\nstatus: doing\ncreated: 2025-01-05\nupdated: 2026-05-05\n---\n",
        ),
    ]);
    let opening = project.json(&["start", "--now", "2026-06-01"]);
    assert_eq!(
        (column(&opening["active"], "path"), &opening["abandoned"]),
        (vec!["context/new.md".into()], &json!(1))
    );
    let pointers = "Untouched for over 90 days:\ncontext/logs/a.md  (handover of 2026-01-05, 147 days old)\n\
                    1 still marked as in progress: `ctxdex list --state doing`\n";
    assert_has(opening["text"].as_str().unwrap(), pointers);
    assert_eq!(opening["files"], json!([]));
}

#[test]
fn an_index_page_is_given_as_its_folder_is_now() {
    let project = Sandbox::with(&[
        ("context/INDEX.md", "Ask before you archive.\n"),
        ("context/kiln.md", "# Firing\n"),
        ("context/pay.md", "# Secret wages\n"),
    ]);
    project.text(&["index"]);
    let page = project.read("context/INDEX.md");
    assert_has(&page, "Secret wages");
    project.write(
        "context/pay.md",
        "---\nprivate: true\n---\n# Secret wages\n",
    );
    project.write("context/glazes/celadon.md", "# Celadon\n");
    let expected = "=== context/INDEX.md\nAsk before you archive.\nDocuments in glazes/ 1\ncontext/kiln.md  Firing (";
    for damaged in [
        page.clone(),
        page.replace("<!-- ctxdex:end -->", ""),
        page.repeat(2),
    ] {
        project.write("context/INDEX.md", damaged);
        let text = context(&project, "claude");
        assert_has(&text, expected);
        assert!(!text.contains("Secret"), "{text}");
    }

    project.write(
        "context/glazes/INDEX.md",
        "<!-- ctxdex:begin -->\n- celadon.md\n<!-- ctxdex:end -->\n",
    );
    let always_load = "[context.budget.always_load]\nfiles = ['context/glazes/INDEX.md']\n";
    project.write("ctxdex.toml", always_load);
    assert_has(&context(&project, "claude"), "celadon.md");
    project.write(
        "ctxdex.toml",
        format!("{always_load}[context.index]\nexclude = ['glazes/']\n"),
    );
    assert!(
        !context(&project, "claude").contains("celadon.md"),
        "the page has been left behind"
    );
}

#[test]
fn over_the_target_it_warns_and_over_the_max_it_holds_whole_files_back() {
    let (small, large) = ("kiln ".repeat(100), "glaze ".repeat(900));
    let files = [
        ("a.md", &*small),
        ("b.md", &large),
        ("c.md", "The last file."),
    ];
    let warned = always_loading("target_tokens = 500", &files).run(&["start"]);
    assert_eq!(warned.code, 0);
    assert_has(&warned.stdout, large.trim());
    assert_has(&warned.stderr, "over the target of 500");

    let held = always_loading("max_tokens = 500", &files).run(&["start"]);
    assert_eq!(held.code, 1);
    assert_has(&held.stdout, "each can be read whole:\nb.md  (");
    assert!(held.stdout.contains("The last file.") && !held.stdout.contains("glaze"));
    assert!(
        tiktoken_rs::o200k_base_singleton()
            .encode_ordinary(&held.stdout)
            .len()
            <= 500
    );
}

#[test]
fn what_the_set_imports_comes_with_start_and_never_again_with_load() {
    let project = Sandbox::with(&[
        ("AGENTS.md", "Follow @docs/glaze.md\n"),
        ("docs/glaze.md", "# Glaze\n\nSieve every glaze twice.\n"),
        (
            "docs/dip.md",
            "# Dipping\n\nDip in the glaze for three seconds.\n",
        ),
    ]);
    assert_has(&project.text(&["start"]), "Sieve every glaze twice.");
    assert_has(&context(&project, "codex"), "Sieve every glaze twice.");
    assert!(!context(&project, "claude").contains("Sieve"));
    assert_eq!(
        column(&project.json(&["load", "glaze"])["parts"], "path"),
        ["docs/dip.md"]
    );
}

#[test]
fn a_private_or_ignored_file_is_only_named_unless_asked_for() {
    let project = always_loading(
        "",
        &[
            ("context/private/me.md", "Call me Potter.\n"),
            ("a.md", "@.env\n"),
        ],
    );
    project.write(".gitignore", ".env\n");
    project.write(".env", "KILN=1260\n");
    for text in [project.text(&["start"]), context(&project, "codex")] {
        assert_has(&text, "context/private/me.md (4 tok) is private");
        assert!(!text.contains("Potter") && !text.contains("1260"), "{text}");
    }
    assert_has(&project.text(&["start", "--private"]), "Call me Potter.");
}

#[test]
fn each_host_gets_its_own_reply_without_what_it_has_loaded() {
    let project = Sandbox::fixture("tidewatch");
    let (cwd, event) = (project.path("context"), "SessionStart");
    let calls = [
        (
            "claude",
            json!({"session_id": "1", "cwd": cwd, "hook_event_name": event, "source": "compact"}),
        ),
        (
            "codex",
            json!({"session_id": "1", "transcript_path": null, "cwd": cwd, "source": "startup"}),
        ),
        (
            "gemini",
            json!({"session_id": "1", "cwd": cwd, "timestamp": "2026-03-01T09:00:00Z", "source": "resume"}),
        ),
        (
            "copilot",
            json!({"sessionId": "1", "cwd": cwd, "hookEventName": event, "source": "new"}),
        ),
    ];
    for (host, input) in calls {
        let reply = hook(&project, host, &input.to_string(), &[]);
        let text = reply.pointer(NESTED).unwrap().as_str().unwrap();
        assert_eq!(
            reply["hookSpecificOutput"],
            json!({"hookEventName": event, "additionalContext": text})
        );
        assert_eq!(reply["additionalContext"] == text, host == "copilot");
        assert_has(text, "It still lacks jitter");
        assert_eq!(
            text.contains("chart datum"),
            host == "gemini",
            "only Gemini CLI lacks AGENTS.md here"
        );
    }
    let reply = hook(
        &project,
        "cursor",
        r#"{"session_id": "1", "is_background_agent": false}"#,
        &["CURSOR_PROJECT_DIR"],
    );
    assert_eq!(
        reply,
        json!({"additional_context": context(&project, "codex")})
    );
    let by_plugin = hook(
        &project,
        "opencode",
        &json!({ "cwd": project.root() }).to_string(),
        &[],
    );
    assert_eq!(by_plugin, json!({"context": context(&project, "codex")}));
}

#[test]
fn the_opening_is_given_again_only_when_the_host_has_lost_it() {
    const GIVEN: &str = "{\"text\":\"Opening context (ctxdex)\"}\n";
    const COMPRESSED: &str = "{\"$patch\":{\"removeIds\":[]}}\n";
    const COMPACTED: &str =
        "{\"type\":\"session.compaction_complete\",\"data\":{\"success\":true}}\n";
    let project = Sandbox::fixture("tidewatch");
    let transcript = "../home/.copilot/session-state/1/events.jsonl";
    let is_given = |host: &str, event: &str, recorded: &[&str]| {
        project.write(transcript, recorded.concat());
        let input = json!({
            "cwd": project.root(), "session_id": "1", "transcript_path": project.path(transcript),
            "hook_event_name": event, "source": "resume",
        });
        let variables: &[&str] = if host == "copilot" {
            &["COPILOT_PROJECT_DIR"]
        } else {
            &[]
        };
        hook(&project, host, &input.to_string(), variables) != json!({})
    };
    assert!(!is_given("gemini", "BeforeAgent", &[GIVEN]));
    assert!(
        is_given("gemini", "BeforeAgent", &[]),
        "the chat has been cleared"
    );
    assert!(is_given("gemini", "BeforeAgent", &[GIVEN, COMPRESSED]));
    assert!(!is_given(
        "gemini",
        "BeforeAgent",
        &[GIVEN, COMPRESSED, GIVEN]
    ));
    assert!(!is_given("copilot", "UserPromptSubmit", &[]));
    assert!(is_given("copilot", "UserPromptSubmit", &[GIVEN, COMPACTED]));
    let on_resume = ["claude", "codex", "gemini", "copilot"]
        .map(|host| is_given(host, "SessionStart", &[GIVEN]));
    assert_eq!(on_resume, [false, false, false, true]);
}

#[test]
fn claude_in_a_subfolder_gets_the_opening_from_the_server() {
    let project = Sandbox::fixture("tidewatch");
    project.text(&["init"]);
    let instructions = |client: &str, folder: &str| {
        let mut server = Client::spawn(
            project
                .command(&["mcp"])
                .env("CLAUDE_PROJECT_DIR", project.path(folder)),
        );
        let greeting = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}});
        server.request("initialize", greeting)["result"]["instructions"].to_string()
    };
    assert_has(&instructions("claude-code", "context"), "chart datum");
    assert_has(
        &instructions("claude-code", "context"),
        "It still lacks jitter",
    );
    assert_eq!(
        instructions("claude-code", ""),
        instructions("codex-mcp-client", "context")
    );
}

#[test]
fn a_host_that_sends_every_schema_is_offered_the_core_tools() {
    let project = Sandbox::with(&[("context/kiln.md", "# Kiln\n")]);
    let tools = |client: &str, arguments: &[&str]| {
        let mut server = Client::spawn(&mut project.command(arguments));
        let greeting = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}});
        server.request("initialize", greeting);
        column(&server.tools(), "name")
    };
    assert_eq!(
        tools("opencode", &["mcp"]),
        ["load_context", "search_entities", "get_entity"]
    );
    assert!(tools("claude-code", &["mcp"]).contains(&"context_budget".into()));
    assert_eq!(
        tools("opencode", &["mcp", "--all-tools"]),
        tools("test", &["mcp", "-C", "${workspaceFolder}"])
    );
}

#[test]
fn a_host_running_claudes_hook_as_well_as_its_own_is_served_once() {
    let project = Sandbox::fixture("tidewatch");
    let call = || {
        hook(
            &project,
            "claude",
            r#"{"is_background_agent": false}"#,
            &["CLAUDE_PROJECT_DIR"],
        )
    };
    assert_has(&call().to_string(), "It still lacks jitter");
    project.text(&["init", "--agent", "claude,cursor"]);
    assert_eq!(call(), json!({}));
    let by_copilot = || {
        hook(
            &project,
            "claude",
            "{}",
            &["CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR"],
        )
    };
    assert_has(
        by_copilot()["additionalContext"].as_str().unwrap(),
        "It still lacks jitter",
    );
    project.text(&["init", "--agent", "copilot"]);
    assert_eq!(by_copilot(), json!({}));
}

#[test]
fn a_hook_keeps_under_the_cap_in_the_hosts_own_unit() {
    let project = always_loading(
        "max_tokens = 90000",
        &[("a.md", &"请先运行测试。".repeat(600)), ("b.md", "Small.")],
    );
    assert_has(&context(&project, "claude"), "请先");
    let text = context(&project, "codex");
    assert_has(
        &text,
        "the hook's 10,000 bytes; each can be read whole:\na.md  (",
    );
    assert!(text.contains("Small.") && !text.contains("请先"));

    project.write(
        "ctxdex.toml",
        "[context.budget.always_load]\nfiles = ['*.md']\n",
    );
    (0..300).for_each(|number| project.write(&format!("{number:0>120}.md"), "kiln ".repeat(50)));
    let text = context(&project, "claude");
    assert!(text.chars().count() <= 10_000);
    assert_has(&text, "more, which `ctxdex start` gives");
}

#[test]
fn a_hook_tells_the_agent_what_its_host_has_cut_and_the_user_of_the_budget() {
    let project = Sandbox::with(&[("AGENTS.md", &("kiln\n".repeat(7000) + "# Safety\n"))]);
    let reply = hook(
        &project,
        "codex",
        &json!({ "cwd": project.root() }).to_string(),
        &[],
    );
    assert_has(
        reply.pointer(NESTED).unwrap().as_str().unwrap(),
        "AGENTS.md:6554: Codex reads 32,768 bytes",
    );
    assert_has(
        reply["systemMessage"].as_str().unwrap(),
        "see `ctxdex budget --agent codex`",
    );
}

#[test]
fn a_hook_never_blocks_a_session() {
    let project = Sandbox::fixture("tidewatch");
    for input in ["", "{not JSON", r#"{"cwd": 7}"#] {
        assert_has(
            &hook(&project, "claude", input, &["CLAUDE_PROJECT_DIR"]).to_string(),
            "lacks jitter",
        );
    }
    let marked = format!("\u{feff}{}", json!({ "cwd": project.root() }));
    assert_has(
        &hook(&project, "gemini", &marked, &[]).to_string(),
        "lacks jitter",
    );
    assert_has(
        &hook(&project, "gemini", "{}", &[]).to_string(),
        "holds far more than a project",
    );
    project.write("ctxdex.toml", "[context.budget]\ntarget_token = 5\n");
    assert_has(&context(&project, "claude"), "ctxdex.toml:2: unknown key");
}
