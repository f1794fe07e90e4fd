//! `init`.

use super::projects::pottery;
use super::transcript::Transcript;
use crate::support::Sandbox;

#[test]
fn every_host() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.run("init --agent all");
    transcript.run_both("init --agent all");
    transcript.run("init --remove");
    transcript.run("init --remove");
    transcript.assert_matches("init-every_host");
}

#[test]
fn beside_the_users_settings() {
    let project = pottery();
    project.write("CLAUDE.md", "# Notes\n");
    project.write(".claude/settings.json", "{\n  \"model\": \"opus\"\n}\n");
    let mut transcript = Transcript::of(&project);
    transcript.run_both("init --dry-run");
    transcript.run("init --json");
    transcript.run("init --remove --dry-run");
    transcript.assert_matches("init-beside_the_users_settings");
}

#[test]
fn empty_project() {
    let project = Sandbox::with(&[]);
    let mut transcript = Transcript::of(&project);
    transcript.run("init");
    transcript.assert_matches("init-empty_project");
}

#[test]
fn broken_settings() {
    let project = pottery();
    project.write(".mcp.json", "{ oops");
    let mut transcript = Transcript::of(&project);
    transcript.run("init --agent claude");
    transcript.run("init --agent eliza");
    transcript.assert_matches("init-broken_settings");
}
