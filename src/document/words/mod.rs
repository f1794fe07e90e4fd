//! Cuts text into searchable words, the same way for documents and for queries.
//!
//! Words are indexed as written, less case and accents. Stemming happens at query time (see
//! [`english`]), which keeps phrases, prefixes and spelling suggestions exact.

pub mod english;
mod fold;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Long enough for a SHA-256 in hex. Longer words are known by their start.
const MAX_WORD_BYTES: usize = 64;
/// A longer word with mixed case is encoded data, not a name.
const MAX_CAMEL_BYTES: usize = 48;

/// How a word was cut from the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Whole,
    /// One part of the CamelCase word before it, whose position it shares.
    Part,
    /// Two neighbouring characters of a script that is written without spaces.
    Pair,
    /// The last character of a run in such a script.
    Last,
}

/// Calls `emit` with each word of `text`, in lower case, and the offset at which it stands.
pub fn each(text: &str, mut emit: impl FnMut(&str, Cut, usize)) {
    let bytes = text.as_bytes();
    let mut folded = String::new();
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at].is_ascii() && !bytes[at].is_ascii_alphanumeric() {
            at += 1;
            continue;
        }
        let start = at;
        let mut has_upper = false;
        while let Some(byte) = bytes.get(at).filter(|byte| byte.is_ascii_alphanumeric()) {
            has_upper |= byte.is_ascii_uppercase();
            at += 1;
        }
        if bytes.get(at).is_some_and(|byte| !byte.is_ascii()) {
            at = start
                + beyond_ascii(&text[start..], &mut folded, &mut |word, cut| {
                    emit(word, cut, start)
                });
            continue;
        }
        // C++, C# and F# would otherwise be bare letters.
        if at == start + 1 && matches!(bytes[start] | 0x20, b'c' | b'f') {
            at += ["++", "#"]
                .into_iter()
                .find(|sign| text[at..].starts_with(sign))
                .map_or(0, str::len);
        }
        let word = &text[start..at.min(start + MAX_WORD_BYTES)];
        if has_upper {
            mixed_case(word, &mut folded, &mut |word, cut| emit(word, cut, start));
        } else {
            emit(word, Cut::Whole, start);
        }
    }
}

/// The whole words of `text` joined by spaces: equal for texts that differ only in case, accents
/// and punctuation.
pub fn normalised(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    each(text, |word, cut, _| {
        if cut != Cut::Part {
            joined.extend([word, " "]);
        }
    });
    joined.pop();
    joined
}

/// Emits an ASCII word in lower case, then its CamelCase parts.
fn mixed_case(word: &str, lower: &mut String, emit: &mut impl FnMut(&str, Cut)) {
    lower.clear();
    lower.push_str(word);
    lower.make_ascii_lowercase();
    emit(lower, Cut::Whole);
    if word.len() > MAX_CAMEL_BYTES {
        return;
    }
    let bytes = word.as_bytes();
    let mut start = 0;
    for at in 1..bytes.len() {
        // The second test finds the end of an acronym: `HTTPServer`, but not `URLs`.
        let starts_part = bytes[at].is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase()
                || bytes
                    .get(at + 1..at + 3)
                    .is_some_and(|next| next.iter().all(u8::is_ascii_lowercase)));
        if starts_part {
            emit(&lower[start..at], Cut::Part);
            start = at;
        }
    }
    if start > 0 {
        emit(&lower[start..], Cut::Part);
    }
}

/// Emits the first word or unspaced run of `text`, and returns how many bytes it took.
fn beyond_ascii(text: &str, folded: &mut String, emit: &mut impl FnMut(&str, Cut)) -> usize {
    let first = text.chars().next().expect("called on a character");
    if !first.is_alphanumeric() {
        return first.len_utf8();
    }
    let unspaced = is_unspaced(first);
    let belongs = |c: char| {
        (c.is_alphanumeric() && is_unspaced(c) == unspaced)
            || is_combining_mark(c)
            || fold::is_invisible(c)
    };
    let run = &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())];
    folded.clear();
    if unspaced {
        folded.extend(run.nfkc().filter(|c| !fold::is_invisible(*c)));
        let mut rest = folded.as_str();
        while let Some(c) = rest.chars().next() {
            match rest[c.len_utf8()..].chars().next() {
                Some(next) => emit(&rest[..c.len_utf8() + next.len_utf8()], Cut::Pair),
                None => emit(rest, Cut::Last),
            }
            rest = &rest[c.len_utf8()..];
        }
    } else {
        let plain = fold::without_marks(&run[..run.floor_char_boundary(MAX_WORD_BYTES * 4)]);
        if !plain.is_ascii() {
            let lower = fold::lower_case(&plain);
            emit(
                &lower[..lower.floor_char_boundary(MAX_WORD_BYTES)],
                Cut::Whole,
            );
        } else if !plain.is_empty() {
            mixed_case(&plain[..plain.len().min(MAX_WORD_BYTES)], folded, emit);
        }
    }
    run.len()
}

/// Thai, Lao, Khmer, kana, Han and Hangul, where spaces do not mark the words people search for.
pub fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c),
        0x0e00..=0x0eff | 0x1100..=0x11ff | 0x1780..=0x17ff | 0x3005..=0x9fff | 0xac00..=0xd7ff
        | 0xf900..=0xfaff | 0xff66..=0xffdc | 0x20000..=0x3ffff)
}
