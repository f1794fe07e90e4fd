//! What is wrong with the start of a session: its cost, its imports, and what a host would cut.

use super::Scope;
use super::files::ProjectFiles;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::paths;
use crate::hosts::caps::Reach;
use crate::hosts::profile::Source;
use crate::hosts::{AGENTS_FILE, Cut, Host, survey};
use crate::index::View;
use crate::upkeep::budget::{self, BudgetReport, BudgetRequest, BudgetStatus};
use crate::upkeep::check::tree;

pub struct Loading {
    pub breaches: Vec<Diagnostic>,
    /// The totals that are over budget, if any file that counts towards them is in scope.
    pub totals: Vec<Diagnostic>,
    /// The files whose text some session starts with.
    pub files: Vec<String>,
}

pub(super) fn loading_breaches(view: View, scope: &Scope, files: &ProjectFiles) -> Result<Loading> {
    let own = budget::run(view, &BudgetRequest::default())?;
    let mut loading =
        Loading { breaches: shared_cap_cuts(view, files)?, totals: Vec::new(), files: Vec::new() };
    if let Some((file, line)) = view.config().always_load_origin() {
        let missing = |path| {
            Diagnostic::new(
                file,
                line,
                Rule::MissingFile,
                format!("the always-load list names {path}, which does not exist"),
            )
        };
        loading.breaches.extend(own.missing.iter().map(missing));
    }
    for budget in [&own].into_iter().chain(&own.agents) {
        loading.breaches.extend(budget.problems.iter().map(|problem| tree::breach_of(view, problem.clone())));
        loading.breaches.extend(budget.notices.iter().cloned());
        loading.breaches.extend(budget.cuts.iter().map(breach_of_cut));
        loading.files.extend(budget.files.iter().filter(|file| !file.listed).map(|file| file.path.clone()));
        // A host that is no worse off than the set itself is no news.
        let is_news = budget.agent.is_none() || budget.status > own.status;
        if is_news && budget.files.iter().any(|file| scope.covers(&file.path)) {
            loading.totals.extend(over_budget(budget));
        }
    }
    Ok(loading)
}

/// A cap that all of a chain of AGENTS.md files share may bite only in some deep folder, and
/// the host needs no file of its own to be in use.
fn shared_cap_cuts(view: View, files: &ProjectFiles) -> Result<Vec<Diagnostic>> {
    let shares_a_cap = |source: &Source| {
        source.files.iter().any(|name| name == AGENTS_FILE)
            && source.caps.iter().any(|cap| cap.on == Reach::All)
    };
    let (mut breaches, in_use) = (Vec::<Diagnostic>::new(), Host::in_use(view.root()));
    let mut folders: Vec<&str> =
        files.all.iter().filter(|it| paths::name(it) == AGENTS_FILE).map(|it| paths::parent(it)).collect();
    folders.sort();
    for host in Host::all().filter(|host| host.profile().sources.iter().any(shares_a_cap)) {
        let rule = if in_use.contains(&host) { Rule::HostCut } else { Rule::OtherHostCut };
        for folder in &folders {
            let survey = survey::survey(view, host, folder, false)?;
            for Cut { path, line, message, .. } in survey.cuts.iter().filter(|cut| !cut.is_of_list) {
                let place = if folder.is_empty() { String::new() } else { format!("started in {folder}/, ") };
                if breaches.iter().all(|known| (&known.path, known.line) != (path, *line)) {
                    breaches.push(Diagnostic::new(path, *line, rule, place + message));
                }
            }
        }
    }
    Ok(breaches)
}

/// The finding stands on the file that costs most.
fn over_budget(budget: &BudgetReport) -> Option<Diagnostic> {
    let (rule, message) = match (budget.agent, budget.status) {
        (_, BudgetStatus::Ok) => return None,
        (Some(_), _) => (Rule::HostBudget, budget.verdict()),
        (None, BudgetStatus::OverTarget) => (Rule::OverTarget, budget.verdict()),
        (None, BudgetStatus::OverMax) => (Rule::OverMax, budget.verdict()),
    };
    Some(Diagnostic::new(&budget.files.iter().max_by_key(|file| file.tokens)?.path, 1, rule, message))
}

/// How much of a skill list a host keeps depends on the model, so that loss is not certain.
fn breach_of_cut(cut: &Cut) -> Diagnostic {
    Diagnostic::new(
        &cut.path,
        cut.line,
        if cut.is_of_list { Rule::SkillListCut } else { Rule::HostCut },
        &cut.message,
    )
}
