//! Whether the best match is about the query, or only shares a few words with it.
//!
//! Scores cannot tell, since some unit always scores best. These measures mean the same in a tree
//! of any size, and for a query of any length.

use super::score::{self, Scored};
use crate::document::words::{self, english};
use crate::find::list::keep_first;
use crate::find::rank::Ranking;
use crate::find::rank::bm25::Term;

/// The best match is sought among this many of the best units.
const BEST_UNITS: usize = 10;
/// A match with this coverage is relevant, however common the words are.
const FULL_COVERAGE: f32 = 0.8;
/// Otherwise its [`Fit::confidence`] must reach this.
const MIN_CONFIDENCE: f32 = 2.7;
/// What each measure of a [`Fit`] adds to the confidence.
const STRENGTH_WEIGHT: f32 = 0.6;
const INFORMATION_WEIGHT: f32 = 0.5;
const COVERAGE_WEIGHT: f32 = 0.3;
/// How much it speaks against a match that the tree lacks the query's other words.
const ABSENCE_WEIGHT: f32 = 1.3;
/// If the tree lacks more of the query than this, it has nothing on the subject.
const MAX_ABSENT_SHARE: f32 = 0.55;
/// In a script without spaces, many absent pairs of characters merely straddle two words.
const ABSENT_PAIR_WEIGHT: f32 = 0.3;
/// Fewer passages give fewer chances for a coincidence. A tree of this many earns no extra
/// confidence, and one of a single passage earns the second figure.
const LARGE_TREE: f32 = 1000.0;
const SMALL_TREE_BONUS: f32 = 0.8;

/// How well the best match fits the query.
#[derive(Clone, Debug, Default)]
pub struct Fit {
    /// How unlikely the matched words are to stand together by chance. A word that only one passage
    /// has gives 1, and so do a few everyday words.
    pub information: f32,
    /// The best unit's score, where a word that only one passage has adds about 1.
    pub strength: f32,
    /// The share of the query that is matched, by weight, and lowered by the share of pleasantries.
    pub coverage: f32,
    /// The share of the query, by weight, that no document has.
    pub absent_share: f32,
    /// Those words, the most telling first.
    pub absent_words: Vec<String>,
    /// Whether the query is mostly greetings, thanks and approval.
    pub is_small_talk: bool,
    /// 1 in a tree of one passage, falling to 0 in a large one.
    pub smallness: f32,
    /// Whether meaning counted, so that a good match may have none of the words.
    pub used_meaning: bool,
}

impl Fit {
    pub(super) fn new(ranking: &Ranking, mut units: Vec<Scored>) -> Self {
        keep_first(&mut units, BEST_UNITS, |a, b| b.score.total_cmp(&a.score));
        let matched_weight = units
            .iter()
            .map(|unit| unit.matched_weight)
            .fold(0.0, f32::max);
        let query_words = ranking.terms.iter().filter(|term| term.clause.is_word());
        let (chatter, subject): (Vec<&Term>, Vec<&Term>) =
            query_words.partition(|term| term.clause.is_chatter);
        let pleasantries = chatter
            .iter()
            .filter(|term| english::is_pleasantry(&term.clause.typed))
            .count();
        let pleasantry_share = pleasantries as f32 / (pleasantries + subject.len()).max(1) as f32;

        let (mut absent, present): (Vec<&Term>, Vec<&Term>) =
            subject.iter().partition(|term| term.is_absent());
        let is_pair = |term: &Term| term.clause.typed.starts_with(words::is_unspaced);
        let weight_if_absent = |term: &Term| {
            term.passage_weight
                * if is_pair(term) {
                    ABSENT_PAIR_WEIGHT
                } else {
                    term.surprise_if_absent
                }
        };
        absent.sort_by(|a, b| weight_if_absent(b).total_cmp(&weight_if_absent(a)));
        let absent_weight: f32 = absent.iter().map(|term| weight_if_absent(term)).sum();
        let present_weight: f32 = present.iter().map(|term| term.passage_weight).sum();
        let query_weight = (present_weight + absent_weight).max(f32::MIN_POSITIVE);
        let coverage = if subject.is_empty() {
            0.0
        } else {
            (matched_weight / query_weight).min(1.0)
        };
        Self {
            strength: units.first().map_or(0.0, |best| best.score)
                / score::tempered(ranking.unique_weight),
            information: matched_weight / ranking.unique_weight,
            coverage: coverage * (1.0 - pleasantry_share),
            absent_share: absent_weight / query_weight,
            absent_words: absent
                .iter()
                .filter(|term| !is_pair(term))
                .map(|term| term.clause.typed.clone())
                .collect(),
            is_small_talk: subject.is_empty() || pleasantry_share >= 0.5,
            smallness: (1.0 - ranking.passages.max(1.0).log(LARGE_TREE)).max(0.0),
            used_meaning: ranking.used_meaning,
        }
    }

    /// Grows with the evidence that the best match is no coincidence.
    pub fn confidence(&self) -> f32 {
        INFORMATION_WEIGHT * self.information
            + STRENGTH_WEIGHT * self.strength
            + COVERAGE_WEIGHT * self.coverage
            - ABSENCE_WEIGHT * self.absent_share
            + SMALL_TREE_BONUS * self.smallness
    }

    /// Whether the best match is worth reading. `benefit_of_doubt` is added to the confidence.
    pub fn is_relevant(&self, benefit_of_doubt: f32) -> bool {
        if self.is_small_talk {
            return self.confidence() >= MIN_CONFIDENCE + SMALL_TREE_BONUS;
        }
        let is_confident = self.confidence() + benefit_of_doubt >= MIN_CONFIDENCE;
        self.used_meaning
            || self.coverage >= FULL_COVERAGE
            || (is_confident && self.absent_share <= MAX_ABSENT_SHARE)
    }
}
