//! Finds what the last session left for the next.

use jiff::Timestamp;

use super::StartRequest;
use crate::config::FORMAT;
use crate::date::{day_of, days_between};
use crate::text::counted;
use crate::{Document, Result, Role, Snapshot};

pub struct Handover {
    pub path: String,
    /// What it is, and how old.
    pub remark: String,
}

impl Snapshot {
    /// The newer of the handover file and the last handover in the log.
    pub(super) fn newest_handover(&self, request: &StartRequest) -> Result<Option<Handover>> {
        let (rules, private) = (&FORMAT.handover, request.private);
        let now = request.now.unwrap_or_else(Timestamp::now);
        let logged = self.last_logged_handover(private)?.map(|entry| (entry.dated(), entry.path()));
        let written =
            rules.files.iter().filter_map(|path| Some((self.handover_date(path, private)?, path.as_str())));

        let newest = logged.into_iter().chain(written).max_by_key(|(date, _)| *date);
        Ok(newest.map(|(date, path)| Handover { path: path.into(), remark: remark(date, now) }))
    }

    /// When the handover at `path` was written, if there is one that may be shown.
    fn handover_date(&self, path: &str, private: bool) -> Option<Option<Timestamp>> {
        let modified = self.root.resolve(path).ok()?.metadata().ok()?.modified().ok();
        let real = self.root.real(path).ok()?;
        let (is_private, dated) = match self.entry(&real) {
            Some(entry) => (entry.is_private(), entry.dated()),
            None => {
                let text = self.root.read(path).unwrap_or_default();
                let document = Document::parse(path, text, Role::Document, self.tokenizer());
                // A handover may well be ignored by git, but a link must not pass another file off as one.
                let leads_to_private = real != path && self.is_kept_private(path);
                (
                    document.private || leads_to_private,
                    document.metadata.created.max(document.metadata.updated),
                )
            }
        };
        (private || !is_private).then(|| dated.or_else(|| modified?.try_into().ok()))
    }
}

fn remark(date: Option<Timestamp>, now: Timestamp) -> String {
    let Some(date) = date else { return "the newest handover".into() };
    match days_between(date, now) {
        0 => format!("the newest handover, of {}", day_of(date)),
        days => format!("the newest handover, of {}, {} old", day_of(date), counted(days, "day")),
    }
}
