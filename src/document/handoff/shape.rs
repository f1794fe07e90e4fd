//! Holds a record to the field tables in `config/handoff.toml`, and reports every difference.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::record::{Record, member};
use crate::base::built_in::built_in;
use crate::base::diagnostic::Diagnostic;
use crate::base::text;

static SHAPES: LazyLock<Shapes> = LazyLock::new(|| built_in!("handoff"));

/// Each field's name and type.
type Fields = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Shapes {
    choices: BTreeMap<String, Vec<String>>,
    closed: BTreeMap<String, Fields>,
    open: BTreeMap<String, Fields>,
}

/// How `record` differs from an object with the fields of all of `shapes`.
pub fn check(record: &Record, shapes: &[&str]) -> Vec<Diagnostic> {
    let mut checker = Checker {
        record,
        is_lenient: SHAPES.open.contains_key(shapes[0]),
        breaches: Vec::new(),
    };
    checker.object(&record.value, "", shapes);
    checker.breaches
}

/// The names of an open shape's fields.
pub fn field_names(shape: &str) -> Vec<&'static str> {
    SHAPES.open[shape].keys().map(String::as_str).collect()
}

/// The names of the fields of every open shape.
pub fn open_field_names() -> impl Iterator<Item = &'static str> {
    SHAPES
        .open
        .values()
        .flat_map(|fields| fields.keys().map(String::as_str))
}

struct Checker<'a> {
    record: &'a Record,
    /// Whether letter case is free, as it is where no schema fixes it.
    is_lenient: bool,
    breaches: Vec<Diagnostic>,
}

impl Checker<'_> {
    fn object(&mut self, value: &Value, at: &str, shapes: &[&str]) {
        let Some(members) = value.as_object() else {
            return self.expected("an object", value, at);
        };
        let tables = shapes
            .iter()
            .filter_map(|name| SHAPES.closed.get(*name).or(SHAPES.open.get(*name)));
        let fields: BTreeMap<&str, &str> = tables
            .flatten()
            .map(|(key, kind)| (&**key, &**kind))
            .collect();
        let mut absent = Vec::new();
        for (&key, kind) in &fields {
            match members.get(key) {
                Some(inner) => self.value(inner, &member(at, key), kind.trim_end_matches('?')),
                None if kind.ends_with('?') => {}
                None => absent.push(key),
            }
        }
        if !absent.is_empty() {
            self.report(at, format!("lacks `{}`", absent.join("`, `")));
        }
        if SHAPES.closed.contains_key(shapes[0]) {
            for key in members
                .keys()
                .filter(|key| !fields.contains_key(key.as_str()))
            {
                let unused = fields
                    .keys()
                    .copied()
                    .filter(|key| !members.contains_key(*key));
                let advice =
                    text::closest(key, unused).map(|meant| format!("; did you mean `{meant}`?"));
                self.report(
                    &member(at, key),
                    format!("is no field of this format{}", advice.unwrap_or_default()),
                );
            }
        }
    }

    fn value(&mut self, value: &Value, at: &str, kind: &str) {
        if let Some((item_kind, quantity)) = kind.split_once("[]") {
            let Some(items) = value.as_array() else {
                return self.expected("a list", value, at);
            };
            if items.is_empty() && quantity == "+" {
                self.report(at, "needs at least one entry".into());
            }
            return (0..)
                .zip(items)
                .for_each(|(index, item)| self.value(item, &format!("{at}/{index}"), item_kind));
        }
        if let Some(choices) = SHAPES.choices.get(kind) {
            let is_loosely = |choice: &String| {
                value
                    .as_str()
                    .is_some_and(|written| text::key(written) == text::key(choice))
            };
            if !choices
                .iter()
                .any(|choice| value == choice || (self.is_lenient && is_loosely(choice)))
            {
                self.expected(&format!("`{}`", choices.join("` or `")), value, at);
            }
            return;
        }
        let (fits, wanted) = match kind {
            "any" => return,
            "string" => (value.is_string(), "a string"),
            "text" => (
                value
                    .as_str()
                    .is_some_and(|written| !written.trim().is_empty()),
                "a string that is not blank",
            ),
            "integer" => (value.is_i64(), "an integer"),
            "count" => (value.as_u64() >= Some(1), "an integer of 1 or more"),
            "boolean" => (value.is_boolean(), "true or false"),
            "object" => (value.is_object(), "an object"),
            _ if value.is_null() && kind.ends_with("|null") => return,
            _ => return self.object(value, at, &[kind.trim_end_matches("|null")]),
        };
        if !fits {
            self.expected(wanted, value, at);
        }
    }

    fn expected(&mut self, wanted: &str, found: &Value, at: &str) {
        self.report(
            at,
            format!(
                "must be {wanted}, not {}",
                text::one_line(&found.to_string(), 40)
            ),
        );
    }

    fn report(&mut self, at: &str, cause: String) {
        self.breaches.push(self.record.malformed(at, cause));
    }
}
