//! What belongs to the repository, and is left out of this checkout on purpose.

use std::collections::BTreeSet;

use super::Repository;
use crate::base::paths;
use crate::base::root::Root;

const SUBMODULE_MODE: &str = "160000";
const SKIP_WORKTREE_TAG: &str = "S";

/// The files outside a sparse checkout, and the submodules that are not initialised. A link to
/// one of them is not broken, and a page that lists them is not stale.
#[derive(Debug, Default)]
pub struct Absent {
    files: BTreeSet<String>,
    submodules: Vec<String>,
}

impl Absent {
    /// Runs git only in a checkout that is sparse or has submodules.
    pub fn of(root: &Root) -> Self {
        let mut checkouts = root
            .path()
            .ancestors()
            .filter_map(|top| Some((top, Repository::at(top)?)));
        let may_lack_files = checkouts.next().is_some_and(|(top, repository)| {
            repository.may_be_sparse() || top.join(".gitmodules").exists()
        });
        let mut absent = Self::default();
        if may_lack_files {
            match super::listed(root, &["ls-files", "-z", "-t", "--stage"]) {
                Ok(rows) => rows.iter().for_each(|row| absent.add(root, row)),
                Err(error) => log::warn!("cannot tell which files this checkout lacks: {error}"),
            }
        }
        absent
    }

    /// Takes a row of the form `TAG MODE OBJECT STAGE<tab>PATH`.
    fn add(&mut self, root: &Root, row: &str) {
        let Some((facts, path)) = row.split_once('\t') else {
            return;
        };
        let mut facts = facts.split(' ');
        let (tag, mode) = (facts.next(), facts.next());
        if mode == Some(SUBMODULE_MODE) {
            if !root.path().join(path).join(".git").exists() {
                self.submodules.push(path.into());
            }
        } else if tag == Some(SKIP_WORKTREE_TAG)
            && root.path().join(path).symlink_metadata().is_err()
        {
            self.files.insert(path.into());
        }
    }

    /// Whether a full checkout may have a file or folder at `path` that this one lacks.
    pub fn may_hold(&self, path: &str) -> bool {
        self.files.contains(path)
            || self.files_below(path).next().is_some()
            || self
                .submodules
                .iter()
                .any(|top| paths::is_within(path, top) || paths::is_within(top, path))
    }

    /// Whether a full checkout may have documents in or below `folder` that this one lacks.
    pub fn may_hold_documents_in(&self, folder: &str) -> bool {
        self.files_below(folder).any(paths::may_be_indexed)
            || self
                .submodules
                .iter()
                .any(|top| paths::is_within(top, folder))
    }

    fn files_below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = paths::join(folder, "");
        self.files
            .range(prefix.clone()..)
            .map(String::as_str)
            .take_while(move |path| path.starts_with(&prefix))
    }
}
