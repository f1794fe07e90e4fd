//! Keeps the index current from the operating system's events, so that a call need not sweep.

pub(crate) mod cookie;
mod events;
mod session;

use std::collections::BTreeSet;
use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use self::events::{Inbox, Pending};
use self::session::Session;
use crate::base::config::{Config, FORMAT};
use crate::base::error::Result;
use crate::base::paths;
use crate::document::FileRole;
use crate::index::scan::Sweep;
use crate::index::scan::ignores::IGNORE_FILES;
use crate::index::store::refresh::{Refresh, Refreshed};

/// Changes come in bursts: an editor's save is several events, a branch switch thousands.
const QUIET: Duration = Duration::from_millis(25);
/// How often to look where events are not to be had.
const POLL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Watcher {
    inbox: Arc<Inbox>,
    state: Mutex<State>,
    must_poll: AtomicBool,
    /// Whether some thread waits for work, and so can answer other processes.
    is_attended: AtomicBool,
}

#[derive(Default)]
struct State {
    session: Option<Session>,
    /// The config that the watches were set up for.
    config: Option<Config>,
    /// Whether the held index and the events since tell the whole story.
    is_in_step: bool,
    presence: Option<File>,
}

impl Watcher {
    /// Brings the index up to date, from events where they suffice, and answers those who asked.
    pub fn refresh(&self, refresh: Refresh) -> Result<Refreshed> {
        let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let (Sweep { root, config, .. }, cache) = (refresh.sweep, refresh.cache);
        let is_broken = state.session.as_ref().is_some_and(|it| it.is_dependable() && !it.catch_up());
        let Pending { paths, is_incomplete, asks, .. } = self.inbox.take();

        let is_answering = state.presence.is_some();
        let has_moved = |session: &Session| paths.iter().any(|path| session.watches(path));
        if is_broken
            || is_incomplete
            || state.config.as_ref() != Some(config)
            || state.session.as_ref().is_some_and(has_moved)
        {
            *state = State::default();
            state.session = Session::start(root, cache, config, &self.inbox);
            state.config = Some(config.clone());
        }
        let session = state.session.as_ref();
        let on_folder = |folder: &str| session.iter().for_each(|session| session.watch(folder));
        let refresh = Refresh { sweep: Sweep { on_folder: &on_folder, ..refresh.sweep }, ..refresh };
        let refreshed = match refresh.held.filter(|_| state.is_in_step) {
            None => refresh.by_sweep(),
            Some(held) => match Vec::from_iter(affected(&paths, &held.roots)).as_slice() {
                [] if held.is_intact(cache) => Ok(Refreshed::unchanged(held.clone())),
                focus => refresh.update(Some(focus)),
            },
        };

        let is_whole_story = |it: &Refreshed| it.has_links.map_or(state.is_in_step, |has_links| !has_links);
        state.is_in_step =
            refreshed.as_ref().is_ok_and(is_whole_story) && session.is_some_and(Session::is_dependable);
        self.must_poll.store(!session.is_some_and(Session::is_complete), Ordering::Relaxed);
        let can_vouch = state.is_in_step && refreshed.as_ref().is_ok_and(|it| !it.store.is_unsaved);
        if is_answering {
            asks.iter().for_each(|question| cookie::answer(cache, question, can_vouch));
        }
        let will_answer = can_vouch && self.is_attended.load(Ordering::Relaxed);
        state.presence =
            will_answer.then(|| state.presence.take().or_else(|| cookie::volunteer(cache))).flatten();
        refreshed
    }

    /// Blocks until there is work, except the first time. Returns whether files may have changed, and not just that
    /// another process waits for a refresh.
    pub fn wait(&self) -> bool {
        // The first call sends the caller for a refresh, which makes this process one that answers.
        !self.is_attended.swap(true, Ordering::Relaxed)
            || self.inbox.wait(QUIET, self.must_poll.load(Ordering::Relaxed).then_some(POLL))
    }

    /// Sends waiting processes off to sweep for themselves.
    pub fn stand_down(&self) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        (state.is_in_step, state.presence) = (false, None);
        drop(self.inbox.take());
    }
}

/// The files and folders within `roots` that events at `paths` may bear on.
fn affected<'a>(paths: &'a BTreeSet<String>, roots: &[String]) -> BTreeSet<&'a str> {
    let widen = |path: &'a String| {
        let (folder, name) = (paths::parent(path), paths::name(path));
        let rules_its_folder = IGNORE_FILES.contains(&name)
            || FileRole::of(name) == FileRole::Skill
            || name.ends_with(".tar.gz")
            || (name == ".git" && !folder.is_empty())
            || FORMAT.layout.skipped.iter().any(|skipped| skipped == folder);
        if rules_its_folder { folder } else { path }
    };
    let touches = |path: &&str| {
        roots.is_empty()
            || roots.iter().any(|root| paths::is_within(path, root) || paths::is_within(root, path))
    };
    paths.iter().map(widen).filter(touches).collect()
}
