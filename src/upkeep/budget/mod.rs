//! What is sent before the first prompt, against the budget.

mod diff;
mod first_turn;
mod offload;
mod page;

use foldhash::HashSet;
use serde::Serialize;

pub use self::diff::{BudgetDiff, Comparison, CostChange, CostDiff, DiffNote, budget_diff};
pub use self::offload::{Offload, OffloadPlan};
pub use self::page::{BudgetPage, budget_page};
pub(crate) use self::page::{LeftOff, MappedDocument};
pub use crate::base::config::BudgetStatus;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::tokens::Tokenizer;
use crate::document::{Document, FileRole, Section};
use crate::hosts::wording::Counter;
use crate::hosts::{Cut, Host, Via, survey};
use crate::index::View;

const LARGEST_SECTIONS: usize = 5;

/// What to count.
#[derive(Clone, Debug, Default)]
pub struct BudgetRequest {
    /// Count with this instead of the configured tokenizer, or the agent's.
    pub tokenizer: Option<Tokenizer>,
    /// Count what this host sends, in place of the always-load set.
    pub agent: Option<Host>,
    /// The project's folder in which a host is started. Empty for the root.
    pub folder: String,
    /// Count the user's own files too: those in their home folder, and above the project.
    pub user: bool,
    /// Count the tool lists of other MCP servers too. This runs the commands in the host's settings.
    pub start_servers: bool,
}

/// The answer to [`run`].
#[derive(Clone, Debug, Serialize)]
pub struct BudgetReport {
    /// The host whose session this is; none for the always-load set alone.
    pub agent: Option<Host>,
    /// How the files were counted.
    pub tokenizer: Tokenizer,
    /// Whether the counts are estimates.
    pub estimated: bool,
    /// A total above this gets a warning.
    pub target_tokens: usize,
    /// A total above this fails.
    pub max_tokens: usize,
    /// The cost of all of `files`.
    pub total: usize,
    /// Where the largest total lies, of this one and those of `agents`.
    pub status: BudgetStatus,
    /// What is sent, in order.
    pub files: Vec<LoadedFile>,
    /// The always-load files that nothing sends to this host, and that are not in its total.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unsent: Vec<String>,
    /// Always-load paths that name no file.
    pub missing: Vec<String>,
    /// Files that cannot be read, and so are not in the total.
    pub problems: Vec<Diagnostic>,
    /// What the host drops at its caps, which is not in the total either.
    pub cuts: Vec<Cut>,
    /// Broken imports, on-demand files that are always loaded, and the like.
    pub notices: Vec<Diagnostic>,
    /// What else there is to know about the total.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<BudgetNote>,
    /// With no `agent`, the budgets of the hosts that the project has files for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<BudgetReport>,
    /// The index pages one level below the roots, which are not loaded.
    pub folder_pages: Tally,
    /// The documents that are to be loaded on demand.
    pub on_demand: Tally,
    /// Over target, the sections that cost most.
    pub largest_sections: Vec<CostlySection>,
    /// Over target, the moves that bring it back, once [`advise`](crate::upkeep::slim::advise) has added them.
    #[serde(rename = "way_back", skip_serializing_if = "Option::is_none")]
    pub offload_plan: Option<OffloadPlan>,
    #[serde(skip)]
    pub(crate) basis: Basis,
}

/// The settings behind a report.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Basis {
    /// The file in which the project sets its target.
    pub target_file: Option<&'static str>,
    /// Whether the host is started in the project's root.
    pub is_at_root: bool,
    pub counts_users_files: bool,
    /// The tokenizer behind the two tallies.
    pub index_tokenizer: Tokenizer,
}

/// Something that a host's total leaves out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum BudgetNote {
    /// This host has no hook, so it is not sent the always-load set.
    NoHook(Host),
    /// These MCP servers were not started.
    ServersNotStarted(Vec<String>),
    /// An MCP server was started, and did not list its tools.
    ServerFailed {
        /// Its name in the host's settings.
        name: String,
        /// Why.
        cause: Error,
    },
}

/// A file that is sent at session start, or something that is sent because of one.
#[derive(Clone, Debug, Serialize)]
pub struct LoadedFile {
    /// Its path. For a hook's text or a tool list, that of the settings file.
    pub path: String,
    /// Its cost, with what the host writes around it.
    pub tokens: usize,
    /// Why it is sent.
    pub via: Via,
    /// Whether only its name and description are sent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub listed: bool,
    /// How many times the host sends it. `tokens` is for all of them.
    #[serde(skip_serializing_if = "is_one")]
    pub copies: usize,
    /// How many more tokens it has, which the host cuts.
    #[serde(skip_serializing_if = "is_zero")]
    pub cut_tokens: usize,
}

/// Some files, and what they cost together.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    /// How many files.
    pub files: usize,
    /// Their cost.
    pub tokens: usize,
}

/// A section of an always-loaded file.
#[derive(Clone, Debug, Serialize)]
pub struct CostlySection {
    /// The file.
    pub path: String,
    /// Where it starts.
    pub line: usize,
    /// Its heading.
    pub heading: String,
    /// Its cost, without subsections.
    pub tokens: usize,
}

/// Counts what the requested agent's host sends. With no agent, it counts the always-load set, and
/// each host that the project has files for.
pub fn run(view: View, request: &BudgetRequest) -> Result<BudgetReport> {
    let mut report = of_session(view, request, &mut first_turn::ServerLists::default())?;
    if request.agent.is_none() {
        // A tokenizer that is asked for is for the set. Each host is judged by its own.
        let request = BudgetRequest {
            tokenizer: None,
            ..request.clone()
        };
        report.agents = of_hosts(view, Host::in_use(view.root()), &request)?;
        report.status = report.costliest().own_status();
    }
    Ok(report)
}

/// The budget of the costliest of all hosts, with every host's as its `agents`.
pub fn of_every_host(view: View, request: &BudgetRequest) -> Result<BudgetReport> {
    let agents = of_hosts(view, Host::all(), request)?;
    let costliest = agents
        .iter()
        .max_by_key(|budget| budget.total)
        .expect("there is a host")
        .clone();
    Ok(BudgetReport {
        agents,
        ..costliest
    })
}

fn of_hosts(
    view: View,
    hosts: impl IntoIterator<Item = Host>,
    request: &BudgetRequest,
) -> Result<Vec<BudgetReport>> {
    let mut lists = first_turn::ServerLists::default();
    let of_host = |host| {
        of_session(
            view,
            &BudgetRequest {
                agent: Some(host),
                ..request.clone()
            },
            &mut lists,
        )
    };
    hosts.into_iter().map(of_host).collect()
}

fn of_session(
    view: View,
    request: &BudgetRequest,
    lists: &mut first_turn::ServerLists,
) -> Result<BudgetReport> {
    let (config, agent) = (view.config(), request.agent);
    let tokenizer = request
        .tokenizer
        .unwrap_or_else(|| survey::tokenizer_for(view, agent));
    let estimated =
        tokenizer.is_estimate() || agent.is_some_and(|host| host.tokenizer() != Some(tokenizer));
    let turn = first_turn::count(view, request, &Counter::new(view, tokenizer), lists)?;
    let total = turn.files.iter().map(|file| file.tokens).sum();
    let status = BudgetStatus::of(total, &config.budget);
    let documents = if status == BudgetStatus::Ok {
        Vec::new()
    } else {
        turn.documents(view, tokenizer)
    };
    let (folder_pages, on_demand) = unloaded(view, &turn.files)?;
    let lists_files = config.always_load_origin().is_some();
    Ok(BudgetReport {
        agent,
        tokenizer,
        estimated,
        target_tokens: config.budget.target_tokens,
        max_tokens: config.budget.max_tokens,
        total,
        status,
        files: turn.files,
        unsent: turn.unsent,
        // The default list names processkit's files, of which most projects have none.
        missing: if lists_files {
            turn.missing
        } else {
            Vec::new()
        },
        problems: turn.problems,
        cuts: turn.cuts,
        notices: turn.notices,
        notes: turn.notes,
        agents: Vec::new(),
        folder_pages,
        on_demand,
        largest_sections: largest_sections(&documents),
        offload_plan: None,
        basis: Basis {
            target_file: config
                .origin("context.budget.target_tokens")
                .map(|(file, _)| file),
            is_at_root: request.folder.is_empty(),
            counts_users_files: request.user,
            index_tokenizer: view.tokenizer(),
        },
    })
}

impl BudgetReport {
    /// This budget and its `agents`, each once.
    pub fn sessions(&self) -> Vec<&Self> {
        let is_among_agents = self.agents.iter().any(|other| other.agent == self.agent);
        (!is_among_agents)
            .then_some(self)
            .into_iter()
            .chain(&self.agents)
            .collect()
    }

    /// The session with the largest total, which decides `status`.
    pub fn costliest(&self) -> &Self {
        self.sessions()
            .into_iter()
            .max_by_key(|budget| budget.total)
            .unwrap_or(self)
    }

    /// Where `total` lies, whatever those of `agents` are.
    pub fn own_status(&self) -> BudgetStatus {
        BudgetStatus::between(self.total, self.target_tokens, self.max_tokens)
    }
}

impl LoadedFile {
    /// Whether it is the text of the file at `path`.
    pub fn is_whole(&self) -> bool {
        self.via.is_whole_file()
    }
}

fn is_one(number: &usize) -> bool {
    *number == 1
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// The pages one level down that are not `loaded`, and the on-demand set.
fn unloaded(view: View, loaded: &[LoadedFile]) -> Result<(Tally, Tally)> {
    let patterns = paths::globs(&view.config().budget.on_demand)?;
    let loaded: HashSet<&str> = loaded.iter().map(|file| file.path.as_str()).collect();
    let (mut pages, mut on_demand) = (Tally::default(), Tally::default());
    for entry in view.entries() {
        let path = entry.path();
        let is_one_down = || {
            view.roots()
                .iter()
                .any(|root| root == paths::parent(paths::parent(path)))
        };
        let tally = match entry.role() {
            FileRole::Page if is_one_down() && !loaded.contains(path) => &mut pages,
            FileRole::Page => continue,
            _ if patterns.is_match(path) => &mut on_demand,
            _ => continue,
        };
        tally.files += 1;
        tally.tokens += entry.tokens();
    }
    Ok((pages, on_demand))
}

fn largest_sections(documents: &[Document]) -> Vec<CostlySection> {
    let mut sections = Vec::new();
    for document in documents.iter().filter(|document| !document.private) {
        let costly = |Section {
                          line,
                          heading,
                          own_tokens,
                          ..
                      }| CostlySection {
            path: document.path.clone(),
            line,
            heading,
            tokens: own_tokens,
        };
        sections.extend(document.outline.sections().into_iter().map(costly));
    }
    sections.sort_by_key(|section| std::cmp::Reverse(section.tokens));
    sections.truncate(LARGEST_SECTIONS);
    sections
}
