//! The ranker behind `search`, `load` and packets.
//!
//! Each clause of the query is looked up ([`lookup`]), and every matching document gets a BM25F
//! score ([`evidence`]). The best ([`shortlist`]) are then read more closely, by where their words
//! stand ([`closeness`]). Documents that the query names go on top ([`known`]).

mod closeness;
mod evidence;
mod known;
mod lookup;
mod shortlist;

use serde::Serialize;

use self::evidence::Collection;
use self::shortlist::Shortlist;
use super::filter::Selection;
use super::names::Naming;
use super::syntax::Query;
use crate::base::error::Result;
use crate::document::{FileRole, Status};
use crate::find::filter::Filter;
use crate::find::semantic::Meaning;
use crate::index::store::LiveLayer;
use crate::index::{Entry, View};

/// How many documents are read closely. It is fixed, so that the order is the same at any limit.
const CLOSE_READS: usize = 50;

/// Each indexed word that matched, with its clause and that clause's weight.
pub(crate) type MatchedWords = foldhash::HashMap<String, (usize, f32)>;

/// The best documents for a query.
pub(crate) struct Ranking<'a> {
    pub hits: Vec<Ranked<'a>>,
    /// How many documents match.
    pub total: usize,
    /// How many more match in the archive.
    pub shelved: usize,
    /// How many more match but for the filter.
    pub filtered: usize,
    /// How the query was changed so that it could match.
    pub notes: Vec<String>,
    pub words: MatchedWords,
}

pub(crate) struct Ranked<'a> {
    pub entry: Entry<'a>,
    pub score: f32,
    /// How well each passage matches.
    pub passages: Vec<f32>,
    pub reasons: Vec<Reason>,
    pub naming: Option<Naming>,
    pub(crate) layer: usize,
}

/// One part of a score. The parts add up to it.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    /// What was found.
    pub cause: String,
    /// What it adds.
    pub points: f32,
}

/// The first `limit` documents for `query`, or all for 0.
pub(crate) fn rank<'a>(
    view: View<'a>,
    query: &Query,
    filter: &'a Filter,
    limit: usize,
) -> Result<Ranking<'a>> {
    let selection = Selection::new(view, filter)?;
    let collection = Collection::new(view, &selection);
    let (evidence, mut notes) = lookup::clauses(&collection, query)?;
    let by_words = |(index, layer): (usize, &LiveLayer)| evidence::scores(&evidence, index, layer.len());
    let mut scores: Vec<_> = view.layers().iter().enumerate().map(by_words).collect();
    let meaning = Meaning::add(view, query, &selection, &mut scores, &mut notes)?;

    let depth = if limit == 0 { 0 } else { limit.max(CLOSE_READS) };
    let Shortlist { mut hits, total, shelved, filtered } =
        Shortlist::draw(view, query, &selection, scores, depth)?;
    let closely_read = hits.partition_point(|hit| hit.naming.is_some()) + CLOSE_READS;
    closeness::read(&collection, &evidence, &mut hits, closely_read)?;
    known::put_first(query, &mut hits, closely_read);
    hits.truncate(if limit == 0 { usize::MAX } else { limit });

    for hit in &mut hits {
        hit.reasons.splice(0..0, evidence::reasons(&evidence, hit.layer, hit.entry.doc));
        meaning.iter().for_each(|meaning| meaning.explain(hit));
        let points = hit.score - hit.reasons.iter().map(|reason| reason.points).sum::<f32>();
        hit.reasons.extend(handicap(hit.entry).map(|(cause, _)| Reason { cause: cause.into(), points }));
    }
    Ok(Ranking { hits, total, shelved, filtered, notes, words: evidence::matched_words(&evidence) })
}

/// Why a document counts for less than an equally good match, and by what factor.
fn handicap(entry: Entry) -> Option<(&'static str, f32)> {
    Some(match (entry.role(), entry.status()) {
        (FileRole::Page, _) => ("an index page", 0.6),
        _ if entry.is_event() => ("a log entry", 0.7),
        (_, Status::Retired) => ("no longer in force", 0.8),
        (FileRole::Resource, _) => ("a skill's side file", 0.85),
        _ if entry.is_put_away() => ("put away", 0.9),
        (_, Status::Finished) => ("finished", 0.97),
        _ => return None,
    })
}

fn standing(entry: Entry) -> f32 {
    handicap(entry).map_or(1.0, |(_, factor)| factor)
}
