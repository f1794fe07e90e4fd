//! Finds what the last session left for the next.

use jiff::Timestamp;

use super::StartRequest;
use crate::base::config::FORMAT;
use crate::base::date::{day_of, days_between};
use crate::base::error::Result;
use crate::base::text::counted;
use crate::document::{Document, FileRole};
use crate::find::handover;
use crate::index::View;

pub struct Handover {
    pub path: String,
    /// What it is, and how old.
    pub remark: String,
}

/// The newer of the handover file and the last handover in the log.
pub(super) fn newest_handover(view: View, request: &StartRequest) -> Result<Option<Handover>> {
    let rules = &FORMAT.handover;
    let now = request.now.unwrap_or_else(Timestamp::now);
    let logged = handover::last_logged_handover(view)?.map(|entry| (entry.dated(), entry.path()));
    let written = rules.files.iter().filter_map(|path| Some((handover_date(view, path)?, path.as_str())));

    let newest = logged.into_iter().chain(written).max_by_key(|(date, _)| *date);
    Ok(newest.map(|(date, path)| Handover { path: path.into(), remark: remark(date, now) }))
}

/// When the handover at `path` was written, if there is one that may be shown.
fn handover_date(view: View, path: &str) -> Option<Option<Timestamp>> {
    let modified = view.root().resolve(path).ok()?.metadata().ok()?.modified().ok();
    let real = view.root().real(path).ok()?;
    let (is_private, dated) = match view.unrestricted().entry(&real) {
        Some(entry) => (entry.is_private(), entry.dated()),
        None => {
            let text = view.root().read(path).unwrap_or_default();
            let document = Document::parse(path, text, FileRole::Document, view.tokenizer());
            // A handover may well be ignored by git, but a link must not pass another file off as one.
            let leads_to_private = *real != *path && view.hides_path(path).is_some();
            (document.private || leads_to_private, document.metadata.created.max(document.metadata.updated))
        }
    };
    (view.shows_private() || !is_private).then(|| dated.or_else(|| modified?.try_into().ok()))
}

fn remark(date: Option<Timestamp>, now: Timestamp) -> String {
    let Some(date) = date else { return "the newest handover".into() };
    match days_between(date, now) {
        0 => format!("the newest handover, of {}", day_of(date)),
        days => format!("the newest handover, of {}, {} old", day_of(date), counted(days, "day")),
    }
}
