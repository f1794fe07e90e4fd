//! The markers around the part of an index page that ctxdex owns.

use std::ops::Range;

use super::fences::Fences;
use super::yaml::Fault;
use crate::base::text;

pub const BEGIN: &str = "<!-- ctxdex:begin -->";
pub const END: &str = "<!-- ctxdex:end -->";

pub const PAGE: &str = "INDEX.md";
/// The name in folders where processkit's tools take every `*.md` for an entity.
pub const GUARDED_PAGE: &str = "INDEX.markdown";

/// Whether a file of this name is a folder's index page.
pub fn is_page_name(name: &str) -> bool {
    matches!(name, PAGE | GUARDED_PAGE)
}

/// The lines from one marker to the other, both included; `None` if the page has no block.
///
/// With any doubt about where the block ends, this is a fault: guessing could cost a person's text.
pub fn find_block(page: &str) -> Result<Option<Range<usize>>, Fault> {
    let mut open: Option<(usize, usize)> = None;
    let mut block = None;
    let mut fences = Fences::default();
    for (number, (offset, line)) in (1..).zip(text::lines_with_offsets(page)) {
        // Markers in a code fence are somebody's example.
        if open.is_none() && fences.is_code(line) {
            continue;
        }
        let fault = |cause: &str| Err((number, cause.to_owned()));
        match (line.trim(), open) {
            _ if line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ") => {
                return fault("an unresolved merge conflict");
            }
            (BEGIN, None) if block.is_none() => open = Some((number, offset)),
            (BEGIN, _) => return fault("a second ctxdex:begin marker"),
            (END, Some((_, start))) => (open, block) = (None, Some(start..offset + line.len())),
            (END, None) => return fault("a ctxdex:end marker with no ctxdex:begin before it"),
            _ => {}
        }
    }
    match (open, fences.open()) {
        (Some((line, _)), _) => Err((line, "a ctxdex:begin marker with no ctxdex:end after it".into())),
        (_, Some(_)) if block.is_none() => {
            Err((page.lines().count(), "a code fence that is never closed".into()))
        }
        _ => Ok(block),
    }
}
