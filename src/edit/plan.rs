//! The files as they are and as they will be.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use foldhash::HashMap;

use super::commit;
use super::diff::{self, Action, Preview};
use super::disk::{self, FileId};
use super::names::Names;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::paths;
use crate::base::root::Root;
use crate::index::Progress;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A set of changes to a project's files, none of which has been made yet.
///
/// Reading through the plan gives each file with the changes so far, and records what was on disk,
/// so that [`Plan::commit`] can tell whether somebody has saved the file since. A file with several
/// names, by symbolic or hard links, has the same text under each.
pub struct Plan<'a> {
    pub(super) root: &'a Root,
    /// In the order in which they were first looked at.
    files: Vec<Change>,
    by_real_path: HashMap<String, usize>,
    hard_links: HashMap<FileId, Vec<usize>>,
    names: Names,
    changes_made: usize,
    /// Where a killed run may have left drafts: above every file that was looked at.
    pub(super) folders_to_sweep: BTreeSet<String>,
    pub(super) folders_to_create: BTreeSet<String>,
    pub(super) folders_to_remove: BTreeSet<String>,
}

/// What a path holds.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Content {
    Absent,
    Bytes(Arc<[u8]>),
    /// A file that is moved without being read, since it may be huge or a symbolic link.
    Unread,
}

/// One path, before and after.
pub(super) struct Change {
    pub path: String,
    pub before: Content,
    pub after: Content,
    /// The file that moves here, and whose mode and owner this one gets.
    pub moved_from: Option<String>,
    pub moved_to: Option<String>,
    /// Set if the file has other names.
    id: Option<FileId>,
    /// Its place in the order of the changes.
    turn: Option<usize>,
}

impl<'a> Plan<'a> {
    /// A plan with no changes.
    pub fn new(root: &'a Root) -> Self {
        Self {
            root,
            files: Vec::new(),
            by_real_path: HashMap::default(),
            hard_links: HashMap::default(),
            names: Names::default(),
            changes_made: 0,
            folders_to_sweep: BTreeSet::new(),
            folders_to_create: BTreeSet::new(),
            folders_to_remove: BTreeSet::new(),
        }
    }

    /// A UTF-8 file's text with its own line ends and no byte-order mark; `None` if there is no
    /// such file. A file that exists and cannot be read is an error.
    pub fn read(&mut self, path: &str) -> Result<Option<String>> {
        let Some(bytes) = self.read_bytes(path)? else {
            return Ok(None);
        };
        let text = str::from_utf8(&bytes)
            .ok()
            .filter(|text| !text.contains('\0'));
        let text = text.ok_or_else(|| {
            Error::invalid(format!(
                "{path}:1: the text encoding is not UTF-8; save the file as UTF-8"
            ))
        })?;
        Ok(Some(
            text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).into(),
        ))
    }

    /// A file's bytes; `None` if there is no such file.
    pub fn read_bytes(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        let index = self.open(path)?;
        Ok(self.files[index].after.bytes().map(Vec::from))
    }

    /// Creates a file or replaces its text. A byte-order mark that it had stays.
    pub fn write(&mut self, path: &str, text: &str) -> Result<()> {
        let index = self.open(path)?;
        let before = self.files[index].before.bytes().unwrap_or_default();
        let needs_mark =
            before.starts_with(BYTE_ORDER_MARK.as_bytes()) && !text.starts_with(BYTE_ORDER_MARK);
        let mark = if needs_mark { BYTE_ORDER_MARK } else { "" };
        self.write_bytes(path, [mark, text].concat().into_bytes())
    }

    /// Creates a file or replaces its bytes.
    pub fn write_bytes(&mut self, path: &str, bytes: Vec<u8>) -> Result<()> {
        let index = self.open(path)?;
        self.set(index, Content::Bytes(bytes.into()))
    }

    /// Creates a file, and fails if one is there.
    pub fn create(&mut self, path: &str, text: &str) -> Result<()> {
        if self.read_bytes(path)?.is_some() {
            return Err(exists_already(path));
        }
        self.write(path, text)
    }

    /// Writes a file that ctxdex generates, such as a packet, which `noun` names. A file that is
    /// there already, even an empty one, is replaced only if `is_same_kind` accepts its text.
    pub fn write_generated(
        &mut self,
        path: &str,
        text: &str,
        noun: &str,
        is_same_kind: impl FnOnce(&str) -> bool,
    ) -> Result<()> {
        if let Some(bytes) = self.read_bytes(path)? {
            let present = String::from_utf8_lossy(&bytes);
            if !is_same_kind(present.trim_start_matches(BYTE_ORDER_MARK)) {
                return Err(Error::invalid(format!("{path} exists, and is no {noun}")));
            }
        }
        self.write(path, text)
    }

    /// Records a change that was worked out from bytes read elsewhere, as parallel work must.
    /// `None` stands for no file.
    pub fn replace(
        &mut self,
        path: &str,
        before: Option<&[u8]>,
        after: Option<&[u8]>,
    ) -> Result<()> {
        let index = self.open(path)?;
        let present = self.files[index].after.bytes();
        if present != before && present != after {
            return Err(disk::changed_meanwhile(path));
        }
        self.set(index, Content::of(after))
    }

    /// Removes a file, if there is one.
    pub fn remove(&mut self, path: &str) -> Result<()> {
        let index = self.open(path)?;
        self.set(index, Content::Absent)
    }

    /// Creates a folder that may stay empty. Those that new files need are made anyway.
    pub fn create_folder(&mut self, folder: &str) -> Result<()> {
        let folder = String::from(self.root.real(folder)?);
        if self.root.path().join(&folder).is_file() {
            return Err(exists_already(&folder));
        }
        self.names.claim(self.root, &folder, |neighbour| {
            self.folders_to_remove.contains(neighbour)
        })?;
        self.folders_to_create.insert(folder);
        Ok(())
    }

    /// Removes a folder at the end of the commit, if it is empty by then.
    pub fn remove_folder_if_empty(&mut self, folder: &str) {
        if !folder.is_empty() {
            self.folders_to_remove.insert(folder.into());
        }
    }

    /// Has the commit clear away the drafts that a killed run may have left near `file`. It does
    /// so anyway for each file that the plan has looked at.
    pub fn sweep_near(&mut self, file: &str) {
        for folder in paths::ancestors(file).skip(1) {
            if self.folders_to_sweep.contains(folder) {
                break;
            }
            self.folders_to_sweep.insert(folder.into());
        }
    }

    /// Moves a file, with its mode, its owner and the changes planned for it so far.
    ///
    /// Nothing is overwritten. A copy at `to` with the very bytes that the file is to have counts
    /// as the work of a run that was killed, and the move is finished.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let (from, to) = (self.real_name(from)?, self.real_name(to)?);
        if from == to {
            return Err(exists_already(&to));
        }
        let source = match self.by_real_path.get(&from) {
            Some(&index) => index,
            None => {
                let found = self.root.path().join(&from).symlink_metadata();
                found.map_err(|cause| Error::io(&from, cause))?;
                self.add(from.clone(), Content::Unread)
            }
        };
        let content = self.files[source].after.clone();
        if content == Content::Absent {
            return Err(Error::io(&from, std::io::ErrorKind::NotFound.into()));
        }
        if self.files[source].id.is_some() && content != self.files[source].before {
            return Err(Error::invalid(format!(
                "{from} has another name, by a hard link, so it cannot both move and change"
            )));
        }
        let destination = self.open_destination(&from, &to, &content)?;
        self.files[destination].moved_from = Some(from);
        self.set(destination, content)?;
        self.files[source].moved_to = Some(to);
        self.set(source, Content::Absent)
    }

    /// Whether a commit would change no file.
    pub fn is_empty(&self) -> bool {
        !self.files.iter().any(Change::is_real)
    }

    /// What happens to each file that changes, in the order planned.
    pub fn previews(&self) -> Vec<Preview> {
        let changes = self.changes().into_iter();
        changes.filter_map(|change| self.preview(change)).collect()
    }

    /// Makes all of the changes, or none.
    ///
    /// Every new text is on disk before any file changes, so a full disk changes nothing. Then new
    /// files appear, then files are replaced in the order planned, and last files are removed. So
    /// whenever the process is killed, text that moves is in at least one place.
    ///
    /// Each file is checked again just before it changes. If somebody has saved one meanwhile, the
    /// save is kept, the changes made so far are taken back, and the error names the file.
    pub fn commit(&self) -> Result<()> {
        self.commit_with_progress(&|_| {})
    }

    /// Like [`Plan::commit`], for a plan that may take long.
    pub fn commit_with_progress(&self, report: &(dyn Fn(Progress) + Sync)) -> Result<()> {
        commit::all_or_none(self, report)
    }

    /// Makes each change that can be made, for files that do not depend on each other. Returns the
    /// others, each with its cause.
    pub fn commit_each(&self) -> Vec<(String, Error)> {
        commit::each(self)
    }

    /// The files that change, in the order planned.
    pub(super) fn changes(&self) -> Vec<&Change> {
        let mut changes: Vec<&Change> = self.files.iter().filter(|file| file.is_real()).collect();
        changes.sort_by_key(|change| change.turn);
        changes
    }

    /// What is on disk at a path that the plan knows.
    pub(super) fn before(&self, path: &str) -> &Content {
        &self.files[self.by_real_path[path]].before
    }

    fn preview(&self, change: &Change) -> Option<Preview> {
        if change.moved_to.is_some() && change.after == Content::Absent {
            return None;
        }
        let (action, before) = match (&change.moved_from, &change.before, &change.after) {
            (Some(from), ..) => (Action::Move, self.before(from)),
            (_, Content::Absent, _) => (Action::Create, &change.before),
            (_, _, Content::Absent) => (Action::Delete, &change.before),
            _ => (Action::Update, &change.before),
        };
        let [before, after] =
            [before, &change.after].map(|content| content.bytes().unwrap_or_default());
        Some(Preview {
            path: change.path.clone(),
            action,
            from: change.moved_from.clone(),
            diff: diff::of_file(&change.path, before, after),
        })
    }

    /// The index of the file that `path` leads to. It is read the first time.
    fn open(&mut self, path: &str) -> Result<usize> {
        let real = String::from(self.root.real(path)?);
        if let Some(&index) = self.by_real_path.get(&real) {
            if self.files[index].after == Content::Unread {
                return Err(Error::invalid(format!(
                    "{path} must be edited before it is moved"
                )));
            }
            return Ok(index);
        }
        let before = match self.root.read_bytes(&real) {
            Ok(bytes) => Content::Bytes(bytes.into()),
            Err(error) if error.kind() == ErrorKind::NotFound => Content::Absent,
            Err(error) => return Err(error),
        };
        let metadata = fs::metadata(self.root.path().join(&real));
        let index = self.add(real, before);
        if let Some(id) = metadata
            .ok()
            .and_then(|metadata| disk::hard_link_id(&metadata))
        {
            self.join_hard_links(index, id);
        }
        Ok(index)
    }

    fn open_destination(&mut self, from: &str, to: &str, content: &Content) -> Result<usize> {
        let [old_place, new_place] = [from, to].map(|path| self.root.path().join(path));
        if let Some(&index) = self.by_real_path.get(to) {
            let is_free =
                self.files[index].before == Content::Absent && !self.files[index].is_real();
            return if is_free {
                Ok(index)
            } else {
                Err(exists_already(to))
            };
        }
        if new_place.symlink_metadata().is_err() {
            return Ok(self.add(to.into(), Content::Absent));
        }
        let is_copy = match content.bytes() {
            Some(bytes) => disk::holds(&new_place, bytes),
            None => disk::is_copy(&old_place, &new_place),
        };
        if is_copy {
            Ok(self.add(to.into(), content.clone()))
        } else {
            Err(exists_already(to))
        }
    }

    /// `path` with the links among its folders followed. If it is a link itself, it stays one.
    fn real_name(&self, path: &str) -> Result<String> {
        let path = self.root.relative(path)?;
        let folder = self.root.real(paths::parent(&path))?;
        if paths::name(&path).eq_ignore_ascii_case(".git") {
            return Err(Error::invalid(format!("{path} belongs to git")));
        }
        Ok(paths::join(&folder, paths::name(&path)))
    }

    fn add(&mut self, path: String, before: Content) -> usize {
        let index = self.files.len();
        self.sweep_near(&path);
        self.by_real_path.insert(path.clone(), index);
        self.files.push(Change {
            path,
            after: before.clone(),
            before,
            moved_from: None,
            moved_to: None,
            id: None,
            turn: None,
        });
        index
    }

    fn join_hard_links(&mut self, index: usize, id: FileId) {
        let names = self.hard_links.entry(id).or_default();
        let mut planned = names.iter().map(|&name| &self.files[name]);
        if let Some(other) = planned.find(|other| other.after != Content::Absent) {
            (self.files[index].after, self.files[index].turn) = (other.after.clone(), other.turn);
        }
        self.files[index].id = Some(id);
        names.push(index);
    }

    fn set(&mut self, index: usize, content: Content) -> Result<()> {
        let file = &self.files[index];
        if file.after == content {
            return Ok(());
        }
        if file.before == Content::Absent && content != Content::Absent {
            let is_leaving = |neighbour: &str| {
                file.moved_from.as_deref() == Some(neighbour)
                    || self.folders_to_remove.contains(neighbour)
            };
            self.names.claim(self.root, &file.path, is_leaving)?;
        }
        // To remove one name of a file leaves the others as they are.
        let shared = file.id.filter(|_| content != Content::Absent);
        let other_names = shared
            .map(|id| self.hard_links[&id].clone())
            .unwrap_or_default();
        self.changes_made += 1;
        for name in [index].into_iter().chain(other_names) {
            let file = &mut self.files[name];
            if name == index || file.after != Content::Absent {
                file.after = content.clone();
                file.turn.get_or_insert(self.changes_made);
            }
        }
        Ok(())
    }
}

impl Change {
    fn is_real(&self) -> bool {
        self.before != self.after
    }
}

impl Content {
    fn of(bytes: Option<&[u8]>) -> Self {
        bytes.map_or(Self::Absent, |bytes| Self::Bytes(bytes.into()))
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            Self::Absent | Self::Unread => None,
        }
    }
}

fn exists_already(path: &str) -> Error {
    Error::invalid(format!("{path} exists already"))
}
