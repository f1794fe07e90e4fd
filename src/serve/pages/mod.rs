//! The overviews that ctxdex writes into a project: the `INDEX.md` pages, and the map.

mod current;
mod data;
mod describe;
mod folders;
mod frame;
pub mod map;
mod page;
mod rounding;
pub(crate) mod splice;
mod stale;
mod write;

use std::collections::BTreeMap;

use serde::Serialize;

pub(crate) use self::current::CurrentPages;
pub use self::stale::{StalePage, stale_pages};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::paths;
use crate::document::FileRole;
use crate::document::generated::GUARDED_PAGE;
use crate::index::{Changes, View};
#[cfg(fuzzing)]
pub use {self::splice::PageFile, crate::document::generated::INDEX};

/// What [`run`] does about the pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pages {
    /// Bring them up to date.
    #[default]
    Write,
    /// Report those that are stale.
    Check,
    /// Leave them alone.
    Skip,
}

/// The answer to [`run`].
#[derive(Clone, Debug, Serialize)]
pub struct IndexReport {
    /// How many documents there are, private ones and index pages aside.
    pub documents: usize,
    /// How many documents of each type that cannot be read were skipped, by extension.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub skipped: BTreeMap<String, usize>,
    /// What changed since the last refresh.
    #[serde(flatten)]
    pub changes: Changes,
    /// The pages that were written, or removed because their folder has no documents left.
    pub written: Vec<String>,
    /// The pages that a check found stale.
    pub stale: Vec<StalePage>,
    /// What is wrong with files or pages.
    pub problems: Vec<Diagnostic>,
    /// Things worth knowing.
    pub notes: Vec<IndexNote>,
    /// What [`Project::embed`](crate::index::Project::embed) did, where the caller has run it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantic: Option<crate::find::semantic::Coverage>,
}

/// Something worth knowing about a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IndexNote {
    /// Some new pages have another name than usual, to keep clear of processkit's tools.
    GuardedPages,
    /// So many pages are still true, and have the layout of an earlier release.
    OldLayout(usize),
    /// No folder gets pages, and there is no map.
    NoTree,
}

/// Reports on the index, and writes or checks the pages.
pub fn run(view: View, pages: Pages) -> Result<IndexReport> {
    let view = view.with_private(false).with_archived(true);
    let _turn = (pages == Pages::Write).then(|| write::take_turn(view));
    let (mut stale, mut problems) = if pages == Pages::Skip {
        Default::default()
    } else {
        stale_pages(view)
    };
    let (mut written, mut notes) = (Vec::new(), Vec::new());
    if pages == Pages::Write {
        let is_new_guarded = |page: &StalePage| {
            let is_new = page.current.is_none() && page.path.ends_with(GUARDED_PAGE);
            is_new && !stale::has_namesake_of_page(view, paths::parent(&page.path))
        };
        notes.extend(
            stale
                .iter()
                .any(is_new_guarded)
                .then_some(IndexNote::GuardedPages),
        );
        let (done, failures) = write::write_pages(view.root(), std::mem::take(&mut stale));
        written = done;
        problems.extend(failures);
    }
    let old_pages = stale.extract_if(.., |page| page.is_old_layout).count();
    notes.extend((old_pages > 0).then_some(IndexNote::OldLayout(old_pages)));
    let has_chosen = view.config().page_folders().is_some() || !view.config().index.map.is_empty();
    if pages != Pages::Skip && view.roots().is_empty() && !has_chosen {
        notes.push(IndexNote::NoTree);
    }
    problems.extend(view.problems());
    problems.sort();
    let documents = view
        .entries()
        .filter(|entry| entry.role() != FileRole::Page)
        .count();
    Ok(IndexReport {
        documents,
        skipped: view.unread_documents(),
        changes: view.changes().clone(),
        written,
        stale,
        problems,
        notes,
        semantic: None,
    })
}

impl IndexReport {
    /// Whether every page is known to be up to date.
    pub fn pages_are_current(&self) -> bool {
        self.stale.is_empty()
            && self
                .problems
                .iter()
                .all(|problem| problem.rule != Rule::UnwritableIndex)
    }
}
