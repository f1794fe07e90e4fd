//! The project's folder, and file access that cannot leave it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::next_step::NextStep;
use crate::base::paths::{self, ProjectPath, RealPath};
use crate::base::{limits, text};

/// Starts the name of a file that is being written.
pub(crate) const DRAFT_PREFIX: &str = ".ctxdex-draft-";
pub(crate) const CACHE_FOLDER: &str = ".ctxdex";
const MARKERS: [&str; 4] = ["ctxdex.toml", "processkit.toml", "aibox.toml", ".git"];

/// A project's top folder. Its methods take paths relative to it, and refuse any that lead
/// outside, by `..` or through a link.
#[derive(Clone, Debug)]
pub struct Root {
    path: PathBuf,
    supplier: Option<Arc<dyn Supplier>>,
}

/// Makes a file in a root's folder when it is first asked for, so that a copy of a project need
/// not be whole.
pub(crate) trait Supplier: std::fmt::Debug + Send + Sync {
    fn supply(&self, path: &ProjectPath);
}

impl Root {
    /// Takes `folder` as the root.
    pub fn at(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let real = folder.canonicalize().map_err(|cause| {
            Error::invalid(format!(
                "cannot open the project at {}: {cause}",
                folder.display()
            ))
        })?;
        if !real.is_dir() {
            return Err(Error::invalid(format!(
                "{} is not a folder",
                folder.display()
            )));
        }
        Ok(Self {
            path: real,
            supplier: None,
        })
    }

    pub(crate) fn supplied_by(&self, supplier: Arc<dyn Supplier>) -> Self {
        Self {
            path: self.path.clone(),
            supplier: Some(supplier),
        }
    }

    /// Finds the nearest folder at or above `start` that looks like a project, else `start`.
    pub fn discover(start: impl AsRef<Path>) -> Result<Self> {
        let start = Self::at(start)?.path;
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let too_wide = |folder: &Path| {
            (folder.parent().is_none() || Some(folder) == home.as_deref())
                && !folder.join(MARKERS[0]).exists()
        };
        if too_wide(&start) {
            let message = format!("{} holds far more than a project", start.display());
            return Err(Error::invalid(message).with_hint(NextStep::NameProject));
        }
        let is_marked = |folder: &Path| MARKERS.iter().any(|name| folder.join(name).exists());
        let found = start
            .ancestors()
            .find(|folder| is_marked(folder) && !too_wide(folder));
        Ok(Self {
            path: found.unwrap_or(&start).into(),
            supplier: None,
        })
    }

    /// The absolute path, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Stands for this project in a folder that many share.
    pub(crate) fn cache_name(&self) -> String {
        format!(
            "{:016x}",
            xxhash_rust::xxh3::xxh3_64(self.path.as_os_str().as_encoded_bytes())
        )
    }

    /// The project path for one that a user typed, relative to the root or absolute.
    pub fn relative(&self, typed: &str) -> Result<ProjectPath> {
        let path = Path::new(typed);
        let inside = if path.has_root() {
            self.strip(path)
                .or_else(|| self.strip(&path.canonicalize().ok()?))
        } else {
            Some(typed.into())
        };
        inside
            .and_then(|path| paths::follow("", &path))
            .map(ProjectPath)
            .ok_or_else(|| outside(typed))
    }

    /// The project path of an absolute one, if it lies inside.
    pub fn strip(&self, absolute: &Path) -> Option<String> {
        let path = absolute.strip_prefix(&self.path).ok()?.to_str()?;
        Some(path.replace(MAIN_SEPARATOR, "/"))
    }

    /// The absolute form of `path`, with no link followed.
    fn locate(&self, path: &str) -> Result<PathBuf> {
        let path = self.relative(path)?;
        if let Some(supplier) = &self.supplier {
            supplier.supply(&path);
        }
        Ok(self.path.join(&*path))
    }

    /// Where `path` really is, with links followed. It need not exist yet.
    pub fn resolve(&self, path: &str) -> Result<PathBuf> {
        let joined = self.locate(path)?;
        let existing = joined
            .ancestors()
            .find(|place| place.symlink_metadata().is_ok())
            .unwrap_or(&self.path);
        let mut real = existing
            .canonicalize()
            .map_err(|cause| Error::io(path, cause))?;
        real.extend(joined.strip_prefix(existing).into_iter().flatten());
        match self.strip(&real) {
            Some(inside) if !is_gits_own(&inside) => Ok(real),
            _ => Err(outside(path)),
        }
    }

    /// The project path of what `path` leads to: two links to one file give the same answer.
    pub fn real(&self, path: &str) -> Result<RealPath> {
        self.strip(&self.resolve(path)?)
            .map(RealPath)
            .ok_or_else(|| outside(path))
    }

    /// Whether something exists at `path`, inside the project.
    pub fn exists(&self, path: &str) -> bool {
        self.resolve(path).is_ok_and(|real| real.exists())
    }

    /// When the file at `path` was last changed, by the disk's account.
    pub(crate) fn modified(&self, path: &str) -> Option<jiff::Timestamp> {
        let metadata = self.resolve(path).ok()?.metadata().ok()?;
        metadata.modified().ok()?.try_into().ok()
    }

    /// A file's bytes.
    pub fn read_bytes(&self, path: &str) -> Result<Vec<u8>> {
        #[cfg(target_os = "linux")]
        if let Some(file) = self.open_without_links(path) {
            return read_all(file).map_err(|cause| Error::io(path, cause));
        }
        let real = self.resolve(path)?;
        // Opening a pipe would wait for ever.
        if fs::metadata(&real).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(Error::invalid(format!("{path} is not a file")));
        }
        read_bounded(&real).map_err(|cause| Error::io(path, cause))
    }

    /// Opens a plain file to which no link leads. The kernel checks that in one call, where
    /// resolving the path takes one for each of its folders.
    #[cfg(target_os = "linux")]
    fn open_without_links(&self, path: &str) -> Option<File> {
        use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};

        let place = self.locate(path).ok()?;
        self.strip(&place).filter(|inside| !is_gits_own(inside))?;
        let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK | OFlags::NOCTTY;
        let file = openat2(CWD, place, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS).ok()?;
        Some(File::from(file)).filter(|file| file.metadata().is_ok_and(|found| found.is_file()))
    }

    /// A file's text, with `\n` line ends and no byte-order mark.
    pub fn read(&self, path: &str) -> Result<String> {
        Ok(text::decode(path, &self.read_bytes(path)?)?)
    }

    /// Like [`Root::read`], but a file that does not exist is no error.
    pub fn read_optional(&self, path: &str) -> Result<Option<String>> {
        // Most optional files are absent, and this settles it in one system call.
        if self.locate(path)?.symlink_metadata().is_err() {
            return Ok(None);
        }
        match self.read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => other.map(Some),
        }
    }

    /// The files that a path or a glob pattern names, sorted.
    pub fn glob(&self, pattern: &str) -> Result<Vec<String>> {
        let pattern = String::from(self.relative(pattern)?);
        let fixed = paths::fixed_part(&pattern);
        if self.locate(&pattern)?.is_file() {
            return Ok(vec![pattern]);
        }
        if fixed == pattern || !self.resolve(fixed)?.is_dir() {
            return Ok(Vec::new());
        }
        let below = pattern[fixed.len()..].trim_start_matches('/');
        let files = glob_below(&self.path.join(fixed), below, Path::is_file)?;
        Ok(files.iter().map(|path| paths::join(fixed, path)).collect())
    }
}

/// The files below `folder` that match, relative to it and sorted. `follows` judges each link.
pub(crate) fn glob_below(
    folder: &Path,
    pattern: &str,
    mut follows: impl FnMut(&Path) -> bool,
) -> Result<Vec<String>> {
    let matcher = paths::globs([pattern])?;
    let depth = if pattern.contains("**") {
        limits::FOLDER_DEPTH
    } else {
        pattern.split('/').count()
    };
    let walk = walkdir::WalkDir::new(folder)
        .follow_links(true)
        .max_depth(depth)
        .sort_by_file_name();
    let relative = |path: &Path| {
        Some(
            path.strip_prefix(folder)
                .ok()?
                .to_str()?
                .replace(MAIN_SEPARATOR, "/"),
        )
    };
    Ok(walk
        .into_iter()
        .filter_entry(|entry| {
            let is_skipped = entry.file_name() == ".git" || entry.file_name() == "node_modules";
            !is_skipped && (entry.depth() == 0 || !entry.path_is_symlink() || follows(entry.path()))
        })
        .filter_map(|entry| {
            relative(
                entry
                    .ok()
                    .filter(|found| found.file_type().is_file())?
                    .path(),
            )
        })
        .filter(|path| matcher.is_match(path))
        .collect())
}

/// Git's own files hold credentials and hooks, and are no part of the checkout.
fn is_gits_own(path: &str) -> bool {
    path.split('/')
        .any(|name| name.eq_ignore_ascii_case(".git"))
}

fn outside(path: &str) -> Error {
    Error::invalid(format!("{path} leads outside the project"))
}

/// Reads a whole file, unless it is over the size limit.
pub(crate) fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    read_all(File::open(path)?)
}

fn read_all(file: File) -> io::Result<Vec<u8>> {
    let size = file.metadata()?.len();
    if size > limits::FILE_BYTES {
        let (size, limit) = (size.div_ceil(1 << 20), limits::FILE_BYTES >> 20);
        return Err(io::Error::other(format!(
            "{size} MiB is over the file size limit of {limit} MiB"
        )));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limits::FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes a file of a cache beside `path` and renames it, so that a crash leaves the old file or the
/// new one. A user's file is changed only by a [`Plan`](crate::edit::Plan).
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder, |name| File::create_new(name))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_data()?;
    fs::rename(draft.into_temp_path(), path)
}
