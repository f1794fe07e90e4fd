//! Finds the files to index and stamps each one, without reading any.

pub(crate) mod ignores;
mod links;
pub(crate) mod skills;
pub(crate) mod stamp;
mod state_files;
mod walk;

use std::fs::Metadata;
use std::path::Path;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use self::walk::{Region, Walk};
use crate::base::config::Config;
use crate::base::config::FORMAT;
use crate::base::error::Result;
use crate::base::paths;
use crate::base::root::Root;
use crate::document::FileRole;
use crate::index::store::cache::Cache;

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
    /// Where it really is, if it is reached through a link.
    pub real_path: Option<Box<str>>,
    /// The files of the skills that it belongs to, from which it inherits privacy.
    pub skills: Vec<Arc<str>>,
    /// The file beside it that may give it a state.
    pub state_file: Option<Arc<str>>,
    /// Why it cannot be read.
    pub fault: Option<Box<str>>,
}

/// The result of a sweep.
#[derive(Default)]
pub struct Swept {
    /// In batches, in no order.
    pub files: Vec<Vec<Found>>,
    /// Whether a change in one place can alter what is found in another, as it can behind a link.
    pub needs_full_sweeps: bool,
}

/// Hears of everything that a sweep's result depends on, before the sweep relies on it. So a
/// watcher misses no change.
pub trait Observer: Sync {
    /// A folder is about to be listed.
    fn folder(&self, _path: &str) {}

    /// A file of the project is about to be stamped.
    fn file(&self, _path: &str) {}

    /// A file can change with no event in any listed folder. It has this `metadata`, or is absent.
    fn unwatched(&self, _file: &Path, _metadata: Option<&Metadata>) {}
}

impl Observer for () {}

/// How to sweep.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub root: &'a Root,
    pub config: &'a Config,
    pub cache: &'a Cache,
    pub observer: &'a dyn Observer,
}

impl Sweep<'_> {
    /// Sweeps the project, or with a `focus`, only those files and folders of it.
    pub fn run(&self, focus: Option<&[&str]>) -> Result<Swept> {
        Ok(self.walk()?.run(focus))
    }

    /// Finds the documents in `focus` as if the project had no tree and no roots.
    pub fn run_without_roots(&self, focus: Option<&[&str]>) -> Result<Swept> {
        Ok(self.walk()?.finish(Region::Rest, focus))
    }

    fn walk(&self) -> Result<Walk<'_>> {
        let index = &self.config.index;
        if let Some(missing) = index
            .roots
            .iter()
            .find(|folder| !self.root.path().join(folder).is_dir())
        {
            return Err(self.config.error(
                "context.index.roots",
                format!("there is no folder {missing}"),
            ));
        }
        let (excluded, error) = ignores::compile(index.exclude.iter().map(String::as_str));
        if let Some(cause) = error {
            return Err(self.config.error("context.index.exclude", cause));
        }
        Ok(Walk::new(*self, excluded))
    }
}

impl Found {
    /// A file that is recorded and never read, so that its stamp depends on its path alone.
    fn unread(path: String) -> Self {
        Self {
            stamp: xxh3_64(path.as_bytes()),
            path,
            role: FileRole::Document,
            bytes: 0,
            is_racy: false,
            is_private: false,
            real_path: None,
            skills: Vec::new(),
            state_file: None,
            fault: None,
        }
    }

    fn faulty(path: String, cause: String) -> Self {
        let stamp = xxh3_64(format!("{path}: {cause}").as_bytes());
        Self {
            stamp,
            fault: Some(cause.into()),
            ..Self::unread(path)
        }
    }
}

impl Swept {
    pub fn iter(&self) -> impl Iterator<Item = &Found> {
        self.files.iter().flatten()
    }

    /// Equal for two sweeps that saw the same files unchanged.
    pub fn digest(&self) -> u64 {
        self.iter()
            .fold(0, |sum, file| sum.wrapping_add(file.stamp))
    }
}

/// Whether a file or folder of this name is refused. A backslash would pass for a separator, and
/// a control character could steer a terminal or break a line of output.
pub fn is_refused_name(name: &str) -> bool {
    name.contains(|character: char| character == '\\' || character.is_control())
}

/// Whether `path` is the manifest of one of processkit's packed archives.
pub fn is_archive_manifest(path: &str) -> bool {
    paths::is_within(path, &FORMAT.layout.packed_archives) && paths::has_extension(path, &["json"])
}
