//! Brings the index up to date with the files.
//!
//! Whatever a writer commits, it has stamped and read while holding the lock. So commits never go
//! back in time, and a watcher may build on any other process's commit.

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use ownedbytes::OwnedBytes;
use rayon::prelude::*;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::cache::Lock;
use super::difference::Difference;
use super::layer::Layer;
use super::table::{Flags, Table};
use super::writer::LayerWriter;
use super::{Entry, LiveLayer, Store, merge, read};
use crate::base::config::{Config, FORMAT};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::paths;
use crate::document::FileRole;
use crate::index::scan::{Found, Sweep};

/// With more changed paths than this, sweeping everything is as quick as visiting each.
const MAX_FOCUS: usize = 64;

/// What a refresh found, index pages and private documents aside.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Changes {
    /// Documents at new paths.
    pub added: usize,
    /// Documents whose text has changed.
    pub updated: usize,
    /// Documents that are gone.
    pub removed: usize,
    /// The problems in the added and updated ones.
    #[serde(skip)]
    pub(crate) problems: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
pub struct Refresh<'a> {
    pub sweep: Sweep<'a>,
    /// The caller's last state of the index.
    pub held: Option<&'a Store>,
    /// Told how many files have been read, and of how many.
    pub on_progress: &'a (dyn Fn(usize, usize) + Sync),
}

pub struct Refreshed {
    pub store: Store,
    pub changes: Changes,
    /// Whether a change in one place can alter what is found in another.
    pub needs_full_sweeps: bool,
}

impl Changes {
    /// Compares the rows that a refresh drops with those that take their place.
    fn between<'a>(
        stale: impl Iterator<Item = Entry<'a>>,
        fresh: impl Iterator<Item = Entry<'a>>,
    ) -> Self {
        let counts = |entry: &Entry| {
            !entry.row().has(Flags::HIDDEN | Flags::PRIVATE) && entry.role() != FileRole::Page
        };
        let mut gone: HashMap<(&str, &str), Entry> = stale
            .map(|entry| ((entry.file(), entry.path()), entry))
            .collect();
        let mut changes = Self::default();
        for entry in fresh {
            match gone.remove(&(entry.file(), entry.path())) {
                Some(old) if old.text_hash() == entry.text_hash() => continue,
                Some(_) => changes.updated += usize::from(counts(&entry)),
                None => changes.added += usize::from(counts(&entry)),
            }
            changes
                .problems
                .extend(entry.problems().filter(|_| !entry.is_private()));
        }
        changes.removed = gone.into_values().filter(counts).count();
        changes
    }

    /// Whether no document has changed.
    pub fn is_empty(&self) -> bool {
        self.added + self.updated + self.removed == 0
    }
}

impl Refreshed {
    pub fn unchanged(store: Store) -> Self {
        Self {
            store,
            changes: Changes::default(),
            needs_full_sweeps: false,
        }
    }
}

/// Differs between builds and settings that would index the same files differently.
pub fn fingerprint(config: &Config) -> u64 {
    // The build script hashes the source and the lockfile. A program that depends on this crate
    // has a lockfile of its own, but Cargo mixes the versions that it picks into every type's ID.
    let build = (
        env!("CARGO_PKG_VERSION"),
        env!("CTXDEX_CACHE_VERSION"),
        TypeId::of::<Table>(),
    );
    let settings = (
        config.budget.tokenizer,
        &config.index.roots,
        &config.index.exclude,
        &config.index.archive,
    );
    xxh3_64(format!("{build:?}{settings:?}").as_bytes())
}

impl Refresh<'_> {
    /// Takes a running watcher's word for it, or else sweeps.
    pub fn unless_vouched(&self, is_vouched: bool) -> Result<Refreshed> {
        match is_vouched
            .then(|| self.latest())
            .filter(|store| store.is_whole && !store.is_unsaved)
        {
            Some(store) => Ok(Refreshed::unchanged(store)),
            None => self.by_sweep(),
        }
    }

    /// Stats every file. If none has changed, this takes no lock and leaves the index alone.
    pub fn by_sweep(&self) -> Result<Refreshed> {
        let store = self.latest();
        if !store.is_whole {
            return self.update(None);
        }
        let swept = self.sweep.run(None)?;
        let totals = store.totals();
        if totals.digest == swept.digest() && totals.racy == 0 {
            return Ok(Refreshed {
                needs_full_sweeps: swept.needs_full_sweeps,
                ..Refreshed::unchanged(store)
            });
        }
        if swept.needs_full_sweeps {
            return self.update(None);
        }
        self.update(Some(
            &Difference::between(&store, &swept, None).paths(&store),
        ))
    }

    /// Looks again at the files and folders in `focus`, or with none, at everything.
    pub fn update(&self, focus: Option<&[&str]>) -> Result<Refreshed> {
        let stays_in_memory = self.held.is_some_and(|held| held.is_unsaved);
        let lock = if stays_in_memory {
            None
        } else {
            self.sweep.cache.lock()
        };
        let base = self.latest();
        let mut focus = focus.filter(|paths| base.is_whole && paths.len() <= MAX_FOCUS);
        let mut swept = self.sweep.run(focus)?;
        if swept.needs_full_sweeps && focus.take().is_some() {
            swept = self.sweep.run(None)?;
        }
        let needs_full_sweeps = swept.needs_full_sweeps;
        let difference = Difference::between(&base, &swept, focus);
        if base.is_whole && difference.is_empty() {
            return Ok(Refreshed {
                needs_full_sweeps,
                ..Refreshed::unchanged(base)
            });
        }
        let (mut store, changes) = self.apply(&base, &difference, lock.as_ref())?;
        store.is_unsaved = !lock.is_some_and(|lock| save(&store, &lock));
        Ok(Refreshed {
            store,
            changes,
            needs_full_sweeps,
        })
    }

    /// The newest state to be had without looking at the project's files.
    fn latest(&self) -> Store {
        let Sweep { config, cache, .. } = self.sweep;
        let fingerprint = fingerprint(config);
        match self.held {
            Some(held)
                if held.is_unsaved && held.fingerprint == fingerprint && held.is_intact(cache) =>
            {
                held.clone()
            }
            _ => Store::open(cache, fingerprint, self.held),
        }
    }

    fn apply(
        &self,
        base: &Store,
        difference: &Difference,
        lock: Option<&Lock>,
    ) -> Result<(Store, Changes)> {
        let without_stale = |(live, stale): (&LiveLayer, &FixedBitSet)| {
            LiveLayer::new(live.layer.clone(), &live.dead | stale)
        };
        let mut layers: Vec<LiveLayer> = base
            .layers
            .iter()
            .zip(&difference.stale)
            .map(without_stale)
            .collect();
        let merged = merge::take_for_merge(&mut layers, merge::weight(&difference.fresh));
        let mut files: Vec<&Found> = difference.fresh.iter().copied().chain(&merged).collect();
        files.par_sort_unstable_by_key(|file| &file.path);
        let built = self.build(&files, lock)?;

        let unchanged: HashSet<&str> = merged.iter().map(|file| file.path.as_str()).collect();
        let fresh_rows = built
            .iter()
            .flat_map(LiveLayer::rows)
            .filter(|entry| !unchanged.contains(entry.file()));
        let changes = Changes::between(difference.stale_rows(base), fresh_rows);
        layers.extend(built);
        let roots = roots(self.sweep.config, &layers);
        Ok((
            Store {
                layers,
                roots,
                fingerprint: base.fingerprint,
                is_whole: true,
                is_unsaved: true,
            },
            changes,
        ))
    }

    /// Reads `files` into as many layers as there is work for threads.
    fn build(&self, files: &[&Found], lock: Option<&Lock>) -> Result<Vec<LiveLayer>> {
        let Sweep { root, config, .. } = self.sweep;
        let done = AtomicUsize::new(0);
        let build_layer = |share: &[&Found]| {
            let mut writer = LayerWriter::new(&config.index);
            for file in share {
                for document in read::read(root, file, config.budget.tokenizer) {
                    writer.add(file, document);
                }
                (self.on_progress)(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
            }
            let bytes = writer.finish()?;
            let saved = lock.and_then(|lock| lock.save_layer(&bytes));
            // SAFETY: the writer has just made these bytes.
            let layer =
                saved.unwrap_or_else(|| unsafe { Layer::new(OwnedBytes::new(bytes), None) });
            Ok(LiveLayer::new(Arc::new(layer), FixedBitSet::new()))
        };
        let layers: Vec<LiveLayer> = merge::shares(files)
            .into_par_iter()
            .with_max_len(1)
            .map(build_layer)
            .collect::<Result<_>>()?;
        Ok(layers.into_iter().filter(|layer| layer.len() > 0).collect())
    }
}

/// Whether the cache now holds `store`.
fn save(store: &Store, lock: &Lock) -> bool {
    store.manifest().is_some_and(|manifest| {
        let committed = lock.commit(&manifest, store.fingerprint);
        committed
            .inspect_err(|cause| log::warn!("the index stays in memory: {cause}"))
            .is_ok()
    })
}

/// The configured roots, or `context/` if it holds documents, or else none.
pub(super) fn roots(config: &Config, layers: &[LiveLayer]) -> Vec<String> {
    let has_tree = |layer: &LiveLayer| {
        layer
            .within(&FORMAT.layout.tree)
            .filter_map(|doc| layer.row(doc))
            .any(makes_a_tree)
    };
    if !config.index.roots.is_empty() || layers.iter().any(has_tree) {
        config.index.tree_folders().to_vec()
    } else {
        Vec::new()
    }
}

/// A folder of source code called `context` may well have a README.
fn makes_a_tree(entry: Entry) -> bool {
    let path = entry.file();
    let is_entity = entry
        .api_version()
        .is_some_and(|version| version.starts_with("processkit"));
    entry.role() != FileRole::Page
        && !paths::is_private(path)
        && !paths::stem(path).eq_ignore_ascii_case("readme")
        && (paths::is_markdown(path) || is_entity || entry.problems().next().is_some())
}
