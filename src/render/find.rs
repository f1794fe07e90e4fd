//! Lists and search results, with their notes.

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::paths;
use crate::base::text::{counted, escaped, figure, one_line, thousands};
use crate::find::list::{Item, ListReport};
use crate::find::names::Naming;
use crate::find::note::Note;
use crate::find::rank::{Cause, Demotion};
use crate::find::search::{Hit, SearchReport};

const TITLE_CHARS: usize = 120;
const PHRASE_CHARS: usize = 80;
const LISTED_VALUES: usize = 20;

display_as_cli!(Item, ListReport, Hit, SearchReport);
serialize_as_sentence!(Note, Cause);

/// A cost as lists show it: `1,204 tok`, or `~1,204 tok` for an estimate.
pub(super) fn cost(tokens: usize, estimated: bool) -> String {
    format!("{} tok", figure(tokens, estimated))
}

impl Render for Item {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        write!(f, "{}  {}", self.path, description(self))
    }
}

impl Render for ListReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        self.items
            .iter()
            .try_for_each(|item| writeln!(f, "{item}"))?;
        write_footer(f, surface, self.total, self.items.len(), &self.notes)
    }
}

impl Render for Hit {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        writeln!(
            f,
            "{}:{}  {}\n    {}",
            self.item.path,
            self.line,
            description(&self.item),
            self.snippet
        )?;
        if !self.explain.is_empty() {
            let parts = self
                .explain
                .iter()
                .map(|reason| format!("{:+.2} {}", reason.points, reason.cause));
            writeln!(
                f,
                "    score {:.2}: {}",
                self.score,
                parts.collect::<Vec<_>>().join(", ")
            )?;
        }
        Ok(())
    }
}

impl Render for SearchReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        self.hits
            .iter()
            .try_for_each(|hit| hit.render(f, surface))?;
        write_footer(f, surface, self.total, self.hits.len(), &self.notes)
    }
}

impl Render for Note {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        match self {
            Self::ExclusionsSought => {
                f.write_str("With nothing else to search for, a word after `-` is not excluded but sought.")
            }
            Self::PhraseNotFound(phrase) => {
                write!(
                    f,
                    "No document has the phrase \"{}\"; these match its words.",
                    one_line(phrase, PHRASE_CHARS)
                )
            }
            Self::Corrected { typed, searched } => {
                write!(f, "No document has `{typed}`; searched for {}.", searched.join(", "))
            }
            Self::InArchive(count) => {
                let option = if surface == Surface::Cli { "--archived" } else { "set archived" };
                write!(f, "{} in the archive ({option}).", counted(*count, "other document"))
            }
            Self::FilteredOut(count) => {
                write!(f, "The filters left out {} that matched.", counted(*count, "document"))
            }
            Self::NoSuchValue { field, value, in_use } => {
                write!(f, "No document has {field} {}.", escaped(value))?;
                write_values(f, in_use)
            }
            Self::NothingUnder(folders) => {
                write!(f, "No indexed document lies under {}.", folders.join(" or "))
            }
            Self::NotEmbedded => f.write_str(
                "Ranked by words alone: all text is pending until `ctxdex index --semantic` has run.",
            ),
            Self::PartlyEmbedded { chunks, documents } => write!(
                f,
                "Pending, and so found by words alone: {} in {} (ctxdex index --semantic).",
                counted(*chunks, "chunk"),
                counted(*documents, "document")
            ),
            Self::SemanticNotBuilt => {
                f.write_str("Ranked by words alone: this build cannot search by meaning.")
            }
            Self::Unreadable(reason) => write!(f, "Left out: {reason}"),
        }
    }
}

impl Render for Cause {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::Term(term) => write!(f, "`{term}`"),
            Self::Proximity => f.write_str("words side by side"),
            Self::BestPassage => f.write_str("its best passage"),
            Self::Named(naming) => write!(f, "the query is its {}", naming_words(*naming)),
            Self::Demoted(demotion) => f.write_str(demotion_words(*demotion)),
            Self::Meaning(similarity) => write!(f, "near in meaning ({similarity:.2})"),
            Self::NotEmbedded => f.write_str("its words again, as it is not embedded"),
        }
    }
}

fn naming_words(naming: Naming) -> &'static str {
    match naming {
        Naming::Path => "path",
        Naming::Id => "ID",
        Naming::SkillName => "name",
        Naming::ShortId | Naming::IdPart => "ID, in part",
        Naming::Title => "title",
        Naming::FileName => "file name",
        Naming::NearTitle => "title, but for one letter",
    }
}

fn demotion_words(demotion: Demotion) -> &'static str {
    match demotion {
        Demotion::IndexPage => "an index page",
        Demotion::LogEntry => "a log entry",
        Demotion::Retired => "no longer in force",
        Demotion::SkillResource => "a skill's side file",
        Demotion::PutAway => "put away",
        Demotion::Finished => "finished",
        Demotion::Genre { label, .. } => label,
    }
}

/// What follows the path on an item's line: the title, unless the path says as much, and the facts.
fn description(item: &Item) -> String {
    let cost = cost(item.tokens, item.estimated);
    let facts = [
        item.state.as_deref(),
        item.archived.then_some("archived"),
        Some(&cost),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let in_path = [
        paths::stem(&item.path),
        paths::name(&item.path),
        paths::name(paths::parent(&item.path)),
    ];
    if in_path.contains(&item.title.as_str()) {
        format!("({facts})")
    } else {
        format!("{} ({facts})", one_line(&item.title, TITLE_CHARS))
    }
}

fn write_values(f: &mut fmt::Formatter<'_>, in_use: &[(String, usize)]) -> fmt::Result {
    let mut listed: Vec<String> = in_use
        .iter()
        .take(LISTED_VALUES)
        .map(|(value, count)| format!("{} ({count})", escaped(value)))
        .collect();
    if in_use.len() > LISTED_VALUES {
        listed.push(format!("and {} more", in_use.len() - LISTED_VALUES));
    }
    if listed.is_empty() {
        Ok(())
    } else {
        write!(f, " In use: {}.", listed.join(", "))
    }
}

fn write_footer(
    f: &mut fmt::Formatter<'_>,
    surface: Surface,
    total: usize,
    shown: usize,
    notes: &[Note],
) -> fmt::Result {
    if total == 0 {
        writeln!(f, "No documents match.")?;
    } else if total > shown {
        writeln!(
            f,
            "{} more; raise {} to see them.",
            thousands(total - shown),
            surface.option("limit")
        )?;
    }
    notes
        .iter()
        .try_for_each(|note| writeln!(f, "{}", note.on(surface)))
}
