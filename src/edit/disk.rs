//! Single operations on the disk, each of which looks before it destroys anything.
//!
//! Those that return `io::Result<bool>` give `false` where the file was not as expected, and has
//! been left alone.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::{NamedTempFile, TempPath};

use crate::base::error::{Error, ErrorKind};
use crate::base::root::DRAFT_PREFIX;

/// How many random letters and digits end a draft's name.
const DRAFT_SUFFIX_LENGTH: usize = 6;

/// A file's device and inode.
pub type FileId = (u64, u64);

/// A file's next content, under a hidden name on the same disk. It is removed when dropped.
pub struct Draft {
    path: TempPath,
    /// Whether a rename would cost the file its other names, its owner or its access list.
    must_write_in_place: bool,
}

impl Draft {
    /// Writes `bytes` for the file at `place`, with the mode and owner of `model`.
    pub fn new(place: &Path, bytes: &[u8], model: Option<&Path>) -> io::Result<Self> {
        let mut file = hidden_file_near(place)?;
        let mut must_write_in_place = false;
        if let Some(model_path) = model {
            let model = fs::metadata(model_path)?;
            must_write_in_place = !take_owner(file.as_file(), &model)
                || hard_link_id(&model).is_some()
                || has_extended_attributes(model_path);
            file.as_file().set_permissions(model.permissions())?;
        }
        file.as_file_mut().write_all(bytes)?;
        Ok(Self {
            path: file.into_temp_path(),
            must_write_in_place,
        })
    }

    /// Makes the content outlast a power cut.
    pub fn sync(&self) -> io::Result<()> {
        // Only Windows needs a file to be writable for this.
        File::options()
            .read(true)
            .write(cfg!(windows))
            .open(&self.path)?
            .sync_data()
    }

    /// Becomes the file at `place`, unless there is one.
    pub fn create(self, place: &Path) -> io::Result<bool> {
        place.parent().map_or(Ok(()), fs::create_dir_all)?;
        unless_it_exists(self.path.persist_noclobber(place).map_err(io::Error::from))
    }

    /// Takes the place of a file that holds `before`. `after` is what the draft holds.
    pub fn replace(self, place: &Path, before: &[u8], after: &[u8]) -> io::Result<bool> {
        if !holds(place, before) {
            return Ok(false);
        }
        if self.must_write_in_place {
            // The draft outlives the write, so that a crash in the middle leaves one whole copy.
            return write_in_place(place, before, after).map(|()| true);
        }
        if let Err(cause) = exchange(&self.path, place) {
            log::debug!(
                "cannot exchange {} with its draft: {cause}",
                place.display()
            );
            return fs::rename(&self.path, place).map(|()| true);
        }
        // The old file now has the draft's name, where a save made since the check would show.
        if holds(&self.path, before) {
            return Ok(true);
        }
        fs::rename(self.path.keep()?, place).map(|()| false)
    }
}

/// Grows the file first, so that a full disk is met before any of its bytes have changed.
fn write_in_place(place: &Path, before: &[u8], after: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(place)?;
    let (head, tail) = after.split_at(before.len().min(after.len()));
    file.seek(SeekFrom::End(0))?;
    if let Err(cause) = file.write_all(tail) {
        file.set_len(before.len() as u64)?;
        return Err(cause);
    }
    file.rewind()?;
    file.write_all(head)?;
    if after.len() < before.len() {
        file.set_len(after.len() as u64)?;
    }
    file.sync_data()
}

/// Gives the file at `source` the second name `place`, or on a disk without hard links, a copy.
pub fn add_name(source: &Path, place: &Path) -> io::Result<bool> {
    place.parent().map_or(Ok(()), fs::create_dir_all)?;
    match unless_it_exists(fs::hard_link(source, place)) {
        Err(cause) if !source.is_symlink() => {
            log::debug!(
                "copying {}, which cannot be linked: {cause}",
                source.display()
            );
            let draft = Draft::new(place, &[], None)?;
            fs::copy(source, &draft.path)?;
            take_owner(&File::open(&draft.path)?, &fs::metadata(source)?);
            draft.sync()?;
            draft.create(place)
        }
        outcome => outcome,
    }
}

/// Removes a file that `is_expected`. It is set aside and looked at again, so that a save made in
/// the last moment is put back.
pub fn remove_if(place: &Path, is_expected: impl Fn(&Path) -> bool) -> io::Result<bool> {
    if !is_expected(place) {
        return Ok(false);
    }
    let aside = hidden_file_near(place)?.into_temp_path();
    fs::rename(place, &aside)?;
    if is_expected(&aside) {
        return Ok(true);
    }
    fs::rename(aside.keep()?, place).map(|()| false)
}

/// Whether `place` is a plain file with exactly these bytes.
pub fn holds(place: &Path, bytes: &[u8]) -> bool {
    let has_size = |found: Metadata| found.is_file() && found.len() == bytes.len() as u64;
    place.symlink_metadata().is_ok_and(has_size)
        && fs::read(place).is_ok_and(|found| found == bytes)
}

/// Whether the two are one file, links to the same path, or files of any size with the same bytes.
pub fn is_copy(one: &Path, other: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        let (first, second) = (one.symlink_metadata()?, other.symlink_metadata()?);
        if hard_link_id(&first).is_some_and(|id| Some(id) == hard_link_id(&second)) {
            return Ok(true);
        }
        if !first.is_file() || !second.is_file() {
            return Ok(fs::read_link(one)? == fs::read_link(other)?);
        }
        Ok(first.len() == second.len() && have_same_bytes(File::open(one)?, File::open(other)?)?)
    };
    compare().unwrap_or(false)
}

fn have_same_bytes(mut one: File, mut other: File) -> io::Result<bool> {
    let (mut first, mut second) = (vec![0; 1 << 16], vec![0; 1 << 16]);
    loop {
        let length = one.read(&mut first)?;
        other.read_exact(&mut second[..length])?;
        if length == 0 || first[..length] != second[..length] {
            return Ok(length == 0);
        }
    }
}

pub fn sync_folder(folder: &Path) {
    // Not every system lets a folder be synced.
    if let Err(cause) = File::open(folder).and_then(|folder| folder.sync_all()) {
        log::debug!("cannot sync {}: {cause}", folder.display());
    }
}

pub fn changed_meanwhile(path: &str) -> Error {
    Error::new(
        ErrorKind::Io,
        format!("{path} was saved meanwhile, so it is left as it is"),
    )
}

/// Tells other processes that the drafts in a project may be in use, by a shared lock on its
/// folder. Nobody ever waits for that lock.
pub struct DraftsInUse(Option<File>);

impl DraftsInUse {
    pub fn announce(project: &Path) -> Self {
        Self(
            File::open(project)
                .ok()
                .filter(|folder| folder.try_lock_shared().is_ok()),
        )
    }

    /// Removes the drafts that killed runs have left in `folders`, unless a run is under way.
    pub fn remove_abandoned(self, folders: Vec<PathBuf>) {
        let Some(lock) = self.0 else { return };
        let entries = |folder| fs::read_dir(folder).into_iter().flatten().flatten();
        let drafts = folders.into_par_iter().flat_map_iter(entries);
        let drafts = drafts.filter(|entry| entry.file_name().to_str().is_some_and(is_draft_name));
        let drafts: Vec<PathBuf> = drafts.map(|entry| entry.path()).collect();
        if drafts.is_empty() || lock.unlock().is_err() || lock.try_lock().is_err() {
            return;
        }
        drop(lock);
        for draft in drafts {
            if let Err(cause) = fs::remove_file(&draft) {
                log::debug!("cannot remove {}: {cause}", draft.display());
            }
        }
    }
}

fn is_draft_name(name: &str) -> bool {
    name.strip_prefix(DRAFT_PREFIX).is_some_and(|suffix| {
        suffix.len() == DRAFT_SUFFIX_LENGTH
            && suffix.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

/// A new file in the nearest folder above `place` that exists.
fn hidden_file_near(place: &Path) -> io::Result<NamedTempFile> {
    let folder = place.ancestors().skip(1).find(|folder| folder.is_dir());
    tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .rand_bytes(DRAFT_SUFFIX_LENGTH)
        .make_in(folder.ok_or(io::ErrorKind::NotFound)?, |path| {
            File::create_new(path)
        })
}

fn unless_it_exists(outcome: io::Result<()>) -> io::Result<bool> {
    match outcome {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        other => other.map(|()| true),
    }
}

/// Swaps two files in one step.
#[cfg(target_os = "linux")]
fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(target_os = "linux"))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Security labels aside, which every file gets from its folder.
#[cfg(target_os = "linux")]
fn has_extended_attributes(file: &Path) -> bool {
    let mut names = [0u8; 4096];
    let length = rustix::fs::listxattr(file, &mut names[..]).unwrap_or(0);
    names[..length]
        .split(|byte| *byte == 0)
        .any(|name| !name.is_empty() && !name.starts_with(b"security."))
}

#[cfg(not(target_os = "linux"))]
fn has_extended_attributes(_: &Path) -> bool {
    false
}

/// What the names of a file share, if it has more than one.
#[cfg(unix)]
pub fn hard_link_id(metadata: &Metadata) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;
    (metadata.nlink() > 1 && !metadata.is_dir()).then(|| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
pub fn hard_link_id(_: &Metadata) -> Option<FileId> {
    None
}

/// Gives `file` the owner and group of `model`, and says whether that was allowed.
#[cfg(unix)]
fn take_owner(file: &File, model: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    let (owner, group) = (model.uid(), model.gid());
    file.metadata()
        .is_ok_and(|own| (own.uid(), own.gid()) == (owner, group))
        || fchown(file, Some(owner), Some(group)).is_ok()
}

#[cfg(not(unix))]
fn take_owner(_: &File, _: &Metadata) -> bool {
    true
}
