//! Works out what each page and the map should say, and compares that with the files.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::folders::{self, Folders, has_foreign_page};
use super::frame::{self, Frame, say_the_same};
use super::map;
use super::page::{Child, Page};
use super::splice::PageFile;
use crate::base::config::FORMAT;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{ErrorKind, Result};
use crate::base::git::Absent;
use crate::base::paths;
use crate::document::FileRole;
use crate::document::generated::{BEGIN, GUARDED_PAGE, INDEX, MAP, Markers, PAGE};
use crate::edit::Plan;
use crate::index::View;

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
    /// Whether it is still true, and differs only because an earlier release laid it out.
    #[serde(skip)]
    pub is_old_layout: bool,
}

impl StalePage {
    /// Plans to bring it up to date, unless it has changed since it was compared.
    pub fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let [current, wanted] =
            [&self.current, &self.wanted].map(|text| text.as_deref().map(str::as_bytes));
        plan.replace(&self.path, current, wanted)
    }
}

/// The pages that differ from what the documents call for, the map among them, and what is wrong
/// with those that cannot be told.
pub fn stale_pages(view: View) -> (Vec<StalePage>, Vec<Diagnostic>) {
    let (mut stale, mut problems) = (Vec::new(), Vec::new());
    for (_, outcome) in compare_all(view) {
        match outcome {
            Ok(page) => stale.extend(page),
            Err(problem) => problems.push(problem),
        }
    }
    (stale, problems)
}

/// The stale page, if it is one.
pub(super) type Outcome = Result<Option<StalePage>, Diagnostic>;

/// The outcome for each page that this checkout can work out, by its path.
pub(super) fn compare_all(view: View) -> Vec<(String, Outcome)> {
    let pages = Pages::of(view);
    let absent = Absent::of(view.root());
    let mut files = pages.files();
    // A sparse checkout cannot tell what a page should say of the documents that it lacks.
    files.retain(|path, _| !absent.may_hold_documents_in(paths::parent(path)));
    let mut outcomes: Vec<_> = files
        .par_iter()
        .map(|(path, folder)| (path.clone(), pages.compare_page(path, *folder)))
        .collect();
    let map = &view.config().index.map;
    if !map.is_empty() && !absent.may_hold_documents_in("") {
        outcomes.push((map.clone(), pages.compare_map(map)));
    }
    outcomes
}

struct Pages<'a> {
    view: View<'a>,
    tops: &'a [String],
    folders: Folders<'a>,
    /// The folders in and below which a page must not be called `INDEX.md`.
    guarded: Vec<String>,
    is_linted: bool,
}

impl<'a> Pages<'a> {
    fn of(view: View<'a>) -> Self {
        // Pages are committed, so they are the same for every reader. They count what is archived.
        let view = view.with_private(false).with_archived(true);
        let tops = view.page_folders();
        Self {
            view,
            tops,
            folders: folders::folders(view, tops),
            guarded: guarded_folders(view),
            is_linted: frame::is_linted(view.root()),
        }
    }

    /// Each page that there is or should be, with the folder that it is to be about.
    fn files(&self) -> BTreeMap<String, Option<&'a str>> {
        let is_ours = |path: &&str| {
            let is_in_a_tree = self
                .tops
                .iter()
                .chain(self.view.config().index.tree_folders())
                .any(|top| paths::is_within(path, top));
            is_in_a_tree
                && !FORMAT
                    .layout
                    .foreign_pages
                    .iter()
                    .any(|foreign| foreign == path)
        };
        let existing = self
            .view
            .entries()
            .filter(|entry| entry.role() == FileRole::Page)
            .map(|entry| entry.path());
        let mut files: BTreeMap<String, Option<&str>> = existing
            .filter(is_ours)
            .map(|path| (path.into(), None))
            .collect();
        let wanted = self
            .folders
            .iter()
            .filter(|(path, folder)| folder.has_page && !has_foreign_page(path));
        files.extend(wanted.map(|(&path, _)| (self.page_of(path), Some(path))));
        files
    }

    fn page_of(&self, folder: &str) -> String {
        let is_guarded = !has_foreign_page(folder)
            && self.guarded.iter().any(|top| paths::is_within(folder, top));
        let needs_other_name = is_guarded || has_namesake_of_page(self.view, folder);
        paths::join(folder, if needs_other_name { GUARDED_PAGE } else { PAGE })
    }

    fn page(&self, path: &'a str, frame: Frame) -> Page<'_> {
        let child = |&path: &&'a str| {
            let (folder, page) = (&self.folders[path], self.page_of(path));
            let has_page = if has_foreign_page(path) {
                self.view.is_indexed(&page)
            } else {
                folder.has_page
            };
            Child {
                path,
                folder,
                target: if has_page { page } else { format!("{path}/") },
            }
        };
        let folder = &self.folders[path];
        let is_top = self.tops.iter().any(|top| top == path);
        Page {
            view: self.view,
            path,
            folder,
            children: folder.children.iter().map(child).collect(),
            is_top,
            frame,
        }
    }

    fn compare_page(&self, path: &str, folder: Option<&'a str>) -> Outcome {
        let bytes = self.read(path)?;
        let file = PageFile::read(path, bytes.as_deref().unwrap_or_default(), INDEX)?;
        let page = folder.map(|folder| self.page(folder, self.frame(&file, INDEX)));
        let Some(mut stale) = compare(
            path,
            bytes.as_deref(),
            &file,
            page.as_ref().map(Page::block),
        ) else {
            return Ok(None);
        };
        stale.is_old_layout = file
            .block()
            .filter(|block| is_version_1(block))
            .is_some_and(|block| match &page {
                Some(page) => page.is_told_by(&block),
                // That version gave every folder with a document a page.
                None => self
                    .view
                    .entries_within(paths::parent(path))
                    .any(|entry| entry.role() != FileRole::Page),
            });
        Ok(Some(stale))
    }

    fn compare_map(&self, path: &str) -> Outcome {
        let bytes = self.read(path)?;
        let file = PageFile::read(path, bytes.as_deref().unwrap_or_default(), MAP)?;
        Ok(compare(
            path,
            bytes.as_deref(),
            &file,
            Some(map::block(self.view, self.frame(&file, MAP))),
        ))
    }

    fn frame(&self, file: &PageFile, markers: Markers) -> Frame {
        Frame {
            markers,
            is_whole_file: file.is_all_generated(),
            is_linted: self.is_linted,
        }
    }

    /// `None` if there is no such file.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        let refuse = |cause: String| Diagnostic::new(path, 1, Rule::UnwritableIndex, cause);
        // Writing through a link would put this block into some other file.
        if self.view.root().path().join(path).is_symlink() {
            return Err(refuse("the page is a link, so it is left as it is".into()));
        }
        match self.view.root().read_bytes(path) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(refuse(error.to_string())),
        }
    }
}

/// A block that a formatter has rewritten is not stale, or the two would undo each other for ever.
fn compare(
    path: &str,
    bytes: Option<&[u8]>,
    file: &PageFile,
    block: Option<String>,
) -> Option<StalePage> {
    let wanted = match (file.block(), block) {
        (None, None) => return None,
        (Some(old), Some(new)) if old == new || say_the_same(&old, &new) => return None,
        (Some(old), None) if say_the_same(&old, "") && !file.is_all_generated() => return None,
        (_, Some(new)) => Some(file.with_block(&new)),
        (_, None) => file.without_block(),
    };
    let current = bytes.map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    Some(StalePage {
        path: path.into(),
        current,
        wanted,
        is_old_layout: false,
    })
}

/// Format version 1 put the heading directly below the marker.
fn is_version_1(block: &str) -> bool {
    block
        .strip_prefix(BEGIN)
        .is_some_and(|rest| rest.starts_with("\n## Index of"))
}

/// Whether `folder` has an `index.md`, beside which most disks cannot hold an `INDEX.md`.
pub(super) fn has_namesake_of_page(view: View, folder: &str) -> bool {
    let holds = |name: &str| view.is_indexed(&paths::join(folder, name));
    (holds("index.md") || holds("Index.md")) && !holds(PAGE)
}

fn guarded_folders(view: View) -> Vec<String> {
    let tree = &FORMAT.layout.tree;
    let is_installed = |skill: &str| {
        ["skills", "skills/processkit"]
            .iter()
            .any(|folder| view.root().exists(&format!("{tree}/{folder}/{skill}")))
    };
    let guards = FORMAT
        .layout
        .page_guards
        .iter()
        .filter(|(skill, _)| is_installed(skill));
    guards
        .flat_map(|(_, folders)| folders)
        .map(|folder| paths::join(tree, folder))
        .collect()
}
