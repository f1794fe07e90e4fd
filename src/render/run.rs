//! What rosters, orders, results and a run's status print.

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::text::{counted, escaped, one_line};
use crate::delegate::run::{
    AcceptNote, AcceptReport, CancelReport, CollectReport, OrderReport, OrderState, PickReport,
    Reason, RosterReport, RunStatus,
};

/// How much of the list of changed files is printed. The JSON has all of it.
const LISTED_CHARS: usize = 300;

display_as_cli!(
    AcceptReport,
    CancelReport,
    CollectReport,
    OrderReport,
    PickReport,
    RosterReport,
    RunStatus
);
serialize_as_sentence!(AcceptNote, Reason);

impl Render for RosterReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        writeln!(
            f,
            "Wrote {} for the run {}: {}.",
            self.path,
            self.coordination_id,
            self.agents.join(", ")
        )
    }
}

impl Render for OrderReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let field = |key: &str| self.order[key].as_str();
        let agent = field("assigned_agent_id")
            .or(field("role"))
            .unwrap_or_default();
        let terms = [
            "execution_carrier",
            "context_isolation",
            "workspace_policy",
            "worktree_ref",
        ];
        let terms: Vec<&str> = terms.into_iter().filter_map(field).collect();
        writeln!(f, "Wrote {} for {agent} ({}).", self.path, terms.join(", "))?;
        write_each(f, &self.gates, surface)?;
        writeln!(f, "The result to send back:\n{}", self.result_template)
    }
}

impl Render for AcceptReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        for breach in &self.breaches {
            writeln!(f, "{}", breach.with_rule_name())?;
        }
        let status = self.status.as_deref().unwrap_or_default();
        if !self.accepted {
            writeln!(f, "Rejected: {}.", counted(self.breaches.len(), "problem"))?;
        } else if let Some(error) = &self.error {
            writeln!(f, "Valid, but not done: {status} ({error}).")?;
        } else {
            writeln!(f, "Accepted: {status}.")?;
        }
        write_each(f, &self.notes, surface)?;
        write_each(f, &self.gates, surface)
    }
}

impl Render for CollectReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        let (id, judgement) = (&self.work_order_id, &self.judgement);
        // The result was made from git, so a line in it would point nobody anywhere.
        for breach in &judgement.breaches {
            writeln!(f, "{} [{}]", breach.message, breach.rule)?;
        }
        if !judgement.accepted {
            writeln!(
                f,
                "Rejected {id}: {}.",
                counted(judgement.breaches.len(), "problem")
            )?;
        } else if let Some(error) = &judgement.error {
            writeln!(f, "{id} is not done, by its agent's own account ({error}).")?;
        } else if let Some(verdict) = &self.verdict {
            let outcome = if verdict.passed { "passes" } else { "fails" };
            writeln!(
                f,
                "Accepted {id}, which {outcome} the work: {}",
                verdict.summary
            )?;
        } else if self.changed_files.is_empty() {
            writeln!(f, "Accepted {id}.")?;
        } else {
            let files = one_line(&self.changed_files.join(", "), LISTED_CHARS);
            writeln!(
                f,
                "Accepted {id}, which changed {}: {files}",
                counted(self.changed_files.len(), "file")
            )?;
        }
        if judgement.accepted && !self.outputs.is_empty() {
            writeln!(f, "See {}", self.outputs.join(" and "))?;
        }
        write_each(f, &judgement.notes, surface)?;
        write_each(f, &judgement.gates, surface)?;
        write_each(f, &self.next, surface)
    }
}

impl Render for CancelReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        writeln!(f, "Cancelled {} ({}).", self.work_order_id, self.path)
    }
}

impl Render for PickReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        writeln!(
            f,
            "Picked {}, and cancelled {}. Recorded in {}.",
            self.winner,
            self.losers.join(" and "),
            self.record
        )?;
        write_each(f, self.next.as_slice(), surface)
    }
}

impl Render for AcceptNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::PacketNotFound(name) => write!(f, "The packet {name} was not found."),
            Self::ListedChangesOnly => f.write_str(
                "Only the changes that the result lists were checked; --base REV asks git too.",
            ),
            Self::AuthorUnknown(folder) => {
                write!(
                    f,
                    "The orders in {folder} do not tell whether the reviewer is the author."
                )
            }
            Self::NotRecorded(cause) => {
                write!(f, "This failure will not count towards escalation: {cause}")
            }
            Self::NotRead(breach) => {
                write!(f, "Not taken into account: {}", breach.with_rule_name())
            }
        }
    }
}

impl Render for RunStatus {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        for order in &self.orders {
            writeln!(
                f,
                "{:9} {} ({}, {})",
                order.state,
                order.work_order_id,
                escaped(&order.role),
                escaped(&order.path)
            )?;
            for reason in &order.reasons {
                writeln!(f, "{:9} {}", "", reason.on(surface))?;
            }
        }
        for breach in &self.breaches {
            writeln!(f, "{}", breach.with_rule_name())?;
        }
        write_each(f, &self.gates, surface)?;
        let mut states: Vec<OrderState> = self.orders.iter().map(|order| order.state).collect();
        states.sort();
        let tally = |same: &[OrderState]| format!("{} {}", same.len(), same[0]);
        let tallies: Vec<String> = states.chunk_by(|a, b| a == b).map(tally).collect();
        let colon = if tallies.is_empty() { "" } else { ": " };
        writeln!(
            f,
            "{}{colon}{}.",
            counted(self.orders.len(), "order"),
            tallies.join(", ")
        )
    }
}

impl Render for Reason {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::Breach(breach) => f.write_str(&breach.with_rule_name()),
            Self::Reported { status, error } => write!(f, "{status} ({error})"),
            Self::NotJudged(cause) => write!(f, "its result cannot be judged: {cause}"),
            Self::ChangedSinceAccepted => {
                f.write_str("its worktree has changed since it was accepted")
            }
            Self::NeedsReview => {
                f.write_str("not done until another agent has reviewed it as it is [review]")
            }
            Self::FailedReview(failure) => write!(f, "it failed the review {failure} [review]"),
            Self::MalformedResult => f.write_str("its result is not valid"),
        }
    }
}

impl fmt::Display for OrderState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

fn write_each(f: &mut fmt::Formatter<'_>, lines: &[impl Render], surface: Surface) -> fmt::Result {
    lines
        .iter()
        .try_for_each(|line| writeln!(f, "{}", line.on(surface)))
}
