//! Finds a file's frontmatter and parses it, as YAML or TOML.

use toml::de::{DeTable, DeValue};

use super::format::Format;
use super::lenient;
use super::value::{Node, Value};
use super::yaml::{self, invalid};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::{paths, text};

/// How a comment opens and closes, in Markdown and in MDX.
const COMMENTS: [(&str, &str); 2] = [("<!--", "-->"), ("{/*", "*/}")];

/// The fields at the top of a file.
#[derive(Debug, Default)]
pub struct Frontmatter {
    /// The fields, as far as they can be read.
    pub fields: Node,
    /// Where the body starts.
    pub body_start: usize,
    /// What is wrong, if the frontmatter is not valid. It names no file yet.
    pub fault: Option<Diagnostic>,
}

impl Frontmatter {
    /// Reads the fields of a document or a YAML file, by its name.
    pub fn of_file(path: &str, text: &str) -> Self {
        if paths::is_yaml(path) {
            Self::of_yaml(text)
        } else {
            Format::of(path).frontmatter(text)
        }
    }

    /// Reads the frontmatter of a Markdown file. Never fails: what is broken is read leniently.
    pub fn of_markdown(text: &str) -> Self {
        let preamble = preamble_length(text);
        let mut lines = (1..)
            .zip(text::lines_with_offsets(text))
            .skip_while(|(_, (offset, line))| offset + line.len() <= preamble);
        let Some((number, (offset, opening))) = lines.next() else {
            return Self::default();
        };
        let (fence, separator) = match without_comment(opening).trim() {
            // Some site generators let the opening line name the language.
            "---" | "---yaml" | "---yml" => ("---", ':'),
            "+++" => ("+++", '='),
            "---toml" => ("---", '='),
            _ => return Self::default(),
        };
        let start = offset + opening.len();
        let closes = |line: &str| {
            let line = without_comment(line);
            line == fence || (fence == "---" && line == "...")
        };
        let Some((_, (end, closing))) = lines.find(|(_, (_, line))| closes(line)) else {
            let head = text[start..].split("\n\n").next().unwrap_or_default();
            let fields = lenient::parse(head, number + 1, separator);
            let fault = Diagnostic::at_line(
                number,
                Rule::Frontmatter,
                format!("the frontmatter is never closed by `{fence}`"),
            );
            return if has_keys(&fields) {
                Self {
                    fields,
                    body_start: 0,
                    fault: Some(fault),
                }
            } else {
                Self::default()
            };
        };
        let found = Self::of_block(&text[start..end], number + 1, separator);
        // A page may open with a horizontal rule, and have another further down.
        let is_prose = !has_keys(&found.fields) && !text[start..end].trim().is_empty();
        if is_prose {
            Self::default()
        } else {
            Self {
                body_start: end + closing.len(),
                ..found
            }
        }
    }

    /// Reads a file that is YAML throughout.
    pub fn of_yaml(text: &str) -> Self {
        Self::of_block(text, 1, ':')
    }

    fn of_block(block: &str, first_line: usize, separator: char) -> Self {
        let parsed = if separator == ':' {
            yaml::parse(block, first_line)
        } else {
            parse_toml(block, first_line)
        };
        let (fields, fault) = match parsed {
            Ok(fields) if matches!(fields.value, Value::Map(_) | Value::Null) => (fields, None),
            Ok(_) => (
                lenient::parse(block, first_line, separator),
                Some(invalid(first_line, "expected `key: value` lines")),
            ),
            Err(fault) => (lenient::parse(block, first_line, separator), Some(fault)),
        };
        Self {
            fields,
            body_start: block.len(),
            fault,
        }
    }
}

/// The length of the comments and blank lines that `text` starts with. A linter's directive or a
/// licence may stand above the frontmatter, and must not hide a mark of privacy.
fn preamble_length(text: &str) -> usize {
    let after_comment = |rest: &str| {
        let mut closed = COMMENTS
            .iter()
            .filter_map(|(open, close)| rest.strip_prefix(open)?.split_once(close));
        closed.next().map(|(_, after)| after.trim_start().len())
    };
    let mut start = text.len() - text.trim_start().len();
    while let Some(left) = after_comment(&text[start..]) {
        start = text.len() - left;
    }
    start
}

/// YAML and TOML allow a comment after the line that opens or closes the block.
fn without_comment(line: &str) -> &str {
    line.split_once('#')
        .map_or(line, |(before, _)| before)
        .trim_end()
}

fn has_keys(fields: &Node) -> bool {
    fields.entries().iter().any(|(key, _)| !key.is_empty())
}

fn parse_toml(block: &str, first_line: usize) -> Result<Node, Diagnostic> {
    let ends: Vec<usize> = memchr::memchr_iter(b'\n', block.as_bytes()).collect();
    let line_of = |offset: usize| first_line + ends.partition_point(|end| *end < offset);
    let table = DeTable::parse(block).map_err(|cause| {
        invalid(
            line_of(cause.span().map_or(0, |span| span.start)),
            cause.message(),
        )
    })?;
    Ok(from_toml(&DeValue::Table(table.into_inner()), 0, &line_of))
}

fn from_toml(value: &DeValue, offset: usize, line_of: &impl Fn(usize) -> usize) -> Node {
    let value = match value {
        DeValue::String(text) => Value::Quoted(text.to_string()),
        DeValue::Integer(number) => Value::Plain(number.to_string()),
        DeValue::Float(number) => Value::Plain(number.to_string()),
        DeValue::Boolean(flag) => Value::Plain(flag.to_string()),
        DeValue::Datetime(time) => Value::Plain(time.to_string()),
        DeValue::Array(items) => Value::List(
            items
                .iter()
                .map(|item| from_toml(item.get_ref(), item.span().start, line_of))
                .collect(),
        ),
        DeValue::Table(table) => {
            let entry =
                |(key, value): (&toml::Spanned<toml::de::DeString>, &toml::Spanned<DeValue>)| {
                    (
                        key.get_ref().to_string(),
                        from_toml(value.get_ref(), key.span().start, line_of),
                    )
                };
            let mut entries: Vec<_> = table.iter().map(entry).collect();
            entries.sort_by_key(|(_, node)| node.line);
            Value::Map(entries)
        }
    };
    Node {
        line: line_of(offset),
        value,
    }
}
