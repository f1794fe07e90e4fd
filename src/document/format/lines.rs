//! A text as lines that know their place, for the formats that are read line by line.

use std::ops::Range;

use crate::base::text;

#[derive(Clone, Copy)]
pub struct Line<'t> {
    start: usize,
    /// Where the next line starts.
    end: usize,
    /// Without the white space at its end.
    pub text: &'t str,
}

pub fn of(text: &str) -> Vec<Line<'_>> {
    let line = |(start, line): (usize, &str)| {
        let end = start + line.len();
        Line {
            start,
            end,
            text: text[start..end].trim_end(),
        }
    };
    text::lines_with_offsets(text).map(line).collect()
}

/// The bytes of a run of lines.
pub fn range(lines: &[Line]) -> Range<usize> {
    lines
        .first()
        .zip(lines.last())
        .map_or(0..0, |(first, last)| first.start..last.end)
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// In columns, with a tab taken as eight.
    pub fn indent(&self) -> usize {
        let widths = self.text.bytes().map_while(|byte| match byte {
            b' ' => Some(1),
            b'\t' => Some(8),
            _ => None,
        });
        widths.sum()
    }

    /// The bytes of `end`, which the line's text ends with, less any white space before it.
    pub fn range_of_end(&self, end: &str) -> Range<usize> {
        let text_end = self.start + self.text.len();
        text_end - end.trim_start().len()..text_end
    }

    /// The bytes of the part of its text at `columns`.
    pub fn range_at(&self, columns: Range<usize>) -> Range<usize> {
        self.start + columns.start..self.start + columns.end
    }
}
