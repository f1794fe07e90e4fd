//! `packet roster`: who takes part in a run.

use std::fmt;

use serde::Serialize;

use super::file::{Parsed, RunFile};
use super::formats::{Agent, Roster, SCHEMA_VERSION, id_from};
use super::roles::RoleDefaults;
use super::rules::FileKind;
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::index::View;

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
    let mut agents: Vec<Agent> = Vec::new();
    for typed in &request.agents {
        let (role, id) = typed.split_once('=').unwrap_or((typed, ""));
        let (role, id) = (role.trim(), id.trim());
        let number = 1 + agents.iter().filter(|agent| agent.role == role).count();
        agents.push(Agent {
            agent_id: if id.is_empty() { id_from(&format!("{role}-{number}")) } else { id.into() },
            role: role.into(),
            status: "active".into(),
            capabilities: Vec::new(),
            allowed_artifact_types: vec![RoleDefaults::of(role, view.config())?.produces],
            max_parallel_work_orders: 1,
        });
    }
    let output = &request.output;
    let coordination_id = request.run_id.clone().unwrap_or_else(|| output.folder().run_id());
    let roster = Parsed::draft(output, &Roster { schema_version: SCHEMA_VERSION, coordination_id, agents })?;
    output.claim(FileKind::Roster)?;
    if output.exists() && output.record()?.is_ok_and(|old| old.value != roster.record.value) {
        return Err(Error::invalid(format!("{output} holds another roster, and was left as it is"))
            .with_hint(NextStep::ReplaceRoster));
    }
    output.write(&roster.record)?;
    let Roster { coordination_id, agents, .. } = roster.data;
    let agents = agents.into_iter().map(|agent| agent.agent_id).collect();
    Ok(RosterReport { path: output.to_string(), coordination_id, agents })
}

impl fmt::Display for RosterReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote {} for the run {}: {}.", self.path, self.coordination_id, self.agents.join(", "))
    }
}
