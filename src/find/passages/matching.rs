//! Finds a query's terms in a text.

use foldhash::HashMap;
use memchr::memmem::Finder;

use crate::document::words;
use crate::find::rank::bm25::Term;

/// Knows each term by the spellings that the index found for it, so no word need be stemmed.
pub struct TermMatcher<'t> {
    pub terms: &'t [Term],
    by_spelling: HashMap<&'t str, usize>,
    /// Terms such as `rm -rf` or a path, which are sought as they were typed.
    compounds: Vec<(usize, Finder<'t>)>,
}

impl<'t> TermMatcher<'t> {
    pub fn new(terms: &'t [Term]) -> Self {
        let (mut by_spelling, mut compounds) = (HashMap::default(), Vec::new());
        for (index, term) in terms
            .iter()
            .enumerate()
            .filter(|(_, term)| !term.is_absent())
        {
            for spelling in term.spellings() {
                by_spelling.entry(spelling).or_insert(index);
            }
            if !term.clause.is_word() {
                let typed = term
                    .clause
                    .typed
                    .trim_matches(|character: char| !character.is_alphanumeric());
                compounds.push((index, Finder::new(typed)));
            }
        }
        Self {
            terms,
            by_spelling,
            compounds,
        }
    }

    /// Whether a word in lower case is one of the terms.
    pub fn matches(&self, word: &str) -> bool {
        self.by_spelling.contains_key(word)
    }

    /// Calls `found` with the number of the term and the offset of each match: first the words in
    /// order, then the compounds.
    pub fn each_match(&self, text: &str, mut found: impl FnMut(usize, usize)) {
        words::each(text, |word, _, offset| {
            if let Some(&term) = self.by_spelling.get(word) {
                found(term, offset);
            }
        });
        for (term, finder) in &self.compounds {
            finder
                .find_iter(text.as_bytes())
                .for_each(|offset| found(*term, offset));
        }
    }
}
