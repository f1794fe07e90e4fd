//! Scores units by the terms in and around them.
//!
//! A sentence is too short to hold all of a query's words, and the sentence that answers often has
//! none of them. So a term counts for every unit near it, less and less with distance. BM25 over
//! those smoothed counts makes a hill around each good match, and whatever is picked from the top
//! of a hill reads as one piece.

use std::collections::BTreeMap;

use super::matching::TermMatcher;
use super::{DOCUMENT_WEIGHT, prior};
use crate::document::Outline;
use crate::document::units::{Unit, UnitKind};
use crate::document::words::{self, Cut, english};
use crate::find::rank::Ranked;
use crate::find::rank::bm25::Term;

/// In bytes. Over this distance a term's count falls by a factor of e. It reaches further forward,
/// since a text names its subject and then explains it.
const FORWARD_REACH: f32 = 900.0;
const BACKWARD_REACH: f32 = 400.0;
/// A heading adds this much distance.
const SECTION_DISTANCE: f32 = 1000.0;
/// BM25's k1. It is low, since having all of the terms matters more than repeating one.
const K1: f32 = 0.8;
/// In bytes. Counts in a longer unit are discounted.
const USUAL_UNIT: f32 = 250.0;
/// What these count for, beside the terms around a unit: the terms in it, its passage, and each of
/// its own heading, an outer heading and the title.
const OWN_WEIGHT: f32 = 0.3;
const PASSAGE_WEIGHT: f32 = 0.05;
const HEADING_WEIGHT: f32 = 0.35;
/// A term in the section's own heading counts as one occurrence in each of its units. One in an
/// outer heading, the title, the summary or the path counts as this much.
const OUTER_CONTEXT: f32 = 0.5;
/// What a section gains if the query has every word of its heading.
const NAMED_SECTION_BONUS: f32 = 0.1;
/// Two terms count as a pair if they are neighbours in the query, and this close in the text.
const PAIR_BYTES: usize = 24;
const PAIR_WEIGHT: f32 = 0.1;
/// The rarest word of a prompt is often a stray one. So a word's rarity counts by this power,
/// around that of a usual word.
const RARITY_POWER: f32 = 0.7;
const USUAL_RARITY: f32 = 5.0;

#[derive(Clone, Copy, Default)]
pub struct Scored {
    pub score: f32,
    /// The summed weight of the query's words that stand in, near or above the unit.
    pub matched_weight: f32,
    /// Whether some term stands in the unit itself.
    pub has_term: bool,
}

/// Where one term stands in a document.
#[derive(Default)]
struct Occurrences {
    /// The unit of each occurrence.
    units: Vec<usize>,
    /// The unit of each occurrence that follows the query's previous word.
    paired: Vec<usize>,
    /// Which headings above each passage have it, by the passage's number.
    in_headings: BTreeMap<usize, InHeadings>,
    is_in_title: bool,
    /// Whether the title, the summary or the path has it.
    describes_document: bool,
}

#[derive(Clone, Copy, Default)]
struct InHeadings {
    own: bool,
    outer: bool,
}

/// Scores `units`, which are those that were read of the document `hit`.
pub fn units(
    hit: &Ranked,
    outline: &Outline,
    units: &[Unit],
    matcher: &TermMatcher,
    asks_why: bool,
) -> Vec<Scored> {
    let trails: Vec<Trail> = units
        .chunk_by(|a, b| a.passage == b.passage)
        .map(|same_passage| Trail::above(hit, outline, same_passage))
        .collect();
    let mut scored = by_terms(
        occurrences(hit, outline, units, &trails, matcher),
        units,
        matcher,
    );
    // A document that is only a title can still be the answer.
    let has_content = units.iter().any(|unit| unit.kind.is_content());
    let mut remaining = scored.iter_mut();
    for trail in &trails {
        let passage_score = hit.passages.get(trail.passage).copied().unwrap_or(0.0);
        let support = PASSAGE_WEIGHT * passage_score + DOCUMENT_WEIGHT * hit.bm25;
        let is_wanted_reason = asks_why && trail.tells_why();
        let factor = hit.prior
            * prior::of_passage(hit.entry, outline, trail.passage, is_wanted_reason)
            * (1.0 + NAMED_SECTION_BONUS * trail.share_matched(matcher));
        for (unit, scored) in trail.units.iter().zip(&mut remaining) {
            let can_answer =
                unit.kind.is_content() || (!has_content && unit.kind != UnitKind::Noise);
            scored.score = if can_answer {
                (scored.score + support) * factor * prior::of_unit(outline, unit)
            } else {
                0.0
            };
        }
    }
    scored
}

/// What the terms in, around and above each unit add up to.
fn by_terms(
    occurrences: BTreeMap<usize, Occurrences>,
    units: &[Unit],
    matcher: &TermMatcher,
) -> Vec<Scored> {
    let carry = carry_factors(units);
    let mut scored = vec![Scored::default(); units.len()];
    for (term, occurrences) in occurrences {
        let term = &matcher.terms[term];
        let weight = tempered_weight(term);
        let own = counts(&occurrences.units, units);
        let nearby = smoothed(&own, &carry);
        let pairs = smoothed(&counts(&occurrences.paired, units), &carry);
        for (index, unit) in units.iter().enumerate() {
            let (context, headings) = occurrences.above(unit.passage);
            let count = nearby[index] + context;
            let strength = saturated(count)
                + OWN_WEIGHT * saturated(own[index])
                + HEADING_WEIGHT * headings
                + PAIR_WEIGHT * saturated(pairs[index]);
            scored[index].score += weight * strength;
            scored[index].has_term |= own[index] > 0.0;
            if term.clause.is_word() {
                scored[index].matched_weight += term.passage_weight * (2.0 * count).min(1.0);
            }
        }
    }
    scored
}

fn tempered_weight(term: &Term) -> f32 {
    term.clause.weight * tempered(term.passage_weight / term.clause.weight)
}

/// What a word of this rarity counts for in a unit's score.
pub fn tempered(rarity: f32) -> f32 {
    USUAL_RARITY * (rarity / USUAL_RARITY).powf(RARITY_POWER)
}

/// The headings above the units of one passage.
struct Trail<'u> {
    passage: usize,
    units: &'u [Unit],
    outer: Vec<String>,
    /// The nearest heading, or else the document's title.
    own: String,
}

impl<'u> Trail<'u> {
    fn above(hit: &Ranked, outline: &Outline, units: &'u [Unit]) -> Self {
        let passage = units[0].passage;
        let mut outer = outline.trail(passage);
        Self {
            own: outer.pop().unwrap_or_else(|| hit.entry.title().into()),
            passage,
            units,
            outer,
        }
    }

    fn tells_why(&self) -> bool {
        words::normalised(&self.own)
            .split(' ')
            .any(english::tells_why)
    }

    /// The share of the words of its own heading that the query has.
    fn share_matched(&self, matcher: &TermMatcher) -> f32 {
        let (mut all, mut matched) = (0.0, 0.0);
        words::each(&self.own, |word, cut, _| {
            if cut != Cut::Part && !english::is_stop_word(word) {
                all += 1.0;
                matched += f32::from(matcher.matches(word));
            }
        });
        matched / f32::max(all, 1.0)
    }
}

/// Where each term stands, by its number.
fn occurrences(
    hit: &Ranked,
    outline: &Outline,
    units: &[Unit],
    trails: &[Trail],
    matcher: &TermMatcher,
) -> BTreeMap<usize, Occurrences> {
    let mut found: BTreeMap<usize, Occurrences> = BTreeMap::new();
    for (index, unit) in units.iter().enumerate() {
        let mut previous: Option<(usize, usize)> = None;
        matcher.each_match(&outline.text[unit.range.clone()], |term, offset| {
            let occurrences = found.entry(term).or_default();
            occurrences.units.push(index);
            if previous
                .is_some_and(|(other, at)| other + 1 == term && offset.abs_diff(at) <= PAIR_BYTES)
            {
                occurrences.paired.push(index);
            }
            previous = Some((term, offset));
        });
    }
    for trail in trails {
        let outer = trail.outer.iter().map(|heading| (heading, false));
        for (heading, is_own) in outer.chain([(&trail.own, true)]) {
            matcher.each_match(heading, |term, _| {
                let by_passage = &mut found.entry(term).or_default().in_headings;
                let headings = by_passage.entry(trail.passage).or_default();
                headings.own |= is_own;
                headings.outer |= !is_own;
            });
        }
    }
    matcher.each_match(hit.entry.title(), |term, _| {
        found.entry(term).or_default().is_in_title = true
    });
    matcher.each_match(hit.entry.path(), |term, _| {
        found.entry(term).or_default().describes_document = true
    });
    for (index, term) in matcher.terms.iter().enumerate() {
        if term.is_featured_in(hit.layer, hit.entry.doc) {
            found.entry(index).or_default().describes_document = true;
        }
    }
    found
}

impl Occurrences {
    /// What the term counts as in every unit of a passage, and how many of its own heading, an
    /// outer heading and the title have it.
    fn above(&self, passage: usize) -> (f32, f32) {
        let InHeadings { own, outer } = self.in_headings.get(&passage).copied().unwrap_or_default();
        let count = if own {
            1.0
        } else if outer || self.describes_document {
            OUTER_CONTEXT
        } else {
            0.0
        };
        let headings = [own, outer, self.is_in_title].map(f32::from);
        (count, headings.iter().sum())
    }
}

/// The share of a count that carries over between two units in a row.
#[derive(Default)]
struct Carry {
    forward: f32,
    backward: f32,
}

fn carry_factors(units: &[Unit]) -> Vec<Carry> {
    let carry = |pair: &[Unit]| {
        let (first, second) = (&pair[0], &pair[1]);
        if first.range.end != second.range.start {
            return Carry::default();
        }
        let boundary = if second.kind == UnitKind::Heading {
            SECTION_DISTANCE
        } else {
            0.0
        };
        let between_middles = (first.range.len() + second.range.len()) as f32 / 2.0;
        let distance = between_middles + boundary;
        Carry {
            forward: (-distance / FORWARD_REACH).exp(),
            backward: (-distance / BACKWARD_REACH).exp(),
        }
    };
    units.windows(2).map(carry).collect()
}

/// How often a term stands in each unit, given the unit of each occurrence.
fn counts(occurrences: &[usize], units: &[Unit]) -> Vec<f32> {
    let mut counts = vec![0.0; units.len()];
    for &unit in occurrences {
        counts[unit] += 1.0 / (0.5 + 0.5 * units[unit].range.len() as f32 / USUAL_UNIT).max(1.0);
    }
    counts
}

/// For each unit, its `own` count plus what carries over from both sides.
fn smoothed(own: &[f32], carry: &[Carry]) -> Vec<f32> {
    let mut counts = own.to_vec();
    let (mut from_before, mut from_after) = (0.0, 0.0);
    for forward in 0..carry.len() {
        from_before = (from_before + own[forward]) * carry[forward].forward;
        counts[forward + 1] += from_before;
        let backward = carry.len() - 1 - forward;
        from_after = (from_after + own[backward + 1]) * carry[backward].backward;
        counts[backward] += from_after;
    }
    counts
}

fn saturated(count: f32) -> f32 {
    count * (K1 + 1.0) / (count + K1)
}
