//! The files in which sessions are recorded: one for each agent's context, as lines of JSON.
//!
//! They lie in the user's state folder, so they stay out of git and outlive the cache. Lines are
//! only appended, and a line that a killed process left unfinished is passed over.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::SessionId;
use crate::base::error::{Error, Result};
use crate::base::root::{self, Root};

/// The format's version, which stands on the first line of each file.
const VERSION: u32 = 1;
const EXTENSION: &str = ".jsonl";
/// A file that would grow past this loses its older half.
const FILE_BYTES: usize = 256 << 10;
/// Past these, a project's oldest sessions are deleted.
const FOLDER_BYTES: u64 = 16 << 20;
const MAX_AGE: Duration = Duration::from_hours(180 * 24);
/// What even the smallest file takes on a disk.
const BLOCK_BYTES: u64 = 4096;
const LOCK_WAIT: Duration = Duration::from_secs(1);
const LOCK_POLL: Duration = Duration::from_millis(1);

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
}

/// One line of a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// In seconds since 1970.
    pub at: i64,
    #[serde(flatten)]
    pub event: Event,
}

/// What happened to an agent's context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event {
    /// The hooks saw the session for the first time.
    Began,
    /// The agent was told where the text is.
    Offered(Span),
    /// It was given the text unasked.
    Given(Span),
    /// It fetched the text itself.
    Read(Span),
    /// The host has compacted the context, and what matters most should be given again.
    Compacted {
        /// Where the host's transcript shows that, if the host says it nowhere else.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        offset: Option<u64>,
    },
    /// From here on, the agent counts as having none of what came before.
    Reset,
}

/// Some lines of a document, as they were at the time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub path: String,
    /// The first and the last, counted from 1.
    pub lines: (usize, usize),
    /// The XXH3 of those lines, in hexadecimal.
    pub hash: String,
    /// Whether it governs a file that the agent worked on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rule: bool,
}

/// The records of one project.
pub struct Records {
    folder: PathBuf,
}

/// One record, which no other process reads or changes while this is held.
pub struct OpenRecord {
    path: PathBuf,
    /// The file as it was found.
    bytes: Vec<u8>,
    _lock: File,
}

/// What one record holds, or why it cannot be read.
pub struct StoredRecord {
    /// The same for a session and its sub-agents.
    pub session: String,
    pub lines: Result<Vec<Line>>,
}

impl Event {
    pub fn span(&self) -> Option<&Span> {
        match self {
            Self::Offered(span) | Self::Given(span) | Self::Read(span) => Some(span),
            Self::Began | Self::Compacted { .. } | Self::Reset => None,
        }
    }
}

impl Records {
    pub fn of(root: &Root) -> Result<Self> {
        let named = ["XDG_STATE_HOME", "LOCALAPPDATA"]
            .into_iter()
            .filter_map(env::var_os)
            .map(PathBuf::from);
        let mut bases = named.chain(env::home_dir().map(|home| home.join(".local/state")));
        let base = bases.find(|base| base.is_absolute()).ok_or_else(|| {
            Error::invalid("there is no home folder for the record of sessions")
                .with_hint("set XDG_STATE_HOME to a folder that you can write to")
        })?;
        Ok(Self {
            folder: base.join("ctxdex").join("sessions").join(root.cache_name()),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Waits its turn, and opens the record of `id`, which need not exist yet.
    pub fn open(&self, id: &SessionId) -> Result<OpenRecord> {
        let lock = self.lock().map_err(failure(&self.folder))?;
        // A host's IDs are hashed, since they may hold anything.
        let mut name = hash(&id.session);
        name.extend(
            id.subagent
                .iter()
                .map(|subagent| format!("-{}", hash(subagent))),
        );
        let path = self.folder.join(name + EXTENSION);
        let bytes = match root::read_bounded(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                self.prune()
                    .unwrap_or_else(|cause| log::debug!("old sessions stay: {cause}"));
                Vec::new()
            }
            read => read.map_err(failure(&path))?,
        };
        Ok(OpenRecord {
            path,
            bytes,
            _lock: lock,
        })
    }

    /// Every record, in no order.
    pub fn all(&self) -> Result<Vec<StoredRecord>> {
        let files = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listed => listed.map_err(failure(&self.folder))?,
        };
        let read = |path: PathBuf| {
            let name = path.file_name()?.to_str()?.strip_suffix(EXTENSION)?;
            let bytes = root::read_bounded(&path).map_err(failure(&path));
            let lines = bytes.and_then(|bytes| parse(&path, &bytes));
            Some(StoredRecord {
                session: name.split('-').next()?.into(),
                lines,
            })
        };
        Ok(files
            .flatten()
            .filter_map(|file| read(file.path()))
            .collect())
    }

    /// One lock serves the whole folder, since a record's own file may be replaced.
    fn lock(&self) -> io::Result<File> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;
        let (file, started) = (open_to_append(&self.folder.join("lock"))?, Instant::now());
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_WAIT => {
                    thread::sleep(LOCK_POLL)
                }
                Err(refusal) => return Err(refusal.into()),
            }
        }
    }

    fn prune(&self) -> io::Result<()> {
        let mut files = Vec::new();
        for file in fs::read_dir(&self.folder)? {
            let file = file?;
            if file.file_name() != "lock" {
                let metadata = file.metadata()?;
                files.push((
                    Reverse(metadata.modified()?),
                    metadata.len().max(BLOCK_BYTES),
                    file.path(),
                ));
            }
        }
        files.sort();
        let mut total_bytes = 0;
        for (Reverse(modified), bytes, path) in files {
            total_bytes += bytes;
            if total_bytes > FOLDER_BYTES || modified.elapsed().is_ok_and(|age| age > MAX_AGE) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

impl OpenRecord {
    pub fn lines(&self) -> Result<Vec<Line>> {
        parse(&self.path, &self.bytes)
    }

    /// Adds `lines`, and makes the file if there is none.
    pub fn append(self, lines: &[Line]) -> Result<()> {
        let added: String = lines.iter().map(json_line).collect();
        let written = if self.bytes.is_empty() || self.bytes.len() + added.len() > FILE_BYTES {
            self.rewrite(&added)
        } else {
            let mend = if self.bytes.ends_with(b"\n") {
                ""
            } else {
                "\n"
            };
            open_to_append(&self.path)
                .and_then(|mut file| file.write_all([mend, &added].concat().as_bytes()))
        };
        written.map_err(failure(&self.path))
    }

    /// Replaces the file with one that holds its newest lines and `added`.
    fn rewrite(&self, added: &str) -> io::Result<()> {
        let whole = [String::from_utf8_lossy(&self.bytes).trim_end(), "\n", added].concat();
        let excess = &whole[whole.ceil_char_boundary(whole.len().saturating_sub(FILE_BYTES / 2))..];
        // The first line is the old header, or has been cut.
        let newest = excess.split_once('\n').map_or("", |(_, rest)| rest);
        let mut draft =
            tempfile::NamedTempFile::new_in(self.path.parent().unwrap_or(Path::new(".")))?;
        draft.write_all(
            [&json_line(&Header { version: VERSION }), newest]
                .concat()
                .as_bytes(),
        )?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

pub fn hash(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Vec<Line>> {
    let lines = bytes.split(|byte| *byte == b'\n');
    let header = lines
        .clone()
        .next()
        .and_then(|first| serde_json::from_slice::<Header>(first).ok());
    match header {
        Some(Header { version }) if version > VERSION => Err(Error::invalid(format!(
            "{}:1: it is in format version {version}, and this release reads version {VERSION}",
            path.display()
        ))),
        _ => Ok(lines
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()),
    }
}

fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a record's lines are plain data") + "\n"
}

fn open_to_append(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}

fn failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::io(path.display(), cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(path: &str) -> Line {
        let span = Span {
            path: path.into(),
            lines: (1, 2),
            hash: hash(path),
            rule: false,
        };
        Line {
            at: 7,
            event: Event::Read(span),
        }
    }

    fn records() -> (tempfile::TempDir, Records, SessionId) {
        let folder = tempfile::tempdir().unwrap();
        let records = Records {
            folder: folder.path().join("records"),
        };
        (folder, records, SessionId::new("../one"))
    }

    #[test]
    fn a_line_that_a_kill_cut_short_costs_no_other() {
        let (_folder, records, id) = records();
        records.open(&id).unwrap().append(&[read("a.md")]).unwrap();
        let path = records.open(&id).unwrap().path;
        open_to_append(&path)
            .unwrap()
            .write_all(br#"{"at":8,"event":"re"#)
            .unwrap();
        records.open(&id).unwrap().append(&[read("b.md")]).unwrap();
        assert_eq!(
            records.open(&id).unwrap().lines().unwrap(),
            [read("a.md"), read("b.md")]
        );
    }

    #[test]
    fn a_full_record_keeps_its_newest_lines() {
        let (_folder, records, id) = records();
        let lines: Vec<Line> = (0..8000)
            .map(|number| read(&format!("é{number}.md")))
            .collect();
        lines
            .chunks(1000)
            .for_each(|chunk| records.open(&id).unwrap().append(chunk).unwrap());
        let record = records.open(&id).unwrap();
        let kept = record.lines().unwrap();
        assert!(record.bytes.len() <= FILE_BYTES && record.bytes.starts_with(b"{\"version\":1}\n"));
        assert!(kept.len() > 1000 && lines.ends_with(&kept));
    }

    #[test]
    fn a_new_session_clears_out_those_that_are_too_old_or_too_many() {
        let (_folder, records, id) = records();
        drop(records.lock().unwrap());
        let day = Duration::from_hours(24);
        for (name, days, bytes) in [("new", 1, 1), ("large", 2, FOLDER_BYTES), ("old", 181, 1)] {
            let file = File::create(records.folder.join(format!("{name}{EXTENSION}"))).unwrap();
            file.set_len(bytes).unwrap();
            file.set_modified(std::time::SystemTime::now() - day * days)
                .unwrap();
        }
        drop(records.open(&id).unwrap());
        let left: Vec<String> = records
            .all()
            .unwrap()
            .into_iter()
            .map(|record| record.session)
            .collect();
        assert_eq!(left, ["new"]);
    }
}
