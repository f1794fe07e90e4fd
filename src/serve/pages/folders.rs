//! Sorts the documents into the folders that get an index page.

use std::collections::BTreeMap;

use super::describe::better_introduction;
use crate::base::config::FORMAT;
use crate::base::paths;
use crate::document::conventions::Change;
use crate::document::{FileRole, Status};
use crate::index::{Entry, View};

/// What one page is about.
#[derive(Default)]
pub struct Folder<'a> {
    /// Only a folder at the top of a tree is known without having a page.
    pub has_page: bool,
    /// The documents that it lists: its own, and those of the folders below it that have no page.
    pub own: Vec<Entry<'a>>,
    /// The active documents further down.
    pub active_below: Vec<Entry<'a>>,
    /// The folders that it links to.
    pub children: Vec<&'a str>,
    /// The document that tells what it is for.
    pub introduction: Option<Entry<'a>>,
    /// Documents here and below, and their cost.
    pub documents: usize,
    pub tokens: usize,
    pub archived: usize,
    /// How many of `own` and `active_below` are active, and how many are in each [`group`].
    pub active: usize,
    pub groups: BTreeMap<&'a str, usize>,
}

pub type Folders<'a> = BTreeMap<&'a str, Folder<'a>>;

/// Documents that are listed together, since they are alike and lie in one folder.
struct Batch<'a, 'e> {
    entries: &'e [Entry<'a>],
    /// The top of the tree that they are in.
    top: &'a str,
    /// The folder that they are items of.
    home: &'a str,
}

/// Every folder that gets a page, and every folder directly below one of the `tops`, by path.
pub fn folders<'a>(view: View<'a>, tops: &'a [String]) -> Folders<'a> {
    let map_file = view.config().index.map.as_str();
    let is_item = |entry: &Entry| {
        matches!(entry.role(), FileRole::Document | FileRole::Skill) && entry.path() != map_file
    };
    let entries: Vec<Entry> = view.entries().filter(is_item).collect();
    let sort_of = |entry: &Entry<'a>| {
        (
            paths::parent(entry.file()),
            entry.role(),
            entry.is_archived(),
        )
    };
    let runs = entries.chunk_by(|a, b| sort_of(a) == sort_of(b));
    let (archived, batches): (Vec<Batch>, Vec<Batch>) = runs
        .filter_map(|run| Batch::new(run, tops))
        .partition(|batch| batch.entries[0].is_archived());

    let mut folders = Folders::new();
    for batch in archived {
        let top = folders.entry(batch.top).or_default();
        top.archived += batch.entries.len();
        top.has_page = true;
    }
    for batch in &batches {
        batch.count_in(&mut folders);
    }
    for (path, folder) in &mut folders {
        folder.has_page = tops.iter().any(|top| top == path)
            || has_foreign_page(path)
            || (folder.has_page && folder.documents > 1);
    }
    for batch in &batches {
        batch.list_in(&mut folders);
    }
    folders.retain(|path, folder| {
        folder.has_page || tops.iter().any(|top| top == paths::parent(path))
    });
    folders.values_mut().for_each(Folder::count_groups);
    link_children(&mut folders);
    for entry in view
        .entries()
        .filter(|entry| !entry.is_archived() && !entry.has_id())
    {
        if let Some(introduction) = better_introduction(None, entry)
            && let Some(folder) = folders.get_mut(paths::parent(entry.path()))
        {
            folder.introduction = better_introduction(folder.introduction, introduction);
        }
    }
    folders
}

impl<'a, 'e> Batch<'a, 'e> {
    /// `None` if the documents belong on no page.
    fn new(entries: &'e [Entry<'a>], tops: &'a [String]) -> Option<Self> {
        let folder = paths::parent(entries[0].file());
        let top = tops
            .iter()
            .map(String::as_str)
            .filter(|top| paths::is_within(folder, top))
            .min()?;
        // A skill is an item of the folder above, and its own folder gets no page.
        let home = match entries[0].role() {
            FileRole::Skill if folder == top => return None,
            FileRole::Skill => paths::parent(folder),
            _ => folder,
        };
        Some(Self { entries, top, home })
    }

    /// Its folder, and each one above it up to the top.
    fn folders(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let top = self.top;
        paths::ancestors(self.home).take_while(move |folder| folder.len() >= top.len())
    }

    fn count_in(&self, folders: &mut Folders<'a>) {
        let tokens: usize = self.entries.iter().map(|entry| entry.tokens()).sum();
        for path in self.folders() {
            let folder = folders.entry(path).or_insert_with(|| Folder {
                has_page: may_have_page(path, self.top),
                ..Folder::default()
            });
            folder.documents += self.entries.len();
            folder.tokens += tokens;
        }
    }

    /// The nearest page lists the documents, and those above it list the active ones.
    fn list_in(&self, folders: &mut Folders<'a>) {
        let mut is_listed = false;
        for path in self.folders() {
            let Some(folder) = folders.get_mut(path).filter(|folder| folder.has_page) else {
                continue;
            };
            if is_listed {
                folder
                    .active_below
                    .extend(self.entries.iter().filter(|entry| is_active(**entry)));
            } else {
                folder.own.extend(self.entries);
                is_listed = true;
            }
        }
    }
}

impl Folder<'_> {
    fn count_groups(&mut self) {
        for &entry in self.own.iter().chain(&self.active_below) {
            self.active += usize::from(is_active(entry));
            *self.groups.entry(group(entry)).or_default() += 1;
        }
    }
}

fn link_children(folders: &mut Folders) {
    let paths: Vec<&str> = folders.keys().copied().collect();
    for path in paths {
        let is_ours = |above: &&str| {
            folders.get(above).is_some_and(|folder| folder.has_page) && !has_foreign_page(above)
        };
        if let Some(parent) = paths::ancestors(path).skip(1).find(is_ours) {
            folders.entry(parent).or_default().children.push(path);
        }
    }
}

/// Date shards, what is put away and the parts of one change are summed up in the folder above.
fn may_have_page(folder: &str, top: &str) -> bool {
    let inside = paths::join(paths::below(folder, top).unwrap_or_default(), "");
    !is_date_shard(paths::name(folder))
        && !FORMAT.layout.is_put_away(&inside)
        && Change::of(&paths::join(folder, "")).is_none()
}

/// What a document is counted as when a page has no room to list it.
pub fn group(entry: Entry<'_>) -> &str {
    match entry.state() {
        Some(state) => state,
        None if entry.is_event() => "log entries",
        None if entry.is_put_away() => "put away",
        None => "more",
    }
}

pub fn is_active(entry: Entry) -> bool {
    entry.status() == Status::Active && !entry.is_put_away()
}

/// Whether another tool writes this folder's page.
pub fn has_foreign_page(folder: &str) -> bool {
    FORMAT
        .layout
        .foreign_pages
        .iter()
        .any(|page| paths::parent(page) == folder)
}

/// `2026`, `05`, `2026-05` or `2026-Q2`.
pub fn is_date_shard(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
        && name
            .chars()
            .all(|c| c.is_ascii_digit() || "-_QW".contains(c))
}
