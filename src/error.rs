//! What can go wrong: an [`Error`] stops a call, a [`Problem`] is reported beside its result.

use std::{fmt, io};

use serde::Serialize;

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call gave no result, and what to do about it.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// No such file, document or section.
    NotFound,
    /// A reference fits more than one document.
    Ambiguous,
    /// An argument, a config file or another input is wrong.
    Invalid,
    /// The operating system refused.
    Io,
}

impl Error {
    /// An error of any kind. The message names the thing and the cause.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    /// An error of kind [`ErrorKind::Invalid`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// An error of kind [`ErrorKind::NotFound`].
    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    /// A failed operation on `path`.
    pub fn io(path: impl fmt::Display, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                Self::not_found(format!("{path}: no such file or folder"))
            }
            _ => Self::new(ErrorKind::Io, format!("{path}: {cause}")),
        }
    }

    /// Adds the next thing to try, a command where there is one.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The next thing to try.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<tantivy::TantivyError> for Error {
    fn from(cause: tantivy::TantivyError) -> Self {
        Self::new(ErrorKind::Io, format!("search index: {cause}"))
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::invalid(problem.to_string())
    }
}

/// Something wrong with one file. The rest of the tree is unaffected.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Problem {
    /// The file, relative to the project root.
    pub path: String,
    /// The line, counted from 1.
    pub line: usize,
    /// What sort of problem it is.
    pub rule: Flaw,
    /// The cause.
    pub message: String,
}

/// The sort of a [`Problem`].
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
#[rkyv(attr(doc(hidden)))]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    /// The file's text is missing from every answer.
    Unreadable,
    /// The frontmatter is not valid, and was read as far as it goes.
    Frontmatter,
    /// A date field holds no date, or an ambiguous one.
    Date,
    /// Another document has the same ID.
    DuplicateId,
    /// An index page cannot be written.
    Page,
}

impl Problem {
    pub(crate) fn new(path: &str, line: usize, rule: Flaw, message: impl Into<String>) -> Self {
        Self { path: path.into(), line, rule, message: message.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path, self.line, self.message)
    }
}
