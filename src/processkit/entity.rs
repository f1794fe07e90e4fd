//! One entity in full, by its ID or its path.

use serde::Serialize;
use serde_json::Value as Json;

use super::row::SKILL_PREFIX;
use super::{Index, Row, is_entity};
use crate::base::date::is_timestamp;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::{paths, text};
use crate::document::generated::without_listing;
use crate::document::{FileRole, Frontmatter, Node, Value};
use crate::find::names::{self, Naming, is_run_of};
use crate::index::Entry;

const LISTED_CANDIDATES: usize = 25;
const QUOTED_CHARS: usize = 200;

/// An entity or a skill, with all that its file says.
#[derive(Clone, Debug, Serialize)]
pub struct Entity {
    /// What lists show of it.
    #[serde(flatten)]
    pub row: Row,
    /// `metadata.labels`, as JSON.
    pub labels_json: Option<String>,
    /// Its `spec`; without an envelope, all of its frontmatter.
    pub spec: Json,
    /// The Markdown after the frontmatter.
    pub body: String,
}

impl<'a> Index<'a> {
    /// The entity with this ID, or with these parts in its ID; else the skill of this ID or name.
    pub fn entity(self, id: &str) -> Result<Entity> {
        let id = id.trim();
        let mut found = self.identified_by(id)?;
        if found.is_empty() {
            let fits = |entry: &Entry| entry.id().is_some_and(|whole| is_run_of(id, whole));
            found.extend(
                self.view
                    .entries()
                    .filter(|entry| self.serves(*entry) && is_entity(*entry))
                    .filter(fits),
            );
        }
        if found.is_empty() || id.starts_with(SKILL_PREFIX) {
            found.extend(self.skills_named(id)?);
        }
        self.open(choose(id, found)?.ok_or_else(|| missing("entity not found", id))?)
    }

    /// The entity in the file `path`; else the one whose ID is the file's name, wherever it has moved.
    pub fn entity_at(self, path: &str) -> Result<Entity> {
        let real = self.view.root().real(path.trim())?;
        let entry = match self.view.entry(&real) {
            Some(entry) => Some(entry).filter(|entry| self.serves(*entry)),
            None => choose(path, self.identified_by(paths::stem(&real))?)?,
        };
        self.open(entry.ok_or_else(|| missing("no entity found for path", path))?)
    }

    /// The entities whose ID is `typed`, or has it as its distinctive part. A slug that merely
    /// mentions a word pair does not count.
    fn identified_by(self, typed: &str) -> Result<Vec<Entry<'a>>> {
        let named = names::named(self.view, typed).into_iter();
        let by_id = named.filter(|(naming, ..)| matches!(naming, Naming::Id | Naming::ShortId));
        Ok(by_id
            .map(|(.., entry)| entry)
            .filter(|entry| self.serves(*entry) && is_entity(*entry))
            .collect())
    }

    fn skills_named(self, typed: &str) -> Result<Vec<Entry<'a>>> {
        let mut named = names::named(self.view, typed);
        if let Some(name) = typed
            .strip_prefix(SKILL_PREFIX)
            .filter(|_| named.is_empty())
        {
            named = names::named(self.view, name);
        }
        let by_name = named
            .into_iter()
            .filter(|(naming, ..)| *naming <= Naming::SkillName);
        Ok(by_name
            .map(|(.., entry)| entry)
            .filter(|entry| entry.role() == FileRole::Skill && self.serves(*entry))
            .collect())
    }

    fn open(self, entry: Entry) -> Result<Entity> {
        let (fields, body) = self.read(entry)?;
        let labels = fields
            .field("labels")
            .filter(|labels| !labels.entries().is_empty());
        // processkit reads an archived entity from its manifest, where times are in ISO form.
        let gap = if entry.packed_at().is_some() {
            "T"
        } else {
            " "
        };
        Ok(Entity {
            row: Row::of(entry),
            labels_json: labels.map(|labels| typed(labels, gap).to_string()),
            spec: typed(fields.get("spec").unwrap_or(&fields), gap),
            body,
        })
    }

    /// A document's frontmatter and body.
    pub(super) fn read(self, entry: Entry) -> Result<(Node, String)> {
        let text = self.view.outline(entry)?.text;
        let Frontmatter {
            fields, body_start, ..
        } = Frontmatter::of_markdown(&text);
        let body = without_listing(&text, false, body_start..text.len());
        Ok((fields, body.trim_start_matches('\n').into()))
    }
}

/// The whole ID beats its start, which beats any other part. Of files that share an ID, a live one
/// beats an archived one, and then the last by path wins, as in processkit.
fn choose<'a>(typed: &str, mut found: Vec<Entry<'a>>) -> Result<Option<Entry<'a>>> {
    let id = |entry: &Entry<'a>| entry.id().unwrap_or(entry.path());
    let closeness = |entry: &Entry<'a>| {
        let start = id(entry).get(..typed.len()).unwrap_or_default();
        (
            id(entry) == typed,
            id(entry).eq_ignore_ascii_case(typed),
            start.eq_ignore_ascii_case(typed),
        )
    };
    let best = found.iter().map(closeness).max();
    found.retain(|entry| Some(closeness(entry)) == best);
    found.sort_by_key(|entry| {
        (
            id(entry),
            entry.is_archived(),
            std::cmp::Reverse(entry.path()),
        )
    });
    found.dedup_by_key(|entry| id(entry));
    if found.len() <= 1 {
        return Ok(found.pop());
    }
    let mut ids: Vec<String> = found
        .iter()
        .take(LISTED_CANDIDATES)
        .map(|entry| format!("'{}'", id(entry)))
        .collect();
    if found.len() > LISTED_CANDIDATES {
        ids.push(format!("and {} more", found.len() - LISTED_CANDIDATES));
    }
    Err(Error::new(
        ErrorKind::Ambiguous,
        format!("ambiguous ID '{typed}'; candidates: [{}]", ids.join(", ")),
    ))
}

/// A value as processkit gives it. Its YAML 1.1 takes an unquoted `yes` for true, and an unquoted
/// timestamp for a time, which Python prints with `gap` after the day.
fn typed(node: &Node, gap: &str) -> Json {
    match &node.value {
        Value::List(items) => items.iter().map(|item| typed(item, gap)).collect(),
        Value::Map(entries) => entries
            .iter()
            .map(|(key, node)| (key.clone(), typed(node, gap)))
            .collect(),
        Value::Plain(text) => match text.as_str() {
            "yes" | "Yes" | "YES" | "on" | "On" | "ON" => true.into(),
            "no" | "No" | "NO" | "off" | "Off" | "OFF" => false.into(),
            _ if is_timestamp(text) => [&text[..10], gap, &text[11..].replace('Z', "+00:00")]
                .concat()
                .into(),
            _ => node.to_json(),
        },
        _ => node.to_json(),
    }
}

fn missing(what: &str, typed: &str) -> Error {
    Error::not_found(format!("{what}: '{}'", text::one_line(typed, QUOTED_CHARS)))
}
