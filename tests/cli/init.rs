//! `init` and `init --remove`.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::support::{Sandbox, assert_has, column, seeded};

fn parsed(project: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

fn texts(project: &Sandbox) -> Vec<(String, String)> {
    project
        .files()
        .into_iter()
        .map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()))
        .collect()
}

/// Sets up every host twice, and takes it all out in a copy that has nothing but the files.
#[track_caller]
fn assert_round_trip(project: &Sandbox) {
    let before = texts(project);
    project.text(&["init", "--agent", "all"]);
    assert_eq!(
        project.json(&["init", "--agent", "all"])["edits"],
        json!([])
    );
    let clone = Sandbox::with(&[]);
    project
        .files()
        .iter()
        .for_each(|(path, bytes)| clone.write(path, bytes));
    clone.text(&["init", "--remove"]);
    assert_eq!(texts(&clone), before);
}

#[test]
fn every_host_loads_agents_md_and_only_read_only_tools_are_granted() {
    let project = Sandbox::with(&[]);
    project.text(&["init", "--agent", "all"]);
    let tools = Client::start(&project, &[]).tools();
    let read_only = tools
        .as_array()
        .unwrap()
        .iter()
        .filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    let read_only: Vec<&str> = read_only
        .map(|tool| tool["name"].as_str().unwrap())
        .collect();
    let granted: Vec<String> = read_only
        .iter()
        .map(|name| format!("mcp__ctxdex__{name}"))
        .collect();
    assert_eq!(
        parsed(&project, ".claude/settings.json")["permissions"],
        json!({ "allow": granted })
    );
    let trusted =
        &parsed(&project, ".gemini/settings.json")["mcpServers"]["ctxdex"]["includeTools"];
    assert_eq!(*trusted, json!(read_only[..3]));
    for budget in project.json(&["budget", "--agent", "all"])["agents"]
        .as_array()
        .unwrap()
    {
        assert_eq!(budget["notices"], json!([]), "every host loads AGENTS.md");
    }
    project.text(&["init", "--remove"]);
    assert_eq!(
        std::fs::read_dir(project.root()).unwrap().count(),
        1,
        "only the cache is left"
    );
}

#[test]
fn the_config_that_it_writes_is_valid_with_every_line_set() {
    let project = Sandbox::with(&[("aibox.toml", "[context.budget]\ntarget_tokens = 123\n")]);
    project.text(&["init"]);
    assert_eq!(
        project.json(&["budget"])["target_tokens"],
        123,
        "it overrides nothing"
    );
    let config = project.read("ctxdex.toml");
    let lines = config.lines().map(|line| {
        if line.contains(" = ") {
            &line[2..]
        } else {
            line
        }
    });
    project.write("ctxdex.toml", lines.collect::<Vec<_>>().join("\n"));
    assert_eq!(project.json(&["budget"])["target_tokens"], 8000);
    assert_has(
        &project.text(&["init", "--remove"]),
        "ctxdex.toml has settings of yours, and stays.",
    );
}

#[test]
fn agents_md_is_imported_only_where_it_would_not_be_loaded() {
    let claude_md_after = |files: &[(&str, &str)], path: &str| {
        let project = Sandbox::with(files);
        project.write("AGENTS.md", "Run the tests.\n");
        project.text(&["init"]);
        assert_eq!(
            project.json(&["budget", "--agent", "claude"])["notices"],
            json!([])
        );
        project.read(path)
    };
    assert_has(
        &claude_md_after(&[("CLAUDE.md", "Read [it](AGENTS.md).\n")], "CLAUDE.md"),
        "\n@AGENTS.md\n",
    );
    assert_has(
        &claude_md_after(&[(".claude/CLAUDE.md", "Hello.\n")], ".claude/CLAUDE.md"),
        "\n@../AGENTS.md\n",
    );
    assert_eq!(
        claude_md_after(&[("CLAUDE.md", "@AGENTS.md\n")], "CLAUDE.md"),
        "@AGENTS.md\n"
    );
    let copy = claude_md_after(&[("CLAUDE.md", "Run the tests.\n")], "CLAUDE.md");
    assert!(
        copy.contains("ctxdex load") && !copy.contains('@'),
        "a copy stays a copy"
    );
}

#[test]
fn the_import_goes_where_no_other_host_would_send_agents_md_twice() {
    let project = Sandbox::with(&[("CLAUDE.md", "Hello.\n")]);
    project.text(&["init"]);
    project.text(&["init", "--agent", "claude,copilot"]);
    assert_eq!(project.read("CLAUDE.md"), "Hello.\n");
    assert_has(
        &project.read(".claude/rules/ctxdex.md"),
        "\n@../../AGENTS.md\n",
    );
    assert!(
        !project
            .text(&["budget", "--agent", "copilot-cli"])
            .contains("times")
    );

    project.text(&["init", "--remove", "--agent", "copilot"]);
    assert!(
        project.path(".mcp.json").exists(),
        "Claude Code still needs the server"
    );
    project.text(&["init", "--remove"]);
    assert_eq!(texts(&project), [("CLAUDE.md".into(), "Hello.\n".into())]);
}

#[test]
fn an_earlier_set_up_is_brought_up_to_date_and_can_still_be_taken_out() {
    let block = |body: &str| format!("<!-- ctxdex:begin -->\n{body}<!-- ctxdex:end -->\n");
    let hook = |host: &str, timeout: u32| json!({"type": "command", "command": format!("ctxdex start --hook {host}"), "timeout": timeout});
    let grant = json!({"allow": ["mcp__ctxdex__get_entity"]});
    let settings = json!({
        ".claude/settings.json": {"permissions": grant, "hooks": {"SessionStart": [{"hooks": [hook("claude", 30)]}]}},
        ".gemini/settings.json": {
            "hooks": {"SessionStart": [{"hooks": [hook("gemini", 30_000)]}]},
            "mcpServers": {"ctxdex": {"command": "ctxdex", "args": ["mcp"]}},
        },
        ".github/hooks/ctxdex.json": {"hooks": {"SessionStart": [hook("copilot", 30)]}},
        ".vscode/mcp.json": {"servers": {"ctxdex": {"type": "stdio", "command": "ctxdex", "args": ["mcp", "-C", "${workspaceFolder}"]}}},
    });
    let project = Sandbox::with(&[
        (
            "AGENTS.md",
            &block(include_str!("../../config/init/agents-block-earlier.md")),
        ),
        ("CLAUDE.md", &block("@AGENTS.md\n")),
    ]);
    settings
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(path, values)| project.write(path, format!("{values:#}\n")));
    project.text(&["init"]);

    let fresh = Sandbox::with(&[]);
    fresh.text(&["init", "--agent", "claude,copilot,gemini"]);
    let paths = |project: &Sandbox| {
        texts(project)
            .into_iter()
            .map(|(path, _)| path)
            .collect::<Vec<_>>()
    };
    assert_eq!(paths(&project), paths(&fresh));
    for path in [
        ".gemini/settings.json",
        ".github/hooks/ctxdex.json",
        ".mcp.json",
    ] {
        assert_eq!(parsed(&project, path), parsed(&fresh, path), "{path}");
    }
    project.text(&["init", "--remove"]);
    assert_eq!(
        texts(&project),
        [(
            ".claude/settings.json".into(),
            format!("{:#}\n", json!({ "permissions": grant }))
        )]
    );
}

#[test]
fn a_preview_shows_no_other_setting() {
    let project = Sandbox::with(&[(
        ".mcp.json",
        r#"{"mcpServers":{"x":{"env":{"TOKEN":"hunter2"}}}}"#,
    )]);
    let planned = project.text(&["init", "--dry-run", "--agent", "claude"]);
    assert!(
        planned.contains("Would update .mcp.json") && !planned.contains("hunter2"),
        "{planned}"
    );
}

#[test]
fn a_removal_names_a_file_that_it_cannot_read_and_does_the_rest() {
    let project = Sandbox::with(&[]);
    project.text(&["init", "--agent", "claude"]);
    std::fs::remove_file(project.path(".claude/settings.json")).unwrap();
    project.write(".claude/settings.json/in-the-way", "");
    let report = project.text(&["init", "--remove"]);
    assert_eq!(
        report
            .matches(".claude/settings.json is not a file")
            .count(),
        1,
        "{report}"
    );
    assert!(!project.path(".mcp.json").exists());
}

#[test]
fn comments_order_and_layout_are_kept() {
    let before = "{\n\t// Ours.\n\t\"mcp\": {\n\t\t\"z\": {\"enabled\": false} // for now\n\t},\n\t\"a\": 1,\n}\n";
    let project = Sandbox::with(&[("opencode.jsonc", before)]);
    project.text(&["init"]);
    let added = "false}, // for now\n\t\t\"ctxdex\": {\n\t\t\t\"type\": \"local\",\n\t\t\t\"command\": [\n\
                 \t\t\t\t\"ctxdex\",\n\t\t\t\t\"mcp\"\n\t\t\t]\n\t\t}";
    assert_eq!(
        project.read("opencode.jsonc"),
        before.replace("false} // for now", added)
    );
}

#[test]
fn a_dry_run_shows_the_changes_and_writes_nothing() {
    let project = Sandbox::with(&[("CLAUDE.md", "Hello.\n")]);
    let planned = project.text(&["init", "--dry-run"]);
    assert_has(&planned, "Would update CLAUDE.md (import of AGENTS.md):");
    assert_has(&planned, "\n+@AGENTS.md\n");
    assert_eq!(std::fs::read_dir(project.root()).unwrap().count(), 1);
}

#[test]
fn a_file_that_cannot_be_merged_into_stops_every_write() {
    let cases = [
        (
            ".mcp.json",
            "{\n  \"a\": 1\n  \"b\": 2\n}",
            ".mcp.json:2: invalid JSON",
        ),
        (
            ".mcp.json",
            "[]",
            ".mcp.json: the MCP server cannot be added",
        ),
        (
            ".claude/settings.json",
            r#"{"hooks": {"SessionStart": {}}}"#,
            "no place for hooks.SessionStart",
        ),
        (
            ".claude/settings.json",
            r#"{"hooks": null}"#,
            "no place for hooks.SessionStart",
        ),
        (
            ".codex/config.toml",
            "a = 1\nb =\n",
            ".codex/config.toml:2: invalid TOML",
        ),
        (
            ".codex/config.toml",
            "mcp_servers = {}\n",
            "no place for mcp_servers.ctxdex",
        ),
        (
            "AGENTS.md",
            "Hello.\n<!-- ctxdex:begin -->\n",
            "AGENTS.md:2: a ctxdex:begin marker with no",
        ),
        (
            "AGENTS.md",
            "H\0i\0",
            "AGENTS.md:1: the text encoding is not UTF-8",
        ),
    ];
    for (path, text, cause) in cases {
        let project = Sandbox::with(&[(path, text)]);
        let run = project.run(&["init", "--agent", "all"]);
        assert_has(&run.stderr, cause);
        assert_eq!(
            (run.code, texts(&project)),
            (2, vec![(path.into(), text.into())])
        );
    }
}

#[test]
fn removal_restores_every_byte() {
    for fixture in [
        "tidewatch",
        "hosts/claude",
        "hosts/codex",
        "hosts/gemini",
        "hosts/opencode",
    ] {
        assert_round_trip(&Sandbox::fixture(fixture));
    }
    assert_round_trip(&Sandbox::with(&[
        ("AGENTS.md", "\u{feff}# Kiln\r\n\r\nNo final line end"),
        ("CLAUDE.md", ""),
        ("GEMINI.md", "\n"),
        (
            ".claude/settings.json",
            "\u{feff}{\r\n  \"hooks\": {\r\n    \"SessionStart\": [ ]\r\n  }\r\n}",
        ),
        (
            ".mcp.json",
            r#"{"mcpServers":{"ctxdex":{"type":"stdio","command":"ctxdex","args":["mcp"]}}}"#,
        ),
        (".gemini/settings.json", "{ }"),
        (".cursor/hooks.json", r#"{"version":1}"#),
        (".cursor/mcp.json", ""),
        (".vscode/mcp.json", "{\n  // None yet.\n}\n"),
        (".codex/config.toml", "model = 'a' # no final line end"),
    ]));
}

#[test]
fn what_the_user_has_added_or_changed_since_stays() {
    let project = Sandbox::with(&[("AGENTS.md", "Before.\n")]);
    project.text(&["init", "--agent", "claude,codex"]);
    project.write("AGENTS.md", project.read("AGENTS.md") + "\nAfter.\n");
    project.write(
        ".codex/config.toml",
        project.read(".codex/config.toml") + "enabled = false\n",
    );
    project.write(
        ".mcp.json",
        project
            .read(".mcp.json")
            .replace("\"mcp\"", "\"mcp\", \"--private\""),
    );
    let mut settings = parsed(&project, ".claude/settings.json");
    settings["hooks"]["SessionStart"]
        .as_array_mut()
        .unwrap()
        .push(json!({"hooks": []}));
    project.write(".claude/settings.json", settings.to_string());
    assert_eq!(project.json(&["init"])["edits"], json!([]));

    assert_has(
        &project.text(&["init", "--remove"]),
        ".mcp.json: the MCP server is not as init wrote it",
    );
    assert_eq!(project.read("AGENTS.md"), "Before.\n\nAfter.\n");
    assert_eq!(
        project.read(".claude/settings.json"),
        r#"{"hooks":{"SessionStart":[{"hooks":[]}]}}"#
    );
    assert_has(&project.read(".codex/config.toml"), "[mcp_servers.ctxdex]");
}

#[test]
fn the_shared_files_stay_until_the_last_agent_goes() {
    let project = Sandbox::with(&[]);
    project.text(&["init", "--agent", "codex", "--agent", "cursor"]);
    let edits = &project.json(&["init", "--remove", "--agent", "cursor"])["edits"];
    assert_eq!(
        column(edits, "path"),
        [".cursor/mcp.json", ".cursor/hooks.json"]
    );
    project.text(&["init", "--remove", "--agent", "codex"]);
    assert_eq!(texts(&project), []);
}

#[cfg(unix)]
#[test]
fn links_stay_links_and_none_is_written_through_to_the_outside() {
    let project = Sandbox::with(&[("AGENTS.md", "Hello.\n")]);
    std::os::unix::fs::symlink("AGENTS.md", project.path("CLAUDE.md")).unwrap();
    project.text(&["init"]);
    assert!(project.path("CLAUDE.md").is_symlink());
    assert_eq!(project.read("CLAUDE.md").matches("ctxdex:begin").count(), 1);

    std::os::unix::fs::symlink(project.home(), project.path(".gemini")).unwrap();
    assert_has(
        &project.run(&["init"]).stderr,
        ".gemini/settings.json leads outside the project",
    );
    assert_eq!(std::fs::read_dir(project.home()).unwrap().count(), 0);
}

/// Settings in many layouts: each `_` takes white space or a comment.
fn settings() -> impl Strategy<Value = String> {
    let shapes = prop::sample::select(vec![
        "_{_}_",
        r#"{_"a"_:_1_}"#,
        r#"{_"hooks":_{_}_,_"mcpServers":_{_}_,_}"#,
        r#"{_"hooks":{_"SessionStart":_[_]_}_}"#,
        r#"{"mcpServers":{_"a":{}_},_"hooks":{"SessionStart":[_{}_,_"//"_,_]}}"#,
    ]);
    let gaps = prop::sample::select(vec![
        "",
        " ",
        "\n",
        "\n    ",
        "\r\n\t",
        " // a, b\n",
        " /* } */ ",
    ]);
    (shapes, prop::collection::vec(gaps, 12)).prop_map(|(shape, gaps)| {
        gaps.iter()
            .fold(shape.to_owned(), |text, gap| text.replacen('_', gap, 1))
    })
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn removal_restores_any_layout(settings in settings(), prose in "(a| |\n|\r|\r\n){0,6}") {
        assert_round_trip(&Sandbox::with(&[(".gemini/settings.json", &settings), ("AGENTS.md", &prose)]));
    }
}

#[test]
fn lines_that_a_person_wrote_in_a_block_are_kept() {
    const OWN: &str = "Never deploy on Friday.\n\n  - Ask first.\n";
    for reruns in 0..3 {
        let project = Sandbox::with(&[("AGENTS.md", "# Rules\n"), ("CLAUDE.md", "# Claude\n")]);
        project.text(&["init", "--agent", "claude"]);
        for path in ["AGENTS.md", "CLAUDE.md"] {
            project.write(
                path,
                project
                    .read(path)
                    .replace("<!-- ctxdex:end", &format!("{OWN}<!-- ctxdex:end")),
            );
        }
        for _ in 0..reruns {
            project.text(&["init", "--agent", "claude"]);
        }
        project.text(&["init", "--remove"]);
        assert_eq!(project.read("AGENTS.md"), format!("# Rules\n\n{OWN}"));
        assert_eq!(project.read("CLAUDE.md"), format!("# Claude\n\n{OWN}"));
    }
}
