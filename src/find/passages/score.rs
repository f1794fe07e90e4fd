//! Scores units by the terms in and around them.
//!
//! A sentence is too short to hold all of a query's words, and the sentence that answers often has
//! none of them. So a term counts for every unit near it, less and less with distance. BM25 over
//! those smoothed counts makes a hill around each good match, and whatever is picked from the top
//! of a hill reads as one piece.

use std::collections::BTreeMap;

use super::DOCUMENT_WEIGHT;
use super::matching::TermMatcher;
use crate::document::passage::Lead;
use crate::document::units::{Unit, UnitKind};
use crate::document::words::{self, english};
use crate::document::{FileRole, Outline};
use crate::find::rank::Ranked;

/// In bytes. Over this distance a term's count falls by a factor of e.
const REACH: f32 = 480.0;
/// A heading adds this much distance.
const SECTION_DISTANCE: f32 = 1000.0;
/// BM25's k1. It is low, since having all of the terms matters more than repeating one.
const K1: f32 = 0.8;
/// In bytes. Counts in a longer unit are discounted.
const USUAL_UNIT: f32 = 250.0;
/// What a unit's passage and its headings count for, beside the terms around it.
const PASSAGE_WEIGHT: f32 = 0.15;
const HEADING_WEIGHT: f32 = 0.6;
/// What a term counts for in an outer heading, the title, the summary or the path, where it counts
/// 1 in the section's own heading.
const OUTER_CONTEXT: f32 = 0.5;
/// Two terms count as a pair if they are neighbours in the query, and this close in the text.
const PAIR_BYTES: usize = 24;
const PAIR_WEIGHT: f32 = 0.1;
/// The factor on short frontmatter fields, and on a skill's description.
const METADATA_PRIOR: f32 = 0.8;
/// Writers put the main point first. The start of a document gains this share, half of which is
/// left after so many bytes.
const OPENING_BONUS: f32 = 0.15;
const OPENING_BYTES: f32 = 1500.0;
/// The factor on a section such as "Rationale" or "Background", if the query asks why.
const REASON_PRIOR: f32 = 1.15;

#[derive(Clone, Copy, Default)]
pub struct Scored {
    pub score: f32,
    /// The summed weight of the query's words that stand in, near or above the unit.
    pub matched_weight: f32,
}

/// Where one term stands in a document.
#[derive(Default)]
struct Occurrences {
    /// The unit of each occurrence.
    units: Vec<usize>,
    /// The unit of each occurrence that follows the query's previous word.
    paired: Vec<usize>,
    /// What it counts for in the headings of each passage, by the passage's number.
    in_headings: BTreeMap<usize, f32>,
    /// Whether the title, the summary or the path has it.
    describes_document: bool,
}

/// Scores `units`, which are those that were read of the document `hit`.
pub fn units(
    hit: &Ranked,
    outline: &Outline,
    units: &[Unit],
    matcher: &TermMatcher,
    asks_why: bool,
) -> Vec<Scored> {
    let carry = carry_factors(units);
    let mut scored = vec![Scored::default(); units.len()];
    for (term, occurrences) in occurrences(hit, outline, units, matcher) {
        let term = &matcher.terms[term];
        let counts = smoothed(&occurrences.units, units, &carry);
        let pairs = smoothed(&occurrences.paired, units, &carry);
        for (index, unit) in units.iter().enumerate() {
            let context = occurrences.context_of(unit.passage);
            let count = counts[index] + context;
            let strength =
                saturated(count) + HEADING_WEIGHT * context + PAIR_WEIGHT * saturated(pairs[index]);
            scored[index].score += term.passage_weight * strength;
            if term.clause.is_word() {
                scored[index].matched_weight += term.passage_weight * (2.0 * count).min(1.0);
            }
        }
    }
    // A document that is only a title can still be the answer.
    let has_content = units.iter().any(|unit| unit.kind.is_content());
    let mut remaining = scored.iter_mut();
    for same_passage in units.chunk_by(|a, b| a.passage == b.passage) {
        let passage = same_passage[0].passage;
        let passage_score = hit.passages.get(passage).copied().unwrap_or(0.0);
        let support = PASSAGE_WEIGHT * passage_score + DOCUMENT_WEIGHT * hit.bm25;
        let prior = hit.prior * passage_prior(hit, outline, passage, asks_why);
        for (unit, scored) in same_passage.iter().zip(&mut remaining) {
            let can_answer =
                unit.kind.is_content() || (!has_content && unit.kind != UnitKind::Noise);
            scored.score = if can_answer {
                (scored.score + support) * prior
            } else {
                0.0
            };
        }
    }
    scored
}

/// How likely a passage is to hold an answer, whatever its words.
fn passage_prior(hit: &Ranked, outline: &Outline, index: usize, asks_why: bool) -> f32 {
    let passage = outline.passages[index];
    let tells_why = |heading: String| {
        words::normalised(&heading)
            .split(' ')
            .any(english::tells_why)
    };
    let by_kind = match passage.lead {
        Lead::Metadata => METADATA_PRIOR,
        // A skill's description advertises it, and its body says what to do.
        Lead::Field if hit.entry.role() == FileRole::Skill => METADATA_PRIOR,
        _ if asks_why && outline.trail(index).pop().is_some_and(tells_why) => REASON_PRIOR,
        _ => 1.0,
    };
    by_kind * (1.0 + OPENING_BONUS / (1.0 + passage.start as f32 / OPENING_BYTES))
}

/// Where each term stands, by its number.
fn occurrences(
    hit: &Ranked,
    outline: &Outline,
    units: &[Unit],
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
    for same_passage in units.chunk_by(|a, b| a.passage == b.passage) {
        let passage = same_passage[0].passage;
        let mut trail = outline.trail(passage);
        if trail.is_empty() {
            trail.push(hit.entry.title().into());
        }
        for (depth, heading) in trail.iter().enumerate() {
            let count = if depth + 1 == trail.len() {
                1.0
            } else {
                OUTER_CONTEXT
            };
            matcher.each_match(heading, |term, _| {
                found
                    .entry(term)
                    .or_default()
                    .in_headings
                    .insert(passage, count);
            });
        }
    }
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
    /// What the term counts for in every unit of a passage.
    fn context_of(&self, passage: usize) -> f32 {
        let of_document = if self.describes_document {
            OUTER_CONTEXT
        } else {
            0.0
        };
        self.in_headings
            .get(&passage)
            .copied()
            .unwrap_or(of_document)
    }
}

/// For each two units in a row, the share of a count that carries over from one to the other.
fn carry_factors(units: &[Unit]) -> Vec<f32> {
    let carry = |pair: &[Unit]| {
        let (first, second) = (&pair[0], &pair[1]);
        if first.range.end != second.range.start {
            return 0.0;
        }
        let boundary = if second.kind == UnitKind::Heading {
            SECTION_DISTANCE
        } else {
            0.0
        };
        let between_middles = (first.range.len() + second.range.len()) as f32 / 2.0;
        (-(between_middles + boundary) / REACH).exp()
    };
    units.windows(2).map(carry).collect()
}

/// For each unit, its own count of a term plus what carries over from both sides.
fn smoothed(occurrences: &[usize], units: &[Unit], carry: &[f32]) -> Vec<f32> {
    let mut own = vec![0.0; units.len()];
    for &unit in occurrences {
        own[unit] += 1.0 / (0.5 + 0.5 * units[unit].range.len() as f32 / USUAL_UNIT).max(1.0);
    }
    let mut counts = own.clone();
    let (mut from_before, mut from_after) = (0.0, 0.0);
    for forward in 0..carry.len() {
        from_before = (from_before + own[forward]) * carry[forward];
        counts[forward + 1] += from_before;
        let backward = carry.len() - 1 - forward;
        from_after = (from_after + own[backward + 1]) * carry[backward];
        counts[backward] += from_after;
    }
    counts
}

fn saturated(count: f32) -> f32 {
    count * (K1 + 1.0) / (count + K1)
}
