//! What is wrong with the start of a session: its cost, its imports, and what a host would cut.

use super::Scope;
use super::files::ProjectFiles;
use crate::hosts::AGENTS_FILE;
use crate::hosts::caps::Reach;
use crate::hosts::profile::Source;
use crate::{
    Breach, Budget, BudgetRequest, BudgetStatus, Concern, Cut, Host, Notice, Result, Snapshot, paths,
};

pub struct Loading {
    pub breaches: Vec<Breach>,
    /// The totals that are over budget, if any file that counts towards them is in scope.
    pub totals: Vec<Breach>,
    /// The files whose text some session starts with.
    pub files: Vec<String>,
}

impl Snapshot {
    pub(super) fn loading_breaches(&self, scope: &Scope, files: &ProjectFiles) -> Result<Loading> {
        let own = self.budget(&BudgetRequest::default())?;
        let mut loading =
            Loading { breaches: self.shared_cap_cuts(files)?, totals: Vec::new(), files: Vec::new() };
        if let Some((file, line)) = self.config.always_load_origin() {
            let missing = |path| {
                Breach::new(
                    file,
                    line,
                    "missing-file",
                    format!("the always-load list names {path}, which does not exist"),
                )
            };
            loading.breaches.extend(own.missing.iter().map(missing));
        }
        for budget in [&own].into_iter().chain(&own.agents) {
            loading.breaches.extend(budget.problems.iter().map(|problem| self.breach_of(problem.clone())));
            loading.breaches.extend(budget.notices.iter().map(breach_of_notice));
            loading.breaches.extend(budget.cuts.iter().map(breach_of_cut));
            loading
                .files
                .extend(budget.files.iter().filter(|file| !file.listed).map(|file| file.path.clone()));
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
    fn shared_cap_cuts(&self, files: &ProjectFiles) -> Result<Vec<Breach>> {
        let shares_a_cap = |source: &Source| {
            source.files.iter().any(|name| name == AGENTS_FILE)
                && source.caps.iter().any(|cap| cap.on == Reach::All)
        };
        let (mut breaches, in_use) = (Vec::<Breach>::new(), Host::in_use(&self.root));
        let mut folders: Vec<&str> = files
            .all
            .iter()
            .filter(|it| paths::name(it) == AGENTS_FILE)
            .map(|it| paths::parent(it))
            .collect();
        folders.sort();
        for host in Host::all().filter(|host| host.profile().sources.iter().any(shares_a_cap)) {
            let rule = if in_use.contains(&host) { "host-cut" } else { "other-host-cut" };
            for folder in &folders {
                let survey = self.survey(host, folder, false)?;
                for Cut { path, line, message, .. } in survey.cuts.iter().filter(|cut| !cut.is_of_list) {
                    let place =
                        if folder.is_empty() { String::new() } else { format!("started in {folder}/, ") };
                    if breaches.iter().all(|known| (&known.path, known.line) != (path, *line)) {
                        breaches.push(Breach::new(path, *line, rule, place + message));
                    }
                }
            }
        }
        Ok(breaches)
    }
}

/// The finding stands on the file that costs most.
fn over_budget(budget: &Budget) -> Option<Breach> {
    let (rule, message) = match (budget.agent, budget.status) {
        (_, BudgetStatus::Ok) => return None,
        (Some(_), _) => ("host-budget", budget.verdict()),
        (None, BudgetStatus::OverTarget) => ("over-target", budget.verdict()),
        (None, BudgetStatus::OverMax) => ("over-max", budget.verdict()),
    };
    Some(Breach::new(&budget.files.iter().max_by_key(|file| file.tokens)?.path, 1, rule, message))
}

/// How much of a skill list a host keeps depends on the model, so that loss is not certain.
fn breach_of_cut(cut: &Cut) -> Breach {
    Breach::new(&cut.path, cut.line, if cut.is_of_list { "skill-list-cut" } else { "host-cut" }, &cut.message)
}

fn breach_of_notice(Notice { path, line, rule, message }: &Notice) -> Breach {
    let rule = match rule {
        Concern::BrokenImport => "broken-import",
        Concern::Outside => "outside-import",
        Concern::OnDemandLoaded => "on-demand-loaded",
        Concern::AgentsFileUnread => "agents-file-unread",
    };
    Breach::new(path, *line, rule, message)
}
