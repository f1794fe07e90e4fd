//! What rosters, orders, results and a run's status print.

use std::fmt;

use super::{Render, Surface, display_as_cli, serialize_as_sentence};
use crate::base::text::counted;
use crate::delegate::run::{
    AcceptNote, AcceptReport, OrderReport, OrderState, Reason, RosterReport, RunStatus,
};

display_as_cli!(AcceptReport, OrderReport, RosterReport, RunStatus);
serialize_as_sentence!(AcceptNote, Reason);

impl Render for RosterReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        writeln!(f, "Wrote {} for the run {}: {}.", self.path, self.coordination_id, self.agents.join(", "))
    }
}

impl Render for OrderReport {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        let field = |key: &str| self.order[key].as_str();
        let agent = field("assigned_agent_id").or(field("role")).unwrap_or_default();
        let terms = ["execution_carrier", "context_isolation", "workspace_policy", "worktree_ref"];
        let terms: Vec<&str> = terms.into_iter().filter_map(field).collect();
        writeln!(f, "Wrote {} for {agent} ({}).", self.path, terms.join(", "))?;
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
        self.notes.iter().try_for_each(|note| writeln!(f, "{}", note.on(surface)))
    }
}

impl Render for AcceptNote {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::PacketNotFound(name) => write!(f, "The packet {name} was not found."),
            Self::ListedChangesOnly => {
                f.write_str("Only the changes that the result lists were checked; --base REV asks git too.")
            }
            Self::AuthorUnknown(folder) => {
                write!(f, "The orders in {folder} do not tell whether the reviewer is the author.")
            }
            Self::NotRead(breach) => write!(f, "Not taken into account: {}", breach.with_rule_name()),
        }
    }
}

impl Render for RunStatus {
    fn render(&self, f: &mut fmt::Formatter<'_>, surface: Surface) -> fmt::Result {
        for order in &self.orders {
            writeln!(f, "{:9} {} ({}, {})", order.state, order.work_order_id, order.role, order.path)?;
            for reason in &order.reasons {
                writeln!(f, "{:9} {}", "", reason.on(surface))?;
            }
        }
        for breach in &self.breaches {
            writeln!(f, "{}", breach.with_rule_name())?;
        }
        let mut states: Vec<OrderState> = self.orders.iter().map(|order| order.state).collect();
        states.sort();
        let tally = |same: &[OrderState]| format!("{} {}", same.len(), same[0]);
        let tallies: Vec<String> = states.chunk_by(|a, b| a == b).map(tally).collect();
        let colon = if tallies.is_empty() { "" } else { ": " };
        writeln!(f, "{}{colon}{}.", counted(self.orders.len(), "order"), tallies.join(", "))
    }
}

impl Render for Reason {
    fn render(&self, f: &mut fmt::Formatter<'_>, _: Surface) -> fmt::Result {
        match self {
            Self::Breach(breach) => f.write_str(&breach.with_rule_name()),
            Self::Reported { status, error } => write!(f, "{status} ({error})"),
            Self::MalformedResult => f.write_str("its result is not valid"),
        }
    }
}

impl fmt::Display for OrderState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
