//! Where a run stands.

use serde::Serialize;

use super::accept;
use super::folder::Run;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::delegate::format::{Order, Parsed, RunFile, WorkResult};
use crate::index::View;

/// The answer to [`run_status`].
#[derive(Clone, Debug, Serialize)]
pub struct RunStatus {
    /// Each order, in file order.
    pub orders: Vec<OrderStatus>,
    /// Files that are not valid, and results that answer no order.
    pub breaches: Vec<Diagnostic>,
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
    /// Why it is blocked or was rejected.
    pub reasons: Vec<Reason>,
}

/// What has come of an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderState {
    /// Its result is completed, and accepted.
    Done,
    /// It or its result says that the work is blocked, has failed or needs a person.
    Blocked,
    /// Its result breaks a rule.
    Rejected,
    /// It has no result yet.
    Missing,
    /// It was called off.
    Cancelled,
}

/// Why an order is not done.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reason {
    /// Its result breaks this rule.
    Breach(Diagnostic),
    /// Its result says so.
    Reported {
        /// The result's status.
        status: String,
        /// The result's error.
        error: String,
    },
    /// Its result does not have the format's fields.
    MalformedResult,
}

impl RunStatus {
    /// Whether anything is blocked, rejected or not valid. A missing result may yet come.
    pub fn needs_attention(&self) -> bool {
        let is_stuck =
            |order: &OrderStatus| matches!(order.state, OrderState::Blocked | OrderState::Rejected);
        !self.breaches.is_empty() || self.orders.iter().any(is_stuck)
    }
}

/// Sums up the orders in a run's folder, judging each result as [`accept`](super::accept()) does.
pub fn run_status(view: View, folder: &RunFile) -> Result<RunStatus> {
    let run = Run::read(folder)?;
    let orders =
        run.orders.iter().map(|order| order_status(view, order, &run)).collect::<Result<Vec<_>>>()?;
    let breaches = [run.malformed.clone(), stray_results(&run)].concat();
    if orders.is_empty() && breaches.is_empty() {
        return Err(
            Error::not_found(format!("there are no work orders in {folder}")).with_hint(NextStep::WriteOrder)
        );
    }
    Ok(RunStatus { orders, breaches })
}

fn stray_results(run: &Run) -> Vec<Diagnostic> {
    let mut breaches = Vec::new();
    for Parsed { record, data: result, .. } in run.results.values().flatten() {
        if !run.orders.iter().any(|order| result.answers(&order.data)) {
            let message =
                format!("there is no order {} in the run {}", result.work_order_id, result.coordination_id);
            breaches.push(record.breach(Rule::Mismatch, "/work_order_id", message));
        }
    }
    breaches.sort();
    breaches
}

fn order_status(view: View, order: &Parsed<Order>, run: &Run) -> Result<OrderStatus> {
    let mut attempts = Vec::new();
    for result in run.results_of(&order.data) {
        attempts.push(outcome(view, result, order, run)?);
    }
    // Of several attempts, the one that got furthest counts.
    let furthest = attempts.into_iter().min_by_key(|(state, _)| *state);
    let (state, reasons) = furthest.unwrap_or_else(|| without_result(&order.data, run));
    Ok(OrderStatus {
        path: order.file.to_string(),
        work_order_id: order.data.work_order_id.clone(),
        role: order.data.role.clone(),
        state,
        reasons,
    })
}

fn outcome(
    view: View,
    result: &Parsed<WorkResult>,
    order: &Parsed<Order>,
    run: &Run,
) -> Result<(OrderState, Vec<Reason>)> {
    let report = accept::judge(view, result, order, run, None)?;
    Ok(if !report.accepted {
        (OrderState::Rejected, report.breaches.into_iter().map(Reason::Breach).collect())
    } else if let Some(error) = report.error {
        (OrderState::Blocked, vec![Reason::Reported { status: result.data.status.clone(), error }])
    } else {
        (OrderState::Done, Vec::new())
    })
}

fn without_result(order: &Order, run: &Run) -> (OrderState, Vec<Reason>) {
    if run.answered_badly.contains(&order.work_order_id) {
        return (OrderState::Rejected, vec![Reason::MalformedResult]);
    }
    let state = match order.status.as_str() {
        "cancelled" => OrderState::Cancelled,
        "blocked" => OrderState::Blocked,
        _ => OrderState::Missing,
    };
    (state, Vec::new())
}
