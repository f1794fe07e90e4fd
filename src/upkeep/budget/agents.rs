//! The budgets of several agent hosts, side by side.

use std::fmt;

use serde::Serialize;

use super::report::write_remarks;
use super::{BudgetReport, BudgetRequest};
use crate::base::error::Result;
use crate::base::text::{counted, thousands};
use crate::hosts::Host;
use crate::index::View;
use crate::upkeep::budget::BudgetStatus;

/// The answer to [`budgets`]. As JSON it has the keys of the costliest, and `agents`.
#[derive(Clone, Debug)]
pub struct Budgets {
    /// One for each host.
    pub agents: Vec<BudgetReport>,
}

/// The budget of every host, whichever one `request` names.
pub fn budgets(view: View, request: &BudgetRequest) -> Result<Budgets> {
    Ok(Budgets { agents: budgets_of(view, Host::all(), request)? })
}

pub(super) fn budgets_of(
    view: View,
    hosts: impl IntoIterator<Item = Host>,
    request: &BudgetRequest,
) -> Result<Vec<BudgetReport>> {
    let budget = |host| super::run(view, &BudgetRequest { agent: Some(host), ..request.clone() });
    hosts.into_iter().map(budget).collect()
}

impl Budgets {
    /// The budget with the largest total.
    pub fn costliest(&self) -> &BudgetReport {
        self.agents.iter().max_by_key(|budget| budget.total).expect("there is a host")
    }

    /// The costliest budget, with all of them as its `agents`.
    pub fn summary(&self) -> BudgetReport {
        BudgetReport { agents: self.agents.clone(), ..self.costliest().clone() }
    }
}

impl BudgetReport {
    /// This budget and its `agents`, each once.
    pub fn sessions(&self) -> Vec<&Self> {
        let is_among_agents = self.agents.iter().any(|other| other.agent == self.agent);
        (!is_among_agents).then_some(self).into_iter().chain(&self.agents).collect()
    }

    pub(super) fn title(&self) -> &'static str {
        self.agent.map_or("Always loaded", Host::title)
    }
}

impl Serialize for Budgets {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.summary().serialize(output)
    }
}

impl fmt::Display for Budgets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let BudgetReport { target_tokens, max_tokens, .. } = *self.costliest();
        let (target, max) = (thousands(target_tokens), thousands(max_tokens));
        writeln!(f, "Loaded at session start (target {target}, max {max}):")?;
        write_agents(&self.agents, f)?;
        write_remarks(&self.agents, f)?;
        writeln!(f, "\n`ctxdex budget --agent NAME` lists the files.")
    }
}

/// A line for each host.
pub(super) fn write_agents(budgets: &[BudgetReport], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let scale = budgets.iter().map(BudgetReport::scale).max().unwrap_or(1);
    for budget in budgets {
        let mut facts = vec![counted(budget.files.len(), "file"), budget.counted_by()];
        match budget.status {
            BudgetStatus::Ok => {}
            BudgetStatus::OverTarget => facts.push("over the target".into()),
            BudgetStatus::OverMax => facts.push("over the max".into()),
        }
        let name = budget.agent.map_or("", Host::name);
        budget.write_row(f, budget.total, scale, &format!("{name:<9} {}", facts.join("; ")))?;
    }
    Ok(())
}
