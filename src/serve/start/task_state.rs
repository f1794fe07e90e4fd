//! Points a session to the task state that an earlier one left. It is neither written nor vouched for.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::Serialize;

use super::ABANDONED_DAYS;
use crate::base::config::FORMAT;
use crate::base::error::Result;
use crate::base::paths;
use crate::base::text::one_line;
use crate::document::handoff::Form;
use crate::document::handoff::task::{PROGRESS_HEADING, Task};
use crate::document::{FileRole, Status};
use crate::find::filter::Filter;
use crate::find::rank;
use crate::find::syntax::Query;
use crate::index::{Entry, View};

/// Where agents keep their state, besides the context tree and the folder that they started in.
const FOLDERS: [&str; 3] = ["", ".ai-session", ".agents"];
/// How many documents that speak of an agent workflow are read for a progress list.
const CANDIDATES: usize = 30;
const TEXT_CHARS: usize = 200;
const SECONDS_A_DAY: u64 = 86_400;

/// A file in which an agent recorded where its task stood. These are its claims, unverified.
#[derive(Clone, Debug, Serialize)]
pub struct TaskState {
    /// The file.
    pub path: String,
    /// What the task is.
    pub goal: Option<String>,
    /// What was to be done next.
    pub next: Option<String>,
    /// How long ago it was written.
    pub age_seconds: Option<u64>,
    /// The files that it names which have been edited since.
    pub changed: Vec<String>,
    /// Those that no longer exist.
    pub gone: Vec<String>,
}

/// The task state for a session that starts in `folder`, newest first.
pub(super) fn task_states(view: View, folder: &str, now: Timestamp) -> Result<Vec<TaskState>> {
    let read = |path: String| {
        let text = view
            .root()
            .read(&path)
            .ok()
            .or_else(|| Form::of_name(&path).map(|_| String::new()))?;
        if view.root().resolve(&path).is_err() || view.hides_note(&path, &text) {
            return None;
        }
        let Task {
            goal,
            next,
            written,
            edited,
            gone,
        } = Task::read(view.root(), &path, text)?;
        let [goal, next] = [goal, next].map(|text| text.map(|text| one_line(&text, TEXT_CHARS)));
        let age_seconds =
            written.map(|time| now.duration_since(time).as_secs().max(0).unsigned_abs());
        Some(TaskState {
            path,
            goal,
            next,
            age_seconds,
            changed: edited,
            gone,
        })
    };
    let mut states: Vec<TaskState> = state_files(view, folder)?
        .into_iter()
        .filter_map(read)
        .collect();
    states.sort_by_key(|state| state.age_seconds);
    Ok(states)
}

/// The state files in the usual places, and the Markdown files that may hold a progress list.
fn state_files(view: View, folder: &str) -> Result<BTreeSet<String>> {
    let mut places: BTreeSet<String> = ["", folder]
        .iter()
        .flat_map(|top| FOLDERS.map(|name| paths::follow(top, name)))
        .flatten()
        .collect();
    places.insert(FORMAT.layout.tree.clone());
    let mut files = BTreeSet::new();
    for place in places {
        let listing = view
            .root()
            .resolve(&place)
            .ok()
            .and_then(|real| real.read_dir().ok());
        let names = listing
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok());
        files.extend(names.map(|name| paths::join(&place, &name)).filter(|path| {
            matches!(Form::of_name(path), Some(Form::State | Form::Resume))
                || (paths::is_markdown(path) && !view.is_indexed(path))
        }));
    }
    let (query, filter) = (
        Query {
            semantic: Some(false),
            ..Query::phrase(PROGRESS_HEADING)?
        },
        Filter::default(),
    );
    let is_live = |entry: &Entry| {
        entry.role() == FileRole::Document
            && entry.status() < Status::Finished
            && !entry.is_put_away()
            && !entry.is_event()
    };
    let indexed = rank::rank(view, &query, &filter, CANDIDATES)?
        .hits
        .into_iter()
        .map(|hit| hit.entry);
    files.extend(indexed.filter(is_live).map(|entry| entry.path().into()));
    Ok(files)
}

impl TaskState {
    pub(super) fn is_abandoned(&self) -> bool {
        self.age_seconds
            .is_some_and(|seconds| seconds / SECONDS_A_DAY > ABANDONED_DAYS as u64)
    }
}
