//! What one reader may see of a project. Whether something is hidden is decided here alone.

use std::collections::BTreeMap;
use std::fmt;

use super::scan::ignores::Ignores;
use super::scan::skills::is_in_private_skill;
use super::scan::{Found, Sweep};
use super::snapshot::Snapshot;
use super::store::cache::Cache;
use super::store::refresh::Changes;
use super::store::table::Flags;
use super::store::{Entry, LiveLayer, Store};
use crate::base::config::{Config, FORMAT};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::paths::{self, PathSet, RealPath};
use crate::base::root::Root;
use crate::base::tokens::Tokenizer;
use crate::document::format::Format;
use crate::document::metadata::is_marked_private;
use crate::document::{Document, FileRole, Outline};

/// A snapshot, less what its reader may not see. Features read the project through one.
///
/// [`Snapshot::view`] hides what is private or archived. What git ignores is never indexed, and
/// counts as private where a file is asked for by its path.
#[derive(Clone, Copy)]
pub struct View<'a> {
    snapshot: &'a Snapshot,
    shows_private: bool,
    shows_archived: bool,
    forbidden: Option<&'a PathSet>,
    is_tree_only: bool,
}

/// Why a view does not show something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// It is marked private, lies in a private folder, or belongs to a private skill.
    Private,
    /// Git ignores it, as it does secrets.
    Ignored,
    /// It lies outside the project.
    Outside,
    /// It is among the paths that this reader is forbidden.
    Forbidden,
    /// It is in the archive.
    Archived,
    /// It lies beside the tree, to which this reader keeps.
    BesideTree,
}

/// Choosing what is shown.
impl<'a> View<'a> {
    pub(super) fn of(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            shows_private: false,
            shows_archived: false,
            forbidden: None,
            is_tree_only: false,
        }
    }

    /// This view, with or without what is private.
    pub fn with_private(self, shows_private: bool) -> Self {
        Self {
            shows_private,
            ..self
        }
    }

    /// This view, with or without what is archived.
    pub fn with_archived(self, shows_archived: bool) -> Self {
        Self {
            shows_archived,
            ..self
        }
    }

    /// This view, without anything at or behind the `forbidden` paths.
    pub fn without(self, forbidden: &'a PathSet) -> Self {
        Self {
            forbidden: Some(forbidden),
            ..self
        }
    }

    /// This view, without the documents beside the project's tree, if it has one.
    pub fn tree_only(self) -> Self {
        Self {
            is_tree_only: !self.roots().is_empty(),
            ..self
        }
    }

    /// A view that hides nothing, for work that must count or protect what it may not show. A
    /// private document's links, for example, still keep their targets out of the archive.
    pub(crate) fn unrestricted(self) -> Self {
        Self::of(self.snapshot)
            .with_private(true)
            .with_archived(true)
    }

    /// Whether private documents are shown.
    pub fn shows_private(self) -> bool {
        self.shows_private
    }

    /// Whether archived documents are shown.
    pub fn shows_archived(self) -> bool {
        self.shows_archived
    }
}

/// Reading the index.
impl<'a> View<'a> {
    /// Every document, index pages included, in no order.
    pub fn entries(self) -> impl Iterator<Item = Entry<'a>> {
        self.snapshot
            .entries()
            .filter(move |entry| self.shows(*entry))
    }

    /// The documents in the file or below the folder `path`, in no order.
    pub fn entries_within(self, path: &str) -> impl Iterator<Item = Entry<'a>> {
        self.snapshot
            .entries_within(path)
            .filter(move |entry| self.shows(*entry))
    }

    /// The document in the file `path`.
    pub fn entry(self, path: &str) -> Option<Entry<'a>> {
        self.snapshot.entry(path).filter(|entry| self.shows(*entry))
    }

    /// Whether the index holds the file `path`, shown or not.
    pub fn is_indexed(self, path: &str) -> bool {
        self.snapshot.entry(path).is_some()
    }

    /// Whether this view shows `entry`.
    pub fn shows(self, entry: Entry) -> bool {
        self.hides(entry).is_none()
    }

    /// Why this view does not show `entry`, if it does not.
    pub fn hides(self, entry: Entry) -> Option<Hidden> {
        if !self.shows_private && entry.is_private() {
            Some(Hidden::Private)
        } else if self.forbidden.is_some_and(|forbidden| {
            forbidden.contains(entry.path()) || forbidden.contains(entry.real_path())
        }) {
            Some(Hidden::Forbidden)
        } else if self.is_tree_only && !entry.is_in_tree() {
            Some(Hidden::BesideTree)
        } else if !self.shows_archived && entry.is_archived() {
            Some(Hidden::Archived)
        } else {
            None
        }
    }

    /// Reads a document's text. Its sections and their costs come from the index.
    pub fn outline(self, entry: Entry) -> Result<Outline> {
        self.snapshot.outline(entry)
    }

    /// Reads and parses a document, for what the index does not hold.
    pub fn document(self, entry: Entry) -> Result<Document> {
        self.snapshot.document(entry)
    }

    /// Everything that is wrong with the indexed files, private ones aside, in path order.
    pub fn problems(self) -> Vec<Diagnostic> {
        let mut problems = self.snapshot.problems();
        problems
            .retain(|problem| !self.is_tree_only || self.config().index.is_in_tree(&problem.path));
        problems
    }

    /// How many documents of each type that cannot be read there are, by extension.
    pub fn unread_documents(self) -> BTreeMap<String, usize> {
        let rows = self.layers().iter().flat_map(LiveLayer::rows);
        let mut counts = BTreeMap::new();
        for row in rows.filter(|row| row.row().has(Flags::HIDDEN) && self.shows(*row)) {
            if let Some(extension) = FORMAT.layout.unread_extension(row.path()) {
                *counts.entry(extension.into()).or_default() += 1;
            }
        }
        counts
    }

    /// The index's layers, for matching terms. They hide nothing, so every entry that is taken
    /// from one must pass [`View::shows`].
    pub(crate) fn layers(self) -> &'a [LiveLayer] {
        &self.store().layers
    }
}

/// Reading any file of the project, indexed or not.
impl View<'_> {
    /// The text of a file, unless this view hides it.
    pub fn read(self, path: &str) -> Result<String> {
        let text = self.root().read(path)?;
        match self.hides_file(path, &text) {
            Some(reason) => Err(Error::invalid(format!("{path} is {reason}"))),
            None => Ok(text),
        }
    }

    /// Why this view hides the file `path`, which holds `text`, if it does.
    pub fn hides_file(self, path: &str, text: &str) -> Option<Hidden> {
        let is_marked = || !self.shows_private && says_private(path, text);
        self.hides_path(path)
            .or_else(|| is_marked().then_some(Hidden::Private))
    }

    /// Why this view hides whatever is at `path`, if it does. A link is as hidden as its target.
    pub fn hides_path(self, path: &str) -> Option<Hidden> {
        if self
            .forbidden
            .is_some_and(|forbidden| self.is_among(path, forbidden))
        {
            return Some(Hidden::Forbidden);
        }
        if self.shows_private {
            return None;
        }
        let real = match self.root().real(path) {
            Ok(real) if !path.starts_with("~/") => real,
            _ => return Some(Hidden::Outside),
        };
        if paths::is_private(path) || self.is_private(&real) {
            Some(Hidden::Private)
        } else if !self.is_indexed(&real) && self.ignores().is_ignored(&real) {
            Some(Hidden::Ignored)
        } else {
            None
        }
    }

    /// Like [`View::hides_file`], for the notes that agents leave each other, which are often
    /// ignored by git and still meant to be read.
    pub(crate) fn hides_note(self, path: &str, text: &str) -> bool {
        match self.hides_path(path) {
            None | Some(Hidden::Ignored) => !self.shows_private && says_private(path, text),
            Some(_) => true,
        }
    }

    /// Parses a file whether or not it is hidden, to count it or follow its links. If it is
    /// hidden, the document is marked private.
    pub(crate) fn parse_file(self, path: &str, tokenizer: Tokenizer) -> Result<Document> {
        let mut document =
            Document::parse(path, self.root().read(path)?, FileRole::of(path), tokenizer);
        document.private |= self.hides_path(path).is_some();
        Ok(document)
    }

    /// The files that are not indexed only because they lie outside the configured roots. With a
    /// `focus`, only those among these files and folders.
    pub(crate) fn files_beside_roots(self, focus: Option<&[&str]>) -> Result<Vec<Found>> {
        let (root, config) = (self.root(), self.config());
        if config.index.roots.is_empty() {
            return Ok(Vec::new());
        }
        let swept = Sweep {
            root,
            config,
            cache: &self.snapshot.cache,
            observer: &(),
        }
        .run_without_roots(focus)?;
        let is_beside =
            |file: &Found| !config.index.is_in_tree(&file.path) && !self.is_indexed(&file.path);
        Ok(swept
            .files
            .into_iter()
            .flatten()
            .filter(is_beside)
            .collect())
    }

    fn is_among(self, path: &str, set: &PathSet) -> bool {
        set.contains(path) || self.root().real(path).is_ok_and(|real| set.contains(&real))
    }

    fn is_private(self, file: &RealPath) -> bool {
        match self.snapshot.entry(file) {
            Some(entry) => entry.is_private(),
            None => paths::is_private(file) || is_in_private_skill(self.root(), file),
        }
    }
}

/// The project's settings and state.
impl<'a> View<'a> {
    /// The project's folder.
    pub fn root(self) -> &'a Root {
        self.snapshot.root()
    }

    /// The settings in force.
    pub fn config(self) -> &'a Config {
        self.snapshot.config()
    }

    /// The folders that get index pages.
    pub fn page_folders(self) -> &'a [String] {
        self.config().page_folders().unwrap_or(self.roots())
    }

    /// The project's tree: the configured roots, or `context/` if it holds documents, or else none.
    pub fn roots(self) -> &'a [String] {
        self.snapshot.roots()
    }

    /// What had changed since the index was last refreshed.
    pub fn changes(self) -> &'a Changes {
        self.snapshot.changes()
    }

    /// The tokenizer behind every count in the index.
    pub fn tokenizer(self) -> Tokenizer {
        self.config().budget.tokenizer
    }

    /// What git and `.ignore` files hide. An ignored tree is indexed all the same.
    pub(crate) fn ignores(self) -> &'a Ignores<'static> {
        self.snapshot
            .ignores
            .get_or_init(|| Ignores::new(self.root(), &self.snapshot.cache))
    }

    pub(crate) fn store(self) -> &'a Store {
        &self.snapshot.store
    }

    pub(crate) fn cache(self) -> &'a Cache {
        &self.snapshot.cache
    }
}

impl fmt::Display for Hidden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Private => "private",
            Self::Ignored => "ignored by git",
            Self::Outside => "outside the project",
            Self::Forbidden => "forbidden",
            Self::Archived => "archived",
            Self::BesideTree => "outside the tree",
        })
    }
}

fn says_private(path: &str, text: &str) -> bool {
    is_marked_private(&Format::of(path).frontmatter(text).fields)
}
