//! What a unit needs around it to be understood.

use std::iter::successors;

use crate::document::units::UnitKind;
use crate::find::passages::Source;

/// A procedure up to this size comes whole with any of its steps.
const PROCEDURE_BYTES: usize = 1200;
/// A list or a table up to this size comes whole with the sentence that announces it.
const ANNOUNCED_BYTES: usize = 600;
/// A paragraph up to this size comes whole with any of its sentences.
const PARAGRAPH_BYTES: usize = 600;
/// What stands between a unit and its heading comes with it, up to this size.
const LEAD_IN_BYTES: usize = 400;

/// How the units of one document depend on each other.
pub struct Context<'s> {
    source: &'s Source<'s>,
    /// For each unit, the one that it hangs on: a row's header, an item's parent, or the sentence
    /// that introduces a command or a list.
    leaders: Vec<Option<usize>>,
}

impl<'s> Context<'s> {
    pub fn of(source: &'s Source<'s>) -> Self {
        let mut leaders: Vec<Option<usize>> = Vec::with_capacity(source.units.len());
        let mut open_items: Vec<usize> = Vec::new();
        // The last unit with content, and the first unit of its block.
        let mut previous: Option<(usize, usize)> = None;
        for (index, unit) in source.units.iter().enumerate() {
            if source.before(index).is_none() || unit.kind == UnitKind::Heading {
                open_items.clear();
                previous = None;
            }
            if !unit.kind.is_content() {
                leaders.push(None);
                continue;
            }
            let previous_block = previous.map(|(_, block)| block);
            if let Some(block) = previous_block.filter(|_| unit.continues) {
                leaders.push(if unit.kind.is_list_item() {
                    Some(block)
                } else {
                    leaders[block]
                });
                previous = Some((index, block));
                continue;
            }
            let sibling = open_items
                .iter()
                .copied()
                .rfind(|item| source.units[*item].indent == unit.indent);
            open_items.retain(|item| source.units[*item].indent < unit.indent);
            let parent = open_items.last().copied();
            let last = previous.map(|(last, _)| last);
            let introduction = last.filter(|last| announces(source, *last));
            let kind_of = |unit: usize| source.units[unit].kind;
            leaders.push(match (unit.kind, previous_block) {
                (UnitKind::Row, Some(above)) if kind_of(above) == UnitKind::Row => leaders[above],
                (UnitKind::Row, above) => above,
                (UnitKind::Code, _) => last
                    .filter(|last| kind_of(*last) != UnitKind::Code)
                    .or(parent),
                (UnitKind::Item | UnitKind::Step, _) => match sibling {
                    Some(sibling) => leaders[sibling],
                    None => parent.or(introduction),
                },
                _ => introduction.or(parent),
            });
            if unit.kind.is_list_item() {
                open_items.push(index);
            }
            previous = Some((index, index));
        }
        Self { source, leaders }
    }

    /// `unit` and those that it hangs on, without which it would mislead.
    pub fn essential(&self, unit: usize) -> Vec<usize> {
        /// Paragraphs that each end in a colon make a chain of any length.
        const MAX_UNITS: usize = 6;
        successors(Some(unit), |unit| self.leaders[*unit])
            .take(MAX_UNITS)
            .collect()
    }

    /// Those, the rest of its paragraph or procedure, what it announces, and a short lead-in.
    pub fn complete(&self, unit: usize) -> Vec<usize> {
        let mut units = self.essential(unit);
        if let Some(&step) = units
            .iter()
            .find(|unit| self.source.units[**unit].kind == UnitKind::Step)
        {
            units.extend(self.procedure(step));
        }
        let paragraph = self.paragraph(unit);
        let last = paragraph.iter().copied().fold(unit, usize::max);
        units.extend(paragraph);
        if announces(self.source, last) || self.source.units[last].kind == UnitKind::TableHead {
            units.extend(self.announced_by(last));
        }
        let first = units.iter().copied().fold(unit, usize::min);
        units.extend(self.lead_in(first));
        units
    }

    /// The units that follow `unit` in its section, as far as they fit in `max_bytes`.
    pub fn sequel(&self, unit: usize, max_bytes: usize) -> Vec<usize> {
        let (source, mut bytes) = (self.source, 0);
        let fits = |next: &usize| {
            bytes += source.units[*next].range.len();
            source.units[*next].kind != UnitKind::Heading && bytes <= max_bytes
        };
        let following = successors(source.after(unit), |unit| source.after(*unit));
        let mut units: Vec<usize> = following.take_while(fits).collect();
        let is_loose_end =
            |last: &mut usize| !source.units[*last].kind.is_content() || announces(source, *last);
        while units.pop_if(is_loose_end).is_some() {}
        units
    }

    /// The sentences of the block that `unit` is part of, unless it is long.
    fn paragraph(&self, unit: usize) -> Vec<usize> {
        let source = self.source;
        let continues = |unit: &usize| source.units[*unit].continues;
        let earlier = successors(Some(unit), |unit| {
            source.before(*unit).filter(|_| continues(unit))
        });
        let later = successors(source.after(unit), |unit| source.after(*unit));
        self.all_within(earlier.chain(later.take_while(continues)), PARAGRAPH_BYTES)
            .unwrap_or_default()
    }

    /// What stands between `unit` and the heading above it, unless that is much.
    fn lead_in(&self, unit: usize) -> Vec<usize> {
        let source = self.source;
        let is_heading = |unit: &usize| source.units[*unit].kind == UnitKind::Heading;
        let earlier = successors(source.before(unit), |unit| source.before(*unit));
        let between = earlier.take_while(|unit| !is_heading(unit));
        let between = self.all_within(between, LEAD_IN_BYTES).unwrap_or_default();
        let above = between.last().and_then(|first| source.before(*first));
        if above.is_some_and(|above| is_heading(&above)) {
            between
        } else {
            Vec::new()
        }
    }

    /// The numbered list around `step`, with all that stands between its steps, unless it is long.
    fn procedure(&self, step: usize) -> Vec<usize> {
        let (source, indent) = (self.source, self.source.units[step].indent);
        let belongs = |index: &usize| {
            let unit = &source.units[*index];
            match unit.kind {
                UnitKind::Heading => false,
                UnitKind::Step | UnitKind::Code | UnitKind::Markup => unit.indent >= indent,
                _ => unit.indent > indent,
            }
        };
        let earlier =
            successors(source.before(step), |unit| source.before(*unit)).take_while(belongs);
        let later = successors(Some(step), |unit| source.after(*unit)).take_while(belongs);
        self.all_within(earlier.chain(later), PROCEDURE_BYTES)
            .unwrap_or_default()
    }

    /// What hangs on `unit`: all of it if that is short, else its start.
    fn announced_by(&self, unit: usize) -> Vec<usize> {
        let source = self.source;
        let following = successors(source.after(unit), |unit| source.after(*unit));
        let dependents = following
            .filter(|next| !matches!(source.units[*next].kind, UnitKind::Markup | UnitKind::Noise))
            .take_while(|next| self.essential(*next).contains(&unit));
        self.all_within(dependents.clone(), ANNOUNCED_BYTES)
            .unwrap_or_else(|| dependents.take(1).collect())
    }

    fn all_within(
        &self,
        units: impl Iterator<Item = usize>,
        max_bytes: usize,
    ) -> Option<Vec<usize>> {
        let mut bytes = 0;
        let if_it_fits = |unit: usize| {
            bytes += self.source.units[unit].range.len();
            (bytes <= max_bytes).then_some(unit)
        };
        units.map(if_it_fits).collect()
    }
}

/// Whether a unit ends in a colon, and so is incomplete without what follows.
fn announces(source: &Source, unit: usize) -> bool {
    let text = source.text_of(unit).trim_end().trim_end_matches(['*', '_']);
    source.units[unit].kind != UnitKind::Code && text.ends_with([':', '：'])
}
