//! BM25F over title, summary and body, from exact statistics of the live documents, so that an
//! edited index ranks like a fresh one.

use super::{MatchedWords, Reason};
use crate::query::filter::Selection;
use crate::query::syntax::{Clause, Matcher};
use crate::store::LiveLayer;
use crate::store::postings::Spelling;
use crate::store::schema::Field;
use crate::{Result, Snapshot};

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// For title, summary and body. The body holds the other two as well, so they count 2 and 4.
const FIELD_WEIGHTS: [f32; 3] = [1.0, 3.0, 1.0];

/// The size of the live collection.
pub struct Collection {
    documents: f32,
    mean_lengths: [f32; 3],
}

/// Where one clause matches.
pub struct Evidence {
    pub clause: Clause,
    /// The clause's weight times its rarity.
    pub weight: f32,
    pub layers: Vec<LayerEvidence>,
}

#[derive(Default)]
pub struct LayerEvidence {
    /// Each visible document that matches, in order, and how strongly, from 0 to `K1 + 1`.
    docs: Vec<(u32, f32)>,
    /// For a word, its spellings in the body.
    pub spellings: Vec<Spelling>,
    /// For a sequence, where it starts in each document.
    pub starts: Vec<(u32, Vec<u32>)>,
}

impl Collection {
    pub fn of(snapshot: &Snapshot) -> Self {
        let totals = snapshot.store.totals();
        let mean_length =
            |field: usize| totals.words[field].max(1) as f32 / totals.filled[field].max(1) as f32;
        Self {
            documents: totals.filled[Field::Body as usize] as f32,
            mean_lengths: std::array::from_fn(mean_length),
        }
    }
}

impl Evidence {
    pub fn gather(
        snapshot: &Snapshot,
        clause: &Clause,
        selection: &Selection,
        collection: &Collection,
    ) -> Result<Self> {
        let gather = |layer| LayerEvidence::gather(layer, &clause.matcher, selection, collection);
        let layers: Vec<_> = snapshot.layers().iter().map(gather).collect::<Result<_>>()?;
        let matches = layers.iter().map(|layer| layer.docs.len()).sum::<usize>() as f32;
        let rarity = (1.0 + ((collection.documents - matches).max(0.0) + 0.5) / (matches + 0.5)).ln();
        Ok(Self { clause: clause.clone(), weight: clause.weight * rarity, layers })
    }

    pub fn is_empty(&self) -> bool {
        self.layers.iter().all(|layer| layer.docs.is_empty())
    }
}

impl LayerEvidence {
    fn gather(
        layer: &LiveLayer,
        matcher: &Matcher,
        selection: &Selection,
        collection: &Collection,
    ) -> Result<Self> {
        let mut found = Self::default();
        let mut counts: Vec<(u32, Field, u32)> = Vec::new();
        match matcher {
            Matcher::Sequence(sequence) => {
                found.starts = layer.sequence(sequence)?;
                counts.extend(
                    found.starts.iter().map(|(doc, starts)| (*doc, Field::Body, starts.len() as u32)),
                );
            }
            Matcher::Word(patterns) => {
                for field in Field::TEXT {
                    let mut spellings = Vec::new();
                    for pattern in patterns {
                        spellings.extend(layer.spellings(field, pattern)?);
                    }
                    spellings.sort_by(|a, b| a.word.cmp(&b.word));
                    spellings.dedup_by(|a, b| a.word == b.word);
                    for spelling in &spellings {
                        layer.each_posting(field, spelling, |doc, count| counts.push((doc, field, count)))?;
                    }
                    found.spellings = spellings;
                }
            }
        }
        // A stable sort merges the runs that are already in order.
        counts.sort_by_key(|(doc, ..)| *doc);
        for run in counts.chunk_by(|a, b| a.0 == b.0) {
            let Some(entry) = layer.entry(run[0].0).filter(|entry| selection.may_see(*entry)) else {
                continue;
            };
            let weighted = run.iter().map(|&(_, field, count)| {
                let (field, row) = (field as usize, entry.row());
                FIELD_WEIGHTS[field]
                    * normalised(
                        count as f32,
                        row.lengths[field].to_native() as f32,
                        collection.mean_lengths[field],
                    )
            });
            found.docs.push((entry.doc, saturated(weighted.sum())));
        }
        Ok(found)
    }
}

/// A count, discounted for the length of the text that it is in.
pub fn normalised(count: f32, length: f32, mean_length: f32) -> f32 {
    count / (1.0 - B + B * length / mean_length)
}

/// Each further occurrence tells less than the one before.
pub fn saturated(count: f32) -> f32 {
    count * (K1 + 1.0) / (count + K1)
}

/// The score of each of a layer's `len` documents; 0 for those that lack a required phrase.
pub fn scores(evidence: &[Evidence], layer: usize, len: u32) -> Vec<f32> {
    let mut scores = vec![0.0; len as usize];
    for clause in evidence {
        for (doc, strength) in &clause.layers[layer].docs {
            scores[*doc as usize] += clause.weight * strength;
        }
    }
    for clause in evidence.iter().filter(|it| it.clause.is_required) {
        let mut kept = vec![0.0; len as usize];
        clause.layers[layer].docs.iter().for_each(|(doc, _)| kept[*doc as usize] = scores[*doc as usize]);
        scores = kept;
    }
    scores
}

pub fn reasons(evidence: &[Evidence], layer: usize, doc: u32) -> impl Iterator<Item = Reason> {
    evidence.iter().filter_map(move |clause| {
        let docs = &clause.layers[layer].docs;
        let (_, strength) = docs[docs.binary_search_by_key(&doc, |(doc, _)| *doc).ok()?];
        Some(Reason { cause: format!("`{}`", clause.clause.typed), points: clause.weight * strength })
    })
}

pub fn matched_words(evidence: &[Evidence]) -> MatchedWords {
    let mut words = MatchedWords::default();
    for (index, clause) in evidence.iter().enumerate() {
        for spelling in clause.layers.iter().flat_map(|layer| &layer.spellings) {
            words.entry(spelling.word.clone()).or_insert((index, clause.weight));
        }
    }
    words
}
