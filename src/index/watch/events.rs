//! What the operating system has reported, waiting to be acted on.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::{Event, EventKind};

use super::cookie;
use crate::base::root::Root;

/// Past this many paths, events count as lost and every watch is set up anew, which is slow.
const MAX_PATHS: usize = 1 << 16;

#[derive(Default)]
pub struct Inbox {
    state: Mutex<Pending>,
    /// Wakes whoever waits for its own cookie.
    cookie_seen: Condvar,
    /// Wakes whoever waits for work.
    work_arrived: Condvar,
}

#[derive(Default)]
pub struct Pending {
    /// The project paths that had events.
    pub paths: BTreeSet<String>,
    /// Whether events were lost, or were too many to keep.
    pub is_incomplete: bool,
    /// Whether something has changed that may bear on any file, such as git's index.
    pub needs_sweep: bool,
    /// The cookies of other processes that wait for an answer.
    pub asks: Vec<String>,
    /// When the last event came, until [`Inbox::wait`] has reported it.
    unreported: Option<Instant>,
    own_cookie: Option<String>,
}

impl Inbox {
    /// Files one event. This runs on notify's thread, in the order in which things happened.
    pub fn receive(&self, event: notify::Result<Event>, root: &Root, cache: &Path) {
        let mut pending = self.lock();
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            log::debug!("events were lost, so the next call sweeps");
            pending.is_incomplete = true;
            return self.announce_change(&mut pending);
        };
        for path in &event.paths {
            if !path.starts_with(cache) {
                match root.strip(path).filter(|_| pending.paths.len() < MAX_PATHS) {
                    Some(path) => drop(pending.paths.insert(path)),
                    None => pending.is_incomplete = true,
                }
                self.announce_change(&mut pending);
            } else if let (EventKind::Create(_), Some(name)) = (event.kind, path.file_name()) {
                self.receive_cookie(&mut pending, &name.to_string_lossy());
            }
        }
    }

    fn announce_change(&self, pending: &mut Pending) {
        pending.unreported = Some(Instant::now());
        self.work_arrived.notify_all();
    }

    fn receive_cookie(&self, pending: &mut Pending, name: &str) {
        if pending.own_cookie.take_if(|own| own == name).is_some() {
            self.cookie_seen.notify_all();
        } else if cookie::is_ask(name) && pending.asks.len() < MAX_PATHS {
            pending.asks.push(name.into());
            self.work_arrived.notify_all();
        }
    }

    /// Runs `create`, which makes the cookie `name`, and waits for its event. Every change made
    /// before has then been filed.
    pub fn catch_up(&self, name: &str, create: impl FnOnce() -> bool, patience: Duration) -> bool {
        self.lock().own_cookie = Some(name.into());
        create() && {
            let is_waiting = |pending: &mut Pending| pending.own_cookie.is_some();
            self.cookie_seen
                .wait_timeout_while(self.lock(), patience, is_waiting)
                .is_ok_and(|(_, wait)| !wait.timed_out())
        }
    }

    pub fn take(&self) -> Pending {
        let mut pending = self.lock();
        let unreported = pending.unreported;
        std::mem::replace(
            &mut *pending,
            Pending {
                unreported,
                ..Pending::default()
            },
        )
    }

    /// Blocks until another process asks, or changes have come and stopped for `quiet`, or
    /// `patience` runs out. Returns whether anything may have changed.
    pub fn wait(&self, quiet: Duration, patience: Option<Duration>) -> bool {
        // A steady stream of changes must not put off the work for ever.
        let mut deadline = patience.map(|patience| Instant::now() + patience);
        let mut pending = self.lock();
        while pending.asks.is_empty() {
            if pending.unreported.is_some() {
                deadline.get_or_insert_with(|| Instant::now() + quiet * 20);
            }
            let until = deadline
                .into_iter()
                .chain(pending.unreported.map(|last| last + quiet))
                .min();
            pending = match until.map(|until| until.checked_duration_since(Instant::now())) {
                None => self
                    .work_arrived
                    .wait(pending)
                    .unwrap_or_else(PoisonError::into_inner),
                Some(Some(left)) => {
                    self.work_arrived
                        .wait_timeout(pending, left)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0
                }
                Some(None) => break,
            };
        }
        pending.unreported.take().is_some() || pending.asks.is_empty()
    }

    fn lock(&self) -> MutexGuard<'_, Pending> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
