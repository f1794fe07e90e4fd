//! What an answer says about how it came about. `render` words each note.

/// Something that the reader of a list, a search or loaded text should know.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// The query had nothing but exclusions, so they were searched for.
    ExclusionsSought,
    /// No document has this quoted phrase, so its words counted alone.
    PhraseNotFound(String),
    /// No document has a word, so others were searched for in its place.
    Corrected {
        /// The word of the query.
        typed: String,
        /// The words that stood in for it.
        searched: Vec<String>,
    },
    /// This many more documents match in the archive.
    InArchive(usize),
    /// This many documents match, but not the filter.
    FilteredOut(usize),
    /// No document has a value that the filter asks for.
    NoSuchValue {
        /// The field, such as `kind`.
        field: String,
        /// The value that was asked for.
        value: String,
        /// The values that documents have, the commonest first, each with its count.
        in_use: Vec<(String, usize)>,
    },
    /// No document lies in any of these folders.
    NothingUnder(Vec<String>),
    /// Search by meaning was asked for, but nothing has been embedded yet.
    NotEmbedded,
    /// Some text has not been embedded yet.
    PartlyEmbedded {
        /// How many chunks lack a vector.
        chunks: usize,
        /// How many documents they are in.
        documents: usize,
    },
    /// The config asks for search by meaning, which this build lacks.
    SemanticNotBuilt,
    /// A matching document could not be read, for this reason.
    Unreadable(String),
}
