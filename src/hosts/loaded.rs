//! One file, as it reaches the model.

use std::ops::Range;
use std::path::PathBuf;

use crate::document::metadata::is_marked_private;
use crate::scan::ignores::Ignores;
use crate::{Frontmatter, Snapshot, paths};

/// A file that is loaded at session start, or the line about it in one of the host's lists.
pub struct Loaded {
    /// A project path, or for a file of the user's, one that starts with `~/` or `/`.
    pub path: String,
    /// Where it is with links followed, by which it is counted once.
    pub real: PathBuf,
    pub via: String,
    /// The file and line that import it.
    pub importer: Option<(String, usize)>,
    /// All of the file, or for a listed one, its description.
    pub text: String,
    /// For a listed file, what stands before its description. Empty if the list has no room for it.
    pub label: Option<String>,
    /// The parts of `text` that the host strips, in order.
    pub stripped: Vec<Range<usize>>,
    /// Where the host stops reading `text`.
    pub end: usize,
    /// Whether each line end takes two bytes on disk.
    pub is_crlf: bool,
}

impl Loaded {
    pub fn is_listed(&self) -> bool {
        self.label.is_some()
    }

    /// The runs of `text` that reach the model, each after its offset.
    pub fn pieces(&self) -> impl Iterator<Item = (usize, &str)> {
        let starts = [0].into_iter().chain(self.stripped.iter().map(|it| it.end));
        let ends = self.stripped.iter().map(|it| it.start.min(self.end)).chain([self.end]);
        starts.zip(ends).filter_map(|(start, end)| Some((start, self.text.get(start..end)?)))
    }

    /// What the model is sent.
    pub fn sent(&self) -> String {
        let text = self.pieces().map(|(_, piece)| piece);
        match &self.label {
            Some(label) if label.is_empty() => String::new(),
            Some(label) => [label.as_str()].into_iter().chain(text).chain(["\n"]).collect(),
            None => text.collect(),
        }
    }
}

impl Snapshot {
    /// Whether reports must show nothing of a file's `text`.
    pub(crate) fn is_private_file(&self, path: &str, text: &str) -> bool {
        self.is_kept_private(path) || is_marked_private(&Frontmatter::of_markdown(text).fields)
    }

    /// Whether a file's place makes it private. One that git ignores, or that lies outside the
    /// project, is somebody's own.
    pub(crate) fn is_kept_private(&self, path: &str) -> bool {
        let Some(real) = self.root.real(path).ok().filter(|_| !path.starts_with("~/")) else { return true };
        paths::is_private(path)
            || paths::is_private(&real)
            || (self.entry(&real).is_none() && Ignores::cover(&self.root, &real))
    }
}
