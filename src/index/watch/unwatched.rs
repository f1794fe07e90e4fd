//! Changes that raise no event in a watched folder.
//!
//! Git's index and config lie outside those folders, and a write through a hard link is reported
//! only in the folder of the name that was used.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;

use crate::index::scan::stamp;

/// Files that are looked at again before each answer.
#[derive(Default)]
pub struct Unwatched(HashMap<PathBuf, Seen>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Seen {
    Absent,
    Folder,
    Stamp(u64),
    /// It changed too recently for its stamp to vouch for it.
    Racy,
}

impl Unwatched {
    pub fn record(&mut self, file: &Path, metadata: Option<&Metadata>) {
        // The oldest sighting is the one that the index may still rest on.
        self.0
            .entry(file.into())
            .or_insert_with(|| Seen::of(metadata));
    }

    /// Whether any may have changed. If so all are forgotten, and a sweep must record them anew.
    pub fn take_change(&mut self) -> bool {
        let has_changed = self.0.iter().any(|(file, seen)| {
            *seen == Seen::Racy || *seen != Seen::of(file.metadata().ok().as_ref())
        });
        if has_changed {
            self.0.clear();
        }
        has_changed
    }
}

impl Seen {
    fn of(metadata: Option<&Metadata>) -> Self {
        match metadata {
            None => Self::Absent,
            Some(metadata) if metadata.is_dir() => Self::Folder,
            Some(metadata) if !metadata.is_file() => Self::Absent,
            Some(metadata) if stamp::is_racy(metadata, SystemTime::now()) => Self::Racy,
            Some(metadata) => Self::Stamp(stamp::stamp(metadata, 0)),
        }
    }
}
