//! The documents that say that they are in progress.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::base::date::days_between;
use crate::document::{FileRole, Status};
use crate::find::list::{self, Item, keep_first};
use crate::index::{Entry, View};

/// Work, a handover or a task's state that is older than this is only pointed to.
pub(crate) const ABANDONED_DAYS: usize = 90;
const LISTED_WORK: usize = 10;

pub(crate) struct Work {
    /// What was touched last.
    pub listed: Vec<Item>,
    pub more: Unlisted,
    pub abandoned: Unlisted,
}

/// Documents that are only counted, and the states by which they can be found.
pub(crate) struct Unlisted {
    pub count: usize,
    pub states: BTreeSet<String>,
}

pub(super) fn in_progress(view: View, now: Timestamp) -> Work {
    let is_work = |entry: &Entry| {
        entry.status() == Status::Active
            && entry.role() == FileRole::Document
            && !(entry.is_put_away() || entry.is_event())
    };
    // A document with no date may be of today.
    let is_abandoned = |entry: &Entry| {
        entry
            .dated()
            .is_some_and(|date| days_between(date, now) > ABANDONED_DAYS)
    };
    let (abandoned, mut current): (Vec<_>, Vec<_>) =
        view.entries().filter(is_work).partition(is_abandoned);
    let more = Unlisted {
        count: current.len().saturating_sub(LISTED_WORK),
        states: states_of(&current),
    };
    keep_first(&mut current, LISTED_WORK, |one, other| {
        other
            .dated()
            .cmp(&one.dated())
            .then_with(|| one.file_order(*other))
    });
    Work {
        listed: current
            .into_iter()
            .map(|entry| list::item(view, entry))
            .collect(),
        more,
        abandoned: Unlisted {
            count: abandoned.len(),
            states: states_of(&abandoned),
        },
    }
}

fn states_of(entries: &[Entry]) -> BTreeSet<String> {
    let states: BTreeSet<&str> = entries.iter().filter_map(|entry| entry.state()).collect();
    states.into_iter().map(String::from).collect()
}
