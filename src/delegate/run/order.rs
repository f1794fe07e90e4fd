//! Orders, which assign a packet and say what must come back.

use serde::Serialize;
use serde_json::{Value, json};

use super::folder::Run;
use super::gates::{self, Gate};
use super::journal::Journal;
use super::rivals;
use super::standing::{self, Standing};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::base::paths;
use crate::delegate::format::{
    Carrier, Isolation, Order, OutputContract, Packet, PacketKind, Parsed, Roster, RunFile,
    SCHEMA_VERSION, Workspace, id_from, not_written, rules,
};
use crate::delegate::lock;
use crate::delegate::packet::RoleDefaults;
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
    /// The ID of an order that answers the same objective. Rivals may change the same files.
    pub rival_of: Option<String>,
    /// What it must not do.
    pub forbidden_actions: Vec<String>,
}

/// The answer of [`write_order`].
#[derive(Clone, Debug, Serialize)]
pub struct OrderReport {
    /// The file.
    pub path: String,
    /// What it holds.
    pub order: Value,
    /// The `work_result.json` that would complete it, for the agent to fill in.
    pub result_template: Value,
    /// The gates that warn of it.
    pub gates: Vec<Gate>,
}

/// The answer of [`cancel`].
#[derive(Clone, Debug, Serialize)]
pub struct CancelReport {
    /// The order's ID.
    pub work_order_id: String,
    /// Its file.
    pub path: String,
}

/// Writes a `work_order.json` for `packet`, unless a gate stops it or its result would be refused.
pub fn write_order(view: View, packet: &RunFile, request: &OrderRequest) -> Result<OrderReport> {
    let packet: Parsed<Packet> = packet.read_valid()?;
    let output = request
        .output
        .clone()
        .unwrap_or_else(|| beside(&packet.file, "order", "json"));
    let _turn = lock::take_turn(view);
    let mut run = Run::read(&output.run_folder())?;
    run.roster = run.folder.roster(request.roster.as_ref())?;
    let order = draft(view, &run, &packet, request, &output)?;

    let mut standings = standing::survey(view, &run)?;
    protect_orders_under_way(&standings, &order)?;
    let is_repeated = standings
        .iter()
        .any(|standing| standing.order.file == output && standing.is_under_way());
    standings.retain(|standing| standing.order.file != output);
    standings.push(Standing::unanswered(view, &order, Some(packet.data))?);
    let gates = gates::admit_last(&standings)?;
    let mut plan = output.plan();
    order.add_to(&mut plan)?;
    if !is_repeated {
        Journal::begin(view.root(), &order.data)?
            .draft(&order)?
            .add_to(&mut plan)?;
    }
    plan.commit()?;
    Ok(OrderReport {
        path: output.to_string(),
        result_template: result_template(&order.data),
        order: order.record.value,
        gates,
    })
}

/// Calls off an order, which is named by its ID or its file. Its files and its worktree stay.
pub fn cancel(view: View, order: &str, run: Option<&str>) -> Result<CancelReport> {
    let _turn = lock::take_turn(view);
    let (run, id) = Run::of_order(view.root(), order, run)?;
    let order = run.order(&id)?;
    cancelled(order)?.write()?;
    Ok(CancelReport {
        work_order_id: id,
        path: order.file.to_string(),
    })
}

/// `order` with its status changed, and nothing else.
pub fn cancelled(order: &Parsed<Order>) -> Result<Parsed<Order>> {
    let mut fields = order.record.value.clone();
    fields["status"] = "cancelled".into();
    Parsed::draft(&order.file, &fields)
}

/// A new order takes neither the file nor the ID of another that is under way.
fn protect_orders_under_way(standings: &[Standing], new: &Parsed<Order>) -> Result<()> {
    for standing in standings.iter().filter(|standing| standing.is_under_way()) {
        let Parsed {
            file,
            data: present,
            ..
        } = standing.order;
        let is_displaced = if *file == new.file {
            *present != new.data
        } else {
            (&present.work_order_id, &present.coordination_id)
                == (&new.data.work_order_id, &new.data.coordination_id)
        };
        if is_displaced {
            let message = format!(
                "{file} holds another order, {}, which is under way",
                standing.id()
            );
            return Err(Error::invalid(message).with_hint(NextStep::CancelOrder(file.to_string())));
        }
    }
    Ok(())
}

/// The order that is to be written to `output`, if it breaks no rule.
pub fn draft(
    view: View,
    run: &Run,
    packet: &Parsed<Packet>,
    request: &OrderRequest,
    output: &RunFile,
) -> Result<Parsed<Order>> {
    let mut order = from_request(view, packet, request.clone())?;
    if let Some(first) = &request.rival_of {
        order.stage_id = rivals::stage(&run.order(first)?.data, &order.objective)?;
    }
    if let Some(roster) = &run.roster
        && order.assigned_agent_id.is_none()
    {
        order.assigned_agent_id = Some(choose_agent(view, run, roster, &order, &packet.data)?);
    }
    order.status = if order.assigned_agent_id.is_some() {
        "assigned"
    } else {
        "queued"
    }
    .into();

    let order = Parsed::draft(output, &order)?;
    let breaches = breaches(view, &order, Some(&packet.data), run)?;
    if breaches.is_empty() {
        Ok(order)
    } else {
        Err(not_written(output, &breaches))
    }
}

/// The rules that `order` breaks, alone and against the rest of its run.
pub fn breaches(
    view: View,
    order: &Parsed<Order>,
    packet: Option<&Packet>,
    run: &Run,
) -> Result<Vec<Diagnostic>> {
    let mut breaches = rules::working_conditions(&order.record, &order.data);
    if let Some(packet) = packet {
        breaches.extend(mismatches(order, packet));
    }
    if let Some(roster) = &run.roster {
        breaches.extend(off_the_roster(order, roster));
    }
    if is_review(view, &order.data, packet)? {
        breaches.extend(self_reviews(order, packet, run));
    }
    Ok(breaches)
}

pub fn is_review(view: View, order: &Order, packet: Option<&Packet>) -> Result<bool> {
    Ok(
        packet.is_some_and(|packet| packet.packet_kind != PacketKind::Task)
            || RoleDefaults::of(&order.role, view.config())?.packet_kind != PacketKind::Task,
    )
}

fn mismatches(order: &Parsed<Order>, packet: &Packet) -> Vec<Diagnostic> {
    let fields = [
        (
            "/coordination_id",
            &order.data.coordination_id,
            &packet.coordination_id,
        ),
        ("/role", &order.data.role, &packet.role),
    ];
    let mut breaches = Vec::new();
    for (pointer, in_order, in_packet) in fields {
        if in_order != in_packet {
            let message = format!("the order says {in_order}, but its packet says {in_packet}");
            breaches.push(order.record.breach(Rule::Mismatch, pointer, message));
        }
    }
    breaches
}

fn off_the_roster(order: &Parsed<Order>, roster: &Parsed<Roster>) -> Option<Diagnostic> {
    let role = &order.data.role;
    let able = roster.data.agents_for(role);
    let missing = match order.data.assigned_agent_id.as_deref() {
        Some(agent) if !able.contains(&agent) => format!("agent {agent}"),
        None if able.is_empty() => "agent".into(),
        _ => return None,
    };
    let message = format!(
        "{} has no active {missing} with the role {role}",
        roster.file
    );
    Some(order.record.breach(Rule::Roster, "/role", message))
}

fn self_reviews(review: &Parsed<Order>, packet: Option<&Packet>, run: &Run) -> Vec<Diagnostic> {
    let Some(agent) = &review.data.assigned_agent_id else {
        return Vec::new();
    };
    let authors = run.authors(&review.data, packet).into_iter();
    authors
        .filter(|author| author.assigned_agent_id.as_ref() == Some(agent))
        .map(|own| {
            format!(
                "{agent} would review its own work, from the order {}",
                own.work_order_id
            )
        })
        .map(|message| {
            review
                .record
                .breach(Rule::SelfReview, "/assigned_agent_id", message)
        })
        .collect()
}

/// The roster's first agent for the role that is neither the author of the work that it would
/// review nor a rival's agent.
fn choose_agent(
    view: View,
    run: &Run,
    roster: &Parsed<Roster>,
    order: &Order,
    packet: &Packet,
) -> Result<String> {
    let agents = roster.require(&order.role)?;
    let mut authors = if is_review(view, order, Some(packet))? {
        run.authors(order, Some(packet))
    } else {
        Vec::new()
    };
    let others = run
        .orders
        .iter()
        .map(|other| &other.data)
        .filter(|other| other.work_order_id != order.work_order_id);
    authors.extend(others.filter(|other| other.is_rival_of(order)));
    let is_author = |agent: &str| {
        authors
            .iter()
            .any(|author| author.assigned_agent_id.as_deref() == Some(agent))
    };
    Ok(agents
        .iter()
        .copied()
        .find(|agent| !is_author(agent))
        .unwrap_or(agents[0])
        .into())
}

/// The order with what the request leaves open filled in, but for its agent and status.
fn from_request(view: View, packet: &Parsed<Packet>, request: OrderRequest) -> Result<Order> {
    let workspace = workspace(&request, &packet.data);
    let output_contract = output_contract(view, packet, &request)?;
    let Parsed {
        file, data: packet, ..
    } = packet;
    let id_after_packet = || {
        id_from(&format!(
            "WO-{}",
            packet.context_packet_id.trim_start_matches("CP-")
        ))
    };
    let id = request.id.unwrap_or_else(id_after_packet);
    let best_isolation = if request.carrier.can_start_fresh() {
        Isolation::FreshContext
    } else {
        Isolation::RoleContractOnly
    };
    let usual_worktree =
        (workspace == Workspace::IsolatedWorktree).then(|| paths::join(WORKTREES, &id));
    let usual_merge_owner = (workspace != Workspace::SharedReadonly).then(|| MERGE_OWNER.into());
    Ok(Order {
        schema_version: SCHEMA_VERSION,
        work_order_id: id,
        coordination_id: packet.coordination_id.clone(),
        stage_id: request.stage.unwrap_or_else(|| id_from(&packet.role)),
        role: packet.role.clone(),
        assigned_agent_id: request.agent,
        objective: packet.purpose.clone(),
        status: String::new(),
        context_packet_ref: file.reference().into(),
        execution_carrier: Some(request.carrier),
        context_isolation: request.isolation.or(Some(best_isolation)),
        workspace_policy: Some(workspace),
        worktree_ref: request.worktree.or(usual_worktree),
        merge_owner: request.merge_owner.or(usual_merge_owner),
        input_artifacts: packet
            .artifact_refs
            .iter()
            .map(|input| input.artifact_id.clone())
            .collect(),
        output_contract,
        forbidden_actions: request.forbidden_actions,
        expected_result_schema: "work-result.schema.json".into(),
        dependencies: request.dependencies,
    })
}

/// The workspace that was asked for, or else the one that the work calls for.
pub fn workspace(request: &OrderRequest, packet: &Packet) -> Workspace {
    if let Some(given) = request.workspace {
        given
    } else if request.worktree.is_some() {
        Workspace::IsolatedWorktree
    } else if packet.allowed_paths.is_empty() || rules::is_read_only_role(&packet.role) {
        Workspace::SharedReadonly
    } else if request.carrier == Carrier::MainSession {
        Workspace::SharedWriter
    } else {
        Workspace::IsolatedWorktree
    }
}

fn output_contract(
    view: View,
    packet: &Parsed<Packet>,
    request: &OrderRequest,
) -> Result<OutputContract> {
    let artifact_type = match &request.artifact_type {
        Some(given) => given.clone(),
        None => RoleDefaults::of(&packet.data.role, view.config())?.produces,
    };
    let path = match &request.produces {
        Some(given) => view.root().relative(given)?.into(),
        None => beside(&packet.file, &id_from(&artifact_type), "md")
            .reference()
            .into(),
    };
    Ok(OutputContract {
        artifact_type,
        schema_ref: String::new(),
        path,
    })
}

/// The file for `what` that goes with a packet: `plan.packet.json` gives `plan.order.json`, and
/// `context_packet.json` gives `work_order.json`.
fn beside(packet: &RunFile, what: &str, extension: &str) -> RunFile {
    let stem = paths::stem(packet.name());
    let name = match (
        stem.strip_suffix("context_packet"),
        stem.strip_suffix("packet"),
    ) {
        (Some(prefix), _) if what == "order" => format!("{prefix}work_order"),
        (Some(prefix), _) | (_, Some(prefix)) => format!("{prefix}{what}"),
        _ => format!("{stem}.{what}"),
    };
    packet.folder().child(&format!("{name}.{extension}"))
}

pub fn result_template(order: &Order) -> Value {
    let OutputContract {
        artifact_type,
        path,
        ..
    } = &order.output_contract;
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
