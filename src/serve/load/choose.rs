//! Spends tokens on units, the best first, for as long as they are worth their cost.

use std::iter::successors;

use foldhash::HashSet;

use super::Reader;
use super::context::Context;
use super::known::fingerprint;
use crate::base::tokens::Tokenizer;
use crate::document::units::UnitKind;
use crate::find::passages::Source;

/// The bar for a unit's score, as a share of the best score. It starts here, and rises by 1 over
/// so many spent tokens: the more the reader has, the likelier it is that the answer is among it.
const FIRST_BAR: f32 = 0.45;
const BAR_TOKENS: f32 = 950.0;
/// The same for a reader who starts with nothing, and would pay dearly for what is missing.
const BRIEFING_BAR_TOKENS: f32 = 1600.0;
/// The bar is this much lower for the rest of a passage that has been begun. Half an answer is
/// little use.
const FINISHING_DISCOUNT: f32 = 0.1;
/// Where the caller has set room aside, only what is below this share is filler.
pub const FILLER_BAR: f32 = 0.42;
/// The best match is often the question or the first sentence of the answer. So this much of what
/// follows it in its section comes with it.
const SEQUEL_BYTES: usize = 800;
/// What stands between two picks is likely to be part of the answer, up to this size.
const BRIDGED_BYTES: usize = 600;
/// A gap up to this size costs no more than the header and marks that leaving it out would need.
const FREE_GAP_BYTES: usize = 120;
/// About what a part's header and marks cost, without its path and headings.
const HEADER_TOKENS: usize = 12;
/// A shorter unit is not worth a new document's header, unless it is that document's best.
const CRUMB_BYTES: usize = 40;
/// Nothing useful fits in less.
const MIN_ROOM: usize = 8;

/// Units of one document that were taken together.
pub struct Pick {
    pub source: usize,
    pub units: Vec<usize>,
    /// About what they add to the printed text.
    pub cost: usize,
}

pub struct Chooser<'s> {
    sources: &'s [Source<'s>],
    contexts: Vec<Context<'s>>,
    best_scores: Vec<f32>,
    /// Each unit that has a score, the best first.
    ranked: Vec<RankedUnit>,
    tokenizer: Tokenizer,
    /// The fingerprints of the units that the reader has.
    seen: HashSet<u64>,
    /// For each source, whether each unit is taken.
    taken: Vec<Vec<bool>>,
    begun_sources: HashSet<usize>,
    /// The passages of which a unit is taken, each after the number of its source.
    begun_passages: HashSet<(usize, usize)>,
    picks: Vec<Pick>,
    room: usize,
    spent: usize,
}

#[derive(Clone, Copy)]
pub struct RankedUnit {
    pub source: usize,
    pub unit: usize,
    /// Its score against the best one's.
    pub share: f32,
}

/// The units that have a score, the best first. Equals stay in reading order.
pub fn ranked_units(sources: &[Source]) -> Vec<RankedUnit> {
    let best = sources
        .iter()
        .map(Source::best_score)
        .fold(f32::MIN_POSITIVE, f32::max);
    let mut ranked = Vec::new();
    for (source, scores) in sources.iter().map(|source| &source.scores).enumerate() {
        let scored = scores.iter().enumerate().filter(|(_, score)| **score > 0.0);
        ranked.extend(scored.map(|(unit, score)| RankedUnit {
            source,
            unit,
            share: score / best,
        }));
    }
    ranked.sort_by(|a, b| b.share.total_cmp(&a.share));
    ranked
}

impl<'s> Chooser<'s> {
    pub fn new(
        sources: &'s [Source<'s>],
        tokenizer: Tokenizer,
        seen: HashSet<u64>,
        room: usize,
    ) -> Self {
        Self {
            sources,
            contexts: sources.iter().map(Context::of).collect(),
            best_scores: sources.iter().map(Source::best_score).collect(),
            ranked: ranked_units(sources),
            tokenizer,
            seen,
            taken: sources
                .iter()
                .map(|source| vec![false; source.units.len()])
                .collect(),
            begun_sources: HashSet::default(),
            begun_passages: HashSet::default(),
            picks: Vec::new(),
            room,
            spent: 0,
        }
    }

    /// Takes the best units, until the rest is unlikely to help.
    pub fn take_likely_answers(&mut self, reader: Reader) {
        let bar_tokens = match reader {
            Reader::Asker => BAR_TOKENS,
            Reader::Briefed { .. } => BRIEFING_BAR_TOKENS,
        };
        let spent_before = self.spent;
        for index in 0..self.ranked.len() {
            let RankedUnit {
                source,
                unit,
                share,
            } = self.ranked[index];
            let bar = FIRST_BAR + (self.spent - spent_before) as f32 / bar_tokens;
            if share < bar - FINISHING_DISCOUNT || self.is_full() {
                break;
            }
            let passage = self.sources[source].units[unit].passage;
            let is_begun = self.begun_passages.contains(&(source, passage));
            let margin = share - bar + if is_begun { FINISHING_DISCOUNT } else { 0.0 };
            // The bar goes on rising while the unit is read, so a long one must clear it by more.
            let affordable = if self.spent == spent_before {
                usize::MAX
            } else {
                (margin * bar_tokens) as usize
            };
            self.take(source, unit, affordable);
        }
    }

    /// Fills the room with all that is no filler.
    pub fn take_all_relevant(&mut self) {
        for index in 0..self.ranked.len() {
            let RankedUnit {
                source,
                unit,
                share,
            } = self.ranked[index];
            if share < FILLER_BAR || self.is_full() {
                break;
            }
            self.take(source, unit, usize::MAX);
        }
    }

    /// Takes a document's content in order, up to the first unit that does not fit.
    pub fn take_from_start(&mut self, source: usize) {
        for unit in self.sources[source].content() {
            if !self.is_had(source, unit) && !self.take_if_it_fits(source, vec![unit]) {
                break;
            }
        }
    }

    /// Takes each of the documents whole that fits in what is left of `allowance`.
    pub fn take_whole_within(&mut self, sources: &[usize], allowance: usize) {
        let limit = self.room.min(self.spent.saturating_add(allowance));
        for &source in sources {
            if self.spent + self.sources[source].entry.tokens() <= limit {
                let units = self.sources[source]
                    .content()
                    .filter(|unit| !self.is_had(source, *unit));
                self.take_if_it_fits(source, units.collect());
            }
        }
    }

    /// The picks, the most valuable first.
    pub fn finish(self) -> Vec<Pick> {
        self.picks
    }

    fn is_full(&self) -> bool {
        self.room - self.spent < MIN_ROOM
    }

    /// Whether the reader has the unit, or the same text from elsewhere.
    fn is_had(&self, source: usize, unit: usize) -> bool {
        self.taken[source][unit]
            || fingerprint(self.sources[source].text_of(unit))
                .is_some_and(|print| self.seen.contains(&print))
    }

    /// Whether a unit is a scrap of a document whose best unit found no room. So is a mere neighbour
    /// of that unit, if it would be all of the answer.
    fn is_crumb(&self, index: usize, unit: usize) -> bool {
        let source = &self.sources[index];
        let is_lone_neighbour = self.picks.is_empty() && !source.has_term(unit);
        !self.begun_sources.contains(&index)
            && (source.units[unit].range.len() < CRUMB_BYTES || is_lone_neighbour)
            && source.scores[unit] < self.best_scores[index]
    }

    /// Takes a unit with as much of its context as there is room for, unless the unit itself costs
    /// more than is `affordable`.
    fn take(&mut self, source: usize, unit: usize, affordable: usize) {
        if affordable == 0 || self.is_had(source, unit) || self.is_crumb(source, unit) {
            return;
        }
        let (mut complete, essential) = (
            self.contexts[source].complete(unit),
            self.contexts[source].essential(unit),
        );
        if affordable < self.room
            && self
                .cost(source, &[unit])
                .is_some_and(|cost| cost > affordable)
        {
            return;
        }
        if self.picks.is_empty() {
            complete.extend(self.contexts[source].sequel(unit, SEQUEL_BYTES));
        }
        let generous = self.with_bridges(source, complete, BRIDGED_BYTES);
        if !self.take_if_it_fits(source, generous) {
            self.take_if_it_fits(source, essential);
        }
    }

    fn take_if_it_fits(&mut self, source: usize, wanted: Vec<usize>) -> bool {
        let units = self.with_bridges(source, wanted, FREE_GAP_BYTES);
        let Some(cost) = self
            .cost(source, &units)
            .filter(|cost| self.spent + cost <= self.room)
        else {
            return false;
        };
        for &unit in &units {
            self.taken[source][unit] = true;
            self.seen
                .extend(fingerprint(self.sources[source].text_of(unit)));
            self.begun_passages
                .insert((source, self.sources[source].units[unit].passage));
            self.begun_sources.insert(source);
        }
        self.spent += cost;
        self.picks.push(Pick {
            source,
            units,
            cost,
        });
        true
    }

    /// The new units among `wanted`, and the gaps of up to `max_gap` bytes between them and what
    /// is taken, in order.
    fn with_bridges(&self, index: usize, mut wanted: Vec<usize>, max_gap: usize) -> Vec<usize> {
        let (source, taken) = (&self.sources[index], &self.taken[index]);
        wanted.retain(|unit| !taken[*unit] && source.units[*unit].kind != UnitKind::Noise);
        wanted.sort_unstable();
        let bridge = |onward: &mut dyn Iterator<Item = usize>| {
            let (mut gap, mut bytes) = (Vec::new(), 0);
            for unit in onward {
                if taken[unit] || wanted.binary_search(&unit).is_ok() {
                    return gap;
                }
                bytes += source.units[unit].range.len();
                if bytes > max_gap || source.units[unit].kind == UnitKind::Noise {
                    break;
                }
                gap.push(unit);
            }
            Vec::new()
        };
        let mut units = wanted.clone();
        for &unit in &wanted {
            units.extend(bridge(&mut successors(source.before(unit), |unit| {
                source.before(*unit)
            })));
            units.extend(bridge(&mut successors(source.after(unit), |unit| {
                source.after(*unit)
            })));
        }
        units.sort_unstable();
        units.dedup();
        units
    }

    /// About what `units` would add to the printed text. `None` if there are none.
    fn cost(&self, index: usize, units: &[usize]) -> Option<usize> {
        let source = &self.sources[index];
        let passage = source.units[*units.first()?].passage;
        let is_taken = |unit: Option<usize>| unit.is_some_and(|unit| self.taken[index][unit]);
        let mut cost: usize = units
            .iter()
            .map(|unit| self.tokenizer.count(source.text_of(*unit)))
            .sum();
        let mut saved = 0;
        for run in units.chunk_by(|a, b| source.after(*a) == Some(*b)) {
            match (
                is_taken(source.before(run[0])),
                is_taken(source.after(run[run.len() - 1])),
            ) {
                (false, false) => cost += HEADER_TOKENS,
                (true, true) => saved += HEADER_TOKENS,
                _ => {}
            }
        }
        if !self.begun_passages.contains(&(index, passage)) {
            cost += source
                .outline
                .trail(passage)
                .last()
                .map_or(0, |heading| self.tokenizer.count(heading));
        }
        if !self.begun_sources.contains(&index) {
            cost += self.tokenizer.count(source.entry.path());
        }
        Some(cost.saturating_sub(saved))
    }
}
