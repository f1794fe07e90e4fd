//! What a word that the tree does not hold may have meant.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use levenshtein_automata::LevenshteinAutomatonBuilder;

use super::filter::Selection;
use crate::base::error::Result;
use crate::document::words::english;
use crate::index::View;
use crate::index::store::LiveLayer;
use crate::index::store::postings::{Pattern, Spelling};
use crate::index::store::schema::Field;

/// Shorter words are one slip away from too many others.
const MIN_LETTERS: usize = 4;
const MAX_SUGGESTIONS: usize = 3;

static ONE_SLIP: LazyLock<LevenshteinAutomatonBuilder> =
    LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));

/// The commonest words that are one slip away from `word`, or else that start with it. A word with
/// a digit has none: `v3` is not a misspelt `v2`.
pub fn suggest(view: View, selection: &Selection, word: &str) -> Result<Vec<String>> {
    if word.chars().count() < MIN_LETTERS || !word.chars().all(char::is_alphabetic) {
        return Ok(Vec::new());
    }
    let automaton = ONE_SLIP.build_dfa(word);
    let start = Pattern::Prefix(word.into());
    let mut found = tally(view, selection, |layer| layer.near_spellings(&automaton, word.is_ascii()))?;
    if found.is_empty() {
        found = tally(view, selection, |layer| layer.spellings(Field::Body, &start))?;
    }
    found.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    Ok(found.into_iter().take(MAX_SUGGESTIONS).map(|(word, _)| word).collect())
}

/// Counts only documents that the caller may see, so that no private word is ever suggested.
fn tally(
    view: View,
    selection: &Selection,
    find: impl Fn(&LiveLayer) -> Result<Vec<Spelling>>,
) -> Result<Vec<(String, usize)>> {
    let mut counts = BTreeMap::new();
    for layer in view.layers() {
        for spelling in find(layer)? {
            let mut count = 0;
            layer.each_posting(Field::Body, &spelling, |doc, _| {
                count += usize::from(layer.entry(doc).is_some_and(|entry| selection.may_see(entry)));
            })?;
            if count > 0
                && spelling.word.chars().all(char::is_alphabetic)
                && !english::is_stop_word(&spelling.word)
            {
                *counts.entry(spelling.word).or_default() += count;
            }
        }
    }
    Ok(counts.into_iter().collect())
}
