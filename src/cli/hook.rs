//! What the commands that answer hooks share.

use std::io::{self, BufRead, IsTerminal, Read};
use std::sync::mpsc;
use std::time::Duration;

use ctxdex::hosts::call::HookCall;
use ctxdex::{Project, Result};
use serde_json::Value;

use super::session::Session;

/// A host writes its input at once. One that leaves the pipe open and empty must not stall us.
const INPUT_WAIT: Duration = Duration::from_secs(1);

/// The project in which the host was started, unless another is named.
pub fn project_of(call: &HookCall, session: &Session) -> Result<Project> {
    match call.folder() {
        Some(folder) if session.root.is_none() => Project::discover(folder),
        _ => session.project(),
    }
}

/// The first JSON object on standard input, or `null`.
pub fn hook_input() -> Value {
    if io::stdin().is_terminal() {
        return Value::Null;
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        // A Windows shell may put a byte-order mark before the object.
        let mut input = io::stdin().lock();
        let _ = input.skip_until(b'{');
        let first = serde_json::Deserializer::from_reader(b"{".chain(input))
            .into_iter()
            .next();
        sender.send(first.and_then(Result::ok))
    });
    receiver
        .recv_timeout(INPUT_WAIT)
        .ok()
        .flatten()
        .unwrap_or_default()
}
