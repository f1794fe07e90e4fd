//! Answers a host's hook: JSON on standard input, JSON on standard output.

use serde_json::{Value, json};

use super::{MARK, StartRequest, StartWarning, SubagentOpening};
use crate::base::error::Result;
use crate::base::root::Root;
use crate::base::text;
use crate::hosts::call::HookCall;
use crate::hosts::hook::OnResume;
use crate::hosts::survey;
use crate::index::Project;
use crate::serve::session::{Session, SessionId};
use crate::serve::suggest::restore;

const MESSAGE_CHARS: usize = 1000;
const START_EVENT: &str = "SessionStart";
const SUBAGENT_EVENT: &str = "SubagentStart";
const PROMPT_EVENTS: [&str; 2] = ["UserPromptSubmit", "BeforeAgent"];
/// The ways to start in which the host takes up an earlier conversation.
const RESUMING_SOURCES: [&str; 2] = ["resume", "fork"];

/// The reply to print: the opening context, the reason why there is none, or an empty object if
/// the model has it already. Only the first two need the project.
pub fn answer_hook(
    call: &HookCall,
    project: impl FnOnce() -> Result<Project>,
    request: StartRequest,
    private: bool,
) -> Value {
    if !lacks_opening(call) {
        return json!({});
    }
    project()
        .and_then(|project| reply_in(call, &project, request, private))
        .unwrap_or_else(|error| {
            let failure = StartWarning::Failed(error);
            wrap(
                call,
                &format!(
                    "{MARK}: {}",
                    text::one_line(&failure.to_string(), MESSAGE_CHARS)
                ),
                &[failure],
            )
        })
}

fn lacks_opening(call: &HookCall) -> bool {
    let still_has = || call.caller.still_has(MARK, &call.input);
    if prompt_event(call).is_some() {
        // Without a terminal, Gemini CLI puts the start hook's text into the first prompt.
        return !call.field("prompt").contains(MARK) && still_has() == Some(false);
    }
    let is_resumed = RESUMING_SOURCES.contains(&call.field("source"));
    match call.caller.profile().hook.on_resume {
        OnResume::Keeps if is_resumed => false,
        OnResume::AsInTranscript if is_resumed => still_has() != Some(true),
        _ => true,
    }
}

fn reply_in(
    call: &HookCall,
    project: &Project,
    request: StartRequest,
    private: bool,
) -> Result<Value> {
    let root = project.root();
    if call.is_answered_by_another(root) {
        return Ok(json!({}));
    }
    let compacted = note_start(call, root);
    let request = StartRequest {
        agent: Some(call.caller),
        is_for_hook: true,
        folder: call.folder_in(root).unwrap_or(request.folder),
        ..request
    };
    let snapshot = project.snapshot()?;
    let view = snapshot.view();
    let opening = super::run(view.with_private(private), &request)?;
    if is_for_subagent(call) {
        let short = SubagentOpening::new(&opening, survey::tokenizer_for(view, request.agent));
        return Ok(wrap(call, &short.to_string(), &[]));
    }
    let mut context = opening.text;
    // No host's unit is smaller than a byte.
    let cap = call
        .caller
        .profile()
        .hook
        .cap
        .map_or(usize::MAX, |cap| cap.size);
    let room = cap.saturating_sub(context.len() + 1);
    let restored = Session::update(root, compacted.as_ref(), |session| {
        restore::if_compacted(view, session, room)
    });
    if !restored.items.is_empty() {
        context += &format!("\n{restored}");
    }
    Ok(wrap(call, &context, &opening.warnings))
}

/// Notes in the session's record that its context is new. Returns its ID if it was compacted.
fn note_start(call: &HookCall, root: &Root) -> Option<SessionId> {
    let id = SessionId::in_input(&call.input)?;
    match call.field("source") {
        "compact" => {
            Session::update(root, Some(&id), |session| session.note_compaction(None));
            return Some(id);
        }
        "clear" => Session::update(root, Some(&id), Session::reset),
        _ => {}
    }
    None
}

fn wrap(call: &HookCall, context: &str, warnings: &[StartWarning]) -> Value {
    let protocol = &call.caller.profile().hook;
    let start = if is_for_subagent(call) {
        SUBAGENT_EVENT
    } else {
        START_EVENT
    };
    let mut reply = protocol.reply(prompt_event(call).unwrap_or(start), context);
    if let Some(key) = protocol
        .warning_key
        .as_ref()
        .filter(|_| !warnings.is_empty())
    {
        let sentences: Vec<String> = warnings.iter().map(ToString::to_string).collect();
        reply[key] = format!(
            "ctxdex: {}",
            text::one_line(&sentences.join(" "), MESSAGE_CHARS)
        )
        .into();
    }
    reply
}

/// Copilot CLI does not name this event.
fn is_for_subagent(call: &HookCall) -> bool {
    let event = call.field("hook_event_name");
    event == SUBAGENT_EVENT || (event.is_empty() && !call.field("agent_id").is_empty())
}

fn prompt_event(call: &HookCall) -> Option<&str> {
    Some(call.field("hook_event_name")).filter(|event| PROMPT_EVENTS.contains(event))
}
