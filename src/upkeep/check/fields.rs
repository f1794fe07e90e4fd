//! Repairs for frontmatter whose values only lack quotes.

use std::ops::Range;

use super::Detected;
use super::repair::Repair;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::{paths, text};
use crate::document::Frontmatter;
use crate::index::View;

/// Frontmatter with more faults than this has something else wrong with it.
const MAX_QUOTED_LINES: usize = 8;

/// Adds the repairs of a diagnostic about frontmatter, where they are sure to be right.
pub fn with_repairs(view: View, diagnostic: Diagnostic) -> Detected {
    let is_about_fields = matches!(diagnostic.rule, Rule::Frontmatter | Rule::CutValue)
        && paths::is_markdown(&diagnostic.path);
    let text = is_about_fields
        .then(|| view.root().read(&diagnostic.path).ok())
        .flatten();
    let repairs = text.and_then(|text| match diagnostic.rule {
        Rule::CutValue => quote_cut_value(&text, diagnostic.line),
        _ => quote_until_valid(text),
    });
    Detected {
        repairs: repairs.unwrap_or_default(),
        ..Detected::from(diagnostic)
    }
}

/// `#412` is part of the value, while `# draft` may be a comment indeed.
fn quote_cut_value(text: &str, line: usize) -> Option<Vec<Repair>> {
    let value = value_on_line(text, line).filter(|value| !text[value.clone()].contains("# "))?;
    Some(vec![Repair::new(
        text,
        line,
        value.clone(),
        &quoted(&text[value]),
    )])
}

/// Quotes the value on each line that the parser stops at. `None` unless that makes it all valid.
fn quote_until_valid(mut text: String) -> Option<Vec<Repair>> {
    let mut repairs = Vec::new();
    while let Some(line) = Frontmatter::of_markdown(&text)
        .fault
        .map(|fault| fault.line)
    {
        let value = value_on_line(&text, line).filter(|_| repairs.len() < MAX_QUOTED_LINES)?;
        let written = &text[value.clone()];
        // These start a list, a mapping or a quotation that has gone wrong in some other way.
        if written.starts_with(['"', '\'', '[', '{', '|', '>']) || written.contains(" # ") {
            return None;
        }
        let replacement = quoted(written);
        repairs.push(Repair::new(&text, line, value.clone(), &replacement));
        text.replace_range(value, &replacement);
    }
    Some(repairs)
}

/// Where the value of the `key: value` on `line` stands, unless it goes on in the next line.
pub fn value_on_line(text: &str, line: usize) -> Option<Range<usize>> {
    let mut lines = text::lines_with_offsets(text).skip(line - 1);
    let (offset, written) = lines.next()?;
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    if lines
        .next()
        .is_some_and(|(_, next)| indent(next) > indent(written) && !next.trim().is_empty())
    {
        return None;
    }
    let (_, value) = written.trim_end().split_once(": ")?;
    let end = offset + written.trim_end().len();
    Some(end - value.trim_start().len()..end)
}

/// A JSON string is a YAML string too.
fn quoted(value: &str) -> String {
    serde_json::Value::from(value).to_string()
}
