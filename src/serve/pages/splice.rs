//! Puts a generated block into a page, or takes it out, keeping every other byte.

use crate::base::diagnostic::{Diagnostic, Rule};
use crate::document::generated::{BEGIN, END, find_block};

/// The page's text with `block` in place. `None` if no page is left.
pub fn splice(path: &str, page: &[u8], block: Option<&str>) -> Result<Option<String>, Diagnostic> {
    let refuse = |line, cause: &str| {
        Diagnostic::new(path, line, Rule::UnwritableIndex, format!("{cause}, so the page is left as it is"))
    };
    let page = str::from_utf8(page).ok().filter(|page| !page.contains('\0'));
    let page = page.ok_or_else(|| refuse(1, "the text encoding is not UTF-8"))?;
    let text = page.trim_start_matches('\u{feff}');
    let mark = &page[..page.len() - text.len()];
    let found = find_block(text).map_err(|(line, cause)| refuse(line, &cause))?;

    let line_end =
        if text.split('\n').next().is_some_and(|first| first.ends_with('\r')) { "\r\n" } else { "\n" };
    let (before, after) =
        found.clone().map_or((text, ""), |range| (&text[..range.start], &text[range.end..]));
    let Some(block) = block else {
        let is_empty = found.is_some() && before.trim().is_empty() && after.trim().is_empty();
        // A block is added at the end, after a blank line. Markers that a person put anywhere else
        // stay, so that it comes back to the same place.
        let is_placed = found.is_some() && !(after.is_empty() && before.ends_with(&line_end.repeat(2)));
        let markers = if is_placed { [BEGIN, line_end, END, line_end].concat() } else { String::new() };
        return Ok((!is_empty).then(|| [mark, before, &markers, after].concat()));
    };
    let blank_lines = match found {
        None if !text.is_empty() => {
            (0..2).find(|more| text.ends_with(&line_end.repeat(2 - more))).unwrap_or(2)
        }
        _ => 0,
    };
    Ok(Some([mark, before, &line_end.repeat(blank_lines), &block.replace('\n', line_end), after].concat()))
}
