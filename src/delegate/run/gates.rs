//! The rules that hold between the orders of a run.

use std::collections::VecDeque;
use std::fmt;

use foldhash::HashMap;

use super::overlap;
use super::standing::{OrderState, Standing};
use crate::base::error::{Error, Result};
use crate::base::next_step::NextStep;

/// More orders at once than this are hard to follow, and to merge.
pub const MAX_PARALLEL: usize = 4;
/// After this many failures at one check, another try is unlikely to help.
const MAX_FAILURES: usize = 2;

/// A rule between orders that a run does not meet.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Gate {
    /// Two orders that run at once may change the same files.
    Overlap {
        /// Their IDs.
        orders: [String; 2],
        /// The allowed path of each that overlaps the other's.
        paths: [String; 2],
    },
    /// These orders each depend on the next, and the last on the first.
    Circle(Vec<String>),
    /// An order keeps failing, so the user should decide how to go on.
    Escalate {
        /// Its ID.
        order: String,
        /// What it fails.
        check: Check,
        /// Each failure, oldest first.
        failures: Vec<String>,
    },
    /// All of these orders are under way at once.
    Parallel(Vec<String>),
    /// An order should not start yet.
    Waiting {
        /// Its ID.
        order: String,
        /// The order that it depends on.
        dependency: String,
        /// Where that one stands, if there is such an order.
        state: Option<OrderState>,
    },
    /// These rivals have all answered, and none has been picked.
    Rivals(Vec<String>),
}

/// What work must pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// Its order's rules.
    Acceptance,
    /// Another agent's review.
    Review,
}

impl Gate {
    /// The gate's name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Overlap { .. } => "overlap",
            Self::Circle(_) => "circle",
            Self::Escalate { .. } => "escalate",
            Self::Parallel(_) => "parallel",
            Self::Waiting { .. } => "waiting",
            Self::Rivals(_) => "rivals",
        }
    }

    /// Whether it stops the run. Otherwise it is a warning.
    pub fn stops(&self) -> bool {
        matches!(
            self,
            Self::Overlap { .. } | Self::Circle(_) | Self::Escalate { .. }
        )
    }

    /// The IDs of the orders that it is about.
    pub fn orders(&self) -> &[String] {
        match self {
            Self::Overlap { orders, .. } => orders,
            Self::Circle(orders) | Self::Parallel(orders) | Self::Rivals(orders) => orders,
            Self::Escalate { order, .. } | Self::Waiting { order, .. } => {
                std::slice::from_ref(order)
            }
        }
    }

    pub(super) fn is_about(&self, id: &str) -> bool {
        self.orders().iter().any(|order| order == id)
    }

    /// The error for a new order that this gate stops.
    fn refusal(&self) -> Error {
        let error = Error::invalid(format!(
            "the order was not written: {self} [{}]",
            self.name()
        ));
        match self {
            Self::Overlap {
                orders: [earlier, _],
                ..
            } => error.with_hint(NextStep::SeparateOrders(earlier.clone())),
            _ => error,
        }
    }
}

/// Every gate that a run does not meet, those that stop it first.
pub fn unmet(standings: &[Standing]) -> Vec<Gate> {
    let live: Vec<&Standing> = standings
        .iter()
        .filter(|standing| standing.state != OrderState::Cancelled)
        .collect();
    let by_id: HashMap<&str, &Standing> = standings
        .iter()
        .map(|standing| (standing.id(), standing))
        .collect();
    let waiting: Vec<Gate> = live
        .iter()
        .flat_map(|standing| waits(standing, &by_id))
        .collect();

    let mut gates = overlaps(&live, &by_id);
    gates.extend(live.iter().filter_map(|standing| circle(standing, &by_id)));
    gates.extend(live.iter().flat_map(|standing| escalations(standing)));
    gates.extend(too_many(&live, &waiting));
    gates.extend(waiting);
    gates.extend(undecided_rivals(&live));
    gates
}

/// Lets the last of `standings`, an order that is about to be written, through the gates. Returns
/// the warnings for it.
pub fn admit_last(standings: &[Standing]) -> Result<Vec<Gate>> {
    let Some(new) = standings.last() else {
        return Ok(Vec::new());
    };
    let by_id = standings
        .iter()
        .map(|standing| (standing.id(), standing))
        .collect();
    if let Some(members) = circle_through(new, &by_id) {
        return Err(Gate::Circle(members).refusal());
    }
    let mut warnings = Vec::new();
    for gate in unmet(standings) {
        match &gate {
            Gate::Overlap { .. } if gate.is_about(new.id()) => return Err(gate.refusal()),
            // The user may have said to go on, so an escalation refuses nothing.
            Gate::Escalate { order, .. } if new.order.data.dependencies.contains(order) => {
                warnings.push(gate)
            }
            _ if gate.is_about(new.id()) => warnings.push(gate),
            _ => {}
        }
    }
    Ok(warnings)
}

fn overlaps(live: &[&Standing], by_id: &HashMap<&str, &Standing>) -> Vec<Gate> {
    let writing = live
        .iter()
        .filter(|standing| standing.is_being_worked_on() && standing.order.data.may_write());
    let writers: Vec<_> = writing
        .map(|&writer| (writer, prerequisites(writer, by_id)))
        .collect();
    let mut gates = Vec::new();
    for (index, (first, before_first)) in writers.iter().enumerate() {
        for (second, before_second) in &writers[index + 1..] {
            let take_turns =
                before_first.contains_key(second.id()) || before_second.contains_key(first.id());
            if take_turns || first.order.data.is_rival_of(&second.order.data) {
                continue;
            }
            let packets = first.packet.as_ref().zip(second.packet.as_ref());
            if let Some((ours, theirs)) =
                packets.and_then(|(ours, theirs)| overlap::shared_paths(ours, theirs))
            {
                let orders = [first.id().into(), second.id().into()];
                gates.push(Gate::Overlap {
                    orders,
                    paths: [ours.into(), theirs.into()],
                });
            }
        }
    }
    gates
}

/// All that an order depends on, directly or not, each with an order that depends on it directly.
fn prerequisites<'a>(
    start: &'a Standing,
    by_id: &HashMap<&str, &'a Standing>,
) -> HashMap<&'a str, &'a str> {
    let mut needed_by = HashMap::default();
    let mut pending = VecDeque::from([start]);
    while let Some(standing) = pending.pop_front() {
        for dependency in standing.order.data.dependencies.iter().map(String::as_str) {
            if !needed_by.contains_key(dependency) {
                needed_by.insert(dependency, standing.id());
                let next = by_id.get(dependency).copied();
                pending.extend(next.filter(|next| next.state != OrderState::Cancelled));
            }
        }
    }
    needed_by
}

/// The shortest circle through `start`. It is given once, for the member whose ID comes first.
fn circle(start: &Standing, by_id: &HashMap<&str, &Standing>) -> Option<Gate> {
    let members = circle_through(start, by_id)?;
    (members.iter().min() == members.first()).then_some(Gate::Circle(members))
}

fn circle_through(start: &Standing, by_id: &HashMap<&str, &Standing>) -> Option<Vec<String>> {
    let needed_by = prerequisites(start, by_id);
    let mut member = *needed_by.get(start.id())?;
    let mut members = vec![member.to_owned()];
    while member != start.id() {
        member = needed_by[member];
        members.push(member.into());
    }
    members.reverse();
    Some(members)
}

fn escalations(standing: &Standing) -> Vec<Gate> {
    let mut gates = Vec::new();
    if !standing.is_accepted {
        gates.extend(escalation(
            standing.id(),
            Check::Acceptance,
            &standing.refusals,
        ));
    }
    if standing.state != OrderState::Done {
        gates.extend(escalation(
            standing.id(),
            Check::Review,
            &standing.failed_reviews,
        ));
    }
    gates
}

pub fn escalation(order: &str, check: Check, failures: &[String]) -> Option<Gate> {
    (failures.len() >= MAX_FAILURES).then(|| Gate::Escalate {
        order: order.into(),
        check,
        failures: failures.into(),
    })
}

fn waits(standing: &Standing, by_id: &HashMap<&str, &Standing>) -> Vec<Gate> {
    if standing.state != OrderState::Missing {
        return Vec::new();
    }
    let mut gates = Vec::new();
    for dependency in &standing.order.data.dependencies {
        let earlier = by_id.get(dependency.as_str());
        // A review is what makes accepted work done, so it cannot wait for that.
        let is_ready = |earlier: &&Standing| {
            earlier.state == OrderState::Done || (standing.is_review && earlier.is_accepted)
        };
        if !earlier.is_some_and(is_ready) {
            let state = earlier.map(|earlier| earlier.state);
            gates.push(Gate::Waiting {
                order: standing.id().into(),
                dependency: dependency.clone(),
                state,
            });
        }
    }
    gates
}

fn too_many(live: &[&Standing], waiting: &[Gate]) -> Option<Gate> {
    let unanswered = live
        .iter()
        .filter(|standing| standing.state == OrderState::Missing);
    let running =
        unanswered.filter(|standing| !waiting.iter().any(|gate| gate.is_about(standing.id())));
    let ids: Vec<String> = running.map(|standing| standing.id().into()).collect();
    (ids.len() > MAX_PARALLEL).then_some(Gate::Parallel(ids))
}

fn undecided_rivals(live: &[&Standing]) -> Vec<Gate> {
    let mut sorted = live.to_vec();
    sorted.sort_by_key(|standing| standing.order.data.contest());
    let contests = sorted.chunk_by(|a, b| a.order.data.is_rival_of(&b.order.data));
    contests
        .filter(|rivals| rivals.len() > 1 && rivals.iter().all(|rival| rival.is_accepted))
        .map(|rivals| Gate::Rivals(rivals.iter().map(|rival| rival.id().into()).collect()))
        .collect()
}

/// A gate says its cause, as an error does.
impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overlap {
                orders: [first, second],
                paths: [ours, theirs],
            } => {
                write!(
                    f,
                    "{first} and {second} run at once, and may change the same files ({ours} and {theirs})"
                )
            }
            Self::Circle(orders) => {
                write!(
                    f,
                    "the orders depend on each other in a circle: {} -> {}",
                    orders.join(" -> "),
                    orders[0]
                )
            }
            Self::Escalate {
                order,
                check,
                failures,
            } => {
                let check = match check {
                    Check::Acceptance => "acceptance",
                    Check::Review => "review",
                };
                write!(
                    f,
                    "{order} has failed {check} {} times; stop, and escalate to the user",
                    failures.len()
                )
            }
            Self::Parallel(orders) => {
                write!(
                    f,
                    "{} orders run at once, more than {MAX_PARALLEL}: {}",
                    orders.len(),
                    orders.join(", ")
                )
            }
            Self::Waiting {
                order,
                dependency,
                state,
            } => {
                let cause = match state {
                    None => "is no order of this run",
                    Some(OrderState::Missing) => "has no accepted result",
                    Some(OrderState::Unreviewed) => "has not been reviewed",
                    Some(OrderState::Cancelled) => "was cancelled",
                    Some(_) => "is not done",
                };
                write!(
                    f,
                    "{order} should not start yet: it depends on {dependency}, which {cause}"
                )
            }
            Self::Rivals(orders) => {
                write!(
                    f,
                    "the rivals {} have answered, and none is picked",
                    orders.join(", ")
                )
            }
        }
    }
}
