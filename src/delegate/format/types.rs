//! The four files of a run. Both shapes are read into these types, and the later one is written.
//! `config/handoff.toml` has the field tables.

use std::str::FromStr;

use serde::de::{IntoDeserializer, value};
use serde::{Deserialize, Serialize};

use super::file::Format;
use super::kind::FileKind;
use crate::base::text;

pub const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Packet {
    pub schema_version: u32,
    pub context_packet_id: String,
    #[serde(alias = "workflow_id")]
    pub coordination_id: String,
    #[serde(default)]
    pub packet_kind: PacketKind,
    pub role: String,
    pub purpose: String,
    pub artifact_refs: Vec<Artifact>,
    pub allowed_paths: Vec<String>,
    pub forbidden_paths: Vec<String>,
    pub instructions: Vec<String>,
    pub omissions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_contract: Option<ReviewContract>,
    pub created_from: CreatedFrom,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PacketKind {
    #[default]
    Task,
    Review,
    Verification,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Artifact {
    pub artifact_id: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub path: String,
    pub status: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ReviewContract {
    pub acceptance_refs: Vec<String>,
    pub target_refs: Vec<String>,
    pub evidence_refs: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CreatedFrom {
    #[serde(alias = "workflow_manifest")]
    pub artifact_index: String,
    #[serde(alias = "manifest_revision")]
    pub index_revision: i64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub schema_version: u32,
    pub work_order_id: String,
    #[serde(alias = "workflow_id")]
    pub coordination_id: String,
    pub stage_id: String,
    pub role: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assigned_agent_id: Option<String>,
    pub objective: String,
    pub status: String,
    pub context_packet_ref: String,
    pub execution_carrier: Option<Carrier>,
    pub context_isolation: Option<Isolation>,
    pub workspace_policy: Option<Workspace>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worktree_ref: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge_owner: Option<String>,
    pub input_artifacts: Vec<String>,
    pub output_contract: OutputContract,
    pub forbidden_actions: Vec<String>,
    pub expected_result_schema: String,
    pub dependencies: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OutputContract {
    pub artifact_type: String,
    pub schema_ref: String,
    pub path: String,
}

/// Who does the work of an order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Carrier {
    /// The orchestrating session itself.
    MainSession,
    /// An agent that it starts.
    #[default]
    Subagent,
    /// Another session.
    SeparateSession,
    /// A person.
    Human,
    /// Another system.
    External,
}

/// How much of the orchestrator's context the work is kept from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    /// It sees everything.
    None,
    /// It sees everything, and is asked to keep to its packet.
    RoleContractOnly,
    /// It starts from the packet alone.
    FreshContext,
}

/// Where the work may write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Workspace {
    /// Nowhere, but for its promised output.
    SharedReadonly,
    /// In the project's own checkout.
    SharedWriter,
    /// In a git worktree of its own.
    IsolatedWorktree,
}

#[derive(Deserialize)]
pub struct WorkResult {
    pub work_order_id: String,
    #[serde(alias = "workflow_id")]
    pub coordination_id: String,
    pub role: String,
    pub status: String,
    pub produced_artifacts: Vec<Artifact>,
    pub error: Option<WorkError>,
}

#[derive(Deserialize)]
pub struct WorkError {
    pub code: String,
    pub message: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    pub schema_version: u32,
    #[serde(alias = "workflow_id")]
    pub coordination_id: String,
    pub agents: Vec<Agent>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub agent_id: String,
    pub role: String,
    pub status: String,
    pub capabilities: Vec<String>,
    pub allowed_artifact_types: Vec<String>,
    pub max_parallel_work_orders: u64,
}

impl Format for Packet {
    const KIND: FileKind = FileKind::Packet;
}

impl Format for Order {
    const KIND: FileKind = FileKind::Order;
}

impl Format for WorkResult {
    const KIND: FileKind = FileKind::Result;
}

impl Format for Roster {
    const KIND: FileKind = FileKind::Roster;
}

impl Carrier {
    pub(crate) fn can_start_fresh(self) -> bool {
        !matches!(self, Self::MainSession | Self::Human)
    }
}

impl WorkResult {
    pub fn answers(&self, order: &Order) -> bool {
        self.work_order_id == order.work_order_id && self.coordination_id == order.coordination_id
    }

    pub fn is_completed(&self) -> bool {
        self.status == "completed"
    }
}

impl Roster {
    /// The IDs of the active agents that have `role`.
    pub fn agents_for(&self, role: &str) -> Vec<&str> {
        let able = self
            .agents
            .iter()
            .filter(|agent| agent.role == role && agent.status == "active");
        able.map(|agent| agent.agent_id.as_str()).collect()
    }
}

macro_rules! parsed_by_name {
    ($($choice:ty),*) => {$(
        impl FromStr for $choice {
            type Err = value::Error;

            fn from_str(typed: &str) -> Result<Self, Self::Err> {
                Self::deserialize(text::key(typed).replace('-', "_").into_deserializer())
            }
        }
    )*};
}
parsed_by_name!(Carrier, Isolation, Workspace);
