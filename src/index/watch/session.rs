//! One set of watches, good until folders move or events are lost.

use std::fs::{self, File, Metadata};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use foldhash::HashSet;
use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::cookie;
use super::events::{Inbox, Pending};
#[cfg(target_os = "linux")]
use super::new_links::NewLinks;
use super::unwatched::Unwatched;
use crate::base::config::Config;
use crate::base::config::FILES;
use crate::base::paths;
use crate::base::root::Root;
use crate::index::scan::Observer;
use crate::index::store::cache::Cache;

/// How long a process waits for its own cookie before it takes the watches for broken.
const PATIENCE: Duration = Duration::from_secs(1);

/// On Linux each folder is watched on its own, so that ignored ones such as `target/` cost nothing.
/// Elsewhere one watch covers the project: Windows refuses to rename a folder that has a watched
/// one in it, and macOS allows only a few watches.
const WATCHES_EACH_FOLDER: bool = cfg!(target_os = "linux");

pub struct Session {
    root: Root,
    cache: Cache,
    inbox: Arc<Inbox>,
    watcher: Mutex<RecommendedWatcher>,
    /// The folders whose events count.
    folders: Arc<Mutex<HashSet<String>>>,
    unwatched: Mutex<Unwatched>,
    #[cfg(target_os = "linux")]
    new_links: Option<Mutex<NewLinks>>,
    /// Whether every change raises an event.
    is_complete: AtomicBool,
    has_cookies: bool,
}

impl Session {
    /// `None` where watching is impossible.
    pub fn start(root: &Root, cache: &Cache, config: &Config, inbox: &Arc<Inbox>) -> Option<Self> {
        let folders = Arc::default();
        let mut watcher = start_watcher(root, cache, inbox, &folders)
            .inspect_err(|cause| {
                log::warn!("cannot watch the project, so each call sweeps it: {cause}")
            })
            .ok()?;
        // Only inotify promises one order across folders.
        let has_cookies = cfg!(target_os = "linux")
            && watch_cookies(&mut watcher, cache)
                .inspect_err(|cause| {
                    log::warn!("cannot watch the cache, so each call sweeps: {cause}")
                })
                .is_ok();
        let session = Self {
            root: root.clone(),
            cache: cache.clone(),
            inbox: inbox.clone(),
            watcher: Mutex::new(watcher),
            folders,
            unwatched: Mutex::default(),
            #[cfg(target_os = "linux")]
            new_links: NewLinks::start().map(Mutex::new),
            is_complete: AtomicBool::new(true),
            has_cookies,
        };
        // The sweep reports the folders that it lists. These may be ignored ones.
        let loaded = config
            .budget
            .always_load
            .iter()
            .map(|pattern| paths::fixed_part(pattern));
        let trees = config.index.tree_folders().iter().map(String::as_str);
        for folder in FILES
            .into_iter()
            .chain(loaded)
            .chain(trees)
            .flat_map(paths::ancestors)
        {
            if root.resolve(folder).is_ok_and(|real| real.is_dir()) {
                session.folder(folder);
            }
        }
        Some(session)
    }

    /// Whether `path` is a watched folder. An event about one may mean that its watch is gone.
    pub fn watches(&self, path: &str) -> bool {
        locked(&self.folders).contains(path)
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
        let create = || {
            File::create_new(&path)
                .and_then(|_| fs::remove_file(&path))
                .is_ok()
        };
        self.inbox.catch_up(&name, create, PATIENCE)
    }

    /// Adds to `pending` the changes that no watch on a folder reports.
    pub fn add_unreported(&self, pending: &mut Pending) {
        pending.needs_sweep |= locked(&self.unwatched).take_change();
        #[cfg(target_os = "linux")]
        if let Some(new_links) = &self.new_links {
            match locked(new_links).take() {
                Some(paths) => pending.paths.extend(paths),
                None => pending.is_incomplete = true,
            }
        }
    }
}

impl Observer for Session {
    fn folder(&self, folder: &str) {
        // Held throughout, so that no other thread lists the folder before its watch is in place.
        let mut watcher = locked(&self.watcher);
        if self.watches(folder) {
            return;
        }
        let absolute = self.root.path().join(folder);
        let outcome = if WATCHES_EACH_FOLDER {
            watcher.watch(&absolute, RecursiveMode::NonRecursive)
        } else {
            Ok(())
        };
        let cause = match outcome {
            Ok(()) if is_local(&absolute) => {
                locked(&self.folders).insert(folder.into());
                return;
            }
            Ok(()) => "it is not on a local disk".into(),
            Err(cause) => cause.to_string(),
        };
        if absolute.exists() && self.is_complete.swap(false, Ordering::Relaxed) {
            log::warn!(
                "cannot rely on a watch of {}, so each call sweeps: {cause}",
                absolute.display()
            );
        }
    }

    #[cfg(target_os = "linux")]
    fn file(&self, path: &str) {
        if let Some(new_links) = &self.new_links {
            locked(new_links).watch(self.root.path(), path);
        }
    }

    fn unwatched(&self, file: &Path, metadata: Option<&Metadata>) {
        locked(&self.unwatched).record(file, metadata);
    }
}

fn start_watcher(
    root: &Root,
    cache: &Cache,
    inbox: &Arc<Inbox>,
    folders: &Arc<Mutex<HashSet<String>>>,
) -> notify::Result<RecommendedWatcher> {
    let handler = {
        let (root, cache, inbox, folders) =
            (root.clone(), cache.clone(), inbox.clone(), folders.clone());
        move |event: notify::Result<Event>| {
            let is_noise = |event: &Event| is_outside(event, &root, &locked(&folders));
            if WATCHES_EACH_FOLDER || !event.as_ref().is_ok_and(is_noise) {
                inbox.receive(event, &root, cache.path());
            }
        }
    };
    // By default, reading a file would be an event too. A write through a memory map raises none
    // until the file is closed.
    let options = notify::Config::default()
        .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
    let mut watcher = RecommendedWatcher::new(handler, options)?;
    if !WATCHES_EACH_FOLDER {
        watcher.watch(root.path(), RecursiveMode::Recursive)?;
    }
    Ok(watcher)
}

/// Whether a recursive watch reports only on folders that no sweep lists, as it does during a build.
fn is_outside(event: &Event, root: &Root, folders: &HashSet<String>) -> bool {
    let is_unlisted = |path: String| !folders.contains(paths::parent(&path));
    !event.need_rescan()
        && event
            .paths
            .iter()
            .all(|path| root.strip(path).is_some_and(is_unlisted))
}

fn watch_cookies(watcher: &mut RecommendedWatcher, cache: &Cache) -> notify::Result<()> {
    cookie::prepare(cache)?;
    watcher.watch(&cookie::folder(cache), RecursiveMode::NonRecursive)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether all writes go through this machine's kernel. A network or VM share takes a watch, and
/// then says nothing of what the other side does.
#[cfg(target_os = "linux")]
fn is_local(folder: &Path) -> bool {
    // ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs.
    const LOCAL: [u32; 8] = [
        0xef53,
        0x5846_5342,
        0x9123_683e,
        0x0102_1994,
        0x794c_7630,
        0x2fc1_2fc1,
        0xf2f5_2010,
        0xca45_1a4e,
    ];
    rustix::fs::statfs(folder).is_ok_and(|found| LOCAL.contains(&(found.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_local(_: &Path) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recursive_watch_reports_only_on_listed_folders() {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::at(folder.path()).unwrap();
        let folders = ["", "docs"].map(String::from).into_iter().collect();
        let is_dropped = |path: &str| {
            is_outside(
                &Event::default().add_path(root.path().join(path)),
                &root,
                &folders,
            )
        };
        assert!(is_dropped("target/debug/a.o") && is_dropped(".git/index"));
        assert!(
            !is_dropped("docs/a.md") && !is_dropped("docs/new-folder") && !is_dropped("README.md")
        );
    }
}
