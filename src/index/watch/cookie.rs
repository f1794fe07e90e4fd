//! Cookie files: how one process learns that a watcher has seen everything up to now.
//!
//! Events arrive in order. So once the watcher sees a file that was created just now, it has seen
//! every earlier change. It brings the cache up to date, and answers by renaming the file.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use crate::index::store::cache::{Cache, is_abandoned};

/// Locked by the one watcher that answers.
const PRESENCE: &str = "watcher";
const ASK: &str = ".ask";
const YES: &str = ".yes";
const NO: &str = ".no";
/// A watcher that takes longer, and is not writing the index, has been stopped.
const PATIENCE: Duration = Duration::from_millis(100);
/// Looking for the answer too often would take a core from the watcher.
const FIRST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

/// The folder for cookies. It is one of its own, so that commits raise no events.
pub fn folder(cache: &Cache) -> PathBuf {
    cache.path().join("cookies")
}

/// Makes the folder, without what killed processes left in it.
pub fn prepare(cache: &Cache) -> io::Result<()> {
    cache.create()?;
    let folder = folder(cache);
    if !is_ready(cache) {
        let _ = fs::remove_file(&folder);
        return fs::create_dir(folder)
            .or_else(|cause| if is_ready(cache) { Ok(()) } else { Err(cause) });
    }
    fs::read_dir(folder)?
        .flatten()
        .filter(is_abandoned)
        .for_each(|entry| drop(fs::remove_file(entry.path())));
    Ok(())
}

/// A name that no other cookie has, even across containers that share process IDs.
pub fn unique_name() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let now = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_nanos();
    format!(
        "{}-{now:x}-{}",
        std::process::id(),
        COUNT.fetch_add(1, Ordering::Relaxed)
    )
}

pub fn is_ask(name: &str) -> bool {
    name.ends_with(ASK)
}

/// Becomes the watcher that answers, for as long as the file is held, unless there is one.
pub fn volunteer(cache: &Cache) -> Option<File> {
    cache
        .lock_file(PRESENCE)
        .ok()
        .filter(|file| file.try_lock().is_ok())
}

/// Whether a watcher vouches that the cache is up to date as of this call.
pub fn ask(cache: &Cache) -> bool {
    if !cache.is_locked(PRESENCE) || !is_ready(cache) {
        return false;
    }
    let name = unique_name();
    let [question, yes, no] =
        [ASK, YES, NO].map(|ending| folder(cache).join(format!("{name}{ending}")));
    if File::create_new(&question).is_err() {
        return false;
    }
    let mut deadline = Instant::now() + PATIENCE;
    let mut pause = FIRST_PAUSE;
    while question.exists() {
        if Instant::now() >= deadline {
            // A sweep would only queue for the same lock, and then do some of the work again.
            if !cache.is_being_written() {
                break;
            }
            deadline += PATIENCE;
        }
        std::thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause + pause / 8);
    }
    [question, no]
        .iter()
        .for_each(|path| drop(fs::remove_file(path)));
    let is_vouched = fs::remove_file(yes).is_ok();
    if !is_vouched {
        log::debug!("the running watcher did not vouch for the cache, so this call sweeps");
    }
    is_vouched
}

pub fn answer(cache: &Cache, question: &str, is_current: bool) {
    let reply = question.replace(ASK, if is_current { YES } else { NO });
    // The asker may have given up.
    let _ = fs::rename(folder(cache).join(question), folder(cache).join(reply));
}

fn is_ready(cache: &Cache) -> bool {
    folder(cache)
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_dir())
}
