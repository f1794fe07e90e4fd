//! Writing a block into any page keeps all else, and writing it again changes nothing.
#![no_main]

use ctxdex::serve::pages::{INDEX, PageFile};

const BLOCK: &str = "<!-- ctxdex:begin -->\nNew\n<!-- ctxdex:end -->\n";

libfuzzer_sys::fuzz_target!(|page: &str| {
    // Short stand-ins let the fuzzer reach the markers.
    let page = page.replace('{', "<!-- ctxdex:begin -->").replace('}', "<!-- ctxdex:end -->");
    let write = |page: &str, block: Option<&str>| {
        PageFile::read("INDEX.md", page.as_bytes(), INDEX).map(|file| match block {
            Some(block) => file.with_block(block),
            None => file.without_block().unwrap_or_default(),
        })
    };
    let Ok(written) = write(&page, Some(BLOCK)) else { return };
    assert_eq!(write(&written, Some(BLOCK)).unwrap(), written);
    let own_text = |page| write(page, None).unwrap().trim_start_matches('\u{feff}').trim().to_owned();
    assert_eq!(own_text(&written), own_text(&page));
});
