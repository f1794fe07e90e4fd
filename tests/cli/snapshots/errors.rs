//! Errors and warnings that every command shares.

use super::projects::{damaged, pottery};
use super::transcript::Transcript;
use crate::support::Sandbox;

#[test]
fn arguments() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.run("serach kiln");
    transcript.run("search");
    transcript.run("list --since 'last week'");
    transcript.run("list --where high");
    transcript.run("get firing --level 4");
    transcript.run("budget --tokenizer gpt2");
    transcript.run("budget --diff main");
    transcript.run("completions dos");
    transcript.run("-C nowhere list");
    transcript.run("-C AGENTS.md list");
    transcript.assert_matches("errors-arguments");
}

#[test]
fn config() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    for config in [
        "[context.budget\n",
        "[context.budget]\ntarget_token = 5\n",
        "[context.budget]\ntarget_tokens = 'many'\n",
        "[context.budget]\ntarget_tokens = 900\nmax_tokens = 500\n",
        "[context.index]\nroots = ['../elsewhere']\n",
        "[context.index]\nroots = ['gone']\n",
        "[context.index]\nexclude = ['a{']\n",
        "[context.check.rules]\nbroken-links = 'off'\n",
        "[context.grooming.actions]\nunlinkd = 'off'\n",
    ] {
        transcript.note(&format!("ctxdex.toml holds {config:?}"));
        project.write("ctxdex.toml", config);
        transcript.run("check");
    }
    transcript.assert_matches("errors-config");
}

#[test]
fn unreadable_files() {
    let project = damaged();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("search kiln");
    transcript.run("get binary-1");
    transcript.run("get colon");
    transcript.assert_matches("errors-unreadable_files");
}

#[test]
fn empty_project() {
    let project = Sandbox::with(&[]);
    let mut transcript = Transcript::of(&project);
    transcript.run("index");
    transcript.run("list");
    transcript.run("search kiln");
    transcript.run("load kiln");
    transcript.run("get kiln");
    transcript.run("budget");
    transcript.run("start");
    transcript.run("check");
    transcript.run("groom");
    transcript.assert_matches("errors-empty_project");
}
