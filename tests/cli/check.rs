//! `check`: each rule is quiet on a healthy project, and speaks when one thing is broken.

use crate::support::{Sandbox, assert_has};

const SKILL: &str = "context/skills/kiln/SKILL.md";

/// Each finding as `rule path:line`, after checking that the exit status agrees.
#[track_caller]
pub fn findings(project: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let run = project.run(&[&["check", "--json"], arguments].concat());
    let report: serde_json::Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let all = report["findings"].as_array().unwrap();
    assert_eq!(
        run.code,
        i32::from(all.iter().any(|finding| finding["severity"] == "error"))
    );
    all.iter()
        .map(|finding| {
            format!(
                "{} {}:{}",
                finding["rule"], finding["path"], finding["line"]
            )
            .replace('"', "")
        })
        .collect()
}

/// The sample project with these files added, and its pages brought up to date.
fn sample_with(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::fixture("tidewatch");
    files
        .iter()
        .for_each(|(path, text)| project.write(path, text));
    project.run(&["index"]);
    project
}

#[track_caller]
fn assert_finds(files: &[(&str, &str)], expected: &[&str]) {
    assert_eq!(findings(&sample_with(files), &[]), expected);
}

#[test]
fn the_budget_warns_above_target_and_fails_above_max() {
    let words = |count| "tide ".repeat(count);
    let project = Sandbox::with(&[("AGENTS.md", &words(9_000))]);
    project.write(
        "ctxdex.toml",
        "[context.check.rules]\nother-host-cut = 'off'\n",
    );
    assert_eq!(findings(&project, &[]), ["over-target AGENTS.md:1"]);
    project.write("AGENTS.md", words(17_000));
    assert_eq!(findings(&project, &[]), ["over-max AGENTS.md:1"]);
    assert_finds(
        &[("CLAUDE.md", &format!("@AGENTS.md\n\n{}", words(1_500)))],
        &["over-target CLAUDE.md:1"],
    );
}

#[test]
fn what_a_session_loads_must_exist_and_be_meant_for_it() {
    let listed = |file| format!("[context.budget.always_load]\nfiles = ['AGENTS.md', '{file}']\n");
    assert_finds(
        &[("ctxdex.toml", &listed("GONE.md"))],
        &["missing-file ctxdex.toml:2"],
    );
    let skill = "context/skills/process/incident-review/SKILL.md";
    assert_finds(
        &[("ctxdex.toml", &listed(skill))],
        &["on-demand-loaded ctxdex.toml:2"],
    );
    assert_finds(
        &[("AGENTS.md", &format!("# A\n\n@{skill}\n"))],
        &["on-demand-loaded AGENTS.md:3"],
    );
    assert_finds(
        &[("AGENTS.md", "Ask @harbour.\n\n@docs/gone.md\n")],
        &["broken-import AGENTS.md:3"],
    );
    assert_finds(
        &[("AGENTS.md", "@../shared.md\n")],
        &["outside-import AGENTS.md:1"],
    );
    assert_finds(
        &[("CLAUDE.md", "Nothing.\n")],
        &["agents-file-unread AGENTS.md:1"],
    );
}

#[test]
fn a_cap_that_bites_only_in_a_subfolder_is_named() {
    let kibibytes = |count: usize| format!("{}\n", "tide ".repeat(51)).repeat(4 * count);
    let project = Sandbox::with(&[
        ("AGENTS.md", &kibibytes(30)),
        ("api/AGENTS.md", &kibibytes(5)),
    ]);
    assert_eq!(findings(&project, &[]), ["other-host-cut api/AGENTS.md:9"]);
    project.write(".codex/config.toml", "");
    assert_eq!(findings(&project, &[]), ["host-cut api/AGENTS.md:9"]);
    let report = project.run(&["check"]).stdout;
    assert_has(
        &report,
        "started in api/, Codex reads 32,768 bytes of instructions in all, and drops 3,072 bytes",
    );
}

#[test]
fn pages_must_be_current_once_there_are_any() {
    let project = Sandbox::with(&[("context/a.md", "# A\n"), ("context/more/b.md", "# B\n")]);
    assert_eq!(findings(&project, &[]), ["no-index context/INDEX.md:1"]);
    project.text(&["index"]);
    assert!(findings(&project, &[]).is_empty());
    project.write("context/a.md", "# Another title\n");
    assert_has(&findings(&project, &[])[0], "stale-index context/INDEX.md:");
    project.write("context/INDEX.md", "<!-- ctxdex:begin -->\n");
    assert_eq!(
        findings(&project, &[]),
        ["unwritable-index context/INDEX.md:1"]
    );
}

#[test]
fn what_the_index_knows_to_be_wrong_is_reported() {
    assert_finds(
        &[("context/a.md", "---\ntitle: Plan: two\n---\n")],
        &["frontmatter context/a.md:2"],
    );
    assert_finds(
        &[("context/a.md", "---\ncreated: 03/04/2026\n---\n")],
        &["date context/a.md:2"],
    );
    assert_finds(
        &[("context/a.md", "one\n\0")],
        &["unreadable context/a.md:2"],
    );
    let twin = "---\nid: ADR-1\n---\n";
    assert_finds(
        &[("context/a.md", twin), ("context/b.md", twin)],
        &["duplicate-id context/b.md:2"],
    );
    assert_finds(
        &[("context/a.md", twin), ("context/done/b.md", twin)],
        &["reused-id context/done/b.md:2"],
    );
}

#[test]
fn links_and_references_must_lead_somewhere() {
    let page = "---\nparent: BACK-GoneElm\nrelated: [DEC-BoldHeron, DEC-404]\n---\n[a](gone.md)\n\n[[glossary]] [[gone]]\n";
    let expected = [
        "broken-link context/a.md:5",
        "broken-link context/a.md:7",
        "broken-reference context/a.md:2",
        "broken-reference context/a.md:3",
    ];
    assert_finds(&[("context/a.md", page)], &expected);
    assert_finds(
        &[("AGENTS.md", "# A\n\n![map](map.png)\n")],
        &["broken-link AGENTS.md:3"],
    );
}

#[test]
fn mentions_examples_history_and_private_pages_are_not_broken_links() {
    let page = "---\nold_id: BACK-007\nscope: UTF-8\nsupersedes: DEC-x@1.0\n---\nSee BACK-404, gone.md and `[a](gone.md)`.\n\n\
                [a](https://example.com/x.md) [b](#top) [c](notes/glossary#datum) [d](../lib/a%20b.rs) [e](notes/) \
                [f]({name}.md) [g](url) [[ -f x ]]\n";
    let broken = "[a](gone.md)\n";
    let files = [
        ("context/a.md", page),
        ("lib/a b.rs", ""),
        (
            "context/logs/a.md",
            "---\nkind: LogEntry\nsubject: BACK-404\n---\n",
        ),
        ("context/archive/a.md", broken),
        ("context/private/a.md", broken),
        (
            "context/skills/process/incident-review/assets/report.md",
            broken,
        ),
    ];
    assert_finds(&files, &[]);
}

#[test]
fn skills_keep_to_the_specification() {
    let project = sample_with(&[]);
    let check = |fields: &str, body: &str| {
        project.write(SKILL, format!("---\n{fields}\n---\n{body}"));
        project.run(&["check", SKILL]).stdout
    };
    let fields =
        |description: usize| format!("name: kiln\ndescription: {}", "é".repeat(description));
    assert_eq!(
        check(&fields(1024), &"Line.\n".repeat(500)),
        "No findings.\n"
    );
    assert_has(
        &check(&fields(1025), ""),
        "SKILL.md:3: `description` has 1,025 characters; the limit is 1,024",
    );
    assert_has(
        &check(
            &format!("{}\ncompatibility: {}", fields(1), "x".repeat(501)),
            "",
        ),
        "the limit is 500",
    );
    assert_has(
        &check(&format!("name: {}", "x".repeat(65)), ""),
        "the limit is 64",
    );
    assert_has(&check("name: kiln", ""), "has no `description`");
    assert_has(
        &check("name: Kiln--2\ndescription: A", ""),
        "must be lower-case",
    );
    assert_has(
        &check("name: oven\ndescription: A", ""),
        "must equal its folder's, `kiln`",
    );
    assert_has(
        &check(&fields(1), &"Line.\n".repeat(501)),
        "warning: skill-size",
    );
    assert_has(
        &check(&fields(1), &"word ".repeat(5_100)),
        "warning: skill-size",
    );
}

#[test]
fn scratch_files_are_fine_until_git_has_them() {
    let project = sample_with(&[("a/b/c/d/_coder_notes.md", "Thoughts.\n")]);
    project.git(&["init", "-q"]);
    assert!(findings(&project, &[]).is_empty());
    project.git(&["add", "-A"]);
    assert_eq!(
        findings(&project, &[]),
        ["scratch-file a/b/c/d/_coder_notes.md:1"]
    );
}

#[test]
fn config_turns_rules_down_or_off() {
    let project = Sandbox::with(&[("a.md", "[a](gone.md)\n")]);
    let with = |config: &str| {
        project.write("ctxdex.toml", config);
        project.run(&["check"])
    };
    assert_eq!(with("").code, 1);
    let lowered = with("[context.check.rules]\nbroken_link = 'warning'\n");
    assert!(
        lowered.code == 0 && lowered.stdout.ends_with("0 errors, 1 warning.\n"),
        "{lowered:#?}"
    );
    assert_eq!(
        with("[context.check.rules]\nbroken-link = 'off'\n").stdout,
        "No findings.\n"
    );
    assert_eq!(
        with("[context.check]\nexclude = ['*.md']\n").stdout,
        "No findings.\n"
    );
    assert_has(
        &with("[context.check.rules]\nbroken-links = 'off'\n").stderr,
        "ctxdex.toml:2: context.check.rules.broken-links: no such rule; did you mean `broken-link`?",
    );
    assert_eq!(with("[context.check.rules]\nbroken-link = 'low'\n").code, 2);
}

#[test]
fn paths_narrow_the_report() {
    let project = sample_with(&[
        ("context/a.md", "[a](gone.md)\n"),
        ("README.md", "[a](gone.md)\n"),
    ]);
    assert!(findings(&project, &["context/notes"]).is_empty());
    assert_eq!(
        findings(&project, &["./README.md"]),
        ["broken-link README.md:1"]
    );
    assert_eq!(project.run(&["check", "contxt"]).code, 2);
    assert_eq!(project.run(&["check", ".."]).code, 2);
}

#[test]
fn github_annotations_are_escaped_and_start_at_the_repository() {
    let project = Sandbox::with(&[(
        "sub/a,b.md",
        "\n[a](100%25%0A::stop.md)\n[b](./100%25%0A::stop.md)\n",
    )]);
    project.git(&["init", "-q"]);
    let expected = "::error file=sub/a%2Cb.md,line=3,title=ctxdex broken-link::\
                    `./100%2525%250A::stop.md` links to 100%25 ::stop.md, which does not exist%0AFix: correct the link, or remove it\n\
                    1 error, 0 warnings.\n";
    assert_eq!(
        project
            .run(&["-C", "sub", "check", "--format", "github"])
            .stdout,
        expected
    );
}

#[test]
fn the_manuals_example_of_a_config_is_valid() {
    let manual = include_str!("../../docs/check.md");
    let config = manual
        .split("```toml")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    assert_finds(&[("ctxdex.toml", config)], &[]);
}

#[test]
fn a_skill_list_that_a_host_would_shorten_is_a_warning() {
    let project = Sandbox::with(&[("ctxdex.toml", "[context.budget]\ntarget_tokens = 90000\n")]);
    let skill = |number: usize| {
        let text = format!(
            "---\nname: s{number}\ndescription: {}\n---\n",
            "tide ".repeat(200)
        );
        project.write(&format!(".claude/skills/s{number}/SKILL.md"), text);
    };
    (10..33).for_each(skill);
    assert!(findings(&project, &[]).is_empty());
    (33..35).for_each(skill);
    assert_eq!(
        findings(&project, &[]),
        ["skill-list-cut .claude/skills/s33/SKILL.md:1"]
    );
}

#[test]
fn skills_that_hosts_list_are_checked_though_not_indexed() {
    let skills = [".agents/skills/x/SKILL.md", ".claude/skills/y/SKILL.md"];
    let project = Sandbox::with(&[("context/a.md", "# A\n")]);
    skills
        .iter()
        .for_each(|path| project.write(path, "---\ndescription: Fires pots.\n---\n"));
    let expected = skills.map(|path| format!("skill-limits {path}:1"));
    assert_eq!(findings(&project, &[])[..2], expected);
    assert_eq!(findings(&project, &[".claude"]), expected[1..]);
}
