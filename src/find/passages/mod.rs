//! Ranks the sentences, list items, table rows and code blocks of the whole tree.
//!
//! The index gives the best documents, and a score for each of their passages. Only the best
//! passages are read and cut into units. Each unit is then scored by the terms in and around it,
//! helped by its passage, its headings and its document ([`score`]), and by where it stands
//! ([`prior`]). Last, [`fit`] judges whether
//! even the best one is about the query.

pub(crate) mod fit;
pub(crate) mod matching;
mod prior;
mod score;

use std::collections::BTreeSet;

use self::fit::Fit;
use self::matching::TermMatcher;
use super::filter::Filter;
use super::list::keep_first;
use super::names::Naming;
use super::note::Note;
use super::rank::scorer::Scorer;
use super::rank::{self, Ranked, Ranking};
use super::syntax::Query;
use crate::base::error::Result;
use crate::document::generated::listing_in;
use crate::document::passage::Lead;
use crate::document::units::{self, Unit, UnitKind};
use crate::document::{FileRole, Outline};
use crate::index::{Entry, View};

/// What a unit's document counts for, beside the terms around the unit.
const DOCUMENT_WEIGHT: f32 = 0.5;
/// The factor on the scores of a document that the caller favours.
const FAVOURED: f32 = 1.25;
/// This many of the best passages are read together with their neighbours, since an answer often
/// goes on past the words that found it.
const WITH_NEIGHBOURS: usize = 12;
/// Among those, a document of up to this many tokens is read whole.
const SHORT_DOCUMENT: usize = 400;

/// What to rank.
pub struct PassageQuery<'q> {
    pub query: &'q Query,
    pub filter: &'q Filter,
    /// Which documents may be read.
    pub admits: &'q dyn Fn(Entry) -> bool,
    /// Which documents win a close contest, such as those that govern the file at hand.
    pub favours: &'q dyn Fn(Entry) -> bool,
    /// What adds to the scores of documents and passages, beside their words.
    pub scorer: Scorer,
    /// How many documents to consider, and how many passages to read.
    pub depth: usize,
}

/// The best units for a query, by document.
pub struct PassageRanking<'a> {
    /// The documents that were read. One that the query names comes first.
    pub sources: Vec<Source<'a>>,
    /// How well the best unit answers the query.
    pub fit: Fit,
    /// How many admitted documents match, read or not. Past those looked at, all count as admitted.
    pub total: usize,
    /// The best document, if it was not admitted.
    pub turned_away: Option<Entry<'a>>,
    pub notes: Vec<Note>,
}

/// A document, and the units of it that were read.
pub struct Source<'a> {
    pub entry: Entry<'a>,
    pub outline: Outline,
    /// In the order of the file, with gaps where passages were not read.
    pub units: Vec<Unit>,
    /// The score of each unit; 0 for one that is no answer by itself, such as a heading.
    pub scores: Vec<f32>,
    /// Where those units start that have a term of the query themselves.
    starts_with_terms: BTreeSet<usize>,
    /// How the query names it, if it does.
    pub naming: Option<Naming>,
}

/// Ranks the units of the documents that match best.
pub fn rank<'a>(view: View<'a>, request: &PassageQuery) -> Result<PassageRanking<'a>> {
    let (mut ranking, turned_away) = admitted_documents(view, request)?;
    for hit in &mut ranking.hits {
        hit.prior *= prior::of_document(hit.entry);
        if (request.favours)(hit.entry) {
            hit.prior *= FAVOURED;
        }
    }
    let matcher = TermMatcher::new(&ranking.terms);
    let asks_why = request.query.asks_why();
    let mut notes = std::mem::take(&mut ranking.notes);
    let (mut sources, mut matches) = (Vec::new(), Vec::new());
    for (hit, passages) in ranking
        .hits
        .iter()
        .zip(passages_to_read(&ranking.hits, request.depth))
    {
        if passages.is_empty() {
            continue;
        }
        let outline = match view.outline(hit.entry) {
            Ok(outline) => outline,
            Err(error) => {
                notes.push(Note::Unreadable(error.to_string()));
                continue;
            }
        };
        // The file may have changed since the snapshot was taken.
        let passages = passages.range(..outline.passages.len());
        let units = read_units(hit.entry, &outline, passages.copied());
        let scored = score::units(hit, &outline, &units, &matcher, asks_why);
        let scores = scored.iter().map(|unit| unit.score).collect();
        let with_terms = units
            .iter()
            .zip(&scored)
            .filter(|(_, scored)| scored.has_term);
        let starts_with_terms = with_terms.map(|(unit, _)| unit.range.start).collect();
        matches.extend(scored);
        sources.push(Source {
            entry: hit.entry,
            outline,
            units,
            scores,
            starts_with_terms,
            naming: hit.naming,
        });
    }
    let fit = Fit::new(&ranking, matches);
    Ok(PassageRanking {
        sources,
        fit,
        total: ranking.total,
        turned_away,
        notes,
    })
}

/// The units of `passages`. A generated list counts as noise: it holds no answer, and may still name
/// a document that has since been hidden.
fn read_units(entry: Entry, outline: &Outline, passages: impl Iterator<Item = usize>) -> Vec<Unit> {
    let mut units: Vec<Unit> = passages
        .flat_map(|passage| units::of_passage(outline, passage))
        .collect();
    if let Some(listing) = listing_in(&outline.text, entry.role() == FileRole::Page) {
        let overlaps =
            |unit: &&mut Unit| unit.range.start < listing.end && listing.start < unit.range.end;
        units
            .iter_mut()
            .filter(overlaps)
            .for_each(|unit| unit.kind = UnitKind::Noise);
    }
    units
}

/// The best documents that the request admits, looking further down if it turns many away.
fn admitted_documents<'a>(
    view: View<'a>,
    request: &PassageQuery,
) -> Result<(Ranking<'a>, Option<Entry<'a>>)> {
    let mut depth = request.depth;
    loop {
        let mut ranking =
            rank::rank_with(view, request.query, request.filter, depth, request.scorer)?;
        let best = ranking.hits.first().map(|hit| hit.entry);
        let (looked_at, has_more) = (ranking.hits.len(), ranking.total > depth);
        ranking.hits.retain(|hit| (request.admits)(hit.entry));
        if ranking.hits.len() >= request.depth / 2 || !has_more {
            ranking.total -= looked_at - ranking.hits.len();
            ranking.hits.truncate(request.depth);
            return Ok((ranking, best.filter(|entry| !(request.admits)(*entry))));
        }
        depth = depth.saturating_mul(8);
    }
}

/// For each hit, which of its passages to read: the best `depth` of all, and what surrounds the
/// very best.
fn passages_to_read(hits: &[Ranked], depth: usize) -> Vec<BTreeSet<usize>> {
    let mut candidates = Vec::new();
    let mut chosen = vec![BTreeSet::new(); hits.len()];
    for (rank, hit) in hits.iter().enumerate() {
        let matching = hit
            .passages
            .iter()
            .enumerate()
            .filter(|(_, score)| **score > 0.0);
        for (passage, score) in matching {
            candidates.push((
                (score + DOCUMENT_WEIGHT * hit.bm25) * hit.prior,
                rank,
                passage,
            ));
        }
        if hit.naming.is_some() {
            chosen[rank].insert(0);
        }
    }
    keep_first(&mut candidates, depth, |a, b| {
        b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2)))
    });
    for (place, (_, rank, passage)) in candidates.into_iter().enumerate() {
        let hit = &hits[rank];
        let count = hit.passages.len();
        chosen[rank].extend(if place >= WITH_NEIGHBOURS {
            passage..passage + 1
        } else if hit.entry.tokens() <= SHORT_DOCUMENT {
            0..count
        } else {
            passage.saturating_sub(1)..count.min(last_neighbour(hit.entry, passage) + 1)
        });
    }
    chosen
}

/// The last passage to read along with `passage`. A title or a description promises what the
/// opening of the body delivers.
fn last_neighbour(entry: Entry, passage: usize) -> usize {
    let passages = entry.passages();
    let body = passages
        .iter()
        .position(|passage| !passage.lead.is_frontmatter())
        .unwrap_or(0);
    passage.max(body) + 1
}

impl<'a> Source<'a> {
    /// A document of which no unit has been read yet.
    pub fn open(view: View<'a>, entry: Entry<'a>) -> Result<Self> {
        Ok(Self {
            entry,
            outline: view.outline(entry)?,
            units: Vec::new(),
            scores: Vec::new(),
            starts_with_terms: BTreeSet::new(),
            naming: None,
        })
    }

    /// Also reads the document from its start, for a little over `tokens` tokens. New units score 0.
    pub fn read_from_start(&mut self, tokens: usize) {
        let mut all: Vec<(Unit, f32)> = self.units.drain(..).zip(self.scores.drain(..)).collect();
        let known: BTreeSet<usize> = all.iter().map(|(unit, _)| unit.passage).collect();
        let (mut read, mut new) = (0, Vec::new());
        for (index, passage) in self.outline.passages.iter().enumerate() {
            if read <= tokens && !known.contains(&index) {
                new.push(index);
            }
            read += passage.tokens as usize;
        }
        let new = read_units(self.entry, &self.outline, new.into_iter());
        all.extend(new.into_iter().map(|unit| (unit, 0.0)));
        all.sort_by_key(|(unit, _)| unit.range.start);
        (self.units, self.scores) = all.into_iter().unzip();
    }

    /// The numbers of the units that someone who wants the whole document would read.
    pub fn content(&self) -> impl Iterator<Item = usize> {
        // In any other document, short fields are settings for a host or a site.
        let has_telling_fields = self.entry.kind().is_some() || self.entry.has_id();
        (0..self.units.len()).filter(move |index| {
            let unit = &self.units[*index];
            match self.outline.passages[unit.passage].lead {
                Lead::Metadata if !has_telling_fields => false,
                _ => unit.kind.is_content(),
            }
        })
    }

    /// The score of its best unit.
    pub fn best_score(&self) -> f32 {
        self.scores.iter().copied().fold(0.0, f32::max)
    }

    /// Whether a unit has a term of the query, and does not just stand near one.
    pub fn has_term(&self, unit: usize) -> bool {
        self.starts_with_terms
            .contains(&self.units[unit].range.start)
    }

    /// The text of the unit numbered `unit`.
    pub fn text_of(&self, unit: usize) -> &str {
        &self.outline.text[self.units[unit].range.clone()]
    }

    /// The number of the unit that stands right before `unit`, if that was read.
    pub fn before(&self, unit: usize) -> Option<usize> {
        unit.checked_sub(1)
            .filter(|before| self.units[*before].range.end == self.units[unit].range.start)
    }

    /// The number of the unit that stands right after `unit`, if that was read.
    pub fn after(&self, unit: usize) -> Option<usize> {
        let next = self.units.get(unit + 1)?;
        (next.range.start == self.units[unit].range.end).then_some(unit + 1)
    }
}
