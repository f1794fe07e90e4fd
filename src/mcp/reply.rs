//! Keeps replies short, and says what was left out.

use std::fmt::{self, Display};

use ctxdex::Error;
use ctxdex::base::diagnostic::Diagnostic;
use ctxdex::find::note::Note;
use ctxdex::render::{Render, Surface, warning_lines};

use super::tool::Call;

/// Copilot moves a reply of more than 8,192 characters to a file, out of the model's sight.
const DEFAULT_CHARS: usize = 8000;
/// Kept free for the remarks that say how to get the rest.
const FOOTER_CHARS: usize = 200;
/// However little is asked for, a reply makes progress.
const LEAST_CHARS: usize = 200;
/// No row is shorter, so this bounds how many are worth fetching.
const LEAST_ROW_CHARS: usize = 16;

const LINE_CHARS: usize = 300;

/// How much of an answer a call asks for: `offset` and `max_chars`.
pub struct Window {
    pub offset: usize,
    /// The characters that the answer itself may take.
    pub room: usize,
}

/// Where a text was cut.
pub struct Cut {
    next: usize,
    total: usize,
}

impl Window {
    pub fn new(call: Call, offset: Option<usize>, max_chars: Option<usize>) -> Self {
        let cap = match max_chars {
            None => DEFAULT_CHARS,
            Some(0) => usize::MAX,
            Some(cap) => cap,
        };
        let room = cap
            .saturating_sub(call.reserved + FOOTER_CHARS)
            .max(LEAST_CHARS);
        Self {
            offset: offset.unwrap_or(0),
            room,
        }
    }

    /// How many rows to fetch for a `limit`, where 0 is all, counting those before the offset.
    pub fn reach(&self, limit: usize) -> usize {
        let most = self.room / LEAST_ROW_CHARS;
        self.offset
            .saturating_add(if limit == 0 { most } else { limit.min(most) })
    }

    /// As many whole rows from the offset as fit, then how to get the rest of `total`, then `notes`.
    pub fn rows(&self, rows: &[impl Display], total: usize, notes: &[Note]) -> String {
        let notes: String = notes
            .iter()
            .map(|note| format!("{}\n", note.on(Surface::Mcp)))
            .collect();
        // Notes repeat what the caller typed, which can be of any length.
        let notes = shortened(&notes, DEFAULT_CHARS / 2);
        let (mut text, mut next) = (String::new(), self.offset);
        let mut used = notes.chars().count();
        for row in rows.iter().skip(self.offset) {
            let row = row.to_string();
            used += row.chars().count() + 1;
            if used > self.room && next > self.offset {
                break;
            }
            text.extend([row.trim_end_matches('\n'), "\n"]);
            next += 1;
        }
        let footer = match total.saturating_sub(next) {
            _ if total == 0 => "No documents match.\n".into(),
            _ if text.is_empty() => format!("Only {total} match; lower the offset.\n"),
            0 => String::new(),
            more if next < rows.len() => {
                format!("{more} more do not fit in max_chars; offset={next} continues.\n")
            }
            more => format!("{more} more; raise limit, or continue with offset={next}.\n"),
        };
        text + &footer + &notes
    }

    /// The part of `text` that fits, then how to get the rest, with any `other_way` to do so.
    pub fn text(&self, text: &str, other_way: &str) -> String {
        match self.part(text) {
            ("", None) if self.offset > 0 => {
                format!(
                    "The text has only {} characters; lower the offset.\n",
                    text.chars().count()
                )
            }
            (shown, None) => shown.into(),
            (shown, Some(cut)) => format!("{shown}\n[{cut}; {other_way}max_chars=0 gives all.]\n"),
        }
    }

    /// The characters of `text` from the offset that fit, up to the end of a line if one is near.
    pub fn part<'a>(&self, text: &'a str) -> (&'a str, Option<Cut>) {
        let rest = &text[start(text, self.offset).len()..];
        let fitting = start(rest, self.room);
        if fitting.len() == rest.len() {
            return (rest, None);
        }
        let line_end = fitting.rfind('\n').filter(|end| *end > fitting.len() / 2);
        let shown = line_end.map_or(fitting, |end| &fitting[..=end]);
        (
            shown,
            Some(Cut {
                next: self.offset + shown.chars().count(),
                total: text.chars().count(),
            }),
        )
    }
}

impl Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Cut at {0} of {1} characters: offset={0} continues",
            self.next, self.total
        )
    }
}

/// The text of a tool error.
pub fn of_error(error: &Error) -> String {
    let hint = error
        .hint()
        .map(|hint| format!("\nhint: {}", hint.on(Surface::Mcp)))
        .unwrap_or_default();
    format!(
        "{}{}",
        shortened(&error.to_string(), DEFAULT_CHARS / 2),
        shortened(&hint, DEFAULT_CHARS / 3)
    )
}

/// `error`, with `remarks` after its hint.
pub fn with_remarks(error: Error, remarks: &[String]) -> Error {
    let own_hint = error.hint().map(|hint| hint.on(Surface::Mcp).to_string());
    let lines: Vec<String> = own_hint
        .into_iter()
        .chain(remarks.iter().cloned())
        .collect();
    let hint = lines.join("\n");
    if hint.is_empty() {
        error
    } else {
        error.with_hint(hint)
    }
}

pub fn of_warnings(warnings: &[Diagnostic]) -> Vec<String> {
    let lines = warning_lines(warnings, Surface::Mcp);
    lines
        .iter()
        .map(|line| format!("warning: {}", shortened(line, LINE_CHARS)))
        .collect()
}

/// At most `chars` characters of `text`. A cut ends in `…`.
fn shortened(text: &str, chars: usize) -> String {
    let shown = start(text, chars);
    [shown, if shown.len() < text.len() { "…" } else { "" }].concat()
}

/// The first `chars` characters of `text`.
fn start(text: &str, chars: usize) -> &str {
    if text.len() <= chars {
        return text;
    }
    text.char_indices()
        .nth(chars)
        .map_or(text, |(end, _)| &text[..end])
}
