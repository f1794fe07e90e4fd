//! English: stems, stop words, chatter, and which words are real.

use std::borrow::Cow;

use frostem::{Algorithm, Stemmer};

use crate::base::tokens;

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
    let start = if start.ends_with("bl") {
        &start[..start.len() - 1]
    } else {
        start
    };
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

/// Whether a lower-case word is one of greeting, thanks or approval.
#[rustfmt::skip]
pub fn is_pleasantry(word: &str) -> bool {
    matches!(word,
        "hi" | "hey" | "hello" | "thanks" | "thank" | "thx" | "cheers" | "sorry" | "oops" | "hmm"
        | "ok" | "okay" | "yes" | "yeah" | "yep" | "nope" | "lgtm" | "looks" | "sounds" | "ahead"
        | "good" | "great" | "nice" | "fine" | "perfect" | "awesome")
}

/// Whether a lower-case word asks for a reason.
pub fn asks_why(word: &str) -> bool {
    matches!(
        word,
        "why" | "rationale" | "reason" | "reasons" | "reasoning" | "motivation"
    )
}

/// Whether a lower-case word in a heading promises a reason.
pub fn tells_why(word: &str) -> bool {
    asks_why(word) || matches!(word, "background" | "context" | "problem")
}

/// Whether a lower-case word is one that people say around a request, and documents seldom use.
/// Being rare in the documents, it would otherwise pass for a telling word.
#[rustfmt::skip]
pub fn is_chatter(word: &str) -> bool {
    matches!(word,
        "want" | "wants" | "wanted" | "wanna" | "need" | "needs" | "needed" | "like" | "know" | "think"
        | "guess" | "wonder" | "wondering" | "trying" | "tell" | "remind" | "supposed" | "seem" | "seems"
        | "look" | "get" | "gets" | "got" | "getting" | "let" | "lets" | "us"
        | "go" | "goes" | "going" | "gonna" | "happens" | "keeps"
        | "sure" | "maybe" | "perhaps" | "probably" | "actually" | "really" | "basically" | "apparently"
        | "still" | "already" | "also" | "even" | "though" | "tho" | "however" | "anyway" | "anymore"
        | "instead" | "rather" | "else" | "somehow" | "somewhere" | "yesterday"
        | "anything" | "something" | "everything" | "whatever" | "anyone" | "someone" | "thing" | "things"
        | "stuff" | "way" | "idea" | "ideas" | "couple" | "bunch" | "weird" | "difference" | "vs"
        | "pls" | "plz" | "btw" | "im" | "ive" | "youre" | "theyre" | "whats" | "thats" | "hows"
        | "choose" | "chose" | "theres" | "wheres" | "dont" | "doesnt" | "didnt" | "isnt" | "arent" | "wasnt" | "cant"
        | "wont" | "couldnt" | "shouldnt" | "wouldnt" | "havent")
}

/// Whether a lower-case word is one that people write on purpose, and so no misspelling.
///
/// The tokenizer's vocabulary serves as the dictionary. It holds the common words and names whole.
pub fn is_real_word(word: &str) -> bool {
    /// The vocabulary also holds fragments of words, most of them short.
    const MIN_BASE_LETTERS: usize = 4;
    let is_listed = |word: &str| {
        let mut letters = word.chars();
        let capitalised: String = letters
            .next()
            .into_iter()
            .flat_map(char::to_uppercase)
            .chain(letters)
            .collect();
        tokens::word_rank(word).is_some() || tokens::word_rank(&capitalised).is_some()
    };
    let mut bases = ["s", "ed", "ing", "ly"]
        .iter()
        .filter_map(|ending| word.strip_suffix(ending));
    is_listed(word) || bases.any(|base| base.len() >= MIN_BASE_LETTERS && is_listed(base))
}
