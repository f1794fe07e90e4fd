//! The `INDEX.md` pages: level 0 of the tree.

mod folders;
mod page;
pub(crate) mod splice;
mod write;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use self::folders::{Folder, has_foreign_page};
use self::page::Page;
use crate::base::config::FORMAT;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{ErrorKind, Result};
use crate::base::git::Absent;
use crate::base::paths;
use crate::document::FileRole;
use crate::document::generated::{GUARDED_PAGE, PAGE};
use crate::index::{Changes, View};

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

/// A page that is not what it should be.
#[derive(Clone, Debug, Serialize)]
pub struct StalePage {
    /// Its path.
    pub path: String,
    /// Its text now; `None` if it does not exist.
    #[serde(skip)]
    pub current: Option<String>,
    /// The text that it should have; `None` if it should not exist.
    #[serde(skip)]
    pub wanted: Option<String>,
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
    /// No folder gets pages.
    NoTree,
}

/// Reports on the index, and writes or checks the pages.
pub fn run(view: View, pages: Pages) -> Result<IndexReport> {
    let view = view.with_private(false).with_archived(true);
    let (mut stale, mut problems) = if pages == Pages::Skip { Default::default() } else { stale_pages(view) };
    let (mut written, mut notes) = (Vec::new(), Vec::new());
    if pages == Pages::Write {
        let is_new_guarded = |page: &StalePage| {
            let is_new = page.current.is_none() && page.path.ends_with(GUARDED_PAGE);
            is_new && !has_namesake_of_page(view, paths::parent(&page.path))
        };
        notes.extend(stale.iter().any(is_new_guarded).then_some(IndexNote::GuardedPages));
        let (done, failures) = write::write_pages(view.root(), std::mem::take(&mut stale));
        written = done;
        problems.extend(failures);
    }
    if pages != Pages::Skip && view.roots().is_empty() && view.config().page_folders().is_none() {
        notes.push(IndexNote::NoTree);
    }
    problems.extend(view.problems());
    problems.sort();
    let documents = view.entries().filter(|entry| entry.role() != FileRole::Page).count();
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

/// The pages that differ from what the documents call for, and those that cannot be told.
pub fn stale_pages(view: View) -> (Vec<StalePage>, Vec<Diagnostic>) {
    // Pages are committed, so they are the same for every reader. They count what is archived.
    let view = view.with_private(false).with_archived(true);
    let folders = folders::folders(view);
    let guarded = guarded_folders(view);
    let page_of = |folder: &str| {
        let is_guarded = !has_foreign_page(folder) && guarded.iter().any(|top| paths::is_within(folder, top));
        let needs_other_name = is_guarded || has_namesake_of_page(view, folder);
        paths::join(folder, if needs_other_name { GUARDED_PAGE } else { PAGE })
    };
    let block_of = |path: &str, folder: &Folder| {
        let target = |child: &str| {
            Some(page_of(child)).filter(|page| !has_foreign_page(child) || view.is_indexed(page))
        };
        let children = folder
            .children
            .iter()
            .map(|&child| (child, &folders[child], target(child).unwrap_or(format!("{child}/"))));
        Page {
            view: view,
            path,
            folder,
            children: children.collect(),
            is_root: view.page_folders().iter().any(|it| it == path),
        }
        .block()
    };
    let own = folders.par_iter().filter(|(path, _)| !has_foreign_page(path));
    let mut blocks: BTreeMap<String, Option<String>> =
        own.map(|(path, it)| (page_of(path), Some(block_of(path, it)))).collect();
    // A page whose folder has no documents left loses its block.
    let is_ours = |path: &&str| {
        view.config().index.is_in_tree(path)
            || view.page_folders().iter().any(|top| paths::is_within(path, top))
    };
    for path in
        view.entries().filter(|entry| entry.role() == FileRole::Page).map(|it| it.path()).filter(is_ours)
    {
        if !FORMAT.layout.foreign_pages.iter().any(|foreign| foreign == path) {
            blocks.entry(path.into()).or_default();
        }
    }
    // A page must not lose what this checkout merely lacks.
    let absent = Absent::of(view.root());
    blocks.retain(|page, _| !absent.may_hold_documents_in(paths::parent(page)));
    let outcomes: Vec<_> =
        blocks.par_iter().map(|(path, block)| compare(view, path, block.as_deref())).collect();
    let (mut stale, mut problems) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        outcome.map_or_else(|problem| problems.push(problem), |page| stale.extend(page));
    }
    (stale, problems)
}

fn compare(view: View, path: &str, block: Option<&str>) -> Result<Option<StalePage>, Diagnostic> {
    let refuse = |cause: String| Diagnostic::new(path, 1, Rule::UnwritableIndex, cause);
    // Writing through a link would put this folder's block into some other file.
    if view.root().path().join(path).is_symlink() {
        return Err(refuse("the page is a link, so it is left as it is".into()));
    }
    let bytes = match view.root().read_bytes(path) {
        Ok(bytes) => Some(bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(refuse(error.to_string())),
    };
    let wanted = splice::splice(path, bytes.as_deref().unwrap_or_default(), block)?;
    let current = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
    let is_stale = current != wanted && (current.is_some() || block.is_some());
    Ok(is_stale.then(|| StalePage { path: path.into(), current, wanted }))
}

/// Whether `folder` has an `index.md`, beside which most disks cannot hold an `INDEX.md`.
fn has_namesake_of_page(view: View, folder: &str) -> bool {
    let holds = |name: &str| view.is_indexed(&paths::join(folder, name));
    (holds("index.md") || holds("Index.md")) && !holds(PAGE)
}

fn guarded_folders(view: View) -> Vec<String> {
    let tree = &FORMAT.layout.tree;
    let is_installed = |skill: &str| {
        ["skills", "skills/processkit"].iter().any(|it| view.root().exists(&format!("{tree}/{it}/{skill}")))
    };
    let guards = FORMAT.layout.page_guards.iter().filter(|(skill, _)| is_installed(skill));
    guards.flat_map(|(_, folders)| folders).map(|folder| paths::join(tree, folder)).collect()
}

impl IndexReport {
    /// Whether every page is known to be up to date.
    pub fn pages_are_current(&self) -> bool {
        self.stale.is_empty() && self.problems.iter().all(|problem| problem.rule != Rule::UnwritableIndex)
    }
}
