//! Spends a token budget on blocks of text.
//!
//! Each of the best few documents first gets a share for its best passages, because the ranker's
//! first guess is often not the right one. What is left goes to the best passages of any document.

use std::ops::Range;

use foldhash::HashSet;

use super::blocks::{blocks, fingerprint};
use super::sources::Source;
use crate::base::tokens::Tokenizer;
use crate::base::{paths, text};
use crate::document::passage::Lead;
use crate::document::{FileRole, Outline};
use crate::find::rank::MatchedWords;
use crate::find::snippet::densest;

/// The documents that get a share, as long as each would have this many tokens on average.
const SHARERS: usize = 5;
const USEFUL_SHARE: usize = 300;
/// Passages worth less than this, against the best one, are not worth their tokens.
const MIN_WORTH: f32 = 0.15;
/// What a part's own heading line and cut marks cost, about.
const PART_TOKENS: usize = 16;
/// What is held back for the text of each sharer that is still to come.
const MIN_SHARE: usize = 40;

/// A source with its text.
pub struct Opened<'a> {
    pub source: Source<'a>,
    pub outline: Outline,
    /// What its heading line costs.
    pub header_tokens: usize,
}

/// Some bytes of the document numbered `document`.
#[derive(Clone, PartialEq)]
pub struct Pick {
    pub document: usize,
    pub range: Range<usize>,
}

pub struct Chooser<'a> {
    documents: &'a [Opened<'a>],
    words: &'a MatchedWords,
    tokenizer: Tokenizer,
    /// The fingerprints of the blocks that the reader has.
    seen: HashSet<u64>,
    room: usize,
    picks: Vec<Pick>,
    /// Blocks that hold a document's best match, and were refused.
    refused: Vec<Pick>,
}

impl<'a> Chooser<'a> {
    pub fn new(
        documents: &'a [Opened],
        words: &'a MatchedWords,
        tokenizer: Tokenizer,
        seen: HashSet<u64>,
        room: usize,
    ) -> Self {
        Self { documents, words, tokenizer, seen, room, picks: Vec::new(), refused: Vec::new() }
    }

    /// The blocks to load, the most valuable first, and the best matches that did not fit.
    pub fn choose(mut self) -> (Vec<Pick>, Vec<Pick>) {
        let wishes: Vec<_> = self.documents.iter().map(|document| wishes(document, self.room)).collect();
        let sharers = (self.room / USEFUL_SHARE).clamp(1, SHARERS).min(self.documents.len());
        let sharers = &self.documents[..sharers];
        for (index, document) in sharers.iter().enumerate() {
            let claim = |it: &Opened| it.source.relevance.powi(3);
            let later = &sharers[index + 1..];
            let share =
                self.room as f32 * claim(document) / (claim(document) + later.iter().map(claim).sum::<f32>());
            let held_back: usize = later.iter().map(|it| it.header_tokens + PART_TOKENS + MIN_SHARE).sum();
            let most = self.room - held_back.min(self.room / 2);
            self.share_out(index, &wishes[index], (share as usize).min(most), most);
        }
        let mut rest = Vec::new();
        for (index, document) in self.documents.iter().enumerate() {
            rest.extend(
                wishes[index]
                    .iter()
                    .map(|(passage, worth)| (worth * document.source.relevance.powi(2), index, *passage)),
            );
        }
        rest.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, index, passage) in rest.into_iter().take_while(|(worth, ..)| *worth >= MIN_WORTH) {
            if self.room < MIN_SHARE {
                break;
            }
            self.take(index, passage, self.room);
        }
        self.refused.retain(|block| !self.picks.contains(block));
        (self.picks, self.refused)
    }

    /// Fills one document's share. If no block is that small, it may have one of up to `most`,
    /// and failing that, its title and summary.
    fn share_out(&mut self, index: usize, wishes: &[(usize, f32)], share: usize, most: usize) {
        let (room, picks) = (self.room, self.picks.len());
        for (rank, (passage, worth)) in wishes.iter().enumerate() {
            let left = share.saturating_sub(room - self.room);
            if rank > 0 && (left < MIN_SHARE || *worth < 0.5) {
                break;
            }
            self.take(index, *passage, left);
        }
        for passage in wishes
            .iter()
            .map(|(passage, _)| *passage)
            .take(3)
            .chain(0..self.documents[index].outline.passages.len().min(2))
        {
            if self.picks.len() == picks {
                self.take_blocks(index, passage, most, 1);
            }
        }
    }

    fn take(&mut self, index: usize, passage: usize, allowance: usize) {
        self.take_blocks(index, passage, allowance, usize::MAX);
    }

    /// Takes up to `count` blocks of a passage within `allowance`: from its best block on, then
    /// back to its start.
    fn take_blocks(&mut self, index: usize, passage: usize, allowance: usize, count: usize) {
        let Opened { source, outline, header_tokens } = &self.documents[index];
        let range = outline.range(passage..passage + 1);
        let blocks = blocks(outline, passage, paths::is_markdown(source.entry.path()));
        let matched = (!source.passages.is_empty())
            .then(|| densest(&outline.text[range.clone()], self.words))
            .flatten();
        let best = blocks
            .partition_point(|block| block.end <= range.start + matched.unwrap_or(0))
            .min(blocks.len() - 1);
        let (floor, most_picks) =
            (self.room.saturating_sub(allowance), self.picks.len().saturating_add(count));
        let (before, onward) = blocks.split_at(best);
        for (is_onward, run) in [(true, Vec::from_iter(onward)), (false, Vec::from_iter(before.iter().rev()))]
        {
            for block in run {
                let (text, picks) = (&outline.text[block.clone()], self.picks.len());
                let own = || self.picks.iter().filter(|pick| pick.document == index).map(|pick| &pick.range);
                let print = fingerprint(text);
                if own().any(|range| range == block)
                    || print.is_some_and(|it| self.seen.contains(&it))
                    || text.trim().is_empty()
                {
                    continue;
                }
                let joins = own().any(|range| range.end == block.start || range.start == block.end);
                let overhead = if joins {
                    0
                } else {
                    PART_TOKENS + if own().next().is_none() { *header_tokens } else { 0 }
                };
                // No token is longer than this, so a huge block need not be counted.
                let cost = overhead
                    + if text.len() > self.room * 128 { usize::MAX / 2 } else { self.tokenizer.count(text) };
                if cost > self.room - floor || picks == most_picks {
                    if is_onward && *block == blocks[best] {
                        // Passages are tried best first, so only a document's first refusal matters.
                        let is_first =
                            own().next().is_none() && self.refused.iter().all(|it| it.document != index);
                        self.refused.extend(
                            (is_first && matched.is_some())
                                .then(|| Pick { document: index, range: block.clone() }),
                        );
                        return;
                    }
                    break;
                }
                self.room -= cost;
                self.seen.extend(print);
                self.picks.push(Pick { document: index, range: block.clone() });
            }
        }
    }
}

/// A document's passages that are worth loading, the best first, each with its worth up to 1.
fn wishes(Opened { source, outline, .. }: &Opened, budget: usize) -> Vec<(usize, f32)> {
    let count = outline.passages.len();
    let lead = |index: usize| outline.passages[index].lead;
    let content = |index: usize| {
        let text = outline.text[outline.range(index..index + 1)].trim();
        match lead(index) {
            Lead::Envelope => 0.05,
            Lead::Heading(_) if !text.contains('\n') => 0.0,
            // The heading line gives the title and the state already.
            Lead::Metadata if source.entry.role() != FileRole::Skill && !source.entry.is_entity() => 0.3,
            _ => 1.0,
        }
    };
    let score = |index: usize| source.passages.get(index).map_or(0.0, |score| score * content(index));
    let best = (0..count).map(score).fold(f32::MIN_POSITIVE, f32::max);
    let is_small = source.entry.tokens() <= budget / 4;
    let worth = |index: usize| {
        let earliness = 1.0 - index as f32 / count as f32 / 4.0;
        let unmatched = match () {
            _ if source.entry.role() == FileRole::Skill && is_overview(outline, index) => content(index),
            _ if source.passages.is_empty() => content(index),
            _ if is_small => 0.5 * content(index),
            _ => 0.0,
        };
        (index, (score(index) / best * 0.9).max(unmatched * earliness))
    };
    let mut wishes: Vec<_> = (0..count).map(worth).filter(|(_, worth)| *worth > 0.0).collect();
    wishes.sort_by(|a, b| b.1.total_cmp(&a.1));
    wishes
}

/// A skill's levels 1 and 2: its description, Intro and Overview.
fn is_overview(outline: &Outline, index: usize) -> bool {
    match outline.passages[index].lead {
        Lead::Metadata | Lead::Field => {
            outline.text[outline.range(index..index + 1)].contains("description:")
        }
        Lead::Heading(2) => outline
            .trail(index)
            .last()
            .is_some_and(|it| crate::serve::get::levels::OVERVIEW.contains(&text::key(it).as_str())),
        _ => false,
    }
}
