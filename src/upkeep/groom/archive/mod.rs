//! Moves documents to the archive and back, keeping links whole.

mod choose;
mod destinations;
mod guard;
mod ledger;
mod relink;
mod relocate;

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use self::choose::Choice;
use self::ledger::Ledger;
use self::relocate::Relocation;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::paths;
use crate::base::text::{counted, rest_in_json};
use crate::index::{Project, Snapshot, View};
use crate::upkeep::groom::GroomRule;

const LOCK: &str = "groom.lock";
const LISTED: usize = 10;

/// Which documents to move.
#[derive(Clone, Debug)]
pub enum Chosen {
    /// All that can be.
    All,
    /// Those that these paths, folders, IDs or names stand for.
    Named(Vec<String>),
}

/// Which of the candidates to archive.
#[derive(Clone, Debug)]
pub struct ArchiveRequest {
    /// Among the candidates, these.
    pub chosen: Chosen,
    /// Only the candidates of these rules; with none, of all.
    pub rules: Vec<GroomRule>,
    /// The moment from which ages are counted; by default, the present.
    pub now: Option<Timestamp>,
    /// Say what would be done, and change nothing.
    pub dry_run: bool,
}

/// Which archived documents to bring back.
#[derive(Clone, Debug)]
pub struct RestoreRequest {
    /// A path may be the one in the archive, or the one before.
    pub chosen: Chosen,
    /// Say what would be done, and change nothing.
    pub dry_run: bool,
}

/// The answer to [`Project::archive`] and [`Project::restore`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct Moves {
    /// Whether all this is only what would be done.
    pub dry_run: bool,
    /// The documents that were moved.
    pub moved: Vec<Move>,
    /// The moves of an interrupted run, which were finished first.
    pub resumed: Vec<Move>,
    /// The other files in which links were rewritten.
    pub relinked: Vec<String>,
    /// The index pages that were written or removed.
    pub written: Vec<String>,
    /// What was asked for, but stays where it is.
    pub skipped: Vec<Skipped>,
    /// The index pages that could not be written.
    pub problems: Vec<Diagnostic>,
    #[serde(skip)]
    direction: Direction,
}

/// One document's move.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Move {
    /// Its path before.
    pub from: String,
    /// Its path after.
    pub to: String,
}

/// A document that was not moved.
#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    /// Its path.
    pub path: String,
    /// Why not.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Direction {
    #[default]
    Archive,
    Restore,
}

/// Moves candidates of [`run`](super::run) to the archive folder, rewrites the links to and
/// from them, and refreshes the index pages. It overwrites and deletes no document.
pub fn archive(project: &Project, request: &ArchiveRequest) -> Result<Moves> {
    relocate(project, Direction::Archive, request.dry_run, |view, _, resumed| {
        choose::to_archive(view, request, resumed)
    })
}

/// Undoes [`archive`], byte for byte. Edits made in between are kept.
pub fn restore(project: &Project, request: &RestoreRequest) -> Result<Moves> {
    relocate(project, Direction::Restore, request.dry_run, |view, ledger, resumed| {
        choose::to_restore(view, ledger, request, resumed)
    })
}

fn relocate(
    project: &Project,
    direction: Direction,
    dry_run: bool,
    choose: impl Fn(View, &Ledger, &[Move]) -> Result<Choice>,
) -> Result<Moves> {
    // Runs take turns. Where the cache cannot be written, there is nothing to lock.
    let lock = project.cache.lock_file(LOCK).ok();
    lock.iter().try_for_each(|file| file.lock()).map_err(|cause| Error::io(LOCK, cause))?;
    let mut snapshot = project.snapshot()?;
    let mut ledger = Ledger::read(archive_view(&snapshot))?;
    let mut report = Moves { dry_run, direction, resumed: ledger.pending(), ..Moves::default() };
    if !dry_run && !report.resumed.is_empty() {
        finish_pending(project, archive_view(&snapshot), &mut ledger, &mut report)?;
        snapshot = project.snapshot()?;
    }

    let Choice { moves, skipped } = choose(archive_view(&snapshot), &ledger, &report.resumed)?;
    report.skipped.extend(skipped);
    for wanted in moves {
        if snapshot.root().exists(&wanted.from) {
            report.moved.push(wanted.clone());
        }
        ledger.begin(wanted, direction);
    }
    if !ledger.pending().is_empty() {
        finish_pending(project, archive_view(&snapshot), &mut ledger, &mut report)?;
    }
    for paths in [&mut report.relinked, &mut report.written] {
        paths.sort();
        paths.dedup();
    }
    Ok(report)
}

fn finish_pending(project: &Project, view: View, ledger: &mut Ledger, report: &mut Moves) -> Result<()> {
    let relocation = Relocation::plan(view, ledger)?;
    report.relinked.extend(relocation.relinked(view));
    if report.dry_run {
        return Ok(());
    }
    relocation.carry_out(project, view, ledger, report).map_err(|error| match error.hint() {
        Some(_) => error,
        None => Error::new(ErrorKind::Io, error.to_string())
            .with_hint("no document is lost; the same command finishes the job"),
    })
}

fn archive_view(snapshot: &Snapshot) -> View<'_> {
    snapshot.view().with_archived(true)
}

/// A line for the report, if a run was interrupted or the ledger is damaged.
pub(super) fn unfinished_note(view: View) -> Option<String> {
    match Ledger::read(view).map(|ledger| ledger.pending().len()) {
        Ok(0) => None,
        Ok(count) => Some(format!(
            "An interrupted run left {} unfinished; the next `groom apply` or `groom restore` finishes that first.",
            counted(count, "move")
        )),
        Err(error) => Some(error.to_string()),
    }
}

impl Move {
    fn touches(&self, place: &str) -> bool {
        paths::is_within(&self.from, place) || paths::is_within(&self.to, place)
    }
}

impl fmt::Display for Moves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tense = |done, planned| if self.dry_run { planned } else { done };
        if !self.resumed.is_empty() {
            let moves = counted(self.resumed.len(), "move");
            writeln!(f, "{} {moves} of an interrupted run.", tense("Finished", "Would finish"))?;
        }
        let verb = match self.direction {
            Direction::Archive => tense("Archived", "Would archive"),
            Direction::Restore => tense("Restored", "Would restore"),
        };
        writeln!(f, "{verb} {}.", counted(self.moved.len(), "document"))?;
        // A dry run is there to be read in full.
        let limit = if self.dry_run { usize::MAX } else { LISTED };
        write_list(f, self.moved.iter().map(|it| format!("{} -> {}", it.from, it.to)), limit)?;
        if !self.relinked.is_empty() {
            let files = counted(self.relinked.len(), "other file");
            writeln!(f, "{} links in {files}.", tense("Rewrote", "Would rewrite"))?;
            write_list(f, self.relinked.iter().cloned(), limit)?;
        }
        if !self.written.is_empty() {
            writeln!(f, "Refreshed {}.", counted(self.written.len(), "index page"))?;
        }
        if !self.skipped.is_empty() {
            writeln!(f, "Not moved:")?;
            write_list(f, self.skipped.iter().map(|it| format!("{}: {}", it.path, it.reason)), limit)?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "{problem}"))?;
        if self.direction == Direction::Archive && !self.dry_run && !self.moved.is_empty() {
            writeln!(f, "`ctxdex groom restore` brings them back.")?;
        }
        Ok(())
    }
}

fn write_list(
    f: &mut fmt::Formatter<'_>,
    lines: impl ExactSizeIterator<Item = String>,
    limit: usize,
) -> fmt::Result {
    let rest = rest_in_json(lines.len(), limit);
    lines.take(limit).chain(rest).try_for_each(|line| writeln!(f, "  {line}"))
}
