//! `packet order`: assigns a packet, and says what must come back.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::file::{Parsed, RunFile, not_written};
use super::formats::{
    Carrier, Isolation, Order, OutputContract, Packet, PacketKind, SCHEMA_VERSION, Workspace, id_from,
};
use super::roles::{self, RoleDefaults};
use super::rules::{self, FileKind};
use super::run::Run;
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::Result;
use crate::base::paths;
use crate::index::View;

const WORKTREES: &str = ".worktrees";
const MERGE_OWNER: &str = "main_agent";

/// How to assign a packet. Whatever is not set follows from the packet, its role and the roster.
#[derive(Clone, Debug, Default)]
pub struct OrderRequest {
    /// Where to write the order. By default, beside the packet.
    pub output: Option<RunFile>,
    /// The order's ID.
    pub id: Option<String>,
    /// The stage of the run.
    pub stage: Option<String>,
    /// The roster. By default, the one in the run's folder.
    pub roster: Option<RunFile>,
    /// The agent's ID.
    pub agent: Option<String>,
    /// Who does the work.
    pub carrier: Carrier,
    /// What it is kept from.
    pub isolation: Option<Isolation>,
    /// Where it may write.
    pub workspace: Option<Workspace>,
    /// The path of its worktree.
    pub worktree: Option<String>,
    /// Who merges what it writes.
    pub merge_owner: Option<String>,
    /// The file that it must produce.
    pub produces: Option<String>,
    /// The type of that file.
    pub artifact_type: Option<String>,
    /// The IDs of the orders that come first.
    pub dependencies: Vec<String>,
    /// What it must not do.
    pub forbidden_actions: Vec<String>,
}

/// The answer to [`write_order`].
#[derive(Clone, Debug, Serialize)]
pub struct OrderReport {
    /// The file.
    pub path: String,
    /// What it holds.
    pub order: serde_json::Value,
    /// The `work_result.json` that would complete it, for the agent to fill in.
    pub result_template: serde_json::Value,
}

/// Writes a `work_order.json` for `packet`, unless `accept` would refuse it.
pub fn write_order(view: View, packet: &RunFile, request: &OrderRequest) -> Result<OrderReport> {
    let packet: Parsed<Packet> = packet.read_valid()?;
    let output = request.output.clone().unwrap_or_else(|| beside(&packet.file, "order", "json"));
    let mut run = Run::read(&output.run_folder())?;
    run.roster = run.folder.roster(request.roster.as_ref())?;
    run.orders.retain(|order| order.file.to_string() != output.to_string());

    let mut order = unassigned_order(view, &packet, request)?;
    if let Some(roster) = run.roster.as_ref().filter(|_| order.assigned_agent_id.is_none()) {
        let (agents, authors) = (roster.require(&order.role)?, run.authors(&order, Some(&packet.data)));
        let is_author = |agent: &str| authors.iter().any(|it| it.assigned_agent_id.as_deref() == Some(agent));
        let is_review = is_review(view, &order, Some(&packet.data))?;
        let agent = agents.iter().find(|agent| !is_review || !is_author(agent)).unwrap_or(&agents[0]);
        order.assigned_agent_id = Some(agent.to_string());
    }
    order.status = if order.assigned_agent_id.is_some() { "assigned" } else { "queued" }.into();

    let order = Parsed::draft(&output, &order)?;
    let breaches = order_breaches(view, &order, Some(&packet.data), &run)?;
    if !breaches.is_empty() {
        return Err(not_written(&output, &breaches));
    }
    output.claim(FileKind::Order)?;
    output.write(&order.record)?;
    Ok(OrderReport {
        path: output.to_string(),
        result_template: result_template(&order.data),
        order: order.record.value,
    })
}

/// The rules that `order` breaks, alone and against the rest of its run.
pub(super) fn order_breaches(
    view: View,
    order: &Parsed<Order>,
    packet: Option<&Packet>,
    run: &Run,
) -> Result<Vec<Diagnostic>> {
    let Parsed { record, data: order, .. } = order;
    let mut breaches = rules::working_conditions(record, order);
    if let Some(packet) = packet {
        let pairs = [
            ("/coordination_id", &order.coordination_id, &packet.coordination_id),
            ("/role", &order.role, &packet.role),
        ];
        for (pointer, own, other) in pairs.into_iter().filter(|(_, own, other)| own != other) {
            breaches.push(record.breach(
                Rule::Mismatch,
                pointer,
                format!("the order says {own}, but its packet says {other}"),
            ));
        }
    }
    let agent = order.assigned_agent_id.as_deref();
    if let Some(roster) = &run.roster {
        let able = roster.data.agents_for(&order.role);
        if able.is_empty() || agent.is_some_and(|agent| !able.contains(&agent)) {
            let who = agent.map(|agent| format!(" {agent}")).unwrap_or_default();
            let message = format!("{} has no active agent{who} with the role {}", roster.file, order.role);
            breaches.push(record.breach(Rule::Roster, "/role", message));
        }
    }
    if let Some(agent) = agent.filter(|_| !run.orders.is_empty())
        && is_review(view, order, packet)?
    {
        for author in
            run.authors(order, packet).iter().filter(|it| it.assigned_agent_id.as_deref() == Some(agent))
        {
            let message =
                format!("{agent} would review its own work, from the order {}", author.work_order_id);
            breaches.push(record.breach(Rule::SelfReview, "/assigned_agent_id", message));
        }
    }
    Ok(breaches)
}

pub(super) fn is_review(view: View, order: &Order, packet: Option<&Packet>) -> Result<bool> {
    Ok(packet.is_some_and(|packet| packet.packet_kind != PacketKind::Task)
        || RoleDefaults::of(&order.role, view.config())?.packet_kind != PacketKind::Task)
}

fn unassigned_order(view: View, packet: &Parsed<Packet>, request: &OrderRequest) -> Result<Order> {
    let (file, packet, request) = (&packet.file, &packet.data, request.clone());
    let own_part = packet.context_packet_id.trim_start_matches("CP-");
    let id = request.id.unwrap_or_else(|| id_from(&format!("WO-{own_part}")));
    let workspace = request.workspace.unwrap_or(match request.carrier {
        _ if request.worktree.is_some() => Workspace::IsolatedWorktree,
        _ if packet.allowed_paths.is_empty() || roles::is_read_only(&packet.role) => {
            Workspace::SharedReadonly
        }
        Carrier::MainSession => Workspace::SharedWriter,
        _ => Workspace::IsolatedWorktree,
    });
    let isolation =
        if request.carrier.can_start_fresh() { Isolation::FreshContext } else { Isolation::RoleContractOnly };
    let artifact_type = match request.artifact_type {
        Some(given) => given,
        None => RoleDefaults::of(&packet.role, view.config())?.produces,
    };
    let path = match request.produces {
        Some(given) => view.root().relative(&given)?.into(),
        None => beside(file, &id_from(&artifact_type), "md").reference().into(),
    };
    Ok(Order {
        schema_version: SCHEMA_VERSION,
        coordination_id: packet.coordination_id.clone(),
        stage_id: request.stage.unwrap_or_else(|| id_from(&packet.role)),
        role: packet.role.clone(),
        assigned_agent_id: request.agent,
        objective: packet.purpose.clone(),
        status: String::new(),
        context_packet_ref: file.reference().into(),
        execution_carrier: Some(request.carrier),
        context_isolation: request.isolation.or(Some(isolation)),
        workspace_policy: Some(workspace),
        worktree_ref: request
            .worktree
            .or((workspace == Workspace::IsolatedWorktree).then(|| paths::join(WORKTREES, &id))),
        merge_owner: request
            .merge_owner
            .or((workspace != Workspace::SharedReadonly).then(|| MERGE_OWNER.into())),
        input_artifacts: packet.artifact_refs.iter().map(|it| it.artifact_id.clone()).collect(),
        output_contract: OutputContract { artifact_type, schema_ref: String::new(), path },
        forbidden_actions: request.forbidden_actions,
        expected_result_schema: "work-result.schema.json".into(),
        dependencies: request.dependencies,
        work_order_id: id,
    })
}

/// The file for `what` that goes with a packet: `plan.packet.json` gives `plan.order.json`, and
/// `context_packet.json` gives `work_order.json`.
fn beside(packet: &RunFile, what: &str, extension: &str) -> RunFile {
    let stem = paths::stem(packet.name());
    let name = match (stem.strip_suffix("context_packet"), stem.strip_suffix("packet")) {
        (Some(prefix), _) if what == "order" => format!("{prefix}work_order"),
        (Some(prefix), _) | (_, Some(prefix)) => format!("{prefix}{what}"),
        _ => format!("{stem}.{what}"),
    };
    packet.folder().child(&format!("{name}.{extension}"))
}

fn result_template(order: &Order) -> serde_json::Value {
    let OutputContract { artifact_type, path, .. } = &order.output_contract;
    let artifact_id = id_from(paths::stem(path));
    json!({
        "schema_version": SCHEMA_VERSION,
        "work_order_id": order.work_order_id,
        "coordination_id": order.coordination_id,
        "role": order.role,
        "status": "completed",
        "produced_artifacts": [{ "artifact_id": artifact_id, "type": artifact_type, "path": path, "status": "ready" }],
        "discovered_facts": { "changed_files": [] },
        "evidence_refs": [],
        "claim_requests": [],
        "next_work_order_requests": [],
        "handoff_notes": "",
        "error": null,
    })
}

impl fmt::Display for OrderReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let field = |key: &str| self.order[key].as_str();
        let agent = field("assigned_agent_id").or(field("role")).unwrap_or_default();
        let terms = ["execution_carrier", "context_isolation", "workspace_policy", "worktree_ref"];
        let terms: Vec<&str> = terms.into_iter().filter_map(field).collect();
        writeln!(f, "Wrote {} for {agent} ({}).", self.path, terms.join(", "))?;
        writeln!(f, "The result to send back:\n{}", self.result_template)
    }
}
