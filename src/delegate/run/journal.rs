//! What is known of an order beyond its closed format: where its work started, and how it failed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::checkout::{self, Checkout};
use crate::base::error::Result;
use crate::base::root::Root;
use crate::delegate::format::{FileKind, Format, Order, Parsed, RunFile};

/// The content of `NAME.journal.json`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Journal {
    /// The order's ID.
    pub journal_of: String,
    /// Whether its result must list a change even where git cannot see the work. The format does
    /// not ask for such a list, so an order that has no journal is not held to it.
    pub must_show_change: bool,
    /// The commit that was checked out when the order was assigned.
    pub start_commit: Option<String>,
    /// For work in the shared checkout, the hash of each file that had been changed before.
    pub changed_before: BTreeMap<String, String>,
    /// Why the work was not accepted, for each time that it was not.
    pub failures: Vec<String>,
}

impl Format for Journal {
    const KIND: FileKind = FileKind::Journal;
}

impl Journal {
    /// The journal of an order that is about to be written.
    pub fn begin(root: &Root, order: &Order) -> Result<Self> {
        let mut journal = Self {
            must_show_change: order.is_implementation(),
            ..Self::empty(order)
        };
        if order.may_write() {
            journal.start_commit = checkout::head(root)
                .inspect_err(|cause| log::debug!("no start: {cause}"))
                .ok();
        }
        if let Some(commit) = journal
            .start_commit
            .as_ref()
            .filter(|_| order.worktree().is_none())
        {
            let checkout = Checkout::shared(root, commit);
            journal.changed_before = checkout.hashes(&checkout.changed_files()?);
        }
        Ok(journal)
    }

    fn empty(order: &Order) -> Self {
        Self {
            journal_of: order.work_order_id.clone(),
            ..Self::default()
        }
    }

    /// The journal of `order`, or an empty one.
    pub fn of(order: &Parsed<Order>) -> Result<Self> {
        let file = Self::file(order);
        let stored = if file.exists() {
            Some(file.read_valid::<Self>()?.data)
        } else {
            None
        };
        let own = stored.filter(|journal| journal.journal_of == order.data.work_order_id);
        Ok(own.unwrap_or_else(|| Self::empty(&order.data)))
    }

    /// This journal as the file that goes with `order`.
    pub fn draft(&self, order: &Parsed<Order>) -> Result<Parsed<Self>> {
        Parsed::draft(&Self::file(order), self)
    }

    fn file(order: &Parsed<Order>) -> RunFile {
        order.sibling("journal.json")
    }
}
