//! `load`.

use super::projects::{pottery, tidewatch};
use super::transcript::Transcript;

#[test]
fn task() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run("load add jitter to the upload retries");
    transcript.run_both("load add jitter to the upload retries --tokens 250");
    transcript.run("load add jitter to the upload retries --tokens 250 --skip BoldHeron");
    transcript.run("load add a column to the readings table --kind Skill --tokens 300");
    transcript.assert_matches("load-task");
}

#[test]
fn for_a_file() {
    let project = tidewatch();
    project.write(
        "src/ingest/AGENTS.md",
        "# Ingest\n\nAccept a reading twice, and store it once.\n",
    );
    project.write("src/ingest/retry.rs", "fn wait() {}\n");
    let mut transcript = Transcript::of(&project);
    transcript.run_both("load --for src/ingest/retry.rs --tokens 300");
    transcript.run("load jitter --for src/ingest/retry.rs --tokens 300");
    transcript.run("load --for src/unheard/of.rs");
    transcript.run("load --for ../outside.rs");
    transcript.assert_matches("load-for_a_file");
}

#[test]
fn little_or_nothing() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("load zzqx");
    transcript.run("load retry uploads --tokens 40");
    transcript.run("load retry uploads --tokens 12");
    transcript.run_both("load retry uploads --tokens 1");
    transcript.run("load jitter --kind Recipe");
    transcript.run("load jitter --skip zzqx --tokens 100");
    transcript.assert_matches("load-little_or_nothing");
}

#[test]
fn archived_private_and_superseded() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.run("load cooling the kiln");
    transcript.run("load kiln --archived --private");
    transcript.run("load tongs");
    transcript.run("load burn wood");
    transcript.assert_matches("load-archived_private_and_superseded");
}
