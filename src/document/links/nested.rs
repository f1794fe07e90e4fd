//! Markdown that CommonMark takes for code or HTML, while a docs site renders it: the indented body
//! of an admonition or a tab, and the children of an MDX component.

use std::ops::Range;

use super::written::WrittenLink;
use crate::base::text;

/// How far the body of an admonition is indented.
const BODY_INDENT: usize = 4;

/// Some lines of a text without their indentation, and where each came from.
#[derive(Default)]
pub struct Excerpt {
    pub text: String,
    /// The start of each line here, and in the whole text.
    line_starts: Vec<(usize, usize)>,
}

impl Excerpt {
    /// The lines in `range`, each with up to `columns` of indentation removed.
    pub fn of(whole: &str, range: Range<usize>, columns: usize) -> Self {
        let mut excerpt = Self::default();
        for (offset, line) in text::lines_with_offsets(&whole[range.clone()]) {
            let (length, _) = indentation(line, columns);
            excerpt
                .line_starts
                .push((excerpt.text.len(), range.start + offset + length));
            excerpt.text.push_str(&line[length..]);
        }
        excerpt
    }

    /// A link of the excerpt, at its place in the whole text.
    pub fn place(&self, link: WrittenLink) -> WrittenLink {
        let line = self
            .line_starts
            .partition_point(|(start, _)| *start <= link.path.start);
        let (here, there) = self.line_starts[line - 1];
        link.shifted(there - here)
    }
}

/// If a box such as `!!! note`, `??? tip` or `=== "Tab"` opens at `at`: the lines of its body, and
/// the column at which they start.
pub fn admonition_body(whole: &str, at: usize) -> Option<(Range<usize>, usize)> {
    let rest = &whole[at..];
    let mut titles = ["!!!", "???+", "???", "===+", "===!", "==="]
        .iter()
        .filter_map(|mark| rest.strip_prefix(mark));
    let title = titles.next()?.trim_start_matches(' ');
    if !title.starts_with(|c: char| c.is_alphabetic() || c == '"') {
        return None;
    }
    // Only the marks of quotes and lists may stand before it on its line.
    let before =
        whole[..at].trim_end_matches(|c: char| " \t>-*+.".contains(c) || c.is_ascii_digit());
    if !before.is_empty() && !before.ends_with('\n') {
        return None;
    }
    let width = |c: char| if c == '\t' { 4 } else { 1 };
    let column = whole[before.len()..at].chars().map(width).sum::<usize>() + BODY_INDENT;
    let start = at + rest.find('\n')? + 1;
    let is_inside = |line: &&str| {
        let (length, reached) = indentation(line, column);
        reached >= column || line[length..].trim().is_empty()
    };
    let length: usize = whole[start..]
        .split_inclusive('\n')
        .take_while(is_inside)
        .map(str::len)
        .sum();
    Some((start..start + length, column))
}

/// The bytes and the columns of a line's indentation, up to `limit` columns.
fn indentation(line: &str, limit: usize) -> (usize, usize) {
    let (mut length, mut column) = (0, 0);
    for byte in line.bytes() {
        column = match byte {
            _ if column >= limit => break,
            b' ' => column + 1,
            b'>' if column + BODY_INDENT < limit => column + 1,
            b'\t' => (column / 4 + 1) * 4,
            _ => break,
        };
        length += 1;
    }
    (length, column)
}

/// An HTML block, changed so that the Markdown between its tags is read as such: it has no
/// indentation, and a tag that starts a line opens with `(` instead of `<`.
pub fn children(whole: &str, range: Range<usize>) -> Excerpt {
    let mut excerpt = Excerpt::of(whole, range, usize::MAX);
    let without_tag = |line: &str| {
        line.strip_prefix('<')
            .map_or(line.into(), |rest| format!("({rest}"))
    };
    excerpt.text = excerpt
        .text
        .split_inclusive('\n')
        .map(without_tag)
        .collect();
    excerpt
}
