//! The ranker behind `search`, `load` and packets.
//!
//! Every matching document gets a BM25F score ([`evidence`]). The best are then read more closely,
//! by where their words stand ([`closeness`]). Documents that the query names go on top.

mod closeness;
mod evidence;

use std::cmp::Ordering;

use serde::Serialize;

use self::evidence::{Collection, Evidence};
use super::filter::Selection;
use super::list::keep_first;
use super::names::Naming;
use super::spelling;
use super::syntax::{Matcher, Query, any_form};
use crate::semantic::Meaning;
use crate::store::LiveLayer;
use crate::store::bits::Bits;
use crate::{Entry, Filter, Result, Role, Snapshot, Status, text, words};

/// How many documents are read closely. It is fixed, so that the order is the same at any limit.
const CLOSE_READS: usize = 50;
/// What a near spelling counts for, beside the word itself.
const GUESS_WEIGHT: f32 = 0.6;

/// Each indexed word that matched, with its clause and that clause's weight.
pub type MatchedWords = foldhash::HashMap<String, (usize, f32)>;

/// The best documents for a query.
pub struct Ranking<'a> {
    pub hits: Vec<Ranked<'a>>,
    /// How many documents match.
    pub total: usize,
    /// How many more match in the archive.
    pub shelved: usize,
    /// How many more match but for the filter.
    pub filtered: usize,
    /// How the query was changed so that it could match.
    pub notes: Vec<String>,
    pub words: MatchedWords,
}

pub struct Ranked<'a> {
    pub entry: Entry<'a>,
    pub score: f32,
    /// How well each passage matches.
    pub passages: Vec<f32>,
    pub reasons: Vec<Reason>,
    pub naming: Option<Naming>,
    pub(crate) layer: usize,
}

/// One part of a score. The parts add up to it.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    /// What was found.
    pub cause: String,
    /// What it adds.
    pub points: f32,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    score: f32,
    layer: usize,
    entry: Entry<'a>,
}

impl Snapshot {
    /// The first `limit` documents for `query`, or all for 0.
    pub(crate) fn rank<'a>(&'a self, query: &Query, filter: &'a Filter, limit: usize) -> Result<Ranking<'a>> {
        let selection = Selection::new(self, filter)?;
        let collection = Collection::of(self);
        let (evidence, mut notes) = self.gather(query, &selection, &collection)?;
        let by_words = |(index, layer): (usize, &LiveLayer)| evidence::scores(&evidence, index, layer.len());
        let mut scores: Vec<_> = self.layers().iter().enumerate().map(by_words).collect();
        let meaning = Meaning::add(self, query, &selection, &mut scores, &mut notes)?;
        let mut ranking = Ranking {
            hits: Vec::new(),
            total: 0,
            shelved: 0,
            filtered: 0,
            notes,
            words: evidence::matched_words(&evidence),
        };
        let mut named = self.named(&query.text)?;
        let depth = if limit == 0 { 0 } else { limit.max(CLOSE_READS) };

        let (mut candidates, mut known) = (Vec::new(), Vec::new());
        named.sort_by_key(|(_, layer, entry)| (*layer, entry.doc));
        let mut named = named.into_iter().peekable();
        for (index, layer) in self.layers().iter().enumerate() {
            let mut excluded = Bits::default();
            for sequence in &query.excluded {
                layer.sequence(sequence)?.iter().for_each(|(doc, _)| excluded.insert(*doc));
            }
            let mut admit = |entry: Entry| {
                let fits = selection.fits(index, entry)
                    && query.among.as_ref().is_none_or(|docs| docs[index].contains(entry.doc));
                let tally = match (fits, selection.shelves(entry)) {
                    (true, false) => &mut ranking.total,
                    (true, true) => &mut ranking.shelved,
                    (false, _) => &mut ranking.filtered,
                };
                *tally += usize::from(selection.may_see(entry));
                fits && !selection.shelves(entry)
            };
            let mut scores = std::mem::take(&mut scores[index]);
            while let Some((naming, _, entry)) = named.next_if(|(_, layer, _)| *layer == index) {
                let score = std::mem::take(&mut scores[entry.doc as usize]) * standing(entry);
                known
                    .extend(admit(entry).then_some((Some(naming), Candidate { score, layer: index, entry })));
            }
            let matched = (0..).zip(scores).filter(|(doc, score)| *score > 0.0 && !excluded.contains(*doc));
            let matched = matched
                .filter_map(|(doc, score)| Some((layer.entry(doc)?, score)))
                .filter(|(entry, _)| admit(*entry));
            let mut best: Vec<_> = matched
                .map(|(entry, score)| Candidate { score: score * standing(entry), layer: index, entry })
                .collect();
            keep_first(&mut best, depth, best_first);
            candidates.extend(best);
        }
        keep_first(&mut candidates, depth, best_first);
        keep_first(&mut known, depth, |a, b| a.0.cmp(&b.0).then_with(|| best_first(&a.1, &b.1)));

        let closely_read = known.len() + CLOSE_READS;
        let all = known.into_iter().chain(candidates.into_iter().map(|candidate| (None, candidate)));
        ranking.hits = all
            .map(|(naming, Candidate { score, layer, entry })| Ranked {
                entry,
                score,
                passages: Vec::new(),
                reasons: Vec::new(),
                naming,
                layer,
            })
            .collect();
        closeness::read(self, &evidence, &mut ranking.hits, closely_read)?;
        put_named_first(query, &mut ranking.hits, closely_read);
        ranking.hits.truncate(if limit == 0 { usize::MAX } else { limit });
        for hit in &mut ranking.hits {
            hit.reasons.splice(0..0, evidence::reasons(&evidence, hit.layer, hit.entry.doc));
            meaning.iter().for_each(|meaning| meaning.explain(hit));
            let discount = hit.score - hit.reasons.iter().map(|reason| reason.points).sum::<f32>();
            hit.reasons.extend(
                handicap(hit.entry).map(|(cause, _)| Reason { cause: cause.into(), points: discount }),
            );
        }
        Ok(ranking)
    }

    /// Finds each clause's documents, falling back where the tree has none.
    fn gather(
        &self,
        query: &Query,
        selection: &Selection,
        collection: &Collection,
    ) -> Result<(Vec<Evidence>, Vec<String>)> {
        let (mut found, mut notes) = (Vec::new(), Vec::new());
        for clause in &query.clauses {
            let mut evidence = Evidence::gather(self, clause, selection, collection)?;
            if evidence.is_empty() && clause.is_required {
                notes.push(format!(
                    "No document has the phrase \"{}\"; these match its words.",
                    text::one_line(&clause.typed, 80)
                ));
            } else if evidence.is_empty()
                && clause.matcher == Matcher::Word(vec![any_form(&clause.typed)])
                && !is_part_of_code(query, &clause.typed)
            {
                let guesses = spelling::suggest(self, selection, &clause.typed)?;
                if !guesses.is_empty() {
                    notes.push(format!(
                        "No document has `{}`; searched for {}.",
                        clause.typed,
                        guesses.join(", ")
                    ));
                    let mut guessed = clause.clone();
                    guessed.matcher = Matcher::Word(guesses.iter().map(|word| any_form(word)).collect());
                    guessed.weight *= GUESS_WEIGHT;
                    evidence = Evidence::gather(self, &guessed, selection, collection)?;
                }
            }
            found.extend((!evidence.is_empty()).then_some(evidence));
        }
        Ok((found, notes))
    }
}

/// Whether `word` comes from an ID or a version, which is right or wrong but never misspelt.
fn is_part_of_code(query: &Query, word: &str) -> bool {
    let codes = query.text.split_whitespace().filter(|term| term.contains(|c: char| c.is_ascii_digit()));
    codes.map(str::to_lowercase).any(|code| code.contains(word))
}

/// Why a document counts for less than an equally good match, and by what factor.
fn handicap(entry: Entry) -> Option<(&'static str, f32)> {
    Some(match (entry.role(), entry.status()) {
        (Role::Page, _) => ("an index page", 0.6),
        _ if entry.is_event() => ("a log entry", 0.7),
        (_, Status::Retired) => ("no longer in force", 0.8),
        (Role::Resource, _) => ("a skill's side file", 0.85),
        _ if entry.is_put_away() => ("put away", 0.9),
        (_, Status::Finished) => ("finished", 0.97),
        _ => return None,
    })
}

fn standing(entry: Entry) -> f32 {
    handicap(entry).map_or(1.0, |(_, factor)| factor)
}

/// Ties go to the newer document, then by path, never by how the index was built.
fn best_first(a: &Candidate, b: &Candidate) -> Ordering {
    b.score.total_cmp(&a.score).then_with(|| super::list::newest_first(&a.entry, &b.entry))
}

/// Sorts the hits, with those that the query names first, and lifts their scores to match.
fn put_named_first(query: &Query, hits: &mut [Ranked], closely_read: usize) {
    let typed = words::normalised(&query.text);
    let is_compound = query.text.contains('-') && !query.text.contains(char::is_whitespace);
    for hit in hits.iter_mut().take(closely_read).filter(|hit| hit.naming.is_none()) {
        let is_in_id =
            is_compound && hit.entry.id().is_some_and(|id| super::names::is_run_of(&query.text, id));
        hit.naming = (is_in_id && !hit.entry.is_event() && query.text.matches('-').count() > 1)
            .then_some(Naming::IdPart);
        if is_one_slip_from(&typed, hit.entry.title()) {
            hit.naming = Some(Naming::NearTitle);
        }
    }
    let candidate = |hit: &Ranked<'_>| (hit.naming.is_none(), hit.naming);
    hits.sort_by(|a, b| {
        candidate(a)
            .cmp(&candidate(b))
            .then(b.score.total_cmp(&a.score))
            .then_with(|| super::list::newest_first(&a.entry, &b.entry))
    });
    let mut floor = 0.0;
    for hit in hits.iter_mut().rev() {
        if let Some(naming) = hit.naming {
            let points = (floor - hit.score).max(0.0) + 1.0;
            hit.reasons.push(Reason { cause: format!("the query is its {naming}"), points });
            hit.score += points;
        }
        floor = hit.score;
    }
}

/// Short titles are one slip away from too many queries, and digits are never slips.
fn is_one_slip_from(typed: &str, title: &str) -> bool {
    const MIN_BYTES: usize = 10;
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    typed.len() >= MIN_BYTES && title.len() + 1 >= typed.len() / 2 && title.len() <= typed.len() * 2 && {
        let title = words::normalised(title);
        title.len().abs_diff(typed.len()) <= 1
            && digits(typed) == digits(&title)
            && strsim::osa_distance(typed, &title) <= 1
    }
}
