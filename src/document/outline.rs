//! A document's text with its sections, as people name them.

use std::ops::Range;

use super::format::Format;
use super::passage::{Lead, Passage, byte_range};
use crate::base::text;

const HEADING_CHARS: usize = 100;

/// A file's text, divided into passages whose costs are known.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The whole text, with `\n` line ends.
    pub text: String,
    pub(crate) passages: Vec<Passage>,
    pub(crate) format: Format,
}

/// A heading and what stands under it, a prose field of the frontmatter, or the text before the
/// first heading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    /// The heading's text or the field's name.
    pub heading: String,
    /// 1 to 6 for a heading, else 0.
    pub level: u8,
    /// The first line, counted from 1.
    pub line: usize,
    /// Its bytes, up to the next section of any level.
    pub own: Range<usize>,
    /// The cost of `own`.
    pub own_tokens: usize,
    /// Its bytes, subsections included.
    pub whole: Range<usize>,
    /// The cost of `whole`.
    pub tokens: usize,
    pub(crate) lead: Lead,
}

impl Outline {
    /// Every section in order. Their `own` ranges cover the text.
    pub fn sections(&self) -> Vec<Section> {
        let mut sections: Vec<Section> = Vec::new();
        let mut enclosing: Vec<usize> = Vec::new();
        let mut line = 1;
        for (index, passage) in self.passages.iter().enumerate() {
            let range = self.range(index..index + 1);
            if passage.lead != Lead::Continued {
                let level = if let Lead::Heading(level) = passage.lead {
                    level
                } else {
                    0
                };
                enclosing.retain(|&outer| (1..level).contains(&sections[outer].level));
                enclosing.push(sections.len());
                sections.push(Section {
                    heading: self.heading(index),
                    level,
                    line,
                    own: range.clone(),
                    own_tokens: 0,
                    whole: range.clone(),
                    tokens: 0,
                    lead: passage.lead,
                });
            }
            for &outer in &enclosing {
                sections[outer].whole.end = range.end;
                sections[outer].tokens += passage.tokens as usize;
            }
            if let Some(section) = sections.last_mut() {
                section.own.end = range.end;
                section.own_tokens += passage.tokens as usize;
            }
            line += text::line_at(&self.text[range.clone()], range.len()) - 1;
        }
        sections
    }

    /// The bytes of a run of passages.
    pub(crate) fn range(&self, span: Range<usize>) -> Range<usize> {
        byte_range(&self.passages, span, self.text.len())
    }

    /// The headings that lead to a passage, outermost first.
    pub(crate) fn trail(&self, index: usize) -> Vec<String> {
        let mut trail = Vec::new();
        let mut deepest = u8::MAX;
        for at in (0..=index).rev() {
            match self.passages[at].lead {
                Lead::Heading(level) if level < deepest => {
                    trail.insert(0, self.heading(at));
                    deepest = level;
                }
                Lead::Field if at == index => return vec![self.heading(at)],
                Lead::Heading(_) | Lead::Continued if deepest > 1 => {}
                _ => break,
            }
        }
        trail
    }

    fn heading(&self, index: usize) -> String {
        let passage = &self.text[self.range(index..index + 1)];
        match self.passages[index].lead {
            Lead::Envelope | Lead::Metadata => "(frontmatter)".into(),
            Lead::Opening | Lead::Continued => "(opening)".into(),
            Lead::Field => text::one_line(
                passage.split([':', '=']).next().unwrap_or_default(),
                HEADING_CHARS,
            ),
            Lead::Heading(_) => {
                let passage = passage.trim_start();
                // Only an underlined heading needs more than its first line.
                let source = if self.format.is_markdown() && passage.starts_with('#') {
                    passage.lines().next()
                } else {
                    None
                };
                text::one_line(
                    &self.format.plain_text(source.unwrap_or(passage)),
                    HEADING_CHARS,
                )
            }
        }
    }
}
