//! What stands in the way of a move.

use foldhash::{HashMap, HashSet};

use super::Obstacle;
use crate::base::config::{FORMAT, OWN_FILE};
use crate::base::error::{Error, Result};
use crate::base::paths::{self, RealPath};
use crate::edit::Move;
use crate::index::View;
use crate::index::scan::ignores;
use crate::upkeep::relocation;

/// The setting that names the archive.
pub const ARCHIVE_KEY: &str = "context.index.archive";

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
        .with_hint(format!(
            "name a destination in {OWN_FILE}:\n  [context.index]\n  archive = {example}"
        )));
    }
    let roots = &view.config().index.roots;
    if !roots.is_empty() && !roots.iter().any(|root| paths::is_within(archive, root)) {
        let cause = format!(
            "{archive} lies outside the indexed folders, where `get` would not find a document"
        );
        return Err(view
            .config()
            .error(ARCHIVE_KEY, cause)
            .with_hint("name a folder inside them"));
    }
    Ok(())
}

/// Checks each move against the disk.
pub struct Guard<'a> {
    view: View<'a>,
    /// The real path behind each symbolic link of the project.
    link_targets: HashSet<RealPath>,
    excluded: ignore::gitignore::Gitignore,
    ignored_folders: HashMap<String, bool>,
}

impl<'a> Guard<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self {
            view,
            link_targets: relocation::symbolic_links(view.root())
                .into_values()
                .collect(),
            excluded: ignores::compile(view.config().index.exclude.iter().map(String::as_str)).0,
            ignored_folders: HashMap::default(),
        }
    }

    pub fn obstacle(&self, Move { from, to }: &Move) -> Option<Obstacle> {
        let root = self.view.root();
        let (real, destination) = match (root.real(from), root.resolve(to)) {
            (Ok(real), Ok(destination)) => (real, destination),
            (Err(error), _) | (_, Err(error)) => return Some(Obstacle::Refused(error)),
        };
        // A plan would take a file with the same bytes for the copy that a killed run made.
        if destination.exists() {
            return Some(Obstacle::Refused(Error::invalid(format!(
                "{to} exists already"
            ))));
        }
        let is_linked = root.path().join(from).is_symlink() || self.link_targets.contains(&real);
        is_linked.then_some(Obstacle::SymbolicLink)
    }

    pub fn archiving_obstacle(&mut self, Move { from, to }: &Move) -> Option<Obstacle> {
        if !may_move(self.view, from) {
            return Some(Obstacle::OutsideTree);
        }
        let is_hidden = self
            .excluded
            .matched_path_or_any_parents(to, false)
            .is_ignore()
            || (self.is_ignored(paths::parent(to)) && !self.is_ignored(paths::parent(from)));
        is_hidden.then(|| Obstacle::IgnoredDestination(paths::parent(to).into()))
    }

    fn is_ignored(&mut self, folder: &str) -> bool {
        let is_ignored = || self.view.ignores().would_ignore_a_document_in(folder);
        *self
            .ignored_folders
            .entry(folder.into())
            .or_insert_with(is_ignored)
    }
}
