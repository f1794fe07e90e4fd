//! `packet status`: where a run stands.

use std::fmt;

use serde::Serialize;

use super::file::{Parsed, RunFile};
use super::formats::Order;
use super::run::Run;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::base::text::counted;
use crate::delegate::packet::accept;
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
    pub reasons: Vec<String>,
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

/// Sums up the orders in a run's folder, judging each result as [`accept`] does.
pub fn run_status(view: View, folder: &RunFile) -> Result<RunStatus> {
    let run = Run::read(folder)?;
    let orders =
        run.orders.iter().map(|order| order_status(view, order, &run)).collect::<Result<Vec<_>>>()?;
    let mut breaches = run.malformed.clone();
    for Parsed { record, data, .. } in &run.results {
        if !run.orders.iter().any(|order| data.answers(&order.data)) {
            let message =
                format!("there is no order {} in the run {}", data.work_order_id, data.coordination_id);
            breaches.push(record.breach(Rule::Mismatch, "/work_order_id", message));
        }
    }
    if orders.is_empty() && breaches.is_empty() {
        return Err(
            Error::not_found(format!("there are no work orders in {folder}")).with_hint(NextStep::WriteOrder)
        );
    }
    Ok(RunStatus { orders, breaches })
}

fn order_status(view: View, order: &Parsed<Order>, run: &Run) -> Result<OrderStatus> {
    let Order { work_order_id, role, status, .. } = &order.data;
    let mut outcomes = Vec::new();
    for result in run.results_of(&order.data) {
        let verdict = accept::judge(view, result, order, run, None)?;
        outcomes.push(match (verdict.accepted, verdict.error) {
            (false, _) => {
                (OrderState::Rejected, verdict.breaches.iter().map(Diagnostic::with_rule_name).collect())
            }
            (true, Some(error)) => (OrderState::Blocked, vec![format!("{} ({error})", result.data.status)]),
            (true, None) => (OrderState::Done, Vec::new()),
        });
    }
    // Of several attempts, the one that got furthest counts.
    let (state, reasons) = outcomes.into_iter().min().unwrap_or_else(|| match status.as_str() {
        _ if run.answered_badly.contains(work_order_id) => {
            (OrderState::Rejected, vec!["its result is not valid".into()])
        }
        "cancelled" => (OrderState::Cancelled, Vec::new()),
        "blocked" => (OrderState::Blocked, Vec::new()),
        _ => (OrderState::Missing, Vec::new()),
    });
    Ok(OrderStatus {
        path: order.file.to_string(),
        work_order_id: work_order_id.clone(),
        role: role.clone(),
        state,
        reasons,
    })
}

impl RunStatus {
    /// Whether anything is blocked, rejected or not valid. A missing result may yet come.
    pub fn needs_attention(&self) -> bool {
        let is_stuck =
            |order: &OrderStatus| matches!(order.state, OrderState::Blocked | OrderState::Rejected);
        !self.breaches.is_empty() || self.orders.iter().any(is_stuck)
    }
}

impl fmt::Display for OrderState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for OrderStatus { path, work_order_id, role, state, reasons } in &self.orders {
            writeln!(f, "{state:9} {work_order_id} ({role}, {path})")?;
            reasons.iter().try_for_each(|reason| writeln!(f, "{:9} {reason}", ""))?;
        }
        self.breaches.iter().try_for_each(|breach| writeln!(f, "{}", breach.with_rule_name()))?;
        let mut states: Vec<OrderState> = self.orders.iter().map(|order| order.state).collect();
        states.sort();
        let tallies: String =
            states.chunk_by(|a, b| a == b).map(|run| format!(", {} {}", run.len(), run[0])).collect();
        writeln!(f, "{}{}.", counted(self.orders.len(), "order"), tallies.replacen(',', ":", 1))
    }
}
