//! `budget --agent`. The suite in `tests/hosts` holds the profiles to the real hosts.

use ctxdex::hosts::{Host, ImportSyntax, find_imports};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::mcp_client::Client;
use crate::support::{Run, Sandbox, assert_has, column, seeded};

/// `path: via` of each file that a host loads in its fixture, when started in `folder`.
fn loaded(host: &str, folder: &str) -> Vec<String> {
    let project = Sandbox::fixture(&format!("hosts/{host}"));
    let run = Run::of(
        project
            .command(&["budget", "--json", "--agent", host])
            .current_dir(project.path(folder)),
    );
    let files = &serde_json::from_str::<Value>(&run.stdout).unwrap()["files"];
    column(files, "path")
        .iter()
        .zip(column(files, "via"))
        .map(|(path, via)| format!("{path}: {via}"))
        .collect()
}

fn paths(project: &Sandbox, arguments: &[&str]) -> Vec<String> {
    column(
        &project.json(&[&["budget", "--agent"], arguments].concat())["files"],
        "path",
    )
}

fn o200k(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton()
        .encode_ordinary(text)
        .len()
}

#[test]
fn claude_follows_imports_and_rules_and_lists_skills() {
    let mut expected = vec![
        "CLAUDE.md: instructions",
        "AGENTS.md: import at CLAUDE.md:1",
        "docs/style.md: import at CLAUDE.md:5",
        "docs/terms.md: import at docs/style.md:1",
        "CLAUDE.local.md: instructions",
        ".claude/rules/testing/fakes.md: rule",
        ".claude/skills/glaze/SKILL.md: skill description",
        ".claude/commands/review.md: skill description",
        ".claude/agents/tester.md: subagent description",
    ];
    assert_eq!(loaded("claude", ""), expected);
    // From a subfolder, it follows no import that leads out of that.
    expected.retain(|file| !file.contains("import"));
    expected.insert(2, "api/CLAUDE.md: instructions");
    assert_eq!(loaded("claude", "api"), expected);
}

#[test]
fn codex_takes_one_file_from_each_folder_on_the_way_down() {
    let expected = [
        "AGENTS.md: instructions",
        "api/AGENTS.override.md: instructions",
        "api/v2/TEAM.md: instructions",
        "api/.agents/skills/glaze/SKILL.md: skill description",
        ".agents/skills/glaze/SKILL.md: skill description",
    ];
    assert_eq!(loaded("codex", "api/v2"), expected);
    assert_eq!(loaded("codex", ""), [expected[0], expected[4]]);
}

#[test]
fn gemini_skips_only_backticks_and_keeps_punctuation() {
    let expected = [
        "GEMINI.md: instructions",
        "docs/style.md: import at GEMINI.md:1",
        "docs/terms.md: import at GEMINI.md:4",
        "TEAM.md: instructions",
        ".agents/skills/glaze/SKILL.md: skill description",
        "./: list of the folder's files",
    ];
    assert_eq!(loaded("gemini", ""), expected);
    let report = Sandbox::fixture("hosts/gemini").text(&["budget", "--agent", "gemini"]);
    assert_has(&report, "GEMINI.md:7: @docs/unused.md. names no file");
}

#[test]
fn cursor_loads_a_rule_by_its_frontmatter() {
    let expected = [
        "AGENTS.md: instructions",
        ".cursor/rules/always.mdc: rule",
        ".cursor/rules/release.mdc: rule description",
        ".cursor/skills/craft/glaze/SKILL.md: skill description",
    ];
    assert_eq!(loaded("cursor", ""), expected);
}

#[test]
fn copilot_loads_every_hosts_instructions_together() {
    let expected = [
        ".github/copilot-instructions.md: instructions",
        "AGENTS.md: instructions",
        "CLAUDE.md: instructions",
        ".github/instructions/all.instructions.md: rule",
        ".github/instructions/sql.instructions.md: rule description",
        ".github/skills/glaze/SKILL.md: skill description",
    ];
    assert_eq!(loaded("copilot", ""), expected);
}

#[test]
fn opencode_climbs_and_adds_what_its_settings_name() {
    let expected = [
        "api/AGENTS.md: instructions",
        "AGENTS.md: instructions",
        "docs/style.md: instructions setting",
        ".opencode/skills/glaze/SKILL.md: skill description",
    ];
    assert_eq!(loaded("opencode", "api"), expected);
}

#[test]
fn every_host_has_a_fixture_in_which_it_is_recognised() {
    for host in Host::all() {
        let fixture = format!("hosts/{}", host.name().trim_end_matches("-cli"));
        let budget = Sandbox::fixture(&fixture).json(&["budget"]);
        assert!(
            column(&budget["agents"], "agent").contains(&host.name().into()),
            "{host:?}"
        );
    }
}

#[test]
fn counts_are_marked_as_estimates_unless_the_tokenizer_is_the_hosts() {
    let project = Sandbox::fixture("tidewatch");
    let all = project.json(&["budget", "--agent", "all"]);
    for budget in all["agents"].as_array().unwrap() {
        assert_eq!(budget["estimated"], budget["agent"] != "codex");
        assert_eq!(
            budget["tokenizer"],
            if budget["agent"] == "claude" {
                "claude"
            } else {
                "o200k_base"
            }
        );
    }
    assert_eq!(
        all["agent"], "gemini",
        "the top-level keys are the costliest host's"
    );
    assert_has(&project.text(&["budget"]), "claude, estimated");
    assert!(
        !Sandbox::with(&[("AGENTS.md", "Hello.\n")])
            .text(&["budget"])
            .contains("claude")
    );
}

#[test]
fn the_always_load_set_counts_once_and_only_where_a_hook_sends_it() {
    let project = Sandbox::fixture("tidewatch");
    let before = project.json(&["budget", "--agent", "claude"]);
    assert_eq!(column(&before["files"], "path"), ["CLAUDE.md", "AGENTS.md"]);
    assert_eq!(
        before["unsent"],
        json!(["context/HANDOVER.md", "context/INDEX.md"])
    );

    project.text(&["init"]);
    let after = project.json(&["budget", "--agent", "claude"]);
    let reasons = [
        "always_load",
        "always_load",
        "the rest of the opening context",
        "MCP server ctxdex",
    ];
    assert_eq!(column(&after["files"], "via")[2..], reasons);
    assert_eq!(after["unsent"], Value::Null);
}

#[test]
fn only_what_reaches_the_model_is_counted() {
    let cost = |claude_md: &str, body: &str| {
        let skill = format!("---\nname: glaze\ndescription: Mix: then dip\n---\n{body}");
        let project = Sandbox::with(&[
            ("CLAUDE.md", claude_md),
            (".claude/skills/glaze/SKILL.md", &skill),
        ]);
        let budget = project.json(&["budget", "--agent", "claude", "--tokenizer", "o200k_base"]);
        [0, 1].map(|number| budget["files"][number]["tokens"].as_u64().unwrap() as usize)
    };
    let [wording, line] = cost("", "");
    assert_eq!(line, o200k("- glaze: Mix: then dip\n"));
    let text = "---\na: b\n---\nKept.\n\n<!--\nA long note for maintainers.\n-->\n```\n<!-- kept -->\n```\n";
    assert_eq!(
        cost(text, "The body.\n"),
        [wording + o200k("Kept.\n\n```\n<!-- kept -->\n```\n"), line]
    );
}

#[test]
fn the_costliest_host_in_use_decides_the_status() {
    let project = Sandbox::with(&[("CLAUDE.md", &"Keep the kiln in order.\n".repeat(4000))]);
    let (budget, run) = (project.json(&["budget"]), project.run(&["budget"]));
    assert_eq!(
        (&budget["total"], &budget["status"], run.code),
        (&json!(0), &json!("over_max"), 1)
    );
    assert_has(&run.stdout, "Every Claude Code session starts with");
    assert!(!run.stdout.contains("context/"), "{}", run.stdout);
    assert_has(&project.run(&["check"]).stdout, "error: over-max");
    assert_eq!(
        project.json(&["groom"])["way_back"],
        budget["agents"][0]["way_back"]
    );
}

#[test]
fn a_file_counts_as_often_as_its_host_sends_it() {
    let project = Sandbox::with(&[
        ("AGENTS.md", "Run the tests.\n"),
        ("CLAUDE.md", "@AGENTS.md\n\n@AGENTS.md\n"),
        (
            "GEMINI.md",
            "@AGENTS.md\n\n@AGENTS.md\n\n@AGENTS.md\n\n@GEMINI.md\n",
        ),
    ]);
    let copies = |host| {
        let budget = project.json(&["budget", "--agent", host]);
        let agents_file = budget["files"]
            .as_array()
            .unwrap()
            .iter()
            .find(|file| file["path"] == "AGENTS.md");
        agents_file.unwrap()["copies"].as_u64().unwrap_or(1)
    };
    assert_eq!(["claude", "copilot-cli", "gemini"].map(copies), [1, 2, 3]);
}

#[test]
fn imports_that_multiply_at_each_hop_are_refused_by_name() {
    let project = Sandbox::with(&[]);
    (1..6).for_each(|hop| {
        project.write(
            &format!("{hop}.md"),
            format!("@./{}.md\n", hop + 1).repeat(200),
        )
    });
    project.write("GEMINI.md", "@./1.md\n".repeat(200));
    assert_has(
        &project.run(&["budget", "--agent", "gemini"]).stdout,
        "not all of its repeats are counted",
    );
}

#[cfg(unix)]
#[test]
fn other_servers_are_started_only_when_asked() {
    let project = Sandbox::with(&[("CLAUDE.md", "Hello.\n")]);
    let script = format!("touch started; exec '{}' mcp", env!("CARGO_BIN_EXE_ctxdex"));
    let servers = json!({
        "ctxdex": {"command": "ctxdex", "args": ["mcp"]},
        "ctxdey": {"command": "sh", "args": ["-c", script]},
        "gone": {"command": "no-such-server"},
        "silent": {"command": "true"},
        "remote": {"url": "https://example.invalid/mcp"},
    });
    project.write(".mcp.json", json!({ "mcpServers": servers }).to_string());
    assert_has(
        &project.text(&["budget"]),
        "MCP servers not counted: ctxdey, gone, silent, remote.",
    );
    assert!(!project.path("started").exists());

    let budget = project.json(&["budget", "--agent", "copilot", "--mcp"]);
    assert_eq!(
        column(&budget["files"], "via")[1..],
        ["MCP server ctxdex", "MCP server ctxdey"]
    );
    let [known, asked] = [1, 2].map(|number| budget["files"][number]["tokens"].as_u64().unwrap());
    assert!(known.abs_diff(asked) < 20, "{budget}");
    let notes = [
        "The MCP server gone is not counted: no-such-server: no such file or folder.",
        "The MCP server silent is not counted: it ended without an answer.",
        "The MCP server remote is not counted: it has no command, and a server at a URL is not asked.",
    ];
    assert_eq!(budget["notes"], json!(notes));
}

#[test]
fn an_always_load_folder_counts_once_it_exists() {
    let project = Sandbox::with(&[(
        "ctxdex.toml",
        "[context.budget.always_load]\nfiles = ['rules']\n",
    )]);
    let mut client = Client::start(&project, &[]);
    assert_has(&client.text("context_budget", json!({})), "Missing: rules");
    project.write("rules/kiln.md", "Let it cool.\n");
    assert_has(&client.text("context_budget", json!({})), "rules/kiln.md");
}

#[test]
fn a_link_to_agents_md_does_not_load_it() {
    let project = Sandbox::with(&[("AGENTS.md", "Run the tests.\n")]);
    assert_eq!(
        project.json(&["budget", "--agent", "claude"])["files"][0]["via"],
        "instructions"
    );
    project.write("CLAUDE.md", "Read [AGENTS.md](AGENTS.md).\n");
    assert_has(
        &project.text(&["budget"]),
        "AGENTS.md:1: Claude Code does not load this file",
    );
    project.write("CLAUDE.md", "Run the tests.\n");
    assert!(
        !project.text(&["budget"]).contains("does not load"),
        "a copy is as good"
    );
}

#[test]
fn a_cap_in_bytes_names_the_file_and_the_sections_that_are_lost() {
    for (line_end, excess) in [("\n", 3072), ("\r\n", 3077)] {
        let filler = |bytes: usize| "kiln ".repeat(bytes)[..bytes - 1].to_owned() + "\n";
        let deeper = format!("# Api\n{}## Errors\n{}", filler(3000), filler(5120 - 3016));
        let project = Sandbox::with(&[
            ("ctxdex.toml", "[context.budget]\ntarget_tokens = 90000\n"),
            ("AGENTS.md", &filler(30 << 10).replace('\n', line_end)),
            ("api/AGENTS.md", &deeper.replace('\n', line_end)),
        ]);
        let run = |flags: &[&str]| {
            Run::of(
                project
                    .command(&["budget", "--agent", "codex"])
                    .args(flags)
                    .current_dir(project.path("api")),
            )
            .stdout
        };
        let cut = &serde_json::from_str::<Value>(&run(&["--json"])).unwrap()["cuts"][0];
        assert_eq!(
            (&cut["cap"], &cut["excess"]),
            (&json!(32768), &json!(excess))
        );
        assert_eq!(cut["lost"], json!(["Api", "Errors"]));
        assert_has(
            &run(&[]),
            "api/AGENTS.md:2: Codex reads 32,768 bytes of instructions in all",
        );
        project.write(".codex/config.toml", "project_doc_max_bytes = 65536\n");
        assert!(!run(&[]).contains("drops"));
    }
}

#[test]
fn claudes_skill_list_is_cut_by_the_models_window() {
    let project = Sandbox::with(&[]);
    for number in 0..3 {
        let description = "é".repeat(if number == 0 { 1600 } else { 1000 });
        project.write(
            &format!(".claude/skills/s{number}/SKILL.md"),
            format!("---\ndescription: {description}\n---\n"),
        );
    }
    let cuts = || project.json(&["budget", "--agent", "claude"])["cuts"].take();
    assert_eq!(
        (&cuts()[0]["cap"], &cuts()[0]["excess"], &cuts()[1]),
        (&json!(1536), &json!(64), &Value::Null)
    );
    project.write(".claude/settings.json", r#"{"model": "claude-sonnet-4-5"}"#);
    assert_eq!(
        cuts()[1]["lost"],
        json!([".claude/skills/s0/SKILL.md", ".claude/skills/s2/SKILL.md"])
    );
}

#[test]
fn codex_lists_every_skill_and_no_description() {
    let cost = |description: &str| {
        let project = Sandbox::with(&[]);
        let skill = format!("---\ndescription: {description}\n---\n");
        (0..10)
            .for_each(|number| project.write(&format!(".codex/skills/s{number}/SKILL.md"), &skill));
        let budget = project.json(&["budget", "--agent", "codex"]);
        assert_eq!(
            (budget["files"].as_array().unwrap().len(), &budget["cuts"]),
            (10, &json!([]))
        );
        budget["total"].clone()
    };
    assert_eq!(cost("Fire."), cost(&"kiln ".repeat(200)));
}

#[test]
fn imports_stop_at_the_hosts_depth() {
    let project = Sandbox::with(&[("CLAUDE.md", "@1.md\n"), ("GEMINI.md", "@./1.md\n")]);
    (1..8).for_each(|number| {
        project.write(&format!("{number}.md"), format!("@./{}.md\n", number + 1))
    });
    assert_eq!(paths(&project, &["claude"]).last().unwrap(), "4.md");
    assert_eq!(paths(&project, &["gemini"])[5..], ["5.md", "./"]);
    assert_has(
        &project.text(&["budget", "--agent", "claude"]),
        "4.md:1: @./5.md is not loaded",
    );
}

#[test]
fn broken_and_on_demand_imports_are_placed_and_mentions_are_not() {
    let project = Sandbox::with(&[
        (
            "AGENTS.md",
            "Ask @maintainers about @acme/ui.\n\n@docs/gone.md\n@context/decisions/a.md\n",
        ),
        ("context/decisions/a.md", "# Decided\n"),
    ]);
    for arguments in [&["budget"][..], &["budget", "--agent", "claude"]] {
        let notices = &project.json(arguments)["notices"];
        assert_eq!(
            column(notices, "rule"),
            ["broken-import", "on-demand-loaded"]
        );
        assert_eq!(
            (&notices[0]["line"], &notices[1]["line"]),
            (&json!(3), &json!(4))
        );
    }
}

#[test]
fn the_users_own_files_count_only_when_asked() {
    let project = Sandbox::with(&[("CLAUDE.md", "@~/notes.md\n@~/key.txt\n@../beside.md\n")]);
    let repository = project
        .root()
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let memory = format!(".claude/projects/{repository}/memory/MEMORY.md");
    let lines = format!("# Personal\n{}", "- a fact\n".repeat(204));
    let own = [
        (".claude/CLAUDE.md", "@mine.txt\n"),
        (".claude/mine.txt", "Mine."),
        (&memory, &lines),
    ];
    for (path, text) in own
        .into_iter()
        .chain([("notes.md", "Notes."), ("key.txt", "Key.")])
    {
        project.write(&format!("../home/{path}"), text);
    }
    project.write("../beside.md", "Beside.");

    assert_eq!(paths(&project, &["claude"]), ["CLAUDE.md"]);
    assert_has(
        &project.text(&["budget", "--agent", "claude"]),
        "CLAUDE.md:1: @~/notes.md leads outside",
    );
    let expected = [
        "~/.claude/CLAUDE.md",
        "~/.claude/mine.txt",
        "CLAUDE.md",
        "~/notes.md",
        &format!("~/{memory}"),
    ];
    assert_eq!(paths(&project, &["claude", "--user"]), expected);
    let report = project.text(&["budget", "--agent", "claude", "--user"]);
    assert_has(&report, "CLAUDE.md:3: @../beside.md leads outside");
    assert_has(
        &report,
        "MEMORY.md:201: Claude Code reads 200 lines of this file, and drops 5 lines",
    );
    assert!(!report.contains("Personal"));
}

#[test]
fn a_settings_file_that_is_not_valid_is_named_and_the_rest_is_counted() {
    let project = Sandbox::with(&[
        ("GEMINI.md", "Hello.\n"),
        (".gemini/settings.json", "{\n\"a\": nope }"),
    ]);
    assert_eq!(paths(&project, &["gemini"]), ["GEMINI.md", "./"]);
    assert_has(
        &project.text(&["budget", "--agent", "gemini"]),
        ".gemini/settings.json:2: invalid JSON",
    );
}

#[cfg(unix)]
#[test]
fn links_count_once_and_never_lead_out() {
    let skill = "---\ndescription: Mix a glaze.\n---\n";
    let project = Sandbox::with(&[
        ("AGENTS.md", "Hello.\n"),
        (".agents/skills/glaze/SKILL.md", skill),
    ]);
    project.write("../home/away/SKILL.md", skill);
    project.write(".claude/skills/README.md", "");
    project.write(".claude/rules/notes.txt", "");
    let link =
        |target: &str, path: &str| std::os::unix::fs::symlink(target, project.path(path)).unwrap();
    link("AGENTS.md", "CLAUDE.md");
    link("../../.agents/skills/glaze", ".claude/skills/glaze");
    link("../../../home/away", ".claude/skills/away");
    link(".", ".claude/rules/loop");

    assert_eq!(
        paths(&project, &["claude", "--user"]),
        ["CLAUDE.md", ".claude/skills/glaze/SKILL.md"]
    );
    assert_eq!(
        paths(&project, &["copilot"]),
        ["AGENTS.md", ".claude/skills/glaze/SKILL.md"]
    );
    assert_has(
        &project.text(&["budget", "--agent", "claude"]),
        ".claude/skills/away:1: not counted",
    );
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn each_import_stands_on_the_line_that_is_given(text in "(@[a-c.]{1,3}|[ \n`~é>#*]|```|<!--|-->){0,40}") {
        for syntax in [ImportSyntax::Markdown, ImportSyntax::Plain, ImportSyntax::Loose] {
            for import in find_imports(&text, syntax) {
                let line = text.lines().nth(import.line - 1).unwrap();
                prop_assert!(line.contains(&format!("@{}", import.target)), "{import:?}");
            }
        }
    }
}
