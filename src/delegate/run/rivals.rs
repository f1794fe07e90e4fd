//! Orders that answer one objective side by side, and the choice between their results.

use serde::Serialize;

use super::folder::Run;
use super::next::{self, Next};
use super::standing::{self, Standing};
use super::{gates, order};
use crate::base::error::{Error, Result};
use crate::base::text::{self, counted, markdown_text};
use crate::delegate::format::{Order, Parsed};
use crate::delegate::{lock, records};
use crate::index::View;

/// Starts the `stage_id` of a rival, and is followed by the ID of the first order.
const RIVAL_STAGE: &str = "rival-of:";
const KIND: &str = "Comparison";
const TITLE_CHARS: usize = 120;

/// The choice to record.
#[derive(Clone, Debug, Default)]
pub struct PickRequest {
    /// The ID or file of the order whose result wins.
    pub winner: String,
    /// The IDs of the orders that lose. By default, all that are rivals of the winner.
    pub losers: Vec<String>,
    /// The run's folder. By default, the winner's, or [`DEFAULT_RUN`](super::DEFAULT_RUN).
    pub run: Option<String>,
    /// How the results compare: one finding for each acceptance criterion, in their order.
    pub findings: Vec<String>,
    /// What is worth keeping from the results that lose.
    pub keep: Vec<String>,
}

/// The answer of [`pick`].
#[derive(Clone, Debug, Serialize)]
pub struct PickReport {
    /// The winner's ID.
    pub winner: String,
    /// The IDs of the orders that lost, which are now cancelled.
    pub losers: Vec<String>,
    /// The document that records the choice.
    pub record: String,
    /// What to do with the winner.
    pub next: Option<Next>,
}

impl Order {
    /// The ID of the first order among this one and its rivals.
    pub fn contest(&self) -> &str {
        self.stage_id
            .strip_prefix(RIVAL_STAGE)
            .unwrap_or(&self.work_order_id)
    }

    /// Rivals each need a worktree of their own, or their changes would mix.
    pub fn is_rival_of(&self, other: &Self) -> bool {
        self.contest() == other.contest()
            && (!self.may_write() || self.worktree() != other.worktree())
    }
}

/// The `stage_id` that makes an order for `objective` a rival of `first`.
pub fn stage(first: &Order, objective: &str) -> Result<String> {
    require_one_objective(first, objective)?;
    Ok(format!("{RIVAL_STAGE}{}", first.contest()))
}

fn require_one_objective(order: &Order, objective: &str) -> Result<()> {
    if text::key(&order.objective) == text::key(objective) {
        return Ok(());
    }
    let (id, its_objective) = (
        &order.work_order_id,
        text::one_line(&order.objective, TITLE_CHARS),
    );
    Err(Error::invalid(format!(
        "rivals answer one objective, and {id} has another: {its_objective}"
    )))
}

/// Records which of some rival results wins, and cancels the others. Nothing is merged.
pub fn pick(view: View, request: &PickRequest) -> Result<PickReport> {
    let _turn = lock::take_turn(view);
    let (run, id) = Run::of_order(view.root(), &request.winner, request.run.as_deref())?;
    let standings = standing::survey(view, &run)?;
    let winner = standing::find(&standings, run.order(&id)?);
    if !winner.is_accepted {
        return Err(Error::invalid(format!(
            "{id} has no accepted result, or was cancelled, so it cannot win"
        )));
    }
    let losers = losers(&run, winner.order, &request.losers)?;
    let criteria = criteria(
        &run.required_packet(view.root(), winner.order)?
            .data
            .measures(),
        request,
    )?;

    let objective = &winner.order.data.objective;
    let text = record(winner, &losers, &criteria, &request.keep, &run);
    let name = format!("{}.md", records::unique_slug(objective, &text));
    let file = records::folder(view, "comparisons")?.child(&name);
    let mut plan = file.plan();
    plan.create(file.reference(), &text)?;
    for loser in &losers {
        order::cancelled(loser)?.add_to(&mut plan)?;
    }
    plan.commit()?;

    let losers = losers
        .iter()
        .map(|loser| loser.data.work_order_id.clone())
        .collect();
    let run = Run::read(&run.folder)?;
    let standings = standing::survey(view, &run)?;
    let next = next::step(
        view.root(),
        &run,
        standing::find(&standings, run.order(&id)?),
        &gates::unmet(&standings),
    )?;
    Ok(PickReport {
        winner: id,
        losers,
        record: file.to_string(),
        next,
    })
}

fn losers<'a>(
    run: &'a Run,
    winner: &Parsed<Order>,
    named: &[String],
) -> Result<Vec<&'a Parsed<Order>>> {
    let id = &winner.data.work_order_id;
    let mut losers = Vec::new();
    for name in named {
        let loser = run.order(name)?;
        if loser.file == winner.file {
            return Err(Error::invalid(format!("{id} cannot both win and lose")));
        }
        require_one_objective(&loser.data, &winner.data.objective)?;
        losers.push(loser);
    }
    if named.is_empty() {
        let others = run
            .orders
            .iter()
            .filter(|order| order.file != winner.file && order.data.status != "cancelled");
        losers.extend(others.filter(|order| order.data.is_rival_of(&winner.data)));
    }
    if losers.is_empty() {
        return Err(Error::invalid(format!(
            "{id} has no rival left; name the order that it wins over"
        )));
    }
    Ok(losers)
}

/// Each criterion with its finding.
fn criteria(measures: &[String], request: &PickRequest) -> Result<Vec<(String, String)>> {
    let findings: Vec<String> = request
        .findings
        .iter()
        .filter(|finding| !finding.trim().is_empty())
        .cloned()
        .collect();
    if findings.len() != measures.len() {
        let list: String = (1..)
            .zip(measures)
            .map(|(number, measure)| format!("\n  {number}. {}", text::unbroken(measure)))
            .collect();
        let given = counted(findings.len(), "reason");
        return Err(Error::invalid(format!(
            "give one reason for each acceptance criterion, in this order, and not {given}:{list}"
        )));
    }
    Ok(measures.iter().cloned().zip(findings).collect())
}

fn record(
    winner: &Standing,
    losers: &[&Parsed<Order>],
    criteria: &[(String, String)],
    keep: &[String],
    run: &Run,
) -> String {
    let describe = |order: &Parsed<Order>| {
        let agent = order
            .data
            .assigned_agent_id
            .as_deref()
            .unwrap_or(&order.data.role);
        markdown_text(&format!("{} (by {agent})", order.data.work_order_id))
    };
    let objective = &winner.order.data.objective;
    let title = format!("Rival results: {}", text::one_line(objective, TITLE_CHARS));
    let fields = [
        ("winner", winner.id()),
        ("run", &run.folder.run_id()),
        ("date", &records::today()),
    ];
    let others: Vec<String> = losers.iter().map(|loser| describe(loser)).collect();

    let mut text = records::opening(KIND, &title, &fields);
    text += &format!(
        "\nThe result of {} was picked over {}, and nothing was merged from there.",
        describe(winner.order),
        others.join(" and ")
    );
    text += &format!(
        " The objective was: {}\n\n## Against the acceptance criteria\n\n",
        markdown_text(objective)
    );
    for (criterion, finding) in criteria {
        text += &format!(
            "- **{}**: {}\n",
            markdown_text(criterion.trim()),
            markdown_text(finding.trim())
        );
    }
    if !keep.is_empty() {
        text += &format!("\n## Worth keeping from {}\n\n", others.join(" and "));
        for idea in keep {
            text += &format!("- {}\n", markdown_text(idea.trim()));
        }
    }
    text
}
