//! `list`: documents by their metadata.

use std::cmp::Ordering;

use serde::Serialize;

use crate::base::error::Result;
use crate::find::filter::{self, Filter};
use crate::find::note::Note;
use crate::index::{Entry, View};

/// A document in a list or a search result.
#[derive(Clone, Debug, Serialize)]
pub struct Item {
    /// Its path.
    pub path: String,
    /// Its ID.
    pub id: Option<String>,
    /// Its kind.
    pub kind: Option<String>,
    /// Its title.
    pub title: String,
    /// Its state.
    pub state: Option<String>,
    /// The cost of reading all of it.
    pub tokens: usize,
    /// Whether it is archived.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub archived: bool,
    /// Whether `tokens` is an estimate.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub estimated: bool,
}

/// The answer to [`run`].
#[derive(Clone, Debug, Serialize)]
pub struct ListReport {
    /// How many documents match.
    pub total: usize,
    /// The newest of them, up to the limit.
    pub items: Vec<Item>,
    /// What was left out, or why nothing matched.
    pub notes: Vec<Note>,
}

/// The documents that `filter` admits, newest first. A `limit` of 0 gives all.
pub fn run(view: View, filter: &Filter, limit: usize) -> Result<ListReport> {
    let (mut entries, archived) = filter::select(view, filter)?;
    let total = entries.len();
    keep_first(&mut entries, limit, newest_first);
    let mut notes = if total == 0 {
        filter::unmet_conditions(view, filter)?
    } else {
        Vec::new()
    };
    if archived > 0 {
        notes.push(Note::InArchive(archived));
    }
    Ok(ListReport {
        total,
        items: entries.into_iter().map(|entry| item(view, entry)).collect(),
        notes,
    })
}

pub(crate) fn item(view: View, entry: Entry) -> Item {
    Item {
        path: entry.path().into(),
        id: entry.id().map(String::from),
        kind: entry.kind().map(String::from),
        title: entry.title().into(),
        state: entry.state().map(String::from),
        tokens: entry.tokens(),
        archived: entry.is_archived(),
        estimated: view.tokenizer().is_estimate(),
    }
}

/// By creation date, then by path.
pub(crate) fn newest_first(a: &Entry, b: &Entry) -> Ordering {
    b.row()
        .created
        .cmp(&a.row().created)
        .then_with(|| a.file_order(*b))
}

/// Sorts `items` and keeps the first `limit`, or all for 0, without sorting the rest.
pub(crate) fn keep_first<T>(items: &mut Vec<T>, limit: usize, order: impl Fn(&T, &T) -> Ordering) {
    if (1..items.len()).contains(&limit) {
        items.select_nth_unstable_by(limit, &order);
        items.truncate(limit);
    }
    items.sort_unstable_by(order);
}
