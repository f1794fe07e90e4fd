//! The hosts' session-start protocols: JSON on standard input, JSON on standard output.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::StartRequest;
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::base::text;
use crate::hosts::Host;
use crate::hosts::profile::Hook;
use crate::index::Project;

const MESSAGE_CHARS: usize = 1000;

/// One call of a host's session-start hook.
pub struct HookCall {
    /// The host that is calling, which may have taken the hook from another's settings.
    caller: Host,
    /// The host that the hook was set up for, and whose protocol is spoken.
    named: Host,
    protocol: &'static Hook,
    input: Value,
}

impl HookCall {
    /// The call that `host` makes with this `input`. No part of the input is required.
    pub fn new(host: Host, input: Value) -> Result<Self> {
        let protocol = host.profile().hook.as_ref().ok_or_else(|| {
            Error::invalid(format!("{} has no session-start hook", host.title()))
                .with_hint(NextStep::StartWithoutHook)
        })?;
        let is_calling = |other: &Host| {
            let mut marks = other.profile().hook.iter().flat_map(|hook| &hook.input_marks);
            marks.any(|key| input.get(key).is_some())
        };
        Ok(Self { caller: Host::all().find(is_calling).unwrap_or(host), named: host, protocol, input })
    }

    /// The folder in which the session was started, where the host tells.
    pub fn folder(&self) -> Option<PathBuf> {
        let variable = self.protocol.project_variable.as_ref().and_then(std::env::var_os);
        let given = ["/cwd", "/workspace_roots/0"].map(|key| Some(self.input.pointer(key)?.as_str()?.into()));
        [variable.map(PathBuf::from)].into_iter().chain(given).flatten().find(|folder| folder.is_dir())
    }

    /// The reply to print: the opening context, or the reason why there is none.
    pub fn reply(&self, project: Result<Project>, request: StartRequest, private: bool) -> Value {
        self.try_reply(project, request, private).unwrap_or_else(|error| {
            let cause = text::one_line(&error.to_string(), MESSAGE_CHARS);
            let message = format!("The opening context is missing: {cause}");
            self.wrap(&format!("ctxdex: {message}"), &[message])
        })
    }

    fn try_reply(&self, project: Result<Project>, request: StartRequest, private: bool) -> Result<Value> {
        let project = project?;
        if self.caller != self.named && crate::upkeep::init::has_hook(project.root(), self.caller) {
            return Ok(json!({}));
        }
        let folder = self.folder().and_then(|it| project.root().strip(&it.canonicalize().ok()?));
        let request = StartRequest {
            agent: Some(self.caller),
            is_for_hook: true,
            folder: folder.unwrap_or(request.folder),
            ..request
        };
        let opening = super::run(project.snapshot()?.view().with_private(private), &request)?;
        Ok(self.wrap(&opening.text, &opening.warnings))
    }

    fn wrap(&self, context: &str, warnings: &[String]) -> Value {
        let mut reply = self.protocol.reply.clone();
        *reply.pointer_mut(&self.protocol.context_at).expect("the profile's reply has this key") =
            context.into();
        if let Some(key) = self.protocol.warning_key.as_ref().filter(|_| !warnings.is_empty()) {
            reply[key] = format!("ctxdex: {}", text::one_line(&warnings.join(" "), MESSAGE_CHARS)).into();
        }
        reply
    }
}
