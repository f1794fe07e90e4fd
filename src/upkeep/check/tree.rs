//! What the index already knows to be wrong, and the pages that are out of date.

use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::text::counted;
use crate::document::FileRole;
use crate::document::generated::BEGIN;
use crate::index::{View, scan};
use crate::serve::pages::{self, StalePage};

pub(super) fn tree_breaches(view: View) -> Vec<Diagnostic> {
    let ((stale, unwritable), problems) = rayon::join(|| pages::stale_pages(view), || view.problems());
    let problems = problems.into_iter().chain(unwritable).map(|problem| breach_of(view, problem));
    problems.chain(page_breaches(view, &stale)).collect()
}

/// Some tools hand an archived document's ID out again, which is less grave than a duplicate.
pub(super) fn breach_of(view: View, problem: Diagnostic) -> Diagnostic {
    let is_put_away = || {
        let entry = view.with_archived(true).entry(&problem.path);
        scan::is_archive_manifest(&problem.path) || entry.is_some_and(|entry| entry.is_put_away())
    };
    if problem.rule == Rule::DuplicateId && is_put_away() {
        return Diagnostic { rule: Rule::ReusedId, ..problem };
    }
    problem
}

/// A project that has never had pages is told so once, and is not failed for it.
fn page_breaches(view: View, stale: &[StalePage]) -> Vec<Diagnostic> {
    let Some(top) = stale.iter().min_by_key(|page| page.path.len()) else { return Vec::new() };
    let mut pages = view.entries().filter(|entry| entry.role() == FileRole::Page);
    if !pages.any(|page| view.root().read(page.path()).is_ok_and(|text| text.contains(BEGIN))) {
        let message =
            format!("no index page has been generated yet; {} would be", counted(stale.len(), "page"));
        return vec![Diagnostic::new(&top.path, 1, Rule::NoIndex, message)];
    }
    let report = |StalePage { path, current, wanted }: &StalePage| {
        let (line, message) = match (current, wanted) {
            (None, _) => (1, "the index page is missing"),
            (_, None) => (1, "the page's folder has no documents left"),
            (Some(current), Some(wanted)) => {
                let same = current.lines().zip(wanted.lines()).take_while(|(a, b)| a == b).count();
                (current.lines().count().clamp(1, same + 1), "the index page is out of date")
            }
        };
        Diagnostic::new(path, line, Rule::StaleIndex, message)
    };
    stale.iter().map(report).collect()
}
