//! The layout of the rank table, shared by the build script that writes it and the counter.
//!
//! A slot holds a rank in its low bits and part of the token's hash in the rest, so that most
//! misses are settled without reading the token.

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
