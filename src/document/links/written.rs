//! A link as it stands in a text: the exact bytes of its path, and how to read them.

use std::borrow::Cow;
use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Parser, Tag};

use crate::base::paths;

/// Cursor starts a link from the project's root with this.
const CURSOR_SCHEME: &str = "mdc:";

/// One reference to a local file or anchor. URLs are none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenLink {
    /// The path or the wiki name, without brackets, `#anchor`, `?query` or `:line`. It is empty in
    /// a link to an anchor of the same file.
    pub path: Range<usize>,
    /// What follows the `#`.
    pub anchor: Option<Range<usize>>,
    /// How it is written.
    pub syntax: Syntax,
    /// Whether it is surely meant as a link. Text in a formula or a comment only looks like one: it
    /// is never called broken, yet it follows a file that it does lead to.
    pub is_certain: bool,
}

/// The ways to refer to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// An inline link, an image, or the definition of a reference link.
    Markdown,
    /// An attribute of an HTML element or an MDX component.
    Html,
    /// `[[name]]`
    Wiki,
    /// Cursor's `[text](mdc:path)`, which starts at the project's root.
    Cursor,
    /// What an MDX file imports or requires.
    Module,
    /// An agent host's `@path`.
    Import,
    /// A value in frontmatter that is a path and nothing else.
    Field,
    /// A path in prose or in inline code.
    Mention,
    /// A link in a format that has no escapes, such as reStructuredText.
    Literal,
}

impl Syntax {
    /// Whether the path is written as in a URL, with `%20` for a space.
    pub fn is_url(self) -> bool {
        matches!(self, Self::Markdown | Self::Html | Self::Cursor)
    }
}

impl WrittenLink {
    /// Takes apart the destination at `span`. `None` if it is empty or a URL.
    pub fn parse(text: &str, mut span: Range<usize>, mut syntax: Syntax) -> Option<Self> {
        if syntax == Syntax::Markdown && text[span.clone()].starts_with(CURSOR_SCHEME) {
            span.start += CURSOR_SCHEME.len();
            syntax = Syntax::Cursor;
        }
        let whole = &text[span.clone()];
        // In `&#46;` the sign belongs to an entity.
        let mut signs = whole.match_indices('#').map(|(at, _)| at);
        let anchor_sign = signs.find(|&at| !whole[..at].ends_with('&'));
        let mut path = &whole[..anchor_sign.unwrap_or(whole.len())];
        if syntax.is_url() {
            path = path.split('?').next().unwrap_or(path);
        }
        if syntax == Syntax::Wiki {
            path = path.trim_end();
        } else {
            path = without_line_number(path);
            let first_part = path.split('/').next().unwrap_or(path);
            if first_part.contains(':') || path.starts_with("//") {
                return None;
            }
        }
        let anchor = anchor_sign.map(|at| span.start + at + 1..span.end);
        (!path.is_empty() || anchor.is_some()).then(|| Self {
            path: span.start..span.start + path.len(),
            anchor,
            syntax,
            is_certain: !matches!(
                syntax,
                Syntax::Module | Syntax::Import | Syntax::Field | Syntax::Mention
            ),
        })
    }

    /// The path as a file system would spell it, still relative.
    pub fn decoded<'t>(&self, text: &'t str) -> Cow<'t, str> {
        decode(&text[self.path.clone()], self.syntax)
    }

    /// The project path that the link spells out, when it stands in the file `from`. `None` for a
    /// wiki link, a lone anchor, and a path that leaves the project.
    pub fn target(&self, from: &str, text: &str) -> Option<String> {
        if self.path.is_empty() || self.syntax == Syntax::Wiki {
            return None;
        }
        let path = self.decoded(text);
        let starts_at_root = path.starts_with('/') || self.syntax == Syntax::Cursor;
        paths::follow(
            if starts_at_root {
                ""
            } else {
                paths::parent(from)
            },
            &path,
        )
    }

    /// The same link in a text that has `offset` more bytes before it.
    pub fn shifted(self, offset: usize) -> Self {
        let shift = |range: Range<usize>| range.start + offset..range.end + offset;
        Self {
            path: shift(self.path),
            anchor: self.anchor.map(shift),
            ..self
        }
    }

    pub(super) fn certain_if(self, is_certain: bool) -> Self {
        Self {
            is_certain: self.is_certain && is_certain,
            ..self
        }
    }
}

/// Undoes the escapes that `syntax` allows in a path.
pub fn decode(written: &str, syntax: Syntax) -> Cow<'_, str> {
    if !syntax.is_url() || !written.contains(['%', '&', '\\']) {
        return written.into();
    }
    // A browser takes a backslash for a slash.
    let escaped = if syntax == Syntax::Html {
        written.replace('\\', "/")
    } else {
        written.into()
    };
    let as_link = format!("[](<{escaped}>)");
    let unescaped = Parser::new(&as_link).find_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    });
    let unescaped = unescaped.unwrap_or(escaped);
    percent_decode_str(&unescaped)
        .decode_utf8_lossy()
        .into_owned()
        .into()
}

/// Agents and compilers cite `src/oven.rs:12`, `:12:5` or `:12-20`. `tel:112` is no such thing.
fn without_line_number(path: &str) -> &str {
    let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
    let Some((name, position)) = path[name_start..].split_once(':') else {
        return path;
    };
    let digits = position.trim_start_matches('L');
    let is_position = digits.starts_with(|c: char| c.is_ascii_digit())
        && digits
            .chars()
            .all(|c| c.is_ascii_digit() || ":-,L".contains(c));
    let file = &path[..name_start + name.len()];
    if is_position && file.contains(['.', '/']) {
        file
    } else {
        path
    }
}

/// Without these bounds, a file of unclosed links would take quadratic time.
const LONGEST_DESTINATION: usize = 4096;
const DEEPEST_PARENTHESES: i32 = 32;

/// The Markdown destination that starts at or just after `at`: `<anything>`, or all up to a space
/// or an unmatched `)`.
pub(super) fn destination_at(text: &str, at: usize) -> Range<usize> {
    let mut rest = text[at..].trim_start_matches([' ', '\t']);
    if rest.starts_with('\n') {
        // On a new line, the marks of a block quote come first.
        rest = rest.trim_start_matches([' ', '\t', '\n', '>']);
    }
    let is_bracketed = rest.starts_with('<');
    let start = text.len() - rest.len() + usize::from(is_bracketed);
    let (mut depth, mut is_escaped) = (0, false);
    let bytes = text[start..]
        .bytes()
        .chain([b'\n'])
        .take(LONGEST_DESTINATION);
    for (length, byte) in bytes.enumerate() {
        let is_end = match byte {
            b'\n' => true,
            b' ' | b'\t' => !is_bracketed,
            _ if is_escaped => false,
            _ if is_bracketed => matches!(byte, b'<' | b'>'),
            b'(' | b')' => {
                depth += if byte == b'(' { 1 } else { -1 };
                !(0..=DEEPEST_PARENTHESES).contains(&depth)
            }
            _ => false,
        };
        if is_end {
            return start..start + length;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    start..start
}

/// The name in the wiki link that opens at `at`, with its anchor and without its alias.
pub(super) fn wiki_name_at(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = text[at..].strip_prefix("[[")?.trim_start_matches(' ');
    // In a table, the bar before the alias is escaped.
    let length = rest.find(['|', '\\', '[', ']', '\n'])?;
    let start = text.len() - rest.len();
    Some(start..start + length)
}
