//! Picks the few lines of a document that show why it matched.

use std::ops::Range;

use super::passages::matching::TermMatcher;
use crate::base::text;
use crate::document::passage::Lead;
use crate::document::units::{self, UnitKind};
use crate::document::{FileRole, Outline, generated};

const SNIPPET_CHARS: usize = 200;
/// The span, in bytes, within which matches are shown together.
const WINDOW: usize = 140;
/// How far before its first match a snippet may start.
const LEAD_IN: usize = 60;

/// The line of the best match, and the text around it. `scores` are those of the passages.
pub fn snippet(
    outline: &Outline,
    role: FileRole,
    scores: &[f32],
    matcher: &TermMatcher,
) -> (usize, String) {
    let best = best_passage(outline, scores);
    let range = written_part(outline, role, best);
    let passage = &outline.text[range.clone()];
    let first = densest(passage, matcher).unwrap_or(0);
    let earliest = passage.ceil_char_boundary(first.saturating_sub(LEAD_IN));
    let before = &passage[earliest..first];
    let (start, mark) = match (before.rfind('\n'), before.find(' ')) {
        (Some(line_end), _) => (earliest + line_end + 1, ""),
        _ if earliest == 0 => (0, ""),
        (None, space) => (earliest + space.map_or(0, |space| space + 1), "…"),
    };
    let noise = units::of_passage(outline, best)
        .into_iter()
        .filter(|unit| unit.kind == UnitKind::Noise);
    let next_noise = noise
        .map(|unit| unit.range.start)
        .find(|noise| *noise > range.start + first);
    let end = next_noise
        .map_or(usize::MAX, |noise| noise - range.start)
        .min(start + SNIPPET_CHARS * 8);
    let shown = &passage[start..passage.floor_char_boundary(end)];
    let shown = shown.split("\n---\n").next().unwrap_or(shown);
    let line = text::line_at(&outline.text, range.start + first);
    (
        line,
        format!("{mark}{}", text::one_line(shown, SNIPPET_CHARS)),
    )
}

fn best_passage(outline: &Outline, scores: &[f32]) -> usize {
    // A match in the title or the ID is in the hit's first line already.
    let worth = |index: usize| {
        let share = match outline.passages[index].lead {
            Lead::Envelope => 0.1,
            Lead::Metadata => 0.6,
            _ => 1.0,
        };
        scores.get(index).map_or(0.0, |score| score * share)
    };
    (0..outline.passages.len())
        .rev()
        .max_by(|a, b| worth(*a).total_cmp(&worth(*b)))
        .unwrap_or(0)
}

/// The bytes of a passage, without the generated block of an index page or a map.
fn written_part(outline: &Outline, role: FileRole, passage: usize) -> Range<usize> {
    let range = outline.range(passage..passage + 1);
    match generated::listing_in(&outline.text, role == FileRole::Page) {
        Some(block) if range.start < block.start => range.start..range.end.min(block.start),
        Some(block) => range.start.max(block.end)..range.end.max(block.end),
        _ => range,
    }
}

/// Where the window starts that holds the most telling set of different terms.
fn densest(passage: &str, matcher: &TermMatcher) -> Option<usize> {
    const MAX_MATCHES: usize = 4000;
    let mut matches: Vec<(usize, usize)> = Vec::new();
    matcher.each_match(passage, |term, offset| {
        if matches.len() < MAX_MATCHES {
            matches.push((offset, term));
        }
    });
    matches.sort_unstable();
    let worth = |index: usize| {
        let window = matches[index..]
            .iter()
            .take_while(|(offset, _)| *offset <= matches[index].0 + WINDOW);
        let mut terms: Vec<usize> = window.map(|(_, term)| *term).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
            .into_iter()
            .map(|term| matcher.terms[term].passage_weight)
            .sum::<f32>()
    };
    let scored = (0..matches.len())
        .rev()
        .map(|index| (worth(index), matches[index].0));
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, offset)| offset)
}
