//! Casts a ballot.

use serde::Serialize;

use super::ballot::{Ballot, BallotBox, Verdict, full_score, repeated};
use super::poll::{Item, Poll, read_json, to_json};
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::delegate::{lock, records};
use crate::index::View;

/// The ballot to cast.
#[derive(Clone, Debug)]
pub struct CastRequest {
    /// The file or document that is voted on.
    pub item: String,
    /// The version of it that was judged. By default, the present one.
    pub item_version: Option<String>,
    /// Who votes.
    pub voter: String,
    /// The pass. It may be left out if there is just one, or to mark a voter as unavailable for
    /// every pass that it has not voted in.
    pub pass: Option<String>,
    /// The answer.
    pub verdict: Verdict,
    /// The ballot's weight, from 0 to 1. By default, 1.
    pub score: Option<f64>,
    /// The reasons for the verdict, or why the voter is unavailable.
    pub feedback: String,
}

/// The answer of [`cast`].
#[derive(Clone, Debug, Serialize)]
pub struct CastReport {
    /// Who voted.
    pub voter: String,
    /// The answer.
    pub verdict: Verdict,
    /// The passes that it was recorded for.
    pub passes: Vec<String>,
    /// The files that were written.
    pub files: Vec<String>,
}

/// Writes a ballot. It may replace a stale one or a note of unavailability, but never a vote.
pub fn cast(view: View, request: &CastRequest) -> Result<CastReport> {
    let item = Item::find(view, &request.item)?;
    let poll = item.poll()?;
    let voter = poll.voter(&request.voter)?;
    if let Some(judged) = request
        .item_version
        .as_ref()
        .filter(|judged| **judged != item.version)
    {
        let message = format!(
            "this vote is stale: {} has changed since version {judged}",
            item.path
        );
        return Err(Error::invalid(message).with_hint(NextStep::ReopenVote(item.path)));
    }

    let _turn = lock::take_turn(view);
    let ballots = BallotBox::read(&item, &poll)?;
    let mut plan = item.folder.plan();
    let mut report = CastReport {
        voter: voter.into(),
        verdict: request.verdict,
        passes: Vec::new(),
        files: Vec::new(),
    };
    for pass in passes_meant(request, &poll, &ballots, voter)? {
        let ballot = Ballot {
            voter: voter.into(),
            pass: pass.into(),
            item_version: item.version.clone(),
            verdict: request.verdict,
            score: request.score.unwrap_or_else(full_score),
            feedback: request.feedback.trim().into(),
            date: records::today(),
        }
        .validated(&poll)?;
        let file = match ballots.find(pass, voter) {
            Some((file, earlier)) if earlier.verdict == Verdict::Unavailable => file.clone(),
            Some((file, _)) => return Err(repeated(&ballot, file)),
            None => item.ballot_file(pass, voter),
        };
        if file.exists() {
            // What cannot be read may be a vote.
            let earlier: Ballot = read_json(&file)?;
            if earlier.item_version == item.version && earlier.verdict != Verdict::Unavailable {
                return Err(repeated(&earlier, &file));
            }
            plan.write(file.reference(), &to_json(&ballot))?;
        } else {
            plan.create(file.reference(), &to_json(&ballot))?;
        }
        report.passes.push(pass.into());
        report.files.push(file.to_string());
    }
    plan.commit()?;
    Ok(report)
}

fn passes_meant<'a>(
    request: &CastRequest,
    poll: &'a Poll,
    ballots: &BallotBox,
    voter: &str,
) -> Result<Vec<&'a str>> {
    let all = poll.passes.iter().map(String::as_str);
    if let Some(typed) = &request.pass {
        Ok(vec![poll.pass(typed)?])
    } else if poll.passes.len() == 1 {
        Ok(all.collect())
    } else if request.verdict == Verdict::Unavailable {
        let unanswered: Vec<&str> = all
            .filter(|pass| ballots.find(pass, voter).is_none())
            .collect();
        if unanswered.is_empty() {
            return Err(Error::invalid(format!(
                "{voter} has a ballot in every pass already"
            )));
        }
        Ok(unanswered)
    } else {
        Err(Error::invalid(format!(
            "name the pass, since this vote has several: {}",
            poll.passes.join("; ")
        )))
    }
}
