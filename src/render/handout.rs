//! The prompt of an agent that is given an order, and what its orchestrator is told.

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::text::{counted, shell_word};
use crate::delegate::run::{AssignNote, AssignReport, Deliverable, Handout, Reason, Worktree};

display_as_cli!(AssignReport);
serialize_as_sentence!(AssignNote, Handout);

/// The report's text is the prompt alone, so that it can be passed on as it is.
impl Render for AssignReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        self.prompt.render(f, surface)
    }
}

impl AssignReport {
    /// What the orchestrator is told beside the prompt, a line or so each.
    pub fn remarks(&self, surface: Surface) -> Vec<String> {
        let agent = self.agent.as_deref().unwrap_or("an agent");
        let mut remarks = Vec::new();
        remarks.extend(self.notes.iter().map(|note| note.on(surface).to_string()));
        remarks.extend(self.gates.iter().map(|gate| gate.on(surface).to_string()));
        remarks.push(format!(
            "Assigned {} to {agent}. {}",
            self.work_order_id,
            self.next.on(surface)
        ));
        remarks
    }
}

impl Render for AssignNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        match self {
            Self::Packet(note) => note.render(f, surface),
            Self::Uncommitted(count) => {
                write!(
                    f,
                    "The worktree lacks the uncommitted changes to {}.",
                    counted(*count, "file")
                )
            }
            Self::Unmerged(id) => {
                write!(
                    f,
                    "Merge the work of {id} before this agent starts, or it will not see it."
                )
            }
            Self::NoWorktree(cause) => {
                write!(
                    f,
                    "The agent is told to make its worktree itself, since {cause}."
                )
            }
        }
    }
}

impl Render for Handout {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        match &self.worktree {
            Some(worktree) => write_worktree(f, &self.project, worktree)?,
            None => writeln!(
                f,
                "Work in {}. Paths below are relative to it.",
                self.project
            )?,
        }
        for folder in &self.under_review {
            writeln!(
                f,
                "The change is applied in {folder}. Read the code and run its tests there, but edit nothing."
            )?;
        }
        write!(f, "\n{}", self.assignment)?;
        if !self.forbidden_actions.is_empty() {
            writeln!(f, "\nDo not:\n- {}", self.forbidden_actions.join("\n- "))?;
        }
        if !self.setbacks.is_empty() {
            writeln!(
                f,
                "\nAn earlier attempt is in place, and did not pass. Put this right:"
            )?;
        }
        for setback in &self.setbacks {
            match setback {
                // The agent did not write the result that the breach was found in.
                Reason::Breach(breach) => writeln!(f, "- {}", breach.message)?,
                other => writeln!(f, "- {}", other.on(surface))?,
            }
        }
        write_deliverable(f, &self.deliverable, &self.report)
    }
}

fn write_worktree(f: &mut fmt::Formatter<'_>, project: &str, worktree: &Worktree) -> fmt::Result {
    if !worktree.exists {
        writeln!(
            f,
            "First run: git -C {} worktree add --detach {}",
            shell_word(project),
            shell_word(&worktree.top)
        )?;
    }
    writeln!(
        f,
        "Work in {}, a git worktree of your own. Paths below are relative to it.",
        worktree.project
    )?;
    writeln!(
        f,
        "Make every change there. You need not commit, and must not merge or push."
    )
}

fn write_deliverable(
    f: &mut fmt::Formatter<'_>,
    deliverable: &Deliverable,
    report: &str,
) -> fmt::Result {
    match deliverable {
        Deliverable::Changes => {
            writeln!(
                f,
                "\nWhen you have finished, write what you changed and how you checked it to {report}"
            )?;
        }
        Deliverable::Review => writeln!(
            f,
            "\nWrite your review, with the file and line of each fault, to {report}"
        )?,
        Deliverable::Document(kind) => {
            writeln!(f, "\nWrite your {} to {report}", kind.replace('_', " "))?
        }
    }
    let (passed, failed) = match deliverable {
        Deliverable::Review => ("why the work is sound", "what must change"),
        _ => ("the outcome", "what stopped you"),
    };
    writeln!(
        f,
        "Its last line must be `VERDICT: PASS — {passed}` or `VERDICT: FAIL — {failed}`."
    )?;
    writeln!(
        f,
        "If you cannot write that file, give its text as your reply."
    )
}
