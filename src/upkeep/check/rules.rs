//! The rules in `config/check.toml`, as the project has turned them up, down or off.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Finding, Severity};
use crate::base::config::Config;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::paths::PathSet;
use crate::base::text;

const SECTION: &str = "context.check";
const MESSAGE_CHARS: usize = 1000;

pub static DATA: LazyLock<Data> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../config/check.toml")).expect("check.toml is valid")
});

#[derive(Deserialize)]
pub struct Data {
    rules: BTreeMap<String, Defaults>,
    pub skills: SkillLimits,
}

#[derive(Deserialize)]
struct Defaults {
    severity: Severity,
    fix: String,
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
        for (name, level) in rules.into_iter().filter(|(name, level)| name != "*" || !level.is_empty()) {
            let error = |cause: String| config.error(&format!("{SECTION}.rules.{name}"), cause);
            if !DATA.rules.contains_key(&text::key(&name)) {
                let advice = text::spelling_advice(&name, DATA.rules.keys().map(String::as_str));
                return Err(error(format!("no such rule; {advice}")));
            }
            let severity = match text::key(&level).as_str() {
                "error" => Some(Severity::Error),
                "warning" | "warn" => Some(Severity::Warning),
                "off" => None,
                _ => {
                    return Err(error(format!(
                        "expected \"error\", \"warning\" or \"off\", found \"{level}\""
                    )));
                }
            };
            chosen.insert(text::key(&name), severity);
        }
        let excluded =
            PathSet::new(&exclude).map_err(|cause| config.error(&format!("{SECTION}.exclude"), cause))?;
        Ok(Self { chosen, excluded })
    }

    /// The finding for a breach, unless the project does not want it.
    pub fn finding(&self, Diagnostic { path, line, rule, message }: Diagnostic) -> Option<Finding> {
        let rule = rule.name();
        let Defaults { severity, fix } = &DATA.rules[rule];
        let severity = self.chosen.get(rule).copied().unwrap_or(Some(*severity))?;
        let message = text::one_line(&message, MESSAGE_CHARS);
        (!self.excluded.contains(&path)).then_some(Finding { path, line, rule, severity, message, fix })
    }
}
