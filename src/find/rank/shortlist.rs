//! Counts the scored documents that the caller wants, and keeps the best.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::{Ranked, standing};
use crate::base::error::Result;
use crate::find::filter::Selection;
use crate::find::list::{keep_first, newest_first};
use crate::find::names::{self, Naming};
use crate::find::syntax::Query;
use crate::index::{Entry, View};

#[derive(Default)]
pub struct Shortlist<'a> {
    /// The named documents, then the best of the others.
    pub hits: Vec<Ranked<'a>>,
    pub total: usize,
    pub shelved: usize,
    pub filtered: usize,
}

type Scored<'a> = (f32, Entry<'a>);

impl<'a> Shortlist<'a> {
    /// Keeps `depth` documents, or all for 0, besides those that the query names.
    pub fn draw(
        view: View<'a>,
        query: &Query,
        selection: &Selection,
        scores: Vec<Vec<f32>>,
        depth: usize,
    ) -> Result<Self> {
        let named = names::named(view, &query.text)?;
        let of_layer = |(layer, scores): (usize, Vec<f32>)| {
            let named =
                named.iter().filter(|(_, at, _)| *at == layer).map(|(naming, _, entry)| (*naming, *entry));
            Self::of_layer(view, query, selection, layer, scores, named, depth)
        };
        let mut all = Self::default();
        for part in
            scores.into_par_iter().enumerate().with_min_len(3).map(of_layer).collect::<Result<Vec<_>>>()?
        {
            all.hits.extend(part.hits);
            (all.total, all.shelved, all.filtered) =
                (all.total + part.total, all.shelved + part.shelved, all.filtered + part.filtered);
        }
        let (mut known, mut others): (Vec<_>, Vec<_>) =
            all.hits.into_iter().partition(|hit| hit.naming.is_some());
        let order = |a: &Ranked, b: &Ranked| {
            a.naming.cmp(&b.naming).then_with(|| best_first(&(a.score, a.entry), &(b.score, b.entry)))
        };
        keep_first(&mut known, depth, order);
        keep_first(&mut others, depth, order);
        known.extend(others);
        Ok(Self { hits: known, ..all })
    }

    fn of_layer(
        view: View<'a>,
        query: &Query,
        selection: &Selection,
        index: usize,
        mut scores: Vec<f32>,
        named: impl Iterator<Item = (Naming, Entry<'a>)>,
        depth: usize,
    ) -> Result<Self> {
        let (layer, mut list) = (&view.layers()[index], Self::default());
        let mut excluded = layer.empty_set();
        for sequence in &query.excluded {
            layer.sequence(sequence)?.iter().for_each(|(doc, _)| excluded.insert(*doc as usize));
        }
        let mut admit = |entry: Entry| {
            let fits = selection.fits(index, entry)
                && query.among.as_ref().is_none_or(|docs| docs[index].contains(entry.doc as usize));
            let tally = match (fits, selection.shelves(entry)) {
                (true, false) => &mut list.total,
                (true, true) => &mut list.shelved,
                (false, _) => &mut list.filtered,
            };
            *tally += usize::from(selection.may_see(entry));
            fits && !selection.shelves(entry)
        };
        let hit = |naming, (score, entry): Scored<'a>| Ranked {
            entry,
            score,
            passages: Vec::new(),
            reasons: Vec::new(),
            naming,
            layer: index,
        };

        let mut hits = Vec::new();
        for (naming, entry) in named {
            let score = std::mem::take(&mut scores[entry.doc as usize]) * standing(entry);
            hits.extend(admit(entry).then(|| hit(Some(naming), (score, entry))));
        }
        let matched =
            (0..).zip(scores).filter(|(doc, score)| *score > 0.0 && !excluded.contains(*doc as usize));
        let admitted = matched
            .filter_map(|(doc, score)| Some((score, layer.entry(doc)?)))
            .filter(|(_, entry)| admit(*entry));
        let mut best: Vec<Scored> = admitted.map(|(score, entry)| (score * standing(entry), entry)).collect();
        keep_first(&mut best, depth, best_first);
        hits.extend(best.into_iter().map(|scored| hit(None, scored)));
        Ok(Self { hits, ..list })
    }
}

/// Ties go to the newer document, then by path, never by how the index was built.
fn best_first(a: &Scored, b: &Scored) -> Ordering {
    b.0.total_cmp(&a.0).then_with(|| newest_first(&a.1, &b.1))
}
