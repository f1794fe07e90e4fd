//! One step back: makes an order's result from git and from its agent's report, and judges it.

use serde::Serialize;
use serde_json::{Value, json};

use super::accept::{self, AcceptReport};
use super::checkout::Checkout;
use super::folder::Run;
use super::gates;
use super::journal::Journal;
use super::next::{self, Next};
use super::order::{self, result_template};
use super::outputs::CHANGE_HASH;
use super::standing::{self, OrderState};
use crate::base::error::{Error, Result};
use crate::base::paths::{self, PathSet};
use crate::base::root::Root;
use crate::base::text::counted;
use crate::delegate::format::{Order, Parsed, RunFile, WorkResult, id_from};
use crate::delegate::lock;
use crate::document::handoff::Outcome;
use crate::edit::Plan;
use crate::index::View;

/// How the line starts that stands in a diff for a file whose text is left out.
const WITHHELD: &str = "# Changed, but not shown: ";

/// The work to take back.
#[derive(Clone, Debug, Default)]
pub struct CollectRequest {
    /// The order's ID, or its file.
    pub order: String,
    /// The run's folder. By default, that file's, or [`DEFAULT_RUN`](super::DEFAULT_RUN).
    pub run: Option<String>,
    /// What the agent replied, if it wrote no report or has more to say. It is added to the report.
    pub reply: Option<String>,
    /// The git revision that changes are counted from. By default, where the work started.
    pub base: Option<String>,
}

/// The answer of [`collect`].
#[derive(Clone, Debug, Serialize)]
pub struct CollectReport {
    /// The order's ID.
    pub work_order_id: String,
    /// How its result was judged.
    #[serde(flatten)]
    pub judgement: AcceptReport,
    /// Where the order stands now.
    pub state: OrderState,
    /// The files that the work changed.
    pub changed_files: Vec<String>,
    /// The files that came of it: its diff, its agent's report, or both.
    pub outputs: Vec<String>,
    /// The verdict, if the work is a review.
    pub verdict: Option<Outcome>,
    /// What to do next.
    pub next: Vec<Next>,
}

impl CollectReport {
    /// Whether the work is accepted and completed, and, if it is a review, passes what it reviews.
    pub fn is_success(&self) -> bool {
        self.judgement.accepted
            && self.judgement.error.is_none()
            && self.verdict.as_ref().is_none_or(|verdict| verdict.passed)
    }
}

/// What git shows of a piece of work.
struct Changes {
    checkout: Option<Checkout>,
    files: Vec<String>,
    hash: String,
}

/// Takes back the work of one order. Writes its diff and its `work_result.json`, unless its agent
/// has written a result itself.
pub fn collect(view: View, request: &CollectRequest) -> Result<CollectReport> {
    let _turn = lock::take_turn(view);
    let (run, id) = Run::of_order(view.root(), &request.order, request.run.as_deref())?;
    let order = run.order(&id)?;
    if order.data.status == "cancelled" {
        return Err(Error::invalid(format!("{id} was cancelled")));
    }
    save_reply(view.root(), &run, order, request.reply.as_deref())?;
    let result_file = write_result(view, &run, order, request.base.as_deref())?;

    let run = Run::read(&run.folder)?;
    let order = run.order(&id)?;
    let result = result_file.read_valid()?;
    let mut judgement =
        accept::judge_and_record(view, &result, order, &run, request.base.as_deref())?;

    let standings = standing::survey(view, &run)?;
    let gates = gates::unmet(&standings);
    let own = standing::find(&standings, order);
    let is_finished_review = own.is_review && own.is_accepted;
    let authors = run.authors(&order.data, own.packet.as_ref());
    // After a review, what matters is the work that was reviewed.
    let subjects = if is_finished_review {
        authors
    } else {
        vec![&order.data]
    };
    let mut next = Vec::new();
    judgement.gates.clear();
    for subject in standings
        .iter()
        .filter(|other| subjects.contains(&&other.order.data))
    {
        next.extend(next::step(view.root(), &run, subject, &gates)?);
        judgement.gates.extend(
            gates
                .iter()
                .filter(|gate| gate.is_about(subject.id()))
                .cloned(),
        );
    }
    judgement.gates.dedup();
    let artifacts = result.data.produced_artifacts.iter();
    Ok(CollectReport {
        judgement,
        state: own.state,
        changed_files: result
            .listed_changes()
            .iter()
            .map(|change| change.path.into())
            .collect(),
        outputs: artifacts
            .map(|artifact| artifact.path.clone())
            .filter(|path| view.root().exists(path))
            .collect(),
        verdict: order.verdict(view.root()).filter(|_| is_finished_review),
        next,
        work_order_id: id,
    })
}

/// Adds the agent's reply to its report. An agent that cannot write outside its worktree may also
/// have left the report there.
fn save_reply(root: &Root, run: &Run, order: &Parsed<Order>, reply: Option<&str>) -> Result<()> {
    let file = order.report_file(root)?;
    let path = file.reference();
    let is_the_runs = file.folder() == order.file.folder() || run.folder.sets_apart(path);
    let in_worktree = order
        .data
        .worktree()
        .filter(|_| is_the_runs)
        .map(|worktree| paths::join(worktree, path));
    let left_behind = in_worktree
        .map(|path| root.read_optional(&path))
        .transpose()?
        .flatten();

    if left_behind.is_none() && reply.is_none() {
        return Ok(());
    }

    let mut plan = file.plan();
    let saved = plan.read(path)?.unwrap_or_default();
    let unsaved = left_behind
        .as_deref()
        .filter(|text| !saved.contains(text.trim()));
    for addition in [unsaved, reply].into_iter().flatten().map(str::trim) {
        match plan.read(path)? {
            _ if addition.is_empty() => {}
            None => plan.write(path, &format!("{addition}\n"))?,
            Some(report) if report.trim_end().ends_with(addition) => {}
            Some(report) if is_the_runs => {
                plan.write(path, &format!("{}\n\n{addition}\n", report.trim_end()))?
            }
            Some(_) => {
                return Err(Error::invalid(format!(
                    "{file} is a file of the project, so no reply is added to it"
                )));
            }
        }
    }
    plan.commit()
}

/// Returns the file of the result to judge.
fn write_result(
    view: View,
    run: &Run,
    order: &Parsed<Order>,
    base: Option<&str>,
) -> Result<RunFile> {
    let earlier = run.results_of(&order.data);
    if let Some(handwritten) = earlier
        .iter()
        .rfind(|result| result.change_hash().is_none())
    {
        return Ok(handwritten.file.clone());
    }
    let file = order.sibling("result.json");
    if file.exists() && file.read::<WorkResult>()?.is_err() {
        // The agent has tried to write one, and reading it will say what is wrong.
        return Ok(file);
    }
    let changes = changes(view.root(), run, order, base)?;
    let is_gone = order.data.worktree().is_some()
        && changes.checkout.as_ref().is_none_or(Checkout::is_merged);
    if let Some(result) = earlier
        .last()
        .filter(|_| changes.files.is_empty() && is_gone)
    {
        return Ok(result.file.clone());
    }

    let mut plan = file.plan();
    let diff_file = order.diff_file(view.root())?;
    // Writing the diff anew could reorder it, and so undo a review of the same change.
    let is_unchanged = earlier
        .iter()
        .any(|result| result.change_hash() == Some(&changes.hash))
        && diff_file.exists();
    let has_diff = !changes.files.is_empty() || diff_file == order.promised_file(view.root())?;
    if has_diff && !is_unchanged {
        add_diff(&mut plan, &diff_file, &diff(view, run, order, &changes)?)?;
    }
    let result = result(view, run, order, &changes, has_diff.then_some(&diff_file))?;
    Parsed::<WorkResult>::draft(&file, &result)?.add_to(&mut plan)?;
    plan.commit()?;
    Ok(file)
}

fn changes(root: &Root, run: &Run, order: &Parsed<Order>, base: Option<&str>) -> Result<Changes> {
    let journal = Journal::of(order)?;
    let checkout = if order.data.worktree().is_some() {
        match Checkout::worktree_of(root, &order.data, &journal, base)? {
            // It was merged before it was ever accepted.
            Some(merged) if merged.is_merged() && run.results_of(&order.data).is_empty() => {
                Checkout::worktree_of(root, &order.data, &journal, journal.start_commit.as_deref())?
            }
            found => found.or_else(|| Some(Checkout::shared(root, base?))),
        }
    } else if order.data.may_write() || base.is_some() {
        Some(Checkout::shared(
            root,
            base.or(journal.start_commit.as_deref()).unwrap_or("HEAD"),
        ))
    } else {
        // Others work in the shared checkout too, so git cannot tell what a reader did there.
        None
    };
    let Some(checkout) = checkout else {
        return Ok(Changes {
            checkout: None,
            files: Vec::new(),
            hash: String::new(),
        });
    };
    let mut files = run.work_among(&checkout, order, checkout.changed_files()?);
    let hashes = checkout.hashes(&files);
    files.retain(|path| journal.changed_before.get(path) != hashes.get(path));
    Ok(Changes {
        hash: checkout.change_hash(&files),
        files,
        checkout: Some(checkout),
    })
}

/// The diff goes to a reviewer, so it shows nothing that a packet may not.
fn diff(view: View, run: &Run, order: &Parsed<Order>, changes: &Changes) -> Result<String> {
    let Some(checkout) = &changes.checkout else {
        return Ok(String::new());
    };
    let packet = run.packet(view.root(), order);
    let forbidden = PathSet::new(
        packet
            .as_ref()
            .map_or(&[], |packet| &packet.data.forbidden_paths),
    )?;
    let view = view.with_private(false).without(&forbidden);
    let may_show = |path: &&str| {
        let now = checkout.project.read_bytes(path).unwrap_or_default();
        let texts = [
            String::from_utf8_lossy(&now).into_owned(),
            checkout.text_at_base(path).unwrap_or_default(),
        ];
        !path.ends_with('/')
            && texts
                .iter()
                .all(|text| view.hides_file(path, text).is_none())
    };
    let (shown, withheld): (Vec<&str>, Vec<&str>) =
        changes.files.iter().map(String::as_str).partition(may_show);
    let mut diff = String::new();
    if !withheld.is_empty() {
        // The hash makes the diff differ when only these files do.
        diff = format!(
            "{WITHHELD}{} ({})\n",
            counted(withheld.len(), "private or forbidden file"),
            changes.hash
        );
    }
    Ok(diff + &checkout.diff(&shown)?)
}

fn add_diff(plan: &mut Plan, file: &RunFile, diff: &str) -> Result<()> {
    let is_diff = |present: &str| {
        present.is_empty()
            || ["diff ", "--- ", WITHHELD]
                .iter()
                .any(|start| present.starts_with(start))
    };
    plan.write_generated(file.reference(), diff, "diff", is_diff)
}

fn result(
    view: View,
    run: &Run,
    order: &Parsed<Order>,
    changes: &Changes,
    diff: Option<&RunFile>,
) -> Result<Value> {
    let mut result = result_template(&order.data);
    result["discovered_facts"] =
        json!({ "changed_files": changes.files, CHANGE_HASH: changes.hash });

    let report_file = order.report_file(view.root())?;
    let extras = [
        (diff, "diff"),
        (report_file.exists().then_some(&report_file), "report"),
    ];
    let artifacts = result["produced_artifacts"]
        .as_array_mut()
        .expect("the template lists its output");
    for (file, kind) in extras {
        if let Some(path) = file
            .map(RunFile::reference)
            .filter(|path| *path != order.data.output_contract.path)
        {
            artifacts.push(json!({ "artifact_id": id_from(paths::name(path)), "type": kind, "path": path, "status": "ready" }));
        }
    }

    let packet = run.packet(view.root(), order).map(|packet| packet.data);
    if let Some(verdict) = order.verdict(view.root()) {
        // A reviewer who fails the work has still done its own.
        if !verdict.passed && !order::is_review(view, &order.data, packet.as_ref())? {
            result["status"] = "failed".into();
            result["error"] = json!({ "code": "VERDICT_FAIL", "message": verdict.summary });
        }
        result["handoff_notes"] = verdict.summary.into();
    }
    Ok(result)
}
