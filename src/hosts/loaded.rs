//! One file, as it reaches the model.

use std::ops::Range;
use std::path::PathBuf;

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
