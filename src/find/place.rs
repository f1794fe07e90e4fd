//! Reads a place in a document, in any form that ctxdex prints or that a link has.

use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;

use super::names;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::{paths, text};
use crate::document::{Frontmatter, Outline, Section};
use crate::index::View;

/// One line stands for its passage only if that costs no more than this.
const MAX_PASSAGE_TOKENS: u32 = 1000;

/// A reference, split into the name of a document or file and the portion of it that is meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place<'t> {
    /// A path, an ID or any other name.
    pub name: &'t str,
    /// What of it is meant.
    pub part: Portion,
}

/// A portion of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Portion {
    /// All of it.
    Whole,
    /// The passage around a line, as in `path:7`. In a source file, the line alone.
    Around(usize),
    /// Runs of lines, as in `path:7-20,30-40`.
    Lines(Vec<RangeInclusive<usize>>),
    /// A heading, an anchor, a trail of headings or a field, as in `path#Linux > Setup`.
    Section(String),
}

/// What a section's name leads to.
pub(crate) enum Named {
    /// The bytes of each section of that name.
    Sections(Vec<Range<usize>>),
    /// A frontmatter field that is too short to have a section.
    Field { line: usize, value: String },
}

impl<'t> Place<'t> {
    /// Splits `typed`, unless all of it is the name of a file or a document, as `C#.md` may be.
    pub fn parse(view: View, typed: &'t str) -> Self {
        let typed = typed.trim();
        let is_name = |name: &str| view.root().exists(name) || !names::named(view, name).is_empty();
        match split(typed, |name| view.root().exists(name)) {
            Some(place) if view.root().exists(place.name) && !view.root().exists(typed) => place,
            Some(place) if !is_name(typed) => place,
            _ => Self {
                name: typed,
                part: Portion::Whole,
            },
        }
    }
}

impl Portion {
    /// The lines that it means in the file `path`, counted from 1. There are none for all of it.
    pub fn lines(&self, path: &str, outline: &Outline) -> Result<Vec<RangeInclusive<usize>>> {
        match self {
            Self::Whole => Ok(Vec::new()),
            Self::Around(line) => {
                let line = clamped(path, outline, &(*line..=*line))?;
                Ok(vec![if paths::is_document(path) {
                    around(outline, line)
                } else {
                    line
                }])
            }
            Self::Lines(runs) => runs
                .iter()
                .map(|lines| clamped(path, outline, lines))
                .collect(),
            Self::Section(name) => Ok(match find_section(path, outline, name)? {
                Named::Sections(ranges) => lines_of_all(&outline.text, &ranges),
                Named::Field { line, .. } => vec![line..=line],
            }),
        }
    }
}

/// Reads a range of lines: `40-80`, `40-` or `40`.
pub fn parse_lines(text: &str) -> Result<RangeInclusive<usize>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = if last.trim().is_empty() {
        Ok(usize::MAX)
    } else {
        last.trim().parse()
    };
    match (first.trim().parse(), last) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err(Error::invalid(format!(
            "`{text}` is no range of lines, such as 40-80 or 40-"
        ))),
    }
}

/// The lines that each of `ranges` covers, without blank lines at its end. They must be in order.
pub(crate) fn lines_of_all(text: &str, ranges: &[Range<usize>]) -> Vec<RangeInclusive<usize>> {
    let (mut offset, mut line) = (0, 1);
    let line_ends = |piece: &str| text::line_at(piece, piece.len()) - 1;
    let lines_of = |range: &Range<usize>| {
        line += line_ends(&text[offset..range.start]);
        offset = range.start;
        line..=line + line_ends(text[range.clone()].trim_end())
    };
    ranges.iter().map(lines_of).collect()
}

/// Finds sections by heading, by a trail such as `Mac > Setup`, by anchor, or by part of a heading.
pub(crate) fn find_section(path: &str, outline: &Outline, name: &str) -> Result<Named> {
    let sections = outline.sections();
    let whole = |found: Vec<&Section>| {
        Named::Sections(found.iter().map(|section| section.whole.clone()).collect())
    };
    let name = name.trim().trim_start_matches('#');
    let wanted = text::key(name);
    let exact = by_trail(&sections, &wanted);
    if !exact.is_empty() {
        return Ok(whole(exact));
    }
    if let Some(section) = by_anchor(&sections, name) {
        return Ok(whole(vec![section]));
    }
    if let Some(field) = Frontmatter::of_file(path, &outline.text).fields.field(name) {
        let value = field
            .text()
            .map_or_else(|| field.to_json().to_string(), String::from);
        return Ok(Named::Field {
            line: field.line,
            value,
        });
    }
    let partial: Vec<_> = sections
        .iter()
        .filter(|section| text::key(&section.heading).contains(&wanted))
        .collect();
    let (kind, cause) = match partial.len() {
        1 => return Ok(whole(partial)),
        0 => (ErrorKind::NotFound, "has no section"),
        _ => (ErrorKind::Ambiguous, "has several sections like"),
    };
    let choices = if partial.is_empty() {
        sections.iter().collect()
    } else {
        partial
    };
    let headings: Vec<&str> = choices
        .iter()
        .map(|section| section.heading.as_str())
        .collect();
    let hint = format!(
        "choose from: {}",
        text::one_line(&headings.join("; "), 1000)
    );
    Err(Error::new(kind, format!("{path} {cause} `{name}`")).with_hint(hint))
}

/// The place that `typed` is by its form alone. Of several `#`, the one after a file's name counts.
fn split(typed: &str, is_file: impl Fn(&str) -> bool) -> Option<Place<'_>> {
    // A header of `load` or a line of `search` goes on after two spaces.
    let printed = typed
        .trim_start_matches("==> ")
        .split("  ")
        .next()
        .unwrap_or(typed);
    let with_lines = printed.match_indices(':').find_map(|(colon, _)| {
        Some(Place {
            name: &printed[..colon],
            part: line_portion(&printed[colon + 1..])?,
        })
    });
    let with_section = || {
        let marks = || typed.match_indices('#').chain(typed.match_indices(" > "));
        let (start, mark) = marks()
            .find(|(start, _)| is_file(&typed[..*start]))
            .or_else(|| marks().next())?;
        let section = &typed[start + mark.len()..];
        // GitHub's links to lines end in `#L7-L20`.
        let lines = section
            .strip_prefix('L')
            .and_then(|lines| line_portion(&lines.replace("-L", "-")));
        let part = lines.unwrap_or_else(|| Portion::Section(section.into()));
        (!section.is_empty()).then(|| Place {
            name: &typed[..start],
            part,
        })
    };
    with_lines
        .or_else(with_section)
        .filter(|place| !place.name.is_empty())
}

/// Reads `7`, `7:3` (with a column), `7-20` or `7-20,30-40`.
fn line_portion(text: &str) -> Option<Portion> {
    let is_number = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    let line = text
        .split_once(':')
        .filter(|(_, column)| is_number(column))
        .map_or(text, |(line, _)| line);
    match line.parse() {
        Ok(line @ 1..) => Some(Portion::Around(line)),
        _ => text
            .split(',')
            .map(|run| parse_lines(run).ok())
            .collect::<Option<_>>()
            .map(Portion::Lines),
    }
}

fn clamped(
    path: &str,
    outline: &Outline,
    lines: &RangeInclusive<usize>,
) -> Result<RangeInclusive<usize>> {
    let count = outline.text.lines().count();
    if count < *lines.start() {
        return Err(Error::not_found(format!(
            "{path} has {}",
            text::counted(count, "line")
        )));
    }
    Ok(*lines.start()..=count.min(*lines.end()))
}

/// The passage that holds `line`. In a very long table, that is the line alone.
fn around(outline: &Outline, line: RangeInclusive<usize>) -> RangeInclusive<usize> {
    let ranges: Vec<_> = (0..outline.passages.len())
        .map(|index| outline.range(index..index + 1))
        .collect();
    let passages = lines_of_all(&outline.text, &ranges);
    let index = passages
        .partition_point(|lines| lines.start() <= line.start())
        .saturating_sub(1);
    if outline.passages[index].tokens <= MAX_PASSAGE_TOKENS {
        passages[index].clone()
    } else {
        line
    }
}

/// The sections whose heading, or the end of whose trail of headings, has the key `wanted`.
fn by_trail<'s>(sections: &'s [Section], wanted: &str) -> Vec<&'s Section> {
    let ending = format!(">-{wanted}");
    let mut trail: Vec<&Section> = Vec::new();
    let mut found: Vec<&Section> = Vec::new();
    for section in sections {
        trail.retain(|outer| outer.whole.contains(&section.own.start));
        trail.push(section);
        let ends_trail = || {
            let headings: String = trail
                .iter()
                .flat_map(|outer| [" > ", &outer.heading])
                .collect();
            text::key(&headings).ends_with(&ending)
        };
        let is_named = [
            section.heading.as_str(),
            section.heading.trim_matches(['(', ')']),
        ]
        .iter()
        .any(|heading| text::key(heading) == wanted)
            || (wanted.contains('>') && ends_trail());
        let is_given_already = found
            .last()
            .is_some_and(|outer| outer.whole.contains(&section.own.start));
        if is_named && !is_given_already {
            found.push(section);
        }
    }
    found
}

/// The section that a link's anchor leads to: by GitHub's rules, or by a `{#name}` in its heading.
fn by_anchor<'s>(sections: &'s [Section], anchor: &str) -> Option<&'s Section> {
    let anchor = percent_encoding::percent_decode_str(anchor)
        .decode_utf8_lossy()
        .to_lowercase();
    let explicit = format!("{{#{anchor}}}");
    let mut uses: HashMap<String, usize> = HashMap::default();
    sections
        .iter()
        .filter(|section| section.level > 0)
        .find(|section| {
            let heading = section.heading.to_lowercase();
            let is_kept =
                |letter: &char| letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_');
            let slug = heading
                .chars()
                .filter(is_kept)
                .collect::<String>()
                .replace(' ', "-");
            let earlier = uses
                .entry(slug.clone())
                .and_modify(|count| *count += 1)
                .or_insert(0);
            let numbered = if *earlier == 0 {
                slug
            } else {
                format!("{slug}-{earlier}")
            };
            numbered == anchor || heading.ends_with(&explicit)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_printed_form_is_read() {
        let section = |name: &str| Portion::Section(name.into());
        let forms = [
            ("a.md:7", "a.md", Portion::Around(7)),
            ("a.md:7:3", "a.md", Portion::Around(7)),
            (
                "a.md:7-20,30-",
                "a.md",
                Portion::Lines(vec![7..=20, 30..=usize::MAX]),
            ),
            (
                "==> a.md:7-20  Mac > Setup",
                "a.md",
                Portion::Lines(vec![7..=20]),
            ),
            ("a.md#L7-L20", "a.md", Portion::Lines(vec![7..=20])),
            ("a.md#Linux > Setup", "a.md", section("Linux > Setup")),
            ("a.md > Linux > Setup", "a.md", section("Linux > Setup")),
            ("C#.md#intro", "C#.md", section("intro")),
        ];
        for (typed, name, part) in forms {
            assert_eq!(
                split(typed, |name| name.ends_with(".md")),
                Some(Place { name, part }),
                "{typed}"
            );
        }
        for plain in ["a.md", "Fix: the kiln", "C#", "#7"] {
            assert_eq!(split(plain, |_| false), None, "{plain}");
        }
    }
}
