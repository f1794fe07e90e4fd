//! Changes the levels of a text's headings, so that a part is a document of its own.

use crate::document::markdown::{self, Shape};

const DEEPEST: usize = 6;

/// A heading of a text.
struct Heading {
    level: usize,
    /// Where its `#` marks start. None if it is underlined.
    marks: Option<usize>,
    opens_text: bool,
}

/// How far to raise the headings of `text`, and whether its first line is then its title.
pub fn fit(text: &str) -> (usize, bool) {
    let headings = headings_of(text);
    let Some(top) = headings.iter().map(|heading| heading.level).min() else {
        return (0, false);
    };
    let has_title = headings[0].opens_text
        && headings[1..]
            .iter()
            .all(|other| other.level > headings[0].level);
    let can_change = headings.iter().all(|heading| heading.marks.is_some());
    let new_top = if has_title { 1 } else { 2 };
    (
        if can_change {
            top.saturating_sub(new_top)
        } else {
            0
        },
        has_title,
    )
}

pub fn raised(text: &str, levels: usize) -> String {
    with_levels(text, |level| level.saturating_sub(levels).max(1))
}

pub fn lowered(text: &str, levels: usize) -> String {
    with_levels(text, |level| level.saturating_add(levels).min(DEEPEST))
}

fn with_levels(text: &str, new_level: impl Fn(usize) -> usize) -> String {
    let (mut changed, mut copied) = (String::with_capacity(text.len()), 0);
    for Heading { level, marks, .. } in headings_of(text) {
        if let Some(marks) = marks {
            changed.extend([&text[copied..marks], &"#".repeat(new_level(level))]);
            copied = marks + level;
        }
    }
    changed + &text[copied..]
}

fn headings_of(text: &str) -> Vec<Heading> {
    let headings = markdown::structure(text)
        .blocks
        .into_iter()
        .filter_map(|block| {
            let Shape::Heading(level) = block.shape else {
                return None;
            };
            let line = text[block.range.clone()].trim_start_matches(' ');
            let after_marks = line.strip_prefix(&"#".repeat(level.into()));
            let is_marked = after_marks
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace));
            let marks = is_marked.then_some(block.range.end - line.len());
            Some(Heading {
                level: level.into(),
                marks,
                opens_text: block.range.start == 0,
            })
        });
    headings.collect()
}
