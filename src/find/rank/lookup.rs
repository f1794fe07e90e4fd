//! Looks up each clause of a query, allowing for the ways in which writer and reader differ.

use super::evidence::{Collection, Evidence};
use crate::base::error::Result;
use crate::base::text;
use crate::find::spelling;
use crate::find::syntax::{Clause, Matcher, Query, any_form};
use crate::index::store::postings::Pattern;

/// What a near spelling or a related word counts for, beside the word itself.
const GUESS_WEIGHT: f32 = 0.5;
/// With fewer words than this, people mean exactly those words.
const SENTENCE_WORDS: usize = 3;
/// Related words share all but the last three letters of a stem, and at least five.
const SHARED_LETTERS: usize = 5;
const FREE_LETTERS: usize = 3;
/// The shortest half of a compound word.
const HALF_LETTERS: usize = 4;

/// The evidence of each clause that matches, and what had to be changed for it to.
pub fn clauses(collection: &Collection, query: &Query) -> Result<(Vec<Evidence>, Vec<String>)> {
    let is_sentence = query.clauses.iter().filter(|it| is_plain_word(query, it)).count() >= SENTENCE_WORDS;
    let (mut found, mut notes) = (Vec::new(), Vec::from_iter(query.note.map(String::from)));
    for clause in &query.clauses {
        let guess = |patterns| {
            collection.evidence(Clause {
                matcher: Matcher::Word(patterns),
                weight: clause.weight * GUESS_WEIGHT,
                ..clause.clone()
            })
        };
        let mut evidence = collection.evidence(clause.clone())?;
        let (word, is_plain) = (&clause.typed, is_plain_word(query, clause));
        if is_plain
            && is_sentence
            && let Some(start) = shared_start(word)
        {
            evidence = evidence.widen(guess(vec![any_form(word), Pattern::Prefix(start)])?);
        }
        if evidence.is_empty() && clause.is_required {
            notes.push(format!(
                "No document has the phrase \"{}\"; these match its words.",
                text::one_line(word, 80)
            ));
        } else if evidence.is_empty() && is_plain {
            let mut guesses = spelling::suggest(collection.view, collection.selection, word)?;
            if guesses.is_empty() {
                guesses = halves(collection, clause)?;
            }
            if !guesses.is_empty() {
                notes.push(format!("No document has `{word}`; searched for {}.", guesses.join(", ")));
                evidence = guess(guesses.iter().map(|it| any_form(it)).collect())?;
            }
        }
        found.push(evidence);
    }
    for joined in query.joined_words() {
        found.push(collection.evidence(word_clause(joined))?);
    }
    found.retain(|evidence| !evidence.is_empty());
    Ok((found, notes))
}

/// Whether the clause is a word of the language. An ID or a version is right or wrong, but never
/// misspelt.
fn is_plain_word(query: &Query, clause: &Clause) -> bool {
    let codes = query.text.split_whitespace().filter(|term| term.contains(|c: char| c.is_ascii_digit()));
    clause.matcher == Matcher::Word(vec![any_form(&clause.typed)])
        && !clause.typed.starts_with(crate::document::words::is_unspaced)
        && !codes.map(str::to_lowercase).any(|code| code.contains(&clause.typed))
}

/// How words related to `word` start, where stemming does not join them: finance and financial.
fn shared_start(word: &str) -> Option<String> {
    let Pattern::Stem(mut stem) = any_form(word) else { return None };
    stem.truncate(stem.len().saturating_sub(FREE_LETTERS).max(SHARED_LETTERS));
    (stem.len() >= SHARED_LETTERS - 1).then_some(stem)
}

/// The two words of the tree that a word is made of, if it is.
fn halves(collection: &Collection, clause: &Clause) -> Result<Vec<String>> {
    let word = &clause.typed;
    let cuts = HALF_LETTERS..(word.len() + 1).saturating_sub(HALF_LETTERS);
    for (front, back) in cuts.filter_map(|at| word.split_at_checked(at)) {
        let exists =
            |half: &str| collection.evidence(word_clause(half.into())).map(|found| !found.is_empty());
        if exists(front)? && exists(back)? {
            return Ok(vec![front.into(), back.into()]);
        }
    }
    Ok(Vec::new())
}

fn word_clause(word: String) -> Clause {
    Clause { matcher: Matcher::Word(vec![any_form(&word)]), typed: word, weight: 1.0, is_required: false }
}
