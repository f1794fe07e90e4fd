//! Token counts, against tiktoken-rs itself.

use ctxdex::base::tokens::Tokenizer;
use ctxdex::document::{Document, FileRole};
use proptest::prelude::*;
use tiktoken_rs::{cl100k_base_singleton, o200k_base_singleton};

use crate::support::{Sandbox, seeded};

fn assert_counts_agree(text: &str) {
    for (ours, theirs) in [
        (Tokenizer::O200k, o200k_base_singleton()),
        (Tokenizer::Cl100k, cl100k_base_singleton()),
    ] {
        let expected = theirs.count_ordinary(text);
        assert_eq!(ours.count(text), expected, "{ours} on {text:?}");
        let document = Document::parse("a.md", text.into(), FileRole::Document, ours);
        assert_eq!(document.tokens, expected, "{ours} on the document {text:?}");
    }
}

fn awkward_text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        "[a-zA-Z]{1,14}",
        "[ \t\n\r\u{a0}\u{2003}]{1,5}",
        "[0-9]{1,7}",
        "[-/.,:;!?#*`=_(){}<>|]{1,6}",
        "'(s|T|re|VE|ll|d|x|ſ)",
        "\n(# |## |- |/|> |---\n|===\n|```\n|key: )",
        "[数据库迁移設定をするéßİǅ\u{301}🦊٣]{1,6}",
        "\\PC{1,4}",
        "(a|ab| |=){40,160}",
        Just("<|endoftext|>".to_owned()),
    ];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn counts_equal_tiktokens(text in awkward_text()) {
        assert_counts_agree(&text);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn counts_of_long_unbroken_runs_equal_tiktokens(
        runs in prop::collection::vec(("[ab]{1,3}|[a-z]{1,40}|[=*-]{1,2}|漢", 1..3000usize), 1..5),
    ) {
        let repeated = |(unit, bytes): &(String, usize)| unit.repeat(bytes * 3 / unit.len() + 1);
        assert_counts_agree(&runs.iter().map(repeated).collect::<String>());
    }
}

#[test]
fn counts_of_real_files_equal_tiktokens() {
    for (_, bytes) in Sandbox::fixture("tidewatch").files() {
        assert_counts_agree(str::from_utf8(&bytes).unwrap());
    }
}

#[test]
fn a_million_spaces_or_letters_are_counted() {
    // tiktoken-rs panics on the spaces, so the figure comes from a run that it can count.
    let per_block = o200k_base_singleton().count_ordinary(&" ".repeat(128_000));
    assert_eq!(
        Tokenizer::O200k.count(&" ".repeat(128_000 * 9)),
        per_block * 9
    );
    let letters = "x".repeat(1_000_000);
    assert_eq!(
        Tokenizer::O200k.count(&letters),
        o200k_base_singleton().count_ordinary(&letters)
    );
}
