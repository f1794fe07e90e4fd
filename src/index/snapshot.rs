//! The project as it was at one moment.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::config::Config;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::tokens::Tokenizer;
use crate::document::format::Format;
use crate::document::{Document, Outline, packed};
use crate::index::Entry;
use crate::index::scan::ignores::Ignores;
use crate::index::store::cache::Cache;
use crate::index::store::refresh::Changes;
use crate::index::store::table::Flags;
use crate::index::store::{LiveLayer, Store};
use crate::index::view::View;

/// The index and the settings, as of the call to [`Project::snapshot`](crate::index::Project::snapshot).
#[derive(Clone)]
pub struct Snapshot {
    pub(super) root: Root,
    pub(super) config: Arc<Config>,
    pub(super) cache: Cache,
    pub(super) store: Arc<Store>,
    pub(super) changes: Changes,
    pub(super) ignores: Arc<OnceLock<Ignores<'static>>>,
}

impl Snapshot {
    /// The documents that are neither private nor archived. A view can be widened or narrowed.
    pub fn view(&self) -> View<'_> {
        View::of(self)
    }

    /// The project's folder.
    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The settings in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// What had changed since the index was last refreshed.
    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// The project's tree: the configured roots, or `context/` if it holds documents, or else none.
    pub fn roots(&self) -> &[String] {
        &self.store.roots
    }

    /// Completes the snapshot of a partial copy with what `original` knows of the files that were
    /// `left_out`. From now on, files are read through `root`.
    pub(crate) fn completed(
        self,
        root: Root,
        original: View,
        left_out: impl Fn(&str) -> bool,
    ) -> Self {
        let store = self
            .store
            .with_rows_of(original.store(), &self.config, left_out);
        Self {
            root,
            store: Arc::new(store),
            ..self
        }
    }

    /// Every document, in no order: private and archived ones and index pages too.
    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.layers().iter().flat_map(LiveLayer::entries)
    }

    /// The documents in the file or below the folder `path`, in no order.
    pub(super) fn entries_within<'a>(&'a self, path: &str) -> impl Iterator<Item = Entry<'a>> {
        self.layers()
            .iter()
            .flat_map(move |layer| layer.within(path).filter_map(|doc| layer.entry(doc)))
    }

    /// The document in the file `path`.
    pub(super) fn entry(&self, path: &str) -> Option<Entry<'_>> {
        self.entries_within(path).find(|entry| entry.path() == path)
    }

    /// Reads a document's text. Its sections and their costs come from the index.
    pub(super) fn outline(&self, entry: Entry) -> Result<Outline> {
        let text = self.text(entry)?;
        if xxh3_64(text.as_bytes()) == entry.text_hash() {
            Ok(Outline {
                text,
                passages: entry.passages(),
                format: Format::of(entry.path()),
            })
        } else {
            Ok(Document::parse(entry.path(), text, entry.role(), self.tokenizer()).outline)
        }
    }

    /// Reads and parses a document, for what the index does not hold.
    pub(super) fn document(&self, entry: Entry) -> Result<Document> {
        let mut document = Document::parse(
            entry.path(),
            self.text(entry)?,
            entry.role(),
            self.tokenizer(),
        );
        // Its state may come from another file.
        if let Some(state) = entry.state() {
            document.adopt_state(state);
        }
        Ok(document)
    }

    /// Everything that is wrong with the indexed files, private ones aside, in path order.
    pub(super) fn problems(&self) -> Vec<Diagnostic> {
        let mut problems: Vec<Diagnostic> =
            self.file_problems().chain(self.duplicate_ids()).collect();
        problems.sort();
        problems
    }

    /// What a reader of any answer should be told: files whose text is missing from it, and other
    /// problems when they are new.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let lasting = self
            .file_problems()
            .filter(|problem| problem.rule == Rule::Unreadable);
        let mut warnings: Vec<Diagnostic> = lasting
            .chain(self.changes.problems.iter().cloned())
            .collect();
        warnings.sort();
        warnings.dedup();
        warnings
    }

    fn tokenizer(&self) -> Tokenizer {
        self.config.budget.tokenizer
    }

    fn layers(&self) -> &[LiveLayer] {
        &self.store.layers
    }

    fn text(&self, entry: Entry) -> Result<String> {
        let text = self.root.read(entry.file())?;
        let Some(location) = entry.packed_at() else {
            return Ok(text);
        };
        let (members, _) = packed::unpack(&self.root, entry.file(), &text)?;
        let member = members
            .into_iter()
            .find(|member| member.location == location);
        member
            .map(|member| member.text)
            .ok_or_else(|| Error::not_found(format!("{location} is no longer archived")))
    }

    /// What is wrong with single files, private ones aside, in no order.
    pub fn file_problems(&self) -> impl Iterator<Item = Diagnostic> {
        let flawed = self.layers().iter().flat_map(|layer| {
            layer
                .layer
                .table()
                .flawed
                .iter()
                .filter_map(|doc| layer.row(doc.to_native()))
        });
        flawed
            .filter(|entry| !entry.row().has(Flags::PRIVATE))
            .flat_map(Entry::problems)
    }

    fn duplicate_ids(&self) -> Vec<Diagnostic> {
        let mut owners: HashMap<(&str, &str), Entry> = HashMap::default();
        let mut others = Vec::new();
        // The ID belongs to the live document whose file is named after it.
        fn claim(entry: Entry<'_>) -> (bool, bool, &str, &str) {
            (
                entry.is_put_away(),
                entry.id() != Some(crate::base::paths::stem(entry.path())),
                entry.path(),
                entry.file(),
            )
        }
        // Beside a tree lie examples, fixtures and copies of it.
        let must_be_unique =
            |entry: &Entry| !entry.is_private() && (entry.is_in_tree() || self.roots().is_empty());
        for (id, mut entry) in self
            .entries()
            .filter(must_be_unique)
            .filter_map(|entry| Some((entry.id()?, entry)))
        {
            let owner = owners.entry(id_in_scope(id, entry)).or_insert(entry);
            if *owner != entry {
                if claim(entry) < claim(*owner) {
                    std::mem::swap(owner, &mut entry);
                }
                others.push((id, entry));
            }
        }
        let report = |(id, entry): (&str, Entry)| {
            let line = entry.record().id_line.to_native() as usize;
            let message = format!(
                "the ID {id} is also that of {}",
                owners[&id_in_scope(id, entry)].path()
            );
            Diagnostic::new(
                entry.file(),
                if entry.packed_at().is_some() { 1 } else { line },
                Rule::DuplicateId,
                message,
            )
        };
        others.into_iter().map(report).collect()
    }
}

/// An ID, with the folder in which it must be unique. Docs sites take a lower-case `id` such as
/// `intro` for the page's name within its folder, and keep a copy for each version.
fn id_in_scope<'a>(id: &'a str, entry: Entry<'a>) -> (&'a str, &'a str) {
    let is_numbered = id
        .split('-')
        .nth(1)
        .is_some_and(|part| part.starts_with(|c: char| c.is_ascii_digit()));
    let is_page_name = !entry.is_in_tree() && !is_numbered && id.starts_with(char::is_lowercase);
    (
        id,
        if is_page_name {
            crate::base::paths::parent(entry.path())
        } else {
            ""
        },
    )
}
