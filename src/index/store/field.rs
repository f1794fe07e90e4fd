//! The fields of the index.

/// A field of the index. The body holds all of a document's text, title and summary included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Title,
    Summary,
    /// The only field that records where each word stands.
    Body,
    Keys,
}

impl Field {
    pub const ALL: [Self; 4] = [Self::Title, Self::Summary, Self::Body, Self::Keys];
    pub const TEXT: [Self; 3] = [Self::Title, Self::Summary, Self::Body];
}
