//! The fewest moves that bring a session's start back under its target.

use std::cmp::Reverse;

use serde::Serialize;

use super::first_turn::SentDocument;
use crate::base::config::FORMAT;
use crate::base::paths;
use crate::document::{Document, FileRole};
use crate::hosts::{AGENTS_FILE, Host};
use crate::index::View;

/// What a section that is moved leaves behind: a line that says where it is and when to read it.
const POINTER_TOKENS: usize = 20;

/// What to load on demand instead, so that the total meets the target.
#[derive(Clone, Debug, Serialize)]
pub struct OffloadPlan {
    /// The largest gain first.
    pub moves: Vec<Offload>,
    /// `false` if even all that can be moved is not enough.
    pub reaches_target: bool,
    #[serde(skip)]
    pub(crate) target: usize,
    #[serde(skip)]
    pub(crate) estimated: bool,
}

/// A file, or a section with its subsections, to be loaded on demand.
#[derive(Clone, Debug, Serialize)]
pub struct Offload {
    /// The file.
    pub path: String,
    /// Where the section starts; none for the whole file.
    pub line: Option<usize>,
    /// The section's heading.
    pub heading: Option<String>,
    /// What the move frees.
    pub tokens: usize,
    /// The total after this move and those before it.
    pub total: usize,
}

/// A move, and the smaller ones that it includes.
struct Nest {
    outer: Offload,
    inner: Vec<Offload>,
}

/// The moves for a session that starts with `total` tokens. `None` if that is within the target.
pub(super) fn plan(
    view: View,
    mut total: usize,
    sent: &[SentDocument],
    estimated: bool,
) -> Option<OffloadPlan> {
    let target = view.config().budget.target_tokens;
    if total <= target {
        return None;
    }
    let mut nests: Vec<Nest> =
        sent.iter().flat_map(|file| nests(view, &file.document, file.tokens)).collect();
    nests.sort_by_key(|nest| Reverse(nest.outer.tokens));

    // Nests do not overlap, so taking the largest first takes the fewest. The last move need
    // only be large enough.
    let mut moves = Vec::new();
    for (at, largest) in nests.iter().enumerate() {
        let Some(excess) = total.checked_sub(target).filter(|excess| *excess > 0) else { break };
        let fitting = nests[at..].iter().take_while(|nest| nest.outer.tokens >= excess);
        let enough = fitting.flat_map(|nest| nest.inner.iter().chain([&nest.outer]));
        let smallest = enough.filter(|offload| offload.tokens >= excess).min_by_key(|offload| offload.tokens);
        let chosen = smallest.unwrap_or(&largest.outer);
        total = total.saturating_sub(chosen.tokens);
        moves.push(Offload { total, ..chosen.clone() });
    }
    Some(OffloadPlan { moves, reaches_target: total <= target, target, estimated })
}

/// What can be moved out of a file that costs `tokens`.
fn nests(view: View, document: &Document, tokens: usize) -> Vec<Nest> {
    let sections = section_nests(document);
    if tokens == 0 || is_entry_point(view, document) {
        return sections;
    }
    let outer = Offload { path: document.path.clone(), line: None, heading: None, tokens, total: 0 };
    let inner = sections.into_iter().flat_map(|nest| nest.inner.into_iter().chain([nest.outer]));
    vec![Nest { outer, inner: inner.collect() }]
}

/// The instructions and the tree's top page are how an agent finds everything else.
fn is_entry_point(view: View, Document { path, role, .. }: &Document) -> bool {
    let signs = Host::all().flat_map(|host| &host.profile().signs).map(|sign| paths::name(sign));
    [AGENTS_FILE].into_iter().chain(signs).any(|name| name == paths::name(path))
        || (*role == FileRole::Page && view.roots().iter().any(|root| root == paths::parent(path)))
}

/// None for a private file, whose headings are not to be shown, or one that another tool writes.
fn section_nests(document: &Document) -> Vec<Nest> {
    let Document { path, outline, generated, .. } = document;
    if document.private || FORMAT.layout.foreign_pages.contains(path) {
        return Vec::new();
    }
    let mut sections = outline.sections();
    sections.retain(|section| section.level > 0);
    // A first heading that has all the rest under it is the file's title.
    let has_title = sections.first().is_some_and(|first| first.whole.end == outline.text.len());
    let (mut nests, mut end) = (Vec::<Nest>::new(), 0);
    for section in sections.into_iter().skip(has_title.into()) {
        let is_generated = section.whole.start < generated.end && generated.start < section.whole.end;
        if is_generated || section.tokens <= POINTER_TOKENS {
            continue;
        }
        let (line, heading, tokens) =
            (Some(section.line), Some(section.heading), section.tokens - POINTER_TOKENS);
        let offload = Offload { path: path.clone(), line, heading, tokens, total: 0 };
        match nests.last_mut().filter(|_| section.whole.start < end) {
            Some(nest) => nest.inner.push(offload),
            None => {
                end = section.whole.end;
                nests.push(Nest { outer: offload, inner: Vec::new() });
            }
        }
    }
    nests
}
