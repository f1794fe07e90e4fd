//! `index`, and the pages that it writes.

use super::projects::{damaged, pottery, tidewatch};
use super::transcript::Transcript;
use crate::support::Sandbox;

#[test]
fn first_run_and_updates() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("index --check");
    transcript.run("index");
    transcript.run_both("index");
    transcript.run("index --check");
    transcript.note("One document gets a new title, and one is added.");
    project.write("context/glazes.md", "# Glaze recipes\n");
    project.write(
        "context/clay/stoneware.md",
        "# Stoneware\n\nIt matures at cone 6.\n",
    );
    transcript.run("index --check");
    transcript.run("index --cache-only");
    transcript.run("index --json");
    transcript.assert_matches("pages-first_run_and_updates");
}

#[test]
fn sample_project() {
    let project = tidewatch();
    for (path, _) in project
        .files()
        .iter()
        .filter(|(path, _)| path.ends_with("INDEX.md"))
    {
        std::fs::remove_file(project.path(path)).unwrap();
    }
    let mut transcript = Transcript::of(&project);
    transcript.run("index");
    transcript.assert_matches("pages-sample_project");
}

#[test]
fn long_folder() {
    let project = Sandbox::with(&[(
        "ctxdex.toml",
        "[context.index]\nroot_page_tokens = 150\npage_tokens = 150\n",
    )]);
    for number in 10..40 {
        project.write(
            &format!("context/tests/{number}.md"),
            format!("# Test tile {number}\n"),
        );
    }
    let mut transcript = Transcript::of(&project);
    transcript.run("index");
    transcript.assert_matches("pages-long_folder");
}

#[test]
fn no_context_folder() {
    let project = Sandbox::with(&[("README.md", "# Pottery\n"), ("docs/kiln.md", "# Kiln\n")]);
    let mut transcript = Transcript::of(&project);
    transcript.run_both("index");
    transcript.assert_matches("pages-no_context_folder");
}

#[test]
fn problems() {
    let project = damaged();
    project.write("context/INDEX.md", "<!-- ctxdex:begin -->\n");
    let mut transcript = Transcript::of(&project);
    transcript.run_both("index");
    transcript.assert_matches("pages-problems");
}
