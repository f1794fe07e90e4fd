//! The user's cache folder. Models and vectors are costly, so they live outside any project:
//! they outlast `.ctxdex/`, and clones and worktrees share them.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io, thread};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::root;

const HINT: &str = "set XDG_CACHE_HOME to a folder that you can write to";
const LOCK_POLL: Duration = Duration::from_millis(100);

/// The path of `name` in the user's cache.
pub fn path(name: impl AsRef<Path>) -> Result<PathBuf> {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
        .into_iter()
        .filter_map(env::var_os)
        .map(PathBuf::from);
    let base = named
        .chain(env::home_dir().map(|home| home.join(".cache")))
        .find(|folder| folder.is_absolute());
    let base = base.ok_or_else(|| {
        Error::invalid("there is no home folder for the model and its vectors").with_hint(HINT)
    })?;
    Ok(base.join("ctxdex").join(name))
}

/// Creates a folder that only its owner can read: a vector gives away the gist of its text.
pub fn create(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(folder)
        .map_err(failure(folder))
}

/// Replaces a file atomically, unless it holds `bytes` already.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    path.parent().map_or(Ok(()), create)?;
    root::replace_file(path, bytes).map_err(failure(path))
}

/// Takes the lock of a folder, which the system gives back if the process dies. While another
/// process has it, `on_wait` is called again and again.
pub fn lock(folder: &Path, on_wait: impl Fn()) -> Result<File> {
    create(folder)?;
    let file = File::create(folder.join("lock")).map_err(failure(folder))?;
    while let Err(refusal) = file.try_lock() {
        if let TryLockError::Error(cause) = refusal {
            return Err(failure(folder)(cause));
        }
        on_wait();
        thread::sleep(LOCK_POLL);
    }
    Ok(file)
}

/// Reports a failed operation on `path`, which lies in the user's cache.
pub fn failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::new(ErrorKind::Io, format!("{}: {cause}", path.display())).with_hint(HINT)
}
