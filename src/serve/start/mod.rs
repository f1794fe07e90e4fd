//! The opening context of a session.

mod delivery;
mod files;
mod handover;
mod hook;
mod page;
mod subagent;
mod task_state;
mod work;

use jiff::Timestamp;
use serde::Serialize;

pub use self::delivery::server_opening;
pub(crate) use self::delivery::{Channel, Delivery};
pub use self::files::OpeningFile;
pub(crate) use self::files::{Content, FolderSummary};
pub(crate) use self::handover::Handover;
pub use self::hook::answer_hook;
pub(crate) use self::page::{Layout, Page};
pub(crate) use self::subagent::SubagentOpening;
pub use self::task_state::TaskState;
pub(crate) use self::work::{ABANDONED_DAYS, Unlisted};
use crate::base::config::BudgetStatus;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::tokens::Tokenizer;
use crate::document::generated::BEGIN;
use crate::find::list::Item;
use crate::hosts::hook::OutputCap;
use crate::hosts::survey::{self, Survey};
use crate::hosts::wording::Counter;
use crate::hosts::{AGENTS_FILE, Cut, Host};
use crate::index::View;

/// How the opening context starts, by which it is known in a host's transcript.
pub(crate) const MARK: &str = "Opening context (ctxdex)";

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
    /// The files in `text`.
    pub files: Vec<OpeningFile>,
    /// The files that do not fit. `text` names them.
    pub held_back: Vec<OpeningFile>,
    /// The work in progress that was touched last.
    pub active: Vec<Item>,
    /// How many documents say that they are in progress, but have long been left alone.
    pub abandoned: usize,
    /// Where earlier sessions say that their tasks stood, newest first.
    pub task_state: Vec<TaskState>,
    /// What the user should be told.
    pub warnings: Vec<StartWarning>,
    /// What the agent is to read.
    pub text: String,
}

/// Something that a session does not start with, or starts with too much of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum StartWarning {
    /// The host cuts a file short.
    Cut(Cut),
    /// An always-load file cannot be read.
    Unreadable(Diagnostic),
    /// The config lists this path, and it names no file.
    Missing(String),
    /// An always-load file is private, or ignored by git.
    Private {
        /// The file.
        path: String,
        /// Its cost.
        tokens: usize,
        /// How that was counted.
        tokenizer: Tokenizer,
    },
    /// The newest handover cannot be read.
    UnreadableHandover(Error),
    /// There is no opening context at all.
    Failed(Error),
    /// The session starts over one of its limits.
    OverBudget {
        /// Which limit.
        status: BudgetStatus,
        /// Its size.
        limit: usize,
        /// What the session starts with.
        total: usize,
        /// Whether that is an estimate.
        estimated: bool,
        /// Whose session it is.
        agent: Option<Host>,
    },
}

/// The always-load files, the newest handover and the work in progress, within `max_tokens`.
pub fn run(view: View, request: &StartRequest) -> Result<StartReport> {
    let by_host = request
        .agent
        .map(|host| survey::survey(view, host, &request.folder, false));
    let cap = request
        .agent
        .filter(|_| request.is_for_hook)
        .and_then(|host| host.profile().hook.cap);
    compose(
        view,
        request,
        &by_host.transpose()?.unwrap_or_default(),
        cap,
    )
}

/// The opening context for a session whose host has loaded `by_host`, and takes no more than `cap`.
pub(crate) fn compose(
    view: View,
    request: &StartRequest,
    by_host: &Survey,
    cap: Option<OutputCap>,
) -> Result<StartReport> {
    let (limits, now) = (
        &view.config().budget,
        request.now.unwrap_or_else(Timestamp::now),
    );
    let tokenizer = survey::tokenizer_for(view, request.agent);
    let counter = Counter::new(view, tokenizer);
    let spent: usize = by_host.files.iter().map(|file| file.tokens(&counter)).sum();

    let always = survey::survey_always_loaded(view)?;
    let mut warnings = losses(view, by_host, &always);
    let has_agents_block =
        |file: &survey::Loaded| file.path == AGENTS_FILE && file.text.contains(BEGIN);
    let is_taught = by_host
        .whole_files()
        .chain(&always.files)
        .any(has_agents_block);
    let handover = handover::newest(view, now)?;
    let files = files::gather(
        view,
        always,
        by_host,
        handover.as_ref(),
        tokenizer,
        &mut warnings,
    );
    let work = work::in_progress(view, now);
    let task_state = task_state::task_states(view, &request.folder, now)?;
    let (old_tasks, tasks): (Vec<_>, Vec<_>) =
        task_state.into_iter().partition(TaskState::is_abandoned);

    let page = Page {
        files: &files,
        old_handover: handover.as_ref().filter(|handover| {
            files.iter().all(|file| !file.is(handover)) && handover.is_abandoned()
        }),
        tasks: &tasks,
        old_tasks: &old_tasks,
        work: &work,
        warnings: &warnings,
        is_taught,
        tokenizer,
        cap,
    };
    let fitted = page.fit(limits.max_tokens.saturating_sub(spent));
    let (mut shown, mut held_back) = (Vec::new(), Vec::new());
    for (file, is_shown) in files.into_iter().zip(fitted.is_shown) {
        if is_shown {
            shown.push(file)
        } else {
            held_back.push(file)
        }
    }

    let total = spent + fitted.wanted_tokens;
    let status = BudgetStatus::of(total, limits);
    let estimated =
        tokenizer.is_estimate() || request.agent.is_some_and(|host| host.tokenizer().is_none());
    if status != BudgetStatus::Ok {
        let limit = if status == BudgetStatus::OverMax {
            limits.max_tokens
        } else {
            limits.target_tokens
        };
        warnings.push(StartWarning::OverBudget {
            status,
            limit,
            total,
            estimated,
            agent: request.agent,
        });
    }
    Ok(StartReport {
        tokens: tokenizer.count(&fitted.text),
        estimated,
        total,
        status,
        files: shown,
        held_back,
        active: work.listed,
        abandoned: work.abandoned.count,
        task_state: tasks,
        warnings,
        text: fitted.text,
    })
}

/// What the host cuts, and the always-load files that cannot be had.
fn losses(view: View, by_host: &Survey, always: &Survey) -> Vec<StartWarning> {
    let cuts = by_host
        .cuts
        .iter()
        .filter(|cut| !cut.is_of_list)
        .cloned()
        .map(StartWarning::Cut);
    let problems = always
        .problems
        .iter()
        .cloned()
        .map(StartWarning::Unreadable);
    let is_configured = view.config().always_load_origin().is_some();
    let missing = always
        .missing
        .iter()
        .filter(|_| is_configured)
        .cloned()
        .map(StartWarning::Missing);
    cuts.chain(problems).chain(missing).collect()
}
