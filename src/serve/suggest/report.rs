//! What `suggest` gives.

use serde::Serialize;

/// The answer to [`run`](super::run). It prints as nothing if there is nothing to suggest.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SuggestReport {
    /// The cost of the answer as it prints, without `judged`.
    pub tokens: usize,
    /// Whether the counts are estimates.
    pub estimated: bool,
    /// The rules, the most specific first; then the mentions; then what matches the prompt.
    pub items: Vec<Suggestion>,
    /// How many more there was no room even to name.
    pub more: usize,
    /// If asked for, how the prompt was judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judged: Option<Judged>,
}

/// Some lines of a document that the agent should know of.
#[derive(Clone, Debug, Serialize)]
pub struct Suggestion {
    /// The document.
    pub path: String,
    /// The line on which it starts, counted from 1.
    pub start_line: usize,
    /// The line on which it ends.
    pub end_line: usize,
    /// Whether those lines are all of the document, but perhaps for its frontmatter.
    #[serde(skip)]
    pub is_whole: bool,
    /// The heading that they stand under, or the document's title.
    pub heading: String,
    /// The cost of those lines.
    pub tokens: usize,
    /// Whether their text is given, and not only named.
    pub inline: bool,
    /// Their text, if it is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Why it applies.
    pub reason: Reason,
}

/// Why a [`Suggestion`] applies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It holds the instructions for all below this folder. The root is empty.
    Folder(String),
    /// It is a rule for the files that match this glob.
    Glob(String),
    /// It names this file.
    Mention(String),
    /// It is about these words of the prompt, the most telling first.
    Words(Vec<String>),
    /// The agent had read it before its context was compacted.
    WasRead,
}

/// How the decision about a prompt came about.
#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    /// How likely it is that one of the documents is needed.
    pub probability: f32,
    /// The probability below which nothing is suggested.
    pub threshold: f32,
    /// What speaks for and against that. The points add up to the logarithm of the odds.
    pub evidence: Vec<Evidence>,
    /// The documents that match best, the likeliest first.
    pub documents: Vec<Judgement>,
}

/// How one document compares with the others.
#[derive(Clone, Debug, Serialize)]
pub struct Judgement {
    /// The document.
    pub path: String,
    /// How likely it is to be the one, if any is needed.
    pub share: f32,
    /// What speaks for and against it.
    pub evidence: Vec<Evidence>,
}

/// One measure that counts in a decision.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    /// What was measured.
    pub feature: &'static str,
    /// The measure.
    pub value: f32,
    /// The measure times its weight.
    pub points: f32,
}

impl Reason {
    /// Whether the text binds the agent, as against informing it.
    pub fn is_rule(&self) -> bool {
        matches!(self, Self::Folder(_) | Self::Glob(_))
    }
}
