//! Any text is a valid query, and a task's context stays within its cap.
#![no_main]

use std::sync::LazyLock;

use ctxdex::{Project, Snapshot};
use ctxdex::base::tokens::{Tokenizer};
use ctxdex::find::search::{SearchRequest};
use ctxdex::serve::load::{LoadRequest};

static SNAPSHOT: LazyLock<Snapshot> = LazyLock::new(|| {
    Project::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/tidewatch")).unwrap().snapshot().unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    SNAPSHOT.search(&SearchRequest::new(text)).unwrap();
    let _ = SNAPSHOT.resolve(text, false);
    let _ = SNAPSHOT.processkit(false).search(text, Some(10));
    if !text.trim().is_empty() {
        let tokens = text.len() * 7 % 600;
        let loaded = SNAPSHOT.load(&LoadRequest { tokens, ..LoadRequest::new(text) }).unwrap();
        assert!(Tokenizer::O200k.count(&loaded.to_string()) <= tokens);
    }
});
