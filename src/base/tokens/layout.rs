//! The layout of the tables, shared by the build script that writes them and the counter.

/// A state of the splitter is the number of its row, with two flags above it.
pub const STATE_MASK: u16 = (1 << 14) - 1;
pub const ENDS_PIECE: u16 = 1 << 14;
/// Whether that piece is a run of spaces.
pub const ENDS_SPACES: u16 = 1 << 15;
pub const DEAD: u16 = 0;
pub const START: u16 = 1;

/// A slot of the rank table holds a rank in its low bits and part of the token's hash in the rest,
/// so that most misses are settled without reading the token.
pub const EMPTY: u32 = u32::MAX;
pub const RANK_MASK: u32 = (1 << 18) - 1;

/// The first slot to probe for `token` in a table of `slots`, and its tag.
#[inline]
pub fn locate(token: &[u8], slots: usize) -> (usize, u32) {
    let hash = xxhash_rust::xxh3::xxh3_64(token);
    (
        ((hash as u32 as u64 * slots as u64) >> 32) as usize,
        (hash >> 32) as u32 & !RANK_MASK,
    )
}
