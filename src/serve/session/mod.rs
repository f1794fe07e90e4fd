//! What an agent has had in its session, so that nothing is sent to it twice.

pub(crate) mod record;
pub(crate) mod shown;

use std::ops::RangeInclusive;

use jiff::Timestamp;

use self::record::{Event, Line, OpenRecord, Records, Span};
use crate::base::error::Result;
use crate::base::root::Root;
pub use crate::hosts::event::SessionId;

/// The record of one session. Other processes wait for it while it is open, so two
/// hooks that run at once never both find a passage to be new.
#[derive(Default)]
pub(crate) struct Session {
    /// `None` if nothing is recorded, so that all is new.
    record: Option<OpenRecord>,
    events: Vec<Event>,
    /// How many of the events the record already holds.
    saved: usize,
}

impl Session {
    fn open(root: &Root, id: &SessionId) -> Result<Self> {
        let record = Records::of(root)?.open(id)?;
        let events: Vec<Event> = record.lines()?.into_iter().map(|line| line.event).collect();
        Ok(Self {
            record: Some(record),
            saved: events.len(),
            events,
        })
    }

    /// Without a record a rule may come twice, which is better than never.
    fn open_or_forgetful(root: &Root, id: Option<&SessionId>) -> Self {
        let opened = id.map(|id| Self::open(root, id)).transpose();
        opened
            .inspect_err(|error| log::warn!("the session is not recorded: {error}"))
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    /// Opens the record of `id`, lets `change` note things in it, and saves it.
    pub fn update<T>(
        root: &Root,
        id: Option<&SessionId>,
        change: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut session = Self::open_or_forgetful(root, id);
        let result = change(&mut session);
        session.save();
        result
    }

    /// What has happened since the last reset, oldest first.
    pub fn held(&self) -> &[Event] {
        self.events
            .rsplit(|event| *event == Event::Reset)
            .next()
            .unwrap_or_default()
    }

    /// Whether the agent has had, or been pointed to, the `lines` of the document that now holds
    /// `text`. Lines that have changed since are new.
    pub fn knows(&self, path: &str, text: &str, lines: RangeInclusive<usize>) -> bool {
        let document: Vec<&str> = text.lines().collect();
        let spans = self
            .held()
            .iter()
            .filter_map(Event::span)
            .filter(|span| span.path == path);
        let wanted = hash_of_lines(&document, &lines);
        // An edit further up moves a passage without changing it.
        if spans.clone().any(|span| span.hash == wanted) {
            return true;
        }
        let unchanged: Vec<RangeInclusive<usize>> = spans
            .filter(|span| span.hash == hash_of_lines(&document, &span.range()))
            .map(Span::range)
            .collect();
        let is_blank = |line: &usize| {
            document
                .get(line - 1)
                .is_none_or(|text| text.trim().is_empty())
        };
        lines
            .filter(|line| !is_blank(line))
            .all(|line| unchanged.iter().any(|range| range.contains(&line)))
    }

    /// Whether the context has been compacted, and nothing has been given back yet.
    pub fn awaits_restoring(&self) -> bool {
        self.held()
            .iter()
            .any(|event| matches!(event, Event::Compacted { .. }))
    }

    /// Notes a compaction, unless it is the one at the same `offset` of the host's transcript.
    pub fn note_compaction(&mut self, offset: Option<u64>) {
        let event = Event::Compacted { offset };
        if self.has_begun() && (offset.is_none() || !self.events.contains(&event)) {
            self.note(event);
        }
    }

    /// Notes that the agent has nothing of what it had.
    pub fn reset(&mut self) {
        if !self.held().is_empty() {
            self.note(Event::Reset);
        }
    }

    /// Whether anything has been recorded.
    fn has_begun(&self) -> bool {
        !self.events.is_empty()
    }

    /// Makes the session count in `usage`, even if nothing is ever suggested to it.
    pub fn begin(&mut self) {
        if self.record.is_some() && !self.has_begun() {
            self.note(Event::Began);
        }
    }

    pub fn note(&mut self, event: Event) {
        self.events.push(event);
    }

    /// Writes what has been noted. A record that cannot be written fails no call.
    fn save(mut self) {
        if self.events.len() == self.saved {
            return;
        }
        let at = Timestamp::now().as_second();
        let lines: Vec<Line> = self
            .events
            .drain(self.saved..)
            .map(|event| Line { at, event })
            .collect();
        if let Some(Err(error)) = self.record.map(|record| record.append(&lines)) {
            log::warn!("the session is not recorded: {error}");
        }
    }
}

impl Span {
    /// The `lines` of the document that holds `text`.
    pub fn new(path: &str, text: &str, lines: RangeInclusive<usize>) -> Self {
        let hash = hash_of_lines(&text.lines().collect::<Vec<_>>(), &lines);
        Self {
            path: path.into(),
            lines: lines.into_inner(),
            hash,
            rule: false,
        }
    }

    pub fn range(&self) -> RangeInclusive<usize> {
        self.lines.0..=self.lines.1
    }
}

fn hash_of_lines(document: &[&str], lines: &RangeInclusive<usize>) -> String {
    let end = document.len().min(*lines.end());
    record::hash(
        &document
            .get(lines.start().saturating_sub(1)..end)
            .unwrap_or_default()
            .join("\n"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "one\ntwo\n\nfour\nfive\n";

    fn having_read(ranges: &[RangeInclusive<usize>]) -> Session {
        let events = ranges
            .iter()
            .map(|lines| Event::Read(Span::new("a.md", TEXT, lines.clone())));
        Session {
            events: events.collect(),
            ..Session::default()
        }
    }

    #[test]
    fn reads_add_up() {
        assert!(having_read(&[1..=2, 4..=5]).knows("a.md", TEXT, 1..=5));
        assert!(!having_read(&[1..=2, 5..=5]).knows("a.md", TEXT, 1..=5));
        assert!(!having_read(&[1..=5]).knows("b.md", TEXT, 1..=5));
    }

    #[test]
    fn changed_text_is_new_and_moved_text_is_not() {
        let session = having_read(&[4..=5]);
        assert!(!session.knows("a.md", &TEXT.replace("five", "six"), 4..=5));
        assert!(session.knows("a.md", &format!("zero\n{TEXT}"), 5..=6));
    }

    #[test]
    fn a_reset_makes_everything_new() {
        let mut session = having_read(&[1..=5]);
        session.reset();
        assert!(!session.knows("a.md", TEXT, 1..=2));
    }
}
