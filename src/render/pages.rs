//! What `index` did, or found out of date.

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::config::OWN_FILE;
use crate::base::diff;
use crate::base::text::{counted, thousands};
use crate::document::generated::{GUARDED_PAGE, PAGE};
use crate::index::Changes;
use crate::serve::pages::map::MapReport;
use crate::serve::pages::{IndexNote, IndexReport, StalePage};

const LISTED_PAGES: usize = 8;

display_as_cli!(IndexReport, MapReport);
serialize_as_sentence!(IndexNote);

impl Render for IndexReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        self.stale
            .iter()
            .try_for_each(|page| write_difference(f, page))?;
        let Changes {
            added,
            updated,
            removed,
            ..
        } = self.changes;
        let [added, updated, removed] = [added, updated, removed].map(thousands);
        let documents = counted(self.documents, "document");
        writeln!(
            f,
            "{documents}: {added} added, {updated} updated, {removed} removed."
        )?;
        if !self.skipped.is_empty() {
            let total = counted(self.skipped.values().sum(), "document");
            let types: Vec<String> = self
                .skipped
                .iter()
                .map(|(extension, count)| format!("{count} .{extension}"))
                .collect();
            writeln!(
                f,
                "Skipped {total} that ctxdex cannot read: {}.",
                types.join(", ")
            )?;
        }
        write_written_pages(f, &self.written)?;
        if !self.stale.is_empty() {
            writeln!(
                f,
                "Stale: {}. Run `ctxdex index`.",
                counted(self.stale.len(), "page")
            )?;
        }
        if let Some(coverage) = &self.semantic {
            write!(f, "{coverage}")?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "{}", note.on(surface)))
    }
}

impl Render for MapReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Render for IndexNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::GuardedPages => write!(
                f,
                "Pages in entity folders are named {GUARDED_PAGE}: processkit's release-audit and \
                 skill-gate reject an {PAGE} there."
            ),
            Self::OldLayout(pages) => {
                write!(
                    f,
                    "An earlier release laid out {}. Run `ctxdex index`.",
                    counted(*pages, "page")
                )
            }
            Self::NoTree => write!(
                f,
                "No context/ folder holds documents, so no {PAGE} is written.\n\
                 To keep one map of all documents (see `ctxdex map`), put this in {OWN_FILE}:\n  \
                 [context.index]\n  map = \"MAP.md\"  # or, for a page in each folder: pages = [\"docs\"]"
            ),
        }
    }
}

/// Lines that no longer hold are only counted, since one may name a document that is now hidden.
fn write_difference(f: &mut fmt::Formatter<'_>, page: &StalePage) -> fmt::Result {
    let [current, wanted] =
        [&page.current, &page.wanted].map(|text| text.as_deref().unwrap_or_default());
    let (current, wanted) = (diff::lines(current), diff::lines(wanted));
    writeln!(f, "--- {0}\n+++ {0} (up to date)", page.path)?;
    let mut removed = 0;
    for hunk in diff::hunks(&current, &wanted) {
        removed += hunk.old.len();
        for line in &wanted[hunk.new] {
            writeln!(f, "+{}", line.trim_end())?;
        }
    }
    if removed > 0 {
        writeln!(f, "-({} to remove)", counted(removed, "line"))?;
    }
    Ok(())
}

fn write_written_pages(f: &mut fmt::Formatter<'_>, written: &[String]) -> fmt::Result {
    if written.is_empty() {
        return Ok(());
    }
    writeln!(f, "Updated {}:", counted(written.len(), "page"))?;
    written
        .iter()
        .take(LISTED_PAGES)
        .try_for_each(|path| writeln!(f, "  {path}"))?;
    if written.len() > LISTED_PAGES {
        writeln!(
            f,
            "  and {} more (--json lists all)",
            written.len() - LISTED_PAGES
        )?;
    }
    Ok(())
}
