//! Answers a host's hook: JSON on standard input, JSON on standard output.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{MARK, StartRequest, StartWarning};
use crate::base::error::Result;
use crate::base::text;
use crate::hosts::Host;
use crate::hosts::hook::OnResume;
use crate::index::Project;

const MESSAGE_CHARS: usize = 1000;
const START_EVENT: &str = "SessionStart";
const PROMPT_EVENTS: [&str; 2] = ["UserPromptSubmit", "BeforeAgent"];
/// The ways to start in which the host takes up an earlier conversation.
const RESUMING_SOURCES: [&str; 2] = ["resume", "fork"];

/// One call of the hook that gives the opening context: at a start, or at a prompt.
pub struct HookCall {
    /// The host that is calling, which may have taken the hook from another's settings.
    caller: Host,
    /// The host that the hook was set up for.
    named: Host,
    input: Value,
}

impl HookCall {
    /// The call of the hook for `host` with this `input`. No part of the input is required.
    pub fn new(host: Host, input: Value) -> Self {
        Self { caller: host.caller_of_hook(&input), named: host, input }
    }

    /// The folder in which the session was started, where the host tells.
    pub fn folder(&self) -> Option<PathBuf> {
        let variables = [self.named, self.caller].map(|host| host.profile().hook.project_variable.as_ref());
        let by_variable = variables.into_iter().flatten().filter_map(std::env::var_os).map(PathBuf::from);
        let by_input =
            ["/cwd", "/workspace_roots/0"].map(|key| self.input.pointer(key)?.as_str().map(PathBuf::from));
        // A host that borrows a hook sets the other's variable to the root, wherever it was started.
        let mut folders: Vec<PathBuf> = by_variable.collect();
        let at = if self.caller == self.named { folders.len() } else { 0 };
        folders.splice(at..at, by_input.into_iter().flatten());
        folders.into_iter().find(|folder| folder.is_dir())
    }

    /// The reply to print: the opening context, the reason why there is none, or an empty object if
    /// the model has it already. Only the first two need the project.
    pub fn reply(
        &self,
        project: impl FnOnce() -> Result<Project>,
        request: StartRequest,
        private: bool,
    ) -> Value {
        if !self.lacks_opening() {
            return json!({});
        }
        project().and_then(|project| self.reply_in(&project, request, private)).unwrap_or_else(|error| {
            let failure = StartWarning::Failed(error);
            self.wrap(&format!("{MARK}: {}", text::one_line(&failure.to_string(), MESSAGE_CHARS)), &[failure])
        })
    }

    fn lacks_opening(&self) -> bool {
        let still_has = || self.caller.still_has(MARK, &self.input);
        if self.prompt_event().is_some() {
            // Without a terminal, Gemini CLI puts the start hook's text into the first prompt.
            return !self.field("prompt").contains(MARK) && still_has() == Some(false);
        }
        let is_resumed = RESUMING_SOURCES.contains(&self.field("source"));
        match self.caller.profile().hook.on_resume {
            OnResume::Keeps if is_resumed => false,
            OnResume::AsInTranscript if is_resumed => still_has() != Some(true),
            _ => true,
        }
    }

    fn reply_in(&self, project: &Project, request: StartRequest, private: bool) -> Result<Value> {
        let is_borrowed = self.caller.set_up_as() != self.named.set_up_as();
        if is_borrowed && self.caller.own_hook(project.root()).is_some() {
            return Ok(json!({}));
        }
        let started_in = self.folder().or_else(|| std::env::current_dir().ok());
        // A host that runs the hook only from the root was started there, wherever it has gone since.
        let started_in = started_in.filter(|_| !self.caller.profile().hook.only_from_root);
        let folder = started_in.and_then(|folder| project.root().strip(&folder.canonicalize().ok()?));
        let request = StartRequest {
            agent: Some(self.caller),
            is_for_hook: true,
            folder: folder.unwrap_or(request.folder),
            ..request
        };
        let opening = super::run(project.snapshot()?.view().with_private(private), &request)?;
        Ok(self.wrap(&opening.text, &opening.warnings))
    }

    fn wrap(&self, context: &str, warnings: &[StartWarning]) -> Value {
        let protocol = &self.caller.profile().hook;
        let mut reply = protocol.reply(self.prompt_event().unwrap_or(START_EVENT), context);
        if let Some(key) = protocol.warning_key.as_ref().filter(|_| !warnings.is_empty()) {
            let sentences: Vec<String> = warnings.iter().map(ToString::to_string).collect();
            reply[key] = format!("ctxdex: {}", text::one_line(&sentences.join(" "), MESSAGE_CHARS)).into();
        }
        reply
    }

    fn prompt_event(&self) -> Option<&str> {
        Some(self.field("hook_event_name")).filter(|event| PROMPT_EVENTS.contains(event))
    }

    fn field(&self, key: &str) -> &str {
        self.input[key].as_str().unwrap_or_default()
    }
}
