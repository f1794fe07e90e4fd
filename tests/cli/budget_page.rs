//! `budget --html`: the data in the page, and the page in a browser.

use std::fs;

use ctxdex::hosts::Host;
use serde_json::{Value, json};

use crate::support::{Run, Sandbox, assert_has, column};

const MARKUP: &str = "</script><!-- <img src=x> {{script}}";

fn data_in(page: &str) -> Value {
    let (_, data) = page
        .split_once(r#"<script id="data" type="application/json">"#)
        .unwrap();
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

fn page_data(project: &Sandbox, more: &[&str]) -> Value {
    data_in(&project.text(&[&["budget", "--html", "-"], more].concat()))
}

fn row<'a>(data: &'a Value, name: &str) -> &'a Value {
    data["documents"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row[1] == name)
        .unwrap()
}

#[test]
fn the_page_has_the_figures_of_budget_for_every_host() {
    let project = Sandbox::fixture("tidewatch");
    assert_has(
        &project.text(&["budget", "--html", "../home/page.html"]),
        "Wrote ../home/page.html\n",
    );
    let page = project.read("../home/page.html");
    assert!(!page.contains("://") && !page.contains(project.root().to_str().unwrap()));

    let bars = data_in(&page)["agents"].as_array().unwrap().clone();
    let hosts = project.json(&["budget", "--agent", "all"])["agents"].take();
    assert_eq!(bars.len(), 1 + hosts.as_array().unwrap().len());
    assert_eq!(bars[0]["total"], project.json(&["budget"])["total"]);
    for budget in hosts.as_array().unwrap() {
        let host: Host = budget["agent"].as_str().unwrap().parse().unwrap();
        let bar = bars.iter().find(|bar| bar["name"] == host.title()).unwrap();
        for key in ["total", "status", "estimated"] {
            assert_eq!(bar[key], budget[key], "{key} of {}", bar["name"]);
        }
    }
    assert_eq!(
        column(
            &page_data(&project, &["--agent", "claude"])["agents"],
            "name"
        ),
        ["Claude Code"]
    );
    assert_eq!(
        project.text(&["budget", "--html", "-"]),
        page,
        "the same files give the same page"
    );
}

#[test]
fn documents_come_with_their_sections_in_the_tokenizer_asked_for() {
    let text = "# Kiln\n\nFire it.\n\n## Cooling\n\nWait overnight.\n";
    let project = Sandbox::with(&[("context/kiln.md", text), ("AGENTS.md", "Be brief.\n")]);
    let data = page_data(&project, &[]);
    assert_eq!(data["folders"], json!(["", "context"]));
    assert_eq!(data["headings"], json!(["(opening)", "Kiln", "Cooling"]));
    assert_eq!(
        *row(&data, "kiln.md"),
        json!([1, "kiln.md", "Kiln", 13, [1, 1, 1, 7, 2, 2, 5, 6]])
    );
    assert_eq!(
        row(&data, "AGENTS.md")[3],
        3,
        "a loaded file is on the map without being indexed"
    );

    let data = page_data(&project, &["--tokenizer", "claude"]);
    assert_eq!(
        row(&data, "kiln.md")[3],
        ctxdex::base::tokens::Tokenizer::Claude.count(text)
    );
    assert_eq!(data["estimated"], true);
    assert_eq!(
        page_data(&project, &["--agent", "claude"])["documents"],
        data["documents"]
    );
}

#[test]
fn nothing_private_appears_but_the_path_and_cost_of_what_is_always_loaded() {
    let project = Sandbox::with(&[
        ("context/open.md", "# Open\n"),
        ("context/private/secret-pay.md", "# Secret pay\n"),
        (
            "context/secret-plan.md",
            "---\nprivacy: user-private\n---\n# Secret plan\n",
        ),
        (
            "context/owner/identity.md",
            "---\nprivacy: user-private\n---\n# Secret name\n",
        ),
        ("CLAUDE.local.md", "# Secret habits\n"),
        (".gitignore", "CLAUDE.local.md\n"),
    ]);
    let data = page_data(&project, &[]);
    assert!(
        !data.to_string().to_lowercase().contains("secret"),
        "{data}"
    );
    assert_eq!(data["documents"].as_array().unwrap().len(), 1);
    assert_eq!(data["left_out"], json!(["3 private documents not shown"]));
    assert_eq!(
        column(&data["agents"][1]["files"], "path"),
        ["CLAUDE.local.md"]
    );
}

#[test]
fn markup_in_a_title_stays_data() {
    let project = Sandbox::with(&[("a.md", &format!("---\ntitle: '{MARKUP}'\n---\n"))]);
    assert_eq!(row(&page_data(&project, &[]), "a.md")[2], MARKUP);
}

#[test]
fn only_a_page_is_overwritten() {
    let project = Sandbox::with(&[
        ("AGENTS.md", "Mine.\n"),
        ("old.html", "Old."),
        ("folder.html/a", ""),
    ]);
    for taken in ["AGENTS.md", "folder.html", "AGENTS.md/page.html"] {
        assert_eq!(project.run(&["budget", "--html", taken]).code, 2, "{taken}");
    }
    assert_eq!(project.read("AGENTS.md"), "Mine.\n");
    assert_eq!(project.json(&["budget", "--html", "old.html"])["total"], 2);
    assert!(project.read("old.html").starts_with("<!doctype html>"));
}

/// What `script` saw as it worked the project's page.
#[cfg(unix)]
fn seen_in_chromium(project: &Sandbox, script: &str) -> Value {
    use std::os::unix::fs::MetadataExt;
    let user = format!("<script type=\"module\">{script}</script>");
    let file = project.home().join("page.html");
    fs::write(
        &file,
        project.run(&["budget", "--html", "-"]).stdout + &user,
    )
    .unwrap();

    let mut chromium = project.program("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--window-size=1280,900",
        "--dump-dom",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    chromium.arg("--virtual-time-budget=60000");
    // Chromium does not start as root with its sandbox on.
    let is_root = file.metadata().unwrap().uid() == 0;
    let run = Run::of(
        chromium
            .args(is_root.then_some("--no-sandbox"))
            .arg("--enable-logging=stderr")
            .arg(file),
    );
    let report = run
        .stdout
        .split_once("<body>seen:")
        .and_then(|(_, rest)| rest.split_once(":seen"));
    let (report, _) = report.unwrap_or_else(|| panic!("the script did not finish: {}", run.stderr));
    serde_json::from_str(
        &percent_encoding::percent_decode_str(report)
            .decode_utf8()
            .unwrap(),
    )
    .unwrap()
}

#[cfg(unix)]
#[test]
#[ignore = "needs chromium"]
fn the_map_is_to_scale_and_zooms_to_sections_by_keyboard() {
    let section = |heading: &str, words: usize| format!("{heading}\n{}\n", " word".repeat(words));
    let guide = [
        section("# Guide", 6),
        section("## Firing", 96),
        section("### Cones", 296),
        section("## Glaze", 186),
    ];
    let project = Sandbox::with(&[
        ("AGENTS.md", &" word".repeat(300)),
        ("docs/guide.md", &guide.concat()),
        ("<img src=x>.md", &format!("---\ntitle: '{MARKUP}'\n---\n")),
    ]);
    let seen = seen_in_chromium(&project, include_str!("budget_page.js"));
    assert_eq!(
        seen["agents"].as_array().unwrap()[..2],
        ["Always loaded", "Claude Code"]
    );
    assert_eq!(seen["totals"][0], "300");
    assert!(seen["totals"][1].as_str().unwrap().starts_with('~'));
    assert_eq!(
        seen["top"],
        json!([
            "docs/, 603 tokens",
            "AGENTS.md, 300 tokens",
            "<img src=x>.md, 16 tokens"
        ])
    );
    assert_eq!(seen["loaded"], json!(["AGENTS.md"]));
    assert!(
        (seen["shareOfFirst"].as_f64().unwrap() - 603.0 / 919.0).abs() < 0.01,
        "{seen}"
    );
    assert_eq!(
        [&seen["afterRight"], &seen["afterLeft"]],
        [&seen["top"][1], &seen["top"][0]]
    );
    assert_eq!(
        seen["trail"],
        json!(["project", "docs/", "guide.md", "Firing"])
    );
    assert_eq!(
        seen["deepest"],
        json!(["Cones, 301 tokens", "Firing (opening), 101 tokens"])
    );
    assert_eq!(seen["detail"], "docs/guide.md:5");
    assert_eq!(seen["afterEscape"], "Firing, 402 tokens");
    assert_eq!(seen["unmatched"], "No document matches.");
    assert_eq!(
        (&seen["filtered"], &seen["filteredDetail"]),
        (&json!([seen["top"][2]]), &json!(MARKUP))
    );
    assert_eq!(seen["images"], 0);
    assert_eq!(seen["revealed"], "AGENTS.md");
}

#[cfg(unix)]
#[test]
#[ignore = "needs chromium"]
fn a_crowded_folder_is_drawn_in_groups() {
    let project = Sandbox::with(&[("AGENTS.md", "Be brief.\n"), ("img.md", "A picture.\n")]);
    (0..4000).for_each(|number| project.write(&format!("notes/{number:04}.md"), "A short note.\n"));
    let seen = seen_in_chromium(&project, include_str!("budget_page.js"));
    assert_eq!(seen["top"].as_array().unwrap().len(), 48 + 24);
    assert_eq!(
        seen["top"][0], "notes/0000.md, 4 tokens",
        "single documents come before groups"
    );
    assert!(seen["mostTiles"].as_u64().unwrap() <= 120);
    assert_eq!(
        seen["trail"],
        json!(["project", "#49–213 by size", "notes/0048.md"])
    );
    assert_eq!(seen["revealed"], "AGENTS.md");
}

#[cfg(unix)]
#[test]
#[ignore = "needs chromium"]
fn what_a_host_cuts_is_shown_and_every_lost_section_can_be_reached() {
    let section = |number: usize| format!("## Rule {number}\n{}\n", " word".repeat(200));
    let rules: String = (1..=45).map(section).collect();
    let project = Sandbox::with(&[("AGENTS.md", &rules)]);
    let seen = seen_in_chromium(&project, include_str!("budget_page_cuts.js"));
    assert_eq!(seen["closedRows"], json!(["Codex"]));
    assert_has(seen["cutTiles"][0].as_str().unwrap(), " cut by Codex");
    let by_claude = ctxdex::base::tokens::Tokenizer::Claude.count(&rules);
    assert_eq!(
        seen["byClaude"][0].as_str().unwrap().replace(',', ""),
        format!("AGENTS.md ~{by_claude} tokens")
    );
    assert_eq!(
        seen["lost"],
        json!(Vec::from_iter(
            (33..=45).map(|number| format!("Rule {number}"))
        ))
    );
    assert_has(
        seen["focused"].as_str().unwrap(),
        "Rule 45, 206 tokens, all cut by Codex",
    );
    assert_eq!(
        (&seen["zoomed"], &seen["afterBack"]),
        (&json!(["project", "AGENTS.md"]), &json!(["project"]))
    );
}
