//! The files that need not be copied out of a revision, because they have not changed since.
//!
//! The present index already has their costs. One that is asked for by name after all, such as an
//! import that has since been removed, is copied then. So only those must be there from the start
//! that are found by listing a folder, or that decide how a copied file is indexed.

use std::fs;
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;

use super::checkout::Blob;
use crate::base::config::{self, FORMAT};
use crate::base::paths::{self, ProjectPath};
use crate::base::root::{Root, Supplier};
use crate::document::FileRole;
use crate::document::conventions::StateReach;
use crate::hosts::Host;
use crate::index::{View, rules_its_folder};

#[derive(Debug)]
pub struct Unchanged {
    paths: HashSet<String>,
    project: Root,
    copy: Root,
    /// Held while a file is copied, so that no other thread reads half of it.
    copying: Mutex<()>,
}

/// What a revision and the present have to do with each other.
pub struct Revision<'a> {
    pub blobs: &'a [Blob<'a>],
    /// The paths that differ, those that only one side has included.
    pub changed: &'a HashSet<&'a str>,
    /// The files that some session loads now.
    pub loaded: &'a HashSet<&'a str>,
    /// The folder in which a host is started.
    pub folder: &'a str,
}

impl Unchanged {
    pub fn since(view: View, revision: &Revision, copy: &Root) -> Self {
        let whole = copied_whole(view, revision);
        let listed = listed_folders(revision.folder);
        let mut above_changes: HashSet<&str> = HashSet::default();
        for path in revision
            .changed
            .iter()
            .filter(|path| paths::may_be_indexed(path))
        {
            above_changes.extend(paths::ancestors(paths::parent(path)));
        }
        let is_needed = |path: &str| {
            let folder = paths::parent(path);
            let gives_state = above_changes.contains(folder) && StateReach::of(path).is_some();
            gives_state
                || listed.contains(folder)
                || revision.loaded.contains(path)
                || is_found_by_hosts(path)
                || paths::ancestors(path).any(|above| whole.contains(above))
        };
        let plain = revision.blobs.iter().filter(|blob| !blob.is_link);
        let paths = plain.map(|blob| blob.path).filter(|path| !is_needed(path));
        Self {
            paths: paths.map(String::from).collect(),
            project: view.root().clone(),
            copy: copy.clone(),
            copying: Mutex::default(),
        }
    }

    pub fn includes(&self, path: &str) -> bool {
        self.paths.contains(path)
    }
}

impl Supplier for Unchanged {
    fn supply(&self, path: &ProjectPath) {
        if !self.includes(path) {
            return;
        }
        let _turn = self.copying.lock().unwrap_or_else(PoisonError::into_inner);
        let (Ok(source), Ok(place)) = (self.project.resolve(path), self.copy.resolve(path)) else {
            return;
        };
        if !place.exists() {
            let copied = fs::create_dir_all(self.copy.path().join(paths::parent(path)))
                .and_then(|()| fs::copy(source, place));
            if let Err(cause) = copied {
                log::warn!("cannot copy {path} to the revision's folder: {cause}");
            }
        }
    }
}

/// The files and folders that have changed, or whose meaning may have.
fn copied_whole(view: View, revision: &Revision) -> HashSet<String> {
    let mut settings = Host::all()
        .flat_map(|host| &host.profile().settings)
        .map(String::as_str)
        .chain(config::FILES);
    let has_changed = |path: String| {
        let real = view.root().real(&path);
        revision.changed.contains(&*path)
            || real.is_ok_and(|real| revision.changed.contains(&*real))
    };
    let has_new_settings = settings.any(|file| {
        paths::ancestors(revision.folder).any(|folder| has_changed(paths::join(folder, file)))
    });
    let links = || revision.blobs.iter().filter(|blob| blob.is_link);
    let is_or_was_link = |path: &&str| {
        view.root().path().join(path).is_symlink() || links().any(|link| link.path == *path)
    };
    if has_new_settings || revision.changed.iter().any(is_or_was_link) {
        return HashSet::from_iter([String::new()]);
    }
    let reach = |path: &&str| {
        if rules_its_folder(path) {
            paths::parent(path).into()
        } else {
            path.to_string()
        }
    };
    let targets = links().filter_map(|link| view.root().real(link.path).ok());
    let always_loaded = view.config().budget.always_load.iter();
    (revision.changed.iter().map(reach))
        .chain(targets.map(String::from))
        .chain(always_loaded.map(|pattern| paths::fixed_part(pattern).into()))
        .collect()
}

/// The folders whose files a session looks through: those down to `folder`, and the tree's top.
fn listed_folders(folder: &str) -> HashSet<&str> {
    paths::ancestors(folder)
        .chain([FORMAT.layout.tree.as_str()])
        .collect()
}

/// Instructions and skills, and the dotted files and folders that hold settings and ignore rules.
fn is_found_by_hosts(path: &str) -> bool {
    path.starts_with('.')
        || path.contains("/.")
        || FileRole::of(path) == FileRole::Skill
        || FORMAT.layout.is_for_hosts(path)
}
