//! The formats that documents are written in. Each is read into the same fields, blocks and links.
//!
//! A new format is a module here, a variant of [`Format`], and its extensions in
//! [`paths::is_document`].

mod asciidoc;
mod dialects;
mod lines;
mod rst;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::Frontmatter;
use super::links::{Reader, Syntax, WrittenLink};
use super::markdown::{self, Structure};
use super::value::{Node, Value};
use crate::base::paths;

/// A title or a summary is cut long before this.
const PLAIN_TEXT_BYTES: usize = 2048;

/// A markup language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Mdx,
    Rst,
    AsciiDoc,
}

impl Format {
    /// By the file's extension. What has no known one is taken for Markdown.
    pub fn of(path: &str) -> Self {
        if paths::has_extension(path, &["mdx"]) {
            Self::Mdx
        } else if paths::has_extension(path, paths::RST_EXTENSIONS) {
            Self::Rst
        } else if paths::has_extension(path, paths::ASCIIDOC_EXTENSIONS) {
            Self::AsciiDoc
        } else {
            Self::Markdown
        }
    }

    pub fn is_markdown(self) -> bool {
        matches!(self, Self::Markdown | Self::Mdx)
    }

    /// A document's fields. Site generators allow frontmatter in any format. Without it, they are
    /// those of the format's own header, which stays a part of the body.
    pub fn frontmatter(self, text: &str) -> Frontmatter {
        let frontmatter = Frontmatter::of_markdown(text);
        let fields = match self {
            Self::Rst if frontmatter.body_start == 0 => rst::fields(text),
            Self::AsciiDoc if frontmatter.body_start == 0 => asciidoc::fields(text),
            _ => return frontmatter,
        };
        if fields.entries().is_empty() {
            frontmatter
        } else {
            Frontmatter {
                fields,
                ..Frontmatter::default()
            }
        }
    }

    /// The blocks and links of the text after the frontmatter.
    pub fn structure(self, body: &str) -> Structure {
        let mut structure = match self {
            Self::Rst => {
                return Structure {
                    blocks: rst::blocks(body),
                    links: rst::links(body),
                };
            }
            Self::AsciiDoc => {
                return Structure {
                    blocks: asciidoc::blocks(body),
                    links: asciidoc::links(body),
                };
            }
            Self::Markdown => markdown::structure(body),
            Self::Mdx => {
                let without_tags = dialects::without_tags(body);
                let links = Reader::new(body, true).read();
                Structure {
                    links,
                    ..markdown::structure(&without_tags)
                }
            }
        };
        dialects::demote_blocks(body, &mut structure.blocks, self == Self::Mdx);
        structure
    }

    /// The heading or paragraph that `source` starts with, without its markup.
    pub fn plain_text(self, source: &str) -> String {
        let source = &source[..source.floor_char_boundary(PLAIN_TEXT_BYTES)];
        match self {
            Self::Markdown | Self::Mdx => {
                dialects::without_heading_id(markdown::plain_text(source))
            }
            Self::Rst => rst::plain_text(source),
            Self::AsciiDoc => asciidoc::plain_text(source),
        }
    }
}

/// Makes fields of each line, name and value. A value that a build fills in, such as `{docdate}`,
/// says nothing yet.
fn header_fields(fields: Vec<(usize, &str, String)>) -> Node {
    let stated = fields
        .into_iter()
        .filter(|(_, _, value)| !value.is_empty() && !value.starts_with(['{', '$', '|']));
    let entries = stated.map(|(line, name, value)| {
        (
            name.to_owned(),
            Node {
                line,
                value: Value::Plain(value),
            },
        )
    });
    Node {
        line: 1,
        value: Value::Map(entries.collect()),
    }
}

/// A link that is copied into the built page as it is. Only one to a file's own name can be
/// checked: any other leads to a place on the site.
fn browser_link(body: &str, target: Range<usize>) -> Option<WrittenLink> {
    let written = &body[target.clone()];
    let link = WrittenLink::parse(body, target, Syntax::Literal)
        .filter(|_| !written.contains(['\n', '@']))?;
    let path = &body[link.path.clone()];
    let is_certain = paths::is_document(path) && !path.starts_with('/');
    Some(WrittenLink { is_certain, ..link })
}
