//! Holds a result to its order.

use serde::Serialize;

use super::changes::Work;
use super::checkout::Checkout;
use super::folder::Run;
use super::gates::{self, Check, Gate};
use super::journal::Journal;
use super::order;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::text::one_line;
use crate::delegate::format::{Order, Packet, Parsed, RunFile, WorkResult};
use crate::delegate::lock;
use crate::document::handoff;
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
    /// The gates that the work does not meet.
    pub gates: Vec<Gate>,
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
    /// The failure could not be entered in the order's journal, for this cause.
    NotRecorded(String),
}

/// A report, and what else judging found out.
pub struct Judgement {
    pub report: AcceptReport,
    /// Whether the worktree has changed since the result was taken from it.
    pub is_outdated: bool,
    /// Whether the worktree has changes that the project's own branch lacks.
    pub is_unmerged: bool,
}

/// What git has seen of a piece of work.
struct Witness {
    /// The changed files, but for the run's own.
    changed: Vec<String>,
    /// Those that are no paperwork either.
    work: Vec<String>,
    hash: String,
}

/// Checks a result that an agent wrote against its order, the order's packet, and the rest of their
/// run. A refusal is entered in the order's journal.
pub fn accept(view: View, request: &AcceptRequest) -> Result<AcceptReport> {
    let _turn = lock::take_turn(view);
    match (request.result.read()?, request.order.read()?) {
        (Ok(result), Ok(order)) => {
            let run = Run::read(
                &request
                    .run
                    .clone()
                    .unwrap_or_else(|| request.order.run_folder()),
            )?;
            judge_and_record(view, &result, &order, &run, request.base.as_deref())
        }
        (Err(breaches), Ok(order)) => Ok(recorded(
            AcceptReport {
                breaches,
                ..AcceptReport::default()
            },
            &order,
        )),
        (result, Err(in_order)) => {
            let breaches = [result.err().unwrap_or_default(), in_order].concat();
            Ok(AcceptReport {
                breaches,
                ..AcceptReport::default()
            })
        }
    }
}

pub fn judge_and_record(
    view: View,
    result: &Parsed<WorkResult>,
    order: &Parsed<Order>,
    run: &Run,
    base: Option<&str>,
) -> Result<AcceptReport> {
    let mut report = judge(view, result, order, run, base)?.report;
    let malformed_files = run.malformed.chunk_by(|a, b| a.path == b.path);
    report
        .notes
        .extend(malformed_files.map(|breaches| AcceptNote::NotRead(breaches[0].clone())));
    Ok(recorded(report, order))
}

/// Enters a failure in the order's journal, and adds the gate that it may close.
fn recorded(mut report: AcceptReport, order: &Parsed<Order>) -> AcceptReport {
    let failure = if !report.accepted {
        report
            .breaches
            .iter()
            .map(|breach| breach.message.as_str())
            .collect::<Vec<_>>()
            .join("; ")
    } else if report.status.as_deref() == Some("failed") {
        report.error.clone().unwrap_or_default()
    } else {
        return report;
    };
    let enter = || -> Result<Journal> {
        let mut journal = Journal::of(order)?;
        journal.failures.push(one_line(&failure, ERROR_CHARS));
        journal.draft(order)?.write()?;
        Ok(journal)
    };
    match enter() {
        Ok(journal) => report.gates.extend(gates::escalation(
            &journal.journal_of,
            Check::Acceptance,
            &journal.failures,
        )),
        Err(cause) => report
            .notes
            .push(AcceptNote::NotRecorded(cause.to_string())),
    }
    report
}

pub fn judge(
    view: View,
    result: &Parsed<WorkResult>,
    order: &Parsed<Order>,
    run: &Run,
    base: Option<&str>,
) -> Result<Judgement> {
    let root = view.root();
    let mut breaches = mismatches(result, &order.data);
    let mut notes = Vec::new();
    let mut packet = None;
    match run.packet_file(root, order) {
        Some(file) => match file.read::<Packet>()? {
            Ok(parsed) => packet = Some(parsed.data),
            Err(faults) => breaches.extend(faults),
        },
        None => notes.push(AcceptNote::PacketNotFound(
            order.data.context_packet_ref.clone(),
        )),
    }
    let packet = packet.as_ref();
    breaches.extend(order::breaches(view, order, packet, run)?);

    let journal = Journal::of(order)?;
    let work = Work {
        root,
        journal: &journal,
        run,
        order,
        packet,
        result,
    };
    let witness = ask_git(&work, base)?;
    let is_review = order::is_review(view, &order.data, packet)?;
    breaches.extend(work.missing_outputs());
    breaches.extend(unfinished_report(&work, is_review));
    breaches.extend(work.lack_of_change(witness.as_ref().map(|git| &git.work[..])));
    breaches.extend(work.trespasses(witness.as_ref().map_or(&[], |git| &git.changed))?);
    if witness.is_none() && result.change_hash().is_none() {
        notes.push(AcceptNote::ListedChangesOnly);
    }
    if is_review && !knows_the_agents(run, &order.data, packet) {
        notes.push(AcceptNote::AuthorUnknown(run.folder.to_string()));
    }

    let error = result.data.error.as_ref();
    let report = AcceptReport {
        accepted: breaches.is_empty(),
        status: Some(result.data.status.clone()),
        error: error
            .map(|error| one_line(&format!("{}: {}", error.code, error.message), ERROR_CHARS)),
        breaches,
        notes,
        gates: Vec::new(),
    };
    let unmerged = witness.filter(|git| !git.work.is_empty());
    Ok(Judgement {
        report,
        is_outdated: unmerged
            .as_ref()
            .zip(result.change_hash())
            .is_some_and(|(git, hash)| git.hash != hash),
        is_unmerged: unmerged.is_some(),
    })
}

/// Asks what has changed since `base`, or in the order's worktree since it branched off. `None`
/// where only the result's own account is to be had.
fn ask_git(work: &Work, base: Option<&str>) -> Result<Option<Witness>> {
    let Work {
        root,
        journal,
        run,
        order,
        result,
        ..
    } = *work;
    let in_worktree = Checkout::worktree_of(root, &order.data, journal, base)?;
    let Some(checkout) = in_worktree.or_else(|| Some(Checkout::shared(root, base?))) else {
        return Ok(None);
    };
    let mut changed = checkout.changed_files()?;
    changed.retain(|path| !run.owns_file(&checkout, path));
    let work = run.work_among(&checkout, order, changed.clone());
    // Work that has been merged no longer shows as a change.
    let was_seen_before = result.change_hash().is_some() && !result.listed_changes().is_empty();
    if work.is_empty() && (was_seen_before || checkout.is_merged()) {
        return Ok(None);
    }
    Ok(Some(Witness {
        hash: checkout.change_hash(&work),
        changed,
        work,
    }))
}

/// Where the agent wrote no result, its report must say what a result would.
fn unfinished_report(work: &Work, is_review: bool) -> Option<Diagnostic> {
    work.result.change_hash()?;
    let file = work.order.report_file(work.root).ok()?;
    let is_promised = file.reference() == work.order.data.output_contract.path;
    let breach =
        |message: String| Diagnostic::new(file.reference(), 1, Rule::MissingOutput, message);
    let report = match file.text() {
        Ok(report) => report,
        Err(cause) => return file.exists().then(|| breach(cause.to_string())),
    };
    let lacks_verdict = handoff::outcome(&report).map_or(is_review, |verdict| verdict.is_err());
    let cause = if is_promised && report.trim().is_empty() {
        "is empty"
    } else if lacks_verdict {
        "must end in a line that starts with `VERDICT: PASS` or `VERDICT: FAIL`"
    } else {
        return None;
    };
    Some(breach(format!("{file} {cause}")))
}

fn knows_the_agents(run: &Run, review: &Order, packet: Option<&Packet>) -> bool {
    let authors = run.authors(review, packet);
    let names_its_agent = |order: &Order| order.assigned_agent_id.is_some();
    !authors.is_empty() && names_its_agent(review) && authors.into_iter().all(names_its_agent)
}

fn mismatches(result: &Parsed<WorkResult>, order: &Order) -> Vec<Diagnostic> {
    let fields = [
        (
            "work_order_id",
            &result.data.work_order_id,
            &order.work_order_id,
        ),
        (
            "coordination_id",
            &result.data.coordination_id,
            &order.coordination_id,
        ),
        ("role", &result.data.role, &order.role),
    ];
    let mut breaches = Vec::new();
    for (field, in_result, in_order) in fields {
        if in_result != in_order {
            let message = format!("`{field}` is {in_result}, but the order's is {in_order}");
            breaches.push(
                result
                    .record
                    .breach(Rule::Mismatch, &format!("/{field}"), message),
            );
        }
    }
    breaches
}
