//! One file, as it reaches the model.

use std::ops::Range;
use std::path::PathBuf;

use super::profile::SourceKind;
use super::wording::{Counter, Wording};

/// Why something is sent at the start of a session.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Via {
    /// The host sends the file's text.
    Host(SourceKind),
    /// The host sends a line about the file.
    Listed(SourceKind),
    /// Another file imports it.
    Import {
        /// That file.
        path: String,
        /// The line of the import.
        line: usize,
    },
    /// The project's config lists it.
    AlwaysLoad,
    /// It is the newest handover.
    Handover,
    /// It is what the opening context holds besides files.
    Opening,
    /// It is the tool list and the instructions of the MCP server with this name.
    Server(String),
    /// It is the host's list of the files in the folder.
    FileTree,
}

impl Via {
    /// Whether what is sent is a file's own text.
    pub fn is_whole_file(&self) -> bool {
        matches!(
            self,
            Self::Host(_) | Self::Import { .. } | Self::AlwaysLoad | Self::Handover
        )
    }

    /// The file and line that import it, if any do.
    pub fn importer(&self) -> Option<(&str, usize)> {
        match self {
            Self::Import { path, line } => Some((path, *line)),
            _ => None,
        }
    }
}

/// A file that is loaded at session start, or the line about it in one of the host's lists.
pub struct Loaded {
    /// A project path, or for a file of the user's, one that starts with `~/` or `/`.
    pub path: String,
    /// Where it is with links followed, by which it is known under any name.
    pub real: PathBuf,
    pub via: Via,
    /// All of the file, or for a listed one, its description.
    pub text: String,
    /// For a listed file, the rest of its line.
    pub line: Option<ListLine>,
    /// The parts of `text` that the host strips, in order.
    pub stripped: Vec<Range<usize>>,
    /// Where the host stops reading `text`.
    pub end: usize,
    /// Whether each line end takes two bytes on disk.
    pub is_crlf: bool,
    /// What the host writes around it.
    pub wording: Wording,
    /// How many times the host sends it.
    pub copies: usize,
}

/// What stands around a description in a host's list.
#[derive(Default)]
pub struct ListLine {
    pub before: String,
    pub after: String,
    /// The whole line, if the list has no room for the description.
    pub bare: String,
}

impl Loaded {
    pub fn is_listed(&self) -> bool {
        self.line.is_some()
    }

    /// The runs of `text` that reach the model, each after its offset.
    pub fn pieces(&self) -> impl Iterator<Item = (usize, &str)> {
        self.pieces_before(self.end)
    }

    /// What the model is sent of the file, without the host's wording.
    pub fn sent(&self) -> String {
        self.sent_up_to(self.end)
    }

    /// What it costs in all.
    pub fn tokens(&self, counter: &Counter) -> usize {
        (counter.text(&self.sent()) + counter.wording(&self.wording)) * self.copies
    }

    /// How much more it would cost if the host cut nothing.
    pub fn cut_tokens(&self, counter: &Counter) -> usize {
        if self.end == self.text.len() {
            return 0;
        }
        let uncut = counter.text(&self.sent_up_to(self.text.len()));
        uncut.saturating_sub(counter.text(&self.sent())).max(1)
    }

    fn sent_up_to(&self, end: usize) -> String {
        let text: String = self.pieces_before(end).map(|(_, piece)| piece).collect();
        match &self.line {
            Some(line) if end == 0 && !self.text.is_empty() => line.bare.clone(),
            Some(line) => [&*line.before, &text, &line.after].concat(),
            None => text,
        }
    }

    fn pieces_before(&self, end: usize) -> impl Iterator<Item = (usize, &str)> {
        let starts = [0]
            .into_iter()
            .chain(self.stripped.iter().map(|gap| gap.end));
        let ends = self
            .stripped
            .iter()
            .map(move |gap| gap.start.min(end))
            .chain([end]);
        starts
            .zip(ends)
            .filter_map(|(start, end)| Some((start, self.text.get(start..end)?)))
    }
}
