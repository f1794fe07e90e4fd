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
        let section = |part: usize| {
            let prose = format!("retry upload {number} of readings. ").repeat(part * 3);
            format!(
                "## Step {part}\n\nGauge {number} part {part} 迁移 {prose}\n\n{FENCED}\n- alert {part}\n- release\n\n"
            )
        };
        files.push((
            format!("context/long/guide-{number}.md"),
            (1..18).map(section).collect::<String>().into(),
        ));
    }
    files
});

fn paths(project: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let mut paths = column(
        &project.json(&[&["load"], arguments].concat())["parts"],
        "path",
    );
    paths.dedup();
    paths
}

/// `count` paragraphs that are about nothing.
fn padding(count: usize) -> String {
    (0..count)
        .map(|number| {
            format!("Paragraph {number} says little, and it takes a good many words to say it.\n\n")
        })
        .collect()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_printed_text_never_exceeds_the_cap(
        cap in prop_oneof![1usize..100, 100usize..600, 600usize..20_000],
        task in prop::sample::select(&["retry gauge uploads", "迁移 readings", "relase alert", "WarmOak"][..]),
    ) {
        let project = Sandbox::with(&[]);
        CROWDED.iter().for_each(|(path, bytes)| project.write(path, bytes));
        let arguments = ["load", task, "--tokens", &cap.to_string()];
        let (printed, loaded) = (project.run(&arguments).stdout, project.json(&arguments));
        let count = o200k_base_singleton().count_ordinary(&printed);
        prop_assert!(count <= cap, "{count} tokens:\n{printed}");
        prop_assert_eq!(&loaded["tokens"], count);
        prop_assert!(cap < 200 || !loaded["parts"].as_array().unwrap().is_empty());
        prop_assert!(printed.matches("```").count().is_multiple_of(2));
        for part in loaded["parts"].as_array().unwrap() {
            let [start, end] = ["start_line", "end_line"].map(|key| part[key].as_u64().unwrap() as usize);
            let (file, text) = (project.read(part["path"].as_str().unwrap()), part["text"].as_str().unwrap());
            let lines: String = file.split_inclusive('\n').take(end).skip(start - 1).collect();
            prop_assert!(lines.contains(text.trim_end()) && printed.contains(text));
            prop_assert_eq!(text.lines().count(), end + 1 - start);
        }
    }
}

#[test]
fn a_sentence_is_found_inside_one_enormous_line() {
    let filler = |from: usize| {
        (from..from + 900).map(|n| format!("remark {n} is of no interest to anybody at all. "))
    };
    let answer = "the damper relay sits on pin 14 of the controller board. ";
    let text: String = filler(0)
        .chain([answer.into()])
        .chain(filler(900))
        .collect();
    let loaded =
        Sandbox::with(&[("log.md", &text)]).json(&["load", "which pin has the damper relay?"]);
    assert_has(
        loaded["parts"][0]["text"].as_str().unwrap(),
        answer.trim_end(),
    );
    assert_eq!(loaded["parts"][0]["cut"], true);
    assert!(loaded["tokens"].as_u64().unwrap() < 300, "{loaded}");
}

#[test]
fn a_row_comes_with_its_header() {
    let row = |n: usize| {
        format!(
            "| {} | {} |\n",
            if n == 300 {
                "quokka".into()
            } else {
                format!("svc{n}")
            },
            n * 3
        )
    };
    let table: String = (0..400).map(row).collect();
    let project = Sandbox::with(&[(
        "t.md",
        &format!("# Limits\n\n| Service | Timeout |\n|---|---|\n{table}"),
    )]);
    let printed = project.text(&["load", "quokka", "--tokens", "150"]);
    assert_has(&printed, "| Service | Timeout |\n|---|---|\n");
    assert_has(&printed, "| quokka | 900 |\n");
}

#[test]
fn an_item_comes_with_its_parents() {
    let siblings: String = (0..80)
        .map(|n| format!("  - shelf {n} holds nothing of note\n"))
        .collect();
    let text = format!(
        "# Store\n\nNever touch these:\n\n- In the cellar\n{siblings}  - the cobalt glaze\n"
    );
    let printed = Sandbox::with(&[("a.md", &text)]).text(&["load", "cobalt", "--tokens", "120"]);
    for line in [
        "Never touch these:\n",
        "- In the cellar\n",
        "  - the cobalt glaze\n",
    ] {
        assert_has(&printed, line);
    }
}

#[test]
fn a_command_comes_with_its_introduction_and_a_step_with_its_procedure() {
    let command = format!(
        "Only on the spare machine, run:\n\n```sh\nkilnctl purge\n{}```\n",
        "sleep 1\n".repeat(60)
    );
    let step = |n: usize| {
        format!(
            "{n}. Turn the wheel to mark {n}, and wait there until the needle has come to rest.\n"
        )
    };
    let steps: String = (1..=9).map(step).collect::<String>() + "10. Open the flue.\n";
    let project = Sandbox::with(&[(
        "a.md",
        &format!("# A\n\n{0}{command}\n{0}{steps}\n{0}", padding(30)),
    )]);
    assert_has(&project.text(&["load", "purge"]), &command);
    assert_has(&project.text(&["load", "flue"]), &steps);
}

#[test]
fn image_data_and_badges_are_not_sent() {
    let image = format!("![panel](data:image/png;base64,{})", "iVBORw0K".repeat(40));
    let text = format!("# Relay\n\n[![ci](ci.svg)](ci)\n\nThe relay is on pin 14. {image}\n");
    let printed =
        Sandbox::with(&[("a.md", &text)]).text(&["load", "relay pin", "--tokens", "2000"]);
    assert_has(&printed, "The relay is on pin 14.\n[cut]\n");
    assert!(
        !printed.contains("iVBOR") && !printed.contains("ci.svg"),
        "{printed}"
    );
}

#[test]
fn it_stops_early_unless_given_room_and_counts_what_is_left() {
    let project = Sandbox::with(&[("other.md", "# Other\n\nNothing about that.\n")]);
    for number in 0..120 {
        project.write(
            &format!("r{number}.md"),
            format!("# Rule {number}\n\nThe kiln rule w{number} applies.\n"),
        );
    }
    let brief = project.json(&["load", "kiln"]);
    let given = brief["parts"].as_array().unwrap().len();
    assert!(brief["tokens"].as_u64().unwrap() < 700, "{brief}");
    assert_eq!(brief["more"], 120 - given);
    assert_eq!(paths(&project, &["kiln", "--tokens", "200000"]).len(), 120);
    assert_eq!(
        paths(&project, &["kiln", "--tokens", &usize::MAX.to_string()]).len(),
        120
    );
}

#[test]
fn a_task_that_nothing_is_about_gets_a_line() {
    let project = Sandbox::fixture("tidewatch");
    for small_talk in ["thanks, that looks good. commit it", "ok"] {
        assert!(paths(&project, &[small_talk]).is_empty(), "{small_talk}");
    }
    let printed = project.text(&[
        "load",
        "can a gauge send its traces to Datadog through Kafka?",
        "--tokens",
        "900",
    ]);
    assert!(
        printed.starts_with("Nothing relevant.\nNo document has: datadog, kafka"),
        "{printed}"
    );
}

#[test]
fn a_chinese_task_is_judged_by_its_absent_characters_too() {
    let project = Sandbox::with(&[("a.md", "# 炒鸡蛋\n\n怎么做：鸡蛋里放一勺糖。\n")]);
    assert_eq!(paths(&project, &["炒鸡蛋要放多少糖"]), ["a.md"]);
    assert!(paths(&project, &["怎么修理汽车发动机"]).is_empty());
}

#[test]
fn a_real_word_is_not_taken_for_a_slip_and_a_slip_is_stated() {
    let project = Sandbox::with(&[
        ("a.md", "We strip parameters.\n"),
        ("b.md", "Flushing is done at exit.\n"),
    ]);
    assert!(paths(&project, &["Stripe invoicing webhook"]).is_empty());
    assert!(paths(&project, &["flashing"]).is_empty());
    assert_has(
        &project.text(&["load", "flushnig"]),
        "exit.\nNo document has `flushnig`; searched for flushing.\n",
    );
}

#[test]
fn guidance_beats_a_changelog_unless_that_is_asked_for() {
    let project = Sandbox::with(&[
        (
            "CHANGELOG.md",
            "# 2.0\n\nThe damper opens slowly. Damper!\n",
        ),
        (
            "tests/fixtures/a.md",
            "# A\n\nThe damper opens slowly. Damper.\n",
        ),
        (
            "docs/firing.md",
            "# Firing\n\nThe damper opens slowly, by hand.\n",
        ),
    ]);
    assert_eq!(paths(&project, &["damper opens"])[0], "docs/firing.md");
    assert_eq!(
        paths(&project, &["damper opens history"])[0],
        "CHANGELOG.md"
    );
}

#[test]
fn a_superseded_decision_gives_way_and_the_always_loaded_is_not_resent() {
    let loaded = paths(
        &Sandbox::fixture("tidewatch"),
        &["how often to retry at a fixed interval, with jitter"],
    );
    assert!(loaded[0].contains("BoldHeron"), "{loaded:?}");
    assert!(
        !loaded
            .iter()
            .any(|path| path.contains("PlainWren") || path.contains("HANDOVER")),
        "{loaded:?}"
    );
}

#[test]
fn an_archived_successor_is_not_served() {
    let project = Sandbox::with(&[
        (
            "context/old.md",
            "---\nid: DEC-1\nstate: superseded\nsuperseded_by: DEC-2\n---\nFire at cone six.\n",
        ),
        (
            "context/archive/new.md",
            "---\nid: DEC-2\nstate: accepted\n---\nGlaze.\n",
        ),
    ]);
    assert_eq!(paths(&project, &["fire cone"]), ["context/old.md"]);
    assert_eq!(
        paths(&project, &["fire cone", "--archived"]),
        ["context/archive/new.md"]
    );
}

#[test]
fn repeated_text_appears_once() {
    let shared = "Rotate the signing key every quarter, and keep the old one for a week so that sessions survive.";
    let project = Sandbox::with(&[
        ("context/a.md", &format!("# A\n\n{shared}\n")),
        (
            "context/b.md",
            &format!("# B\n\n{shared}\n\nAnother key fact.\n"),
        ),
    ]);
    assert_eq!(
        project
            .text(&["load", "signing key"])
            .matches(shared)
            .count(),
        1
    );
    project.write("AGENTS.md", shared);
    assert!(!project.text(&["load", "signing key"]).contains(shared));
}

#[test]
fn what_governs_a_file_comes_most_specific_first() {
    let project = Sandbox::with(&[
        ("src/AGENTS.md", "Source.\n"),
        ("src/pay/CLAUDE.md", "Payments.\n"),
        ("src/shop/AGENTS.md", "Another folder.\n"),
        (
            "src/.cursor/rules/tests.mdc",
            "---\nglobs: [\"pay/api/**\"]\n---\nNested rule.\n",
        ),
        (
            ".claude/rules/python.md",
            "---\npaths: [\"**/*.py\"]\n---\nPython.\n",
        ),
        (
            ".claude/rules/not-pay.md",
            "---\npaths: [\"**/*.py\", \"!src/pay/**\"]\n---\nExcluded.\n",
        ),
        (
            ".github/instructions/all.instructions.md",
            "---\napplyTo: \"**\"\n---\nEverything.\n",
        ),
        (
            "docs/refunds.md",
            "Refunds are in `src/pay/api/refund.py`.\n",
        ),
    ]);
    let expected = [
        "src/.cursor/rules/tests.mdc",
        "src/pay/CLAUDE.md",
        "src/AGENTS.md",
        ".claude/rules/python.md",
        ".github/instructions/all.instructions.md",
        "docs/refunds.md",
    ];
    assert_eq!(
        paths(&project, &["--for", "./src/pay/api/refund.py"]),
        expected
    );
}

#[test]
fn long_rules_are_named_after_the_answer() {
    let rule = format!("---\nglobs: [\"**/*.py\"]\n---\n# Style\n\n{}", padding(40));
    let project = Sandbox::with(&[
        (".cursor/rules/style.mdc", &rule),
        ("docs/a.md", "Every fix needs a release note.\n"),
    ]);
    let loaded = project.json(&["load", "write a release note", "--for", "a.py"]);
    assert_eq!(column(&loaded["parts"], "path"), ["docs/a.md"]);
    assert_eq!(
        column(&loaded["governing"], "path"),
        [".cursor/rules/style.mdc"]
    );
    let roomy = paths(
        &project,
        &["write a release note", "--for", "a.py", "--tokens", "2000"],
    );
    assert_eq!(roomy, ["docs/a.md", ".cursor/rules/style.mdc"]);
}

#[cfg(unix)]
#[test]
fn every_suggested_command_works_as_printed_and_is_cheap() {
    let project = Sandbox::with(&[]);
    for (number, name) in ["private/a.md", "-dash.md", "it's #1.md", "huge.md"]
        .into_iter()
        .enumerate()
    {
        let answer = format!("The otter {number} {}.\n\n", "swims and dives, ".repeat(14));
        project.write(
            name,
            answer + &padding(if name == "huge.md" { 3000 } else { 30 }),
        );
    }
    project.write("best.md", "Otter otter otter.\n");
    let loaded = project.json(&["load", "otter", "--private", "--tokens", "100"]);
    assert_eq!(loaded["omitted"].as_array().unwrap().len(), 4, "{loaded}");
    for only in ["private", "./-dash.md", "it's #1.md", "huge.md"] {
        let printed = project.text(&[
            "load",
            "otter",
            "--private",
            "--tokens",
            "60",
            "--under",
            only,
        ]);
        let suggestion = printed
            .lines()
            .find_map(|line| line.strip_prefix("  ctxdex "))
            .expect(&printed);
        let command = format!("\"$0\" {}", suggestion.split("  (").next().unwrap());
        let output = project
            .program("sh")
            .args(["-c", &command, env!("CARGO_BIN_EXE_ctxdex")])
            .output()
            .unwrap();
        assert_has(&String::from_utf8_lossy(&output.stdout), "The otter");
        assert!(output.stdout.len() < 3000, "{command}");
    }
}

/// Sentences that share no word with any task.
fn filler(sentences: usize) -> String {
    let sentence = |number| format!("Paragraph {number} concerns something else entirely.\n\n");
    (0..sentences).map(sentence).collect()
}

#[test]
fn the_answer_comes_with_the_question_that_matched() {
    let faq = format!(
        "# FAQ\n\n{}**Why does the kiln crack pots?**\n\nThey were still damp.\n\n\
         Wait a week, and try again.\n\n## Other\n\n{}",
        filler(30),
        filler(30)
    );
    let text = Sandbox::with(&[("faq.md", &faq)]).text(&["load", "kiln cracks pots"]);
    assert_has(
        &text,
        "They were still damp.\n\nWait a week, and try again.",
    );
    assert!(!text.contains("Paragraph 3 "), "{text}");
}

#[test]
fn the_request_counts_for_more_than_the_story_before_it() {
    let project = Sandbox::with(&[
        ("a.md", "# One\n\nTrim the foot ring.\n"),
        ("b.md", "# Two\n\nSieve the glaze slurry.\n"),
    ]);
    let first = |task| paths(&project, &[task, "--tokens", "500"]).remove(0);
    assert_eq!(
        first("i trimmed the foot ring. now sieve the glaze slurry"),
        "b.md"
    );
    assert_eq!(
        first("i sieved the glaze slurry. now trim the foot ring"),
        "a.md"
    );
}

#[test]
fn a_word_is_found_where_the_documents_write_it_apart() {
    let project = Sandbox::with(&[("hooks.md", "# Hooks\n\nInstall the pre-commit hook.\n")]);
    let text = project.text(&["load", "install precommit hook"]);
    assert_has(
        &text,
        "No document has `precommit`; searched for pre, commit.",
    );
}

#[test]
fn a_short_real_word_is_not_taken_for_the_start_of_another() {
    let project = Sandbox::with(&[("map.md", "# Map\n\nEach kiln firing has a longitude.\n")]);
    let text = project.text(&["load", "how long is a kiln firing"]);
    assert!(!text.contains("searched for"), "{text}");
}

#[test]
fn a_cut_after_the_best_part_says_where_its_section_ends() {
    let page = format!(
        "# Kiln\n\nCool the kiln overnight.\n\n{}## Other\n\nMore.\n",
        filler(100)
    );
    let text = Sandbox::with(&[("a.md", &page)]).text(&["load", "cool overnight"]);
    assert_has(&text, "\n[cut] goes on to line 203\n");
}
