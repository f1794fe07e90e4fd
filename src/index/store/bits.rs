//! A set of a layer's documents.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bits(pub Vec<u64>);

impl Bits {
    pub fn contains(&self, doc: u32) -> bool {
        self.0.get(doc as usize / 64).is_some_and(|word| word >> (doc % 64) & 1 == 1)
    }

    pub fn insert(&mut self, doc: u32) {
        let word = doc as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (doc % 64);
    }

    /// The set that a bitwise `operation` makes of this one and `other`.
    pub fn combine(&self, other: &Self, operation: fn(u64, u64) -> u64) -> Self {
        let word = |bits: &Self, at: usize| bits.0.get(at).copied().unwrap_or(0);
        Self(
            (0..self.0.len().max(other.0.len()))
                .map(|at| operation(word(self, at), word(other, at)))
                .collect(),
        )
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let words = (0u32..).zip(&self.0).filter(|(_, word)| **word != 0);
        let without_lowest = |word: &u64| Some(word & (word - 1)).filter(|rest| *rest != 0);
        let remainders = move |word: u64| std::iter::successors(Some(word), without_lowest);
        words.flat_map(move |(at, word)| remainders(*word).map(move |rest| at * 64 + rest.trailing_zeros()))
    }
}

impl FromIterator<u32> for Bits {
    fn from_iter<I: IntoIterator<Item = u32>>(docs: I) -> Self {
        let mut bits = Self::default();
        docs.into_iter().for_each(|doc| bits.insert(doc));
        bits
    }
}
