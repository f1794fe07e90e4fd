//! English stems and stop words.

use std::borrow::Cow;

use frostem::{Algorithm, Stemmer};

/// The Snowball stem: the same for `migrate`, `migrated` and `migration`.
pub fn stem(word: &str) -> Cow<'_, str> {
    Stemmer::new(Algorithm::English).stem(word)
}

/// Whether `word` is a form of `wanted`. Most words that merely start alike are too long to be.
pub fn has_stem(word: &str, wanted: &str) -> bool {
    const LONGEST_ENDING: usize = "izationally".len();
    word.len() <= wanted.len() + LONGEST_ENDING && stem(word) == wanted
}

/// How every regular form of a word with this stem begins. Stemming may respell an ending:
/// `hoping` gives `hope`, `happy` gives `happi`.
pub fn common_start(stem: &str) -> &str {
    let start = stem.strip_suffix(['e', 'i', 'y']).unwrap_or(stem);
    // `possibility` gives `possibl`.
    let start = if start.ends_with("bl") { &start[..start.len() - 1] } else { start };
    if start.len() >= 2 { start } else { stem }
}

/// Whether a lower-case word only holds a sentence together.
#[rustfmt::skip]
pub fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "an" | "the" | "this" | "that" | "these" | "those" | "some" | "any" | "each" | "all"
        | "both" | "few" | "more" | "most" | "other" | "such" | "same" | "own"
        | "i" | "me" | "my" | "myself" | "we" | "our" | "ours" | "you" | "your" | "yours" | "he"
        | "him" | "his" | "she" | "her" | "it" | "its" | "itself" | "they" | "them" | "their"
        | "what" | "which" | "who" | "whom" | "when" | "where" | "why" | "how"
        | "am" | "is" | "are" | "was" | "were" | "be" | "been" | "being" | "have" | "has" | "had"
        | "having" | "do" | "does" | "did" | "doing" | "can" | "could" | "will" | "would" | "should"
        | "and" | "but" | "or" | "nor" | "if" | "because" | "as" | "until" | "while" | "so" | "than"
        | "of" | "at" | "by" | "for" | "with" | "about" | "against" | "between" | "into" | "through"
        | "during" | "before" | "after" | "above" | "below" | "to" | "from" | "up" | "down" | "in"
        | "out" | "on" | "off" | "over" | "under"
        | "again" | "further" | "then" | "once" | "here" | "there" | "no" | "not" | "only" | "too"
        | "very" | "just" | "now" | "please"
        | "s" | "t" | "d" | "m" | "ll" | "re" | "ve" | "don" | "doesn" | "didn" | "isn" | "aren"
        | "wasn" | "weren" | "hasn" | "haven" | "couldn" | "wouldn" | "shouldn")
}
