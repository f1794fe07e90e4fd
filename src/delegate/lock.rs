//! Lets commands that change a run take turns, since agents often issue several at once.

use std::fs::File;

use crate::base::root::{CACHE_FOLDER, Root};

/// Waits until no other command holds the lock, and holds it until the file is dropped.
///
/// Without a cache to keep it in, there is no lock. Nothing is overwritten unseen even then, but
/// two overlapping orders that are written in the same instant may both pass their gate.
pub fn take_turn(root: &Root) -> Option<File> {
    let path = root
        .resolve(&format!("{CACHE_FOLDER}/delegate.lock"))
        .ok()?;
    let locked = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .and_then(|file| {
            file.lock()?;
            Ok(file)
        });
    locked
        .inspect_err(|cause| log::warn!("cannot lock {}: {cause}", path.display()))
        .ok()
}
