//! An entity in a list.

use jiff::{Timestamp, tz::Offset};
use serde::Serialize;

use super::Limit;
use crate::base::config::FORMAT;
use crate::base::paths;
use crate::index::Entry;
use crate::index::store::keys;

pub(super) const SKILL_PREFIX: &str = "SKILL-";

/// A list, with what processkit's replies leave unsaid.
#[derive(Clone, Debug)]
pub struct Rows<T> {
    /// The first rows, up to the limit.
    pub rows: Vec<T>,
    /// How many there are in all.
    pub total: usize,
    /// What was left out, or why nothing matched.
    pub notes: Vec<String>,
}

/// An entity or a skill.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// Its ID.
    pub id: String,
    /// Its kind.
    pub kind: String,
    /// Its title or name, or else what best stands for one.
    pub title: String,
    /// Its state.
    pub state: Option<String>,
    /// When it was created.
    pub created: Option<String>,
    /// When it was updated.
    pub updated: Option<String>,
    /// Its path. For an archived entity, the path that it had before.
    pub path: String,
    /// `live`, `archive`, or `<tarball>::<member>`.
    pub storage_location: String,
    /// Its `apiVersion`, or nothing.
    pub api_version: String,
    /// Whether searches rank it down, as a v1 entity whose kind has a successor.
    pub v1_penalty_applied: bool,
    /// That successor.
    pub v1_successor_hint: Option<&'static str>,
    /// The cost of reading all of it.
    pub tokens: usize,
}

impl<T> Rows<T> {
    pub(super) fn new(rows: Vec<T>, total: usize, limit: Limit, mut notes: Vec<String>) -> Self {
        if rows.len() < total {
            let remedy = if rows.len() < limit.most {
                format!("limit goes up to {}", limit.most)
            } else {
                "narrow the query for the rest".into()
            };
            notes.push(format!("{} of {total}; {remedy}.", rows.len()));
        }
        Self { rows, total, notes }
    }
}

impl Row {
    pub(super) fn of(entry: Entry) -> Self {
        let (path, kind) = (entry.path(), entry.kind().unwrap_or_default());
        let api_version = entry.api_version().unwrap_or_default();
        let successor = api_version
            .ends_with("/v1")
            .then(|| FORMAT.kind(kind)?.1.v1_successor.as_deref());
        let successor = successor.flatten();
        let place = if paths::is_within(path, &FORMAT.layout.packed_archives) {
            "archive"
        } else {
            "live"
        };
        let skill_id = || [SKILL_PREFIX, keys::file_name(path, entry.role())].concat();
        Self {
            id: entry.id().map_or_else(skill_id, String::from),
            kind: kind.into(),
            title: entry.title().into(),
            state: entry.state().map(String::from),
            created: entry.created().map(written),
            updated: entry.updated().map(written),
            path: path.into(),
            storage_location: entry.packed_at().unwrap_or(place).into(),
            api_version: api_version.into(),
            v1_penalty_applied: successor.is_some(),
            v1_successor_hint: successor,
            tokens: entry.tokens(),
        }
    }
}

/// A time as processkit writes one: `2026-05-09T13:18:10+00:00`.
pub(super) fn written(time: Timestamp) -> String {
    time.display_with_offset(Offset::UTC).to_string()
}
