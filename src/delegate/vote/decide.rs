//! Counts the ballots.

use serde::Serialize;

use super::ballot::{Ballot, BallotBox, Verdict};
use super::poll::{Item, Poll};
use super::record;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::index::View;

/// Scores are added as whole millionths, so that 0.1 and 0.2 tie with 0.3.
const UNITS_IN_A_SCORE: f64 = 1e6;

/// The answer of [`decide`].
#[derive(Clone, Debug, Serialize)]
pub struct DecideReport {
    /// The item's path.
    pub item: String,
    /// The version of its text.
    pub item_version: String,
    /// The overall call: to approve only if every pass does.
    pub decision: Decision,
    /// The count of each pass.
    pub passes: Vec<PassResult>,
    /// The document that records the decision, once there is one.
    pub record: Option<String>,
    /// Ballots that cannot be counted. While there are any, the vote stays open.
    pub problems: Vec<Diagnostic>,
}

/// The count of one pass.
#[derive(Clone, Debug, Serialize)]
pub struct PassResult {
    /// The angle.
    pub name: String,
    /// The weighted consensus.
    pub decision: Decision,
    /// The share of the weight cast so far that approves, from 0 to 1.
    pub support: f64,
    /// The voters who have no ballot on the item as it is.
    pub missing: Vec<String>,
    /// Those of them who voted on another version.
    pub stale: Vec<String>,
    /// The voters whose verdict is not the decision.
    pub dissent: Vec<String>,
    /// The ballots that count, those of unavailable voters included.
    pub ballots: Vec<Ballot>,
}

/// What a pass, or a whole vote, comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// More than half of the weight approves.
    Approve,
    /// Half or less does.
    Reject,
    /// A voter is missing, or all are unavailable.
    Open,
}

impl Decision {
    /// Its name, as the JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Reject => "reject",
            Self::Open => "open",
        }
    }
}

/// Counts the vote on `item`. If that decides it, the decision is recorded as a document.
pub fn decide(view: View, item: &str) -> Result<DecideReport> {
    let item = Item::find(view, item)?;
    let poll = item.poll()?;
    let ballots = BallotBox::read(&item, &poll)?;
    let passes: Vec<PassResult> = poll
        .passes
        .iter()
        .map(|pass| count(pass, &poll, &ballots))
        .collect();

    let any_pass_is = |decision| passes.iter().any(|pass| pass.decision == decision);
    let decision = if any_pass_is(Decision::Open) || !ballots.problems.is_empty() {
        Decision::Open
    } else if any_pass_is(Decision::Reject) {
        Decision::Reject
    } else {
        Decision::Approve
    };
    Ok(DecideReport {
        record: record::update(view, &item, decision, &passes)?,
        item: item.path,
        item_version: item.version,
        decision,
        passes,
        problems: ballots.problems,
    })
}

fn count(pass: &str, poll: &Poll, ballot_box: &BallotBox) -> PassResult {
    let mut ballots = Vec::new();
    let mut missing = Vec::new();
    for voter in &poll.voters {
        match ballot_box.find(pass, voter) {
            Some((_, ballot)) => ballots.push(ballot.clone()),
            None => missing.push(voter.clone()),
        }
    }
    let (consensus, support) = consensus(&ballots);
    let decision = if missing.is_empty() {
        consensus
    } else {
        Decision::Open
    };
    let dissents = |ballot: &&Ballot| {
        matches!(
            (decision, ballot.verdict),
            (Decision::Approve, Verdict::Reject) | (Decision::Reject, Verdict::Approve)
        )
    };
    PassResult {
        name: pass.into(),
        decision,
        support,
        stale: missing
            .iter()
            .filter(|voter| ballot_box.has_stale(pass, voter))
            .cloned()
            .collect(),
        missing,
        dissent: ballots
            .iter()
            .filter(dissents)
            .map(|ballot| ballot.voter.clone())
            .collect(),
        ballots,
    }
}

/// What `ballots` come to, and the share of their weight that approves.
fn consensus(ballots: &[Ballot]) -> (Decision, f64) {
    let weight_of = |verdict| -> f64 {
        let cast = ballots.iter().filter(|ballot| ballot.verdict == verdict);
        cast.fold(0.0, |sum, ballot| {
            sum + (ballot.score * UNITS_IN_A_SCORE).round()
        })
    };
    let (approving, rejecting) = (weight_of(Verdict::Approve), weight_of(Verdict::Reject));
    let decision = if ballots
        .iter()
        .all(|ballot| ballot.verdict == Verdict::Unavailable)
    {
        Decision::Open
    } else if approving > rejecting {
        Decision::Approve
    } else {
        Decision::Reject
    };
    (decision, approving / (approving + rejecting).max(1.0))
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Approve, Reject, Unavailable};
    use super::*;

    fn outcome(votes: &[(Verdict, f64)]) -> (Decision, f64) {
        let ballot = |&(verdict, score): &(Verdict, f64)| Ballot {
            voter: String::new(),
            pass: String::new(),
            item_version: String::new(),
            verdict,
            score,
            feedback: String::new(),
            date: String::new(),
        };
        consensus(&votes.iter().map(ballot).collect::<Vec<_>>())
    }

    #[test]
    fn weight_counts_and_not_heads() {
        assert_eq!(
            outcome(&[(Approve, 0.9), (Reject, 0.2), (Reject, 0.1)]),
            (Decision::Approve, 0.75)
        );
        assert_eq!(
            outcome(&[(Approve, 0.2), (Unavailable, 1.0)]),
            (Decision::Approve, 1.0)
        );
    }

    #[test]
    fn a_tie_does_not_approve() {
        assert_eq!(
            outcome(&[(Approve, 0.1), (Approve, 0.2), (Reject, 0.3)]),
            (Decision::Reject, 0.5)
        );
        assert_eq!(outcome(&[(Approve, 0.0)]), (Decision::Reject, 0.0));
    }

    #[test]
    fn nobody_decides_nothing() {
        assert_eq!(outcome(&[(Unavailable, 1.0)]), (Decision::Open, 0.0));
    }
}
