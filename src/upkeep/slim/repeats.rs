//! Text that two files say, where one of them is never loaded without the other.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::blocks::{Block, Kind, LABEL_LEVEL, after_list_marker};
use super::sessions::Session;
use super::sources::Source;
use super::wishes::Wish;
use crate::base::paths;
use crate::hosts::AGENTS_FILE;

/// Shorter text, such as "See below", recurs by chance.
const LEAST_WORDS: usize = 8;
/// A text is sought in only so many other files, or the work would grow with their square.
const MOST_KEEPERS: usize = 8;

/// Marks the sections of each source that another has too, and notes its other repeated blocks.
///
/// `sessions` must be all that the project has, or a host that is left out could lose the text.
pub fn mark(sources: &mut [Source], sessions: &[Session]) {
    if sources.len() < 2 {
        return;
    }
    let wordings: Vec<Vec<String>> = sources
        .iter()
        .map(|source| source.blocks.iter().map(wording).collect())
        .collect();
    let known: Vec<HashSet<&String>> = wordings
        .iter()
        .map(|wordings| wordings.iter().collect())
        .collect();
    // Every host may read AGENTS.md, so it gives nothing up. After it, the file that is loaded more.
    let mut order: Vec<usize> = (0..sources.len())
        .filter(|index| sources[*index].whole.is_none())
        .collect();
    let readers = |index: usize| {
        sessions
            .iter()
            .filter(|session| session.loads(&sources[index].path))
            .count()
    };
    order.sort_by_cached_key(|index| {
        (
            paths::name(&sources[*index].path) != AGENTS_FILE,
            std::cmp::Reverse(readers(*index)),
        )
    });

    // For each wording, the ranks in `order` of the first sources that have it.
    let mut holders: HashMap<&String, Vec<usize>> = HashMap::default();
    for (rank, &repeater) in order.iter().enumerate() {
        let mut sharing = BTreeSet::new();
        for &text in &known[repeater] {
            let earlier = holders.entry(text).or_default();
            sharing.extend(earlier.iter().copied());
            earlier.extend((earlier.len() < MOST_KEEPERS).then_some(rank));
        }
        for keeper in sharing.into_iter().map(|rank| order[rank]) {
            let is_covered = |session: &Session| {
                !session.loads(&sources[repeater].path)
                    || session.loads_unaided(&sources[keeper].path)
            };
            let is_shared = paths::name(&sources[repeater].path) == AGENTS_FILE;
            if sources[repeater].is_chosen && !is_shared && sessions.iter().all(is_covered) {
                let is_repeat: Vec<bool> = wordings[repeater]
                    .iter()
                    .map(|text| known[keeper].contains(text))
                    .collect();
                mark_source(&mut sources[repeater], &is_repeat, keeper);
            }
        }
    }
}

fn mark_source(source: &mut Source, is_repeat: &[bool], keeper: usize) {
    let blocks = &source.blocks;
    let is_heading = |index: usize| {
        blocks[index]
            .heading()
            .is_some_and(|(level, _)| level < LABEL_LEVEL)
    };
    let is_long = |index: usize| blocks[index].text.split_whitespace().count() >= LEAST_WORDS;
    let mut start = 0;
    for end in (1..=blocks.len()).filter(|end| *end == blocks.len() || is_heading(*end)) {
        let section = std::mem::replace(&mut start, end)..end;
        if section.clone().any(|index| source.wishes[index].is_some()) {
            continue;
        }
        let mut text = section.clone().filter(|index| !is_heading(*index));
        if text.clone().all(|index| is_repeat[index]) && text.clone().any(is_long) {
            // A heading that the other file words differently stays, so that no line is lost.
            section
                .filter(|index| is_repeat[*index])
                .for_each(|index| source.wishes[index] = Some(Wish::Repeat(keeper)));
        } else {
            let stands_alone = |index: usize| {
                let is_step = blocks[index]
                    .text
                    .trim_start()
                    .starts_with(|c: char| c.is_ascii_digit());
                matches!(blocks[index].kind, Kind::Paragraph | Kind::Item)
                    && !is_step
                    && !blocks[index].introduces_next()
            };
            let repeated = text
                .by_ref()
                .filter(|index| is_repeat[*index] && is_long(*index) && stands_alone(*index));
            source
                .repeated_blocks
                .extend(repeated.map(|index| (index, keeper)));
        }
    }
}

/// A block's text, without the marks and spacing that two copies may differ in.
fn wording(block: &Block) -> String {
    let text = match &block.kind {
        Kind::Heading { level, title } if *level < LABEL_LEVEL => return format!("# {title}"),
        Kind::Code { .. } => return block.text.trim_end().into(),
        Kind::Item => after_list_marker(&block.text).unwrap_or(&block.text),
        _ => &block.text,
    };
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
