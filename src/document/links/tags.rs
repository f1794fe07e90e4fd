//! The links in the attributes of an HTML element or an MDX component.

use std::ops::Range;

use super::written::{Syntax, WrittenLink};
use crate::base::paths;

/// Bounds the work on a `<` that opens no tag.
const LONGEST_TAG: usize = 8192;
const LINK_ATTRIBUTES: [&str; 4] = ["href", "src", "poster", "xlink:href"];

/// An opening tag.
pub struct Tag<'t> {
    pub name: &'t str,
    /// Where it ends or, if it is no tag after all, where that became clear.
    pub end: usize,
    pub is_closed: bool,
    /// Whether it has Python-Markdown's `markdown` attribute.
    pub holds_markdown: bool,
    pub links: Vec<WrittenLink>,
}

/// Reads the tag whose `<` is at `start`.
pub fn tag_at(text: &str, start: usize) -> Option<Tag<'_>> {
    let limit = text.floor_char_boundary(start + LONGEST_TAG);
    let mut cursor = Cursor {
        text: &text[..limit],
        at: start + 1,
    };
    let name = cursor
        .name()
        .filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    let mut tag = Tag {
        name,
        end: start,
        is_closed: false,
        holds_markdown: false,
        links: Vec::new(),
    };
    while let Some((attribute, value)) = cursor.attribute() {
        tag.holds_markdown |= attribute == "markdown";
        tag.links.extend(links_in(text, attribute, value));
    }
    tag.is_closed = cursor.rest().trim_start_matches('/').starts_with('>');
    tag.end = cursor.at;
    if !tag.is_closed {
        tag.links.clear();
    }
    Some(tag)
}

fn links_in(text: &str, attribute: &str, value: Range<usize>) -> Vec<WrittenLink> {
    let written = &text[value.clone()];
    if written.starts_with('{') && !text[..value.start].ends_with(['"', '\'']) {
        return in_expression(text, value);
    }
    let link = |span| WrittenLink::parse(text, trimmed(text, span), Syntax::Html);
    if attribute.eq_ignore_ascii_case("srcset") && !written.contains("data:") {
        return sources_in(text, value).filter_map(link).collect();
    }
    // A template fills in `{{ site.url }}/a.png` before any browser sees it.
    let is_link = LINK_ATTRIBUTES
        .iter()
        .any(|known| known.eq_ignore_ascii_case(attribute));
    let is_certain = is_link && !written.contains(['{', '<']);
    let may_be_path =
        ["to", "data"].contains(&attribute) || written.contains('/') || paths::is_markdown(written);
    let found = link(value).filter(|_| is_link || may_be_path);
    Vec::from_iter(found.map(|link| link.certain_if(is_certain)))
}

/// Each source of `a.png 1x, b.png 2x`.
fn sources_in(text: &str, value: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = value.start;
    text[value].split(',').map(move |candidate| {
        let span = trimmed(text, next..next + candidate.len());
        next += candidate.len() + 1;
        let length = text[span.clone()].find(char::is_whitespace);
        span.start..length.map_or(span.end, |length| span.start + length)
    })
}

/// The strings in JavaScript, any of which may be a path: `{require("./a.png")}`.
pub fn in_expression(text: &str, code: Range<usize>) -> Vec<WrittenLink> {
    let mut cursor = Cursor {
        text: &text[..code.end],
        at: code.start,
    };
    let mut links = Vec::new();
    while let Some(quote) = cursor.rest().find(['"', '\'', '`']) {
        cursor.at += quote;
        links.extend(
            cursor
                .quoted()
                .and_then(|span| WrittenLink::parse(text, span, Syntax::Module)),
        );
    }
    links.retain(|link| text[link.path.clone()].contains(['/', '.']));
    links
}

fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = text[span.clone()].trim_start();
    let start = span.end - rest.len();
    start..start + rest.trim_end().len()
}

struct Cursor<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Cursor<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, is_taken: impl Fn(char) -> bool) -> Range<usize> {
        let start = self.at;
        self.at = self.text.len() - self.rest().trim_start_matches(is_taken).len();
        start..self.at
    }

    fn name(&mut self) -> Option<&'t str> {
        let span = self.take_while(|c| c.is_ascii_alphanumeric() || "-_:.@".contains(c));
        Some(&self.text[span]).filter(|name| !name.is_empty())
    }

    /// The next attribute's name and value. A value in braces keeps them, one in quotes does not.
    fn attribute(&mut self) -> Option<(&'t str, Range<usize>)> {
        self.take_while(char::is_whitespace);
        if self.rest().starts_with('{') {
            return Some(("", self.braced()?));
        }
        let name = self.name()?;
        self.take_while(char::is_whitespace);
        if self.take_while(|c| c == '=').is_empty() {
            return Some((name, self.at..self.at));
        }
        self.take_while(char::is_whitespace);
        let value = match self.rest().chars().next()? {
            '"' | '\'' => self.quoted()?,
            '{' => self.braced()?,
            _ => self.take_while(|c| !c.is_whitespace() && c != '>' && c != '<'),
        };
        Some((name, value))
    }

    fn quoted(&mut self) -> Option<Range<usize>> {
        let quote = self.rest().chars().next()?;
        self.at += 1;
        let content = self.take_while(|c| c != quote);
        self.rest().starts_with(quote).then(|| {
            self.at += 1;
            content
        })
    }

    fn braced(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        let end = closing_brace(self.text, start);
        self.at = end.unwrap_or(self.text.len());
        Some(start..end?)
    }
}

/// The offset just after the `}` that closes the `{` at `start`.
pub fn closing_brace(text: &str, start: usize) -> Option<usize> {
    let mut depth = 0;
    for at in memchr::memchr2_iter(b'{', b'}', &text.as_bytes()[start..]) {
        depth += if text.as_bytes()[start + at] == b'{' {
            1
        } else {
            -1
        };
        if depth == 0 {
            return Some(start + at + 1);
        }
    }
    None
}
