//! `packet accept`: holds a result to its order.

use std::fmt;

use serde::Serialize;

use super::changes::Work;
use super::file::{Parsed, RunFile};
use super::formats::{Order, Packet, WorkResult};
use super::run::Run;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::text::{counted, one_line};
use crate::delegate::packet::order;
use crate::index::View;

const ERROR_CHARS: usize = 300;

/// What to accept.
#[derive(Clone, Debug)]
pub struct AcceptRequest {
    /// The `work_result.json`.
    pub result: RunFile,
    /// The `work_order.json` that it answers.
    pub order: RunFile,
    /// The run's folder. By default, the order's.
    pub run: Option<RunFile>,
    /// A git revision. What has changed since counts too, whether or not the result lists it.
    pub base: Option<String>,
}

/// The answer to [`accept`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct AcceptReport {
    /// Whether the result breaks no rule. One that says it is blocked may well be accepted.
    pub accepted: bool,
    /// The status that the result gives, if it can be read.
    pub status: Option<String>,
    /// Why the work is not completed, in the result's words.
    pub error: Option<String>,
    /// The rules that it or its order breaks.
    pub breaches: Vec<Diagnostic>,
    /// What could not be checked.
    pub notes: Vec<String>,
}

/// Checks a result against its order, the order's packet, and the rest of their run.
pub fn accept(view: View, request: &AcceptRequest) -> Result<AcceptReport> {
    match (request.result.read()?, request.order.read()?) {
        (Ok(result), Ok(order)) => {
            let run = Run::read(&request.run.clone().unwrap_or_else(|| request.order.run_folder()))?;
            let mut verdict = judge(view, &result, &order, &run, request.base.as_deref())?;
            let unread = run.malformed.chunk_by(|a, b| a.path == b.path);
            verdict.notes.extend(unread.map(|faults| format!("Not taken into account: {}", faults[0])));
            Ok(verdict)
        }
        (result, order) => {
            let breaches = result.err().into_iter().chain(order.err()).flatten().collect();
            Ok(AcceptReport { breaches, ..AcceptReport::default() })
        }
    }
}

pub(super) fn judge(
    view: View,
    result: &Parsed<WorkResult>,
    order: &Parsed<Order>,
    run: &Run,
    base: Option<&str>,
) -> Result<AcceptReport> {
    let (mut breaches, mut notes) = (mismatches(result, &order.data), Vec::new());
    let packet = match run.packet_of(view.root(), order).map(|file| file.read::<Packet>()).transpose()? {
        Some(Ok(packet)) => Some(packet.data),
        Some(Err(faults)) => {
            breaches.extend(faults);
            None
        }
        None => {
            notes.push(format!("The packet {} was not found.", order.data.context_packet_ref));
            None
        }
    };
    let packet = packet.as_ref();
    breaches.extend(order::order_breaches(view, order, packet, run)?);

    let work = Work { root: view.root(), run, order: &order.data, packet, result };
    let seen_by_git = work.seen_by_git(base)?;
    breaches.extend(work.missing_outputs());
    breaches.extend(work.trespasses(seen_by_git.as_deref().unwrap_or_default())?);
    if seen_by_git.is_none() {
        notes.push("Only the changes that the result lists were checked; --base REV asks git too.".into());
    }
    if order::is_review(view, &order.data, packet)? {
        let authors = run.authors(&order.data, packet);
        if authors.is_empty()
            || authors.into_iter().chain([&order.data]).any(|it| it.assigned_agent_id.is_none())
        {
            notes.push(format!(
                "The orders in {} do not tell whether the reviewer is the author.",
                run.folder
            ));
        }
    }
    let error =
        result.data.error.as_ref().map(|it| one_line(&format!("{}: {}", it.code, it.message), ERROR_CHARS));
    Ok(AcceptReport {
        accepted: breaches.is_empty(),
        status: Some(result.data.status.clone()),
        error,
        breaches,
        notes,
    })
}

fn mismatches(result: &Parsed<WorkResult>, order: &Order) -> Vec<Diagnostic> {
    let pairs = [
        ("/work_order_id", &result.data.work_order_id, &order.work_order_id),
        ("/coordination_id", &result.data.coordination_id, &order.coordination_id),
        ("/role", &result.data.role, &order.role),
    ];
    let breach = |(pointer, own, other): (&str, _, _)| {
        result.record.breach(
            Rule::Mismatch,
            pointer,
            format!("`{}` is {own}, but the order's is {other}", &pointer[1..]),
        )
    };
    pairs.into_iter().filter(|(_, own, other)| own != other).map(breach).collect()
}

impl fmt::Display for AcceptReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.breaches.iter().try_for_each(|breach| writeln!(f, "{}", breach.with_rule_name()))?;
        match (self.status.as_ref().filter(|_| self.accepted), &self.error) {
            (None, _) => writeln!(f, "Rejected: {}.", counted(self.breaches.len(), "problem"))?,
            (Some(status), None) => writeln!(f, "Accepted: {status}.")?,
            (Some(status), Some(error)) => writeln!(f, "Valid, but not done: {status} ({error}).")?,
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
