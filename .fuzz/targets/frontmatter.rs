//! Any frontmatter can be read, and every line that it reports is in the file.
#![no_main]

use ctxdex::document::{Frontmatter};

libfuzzer_sys::fuzz_target!(|block: &str| {
    for text in [format!("---\n{block}\n---\nBody"), format!("+++\n{block}\n+++\n"), block.into()] {
        let Frontmatter { fields, body_start, fault } = Frontmatter::of_markdown(&text);
        let lines = 1..=text.split(['\n', '\r']).count() + 1;
        assert!(text.is_char_boundary(body_start));
        assert!(fault.is_none_or(|fault| lines.contains(&fault.line)));
        fields.each_scalar(&mut |_, value, _| drop(ctxdex::base::date::parse_date(value)));
        fields.to_json();
    }
});
