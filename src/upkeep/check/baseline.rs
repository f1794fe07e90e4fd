//! The findings that a project has accepted for now, so that only new ones fail the check.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Finding;
use super::rules::is_measured;
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::edit::Plan;

/// The file, at the project's top, that holds one accepted finding on each line.
pub const BASELINE_FILE: &str = "ctxdex-baseline.jsonl";

/// A finding without its line, which any edit above it would change.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Accepted {
    pub path: String,
    rule: String,
    message: String,
}

pub struct Baseline {
    /// By what must be equal for a finding to be the accepted one.
    accepted: HashMap<(String, String, String), Vec<Accepted>>,
}

impl Baseline {
    /// `None` if the project has no baseline.
    pub fn read(root: &Root) -> Result<Option<Self>> {
        let Some(text) = root.read_optional(BASELINE_FILE)? else {
            return Ok(None);
        };
        let mut accepted: HashMap<_, Vec<Accepted>> = HashMap::default();
        for (number, line) in (1..)
            .zip(text.lines())
            .filter(|(_, line)| !line.trim().is_empty())
        {
            let finding: Accepted = serde_json::from_str(line).map_err(|_| {
                Error::invalid(format!(
                    "{BASELINE_FILE}:{number}: expected a JSON object with `path`, `rule` and `message`"
                ))
                .with_hint("after a merge conflict, keep the lines of both sides")
            })?;
            accepted
                .entry(key(&finding.path, &finding.rule, &finding.message))
                .or_default()
                .push(finding);
        }
        Ok(Some(Self { accepted }))
    }

    /// Accepts these findings, and no others. With none, the file is removed.
    pub fn write(root: &Root, findings: &[Finding]) -> Result<()> {
        let accept = |finding: &Finding| Accepted {
            path: finding.path.clone(),
            rule: finding.rule.name().into(),
            message: finding.message.clone(),
        };
        let mut accepted: Vec<Accepted> = findings.iter().map(accept).collect();
        accepted.sort();
        let line = |finding: &Accepted| {
            serde_json::to_string(finding).expect("strings are valid JSON") + "\n"
        };
        let mut plan = Plan::new(root);
        if accepted.is_empty() {
            plan.remove(BASELINE_FILE)?;
        } else {
            plan.write(
                BASELINE_FILE,
                &accepted.iter().map(line).collect::<String>(),
            )?;
        }
        plan.commit()
    }

    /// Whether `finding` was accepted. Each line of the baseline excuses one finding, and a size is
    /// excused only while it has not grown.
    pub fn excuses(&mut self, finding: &Finding) -> bool {
        let key = key(&finding.path, finding.rule.name(), &finding.message);
        let Some(alike) = self
            .accepted
            .get_mut(&key)
            .filter(|alike| !alike.is_empty())
        else {
            return false;
        };
        let covers = |accepted: &Accepted| {
            !is_measured(finding.rule)
                || first_figure(&finding.message) <= first_figure(&accepted.message)
        };
        let excuse = alike.iter().position(covers);
        // A size that has grown is a new finding, yet its line has not gone out of use.
        alike.swap_remove(excuse.unwrap_or(0));
        excuse.is_some()
    }

    /// The accepted findings that have not been met so far.
    pub fn unused(&self) -> impl Iterator<Item = &Accepted> {
        self.accepted.values().flatten()
    }
}

/// A message's figures, such as sizes and line numbers, change without making it another finding.
fn key(path: &str, rule: &str, message: &str) -> (String, String, String) {
    let words: Vec<&str> = message
        .split(' ')
        .filter(|word| figure(word).is_none())
        .collect();
    (path.into(), rule.into(), words.join(" "))
}

fn first_figure(message: &str) -> Option<u64> {
    message.split(' ').find_map(figure)
}

/// The value of a word such as `1,024;` or `~300`.
fn figure(word: &str) -> Option<u64> {
    word.trim_matches(|c: char| "~(),;:.%".contains(c))
        .replace(',', "")
        .parse()
        .ok()
}
