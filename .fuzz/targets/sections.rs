//! Sections cover any text exactly once, and its cost is that of counting it whole.
#![no_main]

use ctxdex::base::tokens::{Tokenizer};
use ctxdex::document::{Document, FileRole};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let text = text.replace(['\r', '\0'], "\n");
    for path in ["a.md", "INDEX.md", "a.yaml", "a.mdx", "a.rst", "a.adoc"] {
        let role = if path == "INDEX.md" { FileRole::Page } else { FileRole::Document };
        let document = Document::parse(path, text.clone(), role, Tokenizer::O200k);
        let sections = document.outline.sections();
        assert_eq!(sections.iter().map(|section| &text[section.own.clone()]).collect::<String>(), text);
        assert_eq!(document.tokens, Tokenizer::O200k.count(&text));
        assert!(!document.title.contains(char::is_control));
    }
});
