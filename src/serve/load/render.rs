//! Prints the chosen blocks, and holds the printed text to the cap by counting it.

use std::ops::Range;

use super::choose::{Opened, Pick};
use super::{LoadReport, Omitted, Part};
use crate::base::text::{line_at, one_line, shell_word};
use crate::document::FileRole;
use crate::document::passage::Lead;
use crate::find::{list, names};
use crate::index::{Entry, View};

const CUT: &str = "[cut]\n";
/// The documents that the footer names, and that the JSON does.
const NAMED_NEXT: usize = 3;
const OMITTED: usize = 10;
/// What the footer may cost, about.
const FOOTER_TOKENS: usize = 110;
/// A skill that scores this well against the best document is put first.
const MATCHING_SKILL: f32 = 0.5;

pub struct Renderer<'a> {
    pub view: View<'a>,
    pub documents: &'a [Opened<'a>],
    /// Further matches, which were not read.
    pub unopened: Vec<Entry<'a>>,
    /// Best matches that there was no room for.
    pub too_long: Vec<Pick>,
    pub notes: Vec<String>,
    pub limit: usize,
}

pub fn header(view: View, entry: Entry) -> String {
    format!("==> {}\n", list::item(view, entry))
}

impl Renderer<'_> {
    /// The tokens that there are for documents.
    pub fn room(&self) -> usize {
        let notes = self.view.tokenizer().count(&self.notes.concat());
        self.limit - (FOOTER_TOKENS + notes).min(self.limit / 4)
    }

    /// The chooser's sums are close but not exact, so this gives things up until the count fits:
    /// footer lines down to one, then the least valuable blocks, then the rest.
    pub fn within_limit(&self, picks: &[Pick]) -> LoadReport {
        let shorter_footers = (1..=NAMED_NEXT).rev().map(|named| (picks.len(), named));
        let fewer_picks = (1..picks.len()).rev().map(|kept| (kept, 1));
        let last_resorts = [(picks.len().min(1), 0), (0, 1), (0, 0)];
        let mut attempts = shorter_footers
            .chain(fewer_picks)
            .chain(last_resorts)
            .map(|(kept, named)| self.render(&picks[..kept], named));
        attempts.find(|loaded| loaded.tokens <= self.limit).unwrap_or_else(|| LoadReport {
            tokens: 0,
            printed: String::new(),
            ..self.render(&[], 0)
        })
    }

    fn render(&self, picks: &[Pick], named_next: usize) -> LoadReport {
        let tokenizer = self.view.tokenizer();
        let mut loaded = LoadReport {
            limit: self.limit,
            estimated: tokenizer.is_estimate(),
            notes: self.notes.clone(),
            ..LoadReport::default()
        };
        let mut order: Vec<usize> = (0..self.documents.len()).collect();
        order.sort_by_key(|index| {
            let source = &self.documents[*index].source;
            (
                !source.is_for_file,
                !(source.entry.role() == FileRole::Skill && source.relevance >= MATCHING_SKILL),
            )
        });
        for index in order {
            let document = &self.documents[index];
            self.write_document(document, &runs(picks, index, &document.outline.text), &mut loaded);
        }
        let untouched = self
            .documents
            .iter()
            .enumerate()
            .filter(|(index, _)| picks.iter().all(|pick| pick.document != *index));
        let omitted: Vec<Entry> =
            untouched.map(|(_, it)| it.source.entry).chain(self.unopened.iter().copied()).collect();
        let is_begun = |block: &&Pick| picks.iter().any(|pick| pick.document == block.document);
        let too_long: Vec<&Pick> = self.too_long.iter().filter(is_begun).collect();
        self.write_footer(&too_long, &omitted, named_next, &mut loaded);
        let omitted: Vec<Entry> =
            too_long.iter().map(|it| self.documents[it.document].source.entry).chain(omitted).collect();
        loaded.omitted = omitted
            .iter()
            .take(OMITTED)
            .map(|it| Omitted { path: it.path().into(), tokens: it.tokens() })
            .collect();
        loaded.tokens = tokenizer.count(&loaded.printed);
        loaded
    }

    fn write_document(
        &self,
        Opened { source, outline, .. }: &Opened,
        runs: &[Range<usize>],
        loaded: &mut LoadReport,
    ) {
        loaded.printed.extend((!runs.is_empty()).then(|| header(self.view, source.entry)));
        let passage_at =
            |offset: usize| outline.passages.partition_point(|passage| passage.start as usize <= offset) - 1;
        let is_inside_section = |offset: usize| {
            let passage = outline.passages[passage_at(offset)];
            offset < outline.text.len()
                && (passage.start as usize != offset || passage.lead == Lead::Continued)
        };
        for run in runs {
            let text = outline.text[run.clone()].trim_end_matches('\n').to_owned() + "\n";
            let start_line = line_at(&outline.text, run.start);
            let end_line = start_line + text.lines().count() - 1;
            let mut trail = outline.trail(passage_at(run.start));
            if trail.first().is_some_and(|top| top == source.entry.title()) {
                trail.remove(0);
            }
            let place = if trail.is_empty() {
                String::new()
            } else {
                format!(": {}", one_line(&trail.join(" > "), 120))
            };
            let [before, after] =
                [run.start, run.end].map(|offset| if is_inside_section(offset) { CUT } else { "" });
            loaded.printed += &format!("-- lines {start_line}-{end_line}{place}\n{before}{text}{after}\n");
            let (path, cut) = (source.entry.path().into(), !before.is_empty() || !after.is_empty());
            loaded.parts.push(Part {
                path,
                start_line,
                end_line,
                trail,
                cut,
                tokens: self.view.tokenizer().count(&text),
                text,
                relevance: source.relevance,
            });
        }
    }

    fn write_footer(&self, too_long: &[&Pick], omitted: &[Entry], named: usize, loaded: &mut LoadReport) {
        let out = &mut loaded.printed;
        if loaded.parts.is_empty() && !self.documents.is_empty() {
            out.push_str("Nothing fits; raise --tokens.\n");
        }
        if named == 0 {
            return;
        }
        self.notes.iter().for_each(|note| out.extend([note, "\n"]));
        let tokenizer = self.view.tokenizer();
        let name_of = |entry: Entry<'_>| {
            shell_word(names::short_name(self.view, entry).unwrap_or(entry.path())).into_owned()
        };
        let blocks = too_long.iter().map(|Pick { document, range }| {
            let Opened { source, outline, .. } = &self.documents[*document];
            let (text, first) = (&outline.text[range.clone()], line_at(&outline.text, range.start));
            let (last, cost) =
                (first + text.trim_end().lines().count().max(1) - 1, tokenizer.label(tokenizer.count(text)));
            format!("{} --lines {first}-{last}  (its best match, {cost})", name_of(source.entry))
        });
        let documents = omitted.iter().map(|entry| {
            let name = name_of(*entry);
            let title = if name.contains(entry.title()) {
                String::new()
            } else {
                format!("{}, ", one_line(entry.title(), 60))
            };
            format!("{name}  ({title}{})", tokenizer.label(entry.tokens()))
        });
        for (index, next) in blocks.chain(documents).take(named).enumerate() {
            *out += &format!("{}  ctxdex get {next}\n", if index == 0 { "Next best:\n" } else { "" });
        }
    }
}

/// One document's picks in file order, with neighbours joined, also across bare headings.
fn runs(picks: &[Pick], document: usize, text: &str) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> =
        picks.iter().filter(|pick| pick.document == document).map(|pick| pick.range.clone()).collect();
    ranges.sort_by_key(|range| range.start);
    let is_bare =
        |gap: &str| gap.len() < 120 && gap.lines().all(|line| line.is_empty() || line.starts_with('#'));
    ranges
        .chunk_by(|a, b| is_bare(&text[a.end..b.start]))
        .map(|run| run[0].start..run[run.len() - 1].end)
        .collect()
}
