//! Divides a file into units, each of which stays or leaves as one.
//!
//! A section is one unit if it is small enough. A larger one is divided by its subsections, then by
//! its bold labels, and last between its paragraphs and list items.

use std::ops::Range;

use super::blocks::{Block, Kind, LABEL_LEVEL};
use super::naming;
use super::scope::{Mentions, Tree};
use super::signals::{self, Matter, StrongSentence};
use super::wishes::Wish;

const LONGEST_OPENING_TOKENS: usize = 300;

pub struct Unit {
    pub blocks: Range<usize>,
    pub lines: Range<usize>,
    pub tokens: usize,
    /// The headings above its text, outermost first, its own included.
    pub trail: Vec<String>,
    /// For a later stretch of a divided section, what it is about.
    pub topic: Option<String>,
    /// Whether it is only a heading, which leaves when all that is under it does.
    pub is_heading: bool,
    /// The heading unit that it stands under.
    pub parent: Option<usize>,
    /// The stretch before it in the same section, without which it would make no sense.
    pub follows: Option<usize>,
    pub wish: Option<Wish>,
    pub matter: Matter,
    pub worth: f32,
    pub mentions: Mentions,
    pub strong: Vec<StrongSentence>,
}

pub struct Divider<'a> {
    pub blocks: &'a [Block],
    /// One for each block.
    pub wishes: &'a [Option<Wish>],
    pub tree: &'a Tree,
    /// The size above which a section is divided.
    pub part_tokens: usize,
}

/// Where in the outline a stretch of blocks stands.
#[derive(Clone)]
struct Position {
    trail: Vec<String>,
    parent: Option<usize>,
}

/// The first heading, if all the rest of the file stands under it.
pub fn title_of(blocks: &[Block]) -> Option<(usize, &str)> {
    let mut headings = blocks
        .iter()
        .enumerate()
        .filter_map(|(index, block)| Some((index, block.heading()?)));
    let (index, (level, title)) = headings.next()?;
    let is_first = blocks[..index]
        .iter()
        .all(|block| matches!(block.kind, Kind::Managed | Kind::Other));
    (is_first && level <= 2 && headings.all(|(_, (other, _))| other > level))
        .then_some((index, title))
}

/// The end of the section whose heading is the block `start`.
pub fn section_end(blocks: &[Block], start: usize) -> usize {
    let level = blocks[start].heading().map_or(0, |(level, _)| level);
    let ends_it = |index: &usize| {
        blocks[*index]
            .heading()
            .is_some_and(|(other, _)| other <= level)
    };
    (start + 1..blocks.len())
        .find(ends_it)
        .unwrap_or(blocks.len())
}

impl Divider<'_> {
    /// The units after the file's title, in order. `trail` names the file, if its name says anything.
    pub fn divide(&self, trail: Vec<String>) -> Vec<Unit> {
        let start = title_of(self.blocks).map_or(0, |(index, _)| index + 1);
        let mut units = Vec::new();
        self.contents(
            start..self.blocks.len(),
            &Position {
                trail,
                parent: None,
            },
            &mut units,
        );
        let mut tokens_above = 0;
        for unit in &mut units {
            unit.worth += signals::worth_of_place(tokens_above);
            tokens_above += unit.tokens;
        }
        units
    }

    /// All of the file as one unit.
    pub fn whole(&self, name: String) -> Unit {
        self.unit(
            0..self.blocks.len(),
            &Position {
                trail: vec![name],
                parent: None,
            },
        )
    }

    /// Adds what stands under a heading: its own text, then its subsections.
    fn contents(&self, range: Range<usize>, position: &Position, units: &mut Vec<Unit>) {
        let level = |index: &usize| self.blocks[*index].heading().map(|(level, _)| level);
        let first_heading = range
            .clone()
            .find(|index| level(index).is_some_and(|level| level < LABEL_LEVEL));
        let own = range.start..first_heading.unwrap_or(range.end);
        let first_label = own.clone().find(|index| level(index).is_some());
        let uses_labels = self.tokens(&own) > self.part_tokens || !self.is_uniform(&own);
        let mut next = first_label.filter(|_| uses_labels).unwrap_or(own.end);
        self.text(range.start..next, position, units);
        while next < range.end {
            let end = section_end(self.blocks, next).min(range.end);
            // Tools add their blocks after whatever section comes last.
            let own_end = (next..end)
                .rfind(|index| self.blocks[*index].kind != Kind::Managed)
                .map_or(end, |last| last + 1);
            self.section(next..own_end, position, units);
            self.text(own_end..end, position, units);
            next = end;
        }
    }

    fn section(&self, range: Range<usize>, outer: &Position, units: &mut Vec<Unit>) {
        let heading = &self.blocks[range.start];
        let mut position = outer.clone();
        position
            .trail
            .extend(heading.heading().map(|(_, title)| title.to_owned()));
        let is_small = self.tokens(&range) <= self.part_tokens && self.is_uniform(&range);
        let body = range.start + 1..range.end;
        if body.is_empty() || (is_small && !self.hides_commands(&body, &position)) {
            units.push(self.unit(range, &position));
        } else if heading.is_only_a_heading() {
            units.push(Unit {
                is_heading: true,
                ..self.unit(range.start..body.start, &position)
            });
            position.parent = Some(units.len() - 1);
            self.contents(body, &position, units);
        } else {
            self.text(range, &position, units);
        }
    }

    /// Adds text that has no subsections, in as few stretches as will do.
    fn text(&self, range: Range<usize>, position: &Position, units: &mut Vec<Unit>) {
        let all_tokens = self.tokens(&range);
        let is_huge = all_tokens > self.part_tokens + self.part_tokens / 2;
        let is_long_opening = position.trail.is_empty() && all_tokens > LONGEST_OPENING_TOKENS;
        let end_of_lead = self
            .end_of_commands(&range, position)
            .or(is_long_opening.then_some(range.start + 1));
        let (mut start, mut tokens) = (range.start, 0);
        let (mut previous, mut count): (Option<usize>, usize) = (None, 1);
        for index in range.clone() {
            tokens += self.blocks[index].tokens;
            let next = index + 1;
            let is_full = || is_huge && tokens + self.blocks[next].tokens > self.part_tokens;
            let ends = next == range.end
                || self.wishes[next] != self.wishes[index]
                || ((end_of_lead == Some(next) || is_full()) && self.can_cut_before(next));
            if !ends {
                continue;
            }
            let mut unit = self.unit(start..next, position);
            if unit.wish == Some(Wish::Fixed) && self.blocks[start].kind == Kind::Managed {
                unit.parent = None;
            } else {
                if previous.is_some()
                    || (position.trail.is_empty() && unit.matter != Matter::Overview)
                {
                    count += 1;
                    let fallback = || {
                        if end_of_lead == Some(start) {
                            "details".into()
                        } else {
                            format!("part {count}")
                        }
                    };
                    unit.topic =
                        Some(naming::topic_of(&self.blocks[start..next]).unwrap_or_else(fallback));
                }
                if let Some(before) = previous {
                    if unit.mentions.scope().is_empty() {
                        unit.mentions.extend(&units[before].mentions);
                    }
                    unit.worth = unit.worth.min(units[before].worth - f32::EPSILON.sqrt());
                }
                unit.follows = previous.replace(units.len());
            }
            units.push(unit);
            (start, tokens) = (next, 0);
        }
    }

    /// Whether everyday commands are a small share of a section, and would leave with the rest of it.
    fn hides_commands(&self, body: &Range<usize>, position: &Position) -> bool {
        let has_commands = |start: usize| {
            let Some((_, title)) = self.blocks[start]
                .heading()
                .filter(|(level, _)| *level < LABEL_LEVEL)
            else {
                return false;
            };
            let trail = [&position.trail[..], &[title.to_owned()]].concat();
            signals::are_everyday_commands(
                &self.blocks[start..section_end(self.blocks, start)],
                &trail,
            )
        };
        !signals::are_everyday_commands(&self.blocks[body.clone()], &position.trail)
            && (self.end_of_commands(body, position).is_some() || body.clone().any(has_commands))
    }

    /// Where everyday commands end, if they open `range` and much prose follows them.
    fn end_of_commands(&self, range: &Range<usize>, position: &Position) -> Option<usize> {
        let is_shell = |index: &usize| self.blocks[*index].kind == Kind::Code { is_shell: true };
        let end = range.clone().take(2).find(is_shell)? + 1;
        let are_commands = |range: Range<usize>| {
            signals::are_everyday_commands(&self.blocks[range], &position.trail)
        };

        (are_commands(range.start..end) && !are_commands(range.clone())).then_some(end)
    }

    /// Code and tables belong to the words before them.
    fn can_cut_before(&self, index: usize) -> bool {
        let starts_a_thought = matches!(
            self.blocks[index].kind,
            Kind::Paragraph | Kind::Item | Kind::Heading { .. }
        );
        starts_a_thought && !self.blocks[index - 1].introduces_next()
    }

    fn unit(&self, range: Range<usize>, position: &Position) -> Unit {
        let blocks = &self.blocks[range.clone()];
        let mut mentions = Mentions::default();
        blocks
            .iter()
            .for_each(|block| mentions.extend(&self.tree.mentions(&block.text)));
        if let Some(heading) = position
            .trail
            .last()
            .map(|heading| naming::short(heading))
            .filter(|heading| !signals::is_common_heading(heading))
        {
            mentions.extend(&self.tree.namesakes(&naming::words_of(&heading)));
        }
        let (matter, worth) = signals::judge(blocks, &position.trail, mentions.count());
        Unit {
            lines: blocks[0].lines.start..blocks[blocks.len() - 1].lines.end,
            tokens: self.tokens(&range),
            trail: position.trail.clone(),
            topic: None,
            is_heading: false,
            parent: position.parent,
            follows: None,
            wish: self.wishes[range.start],
            matter,
            worth,
            mentions,
            strong: signals::strong_sentences(blocks),
            blocks: range,
        }
    }

    fn tokens(&self, range: &Range<usize>) -> usize {
        self.blocks[range.clone()]
            .iter()
            .map(|block| block.tokens)
            .sum()
    }

    fn is_uniform(&self, range: &Range<usize>) -> bool {
        self.wishes[range.clone()]
            .windows(2)
            .all(|pair| pair[0] == pair[1])
    }
}
