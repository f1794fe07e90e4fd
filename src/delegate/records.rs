//! The documents that record a decision: where they go, and how they start.

use serde::Deserialize;
use serde_json::Value;

use super::format::{RunFile, short_hash};
use crate::base::error::Result;
use crate::base::{paths, text};
use crate::index::View;

/// Where records go in a project that has no tree of context.
const FALLBACK_FOLDER: &str = "docs";
const MAX_SLUG_CHARS: usize = 40;

#[derive(Deserialize)]
struct Settings {
    records: String,
}

/// The folder called `name`, among the documents that are searched.
pub fn folder(view: View, name: &str) -> Result<RunFile> {
    let settings: Settings = view.config().section("context.packet")?;
    let parent = match settings.records.trim() {
        "" => view.roots().first().map_or(FALLBACK_FOLDER, String::as_str),
        folder => folder,
    };
    RunFile::inside(view.root(), &paths::join(parent, name))
}

/// A file name for `name`, on any file system. If it says less than `name`, it ends in a hash.
pub fn slug(name: &str) -> String {
    let key = text::key(name);
    if readable(name) == key {
        key
    } else {
        unique_slug(name, &key)
    }
}

/// A file name that reads like `name`, and differs whenever `identity` does.
pub fn unique_slug(name: &str, identity: &str) -> String {
    let slug = format!(
        "{}-{}",
        readable(name).trim_end_matches('-'),
        short_hash(identity)
    );
    slug.trim_start_matches('-').into()
}

fn readable(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let mut readable = words.collect::<Vec<_>>().join("-").to_lowercase();
    readable.truncate(MAX_SLUG_CHARS);
    readable
}

/// A record's frontmatter and heading.
pub fn opening(kind: &str, title: &str, fields: &[(&str, &str)]) -> String {
    let mut opening = format!("---\nkind: {kind}\nstatus: decided\n");
    for (name, value) in [("title", title)].iter().chain(fields) {
        // A JSON string is also one in YAML, whatever it holds.
        opening += &format!("{name}: {}\n", Value::from(*value));
    }
    opening + &format!("---\n\n# {}\n", text::markdown_text(title))
}

pub fn today() -> String {
    jiff::Timestamp::now().strftime("%F").to_string()
}

#[cfg(test)]
mod tests {
    use super::slug;

    #[test]
    fn names_that_differ_get_files_that_differ() {
        assert_eq!(slug("Architect and Security"), "architect-and-security");
        assert_ne!(slug("gpt/5"), slug("gpt.5"));
        assert_ne!(slug("架构"), slug("安全"));
        assert!(!slug("../up").contains(['.', '/']));
    }
}
