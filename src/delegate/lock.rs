//! Lets commands that change a run take turns, since agents often issue several at once.

use std::fs::File;

use crate::index::View;

/// Waits until no other command holds the lock, and holds it until the file is dropped.
///
/// Without a cache to keep it in, there is no lock. Nothing is overwritten unseen even then, but
/// two overlapping orders that are written in the same instant may both pass their gate.
pub fn take_turn(view: View) -> Option<File> {
    view.cache().take_turn("delegate.lock")
}
