//! Puts a generated block into a file, or takes it out, keeping every other byte.

use std::ops::Range;

use crate::base::diagnostic::{Diagnostic, Rule};
use crate::document::generated::{Markers, find_between};

/// A file that has a generated block, or is to get one.
pub struct PageFile<'a> {
    byte_order_mark: &'a str,
    text: &'a str,
    markers: Markers,
    block: Option<Range<usize>>,
}

impl<'a> PageFile<'a> {
    /// Refuses a file in which a write could cost a person's text.
    pub fn read(path: &str, bytes: &'a [u8], markers: Markers) -> Result<Self, Diagnostic> {
        let refuse = |line, cause: &str| {
            Diagnostic::new(
                path,
                line,
                Rule::UnwritableIndex,
                format!("{cause}, so the page is left as it is"),
            )
        };
        let whole = str::from_utf8(bytes)
            .ok()
            .filter(|text| !text.contains('\0'));
        let whole = whole.ok_or_else(|| refuse(1, "the text encoding is not UTF-8"))?;
        let text = whole.trim_start_matches('\u{feff}');
        let block =
            find_between(text, markers).map_err(|fault| refuse(fault.line, &fault.message))?;
        Ok(Self {
            byte_order_mark: &whole[..whole.len() - text.len()],
            text,
            markers,
            block,
        })
    }

    /// The block that it has, with `\n` line ends.
    pub fn block(&self) -> Option<String> {
        Some(self.text[self.block.clone()?].replace("\r\n", "\n"))
    }

    /// Whether the block is all that the file holds.
    pub fn is_all_generated(&self) -> bool {
        let (before, after) = self.around_block();
        before.trim().is_empty() && after.trim().is_empty()
    }

    /// Its text with `block` in place of the one that it has, or else at its end after a blank line.
    pub fn with_block(&self, block: &str) -> String {
        let (before, after) = self.around_block();
        let line_end = self.line_end();
        let gap =
            if self.block.is_some() || before.is_empty() || before.ends_with(&line_end.repeat(2)) {
                String::new()
            } else if before.ends_with(line_end) {
                line_end.into()
            } else {
                line_end.repeat(2)
            };
        [
            self.byte_order_mark,
            before,
            &gap,
            &block.replace('\n', line_end),
            after,
        ]
        .concat()
    }

    /// Its text without the block; `None` if nothing else is in it.
    pub fn without_block(&self) -> Option<String> {
        if self.block.is_some() && self.is_all_generated() {
            return None;
        }
        let (before, after) = self.around_block();
        let line_end = self.line_end();
        // Markers that a person put anywhere but at the end stay, so that the block comes back there.
        let was_appended = after.is_empty() && before.ends_with(&line_end.repeat(2));
        let markers = if self.block.is_some() && !was_appended {
            [self.markers.begin, line_end, self.markers.end, line_end].concat()
        } else {
            String::new()
        };
        Some([self.byte_order_mark, before, &markers, after].concat())
    }

    fn around_block(&self) -> (&'a str, &'a str) {
        match &self.block {
            Some(block) => (&self.text[..block.start], &self.text[block.end..]),
            None => (self.text, ""),
        }
    }

    fn line_end(&self) -> &'static str {
        let first_line = self.text.split('\n').next().unwrap_or_default();
        if first_line.ends_with('\r') {
            "\r\n"
        } else {
            "\n"
        }
    }
}
