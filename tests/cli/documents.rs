//! Files as people save them.

use serde_json::json;

use crate::support::{Sandbox, assert_has, column};

const CLEAN: &str = "---\ntitle: Café kiln\ntags: [ops, fire]\nstatus: in-progress\ncreated: 2026-03-14\n---\n\n# Firing\n\nBody text.\n";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn every_way_of_saving_a_note_reads_the_same() {
    let variants: Vec<(&str, Vec<u8>)> = vec![
        ("clean.md", CLEAN.into()),
        ("crlf.md", CLEAN.replace('\n', "\r\n").into()),
        ("bom.md", format!("\u{feff}{CLEAN}").into()),
        ("utf16.md", utf16(CLEAN)),
        ("blank.md", format!("\n\n{CLEAN}").into()),
        ("upper.MD", CLEAN.replace("title", "Title").replace("tags", "TAGS").replace("in-progress", "In Progress").into()),
        ("decomposed.md", CLEAN.replace('é', "e\u{301}").into()),
        ("string-tags.md", CLEAN.replace("[ops, fire]", "ops, fire").into()),
        ("spelled-date.md", CLEAN.replace("2026-03-14", "March 14, 2026").into()),
        ("slashed-date.md", CLEAN.replace("2026-03-14", "14/03/2026").into()),
        ("toml.md", "+++\ntitle = \"Café kiln\"\ntags = [\"ops\", \"fire\"]\nstatus = \"in-progress\"\ncreated = 2026-03-14\n+++\nBody text.\n".into()),
    ];
    let project = Sandbox::with(&[]);
    variants
        .iter()
        .for_each(|(name, bytes)| project.write(&format!("context/{name}"), bytes));

    assert_eq!(project.json(&["index"])["problems"], json!([]));
    let found = project.json(&[
        "list",
        "--tag",
        "ops,fire",
        "--state",
        "in-progress",
        "--since",
        "2026-03-14",
    ]);
    assert_eq!(
        column(&found["items"], "title"),
        vec!["Café kiln"; variants.len()]
    );
    assert_eq!(project.json(&["list", "--since", "2026-03-15"])["total"], 0);
    assert_eq!(project.json(&["search", "cafe"])["total"], variants.len());
    assert!(
        !project
            .read("context/INDEX.md")
            .contains(['\r', '\u{feff}'])
    );
}

#[test]
fn broken_frontmatter_is_reported_and_still_read() {
    let project = Sandbox::with(&[
        (
            "context/a.md",
            "---\nid: A-1\ntitle: Plan: phase two\nstatus: done\n---\nalpaca\n",
        ),
        ("context/b.md", "---\ntitle: Open\n\nbison\n"),
        ("context/c.md", "---\nid: A-1\n---\ncamel\n"),
        ("context/d.md", "---\ncreated: 03/04/2026\n---\ndingo\n"),
    ]);
    let run = project.run(&["search", "alpaca bison camel dingo"]);
    assert_has(&run.stderr, "context/a.md:3: invalid frontmatter");
    assert_has(
        &run.stderr,
        "context/b.md:1: the frontmatter is never closed",
    );
    assert_has(
        &run.stderr,
        "context/d.md:2: the date `03/04/2026` could be 2026-04-03 or 2026-03-04",
    );
    assert_eq!(project.search("alpaca bison camel dingo").len(), 4);
    assert_eq!(
        column(
            &project.json(&["list", "--state", "done"])["items"],
            "title"
        ),
        ["Plan: phase two"]
    );
    assert_has(
        &project.run(&["index"]).stderr,
        "context/c.md:2: the ID A-1 is also that of context/a.md",
    );
}

#[test]
fn a_page_that_opens_with_a_rule_has_no_frontmatter() {
    let project = Sandbox::with(&[(
        "context/a.md",
        "---\n\n# Heading\n\nSome prose.\n\n---\n\nMore.\n",
    )]);
    assert_eq!(project.json(&["index"])["problems"], json!([]));
    assert_eq!(project.json(&["list"])["items"][0]["title"], "Heading");
}

#[test]
fn yaml_values_are_kept_as_written() {
    let project = Sandbox::with(&[
        (
            "context/a.md",
            "---\ntitle: 2031-05-06\nid: 007\ntags: [1.10, no]\n---\n",
        ),
        (
            "context/b.md",
            "---\ntags: ops\ndescription:\n---\nFirst words.\n",
        ),
    ]);
    let item = &project.json(&["list", "--tag", "1.10", "--tag", "no"])["items"][0];
    assert_eq!(
        (&item["title"], &item["id"]),
        (&json!("2031-05-06"), &json!("007"))
    );
    assert_eq!(project.json(&["list", "--tag", "ops"])["total"], 1);
    assert_has(&project.text(&["get", "b", "--level", "1"]), "First words.");
}

#[test]
fn text_in_another_encoding_is_refused_by_name() {
    let project = Sandbox::with(&[("context/good.md", "otter")]);
    project.write("context/latin.md", b"first\ncaf\xe9 otter\n");
    for _ in 0..2 {
        let run = project.run(&["search", "otter"]);
        assert_has(
            &run.stderr,
            "context/latin.md:2: the text encoding is not valid UTF-8",
        );
        assert!(!run.stdout.contains("latin"));
    }
    assert_eq!(project.json(&["list"])["total"], 2);
}

#[test]
fn odd_file_names_work_with_get_and_in_pages() {
    let names = [
        "run book.md",
        "run_book.md",
        "run-book.md",
        "🦊.md",
        "[old] (v2).md",
        "100%#?.md",
    ];
    let project = Sandbox::with(&[]);
    for (index, name) in names.iter().enumerate() {
        project.write(&format!("context/{name}"), format!("word{index}"));
    }
    project.text(&["index"]);
    for (index, name) in names.iter().enumerate() {
        let path = format!("context/{name}");
        assert_eq!(project.search(&format!("word{index}")), [path.as_str()]);
        assert_eq!(
            project.json(&["get", &path])["documents"][0]["text"],
            format!("word{index}")
        );
    }
    let page = project.read("context/INDEX.md");
    let links = pulldown_cmark::Parser::new(&page).filter_map(|event| match event {
        pulldown_cmark::Event::Start(pulldown_cmark::Tag::Link { dest_url, .. }) => Some(dest_url),
        _ => None,
    });
    let mut targets: Vec<String> = links
        .map(|url| {
            percent_encoding::percent_decode_str(&url)
                .decode_utf8_lossy()
                .into()
        })
        .collect();
    targets.sort();
    assert_eq!(
        targets,
        [
            "100%#?.md",
            "[old] (v2).md",
            "run book.md",
            "run-book.md",
            "run_book.md",
            "🦊.md"
        ]
    );
}

#[test]
fn ignore_files_decide_what_is_indexed() {
    let project = Sandbox::with(&[
        (
            ".gitignore",
            "*.draft.md\r\n/context/\ncontext/**/private/\n",
        ),
        ("context/a/.gitignore", "*.md\n!keep.md\n"),
        ("context/x.draft.md", "otter"),
        ("context/a/x.md", "otter"),
        ("context/a/keep.md", "otter"),
        ("context/b/x.md", "otter"),
        ("context/b/private/diary.md", "otter"),
        ("context/templates/processkit/v1/x.md", "otter"),
    ]);
    let mut found = project.search("otter");
    found.sort();
    assert_eq!(found, ["context/a/keep.md", "context/b/x.md"]);
    assert_eq!(project.json(&["search", "otter", "--private"])["total"], 3);
}

#[test]
fn private_documents_leave_no_trace() {
    let project = Sandbox::with(&[
        ("context/open.md", "# Open\n\nplain"),
        ("context/private/a.md", "# Salaries\n\nzeppelin"),
        (
            "context/b.md",
            "---\nmetadata:\n  privacy: user-private # mine\ntitle: Broken: salaries\n---\nzeppelin",
        ),
    ]);
    let calls: [&[&str]; 6] = [
        &["index"],
        &["list"],
        &["search", "zeppelin"],
        &["search", "zepelin"],
        &["load", "zeppelin"],
        &["get", "Salaries"],
    ];
    for call in calls {
        let run = project.run(call);
        let said = format!(
            "{}{}{}",
            run.stdout,
            run.stderr,
            project.read("context/INDEX.md")
        );
        assert!(
            !said.contains("a.md") && !said.contains("b.md") && !said.contains("searched for"),
            "{call:?}: {said}"
        );
    }
    assert_eq!(project.run(&["get", "context/b.md"]).code, 1);
    assert_has(
        &project.text(&["get", "context/b.md", "--private"]),
        "zeppelin",
    );
}

#[test]
fn without_a_tree_all_markdown_is_indexed_and_no_page_written() {
    let project = Sandbox::with(&[
        ("context/context.go", "package context"),
        ("context/README.md", "otter"),
        (".claude/rules/a.md", "otter"),
        ("node_modules/x/README.md", "otter"),
    ]);
    let before = project.files();
    assert_has(&project.text(&["index"]), "pages = [\"docs\"]");
    assert_eq!(project.files(), before);
    assert_eq!(project.search("otter").len(), 2);
}

#[test]
fn a_skills_files_are_searchable_but_never_entities() {
    let project = Sandbox::with(&[
        (
            "context/skills/ops/deploy/SKILL.md",
            "---\nname: deploy\ndescription: Ship it\n---\n",
        ),
        (
            "context/skills/ops/deploy/assets/item.md",
            "---\nid: BACK-TODO\nkind: WorkItem\n---\notter",
        ),
        ("context/skills/ops/deploy/scripts/run.sh", "echo otter"),
    ]);
    project.write("context/skills/ops/deploy/logo.png", b"\x89PNG\0\xff");
    assert_eq!(project.json(&["index"])["problems"], json!([]));
    assert_eq!(project.search("otter").len(), 2);
    assert_eq!(project.json(&["list", "--kind", "WorkItem"])["total"], 0);
    assert_eq!(
        project.json(&["list", "--where", "category=ops"])["items"][0]["title"],
        "deploy"
    );
    assert_has(&project.text(&["get", "deploy"]), "scripts/run.sh (3 tok)");
}

#[test]
fn huge_lines_and_special_tokens_are_plain_text() {
    let project = Sandbox::with(&[
        (
            "context/long.md",
            &format!("otter {}", "x".repeat(1_000_000)),
        ),
        ("context/special.md", "Stop at <|endoftext|> or <|im_end|>."),
    ]);
    let hit = &project.json(&["search", "otter"])["hits"][0];
    assert!(hit["snippet"].as_str().unwrap().len() < 250);
    assert_eq!(
        project.json(&["search", "<|endoftext|>"])["hits"][0]["tokens"],
        16
    );
}

#[test]
fn input_past_a_limit_is_refused_and_the_rest_works() {
    let bomb: String = (1..12)
        .map(|n| {
            format!(
                "a{n}: &a{n} [{}]\n",
                vec![format!("*a{}", n - 1); 9].join(", ")
            )
        })
        .collect();
    let project = Sandbox::with(&[
        (
            "context/bomb.md",
            &format!("---\na0: &a0 x\n{bomb}---\notter"),
        ),
        (
            "context/deep.md",
            &format!("---\na: {}{}\n---\notter", "[".repeat(100), "]".repeat(100)),
        ),
        ("context/fine.md", "otter"),
    ]);
    std::fs::File::create(project.path("context/huge.md"))
        .unwrap()
        .set_len(40 << 20)
        .unwrap();
    let run = project.run(&["index"]);
    assert_has(&run.stderr, "aliases expand past the limit of 1 MiB");
    assert_has(
        &run.stderr,
        "context/deep.md:2: invalid frontmatter: nesting is deeper than the limit of 64",
    );
    assert_has(
        &run.stderr,
        "context/huge.md:1: 40 MiB is over the file size limit of 32 MiB",
    );
    assert_eq!(project.search("otter").len(), 3);
    assert_has(
        &project.run(&["search", &"word ".repeat(4000)]).stderr,
        "longer than the limit of 16 KiB",
    );
}

/// A processkit archive with one entity, whose tarball claims `size` bytes for it.
fn pack(project: &Sandbox, original_path: &str, size: Option<u64>) {
    let text = "---\napiVersion: v2\nkind: Migration\nmetadata:\n  id: MIG-1\nspec:\n  state: applied\n---\nStart. Much later, walrus.\n";
    let mut header = tar::Header::new_gnu();
    header.set_size(size.unwrap_or(text.len() as u64));
    let mut tarball = tar::Builder::new(flate2::write::GzEncoder::new(
        Vec::new(),
        Default::default(),
    ));
    tarball
        .append_data(&mut header, "MIG-1.md", text.as_bytes())
        .unwrap();
    project.write(
        "context/archives/2026/A.tar.gz",
        tarball.into_inner().unwrap().finish().unwrap(),
    );
    let entity = json!({"kind": "Migration", "metadata": {"id": "MIG-1"}, "original_path": original_path, "member_path": "MIG-1.md", "body_index": "Start."});
    project.write(
        "context/archives/2026/A.json",
        json!({"entities": [entity]}).to_string(),
    );
}

#[test]
fn packed_archives_are_reachable_but_out_of_the_way() {
    let project = Sandbox::with(&[("context/live.md", "otter")]);
    pack(&project, "context/migrations/MIG-1.md", None);
    assert_has(
        &project.text(&["search", "walrus"]),
        "1 other document in the archive (--archived)",
    );
    assert_eq!(
        project.json(&["search", "walrus", "--archived"])["hits"][0]["path"],
        "context/migrations/MIG-1.md"
    );
    assert_has(&project.text(&["get", "MIG-1"]), "Much later, walrus.");
    assert_has(
        &project.text(&["get", "context/migrations/MIG-1.md"]),
        "Much later, walrus.",
    );

    pack(&project, "../../etc/passwd", Some(1 << 30));
    let run = project.run(&["get", "MIG-1"]);
    assert_has(&run.stderr, "unpacks past the limit of 256 MiB");
    assert_has(&run.stdout, "==> context/archives/2026/A.tar.gz::MIG-1.md");
}

#[test]
fn any_mark_of_privacy_holds() {
    let project = Sandbox::with(&[("README.md", "otter"), ("context/private/a.md", "otter")]);
    assert_eq!(project.search("otter"), ["README.md"]);
    for (path, text) in [
        ("context/open.md", "otter"),
        ("context/s/SKILL.md", "---\nname: s\n---\n"),
        ("context/s/references/r.md", "otter"),
        (
            "context/list.md",
            "---\nsensitivity: pii, internal\n---\notter",
        ),
        (
            "context/both.md",
            "---\nprivacy: public\nspec:\n  privacy: user-private\n---\notter",
        ),
        (
            "context/twice.md",
            "---\nprivate: false\nprivate: true\n---\notter",
        ),
        (
            "context/licence.md",
            "<!--\nA licence.\n\n-->\n\n--- # fields\nprivate: true\n---\notter",
        ),
        (
            "context/comment.mdx",
            "{/* generated */}\n---\nprivate: true\n---\notter",
        ),
        (
            "context/comment.md",
            "<!-- lint-disable -->\n---\nprivate: true\n---\notter",
        ),
    ] {
        project.write(path, text);
    }
    project.write("context/latin.md", b"---\nprivate: true\n---\ncaf\xe9");
    assert_eq!(project.search("otter").len(), 3);
    project.write("context/s/SKILL.md", "---\nname: s\nprivate: true\n---\n");
    assert_eq!(
        column(&project.json(&["list"])["items"], "path"),
        ["README.md", "context/open.md"]
    );
}

#[test]
fn a_list_may_close_as_it_does_in_json() {
    let project = Sandbox::with(&[(
        "context/a.md",
        "---\ntags: [\n  'ops',\n]\nx:\n  args: [\n  1,\n  ]\n---\n",
    )]);
    assert_eq!(project.json(&["index"])["problems"], json!([]));
    assert_eq!(project.json(&["list", "--tag", "ops"])["total"], 1);
}

#[test]
fn a_long_key_with_many_values_stays_cheap() {
    let values: String = (0..5000).map(|number| format!("  - v{number}\n")).collect();
    let project = Sandbox::with(&[(
        "context/a.md",
        &format!("---\n? {}\n:\n{values}---\n", "k".repeat(100_000)),
    )]);
    assert_eq!(project.search("v4999"), ["context/a.md"]);
    assert_eq!(
        project.json(&["list", "--where", &format!("{}=v7", "k".repeat(100_000))])["total"],
        1
    );
}

#[test]
fn a_wiki_link_in_a_table_leads_to_its_target() {
    let project = Sandbox::with(&[
        ("context/a.md", "| x |\n|---|\n| [[kiln\\|the oven]] |\n"),
        ("context/kiln.md", "Hot"),
    ]);
    assert_eq!(
        column(
            &project.json(&["list", "--links-to", "kiln"])["items"],
            "path"
        ),
        ["context/a.md"]
    );
}

#[test]
fn a_second_document_in_a_yaml_file_is_reported_and_can_make_it_private() {
    let entity = |id: &str| {
        format!("---\napiVersion: processkit/v2\nkind: Note\nmetadata:\n  id: {id}\n---\n")
    };
    let project = Sandbox::with(&[
        ("context/one.yaml", &entity("NOTE-1")),
        ("context/two.yaml", &(entity("NOTE-2") + "title: More\n")),
        ("context/mine.yaml", &(entity("NOTE-3") + "private: true\n")),
    ]);
    let indexed = project.json(&["index"]);
    assert_eq!(
        (&indexed["documents"], column(&indexed["problems"], "path")),
        (&2.into(), vec!["context/two.yaml".into()])
    );
    assert_has(
        &indexed["problems"].to_string(),
        "a second YAML document starts here",
    );
}
