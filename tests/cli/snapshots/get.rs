//! `get`.

use super::projects::{pottery, tidewatch};
use super::transcript::Transcript;

#[test]
fn levels() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run("get release-checklist --level 0");
    transcript.run_both("get database-migrations --level 1");
    transcript.run_both("get database-migrations --level 2");
    transcript.run("get database-migrations");
    transcript.run_both("get WarmOak");
    transcript.run("get BoldHeron --level 2");
    transcript.run("get PlainWren --level 1");
    transcript.run("get context/notes");
    transcript.assert_matches("get-levels");
}

#[test]
fn parts() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("get AGENTS.md --section Testing");
    transcript.run_both("get AGENTS.md --lines 1-3");
    transcript.run("get CalmOtter --section description");
    transcript.run("get glossary WarmOak --level 1");
    transcript.run("get AGENTS.md#Conventions");
    transcript.run("get AGENTS.md:3-4");
    transcript.assert_matches("get-parts");
}

#[test]
fn failures() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("get zzqx");
    transcript.run("get release-cheklist");
    transcript.run("get BACK");
    transcript.run_both("get glossary zzqx qqzx --level 1");
    transcript.run("get release-checklist --section Outro");
    transcript.run("get AGENTS.md --lines 900-910");
    transcript.run("get AGENTS.md --lines top");
    transcript.run("get ../outside.md");
    transcript.assert_matches("get-failures");
}

#[test]
fn archived_private_and_superseded() {
    let project = pottery();
    let mut transcript = Transcript::of(&project);
    transcript.run("get raku");
    transcript.run("get ADR-1");
    transcript.run("get prices");
    transcript.run("get context/private/prices.md");
    transcript.run("get prices --private");
    transcript.assert_matches("get-archived_private_and_superseded");
}
