//! The budget as text.

use std::fmt;

use super::agents::write_agents;
use super::{BudgetReport, BudgetStatus, LoadedFile};
use crate::base::config::OWN_FILE;
use crate::base::text::{counted, figure, rest_in_json, thousands};
use crate::base::tokens::Tokenizer;

const BAR_WIDTH: usize = 20;
const LISTED_DESCRIPTIONS: usize = 10;
const LISTED_REMARKS: usize = 20;
const PATH_COLUMN: usize = 48;

impl BudgetReport {
    /// The verdict, in one sentence.
    pub fn verdict(&self) -> String {
        let (total, target, max) =
            (self.figure(self.total), thousands(self.target_tokens), thousands(self.max_tokens));
        let session = self.agent.map_or("session".into(), |host| format!("{} session", host.title()));
        let over = |limit: usize| self.figure(self.total - limit);
        match self.status {
            BudgetStatus::Ok => format!(
                "Every {session} starts with {total} tokens, within the target of {target} (max {max})."
            ),
            BudgetStatus::OverTarget => {
                format!(
                    "Every {session} starts with {total} tokens, {} over the target of {target} (max {max}).",
                    over(self.target_tokens)
                )
            }
            BudgetStatus::OverMax => {
                format!(
                    "Every {session} starts with {total} tokens, {} over the max of {max} (target {target}).",
                    over(self.max_tokens)
                )
            }
        }
    }

    fn figure(&self, tokens: usize) -> String {
        figure(tokens, self.estimated)
    }

    pub(super) fn counted_by(&self) -> String {
        counted_by(self.tokenizer, self.estimated)
    }

    /// The cost that fills a bar.
    pub(super) fn scale(&self) -> usize {
        self.target_tokens.max(self.total).max(1)
    }

    pub(super) fn write_row(
        &self,
        f: &mut fmt::Formatter<'_>,
        tokens: usize,
        scale: usize,
        label: &str,
    ) -> fmt::Result {
        let bar = "#".repeat((tokens * BAR_WIDTH).div_ceil(scale));
        writeln!(f, "{:>8}  {bar:.<BAR_WIDTH$}  {label}", self.figure(tokens))
    }

    fn write_files(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut listed, whole): (Vec<&LoadedFile>, _) = self.files.iter().partition(|file| file.listed);
        listed.sort_by_key(|file| std::cmp::Reverse(file.tokens));
        let (largest, rest) = listed.split_at(listed.len().min(LISTED_DESCRIPTIONS));
        let rows = || whole.iter().chain(largest);
        let width = rows().map(|file| file.path.chars().count()).max().unwrap_or(0).min(PATH_COLUMN);
        for LoadedFile { path, tokens, via, .. } in rows() {
            let label = if self.agent.is_some() { &format!("{path:<width$}  {via}") } else { path };
            self.write_row(f, *tokens, self.scale(), label)?;
        }
        if !rest.is_empty() {
            let label = format!("{} (--json lists them)", counted(rest.len(), "more description"));
            self.write_row(f, rest.iter().map(|file| file.tokens).sum(), self.scale(), &label)?;
        }
        self.write_row(f, self.total, self.scale(), "total")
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
        self.way_back.iter().try_for_each(|way| write!(f, "\n{way}"))?;
        let (raised, file) =
            (self.total.next_multiple_of(500), self.target_origin.map_or(OWN_FILE, |(file, _)| file));
        writeln!(f, "\nOr raise the target, in {file}:\n  [context.budget]\n  target_tokens = {raised}")?;
        if raised > self.max_tokens {
            writeln!(f, "  max_tokens = {}", raised * 2)?;
        }
        Ok(())
    }
}

impl fmt::Display for BudgetReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.agent {
            Some(host) => writeln!(f, "Loaded in {} ({}):", host.title(), self.counted_by())?,
            None => writeln!(f, "Always loaded ({}):", self.counted_by())?,
        }
        self.write_files(f)?;
        writeln!(f, "\n{}", self.verdict())?;
        if self.status != BudgetStatus::Ok {
            self.write_remedies(f)?;
        }
        if !self.agents.is_empty() {
            writeln!(f, "\nWith what each agent loads by itself (--agent NAME lists it):")?;
            write_agents(&self.agents, f)?;
        }
        write_remarks([self].into_iter().chain(&self.agents), f)?;
        writeln!(f)?;
        if let Some(host) = self.agent {
            let users = if self.user { "" } else { "your own files (--user), " };
            writeln!(f, "Not counted: {users}the host's prompt and tools, {}.", host.profile().uncounted)?;
        }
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

pub(super) fn counted_by(tokenizer: Tokenizer, estimated: bool) -> String {
    format!("{tokenizer}{}", if estimated { ", estimated" } else { "" })
}

pub(super) fn remarks(budget: &BudgetReport) -> impl Iterator<Item = String> {
    let cuts = budget.cuts.iter().map(ToString::to_string);
    let problems = budget.problems.iter().map(ToString::to_string);
    cuts.chain(problems).chain(budget.notices.iter().map(ToString::to_string))
}

/// The cuts, problems and notices of some budgets, each once.
pub(super) fn write_remarks<'a>(
    budgets: impl IntoIterator<Item = &'a BudgetReport>,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let mut remarks: Vec<_> = budgets.into_iter().flat_map(remarks).collect();
    let mut seen = foldhash::HashSet::default();
    remarks.retain(|remark| seen.insert(remark.clone()));
    if !remarks.is_empty() {
        writeln!(f)?;
    }
    remarks.iter().take(LISTED_REMARKS).try_for_each(|remark| writeln!(f, "{remark}"))?;
    rest_in_json(remarks.len(), LISTED_REMARKS).map_or(Ok(()), |rest| writeln!(f, "{rest}"))
}
