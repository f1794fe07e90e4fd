//! The index: immutable layers, and a manifest that says which of their documents still stand.

pub(crate) mod cache;
mod difference;
mod entry;
pub(crate) mod field;
mod inverter;
pub(crate) mod keys;
mod layer;
mod merge;
mod posting_list;
pub(crate) mod postings;
pub(crate) mod read;
pub(crate) mod refresh;
pub(crate) mod sketch;
pub(crate) mod table;
mod writer;

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;

use self::cache::{Cache, Manifest};
pub use self::entry::Entry;
use self::layer::Layer;
use self::table::{Flags, Totals, native};
use crate::base::config::Config;

/// One state of the index. Cheap to clone.
#[derive(Clone, Default)]
pub struct Store {
    pub layers: Vec<LiveLayer>,
    /// The configured roots, or `context/` if it holds documents, or else none.
    pub roots: Vec<String>,
    /// Names the build of ctxdex and the settings that shaped the index.
    pub fingerprint: u64,
    /// Whether every layer of its commit could be opened.
    pub is_whole: bool,
    /// Whether it holds changes that the cache does not.
    pub is_unsaved: bool,
}

/// A layer, less the documents that have changed or gone.
#[derive(Clone)]
pub struct LiveLayer {
    pub layer: Arc<Layer>,
    dead: FixedBitSet,
    totals: Totals,
}

impl Store {
    /// The cache's last commit, without any damaged layer. Layers that `held` has open are reused.
    pub fn open(cache: &Cache, fingerprint: u64, held: Option<&Self>) -> Self {
        let Some(Manifest { roots, layers }) = cache.manifest(fingerprint) else {
            return Self {
                fingerprint,
                ..Self::default()
            };
        };
        let expected = layers.len();
        let open = |(file, dead): (_, Vec<u32>)| {
            let reused = held
                .iter()
                .flat_map(|held| &held.layers)
                .find(|live| live.layer.file == Some(file));
            let layer = match reused {
                Some(reused) => cache.holds(file).then(|| reused.layer.clone())?,
                None => Arc::new(cache.open_layer(file)?),
            };
            Some(LiveLayer::new(
                layer,
                dead.iter().map(|doc| *doc as usize).collect(),
            ))
        };
        let layers: Vec<_> = layers.into_iter().filter_map(open).collect();
        if layers.len() < expected {
            log::debug!(
                "{} of the cache's layers are missing or damaged",
                expected - layers.len()
            );
        }
        Self {
            is_whole: layers.len() == expected,
            layers,
            roots,
            fingerprint,
            is_unsaved: false,
        }
    }

    /// Whether none of its files has been changed or removed since it was opened.
    pub fn is_intact(&self, cache: &Cache) -> bool {
        self.layers
            .iter()
            .filter_map(|live| live.layer.file)
            .all(|file| cache.holds(file))
    }

    /// This index, and the rows of `other` for the files that `borrows` picks.
    pub fn with_rows_of(
        &self,
        other: &Self,
        config: &Config,
        borrows: impl Fn(&str) -> bool,
    ) -> Self {
        let narrowed = |live: &LiveLayer| {
            let mut dead = live.dead.clone();
            for entry in live.rows().filter(|entry| !borrows(entry.file())) {
                dead.grow_and_insert(entry.doc as usize);
            }
            LiveLayer::new(live.layer.clone(), dead)
        };
        let mut layers = self.layers.clone();
        layers.extend(other.layers.iter().map(narrowed));
        Self {
            roots: refresh::roots(config, &layers),
            layers,
            is_unsaved: true,
            ..*self
        }
    }

    pub fn totals(&self) -> Totals {
        self.layers
            .iter()
            .fold(Totals::default(), |sum, layer| sum.plus(layer.totals))
    }

    /// `None` if some layer is only in memory.
    fn manifest(&self) -> Option<Manifest> {
        let dead_docs = |live: &LiveLayer| live.dead.ones().map(|doc| doc as u32).collect();
        let layers = self
            .layers
            .iter()
            .map(|live| Some((live.layer.file?, dead_docs(live))));
        Some(Manifest {
            roots: self.roots.clone(),
            layers: layers.collect::<Option<_>>()?,
        })
    }
}

impl LiveLayer {
    fn new(layer: Arc<Layer>, dead: FixedBitSet) -> Self {
        let table = layer.table();
        let dead_rows = dead.ones().map(|doc| table.rows[doc].totals());
        let totals = dead_rows.fold(native(&table.totals), Totals::minus);
        Self {
            layer,
            dead,
            totals,
        }
    }

    pub fn len(&self) -> u32 {
        self.layer.table().rows.len() as u32
    }

    /// The row numbered `doc`, if it stands. It may be a hidden one.
    pub fn row(&self, doc: u32) -> Option<Entry<'_>> {
        (!self.dead.contains(doc as usize)).then(|| Entry::new(self.layer.table(), doc))
    }

    /// Its rows that stand, hidden ones included, in file order.
    pub fn rows(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.len()).filter_map(|doc| self.row(doc))
    }

    /// An empty set with room for all of its documents.
    pub fn empty_set(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.len() as usize)
    }

    /// The document numbered `doc`, if it stands.
    pub fn entry(&self, doc: u32) -> Option<Entry<'_>> {
        self.row(doc)
            .filter(|entry| !entry.row().has(Flags::HIDDEN))
    }

    /// Its documents, in file order.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        (0..self.len()).filter_map(|doc| self.entry(doc))
    }

    /// The numbers of the documents in the file `path`, then of those below the folder `path`.
    pub fn within(&self, path: &str) -> impl Iterator<Item = u32> + use<> {
        let below = if path.is_empty() {
            0..self.len()
        } else {
            self.between(&format!("{path}/"), &format!("{path}0"))
        };
        self.between(path, &format!("{path}\0")).chain(below)
    }

    fn between(&self, start: &str, end: &str) -> Range<u32> {
        let records = &self.layer.table().records;
        let first_from =
            |bound: &str| records.partition_point(|record| record.file.as_str() < bound) as u32;
        first_from(start)..first_from(end)
    }
}
