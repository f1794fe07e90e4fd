//! Finds words, and runs of words, in one layer.

use fixedbitset::FixedBitSet;
use levenshtein_automata::{DFA, Distance, SINK_STATE};
use tantivy::postings::{Postings, SegmentPostings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, InvertedIndexReader, TERMINATED, TantivyError};

use super::LiveLayer;
use super::schema::Field;
use crate::base::error::Result;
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
    info: TermInfo,
}

/// The postings of several spellings, read as one.
pub struct Cursor(Vec<SegmentPostings>);

impl LiveLayer {
    /// The words in `field` that fit `pattern`. Some may occur only in dead documents.
    pub fn spellings(&self, field: Field, pattern: &Pattern) -> Result<Vec<Spelling>> {
        let terms = self.layer.words(field)?.terms();
        let (start, stem) = match pattern {
            Pattern::Exact(word) => {
                let info = terms.get(word).map_err(TantivyError::from)?;
                return Ok(Vec::from_iter(info.map(|info| Spelling {
                    word: word.clone(),
                    info,
                })));
            }
            Pattern::Prefix(start) => (start.as_str(), None),
            Pattern::Stem(stem) => (english::common_start(stem), Some(stem)),
        };
        let end = [start.as_bytes(), &[0xff]].concat();
        let mut stream = terms
            .range()
            .ge(start)
            .lt(end)
            .into_stream()
            .map_err(TantivyError::from)?;
        let mut found = Vec::new();
        while let Some((word, info)) = stream.next() {
            let word = String::from_utf8_lossy(word);
            if stem.is_none_or(|stem| english::has_stem(&word, stem)) {
                found.push(Spelling {
                    word: word.into(),
                    info: info.clone(),
                });
            }
        }
        Ok(found)
    }

    /// The words of the body that `automaton` accepts.
    pub fn near_spellings(&self, automaton: &DFA, alphabets_only: bool) -> Result<Vec<Spelling>> {
        let search = self.layer.words(Field::Body)?.terms().search(Near {
            automaton,
            alphabets_only,
        });
        let mut stream = search.into_stream().map_err(TantivyError::from)?;
        let mut found = Vec::new();
        while let Some((word, info)) = stream.next() {
            found.push(Spelling {
                word: String::from_utf8_lossy(word).into(),
                info: info.clone(),
            });
        }
        Ok(found)
    }

    /// Calls `visit` with each document, dead or not, that has `spelling`, and how often it does.
    pub fn each_posting(
        &self,
        field: Field,
        spelling: &Spelling,
        mut visit: impl FnMut(u32, u32),
    ) -> Result<()> {
        let words = self.layer.words(field)?;
        let blocks =
            words.read_block_postings_from_terminfo(&spelling.info, IndexRecordOption::WithFreqs);
        let mut blocks = blocks.map_err(TantivyError::from)?;
        while !blocks.docs().is_empty() {
            for (at, &doc) in blocks.docs().iter().enumerate() {
                visit(doc, blocks.freq(at));
            }
            blocks.advance();
        }
        Ok(())
    }

    /// The documents, dead or not, with a word in `field` that fits `pattern`.
    pub fn docs_with(&self, field: Field, pattern: &Pattern) -> Result<FixedBitSet> {
        let mut docs = self.empty_set();
        for spelling in self.spellings(field, pattern)? {
            self.each_posting(field, &spelling, |doc, _| docs.insert(doc as usize))?;
        }
        Ok(docs)
    }

    /// A cursor over words of the body.
    pub fn cursor(&self, spellings: &[Spelling]) -> Result<Cursor> {
        let words: &InvertedIndexReader = self.layer.words(Field::Body)?;
        let open = |spelling: &Spelling| {
            words.read_postings_from_terminfo(
                &spelling.info,
                IndexRecordOption::WithFreqsAndPositions,
            )
        };
        Ok(Cursor(
            spellings
                .iter()
                .map(open)
                .collect::<Result<_, _>>()
                .map_err(TantivyError::from)?,
        ))
    }

    /// The documents, dead or not, in which each pattern stands at its offset from a common start,
    /// with those starts.
    pub fn sequence(&self, patterns: &[(u32, Pattern)]) -> Result<Vec<(u32, Vec<u32>)>> {
        let mut steps = Vec::new();
        for (offset, pattern) in patterns {
            let spellings = self.spellings(Field::Body, pattern)?;
            if spellings.is_empty() {
                return Ok(Vec::new());
            }
            steps.push((
                spellings
                    .iter()
                    .map(|spelling| spelling.info.doc_freq)
                    .sum::<u32>(),
                *offset,
                self.cursor(&spellings)?,
            ));
        }
        steps.sort_by_key(|(frequency, ..)| *frequency);
        let (mut found, mut doc) = (Vec::new(), 0);
        while doc != TERMINATED && !steps.is_empty() {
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
        Ok(found)
    }
}

impl Cursor {
    /// Moves to the first document from `doc` on. A cursor never moves back.
    fn seek(&mut self, doc: u32) -> u32 {
        let next = self.0.iter_mut().map(|postings| {
            if postings.doc() < doc {
                postings.seek(doc)
            } else {
                postings.doc()
            }
        });
        next.min().unwrap_or(TERMINATED)
    }

    /// Where the words stand in `doc`, in order.
    pub fn positions(&mut self, doc: u32) -> Vec<u32> {
        self.seek(doc);
        let mut positions = Vec::new();
        for postings in self.0.iter_mut().filter(|postings| postings.doc() == doc) {
            postings.append_positions_with_offset(0, &mut positions);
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

impl tantivy_fst::Automaton for Near<'_> {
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
