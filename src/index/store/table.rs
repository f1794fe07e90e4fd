//! What a layer knows about its documents besides their words. It is used in place, unparsed.

use std::ops::Range;
use std::sync::Arc;

use rkyv::{Archive, Serialize};

use super::sketch::Sketch;
use crate::base::diagnostic::Rule;
use crate::document::passage::Passage;
use crate::document::{FileRole, Relation, Status};

/// Stands for a missing date, and sorts before every real one.
pub const NO_DATE: i64 = i64::MIN;

/// Row `n`, record `n` and document `n` of the posting lists are one document. They are in file order.
#[derive(Default, Archive, Serialize)]
pub struct Table {
    pub rows: Vec<Row>,
    pub records: Vec<Record>,
    /// The kinds, states and API versions that rows refer to. The first is empty, and stands for none.
    pub labels: Vec<String>,
    pub totals: Totals,
    /// The documents that have problems.
    pub flawed: Vec<u32>,
    /// Where the dictionary of each field lies in the layer.
    pub dictionaries: [Range<u64>; 4],
}

/// What filters and ranking need, kept small and together so that a scan touches few pages.
#[derive(Archive, Serialize)]
pub struct Row {
    pub stamp: u64,
    /// The file's size. A file that holds several documents counts in the first.
    pub bytes: u32,
    pub tokens: u32,
    /// The words in title, summary and body, stop words aside.
    pub lengths: [u32; 3],
    /// In microseconds since the epoch.
    pub created: i64,
    pub updated: i64,
    pub kind: u32,
    pub state: u32,
    pub role: FileRole,
    pub status: Status,
    /// The bits of its [`Flags`].
    pub flags: u16,
}

bitflags::bitflags! {
    /// What a row is, as far as yes or no can say.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// The first document of its file.
        const FIRST = 1;
        /// The stamp does not vouch for the content, so the next sweep reads the file again.
        const RACY = 1 << 1;
        /// No document: the row only records that the file was seen, and its problems.
        const HIDDEN = 1 << 2;
        const PRIVATE = 1 << 3;
        const ARCHIVED = 1 << 4;
        const PUT_AWAY = 1 << 5;
        const EVENT = 1 << 6;
        const ENTITY = 1 << 7;
        /// It lies in `context/`, or in a configured root.
        const IN_TREE = 1 << 8;
    }
}

#[derive(Default, Archive, Serialize)]
pub struct Record {
    pub file: String,
    pub id: Id,
    pub id_line: u32,
    pub title: String,
    /// The first sentence of its summary, for index pages and the map.
    pub blurb: String,
    /// One of the labels.
    pub api_version: u32,
    pub text_hash: u64,
    pub lines: u32,
    pub sketch: Option<Box<Sketch>>,
    pub passages: Vec<Passage>,
    /// The position of the first word of each passage but the first.
    pub word_starts: Vec<u32>,
    pub links: Vec<StoredLink>,
    pub rare: Option<Box<Rare>>,
}

#[derive(Default, Archive, Serialize)]
pub enum Id {
    #[default]
    None,
    FileStem,
    Other(String),
}

#[derive(Archive, Serialize)]
pub struct StoredLink {
    /// Shared, so that a layer stores each target once.
    pub target: Arc<str>,
    pub line: u32,
    pub relation: Relation,
}

/// What few documents have.
#[derive(Default, PartialEq, Archive, Serialize)]
pub struct Rare {
    pub applies_to: Vec<String>,
    /// In microseconds since the epoch.
    pub finished: Option<i64>,
    pub expires: Option<i64>,
    pub pinned: bool,
    /// The file beside it that may give it a state.
    pub state_file: Option<String>,
    pub problems: Vec<(u32, Rule, String)>,
    /// For a member of a packed archive: its former path, and its place in the tarball.
    pub packed: Option<(String, String)>,
    /// Where the file really is, if it is reached through a link.
    pub real_path: Option<String>,
    /// The `timestamp` field, where it is not the time of creation.
    pub happened: Option<i64>,
}

/// Sums over rows, from which those of dead rows can be taken away again.
#[derive(Clone, Copy, Default, Archive, Serialize, rkyv::Deserialize)]
pub struct Totals {
    /// The sum of the files' stamps.
    pub digest: u64,
    pub bytes: u64,
    pub rows: u64,
    pub racy: u64,
    /// For each field, how many documents have words in it, and how many words.
    pub filled: [u64; 3],
    pub words: [u64; 3],
}

impl Totals {
    pub fn of(stamp: u64, bytes: u32, lengths: [u32; 3], flags: Flags) -> Self {
        Self {
            digest: if flags.contains(Flags::FIRST) {
                stamp
            } else {
                0
            },
            bytes: bytes.into(),
            rows: 1,
            racy: flags.contains(Flags::RACY).into(),
            filled: lengths.map(|length| (length > 0).into()),
            words: lengths.map(u64::from),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        self.combine(other, u64::wrapping_add)
    }

    pub fn minus(self, other: Self) -> Self {
        self.combine(other, u64::wrapping_sub)
    }

    fn combine(self, other: Self, with: fn(u64, u64) -> u64) -> Self {
        Self {
            digest: with(self.digest, other.digest),
            bytes: with(self.bytes, other.bytes),
            rows: with(self.rows, other.rows),
            racy: with(self.racy, other.racy),
            filled: std::array::from_fn(|field| with(self.filled[field], other.filled[field])),
            words: std::array::from_fn(|field| with(self.words[field], other.words[field])),
        }
    }
}

impl ArchivedRow {
    /// Whether it has any of `flags`.
    pub fn has(&self, flags: Flags) -> bool {
        self.flags().intersects(flags)
    }

    fn flags(&self) -> Flags {
        Flags::from_bits_retain(self.flags.into())
    }

    pub fn totals(&self) -> Totals {
        Totals::of(
            self.stamp.into(),
            self.bytes.into(),
            self.lengths.map(u32::from),
            self.flags(),
        )
    }
}

/// The ordinary value of a small archived one.
pub fn native<T>(archived: &T::Archived) -> T
where
    T: Archive<
        Archived: rkyv::Deserialize<T, rkyv::rancor::Strategy<(), rkyv::rancor::Infallible>>,
    >,
{
    rkyv::rancor::ResultExt::always_ok(rkyv::api::deserialize_using(archived, &mut ()))
}
