//! The grooming report, as text and as Markdown.

use std::fmt::{self, Write};

use super::{Candidate, GroomAction, GroomReport};
use crate::base::text::{counted, figure, markdown_text, one_line, thousands};

const REASON_CHARS: usize = 300;

impl GroomReport {
    /// Every candidate, in tables for review.
    pub fn to_markdown(&self) -> String {
        let mut page = String::new();
        self.write_markdown(&mut page).expect("a string takes any text");
        page
    }

    fn write_markdown(&self, page: &mut String) -> fmt::Result {
        writeln!(page, "# Grooming report, {}\n\n{}", self.now, self.summary())?;
        for group in self.groups() {
            writeln!(page, "\n## {}\n\n{}.\n", group[0].rule, self.proposal(group))?;
            writeln!(page, "| Tokens | Document | Evidence |\n|--:|---|---|")?;
            for it in group {
                let (place, reason) = (markdown_text(&it.place()), markdown_text(&it.reason));
                writeln!(page, "| {} | {place} | {reason} |", self.figure(it.tokens))?;
            }
        }
        if let Some(way) = &self.way_back {
            writeln!(page, "\n## Budget\n\n{}.\n\n| Frees | Total | Move |\n|--:|--:|---|", way.headline())?;
            for it in &way.moves {
                let (tokens, total) = (self.figure(it.tokens), self.figure(it.total));
                writeln!(page, "| {tokens} | {total} | {} |", markdown_text(&it.to_string()))?;
            }
        }
        if !self.held.is_empty() {
            writeln!(page, "\n## Kept\n\n| Document | Rule | Why it stays |\n|---|---|---|")?;
        }
        for it in &self.held {
            writeln!(page, "| {} | {} | {} |", markdown_text(&it.path), it.rule, markdown_text(&it.reason))?;
        }
        self.remarks().try_for_each(|remark| writeln!(page, "\n{remark}"))
    }

    fn groups(&self) -> impl Iterator<Item = &[Candidate]> {
        self.candidates.chunk_by(|a, b| (a.rule, a.action) == (b.rule, b.action))
    }

    fn summary(&self) -> String {
        let archivable = || self.candidates.iter().filter(|it| it.action == GroomAction::Archive);
        let found = counted(self.candidates.len(), "candidate");
        match archivable().count() {
            _ if self.candidates.is_empty() => "No candidates.".into(),
            0 => format!("{found}, none of them for the archive."),
            count => {
                let freed = self.tokenizer.label(archivable().map(|it| it.tokens).sum());
                format!("{found}; archiving {} of them frees {freed}.", thousands(count))
            }
        }
    }

    fn proposal(&self, group: &[Candidate]) -> String {
        let freed = self.tokenizer.label(group.iter().map(|it| it.tokens).sum());
        format!("{} {}, {freed}: {}", group[0].action, thousands(group.len()), group[0].rule.about())
    }

    fn remarks(&self) -> impl Iterator<Item = String> {
        let undecided =
            self.undecided.iter().map(|it| format!("Not decided: {}, as {}.", it.rule, it.reason));
        undecided.chain(self.notes.iter().cloned())
    }

    fn figure(&self, tokens: usize) -> String {
        figure(tokens, self.estimated)
    }
}

impl Candidate {
    fn place(&self) -> String {
        self.line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path))
    }
}

impl fmt::Display for GroomReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = if self.request.limit == 0 { usize::MAX } else { self.request.limit };
        for group in self.groups() {
            let rule = group[0].rule;
            writeln!(f, "[{rule}] {}", self.proposal(group))?;
            for it in group.iter().take(limit) {
                writeln!(
                    f,
                    "{:>8}  {}  {}",
                    self.figure(it.tokens),
                    it.place(),
                    one_line(&it.reason, REASON_CHARS)
                )?;
            }
            if group.len() > limit {
                writeln!(
                    f,
                    "{:8}  and {} more (--rule {rule} --limit 0)",
                    "",
                    thousands(group.len() - limit)
                )?;
            }
            writeln!(f)?;
        }
        self.way_back.iter().try_for_each(|way| writeln!(f, "{way}"))?;
        writeln!(f, "{}", self.summary())?;
        if !self.held.is_empty() {
            let held = counted(self.held.len(), "other document");
            writeln!(f, "Kept, as still needed: {held} (--format markdown says why).")?;
        }
        self.remarks().try_for_each(|remark| writeln!(f, "{remark}"))
    }
}
