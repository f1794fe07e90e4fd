//! Turns what the rules have matched into candidates, and holds back whatever is still needed.

use foldhash::HashSet;

use super::changes::FinishedChange;
use super::survey::{Match, Survey, name_of};
use super::{Candidate, GroomAction, GroomRule, Held};
use crate::document::FileRole;
use crate::index::Entry;

#[derive(Default)]
pub(super) struct Verdicts<'a> {
    pub candidates: Vec<Candidate>,
    pub held: Vec<Held>,
    /// The documents that are candidates already.
    pub taken: HashSet<Entry<'a>>,
    /// Those of them that are to be archived.
    leaving: HashSet<Entry<'a>>,
}

impl<'a> Verdicts<'a> {
    /// Whatever the rule and the config say, nothing that is needed is proposed for removal.
    pub fn judge(&mut self, survey: &Survey<'a>, matches: Vec<Match<'a>>) {
        for Match {
            entry,
            rule,
            reason,
            tokens,
        } in matches
        {
            let Some(action) = survey
                .rules
                .action(rule)
                .filter(|_| !self.taken.contains(&entry))
            else {
                continue;
            };
            let path = entry.path().to_owned();
            if let Some(reason) = action.removes().then(|| survey.hold(entry)).flatten() {
                self.held.push(Held { path, rule, reason });
                continue;
            }
            self.take(entry, action);
            let tokens = if action.removes() {
                entry.tokens()
            } else {
                tokens
            };
            self.candidates.push(Candidate {
                path,
                line: None,
                rule,
                action,
                reason,
                tokens,
                command: None,
            });
        }
    }

    /// A change goes as a whole or not at all. Where its own tool archives it, it is one candidate.
    pub fn judge_change(&mut self, survey: &Survey<'a>, finished: FinishedChange<'a>) {
        let FinishedChange {
            change,
            parts,
            reason,
        } = finished;
        let (rule, path) = (GroomRule::Finished, change.folder.to_owned());
        let Some(action) = survey.rules.action(rule) else {
            return;
        };
        if let Some(reason) = parts
            .iter()
            .filter(|_| action.removes())
            .find_map(|part| survey.hold(*part))
        {
            self.held.push(Held { path, rule, reason });
        } else if let Some(command) = change.archive_command() {
            parts.iter().for_each(|part| self.take(*part, action));
            let tokens = parts.iter().map(|part| part.tokens()).sum();
            self.candidates.push(Candidate {
                path,
                line: None,
                rule,
                action,
                reason,
                tokens,
                command: Some(command),
            });
        } else {
            self.judge(
                survey,
                parts
                    .into_iter()
                    .map(|part| Match::whole(part, rule, reason.clone()))
                    .collect(),
            );
        }
    }

    /// A log entry stays while any document that stays cites it, other old entries aside.
    pub fn judge_logs(&mut self, survey: &Survey<'a>, mut logs: Vec<Match<'a>>) {
        logs.retain(|log| survey.rules.action(log.rule).is_some());
        let old: HashSet<Entry> = logs.iter().map(|log| log.entry).collect();
        let stays = |entry: Entry| {
            !(entry.is_archived() || self.leaving.contains(&entry) || old.contains(&entry))
        };
        let cited = survey
            .graph
            .cited_by(|edge| edge.from.role() != FileRole::Page && stays(edge.from));
        logs.retain(|Match { entry, rule, .. }| {
            let Some(edge) = cited.get(entry) else {
                return true;
            };
            let reason = format!("{} cites it", name_of(edge.from));
            self.held.push(Held {
                path: entry.path().into(),
                rule: *rule,
                reason,
            });
            false
        });
        self.judge(survey, logs);
    }

    fn take(&mut self, entry: Entry<'a>, action: GroomAction) {
        self.taken.insert(entry);
        if action == GroomAction::Archive {
            self.leaving.insert(entry);
        }
    }
}
