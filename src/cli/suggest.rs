//! `ctxdex suggest`

use std::process::{Command, Stdio};

use ctxdex::Result;
use ctxdex::base::root::Root;
use ctxdex::hosts::Host;
use ctxdex::hosts::call::HookCall;
use ctxdex::serve::session::SessionId;
use ctxdex::serve::suggest::hook::{self, Answer};
use ctxdex::serve::suggest::{self, SuggestRequest};
use serde_json::{Value, json};

use super::agent;
use super::hook::{hook_input, project_of};
use super::session::{Outcome, Session};

/// Name what a prompt most likely needs and give the rules for a file, or print nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxdex suggest add jitter to the upload retries
  ctxdex suggest --for src/alerts/send.rs
  ctxdex suggest --hook claude      As a hook for prompts and files, which `ctxdex init` sets up")]
pub struct Args {
    /// What the user has asked for
    #[arg(required_unless_present_any = ["paths", "hook"])]
    prompt: Vec<String>,
    /// Give what governs or names this file, which need not exist yet
    #[arg(long = "for", value_name = "PATH")]
    paths: Vec<String>,
    /// Leave out what this session has had, and record what it gets
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Leave out what this agent's host loads by itself
    #[arg(long, value_name = "NAME", value_parser = agent::one(), ignore_case = true)]
    agent: Option<Host>,
    /// Show each document's probability, and what it is made of
    #[arg(long)]
    explain: bool,
    /// Answer the host's hook, whose input says what has happened
    #[arg(
        long,
        value_name = "AGENT",
        value_parser = agent::one(),
        ignore_case = true,
        conflicts_with_all = ["paths", "session", "agent", "explain"]
    )]
    hook: Option<Host>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Outcome> {
        if let Some(host) = self.hook {
            let reply = reply_to_hook(host, session).unwrap_or_else(|| json!({}));
            return session.print_text(&format!("{reply}\n"));
        }
        let snapshot = session.snapshot()?;
        let request = SuggestRequest {
            prompt: self.prompt.join(" "),
            paths: self.paths,
            agent: self.agent,
            folder: session.folder(snapshot.root()),
            session: self.session.map(SessionId::new),
            explain: self.explain,
            ..SuggestRequest::default()
        };
        session.print(&suggest::run(snapshot.view(), &request)?)
    }
}

/// A host may block the prompt or alarm the user if its hook fails, so a failure is only logged.
fn reply_to_hook(host: Host, session: &Session) -> Option<Value> {
    let call = HookCall::new(host, hook_input());
    match hook::answer(&call, || project_of(&call, session)) {
        Ok(Answer::Reply(reply)) => return Some(reply),
        Ok(Answer::Silence) => {}
        Ok(Answer::ColdIndex(root)) => {
            index_in_background(&root)
                .unwrap_or_else(|cause| log::warn!("the index stays cold: {cause}"));
        }
        Err(error) => log::warn!("nothing is suggested: {error}"),
    }
    None
}

/// Otherwise every later hook would start the same work, and give it up.
fn index_in_background(root: &Root) -> std::io::Result<()> {
    let mut index = Command::new(std::env::current_exe()?);
    index.args(["index", "--cache-only", "-C"]).arg(root.path());
    index
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map(drop)
}
