//! What comes back after a compaction: the rules in force, and pointers to what had been read.

use foldhash::HashSet;

use super::candidate::{self, Candidate};
use super::{Reason, SuggestReport, offer};
use crate::base::{paths, text};
use crate::index::{Entry, View};
use crate::serve::session::Session;
use crate::serve::session::record::{Event, Span};

/// The compaction was meant to make room, so little of that is taken back.
const MAX_BYTES: usize = 6000;
const MAX_READS: usize = 8;

/// If `session` has been compacted, resets it and gives back the most recent part in `room` bytes.
pub fn if_compacted(view: View, session: &mut Session, room: usize) -> SuggestReport {
    if !session.awaits_restoring() {
        return SuggestReport::default();
    }
    let mut seen = HashSet::default();
    let newest_first = || session.held().iter().rev();
    let rules = newest_first()
        .filter_map(Event::span)
        .filter(|span| span.rule && seen.insert(&span.path));
    let mut candidates: Vec<Candidate> = rules.filter_map(|span| rule(view, span)).collect();
    let reads = newest_first().filter_map(|event| match event {
        Event::Read(span) if seen.insert(&span.path) => read(view, span),
        _ => None,
    });
    candidates.extend(reads.take(MAX_READS));
    candidates
        .iter_mut()
        .for_each(|candidate| candidate.is_reminder = true);

    session.reset();
    offer::whatever_is_new(view, candidates, session, room.min(MAX_BYTES))
}

/// The rule as it now reads.
fn rule<'a>(view: View<'a>, span: &Span) -> Option<Candidate<'a>> {
    let entry = view
        .entry(&span.path)
        .filter(|entry| super::is_current(*entry))?;
    Some(
        Candidate::body(entry, candidate::read(view, entry)?, scope_of(entry))?
            .inline_up_to(usize::MAX),
    )
}

fn scope_of(rule: Entry) -> Reason {
    let globs: Vec<&str> = rule.applies_to().collect();
    if !globs.is_empty() {
        return Reason::Glob(globs.join(", "));
    }
    let folders = paths::parent(rule.path())
        .split('/')
        .take_while(|folder| !folder.starts_with('.'));
    Reason::Folder(folders.collect::<Vec<_>>().join("/"))
}

fn read<'a>(view: View<'a>, span: &Span) -> Option<Candidate<'a>> {
    let entry = view.entry(&span.path)?;
    let outline = candidate::read(view, entry)?;
    let start_of = |line: usize| {
        text::lines_with_offsets(&outline.text)
            .nth(line)
            .map(|(start, _)| start)
    };
    let (first, last) = span.lines;
    let bytes =
        start_of(first.saturating_sub(1))?..start_of(last.max(first)).unwrap_or(outline.text.len());
    Candidate::new(entry, outline, bytes, Reason::WasRead)
}
