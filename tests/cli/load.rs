//! A task's context within a cap.

use std::sync::LazyLock;

use proptest::prelude::*;
use tiktoken_rs::o200k_base_singleton;

use crate::support::{Sandbox, assert_has, column, seeded};

const FENCED: &str = "```sh\nretry --first\n\nretry --second\n```\n";

/// The sample project, with more matching text than any cap allows.
static CROWDED: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let mut files = Sandbox::fixture("tidewatch").files();
    for number in 0..12 {
        let paragraph = |part: usize| {
            format!(
                "Gauge {number} part {part} 迁移 {}\n\n",
                "retry the upload of readings. ".repeat(part * 3)
            )
        };
        let section = |part: usize| {
            format!("## Step {part}\n\n{}{FENCED}\n- alert {part}\n- release\n\n", paragraph(part))
        };
        files.push((
            format!("context/long/guide-{number}.md"),
            (1..18).map(section).collect::<String>().into(),
        ));
    }
    files
});

fn paths(project: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let mut paths = column(&project.json(&[&["load"], arguments].concat())["parts"], "path");
    paths.dedup();
    paths
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_printed_text_never_exceeds_the_cap(
        cap in prop_oneof![Just(100usize), 100usize..600, 600usize..20_000, Just(20_000usize)],
        task in prop::sample::select(&["retry gauge uploads", "迁移 readings", "relase alert", "WarmOak"][..]),
    ) {
        let project = Sandbox::with(&[]);
        CROWDED.iter().for_each(|(path, bytes)| project.write(path, bytes));
        let arguments = ["load", task, "--tokens", &cap.to_string()];
        let (printed, loaded) = (project.text(&arguments), project.json(&arguments));
        let count = o200k_base_singleton().count_ordinary(&printed);
        prop_assert!(count <= cap, "{count} tokens:\n{printed}");
        prop_assert_eq!(&loaded["tokens"], count);
        prop_assert!(cap < 200 || !loaded["parts"].as_array().unwrap().is_empty());
        for part in loaded["parts"].as_array().unwrap() {
            let [start, end] = ["start_line", "end_line"].map(|key| part[key].as_u64().unwrap() as usize);
            let lines: String = project.read(part["path"].as_str().unwrap()).split_inclusive('\n').take(end).skip(start - 1).collect();
            prop_assert_eq!(&part["text"], &lines);
            prop_assert!(printed.contains(&lines) && lines.matches("```").count().is_multiple_of(2));
        }
    }
}

#[test]
fn a_superseded_decision_gives_way_and_the_always_loaded_is_not_resent() {
    let loaded =
        paths(&Sandbox::fixture("tidewatch"), &["how often to retry at a fixed interval, with jitter"]);
    assert!(loaded[0].contains("BoldHeron"), "{loaded:?}");
    assert!(!loaded.iter().any(|path| path.contains("PlainWren") || path.contains("HANDOVER")), "{loaded:?}");
}

#[test]
fn a_matching_skill_comes_first() {
    let loaded =
        paths(&Sandbox::fixture("tidewatch"), &["partition the readings table, add a column and an index"]);
    assert_eq!(loaded[0], "context/skills/engineering/database-migrations/SKILL.md");
    assert!(loaded.iter().any(|path| path.contains("SwiftPine")));
}

#[test]
fn repeated_text_appears_once() {
    let shared =
        "Rotate the signing key every quarter, and keep the old one for a week so that sessions survive.";
    let project = Sandbox::with(&[
        ("context/a.md", &format!("# A\n\n{shared}\n")),
        ("context/b.md", &format!("# B\n\n{shared}\n\nAnother key fact.\n")),
    ]);
    assert_eq!(project.text(&["load", "signing key"]).matches(shared).count(), 1);
    project.write("AGENTS.md", shared);
    assert!(!project.text(&["load", "signing key"]).contains(shared));
}

#[test]
fn a_cut_is_marked_and_the_footer_names_what_is_next() {
    let project = Sandbox::with(&[]);
    for number in 0..8 {
        let paragraphs: String = (0..30)
            .map(|part| format!("Paragraph {number}.{part} on the otter and its many habits.\n\n"))
            .collect();
        project.write(
            &format!("context/note-{number}.md"),
            format!("# Otters {number}\n\n## Habits\n\n{paragraphs}"),
        );
    }
    let printed = project.text(&["load", "otter habits", "--tokens", "500"]);
    assert_has(&printed, "-- lines 3-");
    assert_has(&printed, ": Habits\n");
    assert_has(&printed, "\n[cut]\n");
    assert_has(&printed, "Next best:\n  ctxdex get context/note-");
}

#[test]
fn what_applies_to_a_file_comes_first() {
    let project = Sandbox::fixture("tidewatch");
    assert_eq!(paths(&project, &["--for", "src/alerts/not/yet.rs"]), ["context/notes/alert-thresholds.md"]);
    assert_eq!(
        paths(&project, &["calibrate a sensor", "--for", "src/alerts/a.rs"])[..2],
        ["context/notes/alert-thresholds.md", "context/skills/engineering/gauge-calibration/SKILL.md"]
    );
    assert!(paths(&project, &["--for", "./src/ingest/retry.rs"])[0].contains("CalmOtter"));
    assert!(paths(&project, &["--for", "src/ingest/retry.rs", "--skip", "CalmOtter"]).is_empty());
}

#[test]
fn nonsense_loads_nothing() {
    assert_eq!(Sandbox::fixture("tidewatch").text(&["load", "zzqx wvvk"]), "No documents match.\n");
}

#[test]
fn a_match_too_long_for_the_cap_is_named() {
    let table = "| quokka | a long row of the table |\n".repeat(400);
    let project =
        Sandbox::with(&[("context/t.md", &format!("# T\n\nintro\n\n## Limits\n\n|a|b|\n|-|-|\n{table}"))]);
    assert_has(
        &project.text(&["load", "quokka"]),
        "ctxdex get context/t.md --lines 5-408  (its best match, ",
    );
    assert_eq!(project.json(&["load", "quokka"])["omitted"][0]["path"], "context/t.md");
}

#[test]
fn a_small_cap_goes_to_the_best_document() {
    let printed =
        Sandbox::fixture("tidewatch").text(&["load", "who is told about a severe flood", "--tokens", "200"]);
    assert_has(&printed, "Severe flood\n    warnings always go out at once.");
    assert_eq!(printed.matches("==> ").count(), 1, "{printed}");
}
