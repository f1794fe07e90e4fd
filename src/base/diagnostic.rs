//! Something wrong at one line of one file. It is reported beside a result, and stops nothing.

use std::fmt;

use serde::Serialize;

use super::text::escaped;

/// A rule that a file breaks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Diagnostic {
    /// The file, relative to the project's root.
    pub path: String,
    /// The line, counted from 1.
    pub line: usize,
    /// The rule that is broken.
    pub rule: Rule,
    /// The cause. It quotes nothing from a private file.
    pub message: String,
}

impl Diagnostic {
    pub(crate) fn new(path: &str, line: usize, rule: Rule, message: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            line,
            rule,
            message: message.into(),
        }
    }

    /// For a parser, which sees a text and not its file. Its caller adds that with [`Self::in_file`].
    pub(crate) fn at_line(line: usize, rule: Rule, message: impl Into<String>) -> Self {
        Self::new("", line, rule, message)
    }

    pub(crate) fn in_file(self, path: &str) -> Self {
        Self {
            path: path.into(),
            ..self
        }
    }

    /// Its text, followed by the rule's name.
    pub fn with_rule_name(&self) -> String {
        format!("{self} [{}]", self.rule)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}: {}",
            escaped(&self.path),
            self.line,
            escaped(&self.message)
        )
    }
}

/// Declares each rule once, with its name and its meaning.
macro_rules! rules {
    ($(#[doc = $meaning:literal] $(#[serde($rename:meta)])? $rule:ident = $name:literal,)+) => {
        /// What a [`Diagnostic`] is about.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
        #[rkyv(attr(doc(hidden)))]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $meaning] $(#[serde($rename)])? $rule,)+
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$rule),+];

            /// The name by which findings and the config know it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)+
                }
            }

            /// When it is broken, in a sentence.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$rule => $meaning.trim_start(),)+
                }
            }
        }
    };
}

// Two rules have an older, shorter name in the JSON of `problems` and `notices`.
rules! {
    /// A file cannot be read, so its text is missing from every answer.
    Unreadable = "unreadable",
    /// Frontmatter is not valid, and was read as far as it goes.
    Frontmatter = "frontmatter",
    /// A `#` cuts a description or a title short, since YAML takes it for a comment.
    CutValue = "cut-value",
    /// A date field holds no date, or an ambiguous one.
    Date = "date",
    /// Two documents have the same ID.
    DuplicateId = "duplicate-id",
    /// A document that is archived or put away has the ID of a current one.
    ReusedId = "reused-id",

    /// An index page cannot be written, for example because its markers are damaged.
    #[serde(rename = "page")]
    UnwritableIndex = "unwritable-index",
    /// An index page or the map is missing or out of date.
    StaleIndex = "stale-index",
    /// No index page has been generated yet.
    NoIndex = "no-index",
    /// Index pages are still true, and have the layout of an earlier release.
    OldIndex = "old-index",

    /// A link or an image leads to no file, or a wiki link to no document.
    BrokenLink = "broken-link",
    /// A field such as `related` or `parent` names an ID that no document has.
    BrokenReference = "broken-reference",
    /// An instruction file, a rule or a skill names a path that is gone.
    DeadPath = "dead-path",
    /// A glob of a host's path rule matches no file.
    DeadGlob = "dead-glob",
    /// A Cursor rule has quotes around its globs, which keep them from matching.
    QuotedGlobs = "quoted-globs",
    /// A skill breaks the Agent Skills limits on `name` (64 characters, lower case, its folder's), `description` (1,024) or `compatibility` (500).
    SkillLimits = "skill-limits",
    /// A skill's body is over the advised 5,000 tokens or 500 lines.
    SkillSize = "skill-size",

    /// An import names no file, or lies deeper than the host follows.
    BrokenImport = "broken-import",
    /// An import, a link or a setting leads outside the project, and was not followed.
    #[serde(rename = "outside")]
    OutsideImport = "outside-import",
    /// A file that is meant to be loaded on demand is always loaded.
    OnDemandLoaded = "on-demand-loaded",
    /// A host that the project uses does not load AGENTS.md.
    AgentsFileUnread = "agents-file-unread",
    /// The always-load list names a file that does not exist.
    MissingFile = "missing-file",
    /// The costliest host in use, or the always-load set, costs more than `max_tokens`.
    OverMax = "over-max",
    /// The costliest host in use, or the always-load set, costs more than `target_tokens`.
    OverTarget = "over-target",
    /// Another host in use is over a limit, although the always-load files alone are within it.
    HostBudget = "host-budget",
    /// A host in use would cut instructions, when started in the root or beside any AGENTS.md.
    HostCut = "host-cut",
    /// A host that the project has no files for would cut a chain of AGENTS.md files.
    OtherHostCut = "other-host-cut",
    /// A host shortens or drops descriptions in its list of skills.
    SkillListCut = "skill-list-cut",

    /// Git tracks `_*_notes.md`, `_blackboard.md`, `_findings.md`, `_handoff.md` or `.ai-session/state.json`.
    ScratchFile = "scratch-file",
    /// A handoff, or a file of a run, lacks something that its form requires.
    HandoffForm = "handoff-form",
    /// A handoff names a file that does not exist.
    HandoffPath = "handoff-path",
    /// A file has changed since a handoff gave it as evidence.
    StaleEvidence = "stale-evidence",

    /// The files of a run disagree with each other.
    Mismatch = "mismatch",
    /// An agent or a role does not fit the run's roster.
    Roster = "roster",
    /// An agent is to review its own work.
    SelfReview = "self-review",
    /// A fresh context is asked of a carrier that cannot have one.
    FreshContext = "fresh-context",
    /// Work changes a workspace that it shares and may not write to.
    SharedWorkspace = "shared-workspace",
    /// A role that only reads is given a workspace to write in.
    ReadOnlyRole = "read-only-role",
    /// Work changed a file outside its allowed paths.
    AllowedPaths = "allowed-paths",
    /// Work did not produce the file that its order asks for.
    MissingOutput = "missing-output",
    /// An implementation is said to be completed, but has changed nothing.
    NoChange = "no-change",
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
