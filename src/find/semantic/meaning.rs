//! Adds what the model makes of a query to the ranker's scores.
//!
//! Meaning counts for as much as the words leave unexplained. Where one document has every word of
//! the query, it only settles close contests; where none has more than a word or two, it decides.

use foldhash::HashMap;

use super::chunk::{self, Key};
use super::embedder::Embedder;
use super::model::ModelFiles;
use super::request::Settings;
use super::table::{Located, Table};
use super::vectors::Vectors;
use crate::base::error::Result;
use crate::find::filter::Selection;
use crate::find::note::Note;
use crate::find::rank::bm25::{self, Term};
use crate::find::rank::scorer::HitScorer;
use crate::find::rank::{Cause, Ranked, Reason};
use crate::find::syntax::{Matcher, Query};
use crate::index::{Entry, View};

/// What the nearest document gains, as a multiple of the best score by words: where the best
/// document by words has none of the query's weight, and where it has all of it.
const WEIGHT_WITHOUT_WORDS: f32 = 2.5;
const WEIGHT_WITH_ALL_WORDS: f32 = 0.4;
/// A long document has many chances of one good chunk, so what it opens with counts as well.
const OPENING_SHARE: f32 = 0.25;
/// A document with none of the words needs a chunk this similar: unrelated texts fall below it.
const MIN_SIMILARITY: f32 = 0.25;
/// It also needs this share of the most points, or most of a large tree would match.
const MIN_SHARE: f32 = 0.4;

struct Meaning {
    table: Table,
    similarities: HashMap<Key, f32>,
    scale: Scale,
    /// What each document gained, by its layer and number.
    gains: HashMap<(usize, u32), Gain>,
}

#[derive(Clone, Copy)]
enum Gain {
    Measured(f32),
    /// Text without a vector is taken to be as near in meaning as it is in words. Otherwise every
    /// new document would rank below the old ones.
    Presumed(f32),
}

/// Turns a similarity into points.
struct Scale {
    average: f32,
    nearest: f32,
    most_points: f32,
}

/// How near one document is to the query.
#[derive(Clone, Copy)]
struct Nearness {
    best_chunk: f32,
    overall: f32,
}

/// The ranker's [`Scorer`](crate::find::rank::scorer::Scorer) for meaning. It takes part if the
/// query or the config asks.
pub(crate) fn score(
    view: View,
    query: &Query,
    selection: &Selection,
    terms: &[Term],
    scores: &mut [Vec<f32>],
    notes: &mut Vec<Note>,
) -> Result<Option<Box<dyn HitScorer>>> {
    let meaning = Meaning::add(view, query, selection, terms, scores, notes)?;
    Ok(meaning.map(|meaning| Box::new(meaning) as _))
}

impl Meaning {
    fn add(
        view: View,
        query: &Query,
        selection: &Selection,
        terms: &[Term],
        scores: &mut [Vec<f32>],
        notes: &mut Vec<Note>,
    ) -> Result<Option<Self>> {
        if !query.semantic.map_or_else(
            || Settings::of(view.config()).map(|settings| settings.semantic),
            Ok,
        )? {
            return Ok(None);
        }
        let Some(files) = ModelFiles::find(view, None)? else {
            notes.push(Note::NotEmbedded);
            return Ok(None);
        };
        let (embedder, table) = rayon::join(|| Embedder::open(&files), || Table::of(view));
        let embedder = embedder?;
        let best_by_words = scores.iter().flatten().copied().fold(0.0, f32::max);
        // The model finds something near any text at all.
        if best_by_words == 0.0 && !makes_sense(&embedder, query) {
            return Ok(None);
        }
        let wanted = embedder.embed(&chunk::plain(&query.text))?;
        let mut similarities = HashMap::default();
        let unrelated = embedder.unrelated_similarity()?;
        Vectors::of(&embedder)?.each(|key, vector| {
            let similarity = (wanted.similarity(vector) - unrelated) / (1.0 - unrelated);
            similarities.insert(key, similarity);
        })?;

        let layers = view.layers().iter().enumerate();
        let entries =
            layers.flat_map(|(index, layer)| layer.entries().map(move |entry| (index, entry)));
        let measure = |(layer, entry): (usize, Entry)| {
            let chunks = table.chunks(entry);
            let pending = chunks
                .iter()
                .filter(|chunk| !similarities.contains_key(&chunk.key))
                .count();
            (
                (layer, entry.doc),
                Nearness::of(chunks, &similarities),
                pending,
            )
        };
        let documents: Vec<_> = entries
            .filter(|(_, entry)| selection.may_see(*entry))
            .map(measure)
            .collect();
        notes.extend(pending_note(documents.iter().map(|(.., pending)| *pending)));

        let coverage = bm25::coverage(terms, scores);
        let weight =
            WEIGHT_WITHOUT_WORDS + coverage * (WEIGHT_WITH_ALL_WORDS - WEIGHT_WITHOUT_WORDS);
        let most_points = if best_by_words > 0.0 {
            weight * best_by_words
        } else {
            1.0
        };
        let nearnesses = documents.iter().filter_map(|(_, nearness, _)| *nearness);
        let scale = Scale::new(nearnesses.map(|nearness| nearness.overall), most_points);
        let needs_words = query.clauses.iter().any(|clause| clause.is_required);
        let mut gains = HashMap::default();
        for ((layer, doc), nearness, pending) in documents {
            let score = &mut scores[layer][doc as usize];
            let measured = nearness.map_or(0.0, |nearness| scale.points(nearness.overall));
            let stands_alone = !needs_words
                && measured >= MIN_SHARE * scale.most_points
                && nearness.is_some_and(|nearness| nearness.best_chunk >= MIN_SIMILARITY);
            if *score > 0.0 || stands_alone {
                let presumed = if pending > 0 || nearness.is_none() {
                    weight * *score
                } else {
                    0.0
                };
                *score += measured.max(presumed);
                gains.insert(
                    (layer, doc),
                    if presumed > measured {
                        Gain::Presumed(presumed)
                    } else {
                        Gain::Measured(measured)
                    },
                );
            }
        }
        Ok(Some(Self {
            table,
            similarities,
            scale,
            gains,
        }))
    }
}

impl HitScorer for Meaning {
    fn rescore(&self, hit: &mut Ranked) {
        let chunks = self.table.chunks(hit.entry);
        let reason = match (
            self.gains.get(&(hit.layer, hit.entry.doc)),
            Nearness::of(chunks, &self.similarities),
        ) {
            (Some(&Gain::Measured(points)), Some(near)) => Reason {
                cause: Cause::Meaning(near.best_chunk),
                points,
            },
            (Some(&Gain::Presumed(points)), _) => Reason {
                cause: Cause::NotEmbedded,
                points,
            },
            _ => return,
        };
        hit.reasons
            .extend(Some(reason).filter(|reason| reason.points > 0.0));

        let starts: Vec<u32> = hit
            .entry
            .passages()
            .iter()
            .map(|passage| passage.start)
            .collect();
        let mut gains = vec![0.0; starts.len()];
        for chunk in chunks {
            let points = self
                .similarities
                .get(&chunk.key)
                .map_or(0.0, |similarity| self.scale.points(*similarity));
            for (passage, share) in shares(&starts, chunk) {
                gains[passage] = f32::max(gains[passage], points * share);
            }
        }
        hit.passages
            .iter_mut()
            .zip(gains)
            .for_each(|(score, gain)| *score += gain);
    }
}

impl Nearness {
    /// `None` if no chunk has a vector.
    fn of(chunks: &[Located], similarities: &HashMap<Key, f32>) -> Option<Self> {
        let mut known = chunks
            .iter()
            .filter_map(|chunk| similarities.get(&chunk.key).copied());
        let opening = known.next()?;
        let best_chunk = known.fold(opening, f32::max);
        Some(Self {
            best_chunk,
            overall: best_chunk + OPENING_SHARE * (opening - best_chunk),
        })
    }
}

impl Scale {
    fn new(similarities: impl Iterator<Item = f32>, most_points: f32) -> Self {
        /// In a handful of documents the average says little, so it starts from a few unrelated ones.
        const UNRELATED_DOCUMENTS: f64 = 3.0;
        let (mut count, mut sum, mut nearest) = (UNRELATED_DOCUMENTS, 0.0, MIN_SIMILARITY);
        for similarity in similarities {
            (count, sum, nearest) = (
                count + 1.0,
                sum + f64::from(similarity),
                nearest.max(similarity),
            );
        }

        Self {
            average: (sum / count) as f32,
            nearest,
            most_points,
        }
    }

    fn points(&self, similarity: f32) -> f32 {
        self.most_points * ((similarity - self.average) / (self.nearest - self.average)).max(0.0)
    }
}

/// Whether the model knows at least half of the query's words.
fn makes_sense(embedder: &Embedder, query: &Query) -> bool {
    let words = query
        .clauses
        .iter()
        .filter(|clause| matches!(clause.matcher, Matcher::Word(_)));
    let (known, unknown): (Vec<_>, Vec<_>) =
        words.partition(|clause| embedder.knows(&clause.typed));
    !known.is_empty() && known.len() >= unknown.len()
}

/// The passages that a chunk overlaps, each with how much of the shorter of the two they share.
fn shares(starts: &[u32], chunk: &Located) -> impl Iterator<Item = (usize, f32)> {
    /// A shorter passage, such as a bare heading, is not likely to be what the chunk is about.
    const SUBSTANTIAL_BYTES: usize = 200;
    let span = &chunk.span;
    let first = starts
        .partition_point(|start| *start <= span.start)
        .saturating_sub(1);
    (first..starts.partition_point(|start| *start < span.end)).map(move |index| {
        let passage = starts[index]..starts.get(index + 1).copied().unwrap_or(span.end);
        let overlap = passage.start.max(span.start)..passage.end.min(span.end);
        let shorter = passage.len().max(SUBSTANTIAL_BYTES).min(span.len());
        (index, overlap.len() as f32 / shorter.max(1) as f32)
    })
}

/// Says how much has no vector, given the count for each document.
fn pending_note(pending: impl Iterator<Item = usize>) -> Option<Note> {
    let (chunks, documents) = pending
        .filter(|count| *count > 0)
        .fold((0, 0), |(chunks, documents), count| {
            (chunks + count, documents + 1)
        });
    (documents > 0).then_some(Note::PartlyEmbedded { chunks, documents })
}
