//! Imports can be sought in any text, and each is on a line that it has.
#![no_main]

use ctxdex::hosts::{ImportSyntax, find_imports};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for syntax in [ImportSyntax::Markdown, ImportSyntax::Plain] {
        for import in find_imports(text, syntax) {
            assert!(!import.target.is_empty() && (1..=text.split('\n').count()).contains(&import.line));
        }
    }
});
