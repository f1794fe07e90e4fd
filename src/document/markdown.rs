//! The structure of Markdown text: its blocks, headings and links.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::links::{Reader, WrittenLink};

/// What one pass over a Markdown body finds. Offsets are into that body.
#[derive(Default)]
pub struct Structure {
    pub blocks: Vec<Block>,
    pub links: Vec<WrittenLink>,
}

/// A place where text can be cut: a top-level block, or an item of a top-level list.
pub struct Block {
    /// From the start of its first line.
    pub range: Range<usize>,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Heading(u8),
    Paragraph,
    Other,
}

pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_WIKILINKS);

pub fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, OPTIONS)
}

pub fn structure(body: &str) -> Structure {
    let mut found = Structure::default();
    let mut depth = 0;
    let parser = parser(body);
    let mut links = Reader::new(body, false);
    links.see_definitions(parser.reference_definitions());
    for (event, range) in parser.into_offset_iter() {
        links.see(&event, range.clone());
        let shape = match (&event, depth) {
            (Event::Start(Tag::Heading { level, .. }), 0) => Some(Shape::Heading(*level as u8)),
            (Event::Start(Tag::Paragraph), 0) => Some(Shape::Paragraph),
            (Event::Start(Tag::List(_)), 0) => None,
            (Event::Start(_) | Event::Rule, 0) | (Event::Start(Tag::Item), 1) => Some(Shape::Other),
            _ => None,
        };
        if let Some(shape) = shape {
            // The parser can start a block at the line end before it.
            let lead = body[range.clone()]
                .bytes()
                .take_while(|byte| *byte == b'\n')
                .count();
            let start = body[..range.start + lead]
                .rfind('\n')
                .map_or(0, |at| at + 1);
            if found
                .blocks
                .last()
                .is_none_or(|last| last.range.start < start)
            {
                found.blocks.push(Block {
                    range: start..range.end,
                    shape,
                });
            }
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    found.links = links.finish();
    found
}

/// The first heading or paragraph of `markdown` without its markup. Images and HTML give nothing.
pub fn plain_text(markdown: &str) -> String {
    let mut plain = String::new();
    let mut open_images = 0;
    for event in parser(markdown) {
        match event {
            Event::Start(Tag::Image { .. }) => open_images += 1,
            Event::End(TagEnd::Image) => open_images -= 1,
            Event::Text(text) | Event::Code(text) if open_images == 0 => plain.push_str(&text),
            // In `Vec<T>`, the parser takes the parameter for a tag.
            Event::InlineHtml(tag) if tag[1..].starts_with(char::is_uppercase) => {
                plain.push_str(&tag)
            }
            Event::SoftBreak | Event::HardBreak => plain.push(' '),
            Event::End(TagEnd::Heading(_) | TagEnd::Paragraph) => break,
            _ => {}
        }
    }
    plain
}
