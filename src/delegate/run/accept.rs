//! Holds a result to its order.

use serde::Serialize;

use super::changes::Work;
use super::folder::Run;
use super::order;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::text::one_line;
use crate::delegate::format::{Order, Packet, Parsed, RunFile, WorkResult};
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

/// The answer of [`accept`].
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
    pub notes: Vec<AcceptNote>,
}

/// What could not be checked about a result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AcceptNote {
    /// The packet that the order refers to by this name is missing.
    PacketNotFound(String),
    /// Git was not asked, so the result's own list of changes was all there was to check.
    ListedChangesOnly,
    /// The orders in this folder do not tell whether the reviewer is the author.
    AuthorUnknown(String),
    /// A file of the run is not valid, for this reason among others.
    NotRead(Diagnostic),
}

/// Checks a result against its order, the order's packet, and the rest of their run.
pub fn accept(view: View, request: &AcceptRequest) -> Result<AcceptReport> {
    let (result, order) = match (request.result.read()?, request.order.read()?) {
        (Ok(result), Ok(order)) => (result, order),
        (result, order) => {
            let breaches = result.err().into_iter().chain(order.err()).flatten().collect();
            return Ok(AcceptReport { breaches, ..AcceptReport::default() });
        }
    };
    let run = Run::read(&request.run.clone().unwrap_or_else(|| request.order.run_folder()))?;
    let mut report = judge(view, &result, &order, &run, request.base.as_deref())?;
    let malformed_files = run.malformed.chunk_by(|a, b| a.path == b.path);
    report.notes.extend(malformed_files.map(|breaches| AcceptNote::NotRead(breaches[0].clone())));
    Ok(report)
}

pub fn judge(
    view: View,
    result: &Parsed<WorkResult>,
    order: &Parsed<Order>,
    run: &Run,
    base: Option<&str>,
) -> Result<AcceptReport> {
    let mut breaches = mismatches(result, &order.data);
    let mut notes = Vec::new();
    let mut packet = None;
    match run.packet_file(view.root(), order) {
        Some(file) => match file.read::<Packet>()? {
            Ok(parsed) => packet = Some(parsed.data),
            Err(faults) => breaches.extend(faults),
        },
        None => notes.push(AcceptNote::PacketNotFound(order.data.context_packet_ref.clone())),
    }
    let packet = packet.as_ref();
    breaches.extend(order::breaches(view, order, packet, run)?);

    let work = Work { root: view.root(), run, order: &order.data, packet, result };
    let seen_by_git = work.seen_by_git(base)?;
    breaches.extend(work.missing_outputs());
    breaches.extend(work.trespasses(seen_by_git.as_deref().unwrap_or_default())?);
    if seen_by_git.is_none() {
        notes.push(AcceptNote::ListedChangesOnly);
    }
    if order::is_review(view, &order.data, packet)? && !knows_the_agents(run, &order.data, packet) {
        notes.push(AcceptNote::AuthorUnknown(run.folder.to_string()));
    }
    let error = result.data.error.as_ref();
    Ok(AcceptReport {
        accepted: breaches.is_empty(),
        status: Some(result.data.status.clone()),
        error: error.map(|error| one_line(&format!("{}: {}", error.code, error.message), ERROR_CHARS)),
        breaches,
        notes,
    })
}

fn knows_the_agents(run: &Run, review: &Order, packet: Option<&Packet>) -> bool {
    let authors = run.authors(review, packet);
    let names_its_agent = |order: &Order| order.assigned_agent_id.is_some();
    !authors.is_empty() && names_its_agent(review) && authors.into_iter().all(names_its_agent)
}

fn mismatches(result: &Parsed<WorkResult>, order: &Order) -> Vec<Diagnostic> {
    let fields = [
        ("work_order_id", &result.data.work_order_id, &order.work_order_id),
        ("coordination_id", &result.data.coordination_id, &order.coordination_id),
        ("role", &result.data.role, &order.role),
    ];
    let mut breaches = Vec::new();
    for (field, in_result, in_order) in fields {
        if in_result != in_order {
            let message = format!("`{field}` is {in_result}, but the order's is {in_order}");
            breaches.push(result.record.breach(Rule::Mismatch, &format!("/{field}"), message));
        }
    }
    breaches
}
