//! The entry point: a project on disk, from which fresh snapshots are taken.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use crate::base::config::{self, Config};
use crate::base::error::Result;
use crate::base::root::Root;
use crate::index::Snapshot;
use crate::index::scan::{Sweep, stamp};
use crate::index::store::Store;
use crate::index::store::cache::Cache;
use crate::index::store::refresh::{Refresh, Refreshed};
use crate::index::watch::{Watcher, cookie};

/// How far a long job has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being done, such as `Indexing`.
    pub stage: &'static str,
    /// The steps done.
    pub done: usize,
    /// The steps in all.
    pub total: usize,
}

/// A project. It can be shared between threads, and kept for as long as needed.
pub struct Project {
    root: Root,
    pub(crate) cache: Cache,
    pub(crate) on_progress: Box<dyn Fn(Progress) + Send + Sync>,
    watcher: Option<Watcher>,
    held: Mutex<Option<Arc<Store>>>,
    /// The config last read, and the stamp of its files.
    config: Mutex<Option<(u64, Arc<Config>)>>,
}

impl Project {
    /// The project whose root is `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(Root::at(folder)?))
    }

    /// The project that `folder` lies in.
    pub fn discover(folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(Root::discover(folder)?))
    }

    fn new(root: Root) -> Self {
        let shared = std::env::var_os("CTXDEX_CACHE_DIR").filter(|folder| !folder.is_empty());
        let cache = Cache::locate(&root, shared.as_deref().map(Path::new));
        Self {
            root,
            cache,
            on_progress: Box::new(|_| {}),
            watcher: None,
            held: Mutex::default(),
            config: Mutex::default(),
        }
    }

    /// Reports the progress of long jobs to `listener`, from any thread.
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Box::new(listener);
        self
    }

    /// Follows the operating system's events, so that a snapshot looks only at what has changed.
    /// Snapshots are as fresh as without; where events cannot be relied on, they sweep.
    pub fn watch(mut self) -> Self {
        self.watcher = Some(Watcher::default());
        self
    }

    /// Blocks, using no CPU, until files may have changed, and returns a fresh snapshot. Meanwhile
    /// it spares other ctxdex processes their sweeps. Without [`Project::watch`], it does not block.
    pub fn next_snapshot(&self) -> Result<Snapshot> {
        loop {
            let may_have_changed = self.watcher.as_ref().is_none_or(Watcher::wait);
            let snapshot = self.snapshot()?;
            if may_have_changed || !snapshot.changes.is_empty() {
                return Ok(snapshot);
            }
        }
    }

    /// The project's folder.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// Brings the index up to date with the files and the config, and returns that state.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.snapshot_with(
            self.config()
                .inspect_err(|_| self.watcher.iter().for_each(Watcher::stand_down))?,
        )
    }

    /// The one snapshot of a temporary folder, which keeps its cache to itself.
    pub(crate) fn scratch_snapshot(root: &Root, config: Config) -> Result<Snapshot> {
        Self {
            cache: Cache::locate(root, None),
            ..Self::new(root.clone())
        }
        .snapshot_with(Arc::new(config))
    }

    fn snapshot_with(&self, config: Arc<Config>) -> Result<Snapshot> {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        let refresh = Refresh {
            sweep: Sweep {
                root: &self.root,
                config: &config,
                cache: &self.cache,
                observer: &(),
            },
            held: held.as_deref(),
            on_progress: &|done, total| {
                (self.on_progress)(Progress {
                    stage: "Indexing",
                    done,
                    total,
                })
            },
        };
        let Refreshed { store, changes, .. } = match &self.watcher {
            Some(watcher) => watcher.refresh(refresh)?,
            None => refresh.unless_vouched(cookie::ask(&self.cache))?,
        };
        let store = held.insert(Arc::new(store)).clone();
        let ignores = Arc::default();
        Ok(Snapshot {
            ignores,
            root: self.root.clone(),
            config,
            cache: self.cache.clone(),
            store,
            changes,
        })
    }

    fn config(&self) -> Result<Arc<Config>> {
        let mut last = self.config.lock().unwrap_or_else(PoisonError::into_inner);
        let now = SystemTime::now();
        let mut files = config::FILES
            .iter()
            .filter_map(|file| self.root.path().join(file).metadata().ok());
        let stamp = files.try_fold(0, |seed, metadata| {
            (!stamp::is_racy(&metadata, now)).then(|| stamp::stamp(&metadata, seed))
        });
        let config = match last.take().filter(|(old, _)| Some(*old) == stamp) {
            Some((_, config)) => config,
            None => Arc::new(Config::load(&self.root)?),
        };
        *last = stamp.map(|stamp| (stamp, config.clone()));
        Ok(config)
    }
}
