//! The budget as text.

use std::fmt;

use super::{Budget, BudgetStatus};
use crate::config::OWN_FILE;
use crate::text::{counted, thousands};

const BAR_WIDTH: usize = 20;

impl Budget {
    /// The verdict, in one sentence.
    pub fn verdict(&self) -> String {
        let (total, target, max) =
            (self.figure(self.total), thousands(self.target_tokens), thousands(self.max_tokens));
        let over = |limit: usize| self.figure(self.total - limit);
        match self.status {
            BudgetStatus::Ok => format!(
                "Every session starts with {total} tokens, within the target of {target} (max {max})."
            ),
            BudgetStatus::OverTarget => {
                format!(
                    "Every session starts with {total} tokens, {} over the target of {target} (max {max}).",
                    over(self.target_tokens)
                )
            }
            BudgetStatus::OverMax => {
                format!(
                    "Every session starts with {total} tokens, {} over the max of {max} (target {target}).",
                    over(self.max_tokens)
                )
            }
        }
    }

    fn figure(&self, tokens: usize) -> String {
        format!("{}{}", if self.estimated { "~" } else { "" }, thousands(tokens))
    }

    fn write_files(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = self.target_tokens.max(self.total).max(1);
        let mut row = |tokens: usize, label: &str| {
            let filled = (tokens * BAR_WIDTH).div_ceil(scale);
            writeln!(
                f,
                "{:>8}  {}{}  {label}",
                self.figure(tokens),
                "#".repeat(filled),
                ".".repeat(BAR_WIDTH - filled)
            )
        };
        self.files.iter().try_for_each(|file| row(file.tokens, &file.path))?;
        row(self.total, "total")
    }

    fn write_remedies(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.largest_sections.is_empty() {
            writeln!(f, "\nThe largest sections:")?;
        }
        for section in &self.largest_sections {
            writeln!(
                f,
                "{:>8}  {}:{}  {}",
                self.figure(section.tokens),
                section.path,
                section.line,
                section.heading
            )?;
        }
        let (raised, file) =
            (self.total.next_multiple_of(500), self.target_origin.map_or(OWN_FILE, |(file, _)| file));
        writeln!(f, "\nOr raise the target, in {file}:\n  [context.budget]\n  target_tokens = {raised}")?;
        if raised > self.max_tokens {
            writeln!(f, "  max_tokens = {}", raised * 2)?;
        }
        Ok(())
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Always loaded ({}{}):",
            self.tokenizer,
            if self.estimated { ", estimated" } else { "" }
        )?;
        self.write_files(f)?;
        writeln!(f, "\n{}", self.verdict())?;
        if self.status != BudgetStatus::Ok {
            self.write_remedies(f)?;
            writeln!(f)?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "{problem}"))?;
        if !self.missing.is_empty() {
            let label = if self.is_configured { "Missing" } else { "Optional, and not present" };
            writeln!(f, "{label}: {}", self.missing.join(", "))?;
        }
        let cost = |tokens| self.index_tokenizer.label(tokens);
        let counted_by = if self.index_tokenizer == self.tokenizer {
            String::new()
        } else {
            format!(" by {}", self.index_tokenizer)
        };
        if self.folder_pages.files > 0 {
            let (pages, tokens) = (counted(self.folder_pages.files, "page"), cost(self.folder_pages.tokens));
            writeln!(f, "Reading every folder's index too would add {tokens}{counted_by} ({pages}).")?;
        }
        writeln!(
            f,
            "On demand: {}, {}{counted_by}.",
            counted(self.on_demand.files, "document"),
            cost(self.on_demand.tokens)
        )
    }
}
