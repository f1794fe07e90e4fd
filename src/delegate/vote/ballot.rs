//! One voter's answer in one pass, and reading all of them.

use std::str::FromStr;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::poll::{Item, Poll, read_json};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::delegate::format::RunFile;

/// One voter's answer in one pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ballot {
    /// Who cast it.
    pub voter: String,
    /// The pass.
    pub pass: String,
    /// The version of the item that was judged.
    pub item_version: String,
    /// The answer.
    pub verdict: Verdict,
    /// How sure the voter is, from 0 to 1. This is the ballot's weight.
    #[serde(default = "full_score")]
    pub score: f64,
    /// The reasons for the verdict, or why the voter is unavailable.
    #[serde(default)]
    pub feedback: String,
    /// The day on which it was cast.
    #[serde(default)]
    pub date: String,
}

/// What a ballot says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "String")]
pub enum Verdict {
    /// The item is sound from this angle.
    Approve,
    /// It is not.
    Reject,
    /// The voter cannot take part.
    Unavailable,
}

pub fn full_score() -> f64 {
    1.0
}

impl Verdict {
    /// Its name, as a ballot spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Reject => "reject",
            Self::Unavailable => "unavailable",
        }
    }
}

impl FromStr for Verdict {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let verdicts = [Self::Approve, Self::Reject, Self::Unavailable];
        verdicts
            .into_iter()
            .find(|verdict| verdict.name() == text::key(typed))
            .ok_or_else(|| {
                let typed = text::one_line(typed, 40);
                Error::invalid(format!(
                    "the verdict must be approve, reject or unavailable, not `{typed}`"
                ))
            })
    }
}

impl TryFrom<String> for Verdict {
    type Error = Error;

    fn try_from(written: String) -> Result<Self> {
        written.parse()
    }
}

impl Ballot {
    /// Checks it against `poll`, and spells its names as the poll does.
    pub(super) fn validated(self, poll: &Poll) -> Result<Self> {
        if !(0.0..=1.0).contains(&self.score) {
            return Err(Error::invalid(format!(
                "the score must be from 0 to 1, not {}",
                self.score
            )));
        }
        if self.verdict == Verdict::Unavailable && self.feedback.trim().is_empty() {
            return Err(Error::invalid(
                "a voter who is unavailable needs a reason, given as feedback",
            ));
        }
        Ok(Self {
            voter: poll.voter(&self.voter)?.into(),
            pass: poll.pass(&self.pass)?.into(),
            ..self
        })
    }
}

/// All the ballots of a vote. They count by what they hold, whatever their files are called.
#[derive(Default)]
pub struct BallotBox {
    /// Those on the item as it is, by pass and voter.
    current: HashMap<(String, String), (RunFile, Ballot)>,
    /// Those on another version of it.
    stale: Vec<Ballot>,
    pub problems: Vec<Diagnostic>,
}

impl BallotBox {
    pub fn read(item: &Item, poll: &Poll) -> Result<Self> {
        let mut ballots = Self::default();
        let folder = item.ballot_folder();
        let files = if folder.exists() {
            folder.json_files()?
        } else {
            Vec::new()
        };
        for file in files {
            match read_json::<Ballot>(&file) {
                Ok(ballot) if ballot.item_version != item.version => {
                    ballots.stale.extend(ballot.validated(poll))
                }
                Ok(ballot) => {
                    if let Err(cause) = ballots.add(&file, ballot, poll) {
                        let problem = Diagnostic::new(
                            &file.to_string(),
                            1,
                            Rule::HandoffForm,
                            cause.to_string(),
                        );
                        ballots.problems.push(problem);
                    }
                }
                Err(problem) => ballots.problems.push(problem),
            }
        }
        Ok(ballots)
    }

    fn add(&mut self, file: &RunFile, ballot: Ballot, poll: &Poll) -> Result<()> {
        let ballot = ballot.validated(poll)?;
        if let Some((first_file, _)) = self.find(&ballot.pass, &ballot.voter) {
            return Err(repeated(&ballot, first_file));
        }
        self.current.insert(
            (ballot.pass.clone(), ballot.voter.clone()),
            (file.clone(), ballot),
        );
        Ok(())
    }

    pub fn find(&self, pass: &str, voter: &str) -> Option<&(RunFile, Ballot)> {
        self.current.get(&(pass.into(), voter.into()))
    }

    pub fn current(&self) -> impl Iterator<Item = &Ballot> {
        self.current.values().map(|(_, ballot)| ballot)
    }

    pub fn has_stale(&self, pass: &str, voter: &str) -> bool {
        self.stale
            .iter()
            .any(|ballot| ballot.pass == pass && ballot.voter == voter)
    }
}

pub fn repeated(ballot: &Ballot, first_file: &RunFile) -> Error {
    Error::invalid(format!(
        "{} has voted already in the pass `{}`, in {first_file}",
        ballot.voter, ballot.pass
    ))
}
