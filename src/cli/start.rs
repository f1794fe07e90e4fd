//! `ctxdex start`

use ctxdex::Result;
use ctxdex::base::date::parse_date;
use ctxdex::hosts::Host;
use ctxdex::hosts::call::HookCall;
use ctxdex::serve::start::{self, StartRequest};
use ctxdex::upkeep::budget::BudgetStatus;

use super::agent;
use super::hook::{hook_input, project_of};
use super::session::{Outcome, Session, warn};

/// Print a session's opening context: always-load files, handover, work in progress
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex start
  ctxdex start --agent opencode
  ctxdex start --hook claude      As a session-start hook, which `ctxdex init` sets up")]
pub struct Args {
    /// Leave out what this agent's host loads by itself
    #[arg(long, value_name = "NAME", value_parser = agent::one(), ignore_case = true, conflicts_with = "hook")]
    agent: Option<Host>,
    /// Like --agent, but answer the host's hook, at a start or at a prompt
    #[arg(long, value_name = "AGENT", value_parser = agent::one(), ignore_case = true)]
    hook: Option<Host>,
    /// Include private documents
    #[arg(long)]
    private: bool,
    /// Tell ages from this date [default: today]
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    now: Option<jiff::Timestamp>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let request = StartRequest {
            now: self.now,
            ..StartRequest::default()
        };
        if let Some(host) = self.hook {
            let call = HookCall::new(host, hook_input());
            let reply =
                start::answer_hook(&call, || project_of(&call, session), request, self.private);
            return session.print_text(&format!("{reply}\n"));
        }
        let snapshot = session.snapshot()?;
        let folder = session.folder(snapshot.root());
        let opening = start::run(
            snapshot.view().with_private(self.private),
            &StartRequest {
                agent: self.agent,
                folder,
                ..request
            },
        )?;
        opening.warnings.iter().for_each(warn);
        session.print(&opening)?;
        Ok(Outcome::finding_if(opening.status == BudgetStatus::OverMax))
    }
}
