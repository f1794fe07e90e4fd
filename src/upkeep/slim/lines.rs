//! A file as lines that keep their own line ends, so that it can be put together byte for byte.

use std::ops::Range;

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone)]
pub struct Lines {
    has_byte_order_mark: bool,
    /// Each with its line end. The last has one too, even if the file does not.
    pub lines: Vec<String>,
    pub lacks_last_line_end: bool,
    /// The line end for new lines.
    pub line_end: &'static str,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let body = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let mut lines: Vec<String> = body.split_inclusive('\n').map(String::from).collect();
        let line_end = if body.contains("\r\n") { "\r\n" } else { "\n" };
        let unended = lines.last_mut().filter(|last| !last.ends_with('\n'));
        let lacks_last_line_end = unended.is_some();
        if let Some(last) = unended {
            last.push_str(line_end);
        }
        Self {
            has_byte_order_mark: body.len() < text.len(),
            lines,
            lacks_last_line_end,
            line_end,
        }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// The lines as they are in the file.
    pub fn exact(&self, range: Range<usize>) -> String {
        self.lines[range].concat()
    }

    /// The lines with `\n` line ends.
    pub fn plain(&self, range: Range<usize>) -> String {
        self.lines[range]
            .iter()
            .flat_map(|line| [without_line_end(line), "\n"])
            .collect()
    }

    /// `text`, which has `\n` line ends, with this file's.
    pub fn in_style(&self, text: &str) -> String {
        text.replace('\n', self.line_end)
    }

    /// A new body for this file, behind its byte-order mark if it has one.
    pub fn file_with(&self, body: &str) -> String {
        if self.has_byte_order_mark {
            [BYTE_ORDER_MARK, body].concat()
        } else {
            body.into()
        }
    }
}

pub fn without_line_end(line: &str) -> &str {
    line.strip_suffix("\r\n")
        .or_else(|| line.strip_suffix('\n'))
        .unwrap_or(line)
}

pub fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}
