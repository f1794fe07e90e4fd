//! Loaded text: each part under a header that is also a reference to it, then a short footer.

use std::fmt;

use super::find::cost;
use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::text::{counted, one_line, shell_word, thousands};
use crate::document::words;
use crate::serve::load::{Edge, Footer, LoadNote, LoadReport, Omitted, Part};

const TITLE_CHARS: usize = 80;
const HEADING_CHARS: usize = 50;
/// How many of the documents that govern a file are named.
const NAMED_RULES: usize = 3;

display_as_cli!(LoadReport);
serialize_as_sentence!(LoadNote);

impl Render for LoadReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let mut previous = None;
        for part in &self.parts {
            write_part(
                f,
                part,
                previous.filter(|previous: &&Part| previous.path == part.path),
            )?;
            previous = Some(part);
        }
        match self.footer {
            Footer::None => Ok(()),
            Footer::FirstNote => self
                .notes
                .iter()
                .take(1)
                .try_for_each(|note| writeln!(f, "{}", note.on(surface))),
            Footer::Naming(named) => {
                self.notes
                    .iter()
                    .try_for_each(|note| writeln!(f, "{}", note.on(surface)))?;
                write_rules(f, self)?;
                write_next_best(f, self, named, surface)
            }
        }
    }
}

impl Render for LoadNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        match self {
            Self::NothingRelevant => f.write_str("Nothing relevant."),
            Self::AbsentWords(words) => write!(f, "No document has: {}.", words.join(", ")),
            Self::AlreadyLoaded(path) => write!(f, "The best match is {path}, which you have."),
            Self::NothingFits => write!(f, "Nothing new fits; raise {}.", surface.option("tokens")),
            Self::Ranking(note) => note.render(f, surface),
        }
    }
}

/// `previous` is the part before, if it is of the same document.
fn write_part(f: &mut fmt::Formatter<'_>, part: &Part, previous: Option<&Part>) -> fmt::Result {
    let lines = format!("{}-{}", part.start_line, part.end_line);
    match previous {
        Some(_) => write!(f, "-- lines {lines}")?,
        None => write!(f, "==> {}:{lines}", part.path)?,
    }
    let is_in_same_section = previous.is_some_and(|previous| previous.trail == part.trail);
    // The nearest heading that the text itself does not show is enough to place it.
    let starts_with_field = part.trail.last().is_some_and(|name| {
        part.text
            .trim_start()
            .strip_prefix(name.as_str())
            .is_some_and(|rest| rest.starts_with(':'))
    });
    let shown_in_text = usize::from(part.start == Edge::Heading || starts_with_field);
    if let Some(heading) = part
        .trail
        .iter()
        .rev()
        .nth(shown_in_text)
        .filter(|_| !is_in_same_section)
    {
        write!(f, "  {heading}")?;
    }
    if previous.is_none() {
        let title = adds_to_path(part).then(|| one_line(&part.title, TITLE_CHARS));
        let facts: Vec<String> = title
            .into_iter()
            .chain(
                part.state
                    .as_deref()
                    .map(|state| one_line(state, HEADING_CHARS)),
            )
            .collect();
        if !facts.is_empty() {
            write!(f, "  ({})", facts.join(", "))?;
        }
    }
    writeln!(f)?;
    let is_marked_already =
        is_in_same_section && previous.is_some_and(|previous| previous.end != Edge::Section);
    f.write_str(match part.start {
        Edge::CutInCode => "```\n[cut]\n",
        Edge::Cut if !is_marked_already => "[cut]\n",
        _ => "",
    })?;
    f.write_str(&part.text)?;
    if let Some(line) = part.goes_on_to {
        return writeln!(f, "[cut] goes on to line {line}");
    }
    f.write_str(match part.end {
        Edge::CutInCode => "[cut]\n```\n",
        Edge::Cut => "[cut]\n",
        _ => "",
    })
}

/// Whether the title says more than the path and the part's first line do.
fn adds_to_path(part: &Part) -> bool {
    let first_line = part
        .text
        .lines()
        .next()
        .filter(|_| part.start == Edge::Heading)
        .unwrap_or_default();
    let shown = words::normalised(&format!("{} {first_line}", part.path));
    let title = words::normalised(&part.title);
    let (known, new): (Vec<&str>, Vec<&str>) =
        title.split(' ').partition(|word| shown.contains(word));
    new.len() > known.len()
}

fn write_rules(f: &mut fmt::Formatter<'_>, report: &LoadReport) -> fmt::Result {
    if report.governing.is_empty() {
        return Ok(());
    }
    let describe =
        |rule: &Omitted| format!("{} ({})", rule.path, cost(rule.tokens, report.estimated));
    let mut rules: Vec<String> = report
        .governing
        .iter()
        .take(NAMED_RULES)
        .map(describe)
        .collect();
    if report.governing.len() > NAMED_RULES {
        rules.push(format!("{} more", report.governing.len() - NAMED_RULES));
    }
    writeln!(f, "Rules for this file: {}", rules.join(", "))
}

fn write_next_best(
    f: &mut fmt::Formatter<'_>,
    report: &LoadReport,
    named: usize,
    surface: Surface,
) -> fmt::Result {
    let is_silent = report.notes.contains(&LoadNote::NothingRelevant);
    let named = report
        .omitted
        .len()
        .min(if is_silent { named.min(1) } else { named });
    match (named, report.more) {
        (0, more) if is_silent || more == 0 => {}
        (0, more) => writeln!(f, "Not shown: {}.", counted(more, "weaker document"))?,
        _ if is_silent => writeln!(f, "Nearest:")?,
        (_, more) if more > named => writeln!(f, "Next best, of {} more:", thousands(more))?,
        _ => writeln!(f, "Next best:")?,
    }
    report.omitted[..named]
        .iter()
        .try_for_each(|next| write_suggestion(f, next, report.estimated, surface))
}

/// The command that gets `next`, which works as it is printed.
fn write_suggestion(
    f: &mut fmt::Formatter<'_>,
    next: &Omitted,
    estimated: bool,
    surface: Surface,
) -> fmt::Result {
    // A name that starts with a dash would pass for a flag.
    let mut place = if next.name.starts_with('-') {
        format!("./{}", next.path)
    } else {
        next.name.clone()
    };
    if !next.is_whole {
        place += &format!(":{}-{}", next.start_line, next.end_line);
    }
    match surface {
        Surface::Cli => write!(f, "  ctxdex get {}", shell_word(&place))?,
        Surface::Mcp => write!(f, "  get_entity {place}")?,
    }
    if next.is_private && surface == Surface::Cli {
        f.write_str(" --private")?;
    }
    let cost = cost(next.passage_tokens, estimated);
    if next
        .name
        .to_lowercase()
        .contains(&next.heading.to_lowercase())
    {
        writeln!(f, "  ({cost})")
    } else {
        writeln!(f, "  ({}, {cost})", one_line(&next.heading, HEADING_CHARS))
    }
}
