//! One set of watches, good until folders move or events are lost.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::cookie;
use super::events::Inbox;
use crate::base::config::{Config, FILES, FORMAT};
use crate::base::paths;
use crate::base::root::Root;
use crate::index::store::cache::Cache;

/// How long a process waits for its own cookie before it takes the watches for broken.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Session {
    root: Root,
    cache: Cache,
    inbox: Arc<Inbox>,
    /// Each folder is watched on its own, so that ignored ones such as `target/` cost nothing.
    watches: Mutex<(RecommendedWatcher, BTreeSet<String>)>,
    /// Whether every change raises an event.
    is_complete: AtomicBool,
    has_cookies: bool,
}

impl Session {
    /// `None` where watching is impossible.
    pub fn start(root: &Root, cache: &Cache, config: &Config, inbox: &Arc<Inbox>) -> Option<Self> {
        let handler = {
            let (root, cache, inbox) = (root.clone(), cache.clone(), inbox.clone());
            move |event| inbox.receive(event, &root, cache.path())
        };
        // By default, reading a file would be an event too.
        let options = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(handler, options).ok()?;
        // Only inotify promises one order across folders.
        let has_cookies = cfg!(target_os = "linux")
            && cookie::prepare(cache).is_ok()
            && watcher.watch(&cookie::folder(cache), RecursiveMode::NonRecursive).is_ok();
        let session = Self {
            root: root.clone(),
            cache: cache.clone(),
            inbox: inbox.clone(),
            watches: Mutex::new((watcher, BTreeSet::new())),
            is_complete: AtomicBool::new(true),
            has_cookies,
        };
        // The sweep reports the folders within the roots. These lie on the way to them.
        let loaded = config.budget.always_load.iter().map(|pattern| paths::fixed_part(pattern));
        let roots = config.index.roots.iter().chain([&FORMAT.layout.tree]).map(String::as_str);
        for path in FILES.into_iter().chain(loaded).chain(roots) {
            paths::ancestors(path)
                .filter(|folder| root.resolve(folder).is_ok_and(|it| it.is_dir()))
                .for_each(|folder| session.watch(folder));
        }
        Some(session)
    }

    pub fn watch(&self, folder: &str) {
        let Ok(mut watches) = self.watches.lock() else { return };
        let (watcher, watched) = &mut *watches;
        if !watched.contains(folder) {
            let absolute = self.root.path().join(folder);
            match watcher.watch(&absolute, RecursiveMode::NonRecursive) {
                Ok(()) if is_local(&absolute) => drop(watched.insert(folder.into())),
                _ if absolute.exists() => self.is_complete.store(false, Ordering::Relaxed),
                _ => {}
            }
        }
    }

    /// Whether `path` is a watched folder. An event about one may mean that its watch is gone.
    pub fn watches(&self, path: &str) -> bool {
        self.watches.lock().is_ok_and(|watches| watches.1.contains(path))
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete.load(Ordering::Relaxed)
    }

    /// Whether the events can stand in for a sweep.
    pub fn is_dependable(&self) -> bool {
        self.has_cookies && self.is_complete()
    }

    /// Waits until every change so far is in the inbox. `false` if the watches have broken.
    pub fn catch_up(&self) -> bool {
        let name = cookie::unique_name();
        let path = cookie::folder(&self.cache).join(&name);
        self.inbox.catch_up(
            &name,
            || File::create_new(&path).and_then(|_| fs::remove_file(&path)).is_ok(),
            PATIENCE,
        )
    }
}

/// Whether all writes go through this machine's kernel. A network or VM share takes a watch, and
/// then says nothing of what the other side does.
#[cfg(target_os = "linux")]
fn is_local(folder: &Path) -> bool {
    // ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs.
    const LOCAL: [u32; 8] =
        [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0x794c_7630, 0x2fc1_2fc1, 0xf2f5_2010, 0xca45_1a4e];
    rustix::fs::statfs(folder).is_ok_and(|found| LOCAL.contains(&(found.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_local(_: &Path) -> bool {
    true
}
