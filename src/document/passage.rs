//! Tiles a file into passages: the units that are counted, ranked and loaded.

use std::ops::Range;

use super::markdown::{Block, Shape};
use super::value::{Node, same_key};
use crate::base::text;
use crate::base::tokens::Tokenizer;

/// A longer section continues in a new passage, at the next block.
const PASSAGE_BYTES: usize = 1500;
/// A frontmatter field this long is prose, and gets a passage of its own.
const PROSE_FIELD_BYTES: usize = 200;

/// A run of whole lines, up to the start of the next passage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Passage {
    pub start: u32,
    pub tokens: u32,
    pub lead: Lead,
}

/// What a passage starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub enum Lead {
    /// Frontmatter that is bookkeeping: `metadata`, and all that stands above an entity's `spec`.
    Envelope,
    /// Short frontmatter fields.
    Metadata,
    /// One frontmatter field that holds prose.
    Field,
    /// Text before the first heading.
    Opening,
    Heading(u8),
    /// More of the section before.
    Continued,
}

impl Lead {
    pub fn is_frontmatter(self) -> bool {
        matches!(self, Self::Envelope | Self::Metadata | Self::Field)
    }
}

/// Cuts `text` at its prose fields, its headings, and within long sections.
pub fn tile(
    text: &str,
    fields: &Node,
    body_start: usize,
    blocks: &[Block],
    tokenizer: Tokenizer,
) -> Vec<Passage> {
    let mut cuts = field_cuts(&text[..body_start], fields);
    for (index, block) in blocks.iter().enumerate() {
        let start = body_start + block.range.start;
        let is_long = cuts
            .last()
            .is_some_and(|(last, _)| start - last >= PASSAGE_BYTES);
        match block.shape {
            Shape::Heading(level) => cuts.push((start, Lead::Heading(level))),
            _ if index == 0 => cuts.push((start, Lead::Opening)),
            _ if is_long => cuts.push((start, Lead::Continued)),
            _ => {}
        }
    }
    match cuts.first_mut() {
        Some(first) => first.0 = 0,
        None => cuts.push((0, Lead::Opening)),
    }
    let ends = cuts
        .iter()
        .skip(1)
        .map(|(start, _)| *start)
        .chain([text.len()]);
    let passage = |(&(start, lead), end): (&(usize, Lead), usize)| Passage {
        start: start as u32,
        tokens: tokenizer.count(&text[start..end]) as u32,
        lead,
    };
    cuts.iter().zip(ends).map(passage).collect()
}

/// The count of the whole text. No token spans the start of a line that has text on it, unless
/// that text is `/`, so the passages' counts nearly always add up to it.
pub fn total_tokens(text: &str, passages: &[Passage], tokenizer: Tokenizer) -> usize {
    let is_clean_cut = |passage: &Passage| {
        let rest = &text[passage.start as usize..];
        let first = rest.chars().find(|c| *c == '\n' || !c.is_whitespace());
        !rest.starts_with('/') && first.is_some_and(|c| c != '\n')
    };
    if !tokenizer.is_estimate() && passages.iter().skip(1).all(is_clean_cut) {
        passages.iter().map(|passage| passage.tokens as usize).sum()
    } else {
        tokenizer.count(text)
    }
}

/// The bytes that the passages `span` cover in a text of `len` bytes.
pub fn byte_range(passages: &[Passage], span: Range<usize>, len: usize) -> Range<usize> {
    let start_of = |index: usize| {
        passages
            .get(index)
            .map_or(len, |passage| passage.start as usize)
    };
    start_of(span.start)..start_of(span.end)
}

fn field_cuts(frontmatter: &str, fields: &Node) -> Vec<(usize, Lead)> {
    if frontmatter.is_empty() {
        return Vec::new();
    }
    let line_starts: Vec<usize> = text::lines_with_offsets(frontmatter)
        .map(|(start, _)| start)
        .collect();
    let is_entity = fields
        .get("spec")
        .is_some_and(|spec| !spec.entries().is_empty());
    let mut keys = Vec::new();
    for (key, node) in fields.entries() {
        match node.entries() {
            spec @ [_, ..] if same_key(key, "spec") => {
                keys.extend(spec.iter().map(|(_, field)| (field.line, false)))
            }
            _ => keys.push((
                node.line,
                same_key(key, "metadata") || (is_entity && node.text().is_some()),
            )),
        }
    }
    let start_of = |line: usize| {
        line_starts
            .get(line.saturating_sub(1))
            .copied()
            .unwrap_or(frontmatter.len())
    };
    let mut cuts: Vec<(usize, Lead)> = Vec::new();
    for (index, &(line, is_envelope)) in keys.iter().enumerate() {
        let start = start_of(line);
        let end = keys
            .get(index + 1)
            .map_or(frontmatter.len(), |next| start_of(next.0));
        let lead = match (is_envelope, end >= start + PROSE_FIELD_BYTES) {
            (true, _) => Lead::Envelope,
            (_, true) => Lead::Field,
            _ => Lead::Metadata,
        };
        let follows =
            |last: &(usize, Lead)| start > last.0 && (lead != last.1 || lead == Lead::Field);
        if start < frontmatter.len() && cuts.last().is_none_or(follows) {
            cuts.push((start, lead));
        }
    }
    // The first passage also holds the opening fence, which is no field's name.
    match cuts.first() {
        Some((1.., Lead::Field)) | None => cuts.insert(0, (0, Lead::Envelope)),
        Some(_) => {}
    }
    cuts
}
