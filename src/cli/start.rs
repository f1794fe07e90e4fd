//! `ctxdex start`

use std::io::{self, IsTerminal};
use std::sync::mpsc;
use std::time::Duration;

use ctxdex::{BudgetStatus, HookCall, Host, Project, Result, StartRequest, parse_date};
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
  ctxdex start --hook claude   As a session-start hook, which `ctxdex init` sets up")]
pub struct Args {
    /// Answer this agent's session-start hook, without what its host loads by itself
    #[arg(long, value_name = "AGENT", value_parser = agent::one(), ignore_case = true)]
    hook: Option<Host>,
    /// Tell ages from this date [default: today]
    #[arg(long, value_name = "DATE", value_parser = parse_date)]
    now: Option<jiff::Timestamp>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        let request = StartRequest { now: self.now, ..StartRequest::default() };
        if let Some(host) = self.hook {
            return answer_hook(&HookCall::new(host, hook_input())?, request, session);
        }
        let opening = session.snapshot()?.start(&request)?;
        opening.warnings.iter().for_each(warn);
        session.print(&opening)?;
        Ok(Outcome::finding_if(opening.status == BudgetStatus::OverMax))
    }
}

fn answer_hook(call: &HookCall, mut request: StartRequest, session: &Session) -> Result<Outcome> {
    let project = match call.folder() {
        Some(folder) if session.root.is_none() => Project::discover(folder),
        _ => session.project(),
    };
    request.folder = project.as_ref().map(|it| session.folder(it.root())).unwrap_or_default();
    session.print_text(&format!("{}\n", call.reply(project, request)))
}

/// The first JSON value on standard input, or `null`.
fn hook_input() -> Value {
    if io::stdin().is_terminal() {
        return Value::Null;
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let first = serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter().next();
        sender.send(first.and_then(Result::ok))
    });
    receiver.recv_timeout(INPUT_WAIT).ok().flatten().unwrap_or_default()
}
