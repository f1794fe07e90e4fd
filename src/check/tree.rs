//! What the index already knows to be wrong, and the pages that are out of date.

use crate::document::generated::BEGIN;
use crate::text::counted;
use crate::{Breach, Flaw, Problem, Role, Snapshot, StalePage, scan};

impl Snapshot {
    pub(super) fn tree_breaches(&self) -> Vec<Breach> {
        let ((stale, unwritable), problems) = rayon::join(|| self.stale_pages(), || self.problems());
        let problems = problems.into_iter().chain(unwritable).map(|problem| self.breach_of(problem));
        problems.chain(self.page_breaches(&stale)).collect()
    }

    pub(super) fn breach_of(&self, Problem { path, line, rule, message }: Problem) -> Breach {
        let is_put_away =
            || scan::is_archive_manifest(&path) || self.entry(&path).is_some_and(|it| it.is_put_away());
        let rule = match rule {
            Flaw::Unreadable => "unreadable",
            Flaw::Frontmatter => "frontmatter",
            Flaw::Date => "date",
            // Some tools hand an archived document's ID out again.
            Flaw::DuplicateId if is_put_away() => "reused-id",
            Flaw::DuplicateId => "duplicate-id",
            Flaw::Page => "unwritable-index",
        };
        Breach { path, line, rule, message }
    }

    /// A project that has never had pages is told so once, and is not failed for it.
    fn page_breaches(&self, stale: &[StalePage]) -> Vec<Breach> {
        let Some(top) = stale.iter().min_by_key(|page| page.path.len()) else { return Vec::new() };
        let mut pages = self.entries().filter(|entry| entry.role() == Role::Page);
        if !pages.any(|page| self.root.read(page.path()).is_ok_and(|text| text.contains(BEGIN))) {
            let message =
                format!("no index page has been generated yet; {} would be", counted(stale.len(), "page"));
            return vec![Breach::new(&top.path, 1, "no-index", message)];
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
            Breach::new(path, line, "stale-index", message)
        };
        stale.iter().map(report).collect()
    }
}
