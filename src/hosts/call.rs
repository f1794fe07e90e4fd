//! One call of a hook: who is calling, from where, and how to reply.

use std::path::PathBuf;

use serde_json::Value;

use super::Host;
use crate::base::root::Root;

/// One call of a hook by a host.
pub struct HookCall {
    /// The host that is calling, which may have taken the hook from another's settings.
    pub(crate) caller: Host,
    /// The host that the hook was set up for.
    named: Host,
    pub(crate) input: Value,
}

impl HookCall {
    /// The call of the hook for `host` with this `input`. No part of the input is required.
    pub fn new(host: Host, input: Value) -> Self {
        Self {
            caller: host.caller_of_hook(&input),
            named: host,
            input,
        }
    }

    /// The folder in which the session was started, where the host tells.
    pub fn folder(&self) -> Option<PathBuf> {
        let variables =
            [self.named, self.caller].map(|host| host.profile().hook.project_variable.as_ref());
        let by_variable = variables
            .into_iter()
            .flatten()
            .filter_map(std::env::var_os)
            .map(PathBuf::from);
        let by_input = ["/cwd", "/workspace_roots/0"]
            .map(|key| self.input.pointer(key)?.as_str().map(PathBuf::from));
        // A host that borrows a hook sets the other's variable to the root, wherever it was started.
        let mut folders: Vec<PathBuf> = by_variable.collect();
        let at = if self.caller == self.named {
            folders.len()
        } else {
            0
        };
        folders.splice(at..at, by_input.into_iter().flatten());
        folders.into_iter().find(|folder| folder.is_dir())
    }

    /// The project's folder in which the session was started, unless that is the root.
    pub(crate) fn folder_in(&self, root: &Root) -> Option<String> {
        let started_in = self.folder().or_else(|| std::env::current_dir().ok());
        // A host that runs the hook only from the root was started there, wherever it has gone since.
        let started_in = started_in.filter(|_| !self.caller.profile().hook.only_from_root)?;
        root.strip(&started_in.canonicalize().ok()?)
    }

    /// Whether the caller has borrowed this hook, and also runs one of its own.
    pub(crate) fn is_answered_by_another(&self, root: &Root) -> bool {
        let is_borrowed = self.caller.set_up_as() != self.named.set_up_as();
        is_borrowed && self.caller.own_hook(root).is_some()
    }

    /// The input's text for `key`, or nothing.
    pub(crate) fn field(&self, key: &str) -> &str {
        self.input[key].as_str().unwrap_or_default()
    }

    /// The reply that gives `context` to the model.
    pub(crate) fn reply(&self, context: &str) -> Value {
        self.caller
            .profile()
            .hook
            .reply(self.field("hook_event_name"), context)
    }
}
