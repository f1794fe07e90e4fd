//! `ctxdex start`

use std::io::{self, BufRead, IsTerminal, Read};
use std::sync::mpsc;
use std::time::Duration;

use ctxdex::base::date::parse_date;
use ctxdex::hosts::Host;
use ctxdex::serve::start::{self, HookCall, StartRequest};
use ctxdex::upkeep::budget::BudgetStatus;
use ctxdex::{Project, Result};
use serde_json::Value;

use super::agent;
use super::session::{Outcome, Session, warn};

/// A host writes its input at once. One that leaves the pipe open and empty must not stall us.
const INPUT_WAIT: Duration = Duration::from_secs(1);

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
        let request = StartRequest { now: self.now, ..StartRequest::default() };
        if let Some(host) = self.hook {
            return answer_hook(&HookCall::new(host, hook_input()), request, self.private, session);
        }
        let snapshot = session.snapshot()?;
        let folder = session.folder(snapshot.root());
        let opening = start::run(
            snapshot.view().with_private(self.private),
            &StartRequest { agent: self.agent, folder, ..request },
        )?;
        opening.warnings.iter().for_each(warn);
        session.print(&opening)?;
        Ok(Outcome::finding_if(opening.status == BudgetStatus::OverMax))
    }
}

fn answer_hook(call: &HookCall, request: StartRequest, private: bool, session: &Session) -> Result<Outcome> {
    let project = || match call.folder() {
        Some(folder) if session.root.is_none() => Project::discover(folder),
        _ => session.project(),
    };
    session.print_text(&format!("{}\n", call.reply(project, request, private)))
}

/// The first JSON object on standard input, or `null`.
fn hook_input() -> Value {
    if io::stdin().is_terminal() {
        return Value::Null;
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        // A Windows shell may put a byte-order mark before the object.
        let mut input = io::stdin().lock();
        let _ = input.skip_until(b'{');
        let first = serde_json::Deserializer::from_reader(b"{".chain(input)).into_iter().next();
        sender.send(first.and_then(Result::ok))
    });
    receiver.recv_timeout(INPUT_WAIT).ok().flatten().unwrap_or_default()
}
