//! Notices when an indexed file gets a hard link, which only a watch on the file itself reports.
//!
//! From then on the sweep counts the file among the [unwatched](super::unwatched) ones.

use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

const LIMIT_FILE: &str = "/proc/sys/fs/inotify/max_user_watches";
/// The user's watches are shared with editors and other servers, so only one in this many is taken.
const SHARE: usize = 8;

pub struct NewLinks {
    queue: OwnedFd,
    paths: HashMap<i32, String>,
    /// The paths whose present file has a watch, so that a sweep need not ask for it again.
    watched: HashSet<String>,
    limit: usize,
}

impl NewLinks {
    pub fn start() -> Option<Self> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)
            .inspect_err(|cause| log::warn!("cannot watch for new hard links: {cause}"))
            .ok()?;
        let user_limit: Option<usize> = std::fs::read_to_string(LIMIT_FILE)
            .ok()
            .and_then(|text| text.trim().parse().ok());
        Some(Self {
            queue,
            paths: HashMap::default(),
            watched: HashSet::default(),
            limit: user_limit.unwrap_or(8192) / SHARE,
        })
    }

    pub fn watch(&mut self, root: &Path, path: &str) {
        if self.paths.len() >= self.limit || self.watched.contains(path) {
            return;
        }
        // A file that is replaced loses a link or moves, and so raises one of these events too.
        let events = WatchFlags::ATTRIB | WatchFlags::MOVE_SELF | WatchFlags::DONT_FOLLOW;
        if let Ok(watch) = inotify::add_watch(&self.queue, root.join(path), events) {
            if let Some(other_name) = self.paths.insert(watch, path.into()) {
                self.watched.remove(&other_name);
            }
            self.watched.insert(path.into());
        }
    }

    /// The files whose number of links may have changed since the last call. `None` if events
    /// were lost. The kernel queues an event before `link` returns, so there is nothing to wait for.
    pub fn take(&mut self) -> Option<Vec<String>> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.queue, &mut buffer);
        let mut changed = Vec::new();
        loop {
            let event = match events.next() {
                Ok(event) if !event.events().contains(ReadFlags::QUEUE_OVERFLOW) => event,
                Err(Errno::AGAIN) => return Some(changed),
                _ => return None,
            };
            if let Some(path) = self.paths.get(&event.wd()) {
                self.watched.remove(path);
                changed.push(path.clone());
            }
            if event.events().contains(ReadFlags::IGNORED) {
                self.paths.remove(&event.wd());
            }
        }
    }
}
