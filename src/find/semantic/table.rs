//! The chunks of each document, kept in the project's cache so that a query reads only the files
//! that have changed.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use rkyv::rancor;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::chunk::{self, Chunk, Key};
use crate::document::FileRole;
use crate::index::store::cache;
use crate::index::{Entry, View};

const FILE: &str = "chunks";

/// A chunk without its text.
#[derive(Clone, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Located {
    pub key: Key,
    /// Its bytes in the file.
    pub span: std::ops::Range<u32>,
}

type Rows = Vec<(u64, Vec<Located>)>;

pub struct Table(HashMap<u64, Vec<Located>>);

impl Table {
    /// The table for `snapshot`, brought up to date.
    pub fn of(view: View) -> Self {
        let mut table = Self(load(view).unwrap_or_default().into_iter().collect());
        let mut missing: Vec<Entry> = view
            .unrestricted()
            .entries()
            .filter(|entry| is_embeddable(*entry) && !table.0.contains_key(&identity(*entry)))
            .collect();
        missing.sort_unstable_by_key(|entry| identity(*entry));
        missing.dedup_by_key(|entry| identity(*entry));
        let locate = |chunk: Chunk| Located {
            key: chunk.key(),
            span: chunk.span.start as u32..chunk.span.end as u32,
        };
        let row = |entry: Entry| {
            Some((
                identity(entry),
                read(view, entry)?.into_iter().map(locate).collect(),
            ))
        };
        let added: Rows = missing.into_par_iter().filter_map(row).collect();
        if !added.is_empty() {
            let live: HashSet<u64> = view.unrestricted().entries().map(identity).collect();
            table.0.retain(|identity, _| live.contains(identity));
            table.0.extend(added);
            // A cache that cannot be written only costs time.
            let _ = save(view, &table.0.clone().into_iter().collect());
        }
        table
    }

    /// A document's chunks, its opening first.
    pub fn chunks(&self, entry: Entry) -> &[Located] {
        self.0.get(&identity(entry)).map_or(&[], Vec::as_slice)
    }

    /// The keys of every document's chunks.
    pub fn keys(&self, view: View) -> HashSet<Key> {
        view.unrestricted()
            .entries()
            .flat_map(|entry| self.chunks(entry))
            .map(|chunk| chunk.key)
            .collect()
    }
}

/// Reads and cuts a document. `None` if it has changed since the snapshot was taken.
pub fn read(view: View, entry: Entry) -> Option<Vec<Chunk>> {
    let document = view.document(entry).ok()?;
    (xxh3_64(document.outline.text.as_bytes()) == entry.text_hash())
        .then(|| chunk::chunks(&document))
}

/// An index page only repeats other documents' titles, and changes whenever they do.
fn is_embeddable(entry: Entry) -> bool {
    entry.role() != FileRole::Page
}

/// Equal for documents with equal chunks. The title counts, as it may come from the file's name.
fn identity(entry: Entry) -> u64 {
    xxh3_64_with_seed(
        entry.title().as_bytes(),
        entry.text_hash() ^ entry.role() as u64,
    )
}

fn load(view: View) -> Option<Rows> {
    let file = std::fs::read(view.cache().existing(FILE)?).ok()?;
    rkyv::from_bytes::<_, rancor::Failure>(cache::unseal(&file, view.store().fingerprint)?).ok()
}

fn save(view: View, rows: &Rows) -> Option<()> {
    view.cache().create().ok()?;
    let bytes = rkyv::to_bytes::<rancor::Failure>(rows).ok()?.into_vec();
    view.cache()
        .put_sealed(FILE, bytes, view.store().fingerprint)
        .ok()
}
