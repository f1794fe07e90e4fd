//! What a host writes around the project's text, and what that costs.

use serde::Deserialize;

use crate::base::tokens::Tokenizer;
use crate::index::View;

/// Names a path to count in place of the project's own, so that every checkout has the same totals.
const CHECKOUT_VARIABLE: &str = "CTXDEX_CHECKOUT_PATH";
const ROOT: &str = "{root}";

/// A host's wording. The parts that vary are text, and its own words are only a measured count.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wording {
    /// `{root}` stands for the project's absolute path.
    pub text: String,
    /// By o200k_base.
    pub tokens: usize,
}

impl Wording {
    pub fn of_tokens(tokens: usize) -> Self {
        Self {
            text: String::new(),
            tokens,
        }
    }

    /// This wording about the file `path`.
    pub fn about(&self, path: &str) -> Self {
        self.filled(&[("path", path)])
    }

    /// This wording with each `{name}` replaced by its value.
    pub fn filled(&self, values: &[(&str, &str)]) -> Self {
        let value_of = |name: &str| {
            let found = values.iter().find(|(known, _)| *known == name);
            found.map(|(_, value)| (*value).to_owned())
        };
        Self {
            text: fill(&self.text, value_of),
            tokens: self.tokens,
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.text += &other.text;
        self.tokens += other.tokens;
    }
}

/// `template` with each `{name}` that `value_of` knows replaced. No value is searched for names.
pub fn fill(template: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let named = piece
            .split_once('}')
            .filter(|(name, _)| name.chars().all(char::is_alphabetic));
        match named.and_then(|(name, rest)| Some((value_of(name)?, rest))) {
            Some((value, rest)) => filled.extend([&value, rest]),
            None => filled.extend(["{", piece]),
        }
    }
    filled
}

/// Counts what a host sends from one checkout.
#[derive(Clone)]
pub struct Counter {
    pub tokenizer: Tokenizer,
    checkout_path: String,
}

impl Counter {
    pub fn new(view: View, tokenizer: Tokenizer) -> Self {
        let own_path = || view.root().path().to_string_lossy().into_owned();
        Self {
            tokenizer,
            checkout_path: std::env::var(CHECKOUT_VARIABLE).unwrap_or_else(|_| own_path()),
        }
    }

    pub fn text(&self, text: &str) -> usize {
        self.tokenizer.count(text)
    }

    pub fn wording(&self, wording: &Wording) -> usize {
        // Claude's tokenizer takes about half as many again for English prose.
        let own_words = if self.tokenizer.is_estimate() {
            wording.tokens * 3 / 2
        } else {
            wording.tokens
        };
        own_words + self.text(&wording.text.replace(ROOT, &self.checkout_path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_names_are_filled_and_values_stay_as_they_are() {
        let wording = Wording {
            text: r#"{"a":"{name}","b":{about}} {root}"#.into(),
            tokens: 0,
        };
        let filled = wording.filled(&[("name", "{about}"), ("about", "7")]);
        assert_eq!(filled.text, r#"{"a":"{about}","b":7} {root}"#);
    }
}
