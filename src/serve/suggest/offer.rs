//! Fits what is new to a cap: everything is named, and then as much as fits is given inline.

use super::candidate::Candidate;
use super::{SuggestReport, Suggestion};
use crate::index::View;
use crate::serve::session::Session;

/// No agent follows more pointers than this.
const MAX_ITEMS: usize = 40;

/// The `candidates` that `session` has not had, in at most `max_bytes`. They are noted in it.
pub fn whatever_is_new(
    view: View,
    mut candidates: Vec<Candidate>,
    session: &mut Session,
    max_bytes: usize,
) -> SuggestReport {
    candidates.retain(|candidate| !candidate.is_known_to(session));
    let items: Vec<Suggestion> = candidates
        .iter()
        .take(MAX_ITEMS)
        .map(|candidate| candidate.pointer(view))
        .collect();
    let mut report = SuggestReport {
        more: candidates.len() - items.len(),
        items,
        estimated: view.tokenizer().is_estimate(),
        ..SuggestReport::default()
    };
    let fits = |report: &SuggestReport| report.to_string().len() <= max_bytes;
    // What is not even named is not noted, and so comes the next time.
    while !fits(&report) && report.items.pop().is_some() {
        report.more += 1;
    }
    for (index, candidate) in candidates.iter().enumerate().take(report.items.len()) {
        let pointer = report.items[index].clone();
        if pointer.tokens <= candidate.inline_tokens {
            report.items[index] = Suggestion {
                inline: true,
                text: Some(candidate.given_text().into()),
                ..pointer.clone()
            };
            if !fits(&report) {
                report.items[index] = pointer;
            }
        }
        let is_given = report.items[index].inline;
        if is_given || !candidate.is_reminder {
            session.note(candidate.event(is_given));
        }
    }
    SuggestReport {
        tokens: view.tokenizer().count(&report.to_string()),
        ..report
    }
}
