//! The fewest moves that bring a session's start back under its target.

use std::cmp::Reverse;
use std::fmt;

use serde::Serialize;

use super::first_turn::FirstTurn;
use crate::base::config::FORMAT;
use crate::base::error::Result;
use crate::base::paths;
use crate::base::text::{counted, figure, rest_in_json, thousands};
use crate::document::{Document, FileRole};
use crate::hosts::{AGENTS_FILE, Host};
use crate::index::View;
use crate::upkeep::budget::{BudgetRequest, first_turn};

/// What a section that is moved leaves behind: a line that says where it is and when to read it.
const POINTER_TOKENS: usize = 20;
const LISTED_MOVES: usize = 20;

/// What to load on demand instead, so that the total meets the target.
#[derive(Clone, Debug, Serialize)]
pub struct WayBack {
    /// The largest gain first.
    pub moves: Vec<Offload>,
    /// `false` if even all that can be moved is not enough.
    pub reaches_target: bool,
    #[serde(skip)]
    target: usize,
    #[serde(skip)]
    estimated: bool,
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

/// The way back for the configured always-load set, without the rest of its budget.
pub(crate) fn configured_way_back(view: View) -> Result<Option<WayBack>> {
    let turn = first_turn::first_turn(view, &BudgetRequest::default(), view.tokenizer())?;
    Ok(way_back(view, &turn, view.tokenizer().is_estimate()))
}

/// `None` if the first turn is within the target.
pub(super) fn way_back(view: View, turn: &FirstTurn, estimated: bool) -> Option<WayBack> {
    let target = view.config().budget.target_tokens;
    let mut total: usize = turn.files.iter().map(|file| file.tokens).sum();
    if total <= target {
        return None;
    }
    let whole_files = turn.files.iter().filter(|file| !file.listed).zip(&turn.documents);
    let mut nests: Vec<Nest> = whole_files.flat_map(|(file, it)| nests(view, it, file.tokens)).collect();
    nests.sort_by_key(|nest| Reverse(nest.outer.tokens));

    // Nests do not overlap, so taking the largest first takes the fewest. The last move need
    // only be large enough.
    let mut moves = Vec::new();
    for (at, largest) in nests.iter().enumerate() {
        let Some(excess) = total.checked_sub(target).filter(|excess| *excess > 0) else { break };
        let fitting = nests[at..].iter().take_while(|nest| nest.outer.tokens >= excess);
        let enough = fitting.flat_map(|nest| nest.inner.iter().chain([&nest.outer]));
        let smallest = enough.filter(|it| it.tokens >= excess).min_by_key(|it| it.tokens);
        let chosen = smallest.unwrap_or(&largest.outer);
        total = total.saturating_sub(chosen.tokens);
        moves.push(Offload { total, ..chosen.clone() });
    }
    Some(WayBack { moves, reaches_target: total <= target, target, estimated })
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

impl WayBack {
    /// What the moves achieve, in one sentence with no full stop.
    pub fn headline(&self) -> String {
        let (moves, target) = (counted(self.moves.len(), "move"), thousands(self.target));
        match (self.reaches_target, self.moves.len()) {
            (true, _) => format!("Back within the target of {target} in {moves} to on-demand"),
            (false, 0) => {
                format!("No section or file can be moved, so only less text meets the target of {target}")
            }
            (false, _) => {
                format!("All that can be moved to on-demand, {moves}, does not meet the target of {target}")
            }
        }
    }
}

impl fmt::Display for Offload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, &self.heading) {
            (Some(line), Some(heading)) => write!(f, "{}:{line}  {heading}", self.path),
            _ => write!(f, "{}  (the whole file)", self.path),
        }
    }
}

impl fmt::Display for WayBack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.moves.is_empty() {
            return writeln!(f, "{}.", self.headline());
        }
        writeln!(f, "{}:\n{:>8}  {:>8}", self.headline(), "frees", "total")?;
        for it in self.moves.iter().take(LISTED_MOVES) {
            let [tokens, total] = [it.tokens, it.total].map(|it| figure(it, self.estimated));
            writeln!(f, "{tokens:>8}  {total:>8}  {it}")?;
        }
        rest_in_json(self.moves.len(), LISTED_MOVES).map_or(Ok(()), |rest| writeln!(f, "{:20}{rest}", ""))
    }
}
