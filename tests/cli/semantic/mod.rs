//! Search by meaning. All but the ignored tests use a toy model, and need no network.

mod model;
mod ranking;
mod store;
mod toy;

use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Sandbox, column};

const FILES: [(&str, &str); 3] = [
    ("garage.md", "# Garage\n\nThe car needs fuel.\n"),
    (
        "kennel.md",
        "---\nstate: open\n---\n# Kennel\n\nWalk the dog daily.\n",
    ),
    ("clinic.md", "# Clinic\n\nAsk the doctor first.\n"),
];

/// [`FILES`] and `more`, embedded with the toy model, which lies outside the project.
fn embedded(more: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::with(&[&FILES, more].concat());
    toy::write(&project.home().join("toy"));
    project.text(&["index", "--semantic", "--model", "../home/toy"]);
    project
}

/// Embeds, and returns how many chunks were new.
#[track_caller]
fn embed(project: &Sandbox) -> u64 {
    project.json(&["index", "--semantic"])["semantic"]["added"]
        .as_u64()
        .unwrap()
}

fn search(project: &Sandbox, arguments: &[&str]) -> Value {
    project.json(&[&["search", "--semantic"], arguments].concat())
}

#[track_caller]
fn found(project: &Sandbox, arguments: &[&str]) -> Vec<String> {
    column(&search(project, arguments)["hits"], "path")
}

fn user_cache(project: &Sandbox) -> PathBuf {
    project.home().join(".cache/ctxdex")
}
