//! Where a repository keeps its files, found without running git.

use std::fs;
use std::path::{Path, PathBuf};

/// One checkout of a repository. The layout is that of gitrepository-layout(5).
#[derive(Clone, Debug)]
pub struct Repository {
    /// What belongs to this checkout alone, such as the index.
    own_folder: PathBuf,
    /// What all worktrees share, such as the config.
    common_folder: PathBuf,
}

impl Repository {
    /// The checkout whose top is `folder`.
    pub fn at(folder: &Path) -> Option<Self> {
        let dot_git = folder.join(".git");
        let own_folder = if dot_git.metadata().ok()?.is_dir() {
            // Git takes no notice of a folder that merely has the name.
            dot_git.join("HEAD").exists().then_some(dot_git)?
        } else {
            folder.join(read_line(&dot_git)?.strip_prefix("gitdir: ")?)
        };
        let common_folder = match read_line(&own_folder.join("commondir")) {
            Some(path) => own_folder.join(path),
            None => own_folder.clone(),
        };
        Some(Self {
            own_folder,
            common_folder,
        })
    }

    /// The nearest checkout at or above `folder`.
    pub fn containing(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    /// Whether `git worktree add` made this checkout. The path alone tells, so that the answer
    /// holds where the main checkout has moved or is not mounted.
    pub fn is_linked_worktree(&self) -> bool {
        let is_listed = self
            .own_folder
            .parent()
            .is_some_and(|parent| parent.ends_with("worktrees"));
        // A submodule may itself lie in a folder named `worktrees`.
        is_listed && (self.own_folder != self.common_folder || !self.own_folder.exists())
    }

    pub fn index_file(&self) -> PathBuf {
        self.own_folder.join("index")
    }

    pub fn exclude_file(&self) -> PathBuf {
        self.common_folder.join("info/exclude")
    }

    pub(super) fn config_file(&self) -> PathBuf {
        self.common_folder.join("config")
    }

    pub(super) fn may_be_sparse(&self) -> bool {
        self.own_folder.join("info/sparse-checkout").exists()
    }

    /// Whether `file` is one of this checkout's own.
    pub(super) fn owns(&self, file: &Path) -> bool {
        let folder = file.parent().and_then(|parent| parent.canonicalize().ok());
        file.is_absolute() && folder.is_some() && folder == self.own_folder.canonicalize().ok()
    }
}

fn read_line(path: &Path) -> Option<String> {
    // Opening a pipe would wait for ever.
    let text = path.is_file().then(|| fs::read_to_string(path))?.ok()?;
    Some(text.trim_end().to_owned())
}
