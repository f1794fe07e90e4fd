//! Turns a request into moves, and says why any that was asked for cannot be made.

use super::guard::{Guard, expect_usable_archive};
use super::ledger::{Ledger, place_in_archive};
use super::{ArchiveRequest, Chosen, Obstacle, RestoreRequest, Skipped};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::edit::Move;
use crate::find::names;
use crate::index::View;
use crate::upkeep::groom::{self, Candidate, GroomAction, GroomReport, GroomRequest};

#[derive(Default)]
pub struct Choice {
    pub moves: Vec<Move>,
    pub skipped: Vec<Skipped>,
}

/// `resumed` are the moves that this run has finished for an earlier one.
pub fn to_archive(view: View, request: &ArchiveRequest, resumed: &[Move]) -> Result<Choice> {
    let grooming = groom::run(
        view,
        &GroomRequest {
            now: request.now,
            rules: request.rules.clone(),
            limit: 0,
        },
    )?;
    let mut choice = Choice::default();
    let mut chosen: Vec<&str> = Vec::new();
    match &request.chosen {
        Chosen::All => chosen.extend(archivable_within(&grooming, "")),
        Chosen::Named(references) => {
            for reference in references
                .iter()
                .filter(|reference| !is_among(view, reference, resumed))
            {
                let place = place_of(view, reference)?;
                let named = archivable_within(&grooming, &place);
                let is_archived = view
                    .unrestricted()
                    .entry(&place)
                    .is_some_and(|entry| entry.is_archived());
                if named.is_empty() && !is_archived {
                    choice.skip(&place, why_no_candidate(&grooming, &place));
                }
                chosen.extend(named);
            }
        }
    }
    expect_rules_that_archive(request, &grooming)?;
    chosen.sort_unstable();
    chosen.dedup();
    for Candidate { path, command, .. } in &grooming.candidates {
        if let (Some(command), Ok(at)) = (command, chosen.binary_search(&path.as_str())) {
            choice.skip(chosen.remove(at), Obstacle::OtherTool(command.clone()));
        }
    }
    if chosen.is_empty() {
        return Ok(choice);
    }
    expect_usable_archive(view, &chosen)?;
    let mut guard = Guard::new(view);
    for from in chosen {
        let wanted = Move {
            from: from.into(),
            to: place_in_archive(&view.config().index.archive, from),
        };
        let obstacle = guard
            .obstacle(&wanted)
            .or_else(|| guard.archiving_obstacle(&wanted));
        choice.add(wanted, obstacle);
    }
    Ok(choice)
}

pub fn to_restore(
    view: View,
    ledger: &Ledger,
    request: &RestoreRequest,
    resumed: &[Move],
) -> Result<Choice> {
    let mut choice = Choice::default();
    let mut chosen = Vec::new();
    match &request.chosen {
        Chosen::All => chosen.extend(restorable_within(ledger, "")),
        Chosen::Named(references) => {
            for reference in references {
                let path = view.root().relative(reference);
                let mut named = path
                    .map(|path| restorable_within(ledger, &path))
                    .unwrap_or_default();
                if named.is_empty() && !is_among(view, reference, resumed) {
                    let place = place_of(view, reference)?;
                    named = restorable_within(ledger, &place);
                    if named.is_empty() {
                        choice.skip(&place, why_no_record(view, &place));
                    }
                }
                chosen.extend(named);
            }
        }
    }
    chosen.sort();
    chosen.dedup();
    let guard = Guard::new(view);
    for wanted in chosen {
        // If somebody has moved or deleted the copy, only the links to it and its record are undone.
        let is_there = view.root().exists(&wanted.from);
        if !is_there && !view.root().exists(&wanted.to) {
            choice.skip(&wanted.from, Obstacle::Deleted);
        }
        let obstacle = if is_there {
            guard.obstacle(&wanted)
        } else {
            None
        };
        choice.add(wanted, obstacle);
    }
    Ok(choice)
}

impl Choice {
    fn add(&mut self, wanted: Move, obstacle: Option<Obstacle>) {
        match obstacle {
            Some(reason) => self.skip(&wanted.from, reason),
            None => self.moves.push(wanted),
        }
    }

    fn skip(&mut self, path: &str, reason: Obstacle) {
        self.skipped.push(Skipped {
            path: path.into(),
            reason,
        });
    }
}

fn archivable_within<'g>(grooming: &'g GroomReport, place: &str) -> Vec<&'g str> {
    let archivable = grooming
        .candidates
        .iter()
        .filter(|candidate| candidate.action == GroomAction::Archive);
    let paths = archivable.map(|candidate| candidate.path.as_str());
    paths.filter(|path| paths::is_within(path, place)).collect()
}

/// `place` may be in the archive, or where the documents were before.
fn restorable_within(ledger: &Ledger, place: &str) -> Vec<Move> {
    let records = ledger
        .records
        .iter()
        .map(|(archived, record)| (archived, &record.home));
    let within = records.filter(|(archived, home)| {
        paths::is_within(archived, place) || paths::is_within(home, place)
    });
    within
        .map(|(archived, home)| Move {
            from: archived.clone(),
            to: home.clone(),
        })
        .collect()
}

fn expect_rules_that_archive(request: &ArchiveRequest, grooming: &GroomReport) -> Result<()> {
    let is_advice = |candidate: &&Candidate| {
        request.rules.contains(&candidate.rule) && candidate.action != GroomAction::Archive
    };
    let Some(Candidate { rule, action, .. }) = grooming.candidates.iter().find(is_advice) else {
        return Ok(());
    };
    let message = format!("the rule {rule} proposes to {action}, and applying only archives");
    let hint = format!(
        "to archive its candidates, put `{rule} = \"archive\"` under [context.grooming.actions]"
    );
    Err(Error::invalid(message).with_hint(hint))
}

/// The file or folder at a path, or else the path of the document that `reference` names.
fn place_of(view: View, reference: &str) -> Result<String> {
    match view.root().relative(reference) {
        Ok(path) if !reference.is_empty() && view.root().exists(&path) => Ok(path.into()),
        _ => Ok(names::resolve(view, reference)?.path().into()),
    }
}

/// Whether `reference` names a document that has been moved by now, so that a command that was
/// killed can be run again as it was.
fn is_among(view: View, reference: &str, moves: &[Move]) -> bool {
    let places = [
        view.root().relative(reference).map(String::from),
        place_of(view, reference),
    ];
    let has_moved = |place: &String| {
        moves
            .iter()
            .any(|step| step.from == *place || step.to == *place)
    };
    places.iter().flatten().any(has_moved)
}

fn why_no_candidate(grooming: &GroomReport, place: &str) -> Obstacle {
    if let Some(held) = grooming.held.iter().find(|held| held.path == place) {
        return Obstacle::Held(held.reason.to_string());
    }
    match grooming
        .candidates
        .iter()
        .find(|candidate| candidate.path == place)
    {
        Some(candidate) => Obstacle::OtherAction(candidate.rule, candidate.action),
        None => Obstacle::NoCandidate,
    }
}

fn why_no_record(view: View, place: &str) -> Obstacle {
    match view.unrestricted().entry(place) {
        Some(entry) if !entry.is_archived() => Obstacle::NotArchived,
        _ => Obstacle::NoRecord,
    }
}
