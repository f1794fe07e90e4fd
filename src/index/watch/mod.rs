//! Keeps the index current from the operating system's events, so that a call need not sweep.

pub(crate) mod cookie;
mod events;
#[cfg(target_os = "linux")]
mod new_links;
mod session;
mod unwatched;

use std::collections::BTreeSet;
use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use self::events::{Inbox, Pending};
use self::session::Session;
use crate::base::config::Config;
use crate::base::config::FORMAT;
use crate::base::error::Result;
use crate::base::paths;
use crate::document::FileRole;
use crate::document::conventions::StateReach;
use crate::index::scan::ignores::RULE_SOURCES;
use crate::index::scan::{Sweep, is_refused_name};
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
        let Sweep {
            root,
            config,
            cache,
            ..
        } = refresh.sweep;
        let pending = self.take_pending(state.session.as_ref());
        let is_answering = state.presence.is_some();
        let has_moved = |session: &Session| pending.paths.iter().any(|path| session.watches(path));
        if pending.is_incomplete
            || state.config.as_ref() != Some(config)
            || state.session.as_ref().is_some_and(has_moved)
        {
            *state = State::default();
            state.session = Session::start(root, cache, config, &self.inbox);
            state.config = Some(config.clone());
        }

        let session = state.session.as_ref();
        let refresh = match session {
            Some(observer) => Refresh {
                sweep: Sweep {
                    observer,
                    ..refresh.sweep
                },
                ..refresh
            },
            None => refresh,
        };
        let refreshed = match refresh
            .held
            .filter(|_| state.is_in_step && !pending.needs_sweep)
        {
            None => refresh.by_sweep(),
            Some(held) if pending.paths.is_empty() && held.is_intact(cache) => {
                Ok(Refreshed::unchanged(held.clone()))
            }
            Some(_) => refresh.update(Some(&affected(&pending.paths))),
        };

        let follows_events = refreshed
            .as_ref()
            .is_ok_and(|refreshed| !refreshed.needs_full_sweeps);
        state.is_in_step = follows_events && session.is_some_and(Session::is_dependable);
        self.must_poll.store(
            !session.is_some_and(Session::is_complete),
            Ordering::Relaxed,
        );
        let can_vouch = state.is_in_step
            && refreshed
                .as_ref()
                .is_ok_and(|refreshed| !refreshed.store.is_unsaved);
        if is_answering {
            pending
                .asks
                .iter()
                .for_each(|question| cookie::answer(cache, question, can_vouch));
        }
        let will_answer = can_vouch && self.is_attended.load(Ordering::Relaxed);
        state.presence = will_answer
            .then(|| state.presence.take().or_else(|| cookie::volunteer(cache)))
            .flatten();
        refreshed
    }

    /// Everything that has happened up to this call.
    fn take_pending(&self, session: Option<&Session>) -> Pending {
        let session = session.filter(|session| session.is_dependable());
        let is_broken = session.is_some_and(|session| !session.catch_up());
        if is_broken {
            log::warn!("the watches have stopped reporting, and are set up anew");
        }
        let mut pending = self.inbox.take();
        pending.is_incomplete |= is_broken;
        // After the questions are taken, so that their answers cover what came before them.
        if let Some(session) = session {
            session.add_unreported(&mut pending);
        }
        pending
    }

    /// Blocks until there is work, except the first time. Returns whether files may have changed,
    /// and not just that another process waits for a refresh.
    pub fn wait(&self) -> bool {
        // The first call sends the caller for a refresh, which makes this process one that answers.
        !self.is_attended.swap(true, Ordering::Relaxed)
            || self.inbox.wait(
                QUIET,
                self.must_poll.load(Ordering::Relaxed).then_some(POLL),
            )
    }

    /// Sends waiting processes off to sweep for themselves.
    pub fn stand_down(&self) {
        log::debug!("the watcher stands down until its next refresh succeeds");
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        (state.is_in_step, state.presence) = (false, None);
        drop(self.inbox.take());
    }
}

/// The files and folders that events at `paths` may bear on.
fn affected(paths: &BTreeSet<String>) -> Vec<&str> {
    let affected: BTreeSet<&str> = paths
        .iter()
        .map(|path| {
            if rules_its_folder(path) {
                paths::parent(path)
            } else {
                path
            }
        })
        .collect();
    affected.into_iter().collect()
}

/// Whether a change at `path` can alter how the other files in its folder are read.
pub(crate) fn rules_its_folder(path: &str) -> bool {
    let name = paths::name(path);
    RULE_SOURCES.contains(&name)
        || FileRole::of(name) == FileRole::Skill
        || StateReach::of(path).is_some()
        || is_refused_name(name)
        || name.ends_with(".tar.gz")
        || FORMAT
            .layout
            .skipped
            .iter()
            .any(|skipped| skipped == paths::parent(path))
}
