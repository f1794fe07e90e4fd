//! Evidence from where the words stand: side by side, and together in one passage.

use super::evidence::{Collection, Evidence, normalised, saturated};
use super::{Ranked, Reason, standing};
use crate::base::error::Result;
use crate::find::syntax::Matcher;
use crate::index::Entry;
use crate::index::store::postings::Cursor;

/// Two query words count as a pair if at most two others stand between them.
const PAIR_DISTANCE: u32 = 3;
const PAIR_WEIGHT: f32 = 0.15;
const PASSAGE_WEIGHT: f32 = 0.2;
/// In tokens. A passage's length is judged against this.
const USUAL_PASSAGE: f32 = 200.0;

/// For each clause, the positions at which it matches in one document.
type Positions = Vec<Vec<u32>>;

/// Scores the passages of every hit, and adds what positions show to the first `rescored`.
pub fn read(
    collection: &Collection,
    evidence: &[Evidence],
    hits: &mut [Ranked],
    rescored: usize,
) -> Result<()> {
    let positions = locate(collection, evidence, hits)?;
    for (rank, (hit, positions)) in hits.iter_mut().zip(&positions).enumerate() {
        hit.passages = passage_scores(hit.entry, evidence, positions);
        let best_passage = hit.passages.iter().copied().fold(0.0, f32::max);
        let bonuses = [
            ("words side by side", PAIR_WEIGHT * pair_score(evidence, positions)),
            ("its best passage", PASSAGE_WEIGHT * best_passage),
        ];
        for (cause, points) in bonuses.into_iter().filter(|(_, points)| *points > 0.0 && rank < rescored) {
            hit.score += points * standing(hit.entry);
            hit.reasons.push(Reason { cause: cause.into(), points });
        }
    }
    Ok(())
}

/// Cursors only move forward, so this visits the hits in index order.
fn locate(collection: &Collection, evidence: &[Evidence], hits: &[Ranked]) -> Result<Vec<Positions>> {
    let mut order: Vec<usize> = (0..hits.len()).collect();
    order.sort_by_key(|at| (hits[*at].layer, hits[*at].entry.doc));
    let mut found = vec![Positions::new(); hits.len()];
    for run in order.chunk_by(|a, b| hits[*a].layer == hits[*b].layer) {
        let layer = hits[run[0]].layer;
        for clause in evidence.iter().map(|clause| &clause.layers[layer]) {
            let mut cursor: Cursor = collection.view.layers()[layer].cursor(&clause.spellings)?;
            for &at in run {
                let doc = hits[at].entry.doc;
                found[at].push(match clause.starts.binary_search_by_key(&doc, |(doc, _)| *doc) {
                    Ok(index) => clause.starts[index].1.clone(),
                    Err(_) => cursor.positions(doc),
                });
            }
        }
    }
    Ok(found)
}

/// Rewards neighbours in the query for being neighbours in the document.
fn pair_score(evidence: &[Evidence], positions: &Positions) -> f32 {
    let is_word = |(it, _): &(&Evidence, _)| matches!(it.clause.matcher, Matcher::Word(_));
    let words: Vec<_> = evidence.iter().zip(positions).filter(is_word).collect();
    let score = |pair: &[(&Evidence, &Vec<u32>)]| {
        let ((first, firsts), (second, seconds)) = (pair[0], pair[1]);
        let next_after = |at: u32| seconds.get(seconds.partition_point(|second| *second <= at));
        let pairs =
            firsts.iter().filter(|at| next_after(**at).is_some_and(|next| next - **at <= PAIR_DISTANCE));
        (first.weight + second.weight) / 2.0 * saturated(pairs.count() as f32)
    };
    words.windows(2).map(score).sum()
}

/// BM25 of each passage as if it were a document.
fn passage_scores(entry: Entry, evidence: &[Evidence], positions: &Positions) -> Vec<f32> {
    let record = entry.record();
    let passage_of =
        |position: &u32| record.word_starts.partition_point(|start| start.to_native() <= *position);
    let mut scores = vec![0.0; record.passages.len()];
    for (clause, positions) in evidence.iter().zip(positions) {
        let passages: Vec<usize> = positions.iter().map(passage_of).collect();
        for run in passages.chunk_by(|a, b| a == b) {
            // Very short passages are bare headings, which are no answer.
            let length = (record.passages[run[0]].tokens.to_native() as f32).max(USUAL_PASSAGE / 3.0);
            scores[run[0]] += clause.weight * saturated(normalised(run.len() as f32, length, USUAL_PASSAGE));
        }
    }
    scores
}
