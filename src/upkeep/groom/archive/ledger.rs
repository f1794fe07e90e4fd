//! The record of what was moved to the archive. It lies in the archive and is committed with it.
//!
//! One JSON object a line, sorted, so that branches merge. It is also the journal: a move is
//! marked pending before any file changes, and the mark goes only after all have.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Direction;
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::{limits, paths, text};
use crate::document::links::resolve;
use crate::edit::{Move, Plan};
use crate::index::View;

const FILE_NAME: &str = "ctxdex-ledger.jsonl";
const VERSION: u32 = 1;

pub struct Ledger {
    pub path: String,
    archive: String,
    /// The file as it was read or last saved.
    on_disk: Option<Vec<u8>>,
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
        Self {
            file: hashed(file),
            target: target.into(),
        }
    }
}

impl Ledger {
    pub fn read(view: View) -> Result<Self> {
        let (root, archive) = (view.root(), &view.config().index.archive);
        let path = paths::join(archive, FILE_NAME);
        let on_disk = root
            .exists(&path)
            .then(|| root.read_bytes(&path))
            .transpose()?;
        let text = text::decode(&path, on_disk.as_deref().unwrap_or_default())?;
        let archive = archive.clone();
        let mut ledger = Self {
            path,
            archive,
            on_disk,
            records: BTreeMap::new(),
            spellings: Spellings::new(),
        };
        for (number, line) in (1..)
            .zip(text.lines())
            .filter(|(_, line)| !line.trim().is_empty())
        {
            ledger.read_line(root, number, line)?;
        }
        Ok(ledger)
    }

    fn read_line(&mut self, root: &Root, number: usize, line: &str) -> Result<()> {
        let refusal = |cause: &str| Error::invalid(format!("{}:{number}: {cause}", self.path));
        let line = serde_json::from_str(line).map_err(|cause| {
            let hint = "after a merge conflict, keep the lines of both sides";
            refusal("not a line of the ledger")
                .with_hint(hint)
                .with_cause(cause)
        })?;
        match line {
            Line::Header { version: VERSION } => {}
            Line::Header { .. } => return Err(refusal("written by a newer ctxdex")),
            Line::Document { from, to, pending } => {
                let is_plain = root.relative(&from).is_ok_and(|plain| *plain == *from);
                if !is_plain || to != place_in_archive(&self.archive, &from) {
                    return Err(refusal(&format!(
                        "not a move from the project into {}",
                        self.archive
                    )));
                }
                self.records.insert(
                    to,
                    Record {
                        home: from,
                        pending,
                    },
                );
            }
            Line::Links {
                target,
                file,
                written,
            } => {
                self.spellings.insert(LinkKey { file, target }, written);
            }
        }
        Ok(())
    }

    /// Adds the ledger to `plan`, and commits that. An empty ledger has no file.
    pub fn save(&mut self, mut plan: Plan) -> Result<()> {
        let bytes = (!self.records.is_empty()).then(|| self.text().into_bytes());
        if bytes
            .as_ref()
            .is_some_and(|bytes| bytes.len() as u64 > limits::FILE_BYTES)
        {
            return Err(Error::invalid(format!(
                "{} would grow past the file size limit",
                self.path
            ))
            .with_hint("name a new folder as `archive` in [context.index]"));
        }
        plan.replace(&self.path, self.on_disk.as_deref(), bytes.as_deref())?;
        plan.commit()?;
        self.on_disk = bytes;
        Ok(())
    }

    fn text(&self) -> String {
        let documents = self
            .records
            .iter()
            .map(|(to, Record { home, pending })| Line::Document {
                from: home.clone(),
                to: to.clone(),
                pending: *pending,
            });
        let links = self.spellings.clone().into_iter();
        let links = links.map(|(LinkKey { file, target }, written)| Line::Links {
            target,
            file,
            written,
        });
        let lines = [Line::Header { version: VERSION }]
            .into_iter()
            .chain(documents)
            .chain(links);
        lines
            .map(|line| serde_json::to_string(&line).expect("lines are plain data") + "\n")
            .collect()
    }

    /// Whether `path`, with the ending that a link gives it, is no document in the archive.
    pub fn is_at_home(&self, path: &str) -> bool {
        !resolve::files_named_by(path).any(|file| self.records.contains_key(&file))
    }

    /// Whether a document in the archive came from `path`.
    pub fn has_home(&self, path: &str) -> bool {
        self.records
            .contains_key(&place_in_archive(&self.archive, path))
    }

    /// The moves that have been begun.
    pub fn pending(&self) -> Vec<Move> {
        let begun = |(archived, record): (&String, &Record)| {
            let (home, archived) = (record.home.clone(), archived.clone());
            Some(match record.pending? {
                Direction::Archive => Move {
                    from: home,
                    to: archived,
                },
                Direction::Restore => Move {
                    from: archived,
                    to: home,
                },
            })
        };
        self.records.iter().filter_map(begun).collect()
    }

    /// Marks a move as begun.
    pub fn begin(&mut self, Move { from, to }: Move, direction: Direction) {
        let (archived, home) = if direction == Direction::Archive {
            (to, from)
        } else {
            (from, to)
        };
        self.records.insert(
            archived,
            Record {
                home,
                pending: Some(direction),
            },
        );
    }

    /// Ends all moves, and forgets what is no longer in the archive.
    pub fn settle(&mut self, is_archived: impl Fn(&str) -> bool) {
        self.records
            .retain(|archived, record| record.pending.take().is_none() || is_archived(archived));
        let homes = || self.records.values().map(|record| record.home.as_str());
        let (targets, files): (foldhash::HashSet<_>, foldhash::HashSet<_>) =
            (homes().collect(), homes().map(hashed).collect());
        let is_away = |target: &str| {
            resolve::files_named_by(target).any(|file| targets.contains(file.as_str()))
        };
        self.spellings
            .retain(|key, _| files.contains(&key.file) || is_away(&key.target));
    }
}

/// The archive mirrors the folder that it lies in.
pub fn place_in_archive(archive: &str, path: &str) -> String {
    paths::join(
        archive,
        paths::below(path, paths::parent(archive)).unwrap_or(path),
    )
}

fn hashed(path: &str) -> String {
    format!("{:016x}", xxh3_64(path.as_bytes()))
}
