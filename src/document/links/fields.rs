//! The links in frontmatter, and in a file that is YAML throughout.
//!
//! Prose in YAML is indented and quoted past recognition as Markdown, so links are known by their
//! shape alone.

use super::written::{Syntax, WrittenLink, destination_at, wiki_name_at};
use crate::base::{paths, text};

/// The Markdown and wiki links in `fields`.
pub fn links(fields: &str) -> Vec<WrittenLink> {
    if !fields.contains('[') {
        return Vec::new();
    }
    let inline = fields
        .match_indices("](")
        .filter_map(|(at, _)| inline_link(fields, at + 2));
    let wiki = fields
        .match_indices("[[")
        .filter_map(|(at, _)| wiki_link(fields, at));
    let mut links: Vec<WrittenLink> = inline.chain(wiki).collect();
    let backticks: Vec<usize> = memchr::memchr_iter(b'`', fields.as_bytes()).collect();
    for link in &mut links {
        let is_in_code = backticks.partition_point(|at| *at < link.path.start) % 2 == 1;
        link.is_certain &= !is_in_code;
    }
    links
}

fn inline_link(fields: &str, at: usize) -> Option<WrittenLink> {
    let destination = destination_at(fields, at);
    let is_closed = fields[destination.end..]
        .trim_start_matches('>')
        .starts_with([')', ' ']);
    let link = WrittenLink::parse(fields, destination, Syntax::Markdown).filter(|_| is_closed)?;
    // `f[0](x)` has the same shape.
    let leads_to_document = paths::is_markdown(&fields[link.path.clone()]);
    Some(link.certain_if(leads_to_document))
}

/// Obsidian puts such a link in quotes. Without them it may be a list in a list, or a TOML table.
fn wiki_link(fields: &str, at: usize) -> Option<WrittenLink> {
    let is_quoted = at == 0 || fields[..at].ends_with(['"', '\'']);
    let is_table_header = fields[..at].ends_with('\n');
    let name = wiki_name_at(fields, at).filter(|_| !is_table_header)?;
    let is_closed = fields[name.end..].starts_with('|') || fields[name.end..].starts_with("]]");
    let link = WrittenLink::parse(fields, name, Syntax::Wiki).filter(|_| is_closed)?;
    Some(link.certain_if(is_quoted))
}

/// The values that may be paths, such as `related: ../a.md` or an item of `paths: ["docs/**"]`.
pub fn paths(fields: &str) -> Vec<WrittenLink> {
    let mut found = Vec::new();
    for (line_start, line) in text::lines_with_offsets(fields) {
        let item = line.trim_start_matches([' ', '\t', '-']);
        let (key, values) = item
            .split_once(": ")
            .or_else(|| item.split_once(" = "))
            .unwrap_or(("", item));
        if key.eq_ignore_ascii_case("title") || item.starts_with('#') {
            continue;
        }
        let mut next = line_start + line.len() - values.len();
        for piece in values.split(['"', '\'', '[', ']', ',']) {
            let start = next + piece.len() - piece.trim_start().len();
            let value = piece.split(" #").next().unwrap_or(piece).trim();
            found.extend(WrittenLink::parse(
                fields,
                start..start + value.len(),
                Syntax::Field,
            ));
            next += piece.len() + 1;
        }
    }
    found.retain(|link| super::reader::may_be_path(&fields[link.path.clone()]));
    found
}
