//! Joins the chosen units into parts, and holds the printed text to the cap by counting it.

use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::choose::{self, FILLER_BAR, Pick, RankedUnit};
use super::sources::Sources;
use super::{Edge, Footer, LoadNote, LoadReport, LoadRequest, Omitted, Part};
use crate::base::text;
use crate::document::Outline;
use crate::document::passage::Lead;
use crate::document::units::UnitKind;
use crate::find::passages::Source;
use crate::find::{names, place};
use crate::index::{Entry, View};

/// How many omitted passages the report holds, and how many the footer names if it has the room.
const OMITTED: usize = 10;
const NAMED: usize = 3;
/// A passage that was left out is named if it has this share of the best score. The share starts
/// lower, and reaches that after so many tokens: a short answer is likelier to lack something.
const CLOSE_SHARE: f32 = 0.92;
const FULL_ANSWER_TOKENS: f32 = 400.0;
/// A longer passage is not worth pointing to as a whole.
const MAX_POINTED_TOKENS: usize = 2000;

pub struct Assembler<'s> {
    pub view: View<'s>,
    pub request: &'s LoadRequest,
    pub sources: &'s Sources<'s>,
    pub print: &'s dyn Fn(&LoadReport) -> String,
}

/// For each source that has any, its chosen units.
type Chosen = HashMap<usize, BTreeSet<usize>>;

impl Assembler<'_> {
    /// The chooser's costs are close but not exact, so this gives things up until the count fits:
    /// footer lines down to one, then the least valuable picks, then the rest of the footer.
    pub fn within_limit(&self, mut picks: Vec<Pick>) -> LoadReport {
        let limit = self.request.limit();
        loop {
            let mut report = self.report(&picks);
            let most_named = self.worth_naming(&report);
            let fewest_named = most_named.min(usize::from(picks.len() > 1));
            let last_resorts = [Footer::FirstNote, Footer::None]
                .into_iter()
                .filter(|_| picks.len() <= 1);
            for footer in (fewest_named..=most_named)
                .rev()
                .map(Footer::Naming)
                .chain(last_resorts)
            {
                report.footer = footer;
                report.tokens = self.view.tokenizer().count(&(self.print)(&report));
                if report.tokens <= limit {
                    return report;
                }
            }
            let mut excess = report.tokens - limit;
            while let Some(pick) = picks.pop() {
                excess = excess.saturating_sub(pick.cost);
                if excess == 0 || picks.len() == 1 {
                    break;
                }
            }
        }
    }

    /// How many omitted passages the footer should name. Where the answer stopped because the rest
    /// was unlikely to help, that is none, unless one came close to the best or the answer is short.
    fn worth_naming(&self, report: &LoadReport) -> usize {
        let given: usize = report.parts.iter().map(|part| part.tokens).sum();
        let fullness = (given as f32 / FULL_ANSWER_TOKENS).min(1.0);
        let bar = FILLER_BAR + (CLOSE_SHARE - FILLER_BAR) * fullness * fullness;
        let is_close = report
            .omitted
            .first()
            .is_some_and(|next| next.relevance >= bar);
        if self.request.tokens.is_some() {
            NAMED
        } else {
            usize::from(is_close)
        }
    }

    fn report(&self, picks: &[Pick]) -> LoadReport {
        let (mut chosen, mut order) = (Chosen::default(), Vec::new());
        for pick in picks {
            if !chosen.contains_key(&pick.source) {
                order.push(pick.source);
            }
            chosen.entry(pick.source).or_default().extend(&pick.units);
        }
        let list = &self.sources.list;
        let best = list
            .iter()
            .map(Source::best_score)
            .fold(f32::MIN_POSITIVE, f32::max);
        let mut parts = Vec::new();
        for index in &order {
            let is_rule = self.sources.rules.contains(&list[*index].entry);
            let relevance = if is_rule {
                1.0
            } else {
                list[*index].best_score() / best
            };
            parts.extend(self.parts(&list[*index], &chosen[index], relevance));
        }
        if let (Some(index), [best, others @ ..]) = (order.first(), &mut parts[..]) {
            let end = end_of_section(&list[*index].outline, best.end_line);
            let is_taken_up = |next: &Part| next.path == best.path && next.start_line <= end;
            let is_left_open = best.end == Edge::Cut && !others.first().is_some_and(is_taken_up);
            best.goes_on_to = Some(end).filter(|end| is_left_open && *end > best.end_line);
        }
        let (governing, omitted) = (self.omitted_rules(&chosen), self.omitted_passages(&chosen));
        let mut notes = self.sources.notes.clone();
        if parts.is_empty() && self.sources.is_relevant {
            notes.insert(0, LoadNote::NothingFits);
        }
        let given = order
            .iter()
            .filter(|index| list[**index].best_score() > 0.0)
            .count();
        LoadReport {
            tokens: 0,
            limit: self.request.limit(),
            estimated: self.view.tokenizer().is_estimate(),
            parts,
            governing,
            omitted,
            more: self.sources.total.saturating_sub(given),
            notes,
            footer: Footer::None,
        }
    }

    /// One part for each run of neighbouring units.
    fn parts(&self, source: &Source, chosen: &BTreeSet<usize>, relevance: f32) -> Vec<Part> {
        let mut units = chosen.clone();
        units.extend(
            chosen
                .iter()
                .flat_map(|unit| opening_of_section(source, *unit)),
        );
        let units = Vec::from_iter(units);
        let runs: Vec<(usize, usize)> = units
            .chunk_by(|a, b| source.after(*a) == Some(*b))
            .map(|run| (run[0], run[run.len() - 1]))
            .collect();
        let bytes_of = |(first, last): &(usize, usize)| {
            source.units[*first].range.start..source.units[*last].range.end
        };
        let ranges: Vec<Range<usize>> = runs.iter().map(bytes_of).collect();
        let lines = place::lines_of_all(&source.outline.text, &ranges);

        let mut parts = Vec::new();
        for ((&(first, last), range), lines) in runs.iter().zip(ranges).zip(lines) {
            let text = source.outline.text[range].trim_end().to_owned() + "\n";
            let (start, end) = (start_edge(source, first), end_edge(source, last));
            let mut trail = source.outline.trail(source.units[first].passage);
            if trail.first().is_some_and(|top| top == source.entry.title()) {
                trail.remove(0);
            }
            parts.push(Part {
                path: source.entry.path().into(),
                title: source.entry.title().into(),
                state: source.entry.state().map(String::from),
                start_line: *lines.start(),
                end_line: *lines.end(),
                trail,
                cut: [start, end]
                    .iter()
                    .any(|edge| matches!(edge, Edge::Cut | Edge::CutInCode)),
                tokens: self.view.tokenizer().count(&text),
                text,
                start,
                end,
                goes_on_to: None,
                relevance,
            });
        }
        parts
    }

    fn omitted_rules(&self, chosen: &Chosen) -> Vec<Omitted> {
        let is_given_whole = |rule: Entry| {
            let Some(index) = self.sources.position(rule) else {
                return false;
            };
            let is_chosen = |unit: usize| {
                chosen
                    .get(&index)
                    .is_some_and(|units| units.contains(&unit))
            };
            rule.tokens() <= self.request.limit()
                && self.sources.list[index].content().all(is_chosen)
        };
        self.sources
            .rules
            .iter()
            .filter(|rule| !is_given_whole(**rule))
            .map(|rule| self.whole_document(*rule))
            .collect()
    }

    /// The best passage of each document of which something relevant is left.
    fn omitted_passages(&self, chosen: &Chosen) -> Vec<Omitted> {
        if self.sources.is_small_talk && !self.sources.is_relevant {
            return Vec::new();
        }
        let list = &self.sources.list;
        let is_chosen = |ranked: &RankedUnit| {
            chosen
                .get(&ranked.source)
                .is_some_and(|units| units.contains(&ranked.unit))
        };
        let given = chosen.iter().flat_map(|(source, units)| {
            units.iter().map(|unit| list[*source].text_of(*unit).trim())
        });
        let given: HashSet<&str> = given.collect();
        let is_field = |ranked: &RankedUnit| {
            let source = &list[ranked.source];
            source.outline.passages[source.units[ranked.unit].passage].lead == Lead::Metadata
        };
        let mut pointed_to = HashSet::default();
        choose::ranked_units(list)
            .into_iter()
            .take_while(|ranked| ranked.share >= FILLER_BAR)
            .filter(|ranked| {
                !is_chosen(ranked)
                    && !given.contains(list[ranked.source].text_of(ranked.unit).trim())
            })
            .filter(|ranked| !chosen.contains_key(&ranked.source) || !is_field(ranked))
            .filter(|ranked| pointed_to.insert(ranked.source))
            .filter_map(|ranked| self.passage_around(ranked))
            .take(OMITTED)
            .collect()
    }

    /// Points to the passage that holds a unit, or to its own lines. `None` if even those are long.
    fn passage_around(
        &self,
        RankedUnit {
            source,
            unit,
            share,
        }: RankedUnit,
    ) -> Option<Omitted> {
        let source = &self.sources.list[source];
        let (outline, unit) = (&source.outline, &source.units[unit]);
        let (mut range, mut tokens) = (
            outline.range(unit.passage..unit.passage + 1),
            outline.passages[unit.passage].tokens as usize,
        );
        if tokens > MAX_POINTED_TOKENS {
            let content_end = unit.range.start + outline.text[unit.range.clone()].trim_end().len();
            let start = outline.text[..unit.range.start]
                .rfind('\n')
                .map_or(0, |line_end| line_end + 1);
            let end = outline.text[content_end..]
                .find('\n')
                .map_or(outline.text.len(), |rest| content_end + rest);
            (range, tokens) = (
                start..end,
                self.view.tokenizer().count(&outline.text[start..end]),
            );
        }
        let is_whole = range.len() == outline.text.len();
        let lines = place::lines_of_all(&outline.text, &[range]).pop()?;
        let whole = self.whole_document(source.entry);
        (tokens <= MAX_POINTED_TOKENS).then(|| Omitted {
            start_line: *lines.start(),
            end_line: *lines.end(),
            passage_tokens: tokens,
            heading: outline
                .trail(unit.passage)
                .pop()
                .unwrap_or_else(|| whole.heading.clone()),
            is_whole,
            relevance: share,
            ..whole
        })
    }

    fn whole_document(&self, entry: Entry) -> Omitted {
        Omitted {
            path: entry.path().into(),
            tokens: entry.tokens(),
            start_line: 1,
            end_line: entry.lines(),
            passage_tokens: entry.tokens(),
            heading: entry.title().into(),
            name: names::short_name(self.view, entry)
                .unwrap_or(entry.path())
                .into(),
            is_whole: true,
            relevance: 1.0,
            is_private: entry.is_private(),
        }
    }
}

/// The heading above `unit`, if it is the first thing in its section.
fn opening_of_section(source: &Source, unit: usize) -> Option<usize> {
    let is_heading = |unit: usize| source.units[unit].kind == UnitKind::Heading;
    source
        .before(unit)
        .filter(|before| is_heading(*before) && !is_heading(unit))
}

/// The last line of the section that holds `line`.
fn end_of_section(outline: &Outline, line: usize) -> usize {
    let offset = text::lines_with_offsets(&outline.text)
        .nth(line - 1)
        .map_or(0, |(start, _)| start);
    let mut later = outline
        .passages
        .iter()
        .skip_while(|passage| passage.start as usize <= offset);
    let next_section = later.find(|passage| passage.lead != Lead::Continued);
    let end = next_section.map_or(outline.text.len(), |passage| passage.start as usize);
    text::line_at(&outline.text, outline.text[..end].trim_end().len())
}

fn start_edge(source: &Source, first: usize) -> Edge {
    let unit = &source.units[first];
    let earlier = successors(source.before(first), |unit| source.before(*unit));
    let mut skipped = earlier.take_while(|other| source.units[*other].passage == unit.passage);
    if unit.kind == UnitKind::Heading {
        Edge::Heading
    } else if unit.kind == UnitKind::Code && unit.continues {
        Edge::CutInCode
    } else if source.outline.passages[unit.passage].lead == Lead::Continued
        || skipped.any(|other| is_lost(source, other))
    {
        Edge::Cut
    } else {
        Edge::Section
    }
}

fn end_edge(source: &Source, last: usize) -> Edge {
    let unit = &source.units[last];
    let later = successors(source.after(last), |unit| source.after(*unit));
    let mut skipped = later
        .take_while(|other| source.units[*other].passage == unit.passage)
        .peekable();
    let next_passage = source.outline.passages.get(unit.passage + 1);
    if unit.kind == UnitKind::Code
        && skipped
            .peek()
            .is_some_and(|next| source.units[*next].continues)
    {
        Edge::CutInCode
    } else if next_passage.is_some_and(|next| next.lead == Lead::Continued)
        || skipped.any(|other| is_lost(source, other))
    {
        Edge::Cut
    } else {
        Edge::Section
    }
}

/// Whether leaving `unit` out is a cut. The header gives its heading, and markup says nothing.
fn is_lost(source: &Source, unit: usize) -> bool {
    !matches!(
        source.units[unit].kind,
        UnitKind::Heading | UnitKind::Markup
    )
}
