//! Notices when an indexed file gets a hard link, which only a watch on the file itself reports.
//!
//! From then on the sweep counts the file among the [unwatched](super::unwatched) ones.

use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::Path;

use foldhash::HashMap;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

const LIMIT_FILE: &str = "/proc/sys/fs/inotify/max_user_watches";
/// The user's watches are shared with editors and other servers, so only one in this many is taken.
const SHARE: usize = 8;

pub struct NewLinks {
    queue: OwnedFd,
    paths: HashMap<i32, String>,
    limit: usize,
}

impl NewLinks {
    pub fn start() -> Option<Self> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)
            .inspect_err(|cause| log::warn!("cannot watch for new hard links: {cause}"))
            .ok()?;
        let user_limit: Option<usize> =
            std::fs::read_to_string(LIMIT_FILE).ok().and_then(|text| text.trim().parse().ok());
        Some(Self { queue, paths: HashMap::default(), limit: user_limit.unwrap_or(8192) / SHARE })
    }

    pub fn watch(&mut self, root: &Path, path: &str) {
        if self.paths.len() < self.limit
            && let Ok(watch) =
                inotify::add_watch(&self.queue, root.join(path), WatchFlags::ATTRIB | WatchFlags::DONT_FOLLOW)
        {
            self.paths.insert(watch, path.into());
        }
    }

    /// The files whose number of links may have changed since the last call. `None` if events
    /// were lost. The kernel queues an event before `link` returns, so there is nothing to wait for.
    pub fn take(&mut self) -> Option<Vec<String>> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&self.queue, &mut buffer);
        let mut changed = Vec::new();
        loop {
            match events.next() {
                Ok(event) if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => return None,
                Ok(event) if event.events().contains(ReadFlags::IGNORED) => {
                    drop(self.paths.remove(&event.wd()))
                }
                Ok(event) => changed.extend(self.paths.get(&event.wd()).cloned()),
                Err(cause) => return (cause == Errno::AGAIN).then_some(changed),
            }
        }
    }
}
