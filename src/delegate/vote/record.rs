//! The document that records a decided vote. There is one for each version of the item.

use super::ballot::{Ballot, Verdict};
use super::decide::{Decision, PassResult};
use super::poll::{Item, to_json};
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::base::text::markdown_text;
use crate::delegate::format::hash_of;
use crate::delegate::records;
use crate::edit::Plan;
use crate::index::View;

const KIND: &str = "Vote";
const NAME_PREFIX: &str = "decision-";
const IN_FORCE: &str = "\nstatus: decided";
const SUPERSEDED: &str = "\nstatus: superseded";

/// Records a decision, and marks every record that no longer holds as superseded. Returns the path
/// of the one that holds.
pub fn update(
    view: View,
    item: &Item,
    decision: Decision,
    passes: &[PassResult],
) -> Result<Option<String>> {
    let in_force = (decision != Decision::Open).then(|| current_record(item));
    let mut plan = item.folder.plan();
    for earlier in records_of(view, item)? {
        if in_force.as_ref() == Some(&earlier) {
            replace_once(&mut plan, &earlier, SUPERSEDED, IN_FORCE)?;
        } else {
            replace_once(&mut plan, &earlier, IN_FORCE, SUPERSEDED)?;
        }
    }
    if let Some(path) = &in_force {
        // Somebody may have added to the record, so it stays as long as the count does.
        let count_hash = hash_of(&to_json(&passes));
        if !plan
            .read(path)?
            .is_some_and(|present| present.contains(&count_hash))
        {
            let is_record = |present: &str| present.contains(&format!("kind: {KIND}"));
            plan.write_generated(
                path,
                &text(item, decision, passes, &count_hash),
                "record of a vote",
                is_record,
            )?;
        }
    }
    plan.commit()?;
    Ok(in_force)
}

/// Marks the records of the item's earlier versions as superseded.
pub fn supersede_earlier(view: View, item: &Item, plan: &mut Plan) -> Result<()> {
    let records = if item.folder.exists() {
        records_of(view, item)?
    } else {
        Vec::new()
    };
    let mut earlier = records
        .iter()
        .filter(|record| **record != current_record(item));
    earlier.try_for_each(|record| replace_once(plan, record, IN_FORCE, SUPERSEDED))
}

fn current_record(item: &Item) -> String {
    item.folder
        .child(&format!("{NAME_PREFIX}{}.md", item.version))
        .to_string()
}

fn records_of(view: View, item: &Item) -> Result<Vec<String>> {
    let folder = item.folder.reference();
    let listing = view
        .root()
        .resolve(folder)?
        .read_dir()
        .map_err(|cause| Error::io(folder, cause))?;
    let names = listing.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let records = names.filter(|name| name.starts_with(NAME_PREFIX) && paths::is_markdown(name));
    Ok(records.map(|name| paths::join(folder, &name)).collect())
}

fn replace_once(plan: &mut Plan, path: &str, old: &str, new: &str) -> Result<()> {
    match plan.read(path)? {
        Some(text) => plan.write(path, &text.replacen(old, new, 1)),
        None => Ok(()),
    }
}

fn text(item: &Item, decision: Decision, passes: &[PassResult], count_hash: &str) -> String {
    let outcome = if decision == Decision::Approve {
        "approved"
    } else {
        "rejected"
    };
    let dates = passes
        .iter()
        .flat_map(|pass| &pass.ballots)
        .map(|ballot| ballot.date.clone());
    let date = dates
        .filter(|date| date.parse::<jiff::civil::Date>().is_ok())
        .max()
        .unwrap_or_else(records::today);
    let fields = [
        ("decision", decision.name()),
        ("item", &item.path),
        ("item_version", &item.version),
        ("date", &date),
        ("count", count_hash),
    ];
    let mut text = records::opening(KIND, &format!("Vote on {}: {outcome}", item.title), &fields);
    let summaries: Vec<String> = passes
        .iter()
        .map(|pass| format!("{}, {}", pass.name, pass.decision.name()))
        .collect();
    text += &format!(
        "\nThe vote {outcome} {}. By pass: {}.\n",
        markdown_text(&item.path),
        markdown_text(&summaries.join("; "))
    );
    for pass in passes {
        let (name, percent) = (markdown_text(&pass.name), pass.support * 100.0);
        text += &format!(
            "\n## {name}: {}, with {percent:.0}% support\n\n",
            pass.decision.name()
        );
        for ballot in &pass.ballots {
            text += &ballot_item(ballot, pass.dissent.contains(&ballot.voter));
        }
    }
    text
}

fn ballot_item(ballot: &Ballot, dissents: bool) -> String {
    let stance = match ballot.verdict {
        Verdict::Approve => format!("approves, with a score of {}", ballot.score),
        Verdict::Reject => format!("rejects, with a score of {}", ballot.score),
        Verdict::Unavailable => "was unavailable".into(),
    };
    let label = if dissents { "Dissent: " } else { "" };
    let item = format!(
        "- {label}**{}** {stance}. {}",
        markdown_text(&ballot.voter),
        markdown_text(&ballot.feedback)
    );
    format!("{}\n", item.trim_end())
}
