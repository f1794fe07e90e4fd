//! Finds the documents of one layer that an FTS5 expression matches.
//!
//! The index has one run of words for each document: its frontmatter's values, then its body.
//! FTS5's columns are stretches of that run, or short texts that the index keeps whole.

use fixedbitset::FixedBitSet;

use super::fts::{COLUMNS, Column, Expression, Near, Phrase};
use crate::document::words::{self, Cut};
use crate::index::Entry;
use crate::index::store::field::Field;
use crate::index::store::postings::Pattern;
use crate::index::store::{LiveLayer, keys};

/// The most words that a key is taken to have, in a phrase that runs on into its value.
const KEY_WORDS: usize = 4;

impl Expression {
    /// The documents that match, dead ones perhaps among them.
    pub fn matches(&self, layer: &LiveLayer) -> FixedBitSet {
        let (parts, combine): (_, fn(&mut FixedBitSet, &FixedBitSet)) = match self {
            Self::Any(parts) => (parts, FixedBitSet::union_with),
            Self::All(parts) => (parts, FixedBitSet::intersect_with),
            Self::Without(parts) => (parts, FixedBitSet::difference_with),
            Self::Near(near) => return near.matches(layer),
        };
        let mut found = parts.iter().map(|part| part.matches(layer));
        let mut docs = found.next().unwrap_or_default();
        for other in found {
            combine(&mut docs, &other);
        }
        docs
    }
}

impl Near {
    fn matches(&self, layer: &LiveLayer) -> FixedBitSet {
        let [
            phrase @ Phrase {
                is_initial: false, ..
            },
        ] = &self.phrases[..]
        else {
            return self.by_position(layer);
        };
        let mut docs = match &phrase.words[..] {
            [(_, word)] if self.is_anywhere() => layer.docs_with(Field::Body, word),
            _ => self.by_position(layer),
        };
        if self.columns.contains(&Column::Spec) {
            for term in phrase.key_terms() {
                docs.union_with(&layer.docs_with(Field::Keys, &term));
            }
        }
        docs
    }

    fn by_position(&self, layer: &LiveLayer) -> FixedBitSet {
        let found = self
            .phrases
            .iter()
            .map(|phrase| layer.sequence(&phrase.words));
        let found = Vec::from_iter(found);
        let starts_in = |doc: u32| {
            let starts = found.iter().map(|docs| {
                let at = docs.binary_search_by_key(&doc, |(doc, _)| *doc).ok()?;
                Some(&docs[at].1[..])
            });
            starts.collect::<Option<Vec<&[u32]>>>()
        };
        let is_match = |doc: &u32| {
            let (Some(entry), Some(starts)) = (layer.entry(*doc), starts_in(*doc)) else {
                return false;
            };
            (self.is_anywhere() && self.phrases.len() == 1 && !self.phrases[0].is_initial)
                || self
                    .columns
                    .iter()
                    .any(|column| self.is_among(&self.starts_in(*column, entry, &starts)))
        };
        found
            .first()
            .into_iter()
            .flatten()
            .map(|(doc, _)| *doc)
            .filter(is_match)
            .map(|doc| doc as usize)
            .collect()
    }

    /// Where each phrase starts in `column`, given where it does in the whole document.
    fn starts_in(&self, column: Column, entry: Entry, starts: &[&[u32]]) -> Vec<Vec<u32>> {
        let between = |first: u32, end: u32| {
            let within = |all: &&[u32]| {
                all.iter()
                    .filter(|at| **at < end)
                    .filter_map(|at| at.checked_sub(first))
                    .collect()
            };
            starts.iter().map(within).collect()
        };
        let text = match column {
            Column::Spec => return between(0, body_start(entry)),
            Column::Body => return between(body_start(entry), u32::MAX),
            Column::Title => Some(entry.title()),
            Column::Id => entry.id(),
            Column::Kind => entry.kind(),
            Column::State => entry.state(),
        };
        self.phrases
            .iter()
            .map(|phrase| phrase.starts_in(text.unwrap_or_default()))
            .collect()
    }

    /// Whether some phrase starts at a place that every other one ends close enough before.
    fn is_among(&self, starts: &[Vec<u32>]) -> bool {
        let reaches = |last: u32, phrase: &Phrase, starts: &[u32]| {
            let nearest = starts[..starts.partition_point(|start| *start <= last)].last();
            nearest.is_some_and(|start| {
                last - start <= self.distance.saturating_add(phrase.len())
                    && (!phrase.is_initial || *start == 0)
            })
        };
        let mut lasts = starts.iter().flatten();
        lasts.any(|last| {
            self.phrases
                .iter()
                .zip(starts)
                .all(|(phrase, starts)| reaches(*last, phrase, starts))
        })
    }

    fn is_anywhere(&self) -> bool {
        self.columns.len() == COLUMNS.len()
    }
}

impl Phrase {
    /// processkit indexes `spec` as JSON, where a phrase can match within a key, or a key with its
    /// value: `"priority high"`.
    fn key_terms(&self) -> Vec<Pattern> {
        let with_value = |(gap, _)| {
            let term = keys::field(&[&self.text[..gap]], &self.text[gap..]);
            if self.is_prefix {
                Pattern::Prefix(term)
            } else {
                Pattern::Exact(term)
            }
        };
        let in_key = Pattern::Prefix(keys::spec_key(&self.text, self.is_prefix));
        self.text
            .match_indices(' ')
            .take(KEY_WORDS)
            .map(with_value)
            .chain([in_key])
            .collect()
    }

    fn starts_in(&self, text: &str) -> Vec<u32> {
        let mut whole_words = Vec::new();
        words::each(text, |word, cut, _| {
            whole_words.extend((cut != Cut::Part).then(|| word.to_owned()))
        });
        let stands_at = |at: u32, pattern: &Pattern| match (whole_words.get(at as usize), pattern) {
            (None, _) => false,
            (Some(word), Pattern::Prefix(start)) => word.starts_with(start),
            (Some(word), Pattern::Exact(wanted) | Pattern::Stem(wanted)) => word == wanted,
        };
        let starts_at = |start: &u32| {
            self.words
                .iter()
                .all(|(offset, word)| stands_at(start + offset, word))
        };
        (0..whole_words.len() as u32).filter(starts_at).collect()
    }
}

/// The position of the first word after the frontmatter.
fn body_start(entry: Entry) -> u32 {
    let passages = entry.passages();
    match passages
        .iter()
        .position(|passage| !passage.lead.is_frontmatter())
    {
        None => u32::MAX,
        Some(0) => 0,
        Some(first) => entry.record().word_starts[first - 1].into(),
    }
}
