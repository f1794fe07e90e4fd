//! `list` and `search`.

use super::projects::{pottery, tidewatch};
use super::transcript::Transcript;

#[test]
fn list() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run("list");
    transcript.run_both("list --limit 2");
    transcript.run("list --kind WorkItem --state in-progress,blocked");
    transcript.run("list --where priority=critical --since 2026-09-01");
    transcript.run("list --under context/skills/process");
    transcript.run("list --links-to WarmOak");
    transcript.assert_matches("find-list");
}

#[test]
fn list_with_no_match() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("list --kind Recipe");
    transcript.run("list --state gone");
    transcript.run("list --tag legal");
    transcript.run("list --kind Skill --where category=legal");
    transcript.run("list --where colour=blue");
    transcript.run("list --under context/nowhere");
    transcript.run("list --since 2030-01-01");
    transcript.run("list --links-to NoSuchThing");
    transcript.assert_matches("find-list_with_no_match");
}

#[test]
fn search() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run("search why do we retry uploads");
    transcript.run_both("search jitter --limit 1");
    transcript.run_both("search backoff --kind DecisionRecord --explain --limit 1");
    transcript.run(r#"search '"spring tide"'"#);
    transcript.run("search migrat* -rollback");
    transcript.run("search WarmOak --limit 2");
    transcript.assert_matches("find-search");
}

#[test]
fn search_with_no_match() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("search zzqx");
    transcript.run("search jiter --limit 1");
    transcript.run("search jitter zzqx --limit 1");
    transcript.run("search jitter --kind Skill");
    transcript.run(r#"search '"jitter tide"'"#);
    transcript.run("search the --limit 1");
    transcript.run("search -jitter --limit 1");
    transcript.run("search ''");
    transcript.assert_matches("find-search_with_no_match");
}

#[test]
fn archived_private_and_superseded() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.run("list");
    transcript.run("list --archived --private");
    transcript.run_both("search kiln");
    transcript.run("search kiln --archived --private");
    transcript.run("search tongs");
    transcript.run("search cost");
    transcript.run_both("search wood");
    transcript.assert_matches("find-archived_private_and_superseded");
}
