//! Finds the exact bytes of each link's path in a file as it is on disk.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use crate::base::paths;
use crate::document::generated::find_block;
use crate::document::{FileRole, Frontmatter, markdown};

/// Without a bound, a file of unclosed links would take quadratic time.
const LONGEST_PATH: usize = 4096;

/// The path in a link, without its brackets, `#anchor` or `?query`.
pub struct Destination {
    pub span: Range<usize>,
    pub is_wiki: bool,
}

/// Every destination in the file `path`, in order. Those in code, and those in the generated
/// part of an index page, are left out.
pub fn find(path: &str, text: &str) -> Vec<Destination> {
    // The parsers get `\n` line ends and no byte-order mark, at the same offsets.
    let unmarked = text.trim_start_matches('\u{feff}');
    let text =
        "\n".repeat(text.len() - unmarked.len()) + &unmarked.replace("\r\n", " \n").replace('\r', "\n");
    let body_start =
        if paths::is_markdown(path) { Frontmatter::of_markdown(&text).body_start } else { text.len() };
    let mut found = in_fields(&text[..body_start]);
    for Destination { span, is_wiki } in in_markdown(&text[body_start..]) {
        found.push(Destination { span: body_start + span.start..body_start + span.end, is_wiki });
    }
    if FileRole::of(path) == FileRole::Page {
        let generated = find_block(&text).ok().flatten().unwrap_or_default();
        found.retain(|it| !generated.contains(&it.span.start));
    }
    for Destination { span, .. } in &mut found {
        span.end = text[span.clone()].find(['#', '?']).map_or(span.end, |at| span.start + at);
    }
    found.retain(|it| !it.span.is_empty());
    found.sort_by_key(|it| it.span.start);
    found.dedup_by(|next, last| next.span.start < last.span.end);
    found
}

/// Prose in YAML is indented and quoted past recognition as Markdown, so only plain links to
/// Markdown files are taken for links.
fn in_fields(fields: &str) -> Vec<Destination> {
    let is_link = |span: &Range<usize>| {
        let path = fields[span.clone()].split('#').next().unwrap_or_default();
        paths::is_markdown(path) && fields[span.end..].starts_with(')')
    };
    fields.match_indices("](").map(|(at, _)| span_from(fields, at + 2)).filter(is_link).map(to_file).collect()
}

fn in_markdown(body: &str) -> Vec<Destination> {
    let parser = markdown::parser(body);
    let definitions = parser.reference_definitions().iter();
    let mut found: Vec<Destination> =
        definitions.filter_map(|(_, it)| span_after("]:", body, it.span.clone())).map(to_file).collect();
    let (mut open_links, mut text_end) = (Vec::new(), 0);
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => {
                open_links.push(link_type);
                text_end = range.start;
                continue;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => found.extend(match open_links.pop() {
                Some(LinkType::Inline) => span_after("](", body, text_end..range.end).map(to_file),
                Some(LinkType::WikiLink { .. }) => wiki_name(body, range.clone()),
                _ => None,
            }),
            Event::Html(_) | Event::InlineHtml(_) => found.extend(in_html(body, range.clone())),
            _ => {}
        }
        text_end = range.end;
    }
    found
}

fn wiki_name(body: &str, link: Range<usize>) -> Option<Destination> {
    let start = link.start + body[link.clone()].find("[[")? + 2;
    let length = body[start..link.end].find(['|', '\\', ']'])?;
    Some(Destination { span: start..start + length, is_wiki: true })
}

fn in_html(body: &str, tags: Range<usize>) -> impl Iterator<Item = Destination> {
    let html = &body[tags.clone()];
    let starts = ["href=", "src="].into_iter().flat_map(|name| html.match_indices(name));
    starts.filter_map(move |(at, name)| {
        let value = &html[at + name.len()..];
        let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        let start = tags.start + at + name.len() + 1;
        Some(to_file(start..start + value[1..].find(quote)?))
    })
}

fn span_after(mark: &str, text: &str, within: Range<usize>) -> Option<Range<usize>> {
    Some(span_from(text, within.start + text.get(within)?.find(mark)? + mark.len()))
}

/// A destination is `<anything>`, or runs up to a space or an unmatched `)`.
fn span_from(text: &str, at: usize) -> Range<usize> {
    // On a new line, the marks of a block quote come first.
    let rest = text[at..].trim_start_matches([' ', '\t']);
    let rest = if rest.starts_with('\n') { rest.trim_start_matches([' ', '\t', '\n', '>']) } else { rest };
    let is_bracketed = rest.starts_with('<');
    let start = text.len() - rest.len() + usize::from(is_bracketed);
    let (mut depth, mut is_escaped) = (0, false);
    let ends = |byte: u8| {
        let was_escaped = std::mem::replace(&mut is_escaped, byte == b'\\');
        match byte {
            b'\n' => return true,
            b' ' | b'\t' => return !is_bracketed,
            _ if was_escaped => is_escaped = false,
            _ if is_bracketed => return byte == b'>',
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
        depth < 0
    };
    start..start + text[start..].bytes().chain([b'\n']).take(LONGEST_PATH).position(ends).unwrap_or(0)
}

fn to_file(span: Range<usize>) -> Destination {
    Destination { span, is_wiki: false }
}
