//! BM25F over title, summary and body, from exact statistics of the live documents, so that an
//! edited index ranks like a fresh one.

use rayon::prelude::*;

use super::{Cause, Reason};
use crate::base::tokens;
use crate::find::filter::Selection;
use crate::find::syntax::{Clause, Matcher};
use crate::index::store::LiveLayer;
use crate::index::store::field::Field;
use crate::index::store::postings::{Pattern, Spelling};
use crate::index::{Entry, View};

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// For title, summary and body. The body holds the other two as well, so they count 2 and 4.
const FIELD_WEIGHTS: [f32; 3] = [1.0, 3.0, 1.0];
/// What a term gains by standing in the title or summary. Without it, a long body that repeats the
/// term would count as much.
const FEATURED: f32 = 0.3;
/// A small tree says little about how rare a word is, so it is judged as if the tree also held
/// this many texts in ordinary English.
const ORDINARY_TEXTS: f32 = 1000.0;
/// A word among this many commonest is in every ordinary text; Zipf's law gives the rest.
const EVERYDAY_WORDS: f32 = 50.0;
/// A word beyond this many commonest is a name or a term of art.
const ORDINARY_WORDS: f32 = 30_000.0;
/// The length of a typical passage, without its stop words.
const PASSAGE_WORDS: f32 = 150.0;

const BODY: usize = Field::Body as usize;

/// The live documents that a caller may see, and their sizes.
pub struct Collection<'a> {
    pub view: View<'a>,
    pub selection: &'a Selection<'a>,
    documents: f32,
    /// About how many passages of the typical length the documents would make.
    pub passages: f32,
    mean_lengths: [f32; 3],
}

/// A clause of the query, and where it matches.
pub struct Term {
    pub clause: Clause,
    /// The clause's weight times its inverse document frequency.
    pub weight: f32,
    /// The same by its rarity among passages. In a few long documents, only this tells terms apart.
    pub passage_weight: f32,
    /// How much it would mean that no document has it, from 0 to 1. A small tree lacks most
    /// ordinary words by chance, whereas a name is absent because its subject is.
    pub surprise_if_absent: f32,
    pub layers: Vec<Postings>,
}

/// Where a term matches in one layer.
#[derive(Default)]
pub struct Postings {
    /// The visible documents that match, in order.
    matches: Vec<Match>,
    /// For a word, its spellings in the body.
    pub spellings: Vec<Spelling>,
    /// For a sequence, where it starts in each document.
    pub starts: Vec<(u32, Vec<u32>)>,
}

#[derive(Clone, Copy)]
struct Match {
    doc: u32,
    /// The saturated term frequency.
    strength: f32,
    /// About how many of the document's passages have the term.
    passages: f32,
    is_featured: bool,
}

/// How often a term occurs in one document.
#[derive(Clone, Copy, Default)]
struct Frequency {
    in_body: u32,
    /// The sum over the fields, each weighted and normalised by its length.
    weighted: f32,
    is_featured: bool,
}

impl<'a> Collection<'a> {
    pub fn new(view: View<'a>, selection: &'a Selection) -> Self {
        let totals = view.store().totals();
        let mean_length =
            |field: usize| totals.words[field].max(1) as f32 / totals.filled[field].max(1) as f32;
        let documents = totals.filled[BODY] as f32;
        let passages = documents.max(totals.words[BODY] as f32 / PASSAGE_WORDS);
        Self {
            view,
            selection,
            documents,
            passages,
            mean_lengths: std::array::from_fn(mean_length),
        }
    }

    /// Looks `clause` up in every layer.
    pub fn term(&self, clause: Clause) -> Term {
        let look_up = |layer: &LiveLayer| match &clause.matcher {
            Matcher::Word(patterns) => self.word_postings(layer, patterns),
            Matcher::Sequence(sequence) => self.sequence_postings(layer, layer.sequence(sequence)),
        };
        let layers: Vec<Postings> = self
            .view
            .layers()
            .par_iter()
            .with_min_len(3)
            .map(look_up)
            .collect();
        let matches = || layers.iter().flat_map(|postings| &postings.matches);
        // Whole numbers add up to the same in any order, however the layers came to be.
        let passages = matches()
            .map(|found| found.passages.round() as u64)
            .sum::<u64>() as f32;
        let commonness = share_of_ordinary_texts(&clause.typed);
        Term {
            weight: clause.weight * self.document_idf(matches().count() as f32, commonness),
            passage_weight: clause.weight * self.passage_idf(passages, commonness),
            surprise_if_absent: if commonness < EVERYDAY_WORDS / ORDINARY_WORDS {
                1.0
            } else {
                1.0 - (-commonness * self.passages).exp()
            },
            clause,
            layers,
        }
    }

    /// For each layer, the score of each document; 0 for those that lack a required phrase.
    pub fn scores(&self, terms: &[Term]) -> Vec<Vec<f32>> {
        let of_layer = |(index, layer): (usize, &LiveLayer)| {
            let mut scores = vec![0.0; layer.len() as usize];
            for term in terms {
                for found in &term.layers[index].matches {
                    scores[found.doc as usize] += term.weight * found.strength;
                }
            }
            for phrase in terms
                .iter()
                .filter(|term| term.clause.is_required && !term.is_absent())
            {
                let mut kept = vec![0.0; scores.len()];
                for found in &phrase.layers[index].matches {
                    kept[found.doc as usize] = scores[found.doc as usize];
                }
                scores = kept;
            }
            scores
        };
        self.view
            .layers()
            .iter()
            .enumerate()
            .map(of_layer)
            .collect()
    }

    /// BM25's inverse document frequency, lowered for a word that is rare in this tree but common
    /// in the language.
    fn document_idf(&self, matches: f32, commonness: f32) -> f32 {
        let idf = (1.0 + ((self.documents - matches).max(0.0) + 0.5) / (matches + 0.5)).ln();
        let with_ordinary =
            |matches: f32| (1.0 + (self.documents + ORDINARY_TEXTS) / (matches + 0.5)).ln();
        idf * with_ordinary(matches + ORDINARY_TEXTS * commonness) / with_ordinary(matches)
    }

    /// The inverse frequency among the tree's passages and as many again of ordinary English.
    pub fn passage_idf(&self, matches: f32, commonness: f32) -> f32 {
        let ordinary = self.passages.max(ORDINARY_TEXTS);
        (1.0 + (self.passages + ordinary) / (matches + ordinary * commonness + 0.5)).ln()
    }

    fn word_postings(&self, layer: &LiveLayer, patterns: &[Pattern]) -> Postings {
        let mut spellings = Vec::new();
        for pattern in patterns {
            spellings.extend(layer.spellings(Field::Body, pattern));
        }
        spellings.sort_by(|a, b| a.word.cmp(&b.word));
        spellings.dedup_by(|a, b| a.word == b.word);
        if spellings.is_empty() {
            return Postings::default();
        }
        let frequencies = (0..).zip(self.frequencies(layer, &spellings));
        let present = frequencies.filter(|(_, frequency)| frequency.in_body > 0);
        let matches = present
            .filter_map(|(doc, frequency)| Some(Match::new(self.visible(layer, doc)?, frequency)));
        Postings {
            matches: matches.collect(),
            spellings,
            starts: Vec::new(),
        }
    }

    /// How often any of `spellings` occurs in each document of the layer.
    fn frequencies(&self, layer: &LiveLayer, spellings: &[Spelling]) -> Vec<Frequency> {
        let mut frequencies = vec![Frequency::default(); layer.len() as usize];
        let rows = &layer.layer.table().rows;
        for field in Field::TEXT {
            let mut add = |doc: u32, count: u32| {
                let length = rows[doc as usize].lengths[field as usize].to_native() as f32;
                let normalised =
                    normalised(count as f32, length, self.mean_lengths[field as usize]);
                let frequency = &mut frequencies[doc as usize];
                frequency.weighted += FIELD_WEIGHTS[field as usize] * normalised;
                match field {
                    Field::Body => frequency.in_body += count,
                    _ => frequency.is_featured = true,
                }
            };
            for spelling in spellings {
                if field == Field::Body {
                    layer.each_posting(spelling, &mut add);
                } else if let Some(same) = layer
                    .spellings(field, &Pattern::Exact(spelling.word.clone()))
                    .first()
                {
                    layer.each_posting(same, &mut add);
                }
            }
        }
        frequencies
    }

    fn sequence_postings(&self, layer: &LiveLayer, starts: Vec<(u32, Vec<u32>)>) -> Postings {
        let to_match = |(doc, starts): &(u32, Vec<u32>)| {
            let entry = self.visible(layer, *doc)?;
            let weighted = normalised(
                starts.len() as f32,
                body_length(entry),
                self.mean_lengths[BODY],
            );
            Some(Match::new(
                entry,
                Frequency {
                    in_body: starts.len() as u32,
                    weighted,
                    is_featured: false,
                },
            ))
        };
        Postings {
            matches: starts.iter().filter_map(to_match).collect(),
            spellings: Vec::new(),
            starts,
        }
    }

    fn visible<'l>(&self, layer: &'l LiveLayer, doc: u32) -> Option<Entry<'l>> {
        layer
            .entry(doc)
            .filter(|entry| self.selection.may_see(*entry))
    }
}

impl Match {
    fn new(entry: Entry, frequency: Frequency) -> Self {
        let (count, passages) = (
            frequency.in_body as f32,
            (body_length(entry) / PASSAGE_WORDS).max(1.0),
        );
        Self {
            doc: entry.doc,
            strength: saturated(frequency.weighted)
                + if frequency.is_featured { FEATURED } else { 0.0 },
            // The expected number of passages that are hit, where a word tends to recur in place.
            passages: passages * count / (passages + count - 1.0),
            is_featured: frequency.is_featured,
        }
    }
}

impl Term {
    /// Whether no document has it.
    pub fn is_absent(&self) -> bool {
        self.layers
            .iter()
            .all(|postings| postings.matches.is_empty())
    }

    /// The words of the documents that it stands for. One may come several times.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.layers
            .iter()
            .flat_map(|postings| &postings.spellings)
            .map(|spelling| spelling.word.as_str())
    }

    /// Whether a document has it in its title or summary.
    pub fn is_featured_in(&self, layer: usize, doc: u32) -> bool {
        self.match_in(layer, doc)
            .is_some_and(|found| found.is_featured)
    }

    /// Gives each document the better of what it has here and in `wider`, which includes these.
    pub fn widen(&mut self, wider: Self) {
        let scale = wider.weight / self.weight;
        for (own, mut all) in self.layers.iter_mut().zip(wider.layers) {
            let mut exact = own.matches.iter().peekable();
            for found in &mut all.matches {
                let exact = exact.next_if(|exact| exact.doc == found.doc);
                found.strength =
                    (found.strength * scale).max(exact.map_or(0.0, |exact| exact.strength));
            }
            own.matches = all.matches;
        }
    }

    fn match_in(&self, layer: usize, doc: u32) -> Option<Match> {
        let matches = &self.layers[layer].matches;
        Some(matches[matches.binary_search_by_key(&doc, |found| found.doc).ok()?])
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

/// The share of the weight of `terms` that the document with the best of `scores` has.
#[cfg(feature = "semantic")]
pub fn coverage(terms: &[Term], scores: &[Vec<f32>]) -> f32 {
    let (mut best, mut best_score) = (None, 0.0);
    for (layer, scores) in scores.iter().enumerate() {
        for (doc, score) in (0..).zip(scores) {
            if *score > best_score {
                (best, best_score) = (Some((layer, doc)), *score);
            }
        }
    }
    let Some((layer, doc)) = best else { return 0.0 };
    let present = terms
        .iter()
        .filter(|term| term.match_in(layer, doc).is_some());
    let total: f32 = terms.iter().map(|term| term.weight).sum();
    present.map(|term| term.weight).sum::<f32>() / total
}

/// What each term adds to the score of one document.
pub fn reasons(terms: &[Term], layer: usize, doc: u32) -> impl Iterator<Item = Reason> {
    terms.iter().filter_map(move |term| {
        let points = term.weight * term.match_in(layer, doc)?.strength;
        Some(Reason {
            cause: Cause::Term(term.clause.typed.clone()),
            points,
        })
    })
}

fn share_of_ordinary_texts(word: &str) -> f32 {
    tokens::word_rank(word).map_or(0.0, |rank| (EVERYDAY_WORDS / rank as f32).min(1.0))
}

fn body_length(entry: Entry) -> f32 {
    entry.row().lengths[BODY].to_native() as f32
}
