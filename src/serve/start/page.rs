//! Lays out the opening context, and chooses which files fit. No file is ever cut.

use super::{OpeningFile, TaskState, task_state};
use crate::base::text::thousands;
use crate::base::tokens::Tokenizer;
use crate::document::FileRole;
use crate::find::list::Item;
use crate::hosts::profile::OutputCap;

/// The longest that a list may be under a hook's cap, so that it leaves room for files.
const LISTED_UNDER_CAP: usize = 20;
const HEADER_MARK: &str = "==>";
const HOW_TO_LOAD: &str = "For a task, `ctxdex load \"TASK\"` gives the sections that serve it best; \
                           `ctxdex search WORDS` finds documents, and `ctxdex get PATH` prints one.\n";

#[derive(Clone, Copy)]
pub struct Room {
    pub tokens: usize,
    pub cap: Option<OutputCap>,
}

pub struct Page<'a> {
    pub files: &'a [OpeningFile],
    pub tasks: &'a [TaskState],
    pub active: &'a [Item],
    pub more_work: Option<String>,
    pub notes: &'a [String],
    pub tokenizer: Tokenizer,
}

pub struct Fitted {
    pub text: String,
    /// For each file, whether `text` holds it.
    pub is_shown: Vec<bool>,
    /// The cost of the page with every file.
    pub wanted_tokens: usize,
}

impl Room {
    fn is_under_cap(self, text: &str) -> bool {
        self.cap.is_none_or(|cap| cap.unit.measure(text) <= cap.size)
    }
}

impl Page<'_> {
    pub fn fit(&self, room: Room) -> Fitted {
        let mut is_shown = vec![true; self.files.len()];
        let text = self.render(&is_shown, room, usize::MAX);
        let wanted_tokens = self.tokenizer.count(&text);
        if wanted_tokens <= room.tokens && room.is_under_cap(&text) {
            return Fitted { text, is_shown, wanted_tokens };
        }

        is_shown.fill(false);
        let is_short_enough = |listed: &usize| room.is_under_cap(&self.render(&is_shown, room, *listed));
        let listed = match room.cap {
            Some(_) => (0..=LISTED_UNDER_CAP).rev().find(is_short_enough).unwrap_or(0),
            None => usize::MAX,
        };
        let mut text = self.render(&is_shown, room, listed);
        let mut tokens = self.tokenizer.count(&text);
        // An index page only says where things are, so it is the first to give way.
        let mut order: Vec<usize> = (0..self.files.len()).collect();
        order.sort_by_key(|&index| FileRole::of(&self.files[index].path) == FileRole::Page);
        for index in order {
            // With thousands of files, laying the page out for each would take minutes.
            let block = self.block(&self.files[index]);
            let added = self.files[index].tokens + self.tokenizer.count(HEADER_MARK);
            if tokens + added > room.tokens || !room.is_under_cap(&[&*text, &block].concat()) {
                continue;
            }
            is_shown[index] = true;
            let longer = self.render(&is_shown, room, listed);
            let longer_tokens = self.tokenizer.count(&longer);
            is_shown[index] = longer_tokens <= room.tokens && room.is_under_cap(&longer);
            if is_shown[index] {
                (text, tokens) = (longer, longer_tokens);
            }
        }
        Fitted { text, is_shown, wanted_tokens }
    }

    /// The page with the chosen files, and at most `listed` lines in each list.
    fn render(&self, is_shown: &[bool], room: Room, listed: usize) -> String {
        let mut text = String::new();
        let mut held_back = Vec::new();
        for (file, is_shown) in self.files.iter().zip(is_shown) {
            match is_shown {
                true => text += &self.block(file),
                false => held_back.push(self.name(file)),
            }
        }
        text += &list(task_state::HEADING, self.tasks.iter().map(ToString::to_string).collect(), listed);
        let work = self.active.iter().map(ToString::to_string).chain(self.more_work.clone());
        text += &list("Work in progress", work.collect(), listed);
        let limit = match room.cap {
            Some(cap) => format!("max_tokens and the hook's {}", cap.unit.amount(cap.size)),
            None => "max_tokens".into(),
        };
        text +=
            &list(&format!("Held back to stay within {limit}; each can be read whole"), held_back, listed);
        text += &list("Not loaded in full", self.notes.to_vec(), listed);
        text + HOW_TO_LOAD
    }

    fn block(&self, file: &OpeningFile) -> String {
        format!("{HEADER_MARK} {}\n{}\n\n", self.name(file), file.text.trim_end())
    }

    fn name(&self, file: &OpeningFile) -> String {
        let remark = file.remark.as_ref().map(|it| format!("{it}, ")).unwrap_or_default();
        format!("{}  ({remark}{})", file.path, self.tokenizer.label(file.tokens))
    }
}

fn list(heading: &str, mut lines: Vec<String>, listed: usize) -> String {
    if lines.is_empty() {
        return String::new();
    }
    if lines.len() > listed {
        let more = lines.split_off(listed).len();
        lines.push(format!("and {} more, which `ctxdex start` gives", thousands(more)));
    }
    format!("{heading}:\n{}\n\n", lines.join("\n"))
}
