//! Reads reStructuredText, with the directives and roles by which Sphinx links pages.
//!
//! Sections and blocks follow from indentation and underlines alone, so no directive need be known.

use std::ops::Range;

use super::lines::{self, Line};
use crate::document::lenient;
use crate::document::links::{Syntax, WrittenLink};
use crate::document::markdown::{Block, Shape};
use crate::document::value::Node;

const DEEPEST_LEVEL: usize = 6;
/// A shorter underline counts only if it is as long as its title.
const SURE_UNDERLINE: usize = 4;
/// The directives whose argument is a file.
const FILE_DIRECTIVES: [&str; 4] = ["include", "literalinclude", "image", "figure"];
/// The directives whose content is shown as it is.
const VERBATIM_DIRECTIVES: [&str; 8] = [
    "code",
    "code-block",
    "sourcecode",
    "math",
    "raw",
    "doctest",
    "testcode",
    "testoutput",
];
/// The pages that Sphinx knows with no file.
const GENERATED_PAGES: [&str; 4] = ["self", "genindex", "modindex", "search"];

/// How a title is set off. A document ranks its styles by their first use.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Style {
    mark: char,
    has_overline: bool,
}

pub fn blocks(body: &str) -> Vec<Block> {
    let lines = lines::of(body);
    let mut styles: Vec<Style> = Vec::new();
    let mut blocks = Vec::new();
    let mut rest = &lines[..];
    while let Some(first) = rest.iter().position(|line| !line.is_blank()) {
        rest = &rest[first..];
        // A label belongs to what it names.
        let labels = rest
            .iter()
            .take_while(|line| line.is_blank() || is_label(line.text))
            .count();
        let (length, shape) = match title(&rest[labels..]) {
            Some((length, style)) => (length, Shape::Heading(level(&mut styles, style))),
            None => body_element(&rest[labels..]),
        };
        let (taken, after) = rest.split_at(labels + length);
        blocks.push(Block {
            range: lines::range(taken),
            shape,
        });
        rest = after;
    }
    blocks
}

/// The number of lines and the style of the title that `lines` start with.
fn title(lines: &[Line]) -> Option<(usize, Style)> {
    let [first, second, rest @ ..] = lines else {
        return None;
    };
    if let Some(mark) = adornment(first.text) {
        let is_closed =
            !second.is_blank() && rest.first().is_some_and(|third| third.text == first.text);
        return is_closed.then_some((
            3,
            Style {
                mark,
                has_overline: true,
            },
        ));
    }
    let mark = adornment(second.text)?;
    let is_long_enough = second.text.len() >= first.text.chars().count().min(SURE_UNDERLINE);
    (is_long_enough && first.indent() == 0 && !is_explicit(first.text)).then_some((
        2,
        Style {
            mark,
            has_overline: false,
        },
    ))
}

fn level(styles: &mut Vec<Style>, style: Style) -> u8 {
    let rank = styles
        .iter()
        .position(|known| *known == style)
        .unwrap_or_else(|| {
            styles.push(style);
            styles.len() - 1
        });
    (rank + 1).min(DEEPEST_LEVEL) as u8
}

/// The number of lines and the shape of the paragraph, item or directive that `lines` start with.
fn body_element(lines: &[Line]) -> (usize, Shape) {
    let Some(first) = lines.first() else {
        return (0, Shape::Other);
    };
    let is_hanging = first.indent() > 0
        || is_explicit(first.text)
        || is_item(first.text)
        || field(first.text).is_some();
    let own = if is_hanging {
        1
    } else {
        lines.iter().take_while(|line| !line.is_blank()).count()
    };
    // Code and quotations stay with the text that introduces them.
    let length = own + indented_past(&lines[own..], 0).len();
    let is_prose =
        !is_hanging && !first.text.starts_with(['+', '=', '-', '|', '>']) && !is_mail_header(lines);
    (
        length,
        if is_prose {
            Shape::Paragraph
        } else {
            Shape::Other
        },
    )
}

/// The first of `lines` that are indented by more than `indent`, with the blank ones among them.
fn indented_past<'l, 't>(lines: &'l [Line<'t>], indent: usize) -> &'l [Line<'t>] {
    let run = lines
        .iter()
        .take_while(|line| line.is_blank() || line.indent() > indent)
        .count();
    &lines[..lines[..run]
        .iter()
        .rposition(|line| !line.is_blank())
        .map_or(0, |last| last + 1)]
}

/// The character that a line consists of, if it is one that can underline a title.
fn adornment(line: &str) -> Option<char> {
    line.chars()
        .next()
        .filter(|mark| mark.is_ascii_punctuation() && line.chars().all(|other| other == *mark))
}

/// Whether a directive, a target, a footnote or a comment starts here.
fn is_explicit(line: &str) -> bool {
    line == ".." || line.starts_with(".. ")
}

fn is_label(line: &str) -> bool {
    line.starts_with(".. _") && line.ends_with(':')
}

fn is_item(line: &str) -> bool {
    line.split_once(' ').is_some_and(|(mark, _)| {
        let number = mark
            .strip_suffix(['.', ')'])
            .map(|number| number.trim_start_matches('('));
        matches!(mark, "-" | "*" | "+" | "•")
            || number.is_some_and(|number| number == "#" || number.parse::<u32>().is_ok())
    })
}

/// The name and the value in `:name: value`. A role, as in ``:doc:`page` ``, is no field.
fn field(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix(':')?.split_once(':')?;
    (!name.is_empty() && (value.is_empty() || value.starts_with(' ')))
        .then_some((name, value.trim()))
}

/// Whether `lines` start as a PEP does, with several lines of `Name: value`.
fn is_mail_header(lines: &[Line]) -> bool {
    let is_header = |line: &Line| {
        let name = line.text.split_once(':').map_or("", |(name, _)| name);
        name.starts_with(char::is_uppercase)
            && name
                .chars()
                .all(|letter| letter.is_alphabetic() || letter == '-')
    };
    let mut headers = lines
        .iter()
        .take_while(|line| !line.is_blank())
        .filter(|line| line.indent() == 0);
    headers.clone().count() >= 3 && headers.all(is_header)
}

/// The field list that stands before all text, above or below the title.
pub fn fields(text: &str) -> Node {
    let lines = lines::of(text);
    if is_mail_header(&lines) {
        return lenient::parse(text.split("\n\n").next().unwrap_or_default(), 1, ':');
    }
    let mut fields = Vec::new();
    let (mut at, mut titles) = (0, 0);
    while let Some(line) = lines.get(at) {
        let continuation = || indented_past(&lines[at + 1..], 0);
        if line.is_blank() {
            at += 1;
        } else if let Some((length, _)) = title(&lines[at..]).filter(|_| titles < 2) {
            (at, titles) = (at + length, titles + 1);
        } else if let Some((name, value)) = field(line.text) {
            let parts: Vec<&str> = [value]
                .into_iter()
                .chain(continuation().iter().map(|line| line.text.trim()))
                .collect();
            fields.push((at + 1, name, parts.join(" ")));
            at += parts.len();
        } else if line.text == ".. meta::" {
            let numbered = (at + 2..).zip(continuation());
            fields.extend(numbered.filter_map(|(number, line)| {
                field(line.text.trim()).map(|(name, value)| (number, name, value.to_owned()))
            }));
            at += 1 + continuation().len();
        } else if is_explicit(line.text) {
            at += 1 + continuation().len();
        } else {
            break;
        }
    }
    super::header_fields(fields)
}

/// The first title or paragraph of `source` without its markup.
pub fn plain_text(source: &str) -> String {
    let is_lead = |line: &&str| line.is_empty() || is_label(line) || adornment(line).is_some();
    let lines = source.lines().map(str::trim).skip_while(is_lead);
    let text = lines
        .take_while(|line| !line.is_empty() && adornment(line).is_none())
        .collect::<Vec<_>>()
        .join(" ");
    let mut plain = String::new();
    let mut taken = 0;
    for span in spans(&text) {
        plain.push_str(&text[taken..span.whole.start].replace('*', ""));
        let content = &text[span.content.clone()];
        let label = content
            .rsplit_once(" <")
            .filter(|_| !span.is_literal)
            .map_or(content, |(label, _)| label);
        plain.push_str(label.trim_start_matches('~'));
        taken = span.whole.end;
    }
    plain.push_str(&text[taken..].replace('*', ""));
    plain
        .strip_suffix("::")
        .map_or(plain.clone(), |intro| format!("{}:", intro.trim_end()))
}

/// Text between backticks, with its role before it or its underscores after it.
struct Span<'t> {
    whole: Range<usize>,
    content: Range<usize>,
    role: &'t str,
    is_literal: bool,
    is_reference: bool,
}

fn spans(text: &str) -> impl Iterator<Item = Span<'_>> {
    let mut taken = 0;
    std::iter::from_fn(move || {
        let opening = taken + text[taken..].find('`')?;
        let marks = if text[opening..].starts_with("``") {
            "``"
        } else {
            "`"
        };
        let start = opening + marks.len();
        let end = start + text[start..].find(marks)?;
        let before = &text[taken..opening];
        let prefix = &before[before
            .trim_end_matches(|letter: char| {
                letter.is_ascii_alphanumeric() || ":-".contains(letter)
            })
            .len()..];
        let prefix = if prefix.starts_with(':') && prefix.ends_with(':') {
            prefix
        } else {
            ""
        };
        let after = &text[end + marks.len()..];
        let underscores = after.len() - after.trim_start_matches('_').len();
        taken = end + marks.len() + underscores;
        Some(Span {
            whole: opening - prefix.len()..taken,
            content: start..end,
            role: prefix.trim_matches(':'),
            is_literal: marks.len() == 2,
            is_reference: underscores > 0,
        })
    })
}

/// Every link outside code and comments, in order.
pub fn links(body: &str) -> Vec<WrittenLink> {
    let lines = lines::of(body);
    let mut links = Vec::new();
    let mut rest = &lines[..];
    while let [line, after @ ..] = rest {
        let length = if line.is_blank() {
            1
        } else if is_explicit(line.text.trim_start()) {
            1 + read_explicit(body, line, after, &mut links)
        } else {
            read_paragraph(body, rest, &mut links)
        };
        rest = &rest[length..];
    }
    links
}

/// Reads a directive, target or comment. Returns how many of the lines `after` it are done with.
fn read_explicit(body: &str, line: &Line, after: &[Line], links: &mut Vec<WrittenLink>) -> usize {
    let markup = line.text.trim_start().trim_start_matches('.').trim_start();
    if markup.starts_with('_') {
        let target = markup
            .rsplit_once(": ")
            .map(|(_, target)| line.range_of_end(target));
        links.extend(target.and_then(|target| hyperlink(body, target)));
        return 0;
    }
    let content = || indented_past(after, line.indent());
    let Some((name, argument)) = markup.split_once("::") else {
        let is_footnote = markup.starts_with('[');
        return if is_footnote { 0 } else { content().len() };
    };
    // A substitution's name comes first, as in `|logo| image::`.
    let name = name.split_whitespace().last().unwrap_or_default();
    if FILE_DIRECTIVES.contains(&name) {
        links.extend(file_link(body, line.range_of_end(argument)));
    } else if name == "toctree" {
        let entries = content()
            .iter()
            .filter(|entry| !entry.is_blank() && field(entry.text.trim()).is_none());
        links.extend(
            entries.filter_map(|entry| {
                page_link(body, target_in(body, entry.range_of_end(entry.text)))
            }),
        );
        return content().len();
    } else if VERBATIM_DIRECTIVES.contains(&name) {
        return content().len();
    } else {
        read_inline(body, line.range_of_end(argument), links);
    }
    0
}

/// Reads the paragraph that `lines` start with. Returns its length, with any code that it introduces.
fn read_paragraph(body: &str, lines: &[Line], links: &mut Vec<WrittenLink>) -> usize {
    let goes_on = |line: &&Line| !line.is_blank() && !is_explicit(line.text.trim_start());
    let (paragraph, after) = lines.split_at(lines.iter().take_while(goes_on).count());
    read_inline(body, lines::range(paragraph), links);
    let code = paragraph
        .last()
        .filter(|last| last.text.ends_with("::"))
        .map(|last| {
            let text = last.text.trim_start();
            let bullet = if is_item(text) {
                text.find(' ').map_or(0, |gap| gap + 1)
            } else {
                0
            };
            indented_past(after, last.indent() + bullet)
        });
    paragraph.len() + code.map_or(0, <[Line]>::len)
}

fn read_inline(body: &str, range: Range<usize>, links: &mut Vec<WrittenLink>) {
    for span in spans(&body[range.clone()]).filter(|span| !span.is_literal) {
        let content = range.start + span.content.start..range.start + span.content.end;
        let target = target_in(body, content.clone());
        links.extend(match span.role {
            "doc" | "std:doc" => page_link(body, target),
            "download" => file_link(body, target),
            "" if span.is_reference && target != content => hyperlink(body, target),
            _ => None,
        });
    }
}

/// The target in `label <target>`, or else all of `range`.
fn target_in(body: &str, range: Range<usize>) -> Range<usize> {
    let opening = body[range.clone()]
        .strip_suffix('>')
        .and_then(|text| text.rfind('<'));
    opening.map_or(range.clone(), |opening| {
        range.start + opening + 1..range.end - 1
    })
}

/// A page that Sphinx finds by its name without the extension.
fn page_link(body: &str, target: Range<usize>) -> Option<WrittenLink> {
    file_link(body, target.clone()).filter(|_| !GENERATED_PAGES.contains(&&body[target]))
}

/// A link that a browser follows. One that ends in `_` names another link.
fn hyperlink(body: &str, target: Range<usize>) -> Option<WrittenLink> {
    super::browser_link(body, target.clone()).filter(|_| !body[target].ends_with('_'))
}

/// A standard file such as `<isonum.txt>`, or a pattern, names none of the project's.
fn file_link(body: &str, target: Range<usize>) -> Option<WrittenLink> {
    let written = &body[target.clone()];
    WrittenLink::parse(body, target, Syntax::Literal)
        .filter(|_| !written.contains(['<', '*', '\n']))
}
