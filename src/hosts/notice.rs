//! Something that a user would want to know about what is loaded.

use std::fmt;

use serde::Serialize;

/// A place where what is loaded differs from what its author is likely to expect.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Notice {
    /// The file to look at.
    pub path: String,
    /// The line, counted from 1.
    pub line: usize,
    /// What sort of notice it is.
    pub rule: Concern,
    /// The cause. It quotes nothing from a private file.
    pub message: String,
}

/// The sort of a [`Notice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Concern {
    /// An import names no file, or lies deeper than the host follows.
    BrokenImport,
    /// An import, a link or a setting leads outside the project, and was not followed.
    Outside,
    /// A file that is to be loaded on demand is always loaded.
    OnDemandLoaded,
    /// The host does not load AGENTS.md.
    AgentsFileUnread,
}

impl Notice {
    pub(crate) fn new(path: &str, line: usize, rule: Concern, message: impl Into<String>) -> Self {
        Self { path: path.into(), line, rule, message: message.into() }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path, self.line, self.message)
    }
}
