use std::fs;

use super::{Move, Relinker, apply, relink_files};
use crate::base::root::Root;

const FILES: [&str; 6] = [
    "README.md",
    "docs/README.md",
    "docs/a.md",
    "docs/b.md",
    "docs/img/c.png",
    "src/d.rs",
];

fn with_relinker<T>(from: &str, to: &str, run: impl FnOnce(&Root, &Relinker) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let root = Root::at(folder.path()).unwrap();
    for path in FILES {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), "").unwrap();
    }
    let moves = [Move {
        from: from.into(),
        to: to.into(),
    }];
    run(
        &root,
        &Relinker::new(&root, &moves)
            .with_documents(FILES)
            .with_mentions(),
    )
}

/// The text of the file `path` after one move.
fn relinked((from, to): (&str, &str), path: &str, text: &str) -> String {
    with_relinker(from, to, |_, relinker| {
        let new_path = relinker.destination(path).unwrap_or(path.into());
        apply(text, &relinker.rewrites(path, &new_path, text))
    })
}

#[test]
fn each_reference_keeps_its_style() {
    let before = "---\nrelated: a.md\nparent: \"[[A]]\"\n---\n[1](./a.md:3) [2](a#top) [3](a.html) [4](/docs/a.md) \
                  [5](/a) [6](mdc:docs/a.md) <a HREF=a.md> [[docs/a|7]] `docs/a.md` @a.md [8](b.md)";
    let after = "---\nrelated: x/n.md\nparent: \"[[n]]\"\n---\n[1](./x/n.md:3) [2](x/n#top) [3](x/n.html) [4](/docs/x/n.md) \
                 [5](/x/n) [6](mdc:docs/x/n.md) <a HREF=x/n.md> [[docs/x/n|7]] `docs/x/n.md` @x/n.md [8](b.md)";
    assert_eq!(
        relinked(("docs/a.md", "docs/x/n.md"), "docs/b.md", before),
        after
    );
}

#[test]
fn a_moved_text_keeps_its_aims_and_its_lookalikes() {
    let before = "[1](b.md) [2](gone.md) [3](#top) ![4](img/) $r[i](t)$ `src/d.rs` `../src/d.rs` and/or @acme/ui";
    let after = "[1](docs/b.md) [2](docs/gone.md) [3](#top) ![4](docs/img/) $r[i](t)$ `src/d.rs` `src/d.rs` and/or @acme/ui";
    assert_eq!(relinked(("docs/a.md", "a.md"), "docs/a.md", before), after);
}

#[test]
fn a_folder_takes_its_files_and_patterns_along() {
    let moved = ("docs", "site/manual");
    let before =
        "---\npaths: [\"docs/**\"]\n---\n[1](docs) ![2](docs/img/c.png) `docs/`, the docs, [[a]]";
    let after = "---\npaths: [\"site/manual/**\"]\n---\n[1](site/manual) ![2](site/manual/img/c.png) `site/manual/`, the docs, [[a]]";
    assert_eq!(relinked(moved, "README.md", before), after);
    let inside = "[1](./b.md) [2](/b) [3](../README.md)";
    assert_eq!(
        relinked(moved, "docs/a.md", inside),
        "[1](./b.md) [2](/b) [3](../../README.md)"
    );
}

#[test]
fn a_common_name_in_a_sentence_means_no_one_file() {
    let text = "Give each package a `README.md`.";
    assert_eq!(relinked(("README.md", "INTRO.md"), "docs/a.md", text), text);
}

#[test]
fn other_encodings_keep_every_other_byte_or_are_reported() {
    with_relinker("docs/a.md", "docs/n o.md", |root, relinker| {
        let relink = |bytes: &[u8]| {
            fs::write(root.path().join("docs/b.md"), bytes).unwrap();
            relink_files(relinker, &["docs/b.md"], &|_| {})
                .unwrap()
                .remove(0)
        };
        assert_eq!(
            relink(b"Caf\xe9 \x81 \xc3\xa9 [a](a.md) \xff").after(),
            b"Caf\xe9 \x81 \xc3\xa9 [a](n%20o.md) \xff"
        );
        let unmarked: Vec<u8> = "\n[a](a.md)"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(relink(&unmarked).stuck(false), [(2, "docs/a.md")]);
        assert_eq!(relink(b"@a.md").stuck(false), [(1, "docs/a.md")]);
    });
}

#[test]
fn a_link_between_the_addresses_of_a_site_stays_one() {
    let moved = ("docs/a.md", "docs/x/n.md");
    assert_eq!(
        relinked(moved, "docs/b.md", "[a](../a/#top)"),
        "[a](../x/n/#top)"
    );
    assert_eq!(
        relinked(moved, "docs/a.md", "<img src='../img/c.png'>"),
        "<img src='../../img/c.png'>"
    );
}
