//! The types that an argument can have, each read as it was meant.
//!
//! Models send `"10"` for 10, a list as JSON text, and null or `""` for an argument that they do
//! not want. Schemas keep to what every client accepts: no unions, no null and no nesting.

use serde_json::Value;

/// What a value should have been, such as "a whole number".
type Expected = &'static str;

pub trait Argument: Sized {
    const JSON_TYPE: &str;
    const IS_REQUIRED: bool = true;

    /// Reads `value`, which is null if the argument was not given.
    fn from_json(value: &Value) -> Result<Self, Expected>;
}

/// Several texts. In a string, commas and line ends part them, except within a glob's braces.
pub struct List(pub Vec<String>);

/// Several sentences. In a string, only line ends part them.
pub struct Lines(pub Vec<String>);

impl<T: Argument> Argument for Option<T> {
    const JSON_TYPE: &str = T::JSON_TYPE;
    const IS_REQUIRED: bool = false;

    fn from_json(value: &Value) -> Result<Self, Expected> {
        if is_blank(value) {
            Ok(None)
        } else {
            T::from_json(value).map(Some)
        }
    }
}

impl Argument for String {
    const JSON_TYPE: &str = "string";

    fn from_json(value: &Value) -> Result<Self, Expected> {
        match value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
            Value::Array(items) => Ok(texts(items)?.join("\n")),
            Value::Null | Value::Object(_) => Err("a string"),
        }
    }
}

impl Argument for i64 {
    const JSON_TYPE: &str = "integer";

    /// Gemini writes every number as a float.
    fn from_json(value: &Value) -> Result<Self, Expected> {
        let text = String::from_json(value).unwrap_or_default();
        match text.trim().parse::<f64>() {
            Ok(number) if number.fract() == 0.0 => Ok(number as Self),
            _ => Err("a whole number"),
        }
    }
}

impl Argument for usize {
    const JSON_TYPE: &str = "integer";

    fn from_json(value: &Value) -> Result<Self, Expected> {
        i64::from_json(value)?.try_into().map_err(|_| "0 or more")
    }
}

impl Argument for bool {
    const JSON_TYPE: &str = "boolean";
    const IS_REQUIRED: bool = false;

    fn from_json(value: &Value) -> Result<Self, Expected> {
        if is_blank(value) {
            return Ok(false);
        }
        let text = String::from_json(value).unwrap_or_default();
        match text.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "1" => Ok(true),
            "false" | "no" | "0" => Ok(false),
            _ => Err("true or false"),
        }
    }
}

impl Argument for List {
    const JSON_TYPE: &str = "string";
    const IS_REQUIRED: bool = false;

    fn from_json(value: &Value) -> Result<Self, Expected> {
        let mut open_braces = 0usize;
        let is_separator = |character| {
            match character {
                '{' => open_braces += 1,
                '}' => open_braces = open_braces.saturating_sub(1),
                _ => {}
            }
            character == '\n' || (character == ',' && open_braces == 0)
        };
        items(value, is_separator).map(Self)
    }
}

impl Argument for Lines {
    const JSON_TYPE: &str = "string";
    const IS_REQUIRED: bool = false;

    fn from_json(value: &Value) -> Result<Self, Expected> {
        items(value, |character| character == '\n').map(Self)
    }
}

pub fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// The items of a list, of a list in JSON text, or else of a text that separators part.
fn items(value: &Value, is_separator: impl FnMut(char) -> bool) -> Result<Vec<String>, Expected> {
    let items = match value {
        Value::Null => Vec::new(),
        Value::Array(items) => texts(items)?,
        _ => {
            let text = String::from_json(value)?;
            match serde_json::from_str::<Vec<Value>>(&text) {
                Ok(items) => texts(&items)?,
                Err(_) => text.split(is_separator).map(String::from).collect(),
            }
        }
    };
    let trimmed = items.iter().map(|item| item.trim());
    Ok(trimmed
        .filter(|item| !item.is_empty())
        .map(String::from)
        .collect())
}

fn texts(items: &[Value]) -> Result<Vec<String>, Expected> {
    items.iter().map(String::from_json).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn list(value: Value) -> Vec<String> {
        List::from_json(&value).unwrap().0
    }

    #[test]
    fn a_list_is_the_same_however_it_is_sent() {
        let expected = ["src/{a,b}/**", "[ab].md"];
        assert_eq!(list(json!(expected)), expected);
        assert_eq!(list(json!(json!(expected).to_string())), expected);
        assert_eq!(list(json!("src/{a,b}/**, [ab].md,")), expected);
        assert_eq!(list(json!("src/{a,b}/**\r\n[ab].md")), expected);
    }

    #[test]
    fn an_item_of_a_real_list_keeps_its_commas() {
        assert_eq!(
            list(json!(["title=Fire, then cool"])),
            ["title=Fire, then cool"]
        );
    }

    #[test]
    fn numbers_and_switches_may_come_as_text() {
        assert_eq!(usize::from_json(&json!(" 10 ")), Ok(10));
        assert_eq!(usize::from_json(&json!(10.0)), Ok(10));
        assert_eq!(usize::from_json(&json!(-1)), Err("0 or more"));
        assert_eq!(usize::from_json(&json!(1.5)), Err("a whole number"));
        assert_eq!(Option::<usize>::from_json(&json!("")), Ok(None));
        assert_eq!(bool::from_json(&json!("False")), Ok(false));
        assert_eq!(bool::from_json(&json!("maybe")), Err("true or false"));
    }
}
