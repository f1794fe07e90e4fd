//! Appends lines to a text file, and takes them out so that every other byte is as it was.

use std::ops::Range;

use crate::base::error::Result;
use crate::document::generated::{BEGIN, END, find_block};

/// The line end that `text` uses.
pub fn line_end(text: &str) -> &'static str {
    if text
        .split_once('\n')
        .is_some_and(|(first, _)| first.ends_with('\r'))
    {
        "\r\n"
    } else {
        "\n"
    }
}

/// `text`, a blank line and `lines`. A file with no final line end still has none, which is how
/// [`without`] knows.
pub fn append(text: &str, lines: &str) -> String {
    let added = match text {
        "" => lines.to_owned(),
        _ if text.ends_with('\n') => format!("\n{lines}"),
        _ => format!("\n\n{}", lines.trim_end()),
    };
    text.to_owned() + &added.replace('\n', line_end(text))
}

/// Undoes [`append`], given where its lines now are.
pub fn without(text: &str, lines: Range<usize>) -> String {
    let (before, after) = (&text[..lines.start], &text[lines.end..]);
    let end = line_end(&text[lines.clone()]);
    let before = match before.strip_suffix(end).filter(|rest| rest.ends_with('\n')) {
        Some(rest) if !text[lines].ends_with('\n') => rest.strip_suffix(end).unwrap_or(rest),
        Some(rest) => rest,
        None => before,
    };
    [before, after].concat()
}

/// Where `lines` stand in `text`, exactly as [`append`] wrote them.
pub fn find(text: &str, lines: &str) -> Option<Range<usize>> {
    let wanted = lines.trim_end().replace('\n', line_end(text));
    let (start, _) = text
        .match_indices(&wanted)
        .find(|(at, _)| *at == 0 || text[..*at].ends_with('\n'))?;
    let rest = text[start + wanted.len()..]
        .split_inclusive('\n')
        .next()
        .unwrap_or_default();
    rest.trim()
        .is_empty()
        .then_some(start..start + wanted.len() + rest.len())
}

/// The lines of a Markdown file that ctxdex owns, markers included.
pub fn block(path: &str, text: &str) -> Result<Option<Range<usize>>> {
    find_block(text).map_err(|fault| fault.in_file(path).into())
}

/// `text` with `body` between the markers, which are appended if it has none.
pub fn with_block(path: &str, text: &str, body: &str) -> Result<String> {
    let lines = format!("{BEGIN}\n{body}{END}\n");
    let Some(old) = block(path, text)? else {
        return Ok(append(text, &lines));
    };
    let (rest, end) = (
        old.start + text[old.clone()].trim_end().len(),
        line_end(&text[old.clone()]),
    );
    Ok([
        &text[..old.start],
        &lines.trim_end().replace('\n', end),
        &text[rest..],
    ]
    .concat())
}

/// `text` with the lines that a person wrote between the markers moved above them, where no later
/// edit reaches. `None` if there are none.
pub fn with_additions_above(
    path: &str,
    text: &str,
    is_ours: fn(&str) -> bool,
) -> Result<Option<String>> {
    let Some(block) = block(path, text)? else {
        return Ok(None);
    };
    let (mut added, mut rest, mut is_added) = (String::new(), String::new(), false);
    for line in text[block.clone()].split_inclusive('\n') {
        // A blank line goes with the line before it.
        if !line.trim().is_empty() {
            is_added = ![BEGIN, END].contains(&line.trim()) && !is_ours(line.trim());
        }
        if is_added { &mut added } else { &mut rest }.push_str(line);
    }
    let moved = [
        &text[..block.start],
        &added,
        line_end(&added),
        &rest,
        &text[block.end..],
    ];
    Ok((!added.is_empty()).then(|| moved.concat()))
}
