//! The rules in `config/check.toml`, as the project has turned them up, down or off.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Detected, Finding, Severity};
use crate::base::built_in::built_in;
use crate::base::config::{Config, FORMAT};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::paths::{self, PathSet};
use crate::base::text;
use crate::hosts::AGENTS_FILE;

const SECTION: &str = "context.check";
const MESSAGE_CHARS: usize = 1000;

pub static DATA: LazyLock<Data> = LazyLock::new(|| built_in!("check"));

/// The contents of `config/check.toml`, which says what each key is for.
#[derive(Deserialize)]
pub struct Data {
    pub placeholders: Vec<String>,
    pub template_folders: Vec<String>,
    pub rule_folders: Vec<String>,
    pub instructions: Vec<String>,
    pub mentions: MentionWords,
    rules: BTreeMap<String, Defaults>,
    pub skills: SkillLimits,
}

#[derive(Deserialize)]
pub struct MentionWords {
    pub absence: Vec<String>,
    pub example: Vec<String>,
    pub stand_ins: Vec<String>,
}

#[derive(Deserialize)]
struct Defaults {
    severity: Severity,
    fix: String,
    #[serde(default)]
    measured: bool,
}

#[derive(Deserialize)]
pub struct SkillLimits {
    pub name: usize,
    pub description: usize,
    pub compatibility: usize,
    pub body_tokens: usize,
    pub body_lines: usize,
}

#[derive(Deserialize)]
struct Settings {
    exclude: Vec<String>,
    rules: BTreeMap<String, String>,
}

pub struct Rules {
    /// The project's own choices; `None` for a rule that is off.
    chosen: BTreeMap<String, Option<Severity>>,
    excluded: PathSet,
}

impl Rules {
    pub fn of(config: &Config) -> Result<Self> {
        let Settings { exclude, rules } = config.section(SECTION)?;
        let mut chosen = BTreeMap::new();
        for (name, level) in rules
            .into_iter()
            .filter(|(name, level)| name != "*" || !level.is_empty())
        {
            let severity = chosen_severity(&name, &level)
                .map_err(|cause| config.error(&format!("{SECTION}.rules.{name}"), cause))?;
            chosen.insert(text::key(&name), severity);
        }
        let excluded = PathSet::new(&exclude)
            .map_err(|cause| config.error(&format!("{SECTION}.exclude"), cause))?;
        Ok(Self { chosen, excluded })
    }

    /// The finding for something that was detected, unless the project does not want it.
    pub(super) fn finding(&self, detected: Detected) -> Option<Finding> {
        let Detected {
            diagnostic,
            suggestion,
            repairs,
        } = detected;
        let Diagnostic {
            path,
            line,
            rule,
            message,
        } = diagnostic;
        let Defaults { severity, fix, .. } = &DATA.rules[rule.name()];
        let severity = self
            .chosen
            .get(rule.name())
            .copied()
            .unwrap_or(Some(*severity))?;
        (!self.excluded.contains(&path)).then(|| Finding {
            path,
            line,
            rule,
            severity,
            message: text::one_line(&message, MESSAGE_CHARS),
            suggestion: suggestion.map(|meant| text::one_line(&meant, MESSAGE_CHARS)),
            fix,
            fixable: !repairs.is_empty() || rule == Rule::StaleIndex,
            repairs,
        })
    }
}

/// What the project's `level` for the rule `name` means, or what is wrong with either.
fn chosen_severity(name: &str, level: &str) -> Result<Option<Severity>, String> {
    if !DATA.rules.contains_key(&text::key(name)) {
        let advice = text::spelling_advice(name, DATA.rules.keys().map(String::as_str));
        return Err(format!("no such rule; {advice}"));
    }
    match text::key(level).as_str() {
        "error" => Ok(Some(Severity::Error)),
        "warning" | "warn" => Ok(Some(Severity::Warning)),
        "off" => Ok(None),
        _ => Err(format!(
            "expected \"error\", \"warning\" or \"off\", found \"{level}\""
        )),
    }
}

/// Whether the first figure in the rule's messages is a size that should not grow.
pub fn is_measured(rule: Rule) -> bool {
    DATA.rules[rule.name()].measured
}

/// Whether `path` is test data or another project's file. Instructions about such a folder are not.
pub fn is_foreign(path: &str) -> bool {
    let is_instructions = paths::name(path) == AGENTS_FILE;
    FORMAT.layout.is_foreign(if is_instructions {
        paths::parent(path)
    } else {
        path
    })
}
