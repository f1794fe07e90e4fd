//! Finds words, and runs of words, in one layer.

use fixedbitset::FixedBitSet;
use levenshtein_automata::{DFA, Distance, SINK_STATE};
use tantivy_fst::map::Stream;
use tantivy_fst::{Automaton, IntoStreamer, Streamer};

use super::LiveLayer;
use super::field::Field;
use super::posting_list::{END, PostingList};
use crate::document::words::english;

/// Which indexed words a query word stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Exact(String),
    Prefix(String),
    /// Every word with this English stem.
    Stem(String),
}

/// An indexed word, and where its postings lie.
pub struct Spelling {
    pub word: String,
    offset: u64,
}

/// The postings of several spellings, read as one.
pub struct Cursor<'a>(Vec<PostingList<'a>>);

impl LiveLayer {
    /// The words in `field` that fit `pattern`. Some may occur only in dead documents.
    pub fn spellings(&self, field: Field, pattern: &Pattern) -> Vec<Spelling> {
        let dictionary = self.layer.dictionary(field);
        let (start, stem) = match pattern {
            Pattern::Exact(word) => {
                return Vec::from_iter(dictionary.get(word).map(|offset| Spelling {
                    word: word.clone(),
                    offset,
                }));
            }
            Pattern::Prefix(start) => (start.as_str(), None),
            Pattern::Stem(stem) => (english::common_start(stem), Some(stem)),
        };
        let end = [start.as_bytes(), &[0xff]].concat();
        let with_start = dictionary.range().ge(start).lt(end).into_stream();
        spellings_in(with_start, |word| {
            stem.is_none_or(|stem| english::has_stem(word, stem))
        })
    }

    /// The words of the body that `automaton` accepts.
    pub fn near_spellings(&self, automaton: &DFA, alphabets_only: bool) -> Vec<Spelling> {
        let near = Near {
            automaton,
            alphabets_only,
        };
        let dictionary = self.layer.dictionary(Field::Body);
        spellings_in(dictionary.search(near).into_stream(), |_| true)
    }

    /// Calls `visit` with each document, dead or not, that has `spelling`, and how often it does.
    pub fn each_posting(&self, spelling: &Spelling, mut visit: impl FnMut(u32, u32)) {
        let mut list = self.layer.posting_list(spelling.offset);
        while list.doc != END {
            visit(list.doc, list.count);
            list.advance();
        }
    }

    /// The documents, dead or not, with a word in `field` that fits `pattern`.
    pub fn docs_with(&self, field: Field, pattern: &Pattern) -> FixedBitSet {
        let mut docs = self.empty_set();
        for spelling in self.spellings(field, pattern) {
            self.each_posting(&spelling, |doc, _| docs.insert(doc as usize));
        }
        docs
    }

    /// A cursor over words of the body.
    pub fn cursor(&self, spellings: &[Spelling]) -> Cursor<'_> {
        let open = |spelling: &Spelling| self.layer.posting_list(spelling.offset);
        Cursor(spellings.iter().map(open).collect())
    }

    /// The documents, dead or not, in which each pattern stands at its offset from a common start,
    /// with those starts.
    pub fn sequence(&self, patterns: &[(u32, Pattern)]) -> Vec<(u32, Vec<u32>)> {
        let mut steps = Vec::new();
        for (offset, pattern) in patterns {
            let cursor = self.cursor(&self.spellings(Field::Body, pattern));
            if cursor.0.is_empty() {
                return Vec::new();
            }
            let frequency: usize = cursor.0.iter().map(PostingList::size_hint).sum();
            steps.push((frequency, *offset, cursor));
        }
        steps.sort_by_key(|(frequency, ..)| *frequency);
        let (mut found, mut doc) = (Vec::new(), 0);
        while doc != END && !steps.is_empty() {
            if let Some(ahead) = steps
                .iter_mut()
                .map(|(.., cursor)| cursor.seek(doc))
                .find(|next| *next != doc)
            {
                doc = ahead;
                continue;
            }
            let (_, offset, rarest) = &mut steps[0];
            let mut starts: Vec<u32> = rarest
                .positions(doc)
                .iter()
                .filter_map(|at| at.checked_sub(*offset))
                .collect();
            for (_, offset, cursor) in &mut steps[1..] {
                let positions = if starts.is_empty() {
                    break;
                } else {
                    cursor.positions(doc)
                };
                starts.retain(|start| positions.binary_search(&(start + *offset)).is_ok());
            }
            found.extend((!starts.is_empty()).then_some((doc, starts)));
            doc += 1;
        }
        found
    }
}

fn spellings_in<A: Automaton>(mut words: Stream<A>, keep: impl Fn(&str) -> bool) -> Vec<Spelling> {
    let mut found = Vec::new();
    while let Some((word, offset)) = words.next() {
        let word = String::from_utf8_lossy(word);
        if keep(&word) {
            found.push(Spelling {
                word: word.into(),
                offset,
            });
        }
    }
    found
}

impl Cursor<'_> {
    /// Moves to the first document from `doc` on. A cursor never moves back.
    fn seek(&mut self, doc: u32) -> u32 {
        let next = self.0.iter_mut().map(|list| list.seek(doc));
        next.min().unwrap_or(END)
    }

    /// Where the words stand in `doc`, in order.
    pub fn positions(&mut self, doc: u32) -> Vec<u32> {
        self.seek(doc);
        let mut positions = Vec::new();
        for list in self.0.iter_mut().filter(|list| list.doc == doc) {
            positions.extend(list.positions());
        }
        positions.sort_unstable();
        positions
    }
}

struct Near<'a> {
    automaton: &'a DFA,
    /// Keeps to characters of one or two bytes.
    /// Spares a walk through every pair of Han characters, any of which could be the one slip.
    alphabets_only: bool,
}

impl Automaton for Near<'_> {
    type State = u32;

    fn start(&self) -> u32 {
        self.automaton.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.automaton.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        if self.alphabets_only && byte >= 0xe0 {
            SINK_STATE
        } else {
            self.automaton.transition(*state, byte)
        }
    }
}
