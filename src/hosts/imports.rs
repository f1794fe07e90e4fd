//! Finds the `@path` imports in a text. Nothing here touches the disk.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeWithOffset};
use serde::Deserialize;

use crate::base::{paths, text};

/// A longer run of backticks is closed by this many, which keeps the search linear.
const LONGEST_TICKS: usize = 8;
const PUNCTUATION: [char; 9] = ['.', ',', ';', ':', '!', '?', ')', '"', '\''];

/// How a host tells an import from other text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ImportSyntax {
    /// Claude Code's: in Markdown's prose, and so not in code or HTML. Punctuation ends the path.
    Markdown,
    /// Gemini CLI's: anywhere but between backticks. Only white space ends the path.
    Plain,
    /// Copilot CLI's: as Claude Code's, but also in HTML and after a bracket. The path has a dot.
    Loose,
}

/// One `@path`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The path as written, without the `@`.
    pub target: String,
    /// Its line, counted from 1.
    pub line: usize,
}

/// Every word of `text` that a host would try to import, in order.
///
/// ```
/// use ctxdex::hosts::{ImportSyntax, find_imports};
///
/// let found = find_imports("Mail a@b.org.\nSee @docs/style.md, not `@old.md`.", ImportSyntax::Markdown);
/// assert_eq!((found.len(), found[0].target.as_str(), found[0].line), (1, "docs/style.md", 2));
/// ```
pub fn find_imports(text: &str, syntax: ImportSyntax) -> Vec<Import> {
    if !text.contains('@') {
        return Vec::new();
    }
    let words = match syntax {
        ImportSyntax::Markdown | ImportSyntax::Loose => in_prose(text, syntax),
        ImportSyntax::Plain => outside_backticks(text),
    };
    let (mut counted, mut line) = (0, 1);
    let import = |(offset, target): (usize, String)| {
        let offset = offset.max(counted);
        line += text::line_at(&text[counted..], offset - counted) - 1;
        counted = offset;
        Import { target, line }
    };
    words.into_iter().map(import).collect()
}

impl Import {
    /// Whether its author surely meant a file, and not a person or a package such as `@acme/ui`.
    pub(crate) fn is_meant_as_file(&self) -> bool {
        let target = self.target.trim_end_matches(PUNCTUATION);
        let extension = paths::name(target)
            .rsplit_once('.')
            .map(|(_, extension)| extension);
        ["./", "../", "~/"]
            .iter()
            .any(|start| target.starts_with(start))
            || paths::is_markdown(target)
            || (target.contains('/')
                && extension.is_some_and(|letters| letters.chars().all(char::is_alphabetic)))
    }
}

/// The HTML comments that are blocks of their own.
pub(crate) fn block_comments(text: &str) -> Vec<Range<usize>> {
    if !text.contains("<!--") {
        return Vec::new();
    }
    let blocks = Parser::new(text).into_offset_iter();
    let comment = |block: Range<usize>| {
        let html = &text[block.clone()];
        let end = html
            .find("-->")
            .filter(|_| html.trim_start().starts_with("<!--"))?
            + "-->".len();
        Some(if html[end..].trim().is_empty() {
            block
        } else {
            block.start..block.start + end
        })
    };
    blocks
        .filter(|(event, _)| *event == Event::Start(Tag::HtmlBlock))
        .filter_map(|(_, block)| comment(block))
        .collect()
}

fn in_prose(text: &str, syntax: ImportSyntax) -> Vec<(usize, String)> {
    let is_loose = syntax == ImportSyntax::Loose;
    let (mut found, mut is_code) = (Vec::new(), false);
    for (event, range) in TextMergeWithOffset::new(Parser::new(text).into_offset_iter()) {
        let mut search = |offset: usize, line: &str| {
            let targets = line
                .split_whitespace()
                .filter_map(|word| target_in(word, is_loose));
            found.extend(targets.map(|target| (range.start + offset, target.to_owned())));
        };
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => is_code = !is_code,
            Event::Text(prose) if !is_code => search(0, &prose),
            Event::Html(_) | Event::InlineHtml(_) if is_loose => {
                text::lines_with_offsets(&text[range.clone()])
                    .for_each(|(offset, line)| search(offset, line));
            }
            _ => {}
        }
    }
    found
}

fn target_in(word: &str, is_loose: bool) -> Option<&str> {
    if is_loose {
        let target = word
            .trim_start_matches('(')
            .strip_prefix('@')?
            .trim_end_matches(PUNCTUATION);
        return Some(target).filter(|target| target.contains('.') && !target.contains('#'));
    }
    let without_anchor = word.strip_prefix('@')?.split('#').next()?;
    Some(without_anchor.trim_end_matches(PUNCTUATION)).filter(|target| !target.is_empty())
}

fn outside_backticks(text: &str) -> Vec<(usize, String)> {
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(at) = text[next..].find(['`', '@']).map(|at| next + at) {
        let rest = &text[at..];
        let ticks = rest.len() - rest.trim_start_matches('`').len();
        next = at + ticks.max(1);
        if ticks > 0 {
            let closing = text[next..].find(&rest[..ticks.min(LONGEST_TICKS)]);
            next += closing.map_or(0, |length| length + ticks.min(LONGEST_TICKS));
        } else if text[..at]
            .chars()
            .next_back()
            .is_none_or(|c| c.is_ascii_whitespace())
        {
            let word = rest[1..]
                .split(|c: char| c.is_ascii_whitespace())
                .next()
                .unwrap_or_default();
            if word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.' || c == '/') {
                found.push((at, word.to_owned()));
            }
        }
    }
    found
}
