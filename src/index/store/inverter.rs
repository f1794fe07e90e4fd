//! Turns the words of a layer's documents into a dictionary and a posting list for each word.

use std::ops::Range;

use foldhash::HashMap;
use tantivy_fst::MapBuilder;

use super::posting_list::PostingListWriter;
use super::sketch::SketchBuilder;
use crate::document::words::{self, Cut, english};

/// Gathers one field, a document at a time.
#[derive(Default)]
pub struct Inverter {
    /// The number of each word in `words`. The table stays small this way, and so in the CPU's cache.
    numbers: HashMap<Box<str>, u32>,
    words: Vec<Word>,
    doc: u32,
    /// The number of positions that the document has taken so far.
    pub positions: u32,
    /// The number of the document's words that are no stop words.
    pub length: u32,
}

struct Word {
    list: PostingListWriter,
    is_stop_word: bool,
}

impl Inverter {
    pub fn start_document(&mut self, doc: u32) {
        (self.doc, self.positions, self.length) = (doc, 0, 0);
    }

    /// Adds every word with its position.
    pub fn add_words(&mut self, text: &str, sketch: &mut Option<SketchBuilder>) {
        words::each(text, |word, cut, _| {
            if cut != Cut::Part {
                self.positions += 1;
                if let Some(sketch) = sketch {
                    sketch.add(word.as_bytes());
                }
            }
            self.add(word, Some(self.positions - 1));
        });
    }

    /// For a field without positions, in which no phrase is sought.
    pub fn add_telling_words(&mut self, text: &str) {
        words::each(text, |word, _, _| {
            if !english::is_stop_word(word) {
                self.add_key(word);
            }
        });
    }

    /// Leaves a position empty, so that no phrase spans it.
    pub fn add_gap(&mut self) {
        self.positions += 1;
    }

    pub fn add_key(&mut self, key: &str) {
        self.add(key, None);
    }

    #[inline]
    fn add(&mut self, word: &str, position: Option<u32>) {
        let number = match self.numbers.get(word) {
            Some(number) => *number,
            None => self.add_to_vocabulary(word),
        };
        let word = &mut self.words[number as usize];
        word.list.add(self.doc, position);
        self.length += u32::from(!word.is_stop_word);
    }

    fn add_to_vocabulary(&mut self, word: &str) -> u32 {
        let number = self.words.len() as u32;
        self.numbers.insert(word.into(), number);
        self.words.push(Word {
            list: PostingListWriter::default(),
            is_stop_word: english::is_stop_word(word),
        });
        number
    }

    /// Appends the posting lists to `bytes`, and then a dictionary that gives the offset of each.
    /// Returns where the dictionary lies.
    pub fn write_to(mut self, bytes: &mut Vec<u8>) -> Range<u64> {
        const SOUND: &str = "the words are sorted, and the dictionary is built in memory";
        let mut vocabulary = Vec::from_iter(self.numbers);
        vocabulary.sort_unstable();
        let mut dictionary = MapBuilder::memory();
        for (word, number) in vocabulary {
            dictionary.insert(&*word, bytes.len() as u64).expect(SOUND);
            self.words[number as usize].list.write_to(bytes);
        }
        let start = bytes.len() as u64;
        bytes.extend(dictionary.into_inner().expect(SOUND));
        start..bytes.len() as u64
    }
}
