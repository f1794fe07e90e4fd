//! The bytes that say where one word occurs. Every number is a varint.
//!
//! ```text
//! list      = length of documents, documents, positions
//! documents = for each: (gap from the one before) << 1 | (count == 1), then any other count
//! positions = for each document, a gap for each occurrence
//! ```
//!
//! Positions stand apart, since most queries read them for only a few documents.

use integer_encoding::{VarInt, VarIntWriter};

/// The number of the document after a list's last.
pub const END: u32 = u32::MAX;

/// Takes a word's occurrences in order.
#[derive(Default)]
pub struct PostingListWriter {
    documents: Vec<u8>,
    positions: Vec<u8>,
    /// The last document in `documents`.
    written_doc: u32,
    /// The document that is being counted, which is not in `documents` yet.
    doc: u32,
    count: u32,
    position: u32,
}

impl PostingListWriter {
    #[inline]
    pub fn add(&mut self, doc: u32, position: Option<u32>) {
        if doc != self.doc {
            self.end_document();
            self.doc = doc;
        }
        self.count += 1;
        if let Some(position) = position {
            push(&mut self.positions, position - self.position);
            self.position = position;
        }
    }

    pub fn write_to(&mut self, bytes: &mut Vec<u8>) {
        self.end_document();
        push(bytes, self.documents.len() as u32);
        bytes.extend_from_slice(&self.documents);
        bytes.extend_from_slice(&self.positions);
    }

    fn end_document(&mut self) {
        if self.count == 0 {
            return;
        }
        let gap = self.doc - self.written_doc;
        push(&mut self.documents, gap << 1 | u32::from(self.count == 1));
        if self.count > 1 {
            push(&mut self.documents, self.count);
        }
        (self.written_doc, self.count, self.position) = (self.doc, 0, 0);
    }
}

/// Stands at one document of a list, and only moves forward.
pub struct PostingList<'a> {
    pub doc: u32,
    /// How often the word occurs in `doc`.
    pub count: u32,
    documents: &'a [u8],
    positions: &'a [u8],
    /// How many of `positions` belong to the documents before `doc`.
    passed: usize,
}

impl<'a> PostingList<'a> {
    /// The list with which `bytes` start, at its first document.
    pub fn new(mut bytes: &'a [u8]) -> Self {
        let length = take(&mut bytes) as usize;
        let (documents, positions) = bytes.split_at(length);
        let mut list = Self {
            doc: 0,
            count: 0,
            documents,
            positions,
            passed: 0,
        };
        list.advance();
        list
    }

    /// About how many documents are still to come.
    pub fn size_hint(&self) -> usize {
        self.documents.len()
    }

    #[inline]
    pub fn advance(&mut self) {
        self.passed += self.count as usize;
        if self.documents.is_empty() {
            (self.doc, self.count) = (END, 0);
            return;
        }
        let code = take(&mut self.documents);
        self.doc += code >> 1;
        self.count = if code & 1 == 1 {
            1
        } else {
            take(&mut self.documents)
        };
    }

    /// Moves to the first document from `doc` on, and returns it.
    pub fn seek(&mut self, doc: u32) -> u32 {
        while self.doc < doc {
            self.advance();
        }
        self.doc
    }

    /// Where the word stands in the current document, in order.
    pub fn positions(&mut self) -> impl Iterator<Item = u32> + use<'a> {
        self.positions = skip(self.positions, std::mem::take(&mut self.passed));
        let (mut gaps, mut position) = (self.positions, 0);
        (0..self.count).map(move |_| {
            position += take(&mut gaps);
            position
        })
    }
}

#[inline]
fn push(bytes: &mut Vec<u8>, number: u32) {
    if number < 0x80 {
        bytes.push(number as u8);
    } else {
        bytes
            .write_varint(number)
            .expect("a vector takes any write");
    }
}

#[inline]
fn take(bytes: &mut &[u8]) -> u32 {
    let (number, length) = u64::decode_var(bytes).expect("the list is as it was written");
    *bytes = &bytes[length..];
    number as u32
}

/// `bytes` after `numbers` varints, each of which ends in its only byte below 0x80.
fn skip(mut bytes: &[u8], mut numbers: usize) -> &[u8] {
    // So many bytes cannot hold more numbers than that, and counting them needs no branch.
    while numbers > 0 {
        let (passed, rest) = bytes.split_at(numbers);
        numbers -= passed.iter().filter(|byte| **byte < 0x80).count();
        bytes = rest;
    }
    bytes
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, btree_set};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_was_written_is_read_whichever_documents_are_passed_over(
            occurrences in btree_map(0..70_000u32, btree_set(0..40_000u32, 1..200), 1..20),
            stride in 1..4usize,
        ) {
            let mut writer = PostingListWriter::default();
            for (doc, positions) in &occurrences {
                positions.iter().for_each(|position| writer.add(*doc, Some(*position)));
            }
            let mut bytes = Vec::new();
            writer.write_to(&mut bytes);

            let mut list = PostingList::new(&bytes);
            for (doc, positions) in occurrences.iter().step_by(stride) {
                prop_assert_eq!(list.seek(*doc), *doc);
                prop_assert!(list.positions().eq(positions.iter().copied()));
            }
            prop_assert_eq!(list.seek(70_000), END);
        }
    }
}
