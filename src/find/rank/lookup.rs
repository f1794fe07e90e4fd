//! Looks up each clause of a query, allowing for the ways in which writer and reader differ.

use super::bm25::{Collection, Term};
use crate::document::words::{self, english};
use crate::find::note::Note;
use crate::find::spelling;
use crate::find::syntax::{Clause, Matcher, Query, any_form};
use crate::index::store::postings::Pattern;

/// What a near spelling or a related word counts for, beside the word itself.
const GUESS_WEIGHT: f32 = 0.5;
/// Related words share all but the last three letters of a stem, and at least five.
const SHARED_LETTERS: usize = 5;
const FREE_LETTERS: usize = 3;
/// A shorter stem starts too many unrelated words.
const MIN_STEM_LETTERS: usize = 4;
/// The shortest half of a compound word.
const HALF_LETTERS: usize = 4;
/// The same, where the tree has the two side by side.
const PART_LETTERS: usize = 2;

/// A term for each clause, and what had to be changed for them to match.
pub fn terms(collection: &Collection, query: &Query) -> (Vec<Term>, Vec<Note>) {
    let codes = query
        .text
        .split_whitespace()
        .filter(|term| term.contains(|c: char| c.is_ascii_digit()));
    let codes = codes.collect::<Vec<_>>().join(" ").to_lowercase();
    let is_sentence = query.is_sentence();
    let (mut terms, mut notes) = (Vec::new(), Vec::from_iter(query.note.clone()));
    for clause in &query.clauses {
        let mut term = collection.term(clause.clone());
        // An ID or a version is right or wrong, but never misspelt.
        let is_plain_word = clause.is_whole_word()
            && !clause.is_chatter
            && !clause.typed.starts_with(words::is_unspaced)
            && !codes.contains(&clause.typed);
        if term.is_absent() && clause.is_required {
            notes.push(Note::PhraseNotFound(clause.typed.clone()));
        } else if term.is_absent() && is_plain_word {
            let searched = stand_ins(collection, &clause.typed, is_sentence);
            if !searched.is_empty() {
                term = guess(
                    collection,
                    clause,
                    searched.iter().map(|word| any_form(word)).collect(),
                );
                notes.push(Note::Corrected {
                    typed: clause.typed.clone(),
                    searched,
                });
            }
        } else if is_plain_word
            && is_sentence
            && let Some(start) = shared_start(&clause.typed)
        {
            term.widen(guess(
                collection,
                clause,
                vec![any_form(&clause.typed), Pattern::Prefix(start)],
            ));
        }
        terms.push(term);
    }
    for joined in query.joined_words() {
        terms.extend(Some(collection.term(Clause::word(&joined))).filter(|term| !term.is_absent()));
    }
    (terms, notes)
}

fn guess(collection: &Collection, clause: &Clause, patterns: Vec<Pattern>) -> Term {
    let weight = clause.weight * GUESS_WEIGHT;
    collection.term(Clause {
        matcher: Matcher::Word(patterns),
        weight,
        ..clause.clone()
    })
}

/// The words of the tree that may be meant by one that it lacks. A real word is no misspelling, so
/// only its relatives may stand in for it.
fn stand_ins(collection: &Collection, word: &str, is_in_sentence: bool) -> Vec<String> {
    let Collection {
        view, selection, ..
    } = *collection;
    if let Some(phrase) = written_apart(collection, word) {
        return phrase;
    }
    let is_real = english::is_real_word(word);
    if !is_real {
        let near = spelling::one_slip_from(view, selection, word);
        if !near.is_empty() {
            return near;
        }
    }
    // Here the whole stem must be shared, or `stripe` would become `strip`.
    let stem = english::stem(word);
    let start = if is_in_sentence && stem.len() > SHARED_LETTERS {
        &stem
    } else {
        word
    };
    // A short real word starts too many others: `long` and `longitude`, `cart` and `cartoon`.
    if is_real && is_in_sentence && start.len() <= SHARED_LETTERS {
        return Vec::new();
    }
    let longer = spelling::starting_with(view, selection, start);
    if longer.is_empty() && !is_real {
        halves(collection, word)
    } else {
        longer
    }
}

/// The two words in a row that the tree has for `word`, such as `pre-commit` or `VS Code`.
fn written_apart(collection: &Collection, word: &str) -> Option<Vec<String>> {
    let cuts = PART_LETTERS..(word.len() + 1).saturating_sub(PART_LETTERS);
    let is_in_tree = |parts: &[&str; 2]| {
        let is_telling = parts.iter().all(|part| !english::is_stop_word(part));
        is_telling
            && !collection
                .term(Clause::phrase(&parts.join(" ")))
                .is_absent()
    };
    cuts.filter_map(|cut| word.split_at_checked(cut).map(<[&str; 2]>::from))
        .find(is_in_tree)
        .map(|parts| parts.map(String::from).into())
}

/// How words related to `word` start, where stemming does not join them: finance and financial.
fn shared_start(word: &str) -> Option<String> {
    let Pattern::Stem(mut stem) = any_form(word) else {
        return None;
    };
    stem.truncate(stem.len().saturating_sub(FREE_LETTERS).max(SHARED_LETTERS));
    (stem.len() >= MIN_STEM_LETTERS).then_some(stem)
}

/// The two words of the tree that `word` is made of, if it is.
fn halves(collection: &Collection, word: &str) -> Vec<String> {
    let exists = |half: &str| !collection.term(Clause::word(half)).is_absent();
    let cuts = HALF_LETTERS..(word.len() + 1).saturating_sub(HALF_LETTERS);
    for (front, back) in cuts.filter_map(|cut| word.split_at_checked(cut)) {
        if exists(front) && exists(back) {
            return vec![front.into(), back.into()];
        }
    }
    Vec::new()
}
