//! BM25F over title, summary and body, from exact statistics of the live documents, so that an
//! edited index ranks like a fresh one.

use rayon::prelude::*;

use super::{MatchedWords, Reason};
use crate::base::error::Result;
use crate::find::filter::Selection;
use crate::find::syntax::{Clause, Matcher};
use crate::index::store::LiveLayer;
use crate::index::store::postings::{Pattern, Spelling};
use crate::index::store::schema::Field;
use crate::index::{Entry, View};

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// For title, summary and body. The body holds the other two as well, so they count 2 and 4.
const FIELD_WEIGHTS: [f32; 3] = [1.0, 3.0, 1.0];
/// What a word gains by standing in the title or summary. Without it, a long body that repeats the
/// word would count as much.
const FEATURED: f32 = 0.3;
/// A small tree says little about how rare a word is, so it is judged as if the tree also held
/// this many documents of ordinary text.
const ORDINARY_DOCUMENTS: f32 = 1000.0;
/// A word among this many commonest is in every ordinary document; Zipf's law gives the rest.
const EVERYDAY_WORDS: f32 = 50.0;

/// The live documents that a caller may see, and their sizes.
pub struct Collection<'a> {
    pub view: View<'a>,
    pub selection: &'a Selection<'a>,
    documents: f32,
    mean_lengths: [f32; 3],
}

/// Where one clause matches.
pub struct Evidence {
    pub clause: Clause,
    /// The clause's weight times its rarity.
    pub weight: f32,
    pub layers: Vec<LayerEvidence>,
}

#[derive(Default)]
pub struct LayerEvidence {
    /// Each visible document that matches, in order, and how strongly.
    docs: Vec<(u32, f32)>,
    /// For a word, its spellings in the body.
    pub spellings: Vec<Spelling>,
    /// For a sequence, where it starts in each document.
    pub starts: Vec<(u32, Vec<u32>)>,
}

impl<'a> Collection<'a> {
    pub fn new(view: View<'a>, selection: &'a Selection) -> Self {
        let totals = view.store().totals();
        let mean_length =
            |field: usize| totals.words[field].max(1) as f32 / totals.filled[field].max(1) as f32;
        let documents = totals.filled[Field::Body as usize] as f32;
        Self { view, selection, documents, mean_lengths: std::array::from_fn(mean_length) }
    }

    pub fn evidence(&self, clause: Clause) -> Result<Evidence> {
        let gather = |layer| match &clause.matcher {
            Matcher::Word(patterns) => self.word(layer, patterns),
            Matcher::Sequence(sequence) => Ok(self.sequence(layer, layer.sequence(sequence)?)),
        };
        let layers: Vec<_> =
            self.view.layers().par_iter().with_min_len(3).map(gather).collect::<Result<_>>()?;
        let matches = layers.iter().map(|layer| layer.docs.len()).sum();
        let weight = clause.weight * self.rarity(matches) * self.specificity(&clause.typed, matches as f32);
        Ok(Evidence { clause, weight, layers })
    }

    /// The inverse document frequency of something that `matches` documents have.
    fn rarity(&self, matches: usize) -> f32 {
        let matches = matches as f32;
        (1.0 + ((self.documents - matches).max(0.0) + 0.5) / (matches + 0.5)).ln()
    }

    fn strength_in_body(&self, entry: Entry, count: usize) -> f32 {
        let body = Field::Body as usize;
        saturated(normalised(
            count as f32,
            entry.row().lengths[body].to_native() as f32,
            self.mean_lengths[body],
        ))
    }

    /// Less than 1 for a word that is common in the language, though rare in this tree.
    fn specificity(&self, word: &str, matches: f32) -> f32 {
        let share =
            crate::base::tokens::word_rank(word).map_or(0.0, |rank| (EVERYDAY_WORDS / rank as f32).min(1.0));
        let rarity = |matches: f32| (1.0 + (self.documents + ORDINARY_DOCUMENTS) / (matches + 0.5)).ln();
        rarity(matches + ORDINARY_DOCUMENTS * share) / rarity(matches)
    }

    fn word(&self, layer: &LiveLayer, patterns: &[Pattern]) -> Result<LayerEvidence> {
        let mut spellings = Vec::new();
        for pattern in patterns {
            spellings.extend(layer.spellings(Field::Body, pattern)?);
        }
        spellings.sort_by(|a, b| a.word.cmp(&b.word));
        spellings.dedup_by(|a, b| a.word == b.word);
        if spellings.is_empty() {
            return Ok(LayerEvidence::default());
        }
        let (mut counts, mut matched, mut featured) =
            (vec![0.0; layer.len() as usize], layer.empty_set(), layer.empty_set());
        let rows = &layer.layer.table().rows;
        for field in Field::TEXT {
            let at = field as usize;
            let mut add = |doc: u32, count: u32| {
                let length = rows[doc as usize].lengths[at].to_native() as f32;
                counts[doc as usize] +=
                    FIELD_WEIGHTS[at] * normalised(count as f32, length, self.mean_lengths[at]);
                if field == Field::Body {
                    matched.insert(doc as usize)
                } else {
                    featured.insert(doc as usize)
                }
            };
            for spelling in &spellings {
                match field {
                    Field::Body => layer.each_posting(field, spelling, &mut add)?,
                    _ => layer
                        .spellings(field, &Pattern::Exact(spelling.word.clone()))?
                        .iter()
                        .try_for_each(|it| layer.each_posting(field, it, &mut add))?,
                }
            }
        }
        let strength = |doc: u32| {
            saturated(counts[doc as usize]) + if featured.contains(doc as usize) { FEATURED } else { 0.0 }
        };
        let docs = matched
            .ones()
            .map(|doc| doc as u32)
            .filter(|doc| self.visible(layer, *doc).is_some())
            .map(|doc| (doc, strength(doc)))
            .collect();
        Ok(LayerEvidence { docs, spellings, starts: Vec::new() })
    }

    fn sequence(&self, layer: &LiveLayer, starts: Vec<(u32, Vec<u32>)>) -> LayerEvidence {
        let strength = |(doc, starts): &(u32, Vec<u32>)| {
            Some((*doc, self.strength_in_body(self.visible(layer, *doc)?, starts.len())))
        };
        LayerEvidence { docs: starts.iter().filter_map(strength).collect(), spellings: Vec::new(), starts }
    }

    fn visible<'l>(&self, layer: &'l LiveLayer, doc: u32) -> Option<Entry<'l>> {
        layer.entry(doc).filter(|entry| self.selection.may_see(*entry))
    }
}

impl Evidence {
    pub fn is_empty(&self) -> bool {
        self.layers.iter().all(|layer| layer.docs.is_empty())
    }

    /// Gives each document the better of what it has here and in `wider`, which includes these.
    pub fn widen(self, mut wider: Self) -> Self {
        if self.is_empty() {
            return wider;
        }
        for (own, all) in self.layers.iter().zip(&mut wider.layers) {
            let mut own = own.docs.iter().peekable();
            for (doc, strength) in &mut all.docs {
                let exact = own.next_if(|(other, _)| other == doc).map_or(0.0, |(_, strength)| *strength);
                *strength = exact.max(*strength * wider.weight / self.weight);
            }
        }
        let layers = self
            .layers
            .into_iter()
            .zip(wider.layers)
            .map(|(own, all)| LayerEvidence { docs: all.docs, ..own });
        Self { layers: layers.collect(), ..self }
    }
}

/// A count, discounted for the length of the text that it is in.
pub fn normalised(count: f32, length: f32, mean_length: f32) -> f32 {
    count / (1.0 - B + B * length / mean_length)
}

/// Each further occurrence tells less than the one before.
pub fn saturated(count: f32) -> f32 {
    count * (K1 + 1.0) / (count + K1)
}

/// The score of each of a layer's `len` documents; 0 for those that lack a required phrase.
pub fn scores(evidence: &[Evidence], layer: usize, len: u32) -> Vec<f32> {
    let mut scores = vec![0.0; len as usize];
    for clause in evidence {
        for (doc, strength) in &clause.layers[layer].docs {
            scores[*doc as usize] += clause.weight * strength;
        }
    }
    for clause in evidence.iter().filter(|it| it.clause.is_required) {
        let mut kept = vec![0.0; len as usize];
        clause.layers[layer].docs.iter().for_each(|(doc, _)| kept[*doc as usize] = scores[*doc as usize]);
        scores = kept;
    }
    scores
}

pub fn reasons(evidence: &[Evidence], layer: usize, doc: u32) -> impl Iterator<Item = Reason> {
    evidence.iter().filter_map(move |clause| {
        let docs = &clause.layers[layer].docs;
        let (_, strength) = docs[docs.binary_search_by_key(&doc, |(doc, _)| *doc).ok()?];
        Some(Reason { cause: format!("`{}`", clause.clause.typed), points: clause.weight * strength })
    })
}

pub fn matched_words(evidence: &[Evidence]) -> MatchedWords {
    let mut words = MatchedWords::default();
    for (index, clause) in evidence.iter().enumerate() {
        for spelling in clause.layers.iter().flat_map(|layer| &layer.spellings) {
            words.entry(spelling.word.clone()).or_insert((index, clause.weight));
        }
    }
    words
}
