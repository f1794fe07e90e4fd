//! Changes whose tasks are all done. A change is a folder, as in OpenSpec and spec-kit.

use std::collections::BTreeMap;

use super::survey::Survey;
use crate::document::conventions::Change;
use crate::document::{FileRole, Status};
use crate::index::Entry;

pub(super) struct FinishedChange<'a> {
    pub change: Change<'a>,
    pub parts: Vec<Entry<'a>>,
    pub reason: String,
}

/// The task list is evidence enough, so a change of unknown age is proposed too.
pub(super) fn finished_changes<'a>(survey: &Survey<'a>) -> Vec<FinishedChange<'a>> {
    let finished = survey
        .subjects
        .iter()
        .filter(|entry| entry.status() == Status::Finished);
    let changes: BTreeMap<&str, Change> = finished
        .filter_map(|entry| Change::of(entry.path()))
        .map(|change| (change.folder, change))
        .collect();
    let min_days = survey.rules.threshold("change_archive_age_days");
    let judge = |change: Change<'a>| {
        let documents = survey.view.unrestricted().entries_within(change.folder);
        let mut parts: Vec<Entry> = documents
            .filter(|entry| entry.role() == FileRole::Document)
            .collect();
        parts.sort_by(|a, b| a.file_order(*b));
        let is_left_alone =
            |part: &Entry| !survey.is_subject(*part) || part.status() < Status::Finished;
        if parts.iter().any(is_left_alone) {
            return None;
        }
        let reason = match parts
            .iter()
            .filter_map(|part| survey.age(*part))
            .min_by_key(|age| age.days)
        {
            Some(age) if age.days < min_days => return None,
            Some(age) => format!("all of its tasks are done; unchanged {age}"),
            None => "all of its tasks are done".into(),
        };
        Some(FinishedChange {
            change,
            parts,
            reason,
        })
    };
    changes.into_values().filter_map(judge).collect()
}
