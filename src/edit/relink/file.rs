//! Relinks whole files, as they are on disk.

use rayon::prelude::*;
use serde::Serialize;

use super::saved_text::SavedText;
use super::{Relinker, Rewrite};
use crate::base::error::{ErrorKind, Result};
use crate::base::text;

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

/// A reference that a move would break, because it cannot be rewritten.
#[derive(Clone, Debug, Serialize)]
pub struct Stuck {
    /// The file in which it stands.
    pub path: String,
    /// Its line.
    pub line: usize,
    /// The file or folder whose move would break it.
    pub moved: String,
}

/// Those of `files` that have references to change. A file that cannot be read may have some too,
/// and so is an error.
pub fn relink_files(relinker: &Relinker, files: &[&str]) -> Result<Vec<RelinkedFile>> {
    let relink = |path: &&str| match relinker.root.read_bytes(path) {
        Ok(bytes) => RelinkedFile::new(relinker, path, bytes).map(Ok),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => Some(Err(error.with_hint(
            "it may link to what is to move, so nothing was moved; make it readable, or exclude it",
        ))),
    };
    files.par_iter().filter_map(relink).collect()
}

impl RelinkedFile {
    fn new(relinker: &Relinker, path: &str, before: Vec<u8>) -> Option<Self> {
        let new_path = relinker.destination(path).unwrap_or_else(|| path.into());
        let saved = SavedText::decode(&before);
        let rewrites = relinker.rewrites(path, &new_path, &saved.text);
        (!rewrites.is_empty()).then(|| Self { path: path.into(), new_path, before, rewrites, saved })
    }

    /// The text to which the rewrites' spans refer.
    pub fn text(&self) -> &str {
        &self.saved.text
    }

    /// Its bytes with every rewrite that can be made.
    pub fn after(&self) -> Vec<u8> {
        self.saved.encode(&self.rewrites).unwrap_or_else(|| self.before.clone())
    }

    /// The references that cannot be rewritten.
    pub fn stuck(&self) -> Vec<Stuck> {
        let is_stuck = |rewrite: &&Rewrite| rewrite.replacement.is_none() || !self.saved.can_be_saved();
        let (mut line, mut counted) = (1, 0);
        let describe = |Rewrite { span, old, new, .. }: &Rewrite| {
            line += text::line_at(&self.text()[counted..], span.start - counted) - 1;
            counted = span.start;
            let moved = if old.target == new.target { &self.path } else { &old.target };
            Stuck { path: self.path.clone(), line, moved: moved.clone() }
        };
        self.rewrites.iter().filter(is_stuck).map(describe).collect()
    }
}
