//! What the index already knows to be wrong, and the pages that are out of date.

use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::text::counted;
use crate::document::FileRole;
use crate::document::generated::BEGIN;
use crate::index::{View, scan};
use crate::serve::pages::{self, StalePage};

pub fn problems_and_pages(view: View) -> Vec<Diagnostic> {
    let ((stale, unwritable), problems) =
        rayon::join(|| pages::stale_pages(view), || view.problems());
    let problems = problems
        .into_iter()
        .map(|problem| soften_reused_id(view, problem));
    problems
        .chain(unwritable)
        .chain(stale_pages(view, stale))
        .collect()
}

/// Some tools hand an archived document's ID out again, which is less grave than a duplicate.
fn soften_reused_id(view: View, problem: Diagnostic) -> Diagnostic {
    let is_put_away = || {
        scan::is_archive_manifest(&problem.path)
            || view
                .entry(&problem.path)
                .is_some_and(|entry| entry.is_put_away())
    };
    if problem.rule == Rule::DuplicateId && is_put_away() {
        return Diagnostic {
            rule: Rule::ReusedId,
            ..problem
        };
    }
    problem
}

/// Pages that have never been written, or that an earlier release wrote, get one warning for all.
fn stale_pages(view: View, stale: Vec<StalePage>) -> Vec<Diagnostic> {
    let (map, pages): (Vec<_>, Vec<_>) = stale
        .into_iter()
        .partition(|page| page.path == view.config().index.map);
    let (old, pages): (Vec<_>, Vec<_>) = pages.into_iter().partition(|page| page.is_old_layout);
    let mut found: Vec<Diagnostic> = map.iter().map(|map| out_of_date(map, "map")).collect();
    if let Some(top) = topmost(&old) {
        let message = format!(
            "an earlier release laid out {}",
            counted(old.len(), "index page")
        );
        found.push(Diagnostic::new(top, 1, Rule::OldIndex, message));
    }
    match topmost(&pages) {
        Some(top) if !has_generated_page(view) => {
            let message = format!(
                "no index page has been generated yet; {} would be",
                counted(pages.len(), "page")
            );
            found.push(Diagnostic::new(top, 1, Rule::NoIndex, message));
        }
        _ => found.extend(pages.iter().map(|page| out_of_date(page, "index page"))),
    }
    found
}

fn topmost(pages: &[StalePage]) -> Option<&str> {
    pages
        .iter()
        .map(|page| page.path.as_str())
        .min_by_key(|path| path.len())
}

fn has_generated_page(view: View) -> bool {
    let mut pages = view
        .entries()
        .filter(|entry| entry.role() == FileRole::Page);
    pages.any(|page| {
        view.root()
            .read(page.path())
            .is_ok_and(|text| text.contains(BEGIN))
    })
}

fn out_of_date(page: &StalePage, noun: &str) -> Diagnostic {
    let (line, message) = match (&page.current, &page.wanted) {
        (None, _) => (1, format!("the {noun} is missing")),
        (_, None) => (1, "the folder no longer gets an index page".into()),
        (Some(current), Some(wanted)) => {
            let same_lines = current
                .lines()
                .zip(wanted.lines())
                .take_while(|(old, new)| old == new)
                .count();
            (
                current.lines().count().clamp(1, same_lines + 1),
                format!("the {noun} is out of date"),
            )
        }
    };
    Diagnostic::new(&page.path, line, Rule::StaleIndex, message)
}
