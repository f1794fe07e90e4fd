//! Where each order of a run stands, given its results and the reviews of its work.

use serde::Serialize;

use super::folder::Run;
use super::journal::Journal;
use super::{accept, order};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::delegate::format::{Carrier, Order, Packet, Parsed, WorkResult, hash_of};
use crate::delegate::packet::SideFile;
use crate::index::View;

/// What has come of an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderState {
    /// Its result is accepted and, if it is an implementation, has passed a review.
    Done,
    /// It is an accepted implementation that no other agent has reviewed as it is.
    Unreviewed,
    /// It or its result says that the work is blocked, has failed or needs a person.
    Blocked,
    /// Its result breaks a rule, or has failed a review.
    Rejected,
    /// It has no result for the work as it is.
    Missing,
    /// It was called off, or lost to a rival.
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
    /// Its result cannot be judged, for this cause.
    NotJudged(String),
    /// Its worktree has changed since its result was accepted.
    ChangedSinceAccepted,
    /// No other agent has reviewed it as it is.
    NeedsReview,
    /// A review has failed it, in these words.
    FailedReview(String),
}

/// An order with all that the gates need to know of it.
pub struct Standing<'a> {
    pub order: &'a Parsed<Order>,
    pub packet: Option<Packet>,
    pub state: OrderState,
    pub reasons: Vec<Reason>,
    pub is_review: bool,
    /// Whether it has a completed result that breaks no rule, reviewed or not.
    pub is_accepted: bool,
    /// Whether its worktree has changes that the project's own branch lacks.
    pub is_unmerged: bool,
    /// Why its work was not accepted, for each time that it was not.
    pub refusals: Vec<String>,
    /// What each review that failed it said, also of earlier versions.
    pub failed_reviews: Vec<String>,
}

/// An accepted review of some order's work.
struct Review {
    id: String,
    /// The reviews that it follows up, and so replaces.
    follows: Vec<String>,
    failure: Option<String>,
    /// Whether the work is still what was reviewed.
    is_current: bool,
}

impl<'a> Standing<'a> {
    /// An order that has no result.
    pub fn unanswered(
        view: View,
        order: &'a Parsed<Order>,
        packet: Option<Packet>,
    ) -> Result<Self> {
        Ok(Self {
            is_review: order::is_review(view, &order.data, packet.as_ref())?,
            order,
            packet,
            state: OrderState::Missing,
            reasons: Vec::new(),
            is_accepted: false,
            is_unmerged: false,
            refusals: Vec::new(),
            failed_reviews: Vec::new(),
        })
    }

    pub fn id(&self) -> &'a str {
        &self.order.data.work_order_id
    }

    /// Whether its agent has yet to finish, or to try again.
    pub fn is_being_worked_on(&self) -> bool {
        matches!(
            self.state,
            OrderState::Missing | OrderState::Blocked | OrderState::Rejected
        )
    }

    pub fn is_under_way(&self) -> bool {
        !matches!(self.state, OrderState::Done | OrderState::Cancelled)
    }

    fn set(&mut self, state: OrderState, reasons: impl IntoIterator<Item = Reason>) {
        self.state = state;
        self.reasons = reasons.into_iter().collect();
    }
}

/// Where each order of `run` stands, in file order.
pub fn survey<'a>(view: View, run: &'a Run) -> Result<Vec<Standing<'a>>> {
    let mut standings = Vec::new();
    for order in &run.orders {
        standings.push(by_results(view, run, order)?);
    }
    let mut reviews: Vec<Vec<Review>> = standings.iter().map(|_| Vec::new()).collect();
    for reviewer in standings
        .iter()
        .filter(|standing| standing.is_review && standing.is_accepted)
    {
        for author in run.authors(&reviewer.order.data, reviewer.packet.as_ref()) {
            if let Some(index) = run
                .orders
                .iter()
                .position(|order| std::ptr::eq(&order.data, author))
            {
                reviews[index].extend(review_of(view, run, &run.orders[index], reviewer));
            }
        }
    }
    for (standing, reviews) in standings.iter_mut().zip(reviews) {
        apply_reviews(standing, &reviews);
    }
    Ok(standings)
}

/// The standing of one of the surveyed orders.
pub fn find<'a, 'run>(
    standings: &'a [Standing<'run>],
    order: &Parsed<Order>,
) -> &'a Standing<'run> {
    let found = standings
        .iter()
        .find(|standing| standing.order.file == order.file);
    found.expect("every order of a run is surveyed")
}

fn by_results<'a>(view: View, run: &Run, order: &'a Parsed<Order>) -> Result<Standing<'a>> {
    let packet = run.packet(view.root(), order).map(|packet| packet.data);
    let mut standing = Standing::unanswered(view, order, packet.clone())?;
    if order.data.status == "cancelled" {
        standing.set(OrderState::Cancelled, []);
        return Ok(standing);
    }
    let mut attempts = Vec::new();
    for result in run.results_of(&order.data) {
        let mut attempt = Standing::unanswered(view, order, packet.clone())?;
        if let Err(cause) = judge(view, run, result, &mut attempt) {
            attempt.set(OrderState::Rejected, [Reason::NotJudged(cause.to_string())]);
        }
        attempts.push(attempt);
    }
    // Of several attempts, the one that got furthest counts.
    if let Some(furthest) = attempts.into_iter().min_by_key(|attempt| attempt.state) {
        standing = furthest;
    } else if run.answered_badly.contains(&order.data.work_order_id) {
        standing.set(OrderState::Rejected, [Reason::MalformedResult]);
    } else if order.data.status == "blocked" {
        standing.set(OrderState::Blocked, []);
    }
    match Journal::of(order) {
        Ok(journal) => standing.refusals = journal.failures,
        Err(cause) => standing.set(OrderState::Rejected, [Reason::NotJudged(cause.to_string())]),
    }
    Ok(standing)
}

fn judge(view: View, run: &Run, result: &Parsed<WorkResult>, attempt: &mut Standing) -> Result<()> {
    let judgement = accept::judge(view, result, attempt.order, run, None)?;
    let report = judgement.report;
    attempt.is_unmerged = judgement.is_unmerged;
    if !report.accepted {
        attempt.set(
            OrderState::Rejected,
            report.breaches.into_iter().map(Reason::Breach),
        );
    } else if judgement.is_outdated {
        attempt.set(OrderState::Missing, [Reason::ChangedSinceAccepted]);
    } else if let Some(error) = report.error {
        attempt.set(
            OrderState::Blocked,
            [Reason::Reported {
                status: result.data.status.clone(),
                error,
            }],
        );
    } else {
        attempt.set(OrderState::Done, []);
        attempt.is_accepted = true;
    }
    Ok(())
}

/// What `reviewer` says of the work of `author`, unless they cannot be told apart.
fn review_of(view: View, run: &Run, author: &Parsed<Order>, reviewer: &Standing) -> Option<Review> {
    // Two orders that name one agent were rejected before they came here.
    let is_main_session = |order: &Order| order.execution_carrier == Some(Carrier::MainSession);
    if is_main_session(&author.data) && is_main_session(&reviewer.order.data) {
        return None;
    }
    let root = view.root();
    let failure = reviewer
        .order
        .verdict(root)
        .filter(|verdict| !verdict.passed)
        .map(|verdict| {
            format!(
                "{}: {} (see {})",
                reviewer.id(),
                verdict.summary,
                reviewer.order.data.output_contract.path
            )
        });

    // Other work may change a source file that has passed. That does not undo the review.
    let outputs = [author.promised_file(root), author.diff_file(root)];
    let is_output = |path: &str| {
        outputs
            .iter()
            .flatten()
            .any(|file| file.reference() == path)
    };
    let packet = run.packet(root, reviewer.order);
    let references = packet
        .as_ref()
        .and_then(SideFile::of)
        .map(|side| side.artifacts)
        .unwrap_or_default();
    let targets = packet
        .and_then(|packet| packet.data.review_contract)
        .map(|contract| contract.target_refs);
    let is_current = references
        .iter()
        .filter(|reference| {
            targets
                .as_ref()
                .is_some_and(|targets| targets.contains(&reference.id))
        })
        .filter(|target| failure.is_some() || is_output(&target.path))
        .all(|target| {
            root.read(&target.path)
                .is_ok_and(|text| hash_of(&text) == target.hash)
        });
    Some(Review {
        id: reviewer.id().into(),
        follows: reviewer.order.data.dependencies.clone(),
        failure,
        is_current,
    })
}

fn apply_reviews(standing: &mut Standing, reviews: &[Review]) {
    standing.failed_reviews = reviews
        .iter()
        .filter_map(|review| review.failure.clone())
        .collect();
    if standing.state != OrderState::Done {
        return;
    }
    let is_followed_up = |review: &Review| {
        reviews
            .iter()
            .any(|later| later.follows.contains(&review.id))
    };
    let in_force: Vec<&Review> = reviews
        .iter()
        .filter(|review| review.is_current && !is_followed_up(review))
        .collect();
    let failures: Vec<String> = in_force
        .iter()
        .filter_map(|review| review.failure.clone())
        .collect();
    if !failures.is_empty() {
        standing.set(
            OrderState::Rejected,
            failures.into_iter().map(Reason::FailedReview),
        );
    } else if in_force.is_empty() && standing.order.data.is_implementation() {
        standing.set(OrderState::Unreviewed, [Reason::NeedsReview]);
    }
}
