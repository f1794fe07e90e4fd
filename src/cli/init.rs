//! `ctxdex init`

use ctxdex::Result;
use ctxdex::hosts::Host;
use ctxdex::upkeep::init::{self, InitRequest};

use super::agent::{self, Agents};
use super::session::{Outcome, Session};

/// Set a project up: config, session-start hook, MCP server and a few lines in AGENTS.md
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex init --dry-run             Show the changes as a diff
  ctxdex init --agent claude,codex
  ctxdex init --remove              Take out what init put in")]
pub struct Args {
    /// The agents to set up [default: those that have files here; with --remove, all]
    #[arg(long, value_name = "NAME", value_parser = agent::one_or_all(), ignore_case = true, value_delimiter = ',')]
    agent: Vec<Agents>,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take out what `ctxdex init` put in
    #[arg(long)]
    remove: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let agents = self.agent.into_iter().flat_map(|named| match named {
            Agents::One(host) => vec![host],
            Agents::All => Host::all().collect(),
        });
        let request = InitRequest {
            agents: agents.collect(),
            remove: self.remove,
            dry_run: self.dry_run,
        };
        session.print(&init::run(&session.project()?, &request)?)
    }
}
