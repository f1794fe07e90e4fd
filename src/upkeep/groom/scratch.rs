//! Files that agents shared during one workflow, and left behind.

use super::survey::{Match, Survey};
use super::{Candidate, GroomRule};
use crate::base::config::FORMAT;

const REASON: &str = "a scratch file, to be removed once its workflow has ended";

pub(super) fn indexed<'a>(survey: &Survey<'a>) -> Vec<Match<'a>> {
    let scratch = survey
        .subjects
        .iter()
        .filter(|entry| FORMAT.layout.is_scratch(entry.path()));
    scratch
        .map(|&entry| Match::whole(entry, GroomRule::Scratch, REASON.into()))
        .collect()
}

/// Agents drop scratch files wherever they work, which may be outside the configured roots.
pub(super) fn outside_the_index(survey: &Survey) -> Vec<Candidate> {
    let Survey {
        view,
        rules,
        loaded,
        ..
    } = survey;
    let is_left_over = |path: &&String| {
        FORMAT.layout.is_scratch(path)
            && !rules.untouched.is_match(path)
            && loaded.iter().all(|document| document.path != **path)
    };
    let propose = |path: &String| {
        let document = view.parse_file(path, view.tokenizer()).ok()?;
        let may_be_proposed = !document.private && !document.metadata.pinned;
        survey
            .part(GroomRule::Scratch, path, document.tokens, REASON.into())
            .filter(|_| may_be_proposed)
    };
    survey
        .outside
        .iter()
        .filter(is_left_over)
        .filter_map(propose)
        .collect()
}
