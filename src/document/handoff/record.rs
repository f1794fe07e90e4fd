//! A JSON or YAML file, and the lines on which its values stand.

use std::cell::OnceCell;

use serde_json::Value;

use crate::base::diagnostic::{Diagnostic, Rule};
use crate::document::{Frontmatter, Node};

/// A file's data. Places in it are JSON pointers, such as `/agents/0/role`.
pub struct Record {
    pub path: String,
    pub value: Value,
    text: String,
    /// JSON is also YAML, whose parser knows lines. Only a breach needs them.
    lines: OnceCell<Node>,
}

impl Record {
    pub fn of_json(path: &str, text: String) -> Result<Self, Diagnostic> {
        match serde_json::from_str(&text) {
            Ok(value) => Ok(Self {
                path: path.into(),
                value,
                text,
                lines: OnceCell::new(),
            }),
            Err(cause) => Err(Diagnostic::new(
                path,
                cause.line().max(1),
                Rule::HandoffForm,
                format!("invalid JSON: {cause}"),
            )),
        }
    }

    pub fn of_yaml(path: &str, text: &str) -> Result<Self, Diagnostic> {
        let Frontmatter { fields, fault, .. } = Frontmatter::of_yaml(text);
        match fault {
            None => Ok(Self::of_fields(path, fields)),
            Some(Diagnostic { line, message, .. }) => Err(Diagnostic::new(
                path,
                line,
                Rule::HandoffForm,
                message.replacen("frontmatter", "YAML", 1),
            )),
        }
    }

    pub fn of_fields(path: &str, fields: Node) -> Self {
        Self {
            path: path.into(),
            value: fields.to_json(),
            text: String::new(),
            lines: fields.into(),
        }
    }

    /// Every string at or below `pointer`, with its own pointer.
    pub fn strings(&self, pointer: &str) -> Vec<(String, &str)> {
        let mut found = Vec::new();
        if let Some(value) = self.value.pointer(pointer) {
            collect_strings(value, pointer.into(), &mut found);
        }
        found
    }

    /// The line of the value at `pointer`, or else of the nearest one around it.
    pub fn line(&self, pointer: &str) -> usize {
        let mut node = self
            .lines
            .get_or_init(|| Frontmatter::of_yaml(&self.text.replace('\t', " ")).fields);
        for step in pointer.split('/').skip(1) {
            let item = || node.items().get(step.parse::<usize>().ok()?);
            let Some(inner) = node.get(step).or_else(item) else {
                break;
            };
            node = inner;
        }
        node.line.max(1)
    }

    pub fn breach(&self, rule: Rule, pointer: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(&self.path, self.line(pointer), rule, message)
    }

    /// A breach of the file's form. `cause` goes on from the name of the value.
    pub fn malformed(&self, pointer: &str, cause: impl std::fmt::Display) -> Diagnostic {
        self.breach(
            Rule::HandoffForm,
            pointer,
            format!("{} {cause}", name_of(pointer)),
        )
    }
}

/// The pointer to the member `key` of the object at `pointer`.
pub fn member(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// `/agents/0/role` as `` `agents[0].role` ``.
fn name_of(pointer: &str) -> String {
    let step = |step: &str| match step.parse::<usize>() {
        Ok(index) => format!("[{index}]"),
        Err(_) => format!(".{step}"),
    };
    let name: String = pointer.split('/').skip(1).map(step).collect();
    if name.is_empty() {
        "the file".into()
    } else {
        format!("`{}`", name.trim_start_matches('.'))
    }
}

fn collect_strings<'a>(value: &'a Value, pointer: String, found: &mut Vec<(String, &'a str)>) {
    match value {
        Value::String(text) => found.push((pointer, text)),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect_strings(item, format!("{pointer}/{index}"), found);
            }
        }
        Value::Object(members) => {
            members
                .iter()
                .for_each(|(key, inner)| collect_strings(inner, member(&pointer, key), found));
        }
        _ => {}
    }
}
