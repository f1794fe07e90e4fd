//! A [`BudgetDiff`] as text, and as Markdown for a pull request.

use std::fmt;

use super::counted_by;
use crate::base::text::{counted, figure, markdown_text, thousands};
use crate::render::{Render, Surface, serialize_as_sentence};
use crate::upkeep::budget::{
    BudgetDiff, BudgetReport, BudgetStatus, Comparison, CostChange, DiffNote,
};

/// Few enough that a comment with every host stays under GitHub's 65,536 characters.
const LISTED_FILES: usize = 20;
const DOCUMENTS: &str = "All documents";

impl BudgetDiff {
    /// The report for a pull request: a table of totals, then the files behind each.
    pub fn to_markdown(&self) -> String {
        Markdown(self).to_string()
    }

    /// Each comparison with its title, and for a session its present budget.
    fn parts(&self) -> impl Iterator<Item = (&str, &Comparison, Option<&BudgetReport>)> {
        let sessions = self.budget.sessions().into_iter().zip(&self.diff.sessions);
        let sessions =
            sessions.map(|(budget, comparison)| (budget.title(), comparison, Some(budget)));
        sessions.chain([(DOCUMENTS, &self.diff.documents, None)])
    }

    fn since(&self) -> String {
        let (revision, commit) = (&self.diff.revision, &self.diff.commit);
        if revision.starts_with(commit) {
            commit.clone()
        } else {
            format!("{revision} ({commit})")
        }
    }
}

impl Comparison {
    fn cost(&self, tokens: usize) -> String {
        figure(tokens, self.estimated)
    }

    fn total_change(&self) -> String {
        signed(self.before, self.after)
    }

    /// The files that are listed, and a remark on the rest.
    fn listed(&self) -> (&[CostChange], Option<String>) {
        let (listed, rest) = self.files.split_at(self.files.len().min(LISTED_FILES));
        let total = |side: fn(&CostChange) -> Option<usize>| rest.iter().filter_map(side).sum();
        let change = signed(total(|file| file.before), total(|file| file.after));
        let remark = format!(
            "{change} in {} (--json lists them)",
            counted(rest.len(), "more file")
        );
        (listed, (!rest.is_empty()).then_some(remark))
    }
}

impl CostChange {
    fn change(&self) -> String {
        signed(self.before.unwrap_or(0), self.after.unwrap_or(0))
    }
}

impl fmt::Display for BudgetDiff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Tokens since {}:", self.since())?;
        for (title, part, budget) in self.parts() {
            let (before, after) = (part.cost(part.before), part.cost(part.after));
            let counted_by = counted_by(part.tokenizer, part.estimated);
            if part.files.is_empty() {
                write!(f, "\n{title} ({counted_by}): {after}, unchanged")?;
            } else {
                write!(
                    f,
                    "\n{title} ({counted_by}): {before} -> {after} ({})",
                    part.total_change()
                )?;
            }
            writeln!(
                f,
                "{}",
                budget
                    .map(|budget| format!(", {}", standing(budget)))
                    .unwrap_or_default()
            )?;
            let (files, rest) = part.listed();
            for file in files {
                let history = match (file.before, file.after) {
                    (Some(before), Some(after)) => {
                        format!("{} -> {}", part.cost(before), part.cost(after))
                    }
                    (None, _) => "added".into(),
                    (_, None) => "removed".into(),
                };
                writeln!(f, "{:>8}  {}  ({history})", file.change(), file.path)?;
            }
            rest.iter()
                .try_for_each(|rest| writeln!(f, "  and {rest}"))?;
        }
        self.diff
            .notes
            .iter()
            .try_for_each(|note| writeln!(f, "\n{note}"))
    }
}

struct Markdown<'a>(&'a BudgetDiff);

impl fmt::Display for Markdown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "### Context tokens since {}\n",
            markdown_text(&self.0.since())
        )?;
        writeln!(
            f,
            "| | Before | After | Change | Budget |\n|---|--:|--:|--:|---|"
        )?;
        for (title, part, budget) in self.0.parts() {
            let verdict = budget.map_or(String::new(), |budget| match budget.own_status() {
                BudgetStatus::Ok => standing(budget),
                _ => format!("**{}**", standing(budget)),
            });
            let [before, after] =
                [part.before, part.after].map(|tokens| markdown_text(&part.cost(tokens)));
            writeln!(
                f,
                "| {title} | {before} | {after} | {} | {verdict} |",
                part.total_change()
            )?;
        }
        for (title, part, _) in self.0.parts().filter(|(_, part, _)| !part.files.is_empty()) {
            writeln!(
                f,
                "\n<details><summary>{title}: {}</summary>\n",
                counted(part.files.len(), "file")
            )?;
            write_file_table(part, f)?;
            writeln!(f, "\n</details>")?;
        }
        if self.0.parts().any(|(_, part, _)| part.estimated) {
            writeln!(f, "\n\\~ marks an estimate.")?;
        }
        self.0
            .diff
            .notes
            .iter()
            .try_for_each(|note| writeln!(f, "\n{}", markdown_text(&note.to_string())))
    }
}

fn write_file_table(part: &Comparison, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    writeln!(f, "| File | Before | After | Change |\n|---|--:|--:|--:|")?;
    let (files, rest) = part.listed();
    for file in files {
        let [before, after] = [file.before, file.after]
            .map(|side| side.map_or("–".into(), |tokens| markdown_text(&part.cost(tokens))));
        writeln!(
            f,
            "| {} | {before} | {after} | {} |",
            markdown_text(&file.path),
            file.change()
        )?;
    }
    rest.iter()
        .try_for_each(|rest| writeln!(f, "\nAnd {rest}."))
}

fn standing(budget: &BudgetReport) -> String {
    match budget.own_status() {
        BudgetStatus::Ok => format!("within the target of {}", thousands(budget.target_tokens)),
        BudgetStatus::OverTarget => {
            format!("over the target of {}", thousands(budget.target_tokens))
        }
        BudgetStatus::OverMax => format!("over the max of {}", thousands(budget.max_tokens)),
    }
}

fn signed(before: usize, after: usize) -> String {
    let sign = match after.cmp(&before) {
        std::cmp::Ordering::Greater => "+",
        std::cmp::Ordering::Less => "-",
        std::cmp::Ordering::Equal => "",
    };
    format!("{sign}{}", thousands(before.abs_diff(after)))
}

serialize_as_sentence!(DiffNote);

impl Render for DiffNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::InvalidConfig(error) => {
                write!(
                    f,
                    "The revision's config is not valid, so the present one was used: {error}"
                )
            }
            Self::IndexedOnOneSide(count) => {
                write!(
                    f,
                    "Not compared: {} indexed on one side only.",
                    counted(*count, "document")
                )
            }
            Self::Unreadable(problem) => write!(f, "At the revision, {problem}"),
        }
    }
}
