//! Tells the files of a run apart.

use crate::base::paths;
use crate::base::root::Root;
use crate::document::handoff::record::Record;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Packet,
    /// A packet's side file.
    Index,
    Order,
    Result,
    Roster,
    /// An order's side file.
    Journal,
}

impl FileKind {
    /// What a file's keys say that it is.
    pub fn of(record: &Record) -> Option<Self> {
        let has = |key| record.value.get(key).is_some();
        if has("journal_of") {
            Some(Self::Journal)
        } else if !has("coordination_id") && !has("workflow_id") {
            None
        } else if has("context_packet_id") {
            Some(if has("artifacts") {
                Self::Index
            } else {
                Self::Packet
            })
        } else if has("work_order_id") {
            let gives_work = has("objective") || has("output_contract");
            Some(if gives_work {
                Self::Order
            } else {
                Self::Result
            })
        } else {
            has("agents").then_some(Self::Roster)
        }
    }

    /// What the keys in a file's text say that it is.
    pub fn of_text(text: &str) -> Option<Self> {
        Self::of(&Record::of_json("", text.into()).ok()?)
    }

    /// What a file's name says that it is.
    pub fn of_name(path: &str) -> Option<Self> {
        let name = paths::name(path).to_lowercase();
        let kinds = [Self::Packet, Self::Order, Self::Result, Self::Roster];
        kinds
            .into_iter()
            .find(|kind| name.ends_with(&kind.file_name()))
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Packet => "context packet",
            Self::Index => "side file of a packet",
            Self::Order => "work order",
            Self::Result => "work result",
            Self::Roster => "agent roster",
            Self::Journal => "journal of an order",
        }
    }

    pub fn file_name(self) -> String {
        self.noun().replace(' ', "_") + ".json"
    }
}

/// Whether the project's file `path` is one of a run's.
pub fn is_run_file(root: &Root, path: &str) -> bool {
    paths::has_extension(path, &["json"])
        && root
            .read(path)
            .is_ok_and(|text| FileKind::of_text(&text).is_some())
}
