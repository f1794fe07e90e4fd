//! The next step for a piece of work.

use super::checkout::Checkout;
use super::folder::{DEFAULT_RUN, Run};
use super::gates::Gate;
use super::handout::absolute;
use super::journal::Journal;
use super::standing::{OrderState, Standing};
use crate::base::error::Result;
use crate::base::root::Root;

/// What the orchestrator should do next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Next {
    /// Accept this order's work, once its agent has finished.
    Accept(OrderName),
    /// Have another agent review it.
    Review(OrderName),
    /// Send it back to an agent.
    Rework(OrderName),
    /// Pick this order or one of its rivals.
    Pick(OrderName),
    /// Merge the work of a worktree, and remove it.
    Merge {
        /// The worktree's absolute path.
        worktree: String,
        /// A subject for the commit, if there are changes to commit first.
        subject: Option<String>,
    },
}

/// What names an order.
#[derive(Clone, Debug, PartialEq)]
pub struct OrderName {
    /// Its ID.
    pub id: String,
    /// Its run's folder, unless that is the default one.
    pub run: Option<String>,
}

impl OrderName {
    pub(super) fn of(run: &Run, id: &str) -> Self {
        Self {
            id: id.into(),
            run: Some(run.folder.to_string()).filter(|folder| folder != DEFAULT_RUN),
        }
    }
}

/// `None` if there is nothing more to do, or only the user can say what.
pub fn step(root: &Root, run: &Run, standing: &Standing, gates: &[Gate]) -> Result<Option<Next>> {
    let name = OrderName::of(run, standing.id());
    let is_held_by = |is_gate: fn(&Gate) -> bool| {
        gates
            .iter()
            .any(|gate| is_gate(gate) && gate.is_about(standing.id()))
    };
    if is_held_by(|gate| matches!(gate, Gate::Escalate { .. })) {
        return Ok(None);
    }
    if is_held_by(|gate| matches!(gate, Gate::Rivals(_))) {
        return Ok(Some(Next::Pick(name)));
    }
    Ok(match standing.state {
        OrderState::Missing => Some(Next::Accept(name)),
        OrderState::Unreviewed => Some(Next::Review(name)),
        OrderState::Rejected | OrderState::Blocked => Some(Next::Rework(name)),
        OrderState::Done if standing.is_unmerged => merge(root, standing)?,
        OrderState::Done | OrderState::Cancelled => None,
    })
}

fn merge(root: &Root, standing: &Standing) -> Result<Option<Next>> {
    let order = &standing.order.data;
    let checkout = Checkout::worktree_of(root, order, &Journal::default(), Some("HEAD"))?;
    let (Some(checkout), Some(worktree)) = (checkout, order.worktree()) else {
        return Ok(None);
    };
    let is_committed = checkout.changed_files()?.is_empty();
    let subject = order
        .objective
        .lines()
        .next()
        .filter(|_| !is_committed)
        .map(String::from);
    Ok(Some(Next::Merge {
        worktree: absolute(root, worktree),
        subject,
    }))
}
