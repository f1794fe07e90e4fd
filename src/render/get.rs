//! Fetched documents, and the summaries that stand for them at levels 1 and 2.

use std::fmt;

use super::find::cost;
use super::{Render, Surface, display_as_cli};
use crate::base::paths;
use crate::serve::get::{GetReport, Summary};

display_as_cli!(GetReport, Summary);

impl Render for GetReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        for (index, document) in self.documents.iter().enumerate() {
            let gap = if index > 0 { "\n" } else { "" };
            writeln!(
                f,
                "{gap}==> {} ({})",
                document.path,
                cost(document.tokens, document.estimated)
            )?;
            writeln!(f, "{}", document.text.trim_end_matches('\n'))?;
            let folder = paths::parent(&document.path);
            if !document.resources.is_empty() {
                writeln!(f, "\n==> Files in {folder}/")?;
            }
            for file in &document.resources {
                let name = paths::below(&file.path, folder).unwrap_or(&file.path);
                writeln!(f, "{name} ({})", cost(file.tokens, file.estimated))?;
            }
        }
        Ok(())
    }
}

impl Render for Summary {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        write!(f, "{} (", self.title)?;
        for fact in self.kind.iter().chain(&self.state) {
            write!(f, "{fact}, ")?;
        }
        writeln!(f, "{} in full)", cost(self.tokens, self.estimated))?;
        if let Some(description) = &self.description {
            writeln!(f, "{description}")?;
        }
        if let Some(overview) = &self.overview {
            let mark = if overview.is_cut { "\n[…]" } else { "" };
            writeln!(f, "\n{}", format!("{}{mark}", overview.text).trim_start())?;
        }
        let Some(sections) = &self.sections else {
            return Ok(());
        };
        writeln!(f, "\nSections:")?;
        for section in sections {
            let marks = "#".repeat(section.level.into()) + if section.level > 0 { " " } else { "" };
            let cost = cost(section.tokens, self.estimated);
            writeln!(
                f,
                "{marks}{} (line {}, {cost})",
                section.heading, section.line
            )?;
        }
        Ok(())
    }
}
