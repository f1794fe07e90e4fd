//! Byte-pair counting over tables that `build.rs` derives from tiktoken-rs.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex_automata::Anchored;
use regex_automata::dfa::{Automaton, dense::DFA};
use regex_automata::util::primitives::StateID;
use regex_automata::util::wire::AlignAs;

use super::slot;

macro_rules! encoding {
    ($name:literal, $memo:literal) => {
        LazyLock::new(|| {
            static SPLITTER: &AlignAs<[u8], u32> = &AlignAs {
                _align: [],
                bytes: *include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".dfa")),
            };
            // SAFETY: the build script serialised these bytes with the same regex-automata.
            // Validating them would read the whole automaton at every start.
            let splitter = unsafe { DFA::from_bytes_unchecked(&SPLITTER.bytes) };
            let (splitter, _) = splitter.expect("the build script wrote a valid DFA");
            Encoding {
                start: splitter
                    .universal_start_state(Anchored::Yes)
                    .expect("no look-behind"),
                splitter,
                slots: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".slots"))
                    .as_chunks()
                    .0,
                offsets: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".offsets"))
                    .as_chunks()
                    .0,
                tokens: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".tokens")),
                memo: $memo,
            }
        })
    };
}

pub static O200K: LazyLock<Encoding> = encoding!("o200k", 0);
pub static CL100K: LazyLock<Encoding> = encoding!("cl100k", 1);

const MEMO_ENTRIES: usize = 1 << 15;
const MEMO_PIECE_BYTES: usize = 128;

thread_local! {
    /// Counts of the pieces that are not a single token, for each encoding.
    static MEMOS: RefCell<[HashMap<Box<[u8]>, usize>; 2]> = RefCell::default();
}

pub struct Encoding {
    splitter: DFA<&'static [u32]>,
    start: StateID,
    slots: &'static [[u8; 4]],
    offsets: &'static [[u8; 4]],
    tokens: &'static [u8],
    memo: usize,
}

impl Encoding {
    pub fn count(&self, mut text: &str) -> usize {
        MEMOS.with_borrow_mut(|memos| {
            let mut total = 0;
            while !text.is_empty() {
                let (piece, rest) = text.split_at(self.piece_len(text));
                total += self.count_piece(piece.as_bytes(), &mut memos[self.memo]);
                text = rest;
            }
            total
        })
    }

    /// The length of the first piece that the encoding's pattern cuts from `text`.
    fn piece_len(&self, text: &str) -> usize {
        let dfa = &self.splitter;
        let (mut state, mut matched) = (self.start, (0, self.start));
        // The DFA reports each match one byte late.
        for (end, &byte) in text.as_bytes().iter().enumerate() {
            state = dfa.next_state(state, byte);
            if dfa.is_match_state(state) {
                matched = (end, state);
            } else if dfa.is_dead_state(state) {
                break;
            }
        }
        if !dfa.is_dead_state(state) && dfa.is_match_state(dfa.next_eoi_state(state)) {
            return text.len();
        }
        let (end, state) = matched;
        // A run of spaces leaves its last one to the word that follows.
        let is_space_run = end > 1 && dfa.match_pattern(state, 0).as_usize() == 1;
        match is_space_run.then(|| text.floor_char_boundary(end - 1)) {
            Some(shorter) if shorter > 0 => shorter,
            _ => end,
        }
    }

    fn count_piece(&self, piece: &[u8], memo: &mut HashMap<Box<[u8]>, usize>) -> usize {
        if piece.len() == 1 || self.rank(piece).is_some() {
            return 1;
        }
        if let Some(&count) = memo.get(piece) {
            return count;
        }
        let count = self.merge(piece);
        if memo.len() == MEMO_ENTRIES {
            memo.clear();
        }
        if piece.len() <= MEMO_PIECE_BYTES {
            memo.insert(piece.into(), count);
        }
        count
    }

    /// Joins the lowest-ranked pair of neighbours, leftmost first, until none is a token.
    fn merge(&self, piece: &[u8]) -> usize {
        const GONE: u32 = u32::MAX;
        let len = piece.len() as u32;
        let pair = |start: u32, end: u32| {
            let rank = self.rank(piece.get(start as usize..end as usize)?)?;
            Some(Reverse((rank, start, end)))
        };
        // For the part that starts at each byte: where the part before starts, and where it ends.
        let mut parts: Vec<(u32, u32)> = (0..len).map(|at| (at.wrapping_sub(1), at + 1)).collect();
        let mut pairs: BinaryHeap<_> = (0..len).filter_map(|at| pair(at, at + 2)).collect();
        let mut count = piece.len();
        while let Some(Reverse((_, start, end))) = pairs.pop() {
            let (before, middle) = parts[start as usize];
            if parts
                .get(middle as usize)
                .is_none_or(|right| right.1 != end)
            {
                continue;
            }
            parts[start as usize].1 = end;
            parts[middle as usize].1 = GONE;
            count -= 1;
            if start > 0 {
                pairs.extend(pair(before, end));
            }
            if let Some(after) = parts.get_mut(end as usize) {
                after.0 = start;
                pairs.extend(pair(start, after.1));
            }
        }
        count
    }

    pub fn rank(&self, token: &[u8]) -> Option<u32> {
        let offset = |rank: u32| u32::from_le_bytes(self.offsets[rank as usize]) as usize;
        let (mut index, tag) = slot::locate(token, self.slots.len());
        loop {
            let slot = u32::from_le_bytes(self.slots[index]);
            if slot == slot::EMPTY {
                return None;
            }
            let rank = slot & slot::RANK_MASK;
            if slot ^ rank == tag && &self.tokens[offset(rank)..offset(rank + 1)] == token {
                return Some(rank);
            }
            index = if index + 1 == self.slots.len() {
                0
            } else {
                index + 1
            };
        }
    }
}
