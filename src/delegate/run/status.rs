//! Where a run stands.

use serde::Serialize;

use super::folder::Run;
use super::gates::{self, Gate};
use super::standing::{self, OrderState, Reason, Standing};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::delegate::format::{Parsed, RunFile};
use crate::index::View;

/// The answer of [`run_status`].
#[derive(Clone, Debug, Serialize)]
pub struct RunStatus {
    /// Each order, in file order.
    pub orders: Vec<OrderStatus>,
    /// Files that are not valid, and results that answer no order.
    pub breaches: Vec<Diagnostic>,
    /// The gates that the run does not meet.
    pub gates: Vec<Gate>,
}

/// Where one order stands.
#[derive(Clone, Debug, Serialize)]
pub struct OrderStatus {
    /// Its file.
    pub path: String,
    /// Its ID.
    pub work_order_id: String,
    /// Its role.
    pub role: String,
    /// What has come of it.
    pub state: OrderState,
    /// Why it is not done.
    pub reasons: Vec<Reason>,
}

impl RunStatus {
    /// Whether anything is blocked, rejected, not valid or stopped by a gate. A missing result or
    /// review may yet come.
    pub fn needs_attention(&self) -> bool {
        let is_stuck =
            |order: &OrderStatus| matches!(order.state, OrderState::Blocked | OrderState::Rejected);
        !self.breaches.is_empty()
            || self.orders.iter().any(is_stuck)
            || self.gates.iter().any(Gate::stops)
    }
}

/// Sums up the orders in a run's folder, judging each result as [`accept`](super::accept()) does.
pub fn run_status(view: View, folder: &RunFile) -> Result<RunStatus> {
    let run = Run::read(folder)?;
    let standings = standing::survey(view, &run)?;
    let breaches = [run.malformed.clone(), stray_results(&run)].concat();
    if standings.is_empty() && breaches.is_empty() {
        return Err(
            Error::not_found(format!("there are no work orders in {folder}"))
                .with_hint(NextStep::WriteOrder),
        );
    }
    let gates = gates::unmet(&standings);
    Ok(RunStatus {
        orders: standings.into_iter().map(order_status).collect(),
        breaches,
        gates,
    })
}

fn order_status(standing: Standing) -> OrderStatus {
    OrderStatus {
        path: standing.order.file.to_string(),
        work_order_id: standing.id().into(),
        role: standing.order.data.role.clone(),
        state: standing.state,
        reasons: standing.reasons,
    }
}

fn stray_results(run: &Run) -> Vec<Diagnostic> {
    let mut breaches = Vec::new();
    for Parsed {
        record,
        data: result,
        ..
    } in run.results.values().flatten()
    {
        if !run.orders.iter().any(|order| result.answers(&order.data)) {
            let message = format!(
                "there is no order {} in the run {}",
                result.work_order_id, result.coordination_id
            );
            breaches.push(record.breach(Rule::Mismatch, "/work_order_id", message));
        }
    }
    breaches.sort();
    breaches
}
