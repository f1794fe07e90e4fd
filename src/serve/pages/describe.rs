//! What a document or a folder is for, in the documents' own words.

use super::data::DATA;
use crate::base::paths;
use crate::base::text::one_line;
use crate::document::FileRole;
use crate::index::Entry;

/// The start of a document's summary, in at most `max_chars`, unless it adds nothing to the title.
pub fn description(entry: Entry, max_chars: usize) -> Option<String> {
    let blurb = entry.blurb();
    let starts_with = |opening: &&String| {
        blurb
            .get(..opening.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(opening))
    };
    if DATA.boilerplate.iter().any(|opening| starts_with(&opening)) {
        return None;
    }
    let filler = DATA.fillers.iter().find(starts_with).map_or(0, String::len);
    let text = blurb[filler..].trim().trim_end_matches(['.', ':']);
    let is_news = !text.is_empty() && !text.eq_ignore_ascii_case(entry.title());
    (is_news && max_chars > 0).then(|| one_line(text, max_chars))
}

/// How fit a document is to introduce its folder, 0 being best. `None` for most documents.
pub fn rank_as_introduction(entry: Entry) -> Option<usize> {
    let stem = paths::stem(entry.path());
    let rank = DATA
        .introductions
        .iter()
        .position(|name| name.eq_ignore_ascii_case(stem))?;
    matches!(entry.role(), FileRole::Document | FileRole::Page).then_some(rank)
}

/// Of a folder's introduction so far and another of its documents, the one that describes it better.
pub fn better_introduction<'a>(current: Option<Entry<'a>>, other: Entry<'a>) -> Option<Entry<'a>> {
    let describes =
        |entry: &Entry| rank_as_introduction(*entry).is_some() && description(*entry, 1).is_some();
    let candidates = current.into_iter().chain(Some(other).filter(describes));
    // A README often opens with badges or a sales pitch, and an instruction file with its subject.
    candidates.min_by_key(|entry| {
        (
            !is_instruction_file(*entry),
            rank_as_introduction(*entry),
            entry.path(),
        )
    })
}

pub fn is_instruction_file(entry: Entry) -> bool {
    DATA.instructions
        .iter()
        .any(|name| name.eq_ignore_ascii_case(paths::stem(entry.path())))
}
