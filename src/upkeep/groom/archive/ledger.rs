//! The record of what was moved to the archive. It lies in the archive and is committed with it.
//!
//! One JSON object a line, sorted, so that branches merge. It is also the journal: a move is
//! marked pending before any file changes, and the mark goes only after all have.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Direction, Move};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::{limits, paths};
use crate::index::View;

const FILE_NAME: &str = "ctxdex-ledger.jsonl";
const VERSION: u32 = 1;

pub struct Ledger {
    pub path: String,
    /// By path in the archive.
    pub records: BTreeMap<String, Record>,
    pub spellings: Spellings,
}

#[derive(Clone)]
pub struct Record {
    /// Where the document was.
    pub home: String,
    pub pending: Option<Direction>,
}

/// How one file's links to another were written while both were at home, in order. Only those
/// that are not written the shortest way need be known to give back the same bytes.
pub type Spellings = BTreeMap<LinkKey, Vec<String>>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinkKey {
    /// A hash, since the linking file may be private.
    file: String,
    target: String,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Header {
        version: u32,
    },
    Document {
        from: String,
        to: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pending: Option<Direction>,
    },
    Links {
        target: String,
        file: String,
        written: Vec<String>,
    },
}

impl LinkKey {
    pub fn new(file: &str, target: &str) -> Self {
        Self { file: hashed(file), target: target.into() }
    }
}

impl Ledger {
    pub fn read(view: View) -> Result<Self> {
        let (root, archive) = (view.root(), &view.config().index.archive);
        let path = paths::join(archive, FILE_NAME);
        let text = root.read_optional(&path)?.unwrap_or_default();
        let mut ledger = Self { path, records: BTreeMap::new(), spellings: Spellings::new() };
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let refuse = |cause: &str| Error::invalid(format!("{}:{number}: {cause}", ledger.path));
            let is_plain = |path: &str| root.relative(path).is_ok_and(|plain| *plain == *path);
            match serde_json::from_str(line) {
                Ok(Line::Header { version: VERSION }) => {}
                Ok(Line::Header { .. }) => return Err(refuse("written by a newer ctxdex")),
                Ok(Line::Document { from, to, pending }) => {
                    if !is_plain(&from) || to != place_in_archive(archive, &from) {
                        return Err(refuse(&format!("not a move from the project into {archive}")));
                    }
                    ledger.records.insert(to, Record { home: from, pending });
                }
                Ok(Line::Links { target, file, written }) => {
                    ledger.spellings.insert(LinkKey { file, target }, written);
                }
                Err(_) => {
                    let hint = "after a merge conflict, keep the lines of both sides";
                    return Err(refuse("not a line of the ledger").with_hint(hint));
                }
            }
        }
        Ok(ledger)
    }

    /// An empty ledger has no file.
    pub fn write(&self, view: View) -> Result<()> {
        if self.records.is_empty() {
            let removed = std::fs::remove_file(view.root().resolve(&self.path)?);
            return match removed.map_err(|cause| Error::io(&self.path, cause)) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                other => other,
            };
        }
        let documents = self.records.iter().map(|(to, Record { home, pending })| Line::Document {
            from: home.clone(),
            to: to.clone(),
            pending: *pending,
        });
        let links = self.spellings.clone().into_iter();
        let links = links.map(|(LinkKey { file, target }, written)| Line::Links { target, file, written });
        let lines = [Line::Header { version: VERSION }].into_iter().chain(documents).chain(links);
        let text: String =
            lines.map(|line| serde_json::to_string(&line).expect("lines are plain data") + "\n").collect();
        if text.len() as u64 > limits::FILE_BYTES {
            return Err(Error::invalid(format!("{} would grow past the file size limit", self.path))
                .with_hint("name a new folder as `archive` in [context.index]"));
        }
        view.root().write(&self.path, text.as_bytes())
    }

    /// The moves that have been begun.
    pub fn pending(&self) -> Vec<Move> {
        let begun = |(archived, record): (&String, &Record)| {
            let (home, archived) = (record.home.clone(), archived.clone());
            Some(match record.pending? {
                Direction::Archive => Move { from: home, to: archived },
                Direction::Restore => Move { from: archived, to: home },
            })
        };
        self.records.iter().filter_map(begun).collect()
    }

    /// Marks a move as begun.
    pub fn begin(&mut self, Move { from, to }: Move, direction: Direction) {
        let (archived, home) = if direction == Direction::Archive { (to, from) } else { (from, to) };
        self.records.insert(archived, Record { home, pending: Some(direction) });
    }

    /// Ends all moves, and forgets what is no longer in the archive.
    pub fn settle(&mut self, is_archived: impl Fn(&str) -> bool) {
        self.records.retain(|archived, record| record.pending.take().is_none() || is_archived(archived));
        let homes = || self.records.values().map(|record| record.home.as_str());
        let (targets, files): (foldhash::HashSet<_>, foldhash::HashSet<_>) =
            (homes().collect(), homes().map(hashed).collect());
        let is_away = |target: &str| targets.contains(target) || targets.contains(&*format!("{target}.md"));
        self.spellings.retain(|key, _| files.contains(&key.file) || is_away(&key.target));
    }
}

/// The archive mirrors the folder that it lies in.
pub fn place_in_archive(archive: &str, path: &str) -> String {
    paths::join(archive, paths::below(path, paths::parent(archive)).unwrap_or(path))
}

fn hashed(path: &str) -> String {
    format!("{:016x}", xxh3_64(path.as_bytes()))
}
