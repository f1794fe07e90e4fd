//! `list`: documents by their metadata.

use std::cmp::Ordering;
use std::fmt;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::tokens::Tokenizer;
use crate::base::{paths, text};
use crate::find::filter::{self, Filter};
use crate::index::{Entry, View};

const TITLE_CHARS: usize = 120;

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
    #[serde(skip)]
    tokenizer: Tokenizer,
}

/// The answer to [`run`].
#[derive(Clone, Debug, Serialize)]
pub struct ListReport {
    /// How many documents match.
    pub total: usize,
    /// The newest of them, up to the limit.
    pub items: Vec<Item>,
    /// What was left out, or why nothing matched.
    pub notes: Vec<String>,
}

/// The documents that `filter` admits, newest first. A `limit` of 0 gives all.
pub fn run(view: View, filter: &Filter, limit: usize) -> Result<ListReport> {
    let (mut entries, shelved) = filter::select(view, filter)?;
    let total = entries.len();
    keep_first(&mut entries, limit, newest_first);
    let mut notes = if total == 0 { filter::unmet_conditions(view, filter)? } else { Vec::new() };
    notes.extend(archive_note(shelved));
    Ok(ListReport { total, items: entries.into_iter().map(|entry| item(view, entry)).collect(), notes })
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
        tokenizer: view.tokenizer(),
    }
}

/// By creation date, then by path.
pub(crate) fn newest_first(a: &Entry, b: &Entry) -> Ordering {
    b.row().created.cmp(&a.row().created).then_with(|| a.file_order(*b))
}

/// Sorts `items` and keeps the first `limit`, or all for 0, without sorting the rest.
pub(crate) fn keep_first<T>(items: &mut Vec<T>, limit: usize, order: impl Fn(&T, &T) -> Ordering) {
    if (1..items.len()).contains(&limit) {
        items.select_nth_unstable_by(limit, &order);
        items.truncate(limit);
    }
    items.sort_unstable_by(order);
}

pub(super) fn archive_note(shelved: usize) -> Option<String> {
    (shelved > 0)
        .then(|| format!("{} in the archive (--archived).", text::counted(shelved, "other document")))
}

impl Item {
    /// What follows the path on its line: the title, unless the path says as much, and the facts.
    pub(crate) fn description(&self) -> String {
        let cost = self.tokenizer.label(self.tokens);
        let facts = [self.state.as_deref(), self.archived.then_some("archived"), Some(&cost)];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let is_in_path =
            [paths::stem(&self.path), paths::name(&self.path), paths::name(paths::parent(&self.path))]
                .contains(&self.title.as_str());
        if is_in_path {
            format!("({facts})")
        } else {
            format!("{} ({facts})", text::one_line(&self.title, TITLE_CHARS))
        }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}  {}", self.path, self.description())
    }
}

impl fmt::Display for ListReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.iter().try_for_each(|item| writeln!(f, "{item}"))?;
        write_footer(f, self.total, self.items.len(), &self.notes)
    }
}

pub(super) fn write_footer(
    f: &mut fmt::Formatter<'_>,
    total: usize,
    shown: usize,
    notes: &[String],
) -> fmt::Result {
    if total == 0 {
        writeln!(f, "No documents match.")?;
    } else if total > shown {
        writeln!(f, "{} more; raise --limit to see them.", text::thousands(total - shown))?;
    }
    notes.iter().try_for_each(|note| writeln!(f, "{note}"))
}
