//! Scores documents by where their terms stand: side by side, and together in one passage.

use super::bm25::{Term, normalised, saturated};
use super::{Cause, Ranked, Reason};
use crate::index::{Entry, View};

/// Two query words count as a pair if at most two others stand between them.
const PAIR_DISTANCE: u32 = 3;
pub const PAIR_WEIGHT: f32 = 0.15;
const PASSAGE_WEIGHT: f32 = 0.2;
/// In tokens. A passage's length is judged against this.
const USUAL_PASSAGE: f32 = 200.0;

/// For each term, the positions at which it matches in one document.
type Positions = Vec<Vec<u32>>;

/// Scores the passages of every hit, and adds the bonuses for proximity to the first `rescored`.
pub fn rescore(view: View, terms: &[Term], hits: &mut [Ranked], rescored: usize) {
    let terms: Vec<&Term> = terms.iter().filter(|term| !term.is_absent()).collect();
    let positions = locate(view, &terms, hits);
    for (rank, (hit, positions)) in hits.iter_mut().zip(&positions).enumerate() {
        hit.passages = passage_scores(hit.entry, &terms, positions, |term| term.passage_weight);
        if rank >= rescored {
            continue;
        }
        // A bonus must be on the scale of the score that it is added to.
        let by_document_weights = passage_scores(hit.entry, &terms, positions, |term| term.weight);
        let best_passage = by_document_weights.into_iter().fold(0.0, f32::max);
        let bonuses = [
            (
                Cause::Proximity,
                PAIR_WEIGHT * pair_score(&terms, positions),
            ),
            (Cause::BestPassage, PASSAGE_WEIGHT * best_passage),
        ];
        for (cause, points) in bonuses.into_iter().filter(|(_, points)| *points > 0.0) {
            hit.score += points * hit.prior;
            hit.reasons.push(Reason { cause, points });
        }
    }
}

/// Cursors only move forward, so this visits the hits in index order.
fn locate(view: View, terms: &[&Term], hits: &[Ranked]) -> Vec<Positions> {
    let mut order: Vec<usize> = (0..hits.len()).collect();
    order.sort_by_key(|rank| (hits[*rank].layer, hits[*rank].entry.doc));
    let mut found = vec![Positions::new(); hits.len()];
    for ranks in order.chunk_by(|a, b| hits[*a].layer == hits[*b].layer) {
        let layer = hits[ranks[0]].layer;
        for postings in terms.iter().map(|term| &term.layers[layer]) {
            let mut cursor = view.layers()[layer].cursor(&postings.spellings);
            for &rank in ranks {
                let doc = hits[rank].entry.doc;
                found[rank].push(
                    match postings.starts.binary_search_by_key(&doc, |(doc, _)| *doc) {
                        Ok(index) => postings.starts[index].1.clone(),
                        Err(_) => cursor.positions(doc),
                    },
                );
            }
        }
    }
    found
}

/// Rewards neighbours in the query for being neighbours in the document.
fn pair_score(terms: &[&Term], positions: &Positions) -> f32 {
    let is_subject_word = |term: &Term| term.clause.is_word() && !term.clause.is_chatter;
    let words: Vec<_> = terms
        .iter()
        .zip(positions)
        .filter(|(term, _)| is_subject_word(term))
        .collect();
    let mut score = 0.0;
    for pair in words.windows(2) {
        let ((first, firsts), (second, seconds)) = (pair[0], pair[1]);
        let is_followed = |position: u32| {
            let next = seconds.get(seconds.partition_point(|second| *second <= position));
            next.is_some_and(|next| next - position <= PAIR_DISTANCE)
        };
        let pairs = firsts
            .iter()
            .filter(|position| is_followed(**position))
            .count();
        score += (first.weight + second.weight) / 2.0 * saturated(pairs as f32);
    }
    score
}

/// BM25 of each passage as if it were a document.
fn passage_scores(
    entry: Entry,
    terms: &[&Term],
    positions: &Positions,
    weight: fn(&Term) -> f32,
) -> Vec<f32> {
    let record = entry.record();
    let passage_of = |position: &u32| {
        record
            .word_starts
            .partition_point(|start| start.to_native() <= *position)
    };
    let mut scores = vec![0.0; record.passages.len()];
    for (term, positions) in terms.iter().zip(positions) {
        let passages: Vec<usize> = positions.iter().map(passage_of).collect();
        for occurrences in passages.chunk_by(|a, b| a == b) {
            let passage = occurrences[0];
            // Very short passages are bare headings, which are no answer.
            let length =
                (record.passages[passage].tokens.to_native() as f32).max(USUAL_PASSAGE / 3.0);
            let frequency = normalised(occurrences.len() as f32, length, USUAL_PASSAGE);
            scores[passage] += weight(term) * saturated(frequency);
        }
    }
    scores
}
