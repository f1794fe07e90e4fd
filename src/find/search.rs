//! `search`: ranked documents, each with its best passage.

use serde::Serialize;

use super::filter::Filter;
use super::flags;
use super::list::{self, Item};
use super::note::Note;
use super::passages::matching::TermMatcher;
use super::rank::{self, Ranked, Reason};
use super::semantic;
use super::snippet::snippet;
use super::syntax::Query;
use crate::base::error::Result;
use crate::index::View;

/// What to search for.
#[derive(Clone, Debug)]
pub struct SearchRequest {
    /// Any text. `"a phrase"`, `-word` and `prefix*` are operators.
    pub text: String,
    /// Which documents to consider.
    pub filter: Filter,
    /// The most hits to give; 0 for all.
    pub limit: usize,
    /// Whether to say what each score is made of.
    pub explain: bool,
    /// Whether to rank by meaning too; `None` leaves that to the config.
    pub semantic: Option<bool>,
}

impl SearchRequest {
    /// A search of the whole tree for the ten best hits.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            filter: Filter::default(),
            limit: 10,
            explain: false,
            semantic: None,
        }
    }
}

/// A matching document.
#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    /// The document.
    #[serde(flatten)]
    pub item: Item,
    /// Higher is better. Scores of different queries do not compare.
    pub score: f64,
    /// The line of the match that the snippet shows.
    pub line: usize,
    /// The best passage, in brief.
    pub snippet: String,
    /// What the score is made of, if that was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub explain: Vec<Reason>,
}

/// The answer to [`run`].
#[derive(Clone, Debug, Serialize)]
pub struct SearchReport {
    /// How many documents match.
    pub total: usize,
    /// The best of them, best first.
    pub hits: Vec<Hit>,
    /// How the query was relaxed, what was left out, or why nothing matched.
    pub notes: Vec<Note>,
}

/// Ranks the documents that match any of the words.
pub fn run(view: View, request: &SearchRequest) -> Result<SearchReport> {
    let flags = flags::quoted_in_documents(view, &request.text)?;
    let query = Query {
        semantic: request.semantic,
        ..Query::parse_with_flags(&request.text, &flags)?
    };
    let ranking = rank::rank_with(
        view,
        &query,
        &request.filter,
        request.limit,
        semantic::score,
    )?;
    let matcher = TermMatcher::new(&ranking.terms);
    let hits = ranking
        .hits
        .iter()
        .map(|ranked| hit(view, ranked, &matcher, request.explain))
        .collect();
    Ok(SearchReport {
        total: ranking.total,
        hits,
        notes: ranking.notes,
    })
}

fn hit(view: View, ranked: &Ranked, matcher: &TermMatcher, explain: bool) -> Hit {
    let (line, snippet) = match view.outline(ranked.entry) {
        Ok(outline) => snippet(&outline, ranked.entry.role(), &ranked.passages, matcher),
        Err(error) => (1, format!("[{error}]")),
    };
    Hit {
        item: list::item(view, ranked.entry),
        score: (f64::from(ranked.score) * 1000.0).round() / 1000.0,
        line,
        snippet,
        explain: if explain {
            ranked.reasons.clone()
        } else {
            Vec::new()
        },
    }
}
