//! A state given in words: below a "Status" heading, or on a line such as `* Status: accepted`.
//!
//! The lines are read without a parser, so the same rules serve Markdown, reStructuredText and AsciiDoc.

use crate::base::config::FORMAT;
use crate::base::{paths, text};
use crate::document::fences::Fences;

/// A labelled line counts only this near the top. Further down, it is about one phase or option.
const HEAD_LINES: usize = 30;
/// As in "won't do" and "in progress".
const MAX_STATE_WORDS: usize = 2;
/// What may follow a state. Any other word makes it a sentence, as in "Open questions remain".
const CONNECTIVES: [&str; 9] = ["by", "on", "in", "as", "at", "with", "for", "since", "and"];

/// A state, and what the same words say has taken the document's place.
#[derive(Debug, PartialEq, Eq)]
pub struct StatedState {
    /// As written, without what follows it.
    pub state: String,
    pub successor: Option<Successor>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Successor {
    /// An ID, or a file's name without its extension.
    pub name: String,
    pub line: usize,
}

/// The state that a body, which starts on `first_line` of its file, gives for the whole document.
pub fn state_in_body(body: &str, first_line: usize) -> Option<StatedState> {
    let mut fences = Fences::default();
    let lines: Vec<(usize, &str)> = (first_line..)
        .zip(body.lines())
        .filter(|(_, line)| !fences.is_code(line))
        .collect();
    labelled_state(&lines).or_else(|| state_below_heading(&lines))
}

fn labelled_state(lines: &[(usize, &str)]) -> Option<StatedState> {
    let mut has_text = false;
    for &(number, line) in lines.iter().take(HEAD_LINES) {
        if let Some(value) = value_after_label(line) {
            return parse_state(value, number);
        }
        if has_text && line.starts_with("##") {
            break;
        }
        has_text |= !line.trim().is_empty();
    }
    None
}

/// The rest of a line such as `**Status:** x`, `:Status: x` or `| Status | x |`.
fn value_after_label(line: &str) -> Option<&str> {
    let is_decoration = |c: char| c.is_whitespace() || "-*_>|:#".contains(c);
    let (label, value) = line
        .trim_start_matches(is_decoration)
        .split_once([':', '|'])?;
    let value = value.trim_matches(is_decoration);
    (is_status_label(label) && !value.is_empty()).then_some(value)
}

fn is_status_label(line: &str) -> bool {
    let label = line.trim_matches(|c: char| !c.is_alphabetic());
    FORMAT
        .fields
        .state
        .iter()
        .any(|name| name.eq_ignore_ascii_case(label))
}

/// The first paragraph gives the state, unless a later one says what superseded the document.
fn state_below_heading(lines: &[(usize, &str)]) -> Option<StatedState> {
    let heading = lines
        .iter()
        .position(|(_, line)| is_status_label(line) && !line.starts_with("###"))?;
    let section = lines[heading + 1..]
        .iter()
        .skip_while(|(_, line)| is_underline(line));
    let section: Vec<_> = section
        .take_while(|(_, line)| !line.starts_with(['#', '=']) && !is_underline(line))
        .collect();
    let paragraphs = section.split(|(_, line)| line.trim().is_empty());
    let mut states = paragraphs
        .filter_map(<[_]>::first)
        .map(|(number, line)| parse_state(line, *number));
    let first = states.next()??;
    Some(
        states
            .flatten()
            .find(|later| later.successor.is_some())
            .unwrap_or(first),
    )
}

fn is_underline(line: &str) -> bool {
    line.len() >= 3 && line.trim_end().chars().all(|c| "=-~^".contains(c))
}

/// Reads words such as `Accepted (2026-03-01)` or `superseded by [3](0003-table.md)`, which stand
/// on `line`. `None` unless they start with a known state.
pub fn parse_state(written: &str, line: usize) -> Option<StatedState> {
    // An earlier state may be struck through.
    let current = written.rsplit("~~").next()?;
    let value = current.trim_start_matches(|c: char| !c.is_alphanumeric() && !"{<".contains(c));
    let (state, rest) = split_off_state(value)?;
    let rest = rest.trim_start_matches(['*', '_', '`', ' ']);
    // A template lists the choices.
    let next_choice = rest.strip_prefix(['|', '/', ',']);
    if next_choice.is_some_and(|choice| split_off_state(choice.trim_start()).is_some()) {
        return None;
    }
    let next_word = rest
        .split(|c: char| !c.is_alphabetic())
        .next()
        .unwrap_or_default();
    if !next_word.is_empty() && !CONNECTIVES.contains(&next_word.to_lowercase().as_str()) {
        return None;
    }
    let is_replaced =
        next_word.eq_ignore_ascii_case("by") && FORMAT.states.retired.contains(&text::key(state));
    let name = if is_replaced {
        successor_name(&rest[next_word.len()..])
    } else {
        None
    };
    Some(StatedState {
        state: state.into(),
        successor: name.map(|name| Successor { name, line }),
    })
}

/// The longest known state that `value` starts with, and the rest.
fn split_off_state(value: &str) -> Option<(&str, &str)> {
    let is_in_word = |c: char| c.is_alphabetic() || "'’".contains(c);
    let word_ends = value
        .match_indices(|c| !is_in_word(c))
        .map(|(at, _)| at)
        .chain([value.len()]);
    let known = word_ends
        .take(MAX_STATE_WORDS)
        .filter(|&end| FORMAT.states.includes(&text::key(&value[..end])));
    known.last().map(|end| value.split_at(end))
}

/// The file that the first link leads to, or else the first word with a digit in it.
fn successor_name(words: &str) -> Option<String> {
    if let Some((_, link)) = words.split_once("](") {
        let destination = link.split([')', '#']).next()?;
        return paths::is_markdown(destination).then(|| paths::stem(destination).into());
    }
    let word = words
        .split_whitespace()
        .take(2)
        .find(|word| word.contains(|c: char| c.is_ascii_digit()))?;
    let name = word.trim_matches(|c: char| !c.is_alphanumeric());
    Some(
        if paths::is_markdown(name) {
            paths::stem(name)
        } else {
            name
        }
        .into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(body: &str) -> Option<String> {
        let StatedState { state, successor } = state_in_body(body, 1)?;
        Some(match successor {
            Some(Successor { name, line }) => format!("{state} > {name} @{line}"),
            None => state,
        })
    }

    #[test]
    fn reads_the_usual_ways_to_give_a_state() {
        for (body, expected) in [
            ("# A\n\n## Status\n\nAccepted\n\n## Context\n", "Accepted"),
            (
                "# A\n\n* Status: superseded by [3](0003-table.md)\n",
                "superseded > 0003-table @3",
            ),
            (
                "# A\n\n**Status:** ✅ In Progress (phase 2)\n",
                "In Progress",
            ),
            (
                "# A\n\n**Status**: ~~Accepted~~ Superseded by ADR-0007.\n",
                "Superseded > ADR-0007 @3",
            ),
            ("# A\n\n| Status | **Rejected** |\n", "Rejected"),
            ("A\n===\n\n:Status: Final\n", "Final"),
            (
                "A\n===\n\nStatus\n------\n\nProposed on 3 May\n",
                "Proposed",
            ),
            (
                "## Status\n\nAccepted\n\nSuperceded by [9. B](0009-b.md)\n",
                "Superceded > 0009-b @5",
            ),
            (
                "## Status\n\nAccepted\n\nThe others are\nsuperseded by 3 things.\n",
                "Accepted",
            ),
            ("# A\n\nStatus: Accepted by team 4\n", "Accepted"),
        ] {
            assert_eq!(read(body).as_deref(), Some(expected), "{body}");
        }
    }

    #[test]
    fn takes_nothing_else_for_a_state() {
        for body in [
            "# A\n\nStatus: 200 OK\n",
            "# A\n\n## Status\n\nOpen questions remain.\n",
            "# A\n\n* Status: [proposed | accepted | rejected]\n",
            "# A\n\n* Status: {proposed}\n",
            "# A\n\n## Phase 1\n\n**Status**: Complete\n",
            "# A\n\n```yaml\nstatus: done\n```\n",
        ] {
            assert_eq!(read(body), None, "{body}");
        }
    }
}
