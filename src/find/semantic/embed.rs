//! `index --semantic`: gives every chunk a vector.

use foldhash::HashSet;
use rayon::prelude::*;

use super::chunk::Key;
use super::embedder::Embedder;
use super::model::{self, ModelFiles};
use super::request::{Coverage, EmbedRequest, Settings};
use super::table::{self, Table};
use super::vectors::Vectors;
use super::{claims, download};
use crate::base::error::Result;
use crate::index::{Entry, Progress, Project, View};

/// Enough to keep each thread busy, and little to lose when a run is killed.
const BATCH_PER_THREAD: usize = 16;

/// Embeds the chunks of `snapshot` that have no vector. `None` if neither the request nor the
/// config asks for that. What an interrupted call had embedded is kept.
pub fn embed(project: &Project, view: View, request: &EmbedRequest) -> Result<Option<Coverage>> {
    // A reader who may see more must find vectors for it too.
    let view = view.unrestricted();
    if !request.requested && !Settings::of(view.config())?.semantic {
        return Ok(None);
    }
    let find = || ModelFiles::find(view, request.model.as_deref());
    if request.requested && find()?.is_none() {
        download::fetch(&project.on_progress)?;
    }
    let Some(files) = find()? else {
        return Ok(Some(Coverage::default()));
    };
    let embedder = Embedder::open(&files)?;
    let (vectors, table) = (Vectors::of(&embedder)?, Table::of(view));
    let mut pending = table.keys(view);
    let chunks = pending.len();
    claims::stake(&vectors, view.root(), &pending)?;
    model::register(view.root(), request.model.as_deref())?;

    vectors.strike_from(&mut pending)?;
    let added = if pending.is_empty() {
        0
    } else {
        fill(project, view, &table, &embedder, &vectors, &mut pending)?
    };
    Ok(Some(Coverage {
        added,
        ..coverage_by(&embedder, chunks, &pending)
    }))
}

/// Moves keys from `pending` into the log, and returns how many.
fn fill(
    project: &Project,
    view: View,
    table: &Table,
    embedder: &Embedder,
    vectors: &Vectors,
    pending: &mut HashSet<Key>,
) -> Result<usize> {
    let report = |stage, done, total| (project.on_progress)(Progress { stage, done, total });
    let mut writer = vectors.writer(|| report("Waiting for another run", 0, pending.len()))?;
    // The run that was waited for may have done the work.
    vectors.strike_from(pending)?;
    let total = pending.len();

    let lacks_vectors = |entry: &Entry| {
        table
            .chunks(*entry)
            .iter()
            .any(|chunk| pending.contains(&chunk.key))
    };
    let mut entries: Vec<Entry> = view.entries().filter(lacks_vectors).collect();
    // A long run is of use before it ends if what is most often sought comes first.
    entries.sort_by_key(|entry| (entry.is_put_away(), entry.is_event(), entry.path()));
    let all_chunks = entries
        .into_iter()
        .filter_map(|entry| table::read(view, entry))
        .flatten();
    let mut chunks = all_chunks.filter(|chunk| pending.remove(&chunk.key()));

    let mut done = 0;
    loop {
        report("Embedding", done, total);
        let batch: Vec<_> = chunks
            .by_ref()
            .take(BATCH_PER_THREAD * rayon::current_num_threads())
            .collect();
        if batch.is_empty() {
            break;
        }
        let embedded = batch
            .par_iter()
            .map(|chunk| Ok((chunk.key(), embedder.embed(&chunk.text)?)));
        writer.append(&embedded.collect::<Result<Vec<_>>>()?)?;
        done += batch.len();
    }
    writer.compact(claims::all(vectors)?)?;
    Ok(done)
}

/// Whether this project has been embedded, in whole or in part.
pub fn has_vectors(view: View) -> bool {
    model::is_registered(view.root())
}

/// How much of the project has vectors. Empty where search by meaning is not in use.
pub fn coverage(view: View) -> Result<Coverage> {
    let view = view.unrestricted();
    if !super::has_vectors(view) && !Settings::of(view.config())?.semantic {
        return Ok(Coverage::default());
    }
    let Some(files) = ModelFiles::find(view, None)? else {
        return Ok(Coverage::default());
    };
    let embedder = Embedder::open(&files)?;
    let mut pending = Table::of(view).keys(view);
    let chunks = pending.len();
    Vectors::of(&embedder)?.strike_from(&mut pending)?;
    Ok(coverage_by(&embedder, chunks, &pending))
}

fn coverage_by(embedder: &Embedder, chunks: usize, pending: &HashSet<Key>) -> Coverage {
    Coverage {
        model: Some(embedder.name.clone()),
        dimensions: embedder.dimensions(),
        chunks,
        pending: pending.len(),
        added: 0,
    }
}
