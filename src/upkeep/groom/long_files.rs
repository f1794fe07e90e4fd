//! Long working documents that nobody edits any more, and that a summary could stand in for.

use std::cell::LazyCell;

use super::GroomRule;
use super::survey::{Match, Survey};
use crate::base::paths;
use crate::base::text::thousands;
use crate::document::{FileRole, Status};
use crate::index::Entry;

/// The key words of RFC 2119, which in capitals state a requirement.
const NORMATIVE_WORDS: [&str; 3] = ["MUST", "SHALL", "SHOULD"];
/// A text with a requirement in every so many lines is a specification.
const LINES_PER_REQUIREMENT: usize = 40;

/// Cutting a long file to the limit frees the share of its tokens that lies beyond.
pub(super) fn long_files<'a>(survey: &Survey<'a>) -> Vec<Match<'a>> {
    let limit = survey.rules.threshold("oversize_file_threshold_lines");
    let is_long = |entry: &Entry| entry.lines() > limit && entry.status() != Status::Active;
    let check = |entry: Entry<'a>| {
        let age = survey.aged(entry, survey.rules.threshold("min_age_days"))?;
        let reason = format!("{} lines, unchanged {age}", thousands(entry.lines()));
        let tokens = entry.tokens() * (entry.lines() - limit) / entry.lines();
        Some(Match {
            entry,
            rule: GroomRule::LongFile,
            reason,
            tokens,
        })
    };
    let long = survey.subjects.iter().copied().filter(is_long);
    // Beside the tree, a document that readers are sent to is a manual rather than somebody's notes.
    let linked = LazyCell::new(|| {
        survey
            .graph
            .cited_by(|edge| edge.from.role() != FileRole::Page)
    });
    let is_manual = |entry: &Entry<'a>| {
        !entry.is_in_tree() && entry.role() == FileRole::Document && linked.contains_key(entry)
    };
    long.filter(|entry| !is_manual(entry) && !must_stay_whole(survey, *entry))
        .filter_map(check)
        .collect()
}

/// Records, manuals and specifications are read for their details.
fn must_stay_whole(survey: &Survey, entry: Entry) -> bool {
    let path = entry.path();
    let is_numbered = paths::name(path).starts_with(|c: char| c.is_ascii_digit());
    let is_found_by_name =
        entry.role() == FileRole::Document && survey.rules.is_found_by_name(entry);
    is_numbered
        || is_found_by_name
        || survey.rules.unmoved.is_match(path)
        || survey.is_record(entry)
        || paths::stem(path).eq_ignore_ascii_case("spec")
        || (!entry.is_in_tree() && survey.sites().is_published(path))
        || is_normative(survey, entry)
}

fn is_normative(survey: &Survey, entry: Entry) -> bool {
    // An agent's instructions use the same capitals, and gain from being shorter.
    let text = if entry.role() == FileRole::Document {
        survey.view.root().read(entry.path()).unwrap_or_default()
    } else {
        String::new()
    };
    let requirements: usize = NORMATIVE_WORDS
        .iter()
        .map(|word| text.matches(word).count())
        .sum();
    requirements * LINES_PER_REQUIREMENT >= entry.lines()
}
