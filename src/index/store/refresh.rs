//! Brings the index up to date with the files.
//!
//! Whatever a writer commits, it has stamped and read while holding the lock. So commits never go
//! back in time, and a watcher may build on any other process's commit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;
use tantivy::directory::OwnedBytes;
use xxhash_rust::xxh3::xxh3_64;

use super::bits::Bits;
use super::cache::{Cache, Lock};
use super::layer::Layer;
use super::table::flag;
use super::writer::LayerWriter;
use super::{Entry, LiveLayer, Store, read};
use crate::base::config::Config;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::paths;
use crate::document::FileRole;
use crate::index::scan::{Found, Sweep, Tree, is_archive_manifest};

/// With more changed paths than this, sweeping everything is as quick as visiting each.
const MAX_FOCUS: usize = 64;
/// The text in one layer: enough to be worth a thread, and little enough to bound memory.
const LAYER_BYTES: std::ops::RangeInclusive<u64> = 256 << 10..=16 << 20;
/// What a file weighs besides its text, when work is shared out.
const FILE_WEIGHT: u64 = 512;
/// The most unchanged text that one refresh reads again, to keep the layers few.
const MERGE_BYTES: u64 = 2 << 20;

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
    pub cache: &'a Cache,
    /// The caller's last state of the index.
    pub held: Option<&'a Store>,
    /// Told how many files have been read, and of how many.
    pub on_progress: &'a (dyn Fn(usize, usize) + Sync),
}

pub struct Refreshed {
    pub store: Store,
    pub changes: Changes,
    /// Whether some files lie behind links, if a full sweep was made.
    pub has_links: Option<bool>,
}

impl Changes {
    /// Whether no document has changed.
    pub fn is_empty(&self) -> bool {
        self.added + self.updated + self.removed == 0
    }
}

impl Refreshed {
    pub fn unchanged(store: Store) -> Self {
        Self { store, changes: Changes::default(), has_links: None }
    }
}

/// Differs between builds and settings that would index the same files differently.
pub fn fingerprint(config: &Config) -> u64 {
    let index = &config.index;
    let inputs = (env!("CARGO_PKG_VERSION"), env!("CTXDEX_CACHE_VERSION"), config.budget.tokenizer);
    xxh3_64(format!("{inputs:?}{:?}", (&index.roots, &index.exclude, &index.archive)).as_bytes())
}

impl Refresh<'_> {
    /// Takes a running watcher's word for it, or else sweeps.
    pub fn unless_vouched(&self, is_vouched: bool) -> Result<Refreshed> {
        match is_vouched.then(|| self.latest()).filter(|store| store.is_whole && !store.is_unsaved) {
            Some(store) => Ok(Refreshed::unchanged(store)),
            None => self.by_sweep(),
        }
    }

    /// Stats every file. If none has changed, this takes no lock and writes nothing.
    pub fn by_sweep(&self) -> Result<Refreshed> {
        let store = self.latest();
        if !store.is_whole {
            return self.update(None);
        }
        let tree = self.sweep.everything()?;
        let (totals, has_links) = (store.totals(), Some(tree.has_links));
        if tree.roots != store.roots {
            return self.update(None);
        }
        if totals.digest == tree.digest() && totals.racy == 0 {
            return Ok(Refreshed { has_links, ..Refreshed::unchanged(store) });
        }
        let Difference { stale, fresh } = Difference::between(&store, &tree, None);
        let stale = store
            .layers
            .iter()
            .zip(&stale)
            .flat_map(|(layer, docs)| docs.iter().filter_map(|doc| layer.row(doc)));
        let changed: HashSet<&str> =
            stale.map(Entry::file).chain(fresh.iter().map(|it| it.path.as_str())).collect();
        let focus = Vec::from_iter(changed);
        Ok(Refreshed { has_links, ..self.update((!tree.has_links).then_some(&focus))? })
    }

    /// Looks again at the files and folders in `focus`, or with none, at everything.
    pub fn update(&self, focus: Option<&[&str]>) -> Result<Refreshed> {
        let stays_in_memory = self.held.is_some_and(|held| held.is_unsaved);
        let lock = if stays_in_memory { None } else { self.cache.lock() };
        let base = self.latest();
        let focus = focus.filter(|paths| base.is_whole && paths.len() <= MAX_FOCUS);
        let (tree, focus) = match focus.map(|paths| self.visit(&base, paths)).transpose()?.flatten() {
            Some(tree) => (tree, focus),
            None => (self.sweep.everything()?, None),
        };
        let has_links = focus.is_none().then_some(tree.has_links);
        let difference = Difference::between(&base, &tree, focus);
        if base.is_whole && base.roots == tree.roots && difference.is_empty() {
            return Ok(Refreshed { has_links, ..Refreshed::unchanged(base) });
        }
        let (mut store, changes) = self.apply(&base, difference, lock.as_ref())?;
        store.roots = tree.roots;
        let commit = || lock.as_ref()?.commit(&store.manifest()?, store.fingerprint).ok();
        store.is_unsaved = commit().is_none();
        Ok(Refreshed { store, changes, has_links })
    }

    /// The newest state to be had without looking at the project's files.
    fn latest(&self) -> Store {
        let fingerprint = fingerprint(self.sweep.config);
        match self.held {
            Some(held)
                if held.is_unsaved && held.fingerprint == fingerprint && held.is_intact(self.cache) =>
            {
                held.clone()
            }
            _ => Store::open(self.cache, fingerprint, self.held),
        }
    }

    /// Sweeps only `focus`. `None` if that cannot tell the whole story.
    fn visit(&self, base: &Store, focus: &[&str]) -> Result<Option<Tree>> {
        let tree = self.sweep.within(&base.roots, Some(focus))?;
        let is_automatic = self.sweep.config.index.roots.is_empty();
        let default_tree = &crate::base::config::FORMAT.layout.tree;
        let may_change_roots = match base.roots.is_empty() {
            true => focus.iter().any(|path| paths::is_within(path, default_tree) || path.is_empty()),
            false => is_automatic && !self.keeps_a_document(base, &tree, focus),
        };
        let is_root_gone = base.roots.iter().any(|folder| !self.sweep.root.path().join(folder).is_dir());
        Ok((!tree.has_links && !may_change_roots && !is_root_gone).then_some(tree))
    }

    fn keeps_a_document(&self, base: &Store, tree: &Tree, focus: &[&str]) -> bool {
        let untouched = base.layers.iter().flat_map(LiveLayer::entries).map(found_again);
        let mut untouched =
            untouched.filter(|file| !focus.iter().any(|path| paths::is_within(&file.path, path)));
        tree.iter().any(|file| self.sweep.makes_a_tree(file))
            || untouched.any(|file| self.sweep.makes_a_tree(&file))
    }

    fn apply(
        &self,
        base: &Store,
        Difference { stale, fresh }: Difference,
        lock: Option<&Lock>,
    ) -> Result<(Store, Changes)> {
        let mut gone: HashMap<(&str, &str), Entry> = HashMap::default();
        let mut layers = Vec::new();
        for (layer, stale) in base.layers.iter().zip(stale) {
            gone.extend(
                stale
                    .iter()
                    .filter_map(|doc| layer.row(doc))
                    .map(|entry| ((entry.file(), entry.path()), entry)),
            );
            layers.push(LiveLayer::new(layer.layer.clone(), layer.dead.iter().chain(stale.iter()).collect()));
        }
        let merged = take_for_merge(&mut layers, fresh.iter().map(|file| weight(file)).sum());
        let mut files: Vec<&Found> = fresh.iter().copied().chain(&merged).collect();
        files.par_sort_unstable_by_key(|file| &file.path);
        let built = self.build(&files, lock)?;

        let unchanged: HashSet<&str> = merged.iter().map(|file| file.path.as_str()).collect();
        let counts =
            |entry: &Entry| !entry.row().has(flag::HIDDEN | flag::PRIVATE) && entry.role() != FileRole::Page;
        let mut changes = Changes::default();
        let rows = built.iter().flat_map(|layer| (0..layer.len()).filter_map(|doc| layer.row(doc)));
        for entry in rows.filter(|entry| !unchanged.contains(entry.file())) {
            match gone.remove(&(entry.file(), entry.path())) {
                Some(old) if old.text_hash() == entry.text_hash() => continue,
                Some(_) => changes.updated += usize::from(counts(&entry)),
                None => changes.added += usize::from(counts(&entry)),
            }
            changes.problems.extend(entry.problems().filter(|_| !entry.is_private()));
        }
        changes.removed = gone.into_values().filter(counts).count();
        layers.extend(built);
        Ok((Store { layers, is_whole: true, ..base.clone() }, changes))
    }

    /// Reads `files` into as many layers as there is work for threads.
    fn build(&self, files: &[&Found], lock: Option<&Lock>) -> Result<Vec<LiveLayer>> {
        let Sweep { root, config, .. } = self.sweep;
        let done = AtomicUsize::new(0);
        let build_layer = |share: &[&Found]| {
            let mut writer =
                LayerWriter::new(share.iter().map(|file| weight(file)).sum(), &config.index.archive)?;
            for file in share {
                for document in read::read(root, file, config.budget.tokenizer) {
                    writer.add(file, document)?;
                }
                (self.on_progress)(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
            }
            let bytes = writer.finish()?;
            let saved = lock.and_then(|lock| lock.save_layer(&bytes));
            // SAFETY: the writer has just made these bytes.
            let layer = saved.unwrap_or_else(|| unsafe { Layer::new(OwnedBytes::new(bytes), None) });
            Ok(LiveLayer::new(Arc::new(layer), Bits::default()))
        };
        let layers: Vec<LiveLayer> =
            shares(files).into_par_iter().with_max_len(1).map(build_layer).collect::<Result<_>>()?;
        Ok(layers.into_iter().filter(|layer| layer.len() > 0).collect())
    }
}

/// How a sweep differs from the index.
struct Difference<'t> {
    /// For each layer, the rows whose files have changed or gone.
    stale: Vec<Bits>,
    /// The files that no row stands for.
    fresh: Vec<&'t Found>,
}

impl<'t> Difference<'t> {
    /// With a `focus`, `tree` holds only those paths, and other rows stay as they are.
    fn between(store: &Store, tree: &'t Tree, focus: Option<&[&str]>) -> Self {
        let mut swept: HashMap<u64, (&Found, bool)> =
            tree.iter().map(|file| (file.stamp, (file, false))).collect();
        let mut stale_in = |layer: &LiveLayer| {
            let docs: Vec<u32> = match focus {
                Some(paths) => paths.iter().flat_map(|path| layer.within(path)).collect(),
                None => (0..layer.len()).collect(),
            };
            let mut stands = |entry: &Entry| {
                let file = swept.get_mut(&entry.row().stamp.into()).filter(|_| !entry.row().has(flag::RACY));
                file.map(|(_, is_indexed)| *is_indexed = true).is_some()
            };
            docs.into_iter()
                .filter_map(|doc| layer.row(doc))
                .filter(|it| !stands(it))
                .map(|it| it.doc)
                .collect()
        };
        let stale = store.layers.iter().map(&mut stale_in).collect();
        Self {
            stale,
            fresh: swept.into_values().filter(|(_, is_indexed)| !is_indexed).map(|(file, _)| file).collect(),
        }
    }

    fn is_empty(&self) -> bool {
        self.fresh.is_empty() && self.stale.iter().all(|docs| docs.0.is_empty())
    }
}

/// Takes out the layers that are mostly dead, or small beside the new text, and returns their
/// files to be read again. As in a binary counter, sizes double and each file is seldom reread.
fn take_for_merge(layers: &mut Vec<LiveLayer>, new_weight: u64) -> Vec<Found> {
    let live_weight = |layer: &LiveLayer| layer.totals.bytes + layer.totals.rows * FILE_WEIGHT;
    layers.sort_by_key(live_weight);
    let (mut files, mut batch) = (Vec::new(), new_weight);
    layers.retain(|layer| {
        let weight = live_weight(layer);
        let is_mostly_dead = layer.totals.bytes * 5 < layer.layer.table().totals.bytes.to_native() * 3;
        let is_small = weight <= batch * 2 && batch - new_weight + weight <= MERGE_BYTES;
        let is_taken = weight == 0 || is_mostly_dead || is_small;
        if is_taken {
            batch += weight;
            let rows = (0..layer.len()).filter_map(|doc| layer.row(doc));
            files.extend(rows.filter(|entry| entry.row().has(flag::FIRST)).map(found_again));
        }
        !is_taken
    });
    files
}

/// A file as it was when `entry` was read from it. If it has changed since, the old stamp makes
/// the next sweep notice.
fn found_again(entry: Entry) -> Found {
    let (row, path) = (entry.row(), entry.file());
    let is_fault = row.has(flag::HIDDEN) && row.bytes == 0 && !is_archive_manifest(path);
    Found {
        path: path.into(),
        role: entry.role(),
        stamp: row.stamp.into(),
        bytes: row.bytes.to_native().into(),
        is_racy: row.has(flag::RACY),
        is_private: entry.is_private(),
        skill: None,
        fault: entry.problems().next().filter(|_| is_fault).map(|problem| problem.message.into()),
    }
}

fn weight(file: &Found) -> u64 {
    file.bytes.min(crate::base::limits::FILE_BYTES) + FILE_WEIGHT
}

/// Splits `files` into runs of equal weight, as many as keep every thread equally busy.
fn shares<'f>(files: &'f [&'f Found]) -> Vec<&'f [&'f Found]> {
    let total: u64 = files.iter().map(|file| weight(file)).sum();
    let threads = rayon::current_num_threads() as u64;
    let count =
        total.div_ceil(*LAYER_BYTES.end()).next_multiple_of(threads).min(total / LAYER_BYTES.start()).max(1);
    let (share, mut filled) = (total.div_ceil(count), 0);
    let fills_share = |file: &&Found| {
        filled += weight(file);
        filled >= share && std::mem::take(&mut filled) > 0
    };
    files.split_inclusive(fills_share).collect()
}
