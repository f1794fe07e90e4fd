//! What a removal would take for ctxdex's own, but was there before: an empty file, folder, object
//! or list, or an entry that the user wrote just as ctxdex would.
//!
//! Most projects have none. The others carry the record in the block in AGENTS.md, so that it
//! reaches every clone.

use std::collections::BTreeMap;

pub const OPENING: &str = "<!-- ctxdex:kept ";
const CLOSING: &str = " -->";

/// The text that stood at a path, or at `path#key.key` within a file.
#[derive(Default)]
pub struct Kept(BTreeMap<String, String>);

impl Kept {
    pub fn read(block: &str) -> Self {
        let record = block
            .lines()
            .find_map(|line| line.trim().strip_prefix(OPENING)?.strip_suffix(CLOSING));
        Self(
            record
                .and_then(|json| serde_json::from_str(json).ok())
                .unwrap_or_default(),
        )
    }

    /// The record as a line of Markdown, or nothing if it is empty.
    pub fn line(&self) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        format!("{OPENING}{}{CLOSING}\n", serde_json::json!(self.0))
    }

    pub fn get(&self, place: &str) -> Option<&str> {
        self.0.get(place).map(String::as_str)
    }

    pub fn insert(&mut self, place: &str, text: &str) {
        self.0.insert(place.into(), text.into());
    }
}

/// The name of the value at `keys` in the file `path`.
pub fn place(path: &str, keys: &[String]) -> String {
    format!("{path}#{}", keys.join("."))
}
