//! `check` on what misleads agents, and its ways to put findings right or to accept them.

use crate::check::findings;
use crate::support::{Sandbox, assert_has};

fn commit(project: &Sandbox) {
    project.git(&["init", "-q"]);
    project.git(&["add", "-A"]);
    project.git(&["commit", "-qm", "work"]);
}

#[test]
fn a_named_path_is_dead_only_with_evidence_that_it_was_meant() {
    let instructions = "Mocks are in `src/api/mocks/`.\n\nThe client is src/api/client.ts.\n\n\
        Fine: `api/b.ts`, `src/api/b`, `src/api/<name>.ts`, `dist/out.js`, `acme/kiln`, `text/html`.\n\n\
        Add a file, e.g. `src/api/cones.ts`. We removed `src/api/old.ts`.\n\n```sh\nsh tools/gone.sh\n```\n";
    let project = Sandbox::with(&[
        ("AGENTS.md", instructions),
        ("src/api/b.ts", ""),
        (".gitignore", "dist\n"),
        ("tools/a.sh", ""),
    ]);
    assert_eq!(
        findings(&project, &[]),
        ["dead-path AGENTS.md:1", "dead-path AGENTS.md:3"]
    );

    project.write("tools/gone.sh", "");
    commit(&project);
    project.git(&["mv", "tools/gone.sh", "src/gone.sh"]);
    assert_has(
        &project.text(&["check"]),
        "names `tools/gone.sh`, which was deleted or moved; did you mean `src/gone.sh`?",
    );
}

#[test]
fn a_skill_is_held_to_its_own_files_and_to_the_specification_wherever_it_lies() {
    let project = Sandbox::with(&[
        (
            ".claude/skills/a/SKILL.md",
            "---\nname: a\ndescription: A\n---\nRead `references/gone.md` and `docs/yours.md`.\n",
        ),
        (".claude/skills/a/references/here.md", "Here"),
        (
            ".claude/skills/a/b/SKILL.md",
            "---\nname: b\ndescription: Use when: always\n---\n",
        ),
        (
            "plugins/c/SKILL.md",
            "<!-- note -->\n---\nname: c\ndescription: C\n---\n",
        ),
        ("docs/ours.md", "Ours"),
    ]);
    let expected = [
        "frontmatter .claude/skills/a/b/SKILL.md:3",
        "skill-limits plugins/c/SKILL.md:1",
        "dead-path .claude/skills/a/SKILL.md:5",
    ];
    assert_eq!(findings(&project, &[]), expected);
}

#[test]
fn rules_are_read_as_their_hosts_read_them() {
    let project = Sandbox::with(&[
        ("db/a.sql", ""),
        (
            ".cursor/rules/bare.mdc",
            "---\ndescription: Style: queries\nglobs: *.sql, **/*.prisma\n---\n",
        ),
        (
            ".cursor/rules/quoted.mdc",
            "---\nglobs: \"**/*.sql\"\n---\n",
        ),
        (".claude/rules/dead.md", "---\npaths: ['**/*.go']\n---\n"),
        (
            ".claude/rules/moved.md",
            "---\npaths: ['db/**', 'queries/**']\n---\n",
        ),
        (
            ".claude/commands/fire.md",
            "---\nargument-hint: [cone] [hours]\n---\n",
        ),
        (
            "library/go.instructions.md",
            "---\napplyTo: '**/*.go'\n---\n",
        ),
    ]);
    let expected = [
        "dead-glob .claude/rules/dead.md:2",
        "dead-glob .claude/rules/moved.md:2",
        "quoted-globs .cursor/rules/quoted.mdc:2",
    ];
    assert_eq!(findings(&project, &[]), expected);
}

#[test]
fn fix_mends_what_has_one_clear_answer_and_keeps_every_other_byte() {
    let page = "\u{feff}---\r\ntitle: Plan: \"two\"\r\n---\r\n[a](kiln.md#top) [b](kiln.md) [c](glaze.md) [d][x]\r\n\r\n[x]: ./Old%20Log.md\r\n";
    let project = Sandbox::with(&[
        ("docs/a.md", page),
        (
            "docs/b.md",
            "---\ndescription: Ticket #412 taught us\n---\n",
        ),
        ("docs/tools/kiln.md", "K"),
        ("docs/one/glaze.md", "One"),
        ("docs/two/glaze.md", "Two"),
        ("docs/logs/Old Log.md", "L"),
        ("docs/private/glaze.md", "Secret"),
    ]);
    let before = project.files();
    let preview = project.run(&["check", "--fix", "--dry-run"]);
    assert_has(&preview.stdout, "+description: \"Ticket #412 taught us\"");
    assert_eq!((preview.code, project.files()), (1, before));

    insta::assert_snapshot!(project.run(&["check", "--fix"]).stdout, @r"
    Mended docs/a.md
    Mended docs/b.md
    Mended 4 findings in 2 files.

    error: broken-link
      docs/a.md:4: `glaze.md` links to docs/glaze.md, which does not exist
      fix: correct the link, or remove it

    1 error, 0 warnings.
    ");
    let mended = "\u{feff}---\r\ntitle: \"Plan: \\\"two\\\"\"\r\n---\r\n\
        [a](tools/kiln.md#top) [b](tools/kiln.md) [c](glaze.md) [d][x]\r\n\r\n[x]: ./logs/Old%20Log.md\r\n";
    assert_eq!(project.read("docs/a.md"), mended);
}

#[test]
fn a_private_document_is_never_suggested() {
    let project = Sandbox::with(&[
        ("a.md", "[a](pay.md)\n"),
        ("hr/pay.md", "---\nprivate: true\n---\n"),
    ]);
    assert!(!project.run(&["check", "--fix"]).stdout.contains("hr/"));
}

#[test]
fn fix_brings_stale_pages_up_to_date() {
    let project = Sandbox::with(&[("context/a.md", "# A\n")]);
    project.text(&["index"]);
    project.write("context/b.md", "---\ndescription: Cone #6 only\n---\n");
    project.text(&["check", "--fix"]);
    assert_has(&project.read("context/INDEX.md"), "Cone #6 only");
    assert!(findings(&project, &[]).is_empty());
}

#[test]
fn a_baseline_accepts_todays_findings_and_no_others() {
    let project = Sandbox::with(&[
        ("a.md", "[a](gone.md)\n"),
        ("AGENTS.md", &"tide ".repeat(17_000)),
    ]);
    project.write(
        "ctxdex.toml",
        "[context.check.rules]\nother-host-cut = 'off'\n",
    );
    project.text(&["check", "--write-baseline"]);
    project.write("a.md", "# Moved down\n\n[a](gone.md)\n");
    project.write("AGENTS.md", "tide ".repeat(16_500));
    project.write(
        "ctxdex-baseline.jsonl",
        project
            .read("ctxdex-baseline.jsonl")
            .replace('\n', "\r\n\r\n"),
    );
    assert!(findings(&project, &[]).is_empty());
    assert_eq!(findings(&project, &["--no-baseline"]).len(), 2);

    project.write("a.md", "[a](gone.md)\n[again](gone.md)\n");
    project.write("AGENTS.md", "tide ".repeat(17_500));
    assert_eq!(
        findings(&project, &[]),
        ["broken-link a.md:2", "over-max AGENTS.md:1"]
    );

    project.write("a.md", "Mended.\n");
    assert_eq!(project.json(&["check"])["baseline"]["unused"], 1);
    project.write("ctxdex-baseline.jsonl", "\n<<<<<<< HEAD\n");
    assert_has(
        &project.run(&["check"]).stderr,
        "ctxdex-baseline.jsonl:2: expected a JSON object",
    );
}
