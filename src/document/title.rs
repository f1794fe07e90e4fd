//! Chooses a document's title and summary, from its fields or else from its text.

use std::ops::Range;

use super::format::Format;
use super::markdown::{Block, Shape};
use super::value::Node;
use crate::base::config::FORMAT;

/// How many blocks are tried. The first ones may hold only badges or a logo.
const CANDIDATES: usize = 4;

/// What a document's fields say of it.
pub struct Stated {
    pub title: Option<String>,
    pub description: Option<String>,
}

/// A document's text after its frontmatter.
pub struct Body<'a> {
    pub text: &'a str,
    pub format: Format,
    pub blocks: &'a [Block],
    /// The part that ctxdex wrote, which says nothing about the document itself.
    pub generated: Range<usize>,
}

impl Stated {
    /// A kind's own field names are tried before the usual ones.
    pub fn in_fields(fields: &Node, kind: Option<&str>) -> Self {
        let kind = kind
            .and_then(|name| FORMAT.kind(name))
            .map(|(_, kind)| kind);
        let title_names = kind
            .into_iter()
            .flat_map(|kind| &kind.title)
            .chain(&FORMAT.fields.title);
        let summary_names = kind
            .into_iter()
            .flat_map(|kind| &kind.summary)
            .chain(&FORMAT.fields.summary);
        let title = first_text(fields, title_names);
        let description =
            first_text(fields, summary_names).filter(|text| Some(text) != title.as_ref());
        Self { title, description }
    }
}

impl Body<'_> {
    /// The top heading, if it opens the text or is the only one. A file with many, such as
    /// "Summary" and "Motivation", has no title among them.
    pub fn title(&self) -> Option<String> {
        let is_top_heading = |block: &&Block| block.shape == Shape::Heading(1);
        let opens_the_text = self.blocks.first().filter(is_top_heading).is_some();
        let has_title = opens_the_text || self.blocks.iter().filter(is_top_heading).count() == 1;
        has_title
            .then(|| self.first_text(Shape::Heading(1)))
            .flatten()
    }

    pub fn first_paragraph(&self) -> Option<String> {
        self.first_text(Shape::Paragraph)
    }

    fn first_text(&self, shape: Shape) -> Option<String> {
        let is_candidate =
            |block: &&Block| block.shape == shape && !self.generated.contains(&block.range.start);
        let candidates = self.blocks.iter().filter(is_candidate).take(CANDIDATES);
        let mut texts =
            candidates.map(|block| self.format.plain_text(&self.text[block.range.clone()]));
        texts.find(|text| !text.trim().is_empty())
    }
}

/// The text of the first of the fields with these `names` that has any.
fn first_text<'n>(fields: &Node, mut names: impl Iterator<Item = &'n String>) -> Option<String> {
    names.find_map(|name| {
        let parts: Vec<&str> = fields
            .field(name)?
            .items()
            .iter()
            .filter_map(Node::text)
            .collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    })
}
