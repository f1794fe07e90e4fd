//! Tells a command's flag, as in `rm -rf`, from a word to leave out, as in `plan -draft`.

use super::filter::Filter;
use super::rank;
use super::syntax::Query;
use crate::base::error::Result;
use crate::index::View;

/// How many dashed words of a query are looked up, and in how many documents each.
const MAX_FLAGS: usize = 8;
const MAX_DOCUMENTS: usize = 10;

/// The dashed words of `text` that some document writes just so, after the same word.
pub fn quoted_in_documents<'t>(view: View, text: &'t str) -> Result<Vec<&'t str>> {
    let terms: Vec<&str> = text.split_whitespace().collect();
    let is_dashed = |term: &str| {
        term.strip_prefix('-')
            .is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    };
    let (mut flags, filter) = (Vec::new(), Filter::default());
    for pair in terms
        .windows(2)
        .filter(|pair| is_dashed(pair[1]))
        .take(MAX_FLAGS)
    {
        let command = pair.join(" ");
        let query = Query::phrase(&command)?;
        let hits = rank::rank(view, &query, &filter, MAX_DOCUMENTS)?.hits;
        let mut readable = hits.iter().filter_map(|hit| view.outline(hit.entry).ok());
        if readable.any(|outline| outline.text.contains(&command)) {
            flags.push(pair[1]);
        }
    }
    Ok(flags)
}
