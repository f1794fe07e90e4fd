//! `search`: ranked documents, each with its best passage.

use std::fmt;

use serde::Serialize;

use super::list::{archive_note, write_footer};
use super::rank::{Ranked, Ranking};
use super::snippet::snippet;
use super::syntax::Query;
use crate::base::error::Result;
use crate::base::text;
use crate::find::filter::{self, Filter};
use crate::find::list::{self, Item};
use crate::find::rank::{self, Reason};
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
        Self { text: text.into(), filter: Filter::default(), limit: 10, explain: false, semantic: None }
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
    pub notes: Vec<String>,
}

/// Ranks the documents that match any of the words.
pub fn run(view: View, request: &SearchRequest) -> Result<SearchReport> {
    let query = Query { semantic: request.semantic, ..Query::parse(&request.text)? };
    let ranking = rank::rank(view, &query, &request.filter, request.limit)?;
    let hits = ranking.hits.iter().map(|ranked| hit(view, ranked, &ranking, request.explain)).collect();
    Ok(SearchReport { total: ranking.total, hits, notes: ranking_notes(view, &ranking, &request.filter)? })
}

pub(crate) fn ranking_notes(view: View, ranking: &Ranking, filter: &Filter) -> Result<Vec<String>> {
    let mut notes = ranking.notes.clone();
    if ranking.total == 0 && ranking.filtered > 0 {
        notes.push(format!(
            "The filters left out {} that matched.",
            text::counted(ranking.filtered, "document")
        ));
        notes.extend(filter::unmet_conditions(view, filter)?);
    }
    notes.extend(archive_note(ranking.shelved));
    Ok(notes)
}

fn hit(view: View, ranked: &Ranked, ranking: &Ranking, explain: bool) -> Hit {
    let (line, snippet) = match view.outline(ranked.entry) {
        Ok(outline) => snippet(&outline, ranked.entry.role(), &ranked.passages, &ranking.words),
        Err(error) => (1, format!("[{error}]")),
    };
    Hit {
        item: list::item(view, ranked.entry),
        score: (f64::from(ranked.score) * 1000.0).round() / 1000.0,
        line,
        snippet,
        explain: if explain { ranked.reasons.clone() } else { Vec::new() },
    }
}

impl fmt::Display for Hit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}:{}  {}\n    {}", self.item.path, self.line, self.item.description(), self.snippet)?;
        if !self.explain.is_empty() {
            let parts: Vec<String> =
                self.explain.iter().map(|it| format!("{:+.2} {}", it.points, it.cause)).collect();
            writeln!(f, "    score {:.2}: {}", self.score, parts.join(", "))?;
        }
        Ok(())
    }
}

impl fmt::Display for SearchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.hits.iter().try_for_each(|hit| write!(f, "{hit}"))?;
        write_footer(f, self.total, self.hits.len(), &self.notes)
    }
}
