//! The rules that go by a document's state and age.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::GroomRule;
use super::rules::{RULESET, Stage};
use super::survey::{Age, Match, Survey, is_unfinished, name_of};
use crate::base::date::day_of;
use crate::base::error::Result;
use crate::base::paths;
use crate::base::text::{self, counted};
use crate::document::conventions::Change;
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
            Status::Finished if Change::of(entry.path()).is_none() => Stage::Finished,
            Status::Retired => Stage::Retired,
            Status::Standing if successor.is_some() => Stage::Retired,
            _ => return None,
        };
        outlived_at(survey, entry, stage, successor)
    };
    Ok(documents(survey)
        .filter(|entry| !stays(*entry))
        .filter_map(check)
        .collect())
}

fn outlived_at<'a>(
    survey: &Survey<'a>,
    entry: Entry<'a>,
    stage: Stage,
    successor: Option<Entry>,
) -> Option<Match<'a>> {
    let rule = RULESET
        .by_age
        .iter()
        .find(|rule| rule.stage == stage && rule.kinds.admit(entry))?;
    let days = survey.rules.threshold(&rule.days);
    let mut age = survey.aged(entry, days)?;
    // A document was superseded no earlier than its successor was written.
    if let Some(replaced) = successor
        .and_then(Entry::created)
        .filter(|date| *date > age.since)
    {
        age = Some(survey.age_since(replaced)).filter(|age| age.days >= days)?;
    }
    let reason = match (stage, successor) {
        (Stage::Standup, _) if quarter(age.since) == quarter(survey.now) => return None,
        (Stage::Standup, _) => format!("a stand-up of {}", quarter(age.since)),
        (Stage::Event, _) => format!(
            "logged {} ({} ago)",
            day_of(age.since),
            counted(age.days, "day")
        ),
        (Stage::Retired, Some(successor)) => format!("superseded {age} by {}", name_of(successor)),
        _ => format!("{} {age}", entry.state().unwrap_or("superseded")),
    };
    // A site's readers come by its own links, which an archive would break.
    let is_published = !entry.is_in_tree() && survey.sites().is_published(entry.path());
    (!is_published).then(|| Match::whole(entry, rule.rule, reason))
}

pub(super) fn expired<'a>(survey: &Survey<'a>) -> Vec<Match<'a>> {
    let min_days = survey.rules.threshold("min_age_days");
    let check = |entry: Entry<'a>| {
        let last_day = entry
            .expires()
            .map(day_of)
            .filter(|day| *day < day_of(survey.now))?;
        let is_young = survey.age(entry).is_some_and(|age| age.days < min_days);
        (!is_young)
            .then(|| Match::whole(entry, GroomRule::Expired, format!("valid until {last_day}")))
    };
    documents(survey).filter_map(check).collect()
}

/// Work that says it is under way, and that nobody has touched for months. Every session is told of it.
pub(super) fn stalled<'a>(survey: &Survey<'a>) -> Vec<Match<'a>> {
    let days = survey.rules.threshold("stalled_age_days");
    let check = |entry: Entry<'a>| {
        let age = survey.aged(entry, days)?;
        let age = youngest_part(survey, entry)
            .filter(|part| part.days < age.days)
            .unwrap_or(age);
        let reason = format!("{}, and unchanged {age}", entry.state()?);
        (age.days >= days).then(|| Match::whole(entry, GroomRule::Stalled, reason))
    };
    // In a plain page, `active` more often means that it is in force.
    let is_work = |entry: &Entry| {
        entry.has_id()
            || entry
                .state()
                .is_some_and(|state| !state.eq_ignore_ascii_case("active"))
    };
    documents(survey)
        .filter(|entry| entry.status() == Status::Active)
        .filter(is_work)
        .filter_map(check)
        .collect()
}

/// The age of the file that was edited last in the change that `lead` stands for.
fn youngest_part<'a>(survey: &Survey<'a>, lead: Entry<'a>) -> Option<Age> {
    let parts = survey.view.entries_within(Change::of(lead.path())?.folder);
    parts
        .filter_map(|part| survey.age(part))
        .min_by_key(|age| age.days)
}

fn documents<'a>(survey: &Survey<'a>) -> impl Iterator<Item = Entry<'a>> {
    survey
        .subjects
        .iter()
        .copied()
        .filter(|entry| entry.role() == FileRole::Document)
}

fn stays(entry: Entry) -> bool {
    let Some(state) = entry.state().map(text::key) else {
        return false;
    };
    RULESET
        .stays
        .iter()
        .any(|stay| stay.kinds.admit(entry) && stay.states.contains(&state))
}

/// What replaces each document, by the word of either. A draft replaces nothing yet.
fn successors<'a>(survey: &Survey<'a>) -> HashMap<Entry<'a>, Entry<'a>> {
    let mut successors = HashMap::default();
    let is_succession = |edge: &Edge| {
        matches!(
            edge.link.relation,
            Relation::Supersedes | Relation::SupersededBy
        )
    };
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
    let filter = Filter {
        fields: vec![("event_type".into(), marks.event_type.clone())],
        ..Filter::default()
    };
    let logged: HashSet<&str> = filter::select(survey.view.with_archived(false), &filter)?
        .0
        .into_iter()
        .map(Entry::path)
        .collect();
    let is_standup = |entry: &Entry| {
        let is_filed_as_one = paths::lies_in_any(entry.path(), &marks.folders)
            && !survey.rules.is_found_by_convention(*entry);
        logged.contains(entry.path()) || is_filed_as_one
    };
    Ok(documents(survey).filter(is_standup).collect())
}

fn quarter(time: Timestamp) -> String {
    let day = day_of(time);
    format!("{} Q{}", day.year(), (day.month() + 2) / 3)
}
