//! The words of a Markdown text that look like paths in its project. Links are not among them.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::base::paths;
use crate::document::generated;
use crate::document::{Frontmatter, markdown};

/// How far on either side of a mention its sentence is looked for.
const SENTENCE_REACH: usize = 300;

pub struct Mention {
    /// The path, without any line number, anchor or symbol after it.
    pub range: Range<usize>,
    pub setting: Setting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Prose,
    /// Inline code.
    Code,
    CodeBlock,
}

pub fn mentions(text: &str) -> Vec<Mention> {
    let body_start = Frontmatter::of_markdown(text).body_start;
    let map = generated::listing_in(text, false).unwrap_or_default();
    let mut found = Vec::new();
    for (run, setting) in runs_of_text(&text[body_start..]) {
        let start = body_start + run.start;
        if map.contains(&start) {
            continue;
        }
        let mut offset = start;
        for word in text[start..body_start + run.end].split(|c: char| c.is_ascii_whitespace()) {
            let path = path_in(word, setting).map(|path| offset + path.start..offset + path.end);
            // The folders in a command are often stand-ins.
            let is_argument = setting == Setting::Code
                && word.len() < run.len()
                && word.trim_end_matches('`').ends_with('/');
            let setting = if is_argument {
                Setting::CodeBlock
            } else {
                setting
            };
            found.extend(path.map(|range| Mention { range, setting }));
            offset += word.len() + 1;
        }
    }
    found
}

/// The stretches of text and code outside links.
fn runs_of_text(body: &str) -> Vec<(Range<usize>, Setting)> {
    let mut runs: Vec<(Range<usize>, Setting)> = Vec::new();
    let (mut open_links, mut is_in_block) = (0, false);
    for (event, range) in markdown::parser(body).into_offset_iter() {
        let setting = match event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
                open_links += 1;
                continue;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                open_links -= 1;
                continue;
            }
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                is_in_block = !is_in_block;
                continue;
            }
            _ if open_links > 0 => continue,
            Event::Code(_) => Setting::Code,
            Event::Text(_) if is_in_block => Setting::CodeBlock,
            Event::Text(_) => Setting::Prose,
            // The tag in `src/<name>.ts` is a part of the word.
            Event::InlineHtml(_) => Setting::Prose,
            _ => continue,
        };
        // The parser breaks text at each character that might have been markup.
        match runs.last_mut() {
            Some((last, last_setting)) if last.end == range.start && *last_setting == setting => {
                last.end = range.end
            }
            _ => runs.push((range, setting)),
        }
    }
    runs
}

/// Where the path in a word stands. A name without a folder counts only as inline code.
fn path_in(word: &str, setting: Setting) -> Option<Range<usize>> {
    let opened = word.trim_start_matches(['`', '"', '\'', '(']);
    let path = opened
        .split([':', '#'])
        .next()?
        .trim_end_matches(['`', '"', '\'', ')', ',', ';', '.', '!', '?']);
    let is_plain = path
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-".contains(c));
    let is_elsewhere =
        path.starts_with(['/', '-']) || opened.contains("://") || opened.contains("...");
    let has_extension = paths::name(path)
        .rsplit_once('.')
        .is_some_and(|(_, extension)| extension.starts_with(char::is_lowercase));
    let looks_like_path = if path.trim_end_matches('/').contains('/') {
        setting != Setting::Prose || has_extension || path.ends_with('/')
    } else {
        setting == Setting::Code
            && word.starts_with('`')
            && word.ends_with('`')
            && (has_extension || path.ends_with('/'))
    };
    let start = word.len() - opened.len();
    (is_plain && !is_elsewhere && looks_like_path && path.contains(char::is_alphabetic))
        .then_some(start..start + path.len())
}

impl Mention {
    /// The words around it, as far as its sentence, list item or table row goes.
    pub fn sentence(&self, text: &str) -> String {
        const BOUNDARIES: [&str; 7] = [". ", ".\n", "\n\n", "\n- ", "\n* ", "\n|", "\n#"];
        let before = &text[text.ceil_char_boundary(self.range.start.saturating_sub(SENTENCE_REACH))
            ..self.range.start];
        let after =
            &text[self.range.end..text.floor_char_boundary(self.range.end + SENTENCE_REACH)];
        // The dots of "e.g." end no sentence.
        let [before, after] =
            [before, after].map(|part| part.replace("e.g.", "example").replace("E.g.", "example"));
        let start = BOUNDARIES
            .iter()
            .filter_map(|boundary| before.rfind(boundary))
            .max()
            .unwrap_or(0);
        let end = BOUNDARIES
            .iter()
            .filter_map(|boundary| after.find(boundary))
            .min()
            .unwrap_or(after.len());
        // Other paths are no words of the sentence.
        let words = before[start..]
            .split_whitespace()
            .chain(after[..end].split_whitespace());
        words
            .filter(|word| !word.contains(['/', '`']))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_paths_and_leaves_patterns_addresses_and_links() {
        let text = "See `src/a.rs:12`, (docs/b_c.md) and/or `run scripts/c.sh`. `setup.py` is old.\n\n\
                    Not `src/<name>.ts`, src/<name>.ts, `src/*.rs`, `https://a.org/b.md`, `/etc/x.conf`, \
                    `~/x/y.md`, @docs/d.md, [`src/e.rs`](src/e.rs) or 1/2.\n\n```sh\ncat tools/f.py\n```\n";
        let found: Vec<&str> = mentions(text)
            .into_iter()
            .map(|mention| &text[mention.range])
            .collect();
        assert_eq!(
            found,
            [
                "src/a.rs",
                "docs/b_c.md",
                "scripts/c.sh",
                "setup.py",
                "tools/f.py"
            ]
        );
    }
}
