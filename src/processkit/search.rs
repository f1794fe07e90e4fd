//! The three searches. processkit's syntax decides what matches, and ctxdex's ranker the order.

use fixedbitset::FixedBitSet;
use serde::Serialize;

use super::fts::{Expression, Phrase};
use super::{Index, Limit, Row, Rows};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::find::filter::Filter;
use crate::find::list::{keep_first, newest_first};
use crate::find::note::Note;
use crate::find::syntax::Query;
use crate::find::{rank, semantic};
use crate::index::Entry;
use crate::index::store::LiveLayer;

const LIMIT: Limit = Limit {
    usual: 50,
    most: 100,
};
/// processkit's factor for a v1 entity whose kind has a successor.
const V1_PENALTY: f64 = 0.3;

/// A row of a search.
#[derive(Clone, Debug, Serialize)]
pub struct Scored {
    /// The entity.
    #[serde(flatten)]
    pub row: Row,
    /// What the rows are sorted by: at most 1, and higher is better.
    pub v1_adjusted_score: f64,
    /// From [`Index::similar`]: 0 for the best row, 1 for one that scores half as much.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
    /// From [`Index::hybrid`]: the same as `distance`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantic_distance: Option<f64>,
    /// From [`Index::hybrid`]: the row's score as a share of the best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hybrid_score: Option<f64>,
}

impl Index<'_> {
    /// The entities and skills that match `text`, in FTS5's syntax. Text that is not in that syntax
    /// is looked for as it stands, and failing that by [`Index::similar`].
    /// There are 50 rows unless `limit` is set, and at most 100.
    pub fn search(self, text: &str, limit: Option<i64>) -> Result<Rows<Scored>> {
        let prose = Query::prose(text)?;
        if prose.text.is_empty() {
            return self.ranked(prose, |layer| (0..layer.len() as usize).collect(), limit);
        }
        let (expression, is_literal) = match Expression::parse(text) {
            Some(_) if text.matches('*').count() > limits::QUERY_PREFIXES => {
                let limit = limits::QUERY_PREFIXES;
                return Err(Error::invalid(format!(
                    "the query has more than the limit of {limit} prefixes"
                )));
            }
            Some(expression) => (expression, false),
            None => (Expression::literal(text), true),
        };
        let term = |phrase: &Phrase| {
            [
                phrase.text.as_str(),
                if phrase.is_prefix { "* " } else { " " },
            ]
            .concat()
        };
        let terms: String = expression.wanted().into_iter().map(term).collect();
        let query = Query {
            text: prose.text,
            ..Query::parse(terms.trim_end())?
        };
        let mut found = self.ranked(query, |layer| expression.matches(layer), limit)?;
        if found.total == 0 && is_literal {
            found = self.similar(text, limit)?;
            let note = "No entity has this exact text; these are the closest.";
            found
                .notes
                .splice(0..0, (found.total > 0).then(|| note.into()));
        } else if found.total == 0 && expression.wanted().len() > 1 {
            found
                .notes
                .push("hybrid_search_entities does not need every word to match.".into());
        }
        Ok(found)
    }

    /// The entities and skills closest to `text`, which may be any prose: by their words, and by
    /// their meaning too where the project has been embedded.
    pub fn similar(self, text: &str, limit: Option<i64>) -> Result<Rows<Scored>> {
        let among = self.served(|layer| (0..layer.len() as usize).collect());
        let semantic = semantic::has_vectors(self.view).then_some(true);
        let query = Query {
            among: Some(among),
            semantic,
            ..Query::parse(text)?
        };
        let filter = Filter::default();
        let ranking =
            rank::rank_with(self.view, &query, &filter, LIMIT.of(limit), semantic::score)?;
        let best = ranking.hits.first().map_or(1.0, |hit| hit.score);
        let rows = ranking.hits.iter().map(|hit| {
            let share = f64::from(hit.score / best);
            Scored {
                distance: Some(rounded(1.0 / share - 1.0)),
                ..Scored::new(hit.entry, share)
            }
        });
        // These tools have no filter and no archive to speak of.
        let notes = ranking
            .notes
            .iter()
            .filter(|note| !matches!(note, Note::FilteredOut(_) | Note::InArchive(_)));
        Ok(sorted(
            rows.collect(),
            ranking.total,
            notes.map(Note::to_string).collect(),
        ))
    }

    /// [`Index::similar`], with the fields of processkit's hybrid search.
    pub fn hybrid(self, text: &str, limit: Option<i64>) -> Result<Rows<Scored>> {
        let mut found = self.similar(text, limit)?;
        for row in &mut found.rows {
            row.semantic_distance = row.distance;
            row.hybrid_score = row.distance.map(|distance| rounded(1.0 / (1.0 + distance)));
        }
        Ok(found)
    }

    /// The documents that `matches` gives for each layer, best for `query` first.
    fn ranked(
        self,
        query: Query,
        matches: impl Fn(&LiveLayer) -> FixedBitSet,
        limit: Option<i64>,
    ) -> Result<Rows<Scored>> {
        let (among, limit, filter) = (self.served(matches), LIMIT.of(limit), Filter::default());
        let layers = self.view.layers().iter().zip(&among);
        let mut matched: Vec<Entry> = layers
            .flat_map(|(layer, docs)| docs.ones().filter_map(|doc| layer.entry(doc as u32)))
            .collect();
        let total = matched.len();
        let mut best = Vec::new();
        if total > 0 {
            let ranking = rank::rank(
                self.view,
                &Query {
                    among: Some(among),
                    semantic: Some(false),
                    ..query
                },
                &filter,
                limit,
            )?;
            best.extend(ranking.hits.iter().map(|hit| hit.entry));
        }
        // The ranker gives nothing for a match in a key's name.
        if best.len() < limit {
            matched.retain(|entry| !best.contains(entry));
            keep_first(&mut matched, limit - best.len(), newest_first);
            best.extend(matched);
        }
        let rows = (1..)
            .zip(best)
            .map(|(rank, entry)| Scored::new(entry, 1.0 / f64::from(rank)));
        Ok(sorted(rows.collect(), total, Vec::new()))
    }

    /// For each layer, the entities and skills among those that `candidates` gives.
    fn served(self, candidates: impl Fn(&LiveLayer) -> FixedBitSet) -> Vec<FixedBitSet> {
        let served = |layer: &LiveLayer| {
            let is_served = |doc: &usize| {
                layer
                    .entry(*doc as u32)
                    .is_some_and(|entry| self.serves(entry))
            };
            candidates(layer).ones().filter(is_served).collect()
        };
        self.view.layers().iter().map(served).collect()
    }
}

impl Scored {
    fn new(entry: Entry, score: f64) -> Self {
        let row = Row::of(entry);
        let v1_adjusted_score = rounded(if row.v1_penalty_applied {
            score * V1_PENALTY
        } else {
            score
        });
        Self {
            row,
            v1_adjusted_score,
            distance: None,
            semantic_distance: None,
            hybrid_score: None,
        }
    }
}

fn sorted(mut rows: Vec<Scored>, total: usize, notes: Vec<String>) -> Rows<Scored> {
    rows.sort_by(|a, b| b.v1_adjusted_score.total_cmp(&a.v1_adjusted_score));
    Rows::new(rows, total, LIMIT, notes)
}

/// Digits cost tokens.
fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}
