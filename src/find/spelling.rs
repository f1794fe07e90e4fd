//! What a word that the tree does not hold may have meant.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use levenshtein_automata::LevenshteinAutomatonBuilder;

use super::filter::Selection;
use crate::document::words::english;
use crate::index::View;
use crate::index::store::LiveLayer;
use crate::index::store::field::Field;
use crate::index::store::postings::{Pattern, Spelling};

/// Shorter words are one slip away from too many others.
const MIN_LETTERS: usize = 4;
const MAX_SUGGESTIONS: usize = 3;

static ONE_SLIP: LazyLock<LevenshteinAutomatonBuilder> =
    LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));

/// The commonest words of the tree that are one slip away from `word`. People seldom get the first
/// letter wrong, so `sentry` does not become `entry`.
pub fn one_slip_from(view: View, selection: &Selection, word: &str) -> Vec<String> {
    if !may_be_misspelt(word) {
        return Vec::new();
    }
    let automaton = ONE_SLIP.build_dfa(word);
    let starts_alike = |other: &str| {
        let mut letters = word.chars();
        let (first, second) = (letters.next(), letters.next());
        other.chars().next() == first || other.chars().take(2).eq(second.into_iter().chain(first))
    };
    commonest(view, selection, |layer| {
        let mut near = layer.near_spellings(&automaton, word.is_ascii());
        near.retain(|spelling| starts_alike(&spelling.word));
        near
    })
}

/// The commonest words of the tree that start with `start`.
pub fn starting_with(view: View, selection: &Selection, start: &str) -> Vec<String> {
    if !may_be_misspelt(start) {
        return Vec::new();
    }
    commonest(view, selection, |layer| {
        layer.spellings(Field::Body, &Pattern::Prefix(start.into()))
    })
}

/// `v3` is not a misspelt `v2`.
fn may_be_misspelt(word: &str) -> bool {
    word.chars().count() >= MIN_LETTERS && word.chars().all(char::is_alphabetic)
}

/// Counts only documents that the caller may see, so that no private word is ever suggested.
fn commonest(
    view: View,
    selection: &Selection,
    find: impl Fn(&LiveLayer) -> Vec<Spelling>,
) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for layer in view.layers() {
        for spelling in find(layer) {
            let mut count = 0;
            layer.each_posting(&spelling, |doc, _| {
                count += usize::from(
                    layer
                        .entry(doc)
                        .is_some_and(|entry| selection.may_see(entry)),
                );
            });
            let is_word = spelling.word.chars().all(char::is_alphabetic);
            if count > 0 && is_word && !english::is_stop_word(&spelling.word) {
                *counts.entry(spelling.word).or_default() += count;
            }
        }
    }
    let mut found = Vec::from_iter(counts);
    found.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    found
        .into_iter()
        .take(MAX_SUGGESTIONS)
        .map(|(word, _)| word)
        .collect()
}
