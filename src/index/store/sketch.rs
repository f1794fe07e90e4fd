//! A few bytes per document that tell how much wording two documents share.

use xxhash_rust::xxh3::xxh3_64;

pub const SLOTS: usize = 32;
/// With fewer words, too many slots would stay empty.
const MIN_WORDS: usize = 50;

/// A one-permutation MinHash: each run of three words falls into one slot, which keeps a byte of
/// its smallest hash. Two sketches agree in about that share of slots which their texts' runs do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Sketch(pub [u8; SLOTS]);

impl Sketch {
    /// In how many slots the two agree.
    pub fn agreement(&self, other: &Self) -> usize {
        self.0
            .iter()
            .zip(&other.0)
            .filter(|(one, other)| one == other)
            .count()
    }
}

/// Takes a document's words in order.
pub struct SketchBuilder {
    smallest: [u64; SLOTS],
    runs: Runs,
    words: usize,
}

impl SketchBuilder {
    pub fn new() -> Self {
        Self {
            smallest: [u64::MAX; SLOTS],
            runs: Runs::default(),
            words: 0,
        }
    }

    pub fn add(&mut self, word: &[u8]) {
        let hash = self.runs.ending_in(word);
        let slot = &mut self.smallest[hash as usize % SLOTS];
        *slot = hash.min(*slot);
        self.words += 1;
    }

    /// `None` if there are too few words.
    pub fn finish(self) -> Option<Sketch> {
        // The lowest bits chose the slot, and the highest are zero in any minimum.
        (self.words >= MIN_WORDS).then(|| Sketch(self.smallest.map(|hash| (hash >> 8) as u8)))
    }
}

/// Hashes each word of a text together with the two before it.
#[derive(Default)]
pub struct Runs([u64; 2]);

impl Runs {
    pub fn ending_in(&mut self, word: &[u8]) -> u64 {
        let ([first, second], third) = (self.0, xxh3_64(word));
        self.0 = [second, third];
        first.rotate_left(42) ^ second.rotate_left(21) ^ third
    }
}
