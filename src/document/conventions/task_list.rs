//! How far a list of check boxes has come.

use crate::document::fences::Fences;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    done: usize,
    left: usize,
}

impl Progress {
    pub fn of(markdown: &str) -> Self {
        let mut progress = Self::default();
        let mut fences = Fences::default();
        for mark in markdown
            .lines()
            .filter(|line| !fences.is_code(line))
            .filter_map(check_box)
        {
            // Some tools mark a task that is under way with `-` or `~`.
            if mark.eq_ignore_ascii_case(&'x') {
                progress.done += 1;
            } else {
                progress.left += 1;
            }
        }
        progress
    }

    pub fn is_complete(self) -> bool {
        self.done > 0 && self.left == 0
    }

    /// `None` if there are no tasks.
    pub fn state(self) -> Option<&'static str> {
        match (self.done, self.left) {
            (0, 0) => None,
            (0, _) => Some("proposed"),
            (_, 0) => Some("done"),
            _ => Some("in-progress"),
        }
    }
}

/// What stands between the brackets of a list item such as `- [x] Fire the kiln`.
fn check_box(line: &str) -> Option<char> {
    let item = line
        .trim_start()
        .trim_start_matches(|c: char| c.is_ascii_digit());
    let (inside, after) = item
        .strip_prefix(['-', '*', '+', '.', ')'])?
        .trim_start()
        .strip_prefix('[')?
        .split_once(']')?;
    let mark = inside.trim();
    let is_box = mark.len() <= 1
        && !mark.starts_with(|c: char| c.is_ascii_digit())
        && !after.starts_with('(');
    is_box.then(|| mark.chars().next().unwrap_or(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_boxes_and_nothing_that_resembles_one() {
        let list = "- [x] a\n  * [X] b\n1. [ ] c\n- [~] d\n- [] e\n- [x](link.md)\n- [1] a note\n```\n- [ ] f\n```\n";
        assert_eq!(Progress::of(list), Progress { done: 2, left: 3 });
    }
}
