//! Estimates Claude's token count, whose tokenizer is not public.
//!
//! The model is a weighted sum, so it compiles down to two lookups for each character: one by its
//! class and its predecessor's, one by the last three letters. No weight is negative, so more text
//! never costs less. `config/claude-estimator.toml` explains the weights.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::built_in::built_in;

/// The estimated Claude tokens in `text`, given its exact o200k count.
pub(super) fn estimate(text: &str, o200k: usize) -> usize {
    static MODEL: LazyLock<Model> =
        LazyLock::new(|| Model::compile(&built_in!("claude-estimator")));
    // Claude's vocabulary is the smaller one, so a lower count is the model straying on odd text.
    MODEL.weighted_sum(text, o200k).max(o200k)
}

/// Costs are whole thousandths of a token, which add up faster than floats, and exactly.
const UNITS_PER_TOKEN: u64 = 1000;
const UNITS_PER_SPELLING_STEP: u64 = UNITS_PER_TOKEN / 8;
const MAX_CLASSES: usize = 16;
const LETTER_BITS: usize = 5;
const TRIPLES: usize = 1 << (3 * LETTER_BITS);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Weights {
    o200k_weight: f64,
    classes: Vec<Class>,
    features: BTreeMap<String, Feature>,
    spelling: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Class {
    name: String,
    bytes: Vec<(u8, u8)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Feature {
    weight: f64,
    of: Vec<String>,
    after: Option<Vec<String>>,
}

struct Model {
    o200k_cost: u64,
    /// By a character's first byte.
    class_of: [u8; 256],
    /// By a character's first byte: 1 to 26 for a letter of either case, else 0.
    letter_of: [u8; 256],
    /// By the previous character's class, then this one's.
    pair_cost: [[u64; MAX_CLASSES]; MAX_CLASSES],
    /// By the last three letters, packed.
    spelling_steps: Box<[u8; TRIPLES]>,
}

impl Model {
    fn weighted_sum(&self, text: &str, o200k: usize) -> usize {
        // The remainders change nothing, but spare the loop its bounds checks.
        let class_of = |byte: u8| usize::from(self.class_of[usize::from(byte)]) % MAX_CLASSES;
        let (mut pairs, mut steps) = (0, 0);
        let (mut previous, mut triple) = (class_of(b'\n'), 0);
        for byte in text.bytes().filter(|byte| !is_continuation(*byte)) {
            let class = class_of(byte);
            triple = push_letter(triple, self.letter_of[usize::from(byte)]) % TRIPLES;
            pairs += self.pair_cost[previous][class];
            steps += u64::from(self.spelling_steps[triple]);
            previous = class;
        }
        let units = o200k as u64 * self.o200k_cost + pairs + steps * UNITS_PER_SPELLING_STEP;
        ((units + UNITS_PER_TOKEN / 2) / UNITS_PER_TOKEN) as usize
    }

    fn compile(weights: &Weights) -> Self {
        let mut class_of = [0; 256];
        for (index, class) in (0..).zip(&weights.classes) {
            for &(first, last) in &class.bytes {
                class_of[usize::from(first)..=usize::from(last)].fill(index);
            }
        }
        Self {
            o200k_cost: units(weights.o200k_weight),
            class_of,
            letter_of: std::array::from_fn(|byte| letter_number(byte as u8)),
            pair_cost: pair_costs(weights),
            spelling_steps: spelling_steps(weights),
        }
    }
}

fn pair_costs(weights: &Weights) -> [[u64; MAX_CLASSES]; MAX_CLASSES] {
    let mut costs = [[0; MAX_CLASSES]; MAX_CLASSES];
    for feature in weights.features.values() {
        for (row, previous) in weights.classes.iter().enumerate() {
            let follows = feature
                .after
                .as_ref()
                .is_none_or(|names| names.contains(&previous.name));
            for (column, class) in weights.classes.iter().enumerate() {
                if follows && feature.of.contains(&class.name) {
                    costs[row][column] += units(feature.weight);
                }
            }
        }
    }
    costs
}

fn spelling_steps(weights: &Weights) -> Box<[u8; TRIPLES]> {
    let mut steps = Box::new([0; TRIPLES]);
    for (key, row) in &weights.spelling {
        let context = key.bytes().map(letter_number).fold(0, push_letter);
        for (letter, digit) in (0..).zip(row.chars()) {
            let step = digit
                .to_digit(16)
                .expect("the embedded spelling rows are hexadecimal");
            steps[push_letter(context, letter)] = step as u8;
        }
    }
    // A word's first letter costs the same whatever the word before it ended in.
    let word_start = ..1 << LETTER_BITS;
    for forgotten in 1..=26 {
        steps.copy_within(word_start, forgotten << (2 * LETTER_BITS));
    }
    steps
}

fn push_letter(letters: usize, letter: u8) -> usize {
    letters << LETTER_BITS | usize::from(letter)
}

fn letter_number(byte: u8) -> u8 {
    if byte.is_ascii_alphabetic() {
        byte.to_ascii_lowercase() - b'a' + 1
    } else {
        0
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

fn units(tokens: f64) -> u64 {
    (tokens * UNITS_PER_TOKEN as f64).round() as u64
}
