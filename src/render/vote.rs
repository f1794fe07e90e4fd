//! The briefs of a vote, and its count.

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::text::{counted, one_line, shell_word};
use crate::delegate::vote::{
    Brief, CastReport, DecideReport, Decision, OpenReport, PassResult, Verdict,
};

const FEEDBACK_CHARS: usize = 300;

display_as_cli!(CastReport, DecideReport, OpenReport);
serialize_as_sentence!(Brief);

impl Render for OpenReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        writeln!(f, "The vote on {} is open, in {}.", self.item, self.folder)?;
        writeln!(
            f,
            "Give each brief to every voter, in a fresh context, and tell the voter its name."
        )?;
        for pass in &self.passes {
            write!(
                f,
                "\n===== Brief for the pass: {}\n{}",
                pass.name,
                pass.brief.on(surface)
            )?;
        }
        writeln!(
            f,
            "\n===== When they have voted: ctxdex vote decide {}",
            item_word(&self.item)
        )
    }
}

impl Render for Brief {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        writeln!(
            f,
            "Vote on {}, from this angle alone: {}.",
            self.item, self.pass
        )?;
        writeln!(
            f,
            "Reach your own view. Paths are relative to {}.\n",
            self.project
        )?;
        writeln!(f, "{}", self.assignment)?;
        writeln!(
            f,
            "Your output is one vote. NAME is yours ({}).",
            self.voters.join(", ")
        )?;
        writeln!(
            f,
            "VERDICT is approve or reject, and SCORE, from 0 to 1, is how sure you are of it."
        )?;
        write!(
            f,
            "  ctxdex -C {} vote cast {}",
            shell_word(&self.project),
            item_word(&self.item)
        )?;
        write!(
            f,
            " --item-version {} --pass={}",
            self.item_version,
            shell_word(&self.pass)
        )?;
        writeln!(
            f,
            " --agent NAME --verdict VERDICT --score SCORE --feedback 'YOUR REASONS'"
        )?;
        writeln!(
            f,
            "If you cannot run commands, reply with the verdict, the score and your reasons."
        )
    }
}

impl Render for CastReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        for (pass, file) in self.passes.iter().zip(&self.files) {
            writeln!(
                f,
                "Recorded {} in the pass `{pass}`: {} ({file}).",
                self.voter,
                self.verdict.name()
            )?;
        }
        Ok(())
    }
}

impl Render for DecideReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        for pass in &self.passes {
            write_pass(f, pass)?;
        }
        for problem in &self.problems {
            writeln!(f, "{problem}")?;
        }
        if let Some(record) = &self.record {
            return writeln!(
                f,
                "Decision: {}. Recorded in {record}.",
                self.decision.name()
            );
        }
        writeln!(f, "Decision: open.")?;
        let item = item_word(&self.item);
        if !self.problems.is_empty() {
            writeln!(
                f,
                "Mend or delete the {} that cannot be counted.",
                counted(self.problems.len(), "ballot")
            )?;
        }
        if self.passes.iter().any(|pass| !pass.stale.is_empty()) {
            writeln!(
                f,
                "{} has changed since some votes were cast. For new briefs: ctxdex vote open {item}",
                self.item
            )?;
        } else if let Some(voter) = self.passes.iter().find_map(|pass| pass.missing.first()) {
            let agent = shell_word(voter);
            writeln!(
                f,
                "To go on without {voter}: ctxdex vote cast {item} --agent={agent} --unavailable REASON"
            )?;
        }
        Ok(())
    }
}

fn write_pass(f: &mut fmt::Formatter<'_>, pass: &PassResult) -> fmt::Result {
    writeln!(
        f,
        "{:8} {} ({:.0}% support)",
        pass.decision.name(),
        pass.name,
        pass.support * 100.0
    )?;
    for ballot in &pass.ballots {
        let dissents = pass.dissent.contains(&ballot.voter);
        write!(f, "{:8} {}: {}", "", ballot.voter, ballot.verdict.name())?;
        if ballot.verdict != Verdict::Unavailable {
            write!(
                f,
                " {}{}",
                ballot.score,
                if dissents { ", dissenting" } else { "" }
            )?;
        }
        // The record has the reasons of those who simply agree.
        if (dissents || ballot.verdict != Verdict::Approve) && !ballot.feedback.is_empty() {
            write!(f, " ({})", one_line(&ballot.feedback, FEEDBACK_CHARS))?;
        }
        writeln!(f)?;
    }
    for voter in &pass.missing {
        let cause = if pass.stale.contains(voter) {
            "stale"
        } else {
            "missing"
        };
        writeln!(f, "{:8} {voter}: {cause}", "")?;
    }
    if pass.decision == Decision::Open && pass.missing.is_empty() {
        writeln!(
            f,
            "{:8} Every voter is unavailable, and at least one must vote.",
            ""
        )?;
    }
    Ok(())
}

/// The item as an argument, which must not look like a flag.
pub(super) fn item_word(path: &str) -> String {
    let prefix = if path.starts_with('-') { "./" } else { "" };
    shell_word(&format!("{prefix}{path}")).into_owned()
}
