//! `ctxdex slim`

use ctxdex::Result;
use ctxdex::hosts::Host;
use ctxdex::upkeep::slim::{self, SlimRequest, UndoRequest};

use super::agent;
use super::session::{Outcome, Session};

/// Bring what is always loaded under budget, by moving text to files that are read when needed
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex slim                       Show the plan
  ctxdex slim --tokens 4000 --diff
  ctxdex slim --keep Testing --apply
  ctxdex slim --undo                Put the text back")]
pub struct Args {
    /// The files that may change [default: all that are always loaded]
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Plan for this agent's host alone [default: all that are in use]
    #[arg(long, value_name = "NAME", value_parser = agent::one(), ignore_case = true)]
    agent: Option<Host>,
    /// The most that a session should start with [default: target_tokens]
    #[arg(long, value_name = "N")]
    tokens: Option<usize>,
    /// Keep a section: its heading, FILE#HEADING or FILE:LINE
    #[arg(long, value_name = "SECTION")]
    keep: Vec<String>,
    /// Move a section, even if the goal is met without that
    #[arg(long = "move", value_name = "SECTION")]
    moved: Vec<String>,
    /// Put all parts in this folder [default: the host's rules if they have a scope, else docs/agents]
    #[arg(long, value_name = "FOLDER")]
    into: Option<String>,
    /// Show the changes as a diff, and write nothing
    #[arg(long, conflicts_with = "apply")]
    diff: bool,
    /// Make the changes
    #[arg(long)]
    apply: bool,
    /// Take the last run back, keeping the edits made since
    #[arg(long, conflicts_with_all = ["files", "agent", "tokens", "keep", "moved", "into", "apply"])]
    undo: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let snapshot = session.snapshot()?;
        if self.undo {
            return session.print(&slim::undo(
                snapshot.view(),
                &UndoRequest { diff: self.diff },
            )?);
        }
        let Self {
            files,
            agent,
            tokens,
            keep,
            moved,
            into,
            diff,
            apply,
            ..
        } = self;
        let request = SlimRequest {
            files,
            agent,
            tokens,
            keep,
            moved,
            into,
            apply,
            diff,
        };
        let report = slim::run(snapshot.view(), &request)?;
        session.print(&report)?;
        Ok(Outcome::finding_if(!report.reaches_goal))
    }
}
