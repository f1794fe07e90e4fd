//! Queries and ranking.

use crate::support::{Sandbox, assert_has, column};

fn notes(texts: &[&str]) -> Sandbox {
    let project = Sandbox::with(&[]);
    for (name, text) in ('a'..).zip(texts) {
        project.write(&format!("context/{name}{name}.md"), text);
    }
    project
}

/// The hits by their letters: `"ba"` for the second note, then the first.
fn found(project: &Sandbox, query: &str) -> String {
    project
        .search(query)
        .iter()
        .map(|path| &path["context/".len()..][..1])
        .collect()
}

#[test]
fn dotted_versions_match_as_a_whole() {
    let project = notes(&["Pinned to 3.12.4", "4 retries, 12 workers, 3 zones"]);
    assert_eq!(found(&project, "3.12.4"), "ab");
    assert_eq!(found(&project, "\"3.12.4\""), "a");
}

#[test]
fn punctuated_identifiers_are_no_syntax() {
    let names = [
        "ADR-0042",
        "retry_with_jitter",
        "net::Pool",
        "@acme/ui",
        "src/db/pool.rs",
        "C++",
    ];
    let texts = names.map(|name| format!("This note is about {name} only."));
    let decoy = "pool net db src rs, jitter retry, ui acme, 0042 ADR, C";
    let project = notes(&[&texts.each_ref().map(String::as_str)[..], &[decoy]].concat());
    for (letter, name) in ('a'..).zip(names) {
        assert!(found(&project, name).starts_with(letter), "{name}");
        assert_eq!(
            found(&project, &format!("\"{name}\"")),
            letter.to_string(),
            "{name}"
        );
    }
}

#[test]
fn prose_is_no_syntax() {
    let project = notes(&["Do not rebase main; it's shared.", "To be or not"]);
    for query in [
        "DO NOT REBASE main/",
        "why isn't rebase ok (main)?",
        "\"rebase main",
        "--rebase",
        "-rebase",
        "**rebase**",
    ] {
        assert_eq!(found(&project, query), "a", "{query}");
    }
    assert_eq!(found(&project, "to be"), "b");
    for query in ["", "\"", "\"\"", "*", "-", "?!"] {
        assert_eq!(found(&project, query), "", "{query}");
    }
}

#[test]
fn text_without_spaces_is_searchable() {
    let project = notes(&["数据库迁移需要备份", "本番環境の設定を確認する"]);
    for (query, hits) in [
        ("迁移", "a"),
        ("設定", "b"),
        ("迁移 回滚", "a"),
        ("份", "a"),
        ("\"库迁移\"", "a"),
    ] {
        assert_eq!(found(&project, query), hits, "{query}");
    }
}

#[test]
fn operators_work_as_people_expect() {
    let project = notes(&[
        "the state of the art in configuration",
        "art state, configured drafts",
        "a migration",
    ]);
    assert_eq!(found(&project, "\"state of the art\""), "a");
    assert_eq!(found(&project, "art -draft"), "a");
    assert_eq!(found(&project, "art -\"of the art\""), "b");
    assert_eq!(found(&project, "configura*"), "a");
    assert_eq!(found(&project, "migrating"), "c");
    assert_has(
        &project.text(&["search", "art", "-draft", "--limit", "5"]),
        "aa.md",
    );
    let relaxed = project.text(&["search", "\"migration art\""]);
    assert_has(
        &relaxed,
        "No document has the phrase \"migration art\"; these match its words.",
    );
    assert_has(&relaxed, "cc.md");
}

#[test]
fn typos_fall_back_but_codes_and_nonsense_do_not() {
    let project = notes(&["kubernetes rollout of v1234 for TICKET-88"]);
    assert_has(
        &project.text(&["search", "kuberentes"]),
        "No document has `kuberentes`; searched for kubernetes.",
    );
    assert_eq!(found(&project, "kuber"), "a");
    for query in ["v1235", "TICKEX-99", "zzqxnothing"] {
        assert_eq!(found(&project, query), "", "{query}");
    }
}

#[test]
fn words_are_found_joined_split_and_in_related_forms() {
    let project = notes(&[
        "the setup of utf8",
        "a run book",
        "financial planning",
        "a yearly report",
    ]);
    for (query, hits) in [
        ("set up", "a"),
        ("UTF-8", "a"),
        ("planningreport", "cd"),
        ("finance", ""),
    ] {
        assert_eq!(found(&project, query), hits, "{query}");
    }
    assert_eq!(found(&project, "yearly finance report"), "dc");
}

#[test]
fn words_in_one_section_beat_the_same_words_scattered() {
    let page = |texts: [&str; 3]| texts.map(|text| format!("## Part\n\n{text}\n\n")).concat();
    let project = notes(&[
        &page(["otter one two three", "four five six walrus", "seven eight"]),
        &page(["walrus one two three four otter", "five six", "seven eight"]),
    ]);
    assert_eq!(found(&project, "otter walrus"), "ba");
}

#[test]
fn a_hit_shows_where_and_what_it_costs() {
    let project = Sandbox::fixture("tidewatch");
    assert_eq!(
        project.text(&["search", "marine growth"]),
        "context/skills/engineering/gauge-calibration/SKILL.md:10  (98 tok)\n    \
         Pressure sensors drift by a few millimetres a month as marine growth covers them.\n"
    );
    assert_has(
        &project.text(&["search", "gauge", "--limit", "2"]),
        " more; raise --limit",
    );
}

#[test]
fn known_items_come_before_the_logs_that_mention_them() {
    let project = Sandbox::fixture("tidewatch");
    let item = "context/workitems/BACK-20260901_1000-WarmOak-daylight-saving-shift.md";
    for query in [
        "BACK-20260901_1000-WarmOak-daylight-saving-shift",
        "BACK-WarmOak",
        "warmoak",
        "20260901_1000-WarmOak",
        "daylight-saving-shift",
        "Forecast is an hour off after the clocks change",
        "Forecast is an hour off after the clicks change",
        item,
    ] {
        assert_eq!(project.search(query)[0], item, "{query}");
    }
    assert_eq!(
        project.search("release-checklist")[0],
        "context/skills/process/release-checklist/SKILL.md"
    );
}

#[test]
fn of_equal_matches_the_live_one_wins() {
    let note = |front: &str| format!("---\n{front}\n---\nUse a queue for uploads.");
    let project = notes(&[
        &note("status: superseded"),
        &note("kind: LogEntry"),
        &note("status: accepted"),
    ]);
    assert_eq!(found(&project, "queue uploads"), "cab");
}

#[test]
fn an_explanation_adds_up_to_the_score() {
    let hits = Sandbox::fixture("tidewatch").json(&["search", "retry uploads", "--explain"]);
    assert!(hits["total"].as_u64() > Some(3));
    for hit in hits["hits"].as_array().unwrap() {
        let sum: f64 = hit["explain"]
            .as_array()
            .unwrap()
            .iter()
            .map(|reason| reason["points"].as_f64().unwrap())
            .sum();
        assert!((sum - hit["score"].as_f64().unwrap()).abs() < 0.01, "{hit}");
    }
}

#[test]
fn filters_narrow_and_explain_an_empty_result() {
    let project = Sandbox::fixture("tidewatch");
    let titles = |flags: &[&str]| {
        column(
            &project.json(&[&["list"], flags].concat())["items"],
            "title",
        )
    };
    assert_eq!(
        titles(&[
            "--kind",
            "workitems",
            "--where",
            "Priority=High",
            "--state",
            "blocked"
        ]),
        ["Partition the readings table by month"]
    );
    assert_eq!(
        titles(&["--where", "spec.type=bug"]),
        ["Forecast is an hour off after the clocks change"]
    );
    assert_eq!(titles(&["--links-to", "alert-thresholds"]), ["Glossary"]);
    assert_eq!(
        titles(&["--links-to", "BoldHeron", "--under", "./context/decisions/"]),
        ["Retry uploads every 30 seconds"]
    );
    assert_eq!(titles(&["--since", "2026-11-10"]).len(), 2);
    assert_has(
        &project.text(&["list", "--where", "category=ops"]),
        "In use: engineering (2), process (2).",
    );
    let emptied = project.text(&["search", "jitter", "--state", "paused"]);
    assert_has(&emptied, "The filters left out");
    assert_has(&emptied, "No document has state paused. In use: ");
}

#[test]
fn a_dashed_word_is_a_flag_where_a_document_writes_it_so() {
    let project = Sandbox::with(&[
        ("a.md", "Ask before rm -rf.\n"),
        ("b.md", "kiln Cooling\n"),
        ("c.md", "kiln\n"),
    ]);
    assert_eq!(project.search("rm -rf"), ["a.md"]);
    assert_eq!(project.json(&["search", "kiln", "-Cooling"])["total"], 1);
    assert_eq!(
        project.json(&["load", "rm", "-rf"])["parts"][0]["path"],
        "a.md"
    );
}
