//! Chooses the units that leave: those of least worth, and no more of them than the goal needs.

use super::draft::{Draft, Material};
use super::sessions::Session;
use super::signals::Matter;
use super::sources::{Source, Whole};
use super::units::Unit;
use super::wishes::Wish;

/// About what a part's line in the map costs, which a unit that comes back may free.
const ENTRY_TOKENS: usize = 60;
/// Each try counts the files again, so their number is bounded.
const MOST_RETURN_TRIES: usize = 48;

/// The index of a source, and of a unit in it.
type Place = (usize, usize);

pub struct Choice<'a> {
    material: &'a Material,
    sessions: &'a [&'a Session],
    goal: usize,
    leaves: Vec<Vec<bool>>,
    drops_repeats: bool,
}

/// The draft that meets `goal` in all `sessions`, or else comes near it.
pub fn choose<'a>(material: &'a Material, sessions: &'a [&'a Session], goal: usize) -> Draft<'a> {
    let leaves = material
        .sources
        .iter()
        .map(|source| vec![false; source.units.len()])
        .collect();
    let mut choice = Choice {
        material,
        sessions,
        goal,
        leaves,
        drops_repeats: false,
    };
    choice.set(&choice.places(|wish| wish == Some(Wish::Move)), true);
    if choice.totals().iter().all(|total| *total <= goal) {
        return choice.draft();
    }
    choice.drops_repeats = true;
    choice.set(
        &choice.places(|wish| matches!(wish, Some(Wish::Repeat(_)))),
        true,
    );

    let mut order = choice.places(|wish| wish.is_none());
    order.sort_by(|one, other| {
        choice
            .unit(*one)
            .worth
            .total_cmp(&choice.unit(*other).worth)
    });
    for session in 0..sessions.len() {
        choice.bring_under_goal(session, &order);
    }
    choice.return_what_fits(&order);
    choice.draft()
}

impl<'a> Choice<'a> {
    fn bring_under_goal(&mut self, session: usize, order: &[Place]) {
        let is_loaded =
            |place: &&Place| self.sessions[session].loads(&self.material.sources[place.0].path);
        let candidates: Vec<Place> = order
            .iter()
            .filter(is_loaded)
            .filter(|place| !self.has_left(**place))
            .copied()
            .collect();
        let goal = self.goal;
        let mut fits_without = |count: usize| {
            self.set(&candidates[..count], true);
            let total = self.draft().totals(&self.sessions[session..=session])[0];
            self.set(&candidates[..count], false);
            total <= goal
        };
        let count = if fits_without(0) {
            0
        } else if fits_without(candidates.len()) {
            let counts: Vec<usize> = (0..candidates.len()).collect();
            counts.partition_point(|count| !fits_without(*count))
        } else {
            // The brief and the commands are not given up for a goal that is missed anyway.
            let is_core = |place: &Place| {
                matches!(
                    self.unit(*place).matter,
                    Matter::Overview | Matter::Commands
                ) && self.unit(*place).follows.is_none()
            };
            let others: Vec<Place> = candidates
                .into_iter()
                .filter(|place| !is_core(place))
                .collect();
            return self.set(&others, true);
        };
        self.set(&candidates[..count], true);
    }

    /// The last unit that left may have been large, which leaves room for smaller ones.
    fn return_what_fits(&mut self, order: &[Place]) {
        let mut totals = self.totals();
        let mut tries = 0;
        for &place in order.iter().rev() {
            let (source, unit) = (&self.material.sources[place.0], self.unit(place));
            let loading = self
                .sessions
                .iter()
                .zip(&totals)
                .filter(|(session, _)| session.loads(&source.path));
            let room = loading
                .map(|(_, total)| self.goal.saturating_sub(*total))
                .min()
                .unwrap_or(0);
            let is_stranded = unit
                .follows
                .is_some_and(|before| self.has_left((place.0, before)));
            if !self.has_left(place)
                || unit.tokens > room + ENTRY_TOKENS
                || is_stranded
                || self.would_split_a_part(place)
            {
                continue;
            }
            self.set(&[place], false);
            let new_totals = self.totals();
            if new_totals
                .iter()
                .zip(&totals)
                .all(|(new, old)| *new <= self.goal.max(*old))
            {
                totals = new_totals;
            } else {
                self.set(&[place], true);
            }
            tries += 1;
            if tries == MOST_RETURN_TRIES {
                break;
            }
        }
    }

    /// Whether a scrap of reference would stay alone, between neighbours that leave.
    fn would_split_a_part(&self, (source, index): Place) -> bool {
        let unit = self.unit((source, index));
        let units = &self.material.sources[source].units;
        let has_left = |index: usize| {
            units
                .get(index)
                .is_none_or(|unit| unit.is_heading || self.leaves[source][index])
        };
        let is_reference = matches!(unit.matter, Matter::Area | Matter::Reference);
        is_reference && unit.parent.is_some() && has_left(index - 1) && has_left(index + 1)
    }

    /// The units that can leave and whose wish passes the test.
    fn places(&self, passes: impl Fn(Option<Wish>) -> bool) -> Vec<Place> {
        let sources = self
            .material
            .sources
            .iter()
            .enumerate()
            .filter(|(_, source)| self.can_change(source));
        let units = sources.flat_map(|(at, source)| {
            source
                .units
                .iter()
                .enumerate()
                .map(move |(index, unit)| ((at, index), unit))
        });
        units
            .filter(|(_, unit)| !unit.is_heading && passes(unit.wish))
            .map(|(place, _)| place)
            .collect()
    }

    /// An imported file leaves whole only if a file that can change imports it, outside any managed block.
    fn can_change(&self, source: &Source) -> bool {
        let can_unimport = |importer: &Source| {
            let mut imports = importer
                .imports
                .iter()
                .filter(|import| import.target == source.path)
                .peekable();
            importer.whole.is_none()
                && imports.peek().is_some()
                && imports.all(|import| !importer.is_managed(import.line))
        };
        let needs_importer = matches!(source.whole, Some(Whole::Linked { .. }));
        let importers = self.material.sources.iter().filter(|other| {
            other
                .imports
                .iter()
                .any(|import| import.target == source.path)
        });
        let mut importers = importers.peekable();
        source.is_chosen
            && (!needs_importer || (importers.peek().is_some() && importers.all(can_unimport)))
    }

    fn unit(&self, (source, index): Place) -> &'a Unit {
        &self.material.sources[source].units[index]
    }

    fn has_left(&self, (source, index): Place) -> bool {
        self.leaves[source][index]
    }

    fn set(&mut self, places: &[Place], leaves: bool) {
        places
            .iter()
            .for_each(|(source, index)| self.leaves[*source][*index] = leaves);
    }

    fn draft(&self) -> Draft<'a> {
        Draft::new(self.material, &self.leaves, self.drops_repeats)
    }

    fn totals(&self) -> Vec<usize> {
        self.draft().totals(self.sessions)
    }
}
