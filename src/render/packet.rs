//! What building, showing and verifying a packet print.

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::text::{counted, thousands};
use crate::delegate::packet::{PacketNote, PacketReport, Prompt, Verification, VerifyNote};

display_as_cli!(PacketReport, Prompt, Verification);
serialize_as_sentence!(PacketNote, VerifyNote);

impl Render for PacketReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let references = counted(self.references.len(), "reference");
        let cost = self.tokenizer.label(self.tokens);
        let summary = format!("{references}, {cost} of {} in all", thousands(self.limit));
        match &self.path {
            Some(path) => {
                writeln!(f, "Wrote {path}: {summary}.")?;
                for reference in &self.references {
                    writeln!(
                        f,
                        "{:>11}  {}",
                        self.tokenizer.label(reference.tokens),
                        reference.place()
                    )?;
                }
            }
            None => writeln!(f, "{}\nThat is {summary}.", self.prompt)?,
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "{}", note.on(surface)))
    }
}

impl Render for PacketNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        match self {
            Self::Matching(note) => note.render(f, surface),
            Self::NextBest(documents) => {
                write!(f, "Next best, left out:\n  {}", documents.join("\n  "))
            }
            Self::NoOtherMatch => f.write_str("No other document matches the objective."),
            Self::UnknownRole(role) => {
                write!(
                    f,
                    "No config is about the role {role}, so the general defaults apply."
                )
            }
            Self::NoTarget => {
                write!(
                    f,
                    "With no {} to review, this is a packet of kind `task`.",
                    surface.option("target")
                )
            }
        }
    }
}

impl Render for Prompt {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Render for Verification {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        for breach in &self.breaches {
            writeln!(f, "{}", breach.with_rule_name())?;
        }
        for stale in &self.stale {
            writeln!(f, "{stale}")?;
        }
        let references = counted(self.references, "reference");
        if !self.breaches.is_empty() {
            writeln!(f, "Not valid: {}.", counted(self.breaches.len(), "problem"))?;
        } else if !self.stale.is_empty() {
            writeln!(
                f,
                "Stale: {} of {references}. Build the packet again.",
                self.stale.len()
            )?;
        } else if self.notes.is_empty() {
            writeln!(f, "Valid, with {references} unchanged.")?;
        } else {
            writeln!(f, "Valid, with {references} present.")?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(f, "{}", note.on(surface)))
    }
}

impl Render for VerifyNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        let Self::NoHashes { side_file } = self;
        write!(
            f,
            "{side_file} does not hold this packet's hashes, so an edited file would go unnoticed."
        )
    }
}
