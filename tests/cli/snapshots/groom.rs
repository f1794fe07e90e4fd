//! `groom`, `groom apply` and `groom restore`.

use super::projects::{commit, over_budget, tidewatch};
use super::transcript::Transcript;

#[test]
fn report() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run_both("groom --now 2027-06-01");
    transcript.run("groom --now 2027-06-01 --format markdown");
    transcript.run("groom --now 2027-06-01 --rule old-log --limit 1");
    transcript.run("groom --now 2026-09-02");
    transcript.run("groom --rule finishd");
    transcript.assert_matches("groom-report");
}

#[test]
fn untidy_project() {
    let project = over_budget("");
    let guide: String = (0..300).map(|number| format!("kiln{number} ")).collect();
    project.write("context/guide.md", &guide);
    project.write("context/guide-copy.md", &guide);
    project.write(
        "context/guide-reworded.md",
        guide.replace("kiln150", "oven"),
    );
    project.write("context/long.md", "A line.\n".repeat(600));
    project.write("context/_review_notes.md", "Thoughts.\n");
    project.write("context/done.md", "---\nstatus: done\n---\n# Buy clay\n");
    project.write(
        "context/pinned.md",
        "---\nstatus: done\npinned: true\n---\n# Buy a wheel\n",
    );
    let mut transcript = Transcript::of(&project);
    transcript.run("groom --now 2027-01-01");
    transcript.note("Everything is committed on 2026-01-01.");
    commit(&project, "2026-01-01");
    transcript.run("groom --now 2027-01-01");
    transcript.run("groom --now 2027-01-01 --format markdown");
    transcript.assert_matches("groom-untidy_project");
}

#[test]
fn apply_and_restore() {
    let project = tidewatch();
    project.write(
        "README.md",
        "See [the fix](context/workitems/BACK-20260901_1000-WarmOak-daylight-saving-shift.md).\n",
    );
    let mut transcript = Transcript::of(&project);
    transcript.run_both("groom apply --all --dry-run --now 2027-06-01");
    transcript.run("groom apply --all --now 2027-06-01");
    transcript.run("groom apply --all --now 2027-06-01");
    transcript.run("groom restore WarmOak --dry-run");
    transcript.run("groom restore WarmOak --json --now 2027-06-02");
    transcript.run("groom restore --all --now 2027-06-02");
    transcript.run("groom restore --all");
    transcript.assert_matches("groom-apply_and_restore");
}

#[test]
fn refusals() {
    let project = tidewatch();
    let mut transcript = Transcript::of(&project);
    transcript.run("groom apply");
    transcript.run("groom apply zzqx");
    transcript.run_both("groom apply CalmOtter --dry-run --now 2027-06-01");
    transcript.run("groom apply AGENTS.md --dry-run --now 2027-06-01");
    transcript.run("groom apply --rule unlinked --dry-run --now 2027-06-01");
    transcript.run("groom restore WarmOak");
    transcript.assert_matches("groom-refusals");
}
