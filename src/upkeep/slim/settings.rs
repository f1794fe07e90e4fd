//! The form of `config/slim.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::built_in::built_in;

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| built_in!("slim"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub folder: String,
    pub for_people: Vec<String>,
    pub generated_marks: Vec<String>,
    pub managed_tags: Vec<String>,
    pub shells: Vec<String>,
    pub headings: HeadingWords,
    pub sentences: SentenceWords,
    pub rule_forms: Vec<RuleForm>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeadingWords {
    pub overview: Vec<String>,
    pub commands: Vec<String>,
    pub rules: Vec<String>,
    pub reference: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SentenceWords {
    pub strong: Vec<String>,
    pub strong_in_capitals: Vec<String>,
    pub actions: Vec<String>,
    pub strong_openings: Vec<String>,
    pub directives: Vec<String>,
    pub imperatives: Vec<String>,
    pub fillers: Vec<String>,
}

/// How to write a rule that a host loads when a matching file is touched.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleForm {
    pub host: String,
    pub folder: String,
    pub ending: String,
    /// The frontmatter field that holds the globs.
    pub field: String,
    /// Whether the globs are a YAML list. Otherwise they are joined by commas.
    #[serde(default)]
    pub is_list: bool,
    /// Whether the joined globs stand without quotes.
    #[serde(default)]
    pub is_bare: bool,
}

/// Whether `word` is in `list`, in any letter case.
pub fn is_among(word: &str, list: &[String]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}
