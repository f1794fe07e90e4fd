//! How a sweep follows symbolic links: each target counts once, and is as hidden as under its own name.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::sync::{Arc, PoisonError};

use super::skills::SkillFile;
use super::walk::{Place, Region, Walk};
use crate::base::config::FORMAT;
use crate::base::paths;

/// The real paths of the files and folders that have been swept, under whatever name.
#[derive(Default)]
pub struct Covered(BTreeSet<String>);

/// A link that has been followed.
#[derive(Clone)]
pub struct Detour {
    pub link: Arc<str>,
    pub target: Arc<str>,
    /// Whether what lies behind it is indexed though it is ignored.
    pub is_spared: bool,
}

impl Walk<'_> {
    /// Follows the links that were met, and those behind them, in a fixed order.
    pub fn follow_links(&mut self) {
        loop {
            let mut links =
                std::mem::take(self.links.get_mut().unwrap_or_else(PoisonError::into_inner));
            if links.is_empty() {
                return;
            }
            links.sort_by(|(one, _), (other, _)| one.cmp(other));
            for (path, place) in links {
                self.follow(path, place);
            }
        }
    }

    fn follow(&mut self, path: String, mut place: Place) {
        let root = self.sweep.root;
        let target = root.path().join(&path);
        let metadata = target.metadata().ok();
        let is_folder = metadata.as_ref().is_some_and(Metadata::is_dir);
        let role = place.role_of(&path);
        if place.region == Region::Tree || role.is_some() {
            // What becomes of the target raises no event under the link's name.
            self.sweep.observer.unwatched(&target, metadata.as_ref());
        }
        if !is_folder && role.is_none() {
            return;
        }
        let Ok(real) = root.real(&path).map(String::from) else {
            return self.report_stray(path, &place, is_folder);
        };
        if self.is_found_elsewhere(&path, &real, &place) {
            return;
        }
        self.require_full_sweeps();
        let is_ignored = if is_folder {
            self.ignores.is_ignored_folder(&real)
        } else {
            self.ignores.is_ignored(&real)
        };
        // An ignored tree or private folder is indexed, wherever it really lies.
        let is_spared =
            is_folder && (place.is_top() || paths::name(&path).eq_ignore_ascii_case("private"));
        if is_ignored && !is_spared {
            return log::debug!("{path} is skipped, since it leads to {real}, which is ignored");
        }
        place.is_private |= paths::is_private(&if is_folder {
            paths::join(&real, "file")
        } else {
            real.clone()
        });
        place.enclosing_skills.extend(SkillFile::above(root, &real));
        place.detour = Some(Detour {
            link: path.as_str().into(),
            target: real.as_str().into(),
            is_spared: is_ignored,
        });
        if is_folder {
            self.walk(&path, place, None);
        } else if let Some(role) = role.filter(|_| target.is_file() && paths::is_document(&real)) {
            self.keep(Vec::from_iter(self.stamped(
                path,
                role,
                target.metadata(),
                &place,
            )));
        } else {
            return;
        }
        self.covered.insert(real);
    }

    /// Whether the sweep comes to `real` by another way than the link at `path`.
    fn is_found_elsewhere(&self, path: &str, real: &str, place: &Place) -> bool {
        let overlaps = self.covered.contains(real) || self.covered.has_below(real);
        match place.region {
            Region::Tree => overlaps,
            Region::Rest => true,
            Region::BesideRoots => {
                overlaps || !FORMAT.layout.is_for_hosts(path) || FORMAT.layout.is_for_hosts(real)
            }
        }
    }

    /// Reports a link that leads out of the project, or nowhere.
    fn report_stray(&self, path: String, place: &Place, is_folder: bool) {
        let exists = self.sweep.root.path().join(&path).exists();
        // Build tools leave links to their output beside the sources.
        if is_folder && place.region != Region::Tree && !FORMAT.layout.is_for_hosts(&path) {
            return log::debug!("{path} is skipped, since it leads outside the project");
        }
        let cause = if exists {
            "leads outside the project"
        } else {
            "leads nowhere"
        };
        self.report(path, place, format!("the link {cause}"));
    }
}

impl Covered {
    pub fn insert(&mut self, real: String) {
        self.0.insert(real);
    }

    pub fn has_exactly(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    /// Whether `path`, or a folder above it, has been swept.
    pub fn contains(&self, path: &str) -> bool {
        paths::ancestors(path).any(|outer| self.0.contains(outer))
    }

    fn has_below(&self, folder: &str) -> bool {
        let prefix = paths::join(folder, "");
        self.0
            .range(prefix.clone()..)
            .next()
            .is_some_and(|inner| inner.starts_with(&prefix))
    }
}

impl Detour {
    pub fn real_path(&self, path: &str) -> Option<String> {
        Some(format!(
            "{}{}",
            self.target,
            path.strip_prefix(&*self.link)?
        ))
    }
}
