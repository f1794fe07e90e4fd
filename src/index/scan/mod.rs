//! Finds the files to index and stamps each one, without reading any.

pub(crate) mod ignores;
pub(crate) mod stamp;
mod walk;

use std::time::SystemTime;

use self::walk::Walk;
use crate::base::config::{Config, FORMAT};
use crate::base::error::Result;
use crate::base::paths;
use crate::base::root::Root;
use crate::document::FileRole;

/// One file as the sweep saw it.
#[derive(Clone, Debug)]
pub struct Found {
    pub path: String,
    pub role: FileRole,
    /// Differs whenever the path, the role or the content may have.
    pub stamp: u64,
    pub bytes: u64,
    /// Whether it changed too recently for its stamp to vouch for it.
    pub is_racy: bool,
    /// Whether it is reached through a link into a private folder.
    pub is_private: bool,
    /// For a resource, its skill's file, from which it inherits privacy.
    pub skill: Option<std::sync::Arc<str>>,
    /// Why it cannot be read.
    pub fault: Option<Box<str>>,
}

/// The result of a sweep.
#[derive(Default)]
pub struct Tree {
    /// In batches, in no order.
    pub files: Vec<Vec<Found>>,
    /// The folders that get index pages. Empty where all of the project's Markdown is indexed.
    pub roots: Vec<String>,
    /// Whether some files lie behind links, where a watcher would not see them change.
    pub has_links: bool,
}

/// How to sweep.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub root: &'a Root,
    pub config: &'a Config,
    /// Called for each folder before it is read, so that a watcher misses nothing in it.
    pub on_folder: &'a (dyn Fn(&str) + Sync),
}

impl Sweep<'_> {
    /// Sweeps the configured roots, or `context/`, or else the whole project.
    pub fn everything(&self) -> Result<Tree> {
        let configured = &self.config.index.roots;
        if let Some(missing) = configured.iter().find(|folder| !self.root.path().join(folder).is_dir()) {
            return Err(self.config.error("context.index.roots", format!("there is no folder {missing}")));
        }
        if !configured.is_empty() {
            return self.within(configured, None);
        }
        let tree = self.within(std::slice::from_ref(&FORMAT.layout.tree), None)?;
        if tree.iter().any(|file| self.makes_a_tree(file)) { Ok(tree) } else { self.within(&[], None) }
    }

    /// Sweeps `roots`, or with none the whole project; with a `focus`, only those paths of it.
    pub fn within(&self, roots: &[String], focus: Option<&[&str]>) -> Result<Tree> {
        let (excluded, error) = ignores::compile(self.config.index.exclude.iter().map(String::as_str));
        if let Some(cause) = error {
            return Err(self.config.error("context.index.exclude", cause));
        }
        Ok(Walk::new(*self, roots, excluded, SystemTime::now()).run(focus))
    }

    /// A folder of source code called `context` may well have a README.
    pub fn makes_a_tree(&self, file: &Found) -> bool {
        let is_entity =
            || self.root.read(&file.path).is_ok_and(|text| text.contains("apiVersion: processkit"));
        file.role != FileRole::Page
            && !paths::is_private(&file.path)
            && !paths::stem(&file.path).eq_ignore_ascii_case("readme")
            && (paths::is_markdown(&file.path) || file.fault.is_some() || is_entity())
    }
}

impl Tree {
    pub fn iter(&self) -> impl Iterator<Item = &Found> {
        self.files.iter().flatten()
    }

    /// Equal for two sweeps that saw the same files unchanged.
    pub fn digest(&self) -> u64 {
        self.iter().fold(0, |sum, file| sum.wrapping_add(file.stamp))
    }
}

/// Whether `path` is the manifest of one of processkit's packed archives.
pub fn is_archive_manifest(path: &str) -> bool {
    paths::is_within(path, &FORMAT.layout.packed_archives) && paths::has_extension(path, &["json"])
}
