//! Finds what could be archived, shortened or removed. The report changes nothing.

mod aging;
mod archive;
mod changes;
mod duplicates;
mod history;
mod loaded;
mod long_files;
mod needed;
mod rules;
mod scratch;
mod survey;
mod unlinked;
mod unused;
mod verdicts;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

pub(crate) use self::archive::{ARCHIVE_KEY, expect_nothing_archived_within};
pub use self::archive::{
    ArchiveReport, ArchiveRequest, Chosen, Direction, Obstacle, RestoreRequest, Skipped, archive,
    restore,
};
use self::loaded::Sessions;
use self::rules::RULESET;
pub use self::rules::{GroomAction, GroomRule, Undecided};
use self::survey::{Match, Survey};
use self::verdicts::Verdicts;
use crate::base::date::day_of;
use crate::base::error::Result;
use crate::base::tokens::Tokenizer;
use crate::index::View;
use crate::upkeep::budget::{self, OffloadPlan};
use crate::upkeep::slim;

/// What to report.
#[derive(Clone, Debug)]
pub struct GroomRequest {
    /// The moment from which ages are counted; by default, the present.
    pub now: Option<Timestamp>,
    /// Only these rules; with none, all.
    pub rules: Vec<GroomRule>,
    /// How many candidates of each rule the text shows; 0 for all.
    pub limit: usize,
}

impl Default for GroomRequest {
    fn default() -> Self {
        Self {
            now: None,
            rules: Vec::new(),
            limit: 5,
        }
    }
}

/// The answer to [`run`].
#[derive(Clone, Debug, Serialize)]
pub struct GroomReport {
    /// The day from which ages are counted.
    pub now: String,
    /// Whether the token counts are estimates.
    pub estimated: bool,
    /// What is proposed: rule by rule, the largest gain first.
    pub candidates: Vec<Candidate>,
    /// What a rule would archive or delete, but has to stay.
    pub held: Vec<Held>,
    /// If the costliest session is over the target, the fewest moves that bring it back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub way_back: Option<OffloadPlan>,
    /// The rules that apply to this tree, but cannot be decided.
    pub undecided: Vec<Undecided>,
    /// Things worth knowing.
    pub notes: Vec<GroomNote>,
    #[serde(skip)]
    pub(crate) limit: usize,
    #[serde(skip)]
    pub(crate) tokenizer: Tokenizer,
}

/// Something worth knowing about a report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum GroomNote {
    /// A rule needed the age of some documents, and neither they nor git gave it.
    Undated {
        /// How many there are.
        documents: usize,
        /// Whether git has a history of the project at all.
        has_history: bool,
    },
    /// The archive's ledger shows that a run was killed.
    Interrupted {
        /// How many moves it left unfinished.
        moves: usize,
    },
    /// The archive's ledger cannot be read.
    DamagedLedger(crate::base::error::Error),
}

/// One proposal.
#[derive(Clone, Debug, Serialize)]
pub struct Candidate {
    /// The file.
    pub path: String,
    /// Where it starts, if the proposal is about a part of the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The rule that found it.
    pub rule: GroomRule,
    /// What to do.
    pub action: GroomAction,
    /// The evidence.
    pub reason: String,
    /// The tokens that the action frees.
    pub tokens: usize,
    /// Another tool's command that carries the action out. Then `path` is a folder, which ctxdex does not move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

/// A document that a rule found, but that has to stay.
#[derive(Clone, Debug, Serialize)]
pub struct Held {
    /// The file.
    pub path: String,
    /// The rule that found it.
    pub rule: GroomRule,
    /// Why it stays.
    pub reason: String,
}

/// Applies the grooming rules. A document that is not always loaded is proposed by one rule at most.
pub fn run(view: View, request: &GroomRequest) -> Result<GroomReport> {
    let view = view.with_private(false).with_archived(true);
    let loaded = Sessions::of(view)?;
    let survey = Survey::new(
        view,
        &loaded.documents,
        request.now.unwrap_or_else(Timestamp::now),
    )?;
    let unused_skills = unused::unused_skills(&survey)?;
    let lacks_usage =
        unused_skills.is_none() && survey.rules.action(GroomRule::UnusedSkill).is_some();
    let Verdicts {
        mut candidates,
        mut held,
        ..
    } = judge_documents(&survey, unused_skills.unwrap_or_default())?;
    candidates.extend(scratch::outside_the_index(&survey));
    candidates.extend(loaded.candidates(&survey));
    let is_wanted = |rule: GroomRule| request.rules.is_empty() || request.rules.contains(&rule);
    candidates.retain(|candidate| is_wanted(candidate.rule));
    held.retain(|document| is_wanted(document.rule));
    let has_kind = |rule: &&Undecided| view.entries().any(|entry| entry.kind() == Some(&rule.kind));
    Ok(GroomReport {
        now: day_of(survey.now).to_string(),
        estimated: view.tokenizer().is_estimate(),
        candidates: largest_gain_first(candidates),
        held,
        undecided: RULESET
            .undecided
            .iter()
            .filter(|_| lacks_usage)
            .filter(has_kind)
            .cloned()
            .collect(),
        way_back: slim::advise(view, budget::run(view, &Default::default())?).offload_plan,
        notes: undated_note(&survey)
            .into_iter()
            .chain(archive::unfinished_note(view))
            .collect(),
        limit: request.limit,
        tokenizer: view.tokenizer(),
    })
}

/// The rules about whole documents, in the order in which they get to claim one.
fn judge_documents<'a>(survey: &Survey<'a>, unused_skills: Vec<Match<'a>>) -> Result<Verdicts<'a>> {
    let mut verdicts = Verdicts::default();
    let (logs, outlived): (Vec<_>, Vec<_>) = aging::outlived(survey)?
        .into_iter()
        .partition(|found| found.rule == GroomRule::OldLog);
    verdicts.judge(survey, scratch::indexed(survey));
    for change in changes::finished_changes(survey) {
        verdicts.judge_change(survey, change);
    }
    verdicts.judge(survey, outlived);
    verdicts.judge(survey, aging::expired(survey));
    verdicts.judge(survey, aging::stalled(survey));
    verdicts.judge_logs(survey, logs);
    verdicts.judge(survey, duplicates::duplicates(survey, &verdicts.taken));
    verdicts.judge(survey, unused_skills);
    verdicts.judge(survey, long_files::long_files(survey));
    verdicts.judge(survey, unlinked::unlinked(survey));
    Ok(verdicts)
}

fn largest_gain_first(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let mut gains = BTreeMap::<GroomRule, usize>::new();
    for candidate in &candidates {
        *gains.entry(candidate.rule).or_default() += candidate.tokens;
    }
    candidates.sort_by_cached_key(|candidate| {
        (
            Reverse(gains[&candidate.rule]),
            candidate.rule,
            Reverse(candidate.tokens),
        )
    });
    candidates
}

fn undated_note(survey: &Survey) -> Option<GroomNote> {
    let documents = survey.undated.borrow().len();
    (documents > 0).then(|| GroomNote::Undated {
        documents,
        has_history: !survey.lacks_history(),
    })
}
