use proptest::prelude::*;

use super::{Syntax, read};

/// Each link's decoded path, after a `?` if it is not certain. Mere mentions are left out.
fn links(path: &str, text: &str) -> Vec<String> {
    let links = read(path, text)
        .into_iter()
        .filter(|link| link.syntax != Syntax::Mention);
    let describe = |link: super::WrittenLink| {
        format!(
            "{}{}",
            if link.is_certain { "" } else { "?" },
            link.decoded(text)
        )
    };
    links.map(describe).collect()
}

#[track_caller]
fn expect(path: &str, text: &str, expected: &[&str]) {
    assert_eq!(links(path, text), expected);
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(
        links(path, &windows),
        expected,
        "with CRLF and a byte-order mark"
    );
}

#[test]
fn the_path_is_told_from_what_follows_it() {
    let text = "[a](a.md?plain=1#top) [b](../b.rs:12) [c](c.rs:40:5) [d](<d e.md> 't') [e](e\\(1\\)%20&amp;&#46;md)\n\
                [f](mdc:docs/f.md) [g](https://g.org/g.md) [h](tel:112) [i](//i.org) <j@k.org>";
    expect(
        "x.md",
        text,
        &[
            "a.md",
            "../b.rs",
            "c.rs",
            "d e.md",
            "e(1) &.md",
            "docs/f.md",
        ],
    );
    let found = read("docs/x.md", text);
    assert_eq!(&text[found[0].anchor.clone().unwrap()], "top");
    assert_eq!(found[5].target("docs/x.md", text).unwrap(), "docs/f.md");
}

#[test]
fn a_definition_is_a_link_if_it_is_used() {
    expect(
        "x.md",
        "[a][Used] [^1]\n\n[used]: a.md\n[idle]: b.md\n\n[^1]: Unpublished.",
        &["a.md", "?b.md"],
    );
}

#[test]
fn html_attributes_may_be_spelled_in_any_valid_way() {
    let text = "<A HREF = 'a.md'>a</A> <a href=b.md>b</a> <a title=\"href='no'\"\n  href=\" c&amp;d.md \">c</a>\n\n\
                <picture><source srcset=\"d.png 1x, e.png 2x\"><img src=\"{{ base }}/f.png\"></picture>\n\n\
                <!-- <a href=\"no\"> -->\n\n`<a href=\"no\">`";
    let certain: Vec<String> = links("x.md", text)
        .into_iter()
        .filter(|link| !link.starts_with('?'))
        .collect();
    assert_eq!(certain, ["a.md", "b.md", "c&d.md", "d.png", "e.png"]);
}

#[test]
fn admonitions_hold_links_and_code() {
    let text = "!!! note \"See [t](t.md)\"\n\n    [a](a.md) [b][b]\n\n    ```\n    [no](no.md)\n\n    ```\n\n        [no](no.md)\n\n\
                \x20   ??? tip\n\n        [c](c.md)\n\n- item\n\n  === \"Tab\"\n      [d](d.md)\n\n      [e](e.md)\n\n\
                > !!! note\n>\n>     [f](f.md)\n\nText\n\n    [no](no.md)\n\n[b]: b.md";
    expect(
        "x.md",
        text,
        &["t.md", "a.md", "c.md", "d.md", "e.md", "f.md", "b.md"],
    );
}

#[test]
fn formulas_and_comments_only_look_like_links() {
    expect(
        "x.md",
        "$r[i](t)$ and\n\n$$\n[[1,2]]\n\nf[0](x)\n$$\n\n[a](a.md)",
        &["?t", "?1,2", "?x", "a.md"],
    );
    expect(
        "x.md",
        "From $5 ([a](a.md)) to US$10. [b]($b.md) [c]($c.md)",
        &["a.md", "$b.md", "$c.md"],
    );
    expect(
        "x.md",
        "<!-- like this:\n[a](a.md)\n-->\n\n[b](b.md)",
        &["?a.md", "b.md"],
    );
}

#[test]
fn components_hold_links_and_javascript() {
    let text = "import A from './a.mdx';\n\n<Tabs items={[[1]]} icon={f[0](x)}>\n  <Tab href=\"b.md\">\n    [c](c.md)\n\n\
                \x20   [d](d.md)\n  </Tab>\n</Tabs>\n\n{/* [e](e.md) */}\n\n<img src={require('./f.png')} />";
    let found = links("x.mdx", text);
    let certain: Vec<&String> = found.iter().filter(|link| !link.starts_with('?')).collect();
    assert_eq!(certain, ["b.md", "c.md", "d.md"]);
    assert!(
        found.contains(&"?./a.mdx".into()) && found.contains(&"?./f.png".into()),
        "{found:?}"
    );
    expect(
        "x.md",
        "<Note>\n[a](a.md)\n</Note>\n\n<div markdown>\n[b](b.md)\n</div>",
        &["a.md", "b.md"],
    );
}

#[test]
fn frontmatter_holds_links_and_paths() {
    let text = "---\ntitle: a.md\nparent: \"[[Old Plan|it]]\"\nup: [[top]]\nsee: Read [b](b.md), f[0](x)\n\
                related: [../c.md, 'd e.md'] # why\nfiles:\n  - src/f.rs\n---\n";
    expect(
        "x.md",
        text,
        &[
            "Old Plan",
            "?top",
            "b.md",
            "?x",
            "?../c.md",
            "?d e.md",
            "?src/f.rs",
        ],
    );
}

#[test]
fn paths_in_prose_and_inline_code_are_mentions() {
    let text = "See docs/a_b_.md, **docs/c.md** and `my notes.md`. Run `cat docs/d.md:3`.\n@e.md\n\n```\ndocs/no.md\n```";
    let found: Vec<_> = read("x.md", text)
        .into_iter()
        .map(|link| &text[link.path])
        .collect();
    assert_eq!(
        found,
        [
            "docs/a_b_.md",
            "docs/c.md",
            "my notes.md",
            "docs/d.md",
            "e.md"
        ]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn ranges_are_in_order_and_within_any_text(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "[", "]", "(", ")", "](", "[[", "]]", "]: ", "<", ">", "<a href=", "<Tab>", "<pre>", "<!--", "-->", "{", "}",
            "\"", "'", "`", "$", "$$", "\\", "\n", "\n\n", "\r\n", "    ", "\t", "> ", "- ", "!!! note\n", "---\n",
            "k: ", "a.md", "é/", "#", "@", "|", ",", "import ", " ",
        ]), 0..40),
        path in prop::sample::select(vec!["x.md", "x.mdx", "x.yaml"]),
    ) {
        let text = pieces.concat();
        let mut end = 0;
        for link in read(path, &text) {
            prop_assert!(link.path.start >= end && text.get(link.path.clone()).is_some());
            end = link.path.end;
        }
    }
}
