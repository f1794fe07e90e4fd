//! Counts the scored documents that the caller wants, and keeps the best.

use std::cmp::Ordering;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Ranked;
use super::prior::Priors;
use crate::find::filter::Selection;
use crate::find::list::{keep_first, newest_first};
use crate::find::names::{self, Naming};
use crate::find::syntax::Query;
use crate::index::{Entry, View};

#[derive(Default)]
pub struct Shortlist<'a> {
    /// The named documents, then the best of the others.
    pub hits: Vec<Ranked<'a>>,
    /// How many documents match.
    pub total: usize,
    /// How many more match in the archive.
    pub archived: usize,
    /// How many more match but for the filter.
    pub filtered: usize,
}

/// A matching document, before its prior is known.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    entry: Entry<'a>,
    bm25: f32,
    /// The most that it can score.
    bound: f32,
}

/// What is the same for every layer.
struct Draw<'a, 'q> {
    view: View<'a>,
    query: &'q Query,
    selection: &'q Selection<'q>,
    priors: &'q Priors,
    named: Vec<(Naming, usize, Entry<'a>)>,
    depth: usize,
}

impl<'a> Shortlist<'a> {
    /// Keeps `depth` documents, or all for 0, besides those that the query names.
    pub fn draw(
        view: View<'a>,
        query: &Query,
        selection: &Selection,
        priors: &Priors,
        scores: Vec<Vec<f32>>,
        depth: usize,
    ) -> Self {
        let draw = Draw {
            view,
            query,
            selection,
            priors,
            named: names::named(view, &query.text),
            depth,
        };
        let layers = scores.into_par_iter().enumerate().with_min_len(3);
        let parts: Vec<Self> = layers
            .map(|(layer, scores)| draw.of_layer(layer, scores))
            .collect();
        let mut all = Self::default();
        for part in parts {
            all.hits.extend(part.hits);
            all.total += part.total;
            all.archived += part.archived;
            all.filtered += part.filtered;
        }
        let (mut named, mut others): (Vec<_>, Vec<_>) =
            all.hits.into_iter().partition(|hit| hit.naming.is_some());
        keep_first(&mut named, depth, best_first);
        keep_first(&mut others, depth, best_first);
        named.extend(others);
        Self { hits: named, ..all }
    }
}

impl<'a> Draw<'a, '_> {
    fn of_layer(&self, index: usize, mut scores: Vec<f32>) -> Shortlist<'a> {
        let (layer, mut list) = (&self.view.layers()[index], Shortlist::default());
        for &(naming, _, entry) in self.named.iter().filter(|(_, layer, _)| *layer == index) {
            let bm25 = std::mem::take(&mut scores[entry.doc as usize]);
            if self.count(index, entry, &mut list) {
                list.hits.push(Ranked {
                    naming: Some(naming),
                    ..self.hit(index, entry, bm25)
                });
            }
        }
        let mut excluded = HashSet::default();
        for sequence in &self.query.excluded {
            excluded.extend(layer.sequence(sequence).into_iter().map(|(doc, _)| doc));
        }
        let matched = (0..)
            .zip(scores)
            .filter(|(doc, score)| *score > 0.0 && !excluded.contains(doc));
        let mut candidates = Vec::new();
        for (doc, bm25) in matched {
            if let Some(entry) = layer
                .entry(doc)
                .filter(|entry| self.count(index, *entry, &mut list))
            {
                candidates.push(Candidate {
                    entry,
                    bm25,
                    bound: bm25 * self.priors.at_most(entry),
                });
            }
        }
        list.hits.extend(self.best_of(index, candidates));
        list
    }

    /// Counts a match in `list`, and returns whether it may be a hit.
    fn count(&self, layer: usize, entry: Entry, list: &mut Shortlist) -> bool {
        if !self.selection.may_see(entry) {
            return false;
        }
        let is_among = self
            .query
            .among
            .as_ref()
            .is_none_or(|docs| docs[layer].contains(entry.doc as usize));
        if !is_among || !self.selection.fits(layer, entry) {
            list.filtered += 1;
            false
        } else if self.selection.leaves_in_archive(entry) {
            list.archived += 1;
            false
        } else {
            list.total += 1;
            true
        }
    }

    /// Reading every path for its prior would be slow. So the likeliest candidates are scored
    /// first, and then only those that could still displace one of them.
    fn best_of(&self, layer: usize, mut candidates: Vec<Candidate<'a>>) -> Vec<Ranked<'a>> {
        let score = |candidate: &Candidate<'a>| self.hit(layer, candidate.entry, candidate.bm25);
        if !(1..candidates.len()).contains(&self.depth) {
            return candidates.iter().map(score).collect();
        }
        let likeliest_first = |a: &Candidate, b: &Candidate| {
            b.bound
                .total_cmp(&a.bound)
                .then_with(|| newest_first(&a.entry, &b.entry))
        };
        candidates.select_nth_unstable_by(self.depth, likeliest_first);
        let (likeliest, rest) = candidates.split_at(self.depth);
        let mut hits: Vec<Ranked> = likeliest.iter().map(score).collect();
        let lowest = hits.iter().map(|hit| hit.score).fold(f32::MAX, f32::min);
        hits.extend(
            rest.iter()
                .filter(|candidate| candidate.bound >= lowest)
                .map(score),
        );
        keep_first(&mut hits, self.depth, best_first);
        hits
    }

    fn hit(&self, layer: usize, entry: Entry<'a>, bm25: f32) -> Ranked<'a> {
        let prior = self.priors.of(entry);
        let (passages, reasons) = (Vec::new(), Vec::new());
        Ranked {
            entry,
            score: bm25 * prior,
            bm25,
            prior,
            passages,
            reasons,
            naming: None,
            layer,
        }
    }
}

/// Ties go to the newer document, then by path, never by how the index was built.
fn best_first(a: &Ranked, b: &Ranked) -> Ordering {
    a.naming
        .cmp(&b.naming)
        .then(b.score.total_cmp(&a.score))
        .then_with(|| newest_first(&a.entry, &b.entry))
}
