//! The files as they would be if certain units left.

use std::ops::Range;

use foldhash::HashMap;

use super::blocks::{self, Kind, LABEL_LEVEL};
use super::lines::is_blank;
use super::links::{self, Anchors, Definitions};
use super::parts::{self, Homes, Part};
use super::record::{Change, Respelling};
use super::sessions::Session;
use super::signals::{Matter, StrongSentence};
use super::sources::{Source, Whole};
use super::wishes::Wish;
use super::{headings, map};
use crate::base::text;

/// All that is the same for every draft of one plan.
pub struct Material {
    pub sources: Vec<Source>,
    /// One for each source.
    pub definitions: Vec<Definitions>,
    pub homes: Homes,
    pub part_tokens: usize,
}

pub struct Draft<'a> {
    pub material: &'a Material,
    pub parts: Vec<Part>,
    pub repeats: Vec<Repeat>,
    pub anchors: Anchors,
}

/// Lines that are dropped, since another source has them.
pub struct Repeat {
    pub source: usize,
    pub lines: Range<usize>,
    pub keeper: usize,
}

/// A source as it is to be.
pub struct Rewritten {
    /// Without a byte-order mark.
    pub text: String,
    pub links: Vec<Respelling>,
    /// Each with the index of its part, for which it is still to be filled in.
    pub changes: Vec<(Change, Option<usize>)>,
}

/// Lines of a source and what takes their place.
struct Splice {
    lines: Range<usize>,
    /// With `\n` line ends.
    new: String,
    part: Option<usize>,
}

impl<'a> Draft<'a> {
    /// `leaves` has a flag for each unit of each source. Those of bare headings are worked out here.
    pub fn new(material: &'a Material, leaves: &[Vec<bool>], drops_repeats: bool) -> Self {
        let Material {
            sources,
            homes,
            part_tokens,
            ..
        } = material;
        let leaves: Vec<Vec<bool>> = sources
            .iter()
            .zip(leaves)
            .map(|(source, leaves)| with_headings(source, leaves))
            .collect();
        let mut repeats = Vec::new();
        for (index, source) in sources.iter().enumerate().filter(|_| drops_repeats) {
            repeats.extend(repeats_in(index, source, &leaves[index]));
        }
        let parts = parts::gather(sources, &leaves, homes, *part_tokens);
        let mut draft = Self {
            material,
            parts,
            repeats,
            anchors: Anchors::default(),
        };
        draft.anchors = draft.place_anchors();
        draft
    }

    /// What each of `sessions` would start with, if no host cut anything.
    pub fn totals(&self, sessions: &[&Session]) -> Vec<usize> {
        let mut totals: Vec<usize> = sessions
            .iter()
            .map(|session| session.total + session.cost_of_listing(&self.parts))
            .collect();
        for (index, source) in self.material.sources.iter().enumerate() {
            if !sessions.iter().any(|session| session.loads(&source.path)) {
                continue;
            }
            let text = self.loaded_text(index);
            for (session, total) in sessions.iter().zip(&mut totals) {
                for file in session.entries(&source.path) {
                    *total = *total + text.as_ref().map_or(0, |text| session.cost_of(file, text))
                        - file.tokens;
                }
            }
        }
        totals
    }

    /// A source's new text, with `\n` line ends. None if it is no longer loaded.
    pub fn loaded_text(&self, index: usize) -> Option<String> {
        let source = &self.material.sources[index];
        if source.whole.is_some() && self.parts_of(index).next().is_some() {
            return None;
        }
        let Rewritten { text, changes, .. } = self.rewrite(index);
        let mut text = text.replace("\r\n", "\n");
        if changes.is_empty() && source.file.lacks_last_line_end {
            text.pop();
        }
        Some(text)
    }

    fn parts_of(&self, source: usize) -> impl Iterator<Item = (usize, &Part)> {
        let start = self.parts.partition_point(|part| part.source < source);
        self.parts
            .iter()
            .enumerate()
            .skip(start)
            .take_while(move |(_, part)| part.source == source)
    }

    /// The strong rules in a part, each with whether the map repeats it.
    pub fn strong_rules(&self, part: &Part) -> Vec<(&'a StrongSentence, bool)> {
        let source = &self.material.sources[part.source];
        let mut rules = Vec::new();
        for unit in source.units[part.units.clone()]
            .iter()
            .filter(|unit| !unit.strong.is_empty())
        {
            let is_plainly_scoped = unit.matter == Matter::Area
                && !part.scope.is_empty()
                && !unit.mentions.scope().is_empty();
            let comes_back =
                is_plainly_scoped && !unit.strong.iter().any(StrongSentence::is_about_an_action);
            rules.extend(unit.strong.iter().map(|rule| (rule, !comes_back)));
        }
        rules
    }

    pub fn map_entry(&self, part: &Part, from: &str) -> String {
        let rules = self.strong_rules(part).into_iter();
        let repeated: Vec<&StrongSentence> = rules
            .filter_map(|(rule, stays)| stays.then_some(rule))
            .collect();
        map::entry(
            part,
            from,
            &self.material.sources[part.source].path,
            &repeated,
        )
    }

    pub fn rewrite(&self, index: usize) -> Rewritten {
        let source = &self.material.sources[index];
        let file = &source.file;
        let (mut lines, mut changes, mut copied) = (Vec::<String>::new(), Vec::new(), 0);
        let splices = self.splices(index);
        for (number, splice) in splices.iter().enumerate() {
            lines.extend_from_slice(&file.lines[copied..splice.lines.start]);
            copied = splice.lines.end;
            let is_followed = splices
                .get(number + 1)
                .is_some_and(|next| next.lines.start == copied);
            let is_after_text = lines.last().is_some_and(|last| !is_blank(last));
            let mut new = splice.new.as_str();
            if !is_after_text {
                new = new.strip_prefix('\n').unwrap_or(new);
            } else if new.is_empty() && !is_followed && needs_gap_before(source, copied) {
                new = "\n";
            }
            let text = if splice.part.is_some() {
                String::new()
            } else {
                file.exact(splice.lines.clone())
            };
            let change = Change {
                at: lines.len(),
                added: new.matches('\n').count(),
                text,
                ..Change::default()
            };
            changes.push((change, splice.part));
            lines.extend(new.split_inclusive('\n').map(|line| file.in_style(line)));
        }
        lines.extend_from_slice(&file.lines[copied..]);
        let (text, links) = links::mend(&lines.concat(), &source.path, &source.path, &self.anchors);
        Rewritten {
            text,
            links,
            changes,
        }
    }

    /// In order. New text that starts with an empty line gets it only after a line that is not.
    fn splices(&self, index: usize) -> Vec<Splice> {
        let source = &self.material.sources[index];
        if source.whole.is_some() {
            let scoped = self
                .parts_of(index)
                .filter(|(_, part)| !part.scope.is_empty());
            return scoped
                .map(|(_, part)| Splice {
                    lines: 0..0,
                    new: part.frontmatter(false) + "\n",
                    part: None,
                })
                .collect();
        }
        let cut = |lines: &Range<usize>, part| Splice {
            lines: lines.clone(),
            new: String::new(),
            part,
        };
        let mut splices: Vec<Splice> = self
            .parts_of(index)
            .map(|(number, part)| cut(&part.lines, Some(number)))
            .collect();
        splices.extend(
            self.repeats
                .iter()
                .filter(|repeat| repeat.source == index)
                .map(|repeat| cut(&repeat.lines, None)),
        );
        let mut entries: String = self
            .parts_of(index)
            .map(|(_, part)| self.map_entry(part, &source.path))
            .collect();
        entries += &self.unimport(source, &mut splices);
        splices.sort_by_key(|splice| splice.lines.start);

        let last_change = splices.last().map_or(0, |splice| splice.lines.end);
        let end = if blocks::ends_open(&source.blocks) {
            last_change
        } else {
            source.file.len()
        };
        let mut insertions = Vec::new();
        if !entries.is_empty() {
            insertions.push(match map::existing_end(&source.blocks) {
                Some(line) => (line, entries.clone()),
                None => (end, format!("\n{}", map::around(&entries, &source.blocks))),
            });
        }
        let stays = |line: usize| {
            let next = splices.partition_point(|splice| splice.lines.end <= line);
            splices
                .get(next)
                .is_none_or(|splice| !splice.lines.contains(&line))
        };
        let staying = (0..source.file.len())
            .filter(|line| stays(*line))
            .map(|line| source.file.lines[line].as_str());
        let definitions = self.material.definitions[index]
            .missing_from(&(staying.collect::<String>() + &entries), stays);
        insertions.extend((!definitions.is_empty()).then(|| (end, format!("\n{definitions}"))));
        splices.extend(insertions.into_iter().map(|(line, new)| Splice {
            lines: line..line,
            new,
            part: None,
        }));
        splices.sort_by_key(|splice| (splice.lines.start, splice.lines.end));
        splices
    }

    /// Turns the imports of the files that leave whole into links, and returns their map entries.
    fn unimport(&self, source: &Source, splices: &mut Vec<Splice>) -> String {
        let mut entries = String::new();
        let mut lines: HashMap<usize, String> = HashMap::default();
        for import in &source.imports {
            let is_linked = |part: &&Part| {
                matches!(
                    self.material.sources[part.source].whole,
                    Some(Whole::Linked { .. })
                )
            };
            let Some(part) = self
                .parts
                .iter()
                .filter(is_linked)
                .find(|part| part.path == import.target)
            else {
                continue;
            };
            let line = lines
                .entry(import.line)
                .or_insert_with(|| source.file.plain(import.line..import.line + 1));
            let link = format!(
                "[{}]({})",
                import.written,
                text::link_destination(&import.written)
            );
            *line = line.replacen(&format!("@{}", import.written), &link, 1);
            entries += &self.map_entry(part, &source.path);
        }
        splices.extend(lines.into_iter().map(|(line, new)| Splice {
            lines: line..line + 1,
            new,
            part: None,
        }));
        entries
    }

    /// A part's file, and the change that says how to take its text back.
    pub fn part_file(&self, part: &Part, change: Change) -> (String, Change) {
        let source = &self.material.sources[part.source];
        let is_filler = |line: &usize| is_blank(&source.file.lines[*line]);
        let mut end = part
            .lines
            .clone()
            .rfind(|line| !is_filler(line))
            .map_or(part.lines.end, |line| line + 1);
        // A rule that divided it from the next section would dangle.
        if end > part.lines.start + 2
            && source.file.lines[end - 1].trim() == "---"
            && is_filler(&(end - 2))
        {
            end -= 2;
        }
        let text = source.file.exact(part.lines.start..end);
        let (raised, has_title) = headings::fit(&text);
        let (body, links) = links::mend(
            &headings::raised(&text, raised),
            &source.path,
            &part.path,
            &self.anchors,
        );

        let mut head = format!(
            "\n{}",
            if has_title {
                String::new()
            } else {
                map::title(part)
            }
        );
        let definitions = self.material.definitions[part.source]
            .missing_from(&text, |line| part.lines.contains(&line));
        if !definitions.is_empty() {
            head += &(links::mend(&definitions, &source.path, &part.path, &self.anchors).0 + "\n");
        }
        let file = source.file.in_style(&(part.frontmatter(true) + &head)) + &body;
        let text = source.file.exact(end..part.lines.end);
        (
            file,
            Change {
                part: Some(part.path.clone()),
                head,
                raised,
                links,
                text,
                ..change
            },
        )
    }

    /// Headings that read alike are numbered within each file, so those that stay may change too.
    fn place_anchors(&self) -> Anchors {
        let (mut anchors, mut dropped) = (Anchors::default(), Vec::new());
        let sources = &self.material.sources;
        for (index, source) in sources
            .iter()
            .enumerate()
            .filter(|(_, source)| source.whole.is_none())
        {
            let mut counts: HashMap<(Option<&str>, String), usize> = HashMap::default();
            let mut numbered = |file, anchor: &String| {
                let count = counts
                    .entry((file, anchor.clone()))
                    .and_modify(|count| *count += 1)
                    .or_insert(0);
                if *count == 0 {
                    anchor.clone()
                } else {
                    format!("{anchor}-{count}")
                }
            };
            let mut parts = self.parts_of(index).map(|(_, part)| part).peekable();
            for block in &source.blocks {
                while parts
                    .next_if(|part| part.lines.end <= block.lines.start)
                    .is_some()
                {}
                let part = parts
                    .peek()
                    .filter(|part| part.lines.contains(&block.lines.start));
                let holder = part.map_or(&source.path, |part| &part.path);
                let heading = block.heading().filter(|(level, _)| *level < LABEL_LEVEL);
                let html = links::html_anchors(if block.is_code() { "" } else { &block.text });
                for anchor in heading
                    .map(|(_, title)| links::anchor_of(title))
                    .into_iter()
                    .chain(html)
                {
                    let old = numbered(None, &anchor);
                    let repeat = self.repeats.iter().find(|repeat| {
                        repeat.source == index && repeat.lines.contains(&block.lines.start)
                    });
                    let keys = source.names.iter().map(|name| (name.clone(), old.clone()));
                    if let Some(repeat) = repeat {
                        dropped.extend(keys.map(|key| {
                            (key, (sources[repeat.keeper].path.clone(), anchor.clone()))
                        }));
                        continue;
                    }
                    let new = numbered(Some(holder), &anchor);
                    for key in keys {
                        let file = if part.is_some() {
                            holder.clone()
                        } else {
                            key.0.clone()
                        };
                        anchors.insert(key, (file, new.clone()));
                    }
                }
            }
        }
        for (key, twin) in dropped {
            let place = anchors.get(&twin).cloned().unwrap_or(twin);
            anchors.insert(key, place);
        }
        anchors
    }
}

/// `leaves`, with each bare heading leaving if all that is under it does.
fn with_headings(source: &Source, leaves: &[bool]) -> Vec<bool> {
    let mut leaves = leaves.to_vec();
    let mut has_staying_text = vec![false; leaves.len()];
    for (index, unit) in source.units.iter().enumerate().rev() {
        if unit.is_heading {
            // It goes with the unit after it, so that one must leave in the same way.
            let is_repeat =
                |index: usize| matches!(source.units[index].wish, Some(Wish::Repeat(_)));
            let next_leaves =
                leaves.get(index + 1) == Some(&true) && (is_repeat(index) || !is_repeat(index + 1));
            leaves[index] =
                next_leaves && !has_staying_text[index] && unit.wish != Some(Wish::Keep);
        }
        if let Some(parent) = unit.parent.filter(|_| !leaves[index]) {
            has_staying_text[parent] = true;
        }
    }
    leaves
}

fn repeats_in(index: usize, source: &Source, leaves: &[bool]) -> Vec<Repeat> {
    let mut found: Vec<(Range<usize>, usize)> = Vec::new();
    for (unit, leaves) in source.units.iter().zip(leaves) {
        if let Some(Wish::Repeat(keeper)) = unit.wish {
            found.extend(leaves.then(|| (unit.lines.clone(), keeper)));
        } else if !leaves && unit.wish.is_none() {
            let inside = source
                .repeated_blocks
                .iter()
                .filter(|(block, _)| unit.blocks.contains(block));
            found.extend(
                inside.map(|(block, keeper)| (source.blocks[*block].lines.clone(), *keeper)),
            );
        }
    }
    found.sort_by_key(|(lines, _)| lines.start);
    found.dedup_by_key(|(lines, _)| lines.start);
    let mut repeats: Vec<Repeat> = Vec::new();
    for (lines, keeper) in found {
        match repeats
            .last_mut()
            .filter(|last| last.lines.end == lines.start && last.keeper == keeper)
        {
            Some(last) => last.lines.end = lines.end,
            None => repeats.push(Repeat {
                source: index,
                lines,
                keeper,
            }),
        }
    }
    repeats
}

/// Whether the block at `line` would run into the text before it. List items may touch.
fn needs_gap_before(source: &Source, line: usize) -> bool {
    let block = source.blocks.get(
        source
            .blocks
            .partition_point(|block| block.lines.start < line),
    );
    block.is_some_and(|block| block.kind != Kind::Item)
}
