//! The documents, or the sections of them, that a prompt most likely needs.

use std::ops::Range;

use super::candidate::{self, Candidate};
use super::{Judged, Reason, decision};
use crate::base::error::Result;
use crate::document::{FileRole, Outline};
use crate::find::filter::Filter;
use crate::find::rank::{self, Ranked, Ranking};
use crate::find::syntax::Query;
use crate::index::View;

/// How many documents are ranked, of which some are not current.
const RANKED: usize = 20;
/// Of a longer prompt, the start and the end are read. Between them is mostly a pasted log.
const PROMPT_BYTES: usize = 2000;
/// A document up to this size is suggested whole, and so is a section.
const WHOLE_TOKENS: usize = 500;
/// An answer this short costs less than the call that would fetch it.
const INLINE_TOKENS: usize = 80;
const NAMED_WORDS: usize = 4;

/// What passes the decision, and how the best documents were judged.
pub fn for_prompt<'a>(view: View<'a>, prompt: &str) -> Result<(Vec<Candidate<'a>>, Judged)> {
    let Some(query) = query_for(prompt) else {
        return Ok(Default::default());
    };
    let mut ranking = rank::rank(view, &query, &Filter::default(), RANKED)?;
    ranking.hits.retain(|hit| super::is_current(hit.entry));
    let (chosen, judged) = decision::judge(&ranking);
    Ok((
        chosen
            .into_iter()
            .filter_map(|hit| pointer(view, &ranking, hit))
            .collect(),
        judged,
    ))
}

/// `None` if the prompt has no word that could be the subject of a document.
pub fn query_for(prompt: &str) -> Option<Query> {
    let query = if prompt.len() <= PROMPT_BYTES {
        Query::prose(prompt)
    } else {
        let start = &prompt[..prompt.floor_char_boundary(PROMPT_BYTES / 2)];
        let end = &prompt[prompt.ceil_char_boundary(prompt.len() - PROMPT_BYTES / 2)..];
        Query::prose(&format!("{start} {end}"))
    };
    query
        .ok()
        .filter(|query| query.clauses.iter().any(decision::is_subject))
}

fn pointer<'a>(view: View<'a>, ranking: &Ranking, hit: &Ranked<'a>) -> Option<Candidate<'a>> {
    let outline = candidate::read(view, hit.entry)?;
    let words = decision::matched_words(ranking, hit).take(NAMED_WORDS);
    let reason = Reason::Words(words.map(String::from).collect());
    let is_wanted_whole = hit.entry.role() == FileRole::Skill || hit.entry.tokens() <= WHOLE_TOKENS;
    let section = if is_wanted_whole {
        None
    } else {
        best_section(hit, &outline)
    };
    // An entity's frontmatter is its content.
    let bytes = section.unwrap_or(0..outline.text.len());
    Some(Candidate::new(hit.entry, outline, bytes, reason)?.inline_up_to(INLINE_TOKENS))
}

/// The section with the passage that matches best; of a long section, that passage. `None` if it
/// is the title or the frontmatter, which speak for the whole document.
fn best_section(hit: &Ranked, outline: &Outline) -> Option<Range<usize>> {
    // The file may have changed since the snapshot was taken.
    let scored = hit.passages.iter().enumerate().take(outline.passages.len());
    let (best, _) = scored.max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    let passage = outline.range(best..best + 1);
    if passage.start <= candidate::body_start(outline) {
        return None;
    }
    let section = outline
        .sections()
        .into_iter()
        .find(|section| section.own.contains(&passage.start))?;
    Some(if section.tokens <= WHOLE_TOKENS {
        section.whole
    } else if section.own_tokens <= WHOLE_TOKENS {
        section.own
    } else {
        passage
    })
}
