//! Some lines of a document that may be suggested.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use super::{Reason, Suggestion};
use crate::base::text;
use crate::document::generated::without_listing;
use crate::document::{FileRole, Outline};
use crate::index::{Entry, View};
use crate::serve::session::Session;
use crate::serve::session::record::{Event, Span};

/// A suggestion, before it is known whether it is new and whether it fits.
pub struct Candidate<'a> {
    pub entry: Entry<'a>,
    pub outline: Rc<Outline>,
    /// Whole lines, of which the first and the last are not blank.
    range: Range<usize>,
    pub reason: Reason,
    /// It is given inline if it costs no more than this.
    pub inline_tokens: usize,
    /// Whether it should come again when it next applies, unless it is given inline now.
    pub is_reminder: bool,
}

impl<'a> Candidate<'a> {
    /// The lines that `bytes` touches, to be named and not given. `None` if they are blank.
    pub fn new(
        entry: Entry<'a>,
        outline: Rc<Outline>,
        bytes: Range<usize>,
        reason: Reason,
    ) -> Option<Self> {
        let all = &outline.text;
        let first =
            bytes.start + all[bytes.clone()].find(|character: char| !character.is_whitespace())?;
        let last = all[..bytes.end].trim_end().len();
        let start = all[..first].rfind('\n').map_or(0, |line_end| line_end + 1);
        let end = all[last..]
            .find('\n')
            .map_or(all.len(), |line_end| last + line_end);
        Some(Self {
            entry,
            outline,
            range: start..end,
            reason,
            inline_tokens: 0,
            is_reminder: false,
        })
    }

    /// All of a document after its frontmatter.
    pub fn body(entry: Entry<'a>, outline: Rc<Outline>, reason: Reason) -> Option<Self> {
        let body = body_start(&outline)..outline.text.len();
        Self::new(entry, outline, body, reason)
    }

    pub fn inline_up_to(self, inline_tokens: usize) -> Self {
        Self {
            inline_tokens,
            ..self
        }
    }

    pub fn text(&self) -> &str {
        &self.outline.text[self.range.clone()]
    }

    /// What the agent is given of its text.
    pub fn given_text(&self) -> Cow<'_, str> {
        let is_page = self.entry.role() == FileRole::Page;
        without_listing(&self.outline.text, is_page, self.range.clone())
    }

    pub fn lines(&self) -> RangeInclusive<usize> {
        let line_at = |offset| text::line_at(&self.outline.text, offset);
        line_at(self.range.start)..=line_at(self.range.end)
    }

    pub fn is_known_to(&self, session: &Session) -> bool {
        session.knows(self.entry.path(), &self.outline.text, self.lines())
    }

    /// The suggestion that names it.
    pub fn pointer(&self, view: View) -> Suggestion {
        let Self {
            entry,
            outline,
            range,
            ..
        } = self;
        let is_whole = outline.text[..range.start].trim_end().len() <= body_start(outline)
            && outline.text[range.end..].trim().is_empty();
        let passage = outline
            .passages
            .partition_point(|passage| passage.start as usize <= range.start);
        let heading = if is_whole {
            None
        } else {
            outline.trail(passage.saturating_sub(1)).pop()
        };
        let (start_line, end_line) = self.lines().into_inner();
        Suggestion {
            path: entry.path().into(),
            start_line,
            end_line,
            is_whole,
            heading: heading.unwrap_or_else(|| entry.title().into()),
            tokens: view.tokenizer().count(&self.given_text()),
            inline: false,
            text: None,
            reason: self.reason.clone(),
        }
    }

    /// What to record once the agent has its text, or has only been told of it.
    pub fn event(&self, is_given: bool) -> Event {
        let span = Span {
            rule: self.reason.is_rule(),
            ..self.span()
        };
        if is_given {
            Event::Given(span)
        } else {
            Event::Offered(span)
        }
    }

    /// It is not marked as a rule, since the host also brings it back after a compaction.
    pub fn loaded_by_host(&self) -> Event {
        Event::Given(self.span())
    }

    fn span(&self) -> Span {
        Span::new(self.entry.path(), &self.outline.text, self.lines())
    }
}

/// A document's text and passages. One that cannot be read is not suggested.
pub fn read(view: View, entry: Entry) -> Option<Rc<Outline>> {
    view.outline(entry)
        .inspect_err(|error| log::warn!("not suggested: {error}"))
        .ok()
        .map(Rc::new)
}

pub fn body_start(outline: &Outline) -> usize {
    let body = outline
        .passages
        .iter()
        .find(|passage| !passage.lead.is_frontmatter());
    body.map_or(outline.text.len(), |passage| passage.start as usize)
}
