//! Scores the ranker against labelled queries.

use std::path::Path;

use ctxdex::Snapshot;
use ctxdex::find::search::SearchRequest;
use ctxdex::serve::load::{self, LoadRequest};
use serde::Deserialize;

/// One line of a `queries.jsonl`.
#[derive(Deserialize)]
pub struct Labelled {
    text: String,
    relevant: Vec<String>,
}

/// Means over the queries.
#[derive(Debug, Default)]
pub struct Scores {
    pub ndcg_at_10: f64,
    /// The share with a relevant document among the first five hits.
    pub in_top_5: f64,
    /// What reading those five files would cost.
    pub top_5_tokens: f64,
    /// The share for which `load` gives text of a relevant document.
    pub in_load: f64,
    /// What that `load` prints.
    pub load_tokens: f64,
}

pub fn read(path: &Path) -> std::io::Result<Vec<Labelled>> {
    let text = std::fs::read_to_string(path)?;
    text.lines()
        .map(|line| Ok(serde_json::from_str(line)?))
        .collect()
}

pub fn score(snapshot: &Snapshot, queries: &[Labelled]) -> ctxdex::base::error::Result<Scores> {
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let (mut sums, share) = (Scores::default(), 1.0 / queries.len() as f64);
    for Labelled { text, relevant } in queries {
        let hits = snapshot.search(&SearchRequest::new(text))?.hits;
        let ranks: Vec<usize> = (0..hits.len())
            .filter(|rank| relevant.contains(&hits[*rank].item.path))
            .collect();
        let ideal: f64 = (0..relevant.len().min(10)).map(gain).sum();
        sums.ndcg_at_10 += share * ranks.iter().copied().map(gain).sum::<f64>() / ideal;
        sums.in_top_5 += share * f64::from(ranks.first().is_some_and(|rank| *rank < 5));
        sums.top_5_tokens += share
            * hits
                .iter()
                .take(5)
                .map(|hit| hit.item.tokens as f64)
                .sum::<f64>();

        let loaded = load::run(snapshot.view(), &LoadRequest::new(text))?;
        sums.in_load += share
            * f64::from(
                loaded
                    .parts
                    .iter()
                    .any(|part| relevant.contains(&part.path)),
            );
        sums.load_tokens += share * loaded.tokens as f64;
    }
    Ok(sums)
}
