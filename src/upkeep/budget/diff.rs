//! How costs have changed since a git revision.
//!
//! What matters of the revision is copied to a temporary folder, and measured by the same code as
//! the present. So its own config, imports and ignore files apply.

mod checkout;
mod unchanged;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use self::checkout::{Blob, Checkout};
use self::unchanged::{Revision, Unchanged};
use super::{BudgetReport, BudgetRequest, LoadedFile, first_turn};
use crate::base::config::{self, Config};
use crate::base::diagnostic::{Diagnostic, Rule};
use crate::base::error::{Error, Result};
use crate::base::root::Root;
use crate::base::tokens::Tokenizer;
use crate::hosts::wording::Counter;
use crate::hosts::{Host, Via};
use crate::index::{Entry, Project, Snapshot, View};

/// The answer to [`budget_diff`]. As JSON it has the budget's keys, and `diff`.
#[derive(Clone, Debug, Serialize)]
pub struct BudgetDiff {
    /// The present.
    #[serde(flatten)]
    pub budget: BudgetReport,
    /// The changes that led to it.
    pub diff: CostDiff,
}

/// The costs at a revision against those of the files as they are.
#[derive(Clone, Debug, Serialize)]
pub struct CostDiff {
    /// The revision, as it was named.
    pub revision: String,
    /// Its commit, abbreviated.
    pub commit: String,
    /// What is loaded at session start, for each of [`BudgetReport::sessions`].
    pub sessions: Vec<Comparison>,
    /// The indexed documents, but for private and archived ones.
    pub documents: Comparison,
    /// What could not be compared, and why.
    pub notes: Vec<DiffNote>,
}

/// Something that could not be compared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum DiffNote {
    /// The revision's config is not valid, so the present one was used.
    InvalidConfig(Error),
    /// This many documents exist on both sides, but are indexed on one.
    IndexedOnOneSide(usize),
    /// A file cannot be read at the revision.
    Unreadable(Diagnostic),
}

/// One set of files, then and now.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The host that loads them, if any.
    pub agent: Option<Host>,
    /// How both sides were counted.
    pub tokenizer: Tokenizer,
    /// Whether the counts are estimates.
    pub estimated: bool,
    /// The cost of the whole set at the revision.
    pub before: usize,
    /// Its cost now.
    pub after: usize,
    /// The files whose cost differs, largest change first.
    pub files: Vec<CostChange>,
}

/// A file whose cost has changed.
#[derive(Clone, Debug, Serialize)]
pub struct CostChange {
    /// Its path.
    pub path: String,
    /// Its cost at the revision; none if it was not in the set.
    pub before: Option<usize>,
    /// Its cost now; none if it is not in the set.
    pub after: Option<usize>,
}

type Costs<'a> = Vec<(&'a str, usize)>;

/// Compares `budget`, the answer to `request`, and every document with their state at `revision`.
pub fn budget_diff(
    view: View,
    budget: BudgetReport,
    request: &BudgetRequest,
    revision: &str,
) -> Result<BudgetDiff> {
    let checkout = Checkout::of(view.root(), revision)?;
    let mut notes = Vec::new();
    let past = snapshot_of(&checkout, view, &budget, request, &mut notes)?;
    let past = past.view();

    let (mut sessions, mut problems) = (Vec::new(), past.problems());
    for now in budget.sessions() {
        // The past is counted as if it lay where the project does, and none of its servers is run.
        let request = BudgetRequest {
            agent: now.agent,
            start_servers: false,
            ..request.clone()
        };
        let mut then = first_turn::count(
            past,
            &request,
            &Counter::new(view, now.tokenizer),
            &mut Default::default(),
        )?;
        // The copy lacks what git ignores, which a host's list of files names.
        then.files.retain(|file| file.via != Via::FileTree);
        then.files.extend(
            now.files
                .iter()
                .filter(|file| file.via == Via::FileTree)
                .cloned(),
        );
        let comparison = Comparison::new(
            loaded_costs(&then.files),
            loaded_costs(&now.files),
            now.tokenizer,
        );
        sessions.push(Comparison {
            agent: now.agent,
            estimated: now.estimated,
            ..comparison
        });
        problems.extend(then.problems);
    }

    // A document that has since been marked private must not show up as removed.
    let on_either_side = view
        .unrestricted()
        .entries()
        .chain(past.unrestricted().entries());
    let mut left_out: HashSet<&str> = on_either_side
        .filter(|entry| entry.is_private())
        .map(Entry::path)
        .collect();
    let rescoped: Vec<&str> = indexed_only_here(view, past)
        .chain(indexed_only_here(past, view))
        .collect();
    let count = rescoped
        .into_iter()
        .filter(|path| left_out.insert(path))
        .count();
    if count > 0 {
        notes.push(DiffNote::IndexedOnOneSide(count));
    }
    let tokenizer = request.tokenizer.unwrap_or(view.tokenizer());
    let [before, after] = [past, view].map(|side| document_costs(side, tokenizer, &left_out));
    let documents = Comparison::new(before, after, tokenizer);

    problems.retain(|problem| {
        problem.rule == Rule::Unreadable && !left_out.contains(problem.path.as_str())
    });
    problems.sort();
    problems.dedup_by(|one, other| one.path == other.path);
    notes.extend(problems.into_iter().map(DiffNote::Unreadable));
    let diff = CostDiff {
        revision: revision.into(),
        commit: checkout.commit,
        sessions,
        documents,
        notes,
    };
    Ok(BudgetDiff { budget, diff })
}

/// Fills `checkout`, and indexes it.
fn snapshot_of(
    checkout: &Checkout,
    view: View,
    budget: &BudgetReport,
    request: &BudgetRequest,
    notes: &mut Vec<DiffNote>,
) -> Result<Snapshot> {
    let listings = checkout.listings()?;
    let blobs: Vec<Blob> = listings
        .tree
        .iter()
        .filter_map(|record| Blob::parse(record))
        .collect();
    let revision = Revision {
        blobs: &blobs,
        changed: &listings.changed.iter().map(String::as_str).collect(),
        loaded: &loaded_files(budget).chain(config::FILES).collect(),
        folder: &view.root().relative(&request.folder)?,
    };
    let unchanged = Arc::new(Unchanged::since(view, &revision, &checkout.root));
    checkout.copy(blobs.iter().filter(|blob| !unchanged.includes(blob.path)))?;
    checkout.fill_in(files_that_count(view, budget), &listings.known)?;

    let config = config_at(view, &checkout.root, notes)?;
    let of_copied = Project::scratch_snapshot(&checkout.root, config)?;
    let root = checkout.root.supplied_by(unchanged.clone());
    Ok(of_copied.completed(root, view, |path| unchanged.includes(path)))
}

fn loaded_files(budget: &BudgetReport) -> impl Iterator<Item = &str> {
    let sessions = budget.sessions().into_iter();
    sessions
        .flat_map(|session| &session.files)
        .map(|file| file.path.as_str())
}

/// The settings in the copy at `past`, counting as the present ones do.
fn config_at(view: View, past: &Root, notes: &mut Vec<DiffNote>) -> Result<Config> {
    let mut config = Config::load(past).unwrap_or_else(|error| {
        notes.push(DiffNote::InvalidConfig(error));
        Config::clone(view.config())
    });
    config.budget.tokenizer = view.tokenizer();
    // Git keeps no empty folder, and a root that is not there is an error.
    for folder in &config.index.roots {
        if let Err(cause) = std::fs::create_dir_all(past.resolve(folder)?) {
            log::debug!("cannot make {folder} in the revision's copy: {cause}");
        }
    }
    Ok(config)
}

/// Every path that has a part in the present costs.
fn files_that_count<'a>(view: View<'a>, budget: &'a BudgetReport) -> impl Iterator<Item = &'a str> {
    let settings = Host::all()
        .flat_map(|host| &host.profile().settings)
        .map(String::as_str);
    view.unrestricted()
        .entries()
        .map(Entry::file)
        .chain(loaded_files(budget))
        .chain(settings)
        .chain(config::FILES)
}

/// Documents that `other` has too, but outside its roots or ignored: neither added nor removed.
fn indexed_only_here<'a>(view: View<'a>, other: View<'a>) -> impl Iterator<Item = &'a str> {
    let indexed: HashSet<&str> = other.unrestricted().entries().map(Entry::path).collect();
    view.unrestricted()
        .entries()
        .map(Entry::path)
        .filter(move |path| !indexed.contains(path) && other.root().exists(path))
}

fn document_costs<'a>(view: View<'a>, tokenizer: Tokenizer, left_out: &HashSet<&str>) -> Costs<'a> {
    let entries: Vec<_> = view
        .entries()
        .filter(|entry| !left_out.contains(entry.path()))
        .collect();
    // As in the index, a file without readable text costs nothing.
    let recount = |entry: Entry| {
        view.root()
            .read(entry.path())
            .map_or(0, |text| tokenizer.count(&text))
    };
    let cost = |entry: Entry| {
        if tokenizer == view.tokenizer() {
            entry.tokens()
        } else {
            recount(entry)
        }
    };
    entries
        .into_par_iter()
        .map(|entry| (entry.path(), cost(entry)))
        .collect()
}

fn loaded_costs(files: &[LoadedFile]) -> Costs<'_> {
    files
        .iter()
        .map(|file| (file.path.as_str(), file.tokens))
        .collect()
}

impl Comparison {
    fn new(before: Costs, after: Costs, tokenizer: Tokenizer) -> Self {
        let mut costs = HashMap::<&str, [Option<usize>; 2]>::default();
        let mut totals = [0; 2];
        for (side, files) in [before, after].into_iter().enumerate() {
            for (path, tokens) in files {
                *costs.entry(path).or_default()[side].get_or_insert(0) += tokens;
                totals[side] += tokens;
            }
        }
        let changed = costs
            .into_iter()
            .filter(|(_, [before, after])| before != after);
        let mut files: Vec<_> = changed
            .map(|(path, [before, after])| CostChange {
                path: path.into(),
                before,
                after,
            })
            .collect();
        let size = |file: &CostChange| file.before.unwrap_or(0).abs_diff(file.after.unwrap_or(0));
        files.sort_by(|a, b| size(b).cmp(&size(a)).then(a.path.cmp(&b.path)));
        let [before, after] = totals;
        Self {
            agent: None,
            tokenizer,
            estimated: tokenizer.is_estimate(),
            before,
            after,
            files,
        }
    }
}
