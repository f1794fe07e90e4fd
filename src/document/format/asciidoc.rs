//! Reads AsciiDoc as it is written: nothing is included, and no attribute is filled in.

use std::ops::Range;

use super::lines::{self, Line};
use crate::document::links::{Syntax, WrittenLink};
use crate::document::markdown::{Block, Shape};
use crate::document::value::Node;

/// What underlines a title of each level in the older syntax.
const UNDERLINES: [char; 5] = ['=', '-', '~', '^', '+'];
const CODE_FENCE: &str = "```";
const LINK_MACROS: [&str; 4] = ["link", "xref", "include", "image"];

pub fn blocks(body: &str) -> Vec<Block> {
    let lines = lines::of(body);
    let mut blocks = Vec::new();
    let mut rest = &lines[..];
    while let Some(first) = rest.iter().position(|line| !line.is_blank()) {
        rest = &rest[first..];
        // Anchors, attributes and a caption belong to what follows them.
        let lead = rest.iter().take_while(|line| is_lead(line.text)).count();
        let (length, shape) = element(&rest[lead..]);
        let (taken, after) = rest.split_at(lead + length);
        blocks.push(Block {
            range: lines::range(taken),
            shape,
        });
        rest = after;
    }
    blocks
}

/// The number of lines and the shape of the title or block that `lines` start with.
fn element(lines: &[Line]) -> (usize, Shape) {
    let Some(first) = lines.first().filter(|line| !line.is_blank()) else {
        return (0, Shape::Other);
    };
    if let Some((length, level)) = title(lines) {
        // The lines right below a document's title name its authors and set its attributes.
        let is_header =
            |line: &&Line| level == 1 && !line.is_blank() && !line.text.starts_with(['=', '#']);
        return (
            length + lines[length..].iter().take_while(is_header).count(),
            Shape::Heading(level),
        );
    }
    if let Some(closing) = closing_delimiter(first.text) {
        let inside = lines[1..].iter().position(|line| line.text == closing);
        return (
            inside.map_or(lines.len(), |inside| inside + 2),
            Shape::Other,
        );
    }
    if attribute(first.text).is_some() || is_block_macro(first.text) {
        return (1, Shape::Other);
    }
    let is_list = is_item(first.text);
    let goes_on = |line: &&Line| {
        let starts_block = is_attribute_list(line.text) || closing_delimiter(line.text).is_some();
        !(line.is_blank() || starts_block || (is_list && is_item(line.text)))
    };
    let is_prose =
        !is_list && first.indent() == 0 && !first.text.starts_with(['{', '<', '\'', '+']);
    (
        1 + lines[1..].iter().take_while(goes_on).count(),
        if is_prose {
            Shape::Paragraph
        } else {
            Shape::Other
        },
    )
}

/// The number of lines and the level of the title that `lines` start with.
fn title(lines: &[Line]) -> Option<(usize, u8)> {
    let text = lines.first()?.text;
    if let Some((marks, _)) = text
        .split_once(' ')
        .filter(|(marks, _)| is_run_of(marks, &['=', '#']))
    {
        return (marks.len() <= 6).then_some((1, marks.len() as u8));
    }
    let underline = lines.get(1)?.text;
    let level = UNDERLINES
        .iter()
        .position(|mark| is_run_of(underline, &[*mark]))?;
    let fits = underline.len() > 1 && underline.len().abs_diff(text.chars().count()) <= 1;
    (fits && text.starts_with(char::is_alphanumeric)).then_some((2, level as u8 + 1))
}

/// Whether `text` is one of the `marks`, once or repeated.
fn is_run_of(text: &str, marks: &[char]) -> bool {
    !text.is_empty()
        && marks
            .iter()
            .any(|mark| text.trim_start_matches(*mark).is_empty())
}

/// The line that closes the block which `line` opens.
fn closing_delimiter(line: &str) -> Option<&str> {
    if line
        .strip_prefix(CODE_FENCE)
        .is_some_and(|language| !language.contains('`'))
    {
        return Some(CODE_FENCE);
    }
    let is_table = line
        .strip_prefix(['|', ',', ':', '!'])
        .is_some_and(|rest| is_run_of(rest, &['=']));
    let is_long =
        line.len() >= 4 && (is_table || is_run_of(line, &['-', '.', '=', '*', '_', '+', '/']));
    (is_long || line == "--").then_some(line)
}

/// Whether the block that this delimiter closes holds code, raw output or a comment.
fn is_verbatim(delimiter: &str) -> bool {
    delimiter != "--" && delimiter.starts_with(['-', '.', '+', '/', '`'])
}

fn is_lead(line: &str) -> bool {
    let is_caption = line
        .strip_prefix('.')
        .is_some_and(|rest| !rest.is_empty() && !rest.starts_with(['.', ' ']));
    is_caption || is_attribute_list(line) || is_comment(line)
}

fn is_attribute_list(line: &str) -> bool {
    line.starts_with('[') && line.ends_with(']')
}

fn is_comment(line: &str) -> bool {
    line.starts_with("//") && !line.starts_with("///")
}

/// As in `include::part.adoc[]` and `ifdef::draft[]`.
fn is_block_macro(line: &str) -> bool {
    line.ends_with(']')
        && line.split_once("::").is_some_and(|(name, rest)| {
            name.chars().all(char::is_alphanumeric) && !rest.starts_with(' ')
        })
}

fn is_item(line: &str) -> bool {
    line.trim_start().split_once(' ').is_some_and(|(mark, _)| {
        is_run_of(mark, &['*', '.'])
            || mark == "-"
            || mark
                .strip_suffix('.')
                .is_some_and(|number| number.parse::<u32>().is_ok())
    })
}

/// The name and the value in `:name: value`.
fn attribute(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix(':')?.split_once(':')?;
    (!name.is_empty() && (value.is_empty() || value.starts_with(' ')))
        .then_some((name, value.trim()))
}

/// The attributes that are set before all text. Antora's `page-` before a name is dropped.
pub fn fields(text: &str) -> Node {
    let header = blocks(text).into_iter().take_while(|block| {
        let first = text[block.range.clone()]
            .lines()
            .find(|line| !is_lead(line))
            .unwrap_or("////");
        block.shape == Shape::Heading(1)
            || first.starts_with("////")
            || attribute(first).is_some()
            || is_block_macro(first)
    });
    let end = header.last().map_or(0, |block| block.range.end);
    let mut fields = Vec::new();
    let mut lines = (1..).zip(text[..end].lines());
    while let Some((number, line)) = lines.next() {
        let Some((name, value)) = attribute(line) else {
            continue;
        };
        let mut value = value.to_owned();
        while value.ends_with(" \\")
            && let Some((_, next)) = lines.next()
        {
            value.pop();
            value.push_str(next.trim());
        }
        fields.push((number, name.strip_prefix("page-").unwrap_or(name), value));
    }
    super::header_fields(fields)
}

/// The first title or paragraph of `source` without its markup.
pub fn plain_text(source: &str) -> String {
    let lines = lines::of(source);
    let lines = &lines[lines
        .iter()
        .take_while(|line| line.is_blank() || is_lead(line.text))
        .count()..];
    let text = match title(lines) {
        Some(_) => lines[0]
            .text
            .trim_start_matches(['=', '#'])
            .trim_end_matches(" =")
            .trim_end_matches('=')
            .to_owned(),
        None => {
            let own = lines
                .iter()
                .take_while(|line| !line.is_blank())
                .filter(|line| !is_comment(line.text));
            own.map(|line| line.text).collect::<Vec<_>>().join(" ")
        }
    };
    let unmarked: Vec<String> = with_labels_for_macros(&text)
        .split_whitespace()
        .map(without_emphasis)
        .collect();
    unmarked.join(" ")
}

/// Puts `label` for each `link:target[label]` or `https://host[label]`, and drops images and anchors.
fn with_labels_for_macros(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, rest)) = text.split_once('[')
        && let Some((label, after)) = rest.split_once(']')
    {
        let word = before.rsplit([' ', '(']).next().unwrap_or_default();
        let is_macro = word.contains(':') || word.starts_with('{');
        text = after;
        if label.starts_with('[') {
            plain.push_str(before);
            text = after.strip_prefix(']').unwrap_or(after);
        } else if !is_macro {
            plain.extend([before, "[", label, "]"]);
        } else {
            plain.push_str(&before[..before.len() - word.len()]);
            if !word.contains("image:") {
                plain.push_str(if label.is_empty() {
                    word
                } else {
                    label.trim_end_matches('^')
                });
            }
        }
    }
    plain + text
}

fn without_emphasis(word: &str) -> String {
    word.replace(['`', '*'], "").trim_matches('_').to_owned()
}

/// Every link outside code and comments, in order.
pub fn links(body: &str) -> Vec<WrittenLink> {
    let lines = lines::of(body);
    let mut links = Vec::new();
    let mut verbatim_until: Option<&str> = None;
    for (index, line) in lines.iter().enumerate() {
        if let Some(closing) = verbatim_until {
            // A file is included even into code.
            if line.text.starts_with("include::") && !closing.starts_with('/') {
                links.extend(macro_links(body, line));
            }
            verbatim_until = Some(closing).filter(|closing| line.text != *closing);
        } else if let Some(closing) = closing_delimiter(line.text) {
            let is_underline =
                index > 0 && title(&lines[index - 1..]).is_some_and(|(length, _)| length == 2);
            verbatim_until = Some(closing).filter(|closing| is_verbatim(closing) && !is_underline);
        } else if !is_comment(line.text) {
            links.extend(macro_links(body, line).chain(short_references(body, line)));
        }
    }
    links.sort_by_key(|link| link.path.start);
    links
}

/// The targets in `name:target[text]` and `name::target[text]`.
fn macro_links(body: &str, line: &Line) -> impl Iterator<Item = WrittenLink> {
    let mut start = 0;
    line.text.split_inclusive('[').filter_map(move |piece| {
        start += piece.len();
        let word = piece
            .strip_suffix('[')?
            .rsplit([' ', '(', '|', '*', ']'])
            .next()?;
        let (name, target) = word
            .split_once(':')
            .filter(|(name, _)| LINK_MACROS.contains(name))?;
        let target = target.strip_prefix(':').unwrap_or(target);
        macro_link(
            body,
            name,
            line.range_at(start - 1 - target.len()..start - 1),
        )
    })
}

/// The targets in `<<other.adoc#part,text>>`.
fn short_references(body: &str, line: &Line) -> impl Iterator<Item = WrittenLink> {
    line.text
        .match_indices("<<")
        .filter_map(move |(opening, _)| {
            let start = opening + 2;
            let length = line.text[start..].find([',', '>', '<', ' '])?;
            macro_link(body, "xref", line.range_at(start..start + length))
        })
}

fn macro_link(body: &str, name: &str, target: Range<usize>) -> Option<WrittenLink> {
    let written = &body[target.clone()];
    // Attributes and Antora's resource IDs are resolved by a site, and a bare name is an anchor.
    if written.contains(['{', '$'])
        || (name == "xref" && !written.contains(['#', '/']) && !written.ends_with(".adoc"))
    {
        return None;
    }
    if name == "link" {
        return super::browser_link(body, target);
    }
    // The folder of images is a setting.
    let link = WrittenLink::parse(body, target, Syntax::Literal)?;
    Some(WrittenLink {
        is_certain: name != "image",
        ..link
    })
}
