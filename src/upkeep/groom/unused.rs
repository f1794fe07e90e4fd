//! Skills that no agent on this machine has used.

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use super::GroomRule;
use super::survey::{Match, Survey};
use crate::base::date::days_between;
use crate::base::error::Result;
use crate::document::FileRole;
use crate::index::Entry;
use crate::upkeep::usage::{self, UsageRequest};

/// Fewer sessions say too little, however long they span.
const MIN_SESSIONS: usize = 10;

/// `None` if the record of sessions is too short to tell.
pub(super) fn unused_skills<'a>(survey: &Survey<'a>) -> Result<Option<Vec<Match<'a>>>> {
    if survey
        .subjects
        .iter()
        .all(|entry| entry.role() != FileRole::Skill)
    {
        return Ok(Some(Vec::new()));
    }
    let days = survey.rules.threshold("unused_skill_age_days");
    let usage_since = |since: Option<Timestamp>| usage::run(survey.view, &UsageRequest { since });
    if usage_since(None)?
        .since
        .is_none_or(|first| days_between(first, survey.now) < days)
    {
        return Ok(None);
    }
    let recent = usage_since(
        survey
            .now
            .checked_sub(SignedDuration::from_hours(24 * days as i64))
            .ok(),
    )?;
    if recent.sessions < MIN_SESSIONS {
        return Ok(None);
    }
    let unused: HashSet<&str> = recent
        .unused
        .iter()
        .map(|document| document.path.as_str())
        .collect();
    let is_unused =
        |entry: &Entry| entry.role() == FileRole::Skill && unused.contains(entry.path());
    let found = |skill: Entry<'a>| {
        // A skill that is newer than that has not had its chance.
        survey.aged(skill, days)?;
        let reason = format!(
            "used in none of the {} sessions on this machine in {days} days",
            recent.sessions
        );
        Some(Match::whole(skill, GroomRule::UnusedSkill, reason))
    };
    Ok(Some(
        survey
            .view
            .entries()
            .filter(is_unused)
            .filter(|skill| survey.is_subject(*skill))
            .filter_map(found)
            .collect(),
    ))
}
