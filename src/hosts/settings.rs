//! A host's own settings files, which are JSON with comments, or TOML.

use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::{paths, text};

/// Comments and trailing commas, and none of the other liberties that the parser would take.
pub const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The files that exist, weakest first.
#[derive(Default)]
pub struct Settings(pub Vec<Value>);

impl Settings {
    /// The strings under a dotted `key`, from every file.
    pub fn strings(&self, key: Option<&str>) -> Vec<String> {
        let mut strings = Vec::new();
        for value in self.values(key) {
            let items = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice);
            strings.extend(items.iter().filter_map(Value::as_str).map(String::from));
        }
        strings
    }

    pub fn number(&self, key: Option<&str>) -> Option<usize> {
        self.values(key)
            .filter_map(Value::as_u64)
            .last()?
            .try_into()
            .ok()
    }

    fn values(&self, key: Option<&str>) -> impl Iterator<Item = &Value> {
        self.0.iter().filter_map(move |file| {
            key?.split('.')
                .try_fold(file, |value, name| value.get(name))
        })
    }
}

pub fn is_toml(path: &str) -> bool {
    paths::has_extension(path, &["toml"])
}

/// An empty file is `null`.
pub fn parse(path: &str, text: &str) -> Result<Value, Diagnostic> {
    let invalid = |line, cause: String| Diagnostic::new(path, line, Rule::Unreadable, cause);
    if is_toml(path) {
        return toml::from_str(text).map_err(|cause| {
            let line = text::line_at(text, cause.span().map_or(0, |span| span.start));
            invalid(line, format!("invalid TOML: {}", cause.message()))
        });
    }
    let parsed: Result<Option<Value>, _> = jsonc_parser::parse_to_serde_value(text, &JSONC);
    parsed.map(Option::unwrap_or_default).map_err(|cause| {
        invalid(
            cause.line_display(),
            format!("invalid JSON: {}", cause.kind()),
        )
    })
}
