//! The budgets of several agent hosts, side by side.

use std::fmt;

use serde::Serialize;

use super::report::write_remarks;
use super::{Budget, BudgetRequest};
use crate::text::{counted, thousands};
use crate::{BudgetStatus, Host, Result, Snapshot};

/// The answer to [`Snapshot::budgets`]. As JSON it has the keys of the costliest, and `agents`.
#[derive(Clone, Debug)]
pub struct Budgets {
    /// One for each host.
    pub agents: Vec<Budget>,
}

impl Snapshot {
    /// The budget of every host, whichever one `request` names.
    pub fn budgets(&self, request: &BudgetRequest) -> Result<Budgets> {
        Ok(Budgets { agents: self.budgets_of(Host::all(), request)? })
    }

    pub(super) fn budgets_of(
        &self,
        hosts: impl IntoIterator<Item = Host>,
        request: &BudgetRequest,
    ) -> Result<Vec<Budget>> {
        let budget = |host| self.budget(&BudgetRequest { agent: Some(host), ..request.clone() });
        hosts.into_iter().map(budget).collect()
    }
}

impl Budgets {
    /// The budget with the largest total.
    pub fn costliest(&self) -> &Budget {
        self.agents.iter().max_by_key(|budget| budget.total).expect("there is a host")
    }

    /// The costliest budget, with all of them as its `agents`.
    pub fn summary(&self) -> Budget {
        Budget { agents: self.agents.clone(), ..self.costliest().clone() }
    }
}

impl Budget {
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
        let Budget { target_tokens, max_tokens, .. } = *self.costliest();
        let (target, max) = (thousands(target_tokens), thousands(max_tokens));
        writeln!(f, "Loaded at session start (target {target}, max {max}):")?;
        write_agents(&self.agents, f)?;
        write_remarks(&self.agents, f)?;
        writeln!(f, "\n`ctxdex budget --agent NAME` lists the files.")
    }
}

/// A line for each host.
pub(super) fn write_agents(budgets: &[Budget], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let scale = budgets.iter().map(Budget::scale).max().unwrap_or(1);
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
