//! Finds what is shaped like an ID, such as `BACK-12` or `DEC-WarmOak`.

use std::ops::Range;

use crate::base::config::FORMAT;

const LONGEST_ID: usize = 200;

/// Where `text` has a capital prefix, a hyphen, and either a known prefix or a number.
pub fn ids(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut previous_end = 0;
    memchr::memchr_iter(b'-', text.as_bytes()).filter_map(move |hyphen| {
        let start = prefix_start(text, previous_end, hyphen)?;
        previous_end = word_end(text.as_bytes(), hyphen);
        let id = text[start..previous_end].trim_end_matches(['-', '_']);
        (id.len() <= LONGEST_ID).then_some(start..start + id.len())
    })
}

/// Where the prefix before `hyphen` starts, if the hyphen is an ID's first.
fn prefix_start(text: &str, earliest: usize, hyphen: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let capitals = bytes
        .get(earliest..hyphen)?
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_uppercase());
    let start = hyphen - capitals.count();
    if hyphen - start < 2 || bytes[..start].last().is_some_and(is_id_byte) {
        return None;
    }
    let next = bytes.get(hyphen + 1)?;
    let has_known_prefix = || FORMAT.kind_with_prefix(&text[start..hyphen]).is_some();
    (next.is_ascii_digit() || (next.is_ascii_alphabetic() && has_known_prefix())).then_some(start)
}

/// A dot belongs to the ID only before a digit: `BACK-12.1`, but not `BACK-12.md`.
fn word_end(bytes: &[u8], start: usize) -> usize {
    let is_decimal_point =
        |at: usize| bytes[at] == b'.' && bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
    (start..bytes.len())
        .find(|&at| !is_id_byte(&bytes[at]) && !is_decimal_point(at))
        .unwrap_or(bytes.len())
}

fn is_id_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}
