//! What stops a call. A fault in one file that stops nothing is a [`Diagnostic`].

use std::sync::Arc;
use std::{fmt, io};

use super::diagnostic::Diagnostic;
use super::next_step::NextStep;

/// The result of a library call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call gave no result, and what to do about it.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<NextStep>,
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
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
        Self {
            kind,
            message: message.into(),
            hint: None,
            cause: None,
        }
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
        let error = match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                Self::not_found(format!("{path}: no such file or folder"))
            }
            _ => Self::new(ErrorKind::Io, format!("{path}: {cause}")),
        };
        error.with_cause(cause)
    }

    /// Keeps the error that led to this one, as its [`source`](std::error::Error::source).
    pub fn with_cause(
        mut self,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        self.cause = Some(cause.into().into());
        self
    }

    /// Adds the next thing to try.
    pub fn with_hint(mut self, hint: impl Into<NextStep>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The next thing to try.
    pub fn hint(&self) -> Option<&NextStep> {
        self.hint.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.cause.as_deref()?)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::invalid(diagnostic.to_string())
    }
}
