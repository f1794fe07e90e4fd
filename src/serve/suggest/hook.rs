//! Answers a host's hook for a prompt, or for a tool that has worked on files.
//!
//! The reply only ever adds context. An event that needs no search never opens the index.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::{Applicable, MAX_BYTES, SuggestRequest, pointers, reads, restore};
use crate::base::config::Config;
use crate::base::error::Result;
use crate::base::root::Root;
use crate::hosts::call::HookCall;
use crate::hosts::event::HookEvent;
use crate::index::{Project, Snapshot, View};
use crate::serve::session::record::Event;
use crate::serve::session::{Session, SessionId};

/// How a hook's call ends.
#[derive(Debug)]
pub enum Answer {
    /// With this reply, which adds to the model's context.
    Reply(Value),
    /// With nothing to add.
    Silence,
    /// With nothing, since the index of the project in this folder was not ready in time.
    ColdIndex(Root),
}

/// `[context.suggest]`
#[derive(Deserialize)]
struct Settings {
    prompts: bool,
    files: bool,
    wait_ms: u64,
}

/// The answer to `call`. The project is opened only if the event may concern it.
pub fn answer(call: &HookCall, project: impl FnOnce() -> Result<Project>) -> Result<Answer> {
    let Some(event) = HookEvent::in_input(&call.input) else {
        return Ok(Answer::Silence);
    };
    let project = project()?;
    let root = project.root().clone();
    let settings: Settings = Config::load(&root)?.section("context.suggest")?;
    let is_wanted = settings.files || (settings.prompts && !event.is_from_tool());
    if !is_wanted || call.is_answered_by_another(&root) {
        return Ok(Answer::Silence);
    }
    let request = request_for(call, &event, &root, &settings);
    let awaits_restoring = note_losses(call, &event, &root, request.session.as_ref());
    let has_query = !request.prompt.is_empty() || !request.paths.is_empty();
    if !(has_query || awaits_restoring || reads::may_be_in(&event)) {
        return Ok(Answer::Silence);
    }
    let Some(snapshot) = snapshot_within(project, Duration::from_millis(settings.wait_ms)) else {
        return Ok(Answer::ColdIndex(root));
    };
    let context = context_for(snapshot?.view(), &event, &request)?;
    Ok(if context.is_empty() {
        Answer::Silence
    } else {
        Answer::Reply(call.reply(context.trim_end()))
    })
}

fn request_for(
    call: &HookCall,
    event: &HookEvent,
    root: &Root,
    settings: &Settings,
) -> SuggestRequest {
    let request = SuggestRequest {
        agent: Some(call.caller),
        folder: call.folder_in(root).unwrap_or_default(),
        session: SessionId::in_input(&call.input),
        ..SuggestRequest::default()
    };
    match event {
        HookEvent::Prompt(prompt) if settings.prompts && pointers::query_for(prompt).is_some() => {
            SuggestRequest {
                prompt: prompt.clone(),
                ..request
            }
        }
        HookEvent::Tool(used) => {
            let inside = used
                .files
                .iter()
                .filter_map(|file| root.real(file.to_str()?).ok());
            SuggestRequest {
                paths: inside.map(String::from).collect(),
                access: used.access,
                ..request
            }
        }
        _ => request,
    }
}

/// Notes what `event` shows the agent to have lost, and returns whether to make up for it now.
fn note_losses(call: &HookCall, event: &HookEvent, root: &Root, id: Option<&SessionId>) -> bool {
    match event {
        HookEvent::Prompt(_) => {
            let compaction = call.caller.unannounced_compaction(&call.input);
            return Session::update(root, id, |session| {
                session.begin();
                if compaction.is_some() {
                    session.note_compaction(compaction);
                }
                session.awaits_restoring()
            });
        }
        HookEvent::Compaction => Session::update(root, id, |session| session.note_compaction(None)),
        // It is better that a rule comes twice than that only the sub-agent ever has it.
        HookEvent::UnmarkedSubagent => Session::update(root, id, Session::reset),
        HookEvent::Tool(_) | HookEvent::Skill(_) => {}
    }
    false
}

fn context_for(view: View, event: &HookEvent, request: &SuggestRequest) -> Result<String> {
    // The search comes first, so that other hooks wait for the record no longer than need be.
    let applicable = Applicable::to(view, request)?;
    let reads = reads::in_event(view, event, &request.paths);
    Ok(Session::update(
        view.root(),
        request.session.as_ref(),
        |session| {
            let restored = restore::if_compacted(view, session, MAX_BYTES).to_string();
            reads
                .into_iter()
                .for_each(|span| session.note(Event::Read(span)));
            let new = applicable.offer(view, session, MAX_BYTES - restored.len());
            format!("{restored}{new}")
        },
    ))
}

/// `None` if it takes longer than `wait`. The work then goes on for as long as the process does.
fn snapshot_within(project: Project, wait: Duration) -> Option<Result<Snapshot>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(project.snapshot()).is_ok());
    receiver.recv_timeout(wait).ok()
}
