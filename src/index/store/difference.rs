//! How a sweep differs from the index.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::table::Flags;
use super::{Entry, LiveLayer, Store};
use crate::index::scan::{Found, Swept};

pub struct Difference<'s> {
    /// For each layer, the rows whose files have changed or gone.
    pub stale: Vec<FixedBitSet>,
    /// The files that no row stands for.
    pub fresh: Vec<&'s Found>,
}

/// A swept file, and whether some row stands for it.
struct Sighting<'s> {
    file: &'s Found,
    is_indexed: bool,
}

impl<'s> Difference<'s> {
    /// With a `focus`, `swept` holds only those paths, and other rows stay as they are.
    pub fn between(store: &Store, swept: &'s Swept, focus: Option<&[&str]>) -> Self {
        let mut by_stamp: HashMap<u64, Sighting> = swept
            .iter()
            .map(|file| {
                (
                    file.stamp,
                    Sighting {
                        file,
                        is_indexed: false,
                    },
                )
            })
            .collect();
        let mut stale = Vec::new();
        for layer in &store.layers {
            let mut stale_docs = FixedBitSet::new();
            for entry in rows_in_focus(layer, focus) {
                match by_stamp.get_mut(&entry.row().stamp.into()) {
                    Some(sighting) if !entry.row().has(Flags::RACY) => sighting.is_indexed = true,
                    _ => stale_docs.grow_and_insert(entry.doc as usize),
                }
            }
            stale.push(stale_docs);
        }
        let unindexed = by_stamp
            .into_values()
            .filter(|sighting| !sighting.is_indexed);
        Self {
            stale,
            fresh: unindexed.map(|sighting| sighting.file).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.fresh.is_empty() && self.stale.iter().all(FixedBitSet::is_clear)
    }

    /// The stale rows of the `store` that this was made from.
    pub fn stale_rows<'a>(&self, store: &'a Store) -> impl Iterator<Item = Entry<'a>> {
        let layers = store.layers.iter().zip(&self.stale);
        layers.flat_map(|(layer, docs)| docs.ones().filter_map(|doc| layer.row(doc as u32)))
    }

    /// The files that have come, changed or gone.
    pub fn paths(&self, store: &'s Store) -> Vec<&'s str> {
        let fresh = self.fresh.iter().map(|file| file.path.as_str());
        let paths: BTreeSet<&str> = self
            .stale_rows(store)
            .map(Entry::file)
            .chain(fresh)
            .collect();
        paths.into_iter().collect()
    }
}

fn rows_in_focus<'a>(layer: &'a LiveLayer, focus: Option<&[&str]>) -> Vec<Entry<'a>> {
    match focus {
        Some(paths) => paths
            .iter()
            .flat_map(|path| layer.within(path))
            .filter_map(|doc| layer.row(doc))
            .collect(),
        None => layer.rows().collect(),
    }
}
