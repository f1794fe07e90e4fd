//! Generates `docs/reference/` from the code, and fails when a page is stale.
//!
//! `INSTA_UPDATE=always cargo test --test cli reference` writes the pages again.

use std::fmt::Write;
use std::path::Path;

use ctxdex::base::diagnostic::Rule;

use crate::support::Sandbox;

#[track_caller]
fn assert_current(name: &str, title: &str, source: &str, body: &str) {
    let page = format!("# {title}\n\nThis page is generated from {source}.\n{body}");
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("docs/reference")
        .join(name);
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&path, &page).unwrap();
    }
    let stored = std::fs::read_to_string(&path).unwrap_or_default();
    assert!(
        stored == page,
        "{name} is stale: run this test with INSTA_UPDATE=always"
    );
}

fn write_help(project: &Sandbox, command: &[&str], page: &mut String) {
    let help = project.text(&[command, &["--help"]].concat());
    let lines: Vec<&str> = help.lines().map(str::trim_end).collect();
    let name = [&["ctxdex"], command].concat().join(" ");
    write!(page, "\n## {name}\n\n```text\n{}\n```\n", lines.join("\n")).unwrap();
    for subcommand in project.subcommands(command) {
        write_help(project, &[command, &[&subcommand]].concat(), page);
    }
}

#[test]
fn commands() {
    let mut body = String::new();
    write_help(&Sandbox::with(&[]), &[], &mut body);
    assert_current(
        "commands.md",
        "Command reference",
        "each command's `--help`",
        &body,
    );
}

#[test]
fn config() {
    let defaults = include_str!("../../config/defaults.toml");
    let body = format!(
        "It shows every key with its default.\n[Config](../config.md) says where to set them.\n\n```toml\n{defaults}```\n"
    );
    assert_current(
        "config.md",
        "Config reference",
        "`config/defaults.toml`",
        &body,
    );
}

#[test]
fn rules() {
    let settings: toml::Table = include_str!("../../config/check.toml").parse().unwrap();
    let mut of_check = String::from("| Rule | Default | Finds | Fix |\n|---|---|---|---|\n");
    let mut of_runs = String::from("| Rule | Finds |\n|---|---|\n");
    for rule in Rule::ALL {
        let meaning = rule.meaning();
        match settings["rules"].get(rule.name()) {
            Some(defaults) => {
                let [severity, fix] =
                    ["severity", "fix"].map(|key| defaults[key].as_str().unwrap());
                writeln!(of_check, "| `{rule}` | {severity} | {meaning} | {fix} |").unwrap();
            }
            None => writeln!(of_runs, "| `{rule}` | {meaning} |").unwrap(),
        }
    }
    let body = format!(
        "\n## Rules of `check`\n\n[Check](../check.md) says how to turn a rule up, down or off.\n\n{of_check}\
         \n## Rules of other commands\n\nThese cannot be turned off.\n\n{of_runs}"
    );
    assert_current(
        "rules.md",
        "Rule reference",
        "`src/base/diagnostic.rs` and `config/check.toml`",
        &body,
    );
}
