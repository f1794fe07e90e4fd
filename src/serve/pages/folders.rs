//! Sorts the documents into the folders that get an index page.

use std::collections::BTreeMap;

use crate::base::config::FORMAT;
use crate::base::paths;
use crate::document::{FileRole, Status};
use crate::index::{Entry, View};

/// What one page is about.
#[derive(Default)]
pub struct Folder<'a> {
    /// The documents that it lists: those in it, in its date shards, and its skills.
    pub own: Vec<Entry<'a>>,
    /// The active documents further down.
    pub active_below: Vec<Entry<'a>>,
    /// The folders whose pages it links to.
    pub children: Vec<&'a str>,
    /// Documents here and below, and their cost.
    pub documents: usize,
    pub tokens: usize,
    pub archived: usize,
    /// How many of `own` and `active_below` are active, and how many are in each [`group`].
    pub active: usize,
    pub groups: BTreeMap<&'a str, usize>,
}

/// Every folder that gets a page, by path.
pub fn folders(view: View<'_>) -> BTreeMap<&str, Folder<'_>> {
    let mut folders: BTreeMap<&str, Folder> = BTreeMap::new();
    let root_of = |path: &str| {
        view.page_folders().iter().map(String::as_str).filter(|root| paths::is_within(path, root)).min()
    };
    let entries = view.entries().filter(|it| matches!(it.role(), FileRole::Document | FileRole::Skill));
    let entries: Vec<Entry> = entries.collect();
    let home = |entry: &Entry<'_>| (paths::parent(entry.file()).len(), entry.role(), entry.is_archived());
    for run in
        entries.chunk_by(|a, b| home(a) == home(b) && paths::parent(a.file()) == paths::parent(b.file()))
    {
        let folder = paths::parent(run[0].file());
        let Some(root) = root_of(folder) else { continue };
        if run[0].is_archived() {
            folders.entry(root).or_default().archived += run.len();
            continue;
        }
        // A skill is an item of the folder above, and its own folder gets no page.
        let listed_in = match run[0].role() {
            FileRole::Skill if folder == root => continue,
            FileRole::Skill => paths::parent(folder),
            _ => folder,
        };
        let upward = paths::ancestors(listed_in).take_while(|it| it.len() >= root.len());
        let tokens: usize = run.iter().map(|entry| entry.tokens()).sum();
        for (depth, path) in upward.filter(|it| *it == root || !is_date_shard(paths::name(it))).enumerate() {
            let page = folders.entry(path).or_default();
            page.documents += run.len();
            page.tokens += tokens;
            match depth {
                0 => page.own.extend(run),
                _ => page.active_below.extend(run.iter().filter(|entry| is_active(**entry))),
            }
        }
    }
    for Folder { own, active_below, active, groups, .. } in folders.values_mut() {
        for entry in own.iter().chain(&*active_below) {
            *active += usize::from(is_active(*entry));
            *groups.entry(group(*entry)).or_default() += 1;
        }
    }
    for path in folders.keys().copied().collect::<Vec<_>>() {
        if let Some(parent) =
            paths::ancestors(path).skip(1).find(|it| folders.contains_key(it) && !has_foreign_page(it))
        {
            folders.entry(parent).or_default().children.push(path);
        }
    }
    folders
}

/// What a document is counted as when a page has no room to list it.
pub fn group(entry: Entry<'_>) -> &str {
    entry.state().unwrap_or(if entry.is_event() { "log entries" } else { "more" })
}

pub fn is_active(entry: Entry) -> bool {
    entry.status() == Status::Active && !entry.is_put_away()
}

/// Whether another tool writes this folder's page.
pub fn has_foreign_page(folder: &str) -> bool {
    FORMAT.layout.foreign_pages.iter().any(|page| paths::parent(page) == folder)
}

/// `2026`, `05`, `2026-05` or `2026-Q2`.
fn is_date_shard(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_digit() || "-_QW".contains(c))
}
