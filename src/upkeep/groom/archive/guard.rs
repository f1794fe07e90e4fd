//! What stands in the way of a move.

use foldhash::{HashMap, HashSet};

use super::Move;
use crate::base::config::{FORMAT, OWN_FILE};
use crate::base::error::{Error, Result};
use crate::base::paths::{self, RealPath};
use crate::base::root::Root;
use crate::index::View;
use crate::index::scan::ignores;

const ARCHIVE_KEY: &str = "context.index.archive";

fn may_move(view: View, path: &str) -> bool {
    paths::is_within(path, &FORMAT.layout.tree) || view.config().origin(ARCHIVE_KEY).is_some()
}

/// Refuses an archive that can take none of the `chosen` files.
pub fn expect_usable_archive(view: View, chosen: &[&str]) -> Result<()> {
    let (archive, tree) = (&view.config().index.archive, &FORMAT.layout.tree);
    if !chosen.iter().any(|path| may_move(view, path)) {
        let top = chosen[0].split_once('/').map_or("", |(top, _)| top);
        let example = toml::Value::from(paths::join(top, "archive"));
        return Err(Error::invalid(format!(
            "files outside {tree}/ may belong to another tool, so none is moved"
        ))
        .with_hint(format!("name a destination in {OWN_FILE}:\n  [context.index]\n  archive = {example}")));
    }
    // With no roots the whole project is indexed, but only for as long as the tree holds nothing.
    let is_indexed = match view.roots() {
        [] => !paths::is_within(archive, tree),
        roots => roots.iter().any(|root| paths::is_within(archive, root)),
    };
    if !is_indexed {
        let cause =
            format!("{archive} lies outside the indexed folders, where `get` would not find a document");
        return Err(view.config().error(ARCHIVE_KEY, cause).with_hint("name a folder inside them"));
    }
    Ok(())
}

/// Checks each move against the disk and the moves before it.
pub struct Guard<'a> {
    view: View<'a>,
    claimed: HashSet<String>,
    /// The real path behind each symbolic link of the project.
    link_targets: HashSet<RealPath>,
    excluded: ignore::gitignore::Gitignore,
    ignored_folders: HashMap<String, bool>,
}

impl<'a> Guard<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self {
            view,
            claimed: HashSet::default(),
            link_targets: link_targets(view.root()),
            excluded: ignores::compile(view.config().index.exclude.iter().map(String::as_str)).0,
            ignored_folders: HashMap::default(),
        }
    }

    pub fn obstacle(&mut self, Move { from, to }: &Move) -> Option<String> {
        let root = self.view.root();
        let (real, destination) = match (root.real(from), root.resolve(to)) {
            (Ok(real), Ok(destination)) => (real, destination),
            (Err(error), _) | (_, Err(error)) => return Some(error.to_string()),
        };
        if destination.exists() || !self.claimed.insert(to.clone()) {
            Some(format!("{to} exists already"))
        } else if destination.ancestors().any(|folder| folder.is_file()) {
            Some(format!("a file is in the way of {to}"))
        } else if root.path().join(from).is_symlink() || self.link_targets.contains(&real) {
            Some("a symbolic link would break".into())
        } else {
            None
        }
    }

    pub fn archiving_obstacle(&mut self, Move { from, to }: &Move) -> Option<String> {
        if !may_move(self.view, from) {
            return Some(format!("it lies outside {}/, and {ARCHIVE_KEY} is not set", FORMAT.layout.tree));
        }
        let is_hidden = self.excluded.matched_path_or_any_parents(to, false).is_ignore()
            || (self.is_ignored(paths::parent(to)) && !self.is_ignored(paths::parent(from)));
        is_hidden.then(|| format!("{} is ignored or excluded, so it would be lost there", paths::parent(to)))
    }

    fn is_ignored(&mut self, folder: &str) -> bool {
        let is_ignored = || self.view.ignores().would_ignore_a_document_in(folder);
        *self.ignored_folders.entry(folder.into()).or_insert_with(is_ignored)
    }
}

/// A sweep counts a linked file once, under its own name, and so does not tell of the link.
fn link_targets(root: &Root) -> HashSet<RealPath> {
    let mut walk = ignore::WalkBuilder::new(root.path());
    walk.hidden(false).parents(false).git_global(false).require_git(false);
    walk.filter_entry(|entry| {
        FORMAT.layout.skipped_names.iter().all(|name| entry.file_name() != name.as_str())
    });
    let links = walk.build().flatten().filter(ignore::DirEntry::path_is_symlink);
    links.filter_map(|link| root.real(&root.strip(link.path())?).ok()).collect()
}
