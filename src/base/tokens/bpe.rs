//! Byte-pair counting over tables that `build.rs` derives from tiktoken-rs.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::layout;
use super::splitter::Splitter;

macro_rules! table {
    ($name:literal, $part:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".", $part))
    };
}

macro_rules! encoding {
    ($name:literal, $memo:literal) => {
        Encoding {
            splitter: Splitter {
                columns: table!($name, "columns"),
                width: include!(concat!(env!("OUT_DIR"), "/", $name, ".width")),
                transitions: table!($name, "transitions").as_chunks().0,
            },
            slots: table!($name, "slots").as_chunks().0,
            offsets: table!($name, "offsets").as_chunks().0,
            tokens: table!($name, "tokens"),
            memo: $memo,
        }
    };
}

pub static O200K: Encoding = encoding!("o200k", 0);
pub static CL100K: Encoding = encoding!("cl100k", 1);

const MEMO_ENTRIES: usize = 1 << 15;
/// The count of a piece up to this size fits in the low byte of a memo's entry.
const MEMO_PIECE_BYTES: usize = 255;
/// A longer piece is counted a window at a time. The tokens in a window's margin may be wrong for
/// want of what follows, so the next window starts before them.
const WINDOW_BYTES: usize = 4096;
const MARGIN_BYTES: usize = 512;
const REMEMBERED_WINDOWS: usize = 256;

thread_local! {
    /// Recent pieces, for each encoding: the low bits of a piece's hash give its place, which holds the other bits and
    /// its count. That takes one look into memory, where the rank tables take three.
    static MEMOS: RefCell<[Vec<u64>; 2]> = RefCell::default();
}

pub struct Encoding {
    splitter: Splitter,
    slots: &'static [[u8; 4]],
    offsets: &'static [[u8; 4]],
    tokens: &'static [u8],
    /// Which of the memos is its own.
    memo: usize,
}

impl Encoding {
    pub fn count(&self, mut text: &str) -> usize {
        MEMOS.with_borrow_mut(|memos| {
            let memo = &mut memos[self.memo];
            memo.resize(MEMO_ENTRIES, 0);
            let mut total = 0;
            while !text.is_empty() {
                let (piece, rest) = text.split_at(self.splitter.piece_len(text));
                total += self.count_piece(piece.as_bytes(), memo);
                text = rest;
            }
            total
        })
    }

    fn count_piece(&self, piece: &[u8], memo: &mut [u64]) -> usize {
        if piece.len() == 1 {
            return 1;
        }
        if piece.len() > MEMO_PIECE_BYTES {
            return self
                .count_by_windows(piece)
                .unwrap_or_else(|| self.merge(piece).len());
        }
        let hash = xxh3_64(piece);
        let entry = &mut memo[hash as usize % MEMO_ENTRIES];
        if *entry >> 8 != hash >> 8 {
            let count = self
                .rank(piece)
                .map_or_else(|| self.merge(piece).len(), |_| 1);
            *entry = hash >> 8 << 8 | count as u64;
        }
        usize::from(*entry as u8)
    }

    /// Counts a long piece in linear time, and a repetitive one much faster.
    ///
    /// A row of tokens is the true encoding exactly if each two neighbours are the encoding of their
    /// own bytes. That holds within a window. This gives `None` if it does not hold between two.
    fn count_by_windows(&self, piece: &[u8]) -> Option<usize> {
        let mut known: HashMap<&[u8], Rc<[u32]>> = HashMap::default();
        let mut ends_in = |bytes| {
            if known.len() == REMEMBERED_WINDOWS {
                known.clear();
            }
            let ends = known
                .entry(bytes)
                .or_insert_with(|| self.merge(bytes).into());
            ends.clone()
        };
        let (mut start, mut last_token_start, mut count) = (0, 0, 0);
        loop {
            let end = piece.len().min(start + WINDOW_BYTES);
            let ends = ends_in(&piece[start..end]);
            if start > 0 {
                let seam = &piece[last_token_start..start + ends[0] as usize];
                if *ends_in(seam) != [(start - last_token_start) as u32, seam.len() as u32] {
                    return None;
                }
            }
            if end == piece.len() {
                return Some(count + ends.len());
            }
            let kept = ends.partition_point(|end| *end as usize <= WINDOW_BYTES - MARGIN_BYTES);
            count += kept;
            last_token_start = start + ends[kept - 2] as usize;
            start += ends[kept - 1] as usize;
        }
    }

    /// Joins the lowest-ranked pair of neighbours, leftmost first, until none is a token. Returns
    /// where each token ends.
    fn merge(&self, piece: &[u8]) -> Vec<u32> {
        const GONE: u32 = u32::MAX;
        let len = piece.len() as u32;
        let pair = |start: u32, end: u32| {
            let rank = self.rank(piece.get(start as usize..end as usize)?)?;
            Some(Reverse((rank, start, end)))
        };
        // For the part that starts at each byte: where the part before starts, and where it ends.
        let mut parts: Vec<(u32, u32)> = (0..len).map(|at| (at.wrapping_sub(1), at + 1)).collect();
        let mut pairs: BinaryHeap<_> = (0..len).filter_map(|at| pair(at, at + 2)).collect();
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
            if start > 0 {
                pairs.extend(pair(before, end));
            }
            if let Some(after) = parts.get_mut(end as usize) {
                after.0 = start;
                pairs.extend(pair(start, after.1));
            }
        }
        let ends = parts.into_iter().map(|(_, end)| end);
        ends.filter(|end| *end != GONE).collect()
    }

    pub fn rank(&self, token: &[u8]) -> Option<u32> {
        let offset = |rank: u32| u32::from_le_bytes(self.offsets[rank as usize]) as usize;
        let (mut index, tag) = layout::locate(token, self.slots.len());
        loop {
            let slot = u32::from_le_bytes(self.slots[index]);
            if slot == layout::EMPTY {
                return None;
            }
            let rank = slot & layout::RANK_MASK;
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
