//! The entry point: a project on disk, from which fresh snapshots are taken.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::scan::Sweep;
use crate::store::Store;
use crate::store::cache::Cache;
use crate::store::refresh::{Refresh, Refreshed};
use crate::{Config, Result, Root, Snapshot};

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
    cache: Cache,
    pub(crate) on_progress: Box<dyn Fn(Progress) + Send + Sync>,
    held: Mutex<Option<Arc<Store>>>,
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
        Self { root, cache, on_progress: Box::new(|_| {}), held: Mutex::default() }
    }

    /// Reports the progress of long jobs to `listener`, from any thread.
    pub fn on_progress(mut self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Box::new(listener);
        self
    }

    /// The project's folder.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// Brings the index up to date with the files and the config, and returns that state.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let config = Arc::new(Config::load(&self.root)?);
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        let refresh = Refresh {
            sweep: Sweep { root: &self.root, config: &config, on_folder: &|_| {} },
            cache: &self.cache,
            held: held.as_deref(),
            on_progress: &|done, total| (self.on_progress)(Progress { stage: "Indexing", done, total }),
        };
        let Refreshed { store, changes, .. } = refresh.by_sweep()?;
        let store = held.insert(Arc::new(store)).clone();
        Ok(Snapshot { root: self.root.clone(), config, cache: self.cache.clone(), store, changes })
    }
}
