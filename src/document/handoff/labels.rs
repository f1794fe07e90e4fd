//! Reads the labelled parts of a note, however the labels are dressed: `## Status`, `**Status:**`,
//! `- Status:` or `STATUS`.

use crate::document::fences::Fences;

use crate::document::value::same_key;

/// A line of a file, after its number.
pub type Line<'a> = (usize, &'a str);

/// A label and the lines up to the next one.
pub struct Part<'a> {
    /// The label as the format spells it.
    pub name: &'static str,
    /// The label as the note spells it.
    pub written: &'a str,
    pub line: usize,
    /// What follows the label, blank lines aside.
    pub lines: Vec<Line<'a>>,
}

/// The lines that are not blank. Those in a code fence, which may show a form without being one,
/// are given as the fence's marks.
pub fn prose_lines(text: &str) -> Vec<Line<'_>> {
    let mut fences = Fences::default();
    let mut lines = Vec::new();
    for (number, line) in (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty())
    {
        lines.push((number, fences.open().unwrap_or(line)));
        fences.see(line);
    }
    lines
}

/// A heading's level and text.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start_matches('#');
    let level = line.len() - text.len();
    (level > 0 && text.starts_with(' ')).then(|| (level, text.trim()))
}

/// The text of a list item.
pub fn item(line: &str) -> Option<&str> {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] = if unnumbered.len() < line.len() {
        &[". ", ") "]
    } else {
        &["- ", "* ", "+ "]
    };
    marks
        .iter()
        .find_map(|mark| unnumbered.strip_prefix(mark))
        .map(str::trim)
}

/// The parts of `lines` that have one of `names`. Any other heading ends a part.
pub fn parts<'a>(lines: &[Line<'a>], names: &[&'static str]) -> Vec<Part<'a>> {
    let mut parts: Vec<Part> = Vec::new();
    let mut is_open = false;
    for &(number, line) in lines {
        let bare = heading(line)
            .map(|(_, text)| text)
            .or(item(line))
            .unwrap_or(line);
        let (label, rest) = bare.split_once(':').unwrap_or((bare, ""));
        let written = label.trim_matches(['*', '_', '`', ' ']);
        let name = names.iter().find(|name| same_key(name, written));
        match name.filter(|name| parts.iter().all(|part| part.name != **name)) {
            Some(name) => {
                let rest = rest.trim_start_matches(['*', '_']).trim();
                let lines = Vec::from_iter((!rest.is_empty()).then_some((number, rest)));
                parts.push(Part {
                    name,
                    written,
                    line: number,
                    lines,
                });
                is_open = true;
            }
            None if heading(line).is_some() => is_open = false,
            None => {
                if is_open && let Some(part) = parts.last_mut() {
                    part.lines.push((number, line));
                }
            }
        }
    }
    parts
}

impl Part<'_> {
    /// Its first word, without markup and in lower case.
    pub fn first_word(&self) -> String {
        let mut words = self
            .lines
            .iter()
            .flat_map(|(_, line)| line.split(|c: char| !c.is_alphanumeric()));
        words
            .find(|word| !word.is_empty())
            .unwrap_or_default()
            .to_lowercase()
    }
}
