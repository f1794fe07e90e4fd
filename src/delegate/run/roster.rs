//! Who takes part in a run.

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::delegate::format::{Agent, Parsed, Roster, RunFile, SCHEMA_VERSION, id_from};
use crate::delegate::packet::RoleDefaults;
use crate::index::View;

/// The capability that marks an agent which was added for one order.
const ON_DEMAND: &str = "started_on_demand";

/// The roster to write.
#[derive(Clone, Debug)]
pub struct RosterRequest {
    /// Each agent, as `ROLE` or `ROLE=AGENT_ID`.
    pub agents: Vec<String>,
    /// The run's ID. By default, its folder's name.
    pub run_id: Option<String>,
    /// Where to write it.
    pub output: RunFile,
}

/// The answer to [`write_roster`].
#[derive(Clone, Debug, Serialize)]
pub struct RosterReport {
    /// The file.
    pub path: String,
    /// The run's ID.
    pub coordination_id: String,
    /// The agents' IDs.
    pub agents: Vec<String>,
}

/// Writes a minimal `agent_roster.json`. It never replaces a roster that says something else.
pub fn write_roster(view: View, request: &RosterRequest) -> Result<RosterReport> {
    let output = &request.output;
    let mut roster = Roster::new(
        request
            .run_id
            .clone()
            .unwrap_or_else(|| output.folder().run_id()),
    );
    for typed in &request.agents {
        let (role, id) = typed.split_once('=').unwrap_or((typed, ""));
        let id = Some(id.trim()).filter(|id| !id.is_empty());
        roster.enrol(view, role.trim(), id)?;
    }
    let roster: Parsed<Roster> = Parsed::draft(output, &roster)?;

    let mut plan = output.plan();
    roster.add_to(&mut plan)?;
    if output.exists()
        && output
            .record()?
            .is_ok_and(|old| old.value != roster.record.value)
    {
        return Err(Error::invalid(format!(
            "{output} holds another roster, and was left as it is"
        ))
        .with_hint(NextStep::ReplaceRoster));
    }
    plan.commit()?;
    Ok(RosterReport {
        path: output.to_string(),
        coordination_id: roster.data.coordination_id,
        agents: roster
            .data
            .agents
            .into_iter()
            .map(|agent| agent.agent_id)
            .collect(),
    })
}

impl Roster {
    pub fn new(coordination_id: String) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            coordination_id,
            agents: Vec::new(),
        }
    }

    /// Whether agents are added as orders need them. A roster that somebody drew up is not added to.
    pub fn grows_on_demand(&self) -> bool {
        self.agents.iter().all(|agent| {
            agent
                .capabilities
                .iter()
                .any(|capability| capability == ON_DEMAND)
        })
    }

    /// Adds an agent for one order, and returns its ID.
    pub fn enrol_on_demand(&mut self, view: View, role: &str, id: Option<&str>) -> Result<String> {
        let mut numbered = (1..).map(|number| id_from(&format!("{role}-{number}")));
        let free = numbered.find(|id| self.agents.iter().all(|agent| agent.agent_id != *id));
        let agent = self.enrol(view, role, id.or(free.as_deref()))?;
        agent.capabilities.push(ON_DEMAND.into());
        Ok(agent.agent_id.clone())
    }

    /// Adds an agent. With no `id`, it is named after its role, as `planner-1`.
    fn enrol(&mut self, view: View, role: &str, id: Option<&str>) -> Result<&mut Agent> {
        let number = 1 + self
            .agents
            .iter()
            .filter(|agent| agent.role == role)
            .count();
        Ok(self.agents.push_mut(Agent {
            agent_id: id.map_or_else(|| id_from(&format!("{role}-{number}")), String::from),
            role: role.into(),
            status: "active".into(),
            capabilities: Vec::new(),
            allowed_artifact_types: vec![RoleDefaults::of(role, view.config())?.produces],
            max_parallel_work_orders: 1,
        }))
    }
}
