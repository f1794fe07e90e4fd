//! Which vectors are still wanted. Projects share a log, so each one lists the keys that it uses.
//!
//! A claim is the project's path, a NUL, and its keys.

use std::fs;
use std::path::Path;
use std::time::Duration;

use foldhash::HashSet;

use super::chunk::Key;
use super::user_cache::{self, failure};
use super::vectors::Vectors;
use crate::base::error::Result;
use crate::base::root::Root;

const FOLDER: &str = "claims";
/// A project that is not where it was may have been moved, or lie on a disk that is unplugged.
const GRACE: Duration = Duration::from_hours(30 * 24);

/// Replaces the project's claim.
pub fn stake(vectors: &Vectors, root: &Root, keys: &HashSet<Key>) -> Result<()> {
    let mut keys: Vec<Key> = keys.iter().copied().collect();
    keys.sort_unstable();
    let mut claim = [root.path().as_os_str().as_encoded_bytes(), b"\0"].concat();
    claim.extend(keys.into_iter().flat_map(Key::to_le_bytes));
    user_cache::write(&vectors.folder.join(FOLDER).join(root.cache_name()), &claim)
}

/// The keys that any project claims. Old claims of projects that are gone are removed.
pub fn all(vectors: &Vectors) -> Result<HashSet<Key>> {
    let folder = vectors.folder.join(FOLDER);
    let mut claimed = HashSet::default();
    for file in fs::read_dir(&folder).map_err(failure(&folder))?.flatten() {
        // Another process's draft may be gone by now.
        let Ok(claim) = fs::read(file.path()) else {
            continue;
        };
        let mut parts = claim.splitn(2, |byte| *byte == 0);
        let (project, keys) = (
            parts.next().unwrap_or_default(),
            parts.next().unwrap_or_default(),
        );
        let is_gone = str::from_utf8(project).is_ok_and(|project| !Path::new(project).exists());
        let age = file
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if is_gone && age > Some(GRACE) {
            fs::remove_file(file.path()).map_err(failure(&folder))?;
        } else {
            claimed.extend(keys.as_chunks().0.iter().copied().map(Key::from_le_bytes));
        }
    }
    Ok(claimed)
}
