//! `ctxdex slim`, and the way back.

use std::collections::HashSet;

use proptest::prelude::*;

use crate::support::{Sandbox, assert_has, column, seeded};

const APPLY: [&str; 6] = ["slim", "--agent", "claude", "--tokens", "450", "--apply"];
const BILLING: &str = ".claude/rules/billing.md";

fn slimmed() -> Sandbox {
    let sandbox = Sandbox::fixture("slim");
    sandbox.text(&[
        "slim",
        "--move",
        "Billing",
        "--move",
        "Releasing",
        "--apply",
    ]);
    sandbox
}

/// A section of reference text that costs about 16 tokens a sentence.
fn section(title: &str, sentences: usize) -> String {
    let sentence = |number| {
        format!("The {title} oven number {number} holds {number} trays of rye bread at night.\n")
    };
    format!(
        "## {title}\n\n{}\n",
        (0..sentences).map(sentence).collect::<String>()
    )
}

fn recorded(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => "snapshots/recorded", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

fn edit(sandbox: &Sandbox, path: &str, old: &str, new: &str) {
    let text = sandbox.read(path);
    assert_has(&text, old);
    sandbox.write(path, text.replacen(old, new, 1));
}

#[test]
fn the_plan_changes_nothing() {
    let sandbox = Sandbox::fixture("slim");
    let before = sandbox.files();
    recorded("slim-plan", &sandbox.text(&APPLY[..5]));
    assert_has(
        &sandbox.text(&[&APPLY[..5], &["--diff"]].concat()),
        "--- a/AGENTS.md\n+++ b/AGENTS.md\n",
    );
    assert_eq!(sandbox.files(), before);
}

#[test]
fn parts_get_scopes_and_links_follow_them() {
    let sandbox = slimmed();
    let written = sandbox
        .files()
        .into_iter()
        .filter(|(path, _)| !path.ends_with(".py"));
    let shown: String = written
        .map(|(path, bytes)| format!("==> {path}\n{}", String::from_utf8(bytes).unwrap()))
        .collect();
    recorded("slim-files", &shown);
    assert_eq!(sandbox.run(&["check"]).code, 0);
    assert_eq!(sandbox.search("Architecture Billing")[0], BILLING);
}

#[test]
fn the_total_that_is_promised_is_the_one_that_budget_then_reports() {
    let sandbox = Sandbox::fixture("slim");
    let report = sandbox.json(&APPLY);
    assert_eq!(
        report["after"],
        sandbox.json(&["budget", "--agent", "claude"])["total"]
    );
    assert!(report["after"].as_u64().unwrap() <= 450);
}

#[test]
fn a_second_run_changes_nothing_even_if_the_goal_is_missed() {
    for goal in ["450", "10"] {
        let sandbox = Sandbox::fixture("slim");
        sandbox.run(&["slim", "--tokens", goal, "--apply"]);
        let once = sandbox.files();
        assert_eq!(
            sandbox.json(&["slim", "--tokens", goal, "--apply"])["moves"],
            serde_json::json!([])
        );
        assert_eq!(sandbox.files(), once);
    }
}

#[test]
fn a_missed_goal_is_a_finding_with_its_reasons() {
    let run =
        Sandbox::fixture("slim").run(&["slim", "--tokens", "100", "--keep", "AGENTS.md#sync"]);
    assert_eq!(run.code, 1);
    recorded("slim-missed_goal", &run.stdout);
}

#[test]
fn after_growth_only_the_new_section_moves_and_each_run_is_undone_in_turn() {
    let sandbox = slimmed();
    let ovens = section("Ovens", 40);
    edit(
        &sandbox,
        "AGENTS.md",
        "## Conventions",
        &format!("{ovens}## Conventions"),
    );
    let grown = sandbox.files();
    assert_eq!(
        column(
            &sandbox.json(&["slim", "--tokens", "700", "--apply"])["moves"],
            "name"
        ),
        ["Ovens"]
    );
    assert_eq!(
        sandbox
            .read("AGENTS.md")
            .matches("Read when needed")
            .count(),
        1
    );

    assert_has(&sandbox.text(&["slim", "--undo"]), "1 earlier run");
    assert_eq!(sandbox.files(), grown);
    sandbox.text(&["slim", "--undo"]);
    let original = Sandbox::fixture("slim").read("AGENTS.md");
    assert_eq!(
        sandbox.read("AGENTS.md"),
        original.replace("## Conventions", &format!("{ovens}## Conventions"))
    );
}

#[test]
fn undo_keeps_the_edits_made_since() {
    let (sandbox, expected) = (slimmed(), Sandbox::fixture("slim"));
    for (path, old, new) in [
        ("AGENTS.md", "ten minutes", "five minutes"),
        ("AGENTS.md", "# Larder\n", "# Larder\n\nNew first line.\n"),
        (BILLING, "whole cents", "whole pence"),
    ] {
        edit(&sandbox, path, old, new);
        edit(&expected, "AGENTS.md", old, new);
    }
    sandbox.write(
        BILLING,
        sandbox.read(BILLING) + "\n## Refunds\n\nSee [the code](../../src/billing/tax.py).\n",
    );
    edit(
        &expected,
        "AGENTS.md",
        "\n### Sync",
        "\n#### Refunds\n\nSee [the code](src/billing/tax.py).\n\n### Sync",
    );
    edit(&sandbox, "AGENTS.md", "- [Billing](", "- [Invoices](");
    sandbox.write("AGENTS.md", sandbox.read("AGENTS.md") + "New last line.\n");
    expected.write("AGENTS.md", expected.read("AGENTS.md") + "New last line.\n");
    sandbox.write(
        "docs/new.md",
        "[Numbers](../.claude/rules/billing.md#numbering)\n",
    );
    expected.write("docs/new.md", "[Numbers](../AGENTS.md#numbering)\n");

    sandbox.text(&["slim", "--undo"]);
    assert_eq!(sandbox.read("AGENTS.md"), expected.read("AGENTS.md"));
    assert_eq!(sandbox.files(), expected.files());
    assert!(!sandbox.path(".claude").exists());
}

#[test]
fn undo_works_in_a_clone_with_other_line_ends() {
    let with_crlf = |sandbox: Sandbox| {
        let clone = Sandbox::with(&[]);
        for (path, bytes) in sandbox.files() {
            clone.write(
                &path,
                String::from_utf8(bytes).unwrap().replace('\n', "\r\n"),
            );
        }
        clone
    };
    let clone = with_crlf(slimmed());
    clone.text(&["slim", "--undo"]);
    assert_eq!(clone.files(), with_crlf(Sandbox::fixture("slim")).files());
}

#[test]
fn a_run_or_an_undo_that_was_cut_short_is_undone_without_doubling_text() {
    let original = Sandbox::fixture("slim");
    for addition in ["", "A later edit.\n"] {
        let sandbox = slimmed();
        let text = original.read("AGENTS.md") + addition;
        sandbox.write("AGENTS.md", &text);
        sandbox.text(&["slim", "--undo"]);
        assert_eq!(sandbox.read("AGENTS.md"), text);
        assert_eq!(sandbox.files().len(), original.files().len());
    }
}

#[test]
fn undo_names_a_part_that_is_gone_and_a_record_that_it_cannot_read() {
    let sandbox = slimmed();
    let record = sandbox.read(".ctxdex-slim.toml");
    for (old, new, complaint) in [
        ("version = 1", "version = 2", "needs a newer ctxdex"),
        ("version = 1", "<<<<<<< HEAD", ".ctxdex-slim.toml:2:"),
        (
            "part = \".claude/rules/billing.md\"",
            "part = \"src/sync/queue.py\"",
            "no Markdown file",
        ),
    ] {
        sandbox.write(".ctxdex-slim.toml", record.replace(old, new));
        assert_has(&sandbox.run(&["slim", "--undo"]).stderr, complaint);
    }
    sandbox.write(".ctxdex-slim.toml", record);
    std::fs::remove_file(sandbox.path(BILLING)).unwrap();
    assert_has(
        &sandbox.text(&["slim", "--undo"]),
        ".claude/rules/billing.md was removed or renamed",
    );
    assert_has(&sandbox.run(&["slim", "--undo"]).stderr, "nothing to undo");
}

#[test]
fn a_marker_pins_its_section_even_against_the_request() {
    for pinned in [
        "## Releasing\n<!-- ctxdex:keep -->\n",
        "<!--ctxdex: Keep-->\n## Releasing\n",
        "## Releasing <!-- ctxdex:keep -->\n",
    ] {
        let sandbox = Sandbox::fixture("slim");
        edit(&sandbox, "AGENTS.md", "## Releasing\n", pinned);
        let report = sandbox.json(&["slim", "--tokens", "10", "--move", "releasing"]);
        assert!(
            !column(&report["moves"], "name").contains(&"Releasing".to_owned()),
            "{pinned}"
        );
        assert!(column(&report["obstacles"], "kind").contains(&"pinned".to_owned()));
    }
}

#[test]
fn an_unknown_section_or_file_is_an_error() {
    let sandbox = Sandbox::fixture("slim");
    assert_has(
        &sandbox.run(&["slim", "--keep", "Biling"]).stderr,
        "did you mean `Billing`?",
    );
    assert_has(
        &sandbox.run(&["slim", "docs/tax.md"]).stderr,
        "docs/tax.md is not loaded",
    );
}

#[test]
fn nothing_moves_out_of_or_into_what_git_ignores() {
    let sandbox = Sandbox::fixture("slim");
    sandbox.write(".gitignore", ".claude/\nCLAUDE.local.md\n");
    sandbox.write("CLAUDE.local.md", section("Secret", 40));
    let report = sandbox.json(&APPLY);
    assert!(
        column(&report["moves"], "to")
            .iter()
            .all(|path| path.starts_with("docs/agents/"))
    );
    assert!(!report.to_string().contains("Secret"));
    assert_eq!(report["obstacles"][0]["kind"], "private");
    assert_eq!(report["ignored_rule_folders"][0], ".claude/rules");
    assert_has(
        &sandbox.run(&["slim", "--into", ".claude/parts"]).stderr,
        "ignored by git",
    );
}

#[test]
fn repeated_text_is_dropped_only_where_every_host_still_gets_it() {
    let shared = section("Ovens", 20);
    let agents = format!("# Agents\n\n{shared}");
    let importing = Sandbox::with(&[
        ("AGENTS.md", &agents),
        ("CLAUDE.md", &format!("@AGENTS.md\n\n{shared}")),
    ]);
    let before = importing.files();
    let goal = importing.json(&["budget", "--agent", "claude"])["total"]
        .as_u64()
        .unwrap()
        - 50;
    let report = importing.json(&["slim", "--tokens", &goal.to_string(), "--apply"]);
    assert_eq!(column(&report["moves"], "kind"), ["repeat"]);
    assert_eq!(
        (
            importing.read("AGENTS.md"),
            importing.read("CLAUDE.md").trim()
        ),
        (agents.clone(), "@AGENTS.md")
    );
    importing.text(&["slim", "--undo"]);
    assert_eq!(importing.files(), before);

    let apart = Sandbox::with(&[
        ("AGENTS.md", &agents),
        ("CLAUDE.md", &format!("# Claude\n\n{shared}")),
    ]);
    let report = apart.json(&["slim", "--tokens", "150"]);
    assert_eq!(column(&report["moves"], "to"), ["docs/agents/ovens.md"; 2]);
}

#[test]
fn an_imported_document_and_a_rule_about_one_folder_stay_in_one_piece() {
    let rule = format!(
        "# Sync\n\nSee `src/sync/queue.py` and `src/sync/merge.py`.\n\n{}",
        section("Tills", 30)
    );
    let readme = format!("# Larder\n\n{}", section("Ovens", 30));
    let sandbox = Sandbox::with(&[
        ("CLAUDE.md", "# Larder\n\nSee @README.md for more.\n"),
        ("README.md", &readme),
        (".claude/rules/sync.md", &rule),
        ("src/sync/queue.py", ""),
        ("src/sync/merge.py", ""),
    ]);
    let before = sandbox.files();
    let report = sandbox.json(&["slim", "--tokens", "200", "--apply"]);
    assert_eq!(column(&report["moves"], "kind"), ["unimport", "scope"]);
    assert_eq!(
        report["after"],
        sandbox.json(&["budget", "--agent", "claude"])["total"]
    );
    assert_has(
        &sandbox.read("CLAUDE.md"),
        "See [README.md](README.md) for more.",
    );
    assert_eq!(sandbox.read("README.md"), readme);
    let scope = "---\npaths:\n  - \"src/sync/**\"\n---\n\n";
    assert_eq!(
        sandbox.read(".claude/rules/sync.md"),
        format!("{scope}{rule}")
    );
    sandbox.text(&["slim", "--undo"]);
    assert_eq!(sandbox.files(), before);
}

#[test]
fn definitions_go_where_their_links_are() {
    let text = format!(
        "# A\n\nSee [tax].\n\n{}See [code].\n\n[tax]: tax.md\n\n## B\n\n[code]: tax.md#code\n",
        section("Ovens", 30)
    );
    let sandbox = Sandbox::with(&[("AGENTS.md", &text), ("tax.md", "# Code\n")]);
    sandbox.text(&["slim", "--move", "Ovens", "--apply"]);
    assert_has(&sandbox.read("AGENTS.md"), "\n[tax]: tax.md\n");
    assert_has(
        &sandbox.read("docs/agents/ovens.md"),
        "\n[code]: ../../tax.md#code\n",
    );
}

/// Pieces of Markdown, each with a `{}` for a number that makes its lines unlike all others.
const PIECES: [&str; 22] = [
    "# Top {}\n\n",
    "## Section {}\n\n",
    "### Deeper {} ###\n",
    "###### Deepest {}\n\n",
    "Setext {}\n======\n\n",
    "Underlined {}\n---\n",
    "**Label {}**:\n\n",
    "Paragraph {} tells of rye, spelt and barley, of ovens and trays, and of the long night shift.\n\n",
    "Text {} that NEVER ends in a blank line, and goes on about rye, spelt, barley and ovens\n",
    "- item {} about proofing baskets, their linen, and how they are dried after the morning bake\n",
    "1. step {}\n   - nested under the step, with words on kneading, folding, resting and shaping\n",
    "```sh\n# comment {}\n\n## not a heading\n```\n",
    "~~~\nopen fence {}\n",
    "| a {} | b |\n|---|---|\n| `src/a.rs` | two |\n\n",
    "    indented code {}\n\n",
    "> quote {}\n> ## quoted heading\n\n",
    "[link {}](./other.md#x), [anchor](#section-1), [ref] and ![](<a b.png>)\n\n",
    "[ref]: other.md \"title {}\"\n",
    "<!-- tool start -->\n## Theirs {}\n<!-- tool end -->\n",
    "<details>\n\n## Inside {}\n\n</details>\n\n",
    "---\n\nAfter rule {}: größer, 面包.\r\n",
    "\n  \nAfter blanks {}\n",
];

/// A line's words, without what a move may rewrite.
fn gist(line: &str) -> String {
    let words = line.split("](").next().unwrap().split("]:").next().unwrap();
    words.chars().filter(|c| c.is_alphanumeric()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 24, ..seeded(32) })]

    #[test]
    fn no_line_is_lost_and_undo_restores_every_byte(
        pieces in prop::collection::vec(0..PIECES.len(), 1..160),
        (has_headings, is_crlf, has_mark, is_unended) in any::<(bool, bool, bool, bool)>(),
        goal in 0..900_usize,
    ) {
        let pieces = pieces.iter().map(|piece| if has_headings || *piece > 6 { PIECES[*piece] } else { PIECES[7] });
        let mut text: String = pieces.enumerate().map(|(number, piece)| piece.replace("{}", &number.to_string())).collect();
        if is_crlf {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        let text = format!("{}{}", if has_mark { "\u{feff}" } else { "" }, if is_unended { text.trim_end() } else { &text });
        let sandbox = Sandbox::with(&[("AGENTS.md", &text), ("other.md", "[back](AGENTS.md#section-1)"), ("src/a.rs", "")]);
        let before = sandbox.files();

        let report = sandbox.json(&["slim", "--tokens", &goal.to_string(), "--apply"]);
        let documents = sandbox.files().into_iter().filter(|(path, _)| path.ends_with(".md"));
        let standing: String = documents.map(|(_, bytes)| String::from_utf8(bytes).unwrap() + "\n").collect();
        let standing: HashSet<String> = standing.lines().map(gist).collect();
        for line in text.lines() {
            prop_assert!(standing.contains(&gist(line)), "lost: {line}");
        }
        if report["applied"] == true {
            prop_assert_eq!(&report["after"], &sandbox.json(&["budget"])["total"]);
            sandbox.text(&["slim", "--undo"]);
        }
        prop_assert_eq!(sandbox.files(), before);
    }
}

#[test]
fn general_rules_do_not_take_on_the_paths_of_the_section_beside_them() {
    let project = Sandbox::fixture("slim");
    project.run(&["slim", "--tokens", "380", "--apply"]);
    let scoped = project.read(".claude/rules/architecture.md");
    assert_has(&scoped, "src/billing/invoice.py");
    assert!(!scoped.contains("Write a test for every fault"), "{scoped}");
}
