//! Picks the few lines of a document that show why it matched.

use super::rank::MatchedWords;
use crate::base::text;
use crate::document::passage::Lead;
use crate::document::{FileRole, Outline, generated, words};

const SNIPPET_CHARS: usize = 200;
/// The span, in bytes, within which matches are shown together.
const WINDOW: usize = 140;
/// How far before its first match a snippet may start.
const LEAD_IN: usize = 60;

/// The line on which the snippet starts, and its text.
pub fn snippet(outline: &Outline, role: FileRole, scores: &[f32], matched: &MatchedWords) -> (usize, String) {
    // A match in the title or the ID is in the hit's first line already.
    let worth = |index: usize| {
        let share = match outline.passages[index].lead {
            Lead::Envelope => 0.1,
            Lead::Metadata => 0.6,
            _ => 1.0,
        };
        scores.get(index).map_or(0.0, |score| score * share)
    };
    let best = (0..outline.passages.len()).rev().max_by(|a, b| worth(*a).total_cmp(&worth(*b))).unwrap_or(0);
    let mut range = outline.range(best..best + 1);
    if let Some(Ok(Some(block))) = (role == FileRole::Page).then(|| generated::find_block(&outline.text)) {
        range = if range.start < block.start {
            range.start..range.end.min(block.start)
        } else {
            range.start.max(block.end)..range.end.max(block.end)
        };
    }
    let passage = &outline.text[range.clone()];
    let first = densest(passage, matched).unwrap_or(0);
    let earliest = passage.ceil_char_boundary(first.saturating_sub(LEAD_IN));
    let before = &passage[earliest..first];
    let (start, mark) = match (before.rfind('\n'), before.find(' ')) {
        (Some(line_end), _) => (earliest + line_end + 1, ""),
        _ if earliest == 0 => (0, ""),
        (None, space) => (earliest + space.map_or(0, |at| at + 1), "…"),
    };
    let shown = &passage[start..passage.floor_char_boundary(start + SNIPPET_CHARS * 8)];
    let shown = shown.split("\n---\n").next().unwrap_or(shown);
    (
        text::line_at(&outline.text, range.start + first),
        format!("{mark}{}", text::one_line(shown, SNIPPET_CHARS)),
    )
}

/// Where the window starts that holds the most telling set of different query words.
pub fn densest(passage: &str, matched: &MatchedWords) -> Option<usize> {
    const MAX_MATCHES: usize = 400;
    let mut found = Vec::new();
    words::each(passage, |word, _, offset| {
        if let Some(&(clause, weight)) = matched.get(word).filter(|_| found.len() < MAX_MATCHES) {
            found.push((offset, clause, weight));
        }
    });
    let worth = |index: usize| {
        let window = &found[index..];
        let window = &window[..window.partition_point(|(offset, ..)| *offset <= window[0].0 + WINDOW)];
        let is_first = |at: &usize| window[..*at].iter().all(|earlier| earlier.1 != window[*at].1);
        (0..window.len()).filter(is_first).map(|at| window[at].2).sum::<f32>()
    };
    let scored = (0..found.len()).rev().map(|index| (worth(index), found[index].0));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, offset)| offset)
}
