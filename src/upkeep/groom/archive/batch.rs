//! Plans and carries out one set of moves.
//!
//! The order is: mark the moves in the ledger, commit the plan, refresh the pages, clear the marks.
//! Each step can be repeated, and at every moment each link leads to a file. So a run that is killed
//! loses nothing, and the next finishes it.

use std::collections::BTreeMap;

use super::ledger::{Ledger, Spellings};
use super::{ArchiveReport, Obstacle, Skipped, spellings};
use crate::base::error::Result;
use crate::base::paths;
use crate::edit::relink::Relinker;
use crate::edit::{Move, Plan};
use crate::index::{Project, View};
use crate::upkeep::relocation::{self, Relocation};

/// Moves that can all be made, with every change that they need.
pub struct Batch<'a> {
    view: View<'a>,
    pub moves: Vec<Move>,
    pub relinked: Vec<String>,
    spellings: Spellings,
    plan: Plan<'a>,
}

/// What stands in the way of each document, by its path.
type Obstacles = BTreeMap<String, Obstacle>;

impl<'a> Batch<'a> {
    /// Plans as many of `moves` as can be made, and adds the others to `skipped`.
    pub fn plan(
        project: &Project,
        view: View<'a>,
        ledger: &Ledger,
        mut moves: Vec<Move>,
        skipped: &mut Vec<Skipped>,
    ) -> Result<Self> {
        let files = relocation::linking_files(view)?;
        loop {
            let obstacles = match Self::try_plan(project, view, ledger, &moves, &files)? {
                Ok(batch) => return Ok(batch),
                Err(obstacles) => obstacles,
            };
            // A document that stays changes what the links of the others must say.
            moves.retain(|step| !obstacles.contains_key(&step.from));
            skipped.extend(
                obstacles
                    .into_iter()
                    .map(|(path, reason)| Skipped { path, reason }),
            );
        }
    }

    fn try_plan(
        project: &Project,
        view: View<'a>,
        ledger: &Ledger,
        moves: &[Move],
        files: &[String],
    ) -> Result<Result<Self, Obstacles>> {
        let root = view.root();
        let files = relocation::without_copies(files, moves);
        let relinker = Relinker::new(root, moves)
            .with_documents(files.iter().copied())
            .with_unchanged_links();
        let mut relocation = Relocation::survey(project, view, &relinker, &files)?;
        let exchange = |file| spellings::exchange(root, ledger, file);
        let spellings = relocation.files.iter_mut().flat_map(exchange).collect();
        relocation.files.retain(|file| !file.rewrites.is_empty());

        let mut obstacles = Obstacles::new();
        for reference in relocation.stuck() {
            let moved = relinker
                .move_of(&reference.moved)
                .map_or(reference.moved.as_str(), |(from, _)| from);
            obstacles
                .entry(moved.into())
                .or_insert(Obstacle::Reference(reference));
        }
        let mut plan = Plan::new(root);
        relocation.add_edits_to(&mut plan)?;
        for Move { from, to } in moves {
            // If somebody has moved or deleted the document, only the links to it are left to mend.
            if root.exists(from)
                && let Err(error) = plan.rename(from, to)
            {
                obstacles.insert(from.clone(), Obstacle::Refused(error));
            }
            plan.sweep_near(from);
            remove_emptied_folders(view, from, &mut plan);
        }
        if !obstacles.is_empty() {
            return Ok(Err(obstacles));
        }
        Ok(Ok(Self {
            view,
            moves: moves.into(),
            relinked: relocation.relinked().collect(),
            spellings,
            plan,
        }))
    }

    /// The moves must be marked as begun in `ledger`.
    pub fn carry_out(
        self,
        project: &Project,
        ledger: &mut Ledger,
        report: &mut ArchiveReport,
    ) -> Result<()> {
        ledger.spellings.extend(self.spellings);
        save(self.view, ledger)?;
        let pages = relocation::commit_and_refresh_pages(project, self.view, &self.plan)?;
        report.written.extend(pages.written);
        report.problems.extend(pages.problems);
        ledger.settle(|archived| self.view.root().exists(archived));
        save(self.view, ledger)
    }
}

fn save(view: View, ledger: &mut Ledger) -> Result<()> {
    let mut plan = Plan::new(view.root());
    remove_emptied_folders(view, &ledger.path, &mut plan);
    ledger.save(plan)
}

/// Only in the archive: elsewhere, a tool may count on its folder being there.
fn remove_emptied_folders(view: View, file: &str, plan: &mut Plan) {
    let is_ours = |folder: &&str| {
        paths::is_within(folder, &view.config().index.archive)
            && view.roots().iter().all(|root| root != folder)
    };
    for folder in paths::ancestors(paths::parent(file)).take_while(is_ours) {
        plan.remove_folder_if_empty(folder);
    }
}
