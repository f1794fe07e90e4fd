//! What text costs in tokens.

mod bpe;
mod claude;
mod layout;
mod splitter;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::error::Error;

/// A way of counting tokens. None has a start-up cost: the tables are part of the binary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Tokenizer {
    /// Exact for GPT-4o, GPT-5 and the o-series.
    #[default]
    O200k,
    /// Exact for GPT-4 and GPT-3.5.
    Cl100k,
    /// An estimate for current Claude models, whose vocabulary is not public.
    Claude,
}

impl Tokenizer {
    const ALL: [Self; 3] = [Self::O200k, Self::Cl100k, Self::Claude];

    /// Counts `text` as ordinary text: `<|endoftext|>` is just characters.
    pub fn count(self, text: &str) -> usize {
        match self {
            Self::O200k => bpe::O200K.count(text),
            Self::Cl100k => bpe::CL100K.count(text),
            Self::Claude => claude::estimate(text, bpe::O200K.count(text)),
        }
    }

    /// Whether counts are estimates, which every output must then say.
    pub fn is_estimate(self) -> bool {
        self == Self::Claude
    }

    /// The name used in config and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::O200k => "o200k_base",
            Self::Cl100k => "cl100k_base",
            Self::Claude => "claude",
        }
    }

    /// A cost as lists show it: `1,204 tok`, or `~1,204 tok` for an estimate.
    pub(crate) fn label(self, tokens: usize) -> String {
        let mark = if self.is_estimate() { "~" } else { "" };
        format!("{mark}{} tok", crate::base::text::thousands(tokens))
    }
}

/// How common a word is in text at large, from 1 down. A byte-pair vocabulary lists its tokens
/// by frequency, so the tokenizer knows. `None` for a word too rare to be one token.
pub(crate) fn word_rank(word: &str) -> Option<u32> {
    bpe::O200K.rank(format!(" {word}").as_bytes())
}

impl FromStr for Tokenizer {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL
            .into_iter()
            .find(|tokenizer| tokenizer.name().eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::invalid(format!("unknown tokenizer `{name}`; use one of {names}"))
        })
    }
}

impl TryFrom<String> for Tokenizer {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

impl From<Tokenizer> for String {
    fn from(tokenizer: Tokenizer) -> Self {
        tokenizer.name().into()
    }
}

impl fmt::Display for Tokenizer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
