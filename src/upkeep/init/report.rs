//! What `init` did, or would do.

use std::fmt;

use serde::Serialize;

use crate::hosts::Host;

/// The answer to [`Project::init`](crate::index::Project::init).
#[derive(Clone, Debug, Serialize)]
pub struct InitReport {
    /// The hosts concerned.
    pub agents: Vec<Host>,
    /// Whether nothing was written.
    pub dry_run: bool,
    /// Whether this was a removal.
    pub remove: bool,
    /// One for each file that changes.
    pub edits: Vec<Edit>,
    /// What is left for the user to do or to know.
    pub notes: Vec<String>,
}

/// The change to one file.
#[derive(Clone, Debug, Serialize)]
pub struct Edit {
    /// The file.
    pub path: String,
    /// What happens to it.
    pub action: EditAction,
    /// What goes in or comes out, such as `MCP server`.
    pub what: Vec<String>,
    /// The changed lines, as the hunks of a unified diff.
    pub diff: String,
}

/// What an [`Edit`] does to its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EditAction {
    /// The file is new.
    Create,
    /// The rest of the file stays.
    Update,
    /// The file held nothing else.
    Delete,
}

impl fmt::Display for InitReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Edit { path, action, what, diff } in &self.edits {
            let (planned, done) = match action {
                EditAction::Create => ("create", "Created"),
                EditAction::Update => ("update", "Updated"),
                EditAction::Delete => ("delete", "Deleted"),
            };
            let what = what.join(", ");
            match self.dry_run {
                true => writeln!(f, "Would {planned} {path} ({what}):\n{diff}")?,
                false => writeln!(f, "{done} {path} ({what})")?,
            }
        }
        if self.edits.is_empty() {
            writeln!(f, "{}", if self.remove { "Nothing to take out." } else { "Already set up." })?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
