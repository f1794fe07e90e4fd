//! The line that a host writes about a skill, a rule or a sub-agent, in place of its text.

use super::loaded::{ListLine, Loaded};
use super::profile::Listing;
use super::settings;
use super::wording::fill;
use crate::base::tokens::Tokenizer;
use crate::document::{Document, FileRole, Frontmatter, Node, Value};
use crate::index::store::keys::file_name;

const DESCRIPTION: &str = "{description}";

/// A file's frontmatter, or the strings at the top of a TOML file.
pub(super) fn fields_of(file: &Loaded) -> Node {
    if !settings::is_toml(&file.path) {
        return Frontmatter::of_markdown(&file.text).fields;
    }
    let table = settings::parse(&file.path, &file.text).unwrap_or_else(|problem| {
        log::debug!("the host does not list {problem}");
        serde_json::Value::Null
    });
    let field = |(key, value): (&String, &serde_json::Value)| {
        Some((
            key.clone(),
            Node {
                line: 1,
                value: Value::Quoted(value.as_str()?.into()),
            },
        ))
    };
    let entries = table.as_object().into_iter().flatten().filter_map(field);
    Node {
        line: 1,
        value: Value::Map(entries.collect()),
    }
}

/// The name under which a host lists a file.
fn name_of<'a>(file: &'a Loaded, fields: &'a Node) -> &'a str {
    fields
        .get("name")
        .and_then(Node::text)
        .unwrap_or_else(|| name_on_disk(file))
}

/// What a host compares, to list only one of two files of the same name.
pub(super) fn identity(file: &Loaded, fields: &Node, listing: &Listing) -> String {
    if listing.known_by_file {
        name_on_disk(file)
    } else {
        name_of(file, fields)
    }
    .to_owned()
}

fn name_on_disk(file: &Loaded) -> &str {
    file_name(&file.path, FileRole::of(&file.path)).trim_end_matches(".agent")
}

/// Turns a file into its line. `below` is its path from the folder that the host searches.
pub(super) fn describe(file: &mut Loaded, fields: &Node, below: &str, listing: &Listing) {
    let name = name_of(file, fields);
    let value_of = |key: &str| match key {
        "name" => Some(name.into()),
        "path" => Some(file.path.clone()),
        "below" => Some(below.into()),
        _ => Some(values_of(fields, key).collect::<Vec<_>>().join(", ")),
    };
    let (before, after) = listing
        .line
        .split_once(DESCRIPTION)
        .unwrap_or((&listing.line, ""));
    let [before, after, bare] =
        [before, after, &listing.bare].map(|template| fill(template, value_of));

    let given: Vec<&str> = listing
        .fields
        .iter()
        .flat_map(|key| values_of(fields, key))
        .collect();
    let mut description = given.join(" - ");
    if description.is_empty() && listing.or_opening {
        let text = std::mem::take(&mut file.text);
        let document = Document::parse(&file.path, text, FileRole::Document, Tokenizer::default());
        description = document.summary.unwrap_or_default();
    }
    file.line = Some(ListLine {
        before,
        after,
        bare,
    });
    (file.end, file.text, file.is_crlf) = (description.len(), description, false);
}

fn values_of<'a>(fields: &'a Node, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    fields
        .get(key)
        .into_iter()
        .flat_map(Node::items)
        .filter_map(Node::text)
}
