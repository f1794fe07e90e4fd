//! The markers around the part of a file that ctxdex owns.

use std::borrow::Cow;
use std::ops::Range;

use super::fences::Fences;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::text;

/// How every comment that ctxdex writes for itself starts.
pub const MARKER_START: &str = "<!-- ctxdex:";
pub const BEGIN: &str = "<!-- ctxdex:begin -->";
pub const END: &str = "<!-- ctxdex:end -->";

/// The two lines that enclose a block.
#[derive(Clone, Copy)]
pub struct Markers {
    pub begin: &'static str,
    pub end: &'static str,
}

pub const INDEX: Markers = Markers {
    begin: BEGIN,
    end: END,
};
/// The map has its own, since it may share a file with the lines that `init` adds.
pub const MAP: Markers = Markers {
    begin: "<!-- ctxdex:map:begin -->",
    end: "<!-- ctxdex:map:end -->",
};

pub const PAGE: &str = "INDEX.md";
/// The name in folders where processkit's tools take every `*.md` for an entity.
pub const GUARDED_PAGE: &str = "INDEX.markdown";

/// Whether a file of this name is a folder's index page.
pub fn is_page_name(name: &str) -> bool {
    matches!(name, PAGE | GUARDED_PAGE)
}

/// The block that lists other documents: that of an index page, or the map in any other file.
pub fn listing_in(text: &str, is_page: bool) -> Option<Range<usize>> {
    let markers = if is_page { INDEX } else { MAP };
    memchr::memmem::find(text.as_bytes(), MARKER_START.as_bytes())?;
    // Any document may show the markers as an example.
    let has_block = is_page || marker_lines(text, MAP).any(|(_, line)| line.starts_with(MAP.begin));
    possibly_generated(text, markers).filter(|_| has_block)
}

/// The part `range` of `text`, less any listing. That may name a document that has since been hidden.
pub fn without_listing(text: &str, is_page: bool, range: Range<usize>) -> Cow<'_, str> {
    match listing_in(text, is_page) {
        Some(listing) => {
            let [start, end] =
                [listing.start, listing.end].map(|at| at.clamp(range.start, range.end));
            [&text[range.start..start], &text[end..range.end]]
                .concat()
                .into()
        }
        None => text[range].into(),
    }
}

/// The lines outside code fences that hold one of `markers` alone, with their offsets.
fn marker_lines(text: &str, markers: Markers) -> impl Iterator<Item = (usize, &str)> {
    let mut fences = Fences::default();
    text::lines_with_offsets(text).filter(move |(_, line)| {
        !fences.is_code(line) && [markers.begin, markers.end].contains(&line.trim())
    })
}

/// The block between `markers`. Where they are damaged, it is all that could be part of one.
pub fn possibly_generated(text: &str, markers: Markers) -> Option<Range<usize>> {
    if let Ok(block) = find_between(text, markers) {
        return block;
    }
    let mut lines = marker_lines(text, markers);
    let first = lines.next()?;
    let last = lines.last().unwrap_or(first);
    let start = if first.1.trim() == markers.begin {
        first.0
    } else {
        0
    };
    let end = if last.1.trim() == markers.end {
        last.0 + last.1.len()
    } else {
        text.len()
    };
    Some(start..end)
}

/// Like [`find_between`], for the markers of index pages and of `init`.
pub fn find_block(page: &str) -> Result<Option<Range<usize>>, Diagnostic> {
    find_between(page, INDEX)
}

/// The lines from one marker to the other, both included; `None` if the page has no block.
///
/// With any doubt about where the block ends, this is a fault: guessing could cost a person's text.
pub fn find_between(page: &str, markers: Markers) -> Result<Option<Range<usize>>, Diagnostic> {
    let [begin, end] =
        [markers.begin, markers.end].map(|marker| marker.trim_matches(['<', '!', '-', ' ', '>']));
    let mut open: Option<(usize, usize)> = None;
    let mut block = None;
    let mut fences = Fences::default();
    for (number, (offset, line)) in (1..).zip(text::lines_with_offsets(page)) {
        // Markers in a code fence are somebody's example.
        if open.is_none() && fences.is_code(line) {
            continue;
        }
        let fault = |cause: &str| Err(damaged(number, cause));
        let (begins, ends) = (line.trim() == markers.begin, line.trim() == markers.end);
        match open {
            _ if line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ") => {
                return fault("an unresolved merge conflict");
            }
            None if begins && block.is_none() => open = Some((number, offset)),
            _ if begins => return fault(&format!("a second {begin} marker")),
            Some((_, start)) if ends => (open, block) = (None, Some(start..offset + line.len())),
            None if ends => return fault(&format!("a {end} marker with no {begin} before it")),
            _ => {}
        }
    }
    match (open, fences.open()) {
        (Some((line, _)), _) => Err(damaged(
            line,
            &format!("a {begin} marker with no {end} after it"),
        )),
        (_, Some(_)) if block.is_none() => Err(damaged(
            page.lines().count(),
            "a code fence that is never closed",
        )),
        _ => Ok(block),
    }
}

fn damaged(line: usize, cause: &str) -> Diagnostic {
    Diagnostic::at_line(line, Rule::UnwritableIndex, cause)
}
