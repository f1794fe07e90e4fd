//! One section, field or run of lines of a document.

use std::ops::RangeInclusive;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text;
use crate::document::{Frontmatter, Outline, Section};

/// The text under a heading, or of a frontmatter field. `Mac > Setup` tells namesakes apart.
pub fn section(path: &str, outline: &Outline, name: &str) -> Result<String> {
    let (sections, wanted) = (outline.sections(), text::key(name.trim_start_matches('#')));
    let join = |found: &[&Section]| found.iter().map(|it| &outline.text[it.whole.clone()]).collect();
    let is_named = |section: &&Section| {
        let outer =
            sections.iter().filter(|it| wanted.contains('>') && it.whole.contains(&section.own.start));
        let trail = outer.map(|it| format!(" > {}", it.heading)).collect::<String>();
        text::key(section.heading.trim_matches(['(', ')'])) == wanted
            || text::key(&trail).ends_with(&format!(">-{wanted}"))
    };
    let exact: Vec<_> = sections.iter().filter(is_named).collect();
    if !exact.is_empty() {
        return Ok(join(&exact));
    }
    // A short field has no section of its own.
    if let Some(field) = Frontmatter::of_file(path, &outline.text).fields.field(name) {
        return Ok(field.text().map_or_else(|| field.to_json().to_string(), String::from) + "\n");
    }
    let partial: Vec<_> = sections.iter().filter(|it| text::key(&it.heading).contains(&wanted)).collect();
    let (kind, cause) = match partial.len() {
        1 => return Ok(join(&partial)),
        0 => (ErrorKind::NotFound, "has no section"),
        _ => (ErrorKind::Ambiguous, "has several sections like"),
    };
    let choices = if partial.is_empty() { sections.iter().collect() } else { partial };
    let names: Vec<&str> = choices.iter().map(|it| it.heading.as_str()).collect();
    let hint = format!("choose from: {}", text::one_line(&names.join("; "), 1000));
    Err(Error::new(kind, format!("{path} {cause} `{name}`")).with_hint(hint))
}

pub fn lines(path: &str, text: &str, lines: &RangeInclusive<usize>) -> Result<String> {
    let numbered = (1..).zip(text.split_inclusive('\n'));
    let found: String = numbered.filter(|(number, _)| lines.contains(number)).map(|(_, line)| line).collect();
    if found.is_empty() {
        return Err(Error::not_found(format!("{path} has {}", text::counted(text.lines().count(), "line"))));
    }
    Ok(found)
}
