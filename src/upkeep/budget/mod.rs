//! What is loaded before the first prompt, against the budget.

mod agents;
mod diff;
mod first_turn;
mod html;
mod report;
pub(crate) mod way_back;

use serde::Serialize;

pub use self::agents::{Budgets, budgets};
pub use self::diff::{BudgetDiff, Comparison, CostChange, CostDiff, budget_diff};
pub use self::html::{BudgetPage, budget_page};
pub use self::way_back::{Offload, WayBack};
pub use crate::base::config::BudgetStatus;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::paths;
use crate::base::tokens::Tokenizer;
use crate::document::{Document, FileRole};
use crate::hosts::{Cut, Host, survey};
use crate::index::View;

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
    /// Where the total lies.
    pub status: BudgetStatus,
    /// What is loaded, in order.
    pub files: Vec<LoadedFile>,
    /// Always-load paths that name no file.
    pub missing: Vec<String>,
    /// Files that cannot be read, and so are not in the total.
    pub problems: Vec<Diagnostic>,
    /// What the host drops at its caps, which is not in the total either.
    pub cuts: Vec<Cut>,
    /// Broken imports, on-demand files that are always loaded, and the like.
    pub notices: Vec<Diagnostic>,
    /// With no `agent`, the budgets of the hosts that the project has files for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<BudgetReport>,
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

/// Counts the always-load set, and what the requested agent's host loads by itself.
pub fn run(view: View, request: &BudgetRequest) -> Result<BudgetReport> {
    let (limits, agent) = (&view.config().budget, request.agent);
    let tokenizer = request.tokenizer.unwrap_or_else(|| survey::tokenizer_for(view, agent));
    let loaded = first_turn::first_turn(view, request, tokenizer)?;
    let total = loaded.files.iter().map(|file| file.tokens).sum();
    let status = BudgetStatus::of(total, limits);
    let (folder_pages, on_demand) = unloaded(view, &loaded.files)?;
    let estimated = tokenizer.is_estimate() || agent.is_some_and(|it| it.tokenizer() != Some(tokenizer));
    Ok(BudgetReport {
        agent,
        tokenizer,
        estimated,
        way_back: way_back::way_back(view, &loaded, estimated),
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
            None => agents::budgets_of(
                view,
                Host::in_use(view.root()),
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
        target_origin: view.config().origin("context.budget.target_tokens"),
        is_configured: view.config().always_load_origin().is_some(),
        index_tokenizer: view.tokenizer(),
    })
}

/// The pages one level down that are not `loaded`, and the on-demand set.
fn unloaded(view: View, loaded: &[LoadedFile]) -> Result<(Tally, Tally)> {
    let patterns = paths::globs(&view.config().budget.on_demand)?;
    let (mut pages, mut on_demand) = (Tally::default(), Tally::default());
    for entry in view.entries() {
        let path = entry.path();
        let is_one_down = || view.roots().iter().any(|root| root == paths::parent(paths::parent(path)));
        let tally = match entry.role() {
            FileRole::Page if is_one_down() && loaded.iter().all(|file| file.path != path) => &mut pages,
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
    for Document { path, outline, .. } in documents.iter().filter(|document| !document.private) {
        let costly = |it: crate::document::Section| CostlySection {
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
