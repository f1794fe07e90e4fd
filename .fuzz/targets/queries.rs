//! Any text is a valid query, and a task's context stays within its cap.
#![no_main]

use std::sync::LazyLock;

use ctxdex::{Project, Snapshot};
use ctxdex::base::tokens::{Tokenizer};
use ctxdex::find::search::{SearchRequest};
use ctxdex::serve::load::{self, LoadRequest};

static SNAPSHOT: LazyLock<Snapshot> = LazyLock::new(|| {
    Project::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/tidewatch")).unwrap().snapshot().unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    SNAPSHOT.search(&SearchRequest::new(text)).unwrap();
    let _ = ctxdex::find::names::resolve(SNAPSHOT.view(), text);
    let _ = ctxdex::processkit::Index::of(SNAPSHOT.view()).search(text, Some(10));
    if !text.trim().is_empty() {
        let tokens = text.len() * 7 % 600;
        let request = LoadRequest { tokens: Some(tokens), ..LoadRequest::new(text) };
        let loaded = load::run(SNAPSHOT.view(), &request).unwrap();
        assert!(Tokenizer::O200k.count(&loaded.to_string()) <= tokens);
    }
});
