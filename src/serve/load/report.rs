//! What `load` gives.

use serde::Serialize;

use crate::find::note::Note;

/// The answer to [`run`](super::run).
#[derive(Clone, Debug, Default, Serialize)]
pub struct LoadReport {
    /// The cost of the answer as it prints, headers and footer included.
    pub tokens: usize,
    /// The cap.
    pub limit: usize,
    /// Whether the counts are estimates.
    pub estimated: bool,
    /// The loaded text: the best document first, and each document's parts in order.
    pub parts: Vec<Part>,
    /// The documents that govern the source file and were not given whole, the most specific first.
    pub governing: Vec<Omitted>,
    /// The next best passages, at most one of each document.
    pub omitted: Vec<Omitted>,
    /// How many more documents have any of the task's words.
    pub more: usize,
    /// How the task was read, or why nothing was loaded.
    pub notes: Vec<LoadNote>,
    /// How much of the footer the cap has room for.
    #[serde(skip)]
    pub footer: Footer,
}

/// An unbroken piece of one document.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    /// The document.
    pub path: String,
    /// The document's title.
    pub title: String,
    /// The document's state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// The line on which it starts, counted from 1.
    pub start_line: usize,
    /// The line on which it ends.
    pub end_line: usize,
    /// The headings that lead to it, outermost first.
    pub trail: Vec<String>,
    /// Whether it starts or ends inside a section.
    pub cut: bool,
    /// The cost of `text`.
    pub tokens: usize,
    /// The text as it is written. In a long paragraph it may start or end inside a line.
    pub text: String,
    /// How it starts.
    #[serde(skip)]
    pub start: Edge,
    /// How it ends.
    #[serde(skip)]
    pub end: Edge,
    /// For the first part, the last line of its section, if it is cut well before that.
    #[serde(skip)]
    pub goes_on_to: Option<usize>,
    /// Its document's best score against the best of all, from 0 to 1.
    #[serde(skip)]
    pub(crate) relevance: f32,
}

/// Where a [`Part`] starts or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// At a heading, which is the last of its trail.
    Heading,
    /// At any other start or end of a section.
    Section,
    /// Inside a section.
    Cut,
    /// Inside a code block.
    CutInCode,
}

/// Something that was not loaded, and that the reader may want.
#[derive(Clone, Debug, Serialize)]
pub struct Omitted {
    /// Its document.
    pub path: String,
    /// The cost of the whole document.
    pub tokens: usize,
    /// The first line that is meant.
    pub start_line: usize,
    /// The last line.
    pub end_line: usize,
    /// The cost of those lines.
    pub passage_tokens: usize,
    /// Their heading, or the document's title.
    pub heading: String,
    /// The shortest name that means the document alone.
    #[serde(skip)]
    pub name: String,
    /// Whether the lines are all of the document.
    #[serde(skip)]
    pub is_whole: bool,
    /// Whether the document is private.
    #[serde(skip)]
    pub is_private: bool,
    /// Its score against the best of all, from 0 to 1.
    #[serde(skip)]
    pub(crate) relevance: f32,
}

/// How much is printed after the parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Footer {
    /// Nothing.
    #[default]
    None,
    /// Only the first note.
    FirstNote,
    /// The notes and counts, and the commands that get up to this many omitted passages.
    Naming(usize),
}

/// Something that the reader of loaded text should know.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadNote {
    /// Nothing is about the task.
    NothingRelevant,
    /// No document has these telling words of the task.
    AbsentWords(Vec<String>),
    /// The best match is this document, which the reader has already.
    AlreadyLoaded(String),
    /// The cap has no room for anything that is relevant.
    NothingFits,
    /// How the task was read.
    Ranking(Note),
}
