//! Chooses which files fit into the opening context. No file is ever cut.

use super::work::Work;
use super::{Handover, OpeningFile, StartWarning, TaskState};
use crate::base::tokens::Tokenizer;
use crate::hosts::hook::OutputCap;

/// The longest that a list may be under a hook's cap, so that it leaves room for files.
const LISTED_UNDER_CAP: usize = 20;

/// All that the opening context could hold.
pub(crate) struct Page<'a> {
    pub files: &'a [OpeningFile],
    /// The newest handover, if it is too old to be given.
    pub old_handover: Option<&'a Handover>,
    pub tasks: &'a [TaskState],
    pub old_tasks: &'a [TaskState],
    pub work: &'a Work,
    pub warnings: &'a [StartWarning],
    /// Whether AGENTS.md tells the agent how to query.
    pub is_taught: bool,
    pub tokenizer: Tokenizer,
    pub cap: Option<OutputCap>,
}

/// A page with some of its files. It prints as the opening context.
pub(crate) struct Layout<'a> {
    pub page: &'a Page<'a>,
    /// For each file, whether it is given or only named.
    pub is_shown: Vec<bool>,
    /// The most lines in each list.
    pub list_length: usize,
}

pub(super) struct Fitted {
    pub text: String,
    /// For each file, whether `text` holds it.
    pub is_shown: Vec<bool>,
    /// The cost of the page with every file.
    pub wanted_tokens: usize,
}

impl Page<'_> {
    /// The fullest text that costs at most `room`, and keeps under the cap.
    pub(super) fn fit(&self, room: usize) -> Fitted {
        let mut layout = Layout {
            page: self,
            is_shown: vec![true; self.files.len()],
            list_length: usize::MAX,
        };
        let text = layout.to_string();
        let wanted_tokens = self.tokenizer.count(&text);
        if wanted_tokens <= room && self.is_under_cap(&text) {
            return Fitted {
                text,
                is_shown: layout.is_shown,
                wanted_tokens,
            };
        }

        layout.is_shown.fill(false);
        if self.cap.is_some() {
            layout.list_length = LISTED_UNDER_CAP;
            while layout.list_length > 0 && !self.is_under_cap(&layout.to_string()) {
                layout.list_length -= 1;
            }
        }
        let text = self.add_files(&mut layout, room);
        Fitted {
            text,
            is_shown: layout.is_shown,
            wanted_tokens,
        }
    }

    /// Shows each file that still fits, and returns the text.
    fn add_files(&self, layout: &mut Layout, room: usize) -> String {
        let mut text = layout.to_string();
        let mut tokens = self.tokenizer.count(&text);
        // An index page only says where things are, so it is the first to give way.
        let mut order: Vec<usize> = (0..self.files.len()).collect();
        order.sort_by_key(|&number| self.files[number].is_page());
        for number in order {
            // With thousands of files, laying the page out for each would take minutes.
            let file = &self.files[number];
            if tokens + file.tokens > room
                || !self.is_under_cap(&format!("{text}{}{}", file.path, file.content))
            {
                continue;
            }
            layout.is_shown[number] = true;
            let longer = layout.to_string();
            let longer_tokens = self.tokenizer.count(&longer);
            if longer_tokens <= room && self.is_under_cap(&longer) {
                (text, tokens) = (longer, longer_tokens);
            } else {
                layout.is_shown[number] = false;
            }
        }
        text
    }

    fn is_under_cap(&self, text: &str) -> bool {
        self.cap
            .is_none_or(|cap| cap.unit.measure(text) <= cap.size)
    }
}
