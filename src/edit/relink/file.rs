//! Relinks whole files, as they are on disk.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::saved_text::SavedText;
use super::{Relinker, Rewrite};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text;
use crate::index::Progress;

/// A file with references that must change.
pub struct RelinkedFile {
    /// Its path before the moves.
    pub path: String,
    /// Its path after them.
    pub new_path: String,
    /// Its bytes now.
    pub before: Vec<u8>,
    /// The changes, in order. A caller may choose other replacements.
    pub rewrites: Vec<Rewrite>,
    saved: SavedText,
}

/// Those of `files` that have references to change. A file that cannot be read may have some too,
/// and so is an error, which comes with its path.
pub fn relink_files(
    relinker: &Relinker,
    files: &[&str],
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Vec<RelinkedFile>, (String, Error)> {
    let (done, total) = (AtomicUsize::new(0), files.len());
    let advance = || {
        report(Progress {
            stage: "Reading links",
            done: done.fetch_add(1, Ordering::Relaxed) + 1,
            total,
        })
    };
    let relink = |path: &&str| match relinker.root.read_bytes(path) {
        Ok(bytes) => RelinkedFile::new(relinker, path, bytes).map(Ok),
        // What lies outside the project is not for it to mend.
        Err(error) if error.kind() == ErrorKind::NotFound || relinker.root.real(path).is_err() => {
            None
        }
        Err(error) => Some(Err(((*path).into(), error))),
    };
    files
        .par_iter()
        .inspect(|_| advance())
        .filter_map(relink)
        .collect()
}

impl RelinkedFile {
    /// `None` if no reference in `before`, the bytes of the file `path`, must change.
    pub fn new(relinker: &Relinker, path: &str, before: Vec<u8>) -> Option<Self> {
        let new_path = relinker.destination(path).unwrap_or_else(|| path.into());
        let saved = SavedText::decode(&before);
        let rewrites = relinker.rewrites(path, &new_path, &saved.text);
        (!rewrites.is_empty()).then(|| Self {
            path: path.into(),
            new_path,
            before,
            rewrites,
            saved,
        })
    }

    /// The text to which the rewrites' spans refer.
    pub fn text(&self) -> &str {
        &self.saved.text
    }

    /// Its bytes with every rewrite that can be made.
    pub fn after(&self) -> Vec<u8> {
        self.saved
            .encode(&self.rewrites)
            .unwrap_or_else(|| self.before.clone())
    }

    /// The line of each reference that cannot be rewritten, with the path whose move breaks it.
    pub fn stuck(&self, is_read_only: bool) -> Vec<(usize, &str)> {
        let is_fixed = is_read_only || !self.saved.can_be_saved();
        let (mut stuck, mut line, mut counted) = (Vec::new(), 1, 0);
        for Rewrite {
            span,
            old,
            new,
            replacement,
            ..
        } in &self.rewrites
        {
            if is_fixed || replacement.is_none() {
                line += text::line_at(&self.text()[counted..], span.start - counted) - 1;
                counted = span.start;
                stuck.push((
                    line,
                    if old.target == new.target {
                        self.path.as_str()
                    } else {
                        &old.target
                    },
                ));
            }
        }
        stuck
    }
}
