//! The grooming report, as text and as Markdown.

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::text::{counted, figure, markdown_text, one_line, thousands};
use crate::upkeep::groom::{Candidate, GroomAction, GroomNote, GroomReport};

const REASON_CHARS: usize = 300;

display_as_cli!(GroomReport);
serialize_as_sentence!(GroomNote);

impl Render for GroomReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        for group in groups(self) {
            write_group(f, self, group, surface)?;
        }
        if let Some(way) = &self.way_back {
            writeln!(f, "{way}")?;
        }
        writeln!(f, "{}", summary(self))?;
        if !self.held.is_empty() {
            let held = counted(self.held.len(), "other document");
            let option = match surface {
                Surface::Cli => surface.setting("format", "markdown"),
                Surface::Mcp => surface.setting("full", true),
            };
            writeln!(f, "Kept, as still needed: {held} ({option} says why).")?;
        }
        remarks(self, surface).try_for_each(|remark| writeln!(f, "{remark}"))
    }
}

impl Render for GroomNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match *self {
            Self::Undated {
                documents,
                has_history,
            } => {
                let git = if has_history {
                    "no commit"
                } else {
                    "git has no history here"
                };
                write!(
                    f,
                    "Age unknown for {}: no date in the file, and {git}.",
                    counted(documents, "document")
                )
            }
            Self::Interrupted { moves } => write!(
                f,
                "An interrupted run left {} unfinished; the next `groom apply` or `groom restore` finishes that first.",
                counted(moves, "move")
            ),
            Self::DamagedLedger(ref error) => write!(f, "{error}"),
        }
    }
}

impl GroomReport {
    /// Every candidate, in tables for review.
    pub fn to_markdown(&self) -> String {
        fmt::from_fn(|f| write_markdown(f, self)).to_string()
    }
}

fn write_group(
    f: &mut fmt::Formatter<'_>,
    report: &GroomReport,
    group: &[Candidate],
    surface: Surface,
) -> fmt::Result {
    let rule = group[0].rule;
    let shown = if report.limit == 0 {
        group.len()
    } else {
        report.limit.min(group.len())
    };
    writeln!(f, "[{rule}] {}", proposal(report, group))?;
    for candidate in &group[..shown] {
        let tokens = figure(candidate.tokens, report.estimated);
        writeln!(
            f,
            "{tokens:>8}  {}  {}",
            place(candidate),
            one_line(&evidence(candidate), REASON_CHARS)
        )?;
    }
    if shown < group.len() {
        let separator = if surface == Surface::Mcp { ", " } else { " " };
        let options = [surface.setting("rule", rule), surface.setting("limit", 0)].join(separator);
        writeln!(
            f,
            "{:8}  and {} more ({options})",
            "",
            thousands(group.len() - shown)
        )?;
    }
    writeln!(f)
}

fn write_markdown(f: &mut fmt::Formatter<'_>, report: &GroomReport) -> fmt::Result {
    let figure = |tokens| figure(tokens, report.estimated);
    writeln!(
        f,
        "# Grooming report, {}\n\n{}",
        report.now,
        summary(report)
    )?;
    for group in groups(report) {
        writeln!(
            f,
            "\n## {}\n\n{}.\n",
            group[0].rule,
            proposal(report, group)
        )?;
        writeln!(f, "| Tokens | Document | Evidence |\n|--:|---|---|")?;
        for candidate in group {
            let [place, evidence] =
                [place(candidate), evidence(candidate)].map(|text| markdown_text(&text));
            writeln!(f, "| {} | {place} | {evidence} |", figure(candidate.tokens))?;
        }
    }
    if let Some(way) = &report.way_back {
        writeln!(
            f,
            "\n## Budget\n\n{}.\n\n| Frees | Total | Move |\n|--:|--:|---|",
            way.headline()
        )?;
        for step in &way.moves {
            writeln!(
                f,
                "| {} | {} | {} |",
                figure(step.tokens),
                figure(step.total),
                markdown_text(&step.to_string())
            )?;
        }
    }
    if !report.held.is_empty() {
        writeln!(
            f,
            "\n## Kept\n\n| Document | Rule | Why it stays |\n|---|---|---|"
        )?;
    }
    for held in &report.held {
        writeln!(
            f,
            "| {} | {} | {} |",
            markdown_text(&held.path),
            held.rule,
            markdown_text(&held.reason)
        )?;
    }
    remarks(report, Surface::Cli).try_for_each(|remark| writeln!(f, "\n{remark}"))
}

fn groups(report: &GroomReport) -> impl Iterator<Item = &[Candidate]> {
    report
        .candidates
        .chunk_by(|a, b| (a.rule, a.action) == (b.rule, b.action))
}

fn summary(report: &GroomReport) -> String {
    let archivable: Vec<&Candidate> = report
        .candidates
        .iter()
        .filter(|candidate| candidate.action == GroomAction::Archive)
        .collect();
    let found = counted(report.candidates.len(), "candidate");
    if report.candidates.is_empty() {
        "No candidates.".into()
    } else if archivable.is_empty() {
        format!("{found}, none of them for the archive.")
    } else {
        let freed = report
            .tokenizer
            .label(archivable.iter().map(|candidate| candidate.tokens).sum());
        format!(
            "{found}; archiving {} of them frees {freed}.",
            thousands(archivable.len())
        )
    }
}

fn proposal(report: &GroomReport, group: &[Candidate]) -> String {
    let freed = report
        .tokenizer
        .label(group.iter().map(|candidate| candidate.tokens).sum());
    format!(
        "{} {}, {freed}: {}",
        group[0].action,
        thousands(group.len()),
        group[0].rule.about()
    )
}

fn remarks(report: &GroomReport, surface: Surface) -> impl Iterator<Item = String> {
    let undecided = report
        .undecided
        .iter()
        .map(|rule| format!("Not decided: {}, as {}.", rule.rule, rule.reason));
    undecided.chain(
        report
            .notes
            .iter()
            .map(move |note| note.on(surface).to_string()),
    )
}

fn place(candidate: &Candidate) -> String {
    match candidate.line {
        Some(line) => format!("{}:{line}", candidate.path),
        None => candidate.path.clone(),
    }
}

fn evidence(candidate: &Candidate) -> String {
    match &candidate.command {
        Some(command) => format!("{}; run `{command}`", candidate.reason),
        None => candidate.reason.clone(),
    }
}
