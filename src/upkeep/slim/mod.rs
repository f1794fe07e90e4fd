//! Takes what sessions start with under a goal, by moving text word for word into files that are
//! read when needed.
//!
//! Each always-loaded file is read as `blocks` and divided into `units`, which `signals` weighs.
//! `choose` tries `draft`s until one meets the goal. In a draft, the units that leave form `parts`,
//! and the file gets a `map` of them. `writing` makes the changes and a `record`, which `undo` reads.

mod advice;
mod blocks;
mod choose;
mod draft;
mod headings;
mod homes;
mod lines;
mod links;
mod map;
mod naming;
mod parts;
mod planner;
mod record;
mod repeats;
mod report;
mod scope;
mod sessions;
mod settings;
mod signals;
mod sources;
mod undo;
mod units;
mod wishes;
mod writing;

pub use self::advice::advise;
use self::planner::Planner;
pub(super) use self::record::FILE as RECORD_FILE;
use self::record::Run;
pub use self::report::{
    Move, MoveKind, Obstacle, ObstacleKind, SessionTotals, SlimReport, StrongRule,
};

pub use self::signals::Matter;
pub use self::undo::{UndoReport, UndoRequest, undo};
use crate::base::error::Result;
use crate::hosts::Host;
use crate::index::View;

/// What to slim, and how far.
#[derive(Clone, Debug, Default)]
pub struct SlimRequest {
    /// The project paths of the files that may change. With none, all that are always loaded.
    pub files: Vec<String>,
    /// Plan for this host alone, instead of for all that are in use.
    pub agent: Option<Host>,
    /// The goal, instead of the configured target.
    pub tokens: Option<usize>,
    /// Sections that stay: a heading, `FILE#heading`, `FILE:LINE` or a whole file.
    pub keep: Vec<String>,
    /// Sections that leave, named in the same way.
    pub moved: Vec<String>,
    /// The folder for all parts, instead of the hosts' rule folders and the default.
    pub into: Option<String>,
    /// Make the changes.
    pub apply: bool,
    /// Report each file's diff.
    pub diff: bool,
}

/// Plans the moves that meet the goal, and makes them if the request says so.
pub fn run(view: View, request: &SlimRequest) -> Result<SlimReport> {
    let sessions = sessions::of_project(view, request.agent)?;
    let planner = Planner::new(view, request, &sessions)?;
    let draft = planner.draft()?;
    let mut report = planner.report(&draft);
    if report.moves.is_empty() {
        return Ok(report);
    }
    let total = report
        .agents
        .iter()
        .map(|totals| totals.after)
        .max()
        .unwrap_or_default();
    let (plan, relinked) = writing::plan(
        view,
        &draft,
        Run {
            goal: report.goal,
            total,
            folders: Vec::new(),
            files: Vec::new(),
        },
    )?;
    report.relinked = relinked;
    if request.diff {
        report.changes = plan.previews();
    }
    if request.apply {
        plan.commit()?;
        report.applied = true;
    }
    Ok(report)
}
