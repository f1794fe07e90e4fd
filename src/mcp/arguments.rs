//! A call's arguments, read as they were meant. Models send `"10"` for 10, and null or `""` for an
//! argument that they do not want.

use std::collections::BTreeMap;

use ctxdex::{Error, Result};
use serde_json::{Map, Value};

use super::parameter::{Parameter, Shape};

/// The arguments that were given, each of its parameter's shape.
pub struct Arguments(BTreeMap<&'static str, Value>);

impl Arguments {
    /// With `is_strict`, a required argument may not be blank either.
    pub fn read(parameters: &[Parameter], given: &Map<String, Value>, is_strict: bool) -> Result<Self> {
        let mut values = BTreeMap::new();
        for parameter @ Parameter { name, is_required, .. } in parameters {
            let value = given.get(*name).unwrap_or(&Value::Null);
            let is_blank = value.as_str().is_some_and(|text| text.trim().is_empty());
            if *is_required && (value.is_null() || (is_blank && is_strict)) {
                return Err(Error::invalid(format!("`{name}` is missing")));
            }
            if !value.is_null() && !is_blank {
                values.insert(*name, convert(parameter, value)?);
            }
        }
        Ok(Self(values))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// A text, which is empty if it was not given.
    pub fn text_or_empty(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    /// The parts of a text between its commas and line ends.
    pub fn list(&self, name: &str) -> Vec<String> {
        let parts = self.text_or_empty(name).split([',', '\n']).map(str::trim);
        parts.filter(|part| !part.is_empty()).map(String::from).collect()
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        self.0.get(name)?.as_i64()
    }

    /// A number that may not be negative.
    pub fn count(&self, name: &str) -> Result<Option<usize>> {
        let count = self.number(name).map(usize::try_from).transpose();
        count.map_err(|_| Error::invalid(format!("`{name}` must be 0 or more")))
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Value::Bool(true))
    }
}

fn convert(parameter: &Parameter, value: &Value) -> Result<Value> {
    let text = as_text(value);
    let (converted, expected) = match parameter.shape {
        Shape::Text => (text.map(Value::from), "a string"),
        Shape::Number => (text.as_deref().and_then(as_number).map(Value::from), "a whole number"),
        Shape::Switch => (text.as_deref().and_then(as_switch).map(Value::from), "true or false"),
    };
    converted.ok_or_else(|| {
        Error::invalid(format!("`{}` must be {expected}, not {:.60}", parameter.name, value.to_string()))
    })
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Array(items) => Some(items.iter().map(as_text).collect::<Option<Vec<_>>>()?.join("\n")),
        Value::Null | Value::Object(_) => None,
    }
}

/// Gemini writes every number as a float.
fn as_number(text: &str) -> Option<i64> {
    text.trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0).map(|number| number as i64)
}

fn as_switch(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}
