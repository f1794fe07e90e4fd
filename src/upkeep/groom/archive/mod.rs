//! Moves documents to the archive and back, keeping links whole.

mod batch;
mod choose;
mod guard;
mod ledger;
mod spellings;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use self::batch::Batch;
use self::choose::Choice;
pub(crate) use self::guard::ARCHIVE_KEY;
use self::ledger::Ledger;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::paths;
use crate::edit::Move;
use crate::index::{Project, Snapshot, View};
use crate::upkeep::StuckReference;
use crate::upkeep::groom::{GroomAction, GroomNote, GroomRule};

const LOCK: &str = "groom.lock";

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

/// The answer to [`archive`] and [`restore`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct ArchiveReport {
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
    /// Which way the documents went.
    #[serde(skip)]
    pub direction: Direction,
}

/// A document that was not moved.
#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    /// Its path.
    pub path: String,
    /// Why not.
    pub reason: Obstacle,
}

/// Why a document stays where it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Obstacle {
    /// It is still needed, for this reason.
    Held(String),
    /// This rule proposes another action for it.
    OtherAction(GroomRule, GroomAction),
    /// Another tool archives it, with this command.
    OtherTool(String),
    /// No rule proposes it.
    NoCandidate,
    /// It may belong to another tool, and the config names no archive.
    OutsideTree,
    /// It would go to this folder, which is ignored or excluded.
    IgnoredDestination(String),
    /// It is to be restored, but is not in the archive.
    NotArchived,
    /// The ledger does not say where it came from.
    NoRecord,
    /// It is neither in the archive nor where it was before.
    Deleted,
    /// It is a symbolic link, or one leads to it.
    SymbolicLink,
    /// A link to it or in it cannot be rewritten.
    Reference(StuckReference),
    /// Its destination cannot take it.
    Refused(Error),
}

/// Which way a document moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// Into the archive.
    #[default]
    Archive,
    /// Back to where it was.
    Restore,
}

/// Moves candidates of [`run`](super::run) to the archive folder, rewrites the links to and
/// from them, and refreshes the index pages. It overwrites and deletes no document.
pub fn archive(project: &Project, request: &ArchiveRequest) -> Result<ArchiveReport> {
    relocate(
        project,
        Direction::Archive,
        request.dry_run,
        |view, _, resumed| choose::to_archive(view, request, resumed),
    )
}

/// Undoes [`archive`], byte for byte. Edits made in between are kept.
pub fn restore(project: &Project, request: &RestoreRequest) -> Result<ArchiveReport> {
    relocate(
        project,
        Direction::Restore,
        request.dry_run,
        |view, ledger, resumed| choose::to_restore(view, ledger, request, resumed),
    )
}

fn relocate(
    project: &Project,
    direction: Direction,
    dry_run: bool,
    choose: impl Fn(View, &Ledger, &[Move]) -> Result<Choice>,
) -> Result<ArchiveReport> {
    // Runs take turns. Where the cache cannot be written, there is nothing to lock.
    let lock = project.cache.lock_file(LOCK).ok();
    lock.iter()
        .try_for_each(|file| file.lock())
        .map_err(|cause| Error::io(LOCK, cause))?;
    let mut snapshot = project.snapshot()?;
    let mut ledger = Ledger::read(archive_view(&snapshot))?;
    let mut report = ArchiveReport {
        dry_run,
        direction,
        resumed: ledger.pending(),
        ..ArchiveReport::default()
    };
    if !report.resumed.is_empty() {
        let view = archive_view(&snapshot);
        expect_documents(view, &ledger, &report.resumed)?;
        let batch = Batch::plan(
            project,
            view,
            &ledger,
            ledger.pending(),
            &mut report.skipped,
        )?;
        finish(project, batch, &mut ledger, &mut report)?;
        snapshot = project.snapshot()?;
    }

    let view = archive_view(&snapshot);
    let Choice { moves, skipped } = choose(view, &ledger, &report.resumed)?;
    report.skipped.extend(skipped);
    if !moves.is_empty() {
        expect_documents(view, &ledger, &moves)?;
        let batch = Batch::plan(project, view, &ledger, moves, &mut report.skipped)?;
        report.moved.extend(
            batch
                .moves
                .iter()
                .filter(|step| view.root().exists(&step.from))
                .cloned(),
        );
        batch
            .moves
            .iter()
            .for_each(|step| ledger.begin(step.clone(), direction));
        finish(project, batch, &mut ledger, &mut report)?;
    }
    for paths in [&mut report.relinked, &mut report.written] {
        paths.sort();
        paths.dedup();
    }
    Ok(report)
}

fn finish(
    project: &Project,
    batch: Batch,
    ledger: &mut Ledger,
    report: &mut ArchiveReport,
) -> Result<()> {
    report.relinked.extend(batch.relinked.iter().cloned());
    if report.dry_run || ledger.pending().is_empty() {
        return Ok(());
    }
    batch
        .carry_out(project, ledger, report)
        .map_err(|error| match error.hint() {
            Some(_) => error,
            None => Error::new(ErrorKind::Io, error.to_string())
                .with_hint("no document is lost; the same command finishes the job")
                .with_cause(error),
        })
}

/// A ledger comes with the checkout, and must not get just any file moved.
fn expect_documents(view: View, ledger: &Ledger, moves: &[Move]) -> Result<()> {
    let is_document = |path: &str| {
        view.unrestricted()
            .entry(path)
            .is_some_and(|entry| entry.is_archived() || !entry.is_private())
    };
    match moves
        .iter()
        .find(|step| !is_document(&step.from) && view.root().exists(&step.from))
    {
        Some(Move { from, .. }) => Err(Error::invalid(format!(
            "{from} is private or not indexed, so it is not moved"
        ))
        .with_hint(format!("remove its line from {}", ledger.path))),
        None => Ok(()),
    }
}

/// Fails if moving `place` would leave the ledger without a way back for some document.
pub(crate) fn expect_nothing_archived_within(view: View, place: &str) -> Result<()> {
    let archive = &view.config().index.archive;
    if !paths::is_within(place, archive) && !paths::is_within(archive, place) {
        return Ok(());
    }
    let ledger = Ledger::read(view)?;
    let mut recorded = ledger
        .records
        .keys()
        .chain(ledger.records.keys().next().map(|_| &ledger.path));
    if recorded.any(|path| paths::is_within(path, place)) {
        let message = format!("{} records what was archived in {place}", ledger.path);
        return Err(Error::invalid(message).with_hint("restore those documents first"));
    }
    Ok(())
}

fn archive_view(snapshot: &Snapshot) -> View<'_> {
    snapshot.view().with_archived(true)
}

/// A note for the report, if a run was interrupted or the ledger is damaged.
pub(super) fn unfinished_note(view: View) -> Option<GroomNote> {
    match Ledger::read(view).map(|ledger| ledger.pending().len()) {
        Ok(0) => None,
        Ok(moves) => Some(GroomNote::Interrupted { moves }),
        Err(error) => Some(GroomNote::DamagedLedger(error)),
    }
}
