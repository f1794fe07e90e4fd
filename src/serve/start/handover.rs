//! Finds what the last session left for the next.

use std::path::PathBuf;

use jiff::Timestamp;

use super::ABANDONED_DAYS;
use crate::base::config::FORMAT;
use crate::base::date::days_between;
use crate::base::error::Result;
use crate::document::{Document, FileRole};
use crate::find::handover::last_logged_handover;
use crate::index::View;

#[derive(Clone, Debug)]
pub(crate) struct Handover {
    pub path: String,
    pub real: PathBuf,
    pub written: Option<Timestamp>,
    pub age_days: usize,
}

impl Handover {
    pub fn is_abandoned(&self) -> bool {
        self.age_days > ABANDONED_DAYS
    }
}

/// The newer of the handover file and the last handover in the log.
pub(super) fn newest(view: View, now: Timestamp) -> Result<Option<Handover>> {
    let logged = last_logged_handover(view)?.map(|entry| (entry.dated(), entry.path()));
    let files = FORMAT
        .handover
        .files
        .iter()
        .filter(|path| may_be_given(view, path));
    let written = files.map(|path| (date_of(view, path), path.as_str()));
    let newest = logged
        .into_iter()
        .chain(written)
        .max_by_key(|(date, _)| *date);
    Ok(newest.and_then(|(written, path)| {
        Some(Handover {
            path: path.into(),
            real: view.root().resolve(path).ok()?,
            written,
            age_days: written.map_or(0, |written| days_between(written, now)),
        })
    }))
}

/// A handover may well be ignored by git, but a link must not pass another file off as one.
fn may_be_given(view: View, path: &str) -> bool {
    let Some(real) = view
        .root()
        .real(path)
        .ok()
        .filter(|_| view.root().exists(path))
    else {
        return false;
    };
    let is_hidden_link = *real != *path && view.hides_path(path).is_some();
    !is_hidden_link && !view.hides_note(path, &view.root().read(path).unwrap_or_default())
}

/// The date in a file's frontmatter, or else that of its last change.
fn date_of(view: View, path: &str) -> Option<Timestamp> {
    let text = view.root().read(path).unwrap_or_default();
    let metadata = Document::parse(path, text, FileRole::Document, view.tokenizer()).metadata;

    metadata
        .created
        .max(metadata.updated)
        .or_else(|| view.root().modified(path))
}
