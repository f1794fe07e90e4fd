//! Whether a prompt needs a document, and which.
//!
//! A ranking always has a best hit, so two small models judge it. The first divides a share among
//! the best few documents. The second gives the probability that one of them is needed at all, from
//! how well the favourite matches. `docs/suggest.md` tells how the weights were fitted.

use super::{Evidence, Judged, Judgement};
use crate::document::words::english;
use crate::find::passages::matching::TermMatcher;
use crate::find::rank::bm25::Term;
use crate::find::rank::{Cause, Ranked, Ranking, proximity};
use crate::find::syntax::Clause;

/// Below this probability, nothing is suggested.
const THRESHOLD: f32 = 0.55;
/// Beside the favourite, a document is suggested if it has this share. So there are at most three.
const RUNNER_UP_SHARE: f32 = 0.3;
/// How many of the best hits are compared.
const COMPARED: usize = 4;
/// Added to a document's size, so that the tiniest do not stand out.
const BASE_TOKENS: f32 = 50.0;

/// One document's measures. An amount is in units of a word that only one passage has, on a log
/// scale. That and a share of the prompt mean the same in a tree of any size.
struct Features {
    /// The amount that its best passage scores.
    passage: f32,
    /// How strongly it has the prompt's words, on average.
    strength: f32,
    /// The amount of the prompt that its title and path have.
    title: f32,
    /// The share of the prompt that its title and description have.
    description: f32,
    /// The share of the prompt whose words stand side by side in it too.
    phrase_share: f32,
    /// The same as an amount.
    phrases: f32,
    /// The amount that the whole prompt has.
    prompt: f32,
    /// The amount of the prompt that it lacks.
    missing: f32,
    /// The logarithm of its size. A long document has more words by chance.
    size: f32,
}

impl Features {
    /// What makes this document likelier than the others.
    fn for_choice(&self) -> Vec<Evidence> {
        vec![
            Evidence::new("best passage", self.passage, 2.74),
            Evidence::new("strength of the words", self.strength, 3.54),
            Evidence::new("words in the title or path", self.title, 2.07),
            Evidence::new("share in phrases", self.phrase_share, 2.51),
            Evidence::new("size of the document", self.size, -0.29),
        ]
    }

    /// What makes it likely that the prompt needs a document, if this one is the favourite.
    #[expect(clippy::approx_constant, reason = "a fitted weight, not pi")]
    fn for_need(&self) -> Vec<Evidence> {
        vec![
            Evidence::new("best passage", self.passage, 5.22),
            Evidence::new("share in the title or description", self.description, 3.44),
            Evidence::new("phrases", self.phrases, 3.04),
            Evidence::new("words of the prompt", self.prompt, 2.98),
            Evidence::new("words that it lacks", self.missing, -3.14),
            Evidence::new("size of the document", self.size, -1.13),
            Evidence::new("baseline", 1.0, -2.42),
        ]
    }

    fn of(hit: &Ranked, ranking: &Ranking, matcher: &TermMatcher) -> Self {
        let subject = || {
            ranking
                .terms
                .iter()
                .enumerate()
                .filter(|(_, term)| is_subject(&term.clause))
        };
        let sum = |part: &dyn Fn(usize, &Term) -> f32| -> f32 {
            subject()
                .map(|(index, term)| term.passage_weight * part(index, term))
                .sum()
        };
        let amount = |weight: f32| (weight / ranking.unique_weight).ln_1p();
        let strength_of = |term: &Term| points_of(hit, term) / term.weight.max(f32::MIN_POSITIVE);

        let mut is_in_title = vec![false; ranking.terms.len()];
        for text in [hit.entry.title(), hit.entry.path()] {
            matcher.each_match(text, |term, _| is_in_title[term] = true);
        }
        let for_pairs = hit
            .reasons
            .iter()
            .filter(|reason| matches!(reason.cause, Cause::Proximity));
        let pairs = for_pairs.map(|reason| reason.points).sum::<f32>() / proximity::PAIR_WEIGHT;
        let phrase_share = pairs
            / subject()
                .map(|(_, term)| term.weight)
                .sum::<f32>()
                .max(f32::MIN_POSITIVE);
        let whole = sum(&|_, _| 1.0).max(f32::MIN_POSITIVE);
        Self {
            passage: amount(hit.passages.iter().copied().fold(0.0, f32::max)),
            strength: sum(&|_, term| strength_of(term)) / whole,
            title: amount(sum(&|index, term| {
                f32::from(is_in_title[index] && strength_of(term) > 0.0)
            })),
            description: sum(&|_, term| f32::from(term.is_featured_in(hit.layer, hit.entry.doc)))
                / whole,
            phrase_share,
            phrases: amount(phrase_share * whole),
            prompt: amount(whole),
            missing: amount(sum(&|_, term| f32::from(strength_of(term) == 0.0))),
            size: (hit.entry.tokens() as f32 + BASE_TOKENS).ln(),
        }
    }
}

impl Evidence {
    fn new(feature: &'static str, value: f32, weight: f32) -> Self {
        Self {
            feature,
            value,
            points: value * weight,
        }
    }
}

/// The hits to suggest, the likeliest first, and how that was decided.
pub fn judge<'r, 'a>(ranking: &'r Ranking<'a>) -> (Vec<&'r Ranked<'a>>, Judged) {
    let matcher = TermMatcher::new(&ranking.terms);
    let measure = |hit| (hit, Features::of(hit, ranking, &matcher));
    let mut compared: Vec<(&Ranked, Features)> =
        ranking.hits.iter().take(COMPARED).map(measure).collect();
    let points = |features: &Features| total(&features.for_choice());
    compared.sort_by(|(_, a), (_, b)| points(b).total_cmp(&points(a)));
    let Some((_, favourite)) = compared.first() else {
        return (Vec::new(), Judged::default());
    };

    let evidence = favourite.for_need();
    let probability = 1.0 / (1.0 + (-total(&evidence)).exp());
    let odds = |features: &Features| (points(features) - points(favourite)).exp();
    let all_odds: f32 = compared.iter().map(|(_, features)| odds(features)).sum();
    let (mut chosen, mut documents) = (Vec::new(), Vec::new());
    for (hit, features) in &compared {
        let share = odds(features) / all_odds;
        if probability >= THRESHOLD && (chosen.is_empty() || share >= RUNNER_UP_SHARE) {
            chosen.push(*hit);
        }
        documents.push(Judgement {
            path: hit.entry.path().into(),
            share,
            evidence: features.for_choice(),
        });
    }
    (
        chosen,
        Judged {
            probability,
            threshold: THRESHOLD,
            evidence,
            documents,
        },
    )
}

/// Whether a word of the prompt may tell what it is about.
pub fn is_subject(clause: &Clause) -> bool {
    clause.is_word() && !clause.is_chatter && !english::is_stop_word(&clause.typed)
}

/// The words of the prompt that `hit` has, those that count most first.
pub fn matched_words<'r>(
    ranking: &'r Ranking,
    hit: &Ranked,
) -> impl Iterator<Item = &'r str> + use<'r> {
    let subject = ranking.terms.iter().filter(|term| is_subject(&term.clause));
    let mut matched: Vec<(f32, &Term)> = subject.map(|term| (points_of(hit, term), term)).collect();
    matched.retain(|(points, _)| *points > 0.0);
    matched.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    matched
        .into_iter()
        .map(|(_, term)| term.clause.typed.as_str())
}

fn points_of(hit: &Ranked, term: &Term) -> f32 {
    let is_for_term =
        |cause: &Cause| matches!(cause, Cause::Term(typed) if *typed == term.clause.typed);
    hit.reasons
        .iter()
        .find(|reason| is_for_term(&reason.cause))
        .map_or(0.0, |reason| reason.points)
}

fn total(evidence: &[Evidence]) -> f32 {
    evidence.iter().map(|evidence| evidence.points).sum()
}

impl Default for Judged {
    /// No document has a word of the prompt.
    fn default() -> Self {
        Self {
            probability: 0.0,
            threshold: THRESHOLD,
            evidence: Vec::new(),
            documents: Vec::new(),
        }
    }
}
