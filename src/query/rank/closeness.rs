//! Evidence from where the words stand: side by side, and together in one passage.

use super::evidence::{Evidence, normalised, saturated};
use super::{Ranked, Reason, standing};
use crate::query::syntax::Matcher;
use crate::{Entry, Result, Snapshot};

/// Two query words count as a pair if at most two others stand between them.
const PAIR_DISTANCE: u32 = 3;
const PAIR_WEIGHT: f32 = 0.15;
const PASSAGE_WEIGHT: f32 = 0.2;
/// In words. A passage's length is judged against this.
const USUAL_PASSAGE: f32 = 150.0;

/// Scores the passages of every hit, and adds what they show to the first `rescored`.
pub fn read(snapshot: &Snapshot, evidence: &[Evidence], hits: &mut [Ranked], rescored: usize) -> Result<()> {
    let mut hits: Vec<(usize, &mut Ranked)> = hits.iter_mut().enumerate().collect();
    hits.sort_by_key(|(_, hit)| (hit.layer, hit.entry.doc));
    for hits in hits.chunk_by_mut(|a, b| a.1.layer == b.1.layer) {
        let index = hits[0].1.layer;
        let open = |clause: &Evidence| snapshot.layers()[index].cursor(&clause.layers[index].spellings);
        let mut cursors = evidence.iter().map(open).collect::<Result<Vec<_>>>()?;
        for (rank, hit) in hits {
            let doc = hit.entry.doc;
            let locate = |(clause, cursor): (&Evidence, &mut crate::store::postings::Cursor)| {
                let starts = &clause.layers[index].starts;
                starts
                    .binary_search_by_key(&doc, |(doc, _)| *doc)
                    .map_or_else(|_| cursor.positions(doc), |at| starts[at].1.clone())
            };
            let positions: Vec<Vec<u32>> = evidence.iter().zip(&mut cursors).map(locate).collect();
            hit.passages = passage_scores(hit.entry, evidence, &positions);
            let best_passage = PASSAGE_WEIGHT * hit.passages.iter().copied().fold(0.0, f32::max);
            let bonuses = [
                ("words side by side", PAIR_WEIGHT * pair_score(evidence, &positions)),
                ("its best passage", best_passage),
            ];
            for (cause, points) in bonuses.into_iter().filter(|(_, points)| *points > 0.0 && *rank < rescored)
            {
                hit.score += points * standing(hit.entry);
                hit.reasons.push(Reason { cause: cause.into(), points });
            }
        }
    }
    Ok(())
}

fn pair_score(evidence: &[Evidence], positions: &[Vec<u32>]) -> f32 {
    let words: Vec<_> = evidence
        .iter()
        .zip(positions)
        .filter(|(it, _)| matches!(it.clause.matcher, Matcher::Word(_)))
        .collect();
    let score = |pair: &[(&Evidence, &Vec<u32>)]| {
        let ((first, firsts), (second, seconds)) = (pair[0], pair[1]);
        let is_followed = |at: &&u32| {
            seconds
                .get(seconds.partition_point(|next| next <= *at))
                .is_some_and(|next| next - **at <= PAIR_DISTANCE)
        };
        (first.weight + second.weight) / 2.0 * saturated(firsts.iter().filter(is_followed).count() as f32)
    };
    words.windows(2).map(score).sum()
}

/// BM25 of each passage as if it were a document.
fn passage_scores(entry: Entry, evidence: &[Evidence], positions: &[Vec<u32>]) -> Vec<f32> {
    let starts = &entry.record().word_starts;
    let passage_of = |position: &u32| starts.partition_point(|start| start.to_native() <= *position);
    let mut scores = vec![0.0; starts.len() + 1];
    for (clause, positions) in evidence.iter().zip(positions) {
        let passages: Vec<usize> = positions.iter().map(passage_of).collect();
        for run in passages.chunk_by(|a, b| a == b) {
            // Very short passages are bare headings, which are no answer.
            let length = entry.record().passages[run[0]].tokens.to_native() as f32 * 0.75;
            scores[run[0]] += clause.weight
                * saturated(normalised(run.len() as f32, length.max(USUAL_PASSAGE / 3.0), USUAL_PASSAGE));
        }
    }
    scores
}
