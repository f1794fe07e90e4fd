//! What is wrong with the start of a session: its cost, its imports, and what a host would cut.

use foldhash::HashSet;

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

pub struct Loading {
    pub breaches: Vec<Diagnostic>,
    /// The totals that are over budget, if any file that counts towards them is in scope.
    pub totals: Vec<Diagnostic>,
    /// The files whose text some session starts with.
    pub files: Vec<String>,
}

pub(super) fn loading_breaches(view: View, scope: &Scope, files: &ProjectFiles) -> Result<Loading> {
    let report = budget::run(view, &BudgetRequest::default())?;
    let mut loading = Loading {
        breaches: shared_cap_cuts(view, files)?,
        totals: Vec::new(),
        files: Vec::new(),
    };
    if let Some((file, line)) = view.config().always_load_origin() {
        for path in &report.missing {
            let message = format!("the always-load list names {path}, which does not exist");
            loading
                .breaches
                .push(Diagnostic::new(file, line, Rule::MissingFile, message));
        }
    }
    for session in report.sessions() {
        loading.breaches.extend(session.problems.iter().cloned());
        loading.breaches.extend(session.notices.iter().cloned());
        loading
            .breaches
            .extend(session.cuts.iter().map(breach_of_cut));
        loading.files.extend(
            session
                .files
                .iter()
                .filter(|file| file.is_whole())
                .map(|file| file.path.clone()),
        );
    }

    let mut in_scope = report.sessions();
    in_scope.retain(|session| session.files.iter().any(|file| scope.covers(&file.path)));
    in_scope.sort_by_key(|session| session.total);
    if let Some(costliest) = in_scope.pop() {
        let is_over_max = costliest.own_status() == BudgetStatus::OverMax;
        loading.totals.extend(over_budget(
            costliest,
            if is_over_max {
                Rule::OverMax
            } else {
                Rule::OverTarget
            },
        ));
    }
    // Another host that is no worse off than the set itself is no news.
    let others = in_scope
        .into_iter()
        .filter(|session| session.own_status() > report.own_status());
    loading
        .totals
        .extend(others.filter_map(|session| over_budget(session, Rule::HostBudget)));
    Ok(loading)
}

/// A cap that all of a chain of AGENTS.md files share may bite only in some deep folder, and
/// the host needs no file of its own to be in use.
fn shared_cap_cuts(view: View, files: &ProjectFiles) -> Result<Vec<Diagnostic>> {
    let shares_a_cap = |source: &Source| {
        source.files.iter().any(|name| name == AGENTS_FILE)
            && source.caps.iter().any(|cap| cap.on == Reach::All)
    };
    let agents_files = files
        .all
        .iter()
        .filter(|path| paths::name(path) == AGENTS_FILE);
    let mut folders: Vec<&str> = agents_files.map(|path| paths::parent(path)).collect();
    folders.sort();
    let is_private = |path: &str, text: &str| view.hides_file(path, text).is_some();

    let (mut breaches, mut places) = (Vec::new(), HashSet::default());
    for host in Host::all().filter(|host| host.profile().sources.iter().any(shares_a_cap)) {
        let rule = if Host::in_use(view.root()).contains(&host) {
            Rule::HostCut
        } else {
            Rule::OtherHostCut
        };
        for folder in &folders {
            for cut in survey::instructions_of(view.root(), host, folder, &is_private)?.cuts {
                if places.insert((cut.path.clone(), cut.line)) {
                    let start = if folder.is_empty() {
                        String::new()
                    } else {
                        format!("started in {folder}/, ")
                    };
                    breaches.push(Diagnostic::new(
                        &cut.path,
                        cut.line,
                        rule,
                        start + &cut.message(),
                    ));
                }
            }
        }
    }
    Ok(breaches)
}

/// The finding stands on the file that costs most.
fn over_budget(session: &BudgetReport, rule: Rule) -> Option<Diagnostic> {
    let costliest = session
        .files
        .iter()
        .max_by_key(|file| (file.is_whole(), file.tokens))?;
    (session.own_status() != BudgetStatus::Ok)
        .then(|| Diagnostic::new(&costliest.path, 1, rule, session.own_verdict()))
}

/// How much of a skill list a host keeps depends on the model, so that loss is not certain.
fn breach_of_cut(cut: &Cut) -> Diagnostic {
    let rule = if cut.is_of_list {
        Rule::SkillListCut
    } else {
        Rule::HostCut
    };
    Diagnostic::new(&cut.path, cut.line, rule, cut.message())
}
