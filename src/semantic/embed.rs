//! `index --semantic`: gives every chunk a vector.

use foldhash::HashSet;
use rayon::prelude::*;

use super::chunk::Key;
use super::embedder::Embedder;
use super::model::{self, ModelFiles};
use super::request::{Coverage, Embed, Settings};
use super::table::{self, Table};
use super::vectors::Vectors;
use super::{claims, download};
use crate::{Entry, Progress, Project, Result, Snapshot};

/// Enough to keep each thread busy, and little to lose when a run is killed.
const BATCH_PER_THREAD: usize = 16;

impl Project {
    /// Embeds the chunks of `snapshot` that have no vector. `None` if neither the request nor the
    /// config asks for that. What an interrupted call had embedded is kept.
    pub fn embed(&self, snapshot: &Snapshot, request: &Embed) -> Result<Option<Coverage>> {
        if !request.requested && !Settings::of(&snapshot.config)?.semantic {
            return Ok(None);
        }
        let find = || ModelFiles::find(snapshot, request.model.as_deref());
        if request.requested && find()?.is_none() {
            download::fetch(&self.on_progress)?;
        }
        let Some(files) = find()? else { return Ok(Some(Coverage::default())) };
        let embedder = Embedder::open(&files)?;
        let (vectors, table) = (Vectors::of(&embedder)?, Table::of(snapshot));
        let mut pending = table.keys(snapshot);
        let chunks = pending.len();
        claims::stake(&vectors, &snapshot.root, &pending)?;
        model::register(&snapshot.root, request.model.as_deref())?;

        vectors.strike_from(&mut pending)?;
        let added = match pending.is_empty() {
            true => 0,
            false => self.fill(snapshot, &table, &embedder, &vectors, &mut pending)?,
        };
        Ok(Some(Coverage { added, ..coverage(&embedder, chunks, &pending) }))
    }

    /// Moves keys from `pending` into the log, and returns how many.
    fn fill(
        &self,
        snapshot: &Snapshot,
        table: &Table,
        embedder: &Embedder,
        vectors: &Vectors,
        pending: &mut HashSet<Key>,
    ) -> Result<usize> {
        let report = |stage, done, total| (self.on_progress)(Progress { stage, done, total });
        let mut writer = vectors.writer(|| report("Waiting for another run", 0, pending.len()))?;
        // The run that was waited for may have done the work.
        vectors.strike_from(pending)?;
        let total = pending.len();

        let lacks_vectors =
            |entry: &Entry| table.chunks(*entry).iter().any(|chunk| pending.contains(&chunk.key));
        let mut entries: Vec<Entry> = snapshot.entries().filter(lacks_vectors).collect();
        // A long run is of use before it ends if what is most often sought comes first.
        entries.sort_by_key(|entry| (entry.is_put_away(), entry.is_event(), entry.path()));
        let all_chunks = entries.into_iter().filter_map(|entry| table::read(snapshot, entry)).flatten();
        let mut chunks = all_chunks.filter(|chunk| pending.remove(&chunk.key()));

        let mut done = 0;
        loop {
            report("Embedding", done, total);
            let batch: Vec<_> =
                chunks.by_ref().take(BATCH_PER_THREAD * rayon::current_num_threads()).collect();
            if batch.is_empty() {
                break;
            }
            let embedded = batch.par_iter().map(|chunk| Ok((chunk.key(), embedder.embed(&chunk.text)?)));
            writer.append(&embedded.collect::<Result<Vec<_>>>()?)?;
            done += batch.len();
        }
        writer.compact(claims::all(vectors)?)?;
        Ok(done)
    }
}

impl Snapshot {
    /// Whether this project has been embedded, in whole or in part.
    pub fn has_vectors(&self) -> bool {
        model::is_registered(&self.root)
    }

    /// How much of the project has vectors. Empty where search by meaning is not in use.
    pub fn coverage(&self) -> Result<Coverage> {
        if !self.has_vectors() && !Settings::of(&self.config)?.semantic {
            return Ok(Coverage::default());
        }
        let Some(files) = ModelFiles::find(self, None)? else { return Ok(Coverage::default()) };
        let embedder = Embedder::open(&files)?;
        let mut pending = Table::of(self).keys(self);
        let chunks = pending.len();
        Vectors::of(&embedder)?.strike_from(&mut pending)?;
        Ok(coverage(&embedder, chunks, &pending))
    }
}

fn coverage(embedder: &Embedder, chunks: usize, pending: &HashSet<Key>) -> Coverage {
    Coverage {
        model: Some(embedder.name.clone()),
        dimensions: embedder.dimensions(),
        chunks,
        pending: pending.len(),
        added: 0,
    }
}
