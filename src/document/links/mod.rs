//! What a document points to: other files by link, other documents by ID.
//!
//! [`read`] finds each link with its exact bytes, [`resolve`] says which files it may mean, and a
//! [`Collector`] keeps what the index needs.

mod collect;
mod fields;
mod formulas;
mod ids;
mod nested;
mod reader;
pub mod resolve;
mod tags;
#[cfg(test)]
mod tests;
mod written;

pub use self::collect::Collector;
pub use self::reader::{Reader, read, read_without_mentions};
pub use self::written::{Syntax, WrittenLink, decode};

/// A pointer from one document to a file or an ID. It may lead nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link<S = String> {
    /// A project path for [`Relation::File`], else an ID or a name.
    pub target: S,
    /// Where it first occurs.
    pub line: usize,
    /// How it is written.
    pub relation: Relation,
}

/// How a [`Link`] is written, which says how much weight it bears.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize,
)]
#[rkyv(attr(doc(hidden)))]
pub enum Relation {
    /// A link or an image, in Markdown or HTML.
    File,
    /// A `[[wiki link]]`.
    Wiki,
    /// Something shaped like an ID, in prose or in any other field.
    Mention,
    /// A field such as `related`, whose whole value is shaped like an ID.
    Reference,
    /// A field such as `parent` or `blocked_by`.
    DependsOn,
    /// The `supersedes` field.
    Supersedes,
    /// The `superseded_by` field.
    SupersededBy,
}

/// The project path that `destination`, a link in the file `from`, spells out. `None` for a URL, an
/// anchor, or a path that leaves the project.
pub fn file_target(from: &str, destination: &str) -> Option<String> {
    WrittenLink::parse(destination, 0..destination.len(), Syntax::Markdown)?
        .target(from, destination)
}
