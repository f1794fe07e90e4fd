//! A view of one indexed document.

use std::fmt;

use jiff::Timestamp;
use rkyv::tuple::ArchivedTuple3;

use super::sketch::Sketch;
use super::table::{
    ArchivedId, ArchivedRare, ArchivedRecord, ArchivedRow, ArchivedTable, Flags, NO_DATE, native,
};
use crate::base::diagnostic::Diagnostic;
use crate::base::paths;
use crate::document::passage::Passage;
use crate::document::{FileRole, Link, Status};

/// What the index knows about a document. Nothing here reads its file.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    table: &'a ArchivedTable,
    pub(crate) doc: u32,
}

impl<'a> Entry<'a> {
    pub(super) fn new(table: &'a ArchivedTable, doc: u32) -> Self {
        Self { table, doc }
    }

    /// Its path. For a member of a packed archive, the path that it had before.
    pub fn path(self) -> &'a str {
        self.rare()
            .and_then(|rare| rare.packed.as_ref())
            .map_or(self.file(), |packed| &packed.0)
    }

    /// Where its file really is. This differs from its path only behind a symbolic link.
    pub fn real_path(self) -> &'a str {
        self.rare()
            .and_then(|rare| rare.real_path.as_deref())
            .unwrap_or(self.path())
    }

    /// Whether it lies in `context/`, or in a configured root.
    pub fn is_in_tree(self) -> bool {
        self.row().has(Flags::IN_TREE)
    }

    /// Its ID.
    pub fn id(self) -> Option<&'a str> {
        match &self.record().id {
            ArchivedId::None => None,
            ArchivedId::FileStem => Some(paths::stem(self.path())),
            ArchivedId::Other(id) => Some(id),
        }
    }

    /// Whether it has an ID.
    pub fn has_id(self) -> bool {
        !matches!(self.record().id, ArchivedId::None)
    }

    /// Its `apiVersion`.
    pub fn api_version(self) -> Option<&'a str> {
        self.label(self.record().api_version.into())
    }

    /// Its kind.
    pub fn kind(self) -> Option<&'a str> {
        self.label(self.row().kind.into())
    }

    /// Its title, first heading or file name.
    pub fn title(self) -> &'a str {
        &self.record().title
    }

    /// The first sentence of its summary, cut short. Empty if it has none, or is a skill's resource.
    pub fn blurb(self) -> &'a str {
        &self.record().blurb
    }

    /// Its state, as written.
    pub fn state(self) -> Option<&'a str> {
        self.label(self.row().state.into())
    }

    /// Where it stands.
    pub fn status(self) -> Status {
        native(&self.row().status)
    }

    /// What it is in the tree.
    pub fn role(self) -> FileRole {
        native(&self.row().role)
    }

    /// The cost of the whole file.
    pub fn tokens(self) -> usize {
        self.row().tokens.to_native() as usize
    }

    /// When it says it was created.
    pub fn created(self) -> Option<Timestamp> {
        date(self.row().created.into())
    }

    /// When it says it was updated.
    pub fn updated(self) -> Option<Timestamp> {
        date(self.row().updated.into())
    }

    /// When the event that it records took place: its `timestamp`, or else its creation.
    pub fn happened(self) -> Option<Timestamp> {
        let stated = self.rare().and_then(|rare| rare.happened.as_ref());
        stated.map_or(self.created(), |micros| date(micros.to_native()))
    }

    /// The later of its two dates.
    pub fn dated(self) -> Option<Timestamp> {
        self.created().max(self.updated())
    }

    /// When it says its work ended, if that is later than its update.
    pub(crate) fn finished(self) -> Option<Timestamp> {
        date(self.rare()?.finished.as_ref()?.to_native())
    }

    /// The last day on which it holds.
    pub fn expires(self) -> Option<Timestamp> {
        date(self.rare()?.expires.as_ref()?.to_native())
    }

    /// Whether a field or a tag tells grooming to leave it alone.
    pub fn is_pinned(self) -> bool {
        self.rare().is_some_and(|rare| rare.pinned)
    }

    /// How many lines it has.
    pub fn lines(self) -> usize {
        self.record().lines.to_native() as usize
    }

    /// Whether it must stay out of pages, packets and reports.
    pub fn is_private(self) -> bool {
        self.row().has(Flags::PRIVATE)
    }

    /// Whether it lies in the archive folder or a packed archive.
    pub fn is_archived(self) -> bool {
        self.row().has(Flags::ARCHIVED)
    }

    /// Whether it is archived, or lies in a folder such as `completed/`.
    pub fn is_put_away(self) -> bool {
        self.row().has(Flags::ARCHIVED | Flags::PUT_AWAY)
    }

    /// Whether it is a log entry.
    pub fn is_event(self) -> bool {
        self.row().has(Flags::EVENT)
    }

    /// Whether it has processkit's envelope.
    pub fn is_entity(self) -> bool {
        self.row().has(Flags::ENTITY)
    }

    /// For a member of a packed archive, `<tarball>::<member>`.
    pub fn packed_at(self) -> Option<&'a str> {
        Some(&self.rare()?.packed.as_ref()?.1)
    }

    /// What it points to.
    pub fn links(self) -> impl Iterator<Item = Link<&'a str>> {
        self.record().links.iter().map(|link| Link {
            target: &*link.target,
            line: link.line.to_native() as usize,
            relation: native(&link.relation),
        })
    }

    /// Globs of the source files that it applies to.
    pub fn applies_to(self) -> impl Iterator<Item = &'a str> {
        self.rare()
            .into_iter()
            .flat_map(|rare| rare.applies_to.iter().map(|glob| glob.as_str()))
    }

    /// Equal for documents with the same text.
    pub fn text_hash(self) -> u64 {
        self.record().text_hash.into()
    }

    /// The file beside it that may give it a state.
    pub(super) fn state_file(self) -> Option<&'a str> {
        self.rare()?.state_file.as_deref()
    }

    /// The file that it is read from.
    pub(crate) fn file(self) -> &'a str {
        &self.record().file
    }

    /// `None` for a short text, and for all but plain documents.
    pub(crate) fn sketch(self) -> Option<Sketch> {
        self.record().sketch.as_ref().map(|sketch| Sketch(sketch.0))
    }

    pub(crate) fn passages(self) -> Vec<Passage> {
        self.record().passages.iter().map(native).collect()
    }

    pub(crate) fn problems(self) -> impl Iterator<Item = Diagnostic> {
        let stored = self
            .rare()
            .into_iter()
            .flat_map(|rare| rare.problems.iter());
        stored.map(move |ArchivedTuple3(line, rule, message)| {
            Diagnostic::new(
                self.path(),
                line.to_native() as usize,
                native(rule),
                message.as_str(),
            )
        })
    }

    pub(crate) fn row(self) -> &'a ArchivedRow {
        &self.table.rows[self.doc as usize]
    }

    pub(crate) fn record(self) -> &'a ArchivedRecord {
        &self.table.records[self.doc as usize]
    }

    /// Orders documents the same way however the index came to be. Within a layer that is their
    /// numbering, so no path need be read.
    pub(crate) fn file_order(self, other: Self) -> std::cmp::Ordering {
        if std::ptr::eq(self.table, other.table) {
            self.doc.cmp(&other.doc)
        } else {
            self.file().cmp(other.file())
        }
    }

    fn rare(self) -> Option<&'a ArchivedRare> {
        self.record().rare.as_deref()
    }

    fn label(self, label: u32) -> Option<&'a str> {
        (label > 0).then(|| self.table.labels[label as usize].as_str())
    }
}

impl PartialEq for Entry<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.row(), other.row())
    }
}

impl Eq for Entry<'_> {}

impl std::hash::Hash for Entry<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.row(), state);
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path())
    }
}

fn date(micros: i64) -> Option<Timestamp> {
    (micros != NO_DATE)
        .then(|| Timestamp::from_microsecond(micros).ok())
        .flatten()
}
