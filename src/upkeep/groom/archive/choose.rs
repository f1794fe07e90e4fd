//! Turns a request into moves, and says why any that was asked for cannot be made.

use super::guard::{Guard, expect_usable_archive};
use super::ledger::{Ledger, place_in_archive};
use super::{ArchiveRequest, Chosen, Move, RestoreRequest, Skipped};
use crate::base::error::{Error, Result};
use crate::base::paths;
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
    let grooming =
        groom::run(view, &GroomRequest { now: request.now, rules: request.rules.clone(), limit: 0 })?;
    let archivable = || grooming.candidates.iter().filter(|it| it.action == GroomAction::Archive);
    let mut choice = Choice::default();
    let mut chosen: Vec<&str> = Vec::new();
    match &request.chosen {
        Chosen::All => chosen.extend(archivable().map(|it| it.path.as_str())),
        Chosen::Named(references) => {
            for reference in references.iter().filter(|it| !is_among(view, it, resumed)) {
                let place = place_of(view, reference)?;
                let before = chosen.len();
                chosen.extend(
                    archivable().map(|it| it.path.as_str()).filter(|it| paths::is_within(it, &place)),
                );
                if chosen.len() == before
                    && !view.unrestricted().entry(&place).is_some_and(|it| it.is_archived())
                {
                    choice.skip(&place, why_no_candidate(&grooming, &place));
                }
            }
        }
    }
    let is_advice = |it: &&Candidate| request.rules.contains(&it.rule) && it.action != GroomAction::Archive;
    if let Some(Candidate { rule, action, .. }) = grooming.candidates.iter().find(is_advice) {
        let message = format!("the rule {rule} proposes to {action}, and `groom apply` only archives");
        return Err(Error::invalid(message).with_hint(format!(
            "to archive its candidates, put `{rule} = \"archive\"` under [context.grooming.actions]"
        )));
    }
    chosen.sort_unstable();
    chosen.dedup();
    if !chosen.is_empty() {
        expect_usable_archive(view, &chosen)?;
        let mut guard = Guard::new(view);
        for from in chosen {
            let wanted = Move { from: from.into(), to: place_in_archive(&view.config().index.archive, from) };
            let obstacle = guard.obstacle(&wanted).or_else(|| guard.archiving_obstacle(&wanted));
            choice.add(wanted, obstacle);
        }
    }
    Ok(choice)
}

pub fn to_restore(view: View, ledger: &Ledger, request: &RestoreRequest, resumed: &[Move]) -> Result<Choice> {
    let all =
        || ledger.records.iter().map(|(from, record)| Move { from: from.clone(), to: record.home.clone() });
    let mut choice = Choice::default();
    let mut chosen = Vec::new();
    match &request.chosen {
        Chosen::All => chosen.extend(all()),
        Chosen::Named(references) => {
            for reference in references {
                let within = |place: &str| Vec::from_iter(all().filter(|it| it.touches(place)));
                let mut named = view.root().relative(reference).map(|path| within(&path)).unwrap_or_default();
                if named.is_empty() && !is_among(view, reference, resumed) {
                    let place = place_of(view, reference)?;
                    named = within(&place);
                    if named.is_empty() {
                        choice.skip(&place, why_no_record(view, &place).into());
                    }
                }
                chosen.extend(named);
            }
        }
    }
    chosen.sort();
    chosen.dedup();
    let mut guard = Guard::new(view);
    for wanted in chosen {
        // If somebody has moved or deleted the copy, only the links to it and its record are undone.
        let is_there = view.root().exists(&wanted.from);
        if !is_there && !view.root().exists(&wanted.to) {
            choice.skip(&wanted.from, "it has been deleted from the archive".into());
        }
        let obstacle = is_there.then(|| guard.obstacle(&wanted)).flatten();
        choice.add(wanted, obstacle);
    }
    Ok(choice)
}

impl Choice {
    fn add(&mut self, wanted: Move, obstacle: Option<String>) {
        match obstacle {
            Some(reason) => self.skip(&wanted.from, reason),
            None => self.moves.push(wanted),
        }
    }

    fn skip(&mut self, path: &str, reason: String) {
        self.skipped.push(Skipped { path: path.into(), reason });
    }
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
    let places = [view.root().relative(reference).map(String::from), place_of(view, reference)];
    places.iter().flatten().any(|place| moves.iter().any(|it| it.from == *place || it.to == *place))
}

fn why_no_candidate(grooming: &GroomReport, place: &str) -> String {
    let held = grooming.held.iter().find(|it| it.path == place).map(|it| it.reason.clone());
    let advised = grooming.candidates.iter().find(|it| it.path == place);
    let advised = advised.map(|it| format!("the rule {} proposes to {}, not to archive", it.rule, it.action));
    held.or(advised).unwrap_or_else(|| "`ctxdex groom` proposes nothing here for the archive".into())
}

fn why_no_record(view: View, place: &str) -> &'static str {
    match view.unrestricted().entry(place) {
        Some(entry) if !entry.is_archived() => "it is not in the archive",
        _ => "`ctxdex groom apply` did not archive it, so there is no move to undo",
    }
}
