//! What `init` did, or would do.

use std::fmt;

use super::{Render, Surface, serialize_as_sentence};
use crate::base::config::OWN_FILE;
use crate::edit::Action;
use crate::hosts::{AGENTS_FILE, EntryKind};
use crate::upkeep::init::{Edit, InitNote, InitReport, Part};

serialize_as_sentence!(InitNote, Part);

impl fmt::Display for InitReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Edit {
            path,
            action,
            what,
            diff,
        } in &self.edits
        {
            let (planned, done) = match action {
                Action::Create => ("create", "Created"),
                Action::Update | Action::Move => ("update", "Updated"),
                Action::Delete => ("delete", "Deleted"),
            };
            let what = what
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(", ");
            if self.dry_run {
                writeln!(f, "Would {planned} {path} ({what}):\n{diff}")?;
            } else {
                writeln!(f, "{done} {path} ({what})")?;
            }
        }
        if self.edits.is_empty() {
            writeln!(
                f,
                "{}",
                if self.remove {
                    "Nothing to take out."
                } else {
                    "Already set up."
                }
            )?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}

impl Render for Part {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        f.write_str(match self {
            Self::Config => "config",
            Self::AgentsBlock => "how to query",
            Self::Import => "import of AGENTS.md",
            Self::Entry(EntryKind::StartHook) => "session-start hook",
            Self::Entry(EntryKind::PromptHook) => "prompt hook",
            Self::Entry(EntryKind::SubagentHook) => "sub-agent hook",
            Self::Entry(EntryKind::SuggestHook) => "suggestion hook",
            Self::Entry(EntryKind::FileHook) => "file hook",
            Self::Entry(EntryKind::Plugin) => "plugin",
            Self::Entry(EntryKind::Server) => "MCP server",
            Self::Entry(EntryKind::Grant) => "grant of read-only tools",
            Self::Entry(EntryKind::Setting) => "format version",
        })
    }
}

impl Render for InitNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::NoHosts => f.write_str(
                "No agent has files here, so none has a hook or the MCP server: `ctxdex init --agent NAME`.",
            ),
            Self::Approvals(host) => {
                write!(f, "In {}:", host.title())?;
                host.profile().setup.approvals.iter().try_for_each(|approval| write!(f, "\n  - {approval}"))
            }
            Self::AgentsFileHidden(host) => {
                write!(f, "{} does not load {AGENTS_FILE} here: another file hides it.", host.title())
            }
            Self::LinesMoved(path) => {
                write!(f, "{path}: the lines that you wrote in ctxdex's block are kept, outside it.")
            }
            Self::ConfigStays => write!(f, "{OWN_FILE} has settings of yours, and stays."),
            Self::EntryStays { path, kind } => {
                write!(f, "{path}: the {} is not as init wrote it, and stays.", Part::Entry(*kind))
            }
            Self::Unreadable(error) => write!(f, "{error}; what init may have put there stays."),
        }
    }
}
