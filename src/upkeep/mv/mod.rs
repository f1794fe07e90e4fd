//! Moves or renames a document or a folder, and mends every reference to it.

mod leftovers;
mod settings;
mod source;

use serde::Serialize;

pub use self::leftovers::Leftover;
use self::source::Source;
use super::relocation::{self, Relocation, StuckReference};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::edit::relink::Relinker;
use crate::edit::{Move, Plan, Preview};
use crate::index::{Project, View};

/// What to move.
#[derive(Clone, Debug, Default)]
pub struct MvRequest {
    /// The path of a file or a folder, or the ID or name of a document.
    pub from: String,
    /// Its new path. If that is a folder, or ends in `/`, it goes inside.
    pub to: String,
    /// The project's folder from which both paths start; by default, the root.
    pub folder: String,
    /// Say what would be done, and change nothing.
    pub dry_run: bool,
}

/// The answer to [`run`]. It names no file that is private or that git ignores.
#[derive(Clone, Debug, Serialize)]
pub struct MvReport {
    /// Whether all this is only what would be done.
    pub dry_run: bool,
    /// The file or folder, before and after.
    #[serde(flatten)]
    pub moved: Move,
    /// Each file that moves.
    pub moves: Vec<Move>,
    /// The other files in which references were rewritten.
    pub relinked: Vec<String>,
    /// The lines that change, for a dry run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Preview>,
    /// Where the old path still stands, in code or in a file that is no document.
    pub leftovers: Vec<Leftover>,
    /// The index pages that were written or removed.
    pub written: Vec<String>,
    /// The index pages that could not be written.
    pub problems: Vec<Diagnostic>,
}

/// Moves a file or a folder. Links, wiki links, imports, paths in prose and in frontmatter, config
/// entries and index pages follow it.
///
/// Nothing is overwritten, and nothing moves if a reference cannot be rewritten. If the process is
/// killed, every link still leads to a file, and the same request finishes the job.
pub fn run(project: &Project, request: &MvRequest) -> Result<MvReport> {
    let snapshot = project.snapshot()?;
    let view = snapshot.view().with_archived(true);
    let source = Source::find(view, request)?;
    source.expect_movable(view)?;

    let files = linking_files(view, &source)?;
    let files = relocation::without_copies(&files, &source.files);
    let moves: Vec<Move> = source
        .files
        .iter()
        .chain([&source.whole])
        .cloned()
        .collect();
    let relinker = Relinker::new(view.root(), &moves)
        .with_documents(files.iter().copied())
        .with_mentions();
    let relocation = Relocation::survey(project, view, &relinker, &files)?;
    if let Some(reference) = relocation.stuck().first() {
        return Err(refusal(reference));
    }

    let mut plan = Plan::new(view.root());
    relocation.add_edits_to(&mut plan)?;
    let mut relinked: Vec<String> = relocation.relinked().collect();
    relinked.extend(settings::mend(&relinker, &mut plan)?);
    relinked.sort();
    let leftovers = leftovers::find(view, &source, &relinker, &mut plan);
    source.add_to(&mut plan)?;

    let is_shown = |step: &&Move| view.hides_path(&step.from).is_none();
    let mut report = MvReport {
        dry_run: request.dry_run,
        moves: source.files.iter().filter(is_shown).cloned().collect(),
        moved: source.whole,
        relinked,
        edits: Vec::new(),
        leftovers,
        written: Vec::new(),
        problems: Vec::new(),
    };
    if request.dry_run {
        report.edits = shown_edits(&plan, &report);
    } else {
        let pages = relocation::commit_and_refresh_pages(project, view, &plan)?;
        (report.written, report.problems) = (pages.written, pages.problems);
    }
    Ok(report)
}

/// The project's documents, and those that the index does not know but a move concerns.
fn linking_files(view: View, source: &Source) -> Result<Vec<String>> {
    let mut files = relocation::linking_files(view)?;
    let is_moved_by_name =
        |step: &&Move| **step == source.whole || view.hides_path(&step.from).is_none();
    let moved = source
        .files
        .iter()
        .filter(is_moved_by_name)
        .map(|step| step.from.clone());
    files.extend(moved.filter(|path| paths::is_document(path)));
    files.extend(settings::files_of_hosts(view));
    Ok(files)
}

fn shown_edits(plan: &Plan, report: &MvReport) -> Vec<Preview> {
    let moved: foldhash::HashSet<&String> = report.moves.iter().map(|step| &step.to).collect();
    let is_named =
        |path: &String| moved.contains(path) || report.relinked.binary_search(path).is_ok();
    let mut edits = plan.previews();
    edits.retain(|edit| !edit.diff.is_empty() && is_named(&edit.path));
    edits
}

fn refusal(StuckReference { moved, place }: &StuckReference) -> Error {
    let place = place
        .as_ref()
        .map_or("a private document".into(), |(path, line)| {
            format!("{path}:{line}")
        });
    Error::invalid(format!(
        "{place}: a reference would break, and cannot be rewritten, so {moved} stays"
    ))
    .with_hint(
        "choose a plainer name, make that file present and UTF-8, or change the reference yourself",
    )
}
