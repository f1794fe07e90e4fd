//! Inserts a value into JSON with comments, and deletes one, touching no other byte.
//!
//! jsonc-parser's own editing reflows the lines around a change, and so cannot be undone.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::lines::line_end;
use crate::hosts::settings::JSONC;

/// An object or a list, as it lies in a text.
pub struct Container<'a> {
    text: &'a str,
    /// Between the brackets.
    pub inside: Range<usize>,
    /// Each member with its key, or each item with none.
    pub children: Vec<(Option<String>, Range<usize>)>,
    tokens: Vec<TokenAndRange<'a>>,
}

impl<'a> Container<'a> {
    /// The container that `keys` lead to, if `text` is valid and has one there.
    pub fn at(text: &'a str, keys: &[String]) -> Option<Self> {
        let collect = CollectOptions {
            comments: CommentCollectionStrategy::AsTokens,
            tokens: true,
        };
        let parsed = jsonc_parser::parse_to_ast(text, &collect, &JSONC).ok()?;
        // Of two members with one key, the last counts.
        let node = keys.iter().try_fold(parsed.value.as_ref()?, |node, key| {
            Some(
                &node
                    .as_object()?
                    .properties
                    .iter()
                    .rfind(|member| member.name.as_str() == key)?
                    .value,
            )
        })?;
        let children = match node {
            Node::Object(object) => object
                .properties
                .iter()
                .map(|member| {
                    (
                        Some(member.name.as_str().into()),
                        member.start()..member.end(),
                    )
                })
                .collect(),
            Node::Array(list) => list
                .elements
                .iter()
                .map(|item| (None, item.start()..item.end()))
                .collect(),
            _ => return None,
        };
        Some(Self {
            text,
            inside: node.start() + 1..node.end() - 1,
            children,
            tokens: parsed.tokens?,
        })
    }

    /// The white space between the brackets, if there is nothing else.
    pub fn blank(&self) -> Option<&'a str> {
        Some(&self.text[self.inside.clone()]).filter(|inside| inside.trim().is_empty())
    }

    /// The number of the member called `key`.
    pub fn position(&self, key: &str) -> Option<usize> {
        self.children
            .iter()
            .rposition(|(name, _)| name.as_deref() == Some(key))
    }

    /// The text with `inside` between the brackets.
    pub fn holding(&self, inside: &str) -> String {
        [
            &self.text[..self.inside.start],
            inside,
            &self.text[self.inside.end..],
        ]
        .concat()
    }

    /// The text with one more child, last, laid out like its neighbours.
    pub fn append(&self, key: Option<&str>, value: &Value) -> String {
        let (text, newline) = (self.text, line_end(self.text));
        let step = text
            .lines()
            .map(indent_of)
            .find(|indent| !indent.is_empty())
            .unwrap_or("  ");
        let outer = self.indent_at(self.inside.start);
        let key = key
            .map(|key| format!("{}: ", Value::from(key)))
            .unwrap_or_default();
        let on_new_line = |indent: &str| {
            format!("\n{key}{}", pretty(value, step)).replace('\n', &[newline, indent].concat())
        };
        if self.blank().is_some() {
            return self.holding(&[&on_new_line(&[outer, step].concat()), newline, outer].concat());
        }
        let last = self.children.last().map(|(_, range)| range);
        let mut added = match last {
            _ if !text[self.inside.clone()].contains('\n') => format!(" {key}{value}"),
            Some(last) => on_new_line(self.indent_at(last.start)),
            None => on_new_line(&[outer, step].concat()),
        };
        // After the comments that follow the last child, since they are about it.
        let end = text[..self.inside.end].trim_end().len();
        let (comma_at, comma) = match last {
            Some(last) if self.comma_in(last.end..end).is_none() => (last.end, ","),
            Some(_) => {
                added.push(',');
                (end, "")
            }
            None => (end, ""),
        };
        [
            &text[..comma_at],
            comma,
            &text[comma_at..end],
            &added,
            &text[end..],
        ]
        .concat()
    }

    /// The text without the child numbered `index`: the inverse of [`Container::append`].
    pub fn remove(&self, index: usize) -> String {
        let child = &self.children[index].1;
        let next = self
            .children
            .get(index + 1)
            .map_or(self.inside.end, |(_, range)| range.start);
        let previous = index
            .checked_sub(1)
            .map(|previous| self.children[previous].1.end);
        let comma = self
            .comma_in(child.end..next)
            .or_else(|| self.comma_in(previous?..child.start));
        let mut start = self.text[..child.start].trim_end().len();
        // What follows on the child's line must not move up into a comment.
        let follows = self.text[child.end..]
            .lines()
            .next()
            .unwrap_or_default()
            .trim_matches([',', ' ', '\t']);
        let before = self
            .tokens
            .iter()
            .rfind(|token| token.range.start < child.start)
            .map(|token| &token.token);
        if !follows.is_empty() && matches!(before, Some(Token::CommentLine(_))) {
            start = self.text[start..child.start]
                .find('\n')
                .map_or(start, |at| start + at + 1);
        }
        let mut gaps: Vec<_> = comma
            .map(|at| at..at + 1)
            .into_iter()
            .chain(Some(start..child.end))
            .collect();
        gaps.sort_by_key(|gap| std::cmp::Reverse(gap.start));
        let mut text = self.text.to_owned();
        gaps.into_iter().for_each(|gap| text.replace_range(gap, ""));
        text
    }

    fn comma_in(&self, range: Range<usize>) -> Option<usize> {
        let commas = self
            .tokens
            .iter()
            .filter(|token| token.token == Token::Comma);
        commas
            .map(|comma| comma.range.start)
            .find(|at| range.contains(at))
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        indent_of(&self.text[self.text[..offset].rfind('\n').map_or(0, |at| at + 1)..])
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn pretty(value: &Value, step: &str) -> String {
    let mut output =
        Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(step.as_bytes()));
    value
        .serialize(&mut output)
        .expect("a JSON value can be written to memory");
    String::from_utf8_lossy(&output.into_inner()).into_owned()
}
