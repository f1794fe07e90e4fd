//! Finds the stretches between dollar signs that are TeX, where `r[i](t)` is no link.
//!
//! The parser's own mode for formulas would take `[a]($x.md) [b]($y.md)` for one, and lose both.

use std::ops::Range;

/// Is told of each dollar sign in prose, in order, and of each end of a block.
#[derive(Default)]
pub struct Formulas {
    inline_start: Option<usize>,
    display_start: Option<usize>,
    /// Whether the open `$$` stands on a line of its own. Only then does it go on past a blank line.
    display_spans_blocks: bool,
    /// Where the last `$$` ended.
    taken: usize,
    pub found: Vec<Range<usize>>,
}

impl Formulas {
    /// The rule is Pandoc's, by which `$5 or $6` is no formula.
    pub fn see_dollar(&mut self, text: &str, at: usize) {
        let (before, after) = (&text[..at], &text[at + 1..]);
        if at < self.taken || before.ends_with('\\') {
            return;
        }
        if let Some(rest) = after.strip_prefix('$') {
            self.taken = at + 2;
            self.display_spans_blocks = rest.trim_start_matches(' ').starts_with('\n');
            match self.display_start.take() {
                Some(start) => self.found.push(start..at),
                None => self.display_start = Some(at),
            }
            return;
        }
        let can_close =
            !before.ends_with(char::is_whitespace) && !after.starts_with(char::is_alphanumeric);
        match self.inline_start.take() {
            Some(start) if can_close => self.found.push(start..at),
            _ => self.inline_start = (!after.starts_with(char::is_whitespace)).then_some(at),
        }
    }

    pub fn end_block(&mut self) {
        self.inline_start = None;
        self.display_start = self.display_start.filter(|_| self.display_spans_blocks);
    }
}
