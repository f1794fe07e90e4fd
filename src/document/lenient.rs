//! Reads frontmatter that is not valid, by its indentation alone.
//!
//! People write `title: Plan: phase two` and `globs: *.ts`, and mean the obvious thing.

use super::value::{Node, Value};
use crate::base::limits;

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    indent: usize,
    text: &'a str,
}

/// Every `key: value` (or `key = value`) that can be made out. No text is lost.
pub fn parse(text: &str, first_line: usize, separator: char) -> Node {
    let lines: Vec<Line> = (first_line..)
        .zip(text.lines())
        .map(|(number, line)| Line {
            number,
            indent: line.len() - line.trim_start().len(),
            text: line.trim(),
        })
        .filter(|line| !line.text.is_empty())
        .collect();
    Node {
        line: first_line,
        value: mapping(&lines, separator, 1),
    }
}

fn mapping(mut lines: &[Line], separator: char, depth: usize) -> Value {
    let mut entries = Vec::new();
    while let [first, rest @ ..] = lines {
        let belongs = |line: &&Line| line.indent > first.indent || line.text.starts_with("- ");
        let (inner, rest) = rest.split_at(rest.iter().take_while(belongs).count());
        let (key, start) = split_key(first.text, separator).unwrap_or(("", first.text));
        let value = match inner.first() {
            Some(line) if start.is_empty() && line.text.starts_with("- ") => list(inner),
            Some(line)
                if start.is_empty()
                    && depth < limits::YAML_DEPTH
                    && split_key(line.text, separator).is_some() =>
            {
                mapping(inner, separator, depth + 1)
            }
            _ => scalar(start, inner, first.number),
        };
        entries.push((
            key.to_owned(),
            Node {
                line: first.number,
                value,
            },
        ));
        lines = rest;
    }
    Value::Map(entries)
}

fn split_key(line: &str, separator: char) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(separator)?;
    let key = unquote(key);
    let is_key = !key.is_empty()
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || "_-. ".contains(c));
    is_key.then_some((key, value.trim()))
}

fn list(lines: &[Line]) -> Value {
    let items = lines
        .chunk_by(|_, next| !next.text.starts_with("- "))
        .map(|item| Node {
            line: item[0].number,
            value: scalar(&item[0].text[2..], &item[1..], item[0].number),
        });
    Value::List(items.collect())
}

fn scalar(start: &str, continued: &[Line], line: usize) -> Value {
    let start = if matches!(start, "|" | "|-" | "|+" | ">" | ">-" | ">+") {
        ""
    } else {
        start
    };
    // A comment after a one-line value must not hide a `privacy: user-private`.
    let start = start
        .split_once(" # ")
        .filter(|(value, _)| !value.trim().contains(' '))
        .map_or(start, |(value, _)| value);
    let parts: Vec<&str> = [start]
        .into_iter()
        .chain(continued.iter().map(|line| line.text))
        .collect();
    let joined = parts.join(" ");
    let plain = |text: &str| Value::Plain(unquote(text).into());
    match joined
        .trim()
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'))
    {
        Some(items) => Value::List(
            items
                .split(',')
                .map(|item| Node {
                    line,
                    value: plain(item),
                })
                .collect(),
        ),
        None => plain(&joined),
    }
}

fn unquote(text: &str) -> &str {
    let text = text.trim();
    ['"', '\'']
        .iter()
        .find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote))
        .unwrap_or(text)
}
