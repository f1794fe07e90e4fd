//! The rules that go by a document's state and age.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::GroomRule;
use super::rules::{RULESET, Stage};
use super::survey::{Match, Survey, is_unfinished, name_of};
use crate::base::date::day_of;
use crate::base::error::Result;
use crate::base::paths;
use crate::base::text::{self, counted, thousands};
use crate::document::{FileRole, Relation, Status};
use crate::find::filter::{self, Filter};
use crate::find::graph::Edge;
use crate::index::Entry;

/// What is finished, superseded or a log entry, and old enough for its kind.
pub(super) fn outlived<'a>(survey: &Survey<'a>) -> Result<Vec<Match<'a>>> {
    let (successors, standups) = (successors(survey), standups(survey)?);
    let check = |entry: Entry<'a>| {
        let successor = successors.get(&entry).copied();
        let stage = match entry.status() {
            _ if standups.contains(&entry) => Stage::Standup,
            _ if entry.is_event() => Stage::Event,
            Status::Finished => Stage::Finished,
            Status::Retired => Stage::Retired,
            Status::Standing if successor.is_some() => Stage::Retired,
            _ => return None,
        };
        let rule = RULESET.by_age.iter().find(|it| it.stage == stage && it.kinds.admit(entry))?;
        let days = survey.rules.threshold(&rule.days);
        let mut age = survey.aged(entry, days)?;
        // A document was superseded no earlier than its successor was written.
        if let Some(replaced) = successor.and_then(Entry::created).filter(|date| *date > age.since) {
            age = Some(survey.age_since(replaced)).filter(|age| age.days >= days)?;
        }
        let reason = match (stage, successor) {
            (Stage::Standup, _) if quarter(age.since) == quarter(survey.now) => return None,
            (Stage::Standup, _) => format!("a stand-up of {}", quarter(age.since)),
            (Stage::Event, _) => format!("logged {} ({} ago)", day_of(age.since), counted(age.days, "day")),
            (Stage::Retired, Some(successor)) => format!("superseded {age} by {}", name_of(successor)),
            _ => format!("{} {age}", entry.state().unwrap_or("superseded")),
        };
        Some(Match { entry, rule: rule.rule, reason, tokens: entry.tokens() })
    };
    Ok(documents(survey).filter(|entry| !stays(*entry)).filter_map(check).collect())
}

pub(super) fn expired<'a>(survey: &Survey<'a>) -> Vec<Match<'a>> {
    let check = |entry: Entry<'a>| {
        let last_day = entry.expires().map(day_of).filter(|day| *day < day_of(survey.now))?;
        if survey.age(entry).is_some_and(|age| age.days < survey.rules.threshold("min_age_days")) {
            return None;
        }
        let reason = format!("valid until {last_day}");
        Some(Match { entry, rule: GroomRule::Expired, reason, tokens: entry.tokens() })
    };
    documents(survey).filter_map(check).collect()
}

/// Cutting a long file to the limit frees the share of its tokens that lies beyond.
pub(super) fn long_files<'a>(survey: &Survey<'a>) -> Vec<Match<'a>> {
    let limit = survey.rules.threshold("oversize_file_threshold_lines");
    let check = |entry: Entry<'a>| {
        let age = survey.aged(entry, survey.rules.threshold("min_age_days"))?;
        let reason = format!("{} lines, unchanged {age}", thousands(entry.lines()));
        let tokens = entry.tokens() * (entry.lines() - limit) / entry.lines();
        Some(Match { entry, rule: GroomRule::LongFile, reason, tokens })
    };
    let is_long = |entry: &Entry| {
        entry.lines() > limit
            && entry.status() != Status::Active
            && !survey.rules.unmoved.is_match(entry.path())
    };
    survey.subjects.iter().copied().filter(is_long).filter_map(check).collect()
}

fn documents<'a>(survey: &Survey<'a>) -> impl Iterator<Item = Entry<'a>> {
    survey.subjects.iter().copied().filter(|entry| entry.role() == FileRole::Document)
}

fn stays(entry: Entry) -> bool {
    let Some(state) = entry.state().map(text::key) else { return false };
    RULESET.stays.iter().any(|stay| stay.kinds.admit(entry) && stay.states.contains(&state))
}

/// What replaces each document, by the word of either. A draft replaces nothing yet.
fn successors<'a>(survey: &Survey<'a>) -> HashMap<Entry<'a>, Entry<'a>> {
    let mut successors = HashMap::default();
    let is_succession =
        |edge: &Edge| matches!(edge.link.relation, Relation::Supersedes | Relation::SupersededBy);
    for Edge { from, link } in survey.graph.edges().filter(is_succession) {
        let is_in_force = !is_unfinished(from) && from.status() != Status::Retired;
        match (link.relation, survey.graph.targets(link)) {
            (Relation::SupersededBy, &[newer]) => successors.insert(from, newer),
            (Relation::Supersedes, &[older]) if is_in_force && older != from => {
                successors.insert(older, from)
            }
            _ => None,
        };
    }
    successors
}

fn standups<'a>(survey: &Survey<'a>) -> Result<HashSet<Entry<'a>>> {
    let marks = &RULESET.standups;
    let filter =
        Filter { fields: vec![("event_type".into(), marks.event_type.clone())], ..Filter::default() };
    let logged: HashSet<&str> =
        filter::select(survey.view.with_archived(false), &filter)?.0.into_iter().map(Entry::path).collect();
    let is_standup = |entry: &Entry| {
        let mut folders = paths::parent(entry.path()).split('/');
        logged.contains(entry.path())
            || (folders.any(|folder| marks.folders.iter().any(|name| name.eq_ignore_ascii_case(folder)))
                && !survey.rules.is_found_by_convention(*entry))
    };
    Ok(documents(survey).filter(is_standup).collect())
}

fn quarter(time: Timestamp) -> String {
    let day = day_of(time);
    format!("{} Q{}", day.year(), (day.month() + 2) / 3)
}
