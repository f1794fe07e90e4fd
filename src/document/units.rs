//! Cuts a passage into units: the sentences, list items, table rows and code blocks that can be
//! given to a reader one by one.
//!
//! This works line by line, on any format. A Markdown parser would take a list inside an
//! admonition or an MDX component for one opaque block.

use std::ops::Range;

use super::code_blocks::CodeBlocks;
use super::fences::Fenced;
use super::passage::Lead;
use super::{Outline, sentences};
use crate::base::config::FORMAT;
use crate::base::text;

/// A shorter paragraph or list item stays whole.
const WHOLE_PROSE_BYTES: usize = 300;
/// A shorter code block or table row stays whole.
const WHOLE_CODE_BYTES: usize = 1600;
/// A run of Base64 this long is data if it is declared as such, and the second length in any case.
const DECLARED_DATA_BYTES: usize = 64;
const UNDECLARED_DATA_BYTES: usize = 400;
/// How far before its data an image's markup may start.
const IMAGE_MARKUP_BYTES: usize = 200;

/// A piece of a document. The units of a passage cover it without gaps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unit {
    /// Its bytes in the document, with the blank lines after it.
    pub range: Range<usize>,
    /// The kind of block that it belongs to.
    pub kind: UnitKind,
    /// How far that block is indented.
    pub indent: usize,
    /// Whether it goes on with the block of the unit before it.
    pub continues: bool,
    /// The number of the passage that holds it.
    pub passage: usize,
}

/// What a [`Unit`] is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    Heading,
    Paragraph,
    /// An item of a list with bullets.
    Item,
    /// An item of a numbered list.
    Step,
    /// A table's first row, with the rule under it.
    TableHead,
    Row,
    /// A block of code.
    Code,
    /// A line that only lays out the page, such as `</Note>`, or frontmatter that is bookkeeping.
    Markup,
    /// Badges and encoded images, which are never worth sending.
    Noise,
}

impl UnitKind {
    /// Whether a unit of this kind can be an answer by itself.
    pub fn is_content(self) -> bool {
        !matches!(self, Self::Heading | Self::Markup | Self::Noise)
    }

    pub fn is_list_item(self) -> bool {
        matches!(self, Self::Item | Self::Step)
    }
}

/// The units of the passage numbered `passage`, in order.
pub fn of_passage(outline: &Outline, passage: usize) -> Vec<Unit> {
    let mut units = Vec::new();
    for block in blocks(outline, passage) {
        let block_text = &outline.text[block.range.clone()];
        let starts = piece_starts(block_text, block.kind);
        let ends = starts
            .iter()
            .skip(1)
            .map(|(start, _)| *start)
            .chain([block_text.len()]);
        for (&(start, kind), end) in starts.iter().zip(ends) {
            let range = block.range.start + start..block.range.start + end;
            units.push(Unit {
                range,
                kind,
                continues: start > 0,
                ..block
            });
        }
    }
    units
}

/// One unit for each whole block of a passage.
fn blocks(outline: &Outline, passage: usize) -> Vec<Unit> {
    let range = outline.range(passage..passage + 1);
    let lead = outline.passages[passage].lead;
    let mut reader = LineReader {
        code: CodeBlocks::new(outline.format),
        is_in_comment: false,
        is_after_blank: false,
    };
    let mut blocks: Vec<Unit> = Vec::new();
    for (offset, line) in text::lines_with_offsets(&outline.text[range.clone()]) {
        let line_range = range.start + offset..range.start + offset + line.len();
        let previous = blocks.last().map(|block| block.kind);
        let new_block = match lead {
            Lead::Envelope => None,
            Lead::Metadata => new_field(line, blocks.last()),
            _ => reader.new_block(line, previous),
        };
        match (new_block, blocks.last_mut()) {
            (None, Some(block)) => block.range.end = line_range.end,
            (kind, last) => {
                let is_heading = matches!(lead, Lead::Heading(_)) && last.is_none();
                let kind = if is_heading {
                    UnitKind::Heading
                } else {
                    kind.unwrap_or(UnitKind::Markup)
                };
                let indent = line.len() - line.trim_start().len();
                blocks.push(Unit {
                    range: line_range,
                    kind,
                    indent,
                    continues: false,
                    passage,
                });
            }
        }
    }
    blocks
}

/// The kind of the frontmatter field that `line` starts, or `None` if it belongs to `previous`.
fn new_field(line: &str, previous: Option<&Unit>) -> Option<UnitKind> {
    let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
    let is_nested =
        previous.is_some_and(|field| field.kind == UnitKind::Paragraph && indent > field.indent);
    if is_nested || content.is_empty() || content.starts_with("- ") {
        return None;
    }
    // Wherever a document is shown, its title and state are too.
    let key = content.split([':', '=']).next().unwrap_or_default().trim();
    let is_shown = FORMAT
        .fields
        .title
        .iter()
        .chain(&FORMAT.fields.state)
        .any(|name| name.eq_ignore_ascii_case(key));
    Some(if is_shown || is_markup(content) {
        UnitKind::Markup
    } else {
        UnitKind::Paragraph
    })
}

/// Follows a passage line by line, to tell where its blocks start.
struct LineReader<'t> {
    code: CodeBlocks<'t>,
    is_in_comment: bool,
    is_after_blank: bool,
}

impl<'t> LineReader<'t> {
    /// The kind of the block that `line` starts, or `None` if it belongs to the `previous` block.
    fn new_block(&mut self, line: &'t str, previous: Option<UnitKind>) -> Option<UnitKind> {
        let content = line.trim();
        let is_after_blank = std::mem::replace(&mut self.is_after_blank, content.is_empty());
        if self.is_in_comment {
            self.is_in_comment = !content.contains("-->");
            return None;
        }
        match self.code.see(line) {
            Fenced::Opening => return Some(UnitKind::Code),
            Fenced::Inside | Fenced::Closing => return None,
            Fenced::Outside => {}
        }
        if content.is_empty() || is_rule_under(content, previous.filter(|_| !is_after_blank)) {
            return None;
        }
        if content.starts_with("<!--") && (content.ends_with("-->") || !content.contains("-->")) {
            self.is_in_comment = !content.ends_with("-->");
            return Some(UnitKind::Markup);
        }
        let is_in_table =
            !is_after_blank && matches!(previous, Some(UnitKind::TableHead | UnitKind::Row));
        let is_in_prose = !is_after_blank
            && matches!(
                previous,
                Some(UnitKind::Paragraph | UnitKind::Item | UnitKind::Step)
            );
        match kind_of_line(content) {
            UnitKind::Row if !is_in_table => Some(UnitKind::TableHead),
            UnitKind::Paragraph if is_in_prose => None,
            kind => Some(kind),
        }
    }
}

/// Whether `line` is the rule under a table's first row or under a heading.
fn is_rule_under(line: &str, above: Option<UnitKind>) -> bool {
    matches!(above, Some(UnitKind::TableHead | UnitKind::Heading))
        && !line.contains(|character: char| character.is_alphanumeric() || character == '`')
}

fn kind_of_line(line: &str) -> UnitKind {
    let after_number = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let is_numbered = (1..=3).contains(&(line.len() - after_number.len()))
        && (after_number.starts_with(". ") || after_number.starts_with(") "));
    if line.starts_with('|') {
        UnitKind::Row
    } else if ["- ", "* ", "+ "]
        .iter()
        .any(|bullet| line.starts_with(bullet))
    {
        UnitKind::Item
    } else if is_numbered {
        UnitKind::Step
    } else if is_badge(line) {
        UnitKind::Noise
    } else if is_markup(line) {
        UnitKind::Markup
    } else {
        UnitKind::Paragraph
    }
}

fn is_badge(line: &str) -> bool {
    let is_linked_image =
        line.starts_with("[![") || (line.starts_with("<a ") && line.contains("<img "));
    let is_image = line.starts_with("![") || line.starts_with("<img ");
    line.ends_with([')', ']', '>'])
        && (is_linked_image || (is_image && line.contains("shields.io")))
}

fn is_markup(line: &str) -> bool {
    let is_one_tag = line.starts_with('<') && line.find('>') == Some(line.len() - 1);
    // A component's attributes, such as a step's title, may be all that says what follows.
    let is_bare_tag = is_one_tag && !line.contains(['"', ':']);
    let is_image = (is_one_tag && line.starts_with("<img "))
        || (line.starts_with("![") && line.find(')') == Some(line.len() - 1));
    let is_admonition_mark = line.starts_with(":::") && !line.contains(' ');
    let is_rule = line.len() >= 3 && line.bytes().all(|byte| b"-*_=+".contains(&byte));
    is_bare_tag || is_image || is_admonition_mark || is_rule
}

/// Where each unit of a block starts, with its kind.
fn piece_starts(block: &str, kind: UnitKind) -> Vec<(usize, UnitKind)> {
    let mut starts = Vec::new();
    let mut position = 0;
    for data in encoded_data(block)
        .into_iter()
        .chain(std::iter::once(block.len()..block.len()))
    {
        let readable = &block[position..data.start];
        if !readable.is_empty() {
            let cuts = match kind {
                UnitKind::Paragraph | UnitKind::Item | UnitKind::Step
                    if readable.len() > WHOLE_PROSE_BYTES =>
                {
                    sentences::starts(readable)
                }
                UnitKind::Code | UnitKind::Row if readable.len() > WHOLE_CODE_BYTES => {
                    sentences::even_starts(readable)
                }
                _ => vec![0],
            };
            starts.extend(cuts.into_iter().map(|cut| (position + cut, kind)));
        }
        if !data.is_empty() {
            starts.push((data.start, UnitKind::Noise));
        }
        position = data.end;
    }
    starts
}

/// The runs of Base64 in `block`, each with the image markup around it.
fn encoded_data(block: &str) -> Vec<Range<usize>> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut end = 0;
    for run in block
        .as_bytes()
        .chunk_by(|left, right| is_base64(left) == is_base64(right))
    {
        let start = end;
        end += run.len();
        if run.len() < DECLARED_DATA_BYTES || !is_base64(&run[0]) {
            continue;
        }
        if run.len() < UNDECLARED_DATA_BYTES && !block[..start].ends_with("base64,") {
            continue;
        }
        let taken = found.last().map_or(0, |data| data.end);
        let earliest =
            block.ceil_char_boundary(start.saturating_sub(IMAGE_MARKUP_BYTES).max(taken));
        let line_before = block[earliest..start]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let markup = ["![", "<img ", "data:"]
            .iter()
            .find_map(|opening| line_before.rfind(opening));
        let after = block[end..].trim_start_matches([')', '"', '\'', '>', ' ', '\n']);
        found
            .push(start - markup.map_or(0, |at| line_before.len() - at)..block.len() - after.len());
    }
    found
}

#[cfg(test)]
mod tests {
    use super::UnitKind::*;
    use super::*;
    use crate::base::tokens::Tokenizer;
    use crate::document::{Document, FileRole};

    fn units(text: &str) -> Vec<(UnitKind, &str)> {
        let outline = Document::parse(
            "a.md",
            text.into(),
            FileRole::Document,
            Tokenizer::default(),
        )
        .outline;
        let units = (0..outline.passages.len()).flat_map(|passage| of_passage(&outline, passage));
        let units: Vec<_> = units.map(|unit| (unit.kind, &text[unit.range])).collect();
        assert_eq!(
            units.iter().map(|(_, piece)| *piece).collect::<String>(),
            text
        );
        units
    }

    #[test]
    fn each_kind_of_block_is_told_apart() {
        let text = "Kiln\n====\nTwo\nlines.\n\n- a\n  b\n  1. c\n\n| x |\n|---|\n| 1 |\n\n<Note>\n\
                    ```\n- no item\n\n```\n</Note>\n[![ci](a.svg)](b)\n<!-- one\n\ntwo -->\n";
        let expected = [
            (Heading, "Kiln\n====\n"),
            (Paragraph, "Two\nlines.\n\n"),
            (Item, "- a\n  b\n"),
            (Step, "  1. c\n\n"),
            (TableHead, "| x |\n|---|\n"),
            (Row, "| 1 |\n\n"),
            (Markup, "<Note>\n"),
            (Code, "```\n- no item\n\n```\n"),
            (Markup, "</Note>\n"),
            (Noise, "[![ci](a.svg)](b)\n"),
            (Markup, "<!-- one\n\ntwo -->\n"),
        ];
        assert_eq!(units(text), expected);
    }

    #[test]
    fn image_data_is_cut_out_of_a_line() {
        let image = format!("![é](data:image/png;base64,{}) ", "QUJD".repeat(30));
        let text = format!("Pin 14. {image}Pin 15.\n");
        assert_eq!(
            units(&text),
            [
                (Paragraph, "Pin 14. "),
                (Noise, &image),
                (Paragraph, "Pin 15.\n")
            ]
        );
    }

    #[test]
    fn a_hash_is_no_image() {
        let text = format!("The checksum is {}.\n", "ab12".repeat(32));
        assert_eq!(units(&text), [(Paragraph, text.as_str())]);
    }
}
