//! One step out: the packet, the order, the roster and the worktree, and all that the agent needs.

use super::checkout::{self, Checkout};
use super::folder::Run;
use super::gates::{self, Gate};
use super::handout::{self, AssignNote, AssignReport};
use super::journal::Journal;
use super::order::{self, OrderRequest};
use super::outputs::IMPLEMENTATION;
use super::standing::{self, OrderState, Standing};
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;
use crate::base::{paths, text};
use crate::delegate::format::{Order, Parsed, Roster, RunFile, Workspace};
use crate::delegate::packet::{Draft, PacketNote, PacketRequest, RoleDefaults};
use crate::delegate::{lock, records};
use crate::edit::Plan;
use crate::index::View;

const WORKTREES: &str = "worktrees";

/// The work to hand out.
///
/// With just the ID of an order that is under way, nothing is written, and its prompt is given
/// again with whatever has gone wrong since.
#[derive(Clone, Debug, Default)]
pub struct AssignRequest {
    /// The run's folder. By default, [`DEFAULT_RUN`](super::DEFAULT_RUN).
    pub run: Option<String>,
    /// The packet. Its role is by default `implementer`, or `reviewer` for a review. Its output,
    /// roster and IDs follow from the run.
    pub packet: PacketRequest,
    /// The order. Its ID names its files, and its output and roster follow from the run.
    pub order: OrderRequest,
    /// The ID of an order whose work is to be reviewed. This gives the objective and the target.
    pub review: Option<String>,
    /// Whether the prompt holds the text to read, instead of a list.
    pub inline: bool,
}

/// Hands out one piece of work.
pub fn assign(view: View, request: &AssignRequest) -> Result<AssignReport> {
    if request.packet.objective.trim().is_empty() && request.review.is_none() && request.has_terms()
    {
        return Err(Error::invalid(
            "new terms need an objective; without one, an earlier packet is used as it is",
        ));
    }
    let _turn = lock::take_turn(view);
    let mut run = Run::named(view.root(), request.run.as_deref())?;
    run.roster = run.folder.roster(None)?;
    let (id, notes) = match &request.order.id {
        Some(id) if request.is_bare() => (run.order(id)?.data.work_order_id.clone(), Vec::new()),
        _ => write_files(view, &mut run, request.clone())?,
    };
    handout::report(view, &Run::read(&run.folder)?, &id, request.inline, notes)
}

impl AssignRequest {
    fn has_terms(&self) -> bool {
        let packet = &self.packet;
        let lists = [
            &packet.include,
            &packet.targets,
            &packet.allowed_paths,
            &packet.forbidden_paths,
            &packet.criteria,
            &packet.constraints,
            &packet.instructions,
        ];
        lists.iter().any(|list| !list.is_empty())
            || packet.tokens.is_some()
            || packet.for_path.is_some()
    }

    fn is_bare(&self) -> bool {
        self.packet.objective.trim().is_empty()
            && self.review.is_none()
            && self.order.rival_of.is_none()
    }
}

/// Returns the order's ID, and what its orchestrator should know.
fn write_files(
    view: View,
    run: &mut Run,
    mut request: AssignRequest,
) -> Result<(String, Vec<AssignNote>)> {
    let (id, packet) = draft_packet(view, run, &mut request)?;
    let order_file = run.folder.child(&format!("{id}.order.json"));
    // The prompt shows what matched, so how it did is of little use here.
    let is_useful =
        |note: &&PacketNote| !matches!(note, PacketNote::Matching(_) | PacketNote::NoOtherMatch);
    let mut notes: Vec<AssignNote> = packet
        .notes
        .iter()
        .filter(is_useful)
        .cloned()
        .map(AssignNote::Packet)
        .collect();
    if let Ok(present) = run.order(&id) {
        renew_packet(view, run, present, &packet, &request)?;
        return Ok((id, notes));
    }

    let roster = staff(view, run, &packet.packet.data.role, &mut request.order)?;
    let is_roster_changed = roster.is_some();
    run.roster = roster.or(run.roster.take());
    name_places(view, run, &id, &packet, &mut request.order)?;
    let order = order::draft(view, run, &packet.packet, &request.order, &order_file)?;
    let mut standings = standing::survey(view, run)?;
    standings.push(Standing::unanswered(
        view,
        &order,
        Some(packet.packet.data.clone()),
    )?);
    let warnings = gates::admit_last(&standings)?;

    let journal = Journal::begin(view.root(), &order.data)?;
    if order.data.may_write() && journal.start_commit.is_none() {
        return Err(Error::invalid(
            "work that changes files needs a git repository with a commit, to tell what it changed",
        ));
    }

    let mut plan = run.folder.plan();
    hide_from_git(&mut plan, run, &order.data)?;
    packet.add_to(&mut plan)?;
    order.add_to(&mut plan)?;
    journal.draft(&order)?.add_to(&mut plan)?;
    if let Some(roster) = run.roster.as_ref().filter(|_| is_roster_changed) {
        roster.add_to(&mut plan)?;
    }
    plan.commit()?;
    notes.extend(prepare_worktree(view, &order.data, &standings, &warnings));
    Ok((id, notes))
}

/// Completes the request from the orders that it names, and builds its packet.
fn draft_packet(view: View, run: &Run, request: &mut AssignRequest) -> Result<(String, Draft)> {
    let mut supplied = Vec::new();
    let mut original = None;
    if let Some(id) = request.review.clone() {
        supplied.push(prepare_review(view, run, run.order(&id)?, request)?);
    } else if let Some(id) = &request.order.rival_of {
        let rival = run.order(id)?;
        request
            .order
            .dependencies
            .extend(rival.data.dependencies.clone());
        request.packet.role.clone_from(&rival.data.role);
        original = Some(run.required_packet(view.root(), rival)?);
    }
    if request.packet.role.trim().is_empty() {
        request.packet.role = "implementer".into();
    }
    let id = choose_id(run, request)?;
    let file = run.folder.child(&format!("{id}.packet.json"));
    if let Some(original) = original.filter(|_| request.packet.objective.trim().is_empty()) {
        return Ok((id, Draft::copy_of(view, &original, &file)?));
    }

    let inputs = outputs_of_dependencies(view, run, request);
    let packet = &mut request.packet;
    packet.include.extend(inputs.clone());
    supplied.extend(inputs);
    // What the caller did not name should not take the room of what it did.
    let cost = |path: &String| {
        view.root()
            .read(path)
            .map_or(0, |text| view.tokenizer().count(&text))
    };
    let usual_cap = RoleDefaults::of(&packet.role, view.config())?.tokens
        + supplied.iter().map(cost).sum::<usize>();
    packet.tokens.get_or_insert(usual_cap);
    packet.run_id = run
        .roster
        .as_ref()
        .map(|roster| roster.data.coordination_id.clone());
    Ok((id, Draft::new(view, packet, &file)?))
}

/// Makes `request` a review of what `author` produced, and returns the path of that.
fn prepare_review(
    view: View,
    run: &Run,
    author: &Parsed<Order>,
    request: &mut AssignRequest,
) -> Result<String> {
    let id = &author.data.work_order_id;
    let standings = standing::survey(view, run)?;
    if !standings
        .iter()
        .any(|standing| standing.id() == id && standing.is_accepted)
    {
        return Err(
            Error::invalid(format!("{id} has no accepted work to review"))
                .with_hint(NextStep::AcceptOrder(author.file.to_string())),
        );
    }
    let diff = author.diff_file(view.root())?;
    let target = if diff.exists() {
        diff
    } else {
        author.promised_file(view.root())?
    };
    let terms = run.required_packet(view.root(), author)?.data;

    let packet = &mut request.packet;
    if packet.role.trim().is_empty() {
        packet.role = "reviewer".into();
    }
    if packet.objective.trim().is_empty() {
        packet.objective = format!("Review the work done for this objective: {}", terms.purpose);
    }
    packet.targets.insert(0, target.to_string());
    packet.criteria.extend(terms.criteria().map(String::from));
    packet.criteria.extend(
        terms
            .constraints()
            .map(|constraint| format!("It keeps to this: {constraint}")),
    );
    packet.forbidden_paths.extend(terms.forbidden_paths.clone());
    let report = author.report_file(view.root())?;
    if report != target && report.exists() {
        // A reviewer judges the work, and not its author's account of it.
        packet.forbidden_paths.push(report.to_string());
    }
    request.order.dependencies.push(id.clone());
    request
        .order
        .dependencies
        .extend(author.data.dependencies.clone());
    Ok(target.to_string())
}

/// The plans and reports that an order builds on, but for those of the order that it reviews.
/// Changes reach it through git.
fn outputs_of_dependencies(view: View, run: &Run, request: &AssignRequest) -> Vec<String> {
    let ids = request
        .order
        .dependencies
        .iter()
        .filter(|id| Some(*id) != request.review.as_ref());
    let orders = ids
        .filter_map(|id| run.order(id).ok())
        .filter(|order| !order.data.is_implementation());
    let outputs = orders.filter_map(|order| order.promised_file(view.root()).ok());
    outputs
        .filter(RunFile::exists)
        .map(|file| file.to_string())
        .collect()
}

/// The ID that was asked for, or else the first free one after the role or the reviewed order.
fn choose_id(run: &Run, request: &AssignRequest) -> Result<String> {
    if let Some(id) = &request.order.id {
        let fits_a_file_name = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if !id.starts_with(|c: char| c.is_ascii_alphanumeric()) || !id.chars().all(fits_a_file_name)
        {
            let id = text::one_line(id, 80);
            return Err(Error::invalid(format!(
                "the ID `{id}` names files, so it may hold only letters, digits and `-_.`"
            )));
        }
        if run.order(id).is_err() && has_files(run, id) {
            return Err(Error::invalid(format!(
                "{} has files for {id} already; choose another ID",
                run.folder
            )));
        }
        return Ok(id.clone());
    }
    let stem = match &request.review {
        Some(id) => format!(
            "{}-review",
            records::slug(&run.order(id)?.data.work_order_id)
        ),
        None => records::slug(&request.packet.role),
    };
    let mut candidates = (1..).map(|number| format!("{stem}-{number}"));
    Ok(candidates
        .find(|id| run.order(id).is_err() && !has_files(run, id))
        .expect("numbers do not run out"))
}

/// Whether an earlier order has left something that one with this ID would take for its own.
fn has_files(run: &Run, id: &str) -> bool {
    let endings = [
        "packet.json",
        "order.json",
        "result.json",
        "md",
        "report.md",
        "diff",
    ];
    endings
        .iter()
        .any(|ending| run.folder.child(&format!("{id}.{ending}")).exists())
        || run.folder.child(WORKTREES).child(id).exists()
}

/// The same assignment may be given again, with its references up to date. No other takes its ID.
fn renew_packet(
    view: View,
    run: &Run,
    order: &Parsed<Order>,
    packet: &Draft,
    request: &AssignRequest,
) -> Result<()> {
    let id = &order.data.work_order_id;
    let present = run.required_packet(view.root(), order)?;
    let asked = &request.order;
    let is_same_order = present.file == packet.packet.file
        && asked
            .dependencies
            .iter()
            .all(|dependency| order.data.dependencies.contains(dependency))
        && order.data.execution_carrier == Some(asked.carrier)
        && (asked.agent.is_none() || asked.agent == order.data.assigned_agent_id);
    if !is_same_order || !packet.renews(view, &present) {
        return Err(Error::invalid(format!(
            "{id} is the ID of another order, which was left as it is; choose another ID"
        )));
    }
    let mut plan = run.folder.plan();
    packet.add_to(&mut plan)?;
    plan.commit()
}

/// Gives the order an agent of its own, unless the roster is one that somebody has drawn up.
/// Returns the roster if that changed it.
fn staff(
    view: View,
    run: &Run,
    role: &str,
    request: &mut OrderRequest,
) -> Result<Option<Parsed<Roster>>> {
    let mut roster = match &run.roster {
        Some(present) if !present.data.grows_on_demand() => return Ok(None),
        Some(present) => present.data.clone(),
        None => Roster::new(run.folder.run_id()),
    };
    if roster
        .agents
        .iter()
        .any(|agent| Some(&agent.agent_id) == request.agent.as_ref())
    {
        return Ok(None);
    }
    request.agent = Some(roster.enrol_on_demand(view, role, request.agent.as_deref())?);
    Parsed::draft(&run.folder.roster_file(), &roster).map(Some)
}

/// Puts the order's output and worktree in the run's folder, unless they were named.
fn name_places(
    view: View,
    run: &Run,
    id: &str,
    packet: &Draft,
    request: &mut OrderRequest,
) -> Result<()> {
    let packet = &packet.packet.data;
    let workspace = order::workspace(request, packet);
    let produces = request
        .artifact_type
        .clone()
        .unwrap_or(RoleDefaults::of(&packet.role, view.config())?.produces);
    let extension = if produces == IMPLEMENTATION {
        "diff"
    } else {
        "md"
    };
    request.id = Some(id.into());
    request
        .produces
        .get_or_insert_with(|| run.folder.child(&format!("{id}.{extension}")).to_string());
    if workspace == Workspace::IsolatedWorktree {
        let usual = run.folder.child(WORKTREES).child(id).to_string();
        request.worktree = Some(
            view.root()
                .relative(request.worktree.as_ref().unwrap_or(&usual))?
                .into(),
        );
    }
    Ok(())
}

/// A folder that is made here ignores itself, so that no file of the project has to change.
fn hide_from_git(plan: &mut Plan, run: &Run, order: &Order) -> Result<()> {
    let worktrees = run.folder.child(WORKTREES);
    let needs_worktrees = order
        .worktree()
        .is_some_and(|path| paths::parent(path) == worktrees.reference());
    let new_folder = if !run.folder.exists() {
        &run.folder
    } else if needs_worktrees && !worktrees.exists() && !run.folder.child(".gitignore").exists() {
        &worktrees
    } else {
        return Ok(());
    };
    plan.create(new_folder.child(".gitignore").reference(), "*\n")
}

/// Makes the order's worktree, unless that would lack work that the order builds on. Then the
/// prompt has the agent make it when it starts.
fn prepare_worktree(
    view: View,
    order: &Order,
    standings: &[Standing],
    warnings: &[Gate],
) -> Vec<AssignNote> {
    let Some(path) = order.worktree().filter(|path| !view.root().exists(path)) else {
        return Vec::new();
    };
    let dependencies = standings
        .iter()
        .filter(|standing| order.dependencies.iter().any(|id| id == standing.id()));
    let unmerged =
        dependencies.filter(|standing| standing.state == OrderState::Done && standing.is_unmerged);
    let mut notes: Vec<AssignNote> = unmerged
        .map(|standing| AssignNote::Unmerged(standing.id().into()))
        .collect();
    let must_wait = !notes.is_empty()
        || warnings
            .iter()
            .any(|gate| matches!(gate, Gate::Waiting { .. }));
    if !must_wait && let Err(cause) = checkout::add_worktree(view.root(), path) {
        notes.push(AssignNote::NoWorktree(cause.to_string()));
    }
    match Checkout::shared(view.root(), "HEAD").changed_files() {
        Ok(files) if files.is_empty() => {}
        Ok(files) => notes.push(AssignNote::Uncommitted(files.len())),
        Err(cause) => log::warn!("cannot tell what is not committed: {cause}"),
    }
    notes
}
