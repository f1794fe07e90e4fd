//! The rules in `config/grooming.toml`, with a project's own thresholds and actions.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use globset::GlobSet;
use serde::{Deserialize, Serialize};

use crate::base::built_in::built_in;
use crate::base::config::Config;
use crate::base::error::{Error, Result};
use crate::base::{paths, text};
use crate::index::Entry;

const SECTION: &str = "context.grooming";
const OFF: &str = "off";

pub(super) static RULESET: LazyLock<Ruleset> = LazyLock::new(|| built_in!("grooming"));

/// A reason to propose something. `docs/grooming.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GroomRule {
    /// Done or cancelled, and old.
    Finished,
    /// Replaced or withdrawn, and old.
    Superseded,
    /// Past its own expiry date.
    Expired,
    /// In progress, and unchanged for months.
    Stalled,
    /// An old log entry that nothing current cites.
    OldLog,
    /// A stand-up of an earlier quarter.
    OldStandup,
    /// A migration that ended long ago.
    OldMigration,
    /// A file such as `_blackboard.md`.
    Scratch,
    /// The same text as another document.
    Duplicate,
    /// Nearly the same text as another document.
    NearDuplicate,
    /// Long, and no longer edited.
    LongFile,
    /// An old page that nothing links to.
    Unlinked,
    /// A skill that no agent on this machine has used for a long time.
    UnusedSkill,
    /// A paragraph that every session loads twice.
    RepeatedParagraph,
    /// A large file that every session loads.
    OversizedFile,
    /// A large section that every session loads.
    OversizedSection,
}

/// What is proposed. Only archiving is ever carried out by ctxdex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GroomAction {
    /// Move it to the archive folder.
    Archive,
    /// Shorten or split it.
    Summarise,
    /// Put it in a file that is read when needed.
    MoveToOnDemand,
    /// Remove it.
    Delete,
    /// Have a person decide.
    Review,
}

#[derive(Deserialize)]
pub(super) struct Ruleset {
    untouched: Vec<String>,
    unmoved: Vec<String>,
    instructions: Vec<String>,
    found_by_name: Vec<String>,
    found_by_place: Vec<String>,
    pub record_folders: Vec<String>,
    pub copy_folders: Vec<String>,
    templated_kinds: Kinds,
    templated_ids: Vec<String>,
    pub stays: Vec<Stay>,
    pub standups: Standups,
    pub by_age: Vec<AgeRule>,
    rules: BTreeMap<GroomRule, Definition>,
    pub undecided: Vec<Undecided>,
}

#[derive(Deserialize)]
struct Definition {
    action: GroomAction,
    about: String,
}

#[derive(Deserialize)]
pub(super) struct Stay {
    #[serde(default)]
    pub kinds: Kinds,
    pub states: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Standups {
    pub event_type: String,
    pub folders: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct AgeRule {
    pub rule: GroomRule,
    #[serde(default)]
    pub kinds: Kinds,
    pub stage: Stage,
    pub days: String,
}

/// Why a document can grow old.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Stage {
    Finished,
    Retired,
    Standup,
    Event,
}

/// Some kinds, or with none listed, all.
#[derive(Default, Deserialize)]
pub(super) struct Kinds(Vec<String>);

/// A rule that needs a longer record of sessions than this machine has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Undecided {
    /// Its name.
    pub rule: String,
    /// The kind of document that it is about.
    pub kind: String,
    /// What it would need to know.
    pub reason: String,
}

/// The rules as one project sets them.
pub(super) struct Rules {
    thresholds: toml::Table,
    actions: BTreeMap<GroomRule, GroomAction>,
    /// Never a candidate.
    pub untouched: GlobSet,
    /// Never archived.
    pub unmoved: GlobSet,
    /// Loaded by a host on demand.
    pub instructions: GlobSet,
    found_by_name: GlobSet,
    found_by_place: GlobSet,
}

impl Rules {
    pub fn of(config: &Config) -> Result<Self> {
        #[derive(Deserialize)]
        struct Written {
            pinned: Vec<String>,
            actions: BTreeMap<String, String>,
            rules: toml::Table,
        }
        let Written {
            pinned,
            actions: overrides,
            rules: mut thresholds,
        } = config.section(SECTION)?;
        let is_set = |key: &str| config.origin(&format!("{SECTION}.rules.{key}")).is_some();
        if is_set("log_archive_age_days") && !is_set("logentry_archive_age_days") {
            thresholds["logentry_archive_age_days"] = thresholds["log_archive_age_days"].clone();
        }

        let mut actions: BTreeMap<_, _> = RULESET
            .rules
            .iter()
            .map(|(rule, definition)| (*rule, definition.action))
            .collect();
        for (name, action) in overrides.iter().filter(|(name, _)| *name != "*") {
            let refuse = |cause: Error| config.error(&format!("{SECTION}.actions.{name}"), cause);
            let rule: GroomRule = name.parse().map_err(refuse)?;
            match text::key(action).as_str() {
                OFF => actions.remove(&rule),
                "archive" | "delete" if rule == GroomRule::UnusedSkill => {
                    let cause = "one machine's sessions cannot show that nobody needs a skill; use `review`";
                    return Err(refuse(Error::invalid(cause)));
                }
                _ => actions.insert(rule, action.parse().map_err(refuse)?),
            };
        }

        // A pattern that names a folder pins what is in it.
        let below = pinned
            .iter()
            .map(|pattern| format!("{}/**", pattern.trim_end_matches('/')));
        let untouched = RULESET
            .untouched
            .iter()
            .chain(&pinned)
            .cloned()
            .chain(below);
        Ok(Self {
            thresholds,
            actions,
            untouched: paths::globs(untouched)
                .map_err(|cause| config.error(&format!("{SECTION}.pinned"), cause))?,
            unmoved: paths::globs(&RULESET.unmoved)?,
            instructions: paths::globs(&RULESET.instructions)?,
            found_by_name: paths::globs(
                RULESET.found_by_name.iter().map(|name| name.to_lowercase()),
            )?,
            found_by_place: paths::globs(&RULESET.found_by_place)?,
        })
    }

    /// The number under `key` in `[context.grooming.rules]`.
    pub fn threshold(&self, key: &str) -> usize {
        self.thresholds[key]
            .as_integer()
            .expect("thresholds have their defaults' type") as usize
    }

    /// `None` if the rule is turned off.
    pub fn action(&self, rule: GroomRule) -> Option<GroomAction> {
        self.actions.get(&rule).copied()
    }

    /// Whether a tool or a reader finds the document without a link.
    pub fn is_found_by_convention(&self, entry: Entry) -> bool {
        entry.applies_to().next().is_some()
            || self.is_found_by_name(entry)
            || self.found_by_place.is_match(entry.path())
    }

    /// Whether the document has a name such as `README.md` or `README.de.md`.
    pub fn is_found_by_name(&self, entry: Entry) -> bool {
        let stem = paths::stem(entry.path()).to_lowercase();
        self.found_by_name.is_match(&stem) || self.found_by_name.is_match(paths::stem(&stem))
    }
}

impl Ruleset {
    /// Whether the document resembles others of its sort by design.
    pub fn is_templated(&self, entry: Entry) -> bool {
        self.templated_kinds.admit(entry)
            || entry
                .id()
                .is_some_and(|id| self.templated_ids.iter().any(|part| id.contains(part)))
    }
}

impl Kinds {
    pub fn admit(&self, entry: Entry) -> bool {
        self.0.is_empty()
            || self
                .0
                .iter()
                .any(|kind| Some(kind.as_str()) == entry.kind())
    }
}

impl GroomRule {
    /// What it finds, in a few words.
    pub fn about(self) -> &'static str {
        &RULESET.rules[&self].about
    }
}

impl GroomAction {
    /// Whether the document would no longer be where it is.
    pub(super) fn removes(self) -> bool {
        matches!(self, Self::Archive | Self::Delete)
    }
}

impl FromStr for GroomRule {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        among("rule", typed, RULESET.rules.keys().copied())
    }
}

impl FromStr for GroomAction {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        among(
            "action",
            typed,
            [
                Self::Archive,
                Self::Summarise,
                Self::MoveToOnDemand,
                Self::Delete,
                Self::Review,
            ],
        )
    }
}

impl fmt::Display for GroomRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for GroomAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The one of `known` whose name is `typed`.
fn among<T: fmt::Display>(
    noun: &str,
    typed: &str,
    known: impl IntoIterator<Item = T>,
) -> Result<T> {
    let mut known: Vec<(String, T)> = known
        .into_iter()
        .map(|value| (value.to_string(), value))
        .collect();
    if let Some(at) = known.iter().position(|(name, _)| *name == text::key(typed)) {
        return Ok(known.swap_remove(at).1);
    }
    let advice = text::spelling_advice(typed, known.iter().map(|(name, _)| name.as_str()));
    Err(Error::invalid(format!(
        "there is no {noun} `{typed}`; {advice}"
    )))
}
