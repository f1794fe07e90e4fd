//! Finds what could be archived, shortened or removed. The report changes nothing.

mod aging;
mod archive;
mod duplicates;
mod history;
mod loaded;
mod needed;
mod rules;
mod survey;
mod unlinked;

use std::cmp::Reverse;

use foldhash::HashSet;
use jiff::Timestamp;
use serde::Serialize;

pub(crate) use self::archive::{ARCHIVE_KEY, expect_nothing_archived_within};
pub use self::archive::{
    ArchiveReport, ArchiveRequest, Chosen, Direction, Obstacle, RestoreRequest, Skipped, archive, restore,
};
use self::loaded::Sessions;
use self::rules::RULESET;
pub use self::rules::{GroomAction, GroomRule, Undecided};
use self::survey::{Match, Survey, name_of};
use crate::base::config::FORMAT;
use crate::base::date::day_of;
use crate::base::error::Result;
use crate::base::tokens::Tokenizer;
use crate::document::FileRole;
use crate::index::{Entry, View};
use crate::upkeep::budget::{self, OffloadPlan};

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
        Self { now: None, rules: Vec::new(), limit: 5 }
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
    let survey = Survey::new(view, &loaded.documents, request.now.unwrap_or_else(Timestamp::now))?;
    let mut verdicts = Verdicts::default();
    let (logs, outlived): (Vec<_>, Vec<_>) =
        aging::outlived(&survey)?.into_iter().partition(|it| it.rule == GroomRule::OldLog);
    verdicts.judge(&survey, scratch_documents(&survey));
    verdicts.judge(&survey, outlived);
    verdicts.judge(&survey, aging::expired(&survey));
    verdicts.judge_logs(&survey, logs);
    verdicts.judge(&survey, duplicates::duplicates(&survey, &verdicts.taken));
    verdicts.judge(&survey, aging::long_files(&survey));
    verdicts.judge(&survey, unlinked::unlinked(&survey));

    let Verdicts { mut candidates, mut held, .. } = verdicts;
    candidates.extend(scratch_outside(&survey));
    candidates.extend(loaded.candidates(&survey));
    let is_wanted = |rule: GroomRule| request.rules.is_empty() || request.rules.contains(&rule);
    candidates.retain(|it| is_wanted(it.rule));
    held.retain(|it| is_wanted(it.rule));
    let has_kind = |rule: &&Undecided| view.entries().any(|it| it.kind() == Some(&rule.kind));
    Ok(GroomReport {
        now: day_of(survey.now).to_string(),
        estimated: view.tokenizer().is_estimate(),
        candidates: largest_gain_first(candidates),
        held,
        way_back: budget::run(view, &Default::default())?.costliest().offload_plan.clone(),
        undecided: RULESET.undecided.iter().filter(has_kind).cloned().collect(),
        notes: undated_note(&survey).into_iter().chain(archive::unfinished_note(view)).collect(),
        limit: request.limit,
        tokenizer: view.tokenizer(),
    })
}

#[derive(Default)]
struct Verdicts<'a> {
    candidates: Vec<Candidate>,
    held: Vec<Held>,
    /// The documents that are candidates already.
    taken: HashSet<Entry<'a>>,
    /// Those of them that are to be archived.
    leaving: HashSet<Entry<'a>>,
}

impl<'a> Verdicts<'a> {
    /// Whatever the rule and the config say, nothing that is needed is proposed for removal.
    fn judge(&mut self, survey: &Survey<'a>, matches: Vec<Match<'a>>) {
        for Match { entry, rule, reason, tokens } in matches {
            let Some(action) = survey.rules.action(rule).filter(|_| !self.taken.contains(&entry)) else {
                continue;
            };
            let removes = matches!(action, GroomAction::Archive | GroomAction::Delete);
            let path = entry.path().to_owned();
            if let Some(reason) = removes.then(|| survey.hold(entry)).flatten() {
                self.held.push(Held { path, rule, reason });
                continue;
            }
            self.taken.insert(entry);
            if action == GroomAction::Archive {
                self.leaving.insert(entry);
            }
            let tokens = if removes { entry.tokens() } else { tokens };
            self.candidates.push(Candidate { path, line: None, rule, action, reason, tokens });
        }
    }

    /// A log entry stays while any document that stays cites it, other old entries aside.
    fn judge_logs(&mut self, survey: &Survey<'a>, mut logs: Vec<Match<'a>>) {
        logs.retain(|log| survey.rules.action(log.rule).is_some());
        let old: HashSet<Entry> = logs.iter().map(|log| log.entry).collect();
        let is_current = |it: Entry| !(it.is_archived() || self.leaving.contains(&it) || old.contains(&it));
        let cited = survey.graph.cited_by(|edge| edge.from.role() != FileRole::Page && is_current(edge.from));
        logs.retain(|Match { entry, rule, .. }| {
            let Some(edge) = cited.get(entry) else { return true };
            let reason = format!("{} cites it", name_of(edge.from));
            self.held.push(Held { path: entry.path().into(), rule: *rule, reason });
            false
        });
        self.judge(survey, logs);
    }
}

const SCRATCH_REASON: &str = "a scratch file, to be removed once its workflow has ended";

fn scratch_documents<'a>(survey: &Survey<'a>) -> Vec<Match<'a>> {
    let scratch = survey.subjects.iter().filter(|entry| FORMAT.layout.is_scratch(entry.path()));
    let rule = GroomRule::Scratch;
    scratch
        .map(|&entry| Match { entry, rule, reason: SCRATCH_REASON.into(), tokens: entry.tokens() })
        .collect()
}

/// Agents drop scratch files wherever they work, which is seldom in the context tree.
fn scratch_outside(survey: &Survey) -> Vec<Candidate> {
    let Survey { view, rules, loaded, .. } = survey;
    let is_left_over = |path: &&String| {
        FORMAT.layout.is_scratch(path)
            && !rules.untouched.is_match(path)
            && loaded.iter().all(|it| it.path != **path)
    };
    let read = |path: &String| view.parse_file(path, view.tokenizer()).ok();
    let documents = survey
        .outside
        .iter()
        .filter(is_left_over)
        .filter_map(read)
        .filter(|it| !it.private && !it.metadata.pinned);
    documents
        .filter_map(|it| survey.part(GroomRule::Scratch, &it.path, it.tokens, SCRATCH_REASON.into()))
        .collect()
}

fn largest_gain_first(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let mut gains = std::collections::BTreeMap::<GroomRule, usize>::new();
    for candidate in &candidates {
        *gains.entry(candidate.rule).or_default() += candidate.tokens;
    }
    candidates.sort_by_cached_key(|it| (Reverse(gains[&it.rule]), it.rule, Reverse(it.tokens)));
    candidates
}

fn undated_note(survey: &Survey) -> Option<GroomNote> {
    let documents = survey.undated.borrow().len();
    (documents > 0).then(|| GroomNote::Undated { documents, has_history: !survey.lacks_history() })
}
