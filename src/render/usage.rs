//! What agents were offered and read: a table, then what should change.

use std::fmt;

use super::find::cost;
use super::{Render, Surface, display_as_cli};
use crate::base::date::day_of;
use crate::base::text::{counted, escaped};
use crate::render::rest_in_json;
use crate::upkeep::usage::UsageReport;

const LISTED_USED: usize = 20;
const LISTED_UNUSED: usize = 10;

display_as_cli!(UsageReport);

impl Render for UsageReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self.since {
            Some(since) => writeln!(
                f,
                "{} on this machine since {}.",
                counted(self.sessions, "session"),
                day_of(since)
            )?,
            None => writeln!(
                f,
                "No session is recorded on this machine. `ctxdex init` sets up the hooks that do so."
            )?,
        }
        write_used(f, self)?;
        if !self.frequent.is_empty() {
            writeln!(
                f,
                "\nRead in most sessions, so worth adding to context.budget.always_load:"
            )?;
            self.frequent
                .iter()
                .try_for_each(|path| writeln!(f, "  {}", escaped(path)))?;
        }
        write_unused(f, self)?;
        self.problems
            .iter()
            .try_for_each(|problem| writeln!(f, "Not counted: {}", escaped(problem)))
    }
}

fn write_used(f: &mut fmt::Formatter<'_>, report: &UsageReport) -> fmt::Result {
    if report.documents.is_empty() {
        return Ok(());
    }
    writeln!(f, "\noffered  read  last used   document")?;
    for document in report.documents.iter().take(LISTED_USED) {
        let last_used = document
            .last_used
            .map_or("never".into(), |time| day_of(time).to_string());
        writeln!(
            f,
            "{:7}  {:4}  {last_used:10}  {}",
            document.offered,
            document.read,
            escaped(&document.path)
        )?;
    }
    rest_in_json(report.documents.len(), LISTED_USED).map_or(Ok(()), |rest| writeln!(f, "{rest}"))
}

fn write_unused(f: &mut fmt::Formatter<'_>, report: &UsageReport) -> fmt::Result {
    if report.unused.is_empty() {
        return Ok(());
    }
    writeln!(
        f,
        "\nNever used here, which is a reason to review and no more:"
    )?;
    for document in report.unused.iter().take(LISTED_UNUSED) {
        writeln!(
            f,
            "  {} ({})",
            escaped(&document.path),
            cost(document.tokens, report.estimated)
        )?;
    }
    rest_in_json(report.unused.len(), LISTED_UNUSED).map_or(Ok(()), |rest| writeln!(f, "  {rest}"))
}
