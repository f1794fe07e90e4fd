//! What is loaded before the first prompt, against the budget.

mod agents;
mod diff;
mod first_turn;
mod html;
mod report;
mod way_back;

use serde::Serialize;

pub use self::agents::Budgets;
pub use self::diff::{BudgetDiff, Comparison, CostChange, CostDiff};
pub use self::html::BudgetPage;
pub use self::way_back::{Offload, WayBack};
use crate::{BudgetConfig, Cut, Document, Host, Notice, Problem, Result, Role, Snapshot, Tokenizer, paths};

const LARGEST_SECTIONS: usize = 5;

/// What to count.
#[derive(Clone, Debug, Default)]
pub struct BudgetRequest {
    /// Count with this instead of the configured tokenizer, or the agent's.
    pub tokenizer: Option<Tokenizer>,
    /// Count what this host loads, besides the always-load set.
    pub agent: Option<Host>,
    /// The project's folder in which a host is started. Empty for the root.
    pub folder: String,
    /// Count the user's own files too: those in their home folder, and above the project.
    pub user: bool,
}

/// The answer to [`Snapshot::budget`].
#[derive(Clone, Debug, Serialize)]
pub struct Budget {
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
    /// Where the total lies.
    pub status: BudgetStatus,
    /// What is loaded, in order.
    pub files: Vec<LoadedFile>,
    /// Always-load paths that name no file.
    pub missing: Vec<String>,
    /// Files that cannot be read, and so are not in the total.
    pub problems: Vec<Problem>,
    /// What the host drops at its caps, which is not in the total either.
    pub cuts: Vec<Cut>,
    /// Broken imports, on-demand files that are always loaded, and the like.
    pub notices: Vec<Notice>,
    /// With no `agent`, the budgets of the hosts that the project has files for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<Budget>,
    /// The index pages one level below the roots, which are not loaded.
    pub folder_pages: Tally,
    /// The documents that are to be loaded on demand.
    pub on_demand: Tally,
    /// Over target, the sections that cost most.
    pub largest_sections: Vec<CostlySection>,
    /// Over target, the fewest moves that bring it back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub way_back: Option<WayBack>,
    /// The file and line at which the project sets its target.
    #[serde(skip)]
    target_origin: Option<(&'static str, usize)>,
    /// Whether the project's own config lists the files, so that a missing one is a mistake.
    #[serde(skip)]
    is_configured: bool,
    /// Whether the user's own files were counted.
    #[serde(skip)]
    user: bool,
    /// The tokenizer behind the two tallies.
    #[serde(skip)]
    index_tokenizer: Tokenizer,
}

/// Where a total lies against the two limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BudgetStatus {
    /// At or under the target.
    Ok,
    /// Over the target, but not the maximum.
    OverTarget,
    /// Over the maximum.
    OverMax,
}

/// A file that is loaded at session start.
#[derive(Clone, Debug, Serialize)]
pub struct LoadedFile {
    /// Its path.
    pub path: String,
    /// Its cost.
    pub tokens: usize,
    /// Why it is loaded.
    pub via: String,
    /// Whether only its name and description are loaded.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub listed: bool,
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

impl BudgetStatus {
    pub(crate) fn of(total: usize, limits: &BudgetConfig) -> Self {
        match total {
            _ if total > limits.max_tokens => Self::OverMax,
            _ if total > limits.target_tokens => Self::OverTarget,
            _ => Self::Ok,
        }
    }
}

impl Snapshot {
    /// Counts the always-load set, and what the requested agent's host loads by itself.
    pub fn budget(&self, request: &BudgetRequest) -> Result<Budget> {
        let (limits, agent) = (&self.config.budget, request.agent);
        let tokenizer = request.tokenizer.unwrap_or_else(|| self.tokenizer_for(agent));
        let loaded = self.first_turn(request, tokenizer)?;
        let total = loaded.files.iter().map(|file| file.tokens).sum();
        let status = BudgetStatus::of(total, limits);
        let (folder_pages, on_demand) = self.unloaded(&loaded.files)?;
        let estimated = tokenizer.is_estimate() || agent.is_some_and(|it| it.tokenizer() != Some(tokenizer));
        Ok(Budget {
            agent,
            tokenizer,
            estimated,
            way_back: self.way_back(&loaded, estimated),
            target_tokens: limits.target_tokens,
            max_tokens: limits.max_tokens,
            total,
            status,
            files: loaded.files,
            missing: loaded.missing,
            problems: loaded.problems,
            cuts: loaded.cuts,
            notices: loaded.notices,
            agents: match agent {
                None => self.budgets_of(
                    Host::in_use(&self.root),
                    &BudgetRequest { tokenizer: None, ..request.clone() },
                )?,
                Some(_) => Vec::new(),
            },
            user: request.user,
            folder_pages,
            on_demand,
            largest_sections: if status == BudgetStatus::Ok {
                Vec::new()
            } else {
                largest_sections(&loaded.documents)
            },
            target_origin: self.config.origin("context.budget.target_tokens"),
            is_configured: self.config.always_load_origin().is_some(),
            index_tokenizer: self.tokenizer(),
        })
    }

    /// The pages one level down that are not `loaded`, and the on-demand set.
    fn unloaded(&self, loaded: &[LoadedFile]) -> Result<(Tally, Tally)> {
        let patterns = paths::globs(&self.config.budget.on_demand)?;
        let (mut pages, mut on_demand) = (Tally::default(), Tally::default());
        for entry in self.entries().filter(|entry| !entry.is_private() && !entry.is_archived()) {
            let path = entry.path();
            let is_one_down = || self.roots().iter().any(|root| root == paths::parent(paths::parent(path)));
            let tally = match entry.role() {
                Role::Page if is_one_down() && loaded.iter().all(|file| file.path != path) => &mut pages,
                Role::Page => continue,
                _ if patterns.is_match(path) => &mut on_demand,
                _ => continue,
            };
            tally.files += 1;
            tally.tokens += entry.tokens();
        }
        Ok((pages, on_demand))
    }
}

fn largest_sections(documents: &[Document]) -> Vec<CostlySection> {
    let mut sections = Vec::new();
    for Document { path, outline, .. } in documents.iter().filter(|document| !document.private) {
        let costly = |it: crate::Section| CostlySection {
            path: path.clone(),
            line: it.line,
            heading: it.heading,
            tokens: it.own_tokens,
        };
        sections.extend(outline.sections().into_iter().map(costly));
    }
    sections.sort_by_key(|section| std::cmp::Reverse(section.tokens));
    sections.truncate(LARGEST_SECTIONS);
    sections
}
