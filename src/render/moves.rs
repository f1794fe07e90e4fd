//! What `groom apply`, `groom restore` and `mv` did, or would do.

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::config::FORMAT;
use crate::base::diagnostic::Diagnostic;
use crate::base::text::{counted, escaped};
use crate::edit::Move;
use crate::render::rest_in_json;
use crate::upkeep::groom::{ARCHIVE_KEY, ArchiveReport, Direction, Obstacle};
use crate::upkeep::mv::MvReport;

/// The most lines in a list. A dry run is there to be read, and shows all.
const LISTED: usize = 10;

display_as_cli!(ArchiveReport, MvReport);
serialize_as_sentence!(Obstacle);

impl Render for ArchiveReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        let voice = Voice {
            dry_run: self.dry_run,
        };
        if !self.resumed.is_empty() {
            let moves = counted(self.resumed.len(), "move");
            writeln!(
                f,
                "{} {moves} of an interrupted run.",
                voice.verb("Finished", "Would finish")
            )?;
        }
        let verb = match self.direction {
            Direction::Archive => voice.verb("Archived", "Would archive"),
            Direction::Restore => voice.verb("Restored", "Would restore"),
        };
        writeln!(f, "{verb} {}.", counted(self.moved.len(), "document"))?;
        voice.list(f, self.moved.iter().map(arrow))?;
        voice.relinked(f, &self.relinked)?;
        write_pages(f, &self.written, &self.problems)?;
        if !self.skipped.is_empty() {
            writeln!(f, "Not moved:")?;
            voice.list(
                f,
                self.skipped
                    .iter()
                    .map(|skipped| format!("{}: {}", skipped.path, skipped.reason)),
            )?;
        }
        if self.direction == Direction::Archive && !self.dry_run && !self.moved.is_empty() {
            writeln!(f, "`ctxdex groom restore` brings them back.")?;
        }
        Ok(())
    }
}

impl Render for MvReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        let voice = Voice {
            dry_run: self.dry_run,
        };
        write!(
            f,
            "{} {}",
            voice.verb("Moved", "Would move"),
            escaped(&arrow(&self.moved))
        )?;
        if self.moves.iter().any(|file| *file != self.moved) {
            write!(f, " ({})", counted(self.moves.len(), "file"))?;
        }
        writeln!(f)?;
        if self.edits.is_empty() {
            voice.relinked(f, &self.relinked)?;
        } else {
            writeln!(
                f,
                "Would rewrite links in {}.",
                counted(self.edits.len(), "file")
            )?;
        }
        for edit in &self.edits {
            write!(
                f,
                "\n{}\n{}",
                escaped(&edit.path),
                edit.diff.replace('\r', "")
            )?;
        }
        write_pages(f, &self.written, &self.problems)?;
        if !self.leftovers.is_empty() {
            let gap = if self.edits.is_empty() { "" } else { "\n" };
            let lines = counted(self.leftovers.len(), "line");
            writeln!(
                f,
                "{gap}The old path {} on {lines}, for you to check:",
                voice.verb("stays", "would stay")
            )?;
            voice.list(
                f,
                self.leftovers
                    .iter()
                    .map(|place| format!("{}:{}", place.path, place.line)),
            )?;
        }
        Ok(())
    }
}

impl Render for Obstacle {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::Held(reason) => f.write_str(reason),
            Self::OtherAction(rule, action) => {
                write!(f, "the rule {rule} proposes to {action}, not to archive")
            }
            Self::OtherTool(command) => write!(f, "its own tool archives it: run `{command}`"),
            Self::NoCandidate => {
                f.write_str("`ctxdex groom` proposes nothing here for the archive")
            }
            Self::OutsideTree => {
                write!(
                    f,
                    "it lies outside {}/, and {ARCHIVE_KEY} is not set",
                    FORMAT.layout.tree
                )
            }
            Self::IgnoredDestination(folder) => {
                write!(
                    f,
                    "{folder} is ignored or excluded, so it would be lost there"
                )
            }
            Self::NotArchived => f.write_str("it is not in the archive"),
            Self::NoRecord => {
                f.write_str("`ctxdex groom apply` did not archive it, so there is no move to undo")
            }
            Self::Deleted => f.write_str("it has been deleted from the archive"),
            Self::SymbolicLink => f.write_str("a symbolic link would break"),
            Self::Reference(reference) => match &reference.place {
                Some((path, line)) => write!(f, "the link at {path}:{line} cannot be rewritten"),
                None => f.write_str("a link in a private document cannot be rewritten"),
            },
            Self::Refused(error) => write!(f, "{error}"),
        }
    }
}

/// Speaks of what was done, or of what would be.
struct Voice {
    dry_run: bool,
}

impl Voice {
    fn verb(&self, done: &'static str, planned: &'static str) -> &'static str {
        if self.dry_run { planned } else { done }
    }

    fn relinked(&self, f: &mut fmt::Formatter<'_>, files: &[String]) -> fmt::Result {
        if !files.is_empty() {
            let verb = self.verb("Rewrote", "Would rewrite");
            writeln!(f, "{verb} links in {}.", counted(files.len(), "other file"))?;
        }
        self.list(f, files.iter().cloned())
    }

    fn list(
        &self,
        f: &mut fmt::Formatter<'_>,
        lines: impl ExactSizeIterator<Item = String>,
    ) -> fmt::Result {
        let limit = if self.dry_run { usize::MAX } else { LISTED };
        let rest = rest_in_json(lines.len(), limit);
        lines
            .take(limit)
            .chain(rest)
            .try_for_each(|line| writeln!(f, "  {}", escaped(&line)))
    }
}

fn write_pages(
    f: &mut fmt::Formatter<'_>,
    written: &[String],
    problems: &[Diagnostic],
) -> fmt::Result {
    if !written.is_empty() {
        writeln!(f, "Refreshed {}.", counted(written.len(), "index page"))?;
    }
    problems
        .iter()
        .try_for_each(|problem| writeln!(f, "{problem}"))
}

fn arrow(Move { from, to }: &Move) -> String {
    format!("{from} -> {to}")
}
