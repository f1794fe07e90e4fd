//! Compares two sequences of lines or words.

use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, InternedInput};

/// The items `old` are replaced by the items `new`. Either may be empty.
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The changes that lead from `old` to `new`, in order. What lies between them is equal.
pub fn hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let widened = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks()
        .map(|hunk| Hunk {
            old: widened(hunk.before),
            new: widened(hunk.after),
        })
        .collect()
}

/// The lines of `text`, each with its end.
pub fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}
