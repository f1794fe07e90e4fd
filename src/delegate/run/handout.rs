//! All that the agent of one order needs to know: where to work, on what, and what to give back.

use serde::Serialize;

use super::checkout::{self, Checkout};
use super::folder::Run;
use super::gates::{self, Gate};
use super::journal::Journal;
use super::next::{Next, OrderName};
use super::standing::{self, OrderState, Reason, Standing};
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::delegate::format::{Order, Parsed};
use crate::delegate::packet::{self, PacketNote};
use crate::index::View;

/// The answer of [`assign`](super::assign()).
#[derive(Clone, Debug, Serialize)]
pub struct AssignReport {
    /// The order's ID.
    pub work_order_id: String,
    /// The order's file.
    pub path: String,
    /// The agent's ID.
    pub agent: Option<String>,
    /// The folder to start the agent in, as an absolute path.
    pub folder: String,
    /// What to give the agent.
    pub prompt: Handout,
    /// The gates that warn of this order.
    pub gates: Vec<Gate>,
    /// What else the orchestrator should know.
    pub notes: Vec<AssignNote>,
    /// What to do when the agent has finished.
    pub next: Next,
}

/// The parts of an agent's prompt. Paths are absolute, since it may start anywhere.
#[derive(Clone, Debug)]
pub struct Handout {
    /// The project's folder.
    pub project: String,
    /// The agent's own worktree, if it has one.
    pub worktree: Option<Worktree>,
    /// For a review, the folders in which the changes are applied.
    pub under_review: Vec<String>,
    /// The packet, as a prompt.
    pub assignment: String,
    /// What the order forbids.
    pub forbidden_actions: Vec<String>,
    /// Why the last attempt did not count.
    pub setbacks: Vec<Reason>,
    /// What is to come back.
    pub deliverable: Deliverable,
    /// The file for the agent to write.
    pub report: String,
}

/// Where an agent works.
#[derive(Clone, Debug)]
pub struct Worktree {
    /// The worktree's top folder.
    pub top: String,
    /// The project's folder in it.
    pub project: String,
    /// Whether it has been made.
    pub exists: bool,
}

/// What an order asks for.
#[derive(Clone, Debug)]
pub enum Deliverable {
    /// Changes to files, and a short report.
    Changes,
    /// A review, with its verdict.
    Review,
    /// A document of this type, such as `plan`.
    Document(String),
}

/// What the orchestrator should know about an assignment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AssignNote {
    /// How its packet was filled.
    Packet(PacketNote),
    /// This many files have changes that are not committed, and so not in the worktree.
    Uncommitted(usize),
    /// It depends on this order, whose changes have not been merged.
    Unmerged(String),
    /// The worktree could not be made, for this cause.
    NoWorktree(String),
}

pub fn report(
    view: View,
    run: &Run,
    id: &str,
    inline: bool,
    notes: Vec<AssignNote>,
) -> Result<AssignReport> {
    let standings = standing::survey(view, run)?;
    let standing = standing::find(&standings, run.order(id)?);
    if matches!(standing.state, OrderState::Done | OrderState::Cancelled) {
        return Err(Error::invalid(format!(
            "{id} is no longer under way; new work needs another ID"
        )));
    }
    let order = standing.order;
    let prompt = handout(view, run, standing, inline)?;
    let concerns_it = |gate: &Gate| match gate {
        Gate::Escalate { order: failing, .. } => {
            failing == id || order.data.dependencies.contains(failing)
        }
        _ => gate.is_about(id),
    };
    Ok(AssignReport {
        work_order_id: id.into(),
        path: order.file.to_string(),
        agent: order.data.assigned_agent_id.clone(),
        folder: prompt
            .worktree
            .as_ref()
            .map_or(&prompt.project, |worktree| &worktree.project)
            .clone(),
        prompt,
        gates: gates::unmet(&standings)
            .into_iter()
            .filter(concerns_it)
            .collect(),
        notes,
        next: Next::Accept(OrderName::of(run, id)),
    })
}

fn handout(view: View, run: &Run, standing: &Standing, inline: bool) -> Result<Handout> {
    let (root, order) = (view.root(), standing.order);
    let worktree = worktree(root, order)?;
    let own_copy = worktree
        .as_ref()
        .and_then(|worktree| Root::at(&worktree.project).ok());
    // A plan in the run's folder, or a file that is not committed, is not in a worktree.
    let is_only_in_project = |path: &str, text: &str| {
        let is_in_worktree = || {
            own_copy
                .as_ref()
                .is_some_and(|copy| copy.read(path).is_ok_and(|copied| copied == text))
        };
        worktree.is_some() && !is_in_worktree()
    };
    let assignment = packet::show_with(
        view,
        &run.required_packet(root, order)?,
        inline,
        &is_only_in_project,
    )
    .text;

    let deliverable = if standing.is_review {
        Deliverable::Review
    } else if order.data.is_implementation() {
        Deliverable::Changes
    } else {
        Deliverable::Document(order.data.output_contract.artifact_type.clone())
    };
    let is_setback =
        |reason: &&Reason| !matches!(reason, Reason::NeedsReview | Reason::ChangedSinceAccepted);
    Ok(Handout {
        project: absolute(root, ""),
        under_review: folders_under_review(root, run, standing)?,
        worktree,
        assignment,
        forbidden_actions: order.data.forbidden_actions.clone(),
        setbacks: standing
            .reasons
            .iter()
            .filter(is_setback)
            .cloned()
            .collect(),
        deliverable,
        report: absolute(root, &order.report_file(root)?.to_string()),
    })
}

fn worktree(root: &Root, order: &Parsed<Order>) -> Result<Option<Worktree>> {
    let Some(path) = order.data.worktree() else {
        return Ok(None);
    };
    Ok(Some(Worktree {
        top: absolute(root, path),
        project: absolute(root, &format!("{path}/{}", checkout::prefix(root)?)),
        exists: root.resolve(path)?.join(".git").exists(),
    }))
}

fn folders_under_review(root: &Root, run: &Run, review: &Standing) -> Result<Vec<String>> {
    let mut folders = Vec::new();
    if review.is_review {
        for author in run.authors(&review.order.data, review.packet.as_ref()) {
            let checkout = Checkout::worktree_of(root, author, &Journal::default(), Some("HEAD"))?;
            folders.extend(checkout.map(|checkout| absolute(&checkout.project, "")));
        }
    }
    Ok(folders)
}

pub fn absolute(root: &Root, path: &str) -> String {
    root.path()
        .join(path)
        .components()
        .collect::<std::path::PathBuf>()
        .display()
        .to_string()
}
