//! An estimate of Claude's token count.

pub(super) fn estimate(_text: &str, o200k: usize) -> usize {
    o200k * 3 / 2
}
