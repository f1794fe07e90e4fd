//! Ranks documents, for `search` and as the first stage of ranking passages.
//!
//! Each clause of the query is looked up ([`lookup`]), and every matching document gets a BM25F
//! score ([`bm25`]), times a prior for the kind of document that it is ([`prior`]). The best
//! ([`shortlist`]) then gain for where their words stand ([`proximity`]). Documents that the query
//! names go on top ([`known`]).

pub(crate) mod bm25;
mod known;
mod lookup;
mod prior;
pub(crate) mod proximity;
pub(crate) mod scorer;
mod shortlist;

use serde::Serialize;

use self::bm25::{Collection, Term};
pub use self::prior::Demotion;
use self::prior::Priors;
use self::scorer::Scorer;
use self::shortlist::Shortlist;
use super::filter::{self, Filter, Selection};
use super::names::Naming;
use super::note::Note;
use super::syntax::Query;
use crate::base::error::Result;
use crate::index::{Entry, View};

/// How many documents gain for where their words stand. It is fixed, so that the order is the same
/// at any limit.
const RESCORED: usize = 50;

/// The best documents for a query.
pub(crate) struct Ranking<'a> {
    pub hits: Vec<Ranked<'a>>,
    /// How many documents match.
    pub total: usize,
    /// How the query was changed so that it could match, and what was left out.
    pub notes: Vec<Note>,
    /// The query's terms, whether or not a document has them.
    pub terms: Vec<Term>,
    /// The weight of a term that only one passage has.
    pub unique_weight: f32,
    /// About how many passages the tree has.
    pub passages: f32,
    /// Whether meaning counted, beside the words.
    pub used_meaning: bool,
}

pub(crate) struct Ranked<'a> {
    pub entry: Entry<'a>,
    pub score: f32,
    /// What its terms alone score, before the prior and any bonus.
    pub bm25: f32,
    /// The factor, up to 1, for the kind of document that it is.
    pub prior: f32,
    /// How well each passage matches. Whatever is added here also counts when passages are ranked.
    pub passages: Vec<f32>,
    pub reasons: Vec<Reason>,
    pub naming: Option<Naming>,
    pub layer: usize,
}

/// One part of a score. The parts add up to it.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    /// What was found.
    pub cause: Cause,
    /// What it adds.
    pub points: f32,
}

/// Why a document gained or lost points.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Cause {
    /// It has this term of the query.
    Term(String),
    /// Neighbours in the query are neighbours in it.
    Proximity,
    /// One of its passages matches well.
    BestPassage,
    /// The query is one of its names.
    Named(Naming),
    /// It is a kind of document that is seldom wanted.
    Demoted(Demotion),
    /// Its nearest chunk has this similarity to the query.
    Meaning(f32),
    /// It has no vectors yet, so its words count once more in their place.
    NotEmbedded,
}

/// The first `limit` documents for `query`, or all for 0, by their words.
pub(crate) fn rank<'a>(
    view: View<'a>,
    query: &Query,
    filter: &Filter,
    limit: usize,
) -> Result<Ranking<'a>> {
    rank_with(view, query, filter, limit, |_, _, _, _, _, _| Ok(None))
}

/// Like [`rank`], with what `scorer` adds.
pub(crate) fn rank_with<'a>(
    view: View<'a>,
    query: &Query,
    filter: &Filter,
    limit: usize,
    scorer: Scorer,
) -> Result<Ranking<'a>> {
    let selection = Selection::new(view, filter)?;
    let collection = Collection::new(view, &selection);
    let priors = Priors::for_query(query);
    let (terms, mut notes) = lookup::terms(&collection, query);
    let mut scores = collection.scores(&terms);
    let hit_scorer = scorer(view, query, &selection, &terms, &mut scores, &mut notes)?;

    let depth = if limit == 0 { 0 } else { limit.max(RESCORED) };
    let Shortlist {
        mut hits,
        total,
        archived,
        filtered,
    } = Shortlist::draw(view, query, &selection, &priors, scores, depth);
    let rescored = hits.partition_point(|hit| hit.naming.is_some()) + RESCORED;
    proximity::rescore(view, &terms, &mut hits, rescored);
    known::put_first(query, &mut hits, rescored);
    if limit > 0 {
        hits.truncate(limit);
    }
    for hit in &mut hits {
        hit.reasons
            .splice(0..0, bm25::reasons(&terms, hit.layer, hit.entry.doc));
        if let Some(hit_scorer) = &hit_scorer {
            hit_scorer.rescore(hit);
        }
        if let Some(demotion) = priors.demotion(hit.entry) {
            let points = hit.score - hit.reasons.iter().map(|reason| reason.points).sum::<f32>();
            hit.reasons.push(Reason {
                cause: Cause::Demoted(demotion),
                points,
            });
        }
    }

    if total == 0 && filtered > 0 {
        notes.push(Note::FilteredOut(filtered));
        notes.extend(filter::unmet_conditions(view, filter)?);
    }
    if archived > 0 {
        notes.push(Note::InArchive(archived));
    }
    let unique_weight = collection.passage_idf(1.0, 0.0);
    Ok(Ranking {
        hits,
        total,
        notes,
        terms,
        unique_weight,
        passages: collection.passages,
        used_meaning: hit_scorer.is_some(),
    })
}
