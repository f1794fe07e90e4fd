//! Known items: a query that is a document's name finds that document first.

use super::{Cause, Ranked, Reason};
use crate::document::words;
use crate::find::list::newest_first;
use crate::find::names::{Naming, is_run_of};
use crate::find::syntax::Query;
use crate::index::Entry;

/// Sorts the hits, with those that the query names first, and lifts their scores to match. The
/// first `checked` hits are also checked for the looser ways of naming, which no index term shows.
pub fn put_first(query: &Query, hits: &mut [Ranked], checked: usize) {
    let typed = words::normalised(&query.text);
    // Two hyphenated words are as likely to be plain prose.
    let is_slug = query.text.matches('-').count() > 1;
    let is_in_id =
        |entry: Entry| !entry.is_event() && entry.id().is_some_and(|id| is_run_of(&query.text, id));
    for hit in hits
        .iter_mut()
        .take(checked)
        .filter(|hit| hit.naming.is_none())
    {
        if is_one_slip_from(&typed, hit.entry.title()) {
            hit.naming = Some(Naming::NearTitle);
        } else if is_slug && is_in_id(hit.entry) {
            hit.naming = Some(Naming::IdPart);
        }
    }
    let tier = |hit: &Ranked<'_>| (hit.naming.is_none(), hit.naming);
    hits.sort_by(|a, b| {
        tier(a)
            .cmp(&tier(b))
            .then(b.score.total_cmp(&a.score))
            .then_with(|| newest_first(&a.entry, &b.entry))
    });
    let mut score_below = 0.0;
    for hit in hits.iter_mut().rev() {
        if let Some(naming) = hit.naming {
            let points = (score_below - hit.score).max(0.0) + 1.0;
            hit.reasons.push(Reason {
                cause: Cause::Named(naming),
                points,
            });
            hit.score += points;
        }
        score_below = hit.score;
    }
}

/// Short titles are one slip away from too many queries, and digits are never slips.
fn is_one_slip_from(typed: &str, title: &str) -> bool {
    const MIN_BYTES: usize = 10;
    if typed.len() < MIN_BYTES || title.len().abs_diff(typed.len()) > typed.len() / 4 {
        return false;
    }
    let digits = |text: &str| {
        text.chars()
            .filter(char::is_ascii_digit)
            .collect::<String>()
    };
    let title = words::normalised(title);
    title.len().abs_diff(typed.len()) <= 1
        && digits(typed) == digits(&title)
        && strsim::osa_distance(typed, &title) <= 1
}
