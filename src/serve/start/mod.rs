//! The opening context of a session.

mod handover;
mod hook;
mod page;
mod task_state;

use std::collections::BTreeSet;
use std::fmt;

use jiff::Timestamp;
use serde::Serialize;

use self::handover::Handover;
pub use self::hook::HookCall;
use self::page::{Page, Room};
pub use self::task_state::TaskState;
use crate::base::config::BudgetStatus;
use crate::base::error::Result;
use crate::base::text::{figure, shell_word, thousands};
use crate::base::tokens::Tokenizer;
use crate::document::{FileRole, Status};
use crate::find::list::{self, Item, keep_first};
use crate::hosts::Host;
use crate::hosts::survey::{self, Loaded, Survey};
use crate::index::{Entry, View};

const LISTED_WORK: usize = 10;

/// Whose session starts.
#[derive(Clone, Debug, Default)]
pub struct StartRequest {
    /// Leave out what this host loads by itself.
    pub agent: Option<Host>,
    /// Keep under the host's cap on what a hook prints.
    pub is_for_hook: bool,
    /// The project's folder in which the host was started. Empty for the root.
    pub folder: String,
    /// The time from which ages are told, if not the present.
    pub now: Option<Timestamp>,
}

/// The answer to [`run`].
#[derive(Clone, Debug, Serialize)]
pub struct StartReport {
    /// The cost of `text`.
    pub tokens: usize,
    /// Whether the costs are estimates.
    pub estimated: bool,
    /// What the session would start with if nothing were held back, the host's own files included.
    pub total: usize,
    /// Where `total` lies against the budget.
    pub status: BudgetStatus,
    /// The files in `text`, each whole.
    pub files: Vec<OpeningFile>,
    /// The files that do not fit. `text` names them.
    pub held_back: Vec<OpeningFile>,
    /// The work in progress that was touched last.
    pub active: Vec<Item>,
    /// Where earlier sessions say that their tasks stood, newest first.
    pub task_state: Vec<TaskState>,
    /// What the user should be told.
    pub warnings: Vec<String>,
    /// What the agent is to read.
    pub text: String,
}

/// A file that a session should start with.
#[derive(Clone, Debug, Serialize)]
pub struct OpeningFile {
    /// Its path.
    pub path: String,
    /// Its cost.
    pub tokens: usize,
    /// Why it belongs here.
    pub via: String,
    #[serde(skip)]
    text: String,
    /// What its header says of it, besides its cost.
    #[serde(skip)]
    remark: Option<String>,
}

/// The always-load files, the newest handover and the work in progress, within `max_tokens`.
pub fn run(view: View, request: &StartRequest) -> Result<StartReport> {
    let limits = &view.config().budget;
    let host = request.agent;
    let tokenizer = survey::tokenizer_for(view, host);
    let hosts =
        host.map(|host| survey::survey(view, host, &request.folder, false)).transpose()?.unwrap_or_default();
    let spent: usize = hosts.files.iter().map(|file| tokenizer.count(&file.sent())).sum();

    let always = survey::survey_always_loaded(view)?;
    let mut notes: Vec<String> =
        hosts.cuts.iter().filter(|it| !it.is_of_list).map(ToString::to_string).collect();
    notes.extend(always.problems.iter().map(ToString::to_string));
    if view.config().always_load_origin().is_some() {
        notes.extend(
            always.missing.iter().map(|path| format!("{path} is to be always loaded, but is missing")),
        );
    }
    let files = opening_files(view, always, &hosts, request, tokenizer, &mut notes)?;
    let (active, more_work) = work_in_progress(view);
    let task_state =
        task_state::task_states(view, &request.folder, request.now.unwrap_or_else(Timestamp::now))?;
    let page =
        Page { files: &files, tasks: &task_state, active: &active, more_work, notes: &notes, tokenizer };

    let cap = host.filter(|_| request.is_for_hook).and_then(|host| host.profile().hook.as_ref()?.cap);
    let fitted = page.fit(Room { tokens: limits.max_tokens.saturating_sub(spent), cap });
    let (tokens, total) = (tokenizer.count(&fitted.text), spent + fitted.wanted_tokens);
    let (mut shown, mut held_back) = (Vec::new(), Vec::new());
    for (file, is_shown) in files.into_iter().zip(fitted.is_shown) {
        match is_shown {
            true => shown.push(file),
            false => held_back.push(file),
        }
    }

    let mut opening = StartReport {
        tokens,
        estimated: tokenizer.is_estimate() || host.is_some_and(|it| it.tokenizer().is_none()),
        total,
        status: BudgetStatus::of(total, limits),
        files: shown,
        held_back,
        active,
        task_state,
        warnings: notes,
        text: fitted.text,
    };
    opening.warnings.extend(overrun(view, &opening, host));
    Ok(opening)
}

/// The always-load set and the handover, less what the host has sent by itself.
fn opening_files(
    view: View,
    always: Survey,
    hosts: &Survey,
    request: &StartRequest,
    tokenizer: Tokenizer,
    notes: &mut Vec<String>,
) -> Result<Vec<OpeningFile>> {
    let mut files = Vec::new();
    let handover = handover::newest_handover(view, request)?;
    let handover = handover.and_then(|it| Some((view.root().resolve(&it.path).ok()?, it)));
    let unloaded = handover.filter(|(real, _)| always.file(real).or(hosts.file(real)).is_none());
    for Loaded { path, real, via, text, .. } in always.files {
        if hosts.holder_of(&real, &text).is_some() {
            continue;
        }
        let tokens = tokenizer.count(&text);
        match view.hides_file(&path, &text).is_some() {
            true => {
                notes.push(format!("{path} ({}) is private; --private gives it", tokenizer.label(tokens)))
            }
            false => files.push(OpeningFile { path, tokens, via, text, remark: None }),
        }
    }
    if let Some((_, Handover { path, remark })) = unloaded {
        match view.root().read(&path) {
            Ok(text) => {
                let tokens = tokenizer.count(&text);
                files.push(OpeningFile { path, tokens, via: "handover".into(), text, remark: Some(remark) });
            }
            Err(error) => notes.push(format!("The newest handover cannot be read: {error}")),
        }
    }
    Ok(files)
}

/// The newest of the active documents, and a line that leads to the rest.
fn work_in_progress(view: View) -> (Vec<Item>, Option<String>) {
    let is_work = |entry: &Entry| {
        entry.status() == Status::Active
            && entry.role() == FileRole::Document
            && !(entry.is_put_away() || entry.is_event())
    };
    let mut entries: Vec<Entry> = view.entries().filter(is_work).collect();
    let more = entries.len().saturating_sub(LISTED_WORK);
    let states: BTreeSet<&str> = entries.iter().filter_map(|it| it.state()).collect();
    let states = Vec::from_iter(states).join(",");
    let rest = format!("{} more: `ctxdex list --state {}`", thousands(more), shell_word(&states));
    keep_first(&mut entries, LISTED_WORK, |a, b| b.dated().cmp(&a.dated()).then_with(|| a.file_order(*b)));
    (entries.into_iter().map(|entry| list::item(view, entry)).collect(), (more > 0).then_some(rest))
}

fn overrun(view: View, opening: &StartReport, host: Option<Host>) -> Option<String> {
    let limits = &view.config().budget;
    let (name, limit) = match opening.status {
        BudgetStatus::Ok => return None,
        BudgetStatus::OverTarget => ("target", limits.target_tokens),
        BudgetStatus::OverMax => ("max", limits.max_tokens),
    };
    let agent = host.map(|host| format!(" --agent {}", host.name())).unwrap_or_default();
    Some(format!(
        "With handover and work in progress, a session starts with {} tokens, \
         over the {name} of {}; see `ctxdex budget{agent}`.",
        figure(opening.total, opening.estimated),
        thousands(limit)
    ))
}

impl fmt::Display for StartReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
