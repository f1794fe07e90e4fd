//! What is settled about a block before any weighing: by the maintainer, or by what the block is.

use super::blocks::{Block, Kind, LABEL_LEVEL};
use super::naming;
use super::sources::Source;
use super::units::section_end;
use crate::base::error::{Error, Result};
use crate::base::{paths, text};

const KEEP_MARKER: &str = "<!--ctxdex:keep-->";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wish {
    /// The request, or a marker in the file, keeps it.
    Keep,
    /// The request moves it.
    Move,
    /// Another tool manages it, or it imports a file.
    Fixed,
    /// The source with this index says the same, in every session that loads this one.
    Repeat(usize),
}

/// Marks the sections that the request names. An inner section overrides the one around it.
pub fn apply_request(sources: &mut [Source], kept: &[String], moved: &[String]) -> Result<()> {
    let mut sections = Vec::new();
    for (names, wish) in [(moved, Wish::Move), (kept, Wish::Keep)] {
        for name in names {
            sections.extend(
                find(sources, name)?
                    .into_iter()
                    .map(|(source, start)| (source, start, wish)),
            );
        }
    }
    sections.sort_by_key(|(source, start, _)| (*source, *start));
    for (source, start, wish) in sections {
        let Source { blocks, wishes, .. } = &mut sources[source];
        let end = start.map_or(blocks.len(), |start| section_end(blocks, start));
        wishes[start.unwrap_or(0)..end].fill(Some(wish));
    }
    Ok(())
}

/// Marks what no request can move: pinned sections, managed blocks and imports.
pub fn apply_file(source: &mut Source) {
    let Source {
        blocks,
        wishes,
        imports,
        ..
    } = source;
    for index in 0..blocks.len() {
        if let Some(start) = section_pinned_by(blocks, index) {
            let end = start.map_or(blocks.len(), |start| section_end(blocks, start));
            wishes[start.unwrap_or(0).min(index)..end].fill(Some(Wish::Keep));
        }
    }
    for (block, wish) in blocks.iter().zip(wishes) {
        if block.kind == Kind::Managed
            || imports
                .iter()
                .any(|import| block.lines.contains(&import.line))
        {
            *wish = Some(Wish::Fixed);
        }
    }
}

/// If the block holds a marker, the heading of the section that it pins; with none, the whole file.
fn section_pinned_by(blocks: &[Block], index: usize) -> Option<Option<usize>> {
    let block = &blocks[index];
    let ends_in_marker = |line: &str| {
        line.contains("<!--")
            && line
                .replace([' ', '\t'], "")
                .to_lowercase()
                .ends_with(KEEP_MARKER)
    };
    if block.is_code() || !block.text.lines().any(ends_in_marker) {
        return None;
    }
    let level = |index: usize| Some(blocks.get(index)?.heading()?.0);
    let is_alone = block.kind == Kind::Other && block.lines.len() == 1;
    let is_under_heading = index > 0 && level(index - 1).is_some();
    Some(if level(index).is_some() {
        Some(index)
    } else if is_alone && level(index + 1).is_some() && !is_under_heading {
        Some(index + 1)
    } else if is_under_heading {
        Some(index - 1)
    } else {
        (0..index).rfind(|above| level(*above).is_some_and(|level| level < LABEL_LEVEL))
    })
}

/// The headings that `name` means: `Testing`, `AGENTS.md#testing` or `AGENTS.md:40`. A file's path
/// alone means all of it.
fn find(sources: &[Source], name: &str) -> Result<Vec<(usize, Option<usize>)>> {
    let mut found = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let typed = name.trim().trim_start_matches("./");
        let in_file = source
            .names
            .iter()
            .find_map(|path| typed.strip_prefix(path.as_str()));
        let headings = || {
            source
                .blocks
                .iter()
                .enumerate()
                .filter_map(|(at, block)| Some((at, block, block.heading()?.1)))
        };
        if in_file == Some("") {
            found.push((index, None));
        } else if let Some(line) =
            in_file.and_then(|rest| rest.strip_prefix(':')?.parse::<usize>().ok())
        {
            let above = headings()
                .rfind(|(_, block, _)| block.lines.start < line && line <= source.file.len());
            found.extend(above.map(|(at, ..)| (index, Some(at))));
        } else {
            let wanted = naming::words_of(
                in_file
                    .filter(|rest| rest.starts_with('#'))
                    .unwrap_or(typed),
            );
            let is_meant = |title: &str| {
                [title, &naming::short(title)]
                    .iter()
                    .any(|form| naming::words_of(form) == wanted)
            };
            found.extend(
                headings()
                    .filter(|(.., title)| is_meant(title))
                    .map(|(at, ..)| (index, Some(at))),
            );
        }
    }
    if found.is_empty() {
        let titles = sources
            .iter()
            .flat_map(|source| &source.blocks)
            .filter_map(|block| Some(block.heading()?.1));
        let error = Error::not_found(format!("no always-loaded file has a section `{name}`"));
        return Err(match text::closest(paths::name(name), titles) {
            Some(title) => error.with_hint(format!("did you mean `{title}`?")),
            None => error,
        });
    }
    Ok(found)
}
