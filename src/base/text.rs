//! Small things done to text everywhere.

use crate::base::diagnostic::{Diagnostic, Rule};
use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Decodes UTF-8, or UTF-16 behind a byte-order mark, and makes every line end `\n`.
pub fn decode(path: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let refuse = |at: usize, cause: String| {
        let message = format!("{cause}; save the file as UTF-8");
        Err(Diagnostic::new(
            path,
            line_at(&text, at),
            Rule::Unreadable,
            message,
        ))
    };
    if malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return refuse(
            at,
            format!("the text encoding is not valid {}", encoding.name()),
        );
    }
    if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        return refuse(
            at,
            "NUL bytes: binary data, or UTF-16 with no byte-order mark".into(),
        );
    }
    Ok(match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n"),
        None => text.into_owned(),
    })
}

/// The line, counted from 1, that holds byte `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

/// Gives the lines of many offsets, which must not decrease, in one pass over a text.
pub struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    /// Starts at the top of `text`.
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            line: 1,
        }
    }

    /// The line, counted from 1, that holds byte `offset`.
    pub fn line_at(&mut self, offset: usize) -> usize {
        self.line += line_at(&self.text[self.offset..], offset - self.offset) - 1;
        self.offset = offset;
        self.line
    }
}

/// Each line with its line end, after the offset at which it starts.
pub fn lines_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line))
    })
}

/// `text` on one line of at most `max_chars`, with no control characters. A cut ends in `…`.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let mut line = String::with_capacity(text.len().min(max_chars + 4));
    let mut room = max_chars;
    for word in text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|w| !w.is_empty())
    {
        let gap = usize::from(!line.is_empty());
        let chars = word.chars().take(room + 1).count();
        if gap + chars > room {
            // Text without spaces has no better place to break.
            if room > max_chars / 3 {
                line.extend(" ".chars().take(gap).chain(word.chars()).take(room));
            }
            line.push('…');
            break;
        }
        line.extend([&" "[..gap], word]);
        room -= gap + chars;
    }
    composed(&line).into()
}

/// All of `text`, on one line.
pub fn unbroken(text: &str) -> String {
    one_line(text, text.len() + 1)
}

/// `text` with the control characters that could steer a terminal made visible.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if text.contains(steers) {
        text.replace(steers, "\u{fffd}").into()
    } else {
        text.into()
    }
}

/// `text` with each control character spelt out, as `\n`, so that it stays one harmless line.
pub fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let mut line = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if character.is_control() {
            line.extend(character.escape_debug());
        } else {
            line.push(character);
        }
    }
    line.into()
}

/// The form in which names and values are compared: `In Progress` equals `in-progress`.
pub fn key(text: &str) -> String {
    if text.is_ascii() {
        let fold = |byte: u8| match char::from(byte) {
            letter if letter == '_' || letter.is_whitespace() => '-',
            letter => letter.to_ascii_lowercase(),
        };
        return text.trim().bytes().map(fold).collect();
    }
    composed(text.trim())
        .to_lowercase()
        .replace(|letter: char| letter == '_' || letter.is_whitespace(), "-")
        .replace('’', "'")
}

/// `text` with each accent joined to its letter, as it nearly always is already.
fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars().filter(|c| !c.is_ascii())) == IsNormalized::Yes
    {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// `id` without zeros at the start of its numbers: `TASK-007.01` as `TASK-7.1`.
pub fn unpadded(id: &str) -> Cow<'_, str> {
    let bytes = id.as_bytes();
    // Most IDs hold a date, and so zeros, but no padding. Every name of the link graph comes here.
    let may_be_padding = |at: usize| {
        let follows_word =
            at > 0 && (bytes[at - 1].is_ascii_alphanumeric() || bytes[at - 1] == b'_');
        !follows_word && bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
    };
    if !memchr::memchr_iter(b'0', bytes).any(may_be_padding) {
        return id.into();
    }
    let mut short = String::with_capacity(id.len());
    for (at, character) in id.char_indices() {
        let starts_number =
            !short.ends_with(|before: char| before.is_alphanumeric() || before == '_');
        let is_padding =
            character == '0' && starts_number && bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
        short.extend((!is_padding).then_some(character));
    }
    short.into()
}

/// `1234567` as `1,234,567`.
pub fn thousands(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// A count of tokens, as `1,234`, or as `~1,234` if it is an estimate.
pub fn figure(tokens: usize, estimated: bool) -> String {
    format!("{}{}", if estimated { "~" } else { "" }, thousands(tokens))
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        thousands(count),
        if count == 1 { "" } else { "s" }
    )
}

/// The candidate that `typed` most likely misspells.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|candidate| {
        (
            strsim::jaro_winkler(&key(typed), &key(candidate)),
            candidate,
        )
    });
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// What to tell someone who `typed` none of the `known` names.
pub fn spelling_advice<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = Vec::from_iter(known);
    match closest(typed, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("expected {}", known.join(", ")),
    }
}

/// `text` as one word of a POSIX shell command, for the commands that output suggests.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    if !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "/._-=:@+,".contains(c))
    {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''")).into()
}

/// `text` escaped so that Markdown shows it as it is, in a list, a link or a table, and so that no
/// agent host takes a word of it for an `@import`.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut previous = ' ';
    let mut is_in_code = false;
    for character in text.chars().map(|c| if c.is_control() { ' ' } else { c }) {
        // Hosts differ on escapes, but all leave inline code alone.
        let opens_code = character == '@' && !previous.is_alphanumeric() && previous != '/';
        let closes_code = character.is_whitespace() || "`|[]".contains(character);
        if (is_in_code && closes_code) || (!is_in_code && opens_code) {
            escaped.push('`');
            is_in_code = !is_in_code;
        }
        // An underscore inside a word is no emphasis, and IDs are full of them.
        let is_markup =
            r"\`*[]<>|&~".contains(character) || (character == '_' && !previous.is_alphanumeric());
        if is_markup && !is_in_code {
            escaped.push('\\');
        }
        escaped.push(character);
        previous = character;
    }
    escaped.extend(is_in_code.then_some('`'));
    escaped
}

/// `path` as the destination of a Markdown link. Letters of any script stay readable.
pub fn link_destination(path: &str) -> String {
    let mut encoded = String::with_capacity(path.len());
    for c in path.chars() {
        if c.is_ascii_control() || " \"#%&'():<>?[]`|".contains(c) {
            encoded.push_str(percent_encoding::percent_encode_byte(c as u8));
        } else {
            encoded.push(c);
        }
    }
    encoded
}
