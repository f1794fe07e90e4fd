//! The plan in brief, for the reports that find a session over its target.

use std::cmp::Reverse;

use super::planner::Planner;
use super::report::{Move, MoveKind};
use super::sessions::{self, Session};
use super::{SlimReport, SlimRequest};
use crate::base::error::Result;
use crate::hosts::Host;
use crate::index::View;
use crate::upkeep::budget::{BudgetReport, BudgetStatus, Offload, OffloadPlan};

/// `budget` with the moves that [`run`](super::run) would make by default, if it is over its target.
pub fn advise(view: View, mut budget: BudgetReport) -> BudgetReport {
    if budget.status == BudgetStatus::Ok {
        return budget;
    }
    // A budget is of use even where no plan can be made.
    let plan =
        plan_for(view, budget.agent).inspect_err(|cause| log::warn!("no moves are shown: {cause}"));
    budget.offload_plan = plan.ok().flatten();
    let costliest = budget.costliest().agent;
    if let Some(session) = budget
        .agents
        .iter_mut()
        .find(|session| session.agent == costliest)
    {
        session.offload_plan = budget.offload_plan.clone();
    }
    budget
}

fn plan_for(view: View, agent: Option<Host>) -> Result<Option<OffloadPlan>> {
    let request = SlimRequest {
        agent,
        ..SlimRequest::default()
    };
    let sessions = sessions::of_project(view, agent)?;
    let planner = Planner::new(view, &request, &sessions)?;
    let report = planner.report(&planner.draft()?);
    // What is over the target may lie outside the project, as the user's own files do.
    if report.reaches_goal && report.moves.is_empty() {
        return Ok(None);
    }
    let costliest = sessions
        .iter()
        .find(|session| session.agent == report.agent);
    Ok(costliest.map(|session| OffloadPlan {
        moves: offloads(&report, session),
        reaches_target: report.reaches_goal,
        target: report.goal,
        estimated: report.estimated,
        agent,
    }))
}

/// The largest first. Totals are counted back from the last, so the map's heading falls to the first.
fn offloads(report: &SlimReport, costliest: &Session) -> Vec<Offload> {
    let mut moves: Vec<&Move> = report.moves.iter().collect();
    moves.sort_by_key(|found| Reverse(found.tokens));
    let freed = |found: &Move| found.tokens * costliest.copies_of(&found.from);
    let mut total = report.after + moves.iter().map(|found| freed(found)).sum::<usize>();
    let offload = |found: &Move| {
        total -= freed(found);
        let is_section = matches!(found.kind, MoveKind::Part | MoveKind::Repeat);
        Offload {
            path: found.from.clone(),
            line: is_section.then_some(found.start_line),
            heading: is_section.then(|| found.name.clone()),
            tokens: found.tokens,
            total,
        }
    };
    moves.into_iter().map(offload).collect()
}
