//! What meaning adds to a search, and what it must leave alone.

use serde_json::{Value, json};

use super::{embed, embedded, found, search, toy};
use crate::mcp_client::Client;
use crate::support::{Sandbox, assert_has, column};

const NOTHING: [&str; 0] = [];

#[test]
fn a_synonym_is_found_only_with_the_option() {
    let project = embedded(&[]);
    assert_eq!(found(&project, &["automobile"]), ["garage.md"]);
    assert_eq!(project.search("automobile"), NOTHING);
}

#[test]
fn the_config_line_turns_it_on_and_a_flag_off() {
    let project = embedded(&[("ctxdex.toml", "[context.search]\nsemantic = true\n")]);
    project.write("music.md", "# Music\n\nTune the violin.\n");
    assert_has(
        &project.text(&["index"]),
        "4 chunks embedded with toy, 1 of them new.",
    );
    assert_eq!(project.search("fiddle"), ["music.md"]);
    assert_eq!(
        project.json(&["search", "fiddle", "--no-semantic"])["total"],
        0
    );
}

#[test]
fn nonsense_and_unrelated_words_find_nothing() {
    let project = embedded(&[]);
    for query in ["xqzvw", "fiddle", "xqzvw kjhgf automobile", "?!"] {
        assert_eq!(found(&project, &[query]), NOTHING, "{query}");
    }
}

#[test]
fn a_named_document_stays_above_a_nearer_one() {
    let project = embedded(&[(
        "show.md",
        "# Automobile\n\nA dog, a dog, a dog, a doctor and a violin.\n",
    )]);
    assert_eq!(found(&project, &["automobile"])[0], "show.md");
}

#[test]
fn filters_privacy_and_operators_still_apply() {
    let project = embedded(&[
        ("private/pet.md", "# Pet\n\nMy dog.\n"),
        ("pound.md", "# Pound\n\nA stray dog.\n"),
    ]);
    assert_eq!(found(&project, &["puppy"]), ["kennel.md", "pound.md"]);
    assert_eq!(search(&project, &["puppy", "--private"])["total"], 3);
    assert_eq!(
        found(&project, &["puppy", "--state", "open"]),
        ["kennel.md"]
    );
    assert_eq!(found(&project, &["puppy -stray"]), ["kennel.md"]);
    assert_eq!(found(&project, &["puppy \"a stray\""]), ["pound.md"]);
}

#[test]
fn pending_text_is_found_by_its_words_and_counted() {
    let project = embedded(&[]);
    project.write("sale.md", "# Sale\n\nAn automobile, hardly used.\n");
    project.write("private/plan.md", "# Plan\n\nUnseen, and so uncounted.\n");
    assert_eq!(found(&project, &["automobile"]), ["sale.md", "garage.md"]);
    assert_has(
        search(&project, &["automobile"])["notes"][0]
            .as_str()
            .unwrap(),
        "1 chunk in 1 document",
    );

    assert_eq!(embed(&project), 2);
    assert_eq!(search(&project, &["automobile"])["notes"], json!([]));
}

#[test]
fn an_old_vector_never_answers_for_edited_text() {
    let project = embedded(&[]);
    project.write("garage.md", "# Garage\n\nEmpty now.\n");
    assert_eq!(found(&project, &["automobile"]), NOTHING);
}

#[test]
fn the_snippet_is_the_nearest_section_of_a_long_document() {
    let filler = "Nothing of note stands in this line.\n".repeat(60);
    let advice = "Tune the violin.\n".repeat(15);
    let project = embedded(&[(
        "long.md",
        &format!("# Long\n\n{filler}\n## Strings\n\n{advice}"),
    )]);
    let hit = &search(&project, &["fiddle"])["hits"][0];
    assert_eq!(
        (&hit["path"], &hit["line"]),
        (&json!("long.md"), &json!(64))
    );
    assert_has(hit["snippet"].as_str().unwrap(), "Tune the violin.");
}

#[test]
fn load_takes_the_nearest_sections_and_nothing_for_nonsense() {
    let project = embedded(&[]);
    let loaded = |task| {
        column(
            &project.json(&["load", "--semantic", task])["parts"],
            "path",
        )
    };
    assert_eq!(loaded("wash the automobile"), ["garage.md"]);
    assert_eq!(loaded("xqzvw"), NOTHING);
}

#[test]
fn prose_in_a_field_is_embedded() {
    let project = embedded(&[(
        "choice.md",
        "---\ntitle: Choice\nrationale: Nobody here can play the violin well.\n---\n",
    )]);
    assert_eq!(found(&project, &["fiddle"]), ["choice.md"]);
}

#[test]
fn the_explanation_adds_up() {
    let project = embedded(&[]);
    let hit = &search(&project, &["automobile fuel", "--explain"])["hits"][0];
    let reasons = hit["explain"].as_array().unwrap();
    assert!(
        reasons
            .iter()
            .any(|reason| reason["cause"] == "near in meaning (1.00)"),
        "{hit}"
    );
    let sum: f64 = reasons
        .iter()
        .map(|reason| reason["points"].as_f64().unwrap())
        .sum();
    assert!((sum - hit["score"].as_f64().unwrap()).abs() < 0.01, "{hit}");
}

#[test]
fn the_processkit_tools_use_vectors_once_there_are_any() {
    let decision = "---\napiVersion: processkit.projectious.work/v2\nkind: DecisionRecord\nmetadata:\n  id: DEC-1\nspec:\n  title: Sell the car\n---\n";
    let project = Sandbox::with(&[("context/decisions/DEC-1.md", decision)]);
    let mut client = Client::start(&project, &["--processkit"]);
    let ask = |client: &mut Client, tool| client.text(tool, json!({"text": "automobile"}));
    assert!(!ask(&mut client, "hybrid_search_entities").contains("DEC-1"));

    toy::write(&project.home().join("toy"));
    project.text(&[
        "index",
        "--cache-only",
        "--semantic",
        "--model",
        "../home/toy",
    ]);
    assert_has(&ask(&mut client, "semantic_search_entities"), "DEC-1");
    assert_has(&ask(&mut client, "hybrid_search_entities"), "DEC-1");
    assert!(!ask(&mut client, "search_entities").contains("DEC-1"));
    let status: Value = serde_json::from_str(&client.text("semantic_status", json!({}))).unwrap();
    assert_eq!(
        (&status["vector_rows"], &status["dimensions"]),
        (&json!(1), &json!(32))
    );
}
